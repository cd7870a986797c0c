"""The values that analysts have promoted or recorded, and where each shop has them."""

from collections import defaultdict
from collections.abc import Iterator
from datetime import datetime

from shoptrace.constraints.mining.analyst_links import AnalystValue
from shoptrace.constraints.mining.evidence import Site
from shoptrace.records import Identifier, SearchKind
from shoptrace.workspace import sql
from shoptrace.workspace.database import Database
from shoptrace.workspace.decisions import ANALYST_LINKS, Decision, DecisionKind, in_force
from shoptrace.workspace.shops import IS_VALUE, Role, ShopFilter, StoredShop, select_shops
from shoptrace.workspace.trait_index import present_holders


def load_analyst_values(db: Database) -> Iterator[AnalystValue]:
    by_value: dict[tuple[str, str], list[Decision]] = defaultdict(list)
    for decision in in_force(db, *ANALYST_LINKS):
        by_value[decision.value_kind, decision.value].append(decision)
    for (kind, value), made in sorted(by_value.items()):
        recorded_on = frozenset(name for one in made for name in one.shops)
        holders = {
            *select_shops(db, ShopFilter(ids=_showing(db, kind, value))),
            *select_shops(db, ShopFilter(names=recorded_on)),
        }
        identifier = Identifier(kind, value, "")
        sites = (_site(s, identifier) for s in holders if s.role is not Role.DOORWAY)
        is_promoted = any(one.kind is DecisionKind.LINK for one in made)
        yield AnalystValue(kind, value, tuple(sites), is_promoted, recorded_on)


def _showing(db: Database, kind: str, value: str) -> set[int]:
    if kind in list(SearchKind):
        return present_holders(db, kind, value)
    query = f"SELECT shop_id FROM own_identifiers WHERE current AND {IS_VALUE}"
    return set(sql.column(db, query, {"kind": kind, "value": value}))


def _site(shop: StoredShop, identifier: Identifier) -> Site:
    seen = datetime.fromisoformat(shop.last_live) if shop.last_live else None
    planted = bool(shop.planted_url)
    return Site(shop.name, (identifier,), seen, shop.platform, shop.suspect, planted=planted)
