"""Finds many literal strings in one pass, so that patterns only run where they can match."""

import re
import threading
from collections import defaultdict
from collections.abc import Iterable
from functools import cache
from itertools import groupby
from re import _parser  # type: ignore[attr-defined]
from typing import Any

import hyperscan

LONGEST_SCAN = 4_000_000  # bytes of one page


class Anchors:
    def __init__(self, anchors: Iterable[str]) -> None:
        self._anchors = sorted(set(anchors))
        self._literals = [anchor.encode() for anchor in self._anchors]
        self._database = hyperscan.Database()
        self._scanning = threading.Lock()  # a database has room for one scan
        if self._anchors:
            self._database.compile(self._literals, range(len(self._literals)), literal=True)

    def find(self, data: bytes) -> dict[str, list[int]]:
        """The offsets at which each anchor starts. Anchors that are absent are left out."""
        offsets: dict[str, list[int]] = {}

        def note(index: int, _: int, end: int, *__: object) -> None:
            offsets.setdefault(self._anchors[index], []).append(end - len(self._literals[index]))

        if self._anchors:
            with self._scanning:
                self._database.scan(data[:LONGEST_SCAN], note)
        return offsets


class Alternatives:
    """Searches a short text as the patterns would, joined by `|`. Most are never run."""

    def __init__(self, patterns: Iterable[str]) -> None:
        self._patterns = list(patterns)
        self._by_anchor = defaultdict(list)
        for number, pattern in enumerate(self._patterns):
            for anchor in _anchors_of(_parser.parse(f"(?:{pattern})")):
                self._by_anchor[anchor].append(number)
        self._unanchored = self._by_anchor.pop("", [])
        self._anchors = Anchors(self._by_anchor)

    def search(self, text: str) -> re.Match[str] | None:
        found = self._anchors.find(text.encode("utf-8", "replace"))
        if not (found or self._unanchored):
            return None
        numbers = sorted(set(self._unanchored).union(*(self._by_anchor[one] for one in found)))
        matches = (_compiled(self._patterns[number]).search(text) for number in numbers)
        return min(filter(None, matches), key=re.Match.start, default=None)


_compiled = cache(re.compile)


def _anchors_of(parts: Iterable[tuple[object, Any]]) -> set[str]:
    """Strings, as long as may be, of which each match of a parsed pattern holds one."""
    choices = [{""}]
    for kind, run in groupby(parts, key=lambda part: part[0]):
        if kind is _parser.LITERAL:
            choices.append({"".join(chr(code) for _, code in run)})
        elif kind is _parser.BRANCH:
            choices += [set().union(*map(_anchors_of, branches)) for _, (_, branches) in run]
    return max(choices, key=lambda anchors: min(map(len, anchors)))


def spans_around(places: Iterable[int], reach: int) -> list[tuple[int, int]]:
    """The stretches around ascending offsets, merged where they overlap."""
    spans: list[tuple[int, int]] = []
    for place in places:
        start = max(0, place - reach)
        if spans and start <= spans[-1][1]:
            start = spans.pop()[0]
        spans.append((start, place + reach))
    return spans
