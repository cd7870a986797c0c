"""A registrar's or web host's holding page, known by its make-up and not by its sentences.

Such a page has no pages, goods or contact of its own, and it talks of domains and hosting, in
words that most languages have borrowed. The more of it belongs to one provider, the fewer of those
words it takes.
"""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

from shoptrace.basics.hosts import owner_domain, owners_and_paths
from shoptrace.basics.known_hosts import known_hosts
from shoptrace.basics.reference_lists import load_lists
from shoptrace.basics.text import fold
from shoptrace.pages.notices import hosting_terms
from shoptrace.pages.parsed import ParsedPage, text_of
from shoptrace.pages.policies import privacy_pattern
from shoptrace.pages.prices import read_prices
from shoptrace.pages.selling import is_cart_link
from shoptrace.pages.words import words
from shoptrace.records import State

_MOST_OWN_PAGES = 3  # a cookie notice, an imprint, another language
_MOST_LINKS = 300
_MOST_TEXT = 6000  # characters
_TEXT_PER_TERM = 1000  # a longer text comes upon more terms by chance
_UNSIGNED_TEXT = 1500  # of a page that links to no provider
_TERMS_NEEDED = 3
_MAILBOX = re.compile(r"([\w.+-]{1,64})@((?:[\w-]{1,63}\.){1,4}[a-z]{2,24})")
_SERVER_MAILBOXES = ("webmaster", "hostmaster", "postmaster")  # RFC 2142; servers fill them in
_PHONE = re.compile(r"(?<![\w.-])(?!\d{4}-\d\d-\d\d)[+(\d](?:[\s()/-]{0,2}\d){8,14}")
_DESCRIPTIONS = 'meta[name="description" i], meta[name="keywords" i]'


@dataclass(frozen=True, slots=True)
class HoldingPage:
    state: State
    provider: str  # empty if it links to none


def holding_page(page: ParsedPage, name_servers: Iterable[str] = ()) -> HoldingPage | None:
    if _has_pages(page):
        return None
    own, text = page.owner, _text(page)
    if len(text) > _MOST_TEXT or _has_mailbox(page, text, own) or _is_policy(page, text):
        return None

    provider, addresses = _provider(page, own)
    if not provider and len(text) > _UNSIGNED_TEXT:
        return None
    is_known = _is_known_provider(provider, name_servers)
    is_signed = bool(provider) and _name(provider) in page.title.lower()
    # A business card shows a phone number too, but it bears its owner's name and not its host's.
    trades = bool(read_prices(page)) + (_shows_phone(page, text) and not is_signed)
    if trades and not (is_known or is_signed or _subjects(fold(addresses.replace(own, " ")))):
        return None

    said = fold(" ".join([page.title, text, *_labels(page), addresses]).lower().replace(own, " "))
    if not (subjects := _subjects(said) + is_known):
        return None
    found = subjects + sum(bool(term.search(said)) for term in hosting_terms().technical)
    names_itself = own in f"{page.title} {text}".lower()
    is_providers_work = _serves_files(provider, page) and (names_itself or is_signed)
    needed = _TERMS_NEEDED + trades + len(text) // _TEXT_PER_TERM
    if found < needed - bool(provider or names_itself) - is_providers_work:
        return None
    state = State.PARKED if hosting_terms().domain.search(said) else State.EMPTY
    return HoldingPage(state, provider)


def _subjects(said: str) -> int:
    terms = hosting_terms()
    return sum(bool(term.search(said)) for term in (terms.domain, *terms.hosting))


def _has_pages(page: ParsedPage) -> bool:
    paths = {path for path in page.own_paths if path.strip("/")}
    return len(paths) > _MOST_OWN_PAGES or any(map(is_cart_link, paths))


def _text(page: ParsedPage) -> str:
    """Without what stands inside an `iframe`: no browser shows it, but saved pages hold it."""
    if not page.elements.has_any("iframe"):
        return " ".join(page.text.split())
    visible = page.visible.clone()
    visible.strip_tags(["iframe"])
    return " ".join(text_of(visible).split())


def _has_mailbox(page: ParsedPage, text: str, own: str) -> bool:
    written = " ".join([text, *(link[:300] for link in page.links if link.startswith("mailto:"))])
    return any(
        name not in _SERVER_MAILBOXES
        and (owner_domain(host) == own or host in load_lists().free_mail)
        for name, host in _MAILBOX.findall(written.lower())
    )


def _is_policy(page: ParsedPage, text: str) -> bool:
    return bool(privacy_pattern().search(f"{page.title} {text[:40]}".lower()))


def _shows_phone(page: ParsedPage, text: str) -> bool:
    ways = " ".join([text, *page.links]).lower()
    is_chat = any(service in ways for service in words().wording.messenger)
    return is_chat or "tel:" in ways or bool(_PHONE.search(text))


def _labels(page: ParsedPage) -> list[str]:
    """Some pages say it all in pictures."""
    nodes = page.tree.css(f"img[alt], {_DESCRIPTIONS}")[:40]
    return [(node.attrs.get("alt") or node.attrs.get("content") or "")[:300] for node in nodes]


def _provider(page: ParsedPage, own: str) -> tuple[str, str]:
    """The party to which at least half of the links, forms and frames lead, and those addresses.

    It may use another ending in each country.
    """
    nodes = page.tree.css("form[action], frame[src], iframe[src]")
    targets = [node.attrs.get("action") or node.attrs.get("src") or "" for node in nodes]
    others = [
        (owner, url[:300].lower())
        for url in [*page.links, *targets][:_MOST_LINKS]
        for owner, _ in owners_and_paths([url])
        if owner != own and owner not in known_hosts().social
    ]
    for name, count in Counter(_name(owner) for owner, _ in others).most_common(1):
        if 2 * count >= len(others):
            its = [(owner, url) for owner, url in others if _name(owner) == name]
            return its[0][0], " ".join(url for _, url in its)
    return "", ""


def _is_known_provider(provider: str, name_servers: Iterable[str]) -> bool:
    if not provider:
        return False
    runs_its_dns = _name(provider) in {_name(owner_domain(server)) for server in name_servers}
    return runs_its_dns or provider in load_lists().parking_domains


def _serves_files(provider: str, page: ParsedPage) -> bool:
    return any(_name(owner) == _name(provider) for owner, _ in owners_and_paths(page.resources))


def _name(owner: str) -> str:
    return owner.partition(".")[0]
