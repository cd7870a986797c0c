"""Stored changes: what happened to shops and programs, one row for each kind and program."""

import json
import sqlite3
from collections.abc import Iterable, Mapping, Set
from dataclasses import dataclass
from enum import StrEnum

from shoptrace.workspace import sql
from shoptrace.workspace.database import Database
from shoptrace.workspace.programs import program_label


class ChangeKind(StrEnum):
    NEW = "new"
    JOINED = "joined"
    LEFT = "left"
    DOWN = "down"
    BACK = "back"
    SEIZED = "seized"
    MOVED = "moved"
    MERGED = "merged"
    SPLIT = "split"
    REHOSTED = "rehosted"
    TRANSFERRED = "transferred"
    SUSPENDED = "suspended"
    WATCHED = "watched"


class Condition(StrEnum):
    """What the changes last said of a shop."""

    UNREPORTED = ""
    LIVE = "live"
    DOWN = "down"
    SEIZED = "seized"
    MOVED = "moved"


_SENTENCES = {
    ChangeKind.NEW: "{count} new {shops} {within}",
    ChangeKind.JOINED: "{count} {shops} joined {program}",
    ChangeKind.LEFT: "{count} {shops} left {program}",
    ChangeKind.DOWN: "{count} {shops} {within} went down",
    ChangeKind.BACK: "{count} {shops} {within} came back",
    ChangeKind.SEIZED: "{count} {shops} {within} got seized",
    ChangeKind.MOVED: "{count} {shops} {within} moved to another domain",
    ChangeKind.REHOSTED: "{count} {shops} {within} moved to another host or address",
    ChangeKind.TRANSFERRED: "{count} {shops} {within} moved to another registrar",
    ChangeKind.SUSPENDED: "{count} {shops} {within} had the domain suspended or deleted",
    ChangeKind.WATCHED: "{count} more {sites} with the watched “{watched:.100}”",
    ChangeKind.MERGED: "{other} merged into {program}, with {count} {shops}",
    ChangeKind.SPLIT: "{other} split from {program}, with {count} {shops}",
}
_MOVES = (ChangeKind.JOINED, ChangeKind.LEFT, ChangeKind.MERGED, ChangeKind.SPLIT)
_SELECT = """
    SELECT changes.*, programs.name, programs.created_at = changes.at AS founded
    FROM changes LEFT JOIN programs ON programs.id = program_id
"""
_LATEST_NIGHT = "SELECT max(id) FROM nights WHERE kind != 'match'"


@dataclass(frozen=True, slots=True)
class Change:
    at: str
    kind: ChangeKind
    program: str  # empty for shops on their own
    other_program: str  # the one that merged into `program`, or split from it
    shops: tuple[str, ...]
    importance: float
    summary: str
    id: int = 0


def list_changes(db: Database, since: str = "", limit: int = -1, offset: int = 0) -> list[Change]:
    """Those since a time, or else since the last finished night began; weightiest first."""
    order = "ORDER BY importance DESC, changes.id"
    page = (
        f"SELECT id FROM changes WHERE {_period(since)} {order} LIMIT {limit:d} OFFSET {offset:d}"
    )
    rows = sql.execute(db, f"{_SELECT} WHERE changes.id IN ({page}) {order}", {"since": since})
    return [_change(row) for row in rows]


def changes_among(db: Database, since: str, names: Set[str]) -> list[Change]:
    """For the same period, but naming and counting only these shops."""
    query = f"{_SELECT} WHERE {_period(since)} ORDER BY importance DESC, changes.id"
    changes = (_change(row, names) for row in sql.execute(db, query, {"since": since}))
    return [change for change in changes if change.shops]


def count_changes(db: Database, since: str = "") -> dict[ChangeKind, int]:
    """For the same period: how many shops, or for merges and splits how many programs."""
    rows = sql.execute(
        db,
        f"""SELECT kind, sum(iif(other_program_id, 1, count)) FROM changes
            WHERE {_period(since)} GROUP BY kind""",
        {"since": since},
    )
    counts = dict(rows)
    return {kind: counts[kind] for kind in ChangeKind if kind in counts}


def changes_of_program(db: Database, program_id: int, limit: int = -1) -> list[Change]:
    """Newest first."""
    rows = sql.execute(
        db,
        f"""{_SELECT} WHERE program_id = ?1 OR other_program_id = ?1
            ORDER BY changes.id DESC LIMIT ?2""",
        (program_id, limit),
    )
    return [_change(row) for row in rows]


def shops_of_change(db: Database, change: int) -> list[str]:
    """Sorted."""
    return list(
        json.loads(sql.value(db, "SELECT shops FROM changes WHERE id = ?", (change,)) or "[]")
    )


