"""What the answer to a plain request shows. Most pages are never parsed."""

import re
from functools import cache

from shoptrace.basics.hosts import owner_of, shop_name
from shoptrace.basics.text import to_utf8
from shoptrace.features.extract import add_lookups, extract_parsed
from shoptrace.features.triage.signals import read_signals
from shoptrace.night.screening.records import Candidate, NameOutcome, Screened, Watchlist
from shoptrace.night.screening.sieve import Hints
from shoptrace.pages.brands import brands_in, brands_offered, phrases_of, words_of
from shoptrace.pages.parsed import ParsedCapture, ParsedPage
from shoptrace.pages.platforms import detect_platform
from shoptrace.pages.selling import is_shop_page
from shoptrace.pages.state import is_nearly_empty, page_state
from shoptrace.pages.words import any_word, words
from shoptrace.records import Page, State
from shoptrace.workspace.sweep_queue import QueuedName

_FULL_PAGE = 25  # links; parking pages have up to twenty
_SHORTEST_WORD = 4
_MOST_READ = 200_000  # characters of a page's text and links
_REACH = 400  # bytes around a script's question for the referrer
_SENDS_ON = rb"""location(?:\.href)?\s*=(?!=)\s*|location\.(?:replace|assign)\(\s*"""
_SENDS_TO = re.compile(rb"""(?:%b|;\s*(?i:url)=)["']?(https?://[^"'\s>]+)""" % _SENDS_ON)
_SEARCH_ENGINE = re.compile(rb"google|bing|yahoo|duckduckgo|yandex|baidu")


class Inspector:
    def __init__(self, watchlist: Watchlist) -> None:
        self._brands = watchlist.brands
        self._model, self._threshold = watchlist.model, watchlist.threshold
        self._addresses = {value for kind, value in watchlist.values if kind == "ip"}
        self._sieve = watchlist.sieve()

    def is_promising(self, name: str) -> bool:
        """Does it hold a watched brand, or a word that shops put in their names?"""
        site = shop_name(name)
        return bool(_shop_word().search(words_of(site)) or brands_in(site, "", self._brands))

    def hints(self, page: Page, address: str = "") -> Hints:
        hints = self._sieve.hints(_markup(page))
        return Hints(
            hints.value or address in self._addresses,
            hints.brand or bool(brands_in(shop_name(page.url), "", self._brands)),
            hints.programs,
        )

    def is_plainly_other(self, page: ParsedPage, hints: Hints) -> bool:
        """Is it a whole page with nothing that we look for?"""
        return hints == Hints() and is_full(page) and not _asks_for_searchers(page.page.html)

    def inspect(self, name: QueuedName, page: ParsedPage, hints: Hints, address: str) -> Screened:
        parsed = ParsedCapture.of_page(page, ips=(address,) if address else ())
        state = State.LIVE if is_full(page) else page_state(parsed)[0]
        is_named = hints.brand and bool(brands_in(parsed.shop, page.title, self._brands))
        if state is not State.LIVE:
            if state is State.BLOCKED and is_named and page.scripts:
                return Screened(name, NameOutcome.NEEDS_BROWSER)
            is_set_up = state in (State.EMPTY, State.BLOCKED) or hints.value
            return Screened(name, NameOutcome.EMPTY, is_set_up or self.is_promising(name.name))
        is_lure, candidate = is_named and not is_shop_page(page), None
        may_offer = is_named or (hints.brand and is_shop_page(page) and self._names_brand(page))
        if hints.value or hints.programs or (may_offer and self._may_be_fake(parsed)):
            features = add_lookups(extract_parsed(parsed), parsed.capture)
            candidate = Candidate(page.page.url, features, hints.programs)
        is_bare = not is_full(page) and is_nearly_empty(page)
        promising = is_named or bool(candidate) or self.is_promising(name.name)
        outcome = NameOutcome.EMPTY if is_bare and promising else NameOutcome.SEEN
        if ((is_bare or is_lure) and (page.scripts or page.frames)) or _may_send_on(page):
            outcome = NameOutcome.NEEDS_BROWSER
        return Screened(name, outcome, promising, candidate)

    def _may_be_fake(self, parsed: ParsedCapture) -> bool:
        """Its contacts are slow to read, and add less to the score than this margin allows."""
        signals = read_signals(parsed, (), detect_platform(parsed))
        verdict = self._model.assess(parsed.shop, signals, brands=self._brands)
        return verdict.score >= self._threshold / 2

    def _names_brand(self, page: ParsedPage) -> bool:
        """In its text, or the names of its pictures and pages, rather than only in its code."""
        pictures = (node.attrs.get("alt") or "" for node in page.tree.css("img[alt]"))
        said = "\n".join([*page.own_paths, *pictures, *page.lines])[:_MOST_READ]
        return bool(brands_offered(phrases_of(said.split("\n")), self._brands))


def is_full(page: ParsedPage) -> bool:
    """Has it too many links to be a notice or a shell?"""
    return not page.is_error and page.page.html.count(b"<a ") >= _FULL_PAGE


def _markup(page: Page) -> bytes:
    try:
        page.html.decode()
    except UnicodeDecodeError:
        return to_utf8(page.html, page.charset)
    return page.html


def _may_send_on(page: ParsedPage) -> bool:
    markup, owner = page.page.html, owner_of(page.page.url)
    if _asks_for_searchers(markup):
        return True
    targets = () if is_full(page) else _SENDS_TO.findall(markup)[:_FULL_PAGE]
    return any(owner_of(url.decode(errors="replace")) not in (owner, "") for url in targets)


def _asks_for_searchers(markup: bytes) -> bool:
    """Does a script send on the visitors who come from a search engine?"""
    at = -1
    for _ in range(_FULL_PAGE):
        if (at := markup.find(b"document.referrer", at + 1)) < 0:
            break
        near = markup[max(0, at - _REACH) : at + _REACH]
        if _SEARCH_ENGINE.search(near) and re.search(_SENDS_ON, near):
            return True
    return False


@cache
def _shop_word() -> re.Pattern[str]:
    names = words().shop_names
    return re.compile(any_word(w for w in names.bait + names.fillers if len(w) >= _SHORTEST_WORD))
