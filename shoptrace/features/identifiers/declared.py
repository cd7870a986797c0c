"""The contacts and accounts that a shop states in its structured data and its own scripts."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Any

from shoptrace.basics.anchors import Anchors, spans_around
from shoptrace.basics.hosts import owner_domain, owner_of
from shoptrace.basics.reference_lists import load_lists
from shoptrace.basics.text import split_camel_case
from shoptrace.features.identifiers.contacts import linked_contacts
from shoptrace.features.identifiers.emails import find_emails
from shoptrace.features.identifiers.normalise import phone_number
from shoptrace.features.identifiers.payees import find_payees
from shoptrace.features.identifiers.provenance import is_public_body_or_vendor
from shoptrace.pages.listings.structured import json_ld
from shoptrace.pages.parsed import ParsedPage

Value = tuple[str, str]

_SELLER_TYPES = re.compile(r"Organization|Corporation|Store|Business|ContactPoint|WebSite|WebPage")
_SELLER_PARTS = ("@graph", "publisher", "contactPoint", "offers", "seller")
_MOST_ITEMS = 200
_LONGEST_SCRIPT = 100_000  # characters; a longer one is a bundle of other people's code
_MOST_OF_A_KIND = 3  # in one script; more are a list of other people
_COMMENT = re.compile(r"/\*(?s:.*?)(?:\*/|\Z)|(?<![^\s;])//.*")
_JOINT = re.compile(r"""["'] ?\+ ?["']""")
_SETTING = re.compile(r"""(?<![\w$])([\w$]{2,40})["']? {0,3}[:=] {0,3}["']([^"'\n]{5,100})["']""")
_CHAT_LINK = re.compile(
    r"(?:mailto:|https://(?:wa\.me|api\.whatsapp\.com|t\.me|(?:www\.)?paypal\.me|line\.me)/)"
    r"""[^\s"'<>`]{4,200}"""
)
_CUES = Anchors(("@", ".me/", "whats", "telegram", "wechat", "iban", "wallet", "usdt", "btc"))
_NO_ADDRESS = re.compile(rb"@(?![\w-]{1,63}\.[a-z]{2}|['\"] ?\+)")
_REACH = 200  # bytes on each side of a cue
_MOST_CUES = 40
_MAIL_SETTING = re.compile(r"mail|contact|support|service|business|paypal|payee|receiver")
_OTHERS_SETTING = re.compile(
    r"author|develop|vendor|donat|contract|token|example|sample|placeholder|test|demo|default"
    r"|customer_?e|user|review|bug|error|from|sender"
)


def structured_values(page: ParsedPage, owner: str, region: str) -> Iterator[Value]:
    """Of the site and its seller, and not of a product's maker or an article's author."""
    pending: list[Any] = list(json_ld(page))
    for _ in range(_MOST_ITEMS):
        item = pending.pop(0) if pending else None
        if isinstance(item, list):
            pending += item[:_MOST_ITEMS]
        elif isinstance(item, dict) and not _is_elsewhere(item, owner):
            pending += [item[name] for name in _SELLER_PARTS if name in item]
            if _SELLER_TYPES.search(str(item.get("@type"))):
                yield from _own(_of_seller(item, region), owner)


def script_values(code: str, owner: str, region: str) -> Iterator[Value]:
    """Those that a script is set up with or links to. Its comments are its authors'."""
    if len(code) > _LONGEST_SCRIPT or not _near_cues(code):
        return
    code = _JOINT.sub("", _near_cues(_COMMENT.sub("", code)).replace("\\/", "/"))
    links = _CHAT_LINK.findall(code)
    found = [*linked_contacts(links, region), *_payees("\n".join(links))]
    for name, text in _SETTING.findall(code):
        if _near_cues(f"{name} {text}") and not _OTHERS_SETTING.search(name.lower()):
            found += _of_setting(name, text, region)
    distinct = [value for value in dict.fromkeys(found) if value[1]]
    counts = Counter(kind for kind, _ in distinct)
    yield from _own((one for one in distinct if counts[one[0]] <= _MOST_OF_A_KIND), owner)


def _near_cues(code: str) -> str:
    """The few stretches that are worth a closer look."""
    data = code.encode(errors="replace")
    found = (at for places in _CUES.find(data.lower()).values() for at in places)
    places = sorted(at for at in found if not _NO_ADDRESS.match(data, at))[:_MOST_CUES]
    stretches = (data[start:end] for start, end in spans_around(places, _REACH))
    return b"\n".join(stretches).decode(errors="replace")


def _of_setting(name: str, text: str, region: str) -> Iterator[Value]:
    name = split_camel_case(name).replace("_", " ").lower()
    if "@" in text[1:]:
        if _MAIL_SETTING.search(name):
            yield from (("email", address) for address, _ in find_emails(text))
    elif "whats" in name:
        yield "phone", phone_number(f"+{text.lstrip('+0')}") or phone_number(text, region)
    else:
        yield from _payees(f"{name}: {text}")


def _of_seller(item: dict[str, Any], region: str) -> Iterator[Value]:
    def texts(name: str) -> list[str]:
        values = item[name] if isinstance(item.get(name), list) else [item.get(name)]
        return [value[:300] for value in values[:20] if isinstance(value, str)]

    yield from (("email", address) for text in texts("email") for address, _ in find_emails(text))
    yield from (("phone", phone_number(text[:40], region)) for text in texts("telephone"))
    yield from linked_contacts(texts("sameAs"), region)
    numbers = [f"{name}: {text}" for name in ("vatID", "taxID") for text in texts(name)]
    yield from _payees("\n".join([*texts("sameAs"), *numbers]))


def _payees(text: str) -> list[Value]:
    return [(payee.kind, payee.value) for payee in find_payees(text)] if text else []


def _is_elsewhere(item: dict[str, Any], owner: str) -> bool:
    return isinstance(url := item.get("url"), str) and owner_of(url) not in ("", owner)


def _own(values: Iterable[Value], owner: str) -> Iterator[Value]:
    """No words say whose an address in code is, and plug-ins come with their makers'."""
    lists = load_lists()
    for kind, value in values:
        domain = owner_domain(value.partition("@")[2]) if kind == "email" else owner
        is_known = is_public_body_or_vendor(domain) or domain in lists.established_domains
        if domain == owner or domain in lists.free_mail or not is_known:
            yield kind, value
