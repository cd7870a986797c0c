"""The CPU time and peak memory of a program, with all the processes that it starts. Linux only."""

import subprocess
import sys
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from tempfile import NamedTemporaryFile

import psutil

from shoptrace.cli.common import PART_UNDONE


def measure(*arguments: str | Path) -> tuple[float, float]:
    """CPU seconds and peak megabytes of a shoptrace command."""
    return measure_program([sys.executable, "-m", "shoptrace", "--quiet", *arguments])


def measure_program(command: Sequence[str | Path]) -> tuple[float, float]:
    """Its processes are sampled too, since nobody waits for a browser's."""
    seconds, most, pause = dict[int, float](), 0, 0.01
    with NamedTemporaryFile("r") as report:
        # Without GNU time in between, the peak would be at least that of our own process.
        timed = ["time", "-q", "-o", report.name, "-f", "%U %S %M", *command]
        with psutil.Popen(timed, stdout=subprocess.DEVNULL) as process:
            while (code := process.poll()) is None:
                with suppress(psutil.Error):
                    family = process.children(recursive=True)
                    seconds |= {one.pid: sum(one.cpu_times()[:2]) for one in family}
                    if family[1:]:  # pages that they share count once
                        most = max(most, sum(one.memory_full_info().pss for one in family))
                time.sleep(pause := min(1.5 * pause, 1))
        if code not in (0, PART_UNDONE):
            raise subprocess.CalledProcessError(code, command)
        user, system, kilobytes = map(float, report.read().split())
    return max(user + system, sum(seconds.values())), max(kilobytes / 1024, most / 2**20)
