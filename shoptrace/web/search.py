"""The search, the sites that have one value or trait, and watches on them."""

from typing import Annotated

from fastapi import APIRouter, Path, Response

from shoptrace.analyst import finding
from shoptrace.analyst.shared_values import describe_holders
from shoptrace.features.identifiers.kinds import base_kind
from shoptrace.tracking.analyst_values import can_be_promoted
from shoptrace.web.context import Reader, Writer
from shoptrace.web.forms import PAGE_SIZE, Line, PageNumber, SignedForm, Submitted, Text
from shoptrace.web.shops import list_shops
from shoptrace.workspace import history
from shoptrace.workspace.decisions import ANALYST_LINKS, DecisionKind, in_force
from shoptrace.workspace.text_search import holders_filter
from shoptrace.workspace.watched_traits import list_watched, unwatch_trait, watch_trait

_HOLDERS = 3

router = APIRouter()


class _WatchForm(SignedForm):
    value: Text
    kind: Line = ""


@router.get("/search")
def search(context: Reader, q: str = "", page: PageNumber = 1) -> Response:
    findings = finding.find(context.db, q, PAGE_SIZE, _HOLDERS, page) if q.strip() else None
    watched = list_watched(context.db) if findings is None else []
    return context.show("search.html", query=q, findings=findings, page=page, watched=watched)


@router.get("/values")
def identifier(context: Reader, kind: str, value: str, page: PageNumber = 1) -> Response:
    db, key = context.db, (base_kind(kind), value)
    listing = list_shops(db, holders_filter(db, kind, value), page)
    seen = {
        shop.name: [s for s in history.sightings(db, shop.id) if (s.kind, s.value) == (kind, value)]
        for shop in listing.shops
    }
    of_values = in_force(db, DecisionKind.IGNORE, *ANALYST_LINKS)
    decided = [one for one in of_values if one.value == value and one.value_kind in ("", key[0])]
    is_promoted = any(one.kind is DecisionKind.LINK for one in decided)
    return context.show(
        "value.html",
        value=describe_holders(db, kind, value, (), listing.total),
        listing=listing,
        sightings=seen,
        decisions=decided,
        can_be_promoted=can_be_promoted(kind) and not is_promoted,
        watch=next((one for one in list_watched(db) if (one.kind, one.value) == key), None),
    )


@router.post("/watches")
def watch(context: Writer, submitted: Submitted) -> Response:
    form = _WatchForm.model_validate(submitted)
    return context.done(
        watch_trait(context.db, form.value, form.kind, form.author or context.author)
    )


@router.post("/watches/{number}/stop")
def unwatch(context: Writer, number: Annotated[int, Path(ge=1)]) -> Response:
    return context.done(unwatch_trait(context.db, number))
