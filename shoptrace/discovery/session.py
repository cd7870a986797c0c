"""One engine for one night: its pace, its budget, retries, and when to give it up."""

import threading
import time
from concurrent.futures import Future
from datetime import datetime
from math import inf

from shoptrace.basics.clock import now
from shoptrace.basics.progress import log
from shoptrace.discovery.engine import Engine, Outcome, ResultPage, SearchError
from shoptrace.discovery.queries import Query
from shoptrace.settings.pivot import PivotSettings
from shoptrace.settings.search import SearchSettings

# An engine that finds nothing for this is blocked, whatever it says.
CANARY = Query("running shoes online shop", "", "us", "en")
_BACK_OFF = (5, 25)  # pauses before the second and the third try
_LONGEST_WAIT = 120  # seconds
_LONGEST_REQUEST = 90
_FAILURES_IN_A_ROW = 3


class Session:
    """With `pivot`, the budget is that table's, and an empty page is checked only if the engine
    hides its blocks: most pivots find nothing, and each check is a request to pay for.
    """

    def __init__(
        self,
        engine: Engine,
        settings: SearchSettings,
        deadline: datetime | None,
        pivot: PivotSettings | None = None,
    ) -> None:
        self._engine = engine
        self._pause = settings.pause_seconds
        self._budget = (pivot or settings).budget
        self._is_pivot = pivot is not None
        self._deadline = deadline
        self._requests = 0
        self._failures = 0
        self._not_before = 0.0
        self._down: frozenset[str] = frozenset()
        self._end: SearchError | None = None

    def search(self, query: Query, page: int) -> ResultPage:
        """A page that is empty only if there are no results. Anything else is a `SearchError`."""
        if self._end:
            raise SearchError(self._end.outcome, str(self._end))
        try:
            results = self._search_patiently(query, page)
        except SearchError as error:
            self._failures += error.wait is not None
            if error.outcome is not Outcome.FAILED or self._failures >= _FAILURES_IN_A_ROW:
                self._end = error
            raise
        self._failures = 0
        if results.urls and (newly_down := results.unresponsive - self._down):
            self._down |= newly_down
            log.warning("%s", _naming("Search results may be incomplete", newly_down))
        return results

    def _search_patiently(self, query: Query, page: int) -> ResultPage:
        for pauses in _BACK_OFF:
            try:
                return self._search_once(query, page)
            except SearchError as error:
                if error.wait is None or error.wait > _LONGEST_WAIT:
                    raise
                self._not_before = time.monotonic() + max(error.wait, pauses * self._pause)
        return self._search_once(query, page)

    def _search_once(self, query: Query, page: int) -> ResultPage:
        results = self._request(query, page)
        if results.urls or ((page > 0 or self._is_pivot) and not self._engine.hides_blocks):
            return results
        canary = self._request(CANARY, 0)
        if not canary.urls:
            detail = _naming("even a query that must have results has none", canary.unresponsive)
            raise SearchError(Outcome.BLOCKED, detail, wait=0)
        # Some of a metasearch engine's sources are always down. One that just answered is not.
        if page == 0 and (missed := results.unresponsive - canary.unresponsive):
            raise SearchError(Outcome.FAILED, _naming("no results", missed), wait=0)
        return results

    def _request(self, query: Query, page: int) -> ResultPage:
        if self._requests >= self._budget:
            table = "pivot" if self._is_pivot else "search"
            raise SearchError(Outcome.OVER_BUDGET, f"budget = {self._budget} under [{table}]")
        wait = max(0.0, self._not_before - time.monotonic())
        if self._seconds_left() <= wait:
            raise SearchError(Outcome.OUT_OF_TIME, "the time for searching is over")
        time.sleep(wait)
        self._requests += 1
        self._not_before = time.monotonic() + self._pause
        try:
            return self._started(query, page).result(min(self._seconds_left(), _LONGEST_REQUEST))
        except TimeoutError:
            if self._seconds_left() <= 0:
                raise SearchError(Outcome.OUT_OF_TIME, "no answer in the time left") from None
            raise SearchError(Outcome.FAILED, f"no answer in {_LONGEST_REQUEST} s", 0) from None

    def _started(self, query: Query, page: int) -> Future[ResultPage]:
        """Ask in a thread that can be left behind: time-outs do not stop a server that drips."""
        answer: Future[ResultPage] = Future()

        def ask() -> None:
            try:
                answer.set_result(self._engine.search(query, page))
            except Exception as error:
                answer.set_exception(error)

        threading.Thread(target=ask, name="search", daemon=True).start()
        return answer

    def _seconds_left(self) -> float:
        return (self._deadline - now()).total_seconds() if self._deadline else inf


def _naming(detail: str, unresponsive: frozenset[str]) -> str:
    names = ", ".join(sorted(unresponsive))
    return f"{detail}; no answer from {names}" if names else detail
