"""Asks each name for its page, politely, and takes the names under a wildcard for one site."""

import asyncio
import re
import secrets
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import partial
from time import monotonic

from protego import Protego

from shoptrace.basics.budget import ONE_CAPTURE
from shoptrace.basics.errors import ShoptraceError, cause_of_error
from shoptrace.basics.hosts import domain_of, host_of, is_home, shop_name, site_of
from shoptrace.basics.reference_lists import load_lists
from shoptrace.crawler.loads import PageLoad, start_urls
from shoptrace.crawler.personas import ROBOTS_NAME
from shoptrace.crawler.plain_fetcher import PlainFetcher
from shoptrace.crawler.proxy.dialers import HostCheck
from shoptrace.night.screening.inspecting import Inspector
from shoptrace.night.screening.records import Candidate, NameOutcome, Screened, ScreeningJob
from shoptrace.pages.parsed import ParsedPage
from shoptrace.records import Target
from shoptrace.workspace.sweep_queue import QueuedName

_NAMES_PER_FETCHER = 5000
_TWINS = 3  # names that show one page, before a wildcard is suspected
_MOST_PAGES = 1000  # that are remembered of one owner
_FEWEST_LINKS = 5  # that tell a page from others
_LINK = re.compile(rb"""href=["']?([^"'\s>?#]*)""")


@dataclass
class _OwnerNames:
    """What the names under one registered domain have shown."""

    key: int
    slots: asyncio.Semaphore
    names: int = 0
    first_done: asyncio.Event = field(default_factory=asyncio.Event)
    comparing: asyncio.Lock = field(default_factory=asyncio.Lock)
    pages: Counter[int] = field(default_factory=Counter)  # by a hash of their links
    wildcards: dict[str, bool] = field(default_factory=dict)  # by the domain that was tested


