"""Acting and following up: the reported shops, the log, draft notices and the period's report."""

import io
import zipfile
from datetime import date
from typing import Annotated

from fastapi import APIRouter, Query, Response
from pydantic import BaseModel, BeforeValidator

from shoptrace.analyst.periods import period_meant
from shoptrace.analyst.takedown_list import action_log, takedown_list
from shoptrace.basics.clock import now
from shoptrace.basics.errors import InputError, StaleError
from shoptrace.basics.text import file_stem
from shoptrace.exports import period_report
from shoptrace.exports.notices import files, templates
from shoptrace.exports.notices.drafting import draft_notices
from shoptrace.exports.period_report.figures import period_figures
from shoptrace.exports.rendering import render
from shoptrace.tracking import acting
from shoptrace.web.choices import ChoiceForm
from shoptrace.web.context import Reader, Writer
from shoptrace.web.forms import PAGE_SIZE, Form, Line, PageNumber, SignedForm, Submitted, Text
from shoptrace.web.rendering import as_file, redirect, url, wants_json
from shoptrace.workspace.brands import brand_names, known_brand
from shoptrace.workspace.shops import Takedown

_MOST_DRAFTED = 2_000  # shops
_BLANK_IS_NONE = BeforeValidator(lambda text: text or None)
Day = Annotated[date | None, _BLANK_IS_NONE]

router = APIRouter(prefix="/takedowns")


class _ActionForm(SignedForm):
    subjects: Annotated[list[str], BeforeValidator(lambda s: s.split() if type(s) is str else s)]
    outcome: Annotated[Takedown | None, _BLANK_IS_NONE] = None
    recipient: Line = ""
    ticket: Line = ""
    note: Text = ""
    day: Day = None
    back: str = ""


class _TemplateForm(Form):
    text: str
    was: str | None = None  # what its page showed


class _NoticesQuery(ChoiceForm):
    subject: str = ""
    file: str = ""
    whole: bool = False  # however long it takes


class _ReportQuery(BaseModel):
    period: str = ""
    since: Day = None
    until: Day = None
    brand: str = ""
    download: bool = False


@router.get("")
def takedowns(
    context: Reader, subject: str = "", brand: str = "", show: str = "", page: PageNumber = 1
) -> Response:
    db, offset = context.db, (page - 1) * PAGE_SIZE
    listing = takedown_list(
        db, subject, brand, everything=show == "all", limit=PAGE_SIZE, offset=offset
    )
    return context.show(
        "takedowns.html",
        listing=listing,
        subject=subject.strip(),
        brand=known_brand(db, brand),
        brands=brand_names(db),
        show=show,
        page=page,
        more=offset + PAGE_SIZE < listing.total,
    )


@router.get("/log")
def log(context: Reader, subject: str = "", page: PageNumber = 1) -> Response:
    found = action_log(context.db, subject, PAGE_SIZE, (page - 1) * PAGE_SIZE)
    more = len(found.actions) == PAGE_SIZE
    return context.show("actions.html", log=found, subject=subject.strip(), page=page, more=more)


@router.post("/log")
def log_action(context: Writer, submitted: Submitted) -> Response:
    form = _ActionForm.model_validate(submitted)
    form.author = form.author or context.author
    given = form.model_dump(exclude={"subjects", "back"})
    action = acting.log_action(context.workspace, *form.subjects, **given)
    return context.done(action, back=form.back)


@router.post("/log/{label}/undo")
def undo_action(context: Writer, label: str) -> Response:
    return context.done(acting.undo_action(context.workspace, label, context.author))


@router.post("/notices")
def choose_for_notices(submitted: Submitted) -> Response:
    form = ChoiceForm.model_validate(submitted)
    return redirect(url("/takedowns/notices", brand=form.brand, **form.as_query()))


@router.get("/notices")
def notices(context: Writer, asked: Annotated[_NoticesQuery, Query()]) -> Response:
    subject, brand, file = asked.subject, asked.brand, asked.file
    drafts = draft_notices(
        context.workspace,
        *subject.split(),
        brand=brand,
        program=asked.program,
        group=asked.group,
        shops=asked.listed(),
        most=None if file or asked.whole or wants_json(context.request) else _MOST_DRAFTED,
    )
    if file == "all":
        with zipfile.ZipFile(content := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
            for name, data in files.all_files(drafts):
                archive.writestr(name, data)
        return as_file(f"notices-{now():%Y-%m-%d}.zip", content.getvalue())
    if notice := next((one for one in drafts.notices if one.file == file), None):
        return as_file(notice.file, files.notice_file(notice))
    if file:
        raise StaleError("That notice has no shops any longer. Go back, and load the page again.")
    return context.show(
        "notices.html",
        drafts=drafts,
        chosen=asked.as_query(),
        subject=subject.strip(),
        brand=known_brand(context.db, brand),
        brands=brand_names(context.db),
    )


@router.get("/templates")
def notice_templates(context: Reader) -> Response:
    texts = templates.load_templates(context.workspace)
    return context.show("notice_templates.html", texts=texts, typed={}, problem="", subject="")


@router.post("/templates/{name}")
def save_template(context: Writer, name: str, submitted: Submitted) -> Response:
    form = _TemplateForm.model_validate(submitted)
    texts = templates.load_templates(context.workspace)
    try:
        if form.was is not None and texts.get(name) not in (form.was, form.text):
            raise StaleError("someone has changed it meanwhile. Save again to replace theirs")
        templates.save_template(context.workspace, name, form.text)
    except InputError as error:
        return context.show(
            "notice_templates.html",
            409 if isinstance(error, StaleError) else 400,
            texts=texts,
            typed={name: form.text},
            problem=str(error),
            subject="",
        )
    return context.done({name: form.text}, back="/takedowns/templates")


@router.get("/report")
def report(context: Reader, query: Annotated[_ReportQuery, Query()]) -> Response:
    period = period_meant(query.period, query.since, query.until)
    figures = period_figures(context.db, period, query.brand)
    if query.download:
        name = "-".join(
            filter(None, ("takedowns", file_stem(figures.brand), file_stem(str(period))))
        )
        return as_file(f"{name}.html", period_report.report_page(figures).encode())
    return context.show(
        "period.html",
        report=figures,
        sections=period_report.report_sections(figures),
        brands=brand_names(context.db),
        subject="",
    )


@router.get("/period.css")
def report_style() -> Response:
    return Response("".join(render("period.css")), media_type="text/css")
