"""Stored shops, and the filter by which some of them are chosen."""

import json
import sqlite3
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, replace
from enum import IntEnum, StrEnum
from typing import Any

from shoptrace.basics.errors import NotStoredError
from shoptrace.basics.hosts import refang, shop_name
from shoptrace.records import ANALYST_PREFIX, State
from shoptrace.workspace import sql
from shoptrace.workspace.brands import COUNTS_FOR_BRAND, IS_OF_BRAND
from shoptrace.workspace.database import Database
from shoptrace.workspace.programs import program_label

_SELECT = """
    SELECT *, (SELECT json_group_array(brand) FROM shop_brands WHERE shop_id = shops.id) AS brands
"""


class Role(StrEnum):
    SHOP = "shop"
    DOORWAY = "doorway"
    OFFICIAL = "official"


class Origin(IntEnum):
    """How a shop became known. One that was kept or listed is a suspect whatever its score."""

    SEARCH = 0  # or by `match`, or at the end of a redirect
    SWEEP = 1
    LIST = 2


class Takedown(StrEnum):
    NONE = ""
    REPORTED = "reported"
    IN_COURT = "in-court"
    TAKEN_DOWN = "taken-down"
    REFUSED = "refused"


class Verdict(StrEnum):
    """What the analyst's decision in force says of a shop."""

    NONE = ""
    FAKE = "fake"
    LEGITIMATE = "legitimate"
    REMOVED = "remove"


@dataclass(frozen=True, slots=True)
class StoredShop:
    """A shop as it stands. Times are UTC text; what is unknown is empty."""

    id: int
    name: str
    title: str
    role: Role
    state: State
    reason: str  # why it is not live
    redirects_to: str
    verdict: Verdict  # NONE if it is `removed`
    removed: bool
    takedown: Takedown
    suspect: bool
    program: str
    evidence_group: str
    fake_score: float | None
    fake_reasons: tuple[str, ...]
    brands: tuple[str, ...]
    platform: str
    first_seen: str
    last_seen: str
    last_live: str
    registered_at: str
    registrar: str
    capture_id: int | None  # its last live capture
    planted_url: str  # set if the shop is only this page or port of someone else's site
    other_planted_urls: tuple[str, ...]  # further pages there that look fake

    @property
    def address(self) -> str:
        """What may be called a fake: never a victim's domain."""
        return self.planted_url or self.name

    @property
    def planted_urls(self) -> tuple[str, ...]:
        return (self.planted_url, *self.other_planted_urls) if self.planted_url else ()

    @property
    def addresses(self) -> tuple[str, ...]:
        return self.planted_urls or (self.name,)


@dataclass(frozen=True, slots=True)
class ShopFilter:
    """Which of the current shops are meant. Each field that is not None narrows them."""

    ids: Collection[int] | None = None
    except_ids: Collection[int] | None = None
    names: Collection[str] | None = None
    program: int | None = None
    group: int | None = None
    in_program: bool | None = None
    in_group: bool | None = None
    role: Role | None = None
    state: State | None = None
    verdict: Verdict | None = None
    suspect: bool | None = None
    scored: bool | None = None
    clustered: bool | None = None  # a suspect, or brought into a program by one
    cleared: bool | None = None  # seen live, and neither suspected, linked nor judged
    joined_since: str | None = None  # their program
    brand: str | None = None  # a doorway goes with the shop that it leads to
    redirects_to: str | None = None
    change: int | None = None  # the ID of a change that names them


class ShopOrder(StrEnum):
    NAME = "name"
    SCORE = "score"  # then the newest, which an index gives
    SCORE_THEN_NAME = "score-then-name"
    DOUBT = "doubt"  # first those that an honest shop's sale would explain
    NEWEST = "newest"
    ROLE = "role"  # shops first
    STATE = "state"
    EVIDENCE = "evidence"  # by program and evidence group


