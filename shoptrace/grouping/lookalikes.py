"""Finds the sites that triage passed over although they resemble a known program."""

from collections.abc import Iterable, Sequence, Set
from itertools import chain

import numpy as np
from scipy import sparse

from shoptrace.constraints.closure import Ints
from shoptrace.grouping.cache import Cache
from shoptrace.grouping.commonness import Commonness
from shoptrace.grouping.reader import ShopReader
from shoptrace.grouping.weighing import LinkVectors
from shoptrace.grouping.weighing_cache import weigh_with_cache
from shoptrace.grouping.weights import Floats, fitted
from shoptrace.records import Lookalike

_SAMPLE = 20  # of a program's shops
_AT_ONCE = 500  # sites


def find_lookalikes(
    shops: ShopReader,
    hits: Set[str],
    programs: Sequence[Sequence[str]],
    different: Iterable[tuple[str, str]],
    table: Commonness,
    threshold: float,
    cache: Cache | None = None,
) -> list[Lookalike]:
    """The `hits` among the shops that are as like two shops of a program as shops that form one.

    One shop is not enough, because a single clone would draw in the honest site that it copies.
    No site is returned whose joining would put two `different` shops into one program.
    """
    if not (hits and programs):
        return []
    program_of = {name: number for number, names in enumerate(programs) for name in names}
    samples: list[list[str]] = [[] for _ in programs]
    for name in shops.names:
        if name in program_of and len(sample := samples[program_of[name]]) < _SAMPLE:
            sample.append(name)
    shops = shops.only({*hits, *chain(*samples)})
    number = {name: position for position, name in enumerate(shops.names)}
    sites, members = shops.positions(hits), np.array([number[name] for name in chain(*samples)])
    if not (len(sites) and len(members)):
        return []
    model = fitted()
    blend = model.blend
    clusters = weigh_with_cache(cache, shops, table, model, LinkVectors.of(()))
    by_token = clusters.sums.take(members).as_matrix(blend.leading).T.tocsr()
    of_sites = clusters.sums.take(sites).as_matrix(np.sign(blend.leading))
    products = (of_sites[at : at + _AT_ONCE] @ by_token for at in range(0, len(sites), _AT_ONCE))
    nearest = np.concatenate([some.argmax(axis=1) for some in products])

    def similarity(site: Ints, member: Ints) -> Floats:
        return clusters.similarity(np.column_stack([sites[site], members[member]]), blend)

    best = similarity(np.arange(len(sites)), nearest)
    close = np.flatnonzero(best >= threshold)
    close = close[np.argsort(-best[close], kind="stable")]
    program = np.repeat(np.arange(len(samples)), list(map(len, samples)))
    fellows = sparse.csr_array((np.ones(len(members)), (program, np.arange(len(members)))))
    site, member = np.array(fellows[program[nearest[close]]].nonzero(), np.int64)
    alike = np.bincount(site, similarity(close[site], member) >= threshold, len(close))
    names = shops.names
    found = (Lookalike(names[sites[at]], names[members[nearest[at]]]) for at in close[alike > 1])
    return _allowed(found, program_of, different)


def _allowed(
    found: Iterable[Lookalike],
    program_of: dict[str, int],
    different: Iterable[tuple[str, str]],
) -> list[Lookalike]:
    rivals: dict[str, list[str]] = {}
    for a, b in different:
        rivals.setdefault(a, []).append(b)
        rivals.setdefault(b, []).append(a)
    allowed = []
    for one in found:
        if program_of[one.resembles] not in map(program_of.get, rivals.get(one.name, ())):
            program_of[one.name] = program_of[one.resembles]
            allowed.append(one)
    return allowed
