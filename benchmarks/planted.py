"""How often a page is taken for planted: on its own site, and on a stranger's.

    python -m benchmarks.planted DATA

DATA holds the dataset folders `storefronts` and `other-sites`. Pages are put on one host in pairs.
"""

import random
import sys
from collections.abc import Iterable
from itertools import permutations
from pathlib import Path

from benchmarks.real_sites import read_captures
from shoptrace.basics.hosts import owner_domain, shop_name
from shoptrace.pages.parsed import ParsedPage
from shoptrace.pages.planted import place
from shoptrace.pages.selling import is_shop_page
from shoptrace.records import Page, PageKind
from shoptrace.research.labels import read_labels

_PAIRS = 1000
_PAIRS_OF_A_SITE = 6


def _moved(folder: Path, path: str) -> dict[str, ParsedPage]:
    pages = {}
    for capture in read_captures(folder):
        name = shop_name(capture.url)
        html = capture.pages[PageKind.HOME].html
        html = html.replace(owner_domain(name).encode(), b"site.example")
        pages[name] = ParsedPage(Page(f"https://site.example{path}", html))
    return pages


def _report(title: str, pairs: Iterable[tuple[ParsedPage, ParsedPage]]) -> None:
    apart = [place(page, home).is_apart for page, home in pairs]
    print(f"| {title} | {len(apart):,} | {sum(apart) / len(apart):.1%} |")


def main(data: Path) -> None:
    rng = random.Random(0)
    site = read_labels(data / "storefronts" / "labels.csv").programs
    homes, others = (_moved(data / name, "/") for name in ("storefronts", "other-sites"))
    deep = _moved(data / "storefronts", "/x/page.html")
    pages = {name: page for name, page in deep.items() if is_shop_page(page)}
    own: dict[str, list[tuple[ParsedPage, ParsedPage]]] = {}
    strangers: list[tuple[ParsedPage, ParsedPage]] = []
    for a, b in permutations(homes, 2):
        if a in pages:
            same = site[a] and site[a] == site[b]
            (own.setdefault(site[a], []) if same else strangers).append((pages[a], homes[b]))
    print("| The home page is | Pairs | Taken for planted |\n|---|---|---|")
    _report(
        "another page of the same shop",
        (p for some in own.values() for p in rng.sample(some, min(len(some), _PAIRS_OF_A_SITE))),
    )
    _report("a page of another shop", rng.sample(strangers, _PAIRS))
    victims = [(page, home) for page in pages.values() for home in others.values()]
    _report("a page of a site that is no shop", rng.sample(victims, _PAIRS))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
