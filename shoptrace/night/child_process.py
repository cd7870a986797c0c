"""A module that runs in a process of its own, which a page may crash at no cost to us."""

import os
import subprocess
import sys
import tempfile
from contextlib import suppress
from multiprocessing import Pipe


class ChildProcess:
    """The module's argument is the number of its end of `pipe`. It exits when ours is closed."""

    def __init__(self, module: str, job: object) -> None:
        environment = {
            name: value for name, value in os.environ.items() if not name.lower().endswith("_proxy")
        }
        environment |= {"PYTHONPATH": os.pathsep.join(sys.path), "OPENBLAS_NUM_THREADS": "1"}
        self._errors = tempfile.TemporaryFile()  # noqa: SIM115
        self.pipe, theirs = Pipe()
        with theirs:
            self.process = subprocess.Popen(
                [sys.executable, "-P", "-m", module, str(theirs.fileno())],
                env=environment,
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=self._errors,
                pass_fds=[theirs.fileno()],
                start_new_session=True,
            )
        self.send(job)

    def send(self, message: object) -> None:
        with suppress(OSError):  # a dead process shows when the pipe is read
            self.pipe.send(message)

    def last_words(self) -> str:
        self._errors.seek(0)
        return self._errors.read().decode(errors="replace").strip()[-1500:]

    def close(self, seconds_to_exit: float = 0) -> None:
        self.pipe.close()
        with suppress(subprocess.TimeoutExpired):
            self.process.wait(seconds_to_exit)
        self.process.kill()
        self.process.wait()
        self._errors.close()
