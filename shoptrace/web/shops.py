"""Lists of shops, one shop, and two side by side."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Annotated, Literal

from fastapi import APIRouter, Query, Response
from pydantic import BaseModel, Field

from shoptrace.analyst.dossiers import shop_dossier
from shoptrace.analyst.explaining import explain
from shoptrace.analyst.outlines import Outline
from shoptrace.basics.errors import InputError, NotStoredError, StaleError
from shoptrace.basics.hosts import refang
from shoptrace.records import State
from shoptrace.tracking.acting import set_takedown
from shoptrace.web.context import Reader, RequestContext, Writer
from shoptrace.web.forms import PAGE_SIZE, Form, Line, PageNumber, Submitted
from shoptrace.web.rendering import wants_json
from shoptrace.workspace.brands import brand_names, known_brand
from shoptrace.workspace.database import Database
from shoptrace.workspace.history import best_screenshot
from shoptrace.workspace.membership import joining_times
from shoptrace.workspace.nights import last_night
from shoptrace.workspace.programs import (
    Program,
    get_program,
    growth_began,
)
from shoptrace.workspace.shop_pages import page_of_shops
from shoptrace.workspace.shops import (
    Role,
    ShopFilter,
    ShopOrder,
    StoredShop,
    Takedown,
    Verdict,
    count_shops,
    get_shop,
    matching_ids,
    select_shops,
)
from shoptrace.workspace.text_search import names_holding

GroupLabel = Annotated[str, Field(pattern=r"^(E-[0-9]{1,15})?$")]
_FELLOWS, _COMPLETIONS = 8, 12

router = APIRouter()


class ShopsQuery(BaseModel):
    """Which shops to list. What is empty selects all."""

    program: str = ""
    group: GroupLabel = ""
    state: State | Literal[""] = ""
    role: Role | Literal[""] = ""
    verdict: Verdict | Literal["none"] = Verdict.NONE
    new: bool = False  # in the program since last week
    row: Line = ""  # drawn as one with this shop in the program's graph
    brand: str = ""
    change: Annotated[int, Field(ge=0, lt=2**63)] = 0
    order: ShopOrder = ShopOrder.NAME
    view: Literal["table", "gallery"] = "table"
    page: PageNumber = 1


@dataclass(frozen=True, slots=True)
class ShopsPage:
    shops: tuple[StoredShop, ...]
    screenshots: dict[str, str]  # by shop, for those that have one
    page: int
    page_size: int
    total: int


class _TakedownForm(Form):
    takedown: Takedown
    was: Takedown | None = None  # what its page showed


@router.get("/shops")
def shops(context: Reader, selection: Annotated[ShopsQuery, Query()]) -> Response:
    program = get_program(context.db, selection.program) if selection.program else None
    listing = _filter_shops(context.db, selection, program)
    return context.show(
        "shops.html",
        listing=listing,
        selection=selection.model_dump() | {"brand": known_brand(context.db, selection.brand)},
        program=program,
        newcomers=newcomers(context.db, listing.shops) if program else {},
        is_filled=bool(listing.total or count_shops(context.db)),
        brands=brand_names(context.db),
    )


@router.get("/shops/{name}")
def shop(context: Reader, name: str) -> Response:
    dossier = shop_dossier(context.workspace, name)
    fellows = []
    if dossier.shop.program:
        members = ShopFilter(
            program=get_program(context.db, dossier.shop.program).id, role=Role.SHOP
        )
        first = select_shops(context.db, members, limit=_FELLOWS + 1)
        fellows = [one.name for one in first if one.id != dossier.shop.id][:_FELLOWS]
    return context.show("shop.html", dossier=dossier, fellows=fellows)


@router.post("/shops/{name}")
def note_takedown(context: Writer, name: str, submitted: Submitted) -> Response:
    form = _TakedownForm.model_validate(submitted)
    with context.db.writing():
        stored = get_shop(context.db, name).takedown
        if form.was is not None and stored not in (form.was, form.takedown):
            raise StaleError(
                f"The takedown status has become “{stored or 'none'}” since the page was loaded, "
                f"so “{form.takedown or 'none'}” was not saved."
            )
        set_takedown(context.workspace, name, form.takedown, context.author)
    return context.done(get_shop(context.db, name))


@router.get("/compare")
def compare(context: Reader, a: str = "", b: str = "") -> Response:
    try:
        return context.show("compare.html", a=a, b=b, problem="", **comparison(context, a, b))
    except InputError as error:
        if wants_json(context.request):
            raise
        status, problem = 404 if isinstance(error, NotStoredError) else 400, error.without_hint
        return context.show("compare.html", status, a=a, b=b, problem=problem, explanation=None)


@router.get("/shop-names")
def complete_name(context: Reader, q: str = "") -> dict[str, list[str]]:
    part = refang(q).strip().lower().rpartition("://")[2].partition("/")[0].removeprefix("www.")
    return {"names": names_holding(context.db, part[:253], _COMPLETIONS) if part else []}


def newcomers(db: Database, members: Sequence[StoredShop]) -> dict[str, str]:
    """Those that joined their program in the last week, each with when in words."""
    night, week = last_night(db), growth_began()
    joined = joining_times(db, (shop.name for shop in members if shop.role is Role.SHOP))
    return {
        name: "last night" if night and at >= night.started_at else "this week"
        for name, at in joined.items()
        if at and at >= week
    }


def comparison(context: RequestContext, a: str, b: str) -> dict[str, object]:
    if not (a.strip() and b.strip()):
        return {"explanation": None, "screenshots": {}}
    explanation = explain(context.workspace, a, b)
    return {"explanation": explanation, "screenshots": screenshots(context.db, explanation.shops)}


def screenshots(db: Database, shops: Sequence[StoredShop]) -> dict[str, str]:
    return {shop.name: name for shop in shops if (name := best_screenshot(db, shop.id))}


def _filter_shops(db: Database, query: ShopsQuery, program: Program | None) -> ShopsPage:
    wanted = ShopFilter(
        program=program.id if program else None,
        group=int(query.group.removeprefix("E-")) if query.group else None,
        state=query.state or None,
        role=query.role or None,
        verdict=Verdict.NONE if query.verdict == "none" else query.verdict or None,
        brand=known_brand(db, query.brand) or None,
        change=query.change or None,
    )
    if program and query.row:
        rows = (row.ids for group in Outline(db, program).rows().values() for row in group)
        shop = matching_ids(db, ShopFilter(names=[query.row]))
        ids = next((ids for ids in rows if not shop.isdisjoint(ids)), [])
        wanted = replace(wanted, program=None, ids=ids)
    elif program and query.new:
        wanted = replace(wanted, role=Role.SHOP, joined_since=growth_began())
        wanted = wanted if query.role in ("", Role.SHOP) else ShopFilter(ids=[])
    return list_shops(db, wanted, query.page, query.order)


def list_shops(
    db: Database, wanted: ShopFilter, page: int, order: ShopOrder = ShopOrder.NAME
) -> ShopsPage:
    shops, total = page_of_shops(db, wanted, order, PAGE_SIZE, (page - 1) * PAGE_SIZE)
    return ShopsPage(tuple(shops), screenshots(db, shops), page, PAGE_SIZE, total)
