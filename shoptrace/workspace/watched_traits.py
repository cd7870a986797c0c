"""The traits and identifiers of which an analyst wants to hear when another site shows them."""

import json
from dataclasses import dataclass

from shoptrace.basics.clock import now, stamp
from shoptrace.basics.errors import InputError
from shoptrace.workspace import sql
from shoptrace.workspace.changes import ChangeKind, add_change
from shoptrace.workspace.database import Database
from shoptrace.workspace.decisions import default_author
from shoptrace.workspace.shops import ShopFilter, matching_ids, shop_names
from shoptrace.workspace.text_search import holders_filter, one_value

_IMPORTANCE = 50  # the analyst asked for it, so it ranks with a large change to a named case


@dataclass(frozen=True, slots=True)
class WatchedTrait:
    id: int
    kind: str
    value: str
    author: str
    at: str
    sites: int  # that have shown it, as of the last clustering
    new_sites: int  # those of them that were found since the watch began


def list_watched(db: Database) -> list[WatchedTrait]:
    """Newest first."""
    rows = sql.execute(
        db,
        """SELECT id, kind, value, author, at, count(shop_id), coalesce(sum(is_new), 0)
           FROM watched_traits LEFT JOIN watched_holders ON watch_id = id
           GROUP BY id ORDER BY id DESC""",
    )
    return [WatchedTrait(*row) for row in rows]


def watch_trait(db: Database, typed: str, kind: str = "", author: str = "") -> WatchedTrait:
    """Watching it again changes nothing."""
    with db.writing():
        key = one_value(db, typed, kind)
        query = "INSERT OR IGNORE INTO watched_traits VALUES (NULL, ?, ?, ?, ?)"
        added = sql.execute(db, query, (*key, author or default_author(), stamp(now())))
        if added.rowcount:
            _note_holders(db, added.lastrowid or 0, *key, are_new=False)
        return next(one for one in list_watched(db) if (one.kind, one.value) == key)


def unwatch_trait(db: Database, number: int) -> WatchedTrait:
    with db.writing():
        for one in list_watched(db):
            if one.id == number:
                sql.execute(db, "DELETE FROM watched_traits WHERE id = ?", (number,))
                return one
    raise InputError(f"there is no watch {number}", hint="`shoptrace watch` lists them")


def report_watched(db: Database, at: str) -> None:
    """Add a change for each watched value that further sites show."""
    for one in list_watched(db):
        if ids := _note_holders(db, one.id, one.kind, one.value, are_new=True):
            add_change(
                db,
                at,
                ChangeKind.WATCHED,
                (None, None),
                shop_names(db, ShopFilter(ids=ids)),
                importance=_IMPORTANCE,
                revision=None,
                watched=one.value,
            )


def _note_holders(db: Database, number: int, kind: str, value: str, *, are_new: bool) -> set[int]:
    known = sql.column(db, "SELECT shop_id FROM watched_holders WHERE watch_id = ?", (number,))
    ids = matching_ids(db, holders_filter(db, kind, value)).difference(known)
    query = "INSERT INTO watched_holders SELECT ?, value, ? FROM json_each(?)"
    sql.execute(db, query, (number, are_new, json.dumps(sorted(ids))))
    return ids
