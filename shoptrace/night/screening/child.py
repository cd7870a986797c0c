"""The program of a screening process. `workers` is the other end of its pipe."""

import asyncio
import os
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from multiprocessing.connection import Connection
from typing import NoReturn

from shoptrace.basics.budget import allow_most_open_files, collect_garbage_rarely
from shoptrace.basics.errors import ShoptraceError
from shoptrace.crawler.lookups.private_names import private_name_check
from shoptrace.crawler.proxy.dialers import HostCheck
from shoptrace.crawler.proxy.egress import EgressProxy
from shoptrace.features.extract import warm_up
from shoptrace.night.screening.outages import OutageCheck
from shoptrace.night.screening.records import ScreeningJob
from shoptrace.night.screening.screener import Screener
from shoptrace.workspace.sweep_queue import QueuedName

_LOOKUPS_AT_ONCE = 64
_REPORT_SECONDS = 0.2


async def screen(pipe: Connection, job: ScreeningJob, check_host: HostCheck | None) -> NoReturn:
    loop = asyncio.get_running_loop()
    loop.set_default_executor(ThreadPoolExecutor(_LOOKUPS_AT_ONCE))
    screener, check = Screener(job, pipe.send, check_host), OutageCheck(job)
    running: set[asyncio.Task[None]] = set()
    faults: list[BaseException] = []

    async def screen_one(name: QueuedName) -> None:
        check.add(*await screener.screen(name))

    def finish(task: asyncio.Task[None]) -> None:
        running.discard(task)
        if not task.cancelled() and (fault := task.exception()):
            faults.append(fault)

    def start(names: list[QueuedName]) -> None:
        for name in names:
            running.add(task := loop.create_task(screen_one(name)))
            task.add_done_callback(finish)

    def listen() -> NoReturn:
        with suppress(EOFError, OSError):
            while True:
                loop.call_soon_threadsafe(start, pipe.recv())
        os._exit(0)

    threading.Thread(target=listen, daemon=True).start()
    while not faults:
        if ready := await check.release(is_idle=not running):
            pipe.send(ready)
        await asyncio.sleep(_REPORT_SECONDS)
    raise faults[0]


def main(pipe: Connection) -> None:
    allow_most_open_files()
    job = pipe.recv()
    warm_up()
    collect_garbage_rarely()
    try:
        with EgressProxy(job.settings.network) as egress:
            check_host = private_name_check(job.settings, egress.url)
            asyncio.new_event_loop().run_until_complete(screen(pipe, job, check_host))
    except ShoptraceError as error:
        pipe.send(ShoptraceError(str(error)))
        threading.Event().wait()  # until the pipe is closed


if __name__ == "__main__":
    main(Connection(int(sys.argv[1])))
