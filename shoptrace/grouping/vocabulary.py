"""Numbers the tokens that two or more shops have."""

import numpy as np
from numpy.typing import NDArray

from shoptrace.features.views.tokens import Tokens, unpack
from shoptrace.grouping.commonness import joined
from shoptrace.grouping.index import Index, distinct_keys, scrambled
from shoptrace.grouping.reader import ShopReader

_SHOPS_TO_SORT = 350_000  # the tokens of so many take 2 GB


class Vocabulary:
    """Numbers go by first use. A template's tokens so lie together in the processor's cache."""

    def __init__(self, keys: Tokens, numbers: NDArray[np.int32]) -> None:
        """The keys are the scrambled tokens, sorted. One that has not been used yet has -1."""
        self.keys, self.numbers = keys, numbers
        self.used = int(numbers.max(initial=-1)) + 1
        self._index = Index(keys)

    @classmethod
    def empty(cls) -> "Vocabulary":
        return cls(np.empty(0, np.uint64), np.empty(0, np.int32))

    def plus(self, tokens: Tokens) -> "Vocabulary":
        new = distinct_keys(self.unknown(tokens))
        at = np.searchsorted(self.keys, new)
        return Vocabulary(np.insert(self.keys, at, new), np.insert(self.numbers, at, -1))

    def unknown(self, tokens: Tokens) -> Tokens:
        return tokens[self._index.find(scrambled(tokens)) < 0]

    def number(self, tokens: Tokens) -> tuple[NDArray[np.intp], NDArray[np.int32]]:
        """Where the shared ones are among `tokens`, and their numbers."""
        found = self._index.find(scrambled(tokens))
        shared = np.flatnonzero(found >= 0)
        found = found[shared]
        new = found[self.numbers[found] < 0]
        new = new[np.sort(np.unique(new, return_index=True)[1])]
        self.numbers[new] = np.arange(self.used, self.used + len(new))
        self.used += len(new)
        return shared, self.numbers[found]


def shared_tokens(shops: ShopReader) -> Tokens:
    """Those that two or more of the shops have. Of many shops, one part is counted at a time."""
    parts = len(shops) // _SHOPS_TO_SORT + 1
    return joined(_repeated(shops, part, parts) for part in range(parts))


def _repeated(shops: ShopReader, part: int, parts: int) -> Tokens:
    held = bytearray()
    for batch in shops.batches():
        some = unpack(b"".join(batch))
        held += (some.compress(some.astype(np.uint16) % parts == part) if parts > 1 else some).data
    tokens = np.frombuffer(held, np.uint64)
    tokens.sort()
    second = tokens[1:] == tokens[:-1]
    second[1:] &= ~second[:-1]
    return tokens[1:].compress(second)
