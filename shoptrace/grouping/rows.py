"""Sparse vectors over numbered tokens, with the tokens of each view side by side."""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from shoptrace.clustering.kernels import kernel
from shoptrace.constraints.closure import Ints
from shoptrace.grouping.weights import COLUMNS, Floats

Places = NDArray[np.uint32]  # unsigned, so that kernels need not check for negative indexes

POOL = COLUMNS + 1  # the last column of a row's bounds


@dataclass(frozen=True)
class Rows:
    """Row r has view v from `bounds[r, v]` to `bounds[r, v + 1]` in the pool `bounds[r, POOL]`.

    The first pool is large, and never copied. New rows and sums go into the second.
    """

    bounds: Places
    tokens: tuple[Places, Places]
    values: tuple[Floats, Floats]
    width: int  # more than any token's number

    @classmethod
    def in_order(cls, lengths: Places, tokens: Places, values: Floats, width: int) -> Self:
        """Rows that lie end to end, given the length of each one's views."""
        bounds = np.pad(lengths, ((0, 0), (1, 1))).cumsum(dtype=np.uint32).reshape(-1, POOL + 1)
        bounds[:, POOL] = 0
        return cls(bounds, (tokens, tokens[:0].copy()), (values, values[:0].copy()), width)

    @property
    def lengths(self) -> Places:
        return self.bounds[:, COLUMNS] - self.bounds[:, 0]

    def take(self, rows: Ints) -> Self:
        return replace(self, bounds=self.bounds[rows])

    def followed_by(self, other: Self) -> "Rows":
        """With the rows of `other`, which must all be in its first pool."""
        bounds = other.bounds + np.uint32(len(self.tokens[1]))
        bounds[:, POOL] = 1
        return Rows(
            np.concatenate([self.bounds, bounds]),
            (self.tokens[0], np.append(self.tokens[1], other.tokens[0])),
            (self.values[0], np.append(self.values[1], other.values[0])),
            max(self.width, other.width),
        )

    def summed(self, members: Ints, starts: Ints, *, copy_all: bool = False) -> "Rows":
        """Row r is the sum of `members[starts[r]:starts[r + 1]]`."""
        parts = self.bounds.take(members, axis=0)
        most = int(self.lengths[members].sum())  # memory that is never written costs nothing
        bounds = np.ones((len(starts) - 1, POOL + 1), np.uint32)
        sums = np.empty(most, np.uint32), np.empty(most, np.float32)
        behind = np.zeros(self.width, np.uint32)
        end = _add(parts, self.tokens, self.values, starts, copy_all, behind, bounds, *sums)
        tokens, values = (self.tokens[0], sums[0][:end]), (self.values[0], sums[1][:end])
        return Rows(bounds, tokens, values, self.width)

    def products(self, a: Ints, b: Ints) -> Floats:
        """The dot products of rows `a` and `b` in each view. Equal rows of `a` had best adjoin."""
        products, spread = np.empty((len(a), COLUMNS), np.float32), np.zeros(self.width, np.float32)
        _multiply(self.bounds, self.tokens, self.values, a, b, spread, products)
        return products

    def as_matrix(self, factors: Floats) -> Any:
        """A SciPy array, with each view multiplied by its factor."""
        count = len(self.bounds)
        rows = self.summed(np.arange(count), np.arange(count + 1), copy_all=True)
        lengths = np.diff(rows.bounds[:, :POOL]).ravel()
        values = rows.values[1] * np.repeat(np.tile(factors, count), lengths)
        bounds = np.append(rows.bounds[:, 0], len(values)).astype(np.int32)
        matrix = sparse.csr_array((values, rows.tokens[1].view("i4"), bounds), (count, self.width))
        matrix.eliminate_zeros()
        return matrix


@kernel
def _add(
    parts: Places,
    token_pools: tuple[Places, Places],
    value_pools: tuple[Floats, Floats],
    starts: Ints,
    copy_all: bool,
    behind: Places,
    bounds: Places,
    sum_tokens: Places,
    sums: Floats,
) -> int:
    """`behind` holds the place behind the last one to which each token was written."""
    end = 0
    for row in range(len(bounds)):
        first, last = starts[row], starts[row + 1]
        if last - first == 1 and parts[first, POOL] == 0 and not copy_all:
            for column in range(POOL + 1):
                bounds[row, column] = parts[first, column]
            continue
        for view in range(COLUMNS):
            bounds[row, view] = begin = end
            for part in range(first, last):
                tokens, values = token_pools[parts[part, POOL]], value_pools[parts[part, POOL]]
                for at in range(parts[part, view], parts[part, view + 1]):
                    if last - first > 1:
                        if behind[tokens[at]] > begin:
                            sums[behind[tokens[at]] - 1] += values[at]
                            continue
                        behind[tokens[at]] = end + 1
                    sum_tokens[end], sums[end] = tokens[at], values[at]
                    end += 1
        bounds[row, COLUMNS] = end
    return end


@kernel
def _multiply(
    bounds: Places,
    token_pools: tuple[Places, Places],
    value_pools: tuple[Floats, Floats],
    a: Ints,
    b: Ints,
    spread: Floats,
    products: Floats,
) -> None:
    """A row of `a` is spread out once for all its pairs, so a pair costs only its row of `b`."""
    for pair in range(len(a)):
        ours, theirs = bounds[a[pair]], bounds[b[pair]]
        tokens, values = token_pools[ours[POOL]], value_pools[ours[POOL]]
        if pair == 0 or a[pair] != a[pair - 1]:
            for at in range(ours[0], ours[COLUMNS]):
                spread[tokens[at]] = values[at]
        their_tokens, their_values = token_pools[theirs[POOL]], value_pools[theirs[POOL]]
        for view in range(COLUMNS):
            total = 0.0
            for at in range(theirs[view], theirs[view + 1]):
                total += spread[their_tokens[at]] * their_values[at]
            products[pair, view] = total
        if pair + 1 < len(a) and a[pair + 1] != a[pair]:
            for at in range(ours[0], ours[COLUMNS]):
                spread[tokens[at]] = 0
