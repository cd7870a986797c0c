"""A night's bookkeeping as the history grows: python -m benchmarks.years

No site is fetched and no page is parsed while the clock runs. Each shop is rendered once a week
and found unchanged on the other nights. Only the timed week, and the night before it, work
out statuses; the earlier nights just store their visits. `--mixed` adds what can make a long
history costly: product pages, listed sites that have died, and doorways that were cleaned.
"""

import argparse
import hashlib
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from datetime import datetime, timedelta
from pathlib import Path
from tempfile import TemporaryDirectory

from shoptrace.basics.clock import now
from shoptrace.features.extract import extract
from shoptrace.night.planning import plan_visits
from shoptrace.night.summary import summarise
from shoptrace.night.visiting import weigh_failures
from shoptrace.pipeline import cluster_workspace
from shoptrace.records import Capture, Hop, Page, PageKind, ProductCapture, State
from shoptrace.tracking.acting import log_action
from shoptrace.tracking.deciding import Proposal, decide
from shoptrace.tracking.shop_status import StatusUpdater
from shoptrace.workspace import captures, nights, sql, watches
from shoptrace.workspace.decisions import DecisionKind
from shoptrace.workspace.folder import Workspace
from shoptrace.workspace.shops import Origin, Takedown
from shoptrace.workspace.trait_index import index_traits

WEEK = 7
_VISIT_BYTES = """SELECT sum(pgsize - unused) FROM dbstat JOIN sqlite_schema USING (name)
                  WHERE tbl_name IN ('observations', 'packed_visits', 'abridgements')"""


def invented_site(number: int, with_products: bool) -> Capture:
    """One in five does not look fake, and one in ten is reached through a doorway."""
    url, is_fake = f"https://shop{number}.example/", number % 5 > 0
    price = "<del>$1200.00</del> <b>$49.00</b>" if is_fake else "<b>$49.00</b>"
    goods = "".join(
        f'<li class="card{number % 20}"><a href="/product/{item}"><img src="/{item}.jpg">'
        f"Leather bag {item}</a> {price} <button>Add to cart</button></li>"
        for item in range(12)
    )
    bait = "1:1 replica bags, AAA quality, 90% off. Pay by Western Union." if is_fake else ""
    html = f'<title>Shop {number}</title><a href="/cart">Cart</a><p>{bait}</p><ul>{goods}</ul>'
    hops = (Hop(f"https://door{number}.example/page"),) if number % 10 == 3 else ()
    product = "<h1>Leather bag {}</h1><img src=/0.jpg>{}<form><button>Add to cart</button></form>"
    products = tuple(
        ProductCapture(Page(f"{url}product/{item}", product.format(item, price).encode()))
        for item in range(3 * with_products)
    )
    pages = {PageKind.HOME: Page(url, html.encode())}
    return Capture(url, redirects=hops, pages=pages, products=products)


