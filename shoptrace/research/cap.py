"""The paper's section 4: eight linkages on each feature, CC, and CCC as constraints are added."""

from collections.abc import Iterable

import numpy as np

from shoptrace.basics.errors import InputError
from shoptrace.basics.sequences import round_robin
from shoptrace.clustering.ccc import Search, consensus
from shoptrace.clustering.labels import renumber
from shoptrace.clustering.linkage import LINKAGES, linkage_labels
from shoptrace.clustering.scores import pairwise_scores
from shoptrace.constraints.closure import Floats, Ints
from shoptrace.constraints.cover import random_cover
from shoptrace.constraints.pairwise import Constraints
from shoptrace.research.results import Figure, Panel, Results, Sheet

BUDGETS = range(10, 81, 10)
_RANDOM_PARTITIONS = 100


def run_cap(
    distances: Iterable[tuple[str, Floats]],
    truth: Ints,
    mined: Constraints,
    *,
    default: Ints | None = None,
    search: Search = "paper",
    seed: int = 0,
) -> Results:
    """Figures 6 and 7 and Table 4, from each feature's distances and the mined must-links.

    `default` holds the programs of the default method, to be shown beside the paper's.
    """
    truth = renumber(truth)
    n, k = len(truth), int(truth.max()) + 1
    rng = np.random.default_rng(seed)
    sequence = constraint_sequence(truth, mined, rng)
    budgets = [None, *(_first(sequence, count, n) for count in BUDGETS), mined]
    plain: dict[str, list[float]] = {}
    fused: dict[str, list[float]] = {}
    methods = [] if default is None else [_method("default", "all", "nothing", truth, default)]
    for feature, matrix in distances:
        bases = [linkage_labels(matrix, method, k) for method in LINKAGES]
        plain[feature] = [pairwise_scores(truth, labels).f for labels in bases]
        found = [consensus(bases, given, search=search, random_state=seed) for given in budgets]
        fused[feature] = [pairwise_scores(truth, labels).f for labels in found]
        methods += [
            _method("CCC_mined", feature, "k", truth, found[-1]),
            _method(f"CCC_{BUDGETS[-1]}", feature, "k and constraints", truth, found[-2]),
        ]
    if not plain:
        raise InputError("the shops have none of the paper's features")
    guesses = rng.integers(k, size=(_RANDOM_PARTITIONS, n))
    chance = float(np.mean([pairwise_scores(truth, guess).f for guess in guesses]))
    by_method = {method: [f[i] for f in plain.values()] for i, method in enumerate(LINKAGES)}
    figures = [
        Figure("figure-6", [Panel("Linkages by feature", "feature", [*plain], by_method, chance)]),
        Figure("figure-7", [Panel("Features by linkage", "linkage", LINKAGES, plain, chance)]),
    ]
    header = ["shops", "programs", "mined_links", "against_labels", "random_f"]
    facts = [[n, k, len(mined), mined.broken(truth), chance]]
    sheets = [Sheet("dataset", "The dataset", header, facts), *_table_4(plain, fused)]
    if default is not None:
        columns = ["method", "feature", "from_labels", "programs", "precision", "recall", "f"]
        sheets.append(Sheet("methods", "The default method beside the paper's", columns, methods))
    return Results(sheets, figures)


def _method(name: str, feature: str, told: str, truth: Ints, labels: Ints) -> list[object]:
    return [name, feature, told, len(np.unique(labels)), *pairwise_scores(truth, labels)]


def constraint_sequence(truth: Ints, mined: Constraints, rng: np.random.Generator) -> Ints:
    """Rows of two objects and whether they must link. None follows from the rows above it.

    As in the paper, the mined must-links come first, and random true constraints of either kind
    complete them. A mined link that the labels deny is left out, since those could contradict it.
    """
    shuffled = Constraints(mined.n, rng.permutation(mined.must_link))
    cover = random_cover(truth, shuffled, random_state=rng, limit=BUDGETS[-1])
    true = mined.must_link[truth[mined.must_link[:, 0]] == truth[mined.must_link[:, 1]]]
    count = mined.n - len(Constraints(mined.n, true).closure.sizes)
    must = [(a, b, 1) for a, b in cover.must_link]
    cannot = [(a, b, 0) for a, b in cover.cannot_link]
    in_turn = round_robin([must[count:], cannot])
    return np.array([*must[:count], *in_turn], np.int64).reshape(-1, 3)


def _first(sequence: Ints, count: int, n: int) -> Constraints:
    pairs, must = sequence[:count, :2], sequence[:count, 2] == 1
    return Constraints(n, pairs[must], pairs[~must])


def _table_4(plain: dict[str, list[float]], fused: dict[str, list[float]]) -> list[Sheet]:
    """The table, and apart from it the gains over the mean linkage that the paper brackets."""
    table = np.array([[min(f), max(f), np.mean(f), *fused[name]] for name, f in plain.items()])
    table = np.vstack([table, table.mean(axis=0)])
    gains = 100 * (table[:, 3:] / np.where(table[:, 2:3], table[:, 2:3], np.nan) - 1)
    columns = ["CC", *(f"CCC_{count}" for count in BUDGETS), "CCC_mined"]
    scores, percents = (
        [[name, *row] for name, row in zip([*plain, "mean"], values.tolist(), strict=True)]
        for values in (table, gains.round(1))
    )
    title = "Table 4: pairwise F of the eight linkages, and of their consensus by constraints"
    return [
        Sheet("table-4", title, ["feature", "min", "max", "mean", *columns], scores),
        Sheet("table-4-gain-percent", "", ["feature", *columns], percents),
    ]
