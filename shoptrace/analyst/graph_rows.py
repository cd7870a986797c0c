"""Chooses the rows and the values with which a program is drawn.

It stays readable at any size, since shops with the same links are drawn as one. The values drawn
for a group hang together, and the shops that tie them to each other always keep their row.
"""

from collections import Counter, defaultdict
from collections.abc import Mapping

from shoptrace.analyst.bridges import LinksByShop

# There are rows enough for each value's bridge, and for the remaining shops of each box.
_MOST_VALUES, _MOST_GROUPS, _MOST_ROWS = 8, 5, 16

Links = tuple[int, ...]
Bundle = tuple[list[str], Links]  # shops, and the drawn links that all of them have


def rows_by_group(
    members: Mapping[str, list[str]], shop_links: LinksByShop
) -> dict[str, list[Bundle]]:
    """The shops in no evidence group are under "", and the groups not drawn under "more"."""
    unproved, size = members.get("", []), sum(map(len, members.values()))
    ranked = sorted(filter(None, members), key=lambda group: (-len(members[group]), group))
    groups = {group: members[group] for group in ranked[:_MOST_GROUPS]}
    links = _share_out({group: _spanning(names, shop_links) for group, names in groups.items()})
    bundles = {group: _bundles(names, shop_links, links[group]) for group, names in groups.items()}
    smaller = sorted(name for group in ranked[_MOST_GROUPS:] for name in members[group])
    bundles |= {
        group: [(names, ())] for group, names in (("more", smaller), ("", unproved)) if names
    }
    bridges = {group: _bridges(alike) for group, alike in bundles.items()}
    least = {group: min(len(bridges[group]) + 1, len(alike)) for group, alike in bundles.items()}
    spare, rows = _MOST_ROWS - sum(least.values()), {}
    for position, (group, alike) in enumerate(bundles.items()):
        extra = _MOST_ROWS if size <= _MOST_ROWS else spare // (len(bundles) - position)
        rows[group] = _fit(alike, bridges[group], least[group] + extra)
        spare -= len(rows[group]) - least[group]
    return rows


def _spanning(names: list[str], shop_links: LinksByShop) -> list[int]:
    """A group's links. Each shares a shop with an earlier one, and adds the most shops."""
    alike = Counter(shop_links.get(name, ()) for name in names)
    sizes = Counter[int]()
    for held, count in alike.items():
        sizes.update(dict.fromkeys(held, count))
    chosen, adds, adjacent = list[int](), sizes.copy(), set[int]()
    while len(chosen) < _MOST_VALUES and (open_ := adjacent - {*chosen} if chosen else {*sizes}):
        chosen.append(max(open_, key=lambda link: (adds[link], sizes[link], -link)))
        for held in [held for held in alike if chosen[-1] in held]:
            adds.subtract(dict.fromkeys(held, alike.pop(held)))
            adjacent.update(held)
    return chosen


def _share_out(links: dict[str, list[int]]) -> dict[str, list[int]]:
    """The first of each group, then the second of each, and so on."""
    turns = [group for n in range(_MOST_VALUES) for group in links if links[group][n:]]
    return {group: links[group][: turns[:_MOST_VALUES].count(group)] for group in links}


def _bundles(names: list[str], shop_links: LinksByShop, links: list[int]) -> list[Bundle]:
    holdings = [shop_links.get(name, ()) for name in names]
    drawn = {held: tuple(x for x in links if x in held) for held in set(holdings)}
    alike = defaultdict(list)
    for name, held in zip(names, holdings, strict=True):
        alike[drawn[held]].append(name)
    # By the mean position of their links, which keeps lines from crossing.
    order = sorted(
        alike, key=lambda held: sum(map(links.index, held)) / len(held) if held else len(links)
    )
    return [(alike[held], held) for held in order]


def _bridges(bundles: list[Bundle]) -> list[Links]:
    """Few bundles that tie all the drawn links together."""
    found, reached = list[Links](), set[int]()
    waiting = [held for _, held in sorted(bundles, key=lambda bundle: -len(bundle[0]))]
    while further := [
        held for held in waiting if {*held} - reached and (reached & {*held} or not found)
    ]:
        found.append(max(further, key=lambda held: len({*held} - reached)))
        reached.update(found[-1])
    return found


def _fit(bundles: list[Bundle], bridges: list[Links], room: int) -> list[Bundle]:
    """Name as many shops as fit, bridges first, or else merge the smallest bundles."""
    if len(bundles) > room:
        ranked = sorted(bundles, key=lambda one: (one[1] not in bridges, not one[1], -len(one[0])))
        kept, rest = ranked[: room - 1], ranked[room - 1 :]
        common = tuple(x for x in rest[0][1] if all(x in held for _, held in rest))
        merged = sorted(name for names, _ in rest for name in names)
        return [*(bundle for bundle in bundles if bundle in kept), (merged, common)]
    named, spare = {}, room - len(bundles)
    for names, held in sorted(bundles, key=lambda one: (len(one[1]) < 2, len(one[0]))):
        named[held] = len(names) - 1 if len(names) - 1 <= spare else min(spare, 3)
        spare -= named[held]
    return [
        (row, held)
        for names, held in bundles
        for row in (*([name] for name in names[: named[held]]), names[named[held] :])
    ]