ALL_SHOPS = ShopFilter()
IS_VALUE = "value = :value COLLATE NOCASE AND value = :value AND kind = :kind"
# The values that analysts have recorded, under the kinds of their links.
RECORDED_VALUES = f"""(
    SELECT shop_id, '{ANALYST_PREFIX}' || value_kind AS kind, value, author, source, at, id
    FROM decisions WHERE kind = 'record' AND undone_at IS NULL
)"""
# By its score, its origin or a verdict, or because it resembles the shops of a program.
IS_SUSPECT = "(suspect OR resembles != '' AND program_id NOT NULL)"
_LISTS = ("ids", "except_ids", "names")
_CONDITIONS = {
    "ids": "id IN (SELECT value FROM json_each(:ids))",
    "except_ids": "id NOT IN (SELECT value FROM json_each(:except_ids))",
    "names": "name IN (SELECT value FROM json_each(:names))",
    "program": "program_id = :program",
    "group": "evidence_group = :group",
    "in_program": "(program_id NOT NULL) = :in_program",
    "in_group": "(evidence_group NOT NULL) = :in_group",
    "role": "role = :role",
    "state": "state = :state",
    "verdict": "verdict = :verdict",
    # Unlike OR, `iif` reads no more columns than it needs, and so seldom leaves an index.
    "suspect": f"iif({IS_SUSPECT}, TRUE, FALSE) = :suspect",
    "scored": "(fake_score NOT NULL) = :scored",
    "clustered": "iif(suspect, TRUE, program_id NOT NULL) = :clustered",
    "cleared": """:cleared = (
        role = 'shop' AND capture_id NOT NULL AND NOT suspect AND program_id ISNULL AND verdict = ''
    )""",
    "joined_since": "joined_at >= :joined_since",
    "brand": IS_OF_BRAND,
    "redirects_to": "redirects_to = :redirects_to AND redirects_to != ''",
    "change": """name IN (
        SELECT value FROM changes, json_each(changes.shops) WHERE changes.id = :change)""",
}
# The conditions that `shop_counts` can answer too.
_SORTS = {
    name: _CONDITIONS[name]
    for name in ("in_program", "role", "state", "verdict", "suspect", "scored", "clustered")
} | {"brand": COUNTS_FOR_BRAND}
ORDERS = {
    ShopOrder.NAME: "name",
    ShopOrder.SCORE: "fake_score DESC, id DESC",
    ShopOrder.SCORE_THEN_NAME: "fake_score DESC, name",
    ShopOrder.DOUBT: "score_without_sale, evidence_group NOT NULL, fake_score, name",
    ShopOrder.NEWEST: "id DESC",
    ShopOrder.ROLE: "role DESC, name",
    ShopOrder.STATE: "role, state, name",
    # A text sorts after all numbers.
    ShopOrder.EVIDENCE: "coalesce(program_id, ''), coalesce(evidence_group, ''), name",
}


def group_label(number: int | None) -> str:
    return f"E-{number:04}" if number else ""


def filter_sql(
    wanted: ShopFilter, joined: str = "", *, of_lists: bool = False
) -> tuple[str, dict[str, object]]:
    """The FROM and WHERE of a query for the shops, and its parameters.

    `joined` is a table with a `shop_id`, whose rows are read first. `of_lists` admits the indexes
    that are kept for lists.
    """
    terms = _terms(wanted)
    is_narrow = joined or wanted.program or wanted.group or wanted.ids or wanted.names
    conditions = _CONDITIONS | _SORTS if is_narrow else _CONDITIONS
    tables = f"{joined} CROSS JOIN shops ON id = shop_id" if joined else "shops"
    source = " AND ".join(
        [f"FROM {tables} WHERE current{' > 0' * of_lists}", *(conditions[name] for name in terms)]
    )
    terms |= {name: json.dumps([*terms[name]]) for name in terms.keys() & _LISTS}
    return source, terms


def sorts_sql(wanted: ShopFilter) -> tuple[str, dict[str, object]] | None:
    """The condition, if it asks only for sorts of shops that are counted, and its parameters."""
    if (terms := _terms(wanted)).keys() <= _SORTS.keys():
        return " AND ".join(["TRUE", *(_SORTS[name] for name in terms)]), terms
    return None


def _terms(wanted: ShopFilter) -> dict[str, Any]:
    return {name: term for name in _CONDITIONS if (term := getattr(wanted, name)) is not None}


def select_shops(
    db: Database,
    wanted: ShopFilter = ALL_SHOPS,
    order: ShopOrder = ShopOrder.NAME,
    limit: int | None = None,
) -> Iterator[StoredShop]:
    source, terms = filter_sql(wanted)
    # With a plus, SQLite sorts the few that it found, rather than walk an index of all shops.
    by = ("+" if wanted.redirects_to else "") + ORDERS[order]
    if limit is not None:  # only the rows of the page are read whole
        page = f"SELECT id {source} ORDER BY {by} LIMIT {limit:d}"
        source, by = f"FROM shops WHERE id IN ({page})", f"+{by}"
    return map(_stored_shop, sql.execute(db, f"{_SELECT} {source} ORDER BY {by}", terms))


def count_shops(db: Database, wanted: ShopFilter = ALL_SHOPS) -> int:
    if sorts := sorts_sql(wanted):
        query = f"SELECT total(shops) FROM shop_counts WHERE current AND {sorts[0]}"
        return int(sql.value(db, query, sorts[1]))
    source, terms = filter_sql(wanted)
    return int(sql.value(db, f"SELECT count(*) {source}", terms))


def matching_ids(db: Database, wanted: ShopFilter) -> set[int]:
    return set(list_ids(db, wanted))


