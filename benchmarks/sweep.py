"""What a sweep finds, what a name costs, and its memory. Linux only.

    python -m benchmarks.sweep DATA [recall] [cost] [memory]

DATA holds the dataset folders `shop-links`, `storefronts` and `other-sites`.
"""

import argparse
import gzip
import random
import statistics
import threading
from collections import Counter
from collections.abc import Iterable
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil

from benchmarks.crawl import measure, night
from benchmarks.crawl_memory import megabytes
from benchmarks.real_sites import (
    PLUGIN,
    SCRIPT,
    campaign_in,
    read_captures,
    read_labels,
    write_dataset,
)
from benchmarks.sweep_web import Trouble, page_of_urls, serving
from shoptrace import Workspace, cluster_workspace, import_captures
from shoptrace.basics.hosts import shop_name
from shoptrace.lists import read_brands
from shoptrace.night.sweeping import Sweep, SweepSummary
from shoptrace.records import Capture, Page, PageKind, Target
from shoptrace.settings import Settings
from shoptrace.settings.network import NetworkSettings
from shoptrace.settings.sweep import SweepSettings
from shoptrace.workspace import sweep_queue
from shoptrace.workspace.brands import save_brands
from shoptrace.workspace.nights import NightKind

_KNOWN = 30  # shops of each campaign
_BRANDS = Path(__file__).parent / "labels" / "watched-brands.csv"
_PARTS = 5


class SweepWithoutVisits(Sweep):
    """Real pages are never opened in a browser, and the full visit does not decide what is kept."""

    def _visit_kept(self) -> None:
        pass


def swept(
    folder: Path, names: Iterable[str], network: NetworkSettings, seconds: float = 10
) -> tuple[SweepSummary, int]:
    """With the number of names that wait for the browser."""
    options = SweepSettings(browser_visits=0, names_per_second=1e6, answer_seconds=seconds)
    with Workspace(folder) as workspace:
        workspace.settings = Settings(network=network, sweep=options)
        run = SweepWithoutVisits(workspace, NightKind.SWEEP, None, "")
        run.add_names(names, "feed")
        summary = run.finish_feeds()
        part = sweep_queue.QueueFilter(sweep_queue.seconds_now())
        return summary, sweep_queue.count_due(workspace.db, part, browser=True)


def learn(folder: Path, data: Path, seed: int) -> dict[str, tuple[str, bytes]]:
    """Fill a workspace. Returns the campaign and the page of each site that it does not know."""
    verdicts = read_labels(data / "shop-links" / "verdicts.csv")
    captures = {shop_name(one.url): one for one in read_captures(data / "shop-links")}
    sites = {
        name: (campaign_in(one.resources) or verdicts[name], page_of_urls(one))
        for name, one in captures.items()
    }
    known = []
    for mark in (SCRIPT, PLUGIN):
        members = [name for name, (campaign, _) in sites.items() if campaign == mark]
        for name in random.Random(seed).sample(members, _KNOWN):
            page = Page(f"https://{name}/", raw=sites.pop(name)[1])
            known.append(Capture(page.url, pages={PageKind.HOME: page}))
    with Workspace(folder, create=True) as workspace:
        save_brands(workspace.db, read_brands(_BRANDS))
        import_captures(workspace, write_dataset(folder / "known", known))
        cluster_workspace(workspace)
    return sites


def recall(folder: Path, data: Path, options: argparse.Namespace) -> None:
    sites = learn(folder, data, options.seed)
    pages = {name: gzip.compress(page, 1) for name, (_, page) in sites.items()}
    with serving(lambda host: pages.get(host, Trouble.NO_NAME)) as network:
        summary, shells = swept(folder, list(sites), network)
    print(summary, f"For the browser: {shells}.", *summary.problems)
    for campaign, size in Counter(campaign for campaign, _ in sites.values()).items():
        kept = [one for one in summary.kept if sites[one.name][0] == campaign]
        reasons = dict(Counter(one.reason.value for one in kept))
        print(f"{campaign:<22} {len(kept):>3} of {size:>3} {len(kept) / size:6.1%}  {reasons}")


