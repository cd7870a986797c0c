"""Gives a fresh clustering the lasting IDs of programs and evidence groups.

Each step that decisions cause is recorded. An undo starts from the IDs that stood before the
decision, and not from those that the decision left, so that it gives each of them back.
"""

from collections.abc import Callable, Mapping, Sequence
from itertools import chain
from typing import NamedTuple

from shoptrace.tracking.lineage import Ids, carry_on, moves_between, rewind, successors
from shoptrace.workspace import changes, decisions, membership, runs
from shoptrace.workspace.database import Database
from shoptrace.workspace.regroupings import Regrouping, load_regroupings, save_regrouping
from shoptrace.workspace.runs import Groups, Run


class RunStep(NamedTuple):
    """From one run to the next, when decisions were made or undone in between."""

    last_run: Run
    revision: int
    undone_from: int | None  # the revision to which its undos reach back


class Reassignment(NamedTuple):
    moves: dict[str, tuple[int | None, int | None]]  # between programs; an undo's returns aside
    existed: set[int]  # the programs before
    merged: dict[int, int]  # each that has ended, and its successor


def step_since(db: Database, run: Run | None) -> RunStep | None:
    """None if the next run owes nothing to decisions that `run` has not applied in full."""
    if run is None:
        return None
    revision = decisions.revision(db)
    if run.revision != revision:
        return RunStep(run, revision, decisions.first_revision_undone(db, run.revision))
    # Clustering all shops may bring out more of a decision's effect than clustering a part did.
    return None if run.whole else RunStep(run, decisions.next_revision(db), None)


def assign_ids(
    db: Database, programs: Groups, evidence_groups: Groups, at: str, step: RunStep | None
) -> Reassignment:
    undoing = bool(step and step.undone_from)
    past = (
        load_regroupings(db, step.undone_from, step.revision) if step and step.undone_from else []
    )
    before = stored = membership.program_ids(db)
    if step:  # a verdict may have turned a doorway into a shop, or a shop into a doorway
        members = set(chain.from_iterable(runs.programs_of_run(db, step.last_run)))
        before = stored | membership.program_ids_of(db, members.difference(stored))
        for name in stored.keys() - members:
            del before[name]
    if undoing:
        earlier = rewind(before, (one.programs for one in past))
    else:
        earlier = before | changes.merged_by_decisions(db)
    programs = _largest_first(programs)
    heirs = carry_on(
        programs, before, earlier, membership.former_program_ids(db), restoring=undoing
    )
    after = _by_shop(programs, heirs, lambda: membership.add_program(db, at))

    new_ids = _new_ids(before, after)
    moves = {name: (before.get(name), new) for name, new in new_ids.items()}
    joined_at = membership.joining_times(db, moves)
    membership.set_programs(db, _new_ids(stored, after) | new_ids, at)
    merged = successors(before, after)
    membership.set_successors(db, after.values(), merged)

    groups = _assign_evidence_groups(db, _largest_first(evidence_groups), past)
    if step:
        record = Regrouping(
            step.revision, moves_between(before, after), moves_between(*groups), joined_at
        )
        save_regrouping(db, record)
    for name in _erase_round_trips(db, past, after, moves, joined_at):
        del moves[name]
    return Reassignment(moves, set(before.values()), merged)


def _assign_evidence_groups(
    db: Database, groups: Groups, past: Sequence[Regrouping]
) -> tuple[Ids, Ids]:
    before = membership.evidence_group_ids(db)
    earlier = rewind(before, (one.evidence_groups for one in past))
    heirs = carry_on(groups, before, earlier, {}, restoring=True)
    after = _by_shop(groups, heirs, lambda: membership.add_evidence_group(db))
    membership.set_evidence_groups(db, _new_ids(before, after))
    return before, after


def _erase_round_trips(
    db: Database,
    past: Sequence[Regrouping],
    after: Ids,
    moves: Mapping[str, tuple[int | None, int | None]],
    joined_at: Mapping[str, str | None],
) -> list[str]:
    """Treat the shops that are back where decisions took them from as if they had never left.

    Returns those of `moves` that are no news: these, and the shops that have joined them meanwhile.
    """
    standing = decisions.last_revision_standing(db)
    last_moved_to = {name: step.programs[name][1] for step in past for name in step.joined_at}
    left: dict[str, Regrouping] = {}
    for step in past:
        for name in step.joined_at:
            was_back = step.revision > standing and last_moved_to[name] == after.get(name)
            if (name in moves or was_back) and step.programs[name][0] == after.get(name):
                left.setdefault(name, step)
    ways_back = {moves[name] for name in left if name in moves and all(moves[name])}
    returned = [name for name, way in moves.items() if name in left or way in ways_back]
    times = {name: joined_at[name] for name in returned}
    membership.set_joining_times(db, times | {n: step.joined_at[n] for n, step in left.items()})
    changes.retract_moves(db, {name: step.revision for name, step in left.items()})
    return returned


def _largest_first(groups: Groups) -> Groups:
    return sorted(groups, key=lambda group: (-len(group), min(group)))


def _by_shop(groups: Groups, heirs: Mapping[int, int], new_id: Callable[[], int]) -> dict[str, int]:
    numbers = [heirs.get(position) or new_id() for position in range(len(groups))]
    return {shop: number for shops, number in zip(groups, numbers, strict=True) for shop in shops}


def _new_ids(before: Ids, after: Ids) -> dict[str, int | None]:
    """The new ID of each shop whose ID changes."""
    return {name: after.get(name) for name, _ in sorted(before.items() ^ after.items())}
