"""Chooses the few visits from which a shop's status and fate follow as they do from all.

While a site stays up in one way, the rules ask only what was seen, when first and when last. Of
failures they also count the first nights, and ask what the look-ups said. A rule that asks more
must be reflected here.
"""

import hashlib
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator, Sequence
from itertools import groupby, takewhile

from shoptrace.basics.hosts import page_of
from shoptrace.records import State
from shoptrace.tracking.fates import lookup_period
from shoptrace.workspace.abridgements import abridgement_of, drop_abridgement, save_abridgement
from shoptrace.workspace.database import Database
from shoptrace.workspace.lookups import StoredLookup, stored_lookups
from shoptrace.workspace.nights import NightOutcome
from shoptrace.workspace.observations import HostVisit, visits_to

VISITS_BETWEEN_ABRIDGEMENTS = 7
# Visits through a shop's doorways end out of order, and one that comes late undoes an abridgement.
_MOST_OVERTAKEN = 64

Judge = Callable[[HostVisit], Hashable]


def abridged_visits(
    db: Database, shop_id: int, judge: Judge, rules: str, nights_counted: int
) -> list[HostVisit]:
    """Newest first. `judge` says what is made of a live page, and changes only with `rules`."""
    visits, stored = visits_to(db, shop_id), abridgement_of(db, shop_id)
    grounds = repr((rules, nights_counted, sorted(_cleaned(visits))))
    basis, up_to = hashlib.sha256(grounds.encode()).hexdigest()[:16], stored.up_to
    if stored.basis not in ("", basis):
        drop_abridgement(db, shop_id)
        visits, up_to = visits_to(db, shop_id), ""
    tonight = [*takewhile(lambda one: one.night_id == visits[0].night_id, visits[:_MOST_OVERTAKEN])]
    settled = visits[len(tonight) :]
    if sum(one.recency > up_to for one in settled) < VISITS_BETWEEN_ABRIDGEMENTS:
        return visits
    kept = set(_representatives(settled, judge, stored_lookups(db, shop_id), nights_counted))
    save_abridgement(db, shop_id, basis, settled, kept)
    return tonight + [one for one in settled if one.recency in kept]


def _representatives(
    visits: Sequence[HostVisit], judge: Judge, lookups: Sequence[StoredLookup], nights_counted: int
) -> Iterator[str]:
    """The recencies of the first and the last of each kind of visit in each stretch."""
    cleaned = _cleaned(visits)

    def is_up(one: HostVisit) -> bool:
        is_blocked = one.end_state is State.BLOCKED and one.outcome is NightOutcome.SOUND
        return is_blocked or (one.end_state is State.LIVE and one.url not in cleaned)

    def stretch(one: HostVisit) -> Hashable:
        look = one.state, one.end_state, one.cloaked
        if is_up(one):
            return look
        if one.outcome is not NightOutcome.SOUND:
            return one.recency
        page = one.url if one.end_state is State.LIVE else ""
        return look, page, one.hops, one.placement, lookup_period(one, lookups)

    for _, alike in groupby(visits, stretch):
        kinds = defaultdict(list)
        for one in alike:
            verdict = judge(one) if one.state is State.LIVE else None
            kinds[one.url, one.title, one.placement, one.landing_id, verdict].append(one)
        for kind in kinds.values():
            # Two times at each end, since the outer one may be that of a neighbouring stretch too.
            times = [*dict.fromkeys(one.at for one in kind)]
            ends = times[:2] + times[-2:]
            nights = [] if is_up(kind[0]) else [*dict.fromkeys(one.night for one in kind)]
            counted = nights[-nights_counted:]
            yield from (one.recency for one in kind if one.at in ends or one.night in counted)


def _cleaned(visits: Sequence[HostVisit]) -> set[str]:
    """The URLs at which a live page may count as a failure: a redirect or planted page is gone."""
    lures = {one.url for one in visits if one.hops}
    planted = {page_of(one.url) for one in visits if one.placement.is_apart}
    return {
        one.url
        for one in visits
        if one.state is State.LIVE
        and (
            one.url in lures
            or (planted and not one.placement.is_apart and page_of(one.url) in planted)
        )
    }
