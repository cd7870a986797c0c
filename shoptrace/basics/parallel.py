"""Spreads work over the cores, in processes that one item may crash at no cost to others."""

import multiprocessing
import os
import signal
import sys
import threading
import time
import warnings
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from contextlib import ExitStack, closing, suppress
from dataclasses import dataclass
from itertools import islice
from multiprocessing.connection import Connection
from multiprocessing.process import BaseProcess
from typing import Any, Generic, TypeVar

from shoptrace.basics.budget import ONE_CAPTURE, Budget, cause_of_death, collect_garbage_rarely
from shoptrace.basics.errors import cause_of_error

Item = TypeVar("Item")
Result = TypeVar("Result")

_CHUNK = 16
_PATIENCE = 30  # times an item's budget, by the clock: a worker that hangs uses no CPU time
# A fork starts at once with all that is loaded, but only on Linux do the libraries survive it.
_FORKS = sys.platform == "linux"


@dataclass(frozen=True, slots=True)
class WorkFailure:
    """Stands for the result of an item that raised, crashed its worker or overran its budget."""

    cause: str


def map_on_cores(
    work: Callable[[Item], Result], items: Iterable[Item], budget: Budget = ONE_CAPTURE
) -> Generator[tuple[Item, Result | WorkFailure]]:
    """Each item with its result, in order, holding only a few items at a time."""
    remaining, cores = iter(items), count_cores()
    busy: deque[_Worker[Item, Result]] = deque()
    with ExitStack() as workers:
        while chunk := list(islice(remaining, _CHUNK)):
            if len(busy) < cores:
                worker, done = workers.enter_context(closing(_Worker(work, budget))), []
            else:
                worker = busy.popleft()
                done = list(worker.results())
            worker.begin(chunk)
            busy.append(worker)
            yield from done
        for worker in busy:
            yield from worker.results()


class _Worker(Generic[Item, Result]):
    """One process at a time: one that has died is replaced."""

    def __init__(self, work: Callable[[Item], Result], budget: Budget) -> None:
        self._work = work
        self._budget = budget
        self._chunk: Sequence[Item] = ()
        self._process: BaseProcess | None = None

    def begin(self, chunk: Sequence[Item]) -> None:
        self._chunk = chunk
        if not self._process:
            self._process, self._pipe = _start(self._work, self._budget)
        with suppress(OSError):  # `results` deals with a dead process
            self._pipe.send(chunk)

    def results(self) -> Iterator[tuple[Item, Result | WorkFailure]]:
        """After a death, each item is tried alone, which shows the guilty one."""
        chunk, answer = self._chunk, self._answer()
        if not isinstance(answer, WorkFailure):
            yield from zip(chunk, answer, strict=True)
            return
        for item in chunk:
            self.begin([item])
            answer = self._answer()
            yield item, answer if isinstance(answer, WorkFailure) else answer[0]

    def close(self) -> int | None:
        process, self._process = self._process, None
        if process is None:
            return None
        process.terminate()
        process.join()
        self._pipe.close()
        return process.exitcode

    def _answer(self) -> list[Result | WorkFailure] | WorkFailure:
        with suppress(EOFError, OSError):
            if self._pipe.poll(_PATIENCE * self._budget.seconds):
                results: list[Result | WorkFailure] = self._pipe.recv()
                return results
        return WorkFailure(cause_of_death(self.close()))


def count_cores() -> int:
    """Unlike `os.cpu_count`, this heeds a container's quota."""
    import loky

    return int(loky.cpu_count())


def _start(work: Callable[[Any], object], budget: Budget) -> tuple[BaseProcess, Connection]:
    from loky.backend import get_context

    # Unlike multiprocessing's "spawn", loky needs no `__main__` guard in the user's script.
    context = multiprocessing.get_context("fork") if _FORKS else get_context("loky")
    ours, theirs = multiprocessing.Pipe()
    process = context.Process(target=_serve, args=(work, budget, theirs, os.getpid()), daemon=True)
    with theirs, warnings.catch_warnings():
        # Python warns of forks among threads. A worker that hangs on their locks is replaced.
        warnings.simplefilter("ignore", DeprecationWarning)
        process.start()
    return process, ours


def _serve(work: Callable[[Item], Result], budget: Budget, pipe: Connection, parent: int) -> None:
    def attempt(item: Item) -> Result | WorkFailure:
        try:
            with budget.enforced():
                return work(item)
        except Exception as error:
            return WorkFailure(cause_of_error(error))

    collect_garbage_rarely()
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent stops its workers
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    threading.Thread(target=_die_with, args=(parent,), daemon=True).start()
    with suppress(EOFError, OSError):
        while True:
            pipe.send([attempt(item) for item in pipe.recv()])


def _die_with(parent: int) -> None:
    while os.getppid() == parent:
        time.sleep(0.2)
    os._exit(1)
