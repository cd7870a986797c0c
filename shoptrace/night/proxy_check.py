"""Tells what the user's proxy said from what shops said, before any of it is stored.

A host that cannot exist shows the proxy's own answers. A site that was reached earlier in the
night shows whether the proxy still delivers.
"""

from collections import deque
from collections.abc import Generator, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import replace
from time import monotonic

import httpx

from shoptrace.basics.clock import is_past
from shoptrace.basics.hosts import site_of
from shoptrace.crawler.loads import start_urls, url_of_no_host
from shoptrace.crawler.personas import CHROME_VERSION, user_agent
from shoptrace.crawler.proxy.egress import EgressProxy
from shoptrace.night.batch import BatchJob, Result, our_fault
from shoptrace.night.filter_pages import without_filter_pages
from shoptrace.night.proxy_answers import (
    BYTES_COMPARED,
    SMALLEST_OUTAGE,
    WITNESSES,
    ProxyAnswers,
    ResponseOutline,
)
from shoptrace.pages.parsed import ParsedCapture
from shoptrace.records import Capture, Page, Persona, Target, Visit

_SECONDS = 10
_HELD = 32  # results that wait for a check
_PAUSE = 4  # times as long as the last question took
_USER_AGENT = user_agent(Persona.SEARCHER, CHROME_VERSION)


def without_proxy_answers(results: Iterable[Result], job: BatchJob) -> Generator[Result]:
    """Pass on the results, with a fault in place of each that the proxy made up."""
    with (
        EgressProxy(job.settings.network) as egress,
        httpx.Client(proxy=egress.url, timeout=_SECONDS, verify=False, trust_env=False) as client,
    ):
        yield from without_filter_pages(_ProxyCheck(egress, client, job).sift(results))


class _ProxyCheck:
    def __init__(self, egress: EgressProxy, client: httpx.Client, job: BatchJob) -> None:
        self._egress = egress
        self._client = client
        self._job = job
        self._own_answers = ProxyAnswers()
        self._witnesses: deque[Target] = deque(maxlen=WITNESSES)
        self._failures: list[Result] = []
        self._first_answer = self._ask_for_nothing()

    def sift(self, results: Iterable[Result]) -> Iterator[Result]:
        for result in self._after_a_question(results):
            yield from self._take(result)
        yield from self._release_failures()

    def _after_a_question(self, results: Iterable[Result]) -> Iterator[Result]:
        """Pass on each capture once the proxy has been asked for a made-up host since.

        A slow proxy is asked once for several captures, or it would set the pace of the night.
        """
        waiting: list[Result] = []
        due = 0.0
        for result in results:
            capture = result[0].capture
            if self._first_answer and capture and (capture.pages or capture.redirects):
                waiting.append(result)
            else:
                yield result
            if waiting and ((began := monotonic()) >= due or len(waiting) >= _HELD):
                self._ask_for_nothing()
                due = monotonic() + _PAUSE * (monotonic() - began)
                yield from waiting
                waiting = []
        if waiting:
            self._ask_for_nothing()
        yield from waiting

    def _take(self, result: Result) -> Iterator[Result]:
        visit = result[0]
        if visit.capture and (status := self._own_status(visit.capture)):
            # The proxy's page is no evidence, whatever comes of the visit.
            way = visit.capture
            failure = f"the proxy could not reach the host (it answered {status})"
            capture = Capture(way.url, way.captured_at, way.redirects, failure=failure)
            visit = replace(visit, capture=capture, proxy_status=status)
            result = self._job.result(visit, ParsedCapture(capture))
        if visit.proxy_status and not _means_unreachable(visit.proxy_status):
            cause = f"the proxy answered in place of the site (status {visit.proxy_status})"
            yield our_fault(visit.target, cause)
        elif visit.capture and visit.capture.failure:
            self._failures.append(result)
        else:
            if not visit.fault:
                self._witnesses.append(Target((visit.capture or visit.target).url))
            yield result
        if self._witnesses and len(self._failures) >= _HELD:
            yield from self._release_failures()

    def _release_failures(self) -> Iterator[Result]:
        """A failure is the shop's if the proxy works, and still cannot reach it."""
        failures, self._failures = self._failures, []
        if not failures:
            return
        with ThreadPoolExecutor(_HELD) as pool:
            recovered = list(pool.map(self._has_recovered, (visit for visit, _ in failures)))
        # Where nothing at all was reached, a few dead hosts are believable, and many are not.
        works = self._works() and bool(self._witnesses or len(failures) < SMALLEST_OUTAGE)
        for result, is_up in zip(failures, recovered, strict=True):
            is_believed = works and not is_up
            yield result if is_believed else our_fault(result[0].target, "the proxy had an outage")

    def _has_recovered(self, visit: Visit) -> bool:
        if not (visit.capture and visit.proxy_status) or is_past(self._job.deadline):
            return False
        return self._reaches(Target(visit.capture.url))

    def _works(self) -> bool:
        if self._first_answer:
            latest = self._ask_for_nothing()
            if not (latest and latest.is_like(self._first_answer)):
                return False
        return not self._witnesses or any(map(self._reaches, self._witnesses))

    def _own_status(self, capture: Capture) -> int | None:
        """The status of the proxy's own answer, if the capture holds or followed one."""
        answers = [ResponseOutline.of(page) for page in capture.pages.values()]
        later_sites = {site_of(hop.url) for hop in capture.redirects[1:]} | {site_of(capture.url)}
        for own in self._own_answers:
            was_sent = own.leads_to and capture.redirects and own.leads_to in later_sites
            if was_sent or any(map(own.is_like, answers)):
                return own.status
        return None

    def _ask_for_nothing(self) -> ResponseOutline | None:
        """The name is new each time, to get past caches. RFC 2606 keeps it from existing."""
        return self._own_answers.learn(self._get(url_of_no_host()))

    def _reaches(self, target: Target) -> bool:
        return any(
            page
            and not self._egress.is_own_reply(page)
            and not any(map(ResponseOutline.of(page).is_like, self._own_answers))
            for page in map(self._get, start_urls(target))
        )

    def _get(self, url: str) -> Page | None:
        page, end = None, monotonic() + _SECONDS
        headers = {"User-Agent": _USER_AGENT, "Accept-Encoding": "identity"}
        with (
            suppress(httpx.HTTPError, httpx.InvalidURL, ValueError),
            self._client.stream("GET", url, headers=headers) as response,
        ):
            body = b""
            for part in response.iter_raw():
                body += part
                if len(body) >= BYTES_COMPARED or monotonic() > end:
                    break
            page = Page(url, None, body, response.status_code, tuple(response.headers.items()))
        self._egress.raise_fault()
        return page


def _means_unreachable(status: int) -> bool:
    """Proxies say this of a dead host too. All else speaks of quotas, rules or filters."""
    return status == 404 or (status >= 500 and status != 511)
