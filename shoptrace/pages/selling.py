"""Is it a shop? The signs that goods are on sale, and the one rule that weighs them."""

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import cache, lru_cache

from shoptrace.pages.parsed import ParsedPage, once_a_page
from shoptrace.pages.prices import read_prices
from shoptrace.pages.words import any_word, words
from shoptrace.records import Price, Signals

_PARAGRAPH = 120  # characters; a shorter one is a label
_MOST_PARAGRAPHS = 200
_TEXT_READ = 20_000  # characters
_WORD = re.compile(r"[a-z]+")
_PATH_PART = re.compile(r"[^/?&=#]+")
_BELOW_A_WORD = re.compile(r"/([a-z]{4,})/[a-z]+/?")
_FILE_ENDING = re.compile(r"\.[A-Za-z]{2,4}(?=[?#]|$)")
_ARTICLE = re.compile(
    r'"@type"\s{0,9}:\s{0,9}\[?"(?:NewsArticle|BlogPosting|ReportageNewsArticle)"'
)


def is_shop(signs: Signals) -> bool:
    """Does the site offer goods? An article, too, may quote prices and say "buy now".

    The signs are those of `page_signs`, or a capture's signals, which tell more.
    """
    stocked = signs.product_links >= 3 or signs.offer
    if signs.cart and (signs.prices or stocked):
        return True
    if signs.article or signs.prose > 0.5:
        return signs.prices >= 8 and bool(signs.struck or stocked)
    takes_orders = signs.buying or signs.messenger_only
    marks = stocked + takes_orders + signs.platform + signs.cart
    is_catalogue = takes_orders and signs.copy_grade and signs.prose < 0.25
    return signs.prices + 2 * marks >= 3 or bool(is_catalogue)


@once_a_page
def is_shop_page(page: ParsedPage) -> bool:
    """The verdict on a single page, for a crawler that has to decide what to open next."""
    text = page.text[:_TEXT_READ].lower()
    buying = any(phrase in text for phrase in words().wording.buying)
    return not page.is_error and is_shop(page_signs(page) | Signals(buying=buying))


@once_a_page
def page_signs(page: ParsedPage) -> Signals:
    """What a page's prices, links and markup show, whatever its words say."""
    signs = price_signs(read_prices(page)) | link_signs(page.own_paths) | markup_signs(page)
    has_button = not signs.cart and "add-to-cart" in " ".join(page.elements.values("class"))
    return replace(signs, cart=True) if has_button else signs


def price_signs(prices: Sequence[Price]) -> Signals:
    struck = sum(price.struck for price in prices)
    return Signals(prices=len(prices), struck=struck and struck / len(prices))


def link_signs(own_paths: Sequence[str]) -> Signals:
    """From the paths of a site's links to itself."""
    product = frozenset(words().links.product)
    products = sum(not product.isdisjoint(said) for said in map(path_words, own_paths))
    carts = filter(is_cart_link, own_paths)
    return Signals(
        cart=any(products or not _may_be_a_topic(path) for path in carts), product_links=products
    )


def _may_be_a_topic(cart_path: str) -> bool:
    """Only links to goods tell /boutique/cart from /golf/cart."""
    below = _BELOW_A_WORD.fullmatch(cart_path.lower())
    return below is not None and not any(below[1] in some for some in _cart_words())


@once_a_page
def markup_signs(page: ParsedPage) -> Signals:
    declared = next(iter(page.meta("property", "og:type")), "").lower()
    data = "".join(page.json_ld)
    paragraphs = [len(one.text(strip=True)) for one in page.elements.nodes("p")[:_MOST_PARAGRAPHS]]
    return Signals(
        offer="product" in declared or '"Offer"' in data or '"AggregateOffer"' in data,
        article=declared in ("article", "blog") or bool(_ARTICLE.search(data)),
        prose=min(1, sum(n for n in paragraphs if n > _PARAGRAPH) / (len(page.text) + 1)),
    )


def is_cart_link(path: str) -> bool:
    """Does a part of this path or query name the cart or the checkout, and nothing else?

    A bag or a basket is as often among the goods, so it has to be the whole path.
    """
    cart, lone, beside = _cart_words()
    if cart.isdisjoint(said := path_words(path)) and lone.isdisjoint(said):
        return False
    path = _search_for().sub("", _FILE_ENDING.sub("", path))
    parts = [path_words(one) - beside for one in _PATH_PART.findall(path)]
    parts = [part for part in parts if part]
    return any(part <= cart for part in parts) or (len(parts) == 1 and parts[0] <= lone)


@lru_cache(maxsize=4096)
def path_words(path: str) -> frozenset[str]:
    return frozenset(_WORD.findall(path.lower()))


@cache
def _search_for() -> re.Pattern[str]:
    """What a link searches for, as in /?s=cart and /tag/cart."""
    names = any_word(words().links.searching)
    return re.compile(rf"(?i)(?<![^?&]){names}=[^&]*|/(?=\w\w){names}/[^/?]*")


@cache
def _cart_words() -> tuple[frozenset[str], frozenset[str], frozenset[str]]:
    links = words().links
    return frozenset(links.cart), frozenset(links.lone_cart), frozenset(links.beside_cart)
