"""A sweep: one plain request for each name, the browser for a few, the full visit for those kept.

All that is still to do is in the workspace, so a sweep that was stopped goes on where it was.
"""

import math
from collections import Counter, deque
from collections.abc import Iterable, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from glob import glob
from itertools import islice
from pathlib import Path

from shoptrace.analyst.wording import counted
from shoptrace.basics.clock import is_past, now, part_way_to, stamp
from shoptrace.basics.errors import InputError, ShoptraceError
from shoptrace.basics.hosts import domain_and_parents, shop_name
from shoptrace.basics.progress import log, track
from shoptrace.crawler.suspicion import Suspicion
from shoptrace.discovery.feeds import Feed
from shoptrace.lists import line_urls
from shoptrace.night.proxy_answers import WITNESSES
from shoptrace.night.screening.inspecting import Inspector
from shoptrace.night.screening.keeping import KeepRules
from shoptrace.night.screening.outages import MOST_HELD
from shoptrace.night.screening.records import Candidate, NameOutcome, Screened, ScreeningJob
from shoptrace.night.screening.workers import screen_all
from shoptrace.night.visiting import describe_faults, make_visits
from shoptrace.night.workers import visit_all
from shoptrace.records import Capture, Features, State, Target
from shoptrace.tracking.brand_list import follow_brand_list
from shoptrace.workspace import kept_sites, nights, sweep_queue
from shoptrace.workspace.folder import Workspace
from shoptrace.workspace.kept_sites import KeepReason, KeptSite
from shoptrace.workspace.nights import NightKind, PlannedVisit
from shoptrace.workspace.shops import Origin
from shoptrace.workspace.sweep_queue import QueuedName, QueueFilter

# The share of the remaining time that each step may take. The rest is for the full visits.
_TIME_TO_READ, _TIME_TO_ASK, _TIME_TO_RENDER = 0.3, 0.7, 0.5
# A sweep that goes on within this time does not take the names that it has tried for retries.
_FIRST_PAUSE = timedelta(hours=18)
_NAMES_AT_ONCE = 20_000
_ROWS_AT_ONCE = 200
_PROGRESS = 100  # names since the last failure, after which the next is taken for a passing one


@dataclass(frozen=True, slots=True)
class SweepSummary:
    kept: tuple[KeptSite, ...] = ()
    asked: int = 0  # names, those that were due again among them
    known: int = 0  # names that were not asked, because they were seen before
    rendered: int = 0
    waiting: int = 0  # names that a later sweep will ask again, or open in the browser
    left: int = 0  # names that were due, but not asked
    problems: tuple[str, ...] = ()  # work that was left undone

    def __str__(self) -> str:
        return (
            f"Swept {counted(self.asked, 'name')} ({self.known:,} more seen before, "
            f"{self.rendered:,} opened in the browser). Kept {counted(len(self.kept), 'site')}. "
            f"Waiting for a later sweep: {self.waiting:,}."
        )


def sweep(
    workspace: Workspace,
    names: Iterable[str],
    *,
    source: str,
    night_id: int | None = None,
    deadline: datetime | None = None,
    scheduler: str = "",
    again: bool = False,
    like: str = "",
) -> SweepSummary:
    """Sweep these domains and URLs and no others. The caller holds the lock, and clusters.

    `source` is recorded with the kept sites. `again` also asks the names that were seen before.
    `like` names a shop whose copies are kept even if it is in no program.
    """
    run = Sweep(workspace, night_id or NightKind.MATCH, deadline, scheduler, like)
    run.add_names(names, source, again=again)
    return run.finish(QueueFilter(sweep_queue.seconds_now(), [source]))


