"""CPU and wall time of suspects, a first night and a second, beside scrapy-playwright. Linux only.

The web runs in this process and each contender in a child, so only the children's time counts.
"""

import argparse
import ctypes
import multiprocessing
import os
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from functools import partial
from multiprocessing import resource_tracker
from multiprocessing.connection import Connection
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

import psutil

from shoptrace.records import Brand, PageKind, Target
from shoptrace.settings import Settings

if TYPE_CHECKING:
    from benchmarks.crawl_web import Shop

T = TypeVar("T")
_PR_SET_CHILD_SUBREAPER = 36


class Saved(NamedTuple):
    host: str
    pages: int
    fingerprint: str


class Cost(NamedTuple):
    cpu: float
    wall: float


def night(targets: Sequence[Target], settings: Settings, brand: str) -> dict[str, Saved | None]:
    """What was saved for each target; None if it was unchanged."""
    from shoptrace.crawler.suspicion import Suspicion
    from shoptrace.night.workers import visit_all

    found: dict[str, Saved | None] = {}
    for visit, _ in visit_all(targets, settings, suspicion=Suspicion((Brand(brand),))):
        if not (capture := visit.capture):
            found |= {} if visit.fault else {visit.target.url: None}
        elif capture.screenshot or capture.result_screenshot:
            pages = len(capture.pages.keys() - {PageKind.PRODUCT})
            pages += sum(bool(one.screenshot) for one in capture.products)
            found[visit.target.url] = Saved(capture.url.split("/")[2], pages, capture.fingerprint)
    return found


def peer(*arguments: Any, tuned: bool) -> dict[str, int]:
    from benchmarks.crawl_peer import crawl

    return crawl(*arguments, tuned=tuned)


def _answer(work: Callable[[], Any], pipe: Connection) -> None:
    pipe.send(work())


def measure(work: Callable[[], T]) -> tuple[T, Cost]:
    """The result and the seconds of work done in a fresh process and all below it."""
    # Orphaned browser processes then become our children, and their time is counted.
    ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    resource_tracker.ensure_running()
    bystanders = set(psutil.Process().children())
    before, start = os.times(), time.monotonic()
    ours, theirs = multiprocessing.Pipe()
    child = multiprocessing.get_context("spawn").Process(target=_answer, args=(work, theirs))
    child.start()
    theirs.close()
    result = ours.recv()
    child.join()
    wall = time.monotonic() - start
    while orphans := set(psutil.Process().children()) - bystanders:
        with suppress(ChildProcessError):
            os.waitpid(orphans.pop().pid, 0)
    after = os.times()
    cpu = after.children_user + after.children_system
    return result, Cost(cpu - before.children_user - before.children_system, wall)


def report(name: str, right: int, total: int, cost: Cost, ours: Cost) -> None:
    print(
        f"  {name:<26} {right:>4}/{total} right  {cost.cpu / total:6.3f} CPU s a site  "
        f"{cost.cpu / ours.cpu:5.2f}x CPU  {cost.wall:4.0f} s  {cost.wall / ours.wall:5.2f}x wall",
        flush=True,
    )


def compare(shops: Sequence["Shop"], peers: Sequence[str], *, second_night: bool) -> None:
    from benchmarks.crawl_web import BRAND, Kind, sites
    from shoptrace.crawler.proxy.egress import EgressProxy
    from shoptrace.demo.server import WebServer

    def complete(pages: Mapping[str, int]) -> int:
        return sum(pages.get(shop.host) == shop.pages_to_save for shop in shops)

    urls = [shop.hit for shop in shops]
    suspects = {shop.host for shop in shops if shop.kind is Kind.FAKE}
    with WebServer(sites(shops)) as web, EgressProxy(web.network) as peers_proxy:
        settings = Settings(network=web.network)
        first, ours = measure(partial(night, [*map(Target, urls)], settings, BRAND))
        right = complete({one.host: one.pages for one in first.values() if one})
        report("shoptrace", right, len(shops), ours, ours)
        for name in peers:
            work = partial(peer, urls, suspects, settings, peers_proxy.url, tuned=name == "tuned")
            pages, cost = measure(work)
            report(f"scrapy-playwright, {name}", complete(pages), len(shops), cost, ours)
        if second_night:
            known = [Target(url, one.fingerprint) for url, one in first.items() if one]
            same, cost = measure(partial(night, known, settings, BRAND))
            report("shoptrace, all unchanged", [*same.values()].count(None), len(shops), cost, ours)
            # One in ten, of each kind in turn.
            changed = [shop for n, shop in enumerate(shops) if n % 10 == (n // 10 + 3) % 5]
            for shop in changed:
                shop.edition += 1
            second, cost = measure(partial(night, known, settings, BRAND))
            edited = {shop.hit for shop in changed}
            right = sum((one is not None) == (url in edited) for url, one in second.items())
            report("shoptrace, 90% unchanged", right, len(shops), cost, ours)


def main() -> None:
    from benchmarks.crawl_web import Kind, Shop

    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--suspects", type=int, default=40, help="0 leaves that part out")
    parser.add_argument("--hits", type=int, default=50, help="0 leaves that part out")
    parser.add_argument("--peers", nargs="*", choices=["stock", "tuned"])
    options = parser.parse_args()
    if options.suspects:
        print("Suspects")
        shops = [Shop(number, light=False) for number in range(options.suspects)]
        peers = ["stock", "tuned"] if options.peers is None else options.peers
        compare(shops, peers, second_night=False)
    if options.hits:
        print("A night's hits, four in five of them honest")
        kinds = [Kind.RETAILER, Kind.MAGAZINE, Kind.RETAILER, Kind.MAGAZINE, Kind.FAKE]
        shops = [Shop(n, light=False, kind=kinds[n % 5]) for n in range(options.hits)]
        compare(shops, ["tuned"] if options.peers is None else options.peers, second_night=True)


if __name__ == "__main__":
    main()
