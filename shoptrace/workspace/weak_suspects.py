"""The suspects that would not look fake with ordinary prices and a neutral name."""

import json
from dataclasses import replace
from typing import NamedTuple

from shoptrace.workspace import sql
from shoptrace.workspace.database import Database
from shoptrace.workspace.shops import ShopFilter, filter_sql

# The bits of `WeakSuspects`, as the index `shops_to_confirm` has them.
_FACTS = """((planted_url = '' AND julianday(last_live) - julianday(registered_at) >= 366) IS TRUE)
    + 2 * (evidence_group ISNULL) + 4 * (origin = 2) + 8 * (verdict = '')"""


class WeakSuspects(NamedTuple):
    """Shops of which the same things are true."""

    scores_low: bool
    is_old: bool  # over a year, when it was last live
    is_unlinked: bool
    is_listed: bool
    is_undecided: bool
    ids: list[int]


def weak_suspects(db: Database, wanted: ShopFilter, threshold: float) -> list[WeakSuspects]:
    source, terms = filter_sql(replace(wanted, role=None), of_lists=True)
    query = f"""SELECT {{}}, json_group_array(id) FILTER (WHERE coalesce(fake_score, 0) >= :least),
                    json_group_array(id) FILTER (WHERE coalesce(fake_score, 0) < :least)
                {source} AND role = 'shop' AND (score_without_sale >= :least) IS NOT TRUE"""
    queries = [f"{query.format(_FACTS)} GROUP BY 1"]
    if wanted.program:  # the index is sought, and so the facts need not be worked out
        queries = [f"{query.format(facts)} AND {_FACTS} = {facts}" for facts in range(16)]
    rows = sql.execute(db, " UNION ALL ".join(queries), terms | {"least": threshold})
    return [
        WeakSuspects._make((low, *(bool(facts & bit) for bit in (1, 2, 4, 8)), json.loads(ids)))
        for facts, *by_score in rows
        for low, ids in zip((False, True), by_score, strict=True)
    ]
