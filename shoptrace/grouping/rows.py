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


@dataclass(frozen=True)
class Rows:
    """Row r has view v from `bounds[r, v]` to `bounds[r, v + 1]`. Rows lie in any order."""

    bounds: Places
    tokens: Places
    values: Floats
    width: int  # more than any token's number

    @property
    def lengths(self) -> Places:
        return self.bounds[:, -1] - self.bounds[:, 0]

    def take(self, rows: Ints) -> Self:
        return replace(self, bounds=self.bounds[rows])

    def followed_by(self, other: Self) -> "Rows":
        return Rows(
            np.concatenate([self.bounds, other.bounds + np.uint32(len(self.tokens))]),
            np.concatenate([self.tokens, other.tokens]),
            np.concatenate([self.values, other.values]),
            max(self.width, other.width),
        )

    def summed(self, members: Ints, starts: Ints) -> "Rows":
        """Row r is the sum of `members[starts[r]:starts[r + 1]]`. Rows lie in order."""
        most = int(self.lengths[members].sum())  # memory that is never written costs nothing
        bounds = np.empty((len(starts) - 1, COLUMNS + 1), np.uint32)
        tokens, values = np.empty(most, np.uint32), np.empty(most, np.float32)
        behind = np.zeros(self.width, np.uint32)
        end = _add(
            self.bounds[members], self.tokens, self.values, starts, behind, bounds, tokens, values
        )
        return Rows(bounds, tokens[:end], values[:end], self.width)

    def products(self, a: Ints, b: Ints) -> Floats:
        """The dot products of rows `a` and `b` in each view. Equal rows of `a` had best adjoin."""
        products, spread = np.empty((len(a), COLUMNS), np.float32), np.zeros(self.width, np.float32)
        _multiply(a, self.bounds[a], self.bounds[b], self.tokens, self.values, spread, products)
        return products

    def as_matrix(self, factors: Floats) -> Any:
        """A SciPy array, with each view multiplied by its factor."""
        each = np.arange(len(self.bounds) + 1)
        rows = self.summed(each[:-1], each)
        values = rows.values * np.repeat(np.tile(factors, len(each) - 1), np.diff(rows.bounds).flat)
        bounds = np.append(rows.bounds[:, 0], len(values)).astype(np.int32)
        shape = len(each) - 1, self.width
        matrix = sparse.csr_array((values, rows.tokens.view(np.int32), bounds), shape=shape)
        matrix.eliminate_zeros()
        return matrix


@kernel
def _add(
    parts: Places,
    tokens: Places,
    values: Floats,
    starts: Ints,
    behind: Places,
    bounds: Places,
    sum_tokens: Places,
    sums: Floats,
) -> int:
    """`behind` holds the place behind the last one to which each token was written."""
    end = 0
    for row in range(len(bounds)):
        first, last = starts[row], starts[row + 1]
        for view in range(COLUMNS):
            bounds[row, view] = begin = end
            for part in range(first, last):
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
    rows: Ints,
    a: Places,
    b: Places,
    tokens: Places,
    values: Floats,
    spread: Floats,
    products: Floats,
) -> None:
    """A row of `a` is spread out once for all its pairs, so a pair costs only its row of `b`."""
    for pair in range(len(rows)):
        if pair == 0 or rows[pair] != rows[pair - 1]:
            if pair:
                for at in range(a[pair - 1, 0], a[pair - 1, COLUMNS]):
                    spread[tokens[at]] = 0
            for at in range(a[pair, 0], a[pair, COLUMNS]):
                spread[tokens[at]] = values[at]
        for view in range(COLUMNS):
            total = 0.0
            for at in range(b[pair, view], b[pair, view + 1]):
                total += spread[tokens[at]] * values[at]
            products[pair, view] = total
