"""Text with its escapes undone, in which to find what is then replaced in the text as it was."""

import re
import unicodedata
from bisect import bisect_right
from collections.abc import Iterable
from functools import cached_property, lru_cache
from html import unescape
from urllib.parse import unquote

Edit = tuple[int, int, str]  # where it starts and ends in the plain text, and what goes there

# With one class of characters in front, the search skips quickly to where an escape may begin.
_ESCAPE = re.compile(
    r"[&%\\\xad\u200b-\u200d\u2060\ufeff\u3000\uff01-\uff5e](?:"
    r"(?<=&)(?:amp;)?(?:#\d{1,7};?|#[xX][0-9a-fA-F]{1,6};?|[a-zA-Z]{2,8};)"
    r"|(?<=%)(?:(?:25)?[0-7][0-9a-fA-F]|[c-fC-F][0-9a-fA-F](?:%[89abAB][0-9a-fA-F]){1,3})"
    r"""|(?<=\\)\\?(?:u[0-9a-fA-F]{4}|x[0-9a-fA-F]{2}|[nrt/"'])"""
    r"|(?<![&%\\]))"
)
_NOT_ASCII = re.compile(r"[^\0-\x7f][^\0-\x7f]*")
# Invisible characters go, and the East Asian forms of ASCII become ASCII.
_AS_SEEN = {
    **dict.fromkeys([0xAD, 0x200B, 0x200C, 0x200D, 0x2060, 0xFEFF], ""),
    **{code: unicodedata.normalize("NFKC", chr(code)) for code in (0x3000, *range(0xFF01, 0xFF5F))},
}


class _Folding(dict[int, str]):
    """One lower-case letter without accents for each character, so that offsets stay."""

    def __missing__(self, code: int) -> str:
        letters = unicodedata.normalize("NFKD", chr(code).casefold())
        bare = re.sub("[\u0300-\u036f\ud800-\udfff]", "", letters)
        self[code] = unicodedata.normalize("NFC", bare or " ")[0]
        return self[code]


_FOLDING = _Folding()


class Unescaped:
    """Undoes the escapes of HTML, URLs and scripts."""

    def __init__(self, text: str) -> None:
        self._text = text
        self._starts, self._shifts = [0], [0]  # from each start on, the text is ahead by the shift
        self.plain = _ESCAPE.sub(self._undo, text)

    @cached_property
    def folded(self) -> str:
        lower = self.plain.encode(errors="surrogatepass").lower().decode(errors="surrogatepass")
        return _NOT_ASCII.sub(lambda run: run[0].translate(_FOLDING), lower)

    def edited(self, edits: Iterable[Edit]) -> str:
        """The text as it was, but for the edits. Of two that overlap, the earlier is made."""
        parts, done = [], 0
        for start, end, new in sorted(edits, key=lambda edit: (edit[0], -edit[1])):
            if (at := self._offset(start)) >= done:
                parts += [self._text[done:at], new]
                done = self._offset(end)
        return "".join([*parts, self._text[done:]])

    def _offset(self, at: int) -> int:
        return at + self._shifts[bisect_right(self._starts, at) - 1]

    def _undo(self, match: re.Match[str]) -> str:
        plain = _plain(escape := match[0])
        self._shifts.append(self._shifts[-1] + len(escape) - len(plain))
        self._starts.append(match.end() - self._shifts[-1])
        return plain


@lru_cache(maxsize=4096)
def _plain(escape: str) -> str:
    if escape[0] == "&":
        plain = unescape(unescape(escape))
    elif escape[0] == "%":
        plain = unquote(unquote(escape))
    elif escape[0] != "\\":
        plain = escape
    else:
        code = escape.lstrip("\\")
        plain = chr(int(code[1:], 16)) if code[1:] else "\n" if code in "nrt" else code
    return plain.translate(_AS_SEEN)
