"""The product that a product page is about.

Structured data names it best, but its price may be the one before a sale. So the price is checked
against the tags near the page's heading, which also stand in where nothing is declared.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from itertools import chain, islice, takewhile

from selectolax.lexbor import LexborNode

from shoptrace.basics.hosts import is_home
from shoptrace.basics.text import fold
from shoptrace.pages.listings.cards import Card
from shoptrace.pages.listings.embedded import embedded_listing
from shoptrace.pages.listings.pictures import picture_in, picture_of
from shoptrace.pages.listings.structured import open_graph, open_graph_listing
from shoptrace.pages.listings.tags import (
    Meaning,
    PageTexts,
    PriceTag,
    ancestors,
    names_of,
    paid_and_old,
)
from shoptrace.pages.parsed import ParsedPage, once_a_page
from shoptrace.pages.words import words
from shoptrace.records import Listing

_MOST_HEADINGS, _MOST_NAMED, _MOST_LINES = 8, 40, 500
_NAMED = ":is(h2, h3, [itemprop=name], [class*=product i][class*=name i])"
_LONGEST_FIT = 40  # characters of a heading that count
_FARTHEST = 120  # texts between the heading and its price
_ABOVE_COSTS = 4  # times as much as the same distance below the heading
_DOUBT_COSTS = 25  # texts, for a tag that is hidden or whose classes do not call it a price
_LONGEST_LABEL = 80  # characters
_LABEL_LEVELS, _MOST_LEVELS = 5, 30
_MOST_BUTTONS = 4
_SAME_LABEL = 8  # texts between a price and the one that it replaces
_PRICE_CLASS = re.compile(r"pri[cjxs]|prei?[sczç]|cena|amount|money")
_ELSEWHERE = re.compile(
    r"related|recommend|upsell|cross-?sell|mini-?cart|(?:cart|basket)[-_]?(?:total|drawer|summary)"
    r"|filter|sidebox"
)
_HIDDEN = re.compile(r"display: ?none")
_BUY_BUTTON = (
    ":is(input, button):is([name=add-to-cart], [id*=addtocart i], [id*=add-to-cart i],"
    " [id=button-cart], [name=cart_quantity], [name=quantity], [name=qty]),"
    " form[action*='cart/add']"
)


@dataclass(frozen=True, slots=True)
class _Heading:
    text: str
    node: LexborNode
    line: int


def own_product(
    page: ParsedPage,
    texts: PageTexts,
    declared: Sequence[Listing],
    cards: Sequence[Card],
    is_product_page: bool,
) -> Listing | None:
    """None for any other kind of page."""
    url, meta = page.page.url, open_graph(page)
    titles = fold(f"{page.title} {meta.get('og:title', '')[:300]}")
    claims = [
        *_declared_own(page, declared, titles),
        *filter(None, [open_graph_listing(page, meta)]),
    ]
    stated = completed(*claims) if claims else None
    in_cards = {tag.line for card in cards if card.is_repeated for tag in card.tags}
    free = [tag for tag in texts.tags if tag.line not in in_cards]
    if not (is_product_page or stated or free):
        return None
    signs = 2 if stated and stated.price else 0
    if not (signs or is_product_page) and is_home(url) and not _has_buy_button(page):
        return None
    heading = _heading(page, texts, f"{fold(stated.title[:300]) if stated else ''} {titles}")
    shown = _shown(url, heading, free, stated) if heading else None
    name = (stated and stated.title) or (heading and heading.text) or page.title
    if not signs:
        is_for_sale = heading and _takes_orders(page, texts, heading)
        is_declared = stated and (shown or not in_cards) and not is_home(url)
        signs = sum(map(bool, (is_declared, shown, is_for_sale)))
    if signs < 2 and (not is_product_page or (in_cards and is_home(url))):
        return None
    if not (shown or (stated and stated.price)):
        shown = embedded_listing(page, name)
    plain = Listing(url, name, picture=page.absolute(meta.get("og:image", "")))
    product = completed(_checked(stated, shown) or plain, plain)
    picture = product.picture or page.absolute(_picture(page, name, heading))
    # Without any sign of an offer it may be a notice, which must not pass for a product's page.
    return replace(product, url=url, picture=picture, on_own_page=bool(signs or product.price))


def _checked(stated: Listing | None, shown: Listing | None) -> Listing | None:
    """The stated product at the shown price."""
    if not (stated and shown):
        return stated or shown
    if stated.price in (None, shown.price, shown.old_price):
        shown = replace(shown, currency=stated.currency or shown.currency)
    return completed(replace(shown, title=stated.title), stated, shown)


def completed(listing: Listing, *others: Listing | None) -> Listing:
    """With each of its empty fields from the first of the others that has it."""
    for other in filter(None, others):
        empty = (one.name for one in fields(listing) if not getattr(listing, one.name))
        listing = replace(listing, **{name: getattr(other, name) for name in empty})
    return listing


def _declared_own(page: ParsedPage, declared: Sequence[Listing], titles: str) -> list[Listing]:
    """A category page declares products too, but they lead elsewhere and are not in its title."""
    here, are_few = _place(page.page.url), len(declared) < 4
    own = [
        one
        for one in declared
        if (one.url and _place(one.url) == here and are_few)
        or (one.title and _share_in(one.title, titles) >= (0.7 if are_few else 1))
    ]
    if not own and len(declared) == 1 and not declared[0].url:
        own = list(declared)
    return [one for one in own if one.title in (own[0].title, "")]


def _place(url: str) -> tuple[str, str]:
    path, _, query = url.partition("#")[0].partition("?")
    return path.partition("//")[2].partition("/")[2].rstrip("/"), query


def _share_in(name: str, folded: str) -> float:
    """The share of a name's letters that are in words of a text."""
    parts = fold(name[:300]).split()
    return sum(len(part) for part in parts if part in folded) / (sum(map(len, parts)) or 1)