def list_ids(db: Database, wanted: ShopFilter) -> Collection[int]:
    """Each once, in no order."""
    if wanted.ids and replace(wanted, ids=None) == ALL_SHOPS:
        return set(wanted.ids) - former_ids(db)
    source, terms = filter_sql(wanted)
    return sql.numbers(db, f"SELECT id {source}", terms)


def former_ids(db: Database) -> set[int]:
    """Of the shops whose domain has been registered anew."""
    return set(sql.numbers(db, "SELECT id FROM shops WHERE current = 0"))


def holders_of_value(db: Database, kind: str, value: str) -> set[int]:
    """Those that have or had it, and those that its link ties because it points at them."""
    terms = {"kind": kind, "value": value}
    shown = set(sql.numbers(db, f"SELECT shop_id AS id FROM identifiers WHERE {IS_VALUE}", terms))
    planted = shown.intersection(sql.numbers(db, "SELECT id FROM shops WHERE planted_url != ''"))
    query = f"""SELECT shop_id AS id FROM links JOIN link_shops ON link_id = links.id
                WHERE {IS_VALUE}
                UNION ALL SELECT shop_id FROM {RECORDED_VALUES} WHERE {IS_VALUE}"""
    if planted:
        query += f""" UNION ALL SELECT shop_id FROM own_identifiers WHERE {IS_VALUE}
                      AND shop_id IN (SELECT one.value FROM json_each(:planted) one)"""
    shown -= planted
    shown.update(sql.numbers(db, query, terms | {"planted": json.dumps([*planted])}))
    return shown - former_ids(db)


def innocent_names(db: Database) -> list[str]:
    """The official sites, and those that an analyst found legitimate."""
    query = """SELECT name FROM shops INDEXED BY shops_innocent
               WHERE current AND (role = 'official' OR verdict = 'legitimate')"""
    return sql.column(db, query)


def shop_names(db: Database, wanted: ShopFilter = ALL_SHOPS) -> list[str]:
    """In no order."""
    source, terms = filter_sql(wanted)
    return list(json.loads(sql.value(db, f"SELECT json_group_array(name) {source}", terms)))


def get_shop(db: Database, url: str) -> StoredShop:
    """The shop at a host or URL."""
    name = shop_name(refang(url))
    if row := sql.row(db, f"{_SELECT} FROM shops WHERE current AND name = ?", (name,)):
        return _stored_shop(row)
    raise NotStoredError(
        f"no shop {name} is stored", "`shoptrace find` searches for part of a name"
    )


def planted_urls(db: Database) -> dict[str, str]:
    """By the name of the victim."""
    query = "SELECT name, planted_url FROM shops WHERE current AND planted_url != ''"
    return dict(sql.execute(db, query))


def vouch_for(db: Database, names: Collection[str]) -> list[int]:
    """Count these shops as listed. Returns the IDs of those that were not."""
    query = """UPDATE shops SET origin = ?1 WHERE current AND origin != ?1
               AND name IN (SELECT value FROM json_each(?2)) RETURNING id"""
    return sql.column(db, query, (Origin.LIST, json.dumps([*names])))


def has_been_clustered(db: Database, shop: StoredShop) -> bool:
    return bool(sql.value(db, "SELECT reported FROM shops WHERE id = ?", (shop.id,)))


def shop_ids(db: Database, names: Iterable[str]) -> dict[str, int]:
    query = """SELECT name, shops.id FROM json_each(?) wanted
               CROSS JOIN shops ON name = wanted.value AND current"""
    return dict(sql.tuples(db, query, (json.dumps(sorted(names)),)))


def _stored_shop(row: sqlite3.Row) -> StoredShop:
    removed = row["verdict"] == Verdict.REMOVED
    resembles = row["resembles"] if row["program_id"] and not row["suspect"] else ""
    reasons = [f"resembles {resembles} of its program"] if resembles else []
    return StoredShop(
        id=row["id"],
        name=row["name"],
        title=row["title"],
        role=Role(row["role"]),
        state=State(row["state"]),
        reason=row["reason"],
        redirects_to=row["redirects_to"],
        verdict=Verdict.NONE if removed else Verdict(row["verdict"]),
        removed=removed,
        takedown=Takedown(row["takedown"]),
        suspect=bool(row["suspect"] or resembles),
        program=program_label(row["program_id"]),
        evidence_group=group_label(row["evidence_group"]),
        fake_score=row["fake_score"],
        fake_reasons=(*reasons, *json.loads(row["fake_reasons"])),
        brands=tuple(json.loads(row["brands"])),
        platform=row["platform"],
        first_seen=row["first_seen"] or "",
        last_seen=row["last_seen"] or "",
        last_live=row["last_live"] or "",
        registered_at="" if row["planted_url"] else row["registered_at"] or "",
        registrar=row["registrar"],
        capture_id=row["capture_id"],
        planted_url=row["planted_url"],
        other_planted_urls=tuple(json.loads(row["other_planted_urls"])),
    )
