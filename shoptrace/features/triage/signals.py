"""Reads a capture's signals for triage.

Prices, links and resources mean the same whether they come from pages or from a capture without
any. Contacts and wording can be read only in pages; without pages they are unknown, not missing.
"""

import re
from base64 import b64decode
from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict, replace
from functools import cache
from statistics import median
from typing import Any

from shoptrace.basics.anchors import Anchors
from shoptrace.basics.hosts import owners_and_paths, page_of
from shoptrace.basics.known_hosts import known_hosts
from shoptrace.basics.reference_lists import load_lists
from shoptrace.features.triage.traits import Urls, read_traits
from shoptrace.pages.parsed import ParsedCapture, ParsedPage
from shoptrace.pages.platforms import is_shop_software
from shoptrace.pages.prices import MOST_PRICES, discounts, read_prices
from shoptrace.pages.selling import is_cart_link, link_signs, markup_signs, path_words, price_signs
from shoptrace.pages.words import any_of, words
from shoptrace.records import LOOKUP_SOURCES, Identifier, PageKind, Price, Signals

_FEW = 4  # prices; fewer show no pattern
_TEXT_READ = 20_000  # characters at each end of a page
_ROUND_CENTS = (0, 5, 9)  # the last digit of a price that a person chose
_MOST_PICTURES = 200
_BASE64_URL = re.compile(r"aHR0c[A-Za-z0-9+/]{3}(?:[A-Za-z0-9+/]{4}){1,100}")  # "http" in Base64
_CHAT_LINK = re.compile(
    r"https?://(?:wa\.me/\+?\d|\w+\.whatsapp\.com/send/?\?phone=|t\.me/(?!share))"
)


def read_signals(
    parsed: ParsedCapture, identifiers: Sequence[Identifier], platform: str
) -> Signals:
    """The signals of a live capture."""
    urls = Urls(parsed)
    prices = parsed.capture.prices[:MOST_PRICES] or _fullest_price_list(parsed)
    signals = Signals(platform=is_shop_software(platform), traits=read_traits(urls))
    signals |= _pricing(prices) | _linking(urls, _at_the_till(parsed, urls)) | _pictures(parsed)
    if parsed.home:
        said = _phrases_in(parsed)
        signals |= markup_signs(parsed.home) | _badges(parsed.home)
        signals |= _wording(said) | _contacts(parsed, identifiers, said)
    shares: dict[str, Any] = {
        n: round(v, 2) for n, v in vars(signals).items() if isinstance(v, float)
    }
    return replace(signals, **shares)


def _fullest_price_list(parsed: ParsedCapture) -> Sequence[Price]:
    """The home page's prices, or the result page's when the home page shows hardly any."""
    prices = read_prices(parsed.home) if parsed.home else []
    result = parsed.pages.get(PageKind.RESULT)
    if len(prices) < _FEW and result and result is not parsed.home:
        return max(prices, read_prices(result), key=len)
    return prices


def _pricing(prices: Sequence[Price]) -> Signals:
    prices = [price for price in prices if 0 < price.amount < 1e12]
    if len(prices) < _FEW:
        return Signals(prices=len(prices))
    signals = price_signs(prices)
    if len(cuts := discounts(prices)) > 1:
        signals |= _discounting(cuts, len(prices))
    amounts = {price.amount for price in prices if not price.struck}
    amounts = amounts or {price.amount for price in prices}
    if len(amounts) <= _FEW:
        return signals
    middle = median(amounts)
    odd = sum(round(amount * 100) % 10 not in _ROUND_CENTS for amount in amounts)
    # Goods of one kind cost the same, but not once they are cut.
    alike = sum(abs(amount / middle - 1) < 0.1 for amount in amounts) * (signals.struck > 0.25)
    return signals | Signals(odd_prices=odd / len(amounts), price_band=alike / len(amounts))


def _discounting(cuts: Sequence[float], prices: int) -> Signals:
    [(_, alike)] = Counter(round(cut, 2) for cut in cuts).most_common(1)
    return Signals(
        discount=median(cuts),
        discounted=min(1, len(cuts) / max(1, prices - len(cuts))),
        same_discount=alike / len(cuts) if alike >= _FEW else 0,
    )


def _at_the_till(parsed: ParsedCapture, urls: Urls) -> set[str]:
    """The payment processors that the home page does not load. Fakes take payments too."""
    processors, home = urls.services & known_hosts().payment, parsed.home
    if home is None:
        return set()
    if is_cart_link(page_of(home.page.url)):
        return processors
    return processors - {owner for owner, _ in owners_and_paths(home.resources)}