def _heading(page: ParsedPage, texts: PageTexts, titles: str) -> _Heading | None:
    """The heading, or failing that the text, that says most of what the page's titles say."""

    def worth(text: str, is_top: bool = False) -> float:
        share = _share_in(text, titles)
        fit = share * share * min(len(text), _LONGEST_FIT)
        return 2 * fit + 4 if is_top else fit * (share > 0.9)

    def rate(nodes: list[LexborNode]) -> list[tuple[float, str, LexborNode]]:
        named = ((" ".join(node.text(separator=" ")[:1000].split()), node) for node in nodes)
        return [(worth(text, node.tag == "h1"), text, node) for text, node in named if text]

    rated = rate(page.visible.css("h1")[:_MOST_HEADINGS])
    if all(one[0] < _LONGEST_FIT for one in rated):  # the top heading may be the shop's name
        rated += rate(page.visible.css(_NAMED)[:_MOST_NAMED])
    if not any(one[0] for one in rated):
        lines = islice(zip(texts.lines, texts.nodes, strict=True), _MOST_LINES)
        rated = [(worth(text), text, node) for text, node in lines if len(text) > 5]
    most, text, node = max(rated, key=lambda one: one[0], default=(0, "", None))
    if not (most and node):
        return None
    inner = {node.mem_id, *(one.mem_id for one in node.traverse(include_text=True))}
    line = next((at for at, one in enumerate(texts.nodes) if one.mem_id in inner), 0)
    return _Heading(text, node, line)


def _shown(
    url: str, heading: _Heading, tags: Sequence[PriceTag], stated: Listing | None
) -> Listing | None:
    """By the nearest tag with the stated price, or else by the nearest to the heading.

    Only a tag that leaves no doubt overrules a stated price.
    """
    around = {node.mem_id for node in ancestors(heading.node)}

    def remoteness(tag: PriceTag) -> int:
        above = chain(tag.within, islice(ancestors(tag.within[-1]), _MOST_LEVELS))
        apart = list(takewhile(lambda node: node.mem_id not in around, above))
        return _DOUBT_COSTS * any(map(_is_hidden, apart)) + _FARTHEST * any(
            map(_is_elsewhere, apart)
        )

    def distance(tag: PriceTag) -> int:
        below = tag.line - heading.line
        is_named = any(_PRICE_CLASS.search(names_of(node)) for node in tag.within[:3])
        return max(below, -_ABOVE_COSTS * below) + _DOUBT_COSTS * (not is_named) + remoteness(tag)

    prices = [tag for tag in tags if tag.meaning is not Meaning.OTHER]
    near = [tag for tag in prices if abs(tag.line - heading.line) < _FARTHEST]
    price, currency = (stated.price, stated.currency) if stated else (None, "")
    agreeing = [tag for tag in near if tag.amount == price and currency in ("", tag.currency)]
    nearest = min(agreeing or near, key=distance, default=None)
    if not nearest or distance(nearest) >= (_DOUBT_COSTS if price and not agreeing else _FARTHEST):
        return None
    rivals = [tag for tag in near if abs(tag.line - nearest.line) <= _SAME_LABEL]
    rivals = [tag for tag in rivals if tag is nearest or not remoteness(tag)]
    paid, old = paid_and_old(_label(nearest, rivals))
    return Listing(url, heading.text, paid.amount, old, paid.currency)


def _label(tag: PriceTag, close: Sequence[PriceTag]) -> list[PriceTag]:
    """The tags that belong with one: those in its small box, and the other of old and new."""
    small = takewhile(lambda box: len(box.text(strip=True)) < _LONGEST_LABEL, tag.within[:4])
    boxes = {box.mem_id for box in small}
    label = [one for one in close if one is tag or _is_in(one, boxes)]
    if all(one.meaning is tag.meaning for one in label):
        around = {box.mem_id for box in tag.within[:_LABEL_LEVELS]}
        others = (one for one in close if one.meaning is not tag.meaning and _is_in(one, around))
        label += sorted(others, key=lambda one: abs(one.line - tag.line))[:1]
    return label


def _is_in(tag: PriceTag, boxes: set[int]) -> bool:
    return any(box.mem_id in boxes for box in tag.within[:_LABEL_LEVELS])


def _picture(page: ParsedPage, name: str, heading: _Heading | None) -> str:
    """The first image that is described by the product's name, or else the nearest."""
    start = name[:30]
    named = (one for one in page.visible.css("img[alt]") if start in (one.attrs.get("alt") or ""))
    nearest = map(picture_in, islice(ancestors(heading.node), 6)) if heading else ()
    return next(filter(None, chain(map(picture_of, named), nearest)), "")


def _is_hidden(node: LexborNode) -> bool:
    attributes = node.attributes
    return "hidden" in attributes or bool(_HIDDEN.search(attributes.get("style") or ""))


def _is_elsewhere(node: LexborNode) -> bool:
    return node.tag in ("nav", "footer") or bool(_ELSEWHERE.search(names_of(node)))


@once_a_page
def _has_buy_button(page: ParsedPage) -> bool:
    return 0 < len(page.tree.css(_BUY_BUTTON)) <= _MOST_BUTTONS


def _takes_orders(page: ParsedPage, texts: PageTexts, heading: _Heading) -> bool:
    """Is there a way to buy one thing? A list of goods has a button for each."""
    if _has_buy_button(page):
        return True
    labels = (line.lower() for line in texts.lines[heading.line :][:_FARTHEST] if len(line) < 40)
    buttons = sum(any(phrase in label for phrase in words().wording.buying) for label in labels)
    return 0 < buttons <= _MOST_BUTTONS and not is_home(page.page.url)
