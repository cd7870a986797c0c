"""The queues of shops and pairs that wait for an analyst, and the decisions made there."""

from dataclasses import replace
from typing import Annotated
from urllib.parse import quote

from fastapi import APIRouter, Path, Query, Response

from shoptrace.analyst.dossiers import shop_dossier
from shoptrace.analyst.review_queue import open_questions
from shoptrace.basics.errors import InputError
from shoptrace.records import Doubt
from shoptrace.tracking import deciding
from shoptrace.web.confirming import DecidingForm, decide_or_ask
from shoptrace.web.context import AUTHOR_COOKIE, Reader, Writer
from shoptrace.web.forms import PAGE_SIZE, Line, PageNumber, SignedForm, Submitted, Text
from shoptrace.web.shops import comparison
from shoptrace.workspace import review_queue
from shoptrace.workspace.database import Database
from shoptrace.workspace.decisions import DecisionKind, list_decisions
from shoptrace.workspace.folder import Workspace
from shoptrace.workspace.programs import Program, get_program
from shoptrace.workspace.questions import count_questions
from shoptrace.workspace.review_queue import Queue
from shoptrace.workspace.shops import Role, ShopFilter, Verdict, count_shops

Skip = Annotated[int, Query(ge=0, le=10**7)]
_UP_NEXT = 8
_MOST_TRIED = 2_000  # shops; with more, the page would wait for seconds
_YEAR = 365 * 24 * 3600

router = APIRouter()


class _UndoForm(SignedForm):
    step: bool = False
    dry_run: bool = False


class _DecisionForm(DecidingForm):
    kind: DecisionKind
    shop: Text = ""
    other: Text = ""
    value: Text = ""
    value_kind: Line = ""
    source: Text = ""


@router.get("/triage")
def triage(
    context: Reader, queue: Queue = Queue.UNSURE, program: str = "", skip: Skip = 0
) -> Response:
    chosen = get_program(context.db, program) if program else None
    threshold = context.workspace.settings.triage.threshold
    waiting = review_queue.waiting_shops(context.db, queue, threshold, chosen, skip, 1 + _UP_NEXT)
    here = ShopFilter(role=Role.SHOP, program=chosen.id if chosen else None)
    return context.show(
        "triage.html",
        queue=queue,
        skip=skip,
        program=chosen,
        **queue_lengths(context.db, chosen),
        dossier=shop_dossier(context.workspace, waiting[0].name) if waiting else None,
        up_next=waiting[1:],
        undecided=0 if waiting else count_shops(context.db, replace(here, verdict=Verdict.NONE)),
        has_shops=bool(waiting or count_shops(context.db, here)),
    )


@router.get("/triage/pairs")
def pairs(context: Writer, skip: Skip = 0) -> Response:
    doubts = review_queue.open_doubts(context.db)
    doubt = _tried(context.workspace, doubts[skip]) if doubts[skip:] else None
    return context.show(
        "pairs.html",
        skip=skip,
        waiting=review_queue.count_waiting(context.db),
        doubts=len(doubts),
        questions=count_questions(context.db),
        doubt=doubt,
        **comparison(context, *((doubt.a, doubt.b) if doubt else ("", ""))),
    )


@router.get("/triage/questions")
def questions(context: Reader, skip: Skip = 0) -> Response:
    question = next(iter(open_questions(context.db, limit=1, skip=skip)), None)
    return context.show(
        "questions.html",
        skip=skip,
        **queue_lengths(context.db),
        question=question,
        **comparison(context, *((question.shop, question.ties[0].other) if question else ("", ""))),
    )


def queue_lengths(db: Database, program: Program | None = None) -> dict[str, object]:
    return {
        "waiting": review_queue.count_waiting(db, program),
        "doubts": len(review_queue.open_doubts(db)),
        "questions": count_questions(db),
    }


def _tried(workspace: Workspace, doubt: Doubt) -> Doubt:
    """How many shops `different` moves shows only when their program is clustered again."""
    if not doubt.together:
        return doubt
    if count_shops(workspace.db) > _MOST_TRIED:  # the confirmation will tell
        return replace(doubt, moves=0)
    proposal = deciding.Proposal(DecisionKind.DIFFERENT, (doubt.a, doubt.b))
    try:
        return replace(doubt, moves=len(deciding.decide(workspace, [proposal], dry_run=True).moved))
    except InputError:  # a chain of `same` joins them
        return replace(doubt, moves=0)


@router.get("/decisions")
def decisions(context: Reader, page: PageNumber = 1) -> Response:
    found = list_decisions(context.db, limit=PAGE_SIZE + 1, offset=(page - 1) * PAGE_SIZE)
    more = len(found) > PAGE_SIZE
    return context.show("decisions.html", decisions=found[:PAGE_SIZE], page=page, more=more)


@router.post("/decisions")
def decide(context: Writer, submitted: Submitted) -> Response:
    form = _DecisionForm.model_validate(submitted)
    subjects = tuple(filter(None, (form.shop, form.other, form.value)))
    proposal = deciding.Proposal(form.kind, subjects, form.author or context.author, form.reason)
    proposal = replace(proposal, value_kind=form.value_kind, source=form.source)
    return decide_or_ask(context, form, [proposal])


@router.post("/decisions/{number}/undo")
def undo(context: Writer, number: Annotated[int, Path(ge=1)], submitted: Submitted) -> Response:
    form = _UndoForm.model_validate(submitted)
    author = form.author or context.author
    effect = deciding.undo(context.workspace, number, author, step=form.step, dry_run=form.dry_run)
    return context.done(effect, effect.revision)


@router.post("/author")
def sign_as(context: Writer, submitted: Submitted) -> Response:
    author = SignedForm.model_validate(submitted).author
    response = context.done({"author": author})
    response.set_cookie(AUTHOR_COOKIE, quote(author), _YEAR, httponly=True, samesite="lax")
    return response
