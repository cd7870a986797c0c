"""The default way to find programs. It needs no k, and leaves most lone shops alone."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from xxhash import xxh3_64_intdigest

from shoptrace.constraints import Closure
from shoptrace.constraints.closure import Ints
from shoptrace.constraints.mining.evidence import Evidence, Rulings, Strength
from shoptrace.grouping.bases import base_clusterings
from shoptrace.grouping.cache import Cache
from shoptrace.grouping.candidates import distinct, propose
from shoptrace.grouping.commonness import Commonness, bundled
from shoptrace.grouping.copies import borrowed_looks, join_copies
from shoptrace.grouping.doubts import find_doubts
from shoptrace.grouping.fusion import fuse
from shoptrace.grouping.merging import Criterion, agglomerate
from shoptrace.grouping.pair_cache import judge_with_cache
from shoptrace.grouping.reader import ShopReader
from shoptrace.grouping.weighing import LinkVectors, SoftLink
from shoptrace.grouping.weighing_cache import weigh_with_cache
from shoptrace.grouping.weights import Weights, fitted
from shoptrace.records import Doubt, Grouping
from shoptrace.settings.grouping import GroupingSettings


@dataclass(frozen=True)
class Ensemble:
    """The base clusterings of some shops. They label cores: shops that are surely together."""

    names: Sequence[str]
    core: Ints  # of each shop
    bases: Mapping[str, Ints]
    soft_links: Sequence[SoftLink]  # between cores
    apart: Ints  # pairs of cores
    find_doubts: Callable[[Ints], tuple[Doubt, ...]]  # given each shop's program

    def consensus(self) -> Ints:
        """The first base sees all views and has three votes, so two others cannot overrule it."""
        rows = list(self.bases.values())
        return fuse(np.array([rows[0], rows[0], *rows]), self.soft_links, self.apart)

    def programs(self, labels: Ints) -> tuple[tuple[str, ...], ...]:
        program = np.unique(labels, return_inverse=True)[1][self.core]
        grouped = np.flatnonzero(np.bincount(program)[program] > 1)
        members = defaultdict(list)
        for shop, label in zip(grouped.tolist(), program[grouped].tolist(), strict=True):
            members[label].append(self.names[shop])
        return tuple(sorted(tuple(sorted(shops)) for shops in members.values()))


def group_shops(
    shops: ShopReader,
    evidence: Evidence,
    rulings: Rulings,
    settings: GroupingSettings,
    *,
    table: Commonness | None = None,
    model: Weights | None = None,
    cache: Cache | None = None,
) -> Grouping:
    """Group `shops` into programs. Links and rulings count as far as they concern these shops.

    `table` and `model` are the bundled ones by default. A `cache` only saves time.
    """
    if len(shops) < 2:
        return Grouping(())
    table, model = table or bundled(), model or fitted()
    ensemble = make_ensemble(shops, evidence, rulings, settings, table, model, cache)
    labels = ensemble.consensus()
    return Grouping(ensemble.programs(labels), ensemble.find_doubts(labels[ensemble.core]))


def make_ensemble(
    shops: ShopReader,
    evidence: Evidence,
    rulings: Rulings,
    settings: GroupingSettings,
    table: Commonness,
    model: Weights,
    cache: Cache | None = None,
) -> Ensemble:
    names, seeds = shops.names, shops.seeds
    number = {name: position for position, name in enumerate(names)}
    apart = _pairs(rulings.different, number)
    linked = Closure.of(len(shops), _pairs([*evidence.groups, *rulings.same], number), apart)
    soft_links = _soft_links(evidence, number)

    clusters = weigh_with_cache(cache, shops, table, model, LinkVectors.of(soft_links))
    pairs = propose(clusters, seeds)
    similarity = judge_with_cache(cache, "pairs-of-shops", clusters, pairs, model.blend.similarity)
    is_near = similarity >= min(settings.loose_similarity, settings.strict_similarity)
    pairs, similarity = pairs[is_near], similarity[is_near]
    strict = settings.strict_similarity
    trusted = similarity
    if len(borrowed := borrowed_looks(linked, pairs, similarity, strict)):
        clusters = clusters.without_looks(borrowed)
        trusted = similarity * ~np.isin(pairs, borrowed).any(axis=1)
    copies = join_copies(linked, pairs, trusted, strict)

    # What all views together show clearly is merged once, and the base clusterings start from it.
    clusters = clusters.merged(copies)
    near = pairs[trusted >= settings.loose_similarity]
    cores = agglomerate(
        clusters, copies[near], copies[apart], Criterion(model.blend, strict, strict)
    )
    cores = np.unique(cores, return_inverse=True)[1]
    clusters, core = clusters.merged(cores), cores[copies]

    first_member = np.unique(core, return_index=True)[1]
    near = distinct(np.concatenate([core[near], propose(clusters, seeds[first_member])]))
    return Ensemble(
        names,
        core,
        base_clusterings(clusters, near, core[apart], model, settings, cache),
        [link._replace(shops=core[link.shops]) for link in soft_links],
        core[apart],
        lambda program: find_doubts(names, program, copies, pairs, similarity, apart, settings),
    )


def _pairs(sets: Iterable[Sequence[str]], number: Mapping[str, int]) -> Ints:
    """A chain through the shops of each set that are being grouped."""
    chains = (pairwise(number[name] for name in names if name in number) for names in sets)
    return np.array([pair for chain in chains for pair in chain], np.int64).reshape(-1, 2)


def _soft_links(evidence: Evidence, number: Mapping[str, int]) -> list[SoftLink]:
    soft = sorted(
        (
            sorted({number[name] for name in link.shops if name in number}),
            link.weight,
            xxh3_64_intdigest(f"{link.kind} {link.value}".encode(errors="replace")),
        )
        for link in evidence.links
        if link.strength is Strength.SOFT
    )
    return [SoftLink(np.array(shops), weight, key) for shops, weight, key in soft if len(shops) > 1]
