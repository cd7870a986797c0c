"""Turns a fresh clustering into lasting programs, and writes down what changed."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from shoptrace.basics.clock import now, stamp
from shoptrace.tracking.identities import Reassignment, RunStep, assign_ids
from shoptrace.workspace import lookup_changes, membership
from shoptrace.workspace.changes import (
    ChangeKind,
    Condition,
    add_change,
    report_conditions,
    retract_new_shops,
)
from shoptrace.workspace.database import Database
from shoptrace.workspace.nights import is_visiting
from shoptrace.workspace.programs import Status, recount
from shoptrace.workspace.runs import Groups
from shoptrace.workspace.watched_traits import report_watched

# What an analyst wants to hear first: a case that changes shape, or a shop that defies a takedown.
_IMPORTANCE = {
    ChangeKind.MERGED: 6,
    ChangeKind.SPLIT: 6,
    ChangeKind.BACK: 5,
    ChangeKind.SEIZED: 4,
    ChangeKind.MOVED: 4,
    ChangeKind.SUSPENDED: 4,
    ChangeKind.REHOSTED: 3,
    ChangeKind.TRANSFERRED: 3,
    ChangeKind.NEW: 3,
    ChangeKind.JOINED: 3,
    ChangeKind.LEFT: 2,
    ChangeKind.DOWN: 1,
}
_CHANGE_TO = {
    Condition.LIVE: ChangeKind.BACK,
    Condition.DOWN: ChangeKind.DOWN,
    Condition.SEIZED: ChangeKind.SEIZED,
    Condition.MOVED: ChangeKind.MOVED,
}


class _ShopChange(NamedTuple):
    shop: str
    kind: ChangeKind
    program: int | None
    other_program: int | None = None


def update_programs(
    db: Database,
    programs: Groups,
    evidence_groups: Groups,
    down_after_nights: int,
    step: RunStep | None,
    *,
    whole: bool,
) -> None:
    """Call it inside `db.writing()`. Unless it is `whole`, only changed programs are counted."""
    at = stamp(now())
    released = membership.release_former_shops(db)
    reassignment = assign_ids(db, programs, evidence_groups, at, step)
    changes = [_ShopChange(name, ChangeKind.LEFT, program) for name, program in released]
    changes += [_ShopChange(*change) for change in lookup_changes.take_changes(db)]
    changes += _condition_changes(db, down_after_nights)
    newcomers = {change.shop for change in changes if change.kind is ChangeKind.NEW}
    changes += _membership_changes(reassignment, newcomers)
    recount(db, None if whole else {change.program for change in changes})
    _save(db, changes, at, step.revision if step else None)
    report_watched(db, at)
    if step and step.undone_from:
        retract_new_shops(db, step.undone_from)


def _condition_changes(db: Database, down_after_nights: int) -> Iterator[_ShopChange]:
    # A decision in the middle of a night has not clustered all that the night has found.
    reports = report_conditions(db, down_after_nights, with_new_lone_shops=not is_visiting(db))
    for name, program, before, after in reports:
        if before is Condition.UNREPORTED:
            yield _ShopChange(name, ChangeKind.NEW, program)
        if (before, after) != (Condition.UNREPORTED, Condition.LIVE):
            yield _ShopChange(name, _CHANGE_TO[after], program)


def _membership_changes(reassignment: Reassignment, newcomers: set[str]) -> Iterator[_ShopChange]:
    moves, existed, merged = reassignment
    movers = Counter(moves.values())
    for name, (old, new) in moves.items():
        if old and new and merged.get(old) == new:
            yield _ShopChange(name, ChangeKind.MERGED, new, old)
        elif old and new and new not in existed and movers[old, new] > 1:
            yield _ShopChange(name, ChangeKind.SPLIT, old, new)
        else:
            if old:
                yield _ShopChange(name, ChangeKind.LEFT, old)
            if new and name not in newcomers:
                yield _ShopChange(name, ChangeKind.JOINED, new)


def _save(db: Database, changes: Iterable[_ShopChange], at: str, revision: int | None) -> None:
    grouped = defaultdict(list)
    for change in changes:
        grouped[change[1:]].append(change.shop)
    for (kind, number, other), shops in sorted(grouped.items(), key=lambda item: str(item[0])):
        importance: float = _IMPORTANCE[kind]
        if number:
            size, name, status = membership.size_name_and_status(db, number)
            importance *= math.log2(1 + len(shops)) * (1 + math.log10(1 + size))
            importance *= 3 if (name or status) and status is not Status.CLOSED else 1
        add_change(
            db, at, kind, (number, other), shops, importance=round(importance, 2), revision=revision
        )
