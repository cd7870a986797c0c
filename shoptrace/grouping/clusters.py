"""Sets of shops as the sums of their vectors: one product gives the mean over all their pairs."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, Self

import numpy as np
from scipy import sparse

from shoptrace.constraints.closure import Ints
from shoptrace.features.views.tokens import Tokens
from shoptrace.grouping.index import scrambled
from shoptrace.grouping.rows import Rows
from shoptrace.grouping.weights import SOFT_LINKS, Blend, Floats

Judge = Callable[[Floats, Floats], Floats]  # of the two parts of `Overlaps`, row by row

_PAIRS_AT_ONCE = 2**15


class Overlaps(NamedTuple):
    """What a `Blend` reads, with a row for each pair."""

    overlap: Floats
    presence: Floats


@dataclass(frozen=True)
class Clusters:
    sums: Rows
    presence: Floats  # summed over the members
    squares: Floats  # their squared presences, summed
    own: Floats  # each member's overlap with itself, summed
    size: Ints
    ids: Tokens  # the sum of the members' random IDs: equal IDs mean equal vectors

    @classmethod
    def of_one_shop_each(cls, rows: Rows, presence: Floats, own: Floats, ids: Tokens) -> Self:
        return cls(rows, presence, presence**2, own, np.ones(len(own), np.int64), ids)

    def __len__(self) -> int:
        return len(self.size)

    def merged(self, labels: Ints) -> "Clusters":
        """A cluster for each label; those labelled -1 are dropped."""
        kept = np.flatnonzero(labels >= 0)
        shape = (labels.max(initial=-1) + 1, len(self))
        members: Any = sparse.csr_array((np.ones(len(kept), np.uint8), (labels[kept], kept)), shape)
        return Clusters(
            self.sums.summed(members.indices.astype(np.int64), members.indptr.astype(np.int64)),
            members @ self.presence,
            members @ self.squares,
            members @ self.own,
            members @ self.size,
            members @ self.ids,
        )

    def without_looks(self, shops: Ints) -> Self:
        """These clusters of one shop keep only their soft links."""
        bounds, presence, own = self.sums.bounds.copy(), self.presence.copy(), self.own.copy()
        bounds[shops, :SOFT_LINKS] = bounds[shops, SOFT_LINKS, None]
        presence[shops] = own[shops, :SOFT_LINKS] = 0
        ids = self.ids.copy()
        ids[shops] = scrambled(ids[shops])
        return self.of_one_shop_each(replace(self.sums, bounds=bounds), presence, own, ids)

    def between(self, pairs: Ints) -> Overlaps:
        """The means over a member of either cluster."""
        return Overlaps(*np.moveaxis(self.judge(pairs, lambda *both: np.stack(both, 1)), 1, 0))

    def similarity(self, pairs: Ints, blend: Blend) -> Floats:
        return self.judge(pairs, blend.similarity)

    def judge(self, pairs: Ints, judge: Judge) -> Floats:
        """What `judge` makes of the `Overlaps` of each pair. Only a few are held at a time."""
        lengths, (a, b) = self.sums.lengths, pairs.T
        longer = np.where(lengths[a] >= lengths[b], a, b)
        order = np.sort(longer << 32 | np.arange(len(pairs))) & 0xFFFFFFFF
        verdicts = []
        for some in np.array_split(order, len(pairs) // _PAIRS_AT_ONCE + 1):
            first, second = longer[some], a[some] + b[some] - longer[some]
            count = (self.size[first] * self.size[second]).astype(np.float32)[:, None]
            presence = self.presence.take(first, axis=0) * self.presence.take(second, axis=0)
            verdicts.append(judge(self.sums.products(first, second) / count, presence / count))
        in_order = np.concatenate(verdicts)
        in_order[order] = in_order.copy()
        return in_order

    def within(self, clusters: Ints) -> Overlaps:
        """The means over two different members, of clusters that have two or more."""
        size = self.size[clusters]
        count = (size * (size - 1)).astype(np.float32)[:, None]
        overlap = self.sums.products(clusters, clusters) - self.own[clusters]
        presence = self.presence[clusters] ** 2 - self.squares[clusters]
        return Overlaps(np.maximum(overlap, 0) / count, np.maximum(presence, 0) / count)
