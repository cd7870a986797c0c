"""How well the default groups real sites, with everything that is fitted held out.

    python -m benchmarks.accuracy DATA [--ablation]

DATA holds the datasets `storefronts`, `other-sites`, `shop-links` and `policies`. Each half of the
sites is grouped with a table, lists and weights that were made from the other half alone.
"""

import argparse
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from benchmarks.accuracy_fit import fit_on
from benchmarks.accuracy_folds import (
    HIDDEN,
    SCHEMES,
    Datasets,
    Half,
    hold_out,
    read_datasets,
    split,
)
from benchmarks.accuracy_samples import Sample
from benchmarks.learned_lists import learn_lists
from benchmarks.real_sites import PLUGIN, SCRIPT
from shoptrace.basics.reference_lists import ReferenceLists
from shoptrace.clustering import pairwise_scores
from shoptrace.constraints.mining.evidence import Evidence, Rulings, Site
from shoptrace.constraints.mining.miner import find_links
from shoptrace.constraints.mining.weighing import weigh
from shoptrace.features.triage.model import Model
from shoptrace.grouping.background import HONEST_BELOW, choose_background
from shoptrace.grouping.commonness import Commonness
from shoptrace.grouping.default import group_shops, make_ensemble
from shoptrace.grouping.paper import cluster_like_paper
from shoptrace.grouping.reader import ShopReader
from shoptrace.grouping.weights import Weights
from shoptrace.records import Shop, State
from shoptrace.settings.evidence import EvidenceSettings
from shoptrace.settings.grouping import GroupingSettings

Programs = Sequence[Sequence[str]]
Figures = dict[str, float]

SEEDS = (0, 1, 2)  # of the splits
TESTED = ("storefronts", "other-sites", "shop-links", HIDDEN)


@dataclass(frozen=True)
class Learned:
    """All that is fitted."""

    table: Commonness
    lists: ReferenceLists
    model: Weights

    @classmethod
    def without(cls, half: Half) -> "Learned":
        honest = {s.name: s for one in half.others.values() for s in one if s.is_legitimate}
        owners = {name: sample.owner for name, sample in honest.items()}
        return cls(
            half.table, learn_lists(map(_site, honest.values()), owners), fit_on(half.others)
        )


def variants(samples: Sequence[Sample], learned: Learned, ablation: bool) -> dict[str, Programs]:
    """The programs by the default and, for the ablation, by each of its parts."""
    live = [sample for sample in samples if sample.features.state is State.LIVE]
    shops = ShopReader.of([Shop(sample.name, sample.features.tokens) for sample in live])
    rulings = Rulings(frozenset(shops.names))
    links = find_links(list(map(_site, live)), EvidenceSettings(), lists=learned.lists)
    evidence, table, model = weigh(links, rulings), learned.table, learned.model
    unfitted = Model()  # the bundled fake score has seen these sites
    honest = {
        s.name for s in live if unfitted.assess(s.name, s.features.signals).score < HONEST_BELOW
    }
    table = table.including(choose_background(shops, table, model, GroupingSettings(), honest))
    default = group_shops(shops, evidence, rulings, GroupingSettings(), table=table, model=model)
    found: dict[str, Programs] = {"default": default.programs}
    if ablation:
        settings = GroupingSettings(common_linkage=True)
        for method, used in [("CC", Evidence(evidence.shops, (), (), ())), ("CCC", evidence)]:
            whole = make_ensemble(shops, used, rulings, settings, table, model)
            rest = {name: row for name, row in whole.bases.items() if name != "common linkage"}
            for name, row in whole.bases.items():
                if method == "CC" or name == "all views":
                    alone = np.where(row < 0, -1 - np.arange(len(row)), row)
                    found[f"{name}{', with links' * (method == 'CCC')}"] = whole.programs(alone)
            found[method] = whole.programs(replace(whole, bases=rest).consensus())
            found[f"{method} with common linkage"] = whole.programs(whole.consensus())
    return found


def score(dataset: str, samples: Sequence[Sample], programs: Programs) -> Figures:
    label = {s.name: s.name for s in samples} | {n: one[0] for one in programs for n in one}
    sizes = Counter(label.values())
    cells = Counter((sample.owner, label[sample.name]) for sample in samples)
    owned = Counter(sample.owner for sample in samples)
    honest = [(s.owner, label[s.name]) for s in samples if s.is_legitimate]

    def together(owner: str) -> float:
        return max(n for (one, _), n in cells.items() if one == owner) / owned[owner]

    if dataset == "storefronts":
        return {"storefronts F": pairwise_scores(*zip(*honest, strict=True)).f}
    if dataset == "other-sites":
        sisters = [cells[cell] > 1 for cell in honest if owned[cell[0]] > 1]
        strangers = [cells[cell] < sizes[cell[1]] for cell in honest]
        return {
            "with a stranger": float(np.mean(strangers)),
            "with a sister": float(np.mean(sisters)),
        }
    if dataset == HIDDEN:
        return {"script hidden": together(SCRIPT)} if owned[SCRIPT] else {}
    grouped = float(np.mean([sizes[program] > 1 for _, program in honest]))
    campaigns = {"script": SCRIPT, "plugin": PLUGIN}
    return {"legitimate grouped": grouped} | {
        name: together(owner) for name, owner in campaigns.items() if owned[owner]
    }


def measure(halves: Sequence[Half], ablation: bool) -> dict[str, list[Figures]]:
    results = defaultdict(list)
    for half in halves:
        learned = Learned.without(half)
        for dataset in TESTED:
            if samples := half.datasets[dataset]:
                for name, programs in variants(samples, learned, ablation).items():
                    results[name].append(score(dataset, samples, programs))
    return results


def report(title: str, results: Mapping[str, Sequence[Figures]]) -> None:
    print(title)
    for name, runs in results.items():
        values = defaultdict(list)
        for figure, value in (item for run in runs for item in run.items()):
            values[figure].append(value)
        spread = "{:.4f} ({:.3f}-{:.3f})" if name == "default" else "{:.4f}"
        cells = (
            f"{k} {spread.format(np.mean(v), min(v), max(v))}" for k, v in sorted(values.items())
        )
        print(f"  {name}: {', '.join(cells)}", flush=True)


def trials(datasets: Datasets) -> Iterator[tuple[str, list[Half]]]:
    for scheme in SCHEMES:
        halves = [half for seed in SEEDS for half in split(datasets, scheme, seed)]
        yield f"Halves with whole {scheme} held out", halves
    for name in ("other-sites", "storefronts"):
        owners = {sample.owner for sample in datasets[name]}
        half = hold_out(datasets, "owners", owners)
        only = {one: samples if one == name else () for one, samples in datasets.items()}
        yield f"All of {name} held out", [replace(half, datasets=only)]


def _site(sample: Sample) -> Site:
    return Site(sample.name, sample.features.identifiers, platform=sample.features.platform)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--ablation", action="store_true", help="also each base, CC and CCC")
    arguments = parser.parse_args()
    datasets = read_datasets(arguments.data)
    for title, halves in trials(datasets):
        report(title, measure(halves, arguments.ablation))
    fronts = datasets["storefronts"]
    truth = [sample.owner for sample in fronts]
    labels = cluster_like_paper([sample.features for sample in fronts], "dom", len(set(truth)))
    print(
        f"The paper's method on storefronts, dom, true k: F {pairwise_scores(truth, labels).f:.3f}"
    )


if __name__ == "__main__":
    main()