class Screener:
    """`reading` is told of each name before its page is parsed, which may crash the process."""

    def __init__(
        self,
        job: ScreeningJob,
        reading: Callable[[QueuedName | None], None],
        check_host: HostCheck | None,
    ) -> None:
        self._settings, self._watchlist = job.settings, job.watchlist
        self._reading = reading
        self._inspector = Inspector(job.watchlist)
        self._slots = asyncio.Semaphore(job.settings.sweep.requests_at_once)
        self._parsing = asyncio.Lock()
        self._pause, self._next_start = job.workers / job.settings.sweep.names_per_second, 0.0
        self._owner = _OwnerNames(-1, asyncio.Semaphore())
        self._count = 0
        self._new_fetcher = partial(PlainFetcher, job.settings, check_host)
        self.fetcher = self._new_fetcher()

    async def screen(self, name: QueuedName) -> tuple[Screened, PageLoad | None, float]:
        """With the answer, if the name was asked, and when that was. Names come owner by owner."""
        self._count += 1
        if not self._count % _NAMES_PER_FETCHER:
            self.fetcher = self._new_fetcher()
        if self._owner.key != name.owner:
            slots = asyncio.Semaphore(self._settings.capture.visits_per_address)
            self._owner = _OwnerNames(name.owner, slots)
        owner, parent = self._owner, _parent(name.name)
        owner.names += 1
        if owner.names > 1:  # the first is the domain itself, if the feed has it
            await owner.first_done.wait()
        async with owner.slots, self._slots:
            if owner.wildcards.get(parent) or self._is_left_alone(shop_name(name.name)):
                owner.first_done.set()
                return Screened(name, NameOutcome.SKIPPED), None, 0
            began = await self._turn()
            try:
                screened, load = await self._ask(name)
                if load and screened.outcome in (NameOutcome.SEEN, NameOutcome.NEEDS_BROWSER):
                    async with owner.comparing:
                        screened = await self._as_one_site(screened, load, owner, parent)
            except Exception as error:
                if type(error) is ShoptraceError:  # our proxy or resolver is down
                    raise
                screened, load = Screened.failed(name, cause_of_error(error)), None
            owner.first_done.set()
            return screened, load, began

    async def _turn(self) -> float:
        self._next_start = max(self._next_start + self._pause, monotonic())
        await asyncio.sleep(self._next_start - monotonic())
        return monotonic()

    async def _ask(self, name: QueuedName) -> tuple[Screened, PageLoad | None]:
        fetcher = self.fetcher
        address = await fetcher.address(host_of(shop_name(name.name)))
        if address and address in load_lists().parking_addresses:
            return Screened(name, NameOutcome.EMPTY, self._inspector.is_promising(name.name)), None
        if self._settings.capture.obey_robots_txt and await self._is_forbidden(name.name):
            return Screened(name, NameOutcome.SKIPPED), None
        load = await fetcher.fetch(name.name, stop_at=self._is_not_followed)
        site = site_of(load.url)
        if load.parsed:
            address = await fetcher.address(host_of(site))
            return await self._read(name, load.parsed, address), load
        if load.hops and self._is_left_alone(site):
            return Screened(name, NameOutcome.SEEN, candidate=Candidate(load.url)), load
        outcome = NameOutcome.EMPTY if load.hops else NameOutcome.NO_ANSWER
        return Screened(name, outcome, self._inspector.is_promising(name.name)), load

    async def _read(self, name: QueuedName, page: ParsedPage, address: str) -> Screened:
        hints = self._inspector.hints(page.page, address)
        if self._inspector.is_plainly_other(page, hints):
            return Screened(name, NameOutcome.SEEN)
        async with self._parsing:
            await asyncio.sleep(0)  # between two pages, the requests under way get their turn
            self._reading(name)
            try:
                with ONE_CAPTURE.enforced():
                    return self._inspector.inspect(name, page, hints, address)
            finally:
                self._reading(None)

    async def _as_one_site(
        self, screened: Screened, load: PageLoad, owner: _OwnerNames, parent: str
    ) -> Screened:
        """Of an owner's names that show the same site, only the first counts."""
        name = screened.name
        if owner.wildcards.get(parent):
            return Screened(name, NameOutcome.SEEN)
        if owner.names == 1 and not parent:
            return screened
        page = _outline(load)
        if page in owner.pages or len(owner.pages) < _MOST_PAGES:
            owner.pages[page] += 1
        if owner.pages[page] > 1:
            screened = Screened(name, NameOutcome.SEEN)
        is_wanted = screened.candidate or screened.outcome is NameOutcome.NEEDS_BROWSER
        is_all_alike = owner.pages[page] >= max(_TWINS, owner.pages.total() - 1)
        if parent and parent not in owner.wildcards and (is_wanted or is_all_alike):
            made_up, its = await self._ask(name._replace(name=f"{secrets.token_hex(6)}.{parent}"))
            one, other = screened.candidate, made_up.candidate
            owner.wildcards[parent] = bool(
                (its and _outline(its) == page)
                or (one and other and other.features and one.programs == other.programs)
            )
        return replace(screened, wildcard=parent) if owner.wildcards.get(parent) else screened

    async def _is_forbidden(self, name: str) -> bool:
        url = start_urls(Target(name))[0]
        rules = await self.fetcher.fetch(
            re.sub(r"(?<![:/])/(?!/).*|$", "/robots.txt", name, count=1)
        )
        if not rules.page or rules.page.status != 200:
            return False
        robots = Protego.parse(rules.page.html.decode(errors="replace"))
        return not robots.can_fetch(url, ROBOTS_NAME)

    def _is_left_alone(self, site: str) -> bool:
        return site in self._watchlist.known or self._watchlist.is_innocent(site)

    def _is_not_followed(self, site: str) -> bool:
        return self._is_left_alone(site) or host_of(site) in load_lists().parking_domains


def _parent(name: str) -> str:
    """The domain right above a subdomain's home page; empty for any other name."""
    site = shop_name(name)
    is_subdomain = host_of(site) != domain_of(site) and is_home(name)
    return site.partition(".")[2] if is_subdomain else ""


def _outline(load: PageLoad) -> int:
    """The same for a page under any name, and whatever the time."""
    if not load.page:
        return hash(site_of(load.url))
    markup = load.page.html.replace(site_of(load.url).encode(), b"")
    links = frozenset(_LINK.findall(markup))
    return hash(links if len(links) >= _FEWEST_LINKS else markup)
