"""What exports and datasets read about many shops at once."""

import json
import secrets
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from shoptrace.records import ANALYST_PREFIX, State
from shoptrace.workspace import sql
from shoptrace.workspace.database import Database, StateKey
from shoptrace.workspace.history import sightings
from shoptrace.workspace.listings import NOT_OF_VICTIM
from shoptrace.workspace.programs import Program, list_programs, program_label, programs_among
from shoptrace.workspace.redirects import REDIRECT, redirect_sighting, redirecting_url
from shoptrace.workspace.shops import ShopFilter, StoredShop, filter_sql, get_shop, group_label

_CACHE_MEGABYTES = 16


@dataclass(frozen=True, slots=True)
class ShopTotals:
    evidence_groups: int
    in_programs: int
    live_in_programs: int
    lone_suspects: int
    doorways: int


@dataclass(frozen=True, slots=True)
class Citation:
    """Where a shop stands, and where it shows a value. None if it does not show it itself."""

    program: str
    evidence_group: str
    source: str | None
    first_seen: str | None
    last_seen: str | None
    url: str | None
    current: bool | None  # it still showed the value when it was last seen live


@contextmanager
def streaming(db: Database) -> Iterator[None]:
    """Read as of one moment. Most pages are read once, so a large cache would only fill memory."""
    with db.caching(_CACHE_MEGABYTES), db.reading():
        yield


def shop_totals(db: Database, shops: ShopFilter) -> ShopTotals:
    source, terms = filter_sql(shops)
    counts = sql.execute(
        db,
        f"""SELECT count(DISTINCT evidence_group), total(is_member),
                total(is_member AND state = 'live'), total(program_id ISNULL AND suspect),
                total(role = 'doorway')
            FROM (SELECT *, role = 'shop' AND program_id NOT NULL AS is_member {source})""",
        terms,
    )
    return ShopTotals(*map(int, counts.fetchall()[0]))


def programs_of(db: Database, shops: ShopFilter) -> Iterator[Program]:
    """The largest first. The figures count only these shops."""
    if shops == ShopFilter(program=shops.program):
        return (one for one in list_programs(db) if shops.program in (None, one.id))
    return programs_among(db, *filter_sql(shops))


def decision_ids(db: Database, shops: ShopFilter) -> set[int]:
    """Of the decisions about any of the shops."""
    source, terms = filter_sql(shops)
    query = f"""SELECT id FROM decisions WHERE EXISTS (SELECT * {source} AND shops.id = shop_id)
                OR EXISTS (SELECT * {source} AND shops.id = other_id)"""
    return set(sql.column(db, query, terms))


def cite(db: Database, shop: str, kind: str, value: str) -> Citation:
    program, group, *sighting = sql.execute(
        db,
        """SELECT program_id, evidence_group, source, i.first_seen, i.last_seen, url, i.current
           FROM shops LEFT JOIN identifiers i
               ON i.shop_id = shops.id AND kind = ? AND value = ? AND NOT EXISTS (
                   SELECT * FROM victim_captures_by_shop
                   WHERE shop_id = i.shop_id AND id = i.capture_id
               )
           LEFT JOIN captures ON captures.id = i.capture_id
           WHERE name = ? AND shops.current ORDER BY i.current DESC, i.last_seen DESC LIMIT 1""",
        (kind, value, shop),
    ).fetchall()[0]
    if kind.startswith(ANALYST_PREFIX):
        sighting = _analysts_sighting(db, shop, kind, value) or sighting
    elif kind == REDIRECT:
        sighting = _redirect_sighting(db, shop, value) or sighting
    return Citation(program_label(program), group_label(group), *sighting)


def _redirect_sighting(db: Database, shop: str, target: str) -> list[Any]:
    shop_id = get_shop(db, shop).id
    if not (one := redirect_sighting(db, shop_id, target)):
        return []
    url = redirecting_url(db, shop_id, one.capture_id)
    return [one.source, one.first_seen, one.last_seen, url, one.current]


def _analysts_sighting(db: Database, shop: str, kind: str, value: str) -> list[Any]:
    for one in sightings(db, get_shop(db, shop).id):
        if (one.kind, one.value) == (kind, value):
            url = sql.value(db, "SELECT url FROM captures WHERE id = ?", (one.capture_id,))
            return [one.source, one.first_seen, one.last_seen, url, one.current]
    return []


def shops_on_analyst_links(db: Database) -> set[int]:
    query = """SELECT shop_id FROM links CROSS JOIN link_shops ON link_id = links.id
               WHERE kind GLOB ? AND strength = 'hard'"""
    return set(sql.column(db, query, (f"{ANALYST_PREFIX}*",)))


