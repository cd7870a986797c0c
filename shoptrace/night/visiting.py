"""Runs a night's planned visits and commits each as it ends, so that a killed night loses none."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import replace
from datetime import datetime
from urllib.parse import urljoin

from shoptrace.analyst.wording import counted
from shoptrace.basics.clock import days_ago
from shoptrace.basics.errors import cause_of_error, our_failure
from shoptrace.basics.hosts import is_home, shop_name
from shoptrace.basics.progress import log, track
from shoptrace.crawler.lookups import LookupTally
from shoptrace.crawler.suspicion import Suspicion
from shoptrace.features.extract import add_lookups
from shoptrace.night.batch import Result
from shoptrace.night.looking_up import record_lookups, with_lookups
from shoptrace.night.proxy_answers import SMALLEST_OUTAGE
from shoptrace.night.workers import visit_all
from shoptrace.records import Capture, Features, State, Target, Visit
from shoptrace.tracking.shop_status import StatusUpdater
from shoptrace.tracking.unread import save_unread
from shoptrace.workspace import captures, nights, watches
from shoptrace.workspace.captures import SavedCapture
from shoptrace.workspace.database import Database
from shoptrace.workspace.folder import Workspace
from shoptrace.workspace.nights import NightOutcome, PlannedVisit
from shoptrace.workspace.observations import GONE, NightResult, night_results
from shoptrace.workspace.shops import Origin, ShopFilter, Verdict, count_shops, shop_names
from shoptrace.workspace.takedowns import Fate

_DAYS_EXPECTED = 7  # for this long after it was last live, a shop is expected to answer


def make_visits(
    workspace: Workspace,
    night_id: int,
    plan: Sequence[PlannedVisit],
    *,
    scheduler: str = "",
    deadline: datetime | None = None,
    tally: LookupTally | None = None,
) -> dict[str, str]:
    """Capture sites. The worker that captures one also extracts its features.

    Returns, by URL, the faults of ours for which visits are left open.
    """
    faults: dict[str, str] = {}
    if not plan:
        return faults
    db, statuses = workspace.db, StatusUpdater(workspace)
    statuses.refresh_if_rules_changed()
    by_url = {planned.target.url: planned for planned in plan}
    targets = [planned.target for planned in plan]
    suspicion = _suspicion(db, statuses, plan)
    visits = visit_all(
        targets, workspace.settings, scheduler=scheduler, deadline=deadline, suspicion=suspicion
    )
    looked_up = with_lookups(workspace, _without_faults(visits, faults), deadline, tally)
    # If they were left to the interpreter's exit, they would wait for threads that it has stopped.
    with closing(visits), closing(looked_up):
        for visit, features, lookups in track(looked_up, "Visiting sites", len(targets)):
            workspace.check_free_disk()
            planned = by_url[visit.target.url]
            saved = None
            if visit.capture and features:
                saved = _save_files(workspace, replace(visit.capture, hits=planned.hits), features)
            with db.writing():
                capture_id = _record(db, night_id, planned, visit, saved)
                if lookups:
                    record_lookups(workspace, night_id, visit.target.url, lookups)
                statuses.refresh(captures.shops_on_the_way(db, night_id, capture_id))
                nights.mark_visited(db, night_id, planned)
    return faults


def describe_faults(faults: Mapping[str, str]) -> list[str]:
    sites = defaultdict(list)
    for url, cause in faults.items():
        sites[cause].append(shop_name(url))
    return [
        f"{counted(len(names), 'visit')} failed on our side, such as to {min(names)}: {cause}. "
        "No shop's state has changed for it, and the next night tries again"
        for cause, names in sites.items()
    ]


def weigh_failures(workspace: Workspace, night_id: int) -> list[str]:
    """Decide whether the night's failures are the shops' or ours. Returns the problems."""
    db = workspace.db
    results = night_results(db, night_id, live_since=days_ago(_DAYS_EXPECTED))
    visits = [one for one in results if not one.hops]
    failed = [one for one in visits if one.end_state in GONE]
    # Lists are full of dead hosts. Only shops that were expected to answer speak of an outage.
    some_worked = len(failed) < len(visits)
    surprises = sum(one.expected and not (some_worked and _looks_taken_down(one)) for one in failed)
    nothing_answered = all(one.end_state is State.DOWN for one in results)
    outcome = NightOutcome.SOUND
    if failed and (nothing_answered or surprises > len(visits) - len(failed)):
        outcome = NightOutcome.OUTAGE if len(failed) >= SMALLEST_OUTAGE else NightOutcome.DOUBTFUL
    statuses = StatusUpdater(workspace)
    with db.writing():
        nights.set_outcome(db, night_id, outcome)
        statuses.refresh(one.shop_id for one in results if one.end_state in GONE)
    problems = [
        f"{one.landing}: {one.end_reason}; its capture is kept"
        for one in visits
        if one.end_state is State.UNREAD
    ]
    if outcome is NightOutcome.OUTAGE:
        problems.append(
            f"{len(failed)} of {len(visits)} visits failed, which points at our own connection or "
            "proxy: no shop is reported as down for it"
        )
    return problems


def _looks_taken_down(result: NightResult) -> bool:
    """One notice can end most shops at once. A hold, or a page in a shop's place, is no outage."""
    answered = result.end_state is not State.DOWN
    return result.fate == Fate.SUSPENDED or bool(result.fate and answered)


