"""The values of shops, each with where it was seen and what became of it."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from shoptrace.constraints.mining.evidence import Link, Strength
from shoptrace.features.identifiers.kinds import KINDS, analysts_kind
from shoptrace.records import SearchKind
from shoptrace.workspace.database import Database
from shoptrace.workspace.history import Sighting, sightings
from shoptrace.workspace.links import StoredLink, links_of_shop, load_cuts, strongest_link
from shoptrace.workspace.shop_pages import page_of_ids
from shoptrace.workspace.shops import (
    ShopFilter,
    ShopOrder,
    StoredShop,
    holders_of_value,
    shop_names,
)
from shoptrace.workspace.text_search import Key


@dataclass(frozen=True, slots=True)
class Place:
    """Where and when a shop showed a value."""

    shop: str
    sources: tuple[str, ...]  # as in `Identifier`, or "redirect"
    first_seen: str
    last_seen: str
    capture_id: int | None
    current: bool = True  # it still showed the value when it was last seen live


@dataclass(frozen=True, slots=True)
class SharedValue:
    """A value as an analyst is shown it: seen from one shop, from two, or from none."""

    kind: str
    value: str
    strength: Strength | None  # of its strongest link; None if it is in none
    reason: str  # why it is ignored, or why weak evidence became hard
    count: int  # how many sites share it
    others: int  # how many beside those from which it is seen
    shops: tuple[str, ...] = ()  # the first few of the others, where they are listed
    places: tuple[Place, ...] = ()  # where each of two shops shows it


@dataclass(frozen=True, slots=True, kw_only=True)
class ShopIdentifier(SharedValue):
    """With its history on one shop."""

    sources: tuple[str, ...]
    first_seen: str
    last_seen: str
    current: bool


def describe_value(db: Database, kind: str, value: str, most_shops: int = 0) -> SharedValue:
    """Of an identifier, with the shops that have or had it."""
    holders = ShopFilter(ids=holders_of_value(db, kind, value))
    return describe_holders(db, kind, value, *page_of_ids(db, holders, ShopOrder.NAME, most_shops))


def describe_holders(
    db: Database, kind: str, value: str, named: Collection[int], count: int
) -> SharedValue:
    """An identifier with its link, or a trait with the one that an analyst has made of it."""
    link = strongest_link(db, analysts_kind(kind) if kind in list(SearchKind) else kind, value)
    strength, reason = (link.strength, link.reason) if link else (None, "")
    names = tuple(sorted(shop_names(db, ShopFilter(ids=named))))
    return SharedValue(kind, value, strength, reason, count, count, names)


def identifiers_of(db: Database, shop: StoredShop) -> list[ShopIdentifier]:
    """Hard links first, and last what is in no link."""
    seen = _by_value(db, shop)
    strongest: dict[Key, StoredLink] = {}
    for link in links_of_shop(db, shop.id):
        strongest.setdefault((link.kind, link.value), link)
    return [_identifier(key, strongest.get(key), seen[key]) for key in {**strongest, **seen}]


def _identifier(key: Key, link: StoredLink | None, seen: Sequence[Sighting]) -> ShopIdentifier:
    strength, reason, count = (link.strength, link.reason, link.size) if link else (None, "", 1)
    return ShopIdentifier(
        *key,
        strength,
        reason,
        count,
        others=count - 1,
        sources=tuple(one.source for one in seen),
        first_seen=min(filter(None, (one.first_seen for one in seen)), default=""),
        last_seen=max((one.last_seen for one in seen), default=""),
        current=not seen or any(one.current for one in seen),
    )


def seen_from(shop: str, link: Link, most_shops: int) -> SharedValue:
    count, others = len(link.shops), tuple(name for name in link.shops if name != shop)
    return SharedValue(
        link.kind, link.value, link.strength, link.reason, count, count - 1, others[:most_shops]
    )


def shared_values(db: Database, a: StoredShop, b: StoredShop) -> list[SharedValue]:
    """Hard links first, then soft ones, then what links nothing."""
    seen_on_a, seen_on_b = _by_value(db, a), _by_value(db, b)

    def shared(key: Key, strength: Strength, reason: str, count: int) -> SharedValue:
        places = _place(a, key, seen_on_a.get(key, ())), _place(b, key, seen_on_b.get(key, ()))
        return SharedValue(*key, strength, reason, count, count - 2, places=places)

    of_b = {link.id for link in links_of_shop(db, b.id)}
    found: dict[Key, SharedValue] = {}
    for link in links_of_shop(db, a.id):
        if link.id in of_b and (key := (link.kind, link.value)) not in found:
            found[key] = shared(key, link.strength, link.reason, link.size)
    cut = {(c.kind, c.value) for c in load_cuts(db) if c.shop in (a.name, b.name)}
    for key in sorted(seen_on_a.keys() & seen_on_b.keys() - found.keys()):
        if key in cut:
            reason = "cut, so that an analyst's `different` holds"
        elif gone := [
            shop.name
            for shop, seen in ((a, seen_on_a), (b, seen_on_b))
            if not any(one.current for one in seen[key])
        ]:
            reason = f"no longer on {' or '.join(gone)}"
        elif key[0] in KINDS and (KINDS[key[0]].names_shop or not KINDS[key[0]].links):
            continue  # two shops that mention one stranger share nothing of their own
        else:
            reason = "not weighed: they were not both in the last clustering with it"
        found[key] = shared(key, Strength.IGNORED, reason, len(holders_of_value(db, *key)))
    return list(found.values())


def _by_value(db: Database, shop: StoredShop) -> dict[Key, list[Sighting]]:
    seen = defaultdict(list)
    for sighting in sightings(db, shop.id):
        seen[sighting.kind, sighting.value].append(sighting)
    return seen


def _place(shop: StoredShop, key: Key, seen: Sequence[Sighting]) -> Place:
    if not seen:  # the value is the shop's own domain, or the one that it has moved to
        if key[0] == "redirect" and key[1] != shop.name:
            return Place(shop.name, ("redirect",), "", shop.last_seen, None)
        return Place(shop.name, ("host",), shop.first_seen, shop.last_seen, shop.capture_id)
    latest = max(seen, key=lambda one: (one.current, one.last_seen))
    sources = tuple(one.source for one in seen if one.current == latest.current)
    first = min(filter(None, (one.first_seen for one in seen)), default="")
    return Place(shop.name, sources, first, latest.last_seen, latest.capture_id, latest.current)
