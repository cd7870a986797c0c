"""Which of today's groups carries on which of yesterday's IDs."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence

from shoptrace.workspace.regroupings import Moves

ShopSets = Sequence[Collection[str]]
Ids = Mapping[str, int]  # by shop


def carry_on(
    groups: ShopSets, current: Ids, earlier: Ids, former: Ids, *, restoring: bool = False
) -> dict[int, int]:
    """Map the position of a group to the ID that it carries on.

    `earlier` gives the IDs that shops had before decisions moved them, which have the first claim.
    `former` gives the ID that each shop last left, for a group that comes together again.
    When `restoring`, every group that is as it was earlier gets its earlier ID.
    """
    as_now = _identical(groups, current)
    as_earlier = as_now if earlier == current else _identical(groups, earlier)
    # Most groups are as they always were, and no other has any claim on their IDs.
    settled = dict(as_now.items() & as_earlier.items())
    groups = [() if at in settled else shops for at, shops in enumerate(groups)]
    homes = _homes(groups, earlier)
    at_home = {at: old for at, old in inherit(groups, current).items() if homes.get(old) == at}
    heirs = as_earlier if restoring else settled
    for claims in (as_now, at_home):
        taken = set(heirs.values())
        heirs = {at: old for at, old in claims.items() if old not in taken} | heirs
    for ids, barred in ((earlier, ()), (current, ()), (former, current.values())):
        orphans = [() if at in heirs else shops for at, shops in enumerate(groups)]
        if any(orphans):
            heirs |= inherit(orphans, ids, {*heirs.values(), *barred})
    return heirs


def inherit(groups: ShopSets, before: Ids, taken: Collection[int] = ()) -> dict[int, int]:
    """Map the position of a group to the ID that it inherits; `before` gives shops' old IDs.

    The largest overlaps are settled first, and the older ID wins a tie. So in a merge the
    larger program keeps its ID, and in a split the larger part does. A few strays never
    take an ID along: the overlap must be at least half of the group, or of the ID's shops.
    """
    sizes = Counter(before.values())
    heirs: dict[int, int] = {}
    used = set(taken)
    for position, old, overlap in _overlaps(groups, before):
        is_enough = 2 * overlap >= min(len(groups[position]), sizes[old])
        if is_enough and position not in heirs and old not in used:
            heirs[position] = old
            used.add(old)
    return heirs


def successors(before: Ids, after: Ids) -> dict[int, int]:
    """For each ID that has ended, the ID that most of its shops have now, if they have any."""
    alive = set(after.values())
    flows = Counter(
        (old, after[shop]) for shop, old in before.items() if old not in alive and shop in after
    )
    return dict(sorted(flows, key=lambda pair: (flows[pair], -pair[1])))


def moves_between(before: Ids, after: Ids) -> Moves:
    """The old and the new ID of all shops of the groups that differ, even of those that stay."""
    touched = {number for _, number in before.items() ^ after.items()}
    shops = {shop for ids in (before, after) for shop, number in ids.items() if number in touched}
    return {shop: (before.get(shop), after.get(shop)) for shop in sorted(shops)}


def rewind(current: Ids, steps: Iterable[Moves]) -> dict[str, int]:
    """The IDs before these steps, which come oldest first.

    A shop that a night has put in a group since a step changed it is left out, because it may
    belong with any of that group's parts.
    """
    first: dict[str, int | None] = {}
    changed: set[int | None] = set()
    for moves in steps:
        first = {shop: None if old in changed else old for shop, (old, _) in moves.items()} | first
        changed.update(*moves.values())
    kept = {shop: number for shop, number in current.items() if number not in changed}
    return {shop: number for shop, number in (kept | first).items() if number}


def _overlaps(groups: ShopSets, ids: Ids) -> list[tuple[int, int, int]]:
    """Each group's position with each ID among its shops, and their overlap; the largest first."""
    overlaps = [
        (at, old, overlap)
        for at, shops in enumerate(groups)
        if shops
        for old, overlap in Counter(map(ids.get, shops)).items()
        if old
    ]
    return sorted(overlaps, key=lambda one: (-one[2], one[1], one[0]))


def _homes(groups: ShopSets, ids: Ids) -> dict[int, int]:
    """For each ID, the position of the group that has most of its shops."""
    return {old: position for position, old, _ in reversed(_overlaps(groups, ids))}


def _identical(groups: ShopSets, ids: Ids) -> dict[int, int]:
    """The ID of each group that has all the shops with that ID, and no others."""
    sizes, found = Counter(ids.values()), {}
    for at, shops in enumerate(groups):
        old, *others = set(map(ids.get, shops))
        if old and not others and sizes[old] == len(shops):
            found[at] = old
    return found