class Sweep:
    """Takes names, and then works through the queue. A failure of our proxy or resolver raises
    `ShoptraceError`, and the names stay in the queue."""

    def __init__(
        self,
        workspace: Workspace,
        night: int | NightKind,
        deadline: datetime | None,
        scheduler: str,
        like: str = "",
    ) -> None:
        """`night` is the ID of the one under way, or the kind to begin for the full visits."""
        follow_brand_list(workspace)
        self._workspace, self._db = workspace, workspace.db
        self._settings = workspace.settings.sweep
        self._night, self._deadline, self._scheduler = night, deadline, scheduler
        self._rules = KeepRules(workspace, like)
        watchlist = self._rules.watchlist
        if not (watchlist.marks or watchlist.values or watchlist.brands):
            raise ShoptraceError(
                "a sweep looks for known programs and watched brands, and the workspace has "
                "neither; first `shoptrace run` or `shoptrace import`, or fill in brands.csv"
            )
        self._sources: list[str] = []
        self._kept: dict[str, KeptSite] = {}  # by site
        self._taken: set[str] = set()  # domains with a suspect; read for the first wildcard
        self._problems: list[str] = []
        self._faults: dict[str, str] = {}
        self._counts: Counter[str] = Counter()
        if lost := sweep_queue.forget_older_than(self._db, self._settings.remember_days):
            log.warning("%s waited too long for a sweep, and are given up", counted(lost, "name"))

    def add_names(self, names: Iterable[str], source: str, *, again: bool = False) -> None:
        """They are read like the lines of a list."""
        if isinstance(names, str):
            raise InputError("give the names as a list, or a file as a Path")

        def urls(line: str) -> list[str]:
            found, causes = line_urls(line.strip(), "") if line.strip() else ([], [])
            self._problems += (f"{source}: {cause}" for cause in causes)
            return found

        self._enqueue((url for line in names for url in urls(line)), source, again)

    def add_feed(self, path: Path, *, again: bool = False) -> None:
        feed = Feed(path)
        self._enqueue(feed, path.name, again)
        self._problems += feed.problems

    def add_feeds(self, patterns: Sequence[str]) -> None:
        """The files that patterns name, from the workspace's folder. A bad one is a problem."""
        for pattern in patterns:
            folder = self._workspace.path
            if not (names := glob(str(Path(pattern).expanduser()), root_dir=folder)):  # noqa: PTH207
                self._problems.append(f"no feed is at {folder / pattern}")
            for name in sorted(names):
                try:
                    self.add_feed(folder / name)
                except InputError as error:
                    self._problems.append(str(error))

    def finish_feeds(self, *, with_backlog: bool = False) -> SweepSummary:
        """The names that were added, the retries that are due, and what other feeds left over."""
        at = sweep_queue.seconds_now()
        own = QueueFilter(at, self._sources, with_retries=True)
        summary = self.finish(own, *[QueueFilter(at)] * with_backlog)
        if not summary.left:
            sweep_queue.release_first_retries(self._db)
        return summary

    def finish(self, *parts: QueueFilter) -> SweepSummary:
        """Each part of the queue includes those before it."""
        stop = part_way_to(self._deadline, _TIME_TO_ASK)
        is_connected = all(self._ask(part, stop) for part in parts)
        if is_connected:
            self._render(parts[-1])
        self._visit_kept()
        if left := sweep_queue.count_due(self._db, parts[-1]):
            cause = "time ran out"
            if not is_connected:
                cause = "no site answered, which may be the fault of our connection or proxy"
            self._problems.append(f"{cause}: {counted(left, 'name')} left for the next sweep")
        return SweepSummary(
            tuple(self._kept.values()),
            waiting=sweep_queue.count_waiting(self._db),
            left=left,
            problems=(*self._problems, *describe_faults(self._faults)),
            **self._counts,
        )

    def _enqueue(self, names: Iterable[str], source: str, again: bool) -> None:
        self._sources.append(source)
        queued = (QueuedName.of(name, source) for name in track(names, f"Reading {source}"))
        stop = part_way_to(self._deadline, _TIME_TO_READ)
        while some := list(islice(queued, _NAMES_AT_ONCE)):
            self._workspace.check_free_disk()
            self._counts["known"] += sweep_queue.enqueue(self._db, some, again=again)
            if is_past(stop) and next(queued, None):
                self._problems.append(f"time ran out before {source} was read to its end")
                return

    def _ask(self, part: QueueFilter, stop: datetime | None) -> bool:
        """Make the plain requests. False if our connection seems to have failed."""
        while True:
            before = self._counts["asked"]
            try:
                return self._ask_once(part, stop)
            except ShoptraceError as error:  # a short outage must not end hours of work
                if self._counts["asked"] - before < _PROGRESS:
                    raise
                log.warning("%s Trying again.", error)

    def _ask_once(self, part: QueueFilter, stop: datetime | None) -> bool:
        db, unproven = self._db, 0
        if not (count := sweep_queue.count_due(db, part)):
            return True
        earlier, witnesses = sweep_queue.load_witnesses(db), deque[str](maxlen=WITNESSES)
        job = ScreeningJob(self._workspace.settings, self._rules.watchlist, tuple(earlier))
        names = sweep_queue.due_names(db, part)
        results = screen_all(names, count, job, scheduler=self._scheduler, deadline=stop)

        def stored(some: Sequence[Screened]) -> Sequence[Screened]:
            witnesses.extend(one.witness for one in some if one.witness)
            self._workspace.check_free_disk()
            self._store([one for one in some if one.outcome is not NameOutcome.UNPROVEN])
            if witnesses:
                sweep_queue.save_witnesses(db, witnesses)
            return some

        with closing(results):
            for one in track((one for some in results for one in stored(some)), "Sweeping", count):
                unproven += one.outcome is NameOutcome.UNPROVEN
                if unproven >= MOST_HELD:
                    break
        return not unproven

    def _store(self, results: Sequence[Screened], counter: str = "asked") -> None:
        for start in range(0, len(results), _ROWS_AT_ONCE):
            some = results[start : start + _ROWS_AT_ONCE]
            kept = [
                self._rules.keep(x.name.name, x.candidate) if x.candidate else None for x in some
            ]
            with self._db.writing():
                for one, site in zip(some, kept, strict=True):
                    self._store_one(one, site)
        self._counts.update(
            "known" if x.outcome is NameOutcome.SKIPPED else counter for x in results
        )

    def _store_one(self, one: Screened, kept: KeptSite | None) -> None:
        db, name, pauses = self._db, one.name, self._settings.retry_days
        if one.fault:
            self._faults[name.name] = one.fault
        if one.wildcard:
            sweep_queue.settle(db, name.wildcard)
        if kept and one.wildcard and not self._taken:
            self._taken = kept_sites.domains_of_suspects(db)
        is_twin = one.wildcard in self._taken
        if kept and not is_twin and kept.site not in self._kept:
            self._kept[kept.site] = replace(kept, source=name.source, at=stamp(now()))
            kept_sites.add_kept(db, self._kept[kept.site])
            if self._taken:
                self._taken.update(*map(domain_and_parents, (kept.site, kept.shop)))
        if kept or one.outcome in (NameOutcome.SEEN, NameOutcome.SKIPPED):
            sweep_queue.settle(db, name)
        elif one.outcome is NameOutcome.NEEDS_BROWSER:
            sweep_queue.leave_to_browser(db, name, first=one.promising)
        elif not name.tries:
            sweep_queue.postpone(db, name, _FIRST_PAUSE)
        elif one.promising and name.tries <= len(pauses):
            sweep_queue.postpone(db, name, timedelta(days=pauses[name.tries - 1]))
        else:
            sweep_queue.settle(db, name)

    def _render(self, part: QueueFilter) -> None:
        """Open script shells and likely doorways. Nothing is stored of those that are not kept."""
        names = sweep_queue.due_for_browser(self._db, part, self._settings.browser_visits)
        if not (by_url := {one.name: one for one in names}):
            return
        inspector = Inspector(self._rules.watchlist)
        visits = visit_all(
            list(map(Target, by_url)),
            self._workspace.settings,
            scheduler=self._scheduler,
            deadline=part_way_to(self._deadline, _TIME_TO_RENDER),
            suspicion=Suspicion(threshold=math.inf),  # none gets the deeper visit yet
        )
        with closing(visits):
            for visit, features in track(visits, "Opening sites in the browser", len(by_url)):
                if visit.capture and features:
                    name = by_url[visit.target.url]
                    self._store([_rendered(name, visit.capture, features, inspector)], "rendered")
                else:
                    self._faults[visit.target.url] = visit.fault

    def _visit_kept(self) -> None:
        """A shop is visited at its own address, so that a site which leads there is no suspect."""
        db = self._db
        if not (kept := kept_sites.unvisited_kept(db)):
            return
        self._kept |= {one.site: one for one in kept}  # an interrupted sweep's too
        shops = {one.shop: one.url for one in kept if one.reason is not KeepReason.DOORWAY}
        plan = [PlannedVisit(Target(url), Origin.SWEEP) for url in shops.values()]
        doorways = (one.name for one in kept if one.site not in shops)
        plan += (PlannedVisit(Target(name), Origin.SEARCH) for name in doorways)
        night_id = self._night_id()
        nights.add_to_plan(db, night_id, plan)
        self._faults |= make_visits(
            self._workspace, night_id, plan, scheduler=self._scheduler, deadline=self._deadline
        )
        if self._night is NightKind.MATCH:
            nights.finish_night(db, night_id)
        failed = set(map(shop_name, self._faults))
        if left := sum(failed.isdisjoint((x.site, x.shop)) for x in kept_sites.unvisited_kept(db)):
            self._problems.append(f"time ran out with {counted(left, 'kept site')} not visited")

    def _night_id(self) -> int:
        if isinstance(self._night, int):
            return self._night
        resumed = nights.unfinished_sweep(self._db) if self._night is NightKind.SWEEP else None
        return resumed or nights.begin_night(self._db, self._night)


def _rendered(
    name: QueuedName, capture: Capture, features: Features, inspector: Inspector
) -> Screened:
    if features.state is not State.LIVE:
        fault = features.reason if features.state is State.UNREAD else ""
        return Screened(name, NameOutcome.EMPTY, inspector.is_promising(name.name), fault=fault)
    programs = frozenset().union(*(inspector.hints(x).programs for x in capture.pages.values()))
    return Screened(name, NameOutcome.SEEN, candidate=Candidate(capture.url, features, programs))
