"""Keeps the weighed shops on disk, so that the next run weighs only those that have changed.

Clustering then starts from the same vectors as without the cache, and so finds the same programs.
"""

import logging
from dataclasses import dataclass
from pathlib import Path
from typing import Self
from zipfile import BadZipFile

import numpy as np
from numpy.typing import NDArray
from xxhash import xxh3_64_intdigest

from shoptrace.basics.drafts import remove_drafts, replacing
from shoptrace.clustering.kernels import source_checksum
from shoptrace.constraints.closure import Ints
from shoptrace.features.views.tokens import Tokens, unpack
from shoptrace.grouping.clusters import Clusters
from shoptrace.grouping.commonness import Commonness, joined, top_halves
from shoptrace.grouping.index import Index, distinct_keys, scrambled
from shoptrace.grouping.reader import ShopReader
from shoptrace.grouping.rows import Rows
from shoptrace.grouping.vocabulary import Vocabulary, shared_tokens
from shoptrace.grouping.weighing import LinkVectors, weigh_shops
from shoptrace.grouping.weights import Weights

log = logging.getLogger(__name__)

_LEAST_USE = 0.7  # the share of the shops, and of what it holds, for which a cache must serve


@dataclass(frozen=True)
class _Weighed:
    clusters: Clusters
    checksums: Tokens  # of each shop and its soft links
    vocabulary: Vocabulary  # has every token that two of the shops have, and perhaps more
    table_keys: NDArray[np.uint32]
    table_owners: NDArray[np.uint8]

    def save(self, path: Path, recipe: int) -> None:
        clusters, rows = self.clusters, self.clusters.sums
        path.parent.mkdir(exist_ok=True)
        remove_drafts(path.parent)
        with replacing(path) as draft, draft.open("wb") as file:
            np.savez(
                file,
                *(rows.bounds, rows.tokens, rows.values, clusters.presence, clusters.own),
                *(self.vocabulary.keys, self.vocabulary.numbers),
                *(self.checksums, self.table_keys, self.table_owners),
                recipe=np.uint64(recipe),
            )

    @classmethod
    def load(cls, path: Path, recipe: int) -> Self | None:
        with path.open("rb") as file, np.lib.npyio.NpzFile(file) as saved:
            if saved["recipe"] != recipe:
                return None
            arrays = (saved[f"arr_{number}"] for number in range(10))
            bounds, tokens, values, presence, own, keys, numbers, checksums, *table = arrays
        vocabulary = Vocabulary(keys, numbers)
        rows = Rows(bounds, tokens, values, vocabulary.used)
        return cls(Clusters.of_one_shop_each(rows, presence, own), checksums, vocabulary, *table)


def weigh_with_cache(
    path: Path | None, shops: ShopReader, table: Commonness, model: Weights, links: LinkVectors
) -> Clusters:
    """What `weigh_shops` gives. A cache that cannot be read or written only costs time."""
    if path is None:
        return weigh_shops(shops, table, model, links)
    checksums, recipe = shops.checksums.copy(), _recipe(table, model)
    np.add.at(checksums, links.shop, scrambled(scrambled(links.tokens) ^ links.values.view("u4")))
    last = None
    try:
        last = _Weighed.load(path, recipe) if path.exists() else None
    except (OSError, BadZipFile, ValueError, KeyError, EOFError) as error:
        log.warning("weighing all shops again, as %s cannot be read: %s", path, error)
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
        clusters, last = _gathered(last.clusters, clusters, row), None
    try:
        _Weighed(clusters, checksums, vocabulary, table.keys, table.owners).save(path, recipe)
    except OSError as error:
        log.warning("the next run will weigh all shops, as %s cannot be written: %s", path, error)
    return clusters


def _recipe(table: Commonness, model: Weights) -> int:
    """A checksum of all that shapes every shop's vector."""
    arrays = table.families, table.novelty, model.half_evidence, model.on_unknown_software
    code = source_checksum(Path(__file__).parent)
    return xxh3_64_intdigest(b"".join(array.tobytes() for array in arrays), code)


def _rows_that_hold(
    last: _Weighed, shops: ShopReader, checksums: Tokens, table: Commonness
) -> Ints | None:
    """Each shop's row in `last`, or -1 if it must be weighed. None if too few rows would serve.

    The row of an unchanged shop is out of date if the table now weighs one of its tokens
    differently, or if it lacks a token that was the shop's alone and that a changed shop has.
    """

    def serve(rows: Ints) -> bool:
        sums, kept = last.clusters.sums, rows[rows >= 0]
        is_lean = sums.lengths[kept].sum() >= _LEAST_USE * len(sums.tokens)
        return bool(is_lean and len(kept) >= _LEAST_USE * len(rows))

    order = np.argsort(last.checksums)
    row = np.append(order, -1)[Index(last.checksums[order]).find(checksums)]
    if not serve(row):
        return None
    changed, unchanged = shops.take(np.flatnonzero(row < 0)), np.flatnonzero(row >= 0)
    new = joined(last.vocabulary.unknown(unpack(b"".join(batch))) for batch in changed.batches())
    recounted = table.keys_changed_since(last.table_keys, last.table_owners)
    row[unchanged[_holders(shops.take(unchanged), distinct_keys(new), recounted)]] = -1
    return row if serve(row) else None


def _holders(shops: ShopReader, keys: Tokens, halves: Tokens) -> NDArray[np.bool_]:
    """Which shops have a token that is scrambled to one of the keys, or to one of their halves."""
    holds, first = np.zeros(len(shops), bool), 0
    if len(wanted := np.append(keys, halves)):
        shift = 60 - len(wanted).bit_length()
        may_be_wanted = np.zeros(2 ** (64 - shift), bool)
        may_be_wanted[wanted >> shift] = True
        by_key, by_half = Index(keys), Index(halves)
        for batch in shops.batches():
            held = scrambled(unpack(b"".join(batch)))
            at = np.flatnonzero(may_be_wanted.take((held >> shift).view(np.int64)))
            at = at[(by_key.find(held[at]) >= 0) | (by_half.find(top_halves(held[at])) >= 0)]
            ends = np.cumsum(list(map(len, batch)))
            holds[first + np.searchsorted(ends, at * held.itemsize, "right")] = True
            first += len(batch)
    return holds


def _gathered(old: Clusters, new: Clusters, rows: Ints) -> Clusters:
    return Clusters.of_one_shop_each(
        old.sums.followed_by(new.sums).take(rows),
        np.concatenate([old.presence, new.presence])[rows],
        np.concatenate([old.own, new.own])[rows],
    )
