"""Reads shops' tokens a batch at a time, because those of a million shops fill 5 GB."""

from array import array
from collections.abc import Callable, Container, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from xxhash import xxh3_64_intdigest

from shoptrace.constraints.closure import Ints
from shoptrace.features.views.tokens import Tokens, View, unpack, views_of
from shoptrace.records import Shop

Load = Callable[[Sequence[str]], Sequence[Shop]]  # gives them in any order

_SHOPS_AT_ONCE = 250


@dataclass(frozen=True)
class ShopReader:
    """Some shops, shuffled by their seeds, with what is known of them without their tokens."""

    names: Sequence[str]
    seeds: Tokens
    places: Ints  # of their tokens in the storage
    checksums: Tokens  # of each one's name and tokens
    software: Tokens  # the token of each one's software, or 0
    load: Load

    @classmethod
    def of(cls, shops: Sequence[Shop]) -> Self:
        by_name = {shop.name: shop for shop in shops}
        listed = ((shop.name, 0, shop.tokens, shop.tokens[-8:]) for shop in by_name.values())
        return cls.listed(listed, lambda names: [by_name[name] for name in names])

    @classmethod
    def unshuffled(cls, tokens: Sequence[bytes]) -> Self:
        """Shops that are named by their positions, and keep them."""
        shops = cls.of([Shop(str(position), packed) for position, packed in enumerate(tokens)])
        return shops.take(np.argsort(np.array(shops.names, np.int64)))

    @classmethod
    def listed(cls, shops: Iterable[tuple[str, int, bytes, bytes]], load: Load) -> Self:
        """Given each one's name, place, something that changes with its tokens, and last token."""
        names, seeds, places, checksums, ends = [], array("Q"), array("q"), array("Q"), bytearray()
        for name, place, version, end in shops:
            names.append(name)
            seeds.append(seed := seed_of(name))
            places.append(place)
            checksums.append(xxh3_64_intdigest(version, seed))
            ends += end or bytes(8)
        last = unpack(bytes(ends))  # the software is the last view
        software = last * (views_of(last) == View.SOFTWARE)
        reader = cls(names, np.array(seeds), np.array(places), np.array(checksums), software, load)
        return reader.take(np.argsort(reader.seeds, kind="stable"))

    def __len__(self) -> int:
        return len(self.names)

    def take(self, positions: Ints) -> Self:
        return replace(
            self,
            names=list(map(self.names.__getitem__, positions.tolist())),
            seeds=self.seeds[positions],
            places=self.places[positions],
            checksums=self.checksums[positions],
            software=self.software[positions],
        )

    def positions(self, names: Container[str]) -> Ints:
        """Of those of the names that are among these shops, in ascending order."""
        return np.flatnonzero(np.fromiter(map(names.__contains__, self.names), bool, len(self)))

    def only(self, names: Container[str]) -> Self:
        return self.take(self.positions(names))

    @property
    def stored_order(self) -> Ints:
        return np.argsort(self.places, kind="stable")

    def batches(self) -> Iterator[list[bytes]]:
        """The tokens of each shop in `stored_order`, in which a disk gives them soonest."""
        order = self.stored_order
        for at in range(0, len(self), _SHOPS_AT_ONCE):
            names = [self.names[position] for position in order[at : at + _SHOPS_AT_ONCE].tolist()]
            tokens = {shop.name: shop.tokens for shop in self.load(names)}
            yield [tokens[name] for name in names]


def seed_of(name: str) -> int:
    """Shuffles shops the same way whatever their order, and whichever others are there."""
    return xxh3_64_intdigest(name.encode())
