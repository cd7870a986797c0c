"""Tells from a shop's visits and look-ups whether it is down, and who took it down."""

from bisect import bisect, bisect_left
from collections.abc import Hashable, Iterator, Sequence
from datetime import datetime, timedelta

from shoptrace.basics.clock import stamp
from shoptrace.records import UNREGISTERED, State
from shoptrace.workspace.lookup_changes import SUSPENSIONS, has_moved
from shoptrace.workspace.lookups import StoredLookup, Subject
from shoptrace.workspace.nights import NightOutcome
from shoptrace.workspace.observations import GONE, HostVisit
from shoptrace.workspace.takedowns import Fate, FateChange

_SOON = timedelta(hours=1)
_LAPSES = {"auto renew period"}  # RFC 3915: the registry has renewed what its holder did not


class _LookupHistory:
    """What DNS and the registry said on each visit. An answer has only its first and last time."""

    def __init__(self, stored: Sequence[StoredLookup], visits: Sequence[HostVisit]) -> None:
        self._stored = stored
        self._times = sorted(visit.at for visit in visits if visit.at)

    def on(self, visit: HostVisit | None, subject: Subject) -> tuple[str, ...]:
        """The statuses or the addresses. A look-up comes soon after its visit, before the next."""
        answers = [one for one in self._stored if one.subject is subject]
        found = [one for one in answers if visit and one.capture_id == visit.capture_id]
        if answers and not found and visit and (at := visit.at):
            later = bisect(self._times, at)
            end = min([stamp(datetime.fromisoformat(at) + _SOON), *self._times[later : later + 1]])
            found = [one for one in answers if at <= one.first_at < end or at <= one.last_at < end]
            found = found or [one for one in answers if one.first_at <= at <= one.last_at]
        return tuple(found[0].facts[subject]) if len(found) == 1 else ()

    def has_expired(self, at: str) -> bool:
        known = (one.facts for one in self._stored if one.first_at[:10] <= at[:10])
        return next((facts["expires"] < at for facts in known if "expires" in facts), False)


def lookup_period(visit: HostVisit, stored: Sequence[StoredLookup]) -> Hashable:
    """The same for failures in a row between which `trace_fate` finds no news in the look-ups."""
    at, may_be_silent = visit.at or "", visit.end_state is State.DOWN
    subjects = (Subject.STATUSES, Subject.REGISTRAR, *[Subject.ADDRESSES] * may_be_silent)
    return tuple(
        (
            one.capture_id == visit.capture_id,
            bisect_left([one.first_at[:10], one.first_at, one.last_at], at),
        )
        for one in stored
        if one.subject in subjects
    )


def trace_fate(
    visits: Sequence[HostVisit], stored: Sequence[StoredLookup], down_after_nights: int
) -> Iterator[FateChange]:
    """What each believed visit shows, oldest first. A removal begins with the first failure.

    A failure counts only on a night whose other visits worked, and only if it lasts. A registry's
    hold counts at once, and on any night: no fault of ours can make it up.
    """
    fate, last_live, said = Fate.UNCHECKED, None, _LookupHistory(stored, visits)
    failed: dict[tuple[int, str], str] = {}
    for visit in visits:
        at = visit.at or ""
        if visit.end_state is State.UNREAD:
            continue
        if visit.end_state is State.SEIZED and visit.hops <= 1:
            found = Fate.SEIZED, visit.end_reason
        elif visit.end_state not in GONE:
            if visit.outcome is NightOutcome.OUTAGE and visit.end_state is not State.LIVE:
                continue
            failed, found = {}, _while_up(visit)
            last_live = visit if visit.state is State.LIVE else last_live
        else:
            if visit.outcome is NightOutcome.SOUND:
                failed.setdefault(visit.night, at)
            hold = fate is not Fate.SUSPENDED and _hold(visit, said)
            if hold and not (fate.is_down and hold[0] is Fate.GONE):
                found = hold
            elif visit.outcome is not NightOutcome.SOUND:
                continue
            elif fate.is_down:
                found = fate, ""  # what follows a removal, such as an expiry, is not its cause
            else:
                found = _without_hold(visit, last_live, said)
                if len(failed) < down_after_nights and not (fate is found[0] is Fate.SILENT):
                    continue
        if failed and not fate.is_down and fate is not found[0]:
            yield FateChange(min(failed.values()), *found, visit.night_id)
        fate = found[0]
        if fate is Fate.SILENT:
            failed = {}  # it may have traded meanwhile, so a removal is not dated back to here
        yield FateChange(at, *found, visit.night_id)


def _while_up(visit: HostVisit) -> tuple[Fate, str]:
    if visit.cloaked:
        return Fate.BLOCKS_US, f"it sends only some visitors to {visit.landing}"
    if visit.hops:
        return Fate.REDIRECTS, f"to {visit.landing}"
    return (Fate.LIVE, "") if visit.state is State.LIVE else (Fate.BLOCKS_US, visit.end_reason)


def _hold(visit: HostVisit, said: _LookupHistory) -> tuple[Fate, str] | None:
    statuses = set(said.on(visit, Subject.STATUSES))
    if not (holds := statuses & SUSPENSIONS):
        return None
    if statuses & _LAPSES or said.has_expired(visit.at or ""):
        return Fate.GONE, "its domain has expired"
    if UNREGISTERED in holds:
        return Fate.SUSPENDED, "its domain was deleted"
    by_registry = "" if "client hold" in holds else ", which the registry has set"
    return Fate.SUSPENDED, f"its domain is on {min(holds)}{by_registry}"


def _without_hold(
    visit: HostVisit, last_live: HostVisit | None, said: _LookupHistory
) -> tuple[Fate, str]:
    """It was the host if the name leads where it did, and a server there has no shop."""
    addresses, before = (said.on(one, Subject.ADDRESSES) for one in (visit, last_live))
    if addresses and visit.end_state is State.DOWN and not visit.hops:
        return Fate.SILENT, visit.end_reason
    if addresses and has_moved(before, addresses):
        return Fate.GONE, f"its name leads to another address: {visit.end_reason}"
    is_empty = visit.end_state is State.EMPTY and not visit.placement.is_apart
    return Fate.REMOVED if is_empty else Fate.GONE, visit.end_reason
