"""Finds millions of hashes in a sorted array, several times sooner than a binary search."""

import numpy as np
from numpy.typing import NDArray

from shoptrace.features.views.tokens import Tokens

_ODD = np.uint64(0x9E3779B97F4A7C15)


def scrambled(tokens: Tokens) -> Tokens:
    """Keys that are spread evenly, one for each token."""
    return (tokens ^ tokens >> 32) * _ODD


def distinct_keys(tokens: Tokens) -> Tokens:
    """The keys for an `Index`. Sorting finds them ten times sooner than `np.unique`."""
    keys = np.sort(scrambled(tokens))
    return np.append(keys[:1], keys[1:][keys[1:] != keys[:-1]])


def positions_in(held: Tokens, wanted: Tokens) -> NDArray[np.int64]:
    """Where each wanted key is among evenly spread keys that are in any order, or -1."""
    order = np.argsort(held)
    return np.append(order, -1)[Index(held[order]).find(wanted)]


class Index:
    """Distinct, sorted, evenly spread keys. Their top bits say where to start looking."""

    def __init__(self, keys: Tokens) -> None:
        bits = len(keys).bit_length() + 1
        self._shift = 64 - bits
        self._keys = np.append(keys, np.uint64(2**64 - 1))
        counts = np.bincount((keys >> self._shift).astype(np.int64), minlength=1 << bits)
        self._starts = (counts.cumsum() - counts).astype(np.int32)

    def find(self, keys: Tokens) -> NDArray[np.int32]:
        """The position of each key, or -1."""
        at = self._starts[(keys >> self._shift).view(np.int64)]
        found = self._keys[at]
        behind = np.flatnonzero(found < keys)
        while len(behind):
            at[behind] += 1
            found[behind] = self._keys[at[behind]]
            behind = behind[found[behind] < keys[behind]]
        return np.where((found == keys) & (at < len(self._keys) - 1), at, np.int32(-1))
