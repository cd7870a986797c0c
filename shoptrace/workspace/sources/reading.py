"""Reads captures from any path that `import` accepts."""

import gzip
import os
import re
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from itertools import chain
from pathlib import Path

from shoptrace.basics.errors import InputError, cause_of_error, our_failure
from shoptrace.records import Capture, Skipped
from shoptrace.workspace.sources.datasets import SHOPS, read_dataset
from shoptrace.workspace.sources.exchanges import Exchange, is_html
from shoptrace.workspace.sources.folders import Folder, unpacked
from shoptrace.workspace.sources.har import read_har
from shoptrace.workspace.sources.saved_pages import PAGE_ENDING, read_saved_page
from shoptrace.workspace.sources.spool import Spool
from shoptrace.workspace.sources.urlscan import JSON_ENDING, SavedScans, is_urlscan_file
from shoptrace.workspace.sources.visits import find_captures
from shoptrace.workspace.sources.warc import read_wacz, read_warc

_ARCHIVE_ENDING = re.compile(r"\.(?:wacz|(?:warc|har)(?:\.gz)?)$", re.IGNORECASE)
_ASSETS_ENDING = re.compile(r"[_.-][^\W\d_]{5,}$")  # Page_files, Page-Dateien, Page_fichiers...
_FORMATS = "a dataset folder, saved pages, WARC, WACZ, HAR or a result of urlscan"


def read_captures(path: Path) -> Iterator[Capture | Skipped]:
    """The captures at a path, the same on every call, and what had to be skipped.

    Raises `InputError` before anything is yielded if the path cannot be used or has no capture.
    """
    found = _read(path)
    skipped: list[Skipped] = []
    for first in found:
        if isinstance(first, Capture):
            return chain(skipped, [first], found)
        skipped.append(first)
    cause = skipped[0] if skipped else "it holds no web page"
    more = f" (and {len(skipped) - 1} more)" if len(skipped) > 1 else ""
    raise InputError(f"{path}: no captures; {cause}{more}")


def _read(path: Path) -> Iterator[Capture | Skipped]:
    if not path.exists():
        raise InputError(f"{path}: no such file or folder")
    if path.name == SHOPS or (path / SHOPS).exists():
        yield from read_dataset(path if path.is_dir() else path.parent)
        return
    folder = path if path.is_dir() else path.resolve().parent
    files = list(_files(path)) if path.is_dir() else [path.resolve()]
    scans, of_urlscan = SavedScans(), [file for file in files if _is_of_urlscan(folder, file)]
    yield from scans.read(of_urlscan)
    done = {*of_urlscan, *scans.companions}
    # Other JSON in a folder is passed over, but a file that was named may be a HAR.
    done |= {file for file in files if path.is_dir() and JSON_ENDING.search(file.name)}
    with closing(Spool()) as spool:
        for file in (file for file in files if file not in done):
            name = file.relative_to(folder)
            if PAGE_ENDING.search(file.name):
                try:
                    exchanges = list(read_saved_page(folder, name))
                except InputError as error:
                    yield Skipped(str(file), str(error))
                    continue
                except Exception as error:
                    yield Skipped(str(file), our_failure(cause_of_error(error)))
                    continue
                for exchange in exchanges:
                    spool.add(exchange)
            else:
                with _naming(file):
                    archive = Folder(folder).locate(str(name))
                    for exchange in _reader(archive)(archive):
                        spool.add(exchange)
        yield from find_captures(spool, str(path))


def _files(top: Path) -> Iterator[Path]:
    """The pages and archives below a folder, less the frames saved beside a page."""

    def refuse(error: OSError) -> None:
        raise InputError(f"{error.filename}: {error.strerror}")

    for folder, inner, names in os.walk(top, onerror=refuse):
        if SHOPS in names:
            raise InputError(f"{folder} is a dataset folder; import it by its own path")
        names = sorted(name for name in names if not name.startswith("."))
        stems = {PAGE_ENDING.sub("", name) for name in names if PAGE_ENDING.search(name)}
        inner[:] = sorted(
            name
            for name in inner
            if not name.startswith(".")
            and (name in stems or _ASSETS_ENDING.sub("", name) not in stems)
        )
        endings = (PAGE_ENDING, _ARCHIVE_ENDING, JSON_ENDING)
        wanted = (name for name in names if any(ending.search(name) for ending in endings))
        yield from (Path(folder, name) for name in wanted)


def _is_of_urlscan(folder: Path, file: Path) -> bool:
    if PAGE_ENDING.search(file.name) or _ARCHIVE_ENDING.search(file.name):
        return False
    return file.resolve().is_relative_to(folder.resolve()) and is_urlscan_file(file)


def _reader(path: Path) -> Callable[[Path], Iterator[Exchange]]:
    """The reader for a file, by its first bytes."""
    with path.open("rb") as file:
        start = unpacked(file).read(1000).removeprefix(b"\xef\xbb\xbf").lstrip()
    if start.startswith(b"WARC/"):
        return read_warc
    if start.startswith(b"PK\x03\x04"):
        return read_wacz
    if start.startswith(b"{") and (b'"log"' in start or ".har" in path.name.lower()):
        return read_har
    if is_html("", start):
        return lambda page: read_saved_page(page.parent, Path(page.name))
    raise InputError(f"{'unknown format' if start else 'it is empty'}; expected {_FORMATS}")


@contextmanager
def _naming(path: Path) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    except EOFError:
        raise InputError(f"{path}: it is truncated; copy or download it again") from None
    except (gzip.BadGzipFile, zipfile.BadZipFile, zlib.error, NotImplementedError) as error:
        raise InputError(f"{path}: it is truncated or damaged ({error})") from None
    except OSError as error:
        raise InputError(f"{path}: {error.strerror or error}") from None
