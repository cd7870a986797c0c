"""What each decision or undo did to programs and evidence groups, kept so that it can be undone."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from isal import isal_zlib

from shoptrace.workspace import sql
from shoptrace.workspace.database import Database

Moves = Mapping[str, Sequence[int | None]]  # each shop's ID before and after


@dataclass(frozen=True, slots=True)
class Regrouping:
    revision: int  # of the decisions
    programs: Moves
    evidence_groups: Moves
    joined_at: Mapping[str, str | None]  # when each shop that moved had joined its old program


def save_regrouping(db: Database, step: Regrouping) -> None:
    if step.programs or step.evidence_groups:
        parts = map(_packed, (step.programs, step.evidence_groups, step.joined_at))
        sql.execute(db, "INSERT INTO regroupings VALUES (?, ?, ?, ?)", (step.revision, *parts))


def load_regroupings(db: Database, first: int, last: int) -> list[Regrouping]:
    """Those of a range of revisions, oldest first."""
    query = "SELECT * FROM regroupings WHERE revision BETWEEN ? AND ? ORDER BY revision"
    rows = sql.execute(db, query, (first, last))
    return [Regrouping(revision, *map(_unpacked, parts)) for revision, *parts in rows]


def _packed(part: Mapping[str, object]) -> bytes:
    return isal_zlib.compress(json.dumps(part, separators=(",", ":")).encode())


def _unpacked(stored: str | bytes) -> Any:
    """Older rows are plain text."""
    return json.loads(stored if isinstance(stored, str) else isal_zlib.decompress(stored))
