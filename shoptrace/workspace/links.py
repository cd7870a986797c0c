"""Stored links: the values that shops share, with what became of each."""

import json
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, groupby, repeat

from xxhash import xxh3_64_intdigest

from shoptrace.constraints.mining.evidence import Cut, Link, Strength
from shoptrace.workspace import sql
from shoptrace.workspace.database import Database
from shoptrace.workspace.programs import NO_SHOP
from shoptrace.workspace.shops import IS_VALUE, ShopFilter, filter_sql, shop_ids

_HARD_FIRST = "strength = 'ignored', strength = 'held', strength, size DESC, kind, value, checksum"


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
            ORDER BY {_HARD_FIRST}""",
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


def load_cuts(db: Database) -> list[Cut]:
    rows = sql.execute(db, "SELECT * FROM cuts")
    return [Cut(kind, value, shop, (first, second)) for kind, value, shop, first, second in rows]


def links_that_differ(db: Database, links: Iterable[Link]) -> tuple[list[Link], list[Link]]:
    """The stored links that are not among these, and those of these that are not stored.

    Ignored ones are left out.
    """
    gone, added = _compare(db, links)
    query = "SELECT name FROM link_shops JOIN shops ON id = shop_id WHERE link_id = ?"
    return [
        Link(x.kind, x.value, tuple(sql.column(db, query, (x.id,))), x.strength, x.weight, x.reason)
        for x in gone
        if x.strength is not Strength.IGNORED
    ], [link for link in added.values() if link.strength is not Strength.IGNORED]


def save_links(db: Database, links: Iterable[Link], cuts: Iterable[Cut]) -> None:
    """Write only what differs. A link takes over a row of its value, with the shops that stay."""
    gone, added = _compare(db, links)
    spare = defaultdict(list)
    for old in sorted(gone, key=lambda one: one.size):
        spare[old.kind, old.value].append(old.id)
    ids = shop_ids(db, {name for link in added.values() for name in link.shops})
    joining, leaving = list[tuple[int, int]](), list[tuple[int, int]]()
    for checksum, link in sorted(added.items(), key=lambda item: -len(item[1].shops)):
        columns = {"strength": link.strength, "weight": link.weight, "reason": link.reason}
        columns |= {"size": len(link.shops), "checksum": checksum}
        before, after = set(), set(map(ids.__getitem__, link.shops))
        if rows := spare.get((link.kind, link.value)):
            sql.update(db, "links", number := rows.pop(), **columns)
            query = "SELECT shop_id AS id FROM link_shops WHERE link_id = ?"
            before = set(sql.numbers(db, query, (number,)))
        else:
            number = sql.insert(db, "links", kind=link.kind, value=link.value, **columns)
        joining += zip(repeat(number), after - before)
        leaving += zip(repeat(number), before - after)
    sql.execute_many(db, "DELETE FROM links WHERE id = ?", zip(chain(*spare.values())))
    sql.execute_many(db, "DELETE FROM link_shops WHERE link_id = ? AND shop_id = ?", leaving)
    sql.execute_many(db, "INSERT INTO link_shops VALUES (?, ?)", joining)
    sql.execute(db, "DELETE FROM cuts")
    sql.execute_many(
        db,
        "INSERT INTO cuts VALUES (?, ?, ?, ?, ?)",
        ((cut.kind, cut.value, cut.shop, *cut.between) for cut in cuts),
    )


def outdate_links_of_former_shops(db: Database) -> None:
    """A checksum covers names, so it does not show that a domain has been registered anew."""
    former = f"SELECT id FROM shops WHERE {NO_SHOP} AND NOT current"
    held = f"SELECT link_id FROM link_shops WHERE shop_id IN ({former})"
    sql.execute(db, f"UPDATE links SET checksum = id WHERE id IN ({held})")


def _compare(db: Database, links: Iterable[Link]) -> tuple[list[StoredLink], dict[int, Link]]:
    """The stored links that are gone, and those to be added by their checksums."""
    new = {_checksum(link): link for link in links}
    stored = dict(sql.tuples(db, "SELECT checksum, id FROM links"))
    gone = links_by_id(db, (stored[checksum] for checksum in stored.keys() - new.keys()))
    return gone, {checksum: link for checksum, link in new.items() if checksum not in stored}


def _checksum(link: Link) -> int:
    parts = (link.kind, link.value, link.strength, str(link.weight), link.reason, *link.shops)
    return xxh3_64_intdigest("\0".join(parts).encode(errors="replace")) >> 1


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
        for link, kind, value, strength, weight, reason, size, _ in rows
    ]
