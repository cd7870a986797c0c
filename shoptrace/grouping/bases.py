"""The base clusterings. They obey the constraints: the first of their two uses."""

import numpy as np
from scipy import sparse

from shoptrace.basics.graphs import component_labels
from shoptrace.clustering import common_linkage_labels
from shoptrace.constraints import Constraints
from shoptrace.constraints.closure import Ints
from shoptrace.grouping.cache import Cache
from shoptrace.grouping.candidates import distinct
from shoptrace.grouping.clusters import Clusters
from shoptrace.grouping.merging import Criterion, agglomerate
from shoptrace.grouping.pair_cache import judge_with_cache
from shoptrace.grouping.similarity import COMMON_LINKAGE, CROWD
from shoptrace.grouping.weights import Floats, Weights
from shoptrace.settings.grouping import GroupingSettings

_MOST_NEIGHBOURS = 20  # beyond it, candidate pairs are only a sample of a neighbourhood


def base_clusterings(
    cores: Clusters,
    pairs: Ints,
    apart: Ints,
    model: Weights,
    settings: GroupingSettings,
    cache: Cache | None,
) -> dict[str, Ints]:
    """The labels that each blend gives, and those of common linkage. A label of -1 abstains."""
    strict, loose = settings.strict_similarity, settings.loose_similarity
    blends, bases = model.bases, {}

    def by_each_blend(overlap: Floats, presence: Floats) -> Floats:
        return np.column_stack([one.similarity(overlap, presence) for one in blends.values()])

    similarities = judge_with_cache(cache, "pairs-of-cores", cores, pairs, by_each_blend)
    for (name, blend), similarity in zip(blends.items(), similarities.T, strict=True):
        near = pairs[similarity >= loose]
        close = pairs[similarity >= max(strict, loose)]
        tight = agglomerate(cores, close, apart, Criterion(blend, strict, strict))
        tight = np.unique(tight, return_inverse=True)[1]
        stage = cores.merged(tight), distinct(tight[near]), tight[apart]
        criterion = Criterion(blend, strict, loose)
        labels = _only_crowds(agglomerate(*stage, criterion), stage[0].size)[tight]
        # Finding no partner in one view says little, so there such a base abstains.
        alone = np.bincount(labels)[labels] == 1
        bases[name] = np.where(alone & (blend is not model.blend), -1, labels)
        if settings.common_linkage and blend is model.blend:
            labels = _by_common_linkage(*stage, criterion)
            bases["common linkage"] = _only_crowds(labels, stage[0].size)[tight]
    return bases


def _only_crowds(labels: Ints, size: Ints) -> Ints:
    """Undo the loose merges that made a small cluster: a few shops are alike by chance."""
    shops = np.bincount(labels + 1, size)[labels + 1]
    return np.where((labels < 0) | (shops >= CROWD), labels, len(labels) + np.arange(len(labels)))


def _by_common_linkage(clusters: Clusters, pairs: Ints, apart: Ints, criterion: Criterion) -> Ints:
    """Merge clusters that have the same neighbours, themselves included."""
    count = len(clusters)
    pairs = pairs[criterion.allows(clusters, pairs, clusters.similarity(pairs, criterion.blend))]
    block = component_labels(count, pairs)
    unsure = np.isin(block, block[np.bincount(pairs.ravel(), minlength=count) > _MOST_NEIGHBOURS])
    a, b = pairs[~unsure[pairs[:, 0]]].T
    edges = sparse.csr_array((np.ones(len(a)), (a, b)), shape=(count, count))
    neighbours = edges + edges.T + sparse.eye_array(count)
    labels = common_linkage_labels(neighbours, COMMON_LINKAGE, Constraints(count, (), apart))
    return np.where(unsure, -1, labels)
