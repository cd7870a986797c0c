"""Holds back the shops on whose word alone separate groups would become one.

Without a shop, the shops that it is linked to fall into *sides*. One shop may tie three sides, of
which one may be an established group. Shops that could be copies of each other are judged
together, and may tie that many for each of them.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain

from shoptrace.basics.cut_vertices import CutVertices
from shoptrace.basics.graphs import components, overlapping
from shoptrace.constraints.mining.evidence import Concern, Rulings
from shoptrace.constraints.mining.holding_back import HardLinks, partners

_SIDES_OF_A_SHOP = 3
_FEWEST_WITH_A_HUB = 5  # shops: itself, and two established sides or four small ones
_COLLECTED = 3  # linking values of one kind: a shop has one or two of its own

LinksOf = dict[str, list[int]]  # the positions of each shop's links
Pair = tuple[str, str]
Node = str | int
Witness = tuple[str, ...]  # one shop, or several that are judged together


@dataclass
class _Side:
    established: bool
    links: list[int] = field(default_factory=list)  # those of the witness that lead there
    confirmed: bool = False  # by a `same`


@dataclass
class _Hub:
    shops: Witness
    sides: dict[int | None, _Side]
    side_of: Callable[[str], _Side | None]
    different: Sequence[Pair]  # the decisions that may concern it


def hold_back_bridges(hard: HardLinks, rulings: Rulings) -> None:
    """Holding one shop back can leave another as the only witness, so it goes on until none is."""
    answers, count = _Answers(hard, rulings), len(hard.mined)
    apart = sorted((min(pair), max(pair)) for pair in rulings.different)
    sets: list[Collection[str]] = [*map(hard.shops_on, range(count)), *rulings.same]
    for component in overlapping(sets):
        positions = [position for position in component if position < count]
        shops = set[str]().union(*map(sets.__getitem__, component)) if positions[1:] else ()
        if len(shops) < _FEWEST_WITH_A_HUB:
            continue
        same = [rulings.same[position - count] for position in component[len(positions) :]]
        different = [pair for pair in apart if pair[0] in shops and pair[1] in shops]
        while True:
            graph = _Graph(hard, positions, same, different)
            views = (witnesses(hard, graph.links_of) for witnesses in (_twins, _collectors))
            if not any(answers.settle(graph.hubs(view)) for view in views if view):
                break


def _twins(hard: HardLinks, links_of: LinksOf) -> list[Witness]:
    """Shops that have just the same links."""
    alike = defaultdict(list)
    for shop in sorted(links_of):
        alike[tuple(links_of[shop])].append(shop)
    return list(map(tuple, alike.values()))


def _collectors(hard: HardLinks, links_of: LinksOf) -> list[Witness]:
    """Shops that overlap and each show many values of a kind, and the twins among the rest."""
    collecting, rest = defaultdict(list), {}
    for shop, links in links_of.items():
        if len(links) >= _COLLECTED and _most_of_a_kind(hard, links) >= _COLLECTED:
            for position in links:
                collecting[position].append(shop)
        else:
            rest[shop] = links
    together = components(collecting.values())
    return [*together, *_twins(hard, rest)] if any(shops[1:] for shops in together) else []


def _most_of_a_kind(hard: HardLinks, links: Iterable[int]) -> int:
    return max(Counter(hard.mined[position].kind for position in links).values())


class _Graph:
    """Some links and their shops. A link is its position, and a witness its first name.

    A shop on one link ties nothing, so it only adds to the weight of that link's node.
    """

    def __init__(
        self, hard: HardLinks, positions: Iterable[int], same: list[Pair], different: list[Pair]
    ) -> None:
        self._hard, self._same, self._different = hard, same, different
        decided = set[str]().union(*same, *different)
        self._on = {p: shops for p in positions if len(shops := hard.shops_on(p)) > 1}
        counts = Counter(chain.from_iterable(self._on.values()))
        tying = {shop for shop, count in counts.items() if count > 1}
        self.links_of: LinksOf = defaultdict(list)
        self._leaves: dict[Node, int] = {}
        self._node: dict[str, Node] = {}
        for position, shops in self._on.items():
            for shop in (some := shops & tying):
                self.links_of[shop].append(position)
            self._leaves[position] = len(shops) - len(some)
            self._node |= dict.fromkeys(shops & decided, position)

    def hubs(self, witnesses: Sequence[Witness]) -> list[_Hub]:
        """The witnesses that tie too much."""
        node = self._node | {shop: witness[0] for witness in witnesses for shop in witness}
        size = self._leaves | {witness[0]: len(witness) for witness in witnesses}
        held = {w[0]: sorted({p for shop in w for p in self.links_of[shop]}) for w in witnesses}
        neighbours: dict[Node, list[Node]] = defaultdict(list)
        decided = [(node.get(s, s), [~n]) for n, pair in enumerate(self._same) for s in pair]
        for name, links in (*held.items(), *decided):
            neighbours[name] += links
            for position in links:
                neighbours[position].append(name)
        search, firm = CutVertices(neighbours), self._firm_links()
        shops, firm_links = search.sizes(Counter(size).__getitem__), search.sizes(firm.__contains__)

        def hub(witness: Witness) -> _Hub:
            name, leading, targets = witness[0], defaultdict(list), self._hard.targets
            for position in held[name]:
                leading[search.piece_of(position, name)].append(position)
            sides: dict[int | None, _Side] = {}
            for piece, links in leading.items():
                if piece is not None and shops[name][piece]:
                    # Shops that point at the witness are no group without it.
                    own = sum(p in firm and not targets[p].isdisjoint(witness) for p in links)
                    established = shops[name][piece] > 1 and firm_links[name][piece] > own
                    sides[piece] = _Side(established, links)

            def side_of(shop: str) -> _Side | None:
                return sides.get(search.piece_of(node.get(shop, shop), name))

            return _Hub(witness, sides, side_of, self._different)

        found = (hub(w) for w in witnesses if w[0] in shops)
        return [one for one in found if _is_too_much(one.sides.values(), len(one.shops))]

    def _firm_links(self) -> set[int]:
        """A value on three shops, or two on the same two, make more than a chain of pairs."""
        firm, first = set(), dict[frozenset[str], int]()
        for position, shops in self._on.items():
            if len(shops) > 2:
                firm.add(position)
            elif (twin := first.setdefault(frozenset(shops), position)) != position:
                firm |= {twin, position}
        return firm


def _is_too_much(sides: Iterable[_Side], witnesses: int) -> bool:
    established = [side.established for side in sides]
    return sum(established) > witnesses or len(established) > _SIDES_OF_A_SHOP * witnesses


class _Answers:
    """Applies analysts' decisions to hubs, and holds back what they leave open."""

    def __init__(self, hard: HardLinks, rulings: Rulings) -> None:
        self._hard = hard
        self._same = partners(rulings.same)
        self._chain = {shop: group[0] for group in components(rulings.same) for shop in group}
        self._changed = False

    def settle(self, hubs: Sequence[_Hub]) -> bool:
        """Whether any shop was taken off a link."""
        self._changed = False
        in_hubs = {shop for hub in hubs for shop in hub.shops}
        links = {position for hub in hubs for side in hub.sides.values() for position in side.links}
        joints = {p: self._is_decided(p) for p in links if self._hard.shops_on(p) <= in_hubs}
        for hub in hubs:
            for shop in hub.shops:
                for side in filter(None, map(hub.side_of, self._same.get(shop, ()))):
                    side.confirmed = True
            if denied := list(self._denied(hub)):
                for side, pair in denied:
                    for shop, positions in self._holdings(hub, side.links):
                        self._hard.cut(shop, positions, pair)
            else:
                for shop, positions in self._holdings(hub, _open_links(hub, joints)):
                    self._hard.hold(shop, positions, Concern.BRIDGE)
        return self._changed

    def _is_decided(self, position: int) -> bool:
        return len({self._chain.get(shop, shop) for shop in self._hard.shops_on(position)}) == 1

    def _denied(self, hub: _Hub) -> Iterator[tuple[_Side, tuple[str, str]]]:
        """A `different` parts the hub from a side, or two sides: then the weaker one gives way."""
        for pair in hub.different:
            sides = [side for shop in pair if (side := hub.side_of(shop))]
            is_of_hub = sides and any(shop in hub.shops for shop in pair)
            if is_of_hub or (sides[1:] and sides[0] is not sides[1]):
                yield min(sides, key=self._strength), pair

    def _strength(self, side: _Side) -> tuple[bool, float]:
        return side.confirmed, sum(self._hard.mined[position].weight for position in side.links)

    def _holdings(self, hub: _Hub, links: Sequence[int]) -> Iterator[tuple[str, list[int]]]:
        for shop in hub.shops:
            if positions := [p for p in links if shop in self._hard.showing(p)]:
                self._changed = True
                yield shop, positions


def _open_links(hub: _Hub, joints: dict[int, bool]) -> list[int]:
    """`joints` are links between hubs only, each with whether a `same` covers it.

    They go first: a shop that one hub has copied from must not lose its own group for that.
    """
    links = [position for side in hub.sides.values() for position in side.links]
    if doubted := [position for position in links if joints.get(position) is False]:
        return doubted
    sides = [side for side in hub.sides.values() if not all(p in joints for p in side.links)]
    confirmed = [side.established for side in sides if side.confirmed]
    unconfirmed = [side for side in sides if not side.confirmed]
    as_one = [_Side(any(confirmed))] if confirmed else []
    if _is_too_much([*as_one, *unconfirmed], len(hub.shops)):
        return [position for side in unconfirmed for position in side.links]
    return []