def _pictures(parsed: ParsedCapture) -> Signals:
    """Counts pictures from marketplaces, also those that load late or through the shop's relay."""
    lazy = parsed.home.elements.values("data-src", "img") if parsed.home else []
    urls = {*parsed.resources, *lazy[:_MOST_PICTURES]}
    relayed = (found[0] for url in urls if (found := _BASE64_URL.search(url)))
    urls |= {b64decode(code).decode(errors="replace") for code in relayed}
    hosts = known_hosts().marketplace_pictures
    named = sorted(url for url in urls if any(host in url for host in hosts))
    return Signals(marketplace_pictures=sum(owner in hosts for owner, _ in owners_and_paths(named)))


def _linking(urls: Urls, without_credit: set[str]) -> Signals:
    hosts, links = known_hosts(), words().links
    paths = [path_words(path) for path in urls.own_links]
    social = [path for owner, path in urls.other_links if owner in hosts.social]
    profiles = [
        path for path in social if path.strip("/#") and not any(s in path for s in links.sharing)
    ]
    services = urls.services - without_credit
    named = services | {owner for owner, _ in urls.other_links}
    return link_signs(urls.own_links) | Signals(
        pills=len(set(links.pills) & set().union(*paths)),
        company_pages=len(set(links.company) & set().union(*(w for w in paths if len(w) < 5))),
        services=len(services),
        tags=len(services & hosts.tags),
        reviews=bool(named & hosts.reviews),
        processor=bool(services & hosts.payment),
        profiles=len(profiles),
        hollow_social=bool(social) and not profiles,
    )


def _phrases_in(parsed: ParsedCapture) -> Counter[str]:
    """How often the pages use each list of `Wording`."""
    texts = []
    for page in parsed.pages.values():
        fields = (node.attributes for node in page.elements.nodes("input"))
        buttons = (
            one.get("value") or "" for one in fields if (one.get("type") or "").lower() == "submit"
        )
        texts += [
            page.title,
            page.text[:_TEXT_READ],
            page.text[_TEXT_READ:][-_TEXT_READ:],
            *buttons,
        ]
    anchors, list_of = _wording_index()
    found = anchors.find("\n".join(texts).lower().encode(errors="replace"))
    said: Counter[str] = Counter()
    for phrase, offsets in found.items():
        said[list_of[phrase]] += len(offsets)
    return said


@cache
def _wording_index() -> tuple[Anchors, dict[str, str]]:
    lists = asdict(words().wording)
    list_of = {phrase: name for name, phrases in lists.items() for phrase in phrases}
    return Anchors(list_of), list_of


def _wording(said: Counter[str]) -> Signals:
    return Signals(
        buying="buying" in said,
        replica=said["replica"] > said["not_replica"],
        copy_grade="copy_grade" in said,
        wire_payment="wire_payment" in said,
        company_number="company_number" in said,
    )


def _badges(home: ParsedPage) -> Signals:
    cuts = [int(percent) / 100 for percent in _badge().findall(home.text)]
    if len(cuts) < _FEW:
        return Signals()
    return Signals(badges=len(cuts), badge_discount=median(cuts))


def _contacts(
    parsed: ParsedCapture, identifiers: Sequence[Identifier], said: Counter[str]
) -> Signals:
    shown = [found for found in identifiers if found.source not in LOOKUP_SOURCES]
    kinds = {found.kind for found in shown}
    mailboxes = {found.value.rpartition("@")[2] for found in shown if found.kind == "email"}
    address = "address" in kinds
    messenger = "messenger" in said or any(map(_CHAT_LINK.match, parsed.links))
    traceable = address or any(host not in load_lists().free_mail for host in mailboxes)
    return Signals(
        address=address,
        free_mail_only=bool(mailboxes) and not traceable,
        messenger_only=messenger and not traceable,
        # Contacts may well stand on a page that was not kept.
        no_contact=PageKind.CONTACT in parsed.pages
        and not (mailboxes or address or messenger or "phone" in kinds),
    )


@cache
def _badge() -> re.Pattern[str]:
    """A line such as "-40%", "Save 40%" or "割引: 40%OFF". A bare "40%" may be anything."""
    save, off = any_of(words().prices.before_discount), any_of(words().prices.after_discount)
    lead = rf"[-−–] ?|{save}:? -?|[^\d\n]{{0,4}}(?=\d\d ?% ?{off})"
    return re.compile(rf"(?i)\n(?!\n)(?:{lead})(\d\d) ?%(?: ?{off})?(?=\n)")
