"""Is a page a part of the site on which it stands, or was it planted there?

A shop's pages share their stylesheets, menus or name, and its home page leads to its goods. An
intruder's page brings its own, and the home page goes on about something else.
"""

import re
from dataclasses import replace
from posixpath import dirname

from shoptrace.basics.file_types import MEDIA, SCRIPTS_AND_STYLES
from shoptrace.basics.hosts import (
    is_home,
    owner_of,
    owners_and_paths,
    page_of,
)
from shoptrace.pages.parsed import ParsedCapture, ParsedPage
from shoptrace.pages.selling import is_shop_page, link_signs
from shoptrace.pages.state import has_content, is_live
from shoptrace.records import Capture, Lookups, PageKind, Placement

_FEWEST_SHARED = 3  # links or lines; any two sites may both have /cart and /contact
_FEWEST_CLASSES = 10
_SHARED_PART = 0.3  # of the shorter list
_SITE_OF_ITS_OWN = 1000  # characters that the page does not have
# The same on every site of their software or their content delivery network.
_STOCK_ASSET = re.compile(r"jquery|bootstrap|icon|/(?:wp-includes|cdn-cgi|shopifycloud)/")
# Of the 1,632 shops of `shop-links`, eight or more keep files there, and at most two link to pages.
_FILE_FOLDER = re.compile(
    r"/(?:wp-(?:admin|content|includes)|assets|cdn|images?|img|includes|js|modules|product_images"
    r"|skin|static|themes)/"
)
_WORD = re.compile(r"\w{4,}")


def placement_of(parsed: ParsedCapture) -> Placement:
    """What the crawler or a dataset says, or else what the pages show."""
    if parsed.capture.placement:
        return parsed.capture.placement
    home, result = (parsed.pages.get(kind) for kind in (PageKind.HOME, PageKind.RESULT))
    if home and result:
        return place(result, home)
    alone = home or result
    if alone and _FILE_FOLDER.match(page_of(alone.page.url).lower()):
        return place(alone, None)
    return Placement.UNKNOWN


def place(page: ParsedPage, home: ParsedPage | None) -> Placement:
    """`home` is None if the site has no home page to show."""
    if is_home(page.page.url) or not has_content(page) or not is_live(page):
        return Placement.UNKNOWN
    if home is None or home.is_error or not is_live(home):
        return Placement.HOMELESS
    alike = _is_built_alike(page, home)
    if is_shop_page(home):
        if alike or _links_to(home, page):
            return Placement.OWN
        return Placement.PLANTED if is_shop_page(page) else Placement.UNKNOWN
    signs = link_signs(home.own_paths)
    leads_to_goods = signs.cart or signs.product_links >= _FEWEST_SHARED
    ties = alike + leads_to_goods + _links_to(home, page) + _has_subject_of(home, page)
    if sum(map(len, home.lines - page.lines)) < _SITE_OF_ITS_OWN:
        return Placement.OWN if ties or signs.product_links else Placement.HOMELESS
    # One tie is not enough: an intruder may borrow the site's theme, or hide a link in it.
    return Placement.OWN if ties > 1 else Placement.PLANTED


def planted_part(capture: Capture, placement: Placement) -> Capture:
    """The capture without what is the victim's: its pages, what they load, and its look-ups."""
    bare = replace(capture, placement=placement, lookups=Lookups(), ips=())
    if not placement.is_apart or PageKind.RESULT not in capture.pages:  # all pages are the shop's
        return bare
    pages = {PageKind.RESULT: capture.pages[PageKind.RESULT]}
    bare = replace(bare, products=(), page_screenshots={}, assets=())
    return replace(bare, pages=pages, screenshot=None, header_strip=None, resources=())


def own_pages(parsed: ParsedCapture, placement: Placement) -> ParsedCapture:
    """What is to be read of a capture: all of it, or only the planted page."""
    if not placement.is_apart:
        return parsed
    return ParsedCapture(planted_part(parsed.capture, placement), parsed.pages.values())


def _is_built_alike(page: ParsedPage, home: ParsedPage) -> bool:
    return (
        not _assets(page).isdisjoint(_assets(home))
        or _overlap({*page.own_paths}, {*home.own_paths})
        or _overlap(_sentences(page), _sentences(home))
        or _overlap(page.elements.classes(), home.elements.classes(), _FEWEST_CLASSES)
        or not _site_names(page).isdisjoint(_site_names(home))
    )


def _overlap(one: set[str], other: set[str], fewest: int = _FEWEST_SHARED) -> bool:
    return len(one & other) >= max(fewest, _SHARED_PART * min(len(one), len(other)))


def _assets(page: ParsedPage) -> set[tuple[str, str]]:
    """Its own files. Of those on other hosts only the pictures, since code there is a vendor's."""
    owner = owner_of(page.page.url)
    files = ((at, path.partition("?")[0]) for at, path in owners_and_paths(page.resources))
    return {
        (at, path)
        for at, path in files
        if path.endswith(MEDIA) or (at == owner and path.endswith(SCRIPTS_AND_STYLES))
        if not _STOCK_ASSET.search(path)
    }


def _sentences(page: ParsedPage) -> set[str]:
    """Prices and buttons are the same in every shop."""
    return {line for line in page.lines if len(line) >= 20}


def _site_names(page: ParsedPage) -> set[str]:
    """The parts of its title. An intruder's script may well print the host there."""
    owner = owner_of(page.page.url)
    parts = (part.casefold().strip() for part in page.title_parts)
    return {part for part in parts if len(part) > len("shop") and owner not in part}


def _links_to(home: ParsedPage, page: ParsedPage) -> bool:
    """To the page itself, or to the folder that it is in."""
    path = page_of(page.page.url).lower().removesuffix("?")
    folder = dirname(path.partition("?")[0].rstrip("/"))
    wanted = {path.rstrip("/"), folder} - {"/"}
    return any(link.rstrip("/") in wanted for link in home.own_paths)


def _has_subject_of(home: ParsedPage, page: ParsedPage) -> bool:
    """A page's title starts with what it sells."""
    first = _WORD.search(page.title.casefold())
    return bool(first and first[0] in _WORD.findall(home.title.casefold()))
