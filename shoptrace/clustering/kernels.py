"""Inner loops, which Numba compiles on their first call and keeps on disk.

Kernels allocate nothing, so they are compiled without reference counting, which would
otherwise cost more than the work of the small functions that they call.
"""

import zlib
from collections.abc import Callable
from functools import cache, wraps
from pathlib import Path
from typing import Any, ParamSpec, TypeVar

P = ParamSpec("P")
R = TypeVar("R")

_OPTIONS: dict[str, Any] = {"_nrt": False, "error_model": "numpy"}
_unregistered: list[Callable[..., Any]] = []


def kernel(function: Callable[P, R]) -> Callable[P, R]:
    """Compile `function`. The functions and constants that it uses must lie in its own folder."""

    @wraps(function)
    def call(*args: P.args, **kwargs: P.kwargs) -> R:
        result: R = _compiled(function)(*args, **kwargs)
        return result

    return call


def inner(function: Callable[P, R]) -> Callable[P, R]:
    """Mark a function that kernels call. Python can still call it as it is."""
    _unregistered.append(function)
    return function


@cache
def _compiled(function: Callable[..., Any]) -> Any:
    from numba import njit
    from numba.extending import register_jitable

    while _unregistered:
        register_jitable(**_OPTIONS)(_unregistered.pop())
    # Numba notices edits to the kernel's own file only, but names its cache after the function.
    function.__qualname__ += f"_{source_checksum(Path(function.__code__.co_filename).parent):x}"
    try:
        return njit(cache=True, nogil=True, **_OPTIONS)(function)
    except RuntimeError:  # neither the package's folder nor the user's cache can be written
        return njit(nogil=True, **_OPTIONS)(function)


@cache
def source_checksum(folder: Path) -> int:
    return zlib.crc32(b"".join(file.read_bytes() for file in sorted(folder.glob("*.py"))))
