"""Average linkage without a matrix: candidate pairs only propose merges, summed vectors score them.

Many merges are made in one round, each nearly the best that either of its clusters could make.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from shoptrace.constraints.closure import Ints
from shoptrace.grouping.candidates import distinct, pair_codes
from shoptrace.grouping.clusters import Clusters
from shoptrace.grouping.similarity import bar_for
from shoptrace.grouping.weights import Blend, Floats

_NEARLY = 0.8


@dataclass(frozen=True)
class Criterion:
    """When two clusters may merge.

    The less cohesive of the two sets the bar; single shops have no cohesion to go by.
    """

    blend: Blend
    strict: float
    loose: float

    def allows(self, clusters: Clusters, pairs: Ints, similarity: Floats) -> NDArray[np.bool_]:
        doubtful = pairs[(similarity >= self.loose) & (similarity < self.strict)]
        several = np.unique(doubtful[clusters.size[doubtful] > 1])
        cohesion = np.full(len(clusters), np.inf)
        cohesion[several] = self.blend.similarity(*clusters.within(several))
        least = np.nan_to_num(cohesion[pairs].min(axis=1), posinf=0)
        return np.greater_equal(similarity, bar_for(least, self.loose, self.strict))


def agglomerate(clusters: Clusters, pairs: Ints, apart: Ints, criterion: Criterion) -> Ints:
    """Merge along `pairs`, never two that are `apart`. A label is the number of some member."""
    labels = names = np.arange(len(clusters))
    pairs = without(distinct(pairs), apart)
    similarity = clusters.similarity(pairs, criterion.blend)
    while True:
        # A merged cluster is no nearer to a third than its nearer part was.
        near = similarity >= criterion.loose
        pairs, similarity = pairs[near], similarity[near]
        allowed = criterion.allows(clusters, pairs, similarity)
        if not allowed.any():
            return labels
        host = _hosts(clusters.size, pairs[allowed], similarity[allowed], apart)
        renamed = np.arange(len(labels))
        renamed[names] = names[host]
        labels = renamed[labels]

        changed = (np.bincount(host, minlength=len(host)) != 1)[pairs].any(axis=1)
        stale = without(distinct(host[pairs[changed]]), host[apart])
        pairs, similarity = pairs[~changed], similarity[~changed]
        active = np.zeros(len(host), bool)
        active[pairs] = active[stale] = True
        number = np.where(active, active.cumsum() - 1, -1)
        clusters, names = clusters.merged(number[host]), names[active]
        apart = number[host[apart]]
        apart = apart[(apart >= 0).all(axis=1)]
        pairs = number[np.concatenate([pairs, stale])]
        similarity = np.append(similarity, clusters.similarity(number[stale], criterion.blend))


def without(pairs: Ints, banned: Ints) -> Ints:
    """The pairs, less the banned ones."""
    return pairs[~np.isin(pair_codes(*pairs.T), pair_codes(*banned.T))] if len(banned) else pairs


def _hosts(size: Ints, pairs: Ints, similarity: Floats, apart: Ints) -> Ints:
    """The cluster that each one joins in this round, or itself."""
    count = len(size)
    rank = size * count + np.arange(count)
    source, target = np.concatenate([pairs, pairs[:, ::-1]]).T
    similarity = np.tile(similarity, 2)
    best = np.zeros(count, np.float32)
    np.maximum.at(best, source, similarity)

    # A cluster joins its best partner among those that outrank it and do not move themselves.
    good = (similarity >= _NEARLY * np.maximum(best[source], best[target])) & (
        rank[target] > rank[source]
    )
    leaves = np.zeros(count, bool)
    leaves[source[good]] = True
    good &= ~leaves[target]
    source, target, similarity = source[good], target[good], similarity[good]
    order = np.lexsort((-rank[target], -similarity, source))
    order = order[np.diff(source[order], prepend=-1) > 0]
    order = order[np.lexsort((-similarity[order], target[order]))]
    guest, host = source[order], target[order]

    # Guests have not been compared with each other. So a host at most doubles in a round, and
    # takes only one guest that has a cannot-link.
    guarded = np.isin(guest, apart)
    fits = (_running_sums(size[guest], host) <= size[host]) & (
        _running_sums(guarded.astype(np.int64), host) <= 1
    )
    hosts = np.arange(count)
    hosts[guest[fits]] = host[fits]
    return hosts


def _running_sums(values: Ints, sorted_keys: Ints) -> Ints:
    """Cumulative sums that start again with each key."""
    sums = values.cumsum()
    return np.asarray(sums - (sums - values)[np.searchsorted(sorted_keys, sorted_keys)])
