"""Learns the stock of software that the table hardly knows from the crawl's own sites on it.

Rarity within a crawl would punish exactly the big programs. So the sites that look honest teach it
where there are enough of them, and elsewhere each likely program counts once.
"""

from collections.abc import Sequence, Set
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from shoptrace.basics.graphs import component_labels
from shoptrace.constraints.closure import Ints
from shoptrace.features.views.tokens import View
from shoptrace.grouping.commonness import COMMONPLACE, Commonness
from shoptrace.grouping.reader import ShopReader, seed_of
from shoptrace.grouping.similarity import COPY, CROWD
from shoptrace.grouping.weighing import weigh_shops
from shoptrace.grouping.weights import Floats, Weights
from shoptrace.records import BackgroundShop, Shop
from shoptrace.settings.grouping import GroupingSettings

# The fake score under which a site looks plainly honest. A page with no clue at all scores 0.08.
HONEST_BELOW = 0.05
_SHARED_TEXT = 0.2  # the cosine of two sites' sentences
_SAMPLE = 300  # sites of one software


def choose_background(
    shops: ShopReader,
    table: Commonness,
    model: Weights,
    settings: GroupingSettings,
    honest: Set[str] = frozenset(),
) -> list[BackgroundShop]:
    """Unrelated sites of each such software. `honest` names those that score `HONEST_BELOW`."""
    software, users = np.unique(shops.software[shops.software > 0], return_counts=True)
    background = []
    for one in software[(users >= CROWD) & (table.familiarity(software) < 1)]:
        sites = shops.take(np.flatnonzero(shops.software == one))
        # One campaign that passes for honest must not make its own kit stock.
        if len(plain := sites.only(honest)) >= COMMONPLACE:
            sample = _Sample.of(plain, table, model)
            if len(sample.unrelated(settings)) >= COMMONPLACE:
                originals = sample.originals(settings)
                background += [BackgroundShop(s.name, s.tokens, True) for s in originals]
                continue
        if len(unrelated := _Sample.of(sites, table, model).unrelated(settings)) >= CROWD:
            background += [BackgroundShop(site.name, site.tokens) for site in unrelated]
    return background


@dataclass(frozen=True)
class _Sample:
    shops: Sequence[Shop]
    pairs: Ints
    similarity: Floats
    shares_text: NDArray[np.bool_]

    @classmethod
    def of(cls, sites: ShopReader, table: Commonness, model: Weights) -> "_Sample":
        shops = sorted(sites.load(sites.names[:_SAMPLE]), key=lambda shop: seed_of(shop.name))
        clusters = weigh_shops(ShopReader.of(shops), table, model)
        pairs = np.column_stack(np.triu_indices(len(shops), 1))
        overlap, presence = clusters.between(pairs)
        shares_text = overlap[:, View.TEXT] > _SHARED_TEXT * presence[:, View.TEXT]
        return cls(shops, pairs, model.blend.similarity(overlap, presence), shares_text)

    def originals(self, settings: GroupingSettings) -> list[Shop]:
        """The first of each set of copies. Strangers share code, but hardly their sentences."""
        bar = np.where(self.shares_text, settings.loose_similarity, COPY)
        return self._firsts(self.pairs[self.similarity >= bar])

    def unrelated(self, settings: GroupingSettings) -> list[Shop]:
        """The first of each set of close shops, which takes in those that are loosely like it."""
        close = self.pairs[self.similarity >= settings.strict_similarity]
        is_loose = self.similarity >= settings.loose_similarity
        return self._firsts(self.pairs[np.isin(self.pairs, close).any(axis=1) & is_loose])

    def _firsts(self, related: Ints) -> list[Shop]:
        firsts = np.unique(component_labels(len(self.shops), related), return_index=True)[1]
        return [self.shops[at] for at in firsts]
