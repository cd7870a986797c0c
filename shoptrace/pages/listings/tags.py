"""The price tags of a page: each amount with the element in which it stands, and its meaning."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from functools import cache, lru_cache, partial
from itertools import accumulate, islice

from selectolax.lexbor import LexborNode

from shoptrace.basics.anchors import Alternatives
from shoptrace.pages.parsed import ParsedPage
from shoptrace.pages.prices import (
    currency_on,
    is_struck,
    price_labels,
    striking_classes,
)
from shoptrace.pages.words import any_of, words

_MOST_TAGS = 600
_MOST_ANCESTORS = 9  # from a price up to its card
_NEAR = 3  # elements above an amount whose classes tell what it is
_LEAST_SHARE = 0.1  # of a price that is not struck out; less beside it is a fee or a bonus
_BESIDE = 30  # characters
_CENTS = re.compile(r"cents|decimal|fraction")
_GROUPED_BY_DOTS = re.compile(r"\.[0-9]{3}$")
_OTHER_CLASS = re.compile(
    r"saving|save[-_]?(?:price|amount)|you[-_]?save|shipping(?![-_]?free)|instal+ment"
    r"|unit[-_]?price|price[-_]?(?:per[-_]?)?unit|price[-_]?tax|ex(?:cl|cluding)?[-_]?(?:tax|vat)"
)


class Meaning(Enum):
    PRICE = auto()
    OLD_PRICE = auto()
    OTHER = auto()  # a saving, a fee, an instalment, the price of a kilogram


@dataclass(frozen=True, slots=True)
class PriceTag:
    amount: float
    currency: str
    meaning: Meaning
    line: int  # which of the page's texts it is
    within: list[LexborNode]  # the nearest elements around it, from the inside out


class PageTexts:
    """The visible texts of a page in order, and the price tags among them."""

    def __init__(self, page: ParsedPage) -> None:
        body = page.visible.body
        everything = body.traverse(include_text=True, skip_empty=True) if body else ()
        self.nodes = [node for node in everything if node.is_text_node]
        self.lines = [" ".join((node.text_content or "").split()) for node in self.nodes]
        self._mark_cents()
        self.tags = list(islice(self._tags(page), _MOST_TAGS))

    def _mark_cents(self) -> None:
        """Cents that are set in small type often have no decimal sign before them."""
        for at, line in enumerate(self.lines):
            if len(line) == 2 and line.isdigit() and self.lines[at - 1][-1:].isdigit():
                box = next(ancestors(self.nodes[at]))
                if box.tag in ("sup", "small") or _CENTS.search(names_of(box)):
                    sign = "," if _GROUPED_BY_DOTS.search(self.lines[at - 1]) else "."
                    self.lines[at] = sign + line

    def _tags(self, page: ParsedPage) -> Iterator[PriceTag]:
        text = "\n".join(self.lines)
        starts = list(accumulate((len(line) + 1 for line in self.lines), initial=0))
        striking = striking_classes(page)
        before_old, before_other, after_other = _wording()
        currency = cache(partial(currency_on, page))
        for amount, sign, start, end in price_labels(text):
            line = bisect_right(starts, start) - 1
            within = list(islice(ancestors(self.nodes[line]), _MOST_ANCESTORS))
            before = text[max(0, start - _BESIDE) : start].lower()
            meaning = Meaning.PRICE
            if before_old.search(before) or any(is_struck(one, striking) for one in within[:_NEAR]):
                meaning = Meaning.OLD_PRICE
            elif (
                before_other.search(before)
                or after_other.match(text[end : end + _BESIDE].lower())
                or any(_is_other_class(names_of(one)) for one in within[:_NEAR])
            ):
                meaning = Meaning.OTHER
            yield PriceTag(amount, currency(sign), meaning, line, within)


def ancestors(node: LexborNode) -> Iterator[LexborNode]:
    while (parent := node.parent) and parent.is_element_node:
        yield (node := parent)


def names_of(node: LexborNode) -> str:
    """Its classes and its ID, in lower case."""
    attributes = node.attributes
    return f"{attributes.get('class') or ''} {attributes.get('id') or ''}"[:300].lower()


def paid_and_old(tags: Sequence[PriceTag]) -> tuple[PriceTag, float | None]:
    """Of one product's tags, the one that a buyer would pay, and the amount that it replaces.

    Only a style sheet may show which of two prices is struck out, so the lower one is paid.
    """
    current = [tag for tag in tags if tag.meaning is Meaning.PRICE] or tags
    first = current[0]
    rivals = (t for t in current if t.currency == first.currency)
    paid = min(
        (t for t in rivals if t.amount > _LEAST_SHARE * first.amount), key=lambda t: t.amount
    )
    old = (t.amount for t in tags if t.meaning is Meaning.OLD_PRICE and t.amount > paid.amount)
    return paid, next(old, None)


@lru_cache(maxsize=1024)
def _is_other_class(names: str) -> bool:
    return bool(_OTHER_CLASS.search(names))


@cache
def _wording() -> tuple[Alternatives, Alternatives, re.Pattern[str]]:
    listed = words().prices
    sign = r"[^\w\n]{0,3}\n?(?:[a-z]{1,3}\b)?[^\w\n]{0,3}\n?\Z"
    minus = (rf"(?:^|\n){dash} ?[^\w\s]?\Z" for dash in "-−")
    return (
        Alternatives(any_of([word]) + sign for word in listed.before_old),
        Alternatives([*(any_of([word]) + sign for word in listed.before_other), *minus]),
        re.compile(rf"[^\w\n/]{{0,3}}(?:[a-z]{{1,3}} )?(?:\n(?=/))?{any_of(listed.after_other)}"),
    )
