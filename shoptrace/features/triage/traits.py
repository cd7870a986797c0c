"""How a site is built, as a few short hashes: the stuff of likeness to known fakes.

A single page name says little but the site's language (every German shop has an Impressum), so
links count only as pairs of neighbours in a menu, which the copies of one kit have in common.
"""

import re
from collections import Counter
from collections.abc import Iterable
from itertools import pairwise
from urllib.parse import unquote

from xxhash import xxh3_64_hexdigest

from shoptrace.basics.hosts import domain_of, owners_and_paths
from shoptrace.basics.text import mask_numbers
from shoptrace.features.views.stock import stock_names
from shoptrace.pages.parsed import ParsedCapture
from shoptrace.pages.platforms import is_core_file
from shoptrace.records import Trait, TraitKind

_MOST_OF_A_KIND = 16
_FOOTER = 17  # the last links to pages
_COMMONEST_FORMS = 6  # of links with their words and numbers blanked, such as /w-p-0.html
_HASH_LENGTH = 7
_PAGE_NAME = re.compile(r"/(?:[a-z]{2}/|pages/|policies/)?[^/?]{2,40}/?|/index\.php\?[^&]+")
_EXTENSION = re.compile(r"/(?:plugins|themes?|templates|modules)/[^/]+/")
_CLOUDFLARE = "/cdn-cgi/"
_WORDS = re.compile(r"[a-z%][a-z0-9%]{2,}(?:[-_][a-z0-9%]{3,})*(?<!html)(?<!php)")


class Urls:
    """A capture's URLs in lower case, parted into the site's own and those of others."""

    def __init__(self, parsed: ParsedCapture) -> None:
        own = domain_of(parsed.shop)
        links = list(owners_and_paths(parsed.links))
        resources = list(owners_and_paths(parsed.resources))
        self.own_links = [path for owner, path in links if owner == own]
        self.other_links = [(owner, path) for owner, path in links if owner != own]
        self.services = {owner for owner, _ in resources} - {own}
        resources = [pair for pair in resources if not _is_given(pair[1])]
        self.files = [path.partition("?")[0] for _, path in resources]
        self.own_files = [path.partition("?")[0] for owner, path in resources if owner == own]


def read_traits(urls: Urls) -> tuple[Trait, ...]:
    pages = [path.rstrip("/") for path in urls.own_links if _PAGE_NAME.fullmatch(path)]
    pairs = pairwise(list(dict.fromkeys(pages))[-_FOOTER:])
    runs = [" ".join(pair) for pair in pairs if not all(map(_is_stock, pair))]
    forms = Counter(mask_numbers(_WORDS.sub("w", path))[:40] for path in urls.own_links[-99:])
    scripts = [path.rpartition("/")[2] for path in urls.files if path.endswith(".js")]
    return (
        *_hashes(TraitKind.MENU, runs),
        *_hashes(TraitKind.LINK_FORM, (form for form, _ in forms.most_common(_COMMONEST_FORMS))),
        *_hashes(TraitKind.SCRIPT, scripts),
        *_hashes(TraitKind.FOLDER, map(_folder, urls.own_files)),
        *_hashes(TraitKind.HOST, urls.services),
    )


def _folder(path: str) -> str:
    """The plug-in or theme that a file belongs to, or else its folder."""
    extension = _EXTENSION.search(path)
    return extension[0] if extension else mask_numbers(path.rpartition("/")[0])


def _is_given(path: str) -> bool:
    """Did the file come with the platform or the CDN?"""
    return is_core_file(path) or _CLOUDFLARE in path


def _is_stock(path: str) -> bool:
    name = unquote(path.rpartition("/")[2]).partition(".")[0]
    return path.startswith("/index.php?") or name in stock_names()


def _hashes(kind: TraitKind, values: Iterable[str]) -> list[Trait]:
    """The lowest hashes, so that two sites with much in common keep the same ones."""
    hashes = {xxh3_64_hexdigest(value.encode(errors="replace")) for value in set(values)}
    return [Trait(kind, digest[-_HASH_LENGTH:]) for digest in sorted(hashes)[:_MOST_OF_A_KIND]]
