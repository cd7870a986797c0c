"""Turns a labelled dataset folder into the arrays that the paper's second experiment takes."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

from shoptrace.basics.errors import InputError, our_failure
from shoptrace.basics.hosts import shop_name
from shoptrace.basics.parallel import WorkFailure, map_on_cores
from shoptrace.basics.progress import log, track
from shoptrace.clustering.labels import renumber
from shoptrace.constraints.closure import Floats, Ints
from shoptrace.constraints.mining.evidence import Evidence, Rulings, Site
from shoptrace.constraints.mining.miner import find_links
from shoptrace.constraints.mining.weighing import weigh
from shoptrace.constraints.pairwise import Constraints
from shoptrace.features.extract import add_lookups, extract, warm_up
from shoptrace.grouping.background import choose_background
from shoptrace.grouping.commonness import bundled
from shoptrace.grouping.default import group_shops
from shoptrace.grouping.paper import MOST_SHOPS, PAPER_FEATURES, distance_matrix, has_feature
from shoptrace.grouping.questioned import put_back, set_aside
from shoptrace.grouping.reader import ShopReader
from shoptrace.grouping.weights import fitted
from shoptrace.records import Capture, Features, Shop, Skipped, State
from shoptrace.research.labels import Labels
from shoptrace.settings.evidence import EvidenceSettings
from shoptrace.settings.grouping import GroupingSettings
from shoptrace.workspace.sources.datasets import read_dataset


@dataclass(frozen=True)
class LabelledShops:
    features: list[Features]
    truth: Ints
    mined: Constraints  # a must-link for each shop that hard evidence joins to a group
    skipped: list[Skipped]
    default: Ints  # the programs of the default method, which knows nothing of the labels

    def distances(self) -> Iterator[tuple[str, Floats]]:
        """The matrix of each of the paper's features that two or more shops have."""
        for name in track(PAPER_FEATURES, "Features", len(PAPER_FEATURES)):
            having = sum(has_feature(shop, name) for shop in self.features)
            if having > 1:
                if having < len(self.features):
                    log.warning("only %d of %d shops have %s", having, len(self.features), name)
                yield name, distance_matrix(self.features, name)


def read_labelled_shops(folder: Path, labels: Labels) -> LabelledShops:
    """The latest live capture of each labelled shop, in the order of their names."""
    if len(labels.programs) > MOST_SHOPS:
        raise InputError(
            f"the experiment compares every pair, so it takes {MOST_SHOPS:,} labelled shops "
            f"at most, not {len(labels.programs):,}"
        )
    live: dict[str, tuple[Site, Features]] = {}
    skipped = []

    def labelled() -> Iterator[Capture]:
        for item in track(read_dataset(folder), "Reading pages"):
            if isinstance(item, Skipped):
                skipped.append(item)
            elif shop_name(item.url) in labels.programs:
                yield item

    warm_up()
    for capture, features in map_on_cores(_features, labelled()):
        name = shop_name(capture.url)
        known, seen = live[name][0].seen if name in live else None, capture.captured_at
        if isinstance(features, WorkFailure):
            skipped.append(Skipped(capture.url, our_failure(features.cause)))
        elif features.state is State.LIVE and (not known or (seen and seen >= known)):
            live[name] = Site(name, features.identifiers, seen, features.platform), features
    if len(live) < 2:
        raise InputError(f"{folder}: {len(live)} of the labelled shops are in it and live")
    if absent := sorted(labels.programs.keys() - live.keys()):
        log.warning("left out, having no live capture: %d, such as %s", len(absent), absent[0])
    place = {name: index for index, name in enumerate(sorted(live))}
    links = find_links([live[name][0] for name in place], EvidenceSettings())
    evidence = weigh(links, rulings := Rulings(frozenset(place)))
    groups = evidence.groups
    shops = ShopReader.of([Shop(name, live[name][1].tokens) for name in place])
    first = {name: one[0] for one in _default_programs(shops, evidence, rulings) for name in one}
    return LabelledShops(
        [live[name][1] for name in place],
        # A shop without a label is a program of its own; no label starts with a space.
        renumber([labels.programs[name] or f" {name}" for name in place]),
        Constraints(len(place), [(place[a], place[b]) for g in groups for a, b in pairwise(g)]),
        skipped,
        renumber([first.get(name, name) for name in place]),
    )


def _default_programs(
    shops: ShopReader, evidence: Evidence, rulings: Rulings
) -> Sequence[Sequence[str]]:
    """With the default settings, and without decisions: those might give the labels away."""
    settings, aside = GroupingSettings(), set_aside(evidence, rulings)
    table = bundled().including(choose_background(shops, bundled(), fitted(), settings))
    grouped = shops.only(set(shops.names) - aside)
    grouping = group_shops(grouped, evidence, rulings, settings, table=table)
    return put_back(grouping, aside, evidence).programs


def _features(capture: Capture) -> Features:
    return add_lookups(extract(capture), capture)
