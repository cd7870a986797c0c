"""Is there a shop at all? Parking, seizure, challenge and error pages would link all their hosts.

The more a page looks like a shop, the more it takes to call it anything else.
"""

import re
from urllib.parse import urlsplit

from shoptrace.basics.hosts import host_of, ip_address, owner_domain
from shoptrace.basics.reference_lists import load_lists
from shoptrace.basics.text import fold
from shoptrace.pages.holding import holding_page
from shoptrace.pages.notices import Notice, notice_markers, notices
from shoptrace.pages.parsed import ParsedCapture, ParsedPage, once_a_page
from shoptrace.pages.policies import privacy_pattern
from shoptrace.pages.prices import read_prices
from shoptrace.pages.selling import is_cart_link, is_shop, is_shop_page, page_signs
from shoptrace.pages.words import any_word
from shoptrace.records import Capture, Page, Registration, State

StateAndReason = tuple[State, str]

_LIVE: StateAndReason = (State.LIVE, "")
_REFUSALS = (401, 403, 429, 451)  # the server is there, and turns this visitor away
_CATALOGUE_LINKS = 30  # to the site's own pages; parking pages have up to twenty
_CATALOGUE_PRICES = 3
_BARE_LINKS = 6
_SHORT_TEXT = 6000  # characters
_OPENING = 1000
_BARE_TEXT = 700
_FEW_CHARACTERS = 200
_SHELL_SCRIPT = 1000  # characters: a shorter inline script does not draw a shop


def page_state(parsed: ParsedCapture) -> StateAndReason:
    """The state of a capture, with the reason when it is not live."""
    host = host_of(parsed.shop)
    lists = load_lists()
    if host in lists.seizure_domains:
        return State.SEIZED, f"a seizure notice at {host}"
    if host in lists.parking_domains:
        return State.PARKED, f"a parking or sales page at {host}"
    if parsed.home:
        verdict = _judge(parsed.home)
        return _if_holding(parsed.home, parsed.capture) if verdict == _LIVE else verdict
    return (State.DOWN, parsed.capture.failure) if parsed.capture.failure else _LIVE


def registration_state(capture: Capture, registration: Registration) -> StateAndReason | None:
    """Seized or parked, if the name servers or addresses say so."""
    lists = load_lists()
    dns = capture.lookups.dns
    servers = sorted(
        name.lower().rstrip(".") for name in dns.get("NS") or registration.name_servers
    )
    for server in servers:
        if server in lists.seizure_domains:
            return State.SEIZED, f"its name server is {server}"
    if servers and all(server in lists.parking_domains for server in servers):
        return State.PARKED, f"its name server is {servers[0]}"
    ips = sorted(filter(None, map(ip_address, capture.ips or dns.get("A", ()))))
    if ips and all(ip in lists.parking_addresses for ip in ips):
        return State.PARKED, f"its address {ips[0]} is a parking service's"
    return None


def is_live(page: ParsedPage) -> bool:
    return _judge(page) == _LIVE


def is_nearly_empty(page: ParsedPage) -> bool:
    return sum(map(len, page.lines)) < _FEW_CHARACTERS and not is_shop_page(page)


def has_content(page: ParsedPage) -> bool:
    return not page.is_error and not is_nearly_empty(page)


@once_a_page
def _judge(page: ParsedPage) -> StateAndReason:
    for notice in notices():
        for name, start in notice.headers.items():
            if page.page.header(name).startswith(start) and not _has_catalogue(page):
                return notice.state, f"{notice.reason} (header {name})"
    title = _fold(page.title, page)
    for notice in notices():
        if notice.title.match(title):
            return notice.state, f'{notice.reason} (title "{page.title[:80]}")'
    if _has_catalogue(page):
        return _LIVE
    return _by_markup(page) or _by_words(page) or _by_status(page.page) or _if_blank(page) or _LIVE


