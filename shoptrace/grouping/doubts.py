"""The pairs of shops that are most worth an analyst's look."""

from collections.abc import Sequence

import numpy as np

from shoptrace.constraints.closure import Ints
from shoptrace.grouping.candidates import pair_codes
from shoptrace.grouping.weights import Floats
from shoptrace.records import Doubt
from shoptrace.settings.grouping import GroupingSettings

MOST_DOUBTS = 200
_WEAK = 1.25  # times the strict similarity


def find_doubts(
    names: Sequence[str],
    program: Ints,
    copies: Ints,
    pairs: Ints,
    similarity: Floats,
    apart: Ints,
    settings: GroupingSettings,
) -> tuple[Doubt, ...]:
    """The nearest pair between two clusters, and the best tie of what is only weakly joined."""
    order = np.argsort(-similarity, kind="stable")
    order = order[similarity[order] >= settings.loose_similarity]
    pairs, similarity = pairs[order], similarity[order]
    size = np.bincount(program)[program]
    together = np.equal(*program[pairs].T)
    moves = np.zeros(len(pairs), np.int64)

    between = pair_codes(*program[pairs].T)
    misses = np.unique(between, return_index=True)[1]
    misses = misses[~together[misses] & ~np.isin(between[misses], pair_codes(*program[apart].T))]
    moves[misses] = size[pairs[misses]].min(axis=1)

    joining = np.flatnonzero(together & np.not_equal(*copies[pairs].T))
    joins = joining[np.unique(copies[pairs[joining]], return_index=True)[1] // 2]
    joins = joins[similarity[joins] < _WEAK * settings.strict_similarity]
    moves[joins] = np.bincount(copies)[copies[pairs[joins]]].min(axis=1)

    chosen = np.argsort(-moves, kind="stable")[: min(MOST_DOUBTS, np.count_nonzero(moves))]
    doubts = []
    for at in chosen:
        a, b = sorted(names[shop] for shop in pairs[at])
        doubts.append(Doubt(a, b, float(similarity[at]), int(moves[at]), bool(together[at])))
    return tuple(doubts)
