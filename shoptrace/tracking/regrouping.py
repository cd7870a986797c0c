"""Links, clusters and tracks what is stored: all of it, or the programs that a decision touches."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import chain

from shoptrace.basics.graphs import overlapping
from shoptrace.basics.reference_lists import load_lists
from shoptrace.constraints.mining.analyst_links import analyst_links
from shoptrace.constraints.mining.evidence import Evidence, Link, Rulings, Strength
from shoptrace.constraints.mining.miner import find_links
from shoptrace.constraints.mining.site_facts import SitesByFacts
from shoptrace.constraints.mining.weighing import weigh
from shoptrace.records import Grouping
from shoptrace.tracking.identities import step_since
from shoptrace.tracking.joining import join_programs
from shoptrace.tracking.programs import update_programs
from shoptrace.tracking.stored_grouping import group_stored, possible_lookalikes
from shoptrace.workspace import decisions, inputs, links, runs
from shoptrace.workspace.analyst_values import load_analyst_values
from shoptrace.workspace.decisions import Decision, DecisionKind, Validity
from shoptrace.workspace.folder import Workspace
from shoptrace.workspace.lookalikes import save_background, save_lookalikes
from shoptrace.workspace.membership import members_of_former_programs
from shoptrace.workspace.questions import save_questions
from shoptrace.workspace.runs import Groups, Method, Run
from shoptrace.workspace.shops import count_shops

# Up to this many shops, a decision has everything clustered again: that takes about a second.
_SMALL_WORKSPACE = 2000
# A first clustering changes every page of a dozen indexes, and each is to be written only once.
_MEGABYTES_TO_COMMIT = 2000


@dataclass(frozen=True)
class LinkedShops:
    mined: Sequence[Link]
    rulings: Rulings
    evidence: Evidence  # the mined links and the analysts', weighed by the rulings
    revision: int  # of the decisions behind the rulings


@dataclass(frozen=True)
class ClusteredShops:
    linked: LinkedShops
    grouping: Grouping  # before `same` decisions join any programs
    whole: bool = True  # all shops were grouped anew


def link_shops(workspace: Workspace, mined: Sequence[Link] | None = None) -> LinkedShops:
    """Mine the links, unless they are given, and weigh them by the decisions in force."""
    db, settings = workspace.db, workspace.settings
    with db.reading():
        facts = inputs.load_site_facts(db, settings.triage.threshold)
        mined = _mine(workspace, facts) if mined is None else mined
        rulings, revision = inputs.load_rulings(db, facts), decisions.revision(db)
        added = [*analyst_links(load_analyst_values(db), mined, rulings, settings.evidence)]
    return LinkedShops(mined, rulings, weigh([*mined, *added], rulings), revision)


def _mine(workspace: Workspace, facts: SitesByFacts) -> Sequence[Link]:
    lists = load_lists(workspace.settings.evidence.lists)
    sites, shared = inputs.load_sites(workspace.db, facts, lists)
    return find_links(sites, workspace.settings.evidence, lists=lists, shared=shared)


def cluster_shops(
    workspace: Workspace, linked: LinkedShops, scope: set[str] | None = None
) -> ClusteredShops:
    """Call it in the same `db.reading()` as `link_shops`."""
    grouping = group_stored(workspace, linked.evidence, linked.rulings, scope)
    return ClusteredShops(linked, grouping, whole=scope is None)


def track_programs(workspace: Workspace, clustered: ClusteredShops) -> None:
    """Store a clustering of all shops as lasting programs, obeying decisions made meanwhile."""
    while not _commit(workspace, clustered):
        with workspace.db.reading():
            clustered = _catch_up(workspace, clustered)


def apply_decisions(workspace: Workspace) -> None:
    """Make the programs obey the latest decisions. It needs no lock, so a night may be running."""
    db = workspace.db
    while True:
        with db.reading():
            run = runs.latest_run(db, Method.DEFAULT)
            if run and run.revision == decisions.revision(db):
                return
            is_large = count_shops(db) > _SMALL_WORKSPACE
            clustered = _cluster_touched(workspace, run) if run and is_large else None
            clustered = clustered or cluster_shops(workspace, link_shops(workspace))
        with db.writing():
            if runs.latest_run(db, Method.DEFAULT) == run:
                _commit(workspace, clustered)


def _catch_up(workspace: Workspace, clustered: ClusteredShops) -> ClusteredShops:
    """Bring a night's clustering up to the decisions that came while it was being made."""
    old, linked = clustered.linked, link_shops(workspace, clustered.linked.mined)
    later = _decisions_since(workspace, old.revision)
    if any(one.validity is Validity.UNDONE for one in later):
        return cluster_shops(workspace, linked)
    before, after = set(old.evidence.links), set(linked.evidence.links)
    touched = _touched_by(before - after, after - before)
    programs = _recluster(workspace, linked, clustered.grouping.programs, later, touched).programs
    return ClusteredShops(linked, replace(clustered.grouping, programs=programs))


