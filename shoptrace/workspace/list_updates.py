"""Brings a folder of reference lists up to date from the maintained public lists."""

import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

import httpx

from shoptrace import __version__
from shoptrace.basics.clock import now
from shoptrace.basics.drafts import replacing
from shoptrace.basics.public_lists import PUBLIC_LISTS, PublicList

LARGEST_DOWNLOAD = 64_000_000  # bytes, unpacked: three times the longest list
LONGEST_DOWNLOAD = 300.0  # seconds
_PATIENCE = 30.0  # seconds without a byte


@dataclass(frozen=True, slots=True)
class ListUpdate:
    file_name: str
    entries: int = 0
    failure: str = ""  # why the file was left as it was


def update_lists(folder: Path, mirror: str = "") -> Iterator[ListUpdate]:
    """Replace each list's file, whole or not at all. A `mirror` is a URL or a folder."""
    fetch = lru_cache(maxsize=1)(_fetch)  # two lists in a row may come from one download
    folder.mkdir(parents=True, exist_ok=True)
    for public in PUBLIC_LISTS:
        place = f"{mirror.rstrip('/')}/{public.download}" if mirror else public.url
        yield _update(folder, public, place, fetch)


def _update(
    folder: Path, public: PublicList, place: str, fetch: Callable[[str], bytes]
) -> ListUpdate:
    try:
        content, entries = public.convert(fetch(place), now().date())
    except (httpx.HTTPError, httpx.InvalidURL, OSError, ValueError) as error:
        cause = error.strerror if isinstance(error, OSError) else str(error)
        return ListUpdate(public.file_name, failure=f"{place}: {cause or type(error).__name__}")
    with replacing(folder / public.file_name) as draft:
        draft.write_bytes(content)
    return ListUpdate(public.file_name, entries)


def _fetch(place: str) -> bytes:
    content, deadline = bytearray(), time.monotonic() + LONGEST_DOWNLOAD
    for block in _download(place) if "://" in place else _read(Path(place)):
        content += block
        if len(content) > LARGEST_DOWNLOAD:
            raise ValueError(f"it is larger than {LARGEST_DOWNLOAD / 10**6:g} MB")
        if time.monotonic() > deadline:
            raise ValueError(f"it took longer than {LONGEST_DOWNLOAD:g} seconds")
    return bytes(content)


def _download(url: str) -> Iterator[bytes]:
    headers = {"User-Agent": f"shoptrace/{__version__}"}
    with httpx.stream(
        "GET", url, headers=headers, timeout=_PATIENCE, follow_redirects=True
    ) as response:
        if response.status_code != httpx.codes.OK:
            raise ValueError(f"HTTP {response.status_code}")
        yield from response.iter_bytes()


def _read(path: Path) -> Iterator[bytes]:
    with path.expanduser().open("rb") as file:
        while block := file.read(1 << 20):
            yield block
