"""One page by plain HTTP, at a small part of what Scrapy and the browser cost.

It connects with the dialers of the egress proxy, so the same addresses are refused and the user's
proxy is used.
"""

import asyncio
import io
import re
import ssl
from collections.abc import Callable
from urllib.parse import quote, urljoin, urlsplit

import h11
from urllib3 import HTTPResponse
from urllib3.exceptions import HTTPError

from shoptrace.basics.hosts import site_of
from shoptrace.crawler.loads import (
    MEGABYTE,
    PageLoad,
    Redirect,
    authority,
    cookies_set_by,
    host_and_port,
    start_urls,
    url_of_no_host,
)
from shoptrace.crawler.personas import CHROME_VERSION, page_headers
from shoptrace.crawler.proxy.dialers import (
    Connection,
    DirectDialer,
    HostCheck,
    UnreachableError,
    UpstreamDialer,
    make_dialer,
)
from shoptrace.crawler.redirects import follow_redirects, http_redirect
from shoptrace.pages.parsed import ParsedPage
from shoptrace.records import HopCause, Page, Persona, Target
from shoptrace.settings import Settings

_LONGEST_PAGE = 2 * MEGABYTE  # the rest is not read
_MOST_HOPS = 6
_DEAD_AFTER = 8  # requests that timed out at an address which has never answered
_BARE_PAGE = 4000  # bytes
_REFRESH = re.compile(
    rb"""(?i)<meta(?=[^>]*http-equiv=["']?refresh)[^>]*content=["']?\d\s*[;,]\s*url=['"]?([^"'>]+)"""
)


class PlainFetcher:
    """Raises `ShoptraceError` when our own resolver or proxy fails. It keeps a little of each
    host, so a long run takes a new one now and then."""

    def __init__(self, settings: Settings, check_host: HostCheck | None = None) -> None:
        self._settings, self._check_host = settings, check_host
        self._dialer = make_dialer(settings.network)
        self.address = self._dialer.address
        self._slots: dict[str, asyncio.Semaphore] = {}
        self._timeouts: dict[str, int] = {}  # by address; below zero once it has answered
        # Fake shops often have bad certificates, and nothing is sent that must stay secret.
        self._tls = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        self._tls.check_hostname, self._tls.verify_mode = False, ssl.CERT_NONE

    async def fetch(self, name: str, stop_at: Callable[[str], bool] | None = None) -> PageLoad:
        """The page at a URL, or at a domain by HTTPS or else HTTP, after any redirects.

        A redirect to a site for which `stop_at` holds ends there, without a page.
        """
        cookies: dict[str, dict[str, str]] = {}  # by site
        first_urls = start_urls(Target(name))

        async def load_one(url: str, referrer: str) -> PageLoad:
            if stop_at and stop_at(site_of(url)):
                return PageLoad(url)
            # Only a redirect lets a shop choose the request. To check a whole feed would be slow.
            check = None if url in first_urls else self._check_host
            return await self._load(url, referrer, cookies.setdefault(site_of(url), {}), check)

        loads = []
        for url in first_urls:
            load = await follow_redirects(
                load_one, url, self._settings.capture.referrer, _MOST_HOPS
            )
            loads.append(load)
            # A server that has no HTTPS for a site may show an error there.
            if load.hops or (load.parsed and not load.parsed.is_error):
                return load
        return next((load for load in loads if load.page), loads[-1])

    async def fetch_nothing(self) -> Page | None:
        """What the user's proxy says of a host that cannot exist."""
        if isinstance(self._dialer, DirectDialer):
            return None
        return (await self._load(url_of_no_host(), "", {})).page

    async def _load(
        self, url: str, referrer: str, cookies: dict[str, str], check: HostCheck | None = None
    ) -> PageLoad:
        capture = self._settings.capture
        try:
            host, port = host_and_port(url)
            address = await self.address(host := host.encode("idna").decode())
            if check:
                await check(host)
            most = capture.visits_per_address if address else capture.visits_per_host
            async with self._slots.setdefault(address or host, asyncio.Semaphore(most)):
                page = await self._in_time(url, host, port, address, referrer, cookies)
                await asyncio.sleep(capture.delay_seconds)
            redirect = http_redirect(page) or _refresh(page)
        except (UnreachableError, OSError, ValueError, h11.ProtocolError, HTTPError) as error:
            return PageLoad(url, failure=str(error) or type(error).__name__, answered=False)
        cookies |= cookies_set_by(page)
        return PageLoad(url, parsed=ParsedPage(page), redirect=redirect)

    async def _in_time(
        self, url: str, host: str, port: int, address: str, referrer: str, cookies: dict[str, str]
    ) -> Page:
        if address and self._timeouts.get(address, 0) >= _DEAD_AFTER:
            raise UnreachableError(f"nothing answers at {address}")
        locale = self._settings.capture.locale
        headers = page_headers(Persona.SEARCHER, CHROME_VERSION, locale, url, referrer, cookies)
        try:
            async with asyncio.timeout(self._settings.sweep.answer_seconds):
                page = await self._get(url, host, port, headers)
        except TimeoutError:
            if self._timeouts.setdefault(address, 0) >= 0:
                self._timeouts[address] += 1
            raise
        self._timeouts[address] = -1
        return page

    async def _get(self, url: str, host: str, port: int, headers: dict[str, str]) -> Page:
        parts, dialer = urlsplit(url), self._dialer
        place = authority(host, parts.port)
        path = (parts.path or "/") + (parts.query and f"?{parts.query}")
        target = quote(path, safe="%/?=&;:@+,$!*'()[]~")
        fields = {"Host": place, **headers, "Accept-Encoding": "gzip", "Connection": "close"}
        lines = [(k.encode(), v.encode("latin-1", "replace")) for k, v in fields.items()]
        if parts.scheme == "http" and isinstance(dialer, UpstreamDialer) and dialer.speaks_http:
            dialer.check(host)  # most proxies allow tunnels only to port 443
            connection, target = await dialer.connect_to_proxy(), f"http://{place}{target}"
            lines += [line.partition(b": ")[::2] for line in dialer.authorization]
        else:
            connection = await dialer.connect(host, port)
        try:
            if parts.scheme == "https":
                await connection[1].start_tls(self._tls, server_hostname=host)
            request = h11.Request(method="GET", target=target, headers=lines)
            page = await _exchange(connection, request, url)
        finally:
            connection[1].transport.abort()
        if page.status == 407 and target.startswith("http:"):
            # A shop can send 407 too. Only the proxy itself can refuse a tunnel with it.
            (await dialer.connect(host, port))[1].close()
        return page


