"""Why two shops are together, or why they are not. Proof and resemblance are kept apart."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from itertools import pairwise

from shoptrace.analyst.bridges import Bridge, shortest_chain
from shoptrace.analyst.outlines import Outline
from shoptrace.analyst.resemblance import resemblance
from shoptrace.analyst.review_queue import OpenQuestion, open_questions
from shoptrace.analyst.shared_values import SharedValue, shared_values
from shoptrace.basics.errors import InputError, ShoptraceError, reading_stored_pages
from shoptrace.constraints.mining.evidence import Cut, Strength
from shoptrace.features.identifiers.kinds import is_analysts
from shoptrace.grouping.compare import Resemblance
from shoptrace.tracking.brand_list import follow_brand_list
from shoptrace.workspace.database import Database
from shoptrace.workspace.decisions import Decision, DecisionKind, in_force
from shoptrace.workspace.folder import Workspace
from shoptrace.workspace.links import hard_links_by_shop, load_cuts
from shoptrace.workspace.membership import program_ids_of
from shoptrace.workspace.programs import get_program
from shoptrace.workspace.questions import asked_about_group
from shoptrace.workspace.shops import (
    Role,
    ShopFilter,
    StoredShop,
    Verdict,
    get_shop,
    has_been_clustered,
    select_shops,
)


class Basis(StrEnum):
    """What two shops' being together rests on."""

    PROOF = "proof"
    DECISION = "decision"
    RESEMBLANCE = "resemblance"
    DOORWAY = "doorway"
    NONE = "none"


@dataclass(frozen=True, slots=True)
class Step:
    """From one shop of a chain to the next: by hard links or, failing those, by a decision."""

    shops: tuple[str, str]
    links: tuple[SharedValue, ...]
    decision: Decision | None


@dataclass(frozen=True, slots=True)
class Explanation:
    shops: tuple[StoredShop, StoredShop]  # a doorway is replaced by the shop that it leads to
    together: bool
    basis: Basis
    summary: str
    remarks: tuple[str, ...] = ()  # about doorways, dead shops and shops that take no part
    chain: tuple[Step, ...] = ()
    decisions: tuple[Decision, ...] = ()  # those that keep the two, or their programs, apart
    cuts: tuple[Cut, ...] = ()
    soft: tuple[SharedValue, ...] = ()
    ignored: tuple[SharedValue, ...] = ()
    resemblance: Resemblance | None = None
    bridges: tuple[Bridge, ...] = ()  # of their program
    held: tuple[SharedValue, ...] = ()
    questions: tuple[OpenQuestion, ...] = ()  # whose answers could tie the two by hard links


def explain(workspace: Workspace, first: str, second: str) -> Explanation:
    follow_brand_list(workspace)
    db = workspace.db
    with db.reading():
        asked = get_shop(db, first), get_shop(db, second)
        if asked[0].id == asked[1].id:
            raise InputError(f"{asked[0].name} is named twice; name two shops")
        a, b = (_landing(db, shop) for shop in asked)
        doors = [f"{s.name} is a doorway to {s.redirects_to}." for s in asked if s not in (a, b)]
        if a.id == b.id:
            summary = (
                f"Both lead to {a.name}. A doorway is often a hacked site, and proves nothing."
            )
            return Explanation(asked, True, Basis.DOORWAY, summary, tuple(doors))
        explanation = _explain(workspace, a, b)
    return replace(explanation, remarks=(*doors, *explanation.remarks))


def _explain(workspace: Workspace, a: StoredShop, b: StoredShop) -> Explanation:
    db = workspace.db
    together = bool(a.program) and a.program == b.program
    proved = bool(a.evidence_group) and a.evidence_group == b.evidence_group
    outline = Outline(db, get_program(db, a.program)) if together else None
    same = [] if proved else in_force(db, DecisionKind.SAME)
    chain = tuple(_chain(db, outline, same, a, b)) if outline else ()
    parting = () if together else _parting(db, a, b)
    pairs = {frozenset(one.shops) for one in parting}
    cuts = (c for c in load_cuts(db) if frozenset(c.between) in pairs or c.shop in (a.name, b.name))
    shared, remarks = shared_values(db, a, b), [*filter(None, map(_last_look, (a, b)))]
    questions = () if proved else tuple(_questions_between(db, a, b))
    try:
        with reading_stored_pages():
            alike = resemblance(workspace, a, b)
    except ShoptraceError as error:
        alike = None
        remarks.append(f"Their pages could not be compared: {error.without_hint}")
    if together:
        basis = Basis.PROOF if proved else Basis.DECISION if chain else Basis.RESEMBLANCE
        summary = f"Together in {a.program}. {_why_together(basis, chain, alike)}"
    else:
        held_back = "" if parting else " ".join(one.summary for one in questions[:2])
        why = held_back or _why_apart(db, a, b, parting, alike)
        basis, summary = Basis.NONE, f"Not together. {why}"
    return Explanation(
        (a, b),
        together,
        basis,
        summary,
        remarks=tuple(remarks),
        chain=chain,
        decisions=parting,
        cuts=tuple(cuts),
        soft=tuple(one for one in shared if one.strength is Strength.SOFT),
        ignored=tuple(one for one in shared if one.strength is Strength.IGNORED),
        resemblance=alike,
        bridges=outline.bridges() if outline else (),
        held=tuple(one for one in shared if one.strength is Strength.HELD),
        questions=questions,
    )


