"""How much of a page is safe to parse.

An HTML parser's work grows with the square of the nesting and of a tag's attributes, and it
reopens every unclosed formatting element in each new paragraph. Only the parser itself knows what
a page costs, so it reads the page first in a small process with bounded time and memory.
"""

import atexit
import os
import subprocess
import sys
import threading
from contextlib import suppress
from functools import cache

from shoptrace.basics.errors import ShoptraceError
from shoptrace.pages import trial_parser

LONGEST_PAGE = 8_000_000  # bytes of UTF-8
_HARMLESS_LENGTH = 3_000  # the worst page of this length makes some 70,000 elements
_KILLS = (-9, -15)  # exit codes


def safe_length(html: bytes) -> int:
    """The length of a part of `html` that is within the limits: all of it, or a third, or less."""
    length = min(len(html), LONGEST_PAGE)
    while length > _HARMLESS_LENGTH and not _trial_process(os.getpid()).survives(html[:length]):
        length = max(length // 3, _HARMLESS_LENGTH)
    return length


class _TrialProcess:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._process: subprocess.Popen[bytes] | None = None
        atexit.register(self._stop)

    def survives(self, html: bytes) -> bool:
        with self._lock:
            ending = self._try(html)
            # A kill comes from outside, and says nothing about the page.
            return (self._try(html) if ending in _KILLS else ending) is None

    def _try(self, html: bytes) -> int | None:
        """None if the page fits, and else the exit code of the process."""
        process = self._process = self._process or _start()
        assert process.stdin and process.stdout
        fits = False
        try:
            with suppress(OSError):
                process.stdin.writelines([len(html).to_bytes(trial_parser.SIZE_BYTES), html])
                process.stdin.flush()
                fits = process.stdout.read(1) == trial_parser.FITS
            return None if fits else process.wait()
        finally:
            if not fits:
                self._stop()

    def _stop(self) -> None:
        process, self._process = self._process, None
        if process:
            with suppress(OSError), process:
                process.kill()


@cache
def _trial_process(pid: int) -> _TrialProcess:
    """One for each of our processes: a fork must not talk to its parent's."""
    return _TrialProcess()


def _start() -> subprocess.Popen[bytes]:
    process = subprocess.Popen(
        [sys.executable, "-P", "-m", trial_parser.__name__],
        env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)},
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
    )
    if not process.stdout or process.stdout.read(1) != trial_parser.READY:
        raise ShoptraceError(f"`{sys.executable} -m {trial_parser.__name__}` does not start")
    return process
