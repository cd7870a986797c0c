"""Invented shops with known programs, each with about as many tokens as a real page.

    python -m benchmarks.scale_shops FOLDER [--shops 100000] [--seed 0]

writes them as a dataset. A fifth are inexact copies in one program, two fifths are in programs of
skewed sizes, and the rest are on their own. All draw on the same themes, plugins and generated
policies, of which the bundled table knows only the stock parts. Two shops in five carry an
Analytics ID, which some 80 shops of one program at most have in common.
"""

import argparse
import gzip
import json
from collections.abc import Iterator
from functools import cache
from itertools import accumulate, islice
from pathlib import Path
from random import Random
from typing import NamedTuple

from xxhash import xxh3_64_hexdigest, xxh3_64_intdigest

from shoptrace.basics.progress import track
from shoptrace.features.views.dom import shingles_of
from shoptrace.features.views.paths import file_family
from shoptrace.features.views.reading import markup_items, text_items
from shoptrace.features.views.stock import theme_files, theme_markup
from shoptrace.features.views.tokens import Items, View, pack

BIG_PROGRAM = "big"
THEMES, PLUGINS, POLICY_GENERATORS = 400, 3_000, 5
TAGS = ["div", "div", "div", "span", "span", "section", "em", "figure", "label", "aside", "nav"]
_DIGITS_TO_LETTERS = str.maketrans("0123456789", "ghijklmnop")
_POPULARITY = list(accumulate(1 / (rank + 10) for rank in range(PLUGINS)))

Package = tuple[str, int]  # its kind and number


class Parts(NamedTuple):
    scripts: list[str]
    links: list[str]
    classes: list[str]
    tags: list[str]  # runs of them, each with spaces between
    sentences: list[str]
    privacy: list[str]
    shipping: list[str]


class Invented(NamedTuple):
    name: str
    program: str  # empty for a shop on its own
    parts: Parts
    products: list[str]
    analytics_id: str  # empty if it has none


class Program(NamedTuple):
    name: str  # empty for a shop on its own
    size: int
    kept: float  # the share of its kit that each shop keeps


