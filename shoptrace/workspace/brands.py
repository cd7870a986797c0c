"""The brands that the workspace has been told about."""

import json
from collections.abc import Collection, Iterable
from dataclasses import astuple, replace
from pathlib import Path

from shoptrace.basics.checksums import sha256
from shoptrace.basics.errors import InputError
from shoptrace.records import Brand
from shoptrace.workspace import sql
from shoptrace.workspace.database import Database, StateKey
from shoptrace.workspace.folder import BRANDS_FILE, Workspace

# A brand's sites, wherever they are listed or counted: its shops, and the doorways to them.
# `COUNTS_FOR_BRAND` tells the same from a site's own row, for queries that pass every site anyway.
COUNTS_FOR_BRAND = "instr(counted_brands, char(31) || lower(:brand) || char(31))"
IS_OF_BRAND = """shops.id IN (
    SELECT shop_id FROM shop_brands WHERE brand = :brand
    UNION ALL SELECT doorway.id FROM shop_brands
        CROSS JOIN shops landing ON landing.id = shop_id AND landing.current
        CROSS JOIN shops doorway ON doorway.redirects_to = landing.name
            AND doorway.redirects_to != '' AND doorway.role = 'doorway'
        WHERE brand = :brand
)"""


def save_brands(db: Database, brands: Iterable[Brand]) -> None:
    """Add brands, or replace those of the same name. Others stay: lists may take turns."""
    rows = [(name, *map(json.dumps, lists)) for name, *lists in map(astuple, brands)]
    with db.writing():
        sql.execute_many(db, "REPLACE INTO brands VALUES (?, ?, ?, ?, ?, ?, ?, ?)", rows)


def load_brands(db: Database) -> list[Brand]:
    rows = sql.execute(db, "SELECT * FROM brands ORDER BY name")
    return [Brand(name, *(tuple(json.loads(part)) for part in lists)) for name, *lists in rows]


def brand_names(db: Database) -> list[str]:
    """Of the brands that some shop has."""
    query = """WITH names (name) AS (
                   SELECT min(brand) FROM shop_brands
                   UNION ALL SELECT (SELECT min(brand) FROM shop_brands WHERE brand > name)
                   FROM names WHERE name NOT NULL
               ) SELECT name FROM names WHERE name NOT NULL"""
    return sql.column(db, query)


def known_brand(db: Database, typed: str) -> str:
    """The name of the brand that a user means; empty if none is given."""
    if not typed.strip():
        return ""
    from shoptrace.pages.brands import brand_named

    brands = [*load_brands(db), *map(Brand, brand_names(db))]
    if brand := brand_named(typed, brands):
        return brand.name
    known = ", ".join(sorted({brand.name for brand in brands})[:30])
    raise InputError(f"there is no brand {typed!r}; known: {known or 'none'}")


def with_official_sites(
    db: Database, brands: Iterable[Brand], withdrawn: Collection[str] = ()
) -> list[Brand]:
    """A list of bare names must not turn the official sites that are known into suspects."""
    known = {
        brand.name.casefold(): tuple(site for site in brand.official_sites if site not in withdrawn)
        for brand in load_brands(db)
    }
    return [
        replace(brand, official_sites=brand.official_sites or known.get(brand.name.casefold(), ()))
        for brand in brands
    ]


def read_own_brands(folder: Path) -> list[Brand]:
    """The brands of a workspace's own list, which may be missing or still blank."""
    from shoptrace.basics.tables import read_rows
    from shoptrace.lists import read_brands

    path = folder / BRANDS_FILE
    rows = read_rows(path) if path.exists() else []
    return [] if all(row.cells[0].casefold() == "brand" for row in rows) else read_brands(path)


def adopt_own_brands(workspace: Workspace) -> bool:
    """Store the workspace's own list if it was edited. Says whether that changed any brand."""
    db, path = workspace.db, workspace.path / BRANDS_FILE
    if not path.exists() or (digest := sha256(path)) == sql.recall(db, StateKey.BRAND_LIST):
        return False
    brands = read_own_brands(workspace.path)
    with db.writing():
        before, once_listed = (
            load_brands(db),
            json.loads(sql.recall(db, StateKey.LISTED_SITES) or "[]"),
        )
        save_brands(db, with_official_sites(db, brands, withdrawn=once_listed))
        sql.remember(
            db, StateKey.LISTED_SITES, json.dumps([s for one in brands for s in one.official_sites])
        )
        sql.remember(db, StateKey.BRAND_LIST, digest)
        return load_brands(db) != before


def adopt_given_brands(workspace: Workspace, brands: Iterable[Brand]) -> list[Brand]:
    """Store those of another list. It takes no official site away from the workspace's own."""
    own = {one.name.casefold(): one.official_sites for one in read_own_brands(workspace.path)}
    numbers = {one.name.casefold(): one.registrations for one in load_brands(workspace.db)}
    given = [
        replace(
            one,
            official_sites=tuple(
                dict.fromkeys(one.official_sites + own.get(one.name.casefold(), ()))
            ),
            registrations=one.registrations or numbers.get(one.name.casefold(), ()),
        )
        for one in with_official_sites(workspace.db, brands)
    ]
    save_brands(workspace.db, given)
    return given
