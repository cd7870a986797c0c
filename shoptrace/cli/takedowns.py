"""Commands with which an analyst acts on shops, and follows up."""

from datetime import datetime
from pathlib import Path
from typing import Annotated

import typer

from shoptrace.basics.display import first_few
from shoptrace.basics.errors import InputError
from shoptrace.cli.common import (
    DEFAULT_WORKSPACE,
    AuthorOption,
    CommandGroup,
    JsonOption,
    WorkspaceOption,
    end_with,
    open_to_read,
    open_workspace,
    say,
    say_json,
    say_table,
)
from shoptrace.cli.export import GroupOption, ProgramOption, ShopOption, ShopsOption, listed_shops
from shoptrace.cli.overview import since_when
from shoptrace.workspace.shops import Takedown

_NAMED = 5  # shops of each reason or entry
_ROWS = 100

Subject = Annotated[str, typer.Argument(metavar="[SHOP|ID]", help="Default: all.")]
Subjects = Annotated[list[str] | None, typer.Argument(metavar="[SHOP|ID]...")]
BrandOption = Annotated[str, typer.Option(help="Only this brand's shops.")]
LimitOption = Annotated[int | None, typer.Option(min=1, help=f"Default: {_ROWS}, or all as JSON.")]

app = typer.Typer(
    cls=CommandGroup, no_args_is_help=True, help="The log of what was done about shops."
)


def _day(text: str) -> datetime:
    return datetime.fromisoformat(since_when(text))


@app.command()
def add(
    subjects: Subjects = None,
    notice: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="A draft that you sent: its shops and its recipient."),
    ] = None,
    recipient: Annotated[str, typer.Option("--to", "--recipient", help="Who was told.")] = "",
    ticket: Annotated[str, typer.Option(help="The recipient's or the court's reference.")] = "",
    note: Annotated[str, typer.Option(help="Anything else.")] = "",
    outcome: Annotated[
        Takedown | None,
        typer.Option(case_sensitive=False, help="Default: reported, if there is a new recipient."),
    ] = None,
    day: Annotated[
        datetime | None,
        typer.Option("--date", parser=_day, metavar="DATE", help="If it was not today."),
    ] = None,
    author: AuthorOption = "",
    workspace: WorkspaceOption = DEFAULT_WORKSPACE,
) -> None:
    """Log an action for shops, a program (P-0001) or a group, or follow one up (A-0001)."""
    if bool(subjects) == bool(notice):
        raise typer.BadParameter("give shops or IDs, or else --notice FILE")
    from shoptrace.analyst.wording import counted
    from shoptrace.tracking.acting import log_action, uncovered_shops

    if notice:
        from shoptrace.exports.notices.files import read_notice

        addressee, subjects = read_notice(notice)
        recipient = recipient or addressee
    with open_workspace(workspace) as opened:
        action = log_action(
            opened,
            *subjects or (),
            outcome=outcome,
            recipient=recipient,
            ticket=ticket,
            note=note,
            day=day,
            author=author,
        )
        others = uncovered_shops(opened.db, subjects or (), action)
    shops = f"{counted(len(action.shops), 'shop')}: {_some(action.shops)}"
    say(f"Logged {action.label} ({action.outcome_in_words}) for {shops}")
    if others:
        say(f"Left out as not confirmed ({len(others):,}): {_some(others)}")


@app.command("list")
def list_(
    subject: Subject = "",
    limit: LimitOption = None,
    as_json: JsonOption = False,
    workspace: WorkspaceOption = DEFAULT_WORKSPACE,
) -> None:
    """Show the log, newest first. A shop's includes what the nights have found."""
    from shoptrace.analyst.takedown_list import action_log

    most = limit or (-1 if as_json else _ROWS)
    with open_to_read(workspace) as opened:
        log = action_log(opened.db, subject, most)
    if as_json:
        say_json(log.actions)
        return
    if not log.actions:
        say("Nothing is logged. `shoptrace actions add` logs an action.")
        return
    rows = [
        [
            *(one.at, one.label, one.outcome_in_words + (one.undone_at and " (undone)")),
            *(one.recipient, one.ticket, one.author),
            *(f"{one.program} ({len(one.shops):,})" if one.program else _some(one.shops), one.note),
        ]
        for one in log.actions
    ]
    rows += ([one.at, "", one.fate.words, "", "", "the night", "", one.detail] for one in log.seen)
    rows.sort(key=lambda row: row[0], reverse=True)
    header = ["Date", "ID", "Outcome", "Recipient", "Ticket", "By", "Shops", "Note"]
    say_table(header, ([at[:10] or "undated", *rest] for at, *rest in rows))
    if len(log.actions) == most:
        say("There may be more: raise --limit.")


@app.command()
def undo(
    label: Annotated[str, typer.Argument(metavar="ID", help="Such as A-0001.")],
    author: AuthorOption = "",
    workspace: WorkspaceOption = DEFAULT_WORKSPACE,
) -> None:
    """Take back an entry that was a mistake."""
    from shoptrace.tracking.acting import undo_action

    with open_workspace(workspace) as opened:
        say(f"Undid {undo_action(opened, label, author).label}")