def cost(folder: Path, data: Path, options: argparse.Namespace) -> None:
    from benchmarks import crawl_web, sweep_peer
    from shoptrace.demo.server import WebServer

    learn(folder, data, options.seed)
    captures = [one for x in ("storefronts", "other-sites") for one in read_captures(data / x)]
    pages = [next(iter(capture.pages.values())).html for capture in captures]
    random.Random(options.seed).shuffle(pages)
    print(f"{len(pages)} real pages of {statistics.mean(map(len, pages)) / 1000:.0f} KB on average")
    packed = [gzip.compress(page, 1) for page in pages]
    names = [f"n{number}.example" for number in range(options.rounds * len(pages))]
    by_name = {name: packed[number % len(pages)] for number, name in enumerate(names)}
    with serving(lambda host: by_name.get(host, Trouble.NO_NAME)) as network:
        _, our_start = measure(partial(swept, folder, names[:1], network))
        (summary, shells), ours = measure(partial(swept, folder, names[1:], network))
        some = names[: options.peer_names]
        _, start = measure(partial(sweep_peer.crawl, [], network.connect_to[443]))
        hashed, peer = measure(partial(sweep_peer.crawl, some, network.connect_to[443]))
    print(summary, f"For the browser: {shells}.", *summary.problems)
    each = (ours.cpu - our_start.cpu) / (summary.asked - 1)
    print(f"{'sweep':<24} {1000 * each:7.1f} CPU ms a name, and {our_start.cpu:.1f} s to start")
    print(f"Scrapy takes {start.cpu:.1f} s to start")
    costs = {"Scrapy": (peer.cpu - start.cpu) / hashed}
    for kind in (crawl_web.Kind.RETAILER, crawl_web.Kind.FAKE) if options.captures else ():
        shops = [crawl_web.Shop(n, light=False, kind=kind) for n in range(options.captures)]
        with WebServer(crawl_web.sites(shops)) as web:
            targets, settings = [Target(one.hit) for one in shops], Settings(network=web.network)
            saved, full = measure(partial(night, targets, settings, crawl_web.BRAND))
        costs[f"full capture, {kind.name.lower()}"] = full.cpu / len(saved)
    for name, seconds in costs.items():
        print(
            f"{name:<24} {1000 * seconds:7.1f} CPU ms a name, {seconds / each:5.1f} times as much"
        )
    print(f"By CPU time, two cores sweep {2 * 86_400 / each / 1e6:.0f} million such names a day")


def memory(folder: Path, data: Path, options: argparse.Namespace) -> None:
    learn(folder, data, options.seed)
    page = gzip.compress(b"".join(b'<a href="/note/%d">A note</a>' % n for n in range(100)))
    kinds: list[bytes | Trouble] = [Trouble.NO_NAME, Trouble.SILENT, page, page, page, page]
    (feed := folder / "feed").write_text("".join(f"n{n}.example\n" for n in range(options.names)))
    me, done, samples = psutil.Process(), threading.Event(), list[tuple[float, float]]()
    with serving(lambda host: kinds[int(host[1:-8] or 0) % len(kinds)]) as network:
        others = set(me.children())

        def watch() -> None:
            while not done.wait(2):
                if workers := [one for one in me.children() if one not in others]:
                    samples.append((megabytes([me]), megabytes(workers)))

        threading.Thread(target=watch, daemon=True).start()
        with feed.open() as lines:
            summary, _ = swept(folder, lines, network, options.answer_seconds)
        done.set()
    print(summary, *summary.problems)
    for part in range(_PARTS):
        some = samples[part * len(samples) // _PARTS : (part + 1) * len(samples) // _PARTS]
        ours, theirs = map(statistics.median, zip(*some, strict=True))
        print(f"fifth {part + 1}: coordinator {ours:.0f} MB, workers {theirs:.0f} MB")


def main() -> None:
    parts = {work.__name__: work for work in (recall, cost, memory)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("parts", nargs="*", default=list(parts))
    parser.add_argument("--seed", type=int, default=0, help="chooses the known shops")
    parser.add_argument("--rounds", type=int, default=3, help="names for each real page")
    parser.add_argument("--peer-names", type=int, default=200)
    parser.add_argument("--captures", type=int, default=10, help="of each kind")
    parser.add_argument("--names", type=int, default=100_000, help="for the memory")
    parser.add_argument("--answer-seconds", type=float, default=10)
    options = parser.parse_args()
    for part in options.parts:
        with TemporaryDirectory() as folder:
            parts[part](Path(folder), options.data, options)


if __name__ == "__main__":
    main()
