"""The decisions that travel with a dataset."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace

from shoptrace.constraints.mining.evidence import Strength
from shoptrace.features.identifiers.kinds import is_personal
from shoptrace.research.anonymous import Anonymiser
from shoptrace.research.contents import Contents
from shoptrace.tracking.deciding import Proposal, adopt
from shoptrace.tracking.regrouping import link_shops
from shoptrace.workspace.decisions import ANALYST_LINKS, DecisionKind, in_force
from shoptrace.workspace.export_queries import kind_of_value
from shoptrace.workspace.folder import Workspace
from shoptrace.workspace.shops import Role, ShopFilter, select_shops

_AUTHOR = "shoptrace"  # of the decisions that stand in for what is not in the dataset


def carry_decisions(
    workspace: Workspace, check: Workspace, contents: Contents, anonymiser: Anonymiser | None
) -> list[Proposal]:
    """Make the decisions of the dataset in `check`, and return those that could be made."""
    made: list[Proposal] = []

    def make(proposals: Iterable[Proposal]) -> None:
        numbered = [replace(one, where=str(number)) for number, one in enumerate(proposals)]
        refused = {skipped.where for skipped in adopt(check, numbered)}
        made.extend(one for one in numbered if one.where not in refused)

    sites = {
        shop.name for shop in select_shops(check.db, ShopFilter(role=Role.SHOP)) if shop.capture_id
    }
    bystanders = (
        Proposal(DecisionKind.REMOVE, (name,), _AUTHOR, "it only lies at the end of a redirect")
        for name in sorted(sites - contents.sites)
    )
    make([*_analysts_decisions(workspace, contents, anonymiser), *bystanders])
    make(_new_links(check, contents))
    return made


def _analysts_decisions(
    workspace: Workspace, contents: Contents, anonymiser: Anonymiser | None
) -> Iterator[Proposal]:
    for decision in reversed(in_force(workspace.db)):
        # An analyst's link names a private source, and would reach beyond the dataset's sites.
        if decision.kind in ANALYST_LINKS or not contents.sites.issuperset(decision.shops):
            continue
        value, author, reason = decision.value, decision.author, decision.reason
        if anonymiser:
            value = anonymiser.pseudonyms.of(kind_of_value(workspace.db, value), value)
            # A reason is free text, and may name anyone.
            author, reason = anonymiser.pseudonyms.author(author), ""
        yield Proposal(decision.kind, decision.shops or (value,), author, reason)


def _new_links(check: Workspace, contents: Contents) -> Iterator[Proposal]:
    """Ignore the values that only sites outside the dataset showed to be no link."""
    known: defaultdict[tuple[str, str], list[frozenset[str]]] = defaultdict(list)
    for link in contents.links:
        holders = frozenset(link.shops)
        for name in holders:
            known[link.kind, name].append(holders)
    stored = {(link.kind, link.value) for link in contents.links}
    values = set()
    for link in link_shops(check).mined:
        holders = contents.sites.intersection(link.shops)
        if (
            link.strength is Strength.IGNORED
            or len(holders) < 2
            or (link.kind, link.value) in stored
        ):
            continue
        was_renamed = is_personal(link.kind) and any(
            holders <= others for others in known[link.kind, min(holders)]
        )
        if not was_renamed:
            values.add(link.value)
    reason = "no link in the workspace that the dataset came from"
    return (Proposal(DecisionKind.IGNORE, (value,), _AUTHOR, reason) for value in sorted(values))


def decision_row(proposal: Proposal, planted: Mapping[str, str]) -> Sequence[str]:
    shop, other, *_ = (*proposal.subjects, "")
    shops = (planted.get(shop, shop), planted.get(other, other), "")
    subjects = ("", "", shop) if proposal.kind is DecisionKind.IGNORE else shops
    return proposal.kind, *subjects, proposal.author, proposal.reason
