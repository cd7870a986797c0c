"""The views of a shop, in readable form. A view that a capture lacks is left out."""

import re
from collections.abc import Iterable

from shoptrace.basics.text import mask_numbers
from shoptrace.features.views.dom import markup_names, shingles_of
from shoptrace.features.views.header import Image, colours, header_of
from shoptrace.features.views.masking import Mask
from shoptrace.features.views.paths import path_views
from shoptrace.features.views.sentences import sentences
from shoptrace.features.views.software import name_software
from shoptrace.features.views.tokens import Items, View
from shoptrace.pages.parsed import ParsedCapture
from shoptrace.pages.planted import own_pages, placement_of
from shoptrace.pages.platforms import detect_platform, is_hosted
from shoptrace.records import Capture, PageKind

_POLICIES = {View.PRIVACY: PageKind.PRIVACY, View.SHIPPING: PageKind.SHIPPING}
_SHORTEST_CLAUSE = 30  # bytes: about six words, or ten Chinese characters
_FEWEST_CLAUSES = 2  # a policy with fewer is a platform's stub
_MARKUP = re.compile(r"^([.#][^a-z\n]*([a-z]*).*)", re.MULTILINE)


def capture_views(capture: Capture) -> dict[View, Items]:
    whole = ParsedCapture(capture)
    parsed = own_pages(whole, placement_of(whole))
    return read_views(parsed, header_of(parsed.capture)[0], detect_platform(parsed))


def read_views(parsed: ParsedCapture, top: Image | None, platform: str) -> dict[View, Items]:
    mask = Mask(parsed)
    software = name_software(parsed, platform, mask)
    views: dict[View, Items] = {
        **path_views(parsed.resources, parsed.links, mask),
        # Lists of URLs teach the table nothing of a software's markup, so they count apart.
        View.SOFTWARE: {software: "pages" if parsed.home else "URLs"} if software else {},
        View.HEADER: {} if top is None else colours(top),
    }
    on_home = sentences(parsed.home.text, mask) if parsed.home else []
    if parsed.home:
        views[View.TAGS] = dict.fromkeys(shingles_of(parsed.home.elements.tags), "")
        names = markup_names(parsed.home.elements)
        markup = markup_items(mask.in_code("\n".join(names).lower()))
        if views[View.THEME] or is_hosted(platform):
            views[View.THEME] = {**views[View.THEME], **markup}
        else:
            views[View.MARKUP] = markup
        views[View.TEXT] = text_items(on_home)
    for view, kind in _POLICIES.items():
        if page := parsed.pages.get(kind):
            views[view] = dict.fromkeys(_clauses(sentences(page.text, mask), set(on_home)), "")
    return {view: items for view, items in views.items() if items}


def markup_items(names: str) -> Items:
    """Names, one a line, with their numbers masked. A name's family is its first word."""
    return dict(_MARKUP.findall(mask_numbers(names)))


def text_items(lines: Iterable[str]) -> Items:
    """Buttons, prices and the names of products are one family; a sentence stands alone."""
    return {line: "" if _is_clause(line) else "labels" for line in lines}


def _clauses(on_page: list[str], on_home: set[str]) -> list[str]:
    """A policy's own sentences, without the menus and footer around them."""
    clauses = [s for s in on_page if _is_clause(s) and s not in on_home]
    return clauses if len(clauses) >= _FEWEST_CLAUSES else []


def _is_clause(sentence: str) -> bool:
    return len(sentence.encode("utf-8", "replace")) >= _SHORTEST_CLAUSE