def changes_by_shop(db: Database, shops: ShopFilter) -> Iterator[tuple[str, str, str, str, str]]:
    """Time, kind, shop, program and other program; newest first. A program keeps those who left."""
    source, terms = filter_sql(shops)
    rows = sql.execute(
        db,
        f"""SELECT at, kind, named.value, program_id, other_program_id
            FROM changes, json_each(changes.shops) named
            WHERE :whole IN (program_id, other_program_id)
                OR EXISTS (SELECT * {source} AND name = named.value)
            ORDER BY changes.id DESC""",
        terms | {"whole": shops.program if shops == ShopFilter(program=shops.program) else None},
    )
    for at, kind, shop, program, other in rows:
        yield at, kind, shop, program_label(program), program_label(other)


def first_night(db: Database) -> str:
    """When the workspace got its first capture."""
    return str(sql.value(db, "SELECT min(started_at) FROM nights"))


def first_manifest(db: Database) -> str:
    return str(sql.value(db, "SELECT manifest FROM captures ORDER BY id LIMIT 1"))


def captures_to_archive(db: Database, shops: ShopFilter) -> list[int]:
    """The last live capture of each shop, and the latest look at each host."""
    source, terms = filter_sql(shops)
    return sql.column(
        db,
        f"""SELECT id FROM captures WHERE NOT pruned AND id IN (
                SELECT capture_id {source}
                UNION SELECT capture_id FROM (
                    SELECT capture_id, max(recency) FROM observations
                    WHERE shop_id IN (SELECT id {source}) GROUP BY shop_id
                )
            ) ORDER BY id""",
        terms,
    )


def captures_to_exhibit(db: Database, shop: StoredShop, proofs: Iterable[int]) -> dict[int, bool]:
    """Newest first, each with whether it shows the shop itself rather than where that leads."""
    rows = sql.execute(
        db,
        f"""WITH mine AS (SELECT * FROM captures WHERE shop_id = :shop AND NOT pruned)
           SELECT id, shop_id = :shop FROM captures
           WHERE NOT pruned AND {NOT_OF_VICTIM} AND id IN (
               -- the last live one, the proof of each link, and the captured products
               SELECT value FROM json_each(:needed)
               -- what DNS and the registries said
               UNION SELECT capture_id FROM lookup_proofs WHERE shop_id = :shop
               -- the latest with a page that a search or a list named
               UNION SELECT id FROM (
                   SELECT id, max(recency) FROM mine
                   WHERE state = 'live' AND sources LIKE '%"result"%'
               )
               -- the latest visit through each host that led here
               UNION SELECT id FROM (
                   SELECT id, max(mine.recency) FROM mine CROSS JOIN observations o
                       ON o.night_id = mine.night_id AND capture_id = id AND hops
                   GROUP BY o.shop_id
               )
               -- how it stands now: down, seized, or moved to another host
               UNION SELECT capture_id FROM (
                   SELECT capture_id, max(recency) FROM observations WHERE shop_id = :shop
               )
           ) ORDER BY recency DESC""",
        {"shop": shop.id, "needed": json.dumps([shop.capture_id, *proofs])},
    )
    return {capture_id: bool(is_own) for capture_id, is_own in rows}


def captures_to_publish(db: Database, shop: StoredShop) -> list[int]:
    """The last live capture, earlier ones with values that still count, and what came since."""
    return sql.column(
        db,
        f"""SELECT id FROM captures WHERE NOT pruned AND {NOT_OF_VICTIM} AND id IN (
               SELECT :live
               UNION SELECT capture_id FROM lookup_proofs WHERE shop_id = :shop
               UNION SELECT capture_id FROM identifiers WHERE shop_id = :shop AND (
                   current OR (kind, value) IN (
                       SELECT kind, value FROM link_shops JOIN links ON links.id = link_id
                       WHERE link_shops.shop_id = :shop AND strength != 'ignored'
                   )
               )
               UNION SELECT capture_id FROM (
                   SELECT capture_id, max(recency) FROM observations
                   WHERE :gone AND shop_id = :shop
                       AND recency > (SELECT recency FROM captures WHERE id = :live)
                   GROUP BY url, hops > 0
               )
           )""",
        {"shop": shop.id, "live": shop.capture_id, "gone": shop.state is not State.LIVE},
    )


def values_of_kinds(db: Database, kinds: Iterable[str]) -> set[tuple[str, str]]:
    query = "SELECT kind, value FROM identifiers WHERE kind IN (SELECT value FROM json_each(?))"
    return set(map(tuple, sql.execute(db, query, (json.dumps([*kinds]),))))


def kind_of_value(db: Database, value: str) -> str:
    query = "SELECT kind FROM identifiers WHERE value = ? COLLATE NOCASE LIMIT 1"
    return sql.value(db, query, (value,)) or ""


def pseudonym_key(db: Database) -> bytes:
    """The workspace's secret. It never leaves, so nobody else can test a guess at a value."""
    with db.writing():
        if not sql.recall(db, StateKey.PSEUDONYM_KEY):
            sql.remember(db, StateKey.PSEUDONYM_KEY, secrets.token_hex(32))
        return bytes.fromhex(sql.recall(db, StateKey.PSEUDONYM_KEY))