def _if_holding(home: ParsedPage, capture: Capture) -> StateAndReason:
    """Only a home page is asked, because a shop's small print may name its host and server."""
    servers = [name.lower().rstrip(".") for name in capture.lookups.dns.get("NS", ())]
    if not (holding := holding_page(home, servers)):
        return _LIVE
    return holding.state, f"a holding page of {holding.provider or 'a registrar or web host'}"


def _notices_for(page: ParsedPage) -> list[Notice]:
    is_refused = page.page.status in _REFUSALS
    return [notice for notice in notices() if not (notice.is_vague and is_refused)]


def _has_catalogue(page: ParsedPage) -> bool:
    if len(page.own_paths) >= _CATALOGUE_LINKS:
        return True
    return any(map(is_cart_link, page.own_paths)) and len(read_prices(page)) >= _CATALOGUE_PRICES


def _by_markup(page: ParsedPage) -> StateAndReason | None:
    found = notice_markers().find(page.tree.raw_html)
    for notice in _notices_for(page):
        for marker in notice.markers:
            if marker in found:
                return notice.state, f"{notice.reason} ({marker} in its markup)"
    return None


def _by_words(page: ParsedPage) -> StateAndReason | None:
    lines = [line for line in page.text[: 4 * _SHORT_TEXT].split("\n") if line]
    length = sum(map(len, lines))
    headings = [node.text()[:200] for node in page.elements.nodes("h1")[:2]] or lines[:1]
    # A long page may mention anything, so only what it says first counts.
    said = [page.title, *(lines if length <= _SHORT_TEXT else headings)]
    words = _without_small_print(_fold(" ".join(said), page))
    is_bare = length <= _BARE_TEXT and len(page.own_paths) <= _BARE_LINKS and not _has_goods(page)
    headlines = [*page.title_parts, page.title, *headings] if is_bare else []
    headlines = [_fold(headline[:200], page) for headline in headlines]
    for notice in _notices_for(page):
        match = notice.phrase.search(words)
        if match and not notice.has_price and _may_sell(page):
            match = None  # a shop that is stocking its shelves may well say "coming soon"
        if match := match or next(filter(None, map(notice.headline.fullmatch, headlines)), None):
            quote = match[0][:80].replace("thishost", "...")
            return notice.state, f'{notice.reason} ("{quote}")'
    return None


def _has_goods(page: ParsedPage) -> bool:
    signs = page_signs(page)
    return bool(signs.prices or signs.cart or signs.product_links or signs.offer)


def _may_sell(page: ParsedPage) -> bool:
    signs = page_signs(page)
    return is_shop(signs) or bool(signs.cart and signs.product_links)


def _without_small_print(said: str) -> str:
    """A notice comes to its point at once, while a policy may mention anything further down."""
    return said[:_OPENING] if len(privacy_pattern().findall(said)) > 1 else said


def _by_status(page: Page) -> StateAndReason | None:
    if page.status is None or page.status < 400:
        return None
    return State.BLOCKED if page.status in _REFUSALS else State.EMPTY, f"HTTP status {page.status}"


def _if_blank(page: ParsedPage) -> StateAndReason | None:
    """A shell that scripts fill is blank too, but it loads or holds those scripts."""
    text = page.text.strip()
    if len(text) < _BARE_TEXT and re.fullmatch(r'\{\s*".*\}', text, re.DOTALL):
        return State.EMPTY, "an API's reply in place of a page"
    if text and _fold(text[:300], page) not in ("thishost", ""):
        return None
    if page.tree.css_first('[src], a[href], link[as="script"], link[rel="modulepreload"]'):
        return None
    if sum(len(code) for _, code in page.scripts) >= _SHELL_SCRIPT:
        return None
    return State.EMPTY, "a blank page"


def _fold(text: str, page: ParsedPage) -> str:
    host = urlsplit(page.page.url).hostname or "thishost"
    text, names = text.lower(), (host, owner_domain(host))
    if any(name in text for name in names):  # else no pattern need be compiled for this host
        spellings = any_word(start + name for start in ("www.", "") for name in names)
        text = re.sub(rf"{spellings}\b", " thishost ", text)
    return fold(text)
