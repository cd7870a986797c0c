"""One night: discover, capture, extract, pivot, sweep, link, cluster, track.

The search engines and the crawler are imported where they are used, so that clustering what is
stored does not wait for them to load.
"""

import hashlib
import os
import time
from collections.abc import Iterable, Sequence
from dataclasses import replace
from datetime import datetime, timedelta
from pathlib import Path
from typing import TYPE_CHECKING

from shoptrace.analyst.outlines import prepare_outlines
from shoptrace.basics.clock import is_past, now, part_way_to
from shoptrace.basics.errors import InputError, ShoptraceError
from shoptrace.basics.progress import log
from shoptrace.night.planning import plan_visits
from shoptrace.night.request import no_brands, read_request
from shoptrace.night.summary import NightSummary, announce, failure_announced, summarise
from shoptrace.records import Brand, Hit
from shoptrace.tracking.brand_list import follow_brand_list
from shoptrace.tracking.importing import extract_outdated
from shoptrace.tracking.regrouping import cluster_shops, link_shops, track_programs
from shoptrace.workspace import nights
from shoptrace.workspace.attachments import erase_detached
from shoptrace.workspace.brands import load_brands
from shoptrace.workspace.feature_cache import outdated_captures
from shoptrace.workspace.folder import Workspace
from shoptrace.workspace.kept_sites import unvisited_kept
from shoptrace.workspace.runs import Clustering, latest_clustering
from shoptrace.workspace.shops import count_shops
from shoptrace.workspace.status import is_imported_since_clustering
from shoptrace.workspace.sweep_queue import count_waiting
from shoptrace.workspace.timestamps import stamp_night

if TYPE_CHECKING:
    from shoptrace.night.pivoting import PivotSummary
    from shoptrace.night.sweeping import SweepSummary


def run_night(
    workspace: Workspace,
    brands: Sequence[Brand] = (),
    urls: Sequence[str] = (),
    *,
    max_duration: timedelta | None = None,
    scheduler: str = "",
    skipped: Sequence[str] = (),
) -> NightSummary:
    """Search for `brands`, visit the hits, `urls` and the known shops, and update the programs.

    Without brands or URLs, it searches for those of the workspace's own list.
    A night that was interrupted goes on where it stopped when it is asked for again.
    `skipped` names the lines of a list that could not be read; they count as work left undone.
    """
    db = workspace.db
    deadline = _end_of_visits(workspace, max_duration)
    with failure_announced(workspace), workspace.exclusively("run"):
        workspace.check_free_disk()
        brands, urls, unread = read_request(workspace, brands, urls)
        night_id = _discover(workspace, brands, urls, deadline)
        nights.add_problems(db, night_id, [*skipped, *unread])
        _capture_and_extract(workspace, night_id, scheduler, deadline)
        if brands or not urls:
            from shoptrace.night.pivoting import pivot_open_cases

            problems = pivot_open_cases(workspace, night_id, scheduler, deadline)
            nights.add_problems(db, night_id, problems)
            nights.add_problems(db, night_id, _sweep(workspace, night_id, scheduler, deadline))
        nights.add_problems(db, night_id, stamp_night(workspace))
        started = time.monotonic()
        nights.add_problems(db, night_id, _link_cluster_and_track(workspace))
        nights.save_seconds_to_cluster(db, time.monotonic() - started)
        nights.finish_night(db, night_id)
        erase_detached(workspace)
    summary = summarise(workspace, night_id)
    return replace(summary, problems=(*summary.problems, *announce(workspace, summary)))


def sweep_feed(
    workspace: Workspace,
    feed: str | os.PathLike[str] | Iterable[str],
    *,
    source: str = "a list",
    again: bool = False,
    max_duration: timedelta | None = None,
    scheduler: str = "",
) -> "SweepSummary":
    """Sweep a file or some names, capture the sites that are kept, and update the programs.

    Kept sites record the name of the file, or else `source`.
    `again` also asks the names that earlier sweeps have seen.
    """
    from shoptrace.night.sweeping import Sweep

    db = workspace.db
    deadline = _end_of_visits(workspace, max_duration)
    with workspace.exclusively("sweep"):
        problems = _learn_programs(workspace)
        sweep = Sweep(workspace, nights.NightKind.SWEEP, deadline, scheduler)
        if isinstance(feed, str | os.PathLike):
            sweep.add_feed(Path(feed), again=again)
        else:
            sweep.add_names(feed, source, again=again)
        summary = sweep.finish_feeds()
        if night_id := nights.unfinished_sweep(db):
            problems += [*stamp_night(workspace), *_link_cluster_and_track(workspace)]
            nights.finish_night(db, night_id)
    return replace(summary, problems=(*summary.problems, *problems))


def run_pivot(workspace: Workspace, subject: str) -> "PivotSummary":
    """Make the queries for a program or a shop, sweep the results, and update the programs."""
    from shoptrace.analyst.pivot_queries import plan_pivot
    from shoptrace.night.pivoting import run_plan

    follow_brand_list(workspace)
    with workspace.exclusively("pivot"):
        problems = _learn_programs(workspace)
        summary = run_plan(workspace, plan_pivot(workspace, subject))
        if summary.kept:
            problems += _link_cluster_and_track(workspace)
    return replace(summary, problems=(*summary.problems, *problems))


