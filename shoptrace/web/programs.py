"""The overview, the list of programs, and one program with its evidence."""

from http import HTTPStatus
from typing import Annotated

from fastapi import APIRouter, Query, Response

from shoptrace.analyst.dossiers import dossier_of_outline
from shoptrace.analyst.outlines import Outline
from shoptrace.analyst.typical_features import typical_features
from shoptrace.basics.clock import days_ago
from shoptrace.basics.errors import StaleError
from shoptrace.pipeline import cluster_workspace
from shoptrace.web.context import Reader, RequestContext, Writer
from shoptrace.web.forms import PAGE_SIZE, PageNumber, SignedForm, Submitted
from shoptrace.web.graph import lay_out
from shoptrace.web.rendering import url, wants_json
from shoptrace.web.review import queue_lengths
from shoptrace.web.shops import newcomers, screenshots
from shoptrace.workspace import changes
from shoptrace.workspace.brands import brand_names, known_brand
from shoptrace.workspace.cases import annotate, case_history, edits, version_seen
from shoptrace.workspace.database import Database
from shoptrace.workspace.decisions import DecisionKind, Validity, list_decisions
from shoptrace.workspace.links import links_by_id
from shoptrace.workspace.nights import last_night
from shoptrace.workspace.programs import (
    Program,
    Ranking,
    Status,
    ended_cases,
    find_program,
    first_shop,
    get_program,
    growth_began,
    list_programs,
    program_totals,
)
from shoptrace.workspace.runs import Method, latest_run
from shoptrace.workspace.shops import (
    Role,
    ShopFilter,
    StoredShop,
    select_shops,
)
from shoptrace.workspace.status import awaits_clustering

_CHANGES, _NAMED, _LEADERS, _GALLERY = 25, 3, 8, 12
_MOST_LISTED = 500  # of a program's links and decisions

router = APIRouter()


class _ProgramForm(SignedForm):
    version: int | None = None  # of the case, when the form was made
    name: str | None = None
    notes: str | None = None
    status: Status | None = None


@router.get("/")
def overview(
    context: Reader, days: Annotated[int, Query(ge=0, le=9999)] = 0, page: PageNumber = 1
) -> Response:
    db, since = context.db, days_ago(days) if days else ""
    found = changes.list_changes(db, since, _CHANGES + 1, (page - 1) * _CHANGES)
    named = [name for change in found for name in change.shops[:_NAMED]]
    pictured = tuple(select_shops(db, ShopFilter(names=named)))
    return context.show(
        "overview.html",
        night=last_night(db),
        run=latest_run(db, Method.DEFAULT),
        awaits_clustering=awaits_clustering(db),
        days=days,
        counts=changes.count_changes(db, since),
        changes=found[:_CHANGES],
        screenshots=screenshots(db, pictured),
        page=page,
        more=len(found) > _CHANGES,
        totals=program_totals(db),
        **_with_samples(db, list(list_programs(db, limit=_LEADERS))),
        **queue_lengths(db),
    )


@router.post("/cluster")
def cluster(context: Writer) -> Response:
    if context.workspace.work_in_progress():
        raise StaleError("Other work is running in this workspace. Try again once it has ended.")
    clustering = cluster_workspace(context.workspace)
    result = {"run": clustering.run, "problems": clustering.problems}
    return context.done(result, "clustered-partly" if clustering.problems else "clustered", "/")


@router.get("/programs")
def programs(
    context: Reader, by: Ranking = Ranking.SIZE, brand: str = "", page: PageNumber = 1
) -> Response:
    db, brand = context.db, known_brand(context.db, brand)
    found = list(list_programs(db, by, brand, PAGE_SIZE + 1, (page - 1) * PAGE_SIZE))
    ended = ended_cases(db, brand) if page == 1 else []
    return context.show(
        "programs.html",
        **_with_samples(db, found[:PAGE_SIZE] + ended, brand),
        more=len(found) > PAGE_SIZE,
        by=by,
        brand=brand,
        page=page,
        brands=brand_names(context.db),
    )


@router.get("/programs/{label}")
def program(context: Reader, label: str) -> Response:
    db = context.db
    found = get_program(db, label)
    outline, night, week = Outline(db, found), last_night(db), growth_began()
    shops = _newest_first(db, found, outline.joined_since(week)[:_GALLERY])
    last_nights = outline.joined_since(max(night.started_at, week)) if night else []
    same = list_decisions(db, kinds=[DecisionKind.SAME], about=ShopFilter(program=found.id))
    return context.show(
        "program.html",
        dossier=dossier_of_outline(db, outline, _MOST_LISTED),
        hard_links=len(outline.hard_links()),
        is_joined_by_decision=any(one.validity is Validity.IN_FORCE for one in same),
        graph=lay_out(db, outline, set(last_nights)),
        newcomers=newcomers(db, shops),
        hallmarks=typical_features(context.workspace, found),
        shops=shops,
        screenshots=screenshots(db, shops),
        asked_for=find_program(db, label).label,
    )


@router.get("/programs/{label}/evidence")
def evidence(context: Reader, label: str, page: PageNumber = 1) -> Response:
    found = get_program(context.db, label)
    ids = Outline(context.db, found).link_ids()[(page - 1) * PAGE_SIZE :]
    links, more = links_by_id(context.db, ids[:PAGE_SIZE]), len(ids) > PAGE_SIZE
    return context.show("evidence.html", program=found, links=links, page=page, more=more)


@router.post("/programs/{label}")
def annotate_program(context: Writer, label: str, submitted: Submitted) -> Response:
    db, form = context.db, _ProgramForm.model_validate(submitted)
    texts = form.model_dump(exclude={"author", "version"}, exclude_none=True)
    try:
        annotate(db, label, author=form.author or context.author, version=form.version, **texts)
    except StaleError as error:
        if wants_json(context.request):
            raise
        return _ask_again(
            context, label, edits(version_seen(db, label, form.version), texts), error
        )
    saved = get_program(db, label)
    return context.done(saved, back=url("/programs", saved.label))


def _newest_first(db: Database, program: Program, new: list[int]) -> tuple[StoredShop, ...]:
    first = sorted(select_shops(db, ShopFilter(ids=new)), key=lambda shop: new.index(shop.id))
    others = select_shops(db, ShopFilter(program=program.id, role=Role.SHOP), limit=_GALLERY)
    return (*first, *(shop for shop in others if shop.id not in new))[:_GALLERY]


def _ask_again(
    context: RequestContext, label: str, typed: dict[str, str], error: StaleError
) -> Response:
    """Show the case as it is stored, beside a form that keeps what was typed."""
    with context.db.reading():
        stored = get_program(context.db, label)
        versions = case_history(context.db, stored)
    return context.show(
        "conflict.html",
        HTTPStatus.CONFLICT,
        message=str(error),
        program=stored,
        versions=versions,
        typed=typed,
    )


def _with_samples(db: Database, found: list[Program], brand: str = "") -> dict[str, object]:
    return {"programs": found, "samples": {one.label: first_shop(db, one, brand) for one in found}}
