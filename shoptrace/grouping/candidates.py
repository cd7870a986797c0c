"""Pairs that are worth comparing, found in time that grows with the tokens and not the pairs."""

import numpy as np

from shoptrace.clustering.kernels import kernel
from shoptrace.constraints.closure import Ints
from shoptrace.features.views.tokens import Tokens
from shoptrace.grouping.clusters import Clusters
from shoptrace.grouping.index import scrambled
from shoptrace.grouping.rows import POOL, Places
from shoptrace.grouping.weights import COLUMNS, Floats

SHUFFLES = 4
PARTNERS = 4  # of each cluster, in each shuffle


def propose(clusters: Clusters, seeds: Tokens) -> Ints:
    """Line the clusters up, and pair each with those that last held the most of its tokens.

    The `seeds` fix the shuffles. They come from names, so that other shops do not disturb them.
    """
    sums, count = clusters.sums, len(clusters)
    partners = np.full((SHUFFLES, count, PARTNERS), -1)
    for chosen in partners:
        seeds = scrambled(seeds)
        last, votes = np.full(sums.width, count, np.uint32), np.zeros(count + 1, np.float32)
        votes[-1] = -np.inf
        voted = np.empty(count + 1, np.uint32)
        _choose(
            sums.bounds, sums.tokens, sums.values, np.argsort(seeds), last, votes, voted, chosen
        )
    each = np.arange(count)[:, None]
    return _distinct(each, np.where(partners < 0, each, partners))


def distinct(pairs: Ints) -> Ints:
    """Each pair of two different numbers once, sorted, the lower number first."""
    return _distinct(*pairs.T)


def pair_codes(a: Ints, b: Ints) -> Ints:
    """One number for each pair, whichever of the two comes first."""
    return np.asarray(np.minimum(a, b) << 32 | np.maximum(a, b))


def _distinct(a: Ints, b: Ints) -> Ints:
    codes = pair_codes(a, b)[a != b]
    codes.sort()
    codes = codes[np.diff(codes, prepend=-1) > 0]
    return np.column_stack([codes >> 32, codes & 0xFFFFFFFF])


@kernel
def _choose(
    bounds: Places,
    token_pools: tuple[Places, Places],
    value_pools: tuple[Floats, Floats],
    order: Ints,
    last: Places,
    votes: Floats,
    voted: Places,
    chosen: Ints,
) -> None:
    """The last of the votes is that of nobody, who holds a token at first and is never chosen."""
    for row in order:
        tokens, values = token_pools[bounds[row, POOL]], value_pools[bounds[row, POOL]]
        count = 0
        for at in range(bounds[row, 0], bounds[row, COLUMNS]):
            holder = last[tokens[at]]
            last[tokens[at]] = row
            voted[count] = holder
            count += votes[holder] == 0  # a branch here would be guessed wrong too often
            votes[holder] += values[at] * values[at]
        best, bar = chosen[row], 0.0
        for other in voted[:count]:
            if votes[other] >= bar:
                rival = np.int64(other)
                for place in range(PARTNERS):
                    held = best[place]
                    if held < 0 or (votes[rival], held) > (votes[held], rival):
                        best[place], rival = rival, held
                    if rival < 0:
                        break
                bar = votes[best[-1]]
        for other in voted[:count]:
            votes[other] = 0