def _suspicion(db: Database, statuses: StatusUpdater, plan: Sequence[PlannedVisit]) -> Suspicion:
    cleared = (ShopFilter(verdict=one) for one in (Verdict.LEGITIMATE, Verdict.REMOVED))
    accused = (ShopFilter(suspect=True), ShopFilter(in_program=True))
    return Suspicion(
        tuple(statuses.brands),
        statuses.model,
        statuses.threshold,
        listed=frozenset(one.target.url for one in plan if one.origin > Origin.SEARCH),
        suspects=frozenset(name for wanted in accused for name in shop_names(db, wanted)),
        cleared=frozenset(name for wanted in cleared for name in shop_names(db, wanted)),
    )


def _without_faults(results: Iterable[Result], faults: dict[str, str]) -> Iterator[Result]:
    for visit, features in results:
        if visit.fault:
            faults[visit.target.url] = visit.fault
        else:
            yield visit, features


def _save_files(workspace: Workspace, capture: Capture, extracted: Features) -> SavedCapture:
    if extracted.state is State.UNREAD:
        return save_unread(workspace.files, capture, extracted.reason)
    try:
        features = add_lookups(extracted, capture)
    except Exception as error:
        return save_unread(workspace.files, capture, our_failure(cause_of_error(error)))
    if features.state is not State.LIVE:
        log.info("%s is %s: %s", shop_name(capture.url), features.state, features.reason)
    saved = captures.save_files(workspace.files, capture, extracted, features)
    saved.warn_of_unread_parts()
    return saved


def _record(
    db: Database, night_id: int, planned: PlannedVisit, visit: Visit, saved: SavedCapture | None
) -> int:
    """Store a visit, and return the ID of the capture that shows what it found."""
    url, origin = planned.target.url, planned.origin
    if not (saved and visit.capture):
        capture_id = watches.watched_capture(db, url)
        captures.add_unchanged(db, night_id, capture_id, visit.at, planned.hits, origin)
        watches.note_check(db, url, visit.at)
        return capture_id
    site = shop_name(url)
    was_live = count_shops(db, ShopFilter(names=[site], state=State.LIVE))
    capture_id = captures.add_capture(db, night_id, saved, origin)
    # One failure must not make us forget what the site showed, and where it led.
    keeps_watch = (
        visit.capture.failure and not saved.chain and watches.note_check(db, url, visit.at)
    )
    if not (planned.follow_up or keeps_watch):
        fingerprint = "" if saved.features.state is State.UNREAD else visit.capture.fingerprint
        watches.watch(db, url, capture_id, fingerprint, visit.at, visit.target.locale)
    if was_live and site in saved.chain and not is_home(url):
        # Only its home page tells a shop that has moved from a site that has been hacked.
        home = Target(urljoin(saved.chain[site], "/"), locale=visit.target.locale)
        nights.add_to_plan(db, night_id, [PlannedVisit(home, origin, follow_up=True)])
    return capture_id
