"""Captures one shop and says where it fits, without clustering again."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace

from shoptrace.analyst.explaining import Basis, why_excluded
from shoptrace.analyst.review_queue import OpenQuestion, describe_question
from shoptrace.analyst.shared_values import SharedValue, seen_from
from shoptrace.analyst.wording import counted
from shoptrace.basics.errors import ShoptraceError
from shoptrace.basics.graphs import components
from shoptrace.basics.hosts import refang, shop_name
from shoptrace.constraints.mining.evidence import Evidence, Question, Rulings, Strength
from shoptrace.grouping.place import ProgramFit, place
from shoptrace.grouping.questioned import set_aside
from shoptrace.night.visiting import make_visits
from shoptrace.records import State, Target
from shoptrace.tracking.brand_list import follow_brand_list
from shoptrace.tracking.regrouping import link_shops
from shoptrace.tracking.stored_grouping import read_shops
from shoptrace.workspace import inputs, nights
from shoptrace.workspace.folder import Workspace
from shoptrace.workspace.membership import program_ids
from shoptrace.workspace.observations import night_results
from shoptrace.workspace.programs import program_label
from shoptrace.workspace.runs import Method, latest_run
from shoptrace.workspace.shops import Origin, StoredShop, get_shop
from shoptrace.workspace.trait_index import index_traits
from shoptrace.workspace.watches import watched_capture

_NAMED = 5
_FAINTEST = 0.05  # resemblance: any two pages have a little in common


@dataclass(frozen=True, slots=True)
class Neighbour:
    name: str
    program: str
    similarity: float


@dataclass(frozen=True, slots=True)
class Match:
    shop: StoredShop  # at which the visit ended
    basis: Basis
    summary: str
    programs: tuple[str, ...] = ()  # where it fits; several if its hard links would merge them
    lone_shops: tuple[str, ...] = ()  # those outside any program with which it fits
    remarks: tuple[str, ...] = ()
    links: tuple[SharedValue, ...] = ()
    nearest: tuple[Neighbour, ...] = ()
    questions: tuple[OpenQuestion, ...] = ()  # that its hard links raise


def match(workspace: Workspace, url: str) -> Match:
    """The capture is stored, and the next clustering takes it in. A night may be running."""
    url = refang(url).strip()
    start = shop_name(url)
    follow_brand_list(workspace)
    name, state, reason = _capture(workspace, url)
    with workspace.db.reading():
        shop = get_shop(workspace.db, name)
        if state is not State.LIVE:
            found = Match(shop, Basis.NONE, f"It cannot be placed, as it is {state}: {reason}")
        elif excluded := why_excluded(shop):
            found = Match(shop, Basis.NONE, f"It fits no program. {excluded}")
        else:
            found = fit(workspace, shop)
    remarks = [f"{start} leads to {name}."] if start != name else []
    remarks += [f"The last clustering put it in {shop.program}."] if shop.program else []
    if not latest_run(workspace.db, Method.DEFAULT):
        remarks.append(f"There are no programs yet: {workspace.path} has never been clustered.")
    return replace(found, remarks=tuple(remarks))


def _capture(workspace: Workspace, url: str) -> tuple[str, State, str]:
    db = workspace.db
    workspace.check_free_disk()
    night_id = nights.begin_night(db, nights.NightKind.MATCH)
    planned = nights.PlannedVisit(
        Target(url), Origin.SEARCH, follow_up=bool(watched_capture(db, url))
    )
    with workspace.keeping_files():
        faults = make_visits(workspace, night_id, [planned])
    index_traits(db)
    nights.finish_night(db, night_id)
    if faults:
        raise ShoptraceError(f"the visit failed on our side: {faults[url]}")
    result = night_results(db, night_id)[0]
    if result.end_state is State.UNREAD:
        raise ShoptraceError(f"{result.landing}: {result.end_reason}; its capture is kept")
    return result.landing, result.end_state, result.end_reason


def fit(workspace: Workspace, shop: StoredShop) -> Match:
    """Place a stored shop: by hard links, else by an analyst's `same`, else by resemblance."""
    db, linked = workspace.db, link_shops(workspace)
    rulings, evidence = linked.rulings, linked.evidence
    program_of = {name: program_label(n) for name, n in program_ids(db).items()}
    aside = set_aside(evidence, rulings)
    suspects = [name for name in evidence.shops if name not in aside]
    placement = _by_resemblance(workspace, shop.name, suspects, program_of, rulings)
    ways = {
        Basis.PROOF: _others_with(shop.name, evidence.groups),
        Basis.DECISION: _others_with(shop.name, components(rulings.same)),
        Basis.RESEMBLANCE: () if shop.name in aside else placement.shops,
    }
    basis = next((basis for basis, shops in ways.items() if shops), Basis.NONE)
    partners = ways.get(basis, ())
    programs = tuple(sorted({program_of[name] for name in partners if name in program_of}))
    lone = tuple(name for name in partners if name not in program_of)
    questions = tuple(describe_question(db, one) for one in _questions_raised(shop.name, evidence))
    placed = (
        "It is not placed." if shop.name in aside else _summary(basis, programs, lone, placement)
    )
    return Match(
        shop,
        basis,
        " ".join([placed, *(q.summary for q in questions[:2])]),
        programs,
        lone,
        links=tuple(
            seen_from(shop.name, x, _NAMED) for x in evidence.links if shop.name in x.shops
        ),
        nearest=tuple(
            Neighbour(n, program_of.get(n, ""), alike)
            for n, alike in placement.nearest
            if alike >= _FAINTEST
        ),
        questions=questions,
    )


