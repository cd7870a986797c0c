"""Which part a site plays in linking, given what triage and analysts have made of it."""

from collections.abc import Callable, Collection, Iterable, Mapping
from functools import partial
from itertools import chain
from typing import NamedTuple

from shoptrace.constraints.mining.evidence import Rulings

OLD_DOMAIN = 365  # days

Pairs = Iterable[tuple[str, str]]


class SiteFacts(NamedTuple):
    is_site: bool  # it has been seen live, and is no doorway
    is_innocent: bool  # official, or found legitimate
    is_removed: bool
    is_confirmed: bool
    is_suspect: bool
    is_listed: bool
    is_swept: bool
    once_looked_fake: bool
    scores_fake: bool  # a site without a score has neither this nor the next
    scores_honest: bool
    has_age: bool
    is_old: bool

    @property
    def takes_part(self) -> bool:
        return self.is_site and not (self.is_innocent or self.is_removed)

    @property
    def is_accused(self) -> bool:
        """A site that nobody listed may be an innocent one, to which a dead shop sends visitors."""
        return self.is_suspect and (self.is_listed or self.is_confirmed or self.scores_fake)

    @property
    def looks_honest(self) -> bool:
        return self.scores_honest and not self.is_confirmed

    @property
    def is_cleared(self) -> bool:
        """A sweep also keeps the established shop from which a program copied its values."""
        return not self.is_suspect or (self.is_swept and self.looks_honest and self.is_old)


SitesByFacts = Mapping[SiteFacts, Collection[str]]


def names_where(sites: SitesByFacts, test: Callable[[SiteFacts], bool]) -> frozenset[str]:
    return frozenset(chain.from_iterable(sites[facts] for facts in sites if test(facts)))


def rulings_from(
    sites: SitesByFacts, same: Pairs, different: Pairs, ignored_values: frozenset[str]
) -> Rulings:
    """A decision about a pair counts only while both take part."""
    names = partial(names_where, sites)
    left_out = names(lambda one: not one.takes_part)
    innocents = names(lambda one: one.is_site and one.is_innocent)
    same = tuple(filter(left_out.isdisjoint, same))
    return Rulings(
        suspects=frozenset(
            chain(*(sites[facts] for facts in sites if not facts.is_cleared), *same)
        ),
        innocents=innocents,
        removed=left_out - innocents,
        ignored_values=ignored_values,
        same=same,
        different=tuple(filter(left_out.isdisjoint, different)),
        honest_looking=names(lambda one: one.is_suspect and one.looks_honest).difference(*same),
        long_registered=names(lambda one: one.is_cleared and one.is_old),
        former_suspects=names(lambda one: not one.is_suspect and one.once_looked_fake),
        newly_registered=names(lambda one: one.has_age and not (one.is_suspect or one.is_old)),
    )
