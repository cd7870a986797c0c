"""Which of a shop's visits stand for all of them. The others are packed, and none is lost."""

import json
from collections.abc import Sequence
from typing import NamedTuple

from shoptrace.workspace import sql
from shoptrace.workspace.database import Database
from shoptrace.workspace.listings import mark_superseded
from shoptrace.workspace.observations import HostVisit

_UNCHANGED = """
    FROM observations WHERE shop_id = ? AND recency IN (SELECT value FROM json_each(?))
        AND night_id != (SELECT night_id FROM captures WHERE id = capture_id)
"""


class Abridgement(NamedTuple):
    basis: str = ""
    up_to: str = ""  # the recency of the latest visit that it covers


def abridgement_of(db: Database, shop_id: int) -> Abridgement:
    query = "SELECT basis, up_to FROM abridgements WHERE shop_id = ?"
    return Abridgement(*sql.row(db, query, (shop_id,)) or ())


def drop_abridgement(db: Database, shop_id: int) -> None:
    sql.execute(db, "DELETE FROM abridgements WHERE shop_id = ?", (shop_id,))


def save_abridgement(
    db: Database, shop_id: int, basis: str, visits: Sequence[HostVisit], kept: set[str]
) -> None:
    """`visits` are as `visits_to` gave them, and `kept` has the recencies of those that stay."""
    if not abridgement_of(db, shop_id).basis:
        _unpack(db, shop_id)  # other visits may be kept now
    row = shop_id, basis, visits[0].recency, json.dumps(sorted(kept))
    sql.execute(db, "REPLACE INTO abridgements VALUES (?, ?, ?, ?)", row)
    since = min((one.captured_at or "" for one in visits if one.recency not in kept), default="~")
    _pack(db, shop_id, _inner_visits(db, shop_id, since, visits[0].recency) - kept)
    mark_superseded(db, shop_id)


def _inner_visits(db: Database, shop_id: int, since: str, up_to: str) -> set[str]:
    """The recencies of those after which a later night found the same capture."""
    query = """SELECT recency, capture_id, night_id FROM observations
               WHERE shop_id = ? AND recency BETWEEN ? AND ? ORDER BY recency"""
    rows = sql.execute(db, query, (shop_id, since, up_to)).fetchall()
    last_night = {capture_id: night for _, capture_id, night in rows}
    return {recency for recency, capture_id, night in rows if night != last_night[capture_id]}


def _pack(db: Database, shop_id: int, recencies: set[str]) -> None:
    chosen = shop_id, json.dumps([*recencies])
    sql.execute(
        db,
        f"""INSERT INTO packed_visits
            SELECT shop_id, capture_id, substr(recency, length(at || ' 00000000 ') + 1),
                printf('[%d,%d]', night_id, strftime('%s', at)) {_UNCHANGED}
            ON CONFLICT DO UPDATE SET visits = visits || ',' || excluded.visits""",
        chosen,
    )
    sql.execute(db, f"DELETE {_UNCHANGED}", chosen)


def _unpack(db: Database, shop_id: int) -> None:
    query = "INSERT OR IGNORE INTO observations SELECT * FROM all_observations WHERE shop_id = ?"
    sql.execute(db, query, (shop_id,))
    sql.execute(db, "DELETE FROM packed_visits WHERE shop_id = ?", (shop_id,))