def invent_programs(count: int, random: Random, fidelity: float = 0.7) -> Iterator[Program]:
    """`fidelity` is the share of its kit that a shop of the big program keeps."""
    number = 0
    while number < count:
        if number == 0:
            program = Program(BIG_PROGRAM, max(count // 5, 1), fidelity)
        elif number < count * 3 // 5:
            size = min(int(2 * random.paretovariate(1.1)), count // 50 + 2, count - number)
            program = Program(f"p{number}", size, random.uniform(0.5, 0.9))
        else:
            program = Program("", 1, 1)
        yield program
        number += program.size


def invent_shop(name: str, program: Program, kit: Parts, random: Random) -> Invented:
    parts = _varied(kit, program.kept, random) if program.name else kit
    account = analytics_id_of(name, program.name or name, program.size)
    return Invented(name, program.name, parts, _words(random, 24), account)


def invent_shops(count: int, *, fidelity: float = 0.7, seed: int = 0) -> Iterator[Invented]:
    random, names = Random(seed), map(name_of, range(count))
    for program in invent_programs(count, random, fidelity):
        kit = invent_kit(random)
        for name in islice(names, program.size):
            yield invent_shop(name, program, kit, random)


def name_of(number: int) -> str:
    return f"s{number:06}.example"


def tokens_of(shop: Invented) -> bytes:
    """About what extraction would find in the shop's pages, without writing and parsing them."""
    return pack(views_of_parts(shop.parts, shop.products))


def views_of_parts(parts: Parts, products: list[str]) -> dict[View, Items]:
    footer = parts.links[-25:]
    return {
        View.CODE: {path: file_family("", path) for path in parts.scripts},
        View.LINKS: dict.fromkeys(parts.links, ""),
        View.FOOTER: dict.fromkeys(map(str.__add__, footer, footer[1:]), ""),
        View.CATALOGUE: {kind + name: kind for name in products for kind in "ab"},
        View.TEXT: text_items([*parts.sentences, *products]),
        View.TAGS: dict.fromkeys(shingles_of(" ".join(parts.tags).split()), ""),
        View.MARKUP: markup_items("\n".join(f".{name}" for name in parts.classes)),
        View.PRIVACY: dict.fromkeys(parts.privacy, ""),
        View.SHIPPING: dict.fromkeys(parts.shipping, ""),
    }


def pages_of(shop: Invented) -> dict[str, str]:
    def paragraphs(sentences: list[str]) -> str:
        return "".join(f"<p>{sentence}.</p>" for sentence in sentences)

    parts = shop.parts
    home = [
        f"<!doctype html><title>{shop.name}</title>",
        *(f'<script src="{path}"></script>' for path in parts.scripts),
        f"<script>gtag('config', '{shop.analytics_id}')</script>" if shop.analytics_id else "",
        *(f"<{tag}></{tag}>" for run in parts.tags for tag in run.split()),
        *(f'<div class="{name}"></div>' for name in parts.classes),
        *(
            f'<a href="/product/{name}"><img src="/img/{name}.jpg">{name} $59.00</a>'
            for name in shop.products
        ),
        paragraphs(parts.sentences),
        *(f'<a href="{path}">More</a>' for path in parts.links),
    ]
    policies = {"privacy": paragraphs(parts.privacy), "shipping": paragraphs(parts.shipping)}
    return {"home": "".join(home), **policies}


def write_dataset(folder: Path, count: int, seed: int = 0) -> None:
    (folder / "files").mkdir(parents=True)
    with (folder / "shops.jsonl").open("w") as lines, (folder / "labels.csv").open("w") as labels:
        print("shop,program", file=labels)
        for shop in track(invent_shops(count, seed=seed), "Writing shops", count):
            files = {}
            for kind, html in pages_of(shop).items():
                files[kind] = f"files/{shop.name}.{kind}.html.gz"
                (folder / files[kind]).write_bytes(gzip.compress(html.encode(), 1))
            print(json.dumps({"url": f"https://{shop.name}/", "pages": files}), file=lines)
            print(f"{shop.name},{shop.program or shop.name}", file=labels)


def analytics_id_of(name: str, owner: str, shops_of_owner: int) -> str:
    chance = xxh3_64_intdigest(name.encode())
    account = f"{owner} {(chance >> 32) % (shops_of_owner // 200 + 1)}"
    return f"G-{xxh3_64_hexdigest(account.encode())[:10].upper()}" if chance % 5 < 2 else ""


def _words(random: Random, count: int) -> list[str]:
    return random.randbytes(4 * count).hex(" ", 4).translate(_DIGITS_TO_LETTERS).split()


def _parts(random: Random, folder: str, *counts: int) -> Parts:
    scripts, links, classes, tags, *texts = counts
    prefixes = _words(random, classes // 4 + 1)
    return Parts(
        [f"/{folder}/{word}.js" for word in _words(random, scripts)],
        [f"/{word}" for word in _words(random, links)],
        [f"{prefixes[n // 4]}-{word}" for n, word in enumerate(_words(random, classes))],
        [" ".join(random.choices(TAGS, k=12)) for _ in range(tags)],
        *([f"we say {word} to all of our customers" for word in _words(random, n)] for n in texts),
    )


@cache
def package_parts(package: Package) -> Parts:
    kind, number = package
    if kind == "stock":
        classes = [name[1:] for name in theme_markup()[:60]]
        files = [path for path in theme_files() if path.startswith("/cdn/shop/")]
        return Parts(files[:20], [], classes, [], [], [], [])
    counts = {
        "themes": (4, 0, 50, 6, 3, 0, 0),
        "plugins": (3, 0, 8, 0, 1, 0, 0),
        "policies": (0, 0, 0, 0, 0, 40, 0),
    }
    return _parts(Random(f"{kind} {number}"), f"wp-content/{kind}/n{number}", *counts[kind])


def choose_packages(random: Random) -> tuple[list[Package], tuple[int, ...]]:
    """What a kit is built on, and how many of each part it has of its own."""
    generated = random.random() < 0.5
    plugins = random.choices(range(PLUGINS), cum_weights=_POPULARITY, k=8)
    packages = [
        ("stock", 0),
        ("themes", random.randrange(THEMES)),
        *(("plugins", number) for number in plugins),
        *([("policies", random.randrange(POLICY_GENERATORS))] if generated else []),
    ]
    return packages, (15, 80, 110, 8, 60, 3 if generated else 40, 15)


def invent_kit(random: Random) -> Parts:
    packages, counts = choose_packages(random)
    sources = [*map(package_parts, packages), _parts(random, "assets", *counts)]
    return Parts(
        *([item for items in part for item in items] for part in zip(*sources, strict=True))
    )


def _varied(kit: Parts, kept: float, random: Random) -> Parts:
    own = _parts(random, "assets", *map(len, kit))
    return Parts(
        *(
            [a if random.random() < kept else b for a, b in zip(old, new, strict=True)]
            for old, new in zip(kit, own, strict=True)
        )
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--shops", type=int, default=100_000)
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    write_dataset(arguments.folder, arguments.shops, arguments.seed)


if __name__ == "__main__":
    main()
