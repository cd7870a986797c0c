"""Tokens like those of `scale_shops.tokens_of`, drawn as numbers, which is several times as fast.

The themes, plugins and policies are the same ones. Only what a kit or a shop has of its own is
random bits in place of hashed words.
"""

from functools import cache
from itertools import product
from random import Random
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from benchmarks.scale_shops import TAGS, Package, choose_packages, package_parts, views_of_parts
from shoptrace.features.views.dom import SHINGLE
from shoptrace.features.views.paths import file_family
from shoptrace.features.views.tokens import (
    FAMILY_SHIFT,
    MOST_TOKENS,
    VIEW_SHIFT,
    Tokens,
    View,
    families_of,
    hash_items,
)

_ITEM = np.uint64(2**FAMILY_SHIFT - 1)
_FAMILY = np.uint64(2**VIEW_SHIFT - 2**FAMILY_SHIFT)
_OWN_VIEWS = (View.CODE, View.LINKS, View.MARKUP, View.TEXT, View.PRIVACY, View.SHIPPING)
_MOST = np.array([MOST_TOKENS[view] for view in View])
_VIEW_STARTS = np.arange(len(View), dtype=np.uint64) << VIEW_SHIFT
_PLACES = len(TAGS) ** np.arange(SHINGLE)


class Kit(NamedTuple):
    items: Tokens  # one for each script, link, class and sentence
    blanks: Tokens  # without their items: what takes their place in a shop that differs
    footer: NDArray[np.intp]  # the places of the last links
    tags: NDArray[np.intp]  # a run in each row, as places in `TAGS`


def draw_kit(random: Random) -> Kit:
    packages, counts = choose_packages(random)
    scripts, links, classes, runs, *texts = counts
    own = _own_blanks(scripts, links, classes, *texts)
    items = np.concatenate([_fresh(own, random), *(_package(one)[0] for one in packages)])
    tags = np.concatenate([*(_package(one)[1] for one in packages), _runs(runs, random)])
    footer = np.arange(scripts + links - 25, scripts + links)
    return Kit(items, _blanks()[items >> VIEW_SHIFT], footer, tags)


def draw_tokens(kit: Kit, kept: float, random: Random) -> bytes:
    items, tags = kit.items, kit.tags
    if kept < 1:
        keeps = np.frombuffer(random.randbytes(len(items) + len(tags)), np.uint8) < 256 * kept
        items = np.where(keeps[: len(items)], items, _fresh(kit.blanks, random))
        tags = np.where(keeps[len(items) :, None], tags, _runs(len(tags), random))
    links = items[kit.footer]
    footer = _VIEW_STARTS[View.FOOTER] | (links[:-1] * np.uint64(31) ^ links[1:]) & _ITEM
    shingles = _shingles()[np.convolve(tags.ravel(), _PLACES, "valid")]
    return _sample(np.concatenate([items, footer, shingles, _fresh(_goods(), random)]))


def _sample(tokens: Tokens) -> bytes:
    """Of each view, those with the lowest items. The family moves to the low bits for sorting."""
    shift = VIEW_SHIFT - FAMILY_SHIFT
    views = tokens >> VIEW_SHIFT << VIEW_SHIFT
    keys = np.sort(views | (tokens & _ITEM) << shift | (tokens & _FAMILY) >> FAMILY_SHIFT)
    keys = keys[np.append(True, keys[1:] != keys[:-1])]
    keys = keys[
        np.arange(len(keys)) < (keys.searchsorted(_VIEW_STARTS) + _MOST)[keys >> VIEW_SHIFT]
    ]
    views = keys >> VIEW_SHIFT << VIEW_SHIFT
    return np.sort(views | keys << FAMILY_SHIFT & _FAMILY | keys >> shift & _ITEM).tobytes()


def _fresh(blanks: Tokens, random: Random) -> Tokens:
    """Four classes in a row have one prefix."""
    bits = np.frombuffer(random.randbytes(8 * len(blanks)), np.uint64)
    prefixes = (bits[::4] & _FAMILY).repeat(4)[: len(blanks)]
    return np.asarray(blanks | bits & _ITEM | prefixes * (blanks == _VIEW_STARTS[View.MARKUP]))


def _runs(count: int, random: Random) -> NDArray[np.intp]:
    drawn = np.frombuffer(random.randbytes(24 * count), np.uint16) % len(TAGS)
    return drawn.astype(np.intp).reshape(count, 12)


@cache
def _package(package: Package) -> tuple[Tokens, NDArray[np.intp]]:
    parts = package_parts(package)
    views = views_of_parts(parts, [])
    items = np.concatenate([hash_items(view, views[view]) for view in _OWN_VIEWS])
    tags = [TAGS.index(tag) for run in parts.tags for tag in run.split()]
    return items, np.array(tags, np.intp).reshape(-1, 12)


@cache
def _blanks() -> Tokens:
    """By view."""
    blanks = _VIEW_STARTS.astype(np.uint64)
    blanks[View.CODE] = families_of(hash_items(View.CODE, {"": file_family("", "/assets/a.js")}))[0]
    return blanks


@cache
def _own_blanks(*counts: int) -> Tokens:
    return _blanks()[list(_OWN_VIEWS)].repeat(counts)


@cache
def _goods() -> Tokens:
    families = ((View.CATALOGUE, "a"), (View.CATALOGUE, "b"), (View.TEXT, "labels"))
    tokens = np.concatenate([hash_items(view, {"": family}) for view, family in families])
    return families_of(tokens).repeat(24)


@cache
def _shingles() -> Tokens:
    runs = list(map(" ".join, product(TAGS, repeat=SHINGLE)))
    tokens = dict(
        zip(distinct := dict.fromkeys(runs, ""), hash_items(View.TAGS, distinct), strict=True)
    )
    return np.array([tokens[run] for run in runs], np.uint64)
