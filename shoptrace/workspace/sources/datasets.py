"""Reads a dataset folder: `shops.jsonl`, one capture a line, and the files that it names."""

import codecs
import json
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import product
from pathlib import Path
from posixpath import normpath

from pydantic import BaseModel, PositiveInt, ValidationError

from shoptrace.basics.checksums import CHECKSUMS, parse_checksums, sha256
from shoptrace.basics.errors import InputError, UnreadableFileError
from shoptrace.basics.hosts import shop_name
from shoptrace.basics.pictures import may_be_screenshot
from shoptrace.basics.text import decode, json_object
from shoptrace.records import MAIN_PAGES, Capture, PageKind, Skipped
from shoptrace.workspace.manifest import Manifest, StoredProduct
from shoptrace.workspace.sources.folders import LONGEST_LINE, Folder

FORMAT = 1
SHOPS = "shops.jsonl"
DESCRIPTION = "dataset.json"


class _DatasetFile(BaseModel):
    format: PositiveInt = FORMAT


def read_dataset(folder: Path) -> Iterator[Capture | Skipped]:
    """The captures of a dataset, in the order of its lines. A bad line costs only its shop."""
    try:
        dataset = _Dataset(folder)
    except InputError as error:
        raise InputError(f"{folder}: {error}") from None
    return dataset.captures()


def dataset_shops(folder: Path) -> set[str]:
    """The names of the shops on its readable lines."""
    names = set()
    for line in _lines(folder / SHOPS):
        with suppress(InputError):
            names.add(shop_name(Manifest.parse(line).url))
    return names


class _Dataset:
    def __init__(self, path: Path) -> None:
        self._where = path / SHOPS
        self._folder = Folder(path)
        if (path / DESCRIPTION).exists():
            _check_format(decode(self._folder.read(DESCRIPTION)))
        self._shops = self._folder.locate(SHOPS)
        has_checksums = (path / CHECKSUMS).exists()
        self._checksums = _read_checksums(self._folder.locate(CHECKSUMS)) if has_checksums else {}

    def captures(self) -> Iterator[Capture | Skipped]:
        if self._differs(SHOPS):
            yield Skipped(str(self._where), f"differs from {CHECKSUMS}: lines were changed or lost")
        for number, line in enumerate(_lines(self._shops), start=1):
            try:
                if len(line) > LONGEST_LINE:
                    raise InputError(f"the line is over the limit of {LONGEST_LINE // 10**6} MB")
                if number == 1 and line.removeprefix(codecs.BOM_UTF8).startswith(b"["):
                    raise InputError("a JSON array; write one object a line, as `jq -c '.[]'` does")
                if line.strip():
                    yield self._capture(*_parse(line.removeprefix(codecs.BOM_UTF8)))
            except InputError as error:
                yield Skipped(f"{self._where}, line {number}", str(error))

    def _capture(self, manifest: Manifest, left_out: list[Skipped]) -> Capture:
        """Load a capture. It can do without any of its files but those by which it is judged."""
        pages = {kind: one.body for kind, one in manifest.responses.items()} | manifest.pages
        main = [kind for kind in MAIN_PAGES if kind in pages][:1]
        essential = {pages.get(kind) for kind in (*main, PageKind.RESULT)}
        images: tuple[str | None, ...] = (
            manifest.screenshot,
            manifest.result_screenshot,
            manifest.header_strip,
        )
        images += (*manifest.page_screenshots.values(), *(p.screenshot for p in manifest.products))
        files: dict[str, bytes] = {}
        for name in dict.fromkeys([*manifest.pages.values(), *manifest.files()]):
            try:
                files[name] = self._load(name, image=name in images)
            except UnreadableFileError as error:
                if name in essential:
                    raise
                left_out.append(Skipped(repr(name), error.reason))
        if not left_out:
            return manifest.capture(files.__getitem__)
        capture = _with_only(manifest, files).capture(files.__getitem__)
        notes = (*capture.notes, *(one.note for one in left_out))
        return replace(capture, notes=notes, left_out=(*capture.left_out, *left_out))

    def _load(self, name: str, image: bool) -> bytes:
        content = self._folder.read(name)
        if self._differs(name):
            raise UnreadableFileError(name, f"it differs from {CHECKSUMS}")
        if image and not may_be_screenshot(content):
            raise UnreadableFileError(name, "it is not an image")
        return content

    def _differs(self, name: str) -> bool:
        expected = self._checksums.get(_plain(name))
        if expected is None:
            return False
        return sha256(self._folder.locate(name)) != expected


