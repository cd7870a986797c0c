"""Turns mined links into evidence, in the light of triage, the brand list and decisions."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Set
from dataclasses import replace
from itertools import chain, combinations, filterfalse

from shoptrace.basics.graphs import components
from shoptrace.basics.hosts import domain_of, owner_domain
from shoptrace.constraints.mining.admitting import admit_cleared, likely_victims
from shoptrace.constraints.mining.cutting import cut_apart
from shoptrace.constraints.mining.evidence import (
    NO_SUSPECT_TARGET,
    Evidence,
    Link,
    Rulings,
    Strength,
)
from shoptrace.constraints.mining.guards import domain_in
from shoptrace.constraints.mining.holding_back import HardLinks, targets_of
from shoptrace.constraints.mining.hubs import hold_back_bridges
from shoptrace.constraints.mining.miner import link_order
from shoptrace.features.identifiers.kinds import KINDS, is_analysts, spellings


def weigh(links: Iterable[Link], rulings: Rulings) -> Evidence:
    """Apply the rulings to what `find_links` gave. The order of the input plays no part."""
    suspects = rulings.suspects - rulings.innocents - rulings.removed
    ruled = sorted(_without(_rule_on(links, rulings, suspects), rulings.removed), key=link_order)
    by_strength = defaultdict(list)
    for link in ruled:
        by_strength[link.strength].append(link)
    mined = [*by_strength[Strength.HARD], *_second_signals(by_strength[Strength.SOFT])]
    suspects -= likely_victims(mined, suspects, rulings)
    doubted = HardLinks(sorted(mined, key=link_order), suspects)
    hold_back_bridges(doubted, rulings)
    admit_cleared(doubted, ruled, suspects, rulings)
    held, questions = doubted.held_back()
    hard, cuts = cut_apart(doubted.standing(), rulings.same, rulings.different)
    shops = _admitted(hard, suspects)
    on_links = (link.shops for link in (*hard, *by_strength[Strength.SOFT]))
    outsiders = set(filterfalse(shops.__contains__, chain.from_iterable(on_links)))
    hard = _without(hard, outsiders)
    proved = {(link.kind, link.value, link.shops) for link in hard}
    soft = _without(by_strength[Strength.SOFT], outsiders.union(one.shop for one in questions))
    soft = [link for link in soft if (link.kind, link.value, link.shops) not in proved]
    ignored = by_strength[Strength.IGNORED]
    return Evidence(
        shops=tuple(sorted(shops)),
        links=tuple(sorted([*hard, *soft, *held, *ignored], key=link_order)),
        groups=tuple(components(link.shops for link in hard)),
        cuts=(*doubted.cuts, *cuts),
        questions=tuple(questions),
    )


def _rule_on(links: Iterable[Link], rulings: Rulings, suspects: Set[str]) -> Iterator[Link]:
    ignored_values = {form for value in rulings.ignored_values for form in spellings(value)}
    innocent_domains = {domain_of(shop) for shop in rulings.innocents}
    for link in links:
        reason = ""
        if link.strength != Strength.IGNORED:
            if link.value in ignored_values:
                reason = "ignored by an analyst"
            else:
                reason = _innocence(link, rulings, innocent_domains) or _lost_target(link, suspects)
        yield replace(link, strength=Strength.IGNORED, reason=reason) if reason else link


def _innocence(link: Link, rulings: Rulings, innocent_domains: Set[str]) -> str:
    """Clones keep their victim's IDs and contacts, and name addresses at its domain."""
    if holders := rulings.innocents.intersection(link.shops):
        return f"also on {min(holders)}, which is official or legitimate"
    domain = domain_in(link.kind, link.value) if innocent_domains else ""
    if domain and owner_domain(domain) in innocent_domains:
        return f"belongs to {owner_domain(domain)}, which is official or legitimate"
    return ""


def _lost_target(link: Link, suspects: Set[str]) -> str:
    """A link through a shop's domain lasts only while that shop is a suspect."""
    targets = targets_of(link)
    is_lost = targets and suspects.isdisjoint(targets)
    return NO_SUSPECT_TARGET if is_lost else ""


def _second_signals(soft: list[Link]) -> Iterator[Link]:
    """A hard link for each set of shops that share two weak values of different signals."""
    soft = [link for link in soft if KINDS[link.kind].corroborates]
    # The hard link takes the first one's kind, which must tell if it rests on an analyst's word.
    strongest_first = sorted(soft, key=lambda link: (not is_analysts(link.kind), -link.weight))
    signals = [KINDS[link.kind].signal for link in strongest_first]
    # Nearly every shop shares some hosting, and few share anything else.
    with_others = set[str]().union(*(x.shops for x in soft if KINDS[x.kind].signal != "hosting"))
    held: dict[str, list[int]] = defaultdict(list)
    for index, link in enumerate(strongest_first):
        for shop in with_others.intersection(link.shops):
            held[shop].append(index)
    sharers: dict[tuple[int, int], list[str]] = defaultdict(list)
    for shop in sorted(held):
        for one, other in combinations(held[shop], 2):
            if signals[one] != signals[other]:
                sharers[one, other].append(shop)
    done = set()
    for (one, other), shops in sorted(pair for pair in sharers.items() if len(pair[1]) > 1):
        if (key := (one, tuple(shops))) not in done:
            done.add(key)
            first, second = strongest_first[one], strongest_first[other]
            reason = f"they also share the {KINDS[second.kind].label} {second.value}"
            yield replace(first, shops=key[1], strength=Strength.HARD, reason=reason)


def _admitted(hard: Iterable[Link], suspects: Set[str]) -> set[str]:
    """The suspects, and the sites one hard link away from them."""
    return set(suspects).union(
        *(link.shops for link in hard if not suspects.isdisjoint(link.shops))
    )


def _without(links: Iterable[Link], shops: Set[str]) -> list[Link]:
    """The links that still tie two sites."""
    narrowed = (
        link
        if shops.isdisjoint(link.shops)
        else replace(link, shops=tuple(filterfalse(shops.__contains__, link.shops)))
        for link in links
    )
    return [link for link in narrowed if len(link.shops) > 1]
