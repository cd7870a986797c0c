"""Makes pivot queries, sweeps what they find, and notes which of them paid."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime

from shoptrace.analyst.pivot_queries import PivotPlan, legitimate_table, plan_pivot
from shoptrace.basics.clock import is_past, part_way_to
from shoptrace.basics.errors import ShoptraceError
from shoptrace.basics.hosts import site_of
from shoptrace.basics.progress import log
from shoptrace.basics.sequences import round_robin
from shoptrace.discovery.engine import Outcome
from shoptrace.discovery.pivots import search_pivots, unavailable_services
from shoptrace.discovery.searching import QueryResult, describe_unfinished
from shoptrace.discovery.skipped import SkippedSites
from shoptrace.night.sweeping import sweep
from shoptrace.records import PivotQuery, PivotService
from shoptrace.workspace.brands import load_brands
from shoptrace.workspace.folder import Workspace
from shoptrace.workspace.kept_sites import KeptSite
from shoptrace.workspace.pivots import open_cases, record_run
from shoptrace.workspace.shops import ShopFilter, shop_names

_LIMITS = (Outcome.OVER_BUDGET, Outcome.OUT_OF_TIME)


@dataclass(frozen=True, slots=True)
class PivotSummary:
    made: int = 0  # queries
    named: int = 0  # the sites in their results that were not stored
    kept: tuple[KeptSite, ...] = ()
    not_made: tuple[str, ...] = ()  # for people: the services that are not set up
    problems: tuple[str, ...] = ()  # work that was left undone

    def __str__(self) -> str:
        return (
            f"Queries made: {self.made:,}. New sites in their results: {self.named:,}. "
            f"Kept: {len(self.kept):,}."
        )


def run_plan(workspace: Workspace, plan: PivotPlan) -> PivotSummary:
    """Make all queries that can be made, resting ones too. The caller holds the workspace."""
    queries = [one.query for one in plan.queries]
    lacking = Counter(one.service for one in queries if one.service in plan.unavailable)
    not_made = tuple(
        f"the queries for {service} ({count}) were not made: {plan.unavailable[service]}"
        for service, count in lacking.items()
    )
    if lacking.total() == len(queries):
        return PivotSummary(problems=not_made)
    results = search_pivots(queries, workspace.settings)
    summary = _sweep_results(workspace, results, f"a pivot on {plan.subject}", like=plan.subject)
    problems = (*describe_unfinished([result for _, result in results]), *summary.problems)
    return replace(summary, not_made=not_made, problems=problems)


def has_nightly_pivots(workspace: Workspace) -> bool:
    settings = workspace.settings
    has_service = len(unavailable_services(settings)) < len(PivotService)
    return settings.pivot.nightly and has_service and bool(open_cases(workspace.db))


def pivot_open_cases(
    workspace: Workspace, night_id: int, scheduler: str = "", deadline: datetime | None = None
) -> list[str]:
    """A night's pivots. Returns the problems; what a limit cuts off merely waits for its turn."""
    if not has_nightly_pivots(workspace):
        return []
    end = part_way_to(deadline, 0.5)  # the rest is for the feeds
    end_of_searching = part_way_to(end, 0.5)
    queries, problems = _due_queries(workspace, end_of_searching)
    if not (results := search_pivots(queries, workspace.settings, end_of_searching)):
        return problems
    failures = describe_unfinished([one for _, one in results if one.outcome not in _LIMITS])
    problems += (f"pivots on {failure}" for failure in failures)
    try:
        summary = _sweep_results(workspace, results, "a pivot", night_id, scheduler, end)
    except ShoptraceError as error:  # the night's captures are clustered all the same
        return [*problems, f"the results of the pivots were not swept: {error}"]
    log.info("Pivoted on the open cases. %s", summary)
    return [*problems, *summary.problems]


def _due_queries(
    workspace: Workspace, deadline: datetime | None
) -> tuple[list[PivotQuery], list[str]]:
    """By their promise, with the cases taking turns among equals; and the problems."""
    table, plans, problems = legitimate_table(workspace.db), [], []
    for case in open_cases(workspace.db):
        if is_past(deadline):
            break
        try:
            plans.append(plan_pivot(workspace, case.label, table).queries)
        except ShoptraceError as error:
            problems.append(f"no pivot on {case.label}: {error}")
    turns = round_robin(plans)
    due = sorted((x for x in turns if not x.past.rests_until), key=lambda x: -x.past.promise)
    return list({(x.query.service, x.query.text): x.query for x in due}.values()), problems


def _sweep_results(
    workspace: Workspace,
    results: Sequence[tuple[PivotQuery, QueryResult]],
    source: str,
    night_id: int | None = None,
    scheduler: str = "",
    deadline: datetime | None = None,
    like: str = "",
) -> PivotSummary:
    db = workspace.db
    official = [site for brand in load_brands(db) for site in brand.official_sites]
    skipped = SkippedSites([*official, *workspace.settings.search.skipped_sites])
    sites: dict[PivotQuery, set[str]] = defaultdict(set)  # of the queries that were answered
    names: dict[str, str] = {}
    for query, result in results:
        if result.urls or result.outcome is Outcome.EMPTY:
            urls = {site_of(url): url for url in reversed(result.urls) if url not in skipped}
            sites[query] |= urls.keys()
            for site, url in reversed(urls.items()):
                # A stranger's scan may hold a link that works once, or acts when it is opened.
                names.setdefault(site, site if query.service is PivotService.URLSCAN else url)
    known = set(shop_names(db, ShopFilter(names=names)))
    new = [name for site, name in names.items() if site not in known]
    summary, is_whole = PivotSummary(len(sites), len(new)), True
    if new:
        swept = sweep(
            workspace,
            new,
            source=source,
            night_id=night_id,
            deadline=deadline,
            scheduler=scheduler,
            again=True,  # a name may have been empty when a feed had it
            like=like,
        )
        summary = replace(summary, kept=tuple(swept.kept), problems=tuple(swept.problems))
        is_whole = not swept.left
    kept = {one.site for one in summary.kept}
    with db.writing():
        for query, its_sites in sites.items():
            # A query is not barren while sites that it named may be unswept.
            if (found := len(its_sites & kept)) or is_whole or its_sites <= known:
                record_run(db, query, found)
    return summary