def notices(
    folder: Annotated[Path, typer.Argument(metavar="FOLDER", help="A new one, for the drafts.")],
    subjects: Subjects = None,
    brand: BrandOption = "",
    program: ProgramOption = "",
    group: GroupOption = "",
    shops: ShopsOption = None,
    shop: ShopOption = None,
    workspace: WorkspaceOption = DEFAULT_WORKSPACE,
) -> None:
    """Draft notices about confirmed shops, one for each recipient. Nothing is sent."""
    from shoptrace.analyst.wording import counted
    from shoptrace.exports.notices.drafting import draft_notices
    from shoptrace.exports.notices.files import INDEX, write_notices
    from shoptrace.exports.notices.templates import write_missing_templates

    listed = listed_shops(shops, shop)
    with open_workspace(workspace) as opened:
        drafts = draft_notices(
            opened, *subjects or (), brand=brand, program=program, group=group, shops=listed
        )
        templates = write_missing_templates(opened)
    if drafts.notices:
        write_notices(drafts, folder)
        rows = (
            [one.file, len(one.shops), one.recipient.form or one.recipient.email or "not known"]
            for one in drafts.notices
        )
        say_table(["Draft", "Shops", "Send to"], rows)
        say()
    for reason, names in drafts.reasons().items():
        say(f"{reason} ({len(names):,}): {_some(names)}")
    if not drafts.notices and any(one.kind for one in drafts.left_out):
        raise InputError(
            "nothing was written: no recipient is known for the confirmed shops. "
            "`shoptrace run --urls FILE` looks up their registrars and hosts."
        )
    if not drafts.notices:
        raise InputError(
            "nothing was written: no live shop is confirmed as fake. "
            "Confirm shops with `shoptrace decide fake SHOP|ID`."
        )
    say(f"\nWrote {counted(len(drafts.notices), 'draft')}. {folder / INDEX} names every shop.")
    say(f"Fill in what stands in [brackets]. The texts and your signature are in {templates}")
    say("Nothing was sent. Once you have sent one: shoptrace actions add --notice FILE")
    end_with(drafts.problems)


def takedowns(
    subject: Subject = "",
    brand: BrandOption = "",
    everything: Annotated[bool, typer.Option("--all", help="Also those that are down.")] = False,
    limit: LimitOption = None,
    as_json: JsonOption = False,
    workspace: WorkspaceOption = DEFAULT_WORKSPACE,
) -> None:
    """List the shops that were reported and are still live."""
    from shoptrace.analyst.takedown_list import takedown_list

    most = limit or (-1 if as_json else _ROWS)
    with open_to_read(workspace) as opened:
        found = takedown_list(opened.db, subject, brand, everything=everything, limit=most)
    if as_json:
        say_json(found.shops)
        return
    counts = ", ".join(f"{count:,} {fate.words}" for fate, count in found.counts.items() if count)
    say(f"Reported shops: {counts}." if counts else "No shop is logged as reported.")
    if found.shops:
        header = ["Shop", "Status", "Reported", "To", "Now", "Last visit", "Detail"]
        rows = (
            [
                *(one.address, one.takedown, one.reported_at[:10], ", ".join(one.recipients)),
                *(one.fate.words, one.checked_at[:10], one.detail),
            ]
            for one in found.shops
        )
        say_table(header, rows)
    if found.total > len(found.shops):
        say(f"And {found.total - len(found.shops):,} more: raise --limit.")


def report(
    file: Annotated[
        Path | None, typer.Argument(metavar="[FILE]", help="An .html file, for the charts.")
    ] = None,
    period: Annotated[str, typer.Option(help="Such as 2027, 2027-Q1, 2027-01 or 2027-W05.")] = "",
    since: Annotated[
        datetime | None,
        typer.Option(parser=_day, metavar="DATE", help="The first day. Default: 30 days in all."),
    ] = None,
    until: Annotated[
        datetime | None,
        typer.Option(parser=_day, metavar="DATE", help="The last day. Default: today."),
    ] = None,
    brand: BrandOption = "",
    as_json: JsonOption = False,
    workspace: WorkspaceOption = DEFAULT_WORKSPACE,
) -> None:
    """Count the shops that were found, confirmed, reported and removed in a period."""
    from dataclasses import astuple

    from shoptrace.exports import period_report

    with open_workspace(workspace) as opened:
        figures = period_report.report(
            opened, file, period=period, since=since, until=until, brand=brand
        )
    if as_json:
        say_json(figures)
        return
    say(f"{figures.first} to {figures.last}")
    header = ["Found", "Confirmed", "Reported", "Removed", "Back", "Still live", "Median days"]
    for title, tallies in (("Brand", figures.brands), ("Registrar", figures.registrars)):
        say()
        say_table([title, *header], map(astuple, (figures.total, *tallies[:_ROWS])))
    if file:
        say(f"\nWrote {file}")


def _some(shops: list[str] | tuple[str, ...]) -> str:
    return first_few(shops, _NAMED)
