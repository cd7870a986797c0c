"""Commands that show the programs and what changed."""

import re
from datetime import datetime
from typing import Annotated

import typer

from shoptrace.basics.clock import days_ago, stamp
from shoptrace.basics.display import first_few
from shoptrace.cli.common import (
    DEFAULT_WORKSPACE,
    JsonOption,
    WorkspaceOption,
    open_to_read,
    say,
    say_json,
    say_table,
)
from shoptrace.workspace.brands import known_brand
from shoptrace.workspace.changes import count_changes, list_changes
from shoptrace.workspace.database import Database
from shoptrace.workspace.nights import last_night
from shoptrace.workspace.programs import Ranking, ended_cases, first_shop, list_programs
from shoptrace.workspace.questions import count_questions
from shoptrace.workspace.runs import latest_run

LimitOption = Annotated[
    int | None,
    typer.Option(min=1, max=10**9, help="Show at most this many. Default: 50, or all with --json."),
]
ROWS = 50
_NAMES = 10
_NO_NIGHT = "No night has run yet. Start with `shoptrace run` or `shoptrace import`."


def programs(
    by: Annotated[Ranking, typer.Option(help="What to rank them by.")] = Ranking.SIZE,
    brand: Annotated[str, typer.Option(help="Only those that sell this brand.")] = "",
    limit: LimitOption = None,
    as_json: JsonOption = False,
    workspace: WorkspaceOption = DEFAULT_WORKSPACE,
) -> None:
    """List the programs."""
    with open_to_read(workspace) as opened:
        if as_json:
            found = list_programs(opened.db, by, brand, limit or -1)
            say_json([*found, *ended_cases(opened.db, brand)][:limit])
        else:
            say_programs(opened.db, by, brand, limit or ROWS)
            _say_ended_cases(opened.db, brand)


def say_programs(
    db: Database, by: Ranking = Ranking.SIZE, brand: str = "", limit: int = ROWS
) -> None:
    brand = known_brand(db, brand)
    found = list(list_programs(db, by, brand, limit + 1))
    if not found:
        hint = "Run `shoptrace cluster` first." if last_night(db) else _NO_NIGHT
        say(f"No programs{brand and ' for ' + brand}." + ("" if latest_run(db) else f" {hint}"))
        return
    say_table(
        ["Program", "Shops", "Live", "New", "Doorways", "Brands", "Name, or one of its shops"],
        (
            [
                *(p.label, p.size, p.live, p.growth, p.doorways, first_few(p.brands, 3)),
                p.name or first_shop(db, p, brand),
            ]
            for p in found[:limit]
        ),
    )
    if brand:
        say("The figures count only this brand's sites.")
    if len(found) > limit:
        say("There are more: raise --limit.")


def questions(
    limit: LimitOption = None,
    as_json: JsonOption = False,
    workspace: WorkspaceOption = DEFAULT_WORKSPACE,
) -> None:
    """List the sites whose hard links are held back until you decide."""
    from shoptrace.analyst.review_queue import open_questions
    from shoptrace.cli.output import print_questions

    with open_to_read(workspace) as opened:
        if as_json:
            say_json(open_questions(opened.db, limit=limit))
            return
        total, most = count_questions(opened.db), limit or ROWS
        say(f"Open questions: {total or 'none'}.")
        print_questions(open_questions(opened.db, limit=most))
        if total > most:
            say("There are more: raise --limit.")


def _say_ended_cases(db: Database, brand: str) -> None:
    if cases := ended_cases(db, brand):
        from shoptrace.analyst.wording import ending

        say("\nCases that have no shops of their own now")
        rows = ([one.label, ending(one.merged_into), one.status, one.name] for one in cases)
        say_table(["Program", "Fate", "Status", "Name"], rows)


def since_when(text: str) -> str:
    if days := re.fullmatch(r"(\d{1,4})d", text):
        return days_ago(int(days[1]))
    try:
        return stamp(datetime.fromisoformat(re.sub(r"^(\d{4})[/.](\d\d)[/.]", r"\1-\2-", text)))
    except (ValueError, OverflowError):
        raise typer.BadParameter(f"{text!r} is neither a date such as 2027-01-31 nor 7d") from None


def changes(
    since: Annotated[
        str | None,
        typer.Option(
            parser=since_when,
            metavar="DATE",
            help="A UTC date or time, or days such as 7d. Default: the last night.",
        ),
    ] = None,
    limit: LimitOption = None,
    as_json: JsonOption = False,
    workspace: WorkspaceOption = DEFAULT_WORKSPACE,
) -> None:
    """Say what changed, the weightiest first."""
    with open_to_read(workspace) as opened:
        if as_json:
            say_json(list_changes(opened.db, since or "", limit or -1))
        else:
            say_changes(opened.db, since or "", limit or ROWS)


def say_changes(db: Database, since: str = "", limit: int = ROWS) -> None:
    if not (last_night(db) or latest_run(db)):
        say(_NO_NIGHT)
        return
    counts = ", ".join(f"{count:,} {kind}" for kind, count in count_changes(db, since).items())
    say(f"Changes {f'since {since}' if since else 'of the last night'}: {counts or 'none'}.")
    found = list_changes(db, since, limit + 1)
    for change in found[:limit]:
        say(f"  {change.summary}: {first_few(change.shops, _NAMES)}")
    if len(found) > limit:
        say("There are more: raise --limit, or use --json.")
    if waiting := count_questions(db):
        say(f"Sites whose links are held back: {waiting:,}. `shoptrace questions` lists them.")
