"""Writes what a workspace knows to a file. Each format is a module with a `write` function."""

from dataclasses import dataclass
from importlib import import_module
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

from shoptrace.basics.errors import InputError

if TYPE_CHECKING:
    from shoptrace.exports.choosing import Omission, ShopList
    from shoptrace.workspace.folder import Workspace


@dataclass(frozen=True, slots=True)
class Format:
    name: str
    extension: str
    description: str
    accuses: bool = False  # it holds only shops that are confirmed fake, unless a score is given
    revokes: bool = False  # it takes back shops that it once accused


FORMATS = {
    one.name: one
    for one in (
        Format("csv", ".csv", "A row for each host"),
        Format("listings", ".listings.csv", "A row for each product on offer, of any brand"),
        Format("xlsx", ".xlsx", "Sheets of programs, shops, evidence and changes"),
        Format("html", ".html", "A report in one file, to read and to print"),
        Format("json", ".json", "Programs, shops, links, changes and decisions"),
        Format("graphml", ".graphml", "Shops and what they share, for Gephi or Cytoscape"),
        Format("warc", ".warc.gz", "The captured pages as a web archive"),
        Format("pack", ".zip", "An evidence pack for counsel", accuses=True),
        Format("stix", ".stix.json", "A STIX 2.1 bundle", accuses=True, revokes=True),
        Format("misp", ".misp.json", "A MISP event", accuses=True, revokes=True),
        Format("blocklist", ".blocklist.txt", "One domain a line", accuses=True),
    )
}
ACCUSING = ", ".join(name for name, one in FORMATS.items() if one.accuses)


@dataclass(frozen=True, slots=True)
class Exported:
    path: Path
    format: Format
    shops: int  # hosts, so doorways count where the format has them
    notes: tuple[str, ...]  # what its reader should be told
    problems: tuple[str, ...] = ()  # what is missing: damaged files, and what a list names in vain
    left_out: tuple["Omission", ...] = ()  # every shop that was asked for and is not in it
    hints: tuple[str, ...] = ()  # the commands and options that would bring more in


def choose_format(path: Path, name: str | None = None, min_score: float | None = None) -> Format:
    """The format with a name, or else the one with the file's extension."""
    chosen = _format_of(path, name)
    if min_score is not None and not chosen.accuses:
        raise InputError(f"--min-score is for {ACCUSING}; {chosen.name} holds every shop")
    return chosen


def _format_of(path: Path, name: str | None) -> Format:
    if name:
        if name.lower() not in FORMATS:
            raise InputError(f"there is no format {name!r}; use one of {', '.join(FORMATS)}")
        return FORMATS[name.lower()]
    fitting = [one for one in FORMATS.values() if path.name.lower().endswith(one.extension)]
    if not fitting:
        raise InputError(
            f"the name {path.name!r} does not tell the format. End it with one of "
            f"{', '.join(one.extension for one in FORMATS.values())}, "
            f"or give --format {'|'.join(FORMATS)}"
        )
    return max(fitting, key=lambda one: len(one.extension))


def export(
    workspace: "Workspace",
    path: str | PathLike[str],
    *,
    format: str | None = None,
    program: str = "",
    brand: str = "",
    group: str = "",
    shops: "ShopList | None" = None,
    min_score: float | None = None,
) -> Exported:
    """Write everything, or a part of it. A failure leaves an earlier file whole.

    `shops` is a list of hosts or URLs, or the `Path` of a file that lists them.
    The formats that accuse hold confirmed shops; `min_score` adds the others from that score up.
    """
    from shoptrace.basics.drafts import remove_drafts, replacing
    from shoptrace.exports.choosing import choose_shops, tally
    from shoptrace.exports.selection import select
    from shoptrace.workspace.export_queries import streaming

    target = Path(path).expanduser()
    chosen = choose_format(target, format, min_score)
    check_target(workspace, target)
    bring_up_to_date(workspace, accuses=chosen.accuses)
    writer = import_module(f"{__name__}.{chosen.name}")
    remove_drafts(target.parent)
    with workspace.keeping_files(), replacing(target) as draft:
        with streaming(workspace.db):
            choice = choose_shops(
                workspace.db, program=program, brand=brand, group=group, shops=shops
            )
            if chosen.revokes:
                from shoptrace.exports.revoking import select_with_revocations

                selection, revocations = select_with_revocations(
                    workspace, choice, chosen.name, min_score
                )
                writer.write(selection, draft, revocations)
            else:
                selection = select(workspace, choice)
                selection = selection.accused(min_score) if chosen.accuses else selection
                selection.notes.extend(tally(selection.left_out))
                written = writer.write(selection, draft)
            count = selection.count()
        if chosen.revokes:
            revocations.save()
        if chosen.name == "pack":
            writer.record(selection, written, target)
    notes, problems = tuple(selection.notes), (*choice.problems, *selection.problems)
    return Exported(
        target, chosen, count, notes, problems, selection.left_out, tuple(selection.hints)
    )


def bring_up_to_date(workspace: "Workspace", *, accuses: bool) -> None:
    from shoptrace.tracking.brand_list import follow_brand_list
    from shoptrace.workspace.status import has_unapplied_decisions

    follow_brand_list(workspace)
    if has_unapplied_decisions(workspace.db):
        from shoptrace.tracking.regrouping import apply_decisions

        apply_decisions(workspace)
    if accuses:
        from shoptrace.tracking.importing import extract_outdated

        extract_outdated(workspace)  # an earlier version may have taken a victim for a shop


def check_target(workspace: "Workspace", target: Path) -> None:
    from shoptrace.workspace import folder

    own = (folder.DATABASE_FILE, folder.SETTINGS_FILE, folder.BRANDS_FILE, folder.MODEL_FILE)
    if target.parent.resolve() == workspace.path.resolve() and target.name.startswith(own):
        raise InputError(f"{target} belongs to the workspace; choose another name")
    if target.exists() and not target.is_file():
        raise InputError(f"{target} is a folder or a device; name a file")
    if not target.parent.is_dir():
        raise InputError(f"there is no folder {target.parent}")
