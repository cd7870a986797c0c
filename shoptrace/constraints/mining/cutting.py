"""Takes shops off hard links, as cheaply as possible, until `different` decisions hold.

Shops and links are the two sides of a graph whose edges cost their link's weight. Each decision
gets a minimum cut, in the order of the shops' names: the cheapest cut for many at once is NP-hard.
"""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace

from shoptrace.basics.graphs import components, overlapping
from shoptrace.constraints.mining.evidence import Cut, Link

Pair = tuple[str, str]


def cut_apart(
    links: list[Link], same: Iterable[Pair], different: Iterable[Pair]
) -> tuple[list[Link], list[Cut]]:
    """The links that are left, and the cuts. No cut parts shops that `same` decisions chain."""
    pairs = sorted({(min(pair), max(pair)) for pair in different})
    if not pairs:
        return links, []
    leader = {shop: group[0] for group in components(same) for shop in group}
    nodes = [list(map(leader.get, link.shops, link.shops)) for link in links]
    named = {leader.get(shop, shop) for pair in pairs for shop in pair}
    links_of = overlapping(nodes)
    group_of = {
        shop: group
        for group, indexes in enumerate(links_of)
        for index in indexes
        for shop in named.intersection(nodes[index])
    }
    links, cuts = list(links), []
    networks: dict[int, _Network] = {}
    for pair in pairs:
        one, other = (leader.get(shop, shop) for shop in pair)
        group = group_of.get(one)
        if one == other or group is None or group != group_of.get(other):
            continue
        if group not in networks:
            networks[group] = _Network({i: (nodes[i], links[i].weight) for i in links_of[group]})
        for index, parted in networks[group].cut(one, other).items():
            link = links[index]
            leaving = {shop for shop in link.shops if leader.get(shop, shop) in parted}
            cuts += [Cut(link.kind, link.value, shop, pair) for shop in sorted(leaving)]
            links[index] = replace(link, shops=tuple(s for s in link.shops if s not in leaving))
    return [link for link in links if len(link.shops) > 1], cuts


class _Network:
    """The graph of one component. Cut edges stay cut."""

    def __init__(self, links: dict[int, tuple[list[str], float]]) -> None:
        import numpy as np

        self._nodes: list[str | int] = [
            *sorted({s for held, _ in links.values() for s in held}),
            *links,
        ]
        self._number = {node: number for number, node in enumerate(self._nodes)}
        edges = [
            (self._number[shop], self._number[index], max(1, round(100 * weight)))
            for index, (held, weight) in links.items()
            for shop in held
        ]
        self._edges = np.array(edges, dtype=np.int32)

    def cut(self, one: str, other: str) -> dict[int, set[str]]:
        """The shops to take off each link. Of equal cuts, it takes one that parts few shops."""
        import numpy as np
        from scipy.sparse import csr_array
        from scipy.sparse.csgraph import breadth_first_order, maximum_flow

        shops, links, costs = self._edges.T
        size = len(self._nodes)
        half = csr_array((costs, (shops, links)), shape=(size, size))
        capacity = (half + half.T).tocsr()
        source, sink = self._number[one], self._number[other]
        residual = ((capacity - maximum_flow(capacity, source, sink).flow) > 0).tocsr()
        near_source = breadth_first_order(residual, source, return_predecessors=False)
        near_sink = breadth_first_order(residual.T.tocsr(), sink, return_predecessors=False)
        side = np.zeros(size, dtype=bool)
        side[min(near_source, near_sink, key=len)] = True
        severed = side[shops] != side[links]
        parted: dict[int, set[str]] = defaultdict(set)
        for shop, link, _ in self._edges[severed].tolist():
            parted[int(self._nodes[link])].add(str(self._nodes[shop]))
        self._edges = self._edges[~severed]
        return parted
