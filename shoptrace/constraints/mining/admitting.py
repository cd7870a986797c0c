"""Which cleared sites hard links bring in. A fake can copy anything from an honest site."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence, Set

from shoptrace.basics.graphs import components
from shoptrace.basics.hosts import domain_of, owner_domain
from shoptrace.constraints.mining.evidence import Concern, Link, Rulings, Strength
from shoptrace.constraints.mining.guards import domain_in
from shoptrace.constraints.mining.holding_back import HardLinks, partners
from shoptrace.features.identifiers.accounts import ACCOUNT_KINDS


def likely_victims(hard: Sequence[Link], suspects: Set[str], rulings: Rulings) -> set[str]:
    """Listed sites that do not look fake, and whose only ties to fakes are fakes that name them.

    A fake that redirects to such a site, or keeps its address, does not make it an accomplice.
    """
    hard = [link for link in hard if not rulings.honest_looking.isdisjoint(link.shops)]
    fakes = {s for link in hard for s in link.shops if s in suspects} - rulings.honest_looking
    apart = partners(rulings.different)
    namers: dict[str, set[str]] = defaultdict(set)
    for link in hard:
        if link.kind != "domain":
            for site in _named_by(link):
                if site in rulings.honest_looking:
                    namers[site].update(s for s in link.shops if s in fakes)
    victims = {site for site, some in namers.items() if some.difference(apart.get(site, ()))}
    for link in hard:
        if named := victims.intersection(link.shops):
            sharers = {shop for shop in link.shops if shop in fakes}
            victims -= {site for site in named if not sharers <= namers[site]}
    return victims


def admit_cleared(
    hard: HardLinks, links: Iterable[Link], suspects: Set[str], rulings: Rulings
) -> None:
    """Put each cleared site on its links to suspects, or hold it back as a question.

    `links` are of any strength: even an ignored one shows that a suspect names the site.
    """
    ties: dict[str, list[int]] = defaultdict(list)
    witness, vouching = {}, set()
    for position, link in enumerate(hard.mined):
        showing = hard.showing(position)
        if 0 < len(showing) < len(link.shops) and (
            cleared := [site for site in link.shops if site not in suspects]
        ):
            witness[position] = min(showing)
            if len(set(map(domain_of, showing))) > len(cleared):
                vouching.add(position)
            for site in cleared:
                ties[site].append(position)
    if not ties:
        return
    groups = components([*(link.shops for link in hard.standing()), *rulings.same])
    leader = {shop: group[0] for group in groups for shop in group}
    named, apart = set(_named_by_suspects(links, suspects)), partners(rulings.different)
    for site, positions in sorted(ties.items()):
        denied = {leader.get(other, other): other for other in apart.get(site, ())}
        by_group = defaultdict(list)
        for position in positions:
            group = leader.get(witness[position], witness[position])
            if group in denied:
                hard.cut(site, [position], (site, denied[group]))
            else:
                by_group[group].append(position)
        left = [position for some in by_group.values() for position in some]
        concerns = {
            Concern.NAMED: site in named,
            Concern.TOO_FEW: vouching.isdisjoint(left),
            Concern.ESTABLISHED: site in rulings.long_registered,
            Concern.SCATTERED: len(by_group) > 1,
            Concern.COPYABLE: site not in rulings.former_suspects
            and all(
                _may_be_copied(hard.mined[one], site in rulings.newly_registered) for one in left
            ),
        }
        if concern := next((concern for concern, holds in concerns.items() if holds), None):
            hard.hold(site, left, concern)
        else:
            hard.admit(site, left)


def _may_be_copied(link: Link, is_new: bool) -> bool:
    """An ID comes along with any stolen page, and a contact with a whole copy of a shop."""
    if link.kind == "registrant":  # no page shows it
        return False
    return link.kind in ACCOUNT_KINDS or not is_new


def _named_by_suspects(links: Iterable[Link], suspects: Set[str]) -> Iterator[str]:
    for link in links:
        is_platform = link.kind == "domain" and link.strength is Strength.IGNORED
        if not is_platform and not suspects.isdisjoint(link.shops):
            yield from _named_by(link)


def _named_by(link: Link) -> list[str]:
    """The sites on a link at whose domain its value is."""
    host = domain_in(link.kind, link.value)
    domain = host and owner_domain(host)
    return [site for site in link.shops if domain and domain in site and domain_of(site) == domain]
