"""Tokens: what a view shows of a shop, hashed to 64 bits.

From the top: 4 bits of view, 20 of family, 40 of the item itself. Sorted tokens are thus grouped
by view and family. A family holds items that tend to come together: the files of one plugin, or
the classes with one prefix. An item that stands alone has the family "", whose bits are zero.
"""

from collections.abc import Iterable, Mapping
from enum import IntEnum

import numpy as np
from numpy.typing import NDArray
from xxhash import xxh3_64_intdigest

Tokens = NDArray[np.uint64]
Items = Mapping[str, str]  # each item's family

VIEW_SHIFT = 60
FAMILY_SHIFT = 40


class View(IntEnum):
    """One side of a shop. The numbers are stored, so they never change."""

    CODE = 0  # scripts, styles and fonts, with their versions
    LINKS = 1  # to other pages than products
    FOOTER = 2  # the order of the last links
    CATALOGUE = 3  # pictures, and links to products
    TEXT = 4
    TAGS = 5
    MARKUP = 6  # classes and ids
    PRIVACY = 7
    SHIPPING = 8
    HEADER = 9
    THEME = 10  # in place of the markup where a theme is installed, with the theme's files
    INSTALLATION = 11  # one token for the numbers of its pages and all its scripts and styles
    SOFTWARE = 12  # its name. It says how far the other views can be trusted, and links nobody


# The most tokens kept of a view. Every shop keeps those with the lowest hashes, so two shops keep
# the same sample of what they share.
MOST_TOKENS = {
    View.CODE: 128,
    View.LINKS: 128,
    View.FOOTER: 24,
    View.CATALOGUE: 48,
    View.TEXT: 96,
    View.TAGS: 96,
    View.MARKUP: 192,
    View.PRIVACY: 40,
    View.SHIPPING: 32,
    View.HEADER: 32,
    View.THEME: 192,
    View.INSTALLATION: 1,
    View.SOFTWARE: 1,
}
MOST_OF_A_FAMILY = 24


def hash_items(view: View, items: Items) -> Tokens:
    """The token of each item, in order."""
    names = set(items.values())
    families = dict(zip(names, _hashes(names), strict=True)) | {"": 0}
    family = np.fromiter(map(families.__getitem__, items.values()), np.uint64, len(items))
    item = np.fromiter(_hashes(items), np.uint64, len(items))
    family_bits = family >> (64 - VIEW_SHIFT + FAMILY_SHIFT) << FAMILY_SHIFT
    return np.asarray(view << VIEW_SHIFT | family_bits | item >> (64 - FAMILY_SHIFT), np.uint64)


def pack(views: Mapping[View, Items]) -> bytes:
    """A sample of each view's tokens, as `Features.tokens` holds them."""
    samples = [_sample(np.sort(hash_items(view, views[view])), view) for view in sorted(views)]
    return b"".join(sample.astype("<u8").tobytes() for sample in samples)


def unpack(tokens: bytes) -> Tokens:
    return np.frombuffer(tokens, "<u8")


def views_of(tokens: Tokens) -> NDArray[np.uint8]:
    return (tokens >> VIEW_SHIFT).astype(np.uint8)


def families_of(tokens: Tokens) -> Tokens:
    """Each token without its item."""
    return tokens & np.uint64(2**64 - 2**FAMILY_SHIFT)


def stands_alone(tokens: Tokens) -> NDArray[np.bool_]:
    return ~(families_of(tokens) << (64 - VIEW_SHIFT)).astype(bool)


def _sample(tokens: Tokens, view: View) -> Tokens:
    """Large families give way first, so that a catalogue does not crowd out the footer."""
    most = MOST_TOKENS[view]
    if len(tokens) > most:
        families = families_of(tokens)
        rank = np.arange(len(tokens)) - np.searchsorted(families, families)
        order = np.lexsort((tokens << (64 - FAMILY_SHIFT), rank // MOST_OF_A_FAMILY))
        tokens = np.sort(tokens[order[:most]])
    return tokens


def _hashes(texts: Iterable[str]) -> list[int]:
    return [xxh3_64_intdigest(text.encode("utf-8", "replace")) for text in texts]
