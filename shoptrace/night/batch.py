"""A batch of visits in a process of its own, which a page may crash at no cost to others."""

import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass, field
from datetime import datetime
from time import monotonic

from shoptrace.basics.budget import cause_of_death
from shoptrace.basics.clock import is_past, now
from shoptrace.basics.errors import ShoptraceError, cause_of_error, our_failure
from shoptrace.crawler.suspicion import Suspicion
from shoptrace.features.extract import extract_parsed
from shoptrace.night.child_process import ChildProcess
from shoptrace.pages.parsed import ParsedCapture
from shoptrace.records import Features, State, Target, Visit
from shoptrace.settings import Settings

Result = tuple[Visit, Features | None]

_CRASHES_IN_A_ROW = 4
_POLL_SECONDS = 0.1
_EXIT_SECONDS = 3


@dataclass(frozen=True, slots=True)
class BatchJob:
    """All that a batch needs but its targets."""

    settings: Settings
    deadline: datetime | None = None
    extract: Callable[[ParsedCapture], Features] = extract_parsed
    suspicion: Suspicion = field(default_factory=Suspicion)

    def result(self, visit: Visit, parsed: ParsedCapture | None) -> Result:
        try:
            return visit, self.extract(parsed) if parsed else None
        except Exception as error:
            return _unread(visit, cause_of_error(error))


def our_fault(target: Target, cause: str) -> Result:
    """A visit of which nothing can be kept, through no fault of the shop's."""
    return Visit(target, now(), None, fault=cause), None


def _unread(visit: Visit, cause: str) -> Result:
    return visit, Features(State.UNREAD, our_failure(cause))


def run_batch(
    targets: Sequence[Target], job: BatchJob, stop: threading.Event | None = None
) -> Iterator[Result]:
    """Visit targets until the deadline or `stop`. After a crash, each suspect is tried alone."""

    def is_over() -> bool:
        return is_past(job.deadline) or (stop is not None and stop.is_set())

    rounds = [list(targets)] if targets else []
    guilty: list[Result] = []
    while rounds and not is_over():
        batch = rounds.pop(0)
        with closing(_Crawl(batch, job)) as crawl:
            yield from crawl.results(is_over)
        if crawl.crash and crawl.being_read:
            yield _unread(crawl.being_read, cause_of_death(crawl.child.process.returncode))
            rounds[:0] = filter(None, [crawl.under_way + crawl.not_started])
        elif crawl.crash and len(batch) == 1:
            cause = crawl.crash.splitlines()[-1][:200]
            guilty.append(our_fault(batch[0], f"the visit crashed the crawler: {cause}"))
        elif crawl.crash:
            rounds[:0] = filter(None, [*([one] for one in crawl.under_way), crawl.not_started])
        if len(guilty) >= _CRASHES_IN_A_ROW:
            raise ShoptraceError(f"The crawler crashes at one shop after another: {crawl.crash}")
        # Single visits are given up only once it is clear that the crawler works for others.
        if crawl.finished or not rounds or is_over():
            yield from guilty
            guilty = []


class _Crawl:
    """One run of `shoptrace.night.child`, and how far it has come."""

    def __init__(self, targets: Sequence[Target], job: BatchJob) -> None:
        self.child = ChildProcess("shoptrace.night.child", (targets, job))
        self._targets = targets
        self._job = job
        self._started: set[int] = set()
        self.finished: set[int] = set()
        self.being_read: Visit | None = None  # its capture is safe here, and its features are due
        self.crash = ""

    @property
    def under_way(self) -> list[Target]:
        return [self._targets[position] for position in sorted(self._started - self.finished)]

    @property
    def not_started(self) -> list[Target]:
        return [one for position, one in enumerate(self._targets) if position not in self._started]

    def close(self) -> None:
        # Playwright's driver sees the child go, closes the browser and removes its profile.
        self.child.close(_EXIT_SECONDS)

    def results(self, is_over: Callable[[], bool]) -> Iterator[Result]:
        # A check and a capture, then both again after a crash of the browser, and time to start.
        longest_silence = 4 * self._job.settings.capture.shop_seconds + 60
        with suppress(EOFError, OSError):
            heard = monotonic()
            while monotonic() - heard < longest_silence:
                if (len(self.finished) == len(self._targets) and not self.being_read) or is_over():
                    return
                if self.child.pipe.poll(_POLL_SECONDS):
                    yield from self._receive()
                    heard = monotonic()
        self.crash = self.child.last_words() or "its process was killed or stopped answering"
        if not self._started:
            raise ShoptraceError(f"The crawler did not start: {self.crash}")

    def _receive(self) -> Iterator[Result]:
        match self.child.pipe.recv():
            case ShoptraceError() as fault:
                raise fault
            case (position, None):
                self._started.add(position)
            case (position, Visit() as visit):
                self.finished.add(position)
                self.being_read = visit
            case features if self.being_read:
                visit, self.being_read = self.being_read, None
                yield visit, features
