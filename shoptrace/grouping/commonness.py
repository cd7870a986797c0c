"""What legitimate shops have in common: how many owners have each token.

Rarity within a crawl would be the wrong measure, since it punishes exactly the big programs.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property
from pathlib import Path
from typing import Self

import numpy as np
from numpy.typing import NDArray

from shoptrace.basics.data_files import DATA
from shoptrace.basics.hosts import domain_of
from shoptrace.features.views.tokens import (
    Tokens,
    View,
    families_of,
    stands_alone,
    unpack,
    views_of,
)
from shoptrace.grouping.index import Index, scrambled
from shoptrace.records import BackgroundShop, Shop

Keys = NDArray[np.uint32]  # the top halves of scrambled tokens

BUNDLED = DATA / "legitimate.npz"
COMMONPLACE = 15  # owners; from here on a token weighs nothing
# By the number of owners, b: 1 / (1 + b)^2, but a single owner may be the very shop at hand.
_RARITY = np.array([1, 0.6, *(1 / (1 + b) ** 2 for b in range(2, COMMONPLACE)), 0], np.float32)
_VOUCHED_FOR = 2  # owners that a user's own legitimate shop counts as, since it is vouched for
# Most tokens are one owner's content. They would fill the table, and only its clones have them.
_CONTENT = (View.CATALOGUE, View.TEXT, View.PRIVACY, View.SHIPPING)
_KEY_SHIFT = 32  # half a hash is enough to tell a few hundred thousand tokens apart


@dataclass(frozen=True)
class Commonness:
    keys: Keys  # of tokens, sorted
    owners: NDArray[np.uint8]  # how many have each, up to `COMMONPLACE`
    families: Keys  # their keys, sorted
    novelty: NDArray[np.float16]  # the chance that an item of the family is one owner's own

    @classmethod
    def count(cls, owners: Sequence[Tokens]) -> Self:
        """Count over the distinct tokens of each owner."""
        tokens, holders = np.unique(joined(owners), return_counts=True)
        families, family = np.unique(families_of(tokens), return_inverse=True)
        of_owners = joined(np.unique(families_of(owner)) for owner in owners)
        users = np.unique(of_owners, return_counts=True)[1]
        # Good and Turing's estimate of unseen items, drawn towards 1 for a family with few users.
        unshared = np.bincount(family, holders == 1) / np.bincount(family, holders)
        novelty = (1 + users * unshared) / (1 + users)
        known = (novelty < 1) & ~stands_alone(families)
        keys, first = np.unique(keys_of(families[known]), return_index=True)
        empty = np.empty(0, np.uint32), np.empty(0, np.uint8)
        table = cls(*empty, keys, novelty[known][first].astype(np.float16))
        kept = (holders > 1) | ~np.isin(views_of(tokens), _CONTENT)
        return table.plus(tokens[kept], holders[kept])

    def plus(self, tokens: Tokens, owners: NDArray[np.integer] | int) -> Self:
        """The table with more owners of `tokens`."""
        keys, position = np.unique(np.append(self.keys, keys_of(tokens)), return_inverse=True)
        counts = np.bincount(position, np.append(self.owners, np.broadcast_to(owners, len(tokens))))
        return replace(self, keys=keys, owners=np.minimum(counts, COMMONPLACE).astype(np.uint8))

    def including(self, legitimate: Sequence[Shop]) -> Self:
        """The table with these shops counted too, once for each owner."""
        if not legitimate:
            return self
        by_owner, background = defaultdict(list), []
        for shop in legitimate:
            if isinstance(shop, BackgroundShop):
                tokens = unpack(shop.tokens)
                background.append(tokens[shop.looks_honest | (views_of(tokens) != View.SOFTWARE)])
            else:
                by_owner[domain_of(shop.name)].append(unpack(shop.tokens))
        owned = joined(np.unique(joined(sites)) for sites in by_owner.values())
        counts = np.repeat([_VOUCHED_FOR, 1], [len(owned), sum(map(len, background))])
        return self.plus(joined([owned, *background]), counts)

    def recounted_since(self, keys: Keys, owners: NDArray[np.uint8]) -> Keys:
        """The keys for which an earlier table had another number of owners."""
        counts = widened(self.keys) | self.owners, widened(keys) | owners
        return (np.setxor1d(*counts, assume_unique=True) >> _KEY_SHIFT).astype(np.uint32)

    def rarity(self, tokens: Tokens) -> NDArray[np.float32]:
        """The weight of each token, from 1 if no owner has it to 0."""
        return self._rarities[self._token_index.find(widened(keys_of(tokens)))]

    def familiarity(self, software: Tokens) -> NDArray[np.float32]:
        """From 0 if no owner runs the software, to 1 if enough do for its stock to be known."""
        at = self._token_index.find(widened(keys_of(software)))
        return np.where(at < 0, 0, self.owners[at] / COMMONPLACE).astype(np.float32)

    def family_weight(self, families: Tokens) -> NDArray[np.float32]:
        """A new file of a well-known plugin is likelier a new version than a private script."""
        return self._family_weights[self._family_index.find(widened(keys_of(families)))]

    def save(self, path: Path) -> None:
        with path.open("wb") as file:
            np.savez_compressed(
                file,
                steps=np.diff(self.keys, prepend=np.uint32(0)),  # these compress, keys do not
                owners=self.owners,
                families=self.families,
                novelty=self.novelty,
            )

    @classmethod
    def load(cls, path: Path) -> Self:
        with np.load(path) as saved:
            keys = saved["steps"].cumsum(dtype=np.uint32)
            return cls(keys, saved["owners"], saved["families"], saved["novelty"])

    @cached_property
    def _token_index(self) -> Index:
        return Index(widened(self.keys))

    @cached_property
    def _family_index(self) -> Index:
        return Index(widened(self.families))

    # Each ends with the weight of what is not in the table, which `Index` finds at -1.
    @cached_property
    def _rarities(self) -> NDArray[np.float32]:
        return np.append(_RARITY[self.owners], np.float32(1))

    @cached_property
    def _family_weights(self) -> NDArray[np.float32]:
        return np.append(self.novelty, np.float32(1))


@cache
def bundled() -> Commonness:
    return Commonness.load(BUNDLED)


def joined(arrays: Iterable[Tokens]) -> Tokens:
    return np.concatenate([np.empty(0, np.uint64), *arrays])


def keys_of(tokens: Tokens) -> Keys:
    return (scrambled(tokens) >> _KEY_SHIFT).astype(np.uint32)


def widened(keys: Keys) -> Tokens:
    return keys.astype(np.uint64) << np.uint64(_KEY_SHIFT)
