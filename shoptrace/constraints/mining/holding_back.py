"""The hard links while shops are taken off them, with a record of who was taken off and why."""

from collections import defaultdict
from collections.abc import Iterable, Sequence, Set
from dataclasses import replace

from shoptrace.basics.hosts import domain_of
from shoptrace.constraints.mining.evidence import Concern, Cut, HeldValue, Link, Question, Strength
from shoptrace.features.identifiers.kinds import KINDS


def targets_of(link: Link) -> list[str]:
    """The sites at which a link's value points. They show nothing of it themselves."""
    if not KINDS[link.kind].names_shop:
        return []
    return [s for s in link.shops if link.value in s and link.value in (s, domain_of(s))]


def partners(pairs: Iterable[tuple[str, str]]) -> dict[str, list[str]]:
    """For each shop, the others with which decisions of one kind pair it."""
    others = defaultdict(list)
    for shop, other in sorted({end for pair in pairs for end in (pair, pair[::-1])}):
        others[shop].append(other)
    return dict(others)


class HardLinks:
    """Links go by their position. At first only the suspects are on them."""

    def __init__(self, links: Sequence[Link], suspects: Set[str]) -> None:
        self.mined = links
        self.targets = [frozenset(targets_of(link)) for link in links]
        self.cuts: list[Cut] = []
        self._on = [set(filter(suspects.__contains__, link.shops)) for link in links]
        self._held: dict[int, list[str]] = defaultdict(list)
        self._concerns: dict[str, Concern] = {}

    def shops_on(self, position: int) -> Set[str]:
        """Shops that only point at a site share nothing once that site is off the link."""
        on, targets = self._on[position], self.targets[position]
        return frozenset() if targets and targets.isdisjoint(on) else on

    def showing(self, position: int) -> Set[str]:
        """Those still on a link, whether or not the site at which it points is."""
        return self._on[position]

    def admit(self, shop: str, positions: Iterable[int]) -> None:
        for position in positions:
            self._on[position].add(shop)

    def hold(self, shop: str, positions: Iterable[int], concern: Concern) -> None:
        self._concerns[shop] = concern
        for position in positions:
            self._on[position].discard(shop)
            self._held[position].append(shop)

    def cut(self, shop: str, positions: Iterable[int], decided: tuple[str, str]) -> None:
        for position in positions:
            link = self.mined[position]
            self._on[position].discard(shop)
            self.cuts.append(Cut(link.kind, link.value, shop, (min(decided), max(decided))))

    def standing(self) -> list[Link]:
        return [
            link if len(on) == len(link.shops) else replace(link, shops=tuple(sorted(on)))
            for position, link in enumerate(self.mined)
            if len(on := self.shops_on(position)) > 1
        ]

    def held_back(self) -> tuple[list[Link], list[Question]]:
        """The links that wait for an answer, with the shops on both sides, and the questions."""
        linked = {shop for link in self.standing() for shop in link.shops} if self._held else set()
        links, values = [], defaultdict(set)
        for position, held in self._held.items():
            link, rest = self.mined[position], sorted(self._on[position])
            # Of two shops at the ends of one link, the one that is left without a group is asked.
            asked = sorted(held if rest else [s for s in held if s not in linked] or held)
            if len(shops := tuple(sorted([*held, *rest]))) < 2:
                continue  # a decision has cut the other end
            more = f" and {len(asked) - 1:,} more" if asked[1:] else ""
            reason = f"it waits for an answer about {asked[0]}{more}"
            links.append(replace(link, shops=shops, strength=Strength.HELD, reason=reason))
            for shop in asked:
                other = next(other for other in rest or shops if other != shop)
                values[shop].add(HeldValue(other, link.kind, link.value))
        return links, [
            Question(shop, self._concerns[shop], tuple(sorted(values[shop])))
            for shop in sorted(values)
        ]
