"""The prices that a page shows, and how much is taken off them."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from itertools import islice, pairwise
from typing import NamedTuple
from urllib.parse import urlsplit

from price_parser import parse_price
from selectolax.lexbor import LexborNode

from shoptrace.basics.data_files import DATA, read_record
from shoptrace.pages.parsed import ParsedPage, once_a_page
from shoptrace.pages.words import any_of, any_word, words
from shoptrace.records import Price

MOST_PRICES = 120  # a page; enough to judge it
_LONGEST_LABEL = 70  # characters; a price in a longer line is prose
_LEAST_PAID = 0.02  # of the old price; less is another amount, such as an instalment
_MOST_STYLE_RULES = 20
_MOST_NODES = 3000
_MOST_NUMBERS = 5000

# Where an amount starts and ends. What it is worth is left to price-parser.
_NUMBER = re.compile(
    r"[0-9.](?:(?<=[0-9])(?:"  # `re` skips quickly to a class that opens a pattern
    r"(?<![^\W\d] [0-9])[0-9.,]{0,8}[.,] [0-9]{2}(?=[^\d\n]{0,4}$)"  # 118, 99; not Size 42, 99
    r"|[0-9]{0,8}(?:,[0-9]{2}(?=,[0-9]{3}))?"  # the second part is for India's 1,29,999
    r"(?:[.,'’ \xa0\u202f][0-9]{3}(?![0-9])){0,3}"
    r"(?:\n?[.,]\n?[0-9]{1,2}|(?=€ ?[0-9]{2}[^\d\n€%]{0,4}$)€ ?[0-9]{2})?"  # France's 35€ 99
    r")|(?<=\.)(?<![\w.].)[0-9]{2}(?![0-9]))",
    re.MULTILINE,
)
_BESIDE = 8  # characters that hold a sign and its spaces
_DIGIT_NEXT = re.compile(r"[ \xa0]?[0-9]")
LETTER = re.compile(r"[^\W\d]")
_DECLARED_CURRENCY = re.compile(
    r'urrency(?:Code|_code)?(?:" ?: ?|" content=| = \{"active":)"([A-Z]{3})"'
)

_STRUCK_STYLE = "line-through"
_STRUCK_TAGS = ("del", "s", "strike")
_MAY_BE_STRUCK = (*_STRUCK_TAGS, "[class*=rice]", "[class*=ompare]", ".old", ".was", ".strike")
_STRUCK_CLASS = re.compile(
    r"(?<![a-z])(?:old|was|strike|striked|crossed|line-through|rrp|msrp|uvp)(?![a-z])"
    r"|(?:old|was|normal|market|list|origin|original|before|retail|previous|strike)[-_]{0,2}price"
    r"|price[-_]{0,2}(?:old|was|before|original|del\b|standard|compare)|compare[-_]{0,2}(?:at|price)"
    r"|strikethrough"
)
_ANY_PRICE = ("price", "amount", "money")  # classes that are struck only inside another
_LAST_CLASS = re.compile(r"[a-z]*\.([A-Za-z][A-Za-z0-9_-]*)")


class PriceLabel(NamedTuple):
    amount: float
    sign: str
    start: int  # of its number, in the text
    end: int


@dataclass(frozen=True, slots=True)
class _CurrencyFile:
    signs: Mapping[str, tuple[str, ...]]
    shared: Mapping[str, tuple[str, ...]]


class _Notation:
    """What stands beside the amount in a price label."""

    def __init__(self) -> None:
        file = read_record(_CurrencyFile, DATA / "currencies.toml")
        listed, self.shared = file.signs, file.shared
        self.currencies = {sign: code for code in listed for sign in (code, *listed[code])}
        signs = sorted(self.currencies, key=len, reverse=True)
        ends = r"(?![A-Za-zА-я])"
        self.sign_after = re.compile(rf"(?:[.,][-–])?(\s{{0,2}})({any_word(signs)}){ends}")
        # Matched against the text backwards, as a pattern cannot look behind by a varying length.
        self.sign_before = re.compile(rf"(\s{{0,2}})({any_word(s[::-1] for s in signs)}){ends}")
        self.rent = re.compile(rf"(?i)\W{{0,3}}?{any_of(words().prices.periods)}\b")


_notation = cache(_Notation)


@once_a_page
def read_prices(page: ParsedPage) -> list[Price]:
    """The price labels of a page, in order. Rents and amounts in running text are not labels."""
    labels = list(islice(price_labels(page.text), MOST_PRICES))
    struck = _struck_amounts(page) if labels else Counter()
    prices = []
    for amount, sign, _, _ in labels:
        prices.append(Price(amount, currency_code(sign), struck[amount] > 0))
        struck[amount] -= 1
    return prices


def shows_price(text: str) -> bool:
    return any(price_labels(text))


def currency_code(sign: str) -> str:
    """The ISO 4217 code of a sign or a code; empty if it is neither."""
    sign = sign.strip()
    is_code = len(sign) == 3 and sign.isascii() and sign.isalpha()
    return _notation().currencies.get(sign) or (sign.upper() if is_code else "")


def currency_on(page: ParsedPage, sign: str) -> str:
    """What a sign such as $ stands for, by the page's data, its domain's ending or its language."""
    if sharers := _notation().shared.get(sign):
        declared = _DECLARED_CURRENCY.search(page.html)
        if declared and declared[1] in (*sharers, currency_code(sign)):
            return declared[1]
        region = page.language.partition("-")[2]
        for country in (urlsplit(page.page.url).hostname or "").rpartition(".")[2], region:
            # ISO 4217 starts a code with that of the country.
            if code := next((one for one in sharers if one[:2] == country.upper()), ""):
                return code
    return currency_code(sign)


def discounts(prices: Sequence[Price]) -> list[float]:
    """The share taken off, for each struck price with a lower one beside it.

    A shop puts all its old prices on the same side of the new ones: the side that pairs more.
    """

    def pairing(order: Sequence[Price]) -> list[float]:
        return [
            1 - new.amount / old.amount
            for old, new in pairwise(order)
            if old.struck and not new.struck and _LEAST_PAID * old.amount < new.amount < old.amount
        ]

    return max(pairing(prices), pairing(prices[::-1]), key=len)


def price_labels(text: str) -> Iterator[PriceLabel]:
    notation = _notation()
    used = 0  # a sign between two amounts belongs to one of them
    for number in islice(_NUMBER.finditer(text), _MOST_NUMBERS):
        start, end = number.span()
        before = notation.sign_before.match(text[max(used, start - _BESIDE) : start][::-1])
        after = notation.sign_after.match(text, end)
        if after and "\n" in after[1] and _DIGIT_NEXT.match(text, after.end()):
            after = None  # the sign opens the next line's price
        if "€" in number[0]:
            sign, used = "€", end
        elif before:
            sign, used = before[2][::-1], end
        elif after:
            sign, used = after[2], after.end()
        else:
            continue
        is_price = _is_label(text, start, used) and not notation.rent.match(text, used)
        if is_price and (amount := _amount(number[0])):
            yield PriceLabel(amount, sign, start, end)


def _is_label(text: str, start: int, end: int) -> bool:
    lead = text[max(0, start - _LONGEST_LABEL) : start].rpartition("\n")[2]
    tail = text[end : end + _LONGEST_LABEL].partition("\n")[0]
    is_sentence = tail.endswith((".", "!", "?", "。")) and len(LETTER.findall(lead + tail)) > 8
    return len(lead) + len(tail) < _LONGEST_LABEL and not is_sentence


@lru_cache(maxsize=4096)
def _amount(number: str) -> float:
    return parse_price(re.sub(r"[\s’]", "", number)).amount_float or 0.0


def _struck_amounts(page: ParsedPage) -> Counter[float]:
    selectors = list(_MAY_BE_STRUCK)
    if styled := striking_classes(page):
        selectors += [f"[style*={_STRUCK_STYLE}]", *(f".{name}" for name in styled)]
    amounts: Counter[float] = Counter()
    seen: set[int] = set()
    for node in page.tree.css(",".join(selectors))[:_MOST_NODES]:
        if node.mem_id in seen or not is_struck(node, styled):
            continue
        seen.update(inner.mem_id for inner in node.traverse())
        text = node.text(separator="\n", strip=True)
        if len(text) < _LONGEST_LABEL and (number := _NUMBER.search(text)):
            amounts[_amount(number[0])] += 1
    return amounts


@once_a_page
def striking_classes(page: ParsedPage) -> set[str]:
    """The classes that strike their text through on this page."""
    if _STRUCK_STYLE.encode() not in page.tree.raw_html:
        return set()
    return _struck_by_style_sheet(page.html) | {_STRUCK_STYLE}


def is_struck(node: LexborNode, striking: set[str]) -> bool:
    attributes = node.attributes
    classes = attributes.get("class") or ""
    return (
        node.tag in _STRUCK_TAGS
        or _STRUCK_STYLE in (attributes.get("style") or "")
        or _says_struck(classes[:200])
        or not striking.isdisjoint(classes.split())
    )


@lru_cache(maxsize=1024)
def _says_struck(classes: str) -> bool:
    return bool(_STRUCK_CLASS.search(classes.lower()))


def _struck_by_style_sheet(html: str) -> set[str]:
    """The classes that the page's own style sheets strike through."""
    classes: set[str] = set()
    for found in islice(re.finditer(_STRUCK_STYLE, html), _MOST_STYLE_RULES):
        rule = re.split("}|<style[^>]*>", html[max(0, found.start() - 600) : found.start()])[-1]
        for selector in rule.rpartition("{")[0].split(","):
            last_class = _LAST_CLASS.fullmatch(selector.strip().rpartition(" ")[2])
            if last_class and last_class[1] not in _ANY_PRICE:
                classes.add(last_class[1])
    return set(sorted(classes)[:_MOST_STYLE_RULES])
