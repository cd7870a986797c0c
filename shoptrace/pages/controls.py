"""The links and buttons of a page, by what a visitor reads on them."""

import re
from functools import cache
from urllib.parse import urljoin

from selectolax.lexbor import LexborNode

from shoptrace.basics.sequences import both_ends
from shoptrace.basics.text import unaccented
from shoptrace.pages.link_targets import CONTROLS, written_target
from shoptrace.pages.parsed import ParsedPage, once_a_page
from shoptrace.pages.words import Entries, any_of

_PLAIN_PATH = re.compile(r"/(?!/)[\w%/.-]*+(?:\?[\w%.=&/-]++)?")
_LONGEST_LABEL = 60
_MOST_LINKS = 3000


@cache
def label_pattern(stems: Entries) -> re.Pattern[str]:
    return re.compile(unaccented(any_of(stems)))


def label_of(control: LexborNode) -> str:
    """Its text, or else what stands for the text of an icon. A long text is no label."""
    text = " ".join(control.text(separator=" ").split())
    if len(text) < 2 or text.isdigit():
        named = (control.attrs.get(name) for name in ("aria-label", "alt", "title", "value"))
        picture = control.css_first("img[alt]")
        text = next(filter(None, named), "") or (picture and picture.attrs.get("alt")) or ""
    return unaccented(text) if len(text) <= _LONGEST_LABEL else ""


@once_a_page
def labelled_links(page: ParsedPage) -> list[tuple[str, str]]:
    """Each link as written, with its label. Those that stay on the page are left out."""
    nodes = both_ends(page.visible.css(CONTROLS), _MOST_LINKS)
    return [
        (href, label_of(node))
        for node in nodes
        if (href := written_target(node)) and (href[0] != "#" or href.startswith(("#/", "#!")))
    ]


def target_of(page: ParsedPage, href: str) -> str:
    """Where a browser would go, also within the page. Empty for what is no address."""
    if _PLAIN_PATH.fullmatch(href):  # most links, for which `urljoin` is slow
        return page.absolute(href)
    try:
        return urljoin(page.base, href)
    except ValueError:
        return ""
