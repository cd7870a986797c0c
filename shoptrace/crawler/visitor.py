"""One visit, from the first request to the capture."""

from collections.abc import Mapping, Sequence
from contextlib import AsyncExitStack
from dataclasses import replace
from time import monotonic
from urllib.parse import urljoin, urlsplit

from shoptrace import __version__
from shoptrace.basics.clock import now
from shoptrace.basics.hosts import is_home, site_of
from shoptrace.crawler.client import Client, SharedServices
from shoptrace.crawler.deep_visit import DeepVisit
from shoptrace.crawler.fingerprints import Fingerprint, summarise
from shoptrace.crawler.landings import CloakingCheck, Content, Landing
from shoptrace.crawler.loads import PageLoad, host_and_port, start_urls
from shoptrace.crawler.policies import PolicyFetcher
from shoptrace.pages.parsed import ParsedCapture, ParsedPage
from shoptrace.pages.planted import place, placement_of
from shoptrace.pages.policies import KINDS
from shoptrace.pages.selling import is_shop_page
from shoptrace.pages.state import has_content, is_nearly_empty
from shoptrace.records import Arrival, Capture, PageKind, Persona, Placement, Target, Visit

_WHOLE_PAGE = 2000  # characters of text


class Visitor:
    def __init__(self, shared: SharedServices, target: Target) -> None:
        self._shared = shared
        self._settings = shared.chromium.settings
        self._target = target
        self._end = monotonic() + self._settings.shop_seconds
        self._clients = AsyncExitStack()
        self._notes: list[str] = []
        self._placement = Placement.UNKNOWN

    async def visit(self) -> tuple[Visit, ParsedCapture | None]:
        """The visit, and its capture with the pages as they were parsed on the way."""
        at = now()
        async with self._clients:
            known = Fingerprint.parse(self._target.fingerprint)
            if known and await self._is_unchanged(known):
                return Visit(self._target, at, None), None
            self._end = monotonic() + self._settings.shop_seconds
            capture, pages = await self._capture()
        software = f"shoptrace {__version__}, Chromium {self._shared.chromium.version}"
        capture = replace(capture, captured_at=at, software=software)
        return Visit(self._target, at, capture), ParsedCapture(capture, pages)

    async def _is_unchanged(self, known: Fingerprint) -> bool:
        client = await self._client(known.persona)
        url, referrer = start_urls(self._target, known.scheme)[0], client.first_referrer
        if known.needs_browser:
            loads = [await client.render(url, referrer, pictures=False, follow=True)]
        else:
            loads = [await client.fetch(url, referrer)]
        if known.with_home and loads[0].page:
            loads.append(await client.fetch(urljoin(loads[0].url, "/"), loads[0].url))
        shop = site_of(loads[0].url)
        if not known.of_suspect and self._shared.suspicion.is_known(self._target, shop):
            return False
        served = _as_served(loads)
        return bool(served) and known.matches(*summarise(served))

    async def _capture(self) -> tuple[Capture, list[ParsedPage]]:
        landing = await self._first_landing()
        cloaking = CloakingCheck(self._client, self._shared.suspicion, self._notes)
        if self._settings.second_visits:
            landing = await cloaking.best_landing(landing)
        entry, suspicion = landing.load, self._shared.suspicion
        if not entry.parsed:
            ips = self._ips(entry)
            return Capture(entry.url, redirects=entry.hops, failure=entry.failure, ips=ips), []
        is_straight = not landing.was_sent_on and not cloaking.arrivals
        served = await self._honest_home(landing, entry.parsed) if is_straight else None
        home = served or await self._home(landing.client, entry, entry.parsed)
        home_page = home.parsed or entry.parsed
        policies = PolicyFetcher(landing.client, home_page, self._notes)
        texts = {} if home_page.is_error else await policies.fetch(KINDS)
        parsed = self._assembled(entry, home, texts, cloaking.arrivals)
        is_suspect = suspicion.holds(self._target, parsed)
        if is_suspect and served:
            home = await self._home(landing.client, entry, entry.parsed)
            parsed = self._assembled(entry, home, texts, cloaking.arrivals)
        # A victim's own goods and cart are none of our business.
        on_victim = home is not entry and is_suspect and placement_of(parsed).is_apart
        if is_suspect and has_content(home_page) and not on_victim:
            deep_visit = DeepVisit(landing.client, self._settings, parsed, self._notes)
            parsed = await deep_visit.run(policies, suspicion.brands)
        capture = replace(
            parsed.capture,
            notes=tuple(dict.fromkeys([*entry.notes, *home.notes, *self._notes])),
            fingerprint=self._fingerprint(landing, home, is_suspect),
        )
        return capture, [*parsed.pages.values(), *parsed.products]

    async def _first_landing(self) -> Landing:
        client = await self._client(Persona.SEARCHER)
        secure, *plain = start_urls(self._target)
        first = await Landing.rendered(client, secure)
        # A server that has no HTTPS for a site may show its default page there.
        if not plain or first.was_sent_on or first.content is not Content.NOTHING:
            return first
        second = await Landing.rendered(client, plain[0])
        return max(
            first, second, key=lambda one: (*one.worth, bool(one.load.page), one.was_sent_on)
        )

    def _assembled(
        self,
        entry: PageLoad,
        home: PageLoad,
        policies: Mapping[PageKind, ParsedPage],
        cloaking: Sequence[Arrival],
    ) -> ParsedCapture:
        loads = {PageKind.HOME: home} | ({} if home is entry else {PageKind.RESULT: entry})
        pages = {kind: load.parsed for kind, load in loads.items() if load.parsed} | dict(policies)
        capture = Capture(
            entry.url,
            redirects=entry.hops,
            pages={kind: parsed.page for kind, parsed in pages.items()},
            screenshot=home.screenshot,
            result_screenshot=None if home is entry else entry.screenshot,
            header_strip=home.header_strip,
            resources=tuple(dict.fromkeys(home.resources + entry.resources)),
            own_frames_only=True,
            ips=self._ips(entry),
            placement=self._placement,
            cloaking=tuple(dict.fromkeys(cloaking)),
        )
        return ParsedCapture(capture, pages.values())

    async def _honest_home(self, landing: Landing, result: ParsedPage) -> PageLoad | None:
        """The home page as served, if that and the rendered result page show an honest site."""
        entry, suspicion = landing.load, self._shared.suspicion
        is_known = suspicion.is_known(self._target, landing.site)
        if _came_by_home(entry) or is_known or not suspicion.looks_honest(result):
            return None
        home = await landing.client.fetch(urljoin(entry.url, "/"), entry.url)
        if not (page := home.parsed) or page.is_error or site_of(home.url) != landing.site:
            return None
        # Scripts may put goods on a page that says little.
        if not is_shop_page(page) and (landing.is_shop or len(page.text) < _WHOLE_PAGE):
            return None
        return home if suspicion.looks_honest(page) else None

    async def _home(self, client: Client, entry: PageLoad, result: ParsedPage) -> PageLoad:
        """The shop's home page. Where it has none, the page that we came in by stands in."""
        if _came_by_home(entry):
            return entry
        site = site_of(entry.url)
        home = await client.render(urljoin(entry.url, "/"), entry.url, pictures=True, follow=False)
        if not home.parsed:
            reason = home.failure
        elif site_of(home.url) != site:
            reason = f"it leads to {site_of(home.url)}"
        elif has_content(home.parsed) or not has_content(result):
            return home
        else:
            reason = f"it has no content (status {home.parsed.page.status})"
        self._notes.append(f"the result page stands in for the home page: {reason}")
        self._placement = place(result, home.parsed if site_of(home.url) == site else None)
        return entry

    def _fingerprint(self, landing: Landing, home: PageLoad, of_suspect: bool) -> str:
        entry = landing.load
        if not (served := _as_served([entry] if home is entry else [entry, home])):
            return ""
        # Of a page that its scripts build, the server's answer says too little.
        is_shell = bool(served[0].scripts) and is_nearly_empty(served[0])
        needs_browser = entry.needs_browser or is_shell
        scheme = urlsplit(landing.start).scheme
        way = (scheme, landing.client.persona, needs_browser, home is not entry)
        return str(Fingerprint(*way, *summarise(served), of_suspect))

    def _ips(self, load: PageLoad) -> tuple[str, ...]:
        peer = self._shared.egress.peer(host_and_port(load.url)[0])
        return (peer,) if peer else ()

    async def _client(self, persona: Persona) -> Client:
        client = Client(self._shared, persona, self._target.locale, self._end)
        return await self._clients.enter_async_context(client)


def _came_by_home(entry: PageLoad) -> bool:
    way = [*(hop.url for hop in entry.hops), entry.url]
    return any(site_of(url) == site_of(entry.url) and is_home(url) for url in way)


def _as_served(loads: list[PageLoad]) -> list[ParsedPage]:
    """The pages of all the loads as their server sent them, or none if one is missing."""
    pages = [load.parsed for load in loads if load.parsed and load.parsed.page.raw is not None]
    served = [one.with_forms(rendered=None, raw=one.page.raw) for one in pages]
    return served if len(served) == len(loads) else []
