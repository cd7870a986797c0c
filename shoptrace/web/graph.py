"""Lays a program out in three columns: hard links, shops by evidence group, and resemblance."""

from collections import defaultdict
from collections.abc import Set
from dataclasses import dataclass

from shoptrace.analyst.graph_rows import Links
from shoptrace.analyst.outlines import Outline
from shoptrace.workspace.database import Database
from shoptrace.workspace.links import StoredLink, links_by_id

_ROW, _VALUE, _TITLE, _GAP = 26, 46, 26, 12  # heights, in pixels


@dataclass(frozen=True, slots=True)
class ShopRow:
    """One shop, or several that have the same links."""

    shop: str
    count: int
    new: int
    links: Links
    y: int


@dataclass(frozen=True, slots=True)
class Box:
    group: str  # an evidence group; "" for shops in none, "more" for the groups not drawn
    count: int
    rows: tuple[ShopRow, ...]
    top: int
    bottom: int


@dataclass(frozen=True, slots=True)
class LinkNode:
    link: StoredLink
    y: int


@dataclass(frozen=True, slots=True)
class Graph:
    boxes: tuple[Box, ...]
    values: tuple[LinkNode, ...]
    height: int


def lay_out(db: Database, outline: Outline, new: Set[int] = frozenset()) -> Graph:
    boxes, drawn, y = [], set[int](), 1
    for group, bundles in outline.rows().items():
        values = {link for one in bundles for link in one.links}
        height = max(len(bundles) * _ROW, len(values) * _VALUE - _TITLE)
        middles = (y + _TITLE + height * (n + 0.5) / len(bundles) for n in range(len(bundles)))
        rows = tuple(
            ShopRow(
                one.shop,
                len(one.ids),
                sum(map(new.__contains__, one.ids)),
                one.links,
                round(middle),
            )
            for one, middle in zip(bundles, middles, strict=True)
        )
        boxes.append(Box(group, sum(row.count for row in rows), rows, y, y + _TITLE + height + 4))
        drawn |= values
        y = boxes[-1].bottom + _GAP
    links = {link.id: link for link in links_by_id(db, drawn)}
    return Graph(tuple(boxes), tuple(node for box in boxes for node in _place(links, box)), y)


def _place(links: dict[int, StoredLink], box: Box) -> list[LinkNode]:
    """Spread a box's links over its height, in the order of the rows that they reach."""
    reached = defaultdict(list)
    for row in box.rows:
        for link in row.links:
            reached[link].append(row.y)
    order = sorted(reached, key=lambda link: sum(reached[link]) / len(reached[link]))
    step = (box.bottom - box.top) / max(len(order), 1)
    return [LinkNode(links[x], round(box.top + step * (i + 0.5))) for i, x in enumerate(order)]
