"""Spreads the plain requests over this machine's cores, or over a Dask cluster."""

import math
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from contextlib import ExitStack, closing
from dataclasses import replace
from datetime import datetime
from functools import partial
from itertools import islice
from multiprocessing.connection import wait

from shoptrace.basics.budget import cause_of_death
from shoptrace.basics.clock import is_past
from shoptrace.basics.errors import ShoptraceError
from shoptrace.basics.parallel import count_cores
from shoptrace.night.child_process import ChildProcess
from shoptrace.night.dask_cluster import dask_client, dask_threads, run_batches
from shoptrace.night.proxy_answers import WITNESSES
from shoptrace.night.screening.outages import MOST_HELD
from shoptrace.night.screening.records import Screened, ScreeningJob
from shoptrace.workspace.sweep_queue import QueuedName

_NAMES_PER_PROCESS = 3000  # fewer do not pay for its start
_MOST_PROCESSES = 8
_SENT_AT_ONCE = 100
_DASK_BATCH = 2000  # its results come back at once, and die with its worker


def screen_all(
    names: Iterable[QueuedName],
    count: int,
    job: ScreeningJob,
    *,
    scheduler: str = "",
    deadline: datetime | None = None,
) -> Generator[list[Screened]]:
    """Yield results as they come. What the deadline cuts off is not yielded."""
    if scheduler:
        return _on_cluster(iter(names), count, job, scheduler, deadline)
    most = job.settings.capture.processes or min(count_cores(), _MOST_PROCESSES)
    processes = min(most, math.ceil(count / _NAMES_PER_PROCESS))
    return _on_machine(iter(names), processes, replace(job, workers=processes), deadline)


def _on_machine(
    names: Iterator[QueuedName], processes: int, job: ScreeningJob, deadline: datetime | None
) -> Generator[list[Screened]]:
    """The names of one owner go to one process, which alone can be polite to it."""
    room = processes * (MOST_HELD + 3 * job.settings.sweep.requests_at_once)
    with ExitStack() as stack:
        workers = [stack.enter_context(closing(_ScreeningProcess(job))) for _ in range(processes)]
        while not is_past(deadline):
            while sum(len(one.open) for one in workers) < room and (
                some := list(islice(names, _SENT_AT_ONCE))
            ):
                for number, worker in enumerate(workers):
                    worker.send([name for name in some if name.owner % processes == number])
            if not any(one.open for one in workers):
                return
            ready = wait([one.child.pipe for one in workers], timeout=0.2)
            yield from filter(None, (one.receive() for one in workers if one.child.pipe in ready))


class _ScreeningProcess:
    """A process of `screening.child`. One that a page has crashed is replaced."""

    def __init__(self, job: ScreeningJob) -> None:
        self._start = partial(ChildProcess, "shoptrace.night.screening.child", job)
        self._reading: QueuedName | None = None
        self.child = self._start()
        self.open: dict[QueuedName, None] = {}

    def send(self, names: Sequence[QueuedName]) -> None:
        self.open |= dict.fromkeys(names)
        self.child.send(names)

    def receive(self) -> list[Screened]:
        try:
            message = self.child.pipe.recv()
        except (EOFError, OSError):
            return self._restart()
        if isinstance(message, ShoptraceError):
            raise message
        if not isinstance(message, list):
            self._reading = message
            return []
        for screened in message:
            del self.open[screened.name]
        return message

    def close(self) -> None:
        self.child.close()

    def _restart(self) -> list[Screened]:
        cause, guilty = cause_of_death(self.child.process.wait()), self._reading
        if guilty is None:
            raise ShoptraceError(
                f"A process of the sweep failed: {self.child.last_words() or cause}"
            )
        self.close()
        self.child, self._reading = self._start(), None
        # The page may have been that of a made-up name, with which a wildcard was tested.
        guilty = next(name for name in self.open if name[:2] == guilty[:2])
        del self.open[guilty]
        self.send(list(self.open))
        return [Screened.failed(guilty, cause)]


def _on_cluster(
    names: Iterator[QueuedName],
    count: int,
    job: ScreeningJob,
    scheduler: str,
    deadline: datetime | None,
) -> Generator[list[Screened]]:
    witnesses = deque(job.witnesses, maxlen=WITNESSES)

    def next_batch() -> Callable[[], list[Screened]] | None:
        workers = dask_threads(client, deadline)
        batch = list(islice(names, min(_DASK_BATCH, math.ceil(count / workers))))
        share = replace(job, witnesses=tuple(witnesses), workers=workers)
        return partial(_whole_batch, batch, share, deadline) if batch else None

    with dask_client(scheduler) as client:
        for results in run_batches(client, iter(next_batch, None), deadline):
            witnesses.extend(one.witness for one in results if one.witness)
            yield results


def _whole_batch(
    names: list[QueuedName], job: ScreeningJob, deadline: datetime | None
) -> list[Screened]:
    return [one for some in _on_machine(iter(names), 1, job, deadline) for one in some]
