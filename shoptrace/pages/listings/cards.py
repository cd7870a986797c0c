"""The product cards of a page: small boxes with a price, a name and a link to the product."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import takewhile

from selectolax.lexbor import LexborNode

from shoptrace.pages.listings.pictures import picture_in
from shoptrace.pages.listings.tags import Meaning, PriceTag, paid_and_old
from shoptrace.pages.parsed import ParsedPage
from shoptrace.pages.prices import LETTER, shows_price
from shoptrace.pages.selling import is_cart_link
from shoptrace.records import Listing

_MOST_TAGS = 8
_MOST_LINKS = 30
_LONGEST_TEXT = 900  # characters
_LEAST_LETTERS = 3
_ACTION = re.compile(r"(?i)add[-_]?to|buy_now|wishlist|compare|quick[-_]?view|login|review")
_NAMED = ":is(h2, h3, h4, h5, [class*=title i], [class*=name i])"


@dataclass(frozen=True, slots=True)
class Card:
    listing: Listing
    tags: Sequence[PriceTag]
    is_repeated: bool  # other cards of the page are built alike


def read_cards(page: ParsedPage, tags: Sequence[PriceTag]) -> list[Card]:
    held: dict[int, list[PriceTag]] = defaultdict(list)
    for tag in tags:
        for box in tag.within:
            held[box.mem_id].append(tag)
    found: list[tuple[Listing, list[PriceTag], str]] = []
    seen: set[int] = set()
    for tag in tags:
        if tag.meaning is Meaning.OTHER or tag.line in seen:
            continue
        boxes = takewhile(lambda box: len(held[box.mem_id]) <= _MOST_TAGS, tag.within)
        if card := _innermost_card(page, boxes, held):
            listing, box = card
            seen.update(one.line for one in held[box.mem_id])
            found.append((listing, held[box.mem_id], _shape(box)))
    shapes = Counter(shape for _, shape in {(one.url, shape) for one, _, shape in found})
    return [
        Card(listing, own_tags, shapes[shape] > 1)
        for listing, own_tags, shape in found
        if listing.picture or shapes[shape] > 2
    ]


def _innermost_card(
    page: ParsedPage, boxes: Iterator[LexborNode], held: dict[int, list[PriceTag]]
) -> tuple[Listing, LexborNode] | None:
    """The first box with a picture. Failing that, the first with a link and a name."""
    plain: tuple[Listing, LexborNode] | None = None
    for box in boxes:
        if not (links := box.css("a[href]")):
            continue
        if len(links) > _MOST_LINKS or box.css_first("h1"):
            break
        if (
            plain
            and len(held[box.mem_id]) > len(held[plain[1].mem_id])
            and _has_twin(box, plain[1])
        ):
            break
        picture = picture_in(box)
        if plain and not picture:
            continue
        if len(box.text(strip=True)) > _LONGEST_TEXT:
            break
        if (href := _product_link(links)) and (title := _title(box, links, href)):
            prices = [tag for tag in held[box.mem_id] if tag.meaning is not Meaning.OTHER]
            paid, old = paid_and_old(prices)
            url, picture = page.absolute(href), page.absolute(picture)
            plain = Listing(url, title, paid.amount, old, paid.currency, picture), box
            if picture:
                break
    return plain


def _has_twin(box: LexborNode, card: LexborNode) -> bool:
    shape = _shape(card)
    return sum(_shape(one) == shape for one in box.css(card.tag or "*")[:200]) > 1


def _shape(box: LexborNode) -> str:
    first_class = (box.attrs.get("class") or "").strip().partition(" ")[0]
    return f"{box.tag}.{first_class.rstrip('0123456789')}"


def _product_link(links: Sequence[LexborNode]) -> str:
    """The target that the card's picture and name agree on."""
    votes: dict[str, int] = defaultdict(int)
    for link in links:
        href = (link.attrs.get("href") or "").strip()
        if href and not href.startswith(("#", "javascript:", "mailto:", "tel:")):
            named = min(len(link.text(strip=True)), 40)
            votes[href] += 10 + named + 40 * bool(link.css_first("img"))
    ranked = sorted(votes, key=lambda href: -votes[href])
    return next((one for one in ranked if not _is_action(one)), "")


def _is_action(href: str) -> bool:
    path, _, query = href.partition("?")
    folder, _, last = path.rstrip("/").rpartition("/")
    is_named = _ACTION.search(f"{folder} {query}") or _ACTION.fullmatch(last)
    return bool(is_named) or is_cart_link(href)


def _title(box: LexborNode, links: Sequence[LexborNode], href: str) -> str:
    own_links = [one for one in links if (one.attrs.get("href") or "").strip() == href]
    for source in _names(box, own_links):
        title = max(source, key=len, default="")
        if len(LETTER.findall(title[:40])) >= _LEAST_LETTERS or not title.isascii():
            return " ".join(title.split())
    return ""


def _names(box: LexborNode, links: Sequence[LexborNode]) -> Iterator[Iterable[str]]:
    """Where a card's name may stand, the likeliest first."""
    headings = box.css(_NAMED)[:6]
    yield (_words(link) for link in links if any(_holds(one, link) for one in headings))
    yield map(_words, headings)
    yield (_words(link) for link in links if not link.css_first("img"))
    yield (link.attrs.get("title") or "" for link in links)
    yield (image.attrs.get("alt") or "" for image in box.css("img[alt]")[:2])
    yield (line for line in _lines(box) if not shows_price(line))


def _holds(outer: LexborNode, inner: LexborNode) -> bool:
    return outer.mem_id in (inner.mem_id, inner.parent and inner.parent.mem_id)


def _words(node: LexborNode) -> str:
    """Its text up to the first price."""
    lines = _lines(node)
    if not shows_price("\n".join(lines)):
        return " ".join(lines)
    return " ".join(takewhile(lambda line: LETTER.search(line) and not shows_price(line), lines))


def _lines(node: LexborNode) -> list[str]:
    return [line for line in node.text(separator="\n", strip=True).split("\n") if line]
