"""Where a page sends the buyer's money: a PayPal account, or a host that is no public processor."""

import re
from collections.abc import Iterator
from urllib.parse import parse_qsl, urlsplit

from shoptrace.basics.hosts import owner_of
from shoptrace.basics.known_hosts import known_hosts
from shoptrace.basics.reference_lists import load_lists
from shoptrace.features.identifiers.normalise import email_address
from shoptrace.pages.cart import code_words, step_urls
from shoptrace.pages.parsed import ParsedPage
from shoptrace.records import PageKind

_MOST_FORMS = 50
_MERCHANT_ID = re.compile(r"[A-Z0-9]{13}")
_PAYPAL_URL = re.compile(r"""https://(?:www\.)?paypal\.com/[^\s"'<>]{0,600}business=[^\s"'<>]+""")
_PAYING = re.compile(r"pay|checkout|gateway|cashier|invoice")
_PAYMENT_FIELDS = frozenset(("amount", "total", "card", "cvv", "cvc", "merchant", "order"))


def paypal_accounts(page: ParsedPage) -> Iterator[tuple[str, str]]:
    """The `business` of PayPal's forms and links. One that asks for a gift may be anyone's."""
    has_field = "business" in page.elements.values("name", "input")
    requests = list(_forms(page)) if has_field else []
    if b"business=" in page.tree.raw_html or "business=" in page.page.url:
        markup = f"{page.page.url} {page.html}".replace("&amp;", "&").replace("\\/", "/")
        urls = _PAYPAL_URL.findall(markup)[:_MOST_FORMS]
        requests += [(url, dict(parse_qsl(urlsplit(url).query))) for url in urls]
    for url, fields in requests:
        said = f"{url} {fields.get('cmd')} {fields.get('bn')} {fields.get('item_name')}".lower()
        if ("paypal" in said or "cmd" in fields) and not re.search("donat|sandbox", said):
            business = fields.get("business", "").strip()
            if _MERCHANT_ID.fullmatch(business):
                yield "paypal_merchant", business
            elif address := email_address(business):
                # As an address, it also links to the shops that give it as their contact.
                yield from (("paypal_business", address), ("email", address))


def payment_hosts(page: ParsedPage, kind: PageKind, owner: str) -> Iterator[tuple[str, str]]:
    """The hosts to which a cart or a checkout hands the buyer on."""
    urls = [page.page.url] if kind is PageKind.CHECKOUT else []
    urls += step_urls(page, PageKind.CHECKOUT)
    urls += filter(_names_payment, page.frames)
    urls += [
        action
        for action, fields in _forms(page)
        if _names_payment(action) or _PAYMENT_FIELDS.intersection(code_words(" ".join(fields)))
    ]
    for domain in map(owner_of, urls):
        if domain and domain != owner and not is_public_processor(domain):
            yield "payment_host", domain


def is_public_processor(domain: str) -> bool:
    """There are thousands, so any domain that many people visit or load from is taken for one."""
    lists = load_lists()
    known = (known_hosts().payment, lists.services, lists.established_domains, lists.widely_loaded)
    return any(domain in names for names in known)


def _names_payment(url: str) -> bool:
    return bool(_PAYING.search(url.partition("?")[0].lower()))


def _forms(page: ParsedPage) -> Iterator[tuple[str, dict[str, str]]]:
    for form in page.elements.nodes("form")[:_MOST_FORMS]:
        inputs = (node.attributes for node in form.css("input[name]"))
        fields = {one["name"] or "": one.get("value") or "" for one in inputs}
        yield page.absolute((form.attrs.get("action") or "").strip()), fields
