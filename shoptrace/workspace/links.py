"""Stored links: the values that shops share, with what became of each."""

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby

from xxhash import xxh3_64_intdigest

from shoptrace.constraints.mining.evidence import Cut, Link, Strength
from shoptrace.workspace import sql
from shoptrace.workspace.database import Database
from shoptrace.workspace.shops import IS_VALUE, ShopFilter, filter_sql

_HARD_FIRST = "strength = 'ignored', strength = 'held', strength, size DESC, kind, value"


@dataclass(frozen=True, slots=True)
class StoredLink:
    id: int
    kind: str
    value: str
    strength: Strength
    weight: float
    reason: str
    size: int  # how many sites share it


def links_of_shop(db: Database, shop_id: int) -> list[StoredLink]:
    """Hard ones first."""
    return _links(db, "id IN (SELECT link_id FROM link_shops WHERE shop_id = ?)", [shop_id])


def link_ids_of_program(db: Database, program_id: int) -> list[int]:
    """Hard ones first, then by size."""
    ids = "SELECT link_id FROM shops JOIN link_shops ON shop_id = shops.id WHERE program_id = ?"
    query = f"SELECT id FROM links WHERE id IN ({ids}) ORDER BY {_HARD_FIRST}"
    return sql.column(db, query, (program_id,))


def links_by_id(db: Database, ids: Iterable[int]) -> list[StoredLink]:
    """Hard ones first, then by size."""
    return _links(db, "id IN (SELECT value FROM json_each(?))", [json.dumps([*ids])])


def strongest_link(db: Database, kind: str, value: str) -> StoredLink | None:
    return next(iter(_links(db, IS_VALUE, {"kind": kind, "value": value})), None)


def links_among(db: Database, shops: ShopFilter, strengths: Sequence[Strength]) -> Iterator[Link]:
    """The links that tie two or more of the shops, without their other holders."""
    source, terms = filter_sql(shops)
    rows = sql.execute(
        db,
        f"""SELECT links.id, kind, value, strength, weight, reason, name
            FROM (SELECT id AS held, name {source})
                CROSS JOIN link_shops ON shop_id = held CROSS JOIN links ON links.id = link_id
            WHERE strength IN (SELECT value FROM json_each(:strengths))
            ORDER BY {_HARD_FIRST}, links.id""",
        terms | {"strengths": json.dumps(strengths)},
    )
    for (_, kind, value, strength, weight, reason), held in groupby(rows, lambda row: row[:6]):
        if len(names := sorted(row["name"] for row in held)) > 1:
            yield Link(kind, value, tuple(names), Strength(strength), weight, reason)


def hard_links_by_shop(db: Database, shops: ShopFilter) -> dict[str, tuple[int, ...]]:
    """The IDs of the hard links of each shop that has any."""
    source, terms = filter_sql(shops)
    rows = sql.execute(
        db,
        f"""SELECT name, link_id
            FROM (SELECT id AS held, name {source} AND role = 'shop' AND evidence_group)
                CROSS JOIN link_shops ON shop_id = held CROSS JOIN links ON links.id = link_id
            WHERE strength = 'hard'""",
        terms,
    )
    links: dict[str, tuple[int, ...]] = {}
    for name, link in rows:
        links[name] = (*links.get(name, ()), link)
    return links


def _holders(db: Database, link_id: int) -> list[str]:
    query = "SELECT name FROM link_shops JOIN shops ON id = shop_id WHERE link_id = ?"
    return sorted(sql.column(db, query, (link_id,)))


def load_cuts(db: Database) -> list[Cut]:
    rows = sql.execute(db, "SELECT * FROM cuts")
    return [Cut(kind, value, shop, (first, second)) for kind, value, shop, first, second in rows]


def link_id(link: Link) -> int:
    parts = (link.kind, link.value, link.strength, str(link.weight), link.reason, *link.shops)
    return xxh3_64_intdigest("\0".join(parts).encode(errors="replace")) >> 1


def shops_on_changed_links(db: Database, links: Iterable[Link]) -> set[str]:
    """The shops that would gain or lose a link if these replaced the stored ones."""
    new = {link_id(link): link for link in links if link.strength is not Strength.IGNORED}
    old = set(sql.column(db, "SELECT id FROM links WHERE strength != 'ignored'"))
    losing = (name for gone in old - new.keys() for name in _holders(db, gone))
    return {*losing, *(name for added in new.keys() - old for name in new[added].shops)}


def save_links(
    db: Database, links: Iterable[Link], cuts: Iterable[Cut], ids: Mapping[str, int]
) -> None:
    """Write only what differs, which keeps the transaction short."""
    new = {link_id(link): link for link in links}
    old = set(sql.column(db, "SELECT id FROM links"))
    sql.execute_many(db, "DELETE FROM links WHERE id = ?", ((gone,) for gone in old - new.keys()))
    added = [(key, new[key]) for key in sorted(new.keys() - old)]
    sql.execute_many(
        db,
        "INSERT INTO links VALUES (?, ?, ?, ?, ?, ?, ?)",
        ((key, x.kind, x.value, x.strength, x.weight, x.reason, len(x.shops)) for key, x in added),
    )
    sql.execute_many(
        db,
        "INSERT INTO link_shops VALUES (?, ?)",
        ((key, ids[name]) for key, link in added for name in link.shops),
    )
    sql.execute(db, "DELETE FROM cuts")
    sql.execute_many(
        db,
        "INSERT INTO cuts VALUES (?, ?, ?, ?, ?)",
        ((cut.kind, cut.value, cut.shop, *cut.between) for cut in cuts),
    )


def save_mined(db: Database, links: Sequence[Link]) -> None:
    rows = [(x.kind, x.value, x.shops, x.strength, x.weight, x.reason) for x in links]
    sql.execute(db, "DELETE FROM mined_links")
    sql.insert(db, "mined_links", links=json.dumps(rows))


def load_mined(db: Database) -> list[Link]:
    rows = json.loads(sql.value(db, "SELECT links FROM mined_links") or "[]")
    return [
        Link(kind, value, tuple(shops), Strength(strength), weight, reason)
        for kind, value, shops, strength, weight, reason in rows
    ]


def _links(db: Database, where: str, terms: sql.Parameters) -> list[StoredLink]:
    rows = sql.execute(db, f"SELECT * FROM links WHERE {where} ORDER BY {_HARD_FIRST}", terms)
    return [
        StoredLink(link, kind, value, Strength(strength), weight, reason, size)
        for link, kind, value, strength, weight, reason, size in rows
    ]
