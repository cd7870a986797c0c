"""Keeps the weighed shops on disk, so that the next run weighs only those that have changed.

Clustering then starts from the same vectors as without the cache, and so finds the same programs.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import starmap
from typing import Self

import numpy as np
from numpy.typing import NDArray

from shoptrace.basics.progress import log
from shoptrace.constraints.closure import Ints
from shoptrace.features.views.tokens import Tokens, unpack
from shoptrace.grouping.cache import Cache
from shoptrace.grouping.clusters import Clusters
from shoptrace.grouping.commonness import Commonness, Keys, joined, keys_of
from shoptrace.grouping.holders import HeldKeys, holding_any
from shoptrace.grouping.index import positions_in, scrambled
from shoptrace.grouping.reader import ShopReader
from shoptrace.grouping.rows import POOL, Rows
from shoptrace.grouping.vocabulary import Vocabulary, shared_tokens
from shoptrace.grouping.weighing import LinkVectors, weigh_shops
from shoptrace.grouping.weights import Weights

_LEAST_USE = 0.7  # the share of the shops, and of what it holds, for which a cache must serve


@dataclass(frozen=True)
class _Weighed:
    """Three large arrays are saved apart, and only when all shops have been weighed."""

    clusters: Clusters
    vocabulary: Vocabulary  # has every token that two of the shops have, and perhaps more
    checksums: Tokens  # of each shop and its soft links
    large: Sequence[int]  # the checksums of the first pool's tokens and values, and of the keys
    first_keys: tuple[Ints, Tokens]  # the rest of the `HeldKeys` whose keys are saved apart
    later_keys: HeldKeys
    table: tuple[Keys, NDArray[np.uint8]]  # its keys and owners

    def save(self, cache: Cache) -> None:
        clusters, rows, vocabulary = self.clusters, self.clusters.sums, self.vocabulary
        cache.save(
            "shops",
            rows=(rows.bounds, rows.tokens[1], rows.values[1]),
            clusters=(clusters.presence, clusters.own, clusters.ids),
            vocabulary=(vocabulary.keys, vocabulary.numbers),
            checksums=(self.checksums, np.array(self.large, np.uint64)),
            first_keys=self.first_keys,
            later_keys=self.later_keys,
            table=self.table,
        )

    @classmethod
    def load(cls, cache: Cache) -> Self | None:
        if not (saved := cache.load("shops")):
            return None
        (checksums, large), (bounds, later_tokens, later_values) = saved["checksums"], saved["rows"]
        tokens, values = cache.load_large("tokens", large[0]), cache.load_large("values", large[1])
        if tokens is None or values is None:
            return None
        vocabulary = Vocabulary(*saved["vocabulary"])
        rows = Rows(bounds, (tokens, later_tokens), (values, later_values), vocabulary.used)
        clusters = Clusters.of_one_shop_each(rows, *saved["clusters"])
        keys = saved["first_keys"], HeldKeys(*saved["later_keys"])
        return cls(clusters, vocabulary, checksums, large, *keys, saved["table"])


def weigh_with_cache(
    cache: Cache | None, shops: ShopReader, table: Commonness, model: Weights, links: LinkVectors
) -> Clusters:
    """What `weigh_shops` gives."""
    if cache is None:
        return weigh_shops(shops, table, model, links)
    checksums = shops.checksums.copy()
    np.add.at(checksums, links.shop, scrambled(scrambled(links.tokens) ^ links.values.view("u4")))
    last = _Weighed.load(cache)
    if last and (row := _rows_that_hold(cache, last, shops, checksums, table)) is not None:
        stale = np.flatnonzero(row < 0)
        some, links = shops.take(stale), links.take(stale)
        vocabulary = last.vocabulary.plus(np.append(shared_tokens(some), links.tokens))
        row[stale] = len(last.clusters) + np.arange(len(stale))
        clusters = _gathered(last.clusters, weigh_shops(some, table, model, links, vocabulary), row)
        later = last.later_keys.followed_by(HeldKeys.of(some))
        keys = last.large, last.first_keys, later
    elif cache.is_read_only:
        return weigh_shops(shops, table, model, links)
    else:
        del last  # each of the large arrays is let go before the next is made
        some, held = shops, HeldKeys.of(shops)
        of_keys, first = cache.save_large("keys", held.keys), (held.lengths, held.seeds)
        del held
        vocabulary = Vocabulary.empty().plus(np.append(shared_tokens(shops), links.tokens))
        clusters = weigh_shops(shops, table, model, links, vocabulary)
        pools = {"tokens": clusters.sums.tokens[0], "values": clusters.sums.values[0]}
        large = [*starmap(cache.save_large, pools.items()), of_keys]
        keys = large, first, HeldKeys.of(ShopReader.of(()))
    log.debug("weighed %d of %d shops", len(some), len(shops))
    _Weighed(clusters, vocabulary, checksums, *keys, (table.keys, table.owners)).save(cache)
    return clusters


def _rows_that_hold(
    cache: Cache, last: _Weighed, shops: ShopReader, checksums: Tokens, table: Commonness
) -> Ints | None:
    """Each shop's row in `last`, or -1 if it must be weighed. None if too few rows would serve.

    The row of an unchanged shop is out of date if the table now weighs one of its tokens
    differently, or if it lacks a token that was the shop's alone and that a changed shop has.
    """

    def serve(rows: Ints) -> bool:
        sums, kept = last.clusters.sums, rows[rows >= 0]
        in_use = sums.lengths[kept[sums.bounds[kept, POOL] == 0]].sum()
        is_lean = cache.is_read_only or in_use >= _LEAST_USE * sum(map(len, sums.tokens))
        return bool(is_lean and len(kept) >= _LEAST_USE * len(rows))

    row = positions_in(last.checksums, checksums)
    if not serve(row) or (keys := cache.load_large("keys", last.large[2])) is None:
        return None

    def holders(wanted: Keys) -> Ints:
        held = HeldKeys(keys, *last.first_keys), last.later_keys
        seeds = joined(one.holders(wanted) for one in held)
        return np.flatnonzero(np.isin(shops.seeds, seeds) & (row >= 0))

    changed = shops.take(np.flatnonzero(row < 0))
    new = joined(last.vocabulary.unknown(unpack(b"".join(batch))) for batch in changed.batches())
    row[holders(table.recounted_since(*last.table))] = -1
    likely = holders(keys_of(new))
    row[likely[holding_any(shops.take(likely), new)]] = -1
    return row if serve(row) else None


def _gathered(old: Clusters, new: Clusters, rows: Ints) -> Clusters:
    return Clusters.of_one_shop_each(
        old.sums.followed_by(new.sums).take(rows),
        np.concatenate([old.presence, new.presence])[rows],
        np.concatenate([old.own, new.own])[rows],
        np.concatenate([old.ids, new.ids])[rows],
    )
