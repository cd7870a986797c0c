"""What has become of the shops that have a takedown status."""

import json
import sqlite3
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, fields
from enum import StrEnum
from typing import Any, NamedTuple

from shoptrace.workspace import sql
from shoptrace.workspace.database import Database
from shoptrace.workspace.programs import program_label
from shoptrace.workspace.shops import ALL_SHOPS, Role, ShopFilter, Takedown, filter_sql


class Fate(StrEnum):
    """What the nights have seen of a reported shop."""

    BACK = "back"
    LIVE = "live"
    BLOCKS_US = "blocks-us"
    REDIRECTS = "redirects"
    UNCHECKED = "unchecked"
    SILENT = "silent"  # neither up nor down: a firewall looks like a server that is switched off
    SUSPENDED = "suspended"
    REMOVED = "removed"
    SEIZED = "seized"
    GONE = "gone"

    @property
    def is_down(self) -> bool:
        return self in (Fate.SUSPENDED, Fate.REMOVED, Fate.SEIZED, Fate.GONE)

    @property
    def words(self) -> str:
        return _WORDS.get(self, self.value)


_WORDS = {
    Fate.LIVE: "still live",
    Fate.BLOCKS_US: "blocks us",
    Fate.UNCHECKED: "not checked yet",
    Fate.SILENT: "does not answer",
    Fate.SUSPENDED: "suspended by the registrar",
    Fate.REMOVED: "removed by the host",
    Fate.GONE: "gone for another reason",
}
NOT_DOWN = tuple(fate for fate in Fate if not fate.is_down)
STILL_LIVE = tuple(fate for fate in NOT_DOWN if fate is not Fate.SILENT)


class FateChange(NamedTuple):
    at: str
    fate: Fate
    detail: str
    night_id: int


class FollowedShop(NamedTuple):
    id: int
    role: Role
    planted_urls: tuple[str, ...]
    replaced_at: str  # when its domain was registered anew, if it was


@dataclass(frozen=True)
class FollowUp:
    """Times are UTC text, and empty where there is none."""

    fate: Fate
    detail: str
    since: str
    checked_at: str  # the last visit that is believed
    recipients: tuple[str, ...]
    reported_at: str  # for the first time
    acted_at: str  # the last entry in its log that has an outcome
    removed_at: str  # for the first time after it was reported
    removed_as: Fate | None  # None if only the log says so
    back_at: str  # for the first time after that


@dataclass(frozen=True)
class ReportedShop(FollowUp):
    name: str
    address: str  # as `StoredShop.address`
    takedown: Takedown
    program: str
    registrar: str


def followed_shops(db: Database, shop_ids: Iterable[int]) -> list[FollowedShop]:
    """Those of them that have a log, and the earlier registrations of their domains that do."""
    rows = sql.execute(
        db,
        """SELECT id, role, planted_url, other_planted_urls, iif(current, '', (
               SELECT min(registered_at) FROM shops later
               WHERE later.name = shops.name AND registered_at > coalesce(shops.registered_at, '')
           )) FROM shops
           WHERE name IN (SELECT name FROM json_each(?) one CROSS JOIN shops ON shops.id = value)
               AND EXISTS (SELECT * FROM action_shops WHERE shop_id = shops.id)""",
        (json.dumps([*shop_ids]),),
    )
    return [
        FollowedShop(number, Role(role), (url, *json.loads(more)) if url else (), replaced or "")
        for number, role, url, more, replaced in rows
    ]


def save_follow_up(
    db: Database,
    shop_id: int,
    status: Takedown,
    follow_up: FollowUp | None = None,
    changes: Sequence[FateChange] = (),
) -> None:
    sql.update(db, "shops", shop_id, takedown=status)
    for table in ("takedowns", "fate_changes"):
        sql.execute(db, f"DELETE FROM {table} WHERE shop_id = ?", (shop_id,))
    if follow_up:
        columns = vars(follow_up) | {"recipients": json.dumps(follow_up.recipients)}
        sql.insert(db, "takedowns", shop_id=shop_id, **columns)
        rows = [(shop_id, *change) for change in changes]
        sql.execute_many(db, "INSERT INTO fate_changes VALUES (?, ?, ?, ?, ?)", rows)


def reported_shops(
    db: Database,
    wanted: ShopFilter = ALL_SHOPS,
    fates: Collection[Fate] = tuple(Fate),
    limit: int = -1,
    offset: int = 0,
) -> list[ReportedShop]:
    """Those that are back come first, and then those that were reported longest ago."""
    source, terms = _reported(wanted)
    rows = sql.execute(
        db,
        f"""SELECT takedowns.*, name, planted_url, takedown, program_id, registrar {source}
                AND fate IN (SELECT value FROM json_each(:fates))
            ORDER BY fate != 'back', reported_at, name LIMIT {limit:d} OFFSET {offset:d}""",
        terms | {"fates": json.dumps([*fates])},
    )
    return list(map(_reported_shop, rows))


def count_fates(db: Database, wanted: ShopFilter = ALL_SHOPS) -> dict[Fate, int]:
    source, terms = _reported(wanted)
    counts = dict(sql.execute(db, f"SELECT fate, count(*) {source} GROUP BY fate", terms))
    return {fate: counts.get(fate, 0) for fate in Fate}


def fate_changes(db: Database, shop_id: int) -> list[FateChange]:
    """Newest first."""
    query = "SELECT * FROM fate_changes WHERE shop_id = ? ORDER BY rowid DESC"
    rows = sql.execute(db, query, (shop_id,))
    return [FateChange(at, Fate(fate), *rest) for _, at, fate, *rest in rows]


def fates_of_night(db: Database, night_id: int) -> dict[Fate, int]:
    """How many reported shops the night has found in a new state."""
    query = "SELECT fate, count(DISTINCT shop_id) FROM fate_changes WHERE night_id = ? GROUP BY 1"
    counts = dict(sql.execute(db, query, (night_id,)))
    return {fate: counts[fate] for fate in Fate if fate in counts}


def shops_to_check(db: Database, active_since: str) -> dict[str, str]:
    """By name, the address of each reported shop that has been up or acted on since then."""
    source, terms = _reported(ALL_SHOPS)
    query = f"""SELECT name, iif(planted_url = '', name, planted_url) {source}
                AND (fate IN (SELECT value FROM json_each(:up)) OR max(since, acted_at) >= :since)
                ORDER BY name"""
    return dict(
        sql.execute(db, query, terms | {"up": json.dumps(STILL_LIVE), "since": active_since})
    )


def _reported(wanted: ShopFilter) -> tuple[str, dict[str, object]]:
    """Less those that have been cleared since."""
    source, terms = filter_sql(wanted, joined="takedowns")
    return f"{source} AND verdict IN ('', 'fake') AND role != 'official'", terms


def _reported_shop(row: sqlite3.Row) -> ReportedShop:
    follow_up: dict[str, Any] = {field.name: row[field.name] for field in fields(FollowUp)} | {
        "fate": Fate(row["fate"]),
        "recipients": tuple(json.loads(row["recipients"])),
        "removed_as": row["removed_as"] and Fate(row["removed_as"]),
    }
    return ReportedShop(
        **follow_up,
        name=row["name"],
        address=row["planted_url"] or row["name"],
        takedown=Takedown(row["takedown"]),
        program=program_label(row["program_id"]),
        registrar=row["registrar"],
    )
