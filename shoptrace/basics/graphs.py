"""Components and shortest paths of undirected graphs.

SciPy is imported on first use, because most commands never search a graph.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence
from itertools import chain, repeat
from typing import TYPE_CHECKING, TypeVar

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import ArrayLike, NDArray

Node = TypeVar("Node", bound=Hashable)


def components(sets: Iterable[Sequence[str]]) -> list[tuple[str, ...]]:
    """Join the sets of names that overlap. The components and their members are sorted."""
    sets = list(filter(None, sets))
    joined = ({*chain.from_iterable(map(sets.__getitem__, some))} for some in overlapping(sets))
    return sorted(tuple(sorted(names)) for names in joined)


def overlapping(sets: Sequence[Iterable[str]]) -> list[list[int]]:
    """The positions of the sets of each component, in order."""
    first: dict[str, int] = {}
    pairs = [
        (position, earlier)
        for position, names in enumerate(sets)
        for earlier in set(map(first.setdefault, names, repeat(position)))
        if earlier != position
    ]
    if not pairs:
        return [[position] for position in range(len(sets))]
    positions = defaultdict(list)
    for position, label in enumerate(component_labels(len(sets), pairs).tolist()):
        positions[label].append(position)
    return list(positions.values())


def component_labels(n: int, pairs: ArrayLike) -> NDArray[np.int64]:
    """The component of each of `n` nodes, numbered by first member."""
    import numpy as np

    if not np.size(pairs):
        return np.arange(n)
    from scipy.sparse import csr_array
    from scipy.sparse.csgraph import connected_components

    a, b = np.asarray(pairs, np.int32).reshape(-1, 2).T
    adjacency = csr_array((np.ones(len(a)), (a, b)), shape=(n, n))
    return connected_components(adjacency, directed=False)[1].astype(np.int64)


def shortest_path(edges: Iterable[tuple[Node, Node]], start: Node, end: Node) -> list[Node]:
    """The nodes from `start` to `end`, or none if no path joins them.

    `explain` needs one search, which takes far less time than loading SciPy for it would.
    """
    neighbours = defaultdict(list)
    for a, b in edges:
        neighbours[a].append(b)
        neighbours[b].append(a)
    towards_end, reached = {end: end}, [end]
    for node in reached:
        fresh = {other: node for other in neighbours[node] if other not in towards_end}
        towards_end |= fresh
        reached += fresh
    path = [start] if start in towards_end else []
    while path and path[-1] != end:
        path.append(towards_end[path[-1]])
    return path
