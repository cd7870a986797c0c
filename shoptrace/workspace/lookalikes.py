"""The sites that clustering uses beside the suspects: low-scoring hits, and the background."""

from collections.abc import Iterable

from shoptrace.records import BackgroundShop, Lookalike
from shoptrace.workspace import sql
from shoptrace.workspace.database import Database


def low_scoring_hits(db: Database) -> set[str]:
    """The search hits that are no suspects by their score, and on which no analyst has ruled."""
    query = """SELECT name FROM shops
               WHERE current AND role = 'shop' AND capture_id NOT NULL AND verdict = ''
                   AND NOT suspect AND EXISTS (SELECT * FROM hits WHERE shop_id = shops.id)"""
    return set(sql.column(db, query))


def scoring_below(db: Database, score: float, most: int) -> set[str]:
    """The newest such sites on which no analyst has ruled."""
    query = """SELECT name FROM shops
               WHERE current AND role = 'shop' AND capture_id NOT NULL AND verdict = ''
                   AND fake_score < ? ORDER BY last_live DESC, name LIMIT ?"""
    return set(sql.column(db, query, (score, most)))


def save_lookalikes(db: Database, found: Iterable[Lookalike], *, whole: bool) -> None:
    resembles = {one.name: one.resembles for one in found}
    if whole:
        old = sql.column(db, "SELECT name FROM shops WHERE resembles != ''")
        resembles = dict.fromkeys(old, "") | resembles
    query = "UPDATE shops SET resembles = iif(current, ?2, '') WHERE name = ?1 AND resembles != ?2"
    sql.execute_many(db, query, resembles.items())


def save_background(db: Database, shops: Iterable[BackgroundShop]) -> None:
    sql.execute(db, "DELETE FROM background")
    query = "INSERT INTO background SELECT id, ? FROM shops WHERE name = ? AND current"
    sql.execute_many(db, query, ((shop.looks_honest, shop.name) for shop in shops))
