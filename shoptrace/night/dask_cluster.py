"""The user's Dask cluster."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager
from datetime import datetime
from itertools import islice
from math import inf
from time import monotonic, sleep
from typing import TYPE_CHECKING, TypeVar
from urllib.parse import urlsplit

from shoptrace.basics.clock import is_past
from shoptrace.basics.errors import MissingExtraError, ShoptraceError
from shoptrace.basics.hosts import is_loopback

if TYPE_CHECKING:
    from distributed import Client, Future

T = TypeVar("T")

_GRACE_SECONDS = 10  # for which batches are awaited after the deadline
_SCHEDULER_SECONDS = 10
_WORKER_SECONDS = 60


def is_private_channel(scheduler: str) -> bool:
    """Whether the settings, with a proxy's password, travel encrypted or stay on this machine."""
    parts = urlsplit(scheduler if "://" in scheduler else f"tcp://{scheduler}")
    return parts.scheme in ("tls", "inproc") or is_loopback(parts.hostname or "")


@contextmanager
def dask_client(scheduler: str) -> Iterator["Client"]:
    try:
        import distributed
    except ImportError:
        raise MissingExtraError("--scheduler", "dask") from None
    try:
        if not is_private_channel(scheduler):
            raise ValueError("on another machine it needs a tls:// address; see docs/crawling.md")
        with distributed.Client(
            scheduler, timeout=_SCHEDULER_SECONDS, set_as_default=False
        ) as client:
            yield client
    except (OSError, TypeError, ValueError, CancelledError, distributed.KilledWorker) as error:
        raise ShoptraceError(f"The Dask cluster at {scheduler} cannot be used: {error}") from None


def dask_threads(client: "Client", deadline: datetime | None) -> int:
    """How many batches the cluster can run at once. Without a worker, it waits for one."""
    end = monotonic() + _WORKER_SECONDS
    while not (threads := sum(client.nthreads().values())) and not is_past(deadline):
        if monotonic() > end:
            raise ShoptraceError(f"The Dask cluster has had no worker for {_WORKER_SECONDS} s.")
        sleep(0.5)
    return max(threads, 1)


def run_batches(
    client: "Client", batches: Iterable[Callable[[], T]], deadline: datetime | None
) -> Iterator[T]:
    """Keep each worker supplied, in order. Dask gives the batch of one that dies to another."""
    waiting, last_call = enumerate(batches), inf
    running: list[Future[T]] = []
    while monotonic() < last_call:
        room = dask_threads(client, deadline) + 1 - len(running)
        if is_past(deadline):
            last_call = min(last_call, monotonic() + _GRACE_SECONDS)
        else:
            for number, batch in islice(waiting, max(room, 0)):
                running.append(client.submit(batch, pure=False, priority=-number))
        if not running:
            return
        for future in [one for one in running if one.done()]:
            running.remove(future)
            yield future.result()
        sleep(0.2)