async def _exchange(connection: Connection, request: h11.Request, url: str) -> Page:
    (reader, writer), http = connection, h11.Connection(h11.CLIENT)
    writer.write(http.send(request) + http.send(h11.EndOfMessage()))
    response, body, received = None, bytearray(), 0
    try:
        while received < _LONGEST_PAGE:
            event = http.next_event()
            if event is h11.NEED_DATA:
                http.receive_data(data := await reader.read(_LONGEST_PAGE))
                received += len(data)
            elif isinstance(event, h11.Response):
                response = event
            elif isinstance(event, h11.Data):
                body += event.data
            elif not isinstance(event, h11.InformationalResponse):
                break
    except (h11.RemoteProtocolError, OSError):
        if not body:  # else it is cut short, and a browser would show what came
            raise
    if response is None:
        raise UnreachableError("the host sent no page")
    headers = tuple((k.decode("latin-1"), v.decode("latin-1")) for k, v in response.headers)
    content = bytes(body + http.trailing_data[0] if received >= _LONGEST_PAGE else body)
    if coding := {key: value for key, value in headers if key == "content-encoding"}:
        unpacking = HTTPResponse(io.BytesIO(content), coding, preload_content=False)
        content = unpacking.read(_LONGEST_PAGE, decode_content=True)
    return Page(url, None, content, response.status_code, headers)


def _refresh(page: Page) -> Redirect | None:
    if len(page.html) > _BARE_PAGE or b"<noscript" in page.html:
        return None
    found = _REFRESH.search(page.html)
    url = urljoin(page.url, found[1].decode(errors="replace").strip()) if found else ""
    return Redirect(url, HopCause.META) if site_of(url) and url != page.url else None
