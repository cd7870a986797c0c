"""Finds the page that a proxy's filter shows in place of some sites only.

Nothing need mark it. But it sells nothing, leads nowhere, and is the same for different sites.
"""

import re
from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from shoptrace.basics.hosts import site_of
from shoptrace.night.batch import Result, our_fault
from shoptrace.night.proxy_answers import share_most_words
from shoptrace.pages.parsed import ParsedPage
from shoptrace.pages.selling import is_shop
from shoptrace.records import PageKind, State

_CAUSE = "through the proxy, several sites showed one and the same notice, as a filter's page does"
_MOST_OWN_LINKS = 4
_NOTICES_HELD = 64
_WORD = re.compile(r"\b[^\W\d_]+\b")


@dataclass(frozen=True, slots=True)
class _PossibleFilterPage:
    visited: str  # a site
    shown_at: str  # another one after a redirect
    words: frozenset[str]

    def is_twin_of(self, other: "_PossibleFilterPage") -> bool:
        sites, others = {self.visited, self.shown_at}, {other.visited, other.shown_at}
        is_one_site = self.visited in others or other.visited in sites
        return not is_one_site and share_most_words(self.words, other.words)


def without_filter_pages(results: Iterable[Result]) -> Iterator[Result]:
    """Pass on the results. A notice waits for a twin, and with one it becomes a fault."""
    seen: list[_PossibleFilterPage] = []
    held: deque[tuple[Result, _PossibleFilterPage]] = deque()

    def judged(result: Result, notice: _PossibleFilterPage) -> Result:
        return our_fault(result[0].target, _CAUSE) if any(map(notice.is_twin_of, seen)) else result

    for result in results:
        if notice := _notice(result):
            seen.append(notice)
            held.append((result, notice))
        else:
            yield result
        if len(held) > _NOTICES_HELD:
            yield judged(*held.popleft())
    yield from (judged(*one) for one in held)


def _notice(result: Result) -> _PossibleFilterPage | None:
    """Only a page that passes for a live site could link shops, or replace what they showed."""
    visit, features = result
    if not (visit.capture and features and features.state is State.LIVE):
        return None
    page = visit.capture.pages.get(PageKind.RESULT) or visit.capture.pages.get(PageKind.HOME)
    if page is None or is_shop(features.signals):
        return None
    parsed = ParsedPage(page)
    if len(parsed.own_paths) > _MOST_OWN_LINKS:
        return None
    words = _words(parsed.text) - _words(f"{visit.target.url} {page.url}")
    return (
        _PossibleFilterPage(site_of(visit.target.url), site_of(page.url), words) if words else None
    )


def _words(text: str) -> frozenset[str]:
    return frozenset(_WORD.findall(text.lower()))
