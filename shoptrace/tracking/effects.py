"""What a decision, or its undo, does to programs and evidence groups."""

from collections import Counter
from dataclasses import dataclass

from shoptrace.constraints.mining.evidence import Cut, Strength
from shoptrace.features.identifiers.kinds import analysts_kind
from shoptrace.tracking.confirming import DoubtfulShop
from shoptrace.workspace import decisions
from shoptrace.workspace.database import Database
from shoptrace.workspace.decisions import Decision
from shoptrace.workspace.links import load_cuts, strongest_link
from shoptrace.workspace.programs import find_program, program_label
from shoptrace.workspace.regroupings import Moves, load_regroupings
from shoptrace.workspace.shops import StoredShop, holders_of_value


@dataclass(frozen=True, slots=True)
class ProgramEffect:
    """A program that gains or loses shops."""

    label: str
    name: str
    size_before: int
    size_after: int
    merged_into: str  # if it ends that way


@dataclass(frozen=True, slots=True)
class LinkEffect:
    """What becomes of a value that an analyst promoted or recorded."""

    kind: str
    value: str
    strength: Strength | None  # None if no other site has it
    reason: str
    tied: int  # sites
    left_out: int  # those that have it too


@dataclass(frozen=True, slots=True)
class Effect:
    decisions: tuple[Decision, ...]  # made or undone
    cuts: tuple[Cut, ...]  # the mined links that had to give way
    revision: int
    programs: tuple[ProgramEffect, ...]  # the largest first
    moved: tuple[str, ...]  # the shops that enter, leave or change a program
    regrouped: tuple[str, ...]  # those that enter, leave or change an evidence group
    spared: tuple[StoredShop, ...] = ()  # left as they were by a decision about many
    doubtful: tuple[DoubtfulShop, ...] = ()  # members of a program that still await a verdict
    links: tuple[LinkEffect, ...] = ()

    @property
    def reaches_others(self) -> bool:
        """Does it move any shop that the decisions do not name?"""
        named = {shop for decision in self.decisions for shop in decision.shops}
        return not named.issuperset(self.moved + self.regrouped)


def effect_of(db: Database, revision: int) -> Effect:
    changed = decisions.list_decisions(db, revision=revision)[::-1]
    pairs = {frozenset(one.shops) for one in changed}
    cuts = (cut for cut in load_cuts(db) if frozenset(cut.between) in pairs)
    step = next(iter(load_regroupings(db, revision, revision)), None)
    programs, groups = (step.programs, step.evidence_groups) if step else ({}, {})
    made = (one for one in changed if one.value_kind and not one.undone_at)
    added = [(analysts_kind(one.value_kind), one.value) for one in made]
    return Effect(
        tuple(changed),
        tuple(cuts),
        revision,
        _program_effects(db, programs),
        _movers(programs),
        _movers(groups),
        links=tuple(_link_effect(db, *key) for key in dict.fromkeys(added)),
    )


def _link_effect(db: Database, kind: str, value: str) -> LinkEffect:
    link = strongest_link(db, kind, value)
    if link is None:
        return LinkEffect(kind, value, None, "", 0, 0)
    tied = link.size if link.strength in (Strength.HARD, Strength.SOFT) else 0
    holders = len(holders_of_value(db, kind, value))
    return LinkEffect(kind, value, link.strength, link.reason, tied, holders - tied)


def _movers(moves: Moves) -> tuple[str, ...]:
    return tuple(shop for shop, (old, new) in moves.items() if old != new)


def _program_effects(db: Database, moves: Moves) -> tuple[ProgramEffect, ...]:
    before = Counter(old for old, _ in moves.values() if old)
    after = Counter(new for _, new in moves.values() if new)
    effects = []
    for number in sorted(before | after, key=lambda n: (-before[n], -after[n], n)):
        program = find_program(db, program_label(number))
        merged_into = "" if after[number] else program.merged_into
        effects.append(
            ProgramEffect(program.label, program.name, before[number], after[number], merged_into)
        )
    return tuple(effects)