def add_change(
    db: Database,
    at: str,
    kind: ChangeKind,
    program_and_other: tuple[int | None, int | None],
    shops: list[str],
    *,
    importance: float,
    revision: int | None,
    watched: str = "",
) -> None:
    """`revision` is that of the decisions which brought it about, if any did."""
    names = json.dumps(sorted(shops))
    sql.execute(
        db,
        f"INSERT INTO changes VALUES (NULL, ({_LATEST_NIGHT}), ?, ?, ?, ?, ?, ?, ?, ?, ?)",
        (at, kind, *program_and_other, len(shops), importance, names, revision, watched),
    )


def retract_moves(db: Database, since: Mapping[str, int]) -> None:
    """Strike out how decisions moved each of these shops, from its revision on."""
    _retract(db, since, _MOVES)


def retract_new_shops(db: Database, revision: int) -> None:
    """Strike out the shops that decisions since then made suspects, if they are such no more."""
    names = sql.column(
        db,
        """UPDATE shops SET reported = '' WHERE current AND NOT suspect AND verdict = ''
               AND (program_id IS NULL OR role != 'shop') AND name IN (
                   SELECT value FROM changes, json_each(changes.shops)
                   WHERE revision IN (SELECT made FROM decisions WHERE made >= ?) AND kind = 'new'
           ) RETURNING name""",
        (revision,),
    )
    _retract(db, dict.fromkeys(names, revision), ChangeKind)


def merged_by_decisions(db: Database) -> dict[str, int]:
    """The shops whose programs were merged away by a decision, each with the first such ID."""
    rows = sql.execute(
        db,
        """SELECT named.value, other_program_id FROM changes
           JOIN programs ON programs.id = other_program_id, json_each(changes.shops) named
           WHERE revision > 0 AND kind = 'merged' AND successor_id ORDER BY changes.id DESC""",
    )
    return dict(rows)


def _retract(db: Database, since: Mapping[str, int], kinds: Iterable[ChangeKind]) -> None:
    rows = sql.execute(
        db,
        """SELECT id, revision, shops FROM changes
           WHERE revision >= ? AND kind IN (SELECT value FROM json_each(?))""",
        (min(since.values(), default=None), json.dumps(list(kinds))),
    )
    for number, revision, shops in rows.fetchall():
        if kept := [s for s in json.loads(shops) if s not in since or revision < since[s]]:
            sql.update(db, "changes", number, count=len(kept), shops=json.dumps(kept))
        else:
            sql.execute(db, "DELETE FROM changes WHERE id = ?", (number,))


def report_conditions(
    db: Database, down_after_nights: int, *, with_new_lone_shops: bool
) -> list[tuple[str, int | None, Condition, Condition]]:
    """Store the conditions that changed. Returns each shop, its program, the old and the new."""
    rows = sql.execute(
        db,
        """SELECT * FROM (
               SELECT id, name, program_id, reported, CASE
                   WHEN state = 'seized' THEN 'seized'
                   WHEN failures >= ? THEN iif(reported = 'seized', reported, 'down')
                   WHEN moved AND state = 'redirect' THEN 'moved'
                   WHEN state = 'live' OR reported = '' THEN 'live'
                   ELSE reported END AS condition
               FROM shops WHERE current AND role = 'shop'
                   AND (program_id OR suspect AND (reported != '' OR ?))
           ) WHERE condition != reported""",
        (down_after_nights, with_new_lone_shops),
    ).fetchall()
    sql.execute_many(db, "UPDATE shops SET reported = ?5 WHERE id = ?1", rows)
    return [(name, program, Condition(old), Condition(new)) for _, name, program, old, new in rows]


def _period(since: str) -> str:
    last_night = f"night_id >= coalesce(({_LATEST_NIGHT} AND finished_at IS NOT NULL), 0)"
    return "changes.at >= :since" if since else last_night


def _change(row: sqlite3.Row, only: Set[str] | None = None) -> Change:
    names = json.loads(row["shops"])
    shops = tuple(names if only is None else filter(only.__contains__, names))
    kind, count = ChangeKind(row["kind"]), row["count"] if only is None else len(shops)
    label, other = program_label(row["program_id"]), program_label(row["other_program_id"])
    program = f"{label} ({row['name']})" if row["name"] else label
    if row["founded"] and kind in (ChangeKind.NEW, ChangeKind.JOINED):
        program = f"the new program {program}"
    summary = _SENTENCES[kind].format(
        count=f"{count:,}",
        shops="shop" if count == 1 else "shops",
        within=f"in {program}" if program else "outside any program",
        program=program,
        other=other,
        sites="site" if count == 1 else "sites",
        watched=row["watched"],
    )
    return Change(row["at"], kind, label, other, shops, row["importance"], summary, row["id"])
