"""The crawl of one batch. Scrapy's reactor cannot restart, so a process runs this once."""

import asyncio
from collections.abc import AsyncIterator, Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from playwright.async_api import async_playwright
from scrapy import Request, Spider
from scrapy.crawler import AsyncCrawlerProcess
from scrapy.downloadermiddlewares.retry import get_retry_request

from shoptrace.basics.clock import now
from shoptrace.basics.hosts import host_of, shop_name, site_of
from shoptrace.crawler.browser.chromium import BrowserCrashError, Chromium
from shoptrace.crawler.browser.sandbox import is_own_host, is_test_web
from shoptrace.crawler.client import SharedServices
from shoptrace.crawler.downloading import WORK, VisitRequest, scrapy_settings
from shoptrace.crawler.loads import MEGABYTE, host_and_port
from shoptrace.crawler.lookups.private_names import private_name_check
from shoptrace.crawler.proxy.egress import EgressProxy
from shoptrace.crawler.suspicion import Suspicion
from shoptrace.crawler.visitor import Visitor
from shoptrace.pages.parsed import ParsedCapture
from shoptrace.records import Target, Visit
from shoptrace.settings import Settings


@dataclass(frozen=True, slots=True)
class VisitCallbacks:
    """Told of each target by its position. `failed` ends the process."""

    started: Callable[[int], None]
    finished: Callable[[int, Visit, ParsedCapture | None], None]
    failed: Callable[[BaseException], None]


def crawl(
    targets: Sequence[Target], settings: Settings, suspicion: Suspicion, callbacks: VisitCallbacks
) -> None:
    # The browser stops a heavy page first. This cap is for what it does not count.
    max_bytes = 2 * int(settings.capture.max_load_megabytes * MEGABYTE)
    with EgressProxy(settings.network, max_bytes=max_bytes) as egress:
        egress.check_host = private_name_check(settings, egress.url)
        process = AsyncCrawlerProcess(scrapy_settings(settings.capture, egress.url))
        process.crawl(ShopSpider, targets, settings, egress, suspicion, callbacks)
        process.start(install_signal_handlers=False)


class ShopSpider(Spider):
    """Yields a request for each visit. Scrapy starts them in order, as the limits allow."""

    name = "shops"

    def __init__(
        self,
        targets: Sequence[Target],
        settings: Settings,
        egress: EgressProxy,
        suspicion: Suspicion,
        callbacks: VisitCallbacks,
    ) -> None:
        super().__init__()
        self._targets = targets
        self._capture = settings.capture
        hosts = (host_of(shop_name(target.url)) for target in targets)
        self._own_pages = is_test_web(settings.network) or all(map(is_own_host, hosts))
        self._egress = egress
        self._suspicion = suspicion
        self._callbacks = callbacks

    async def start(self) -> AsyncIterator[Request]:
        try:
            slots = [asyncio.create_task(self._slot_of(target)) for target in self._targets]
            playwright, proxy = await async_playwright().start(), self._egress.url
            chromium = Chromium(playwright, self._capture, proxy, own_pages=self._own_pages)
            await chromium.running()
            shared = SharedServices(self.crawler.engine, self._egress, chromium, self._suspicion)
            for position, slot in enumerate(slots):
                work = partial(self._visit, shared, position)
                yield VisitRequest(
                    f"visit://{position}",
                    callback=lambda *_, **__: None,
                    errback=self._try_again,
                    priority=-position,
                    dont_filter=True,
                    cb_kwargs={"position": position},
                    meta={WORK: work, "download_slot": await slot, "dont_obey_robotstxt": True},
                )
        except Exception as error:
            self._callbacks.failed(error)

    async def _slot_of(self, target: Target) -> str:
        host = host_of(shop_name(target.url))
        if address := await self._egress.address(host):
            return self._slot(f"visits to {address}", self._capture.visits_per_address)
        return self._slot(f"visits to {host}", self._capture.visits_per_host)

    def _slot(self, name: str, concurrency: int) -> str:
        slots = self.crawler.engine.downloader.per_slot_settings
        slots[name] = {"concurrency": concurrency, "delay": 0}
        return name

    async def _visit(self, shared: SharedServices, position: int) -> None:
        self._callbacks.started(position)
        visit, parsed = await Visitor(shared, self._targets[position]).visit()
        if visit.capture and visit.capture.failure and site_of(visit.capture.url):
            status = self._egress.upstream_status(*host_and_port(visit.capture.url))
            visit = replace(visit, proxy_status=status)
        self._callbacks.finished(position, visit, parsed)

    def _try_again(self, failure: Any) -> Iterator[Request]:
        """After a crash, one visit at a time, so that a second crash points at the guilty shop."""
        position = failure.request.cb_kwargs["position"]
        if not isinstance(failure.value, BrowserCrashError):
            self._callbacks.failed(failure.value)
        elif again := get_retry_request(failure.request, spider=self):
            again.meta["download_slot"] = self._slot("visits after a crash", 1)
            yield again
        else:
            visit = Visit(self._targets[position], now(), None, "the page crashed the browser")
            self._callbacks.finished(position, visit, None)