def _questions_raised(name: str, evidence: Evidence) -> list[Question]:
    """About the shop itself or, failing that, about the sites to which it would be tied."""
    own = [one for one in evidence.questions if one.shop == name]
    held = [link.shops for link in evidence.links if link.strength is Strength.HELD]
    others = set(_others_with(name, held))
    return own or [one for one in evidence.questions if one.shop in others][:_NAMED]


def _by_resemblance(
    workspace: Workspace,
    name: str,
    suspects: Collection[str],
    program_of: Mapping[str, str],
    rulings: Rulings,
) -> ProgramFit:
    db = workspace.db
    barred = {program_of.get(other, other) for other in _others_with(name, rulings.different)}
    candidates = [other for other in suspects if program_of.get(other, other) not in barred]
    programs: dict[str, list[str]] = {}
    for member, program in program_of.items():
        programs.setdefault(program, []).append(member)
    return place(
        inputs.load_shops(db, [name])[0],
        read_shops(db, candidates),
        list(programs.values()),
        workspace.settings.grouping,
        legitimate=inputs.load_legitimate(db),
    )


def _others_with(name: str, groups: Sequence[Sequence[str]]) -> tuple[str, ...]:
    return tuple(other for group in groups if name in group for other in group if other != name)


def _summary(basis: Basis, programs: Sequence[str], lone: Sequence[str], best: ProgramFit) -> str:
    alone = counted(len(lone), "shop") if lone[1:] else "".join(lone)
    where = " and ".join(programs) or f"{alone}, in no program so far"
    measure = "resemblance" if best.measure == "copy" else best.measure
    score = f"{measure} {best.score:.2f}, with {best.threshold:.2f} needed"
    merging = " The next clustering will merge them." if programs[1:] else ""
    return {
        Basis.PROOF: f"Hard links tie it to {where}.{merging}",
        Basis.DECISION: f"An analyst's decision, which is no evidence, joins it to {where}.",
        Basis.RESEMBLANCE: f"It resembles {where} ({score}), but no hard link proves it.",
        Basis.NONE: f"It fits no program: no hard link, and at best {score}.",
    }[basis]
