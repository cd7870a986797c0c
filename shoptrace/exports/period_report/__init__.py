"""The report for a period, as one HTML file that loads nothing."""

from datetime import date
from os import PathLike
from pathlib import Path

from markupsafe import Markup

from shoptrace.analyst.periods import period_meant
from shoptrace.basics.drafts import replacing
from shoptrace.basics.errors import InputError
from shoptrace.exports import check_target
from shoptrace.exports.period_report.figures import PeriodReport, period_figures
from shoptrace.exports.rendering import render
from shoptrace.tracking.brand_list import follow_brand_list
from shoptrace.workspace.folder import Workspace


def report(
    workspace: Workspace,
    path: str | PathLike[str] | None = None,
    *,
    period: str = "",
    since: date | None = None,
    until: date | None = None,
    brand: str = "",
) -> PeriodReport:
    """The figures of a period such as "2027-01", or of some days; by default of the last 30.

    With a `path`, it also writes them there with charts.
    """
    days = period_meant(period, since, until)
    follow_brand_list(workspace)
    figures = period_figures(workspace.db, days, brand)
    if path is not None:
        check_target(workspace, target := Path(path).expanduser())
        if target.suffix.lower() not in (".html", ".htm"):
            raise InputError(f"the report is a web page: end the name {target.name!r} with .html")
        with replacing(target) as draft:
            draft.write_text(report_page(figures), "utf-8")
    return figures


def report_page(figures: PeriodReport) -> str:
    return "".join(render("period.html", report=figures))


def report_sections(figures: PeriodReport) -> Markup:
    """The same within a page of the workbench."""
    return Markup("".join(render("period_sections.html", report=figures)))
