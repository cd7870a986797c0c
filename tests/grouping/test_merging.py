from itertools import combinations

import numpy as np
import pytest

from benchmarks.scale_shops import invent_shops, tokens_of
from shoptrace.clustering import pairwise_scores
from shoptrace.grouping.candidates import propose
from shoptrace.grouping.commonness import bundled
from shoptrace.grouping.merging import Criterion, agglomerate
from shoptrace.grouping.reader import ShopReader
from shoptrace.grouping.weighing import weigh_shops
from shoptrace.grouping.weights import fitted


def plain_average_linkage(shops, threshold):
    labels = np.arange(len(shops))
    while labels.max():
        pairs = np.array(list(combinations(range(labels.max() + 1), 2)))
        similarity = fitted().blend.similarity(*shops.merged(labels).between(pairs))
        if similarity.max() < threshold:
            break
        kept, gone = pairs[similarity.argmax()]
        labels = np.unique(np.where(labels == gone, kept, labels), return_inverse=True)[1]
    return labels


@pytest.mark.parametrize("seed", range(3))
def test_rounds_over_candidates_agree_with_plain_average_linkage(seed):
    tokens = [tokens_of(shop) for shop in invent_shops(70, fidelity=0.5, seed=seed)]
    shops = weigh_shops(ShopReader.unshuffled(tokens), bundled())
    pairs = propose(shops, np.arange(70, dtype=np.uint64))
    labels = agglomerate(shops, pairs, np.empty((0, 2), int), Criterion(fitted().blend, 0.1, 0.1))
    assert 10 < len(set(labels)) < 60
    assert pairwise_scores(plain_average_linkage(shops, 0.1), labels).f == 1
