"""The files that analysts attach to a shop or to a program's case."""

import re
import unicodedata
from collections.abc import Collection, Iterable
from contextlib import suppress
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import IO

from shoptrace.basics.clock import days_ago, now, stamp
from shoptrace.basics.errors import InputError, NotStoredError, ShoptraceError
from shoptrace.workspace import sql
from shoptrace.workspace.database import Database
from shoptrace.workspace.decisions import default_author
from shoptrace.workspace.folder import Workspace, sole_use
from shoptrace.workspace.programs import get_program, is_program_label, program_label
from shoptrace.workspace.shops import get_shop

LARGEST_ATTACHMENT = 50 * 10**6  # bytes
LONGEST_NOTE = 2000
DAYS_KEPT = 30  # after it was detached
_LONGEST_NAME = 120  # bytes
# What a double click only shows. A saved page or a shop's script gets .txt, so that it never runs.
_DOCUMENTS = re.compile(
    r"\.(pdf|jpe?g|png|gif|webp|avif|heic|tiff?|bmp|mp4|mov|webm|mp3|m4a|wav|txt|eml|msg|json|har"
    r"|docx|xlsx|pptx|od[tsp]|zip|gz|warc|wacz)$",
    re.IGNORECASE,
)
_WITH_PREDECESSORS = """program_id IN (
    WITH RECURSIVE merged(id) AS (
        SELECT ? UNION SELECT programs.id FROM programs JOIN merged ON successor_id = merged.id
    ) SELECT id FROM merged
)"""


@dataclass(frozen=True, slots=True)
class Attachment:
    id: int
    subject: str  # the shop, or the program that it was attached to, which may have merged since
    name: str
    file: str  # the name of the stored file
    size: int  # bytes
    note: str
    author: str
    at: str

    @property
    def sha256(self) -> str:
        return Path(self.file).stem

    @property
    def safe_name(self) -> str:
        """Under which it is handed out."""
        return self.name if _DOCUMENTS.search(self.name) else f"{self.name}.txt"

    @property
    def numbered_name(self) -> str:
        return f"{self.id}-{self.safe_name}"


def attach(
    workspace: Workspace,
    subject: str,
    file: str | PathLike[str],
    *,
    note: str = "",
    author: str = "",
) -> Attachment:
    """Store a copy of a file with a shop, or with the case of a program such as "P-0001"."""
    path = Path(file).expanduser()
    if not path.is_file():
        raise InputError(f"{path} is {'not a file' if path.exists() else 'missing'}")
    with path.open("rb") as content:
        return attach_content(workspace, subject, path.name, content, note=note, author=author)


def attach_content(
    workspace: Workspace, subject: str, name: str, source: IO[bytes], *, note: str, author: str
) -> Attachment:
    """The same file, name and note again change nothing."""
    db, name, note = workspace.db, _tidy_name(name), note.strip()
    owner = _owner(db, subject)
    if len(note) > LONGEST_NOTE:
        raise InputError(f"an attachment's note may have {LONGEST_NOTE:,} characters at most")
    content = source.read(LARGEST_ATTACHMENT + 1)
    if not content:
        raise InputError(f"{name} is empty")
    if len(content) > LARGEST_ATTACHMENT:
        raise InputError(f"{name} is too large: the limit is {LARGEST_ATTACHMENT // 10**6} MB")
    with workspace.keeping_files():
        file = workspace.files.save(content, ".attached")
        with db.writing():
            for one in attachments(workspace, subject):
                if (one.file, one.name, one.note) == (file, name, note):
                    return one
            facts = {"name": name, "file": file, "size": len(content), "note": note}
            signed = {"author": author or default_author(), "at": stamp(now())}
            return get_attachment(db, sql.insert(db, "attachments", **owner, **facts, **signed))


def attachments(workspace: Workspace, subject: str = "") -> list[Attachment]:
    """All, or those of a shop, or of a case and the cases that merged into it; oldest first."""
    db = workspace.db
    if is_program_label(subject):
        return attachments_of_case(db, get_program(db, subject).id)
    return attachments_of_shop(db, get_shop(db, subject).id) if subject else _select(db, "TRUE", ())


