"""Patterns that are tried only where they can begin, which is several times as fast on a page."""

import re
from collections.abc import Iterator

from ahocorasick_rs import BytesAhoCorasick


class AnchoredPattern:
    def __init__(self, pattern: str, *beginnings: str) -> None:
        """Every match must start with one of the lower-case ASCII `beginnings`, in any case."""
        self.pattern = re.compile(pattern)
        self._finder = BytesAhoCorasick([one.encode() for one in beginnings])

    def finditer(self, text: str) -> Iterator[re.Match[str]]:
        plain, done = text.encode("ascii", "replace").lower(), 0  # a byte for each character
        found = self._finder.find_matches_as_indexes(plain, overlapping=True)
        for start in sorted(start for _, start, _ in found):
            if start >= done and (match := self.pattern.match(text, start)):
                done = match.end()
                yield match
