"""Nights: their targets, and how far they got."""

import json
from collections.abc import Iterable
from dataclasses import astuple, dataclass
from enum import StrEnum

from shoptrace.basics.clock import days_ago, now, stamp
from shoptrace.records import Hit, Target
from shoptrace.workspace import sql
from shoptrace.workspace.database import Database, StateKey
from shoptrace.workspace.shops import Origin

# An interrupted night that is older than this is begun anew, with fresh searches.
_RESUMABLE_DAYS = 0.75


class NightKind(StrEnum):
    RUN = "run"
    IMPORT = "import"
    SWEEP = "sweep"
    MATCH = "match"


class NightOutcome(StrEnum):
    """What a night's failed visits say about their shops."""

    UNKNOWN = "unknown"  # not weighed, or not yet: they show, but no shop goes down for them
    SOUND = "sound"  # most visits worked: they count
    DOUBTFUL = "doubtful"  # most failed, but they are too few to blame us: as for UNKNOWN
    OUTAGE = "outage"  # our own connection failed: they say nothing


@dataclass(frozen=True, slots=True)
class Night:
    id: int
    kind: NightKind
    started_at: str
    finished_at: str  # empty while it runs, or if it was interrupted
    problems: tuple[str, ...]  # work that was left undone


@dataclass(frozen=True, slots=True)
class PlannedVisit:
    """A target, with how it became one."""

    target: Target
    origin: Origin
    hits: tuple[Hit, ...] = ()
    follow_up: bool = False  # an extra look at a home page, which later nights do not repeat


def begin_night(db: Database, kind: NightKind, request: str = "") -> int:
    # A match's one failed visit cannot tell a dead shop from our own connection.
    outcome = NightOutcome.SOUND if kind is NightKind.IMPORT else NightOutcome.UNKNOWN
    return sql.insert(
        db, "nights", kind=kind, request=request, started_at=stamp(now()), outcome=outcome
    )


def interrupted_night(db: Database, request: str) -> int | None:
    query = """SELECT id FROM nights WHERE id = (SELECT max(id) FROM nights WHERE kind = 'run')
             AND finished_at IS NULL AND request = ? AND started_at > ?"""
    night_id: int | None = sql.value(db, query, (request, days_ago(_RESUMABLE_DAYS)))
    return night_id


def unfinished_sweep(db: Database) -> int | None:
    night = last_night(db)
    return night.id if night and night.kind is NightKind.SWEEP and not night.finished_at else None


def is_visiting(db: Database) -> bool:
    """Is the latest long job a night that has not made all its visits?"""
    query = "SELECT outcome FROM nights WHERE kind = 'run' ORDER BY id DESC LIMIT 1"
    return bool(
        sql.recall(db, StateKey.WORK) == NightKind.RUN
        and sql.value(db, query) == NightOutcome.UNKNOWN
    )


def get_night(db: Database, night_id: int) -> Night:
    query = "SELECT kind, started_at, finished_at, problems FROM nights WHERE id = ?"
    kind, started, finished, problems = sql.execute(db, query, (night_id,)).fetchone()
    return Night(night_id, NightKind(kind), started, finished or "", tuple(json.loads(problems)))


def last_night(db: Database) -> Night | None:
    """The latest run, sweep or import."""
    night_id = sql.value(db, "SELECT max(id) FROM nights WHERE kind != ?", (NightKind.MATCH,))
    return get_night(db, night_id) if night_id else None


def set_outcome(db: Database, night_id: int, outcome: NightOutcome) -> None:
    sql.update(db, "nights", night_id, outcome=outcome)


def add_problems(db: Database, night_id: int, problems: Iterable[str]) -> None:
    known = get_night(db, night_id).problems
    sql.update(db, "nights", night_id, problems=json.dumps([*dict.fromkeys([*known, *problems])]))


def finish_night(db: Database, night_id: int) -> None:
    sql.update(db, "nights", night_id, finished_at=stamp(now()))


def add_to_plan(db: Database, night_id: int, planned_visits: Iterable[PlannedVisit]) -> None:
    query = """INSERT OR IGNORE INTO targets
                   (night_id, url, fingerprint, locale, origin, hits, follow_up)
               VALUES (?, ?, ?, ?, ?, ?, ?)"""
    rows = (
        (night_id, *target, origin, json.dumps(hits), follow_up)
        for target, origin, hits, follow_up in map(astuple, planned_visits)
    )
    sql.execute_many(db, query, rows)


def replace_plan(db: Database, night_id: int, planned_visits: Iterable[PlannedVisit]) -> None:
    """Store a night's plan, which has taken over what earlier nights left open."""
    sql.execute(db, "DELETE FROM targets")
    add_to_plan(db, night_id, planned_visits)


def unvisited(db: Database, night_id: int | None = None) -> list[PlannedVisit]:
    """Those of one night, or of any, that have not been run, in order."""
    query = "SELECT * FROM targets WHERE night_id = coalesce(?, night_id) AND NOT done ORDER BY id"
    return [
        PlannedVisit(
            Target(row["url"], row["fingerprint"], row["locale"]),
            Origin(row["origin"]),
            tuple(Hit(*hit) for hit in json.loads(row["hits"])),
            bool(row["follow_up"]),
        )
        for row in sql.execute(db, query, (night_id,))
    ]


def mark_visited(db: Database, night_id: int, planned: PlannedVisit) -> None:
    query = "UPDATE targets SET done = TRUE WHERE night_id = ? AND url = ?"
    sql.execute(db, query, (night_id, planned.target.url))


def count_visits(db: Database, night_id: int) -> tuple[int, int]:
    """How many sites the night has visited, and how many of those it has captured."""
    visited = sql.value(db, "SELECT count(*) FROM targets WHERE night_id = ? AND done", (night_id,))
    captured = "SELECT count(*) FROM captures WHERE night_id = ? AND NOT lookups_only"
    return visited, sql.value(db, captured, (night_id,))


def seconds_to_cluster(db: Database) -> int:
    """How long the last night took once its visits were made."""
    return sql.recall(db, StateKey.SECONDS_TO_CLUSTER) or 0


def save_seconds_to_cluster(db: Database, seconds: float) -> None:
    sql.remember(db, StateKey.SECONDS_TO_CLUSTER, round(seconds))
