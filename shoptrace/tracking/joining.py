"""Applies `same` decisions to a clustering: each joins the whole programs of its two shops."""

from collections import Counter
from collections.abc import Iterable, Sequence

from shoptrace.basics.graphs import components
from shoptrace.constraints.mining.evidence import Rulings
from shoptrace.workspace.runs import Groups


def join_programs(programs: Groups, evidence_groups: Groups, rulings: Rulings) -> Groups:
    """Where that would join two shops that are `different`, the larger program is served first.

    The other then loses only the shops that decisions and hard links tie to the larger one.
    """
    tied = components([*evidence_groups, *rulings.same])
    joined = components([*programs, *tied])
    named = set[str]().union(*rulings.different)
    position = {shop: at for at, shops in enumerate(joined) for shop in named.intersection(shops)}
    torn = {position[a] for a, b in rulings.different if position.get(a, -1) == position.get(b)}
    found = [shops for at, shops in enumerate(joined) if at not in torn]
    in_torn = {shop for at in torn for shop in joined[at]}

    def within(groups: Groups) -> Groups:
        return [shops for shops in groups if shops[0] in in_torn]

    return sorted(found + _keep_apart(within(programs), within(tied), rulings.different))


def _keep_apart(
    programs: Groups, tied: Groups, different: Sequence[tuple[str, str]]
) -> list[tuple[str, ...]]:
    parts = [set(shops) for shops in tied]
    held = {shop for part in parts for shop in part}
    parts += filter(None, (set(shops) - held for shops in programs))
    part_of = {shop: at for at, part in enumerate(parts) for shop in part}
    for program in sorted(programs, key=lambda shops: (-len(shops), shops)):
        hosts: list[int] = []
        for at, _ in Counter(part_of[shop] for shop in program).most_common():
            host = next((h for h in hosts if _may_join(parts[h], parts[at], different)), None)
            if host is None:
                hosts.append(at)
            else:
                part_of |= dict.fromkeys(parts[at], host)
                parts[host] |= parts[at]
                parts[at] = set()
    return [tuple(sorted(part)) for part in parts if len(part) > 1]


def _may_join(one: set[str], other: set[str], different: Iterable[tuple[str, str]]) -> bool:
    return not any((a in one and b in other) or (b in one and a in other) for a, b in different)
