"""Files named by the SHA-256 of their content. Text is kept compressed."""

import hashlib
import os
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from isal import isal_zlib

from shoptrace.basics.drafts import remove_drafts, write_whole
from shoptrace.basics.errors import ShoptraceError

_GZIP = 16 + isal_zlib.MAX_WBITS  # the window size that asks for gzip's header
_NAME = re.compile(r"[0-9a-f]{64}\.[a-z]+")
_IMAGES = (".jpg", ".png")


_HOW_TO_MEND = (
    "`shoptrace verify` lists all damage, and `shoptrace backup` mends it from an earlier backup."
)


class DamagedFileError(ShoptraceError):
    """A stored file is missing, or is not what was stored."""

    before_hint = " "

    def __init__(self, path: Path, cause: str) -> None:
        super().__init__(path, cause, hint=_HOW_TO_MEND)
        self.path, self.cause = path, cause

    def __str__(self) -> str:
        return f"{self.path}: {self.cause}. {self.hint}"


def file_name(content: bytes, extension: str) -> str:
    return hashlib.sha256(content).hexdigest() + extension


@dataclass(frozen=True)
class FileStore:
    root: Path
    in_bulk: bool = False  # what it saves is on disk only after `flush_disk`

    def path(self, name: str) -> Path:
        return Path(self.locate(name))

    def locate(self, name: str) -> str:
        """The path as text. Making a `Path` takes as long as reading a small file."""
        if not _NAME.fullmatch(name):
            raise ShoptraceError(f"{name!r} is not the name of a stored file")
        return f"{self.root}/{name[:2]}/{name}{'' if name.endswith(_IMAGES) else '.gz'}"

    def names(self) -> Iterator[str]:
        """Of all that is stored, whole or not."""
        for folder in self.root.glob("??/"):
            names = (name.removesuffix(".gz") for name in os.listdir(folder))  # noqa: PTH208
            yield from filter(_NAME.fullmatch, names)

    def save(self, content: bytes, extension: str) -> str:
        """Saving the content of a damaged file mends it."""
        name = file_name(content, extension)
        if not (os.access(path := self.locate(name), os.F_OK) and self.is_whole(name)):
            if not os.access(folder := path.rpartition("/")[0], os.F_OK):
                Path(folder).mkdir(parents=True, exist_ok=True)
            packed = content if extension in _IMAGES else isal_zlib.compress(content, 1, _GZIP)
            write_whole(path, packed, in_bulk=self.in_bulk)
        return name

    def load(self, name: str) -> bytes:
        return self.unpack(name, self.read_packed(name))

    def read_packed(self, name: str) -> bytes:
        try:
            with open(self.locate(name), "rb", buffering=0) as file:  # noqa: PTH123
                return file.read()
        except OSError as error:
            raise DamagedFileError(self.path(name), error.strerror or str(error)) from None

    def unpack(self, name: str, packed: bytes) -> bytes:
        content, is_whole = packed, True
        if not name.endswith(_IMAGES):
            stream = isal_zlib.decompressobj(_GZIP)
            try:
                content = stream.decompress(packed)
            except isal_zlib.error as error:  # type: ignore[misc]  # its stub has no class
                raise DamagedFileError(self.path(name), str(error)) from None
            is_whole = stream.eof and not stream.unused_data
        if not (is_whole and name.startswith(file_name(content, "."))):
            raise DamagedFileError(self.path(name), "its content has changed")
        return content

    def is_whole(self, name: str) -> bool:
        try:
            self.load(name)
        except DamagedFileError:
            return False
        return True

    def remove_drafts(self) -> None:
        """Only for one who holds the locks that keep all writers out."""
        for folder in self.root.glob("??"):
            remove_drafts(folder, idle_seconds=0)
        remove_drafts(self.root)
