"""Groups stored shops: the suspects first, and then the low-scoring hits that resemble them."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from functools import partial

from shoptrace.constraints.mining.evidence import Evidence, Rulings
from shoptrace.grouping.background import HONEST_BELOW, choose_background
from shoptrace.grouping.cache import Cache
from shoptrace.grouping.commonness import bundled
from shoptrace.grouping.default import group_shops
from shoptrace.grouping.lookalikes import find_lookalikes
from shoptrace.grouping.questioned import put_back, set_aside
from shoptrace.grouping.reader import ShopReader
from shoptrace.grouping.weights import fitted
from shoptrace.records import Grouping, Lookalike
from shoptrace.workspace import inputs
from shoptrace.workspace.database import Database
from shoptrace.workspace.folder import Workspace
from shoptrace.workspace.lookalikes import low_scoring_hits, scoring_below

_WORTH_THE_CACHE = 0.04  # a smaller share of the shops is weighed sooner than the cache is opened
_MOST_HONEST = 10_000  # sites that are loaded only for the background


def group_stored(
    workspace: Workspace, evidence: Evidence, rulings: Rulings, scope: Collection[str] | None
) -> Grouping:
    """Group the shops in `scope` with the stored background, or all of them with a new one."""
    db, settings = workspace.db, workspace.settings.grouping
    names, hits = set(evidence.shops), possible_lookalikes(db, evidence, rulings)
    if scope is not None:
        names, hits = names.intersection(scope), hits.intersection(scope)
    aside = names & set_aside(evidence, rulings)
    honest = scoring_below(db, HONEST_BELOW, _MOST_HONEST) if scope is None else set()
    names -= aside
    sites = read_shops(db, names | hits | honest)
    table = bundled().including(inputs.load_cleared(db))
    if scope is None:
        background = choose_background(sites, table, fitted(), settings, honest)
    else:
        background = inputs.load_background(db)
    table = table.including(background)

    def cache(name: str) -> Cache | None:
        if scope is not None and len(scope) < _WORTH_THE_CACHE * len(evidence.shops):
            return None
        return Cache.open(workspace.cache / "grouping" / name, table, fitted(), scope is not None)

    rulings = replace(rulings, same=())
    grouping = group_shops(
        sites.only(names), evidence, rulings, settings, table=table, cache=cache("suspects")
    )
    strict = settings.strict_similarity
    found = find_lookalikes(
        sites, hits, grouping.programs, rulings.different, table, strict, cache("hits")
    )
    grouping = put_back(grouping, aside, evidence)
    return replace(
        grouping,
        programs=_joined(grouping.programs, found),
        lookalikes=tuple(found),
        background=tuple(background),
    )


def read_shops(db: Database, names: Iterable[str]) -> ShopReader:
    """Use it inside one `db.reading()`, since it reads the shops more than once."""
    return ShopReader.listed(inputs.list_shops(db, names), partial(inputs.load_shops, db))


def possible_lookalikes(db: Database, evidence: Evidence, rulings: Rulings) -> set[str]:
    """An old domain, or a site whose values a fake has copied, is more likely the original."""
    asked = (question.shop for question in evidence.questions)
    return low_scoring_hits(db).difference(evidence.shops, asked, rulings.long_registered)


def _joined(
    programs: Sequence[Sequence[str]], found: Sequence[Lookalike]
) -> tuple[tuple[str, ...], ...]:
    members = list(map(list, programs))
    program_of = {shop: shops for shops in members for shop in shops}
    for one in found:
        program_of[one.resembles].append(one.name)
    return tuple(sorted(tuple(sorted(shops)) for shops in members))
