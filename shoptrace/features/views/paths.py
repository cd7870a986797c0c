"""The URLs that a shop loads and links to, as paths that its copies on other hosts share."""

import re
from collections.abc import Iterable, Sequence
from functools import cache
from itertools import pairwise
from urllib.parse import unquote
from zlib import crc32

from shoptrace.basics.file_types import FONTS, MEDIA, SCRIPTS_AND_STYLES
from shoptrace.basics.sequences import both_ends
from shoptrace.features.views.masking import MARK, Mask
from shoptrace.features.views.stock import stock_pages
from shoptrace.features.views.tokens import View
from shoptrace.pages.platforms import platforms
from shoptrace.pages.words import any_of, any_word, words

MOST_URLS = 2_000  # half from the top of the page and half from the bottom
_LONGEST_URL = 300
_FOOTER = 25  # links
_URL = re.compile(r"^https?://(?:www\.)?([^/?#\n]*)([^?#\n]*)\??([^#\n]*)", re.MULTILINE)
_CODE = SCRIPTS_AND_STYLES + FONTS
_PACKAGE = re.compile(r"/((?:plugins|themes?|modules|templates|extensions?|npm|libs)/[^/]+)/")
_FOLDER = re.compile(r"(?:/[^/]*(?=/)){0,2}")
_NUMBERED = re.compile(r"[^/]*\d[^/]*")
_NUMBERED_PAGE = re.compile(r"/.*/[1-9]\d+")  # a new installation already has the first few
_VERSION = re.compile(r"(?:^|&)(?:v|ver|version)=([^&]+)")
_LANGUAGE = re.compile(r"^/[a-z]{2}(?:[-_][a-z]{2})?(?=/|$)")


def path_views(
    resources: Sequence[str], links: Sequence[str], mask: Mask
) -> dict[View, dict[str, str]]:
    """Sort URLs by what they are, since tools differ on whether a feed is loaded or linked."""
    code: dict[str, str] = {}
    theme: dict[str, str] = {}
    catalogue: dict[str, str] = {}
    pages: dict[str, str] = {}
    menu: list[str] = []
    for urls in (resources, links):
        for host, path, query in _split(urls, mask):
            if path.endswith(MEDIA):
                catalogue[host + path] = file_family(host, path)
            elif path.endswith(_CODE) or (host and urls is resources):
                files = theme if _theme_folder().search(path) else code
                files[host + path] = family = file_family(host, path)
                if version := _VERSION.search(query):
                    files[f"{family} at version {version[1]}"] = family
            elif _is_product(page := host + _page(path, query)) and not host:
                catalogue[page] = "products"
            else:
                pages[page] = _link_family(page)
                if urls is links and not host:
                    menu.append(page)
    stock = stock_pages()
    footer = list(dict.fromkeys(reversed(menu)))[:_FOOTER]
    return {
        View.CODE: code,
        View.THEME: theme,
        View.INSTALLATION: _installation(pages, [*code, *theme]),
        View.CATALOGUE: catalogue,
        View.LINKS: {page: family for page, family in pages.items() if page not in stock},
        View.FOOTER: {
            f"{first} then {second}": ""
            for second, first in pairwise(footer)
            if first not in stock or second not in stock
        },
    }


def _installation(pages: Iterable[str], files: Iterable[str]) -> dict[str, str]:
    """A copied site keeps its pages' numbers and its files. Either alone may be chance."""
    numbered = sorted(filter(_NUMBERED_PAGE.fullmatch, pages))
    own = sorted(path for path in files if path.startswith("/"))
    if not (numbered and own):
        return {}
    checksum = crc32(" ".join([*numbered, *own]).encode(errors="replace"))
    return {f"{numbered[0]}, with the same scripts and styles ({checksum:x})": ""}


def _link_family(page: str) -> str:
    """Another site's host, or the section of the shop; a page at the top stands alone."""
    host, _, path = page.partition("/")
    section, below, _ = path.partition("/")
    return host or (f"/{section}" if below and section != "pages" else "")


def _split(urls: Sequence[str], mask: Mask) -> list[tuple[str, str, str]]:
    """Host, path and query of each web address; the host is empty if it is the shop's own."""
    urls = both_ends(urls, MOST_URLS)
    text = mask.in_code("\n".join([url[:_LONGEST_URL] for url in urls]).lower())
    text = _numbered_folder().sub(r"\g<1>0/", text)
    return [
        ("" if host.partition(":")[0].endswith(MARK) else host, path, query)
        for host, path, query in _URL.findall(text)
    ]


def file_family(host: str, path: str) -> str:
    """The plugin, theme or library that a file is part of, or else its host or folder."""
    if package := _PACKAGE.search(path):
        return package[1]
    folder = _FOLDER.match(path)
    return host or _NUMBERED.sub("0", f"{folder and folder[0]}/")


def _page(path: str, query: str) -> str:
    page = _LANGUAGE.sub("", unquote(path).lower() if "%" in path else path).rstrip("/") or "/"
    names = _page_query().findall(query) if query else None
    return f"{page}?{'&'.join(names)}" if names else page


def _is_product(page: str) -> bool:
    return page.count("-") > 3 or bool(_product_page().search(page))


@cache
def _product_page() -> re.Pattern[str]:
    folder = any_word([*words().links.product, "dp", "p"])
    return re.compile(rf"/{folder}/|\d{{4}}|product_?(?:id|info)")


@cache
def _theme_folder() -> re.Pattern[str]:
    """Themes are sold by the thousand, far too many for the table of legitimate shops to know."""
    return re.compile(any_of(f for one in platforms().values() for f in one.theme_folders))


@cache
def _numbered_folder() -> re.Pattern[str]:
    folder = any_word(f for one in platforms().values() for f in one.numbered_folders)
    return re.compile(rf"({folder})\d+/")


@cache
def _page_query() -> re.Pattern[str]:
    name = any_word(name for one in platforms().values() for name in one.page_parameters)
    return re.compile(rf"(?:^|&)((?:{name}|\w*id)=[\w/]{{1,30}})\b")
