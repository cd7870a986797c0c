"""The analyst's link: one that rests on a person's word, and not on what the miner found.

It comes of a trait that an analyst promoted, or of a value that one read and recorded. Its kind is
that of its value under `analysts_kind`, so whatever names a link says whose it is. The guards and
rulings hold for it as for any link, and it ties only suspects.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from operator import attrgetter

from shoptrace.constraints.mining.evidence import Link, Rulings, Site, Strength
from shoptrace.constraints.mining.miner import find_links
from shoptrace.features.identifiers.kinds import analysts_kind
from shoptrace.settings.evidence import EvidenceSettings

_KEY = attrgetter("kind", "value")
_LEFT_OUT = "an analyst's link ties only suspects, and a promoted one only those that look fake"


@dataclass(frozen=True, slots=True)
class AnalystValue:
    kind: str
    value: str
    sites: tuple[Site, ...]  # all that show it or have it on record, each with this value alone
    is_promoted: bool  # it is to be hard, even if its kind is weak
    recorded_on: frozenset[str]


def analyst_links(
    values: Iterable[AnalystValue],
    mined: Sequence[Link],
    rulings: Rulings,
    settings: EvidenceSettings,
) -> Iterator[Link]:
    """`mined` is in the order that `find_links` gives."""
    for one in values:
        key = one.kind, one.value
        earlier = mined[bisect_left(mined, key, key=_KEY) : bisect_right(mined, key, key=_KEY)]
        # The miner has seen more of these sites, such as the rest of a privacy service's contact.
        objection = (
            earlier[0] if {link.strength for link in earlier} == {Strength.IGNORED} else None
        )
        for link in find_links(one.sites, settings):
            if _KEY(link) == key:
                judged = replace(objection, shops=link.shops) if objection else link
                yield from _narrowed(replace(judged, kind=analysts_kind(one.kind)), one, rulings)


def _narrowed(link: Link, value: AnalystValue, rulings: Rulings) -> Iterator[Link]:
    if link.strength is Strength.IGNORED:
        yield link
        return
    doubted = rulings.honest_looking - value.recorded_on if value.is_promoted else frozenset()
    # An official or legitimate site stays on it, since that makes `weigh` ignore the value.
    kept = tuple(
        shop
        for shop in link.shops
        if shop in rulings.innocents or (shop in rulings.suspects and shop not in doubted)
    )
    strength = Strength.HARD if value.is_promoted else link.strength
    reason = "promoted by an analyst" if value.is_promoted else "recorded by an analyst"
    yield replace(link, shops=kept, strength=strength, reason=reason)
    if len(kept) < len(link.shops):
        yield replace(link, strength=Strength.IGNORED, reason=_LEFT_OUT)
