"""One page of a list of shops, and how long the list is, without sorting all of them."""

from collections.abc import Collection
from dataclasses import replace

from shoptrace.workspace import sql
from shoptrace.workspace.changes import shops_of_change
from shoptrace.workspace.database import Database
from shoptrace.workspace.shops import (
    ALL_SHOPS,
    ORDERS,
    ShopFilter,
    ShopOrder,
    StoredShop,
    count_shops,
    filter_sql,
    list_ids,
    select_shops,
    sorts_sql,
)

MOST_SORTED = 10_000  # shops; more are found sooner by walking an index of all
# Those that have an index, each turned round.
_BACKWARDS = {
    ShopOrder.NAME: "name DESC",
    ShopOrder.NEWEST: "id",
    ShopOrder.SCORE: "fake_score, id",
    ShopOrder.DOUBT: """score_without_sale DESC, evidence_group NOT NULL DESC, fake_score DESC,
        name DESC""",
    ShopOrder.EVIDENCE: """coalesce(program_id, '') DESC, coalesce(evidence_group, '') DESC,
        name DESC""",
}


def page_of_shops(
    db: Database, wanted: ShopFilter, order: ShopOrder, limit: int, offset: int = 0
) -> tuple[list[StoredShop], int]:
    ids, total = page_of_ids(db, wanted, order, limit, offset)
    return list(select_shops(db, ShopFilter(ids=ids), order)), total


def page_of_ids(
    db: Database, wanted: ShopFilter, order: ShopOrder, limit: int, offset: int = 0
) -> tuple[Collection[int], int]:
    if wanted.change and replace(wanted, change=None) == ALL_SHOPS and order is ShopOrder.NAME:
        names = shops_of_change(db, wanted.change)
        return list_ids(db, ShopFilter(names=names[offset : offset + limit])), len(names)
    if sorts := sorts_sql(whole := replace(wanted, except_ids=None)):
        total, (condition, terms) = count_shops(db, whole), sorts
        if wanted.except_ids:
            total -= count_shops(db, replace(whole, ids=wanted.except_ids))
            condition += " AND substr(:mask, id, 1) != x'01'"
            terms["mask"] = _mask(wanted.except_ids)
    else:
        ids = list_ids(db, wanted)
        total, wanted = len(ids), ShopFilter(ids=ids)
        if total > MOST_SORTED:
            condition, terms = "substr(:mask, id, 1) = x'01'", {"mask": _mask(ids)}
    if order not in _BACKWARDS or (total <= MOST_SORTED and not sorts):
        source, terms = filter_sql(wanted)
        query = f"SELECT id {source} ORDER BY +{ORDERS[order]} LIMIT {limit:d} OFFSET {offset:d}"
        return sql.column(db, query, terms), total

    limit = max(min(limit, total - offset), 0)
    after = total - offset - limit
    by, skipped = (ORDERS[order], offset) if offset <= after else (_BACKWARDS[order], after)
    query = f"""SELECT id FROM shops INDEXED BY shops_in_{order}_order
                WHERE current > 0 AND {condition} ORDER BY {by} LIMIT {limit} OFFSET {skipped}"""
    return sql.column(db, query, terms), total


def _mask(ids: Collection[int]) -> bytes:
    """A byte for each shop, which SQLite looks up much sooner than an entry of a list."""
    import numpy as np

    return np.bincount(np.fromiter(ids, np.int64))[1:].astype(bool).tobytes()
