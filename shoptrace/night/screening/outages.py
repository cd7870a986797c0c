"""Tells a dead name from an outage of our own, and a site's page from the proxy's.

A name that showed nothing is held back until a request that began later has been answered, or
until a site that answered before does so again.
"""

from collections import deque
from dataclasses import replace
from typing import NamedTuple

from shoptrace.basics.hosts import site_of
from shoptrace.crawler.loads import PageLoad
from shoptrace.crawler.plain_fetcher import PlainFetcher
from shoptrace.night.proxy_answers import SMALLEST_OUTAGE, WITNESSES, ProxyAnswers, ResponseOutline
from shoptrace.night.screening.inspecting import is_full
from shoptrace.night.screening.records import NameOutcome, Screened, ScreeningJob
from shoptrace.records import Page

MOST_HELD = 500


class _SiteReply(NamedTuple):
    url: str = ""  # that was answered; empty if none was
    answer: ResponseOutline | None = None  # if the proxy may have made it up
    landing: str = ""  # the site to which it sent us on


class OutageCheck:
    def __init__(self, job: ScreeningJob) -> None:
        self._fetcher = PlainFetcher(job.settings)
        self._has_proxy = bool(job.settings.network.proxy)
        self._witnesses = deque(job.witnesses, maxlen=WITNESSES)
        self._proxy_answers = ProxyAnswers(maxlen=WITNESSES)
        self._new: list[tuple[Screened, float, _SiteReply | None]] = []
        self._held: list[tuple[Screened, float]] = []
        self._worked_at = 0.0

    def add(self, screened: Screened, load: PageLoad | None, began: float) -> None:
        self._new.append((screened, began, self._reply(load) if load else None))

    async def release(self, *, is_idle: bool) -> list[Screened]:
        """The results that can be believed by now, and those that never will be."""
        new, self._new = self._new, []
        if any(reply and reply.answer and reply.url for _, _, reply in new):
            await self._ask_for_nothing()
        ready = []
        for screened, began, reply in new:
            if reply is None:
                ready.append(screened)
            elif self._is_proxys(reply):
                self._held.append((Screened(screened.name, NameOutcome.NO_ANSWER, True), began))
            elif reply.url:
                self._worked_at = max(self._worked_at, began)
                self._witnesses.append(reply.url)
                ready.append(replace(screened, witness=reply.url))
            else:
                self._held.append((screened, began))
        ready += (screened for screened, began in self._held if began < self._worked_at)
        self._held = [one for one in self._held if one[1] >= self._worked_at]
        if self._held and (is_idle or len(self._held) >= MOST_HELD):
            held, self._held = [screened for screened, _ in self._held], []
            works = (self._worked_at and len(held) < SMALLEST_OUTAGE) or await self._works()
            ready += held if works else (Screened(one.name, NameOutcome.UNPROVEN) for one in held)
        return ready

    def _reply(self, load: PageLoad) -> _SiteReply:
        page, first = load.parsed, load.hops[0].url if load.hops else load.url
        if not (page or load.hops):
            return _SiteReply()
        landing = site_of(load.url) if load.hops else ""
        in_tunnel = first.startswith("https:")
        if not self._has_proxy or in_tunnel or (page and is_full(page) and not landing):
            return _SiteReply(first)
        if page and page.is_error and not load.hops:
            return _SiteReply()
        return _SiteReply(first, ResponseOutline.of(page.page if page else Page(load.url)), landing)

    def _is_proxys(self, reply: _SiteReply) -> bool:
        return reply.answer is not None and any(
            own.is_like(reply.answer) or (own.leads_to and own.leads_to == reply.landing)
            for own in self._proxy_answers
        )

    async def _ask_for_nothing(self) -> None:
        self._proxy_answers.learn(await self._fetcher.fetch_nothing())

    async def _works(self) -> bool:
        await self._ask_for_nothing()
        for url in reversed(list(self._witnesses)):
            reply = self._reply(await self._fetcher.fetch(url))
            if reply.url and not self._is_proxys(reply):
                return True
        return False