class Years:
    def __init__(
        self, workspace: Workspace, shops: int, first_night: datetime, mixed: bool
    ) -> None:
        self.workspace, self.db, self.first_night = workspace, workspace.db, first_night
        self.seconds = defaultdict[str, float](float)
        self.sites, self.later = {}, {}
        for number in range(shops):
            capture = invented_site(number, mixed)
            url = capture.redirects[0].url if capture.redirects else capture.url
            self.sites[url] = self.later[url] = self.saved(capture)
            if mixed and number % 10 == 7:
                self.later[url] = self.saved(Capture(url, failure="the name does not resolve"))
            elif mixed and capture.redirects:
                own = Page(url, b"<title>Choir</title>" + b"<p>We sing on Mondays.</p>" * 20)
                self.later[url] = self.saved(Capture(url, pages={PageKind.HOME: own}))

    def saved(self, capture: Capture) -> captures.SavedCapture:
        found = extract(capture)
        return captures.save_files(self.workspace.files, capture, found, found)

    @contextmanager
    def timing(self, step: str) -> Iterator[None]:
        started = time.process_time()
        yield
        self.seconds[step] += time.process_time() - started

    def store(self, night: int, day: int, number: int, url: str) -> int:
        at = self.first_night + timedelta(days=day, seconds=number)
        site = self.later[url] if day else self.sites[url]
        if day > 1 and (day + number) % WEEK and site.features.state is State.LIVE:
            capture_id = watches.watched_capture(self.db, url)
            captures.add_unchanged(self.db, night, capture_id, at, (), Origin.LIST)
            watches.note_check(self.db, url, at)
            return capture_id
        manifest = hashlib.sha256(f"{url} {day}".encode()).hexdigest()
        saved = replace(site, at=at, manifest=f"{manifest}.json", content=manifest[:32])
        capture_id = captures.add_capture(self.db, night, saved, Origin.LIST)
        watches.watch(self.db, url, capture_id, "fingerprint", at)
        return capture_id

    def pass_night(self, day: int) -> None:
        with self.db.writing():
            night = nights.begin_night(self.db, nights.NightKind.RUN)
            for number, url in enumerate(self.sites):
                self.store(night, day, number, url)
            nights.set_outcome(self.db, night, nights.NightOutcome.SOUND)
            nights.finish_night(self.db, night)

    def run_night(self, day: int) -> None:
        db, workspace = self.db, self.workspace
        with self.timing("plan"):
            plan_visits(db, workspace.settings.night, (), (), ())
        night, statuses = nights.begin_night(db, nights.NightKind.RUN), StatusUpdater(workspace)
        for number, url in enumerate(self.sites):
            with self.timing("visits"), db.writing():
                capture_id = self.store(night, day, number, url)
                statuses.refresh(captures.shops_on_the_way(db, night, capture_id))
        with self.timing("summary"):
            weigh_failures(workspace, night)
            nights.finish_night(db, night)
            summarise(workspace, night)

    def report_some(self) -> None:
        names = [f"shop{number}.example" for number in range(1, len(self.sites), 4)]
        decide(self.workspace, [Proposal(DecisionKind.FAKE, (n,), "analyst", "") for n in names])
        log_action(self.workspace, *names, outcome=Takedown.REPORTED, author="analyst")


def aged(workspace: Workspace, shops: int, age: int, mixed: bool) -> Years:
    """With all but the last week of its nights."""
    years = Years(workspace, shops, now() - timedelta(days=age), mixed)
    years.run_night(0)
    cluster_workspace(workspace)
    years.report_some()
    for day in range(1, age - WEEK - 1):
        years.pass_night(day)
    index_traits(workspace.db)
    years.seconds.clear()
    years.run_night(age - WEEK - 1)
    print(f"night {age}: catching up takes {1000 * years.seconds['visits'] / shops:.1f} ms a shop")
    years.seconds.clear()
    return years


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--shops", type=int, default=200)
    parser.add_argument("--nights", type=int, nargs="+", default=[21, 730])
    parser.add_argument("--mixed", action="store_true")
    options = parser.parse_args()
    with TemporaryDirectory() as folder, ExitStack() as opened:
        by_age = {}
        for age in options.nights:
            workspace = opened.enter_context(Workspace(Path(folder, str(age)), create=True))
            by_age[age] = aged(workspace, options.shops, age, options.mixed)
        for days_left in range(WEEK, 0, -1):  # in turns, so that other load slows all alike
            for age, years in by_age.items():
                years.run_night(age - days_left)
                with years.timing("cluster"):
                    cluster_workspace(years.workspace)
        for age, years in by_age.items():
            scale = 1000 / WEEK / options.shops
            times = ", ".join(f"{step} {took * scale:.3f}" for step, took in years.seconds.items())
            size = sql.value(years.db, _VISIT_BYTES) / options.shops / 1000
            print(f"night {age}, ms a shop: {times}; {size:.1f} kB of visits a shop")


if __name__ == "__main__":
    main()
