"""Files and folders that get their name only once they are whole."""

import os
import shutil
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

_DRAFTS = f".{'[0-9a-f]' * 12}.part"
_LONGEST_WRITE = 24 * 3600  # seconds
_CAN_FLUSH = sys.platform == "linux"


def new_draft(folder: Path) -> Path:
    """A name for a file or folder that is not whole yet."""
    return folder / _draft_name()


def _draft_name() -> str:
    return f".{os.urandom(6).hex()}.part"


def remove_drafts(folder: Path, *, idle_seconds: float = _LONGEST_WRITE) -> None:
    """Clear away what killed commands left. Wait less only under a lock that keeps writers out."""
    for draft in folder.glob(_DRAFTS):
        with suppress(OSError):  # it has just been finished, or is another user's
            if draft.lstat().st_mtime <= time.time() - idle_seconds:
                shutil.rmtree(draft) if draft.is_dir() else draft.unlink()


@contextmanager
def draft_folder(parent: Path) -> Iterator[Path]:
    """A private folder to work in. If a kill leaves it behind, a later call clears it away."""
    remove_drafts(parent)
    folder = new_draft(parent)
    folder.mkdir(0o700)
    try:
        yield folder
    finally:
        shutil.rmtree(folder)


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Give a draft to write, which becomes `path` only when it is whole and on disk."""
    draft = new_draft(path.parent)
    try:
        yield draft
        with draft.open("r+b") as written:
            os.fsync(written.fileno())
        draft.replace(path)
    except FileNotFoundError as error:
        if error.filename == str(draft):
            error.filename = str(path.parent)
        raise
    finally:
        draft.unlink(missing_ok=True)


def write_whole(path: str, content: bytes, mode: int = 0o666, *, in_bulk: bool = False) -> None:
    """`replacing` for one of many small files. `in_bulk`, it is on disk only after `flush_disk`."""
    draft = f"{path.rpartition('/')[0]}/{_draft_name()}"
    try:
        with open(draft, "wb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
            file.write(content)
            if not (in_bulk and _CAN_FLUSH):
                file.flush()
                os.fsync(file.fileno())
        os.replace(draft, path)  # noqa: PTH105
    except BaseException:
        Path(draft).unlink(missing_ok=True)
        raise


def flush_disk(folder: Path) -> None:
    """One wait for all files on a folder's disk takes a fraction of the time of one for each."""
    if _CAN_FLUSH:
        import ctypes

        descriptor = os.open(folder, os.O_RDONLY)
        failed = ctypes.CDLL(None, use_errno=True).syncfs(descriptor)
        os.close(descriptor)
        if failed:
            raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()), str(folder))
