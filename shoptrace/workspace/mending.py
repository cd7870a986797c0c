"""Makes a stored capture whole again when it is imported once more."""

from shoptrace.records import Capture, Placement
from shoptrace.workspace import sql
from shoptrace.workspace.captures import main_screenshot
from shoptrace.workspace.files import file_name
from shoptrace.workspace.folder import Workspace
from shoptrace.workspace.manifest import Manifest


def mend_capture(workspace: Workspace, capture: Capture) -> bool:
    """Save whatever of it is damaged, missing or pruned, and say whether there was any."""
    db, files = workspace.db, workspace.files
    mended = []

    def save(content: bytes, extension: str) -> str:
        if not files.is_whole(name := file_name(content, extension)):
            mended.append(files.save(content, extension))
        return name

    manifest = Manifest.of(capture, save)
    for line, name in zip(manifest.stored_lines(), manifest.stored_names(), strict=True):
        if stored := sql.row(db, "SELECT * FROM captures WHERE manifest = ?", (name,)):
            save(line.encode(), ".json")
            if stored["pruned"]:
                screenshot = main_screenshot(manifest, Placement(stored["placement"]))
                sql.update(db, "captures", stored["id"], pruned=False, screenshot=screenshot)
    return bool(mended)
