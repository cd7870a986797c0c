"""The gallery in which an analyst gives many shops their verdict at once."""

from typing import Annotated, Literal

from fastapi import APIRouter, Query, Response
from pydantic import BaseModel, Field

from shoptrace.analyst.products import captured_offers
from shoptrace.basics.errors import InputError
from shoptrace.tracking import deciding
from shoptrace.tracking.confirming import reservations_among
from shoptrace.web.confirming import DecidingForm, decide_or_ask
from shoptrace.web.context import Reader, Writer
from shoptrace.web.forms import Line, PageNumber, Submitted, Text
from shoptrace.web.shops import GroupLabel, list_shops
from shoptrace.workspace.brands import brand_names, known_brand, load_brands
from shoptrace.workspace.decisions import DecisionKind
from shoptrace.workspace.programs import get_program
from shoptrace.workspace.shops import Role, ShopFilter, ShopOrder, Verdict

_PRODUCTS = 3  # a tile

router = APIRouter()


class _GalleryQuery(BaseModel):
    program: Line = ""
    group: GroupLabel = ""
    brand: Line = ""
    page: PageNumber = 1


class _VerdictsForm(DecidingForm):
    kind: Literal["fake", "legitimate"]
    shops: Annotated[tuple[Text, ...], Field(max_length=1000)] = ()


@router.get("/triage/gallery")
def gallery(context: Reader, query: Annotated[_GalleryQuery, Query()]) -> Response:
    db = context.db
    program = get_program(db, query.program) if query.program else None
    brand = known_brand(db, query.brand)
    waiting = ShopFilter(
        role=Role.SHOP,
        verdict=Verdict.NONE,
        clustered=True,
        program=program.id if program else None,
        group=int(query.group.removeprefix("E-")) if query.group else None,
        brand=brand or None,
    )
    page, watched = list_shops(db, waiting, query.page, ShopOrder.DOUBT), load_brands(db)
    whole = ShopFilter(program=None if waiting.group else waiting.program, group=waiting.group)
    doubtful = reservations_among(context.workspace, whole) if program or query.group else {}
    return context.show(
        "gallery.html",
        listing=page,
        products={
            shop.name: captured_offers(context.workspace, shop.id, watched, _PRODUCTS)
            for shop in page.shops
        },
        doubtful={shop.name: doubtful[shop.id] for shop in page.shops if shop.id in doubtful},
        doubtful_count=len(doubtful),
        program=program,
        group=query.group,
        brand=brand,
        brands=brand_names(db),
    )


@router.post("/verdicts")
def give_verdicts(context: Writer, submitted: Submitted) -> Response:
    """The page may be old, so a shop that has got a verdict since then keeps it."""
    form = _VerdictsForm.model_validate(submitted)
    if not form.shops:
        raise InputError("no shop is ticked")
    kind, author = DecisionKind(form.kind), form.author or context.author
    proposals = [
        deciding.Proposal(kind, (name,), author, form.reason, only_undecided=True)
        for name in form.shops
    ]
    return decide_or_ask(context, form, proposals)