def _questions_between(db: Database, a: StoredShop, b: StoredShop) -> list[OpenQuestion]:
    return open_questions(db, asked_about_group(db, a) & asked_about_group(db, b))


def _landing(db: Database, shop: StoredShop) -> StoredShop:
    if shop.role is not Role.DOORWAY:
        return shop
    return next(iter(list(select_shops(db, ShopFilter(names=[shop.redirects_to])))), shop)


def _chain(
    db: Database, outline: Outline, same: Sequence[Decision], a: StoredShop, b: StoredShop
) -> Iterator[Step]:
    named = ShopFilter(
        names={a.name, b.name}.union(*(one.shops for one in same)), program=outline.program.id
    )
    groups = {shop.evidence_group for shop in select_shops(db, named)} - {""}
    shop_links = hard_links_by_shop(db, named)
    if not set(shop_links.get(a.name, ())).intersection(shop_links.get(b.name, ())):
        shop_links |= outline.representatives(groups)
    ties: dict[str, tuple[int | Decision, ...]] = defaultdict(tuple, sorted(shop_links.items()))
    for decision in same:
        for name in decision.shops:
            ties[name] += (decision,)
    for pair in pairwise(shortest_chain(ties, a.name, b.name)):
        shared = shared_values(db, *(get_shop(db, name) for name in pair))
        links = tuple(one for one in shared if one.strength is Strength.HARD)
        decided = (one for one in same if set(one.shops) == set(pair))
        yield Step(pair, links, None if links else next(decided))


def _parting(db: Database, a: StoredShop, b: StoredShop) -> tuple[Decision, ...]:
    """A `different` holds between whole programs."""
    apart = in_force(db, DecisionKind.DIFFERENT)
    program_of = program_ids_of(db, {a.name, b.name}.union(*(one.shops for one in apart)))

    def sides(*names: str) -> set[int | str]:
        return {program_of.get(name, name) for name in names}

    return tuple(one for one in apart if sides(*one.shops) == sides(a.name, b.name))


def _why_together(basis: Basis, chain: Sequence[Step], alike: Resemblance | None) -> str:
    if basis is Basis.PROOF:
        steps = ([is_analysts(link.kind) for link in step.links] for step in chain)
        if any(map(all, steps)):
            many = f"A chain of {len(chain)} hard links ties them, and it needs an analyst's link."
            return many if chain[1:] else "An analyst's link ties them."
        return (
            "A hard link ties them."
            if len(chain) == 1
            else f"A chain of {len(chain)} hard links ties them."
        )
    if basis is Basis.DECISION:
        return "An analyst's decision joins them, which is no evidence; hard links alone do not."
    if alike and alike.similarity >= alike.crowd_threshold:
        return f"They resemble each other ({alike.similarity:.3f}), but no hard link proves it."
    return "No hard link proves it, and they are joined only through the program's other shops."


def _why_apart(
    db: Database,
    a: StoredShop,
    b: StoredShop,
    parting: Sequence[Decision],
    alike: Resemblance | None,
) -> str:
    if reasons := [reason for shop in (a, b) if (reason := why_left_out(db, shop))]:
        return " ".join(reasons)
    if parting:
        return f"An analyst decided that {' and '.join(parting[0].shops)} are different."
    if alike is None:
        return "No hard link ties them."
    score = f"their resemblance of {alike.similarity:.3f}"
    if alike.similarity < alike.crowd_threshold:
        return f"No hard link ties them, and {score} is below {alike.crowd_threshold:.2f}."
    if alike.similarity < alike.threshold:
        return (
            f"No hard link ties them, and {score} is below the {alike.threshold:.2f} that a pair "
            "needs without a crowd of shops like both."
        )
    return f"No hard link ties them. Despite {score}, the shops around them differ too much."


def why_excluded(shop: StoredShop) -> str:
    """Why a shop can be in no program, whatever it shows. Empty if it can."""
    if shop.role is Role.OFFICIAL:
        return f"{shop.name} is a brand's official site."
    if shop.role is Role.DOORWAY:
        return f"{shop.name} is a doorway, which gives no evidence."
    if shop.removed:
        return f"An analyst removed {shop.name}."
    if shop.verdict is Verdict.LEGITIMATE:
        return f"An analyst found {shop.name} legitimate."
    return ""


def why_left_out(db: Database, shop: StoredShop) -> str:
    """Why a shop took no part in the last clustering. Empty if it did."""
    if reason := why_excluded(shop):
        return reason
    if shop.capture_id is None:
        return f"{shop.name} has never been seen live, so there is nothing to compare."
    if not shop.program and (questions := open_questions(db, [shop.name])):
        return questions[0].summary
    if not (shop.suspect or shop.program):
        return f"Triage did not take {shop.name} for a fake shop, and no hard link brings it in."
    if not has_been_clustered(db, shop):
        return f"{shop.name} has not been clustered yet. The next night or clustering does that."
    return ""


def _last_look(shop: StoredShop) -> str:
    if shop.state == "live" or shop.capture_id is None or shop.role is Role.DOORWAY:
        return ""
    now = f"redirects to {shop.redirects_to}" if shop.state == "redirect" else f"is {shop.state}"
    when = shop.last_live and f", of {shop.last_live[:10]}"
    return f"{shop.name} {now} now. Its last live capture{when}, is what counts."
