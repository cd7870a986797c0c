"""Chooses a night's visits and their order: new sites first, then those longest unvisited."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from shoptrace.basics.clock import days_ago
from shoptrace.basics.hosts import page_of, shop_name
from shoptrace.basics.progress import log
from shoptrace.records import Brand, Hit, State, Target
from shoptrace.settings.night import NightSettings
from shoptrace.tracking.shop_status import LONG_GONE
from shoptrace.workspace.database import Database
from shoptrace.workspace.nights import PlannedVisit, unvisited
from shoptrace.workspace.shops import Origin
from shoptrace.workspace.takedowns import shops_to_check
from shoptrace.workspace.watches import Watch, load_watches, unwatched_landings

URLS_PER_SITE = 5


def plan_visits(
    db: Database,
    settings: NightSettings,
    brands: Sequence[Brand],
    hits: Iterable[Hit],
    urls: Iterable[str],
) -> list[PlannedVisit]:
    watches = load_watches(db, new_since=days_ago(LONG_GONE))
    due = days_ago(settings.render_every_days)
    by_site: dict[str, list[PlannedVisit]] = {}
    for site, listed in _listed(urls).items():
        by_site[site] = [
            PlannedVisit(Target(u), Origin.LIST, follow_up=u != listed[0]) for u in listed
        ]
    for site, found in _hits_by_site(hits).items():
        first, *rest = by_site.get(site) or [_for_hits(found, watches.get(site))]
        by_site[site] = [replace(first, hits=tuple(found)), *rest]
    official = (PlannedVisit(Target(s), Origin.SEARCH) for b in brands for s in b.official_sites)
    given_up = days_ago(settings.give_up_after_days)
    known = _revisits(watches.values(), due, given_up)
    # A reported shop never rests, and is visited even if it was imported or is behind a doorway.
    reported = (
        PlannedVisit(Target(watches[site].url if site in watches else address), Origin.SEARCH)
        for site, address in shops_to_check(db, given_up).items()
    )
    landings = (PlannedVisit(Target(s), origin) for s, origin in unwatched_landings(db).items())
    for visit in (*unvisited(db), *known, *landings, *reported, *official):
        by_site.setdefault(shop_name(visit.target.url), [visit])

    def last_visit(site: str) -> str:
        return watches[site].visited_at if site in watches else ""

    return [
        _with_fingerprint(visit, watches.get(site), due)
        for site in sorted(by_site, key=last_visit)
        for visit in by_site[site]
    ]


def _listed(urls: Iterable[str]) -> dict[str, list[str]]:
    """The distinct pages that a list names on each site."""
    pages: defaultdict[str, dict[str, str]] = defaultdict(dict)
    for url in urls:
        pages[shop_name(url)].setdefault(page_of(url), url)
    if left_out := sum(max(0, len(site) - URLS_PER_SITE) for site in pages.values()):
        log.warning("%d URLs are left out: a site gets %d visits a night", left_out, URLS_PER_SITE)
    return {site: list(found.values())[:URLS_PER_SITE] for site, found in pages.items()}


def _hits_by_site(hits: Iterable[Hit]) -> dict[str, list[Hit]]:
    sites = defaultdict(list)
    for hit in sorted(hits, key=lambda hit: (hit.rank, hit.url)):
        sites[shop_name(hit.url)].append(hit)
    return sites


def _for_hits(hits: Sequence[Hit], watch: Watch | None) -> PlannedVisit:
    """Keep to a known URL while it works, so that the site can be checked cheaply.

    But a site that seemed honest may have been hacked, if searches now name other pages of it.
    """
    if watch and watch.state in (State.LIVE, State.REDIRECT):
        still_named = page_of(watch.url) in {page_of(hit.url) for hit in hits}
        if still_named or watch.matters:
            return PlannedVisit(Target(watch.url), Origin.SEARCH)
    return PlannedVisit(Target(hits[0].url), Origin.SEARCH)


def _revisits(watches: Iterable[Watch], due: str, given_up: str) -> Iterator[PlannedVisit]:
    for watch in watches:
        dormant = watch.failures >= LONG_GONE or watch.state is State.SEIZED
        resting = dormant and (watch.visited_at > due or watch.last_alive < given_up)
        if watch.matters and not resting:
            yield PlannedVisit(Target(watch.url), watch.origin)


def _with_fingerprint(visit: PlannedVisit, watch: Watch | None, due: str) -> PlannedVisit:
    """A follow-up gets none: the site's first visit of the night may replace what is watched."""
    url = visit.target.url
    fresh = watch and page_of(watch.url) == page_of(url) and watch.rendered_at > due
    fingerprint = watch.fingerprint if watch and fresh and not visit.follow_up else ""
    return replace(visit, target=Target(url, fingerprint, _locale(visit, watch)))


def _locale(visit: PlannedVisit, watch: Watch | None) -> str:
    """That of the best hit. A site keeps its own until only searches elsewhere find it."""
    found = [hit.locale for hit in visit.hits]
    if watch and (watch.locale in found or not found):
        return watch.locale
    return found[0] if found else visit.target.locale