def cluster_workspace(workspace: Workspace) -> Clustering:
    """The second half of a night: link and group all suspects, and update the lasting programs."""
    with workspace.exclusively("cluster"):
        require_shops(workspace)
        problems = _link_cluster_and_track(workspace)
        return replace(latest_clustering(workspace.db), problems=tuple(problems))


def require_shops(workspace: Workspace) -> None:
    if not count_shops(workspace.db):
        raise ShoptraceError(
            "no shops are stored", hint="first `shoptrace run` or `shoptrace import`"
        )


def _discover(
    workspace: Workspace, brands: Sequence[Brand], urls: Sequence[str], deadline: datetime | None
) -> int:
    """Search, and store what is to be visited. Returns the ID of the night."""
    from shoptrace.discovery import discover
    from shoptrace.night.pivoting import has_nightly_pivots

    db = workspace.db
    request = hashlib.sha256(repr((list(brands), list(urls))).encode()).hexdigest()
    if night_id := nights.interrupted_night(db, request):
        log.info("Resuming the night that began at %s", nights.get_night(db, night_id).started_at)
        return night_id
    hits: Sequence[Hit] = ()
    problems: Sequence[str] = ()
    if brands:
        found = discover(brands, workspace.settings, deadline=part_way_to(deadline, 0.5))
        hits, problems = found.hits, found.problems
        log.info("The searches gave %d hits", len(hits))
    plan = plan_visits(db, workspace.settings.night, load_brands(db), hits, urls)
    if not (brands or plan or workspace.settings.sweep.feeds or has_nightly_pivots(workspace)):
        raise InputError(no_brands(workspace))
    with db.writing():
        night_id = nights.begin_night(db, nights.NightKind.RUN, request)
        nights.add_problems(db, night_id, problems)
        nights.replace_plan(db, night_id, plan)
    return night_id


def _capture_and_extract(
    workspace: Workspace, night_id: int, scheduler: str, deadline: datetime | None
) -> None:
    """The two stages run together: the worker that captures a site extracts its features."""
    from shoptrace.crawler.lookups import LookupTally
    from shoptrace.night.visiting import describe_faults, make_visits, weigh_failures

    db, lookups = workspace.db, LookupTally()
    faults: dict[str, str] = {}

    def untried() -> list[nights.PlannedVisit]:
        return [one for one in nights.unvisited(db, night_id) if one.target.url not in faults]

    for _ in ("the plan", "its follow-ups"):
        if not is_past(deadline):
            faults |= make_visits(
                workspace,
                night_id,
                untried(),
                scheduler=scheduler,
                deadline=deadline,
                tally=lookups,
            )
    problems = [*describe_faults(faults), *weigh_failures(workspace, night_id), *lookups.problems()]
    if left := len(untried()):
        problems.append(f"time ran out with {left:,} sites not visited; they come first next night")
    nights.add_problems(db, night_id, problems)


def _sweep(
    workspace: Workspace, night_id: int, scheduler: str, deadline: datetime | None
) -> list[str]:
    """Sweep the feeds of the settings, and the names that wait. Returns the problems."""
    patterns = workspace.settings.sweep.feeds
    if not (patterns or count_waiting(workspace.db) or unvisited_kept(workspace.db)):
        return []
    from shoptrace.night.sweeping import Sweep

    problems = _learn_programs(workspace)
    try:
        sweep = Sweep(workspace, night_id, deadline, scheduler)
        sweep.add_feeds(patterns)
        summary = sweep.finish_feeds(with_backlog=True)
    except ShoptraceError as error:  # the night's captures are clustered all the same
        return [*problems, f"the sweep failed: {error}"]
    log.info("%s", summary)
    return [*problems, *summary.problems]


def _learn_programs(workspace: Workspace) -> list[str]:
    """A sweep looks for the last clustering's programs, so an import or upgrade needs one."""
    db = workspace.db
    is_outdated = is_imported_since_clustering(db) or outdated_captures(db)
    return _link_cluster_and_track(workspace) if is_outdated and count_shops(db) else []


def _link_cluster_and_track(workspace: Workspace) -> list[str]:
    """Returns the problems."""
    problems = extract_outdated(workspace)  # features of different versions cannot be compared
    with workspace.db.reading():
        linked = link_shops(workspace)
        clustered = cluster_shops(workspace, linked)
    track_programs(workspace, clustered)
    prepare_outlines(workspace.db)
    return problems


def _end_of_visits(workspace: Workspace, max_duration: timedelta | None) -> datetime | None:
    """It leaves the time that the clustering will take, judging by the last one."""
    if max_duration is None:
        return None
    seconds = 5 + 1.5 * nights.seconds_to_cluster(workspace.db)
    return now() + max_duration - min(timedelta(seconds=seconds), max_duration / 3)
