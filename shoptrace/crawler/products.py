"""Chooses the listings that show what a suspect sells."""

import re
from collections.abc import Iterable, Iterator, Sequence

from shoptrace.basics.hosts import is_home, page_of, site_of
from shoptrace.basics.sequences import round_robin
from shoptrace.crawler.cart_gate import acts
from shoptrace.crawler.client import Client
from shoptrace.pages.brands import brands_in, brands_of_link, brands_of_listing
from shoptrace.pages.cart import is_buying_label
from shoptrace.pages.controls import labelled_links, target_of
from shoptrace.pages.listings import read_listings
from shoptrace.pages.parsed import ParsedPage
from shoptrace.pages.selling import is_cart_link, path_words
from shoptrace.pages.words import words
from shoptrace.records import Brand, Listing

_PER_BRAND = 3
_SECTIONS_PER_BRAND = 2
_MOST_SECTIONS = 12
_MOST_DEPARTMENTS = 3
_CATALOGUE = re.compile(
    r"shop|store|products|catalog|collection|categor|cpath=|-c-\d", re.IGNORECASE
)


class ListingFinder:
    """Reads the pages at hand, and fetches a brand's section only if they show too few goods."""

    def __init__(
        self, client: Client, pages: Sequence[ParsedPage], brands: Sequence[Brand]
    ) -> None:
        self._client = client
        self._brands = brands
        self._home = pages[-1]
        self._site = site_of(self._home.page.url)
        self._listings: dict[str, Listing] = {}
        self._offers: dict[Brand, list[Listing]] = {}
        self._fetched = {page.page.url for page in pages}
        self._links = {url: label for page in pages for url, label in self._links_of(page)}
        self._departments = [url for url in self._links if _is_catalogue(url)]
        self._browsed = 0
        for page in pages:
            self._read(page)

    async def of_brands(self) -> list[Listing]:
        """Up to three of each brand: every brand's first, then every brand's second, and so on."""
        sections: dict[Brand, list[str]] = {}
        for url, label in self._links.items():
            for brand in brands_of_link(url, label, self._brands):
                sections.setdefault(brand, []).append(url)
        for brand, urls in sections.items():
            for url in [url for url in urls if url not in self._listings][:_SECTIONS_PER_BRAND]:
                if len(self._offers.get(brand, ())) < _PER_BRAND:
                    await self._fetch(url, brand)
        await self.finds_goods()
        # A shop that is named after a brand need not repeat the name on its goods.
        for brand in brands_in(self._site, "", self._brands):
            self._offers.setdefault(brand, self._unbranded(self._listings.values()))
        rounds = round_robin(offers[:_PER_BRAND] for offers in self._offers.values())
        return list({one.url: one for one in rounds}.values())

    def of_any_brand(self) -> list[str]:
        """The addresses of other goods, to have something to put in the cart."""
        product = frozenset(words().links.product)
        linked = (url for url in self._links if product & path_words(page_of(url)))
        return list(dict.fromkeys([*self._listings, *linked]))

    async def finds_goods(self) -> bool:
        """If none are known yet, look in the catalogue. Its first page may only list its parts."""
        while not self._listings and self._departments and self._browsed < _MOST_DEPARTMENTS:
            if (url := self._departments.pop(0)) not in self._fetched:
                self._browsed += 1
                page = await self._fetch(url)
                links = self._links_of(page) if page else ()
                self._departments[:0] = [
                    url for url, _ in links if url not in self._links and _is_catalogue(url)
                ]
        return bool(self._listings)

    async def _fetch(self, url: str, section_of: Brand | None = None) -> ParsedPage | None:
        if url in self._fetched or len(self._fetched) > _MOST_SECTIONS:
            return None
        self._fetched.add(url)
        page = (await self._client.fetch(url, self._home.page.url)).parsed
        if page and page.scripts and not page.is_error and not read_listings(page):
            load = await self._client.render(url, self._home.page.url, pictures=False, follow=False)
            page = load.parsed
        if page and not page.is_error and not is_home(page.page.url):
            found = self._read(page)
            if section_of and section_of not in self._offers:
                self._offers[section_of] = self._unbranded(found)
        return page

    def _links_of(self, page: ParsedPage) -> Iterator[tuple[str, str]]:
        for href, label in labelled_links(page):
            if self._is_page(url := target_of(page, href)) and not is_buying_label(label):
                yield url, label

    def _read(self, page: ParsedPage) -> list[Listing]:
        found = [listing for listing in read_listings(page) if self._is_page(listing.url)]
        for listing in found:
            if self._listings.setdefault(listing.url, listing) is listing:
                for brand in brands_of_listing(listing, self._brands, expected=self._brands):
                    self._offers.setdefault(brand, []).append(listing)
        return found

    def _unbranded(self, listings: Iterable[Listing]) -> list[Listing]:
        return [one for one in listings if not brands_of_listing(one, self._brands)]

    def _is_page(self, url: str) -> bool:
        return site_of(url) == self._site and not acts(url)


def _is_catalogue(url: str) -> bool:
    return bool(_CATALOGUE.search(page_of(url))) and not is_cart_link(url)
