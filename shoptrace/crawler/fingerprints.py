"""Telling whether a site has changed, from its pages as served.

A fingerprint has an exact part: the address, status, title, identifiers and code of each page.
The markup and the text outside product listings are only sketched, and may drift a little.
"""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Self

from selectolax.lexbor import LexborHTMLParser, LexborNode
from xxhash import xxh3_64_hexdigest, xxh32_hexdigest

from shoptrace.features.identifiers.reading import find_identifiers
from shoptrace.pages.parsed import ParsedCapture, ParsedPage, text_of
from shoptrace.pages.prices import shows_price
from shoptrace.records import Persona

_VERSION = "2"
_OF_SUSPECT = "suspect"
_SKETCH_SIZE = 48
_LEAST_LIKENESS = 0.8
_LONGEST_CARD = 500
_LONGEST_FIGURE = 40
_DEEPEST_CARD = 8
_STRING = re.compile(r""""(?:[^"\\\n]|\\.)*+"?|'(?:[^'\\\n]|\\.)*+'?""")
_CODE_WORD = re.compile(r"\b[A-Za-z_]{3,}+\b")
_HOST = re.compile(r"//([\w.-]++)")
_WORD = re.compile(r"[\w+=-]++")
_DIGIT = re.compile(r"\d")


@dataclass(frozen=True, slots=True)
class Fingerprint:
    """Also says how to get the pages again: by which scheme, as whom, with or without browser."""

    scheme: str
    persona: Persona
    needs_browser: bool
    with_home: bool
    digest: str
    sketches: tuple[frozenset[str], ...]
    of_suspect: bool = False  # the capture has the pages that only suspects are asked for

    def __str__(self) -> str:
        way = (self.scheme, self.persona, int(self.needs_browser), int(self.with_home))
        sketches = (",".join(sorted(sketch)) for sketch in self.sketches)
        marks = [_OF_SUSPECT] if self.of_suspect else []
        return " ".join(map(str, (_VERSION, *way, self.digest, *sketches, *marks)))

    @classmethod
    def parse(cls, text: str) -> Self | None:
        """None for anything that this version did not write: the site then counts as changed."""
        rest = text.removesuffix(f" {_OF_SUSPECT}")
        match rest.split(" "):
            case [version, "http" | "https" as scheme, persona, browser, home, digest, *parts]:
                if version == _VERSION and persona in list(Persona):
                    way = scheme, Persona(persona), browser == "1", home == "1"
                    sketches = tuple(frozenset(one.split(",")) - {""} for one in parts)
                    return cls(*way, digest, sketches, of_suspect=rest != text)
        return None

    def matches(self, digest: str, sketches: Sequence[frozenset[str]]) -> bool:
        return digest == self.digest and all(
            _likeness(old, new) >= _LEAST_LIKENESS
            for old, new in zip(self.sketches, sketches, strict=False)
        )


def summarise(served: Sequence[ParsedPage]) -> tuple[str, tuple[frozenset[str], ...]]:
    """The digest and the sketches of pages as served."""
    exact: set[str] = set()
    markup: set[str] = set()
    text: set[str] = set()
    for parsed in served:
        exact.update(_essentials(parsed))
        frame = _without_listings(parsed)
        for node in frame.css("*"):
            markup.update(f"{node.tag}.{name}" for name in (node.attrs.get("class") or "-").split())
        frame.strip_tags(["a"])  # side boxes and footers link to goods that are drawn at random
        text.update(line for line in text_of(frame).split("\n") if line and not _DIGIT.search(line))
    digest = xxh3_64_hexdigest("\n".join(sorted(exact)).encode(errors="replace"))
    return digest, (_sketch(markup), _sketch(text))


def _essentials(parsed: ParsedPage) -> Iterable[str]:
    for identifier in find_identifiers(ParsedCapture.of_page(parsed)):
        yield f"{identifier.kind} {identifier.value}"
    site, _, path = parsed.page.url.partition("?")[0].partition("//")[2].partition("/")
    yield f"{site} {_masked(path)} {parsed.page.status}"
    for node in parsed.visible.css("title"):
        yield _masked(node.text())
    for node in parsed.visible.css("iframe, frame, meta[http-equiv]"):
        yield from _HOST.findall(node.attrs.get("src") or node.attrs.get("content") or "")
    for source, code in parsed.scripts:
        if source:
            yield from _HOST.findall(source)[:1]
            yield _masked(source.partition("?")[0])
        else:
            # Nonces, times and products are data, in strings and numbers; a redirect is code.
            yield from _CODE_WORD.findall(_STRING.sub(" ", code))
            yield from _HOST.findall(code) if "location" in code else ()


def _without_listings(parsed: ParsedPage) -> LexborHTMLParser:
    """Drop figures, and cards: siblings that each hold a picture or a price, and little text."""
    tree = parsed.visible.clone()
    texts = list(tree.body.traverse(include_text=True)) if tree.body else []
    numbers = [node for node in texts if _DIGIT.search(node.text_content or "")]
    seeds = tree.css("img") + [node for node in numbers if shows_price(node.text_content or "")]
    holders: dict[int, LexborNode] = {}
    for node in seeds:
        for _ in range(_DEEPEST_CARD):
            if not (parent := node.parent) or parent.tag == "html" or node.mem_id in holders:
                break
            holders[node.mem_id], node = node, parent

    def family(node: LexborNode) -> tuple[int, str | None]:
        return (node.parent.mem_id if node.parent else 0, node.tag)

    sizes = Counter(map(family, holders.values()))
    repeated = [node for node in holders.values() if sizes[family(node)] > 1]
    cards = [node for node in repeated if len(node.text(strip=True)) <= _LONGEST_CARD]
    # A side box shows a lone product, whose price has other markup when it is reduced.
    tags = {node.parent.mem_id: node.parent for node in numbers if node.parent}.values()
    cards += [one for one in tags if one.tag != "body" and len(one.text()) <= _LONGEST_FIGURE]
    for card in {node.mem_id: node for node in cards}.values():
        card.decompose(recursive=False)
    return tree


def _masked(text: str) -> str:
    """Without the words that hold a digit: times, counts, versions and tokens."""
    return _WORD.sub(lambda word: "0" if _DIGIT.search(word[0]) else word[0], text)


def _sketch(tokens: Iterable[str]) -> frozenset[str]:
    """The smallest hashes of a set, from which its likeness to another can be estimated."""
    hashes = {xxh32_hexdigest(_masked(token).encode(errors="replace"))[:6] for token in tokens}
    return frozenset(sorted(hashes)[:_SKETCH_SIZE])


def _likeness(one: frozenset[str], other: frozenset[str]) -> float:
    sample = sorted(one | other)[:_SKETCH_SIZE]
    return sum(value in one and value in other for value in sample) / len(sample) if sample else 1
