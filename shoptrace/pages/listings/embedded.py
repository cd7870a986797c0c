"""The price in the JSON from which a page's scripts build it, for pages that show none yet."""

import re
from collections.abc import Iterator
from itertools import islice
from typing import Any

from shoptrace.basics.text import fold
from shoptrace.pages.listings.structured import amount_of, json_at, objects_in
from shoptrace.pages.parsed import ParsedPage
from shoptrace.pages.prices import currency_code
from shoptrace.records import Listing

_MOST_DOCUMENTS = 20
_ASSIGNED = re.compile(r'(?:^|=)\s{0,9}(?=\{\s{0,99}")')
_PAID = ("salePrice", "sale_price", "finalPrice", "final_price", "currentPrice", "price")
_OLD = ("compare_at_price", "compareAtPrice", "regularPrice", "regular_price", "listPrice")
_CURRENCY = ("currency", "currencyCode", "currency_code")


def embedded_listing(page: ParsedPage, title: str) -> Listing | None:
    """From the first object that has the title and a price."""
    name = fold(title)
    for item in objects_in(list(islice(_documents(page), _MOST_DOCUMENTS))):
        named = item.get("name") or item.get("title")
        if isinstance(named, str) and fold(named[:500]) == name and (price := _amount(item, _PAID)):
            # Shopify's product, known by its handle, counts in hundredths of any currency.
            unit = 100 if "handle" in item and isinstance(item.get("price"), int) else 1
            old = _amount(item, _OLD)
            parts = (item, *(item[key] for key in _PAID if isinstance(item.get(key), dict)))
            sign = next((str(part[key]) for part in parts for key in _CURRENCY if key in part), "")
            return Listing(
                page.page.url, title, price / unit, old and old / unit, currency_code(sign)
            )
    return None


def _documents(page: ParsedPage) -> Iterator[object]:
    for _, code in page.scripts:
        if 'rice"' in code:
            for start in islice(_ASSIGNED.finditer(code), _MOST_DOCUMENTS):
                yield from json_at(code, start.end())


def _amount(item: dict[str, Any], keys: tuple[str, ...]) -> float | None:
    values = (item.get(key) for key in keys)
    plain = (v.get("value") or v.get("amount") if isinstance(v, dict) else v for v in values)
    return next(filter(None, map(amount_of, plain)), None)
