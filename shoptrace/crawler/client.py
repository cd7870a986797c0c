"""One persona's requests on one visit, plain or rendered, all through Scrapy's downloader."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass, replace
from functools import partial
from time import monotonic
from typing import Self

from scrapy import Request
from scrapy.core.engine import ExecutionEngine
from scrapy.exceptions import DownloadTimeoutError, IgnoreRequest
from scrapy.http import Headers as ScrapyHeaders
from scrapy.http import Response

from shoptrace.basics.hosts import site_of
from shoptrace.crawler.browser.chromium import Chromium
from shoptrace.crawler.browser.tab import Tab
from shoptrace.crawler.browser.window import Window
from shoptrace.crawler.downloading import BEGUN_AT, WORK, RobotsRefusalError, WorkResponse
from shoptrace.crawler.loads import PageLoad, Pictures, cookies_set_by, host_and_port
from shoptrace.crawler.personas import page_headers
from shoptrace.crawler.proxy.dialers import RefusedError
from shoptrace.crawler.proxy.egress import EgressProxy
from shoptrace.crawler.redirects import follow_redirects, http_redirect
from shoptrace.crawler.suspicion import Suspicion
from shoptrace.pages.parsed import ParsedPage
from shoptrace.records import Headers, Page, Persona


@dataclass(frozen=True, slots=True)
class SharedServices:
    """What the visits of a batch share."""

    engine: ExecutionEngine
    egress: EgressProxy
    chromium: Chromium
    suspicion: Suspicion


class Client:
    def __init__(self, shared: SharedServices, persona: Persona, locale: str, end: float) -> None:
        self._shared = shared
        self._settings = shared.chromium.settings
        self._end = end
        self._window = Window(shared.chromium, persona, locale)
        self._cookies: dict[str, dict[str, str]] = {}  # from plain requests, by site
        self.tab = self._window.tab
        self.persona = persona
        self.first_referrer = "" if persona is Persona.DIRECT else self._settings.referrer

    @property
    def seconds_left(self) -> float:
        return self._end - monotonic()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._window.close()

    async def render(
        self, url: str, referrer: str, *, pictures: Pictures, follow: bool
    ) -> PageLoad:
        """Open a URL in a new tab. `follow` is for the page that a visitor comes in by."""
        return await self._render(
            partial(self._window.load, pictures=pictures, follow=follow), url, referrer
        )

    async def render_in(self, tab: Tab, url: str, referrer: str) -> PageLoad:
        """Open a URL in a tab from `tab()`, which stays as it is then."""
        return await self._render(partial(tab.load, pictures=False), url, referrer)

    async def _render(
        self, load_page: Callable[..., Awaitable[PageLoad]], url: str, referrer: str
    ) -> PageLoad:
        if late := self._too_late(url):
            return late
        work = partial(load_page, url, referrer, seconds=self.seconds_left)
        try:
            response = await self._download(Request(url, meta={WORK: work, "dont_retry": True}))
        except RobotsRefusalError as error:
            return PageLoad(url, failure=str(error), answered=False)
        assert isinstance(response, WorkResponse)
        load = self._explained(response.result)
        if load.answered and (load.page is None or load.page.raw is None):
            return await self._with_served_page(load, referrer)
        return load

    async def _with_served_page(self, load: PageLoad, referrer: str) -> PageLoad:
        """Ask again for a body that the browser did not keep, or that it could not render."""
        served = await self.fetch(load.url, referrer)
        if served.page is None or served.url != load.url:
            return load
        if shown := load.parsed:
            both = shown.with_forms(rendered=shown.page.rendered, raw=served.page.raw)
            return replace(load, parsed=both) if served.page.status == shown.page.status else load
        note = f"{load.failure}, and is kept only as served"
        return replace(load, parsed=served.parsed, failure="", notes=(note,))

    async def fetch(self, url: str, referrer: str) -> PageLoad:
        """Get a URL without the browser, following HTTP redirects."""
        max_hops = self._settings.max_hops
        return self._explained(await follow_redirects(self._fetch_one, url, referrer, max_hops))

    async def _fetch_one(self, url: str, referrer: str) -> PageLoad:
        if late := self._too_late(url):
            return late
        cookies = await self._window.cookies(url)
        try:
            response = await self._download(self._request(url, referrer, cookies))
            page = self._page(url, response)
            return PageLoad(url, parsed=ParsedPage(page), redirect=http_redirect(page))
        except RobotsRefusalError as error:
            reason = str(error)
        except IgnoreRequest:  # from the middleware that unpacks responses
            reason = "the page is too large"
        except DownloadTimeoutError:
            reason = "the host did not answer in time"
        except Exception as error:  # Twisted has dozens of ways to say that a host misbehaved
            reason = f"the request failed ({type(error).__name__})"
        return PageLoad(url, failure=reason, answered=False)

    async def _download(self, request: Request) -> Response:
        """The time that a request waits for its host does not count against the visit."""
        asked_at = monotonic()
        try:
            return await self._shared.engine.download_async(request)
        finally:
            self._end += request.meta.get(BEGUN_AT, asked_at) - asked_at

    def _request(self, url: str, referrer: str, browser_cookies: dict[str, str]) -> Request:
        cookies = self._cookies.get(site_of(url), {}) | browser_cookies
        version, locale = self._shared.chromium.version, self._window.locale
        headers = page_headers(self.persona, version, locale, url, referrer, cookies)
        seconds = min(self._settings.page_seconds, self.seconds_left)
        return Request(url, headers=headers, meta={"download_timeout": seconds})

    def _page(self, url: str, response: Response) -> Page:
        sent = _pairs(response.request.headers) if response.request else ()
        page = Page(url, None, response.body, response.status, _pairs(response.headers), sent)
        self._cookies.setdefault(site_of(url), {}).update(cookies_set_by(page))
        return page

    def _too_late(self, url: str) -> PageLoad | None:
        reason = f"the visit had used up its {self._settings.shop_seconds:g} s"
        return PageLoad(url, failure=reason, answered=False) if monotonic() >= self._end else None

    def _explained(self, load: PageLoad) -> PageLoad:
        """Put what the proxy knows in place of its error page, or of the browser's guess."""
        egress = self._shared.egress
        egress.raise_fault()
        if load.page and site_of(load.url):
            if not egress.is_own_reply(load.page):
                return load
            egress.note_own_reply(load.page, *host_and_port(load.url))
        error = egress.failure(*host_and_port(load.url)) if site_of(load.url) else None
        reason = str(error) if error else load.failure or "the proxy could not reach the host"
        if load.hops and (isinstance(error, RefusedError) or not site_of(load.url)):
            # What we may not visit is no shop: the visit ends at the site that sent us there.
            *hops, last = load.hops
            reason = f"it leads to {load.url[:200]}, and {reason}"
            return PageLoad(last.url, tuple(hops), failure=reason, answered=False)
        return PageLoad(
            load.url, load.hops, failure=reason, answered=load.answered and not load.page
        )


def _pairs(headers: ScrapyHeaders) -> Headers:
    return tuple(
        (name.decode("latin-1"), value.decode("latin-1"))
        for name, values in headers.items()
        for value in values
    )
