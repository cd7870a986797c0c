"""All of `extract` with BeautifulSoup (lxml) and the simhash package.

Its rules are shoptrace's own, with every shortcut. The classes here only give Beautiful Soup's
objects the names that those rules call, so no node is wrapped. No page is parsed on trial.
"""

import re
from collections.abc import Collection, Iterator
from copy import copy
from operator import attrgetter
from typing import Any
from unittest.mock import patch

import soupsieve
from bs4 import BeautifulSoup, Tag
from bs4.element import NavigableString
from simhash import Simhash

from shoptrace.features.extract import extract
from shoptrace.features.views.dom import SIMHASH_BITS, shingle_hash
from shoptrace.records import Capture, Features

_PLAIN_SELECTOR = re.compile(r"(\w+)(?:\[(\w+)\])?")  # `find_all` is faster than a selector


def extract_with_soup(capture: Capture) -> Features:
    with (
        patch("shoptrace.pages.parsed.parse_html", _parse),
        patch("shoptrace.pages.parsed.safe_length", len),
        patch("shoptrace.features.extract.simhash", library_simhash),
    ):
        return extract(capture)


def library_simhash(shingles: Collection[str]) -> int | None:
    if not shingles:
        return None
    value: Any = Simhash(list(shingles), f=SIMHASH_BITS, hashfunc=shingle_hash).value
    return int(value)


class _Text(NavigableString):
    tag, is_element_node, is_text_node = "-text", False, True
    mem_id, text_content = property(id), property(str)


class _Element(Tag):
    is_element_node, is_text_node, text_content = True, False, None
    tag, attributes = property(attrgetter("name")), property(attrgetter("attrs"))
    mem_id = property(id)
    __hash__ = object.__hash__

    def text(self, separator: str = "", strip: bool = False) -> str:  # type: ignore[override]
        texts = (node for node in self.descendants if isinstance(node, _Text))
        return separator.join(map(str.strip, texts) if strip else texts)  # `get_text` drops blanks

    def css(self, selector: str) -> list[Tag]:  # type: ignore[override]
        return self._select(selector, limit=None)

    def css_first(self, selector: str) -> Tag | None:
        return next(iter(self._select(selector, limit=1)), None)

    css_matches = css_first

    def _select(self, selector: str, limit: int | None) -> list[Tag]:
        """The element itself may be among the matches."""
        if plain := _PLAIN_SELECTOR.fullmatch(selector):
            name, attribute = plain.groups()
            below = self.find_all(name, limit=None if attribute else limit)
            named = [self, *below] if self.name == name else below
            return [one for one in named if not attribute or attribute in one.attrs]
        compiled = soupsieve.compile(selector)
        return [self] * compiled.match(self) + compiled.select(self, limit or 0)

    def traverse(self, include_text: bool = False, skip_empty: bool = False) -> Iterator[Any]:
        yield self
        for node in self.descendants:
            if isinstance(node, _Text):
                if include_text and (not skip_empty or node.strip(" \t\n\f\r")):
                    yield node
            elif isinstance(node, _Element):
                yield node


class _Soup(_Element, BeautifulSoup):
    is_element_node = False

    def iter(self) -> Iterator[Any]:
        return (node for node in self.children if isinstance(node, _Element))


class _Tree:
    def __init__(self, root: Any, raw_html: bytes) -> None:
        self.root, self.body, self.raw_html = root, root.body, raw_html
        self.css, self.css_first, self.merge_text_nodes = root.css, root.css_first, root.smooth

    def clone(self) -> "_Tree":
        return _Tree(copy(self.root), self.raw_html)

    def strip_tags(self, names: list[str]) -> None:
        for element in self.root.find_all(names):
            element.extract()

    def unwrap_tags(self, names: list[str]) -> None:
        for element in self.root.find_all(names):
            element.unwrap()


def _parse(html: bytes) -> _Tree:
    classes: dict[Any, Any] = {Tag: _Element, NavigableString: _Text}
    options: dict[str, Any] = {"multi_valued_attributes": None, "string_containers": {}}
    soup = _Soup(html.decode() or "<html>", "lxml", element_classes=classes, **options)
    for template in soup.find_all("template"):
        template.clear()  # a browser keeps its content out of the page
    return _Tree(soup.html, html)
