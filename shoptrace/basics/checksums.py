"""SHA-256 sums of files, and the file that lists them, as `sha256sum` writes and reads it."""

import hashlib
import re
from collections.abc import Iterable, Mapping
from io import BufferedIOBase
from pathlib import Path
from typing import IO, cast

CHECKSUMS = "SHA256SUMS"
_LINE = re.compile(r"([0-9a-fA-F]{64}) [ *]?(.+)")


def sha256(file: Path | IO[bytes]) -> str:
    """An open file is closed."""
    with file.open("rb") if isinstance(file, Path) else file as opened:
        return hashlib.file_digest(cast(BufferedIOBase, opened), "sha256").hexdigest()


def format_checksums(sums: Mapping[str, str]) -> bytes:
    return "".join(f"{digest}  {name}\n" for name, digest in sums.items()).encode()


def parse_checksums(lines: Iterable[bytes]) -> tuple[dict[str, str], list[int]]:
    """The sum of each file, and the numbers of the lines that are neither a sum nor blank."""
    sums, unreadable = {}, []
    for number, line in enumerate(lines, start=1):
        text = line.decode("utf-8-sig", "replace").strip()
        if match := _LINE.fullmatch(text):
            sums[match[2]] = match[1].lower()
        elif text:
            unreadable.append(number)
    return sums, unreadable
