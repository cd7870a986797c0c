"""Turns shops into the rows that clustering works on."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from shoptrace.constraints.closure import Ints
from shoptrace.features.views.tokens import VIEW_SHIFT, Tokens, views_of
from shoptrace.grouping.clusters import Clusters
from shoptrace.grouping.commonness import Commonness
from shoptrace.grouping.reader import ShopReader
from shoptrace.grouping.rows import Rows
from shoptrace.grouping.similarity import vectors
from shoptrace.grouping.vocabulary import Vocabulary, shared_tokens
from shoptrace.grouping.weights import COLUMNS, SOFT_LINKS, Floats, Weights


class SoftLink(NamedTuple):
    """A soft link, with its shops given by position."""

    shops: Ints
    weight: float
    key: int = 0  # a hash of its kind and value


class LinkVectors(NamedTuple):
    """Soft links as one more view of each shop, sorted by shop."""

    tokens: Tokens
    values: Floats
    shop: Ints

    @classmethod
    def of(cls, links: Sequence[SoftLink]) -> "LinkVectors":
        """Two shops overlap by the weights of their common soft links, and by 1 at most."""
        sizes = [len(link.shops) for link in links]
        shop = np.concatenate([np.empty(0, np.int64), *(link.shops for link in links)])
        keys = np.repeat(np.array([link.key for link in links], np.uint64), sizes)
        weight = np.repeat([link.weight for link in links], sizes)
        values = np.sqrt(weight / np.maximum(np.bincount(shop, weight), 1)[shop])
        tokens = np.asarray(keys >> (64 - VIEW_SHIFT) | SOFT_LINKS << VIEW_SHIFT, np.uint64)
        order = np.lexsort((tokens, shop))
        return cls(tokens[order], values[order].astype(np.float32), shop[order])

    def take(self, shops: Ints) -> "LinkVectors":
        """Those of some shops, which are numbered anew in the order given."""
        number = np.full(max(shops.max(initial=0), self.shop.max(initial=0)) + 1, -1)
        number[shops] = np.arange(len(shops))
        kept = np.flatnonzero(number[self.shop] >= 0)
        kept = kept[np.argsort(number[self.shop[kept]], kind="stable")]
        return LinkVectors(self.tokens[kept], self.values[kept], number[self.shop[kept]])


def weigh_shops(
    shops: ShopReader,
    table: Commonness,
    model: Weights | None = None,
    links: LinkVectors | None = None,
    vocabulary: Vocabulary | None = None,
) -> Clusters:
    """Each shop on its own. A token that is not in the vocabulary counts only in its presence."""
    order = shops.stored_order
    links = (links or LinkVectors.of(())).take(order)
    vocabulary = vocabulary or Vocabulary.empty().plus(
        np.append(shared_tokens(shops), links.tokens)
    )
    presence = np.zeros((len(shops), COLUMNS), np.float32)
    own, lengths = np.zeros_like(presence), np.zeros(presence.shape, np.uint32)
    all_numbers, all_values, first = bytearray(), bytearray(), 0  # these grow without a copy
    for batch in shops.batches():
        here = slice(first, first + len(batch))
        tokens, values, shop, presence[order[here]] = vectors(batch, table, model)
        linked = slice(*np.searchsorted(links.shop, [here.start, here.stop]))
        at = np.searchsorted(shop, links.shop[linked] - first, "right")
        tokens = np.insert(tokens, at, links.tokens[linked])
        values = np.insert(values, at, links.values[linked])
        shop = np.insert(shop, at, links.shop[linked] - first)
        kept, numbers = vocabulary.number(tokens)
        cell, cells = shop[kept] * COLUMNS + views_of(tokens[kept]), len(batch) * COLUMNS
        lengths[here] = np.bincount(cell, minlength=cells).reshape(-1, COLUMNS)
        own[order[here]] = np.bincount(cell, values[kept] ** 2, cells).reshape(-1, COLUMNS)
        all_numbers += numbers.data
        all_values += values[kept].data
        first = here.stop
    rows = Rows.in_order(
        lengths,
        np.frombuffer(all_numbers, np.uint32),
        np.frombuffer(all_values, np.float32),
        vocabulary.used,
    )
    ids = np.random.default_rng().integers(2**64, size=len(shops), dtype=np.uint64)
    return Clusters.of_one_shop_each(rows.take(np.argsort(order)), presence, own, ids)
