"""Finds the shops that have certain tokens, without reading all shops from the database."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from shoptrace.clustering.kernels import kernel
from shoptrace.constraints.closure import Ints
from shoptrace.features.views.tokens import Tokens, unpack
from shoptrace.grouping.commonness import Keys, keys_of, widened
from shoptrace.grouping.index import Index, distinct_keys, scrambled
from shoptrace.grouping.reader import ShopReader

_KEYS_AT_ONCE = 2**18


class HeldKeys(NamedTuple):
    """The key of each token of some shops, end to end. A shop may be here more than once."""

    keys: Keys
    lengths: Ints
    seeds: Tokens  # of the shops

    @classmethod
    def of(cls, shops: ShopReader) -> "HeldKeys":
        keys, lengths = bytearray(), list[int]()
        for batch in shops.batches():
            keys += keys_of(unpack(b"".join(batch))).data
            lengths += map(len, batch)
        seeds = shops.seeds[shops.stored_order]
        return cls(np.frombuffer(keys, np.uint32), np.array(lengths, np.int64) // 8, seeds)

    def followed_by(self, other: "HeldKeys") -> "HeldKeys":
        keys, lengths = np.append(self.keys, other.keys), np.append(self.lengths, other.lengths)
        return HeldKeys(keys, lengths, np.append(self.seeds, other.seeds))

    def holders(self, wanted: Keys) -> Tokens:
        """The seeds of the shops that have one of the keys."""
        if not len(wanted):
            return self.seeds[:0]
        shift = max(27 - len(wanted).bit_length(), 0)  # so that one other key in 32 passes
        is_wanted = np.zeros(2 ** (32 - shift), bool)
        is_wanted[wanted >> shift] = True
        bits, index = np.packbits(is_wanted, bitorder="little"), Index(widened(np.sort(wanted)))
        passed, found = np.empty(_KEYS_AT_ONCE, np.int64), [np.empty(0, np.int64)]
        for first in range(0, len(self.keys), _KEYS_AT_ONCE):
            keys = self.keys[first : first + _KEYS_AT_ONCE]
            at = passed[: _sieve(keys, shift, bits, passed)]
            found.append(first + at[index.find(widened(keys[at])) >= 0])
        return self.seeds[np.searchsorted(self.lengths.cumsum(), np.concatenate(found), "right")]


def holding_any(shops: ShopReader, tokens: Tokens) -> Ints:
    """The positions of those that have one of the tokens. Only keys can match by chance."""
    index, holds = Index(distinct_keys(tokens)), list[bool]()
    for batch in shops.batches():
        at = np.flatnonzero(index.find(scrambled(unpack(b"".join(batch)))) >= 0)
        before_end = np.searchsorted(at, np.cumsum(list(map(len, batch))) // 8)
        holds += (np.diff(before_end, prepend=0) > 0).tolist()
    return np.compress(holds, shops.stored_order)


@kernel
def _sieve(keys: Keys, shift: int, bits: NDArray[np.uint8], passed: Ints) -> int:
    """Note the positions of the keys whose bit is set, and count them."""
    count = 0
    for at in range(len(keys)):
        bit = keys[at] >> shift
        passed[count] = at
        count += bits[bit >> 3] >> (bit & 7) & 1
    return count
