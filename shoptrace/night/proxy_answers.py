"""The pages that the user's proxy makes up. Its answer for a host that cannot exist shows them."""

import re
from collections import deque
from dataclasses import dataclass
from typing import Self

from shoptrace.basics.hosts import site_of
from shoptrace.pages.parsed import ParsedPage
from shoptrace.pages.selling import is_shop_page
from shoptrace.records import Page

SMALLEST_OUTAGE = 3  # fewer failures are believed, even if they are most of a night's visits
WITNESSES = 3  # sites that have answered, and are asked again to see whether we are cut off
BYTES_COMPARED = 20_000

_SAME_WORDS = 0.8  # a proxy's page also holds the time, a request's ID and the like
_WORD = re.compile(rb"\b[a-z]+\b")


def share_most_words(one: frozenset[object], other: frozenset[object]) -> bool:
    return len(one & other) >= _SAME_WORDS * len(one | other)


@dataclass(frozen=True, slots=True)
class ResponseOutline:
    """What is compared of two responses."""

    status: int | None
    words: frozenset[bytes]
    leads_to: str  # a site

    @classmethod
    def of(cls, page: Page) -> Self:
        markup = (page.html if page.raw is None else page.raw)[:BYTES_COMPARED]
        markup = markup.lower().replace(site_of(page.url).encode(), b"")
        words = set(_WORD.findall(markup)) - set(_WORD.findall(page.url.lower().encode()))
        leads_to = site_of(page.location) if "://" in page.location else ""
        return cls(page.status, frozenset(words), leads_to)

    def is_like(self, other: Self) -> bool:
        if (self.status, self.leads_to) != (other.status, other.leads_to):
            return False
        return share_most_words(self.words, other.words)


class ProxyAnswers(deque[ResponseOutline]):
    def learn(self, page: Page | None) -> ResponseOutline | None:
        """Note an answer for `url_of_no_host`, unless it is a shop, which no proxy makes up."""
        if page is None or is_shop_page(ParsedPage(page)):
            return None
        answer = ResponseOutline.of(page)
        if not any(map(answer.is_like, self)):
            self.append(answer)
        return answer
