"""A page, parsed once, with the parts that several features read."""

import re
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from copy import copy
from dataclasses import replace
from functools import cached_property, wraps
from typing import Any, Concatenate, ParamSpec, TypeVar, cast
from urllib.parse import urljoin, urlsplit

from selectolax.lexbor import LexborHTMLParser

from shoptrace.basics.hosts import owner_domain, owners_and_paths, shop_name, site_of
from shoptrace.basics.text import to_utf8
from shoptrace.pages.elements import Elements
from shoptrace.pages.limits import safe_length
from shoptrace.pages.link_targets import OTHER_CONTROLS, written_target
from shoptrace.pages.trial_parser import parse_html
from shoptrace.records import MAIN_PAGES, Capture, Page, PageKind

P = ParamSpec("P")
T = TypeVar("T")

_INVISIBLE = ["script", "style", "noscript", "template", "svg"]
_FRAMES = ("iframe", "frame", "embed")
_PLAIN_PATH = re.compile(r"(?:[\w%-]+/)*[\w%-][\w%.-]*(?:\?[\w%.=&/-]+)?")
_ORIGIN = re.compile(r"(https?:)//[\w.:-]+(?=[/?#]|$)")


class ParsedPage:
    """The markup is parsed when it is first needed, and only as far as the limits allow."""

    def __init__(self, page: Page) -> None:
        self.page = page
        self.answers: dict[object, Any] = {}  # of `once_a_page`

    def with_forms(self, *, rendered: bytes | None, raw: bytes | None) -> "ParsedPage":
        """The same page with other forms. The parse is kept if the markup to read is the same."""
        page = replace(self.page, rendered=rendered, raw=raw)
        if page.html != self.page.html:
            return ParsedPage(page)
        same = copy(self)
        same.page = page
        return same

    @cached_property
    def _markup(self) -> tuple[bytes, bool]:
        whole = to_utf8(self.page.html, self.page.charset)
        length = safe_length(whole)
        return whole[:length], length < len(whole)

    @property
    def is_cut(self) -> bool:
        return self._markup[1]

    @property
    def is_error(self) -> bool:
        return (self.page.status or 200) >= 400

    @cached_property
    def tree(self) -> LexborHTMLParser:
        tree = parse_html(self._markup[0])
        # The parser cannot copy a tree whose doctype has a system ID but no public one.
        top = tree.root.parent if tree.root else None
        for node in list(top.iter()) if top else ():
            if node.tag == "-doctype":
                node.decompose()
        return tree

    @cached_property
    def visible(self) -> LexborHTMLParser:
        """The tree without scripts, styles and the like."""
        visible = self.tree.clone()
        visible.strip_tags(_INVISIBLE)
        return visible

    @cached_property
    def elements(self) -> Elements:
        return Elements(self.tree)

    def meta(self, attribute: str, name: str) -> list[str]:
        """The content of each `<meta>` that has this name, whatever its case."""
        named = (one for one in self.meta_tags if (one.get(attribute) or "").lower() == name)
        return [one.get("content") or "" for one in named]

    @cached_property
    def meta_tags(self) -> list[dict[str, str | None]]:
        return [node.attributes for node in self.elements.nodes("meta")]

    @cached_property
    def json_ld(self) -> list[str]:
        """The text of each script with structured data."""
        scripts = self.elements.nodes("script")
        return [one.text() for one in scripts if "ld+json" in (one.attrs.get("type") or "").lower()]

    @cached_property
    def html(self) -> str:
        return self._markup[0].decode(errors="ignore")  # a cut may fall inside a character

    @cached_property
    def title(self) -> str:
        node = self.tree.css_first("title")
        return " ".join(node.text().split())[:300] if node else ""

    @property
    def language(self) -> str:
        """The tag that it declares, such as de-AT."""
        return (self.tree.root and self.tree.root.attrs.get("lang")) or ""

    @property
    def title_parts(self) -> list[str]:
        return re.split(" [-–—·»] |[|:]", self.title)

    @cached_property
    def text(self) -> str:
        """What a visitor can read, one text node a line."""
        return text_of(self.visible)

    @cached_property
    def lines(self) -> frozenset[str]:
        return frozenset(self.text.split("\n")) - {""}

    @cached_property
    def scripts(self) -> list[tuple[str, str]]:
        """The `src` and the code of each script."""
        return [(one.attrs.get("src") or "", one.text()) for one in self.elements.nodes("script")]

    @cached_property
    def links(self) -> list[str]:
        """The distinct targets of links, absolute; `mailto:` and `tel:` too."""
        others = (self.absolute(written_target(node)) for node in self.tree.css(OTHER_CONTROLS))
        plain = self._urls(self.elements.values("href", "a"))
        return list(dict.fromkeys([*plain, *filter(None, others)]))

    @cached_property
    def owner(self) -> str:
        return owner_domain(urlsplit(self.page.url).hostname or "")

    @cached_property
    def own_paths(self) -> list[str]:
        """Where its links and forms lead within its owner's site: paths with their queries."""
        targets = owners_and_paths(self.links + self._urls(self.elements.values("action", "form")))
        return [path for domain, path in targets if domain == self.owner]

    @cached_property
    def resources(self) -> list[str]:
        """The distinct URLs that the markup loads."""
        values = self.elements.values
        return self._urls(values("src")) + self._urls(values("href", "link"))

    @cached_property
    def frames(self) -> list[str]:
        """The distinct URLs that it embeds as documents."""
        if not self.elements.has_any(*_FRAMES):
            return []
        # Frames in <noscript>, such as Tag Manager's, are never loaded by a browser with scripts.
        nodes = self.tree.css(f"[src]:is({','.join(_FRAMES)}):not(noscript *)")
        return self._urls(node.attrs.get("src") or "" for node in nodes)

    @cached_property
    def base(self) -> str:
        """What relative addresses start from: its own, unless a `<base>` names another."""
        named = self.elements.values("href", "base")
        with suppress(ValueError):
            if named and site_of(url := urljoin(self.page.url, named[0].strip())):
                return url
        return self.page.url

    @cached_property
    def _origin(self) -> re.Match[str] | None:
        return _ORIGIN.match(self.base)

    @cached_property
    def _folder(self) -> str:
        return urljoin(self.base, "x")[:-1]

    def _urls(self, values: Iterable[str]) -> list[str]:
        urls = map(self.absolute, map(str.strip, dict.fromkeys(values)))
        return list(filter(None, dict.fromkeys(urls)))

    def absolute(self, value: str) -> str:
        """Empty for what is no address. The usual forms skip `urljoin`, which is slow."""
        if not value or value.startswith(("data:", "#", "javascript:")):
            return ""
        if value.startswith(("https://", "http://")) and "[" not in value:
            return value
        if value[0] == "/" and self._origin and "/." not in value and "[" not in value:
            return self._origin[1 if value.startswith("//") else 0] + value
        if self._origin and _PLAIN_PATH.fullmatch(value):
            return self._folder + value
        try:
            return urljoin(self.base, value)
        except ValueError:
            return ""  # a browser could not follow it either


