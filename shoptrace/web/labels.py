"""The gallery in which a researcher gives shops their true program."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated, Literal

from fastapi import APIRouter, Query, Response, UploadFile
from pydantic import BaseModel, ConfigDict, Field

from shoptrace.basics.errors import InputError
from shoptrace.exports.cells import csv_bytes
from shoptrace.research import labelling
from shoptrace.research.evaluation import evaluate
from shoptrace.web.context import Reader, Writer
from shoptrace.web.forms import Line, PageNumber, SignedForm, Submitted, Text
from shoptrace.web.rendering import as_file, as_json, wants_json
from shoptrace.web.shops import list_shops
from shoptrace.workspace.labels import load_labels
from shoptrace.workspace.programs import get_program
from shoptrace.workspace.runs import latest_run
from shoptrace.workspace.shops import Role, ShopFilter, ShopOrder, matching_ids

_SUGGESTED = 500

router = APIRouter()


class _LabelsQuery(BaseModel):
    program: Line = ""
    label: Line = ""
    show: Literal["waiting", "labelled", "all"] = "waiting"
    page: PageNumber = 1


class _LabelsForm(SignedForm):
    """Further fields, named after the shops, hold the label that the page showed for each."""

    model_config = ConfigDict(extra="allow")
    __pydantic_extra__: dict[str, str] = Field(init=False)

    shops: tuple[Text, ...] = ()
    action: Literal["label", "accept", "alone", "remove"] = "label"
    label: Line = ""

    def label_of(self, shop: str) -> str | None:
        if self.action == "accept" and shop not in self.__pydantic_extra__:
            raise InputError(f"no label was shown for {shop}")
        if self.action == "label" and not self.label:
            raise InputError("type the label that the ticked shops are to get")
        shown = self.__pydantic_extra__.get(shop)
        return {"label": self.label, "accept": shown, "alone": "", "remove": None}[self.action]


@router.get("/labels")
def labels(context: Reader, query: Annotated[_LabelsQuery, Query()]) -> Response:
    db, given = context.db, load_labels(context.db)
    program = get_program(db, query.program) if query.program else None
    wanted = ShopFilter(role=Role.SHOP, clustered=True, program=program.id if program else None)
    if query.label or query.show == "labelled":
        names = [name for name, one in given.items() if query.label in ("", one.program)]
        wanted = ShopFilter(names=names, program=wanted.program)
    elif query.show == "waiting" and given:
        wanted = replace(wanted, except_ids=matching_ids(db, ShopFilter(names=given)))
    page = list_shops(db, wanted, query.page, ShopOrder.EVIDENCE)
    used = {one.program for one in given.values()} | {shop.program for shop in page.shops}
    is_scored = given and latest_run(db)
    return context.show(
        "labels.html",
        listing=page,
        given={shop.name: given[shop.name] for shop in page.shops if shop.name in given},
        labelled=len(given),
        suggested=sorted(used - {""})[:_SUGGESTED],
        scores=evaluate(context.workspace) if is_scored else None,
        program=program,
        label=query.label,
        show="labelled" if query.label else query.show,
    )


@router.post("/labels")
def give_labels(context: Writer, submitted: Submitted) -> Response:
    form = _LabelsForm.model_validate(submitted)
    if not form.shops:
        raise InputError("no shop is ticked")
    programs = {shop: form.label_of(shop) for shop in form.shops}
    count = labelling.give_labels(context.db, programs, form.author or context.author)
    return context.done({"shops": count})


@router.get("/labels/file")
def download_labels(context: Reader) -> Response:
    found = labelling.labels(context.workspace)
    if wants_json(context.request):
        return as_json({"labels": found})
    return as_file("labels.csv", csv_bytes(labelling.label_rows(found)))


@router.post("/labels/file")
def import_labels(context: Writer, file: UploadFile) -> Response:
    name = Path(file.filename or "labels.csv")
    with context.uploaded(file, name.name, name.suffix[:10]) as copy:
        done = labelling.import_labels(context.workspace, copy, context.author)
    return context.show("labels_imported.html", imported=done)
