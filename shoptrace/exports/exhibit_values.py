"""The values that an exhibit cites: a shop's links, its payment accounts and analysts' records."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby
from textwrap import shorten

from shoptrace.constraints.mining.evidence import Link, Strength
from shoptrace.features.identifiers.kinds import PAYMENT_ACCOUNTS, base_kind, is_analysts
from shoptrace.workspace.database import Database
from shoptrace.workspace.decisions import ignored_values
from shoptrace.workspace.history import Sighting, sightings
from shoptrace.workspace.links import links_of_shop
from shoptrace.workspace.redirects import REDIRECT, redirect_sighting
from shoptrace.workspace.shops import StoredShop

_LONGEST_SPANS = 120  # characters; the index has them all


@dataclass(frozen=True, slots=True)
class CitedValue:
    kind: str
    value: str
    seen: Sequence[Sighting]  # none if the value is the shop's own domain
    shops: str = ""  # the numbers of the exhibits that it links
    reason: str = ""


@dataclass(frozen=True, slots=True)
class ShopValues:
    hard: list[CitedValue]
    weak: list[CitedValue]
    accounts: list[CitedValue]
    doubted_accounts: int  # left out, since they may be an innocent's or a platform's
    recorded: list[CitedValue]  # by an analyst, apart from those among the accounts

    @property
    def capture_ids(self) -> set[int]:
        cited = (*self.hard, *self.weak, *self.accounts)
        return {one.capture_id for value in cited for one in value.seen if one.capture_id}


class ValueCiter:
    def __init__(self, db: Database, links: Iterable[Link], numbers: Mapping[str, int]) -> None:
        """`numbers` are those of the exhibits, by the name of the shop."""
        self._db = db
        self._links: defaultdict[str, list[tuple[Link, str]]] = defaultdict(list)
        for link in links:
            listed = spans(numbers[name] for name in link.shops)
            cited = link, shorten(listed, _LONGEST_SPANS, placeholder=" and more")
            for name in link.shops:
                self._links[name].append(cited)
        self._ignored = ignored_values(db)

    def values_of(self, shop: StoredShop) -> ShopValues:
        seen = defaultdict(list)
        for one in sightings(self._db, shop.id):
            seen[one.kind, one.value].append(one)
        linked: dict[Strength, list[CitedValue]] = {Strength.HARD: [], Strength.SOFT: []}
        for link, listed in self._links.get(shop.name, ()):
            proof = _latest(seen.get((link.kind, link.value), ()))
            if link.kind == REDIRECT:
                proof = [*filter(None, [redirect_sighting(self._db, shop.id, link.value)])]
            linked[link.strength].append(
                CitedValue(link.kind, link.value, proof, listed, link.reason)
            )
        accounts, recorded, doubted = [], [], self._doubted(shop)
        left_out = set()
        for (kind, value), found in seen.items():
            # An analyst's link repeats the sightings of the mined value on which it rests.
            if own := [one for one in found if not (is_analysts(kind) and one.capture_id)]:
                cited = CitedValue(base_kind(kind), value, _latest(own))
                is_doubted = value in doubted or value in self._ignored
                if cited.kind in PAYMENT_ACCOUNTS and not is_doubted:
                    accounts.append(cited)
                elif is_analysts(kind):
                    recorded.append(cited)
                elif kind in PAYMENT_ACCOUNTS:
                    left_out.add(value)
        hard, weak = linked.values()
        return ShopValues(hard, weak, accounts, len(left_out), recorded)

    def _doubted(self, shop: StoredShop) -> set[str]:
        links = links_of_shop(self._db, shop.id)
        sound = {one.value for one in links if one.strength in (Strength.HARD, Strength.SOFT)}
        return {one.value for one in links} - sound


def spans(numbers: Iterable[int]) -> str:
    """Such as "1-4, 7"."""
    runs = groupby(enumerate(sorted(numbers)), lambda pair: pair[1] - pair[0])
    parts = ([number for _, number in run] for _, run in runs)
    return ", ".join(f"{part[0]}-{part[-1]}" if part[1:] else str(part[0]) for part in parts)


def _latest(seen: Sequence[Sighting]) -> list[Sighting]:
    """Where a value still is or, if the shop has dropped it, where it was."""
    return [one for one in seen if one.current] or list(seen)
