"""The evidence packs that have been exported, and the files by which one is checked."""

import re
import secrets
from collections.abc import Iterable
from dataclasses import asdict, dataclass, replace
from pathlib import Path

from shoptrace.basics.checksums import CHECKSUMS
from shoptrace.workspace import sql
from shoptrace.workspace.attachments import Attachment
from shoptrace.workspace.database import Database

INDEX = "index.html"
PDF = "exhibits.pdf"
DESCRIPTION = "pack.json"
TOKEN = f"{CHECKSUMS}.tsr"
PACK_ID = re.compile(r"PK(?:-[0-9A-F]{4}){4}")
_COLUMNS = "at, file, sha256, label, checksums, stamped_at"


@dataclass(frozen=True, slots=True)
class Pack:
    at: str
    file: str
    sha256: str
    label: str = ""  # its ID; those of version 0.1.0 have none
    checksums: str = ""  # the name of the stored copy of its SHA256SUMS
    stamped_at: str = ""


def new_pack_id() -> str:
    return f"PK-{secrets.token_bytes(8).hex('-', 2).upper()}"


def timestamp_files(number: int) -> tuple[str, str]:
    """Where a pack has the hashes of a night's captures, and their timestamp."""
    return f"timestamps/{number}.txt", f"timestamps/{number}.tsr"


def attachment_path(attachment: Attachment) -> str:
    return f"attachments/{attachment.numbered_name}"


def save_pack(db: Database, pack: Pack, capture_ids: Iterable[int]) -> None:
    """With the captures on which it rests, which `prune` then spares."""
    with db.writing():
        number = sql.insert(db, "packs", **asdict(pack))
        sql.execute_many(
            db, "INSERT INTO pack_captures VALUES (?, ?)", ((one, number) for one in capture_ids)
        )


def all_packs(db: Database) -> list[Pack]:
    """Newest first."""
    return [Pack(*row) for row in sql.execute(db, f"SELECT {_COLUMNS} FROM packs ORDER BY -id")]


def latest_packs(db: Database, limit: int) -> list[Pack]:
    """Their files are named without a folder."""
    return [replace(one, file=Path(one.file).name) for one in all_packs(db)[:limit]]
