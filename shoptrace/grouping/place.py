"""Where one new shop fits, without clustering again."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from shoptrace.clustering import common_linkage
from shoptrace.constraints.closure import Ints
from shoptrace.features.views.tokens import unpack
from shoptrace.grouping.commonness import Commonness, bundled
from shoptrace.grouping.index import Index, scrambled
from shoptrace.grouping.reader import ShopReader, seed_of
from shoptrace.grouping.similarity import (
    COMMON_LINKAGE,
    COPY,
    CROWD,
    bar_for,
    vectors,
)
from shoptrace.grouping.weighing import weigh_shops
from shoptrace.grouping.weights import Floats, fitted
from shoptrace.records import Shop
from shoptrace.settings.grouping import GroupingSettings

MOST_NEAREST = 10
_SHORTLIST = 300  # shops that are compared in full
_CANDIDATES = 5  # programs
_SAMPLE = 30  # of a program's members


@dataclass(frozen=True, slots=True)
class ProgramFit:
    shops: tuple[str, ...]  # the program or lone shop where it fits; empty if it fits nowhere
    measure: str  # "copy", "common linkage" or "mean similarity"
    score: float  # of the best candidate, whether or not it fits
    threshold: float
    nearest: tuple[tuple[str, float], ...]  # shops with their similarity, nearest first


def place(
    new: Shop,
    shops: ShopReader,
    programs: Sequence[Sequence[str]],
    settings: GroupingSettings,
    *,
    legitimate: Sequence[Shop] = (),
) -> ProgramFit:
    """The best of the `programs`, or of the `shops` that are in none, by resemblance alone."""
    table = bundled().including(legitimate)
    known = set(shops.names) - {new.name}
    nearest = _nearest(new, shops.only(known), table)
    shown = tuple(nearest[:MOST_NEAREST])
    program_of = {name: program for program in programs for name in program}

    def members(name: str) -> tuple[str, ...]:
        return tuple(other for other in program_of.get(name, [name]) if other in known)

    copy = max(COPY, settings.strict_similarity)
    if nearest and nearest[0][1] >= copy:
        return ProgramFit(members(nearest[0][0]), "copy", nearest[0][1], copy, shown)

    firsts = dict.fromkeys(program_of.get(name, [name])[0] for name, _ in nearest)
    candidates = [members(name) for name in list(firsts)[:_CANDIDATES]]
    samples = [shops.load(sorted(each, key=seed_of)[:_SAMPLE]) for each in candidates]
    around = shops.load([name for name, _ in shown])
    scene = list(dict.fromkeys([new, *around, *(shop for sample in samples for shop in sample)]))
    similarity = _all_pairs(scene, table)
    measure = "common linkage" if settings.common_linkage else "mean similarity"
    verdicts = [
        _judge(similarity, np.array([scene.index(shop) for shop in sample]), settings)
        for sample in samples
    ]
    if not verdicts:
        threshold = COMMON_LINKAGE if settings.common_linkage else settings.strict_similarity
        return ProgramFit((), measure, 0, threshold, shown)
    fitting = [i for i, (score, threshold) in enumerate(verdicts) if score > threshold]
    best = max(fitting or range(len(verdicts)), key=lambda i: verdicts[i][0])
    return ProgramFit(candidates[best] if fitting else (), measure, *verdicts[best], shown)


def similarities(tokens: bytes, shops: Sequence[Shop], table: Commonness) -> Floats:
    """Of a site with these tokens to each of the shops."""
    pairs = np.array([(0, i + 1) for i in range(len(shops))], np.int64).reshape(-1, 2)
    return _similarity([Shop("", tokens), *shops], pairs, table)


def _judge(similarity: Floats, members: Ints, settings: GroupingSettings) -> tuple[float, float]:
    """The score of row 0 with some members of a cluster, and what it must exceed."""
    bar = settings.strict_similarity
    if len(members) + 1 >= CROWD:
        within = similarity[np.ix_(members, members)][np.triu_indices(len(members), 1)]
        bar = float(bar_for(within.mean(), settings.loose_similarity, bar))
    if not settings.common_linkage:
        return float(similarity[0, members].mean()), bar
    return common_linkage(similarity >= bar, [0], members), COMMON_LINKAGE


def _nearest(new: Shop, shops: ShopReader, table: Commonness) -> list[tuple[str, float]]:
    """Of the shops that hold the most of the new one's weight, those that resemble it at all."""
    tokens, values, _, _ = vectors([new.tokens], table)
    order = np.argsort(scrambled(tokens))
    index, weights = Index(scrambled(tokens[order])), np.append(values[order] ** 2, 0)
    held: list[float] = []
    for some in shops.batches():
        holder = np.repeat(np.arange(len(some)), [len(unpack(each)) for each in some])
        found = index.find(scrambled(unpack(b"".join(some))))
        held += np.bincount(holder, weights[found], len(some)).tolist()
    most = shops.stored_order[np.lexsort((shops.stored_order, np.negative(held)))[:_SHORTLIST]]
    shortlist = shops.load(shops.take(most).names)
    similarity = similarities(new.tokens, shortlist, table).tolist()
    ranked = [(shop.name, s) for shop, s in zip(shortlist, similarity, strict=True) if s > 0]
    return sorted(ranked, key=lambda pair: (-pair[1], pair[0]))


def _all_pairs(shops: Sequence[Shop], table: Commonness) -> Floats:
    pairs = np.column_stack(np.triu_indices(len(shops), 1))
    square = np.eye(len(shops), dtype=np.float32)
    a, b = pairs.T
    square[a, b] = square[b, a] = _similarity(shops, pairs, table)
    return square


def _similarity(shops: Sequence[Shop], pairs: Ints, table: Commonness) -> Floats:
    clusters = weigh_shops(ShopReader.unshuffled([shop.tokens for shop in shops]), table)
    return clusters.similarity(pairs, fitted().blend)
