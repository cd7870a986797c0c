"""What shops sell. Like other features, it is kept by the content that it was read from."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from operator import attrgetter
from sqlite3 import Row

from shoptrace.records import Listing
from shoptrace.workspace import sql
from shoptrace.workspace.database import Database
from shoptrace.workspace.shops import ShopFilter, filter_sql

_FIELDS = [one.name for one in fields(Listing)]
_COLUMNS = ", ".join(f"listings.{name}" for name in _FIELDS)
# The last live capture, and those of other pages, which it does not supersede.
_STANDING = """
    SELECT capture_id FROM shops WHERE id = :shop AND capture_id NOT NULL
    UNION SELECT capture_id FROM latest_page_captures WHERE shop_id = :shop
"""
_PRODUCT_PAGES = "SELECT capture_id FROM product_captures WHERE shop_id = :shop"
NOT_OF_VICTIM = """NOT EXISTS (
    SELECT * FROM victim_captures_by_shop victim
    WHERE victim.shop_id = captures.shop_id AND victim.id = captures.id
)"""
_SEEN = f"""
    SELECT {_COLUMNS}, shops.name, captures.id AS capture_id,
        coalesce(iif(captures.id = shops.capture_id, last_live, captured_at), '') AS seen_at
"""


@dataclass(frozen=True, slots=True)
class StoredListing:
    listing: Listing
    shop: str
    capture_id: int
    seen_at: str  # empty if the capture is undated


def save_listings(db: Database, content: str, listings: Sequence[Listing], assortment: str) -> None:
    sql.execute(db, "DELETE FROM listings WHERE content = ?", (content,))
    sql.execute_many(
        db,
        f"INSERT INTO listings (content, {', '.join(_FIELDS)}) VALUES (?{', ?' * len(_FIELDS)})",
        [(content, *values) for values in map(attrgetter(*_FIELDS), listings)],
    )
    sql.execute(db, "REPLACE INTO assortments VALUES (?, ?)", (content, assortment))


def load_listings(db: Database, content: str) -> tuple[Listing, ...]:
    query = f"SELECT {_COLUMNS} FROM listings WHERE content = ? ORDER BY id"
    return tuple(map(_listing, sql.execute(db, query, (content,))))


def load_assortment(db: Database, content: str) -> str:
    return sql.value(db, "SELECT names FROM assortments WHERE content = ?", (content,)) or ""


def assortments_of_shop(db: Database, shop_id: int) -> list[str]:
    return sql.column(
        db,
        f"""SELECT DISTINCT names FROM captures JOIN assortments USING (content)
            WHERE id IN ({_STANDING} UNION {_PRODUCT_PAGES}) AND {NOT_OF_VICTIM}""",
        {"shop": shop_id},
    )


def mark_superseded(db: Database, shop_id: int) -> None:
    """Spare later queries the captures whose page and products have all been captured since."""
    query = f"""UPDATE captures SET superseded = TRUE
                WHERE shop_id = :shop AND state = 'live' AND NOT superseded
                    AND id NOT IN ({_STANDING} UNION {_PRODUCT_PAGES})"""
    sql.execute(db, query, {"shop": shop_id})


def listings_of_shop(db: Database, shop_id: int) -> list[StoredListing]:
    """One for each URL. Those whose own page was captured come first, and then the newest."""
    rows = sql.execute(
        db,
        f"""{_SEEN} FROM shops, captures CROSS JOIN listings USING (content)
            WHERE shops.id = :shop
                AND captures.id IN ({_STANDING} UNION {_PRODUCT_PAGES}) AND {NOT_OF_VICTIM}
                AND (on_own_page OR captures.id IN ({_STANDING}))
            ORDER BY on_own_page DESC, seen_at DESC, recency DESC, listings.id""",
        {"shop": shop_id},
    )
    found: dict[str, StoredListing] = {}
    for row in rows:
        found.setdefault(row["url"], _stored(row))
    return list(found.values())


def captured_listings(db: Database, shop_id: int) -> list[StoredListing]:
    """Those whose own page is stored, the newest first."""
    rows = sql.execute(
        db,
        f"""{_SEEN} FROM product_captures latest
                JOIN listings ON listings.id = listing_id
                JOIN captures ON captures.id = latest.capture_id JOIN shops ON shops.id = :shop
            WHERE latest.shop_id = :shop AND {NOT_OF_VICTIM}
            ORDER BY latest.recency DESC, listing_id""",
        {"shop": shop_id},
    )
    return list(map(_stored, rows))


def listing_titled(db: Database, shop_id: int, full_title: str) -> StoredListing | None:
    """As it was last seen."""
    rows = sql.execute(
        db,
        f"""{_SEEN} FROM shops, captures CROSS JOIN listings USING (content)
            WHERE shops.id = :shop AND shop_id = :shop AND instr(:title, listings.title)
                AND {NOT_OF_VICTIM}
            ORDER BY recency DESC, on_own_page DESC, listings.id""",
        {"shop": shop_id, "title": full_title},
    ).fetchall()
    return next((one for one in map(_stored, rows) if one.listing.full_title == full_title), None)


def count_unread_shops(db: Database, shops: ShopFilter) -> int:
    """Those whose last live capture was stored before listings were read."""
    source, terms = filter_sql(shops)
    query = f"""SELECT count(*) FROM captures WHERE id IN (SELECT capture_id {source})
                AND state = 'live' AND content NOT IN (SELECT content FROM assortments)"""
    return int(sql.value(db, query, terms))


def forget_superseded(db: Database) -> None:
    """Delete what only pruned captures showed, if their page has been captured since."""
    for table in ("listings", "assortments"):
        sql.execute(
            db,
            f"""DELETE FROM {table} WHERE content NOT IN (
                    SELECT content FROM captures
                    WHERE NOT pruned OR id IN (SELECT capture_id FROM latest_page_captures)
                )""",
        )


def _listing(row: Row) -> Listing:
    values = list(row[: len(_FIELDS)])
    values[-1] = bool(values[-1])  # on_own_page
    return Listing(*values)


def _stored(row: Row) -> StoredListing:
    return StoredListing(_listing(row), row["name"], row["capture_id"], row["seen_at"])
