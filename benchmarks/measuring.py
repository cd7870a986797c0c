"""The CPU time and peak memory of a program, with all the processes that it starts. Linux only."""

import os
import shutil
import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import NamedTemporaryFile, TemporaryDirectory

import psutil

from shoptrace.cli.common import PART_UNDONE
from shoptrace.workspace.folder import FILES_FOLDER


@contextmanager
def copy_of(workspace: Path) -> Iterator[Path]:
    """A workspace that a benchmark may change. It is called `w`, in a folder of its own."""
    with TemporaryDirectory(dir=workspace.resolve().parent) as scratch:
        copy = Path(scratch, "w")
        shutil.copytree(workspace, copy, ignore=shutil.ignore_patterns(FILES_FOLDER))
        # Stored files are replaced, never written to, so links to them are as good as copies.
        shutil.copytree(workspace / FILES_FOLDER, copy / FILES_FOLDER, copy_function=os.link)
        yield copy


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
