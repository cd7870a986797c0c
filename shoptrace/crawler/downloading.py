"""Scrapy's downloader, extended to work that is no single HTTP request.

A visit is a request in the slot of its address. The pages that it opens, in the browser or without,
are requests in the slot of their host. So Scrapy's slots hold both limits.
"""

from collections import Counter
from collections.abc import Awaitable, Callable
from time import monotonic
from typing import Any, Self

from scrapy import Request
from scrapy.core.downloader import Downloader
from scrapy.core.downloader.handlers.base import BaseDownloadHandler
from scrapy.core.downloader.handlers.http11 import HTTP11DownloadHandler
from scrapy.crawler import Crawler
from scrapy.downloadermiddlewares.robotstxt import RobotsTxtMiddleware
from scrapy.exceptions import IgnoreRequest
from scrapy.http import Response
from scrapy.robotstxt import RobotParser

from shoptrace.crawler.loads import MEGABYTE
from shoptrace.crawler.personas import ROBOTS_NAME
from shoptrace.settings.capture import CaptureSettings

# Keys of a request's `meta`.
WORK = "work"  # a coroutine function that is run in place of a download
BEGUN_AT = "begun_at"  # when its turn came, on the monotonic clock
_MIDDLEWARES = "scrapy.downloadermiddlewares"
_ROBOTS_SECONDS = 10


def scrapy_settings(settings: CaptureSettings, proxy_url: str) -> dict[str, Any]:
    """Scrapy's defaults trust the sites that it crawls, so each part is named here."""
    return {
        "EGRESS_PROXY": proxy_url,
        "EXTENSIONS_BASE": {},
        "REMOTE_CONTROL_ENABLED": False,
        "TELNETCONSOLE_ENABLED": False,
        "SPIDER_MIDDLEWARES_BASE": {},
        "SCHEDULER_PRIORITY_QUEUE": "scrapy.pqueues.ScrapyPriorityQueue",
        "DOWNLOADER": VisitDownloader,
        "DOWNLOAD_HANDLERS_BASE": dict.fromkeys(("http", "https"), PlainHandler),
        "DOWNLOAD_HANDLERS_BY_NAME": {WORK: WorkHandler},
        "DOWNLOADER_MIDDLEWARES_BASE": {
            RobotsMiddleware: 100,
            f"{_MIDDLEWARES}.retry.RetryMiddleware": 550,
            f"{_MIDDLEWARES}.httpcompression.HttpCompressionMiddleware": 590,
            RoutingMiddleware: 750,
        },
        "ROBOTSTXT_OBEY": settings.obey_robots_txt,
        "ROBOTSTXT_USER_AGENT": ROBOTS_NAME,
        "RETRY_TIMES": 1,
        "RETRY_HTTP_CODES": [],
        "RETRY_EXCEPTIONS": ["scrapy.exceptions.DownloadFailedError"],
        "CONCURRENT_REQUESTS": settings.shops_at_once,
        "CONCURRENT_REQUESTS_PER_DOMAIN": settings.visits_per_host,
        "DOWNLOAD_DELAY": settings.delay_seconds,
        "DOWNLOAD_DELAY_JITTER": 0,
        "DOWNLOAD_MAXSIZE": int(settings.max_page_megabytes * MEGABYTE),
        "DOWNLOAD_FAIL_ON_DATALOSS": False,
        "RESPONSE_MAX_ACTIVE_SIZE": 0,
        "CONNECTION_KEEPALIVE_TIMEOUT": 5,
        "LOG_LEVEL": "CRITICAL",
        "LOG_VERSIONS": [],
    }


class VisitRequest(Request):
    pass


class VisitDownloader(Downloader):
    def needs_backout(self) -> bool:
        """Only running visits count: neither their pages, nor those that wait for an address."""
        visits = (one for one in self.active if isinstance(one, VisitRequest))
        by_slot = Counter(map(self.get_slot_key, visits)).items()
        running = (min(n, self.per_slot_settings[slot]["concurrency"]) for slot, n in by_slot)
        return bool(sum(running) >= self.total_concurrency)


class WorkResponse(Response):
    result: Any


class WorkHandler(BaseDownloadHandler):
    async def download_request(self, request: Request) -> Response:
        request.meta[BEGUN_AT] = monotonic()
        work: Callable[[], Awaitable[object]] = request.meta[WORK]
        response = WorkResponse(request.url)
        response.result = await work()
        return response


class PlainHandler(HTTP11DownloadHandler):
    async def download_request(self, request: Request) -> Response:
        request.meta[BEGUN_AT] = monotonic()
        return await super().download_request(request)


class RoutingMiddleware:
    """Sends a request to its handler or to the egress proxy, whatever the environment says."""

    def __init__(self, proxy_url: str) -> None:
        self._proxy_url = proxy_url

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler.settings["EGRESS_PROXY"])

    def process_request(self, request: Request) -> None:
        request.meta["proxy"] = self._proxy_url
        request.meta.setdefault("download_timeout", _ROBOTS_SECONDS)
        # Not set earlier, because the request for robots.txt would inherit it.
        if WORK in request.meta:
            request.meta["download_handler"] = WORK


class RobotsRefusalError(IgnoreRequest):
    pass


class RobotsMiddleware(RobotsTxtMiddleware):
    """Scrapy's own refuses with an exception that other parts raise too."""

    def process_request_2(self, rp: RobotParser | None, request: Request) -> None:
        try:
            super().process_request_2(rp, request)
        except IgnoreRequest:
            raise RobotsRefusalError("robots.txt forbids it") from None
