"""CPU time of extraction on one core, beside BeautifulSoup (lxml) with simhash.

    python -m benchmarks.extraction DATASET [--every N]

In the shared part, each side decodes and parses a page, and finds its title, text, links,
resources, classes, ids, tag shingles and SimHash. The whole is all of `extract`; the peer's is in
`extraction_peer`. Our time includes the process that parses each page on trial.
"""

import argparse
import gc
import time
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from dataclasses import fields
from pathlib import Path
from urllib.parse import urljoin

import psutil
from bs4 import BeautifulSoup

from benchmarks.extraction_peer import extract_with_soup, library_simhash
from shoptrace.features.extract import extract, warm_up
from shoptrace.features.views.dom import markup_names, shingles_of, simhash
from shoptrace.pages.parsed import ParsedPage
from shoptrace.records import Capture, Features
from shoptrace.workspace.sources.datasets import read_dataset

_TURN = 10  # shops; the sides take turns, so that a busy machine slows them alike


def our_shared_part(capture: Capture) -> None:
    for page in map(ParsedPage, capture.pages.values()):
        simhash(shingles_of(page.elements.tags))
        _ = page.title, page.links, page.resources, page.text, markup_names(page.elements)


def peers_shared_part(capture: Capture) -> None:
    for page in capture.pages.values():
        soup = BeautifulSoup(page.html, "lxml")
        tags = soup.find_all(True)
        library_simhash(shingles_of([tag.name for tag in tags]))
        _ = soup.title, {name for tag in tags for name in tag.get_attribute_list("class")}
        _ = {tag.get("id") for tag in tags}
        for address in {str(tag.get("src") or tag.get("href") or "") for tag in tags}:
            with suppress(ValueError):
                urljoin(page.url, address)
        soup.get_text("\n", strip=True)


# Ours goes first, so that the caches of the common rules help only the peer.
_WAYS: dict[str, Callable[[Capture], Features | None]] = {
    "our shared part": our_shared_part,
    "our whole": extract,
    "the peer's shared part": peers_shared_part,
    "the peer's whole": extract_with_soup,
}
_RATIOS = (
    ("the peer's shared part", "our shared part"),
    ("the peer's whole", "our whole"),
    ("the peer's shared part", "our whole"),
)


def _trial_seconds() -> float:
    return sum(sum(child.cpu_times()[:2]) for child in psutil.Process().children())


def measure(captures: list[Capture]) -> None:
    warm_up()
    for way in _WAYS.values():
        way(captures[0])
    seconds, on_trial = dict.fromkeys(_WAYS, 0.0), dict.fromkeys(_WAYS, 0.0)
    results: dict[str, list[Features | None]] = {name: [] for name in _WAYS}
    for first in range(0, len(captures), _TURN):
        for name, way in _WAYS.items():
            gc.freeze()
            trial, start = _trial_seconds(), time.process_time()
            results[name] += map(way, captures[first : first + _TURN])
            gc.collect()  # a soup is full of cycles
            seconds[name] += time.process_time() - start
            on_trial[name] += _trial_seconds() - trial
    total = {name: 1000 * (seconds[name] + on_trial[name]) / len(captures) for name in _WAYS}
    for name in _WAYS:
        trial = 1000 * on_trial[name] / len(captures)
        print(f"{name}: {total[name]:.1f} ms a shop, {trial:.1f} of them on trial")
    for peers, ours in _RATIOS:
        print(f"{peers} / {ours}: {total[peers] / total[ours]:.1f}")
    pairs = list(zip(results["our whole"], results["the peer's whole"], strict=True))
    names = [field.name for field in fields(Features) if field.compare]
    apart = Counter(n for a, b in pairs for n in names if getattr(a, n) != getattr(b, n))
    print(f"equal features: {sum(a == b for a, b in pairs)} of {len(pairs)} shops")
    print("shops that differ, by field:", dict(apart.most_common()))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("dataset", type=Path)
    parser.add_argument("--every", type=int, default=1, help="read only each Nth shop")
    options = parser.parse_args()
    measure([c for c in read_dataset(options.dataset) if isinstance(c, Capture)][:: options.every])


if __name__ == "__main__":
    main()
