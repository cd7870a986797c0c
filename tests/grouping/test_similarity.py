import math
from collections import Counter
from itertools import combinations, product

import numpy as np
import pytest

from benchmarks.scale_shops import invent_shops, tokens_of
from shoptrace.features.views.tokens import View, families_of, unpack
from shoptrace.grouping.commonness import bundled
from shoptrace.grouping.reader import ShopReader
from shoptrace.grouping.weighing import weigh_shops
from shoptrace.grouping.weights import COLUMNS, by_view, fitted


def plain_vector(packed):
    tokens, table = unpack(packed), bundled()
    weights = table.rarity(tokens) * table.family_weight(families_of(tokens))
    weight = dict(zip(tokens.tolist(), weights.tolist(), strict=True))
    families, views = Counter(), Counter()
    for token in weight:
        families[token >> 40] += weight[token]
    for token in weight:
        if token >> 40 & 0xFFFFF:
            weight[token] /= math.sqrt(max(families[token >> 40], 1))
        views[token >> 60] += weight[token]
    return {
        t: math.sqrt(w / (views[t >> 60] + fitted().half_evidence[t >> 60]))
        for t, w in weight.items()
    }


def plain_overlap(a, b):
    overlap = np.zeros(COLUMNS)
    for token in a.keys() & b.keys():
        overlap[token >> 60] += a[token] * b[token]
    return overlap


def test_summed_vectors_give_the_means_over_pairs():
    shops = [tokens_of(shop) for shop in invent_shops(30)]
    plain, labels = list(map(plain_vector, shops)), np.arange(30) % 3
    clusters = weigh_shops(ShopReader.unshuffled(shops), bundled()).merged(labels)
    first, second = plain[0::3], plain[1::3]
    between = np.mean([plain_overlap(*pair) for pair in product(first, second)], axis=0)
    within = np.mean([plain_overlap(*pair) for pair in combinations(first, 2)], axis=0)
    assert between.any() and within.any()
    assert clusters.between(np.array([[0, 1]])).overlap[0] == pytest.approx(between, abs=1e-5)
    assert clusters.within(np.array([0])).overlap[0] == pytest.approx(within, abs=1e-5)


def test_a_missing_view_abstains_and_a_different_one_counts_against():
    links = by_view({View.LINKS: 0.5})[None]
    both = by_view({View.LINKS: 0.5, View.CODE: 0.5})[None]
    different, missing, alike = (
        fitted().blend.similarity(overlap, presence)[0]
        for overlap, presence in [(links, both), (links, links), (both, both)]
    )
    assert different < missing < alike
