"""Splits the real sites in halves, so that each half meets a table made from the other."""

from collections import Counter, defaultdict
from collections.abc import Container, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

from xxhash import xxh3_64_intdigest

from benchmarks.accuracy_samples import Sample, read_samples
from benchmarks.accuracy_table import table_of
from benchmarks.real_sites import PLUGIN, SCRIPT
from shoptrace.grouping.commonness import Commonness

Datasets = Mapping[str, Sequence[Sample]]

SCHEMES = ("owners", "software")
HIDDEN = "shop-links, script hidden"
_BUILT_ON = {"woocommerce": "wordpress"}


@dataclass(frozen=True)
class Half:
    scheme: str
    datasets: Datasets  # its own sites
    others: Datasets
    table: Commonness  # made from the others


def read_datasets(data: Path) -> Datasets:
    names = ("storefronts", "other-sites", "shop-links", "policies")
    datasets = {name: list(read_samples(data / name)) for name in names}
    others = [sample for sample in datasets["shop-links"] if sample.owner != SCRIPT]
    return datasets | {HIDDEN: [*others, *read_samples(data / "shop-links", hide_script=True)]}


def split(datasets: Datasets, scheme: str, seed: int) -> list[Half]:
    """Keep each owner whole or, by the scheme `software`, all owners on one software.

    The two campaigns are never in the same half, and fakes of no known campaign are in both.
    """
    units = _software_of_owners(datasets) if scheme == "software" else {}

    def side(owner: str) -> int:
        if owner in (SCRIPT, PLUGIN):
            return (owner == SCRIPT) ^ seed % 2
        return xxh3_64_intdigest(units.get(owner, owner).encode(), seed) % 2

    owners = {sample.owner for samples in datasets.values() for sample in samples}
    return [hold_out(datasets, scheme, {o for o in owners if side(o) == half}) for half in (0, 1)]


def hold_out(datasets: Datasets, scheme: str, owners: Container[str]) -> Half:
    own = {
        name: [sample for sample in samples if not sample.owner or sample.owner in owners]
        for name, samples in datasets.items()
    }
    others = {
        name: [sample for sample in samples if sample.owner and sample.owner not in owners]
        for name, samples in datasets.items()
    }
    return Half(scheme, own, others, table_of(chain.from_iterable(others.values())))


def _software_of_owners(datasets: Datasets) -> dict[str, str]:
    used: dict[str, Counter[str]] = defaultdict(Counter)
    for samples in datasets.values():
        for sample in samples:
            if sample.software:
                used[sample.owner][_BUILT_ON.get(sample.software, sample.software)] += 1
    return {owner: max(sorted(counts), key=counts.__getitem__) for owner, counts in used.items()}
