"""The products that a page declares for search engines and social networks.

JSON-LD, microdata and RDFa all carry schema.org's vocabulary, so the last two are read into the
form of the first. The names are those of https://schema.org/Product and https://ogp.me.
"""

import json
import re
from collections.abc import Callable, Iterator, Mapping
from html import unescape
from itertools import islice
from typing import Any

from price_parser import parse_price
from selectolax.lexbor import LexborNode

from shoptrace.pages.parsed import ParsedPage, once_a_page
from shoptrace.pages.prices import currency_code, price_labels
from shoptrace.records import Listing

Item = Mapping[str, Any]

_MOST_ITEMS = 20_000
_MOST_PRODUCTS = 400
_MOST_PROPERTIES = 3000
_PRODUCT_TYPES = {"Product", "ProductGroup", "ProductModel", "IndividualProduct", "SomeProducts"}
_OLD_PRICE_TYPES = {"ListPrice", "StrikethroughPrice", "MSRP", "SRP"}
_PLAIN_NUMBER = re.compile(r"[0-9]{1,12}(?:\.(?![0-9]{3}$)[0-9]+|\.[0-9]{2}0)?")
_PARTING = re.compile("[/:#]")
_NAME = re.compile(r"\w+")
_VALUE_ATTRIBUTES = ("content", "src", "href", "value")


def declared_listings(page: ParsedPage) -> list[Listing]:
    """Each product with the URL that it gives, or without one."""
    microdata = _marked_up(page, "itemtype", "itemprop")
    items = [*json_ld(page), *microdata, *_marked_up(page, "typeof", "property")]
    products = filter(_is_product, objects_in(items, _is_product))
    return [_listing(page, one) for one in islice(products, _MOST_PRODUCTS)]


def open_graph_listing(page: ParsedPage, tags: Mapping[str, str]) -> Listing | None:
    """The page's own product, if its meta tags say that it has one."""

    def first(*names: str) -> str:
        return next(filter(None, map(tags.get, names)), "")

    usual = amount_of(first("product:price:amount", "og:price:amount"))
    if not usual and first("og:type").lower() not in ("product", "og:product", "product.item"):
        return None
    sale = amount_of(first("product:sale_price:amount"))
    before = amount_of(first("product:original_price:amount", "og:price:standard_amount"))
    return Listing(
        page.page.url,
        first("og:title"),
        sale or usual,
        before or usual,
        currency_code(first("product:price:currency", "og:price:currency")),
        page.absolute(first("og:image")),
        first("product:brand", "og:brand"),
    )


def open_graph(page: ParsedPage) -> dict[str, str]:
    tags = (one for one in reversed(page.meta_tags) if "content" in one)
    return {t.get("property") or t.get("name") or "": (t["content"] or "").strip() for t in tags}


def amount_of(value: object) -> float | None:
    """The vocabulary asks for a plain number, but shops also write prices as they show them."""
    text = str(value).strip()[:40] if isinstance(value, str | int | float) else ""
    amount = float(text) if _PLAIN_NUMBER.fullmatch(text) else parse_price(text).amount_float
    return round(amount, 3) if amount else None


@once_a_page
def json_ld(page: ParsedPage) -> list[object]:
    documents = []
    for code in page.json_ld:
        start = re.search(r"[{\[]", re.sub(r"<!\[CDATA\[", " " * 9, code[:200]))
        documents += json_at(code, start.start() if start else 0)
    return documents


def json_at(code: str, start: int) -> list[object]:
    """The document that starts there. Search engines, too, skip a broken one."""
    try:
        return [json.JSONDecoder(strict=False).raw_decode(code, start)[0]]
    except (ValueError, RecursionError):
        return []