def _cluster_touched(workspace: Workspace, run: Run) -> ClusteredShops | None:
    """Start from the last run that no undone decision has shaped. None if there is no such run.

    Clustering a part of the shops need not give what clustering all of them gave. So an undo goes
    back to a stored run, or has all shops clustered again.
    """
    db, linked = workspace.db, link_shops(workspace, links.load_mined(workspace.db))
    touched = _touched_by(*links.links_that_differ(db, linked.evidence.links))
    latest = runs.unjoined_programs(db, run)
    start = runs.latest_run_without_undone(db)
    if start is None:
        pending = _decisions_since(workspace, run.revision)
        if touched or not _only_joins(pending, latest, linked.evidence):
            return None
        start = run
    programs = latest if start == run else runs.unjoined_programs(db, start)
    later = _decisions_since(workspace, start.revision)
    later = [one for one in later if one.validity is not Validity.UNDONE]
    if start != run:
        differing = {shop for program in set(programs) ^ set(latest) for shop in program}
        touched = touched | differing if any(map(_reshapes, later)) else set()
    grouping = _recluster(workspace, linked, programs, later, touched)
    return ClusteredShops(linked, grouping, whole=False)


def _touched_by(gone: Iterable[Link], added: Iterable[Link]) -> set[str]:
    """A soft link pulls alike whatever its size, so it is no news to the shops that stay on it."""
    touched, soft = set[str](), defaultdict[tuple[str, str], set[str]](set)
    for link in chain(gone, added):
        if link.strength is Strength.SOFT:
            soft[link.kind, link.value].symmetric_difference_update(link.shops)
        elif link.strength is not Strength.IGNORED:
            touched.update(link.shops)
    return touched.union(*soft.values())


def _decisions_since(workspace: Workspace, revision: int) -> list[Decision]:
    """Those made or undone since."""
    return [one for one in decisions.list_decisions(workspace.db) if one.revision > revision]


def _reshapes(decision: Decision) -> bool:
    """A `same` or a `fake` changes the clustering only through the shops and links that it adds."""
    return decision.kind not in (DecisionKind.SAME, DecisionKind.FAKE)


def _only_joins(pending: Sequence[Decision], programs: Groups, evidence: Evidence) -> bool:
    """Are they all `same` decisions that had no part in making these programs?"""
    clustered = set(evidence.shops)
    return all(map(clustered.issuperset, programs)) and all(
        one.kind is DecisionKind.SAME and not any(map(set(one.shops).issubset, programs))
        for one in pending
    )


def _recluster(
    workspace: Workspace,
    linked: LinkedShops,
    programs: Groups,
    later: Sequence[Decision],
    touched: set[str],
) -> Grouping:
    """Cluster again only the programs that have `touched` shops, or that later decisions touch."""
    evidence = linked.evidence
    members = set(chain.from_iterable(programs))
    named = {shop for one in later if _reshapes(one) for shop in one.shops}
    named |= {one.shops[0] for one in later if one.kind is DecisionKind.FAKE} - members
    touched = touched | named | members_of_former_programs(workspace.db, named)
    if strays := members.difference(evidence.shops):
        touched |= strays - possible_lookalikes(workspace.db, evidence, linked.rulings)
    if not touched:
        return Grouping(tuple(map(tuple, programs)))
    # Programs that a `different` keeps apart may trade shops when either of them changes.
    sets = [[*touched], *programs, *evidence.groups, *linked.rulings.different]
    scope = set[str]().union(*(sets[position] for position in overlapping(sets)[0]))
    grouping = cluster_shops(workspace, linked, scope).grouping
    untouched = [tuple(program) for program in programs if program[0] not in scope]
    return replace(grouping, programs=tuple(sorted([*untouched, *grouping.programs])))


def _commit(workspace: Workspace, clustered: ClusteredShops) -> bool:
    """Store a clustering, unless a decision has been made that it does not know of."""
    db, linked, grouping = workspace.db, clustered.linked, clustered.grouping
    evidence = linked.evidence
    programs = join_programs(grouping.programs, evidence.groups, linked.rulings)
    with db.caching(_MEGABYTES_TO_COMMIT), db.writing():
        if linked.revision != decisions.revision(db):
            return False
        step = step_since(db, runs.latest_run(db, Method.DEFAULT))
        runs.save_run(
            db,
            Method.DEFAULT,
            programs,
            revision=decisions.revision(db),
            unjoined=grouping.programs,
            whole=clustered.whole,
        )
        if clustered.whole:
            links.save_mined(db, linked.mined)
            links.outdate_links_of_former_shops(db)
            save_background(db, grouping.background)
        save_lookalikes(db, grouping.lookalikes, whole=clustered.whole)
        runs.save_doubts(db, grouping.doubts, whole=clustered.whole)
        links.save_links(db, evidence.links, evidence.cuts)
        save_questions(db, evidence.questions)
        nights = workspace.settings.night.down_after_nights
        update_programs(db, programs, evidence.groups, nights, step, whole=clustered.whole)
        runs.forget_superseded_runs(db)
    return True
