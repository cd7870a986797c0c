"""Bounds the time and memory of a process that we started. Never use it in the user's own."""

import gc
import signal
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True, slots=True)
class Budget:
    seconds: float  # of CPU time, so that a busy machine refuses nothing
    megabytes: int  # on top of what the process holds already

    @contextmanager
    def enforced(self) -> Iterator[None]:
        """Past its time the process is killed, even inside C code. Past its memory it gets none."""
        with ExitStack() as undo:
            if sys.platform != "win32":
                signal.signal(signal.SIGPROF, signal.SIG_DFL)
                signal.setitimer(signal.ITIMER_PROF, self.seconds)
                undo.callback(signal.setitimer, signal.ITIMER_PROF, 0)
            if sys.platform == "linux":
                import resource

                soft, hard = resource.getrlimit(resource.RLIMIT_DATA)
                pages = int(Path("/proc/self/statm").read_bytes().split()[5])
                most = pages * resource.getpagesize() + self.megabytes * 10**6
                if soft == resource.RLIM_INFINITY or most < soft:
                    resource.setrlimit(resource.RLIMIT_DATA, (most, hard))
                    undo.callback(resource.setrlimit, resource.RLIMIT_DATA, (soft, hard))
            yield


# A real capture takes about 0.02 s and a few megabytes.
ONE_CAPTURE = Budget(seconds=20, megabytes=1000)


def cause_of_death(exit_code: int | None) -> str:
    if sys.platform != "win32" and exit_code == -signal.SIGPROF:
        return "it took too long"
    return f"its process crashed or was killed (exit code {exit_code})"


def collect_garbage_rarely(new_objects: int = 20_000) -> None:
    """What is loaded by now is never garbage, and one page makes many times Python's 700 objects.

    In a fork, a collection would also copy all the memory that it walks.
    """
    gc.freeze()
    gc.set_threshold(new_objects)


def allow_most_open_files() -> None:
    """Raise the limit as far as the system lets us, for a process that holds many sockets."""
    import resource  # Windows has none

    with suppress(ValueError):
        most = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
        resource.setrlimit(resource.RLIMIT_NOFILE, (most, most))
