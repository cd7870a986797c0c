"""Keeps the weighed shops on disk, so that the next run weighs only those that have changed.

Clustering then starts from the same vectors as without the cache, and so finds the same programs.
"""

import logging
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from shoptrace.clustering.kernels import kernel
from shoptrace.constraints.closure import Ints
from shoptrace.features.views.tokens import Tokens, unpack
from shoptrace.grouping.cache import Cache
from shoptrace.grouping.clusters import Clusters
from shoptrace.grouping.commonness import Commonness, joined, top_halves
from shoptrace.grouping.index import Index, distinct_keys, positions_in, scrambled
from shoptrace.grouping.reader import ShopReader
from shoptrace.grouping.rows import POOL, Rows
from shoptrace.grouping.vocabulary import Vocabulary, shared_tokens
from shoptrace.grouping.weighing import LinkVectors, weigh_shops
from shoptrace.grouping.weights import Weights

log = logging.getLogger(__name__)

_LEAST_USE = 0.7  # the share of the shops, and of what it holds, for which a cache must serve


@dataclass(frozen=True)
class _Weighed:
    clusters: Clusters
    vocabulary: Vocabulary  # has every token that two of the shops have, and perhaps more
    checksums: Tokens  # of each shop and its soft links
    pool_checksums: Tokens  # of the first pool's tokens and values, which are saved only once
    table_counts: Tokens

    def save(self, cache: Cache) -> None:
        clusters, rows = self.clusters, self.clusters.sums
        cache.save(
            "shops",
            *(rows.bounds, rows.tokens[1], rows.values[1]),
            *(self.vocabulary.keys, self.vocabulary.numbers),
            *(self.checksums, self.pool_checksums, self.table_counts),
            *(clusters.presence, clusters.own, clusters.ids),
        )

    @classmethod
    def load(cls, cache: Cache) -> Self | None:
        if not (saved := cache.load("shops")):
            return None
        bounds, later_tokens, later_values, keys, numbers, checksums, pools, counts, *rest = saved
        tokens, values = cache.load_large("tokens", pools[0]), cache.load_large("values", pools[1])
        if tokens is None or values is None:
            return None
        vocabulary = Vocabulary(keys, numbers)
        rows = Rows(bounds, (tokens, later_tokens), (values, later_values), vocabulary.used)
        return cls(Clusters.of_one_shop_each(rows, *rest), vocabulary, checksums, pools, counts)


def weigh_with_cache(
    cache: Cache | None, shops: ShopReader, table: Commonness, model: Weights, links: LinkVectors
) -> Clusters:
    """What `weigh_shops` gives."""
    if cache is None:
        return weigh_shops(shops, table, model, links)
    checksums = shops.checksums.copy()
    np.add.at(checksums, links.shop, scrambled(scrambled(links.tokens) ^ links.values.view("u4")))
    last = _Weighed.load(cache)
    row = _rows_that_hold(last, shops, checksums, table) if last else None
    if row is None:
        last, row = None, np.full(len(shops), -1)
    stale = np.flatnonzero(row < 0)
    log.debug("weighing %d of %d shops", len(stale), len(shops))
    some, links = shops.take(stale), links.take(stale)
    vocabulary = last.vocabulary if last else Vocabulary.empty()
    vocabulary = vocabulary.plus(np.append(shared_tokens(some), links.tokens))
    clusters = weigh_shops(some, table, model, links, vocabulary)
    if last:
        row[stale] = len(last.clusters) + np.arange(len(stale))
        clusters, pools = _gathered(last.clusters, clusters, row), last.pool_checksums
    else:
        tokens, values = clusters.sums.tokens[0], clusters.sums.values[0]
        saved = cache.save_large("tokens", tokens), cache.save_large("values", values)
        pools = np.array(saved, np.uint64)
    _Weighed(clusters, vocabulary, checksums, pools, table.counts).save(cache)
    return clusters


def _rows_that_hold(
    last: _Weighed, shops: ShopReader, checksums: Tokens, table: Commonness
) -> Ints | None:
    """Each shop's row in `last`, or -1 if it must be weighed. None if too few rows would serve.

    The row of an unchanged shop is out of date if the table now weighs one of its tokens
    differently, or if it lacks a token that was the shop's alone and that a changed shop has.
    """

    def serve(rows: Ints) -> bool:
        sums, kept = last.clusters.sums, rows[rows >= 0]
        in_use = sums.lengths[kept[sums.bounds[kept, POOL] == 0]].sum()
        is_lean = in_use >= _LEAST_USE * sum(map(len, sums.tokens))
        return bool(is_lean and len(kept) >= _LEAST_USE * len(rows))

    row = positions_in(last.checksums, checksums)
    if not serve(row):
        return None
    changed, unchanged = shops.take(np.flatnonzero(row < 0)), np.flatnonzero(row >= 0)
    new = joined(last.vocabulary.unknown(unpack(b"".join(batch))) for batch in changed.batches())
    recounted = top_halves(np.setxor1d(table.counts, last.table_counts, assume_unique=True))
    row[unchanged[_holders(shops.take(unchanged), distinct_keys(new), recounted)]] = -1
    return row if serve(row) else None


def _holders(shops: ShopReader, keys: Tokens, halves: Tokens) -> NDArray[np.bool_]:
    """Which shops have a token that is scrambled to one of the keys, or to one of the halves."""
    holds, first = np.zeros(len(shops), bool), 0
    if len(wanted := np.append(keys, halves)):
        shift = np.uint64(max(59 - len(wanted).bit_length(), 32))
        is_wanted = np.zeros(2 ** (64 - int(shift)), bool)
        is_wanted[wanted >> shift] = True
        bits, by_key, by_half = (
            np.packbits(is_wanted, bitorder="little"),
            Index(keys),
            Index(halves),
        )
        for batch in shops.batches():
            tokens = unpack(b"".join(batch))
            at = np.empty(len(tokens), np.int64)
            at = at[: _sieve(tokens, shift, bits, at)]
            held = scrambled(tokens[at])
            at = at[(by_key.find(held) >= 0) | (by_half.find(top_halves(held)) >= 0)]
            ends = np.cumsum(list(map(len, batch)))
            holds[first + np.searchsorted(ends, at * tokens.itemsize, "right")] = True
            first += len(batch)
    return holds


@kernel
def _sieve(tokens: Tokens, shift: np.uint64, bits: NDArray[np.uint8], passed: Ints) -> int:
    """Note the positions of the tokens whose bit is set, and count them."""
    count = 0
    for at in range(len(tokens)):
        bit = np.int64(scrambled(tokens[at]) >> shift)
        passed[count] = at
        count += bits[bit >> 3] >> (bit & 7) & 1
    return count


def _gathered(old: Clusters, new: Clusters, rows: Ints) -> Clusters:
    return Clusters.of_one_shop_each(
        old.sums.followed_by(new.sums).take(rows),
        np.concatenate([old.presence, new.presence])[rows],
        np.concatenate([old.own, new.own])[rows],
        np.concatenate([old.ids, new.ids])[rows],
    )
