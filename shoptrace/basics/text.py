"""Bytes to text, and text to the form in which it is compared."""

import json
import re
import unicodedata
from contextlib import suppress
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from bs4.dammit import UnicodeDammit

_WORD = re.compile(r"[^\W_]+")
_NUMBER = re.compile(r"\d\d*")  # `re` skips quickly to a class that opens a pattern, but not to \d+
# The letters of the scripts that put no space between words: Thai, Lao, Burmese, Khmer, kana, Han.
UNSPACED = re.compile("[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff]")
_ACCENT = re.compile("[\u0300-\u036f]")


def decode(data: bytes, likely_encoding: str = "") -> str:
    """Read `data` by its byte order mark, as UTF-8, or else as it says or seems to be encoded."""
    with suppress(UnicodeDecodeError):
        return data.decode("utf-8-sig")
    return _read(data, likely_encoding).unicode_markup or ""


def to_utf8(data: bytes, likely_encoding: str = "") -> bytes:
    """The text that `decode` gives, as the HTML parser takes it."""
    if not data:
        return data
    read = _read(data, likely_encoding)
    if read.original_encoding == "utf-8" and not read.contains_replacement_characters:
        return read.markup
    return (read.unicode_markup or "").encode(errors="replace")


def json_object(answer: bytes) -> dict[str, Any]:
    """The JSON object in a server's answer; empty if it holds something else."""
    with suppress(ValueError, RecursionError):
        if isinstance(document := json.loads(decode(answer)), dict):
            return document
    return {}


def fold(text: str) -> str:
    """Lower-case words without accents or punctuation."""
    return " ".join(_WORD.findall(unaccented(text)))


def normal_form(text: str) -> str:
    """The same for texts that differ only in Unicode form, as a composed and a decomposed é."""
    return unicodedata.normalize("NFKC", text)


def unaccented(text: str) -> str:
    """In lower case, too."""
    if text.isascii():
        return text.lower()
    plain = _ACCENT.sub("", unicodedata.normalize("NFKD", text.casefold()))
    return unicodedata.normalize("NFC", plain)


def _read(data: bytes, likely_encoding: str) -> "UnicodeDammit":
    from bs4.dammit import UnicodeDammit  # it takes longer to load than `find` takes to run

    encodings = ["utf-8", likely_encoding] if likely_encoding else ["utf-8"]
    return UnicodeDammit(data, user_encodings=encodings, is_html=True)


def file_stem(text: str) -> str:
    """Its Latin words and its numbers, which any file system and any header can hold."""
    return "-".join(re.findall("[a-z0-9]+", fold(text)))


def mask_numbers(text: str) -> str:
    return _NUMBER.sub("0", text)


def split_camel_case(text: str) -> str:
    return re.sub("(?<=[a-z])(?=[A-Z])", " ", text)


def without_surrogates(text: str) -> str:
    """JSON and a command's arguments can hold half a character, which UTF-8 cannot."""
    return text.encode(errors="replace").decode()