def attachments_of_case(db: Database, program_id: int) -> list[Attachment]:
    return _select(db, _WITH_PREDECESSORS, (program_id,))


def attachments_of_shop(db: Database, shop_id: int) -> list[Attachment]:
    return _select(db, "shop_id = ?", (shop_id,))


def attachments_of_cases(db: Database, labels: Collection[str]) -> dict[str, list[Attachment]]:
    """By the program that has them now, for those of these programs that have any."""
    found: dict[str, list[Attachment]] = {}
    for one in _select(db, "attachments.program_id NOT NULL", ()):
        if (label := get_program(db, one.subject).label) in labels:
            found.setdefault(label, []).append(one)
    return found


def get_attachment(db: Database, number: int) -> Attachment:
    for one in _select(db, "attachments.id = ?", (number,)) if abs(number) < 2**63 else ():
        return one
    raise NotStoredError(f"there is no attachment {number}", "`shoptrace attachments` lists them")


def read_attachment(workspace: Workspace, number: int) -> bytes:
    return workspace.files.load(get_attachment(workspace.db, number).file)


def detach(workspace: Workspace, number: int, *, author: str = "") -> Attachment:
    """Keep it out of lists and later packs. `erase_detached` says what becomes of the file."""
    db, by = workspace.db, author or default_author()
    with db.writing():
        attachment = get_attachment(db, number)
        sql.update(db, "attachments", number, detached_at=stamp(now()), detached_by=by)
    erase_detached(workspace)
    return attachment


def erase_detached(workspace: Workspace) -> None:
    """A file that a pack has held is evidence, and stays. One that its author detached within a day
    was a mistake, and goes at once. Any other may be the last copy, and goes after `DAYS_KEPT`."""
    db = workspace.db
    due = """detached_at NOT NULL AND NOT (packed OR erased) AND (
        detached_by = author AND julianday(detached_at) < julianday(at) + 1 OR detached_at < ?
    )"""
    terms = (days_ago(DAYS_KEPT),)
    if not sql.value(db, f"SELECT 1 FROM attachments WHERE {due}", terms):
        return
    # While an export or a backup uses the files, it is left to the next night.
    with suppress(ShoptraceError), sole_use(workspace.path, "detach"), db.writing():
        names = sql.column(db, f"SELECT file FROM attachments WHERE {due}", terms)
        erasing = "UPDATE attachments SET erased = TRUE, name = '', note = ''"
        sql.execute(db, f"{erasing} WHERE {due}", terms)
        for name in set(names).difference(sql.column(db, "SELECT name FROM kept_files")):
            workspace.files.path(name).unlink(missing_ok=True)


def note_packed(db: Database, numbers: Iterable[int]) -> None:
    sql.execute_many(db, "UPDATE attachments SET packed = TRUE WHERE id = ?", zip(numbers))


def _owner(db: Database, subject: str) -> dict[str, int]:
    if is_program_label(subject):
        return {"program_id": get_program(db, subject).id}
    return {"shop_id": get_shop(db, subject).id}


def _select(db: Database, where: str, terms: sql.Parameters) -> list[Attachment]:
    rows = sql.execute(
        db,
        f"""SELECT id, (SELECT name FROM shops WHERE id = shop_id), program_id,
                name, file, size, note, author, at
            FROM attachments WHERE detached_at IS NULL AND {where} ORDER BY id""",
        terms,
    )
    return [Attachment(n, shop or program_label(case), *rest) for n, shop, case, *rest in rows]


def _tidy_name(name: str) -> str:
    """One that every file system takes, and that cannot disguise its ending."""
    name = unicodedata.normalize("NFC", " ".join(re.split(r"[/\\]", name)[-1].split()))
    name = re.sub(r'[<>:"|?*]', "_", "".join(filter(str.isprintable, name))).strip(". ")
    ending = Path(name).suffix if len(Path(name).suffix) < 10 else ""
    stem = name.removesuffix(ending).encode()[: _LONGEST_NAME - len(ending.encode())]
    return stem.decode(errors="ignore").rstrip(". ") + ending or "attachment"
