"""The goods that a page offers, read from its structured data and its layout."""

from collections.abc import Iterable
from dataclasses import replace
from itertools import islice

from shoptrace.basics.text import without_surrogates
from shoptrace.pages.listings.cards import read_cards
from shoptrace.pages.listings.own_product import completed, own_product
from shoptrace.pages.listings.structured import declared_listings
from shoptrace.pages.listings.tags import PageTexts
from shoptrace.pages.parsed import ParsedPage, once_a_page
from shoptrace.records import Listing

MOST_LISTINGS = 200  # a page
_LONGEST_TITLE = 300
_LONGEST_URL = 2000


@once_a_page
def read_listings(page: ParsedPage, *, is_product_page: bool = False) -> list[Listing]:
    """One listing a URL. A product page's own product comes first, with the page's URL.

    A page that is known to be a product's has its own product even if it is sold out.
    """
    if page.is_error:
        return []
    texts, declared = PageTexts(page), declared_listings(page)
    cards = read_cards(page, texts.tags)
    own = own_product(page, texts, declared, cards, is_product_page)
    by_url = {one.url: one for one in declared}
    # The box with the page's own price looks like a card if it links to a size guide or a login.
    cards = [one for one in cards if one.is_repeated or not own or one.listing.price != own.price]
    others = [completed(card.listing, by_url.get(card.listing.url)) for card in cards]
    # A card may link to a variant of a product that is declared, and in cents at that.
    shown = {(one.title, one.url.partition("?")[0]) for one in others}
    others += [one for one in declared if one.price and (one.title, one.url) not in shown]
    others = [
        one for one in others if one.url != page.page.url and not (own and one.title == own.title)
    ]
    return list(islice(distinct_listings([own, *others] if own else others), MOST_LISTINGS))


def distinct_listings(listings: Iterable[Listing]) -> Iterable[Listing]:
    """The first for each URL, in a form that is fit to be stored."""
    found: dict[str, Listing] = {}
    for one in listings:
        if one.title and _is_web_address(one.url) and one.url not in found:
            found[one.url] = replace(
                one,
                title=without_surrogates(one.title[:_LONGEST_TITLE]),
                old_price=one.old_price if (one.old_price or 0) > (one.price or 0) else None,
                picture=one.picture if _is_web_address(one.picture) else "",
                maker=without_surrogates(one.maker[:_LONGEST_TITLE]),
            )
    return found.values()


def _is_web_address(url: str) -> bool:
    is_sound = len(url) <= _LONGEST_URL and url.isprintable()
    return is_sound and url.startswith(("https://", "http://"))
