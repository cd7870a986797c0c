"""Shops and the hard links between them as a graph: its shortest chains, and its weak points."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import TypeVar

from shoptrace.basics.cut_vertices import CutVertices
from shoptrace.basics.graphs import shortest_path
from shoptrace.constraints.mining.evidence import Link
from shoptrace.workspace.database import Database
from shoptrace.workspace.links import links_by_id

Node = TypeVar("Node", bound=Hashable)
LinksByShop = Mapping[str, tuple[int, ...]]  # the hard links of each shop that has any

_MOST = 3


@dataclass(frozen=True, slots=True)
class Bridge:
    """A value or a shop without which an evidence group falls apart."""

    kind: str  # of identifier, or "shop"
    value: str
    parted: int  # how many shops would lose their proved tie to the largest part
    size: int  # of the evidence group


def shortest_chain(ties: Mapping[str, Sequence[Node]], start: str, end: str) -> list[str]:
    """The fewest shops from `start` to `end` of which each shares a tie with the next."""
    # A tie is wrapped, so that it cannot be taken for a shop of the same name.
    edges = [(shop, (tie,)) for shop, held in ties.items() for tie in held]
    return [node for node in shortest_path(edges, start, end) if isinstance(node, str)]


def find_bridges(db: Database, shop_links: LinksByShop) -> list[Bridge]:
    """The weak points that would part two or more shops from the rest, the gravest first."""
    points = sorted((one for one in weak_points(shop_links) if one[1] > 1), key=_gravity)[:_MOST]
    links = links_by_id(db, (node for node, _, _ in points if isinstance(node, int)))
    named: dict[str | int, tuple[str, str]] = {link.id: (link.kind, link.value) for link in links}
    named |= {node: ("shop", node) for node, _, _ in points if isinstance(node, str)}
    return [Bridge(*named[node], parted, size) for node, parted, size in points]


def bridges_among(hard: Sequence[Link]) -> dict[str | Link, Bridge]:
    """Every shop or link whose loss parts any shop from the rest, the gravest first."""
    shop_links: dict[str, tuple[int, ...]] = defaultdict(tuple)
    for position, link in enumerate(hard):
        for shop in link.shops:
            shop_links[shop] += (position,)
    found: dict[str | Link, Bridge] = {}
    for node, parted, size in sorted(weak_points(shop_links), key=_gravity):
        if isinstance(node, str):
            found[node] = Bridge("shop", node, parted, size)
        else:
            found[hard[node]] = Bridge(hard[node].kind, hard[node].value, parted, size)
    return found


def _gravity(point: tuple[str | int, int, int]) -> tuple[int, bool, str]:
    return -point[1], isinstance(point[0], str), str(point[0])


def weak_points(shop_links: LinksByShop) -> Iterable[tuple[str | int, int, int]]:
    """Each shop or link whose loss parts shops, with how many, and the size of its component.

    Shops that have the same links stand in for each other, so two of them are enough: a program of
    20,000 copies becomes a handful of nodes.
    """
    alike = defaultdict(list)
    for shop, links in shop_links.items():
        alike[links].append(shop)
    neighbours: dict[str | int, list[str | int]] = defaultdict(list)
    weight: dict[str | int, int] = defaultdict(int)
    for links, shops in alike.items():
        for shop, stands_for in zip(shops, (1, len(shops) - 1), strict=False):
            weight[shop] = stands_for
            neighbours[shop] += links
            for link in links:
                neighbours[link].append(shop)
    search = CutVertices(neighbours)
    nodes = search.sizes(lambda _: 1)
    for node, pieces in search.sizes(lambda node: weight.get(node, 0)).items():
        is_shop, left = isinstance(node, str), sum(pieces)
        # A piece of one node stands for shops with a single link: each falls off on its own.
        largest = max(
            min(n, 1) if size == 1 else n for n, size in zip(pieces, nodes[node], strict=True)
        )
        if left > largest and (isinstance(node, int) or len(alike[shop_links[node]]) == 1):
            yield node, left - largest, left + is_shop