def _parse(line: bytes) -> tuple[Manifest, list[Skipped]]:
    """A line's manifest, and the pages of unknown kinds that it does without."""
    try:
        return Manifest.parse(line), []
    except InputError:
        fields = json_object(line)
        tables = [one for one in map(fields.get, ("pages", "responses")) if isinstance(one, dict)]
        if not (unknown := sorted({kind for one in tables for kind in one} - set(PageKind))):
            raise
    for table, kind in product(tables, unknown):
        table.pop(kind, None)
    reason = f"no such kind of page; use {', '.join(PageKind)}"
    left_out = [Skipped(f"the page {kind[:50]!r}", reason) for kind in unknown]
    return Manifest.parse(json.dumps(fields)), left_out


def _with_only(manifest: Manifest, files: dict[str, bytes]) -> Manifest:
    """The manifest without the files that could not be loaded."""
    lost = set(manifest.files()) - files.keys()
    pages = {kind: name for kind, name in manifest.pages.items() if name in files}
    responses = {
        kind: response.model_copy(update={"body": None}) if response.body in lost else response
        for kind, response in manifest.responses.items()
        if kind in pages or response.body in files
    }
    others = {field: None for field in Manifest.model_fields if _names(manifest, field, lost)}
    products = (_without(product, lost) for product in manifest.products)
    kept = {
        "pages": pages,
        "responses": responses,
        "products": tuple(one for one in products if one.rendered or one.response.body),
        "page_screenshots": {k: n for k, n in manifest.page_screenshots.items() if n in files},
        "assets": tuple(asset for asset in manifest.assets if asset.body in files),
    }
    return manifest.model_copy(update=others | kept)


def _without(product: StoredProduct, lost: set[str]) -> StoredProduct:
    names = ("rendered", "screenshot", "picture")
    gone: dict[str, object] = {name: None for name in names if getattr(product, name) in lost}
    if product.response.body in lost:
        gone["response"] = product.response.model_copy(update={"body": None})
    return product.model_copy(update=gone)


def _names(manifest: Manifest, field: str, files: set[str]) -> bool:
    """Does this field name one of the files? Only such fields default to None and hold text."""
    value = getattr(manifest, field)
    return Manifest.model_fields[field].default is None and value in files


def _check_format(description: str) -> None:
    try:
        version = _DatasetFile.model_validate_json(description).format
    except ValidationError as error:
        raise InputError(f"{DESCRIPTION}: {error.errors()[0]['msg']}") from None
    if version > FORMAT:
        raise InputError(
            f"the dataset has format {version}, but this version of shoptrace reads only "
            f"format {FORMAT}; upgrade shoptrace"
        )


def _read_checksums(path: Path) -> dict[str, str]:
    sums, unreadable = parse_checksums(_lines(path))
    if unreadable:
        raise InputError(f"{CHECKSUMS}, line {unreadable[0]}: not a checksum and a file name")
    return {_plain(name): digest for name, digest in sums.items()}


def _plain(name: str) -> str:
    return normpath(name.replace("\\", "/"))


def _lines(path: Path) -> Iterator[bytes]:
    """The lines of a file; one that is too long is cut just past the limit."""
    try:
        with path.open("rb") as file:
            while rest := (line := file.readline(LONGEST_LINE + 1)):
                yield line
                while rest and not rest.endswith(b"\n"):
                    rest = file.readline(LONGEST_LINE)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None
