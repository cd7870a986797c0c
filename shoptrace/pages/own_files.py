"""The files that a shop made itself, as opposed to those that came with its software."""

import re
from collections.abc import Iterable
from urllib.parse import urlsplit

from shoptrace.basics.hosts import site_of
from shoptrace.pages.controls import target_of
from shoptrace.pages.parsed import ParsedPage
from shoptrace.pages.platforms import is_core_file

_MOST_SCRIPTS = 4
_MOST_PICTURES = 4
_PACKAGED = re.compile(
    r"(?i)/(?:plugins?|modules?|vendors?|libs?|node_modules|bundles?|chunks|cdn-cgi|_next|_nuxt)/"
    r"|jquery|bootstrap|popper|swiper|slick|modernizr|polyfill|lazy|vendor|runtime|[\d.]{5}\.js"
    r"|\.min\.js"
)


def icon_url(home: ParsedPage) -> str:
    link = home.tree.css_first('link[rel~="icon" i][href]')
    url = target_of(home, (link and link.attrs.get("href")) or "/favicon.ico")
    return url if site_of(url) else ""


def is_packaged(url: str) -> bool:
    """Does its address show that a file is a platform's, a plug-in's or a library's?"""
    path = urlsplit(url).path
    return is_core_file(path) or bool(_PACKAGED.search(path))


def own_script_urls(pages: Iterable[ParsedPage], site: str) -> list[str]:
    """A few, those of the earlier pages first."""
    urls = (target_of(page, src) for page in pages for src, _ in page.scripts[:100] if src)
    own = [url for url in dict.fromkeys(urls) if site_of(url) == site and not is_packaged(url)]
    return own[:_MOST_SCRIPTS]


def own_picture_urls(page: ParsedPage, home: ParsedPage) -> list[str]:
    """The pictures of a page that are no part of the frame which every page has."""

    def sources(one: ParsedPage) -> list[str]:
        return [target_of(one, src) for src in one.elements.values("src", "img")[:200]]

    common = set(sources(home))
    own = [url for url in dict.fromkeys(sources(page)) if url not in common and site_of(url)]
    return [url for url in own if "captcha" not in url.lower()][:_MOST_PICTURES]