def _marked_up(page: ParsedPage, type_key: str, property_key: str) -> list[Item]:
    """The items of microdata or RDFa that are no other's property."""
    if not any("Product" in kind for kind in page.elements.values(type_key)):
        return []
    items: dict[int, dict[str, Any]] = {}
    tops: list[Item] = []
    for node in page.tree.css(f":is([{type_key}], [{property_key}])")[:_MOST_PROPERTIES]:
        attributes = node.attributes
        owner = node.parent
        while owner and owner.mem_id not in items:
            owner = owner.parent
        names = (attributes.get(property_key) or "").split() if owner else []
        value: object
        if type_key in attributes:
            value = items[node.mem_id] = {"@type": attributes[type_key]}
            if not names:
                tops.append(items[node.mem_id])
        else:
            value = _property_value(node)
        if owner:
            for name in filter(_NAME.fullmatch, map(_term, names)):
                items[owner.mem_id].setdefault(name, []).append(value)
    return tops


def _property_value(node: LexborNode) -> str:
    attributes = node.attributes
    is_named_link = node.tag == "a" and attributes.get("itemprop") in ("name", "brand")
    stated = "" if is_named_link else next(filter(None, map(attributes.get, _VALUE_ATTRIBUTES)), "")
    return stated or " ".join(node.text()[:1000].split())


def objects_in(
    documents: list[Any], is_leaf: Callable[[Item], bool] = lambda _: False
) -> Iterator[dict[str, Any]]:
    """The objects of JSON documents at any depth, in order, but none inside a leaf."""
    pending = documents[::-1]
    for _ in range(_MOST_ITEMS):
        if not pending:
            return
        item = pending.pop()
        if isinstance(item, dict):
            yield item
            item = [] if is_leaf(item) else list(item.values())
        if isinstance(item, list):
            pending += [part for part in reversed(item) if isinstance(part, list | dict)]


def _is_product(item: Item) -> bool:
    return any(isinstance(one, str) and _term(one) in _PRODUCT_TYPES for one in _all(item, "@type"))


def _listing(page: ParsedPage, product: Item) -> Listing:
    sold = [product, *_parts(product, "hasVariant")]
    offers = [offer for one in sold for offer in _parts(one, "offers")] or [product]
    offers += [inner for offer in offers for inner in _parts(offer, "offers")]
    offers.sort(key=lambda offer: _term(_text(offer, "availability")) in ("OutOfStock", "SoldOut"))
    prices = [one for offer in offers for one in (offer, *_parts(offer, "priceSpecification"))]
    old = list(filter(_is_old, prices))
    paid = next((one for one in prices if not _is_old(one) and _price(one)), {})
    currency = next(filter(None, (_text(one, "priceCurrency") for one in (paid, *prices))), "")
    shown = next(price_labels(_text(paid, "price")), None)
    return Listing(
        page.absolute(_text(product, "url") or _text(offers[0], "url")),
        _text(product, "name"),
        _price(paid),
        _price(old[0]) if old else None,
        currency_code(currency) or (currency_code(shown.sign) if shown else ""),
        page.absolute(_text(product, "image", inner=("url", "contentUrl"))),
        _text(product, "brand") or _text(product, "manufacturer"),
    )


def _is_old(offer: Item) -> bool:
    return _term(_text(offer, "priceType")) in _OLD_PRICE_TYPES


def _price(offer: Item) -> float | None:
    values = (*_all(offer, "price"), *_all(offer, "lowPrice"))
    return next(filter(None, map(amount_of, values)), None)


def _all(item: Item, name: str) -> list[Any]:
    value = item.get(name) or item.get(name.capitalize(), [])
    return value if isinstance(value, list) else [value]


def _parts(item: Item, name: str) -> list[Item]:
    return list(islice((part for part in _all(item, name) if isinstance(part, dict)), 100))


def _text(item: Item, name: str, inner: tuple[str, ...] = ("name",)) -> str:
    for value in _all(item, name):
        texts = (
            [one for key in inner for one in _all(value, key)]
            if isinstance(value, dict)
            else [value]
        )
        if text := next((one for one in texts if isinstance(one, str) and one.strip()), ""):
            return " ".join(unescape(text[:2000]).split())
    return ""


def _term(name: str) -> str:
    """`Product` for `http://schema.org/Product` and `schema:Product`."""
    return _PARTING.split(name.strip().rstrip("/"))[-1]
