"""The program of a batch's process. `batch` is the other end of its pipe."""

import gc
import os
import sys
import threading
import traceback
from multiprocessing.connection import Connection
from typing import NoReturn

from shoptrace.basics.budget import ONE_CAPTURE, allow_most_open_files, collect_garbage_rarely
from shoptrace.basics.errors import ShoptraceError
from shoptrace.pages.parsed import ParsedCapture
from shoptrace.records import Capture, Visit


def main(pipe: Connection) -> None:
    parent = os.getppid()
    gc.disable()  # what the imports make is never garbage
    targets, job = pipe.recv()
    threading.Thread(target=_follow_parent, args=(pipe, parent), daemon=True).start()
    allow_most_open_files()  # a page may open hundreds of sockets through our proxy

    from shoptrace.crawler.spider import VisitCallbacks, crawl

    def started(position: int) -> None:
        pipe.send((position, None))

    def finished(position: int, visit: Visit, parsed: ParsedCapture | None) -> None:
        pipe.send((position, visit))
        with ONE_CAPTURE.enforced():
            _, features = job.result(visit, parsed)
        pipe.send(features)

    def failed(error: BaseException) -> NoReturn:
        traceback.print_exception(error)
        if isinstance(error, ShoptraceError):
            pipe.send(ShoptraceError(str(error)))
        os._exit(1)

    # A fault of the extractors must show now, or it would pass for a shop's.
    job.extract(ParsedCapture(Capture("https://shop.example/")))
    collect_garbage_rarely()
    gc.enable()
    try:
        crawl(targets, job.settings, job.suspicion, VisitCallbacks(started, finished, failed))
    except ShoptraceError as error:
        failed(error)


def _follow_parent(pipe: Connection, parent: int) -> NoReturn:
    """Nothing more is sent, so a readable pipe is closed. But a fork may hold it open."""
    while not pipe.poll(1) and os.getppid() == parent:
        pass
    os._exit(0)


if __name__ == "__main__":
    main(Connection(int(sys.argv[1])))
