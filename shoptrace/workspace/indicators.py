"""The record of what STIX and MISP exports have accused."""

import json
from collections.abc import Collection, Iterable
from typing import NamedTuple

from shoptrace.workspace import sql
from shoptrace.workspace.database import Database


class Indicator(NamedTuple):
    address: str  # a shop's name, or a planted page's URL
    edition: int  # how often the address had been revoked before
    shop: str
    min_score: float | None  # None if it was confirmed
    mentions: list[str]  # the other objects that named it, in the format's own terms
    revoked_at: str = ""


def exported_indicators(
    db: Database, format: str, selections: Collection[str] | None
) -> list[Indicator]:
    """Those of some selections, or of all."""
    rows = sql.execute(
        db,
        """SELECT address, edition, shop, min_score, mentions, revoked_at FROM indicators
           WHERE format = ? AND (? OR selection IN (SELECT value FROM json_each(?)))""",
        (format, selections is None, json.dumps([*(selections or ())])),
    )
    return [Indicator(a, e, shop, s, json.loads(named), at) for a, e, shop, s, named, at in rows]


def next_editions(db: Database, format: str) -> dict[str, int]:
    """For the addresses that have ever been revoked."""
    query = """SELECT address, max(edition) + 1 FROM indicators
               WHERE format = ? AND revoked_at != '' GROUP BY address"""
    return dict(sql.execute(db, query, (format,)).fetchall())


def was_group_exported(db: Database, label: str) -> bool:
    query = "SELECT 1 FROM indicators WHERE instr(selection || ' ', ?)"
    return bool(sql.value(db, f"{query} LIMIT 1", (f" {label} ",)))


def save_indicators(
    db: Database,
    format: str,
    selection: str,
    accused: Iterable[Indicator],
    revoked: Iterable[Indicator],
) -> None:
    """A revocation holds for every selection that had the address."""
    with db.writing():
        sql.execute_many(
            db,
            """UPDATE indicators SET revoked_at = ?
               WHERE format = ? AND address = ? AND edition = ? AND revoked_at = ''""",
            ((one.revoked_at, format, one.address, one.edition) for one in revoked),
        )
        sql.execute_many(
            db,
            "REPLACE INTO indicators VALUES (?, ?, ?, ?, ?, ?, ?, '')",
            ((format, selection, *one[:4], json.dumps(one.mentions)) for one in accused),
        )
