"""Spreading visits and extraction over this machine's cores, or over a Dask cluster."""

import math
import queue
import threading
import zlib
from collections import defaultdict, deque
from collections.abc import Generator, Sequence
from contextlib import closing
from datetime import datetime
from functools import partial

from shoptrace.basics.clock import is_past
from shoptrace.basics.hosts import host_of, shop_name
from shoptrace.basics.parallel import count_cores
from shoptrace.crawler.suspicion import Suspicion
from shoptrace.night.batch import BatchJob, Result, run_batch
from shoptrace.night.dask_cluster import dask_client, dask_threads, run_batches
from shoptrace.night.proxy_check import without_proxy_answers
from shoptrace.records import Target
from shoptrace.settings import Settings

_CORES_PER_PROCESS = 2
_MOST_PROCESSES = 8
_LARGEST_DASK_BATCH = 50  # its results come back at once, and die with its worker


def visit_all(
    targets: Sequence[Target],
    settings: Settings,
    *,
    scheduler: str = "",
    deadline: datetime | None = None,
    suspicion: Suspicion | None = None,
) -> Generator[Result]:
    """Visit targets, first ones first, and yield each with its features as it finishes.

    An unchanged site has no capture and no features. What the deadline cuts off is not yielded.
    A failure of ours at one site gives a visit with a `fault`, or a capture in the state `unread`.
    One that stops all visits raises `ShoptraceError`.
    """
    for proxy, share in _by_proxy(targets, settings).items():
        network = settings.network.model_copy(update={"proxy": proxy})
        routed = settings.model_copy(update={"network": network})
        job = BatchJob(routed, deadline, suspicion=suspicion or Suspicion())
        if is_past(deadline):
            return
        results = _on_cluster(share, job, scheduler) if scheduler else _on_machine(share, job)
        with closing(results):
            yield from without_proxy_answers(results, job) if proxy else results


def _by_proxy(targets: Sequence[Target], settings: Settings) -> dict[str, list[Target]]:
    shares = defaultdict(list)
    for target in targets:
        country = (target.locale or settings.capture.locale).rpartition("-")[2].lower()
        shares[settings.network.country_proxies.get(country, settings.network.proxy)].append(target)
    return shares


def split_into_batches(targets: Sequence[Target], workers: int, size: int) -> deque[list[Target]]:
    """Batches of about `size`. The next targets are shared among the workers, host by host."""
    batches: deque[list[Target]] = deque()
    for start in range(0, len(targets), workers * size):
        shares: list[list[Target]] = [[] for _ in range(workers)]
        for target in targets[start : start + workers * size]:
            shares[zlib.crc32(host_of(shop_name(target.url)).encode()) % workers].append(target)
        batches.extend(filter(None, shares))
    return batches


def _on_machine(targets: Sequence[Target], job: BatchJob) -> Generator[Result]:
    capture = job.settings.capture
    by_cores = min(math.ceil(count_cores() / _CORES_PER_PROCESS), _MOST_PROCESSES)
    processes = capture.processes or min(by_cores, math.ceil(len(targets) / capture.shops_at_once))
    waiting = split_into_batches(targets, processes, capture.batch_size)
    news: queue.SimpleQueue[tuple[threading.Thread, Result | Exception | None]] = (
        queue.SimpleQueue()
    )
    unfinished: dict[threading.Thread, int] = {}
    stop = threading.Event()

    def work(batch: list[Target]) -> None:
        try:
            for result in run_batch(batch, job, stop):
                news.put((threading.current_thread(), result))
        except Exception as error:
            news.put((threading.current_thread(), error))
        news.put((threading.current_thread(), None))

    def has_room() -> bool:
        """A batch that only waits for its last, slow hosts leaves its cores to the next."""
        busy = sum(left > capture.shops_at_once // 2 for left in unfinished.values())
        return busy < processes and len(unfinished) < 2 * processes

    try:
        while waiting or unfinished:
            while waiting and has_room():
                thread = threading.Thread(target=work, args=(waiting[0],), daemon=True)
                unfinished[thread] = len(waiting.popleft())
                thread.start()
            thread, item = news.get()
            if item is None:
                del unfinished[thread]
            elif isinstance(item, Exception):
                raise item
            else:
                unfinished[thread] -= 1
                yield item
    finally:
        stop.set()
        for thread in unfinished:
            thread.join()


def _on_cluster(targets: Sequence[Target], job: BatchJob, scheduler: str) -> Generator[Result]:
    with dask_client(scheduler) as client:
        workers = dask_threads(client, job.deadline)
        size = min(
            job.settings.capture.batch_size, _LARGEST_DASK_BATCH, math.ceil(len(targets) / workers)
        )
        batches = (
            partial(_whole_batch, x, job) for x in split_into_batches(targets, workers, size)
        )
        for results in run_batches(client, batches, job.deadline):
            yield from results


def _whole_batch(targets: list[Target], job: BatchJob) -> list[Result]:
    return list(run_batch(targets, job))