def once_a_page(
    read: Callable[Concatenate[ParsedPage, P], T],
) -> Callable[Concatenate[ParsedPage, P], T]:
    """Keep the answer with the parse. No caller may alter it."""

    @wraps(read)
    def remembering(page: ParsedPage, /, *arguments: P.args, **named: P.kwargs) -> T:
        question = (read, arguments, *named.items())
        if question not in page.answers:
            page.answers[question] = read(page, *arguments, **named)
        return cast("T", page.answers[question])

    return remembering


def text_of(tree: LexborHTMLParser) -> str:
    return tree.body.text(separator="\n", strip=True) if tree.body else ""


class ParsedCapture:
    """A capture with its pages parsed. Some captures have no pages, only URLs and prices."""

    def __init__(self, capture: Capture, already_parsed: Iterable[ParsedPage] = ()) -> None:
        known = {id(parsed.page): parsed for parsed in already_parsed}
        self.capture = capture
        self.shop = shop_name(capture.url)
        self.pages: Mapping[PageKind, ParsedPage] = {
            kind: known.get(id(page)) or ParsedPage(page) for kind, page in capture.pages.items()
        }
        self.products = [
            known.get(id(one.page)) or ParsedPage(one.page) for one in capture.products
        ]
        self.home = next((self.pages[kind] for kind in MAIN_PAGES if kind in self.pages), None)

    @classmethod
    def of_page(cls, home: ParsedPage, ips: tuple[str, ...] = ()) -> "ParsedCapture":
        return cls(Capture(home.page.url, pages={PageKind.HOME: home.page}, ips=ips), [home])

    @cached_property
    def resources(self) -> list[str]:
        """The URLs that were loaded, and those that the home page's markup names."""
        in_markup = self.home.resources if self.home else []
        return list(dict.fromkeys([*self.capture.resources, *in_markup]))

    @cached_property
    def links(self) -> list[str]:
        return list(dict.fromkeys([*self.capture.links, *(self.home.links if self.home else [])]))
