"""Commands with which an analyst corrects and annotates."""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from shoptrace.basics.errors import InputError
from shoptrace.cli.common import (
    DEFAULT_WORKSPACE,
    AuthorOption,
    CommandGroup,
    JsonOption,
    WorkspaceOption,
    open_workspace,
    say,
    say_json,
    say_table,
)
from shoptrace.workspace.cases import annotate
from shoptrace.workspace.decisions import PAIR_KINDS, DecisionKind, list_decisions
from shoptrace.workspace.programs import Status, get_program, is_program_label
from shoptrace.workspace.shops import Takedown, get_shop

if TYPE_CHECKING:
    from shoptrace.tracking.deciding import Proposal
    from shoptrace.tracking.effects import Effect
    from shoptrace.workspace.folder import Workspace

ReasonOption = Annotated[str, typer.Option(help="Why.")]
DryRunOption = Annotated[bool, typer.Option("--dry-run", help="Only show what it would change.")]
FromOption = Annotated[
    Path | None,
    typer.Option("--from", metavar="FILE", help="Many at once: decision,shop,other,value,reason."),
]
KindOption = Annotated[
    str, typer.Option("--kind", metavar="KIND", help="Of the value, if it does not tell itself.")
]
_MEANINGS = {
    DecisionKind.SAME: ("SHOP SHOP", "Two shops belong to one program."),
    DecisionKind.DIFFERENT: ("SHOP SHOP", "Two shops belong to different programs."),
    DecisionKind.FAKE: (
        "SHOP|ID",
        "Confirm a shop as a fake, or a program or evidence group but for its doubtful shops.",
    ),
    DecisionKind.LEGITIMATE: (
        "SHOP",
        "A shop is honest: it joins no program, and its values link nobody.",
    ),
    DecisionKind.REMOVE: ("SHOP", "Leave a shop out of all programs, without a verdict."),
    DecisionKind.IGNORE: ("VALUE", "A value, such as an ID or an address, links nobody."),
}
_SHOPS_SHOWN = 20

app = typer.Typer(cls=CommandGroup, no_args_is_help=True)


@app.callback(invoke_without_command=True)
def _decide(
    context: typer.Context,
    source: FromOption = None,
    author: AuthorOption = "",
    reason: ReasonOption = "",
    dry_run: DryRunOption = False,
    workspace: WorkspaceOption = DEFAULT_WORKSPACE,
) -> None:
    """Make lasting corrections."""
    if context.invoked_subcommand:
        context.default_map = {context.invoked_subcommand: context.params}
    elif source:
        _make(workspace, None, [], source, author=author, reason=reason, dry_run=dry_run)
    else:
        raise typer.BadParameter("name a decision, or give --from FILE")


def _add_command(kind: DecisionKind) -> None:
    metavar, meaning = _MEANINGS[kind]

    @app.command(kind, help=meaning)
    def command(
        subjects: Annotated[list[str] | None, typer.Argument(metavar=metavar)] = None,
        source: FromOption = None,
        author: AuthorOption = "",
        reason: ReasonOption = "",
        dry_run: DryRunOption = False,
        workspace: WorkspaceOption = DEFAULT_WORKSPACE,
    ) -> None:
        if bool(source) == bool(subjects) or (
            subjects and kind in PAIR_KINDS and len(subjects) != 2
        ):
            raise typer.BadParameter(f"give {metavar}, or --from FILE")
        _make(
            workspace, kind, subjects or [], source, author=author, reason=reason, dry_run=dry_run
        )


for _kind in _MEANINGS:
    _add_command(_kind)


@app.command()
def link(
    value: Annotated[str, typer.Argument(metavar="VALUE", help="As `find` shows it.")],
    kind: KindOption = "",
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Make it. Else only show it.")] = False,
    author: AuthorOption = "",
    reason: ReasonOption = "",
    dry_run: DryRunOption = False,
    workspace: WorkspaceOption = DEFAULT_WORKSPACE,
) -> None:
    """Promote a path, sentence or weak value to a hard link of your own between suspects."""
    from shoptrace.tracking.deciding import propose

    proposals = propose(DecisionKind.LINK, [value], author, reason, value_kind=kind)
    _apply(workspace, proposals, dry_run or not yes)
    if not (yes or dry_run):
        say("Add --yes to make this link.")


@app.command()
def record(
    shop: Annotated[str, typer.Argument(metavar="SHOP")],
    value: Annotated[str, typer.Argument(metavar="VALUE", help="Such as a payee or an IBAN.")],
    read_in: Annotated[str, typer.Option("--source", help="Where you read it.")],
    kind: KindOption = "",
    author: AuthorOption = "",
    reason: ReasonOption = "",
    dry_run: DryRunOption = False,
    workspace: WorkspaceOption = DEFAULT_WORKSPACE,
) -> None:
    """Record a value that you read for a shop. It links like a mined one, and is marked yours."""
    from shoptrace.tracking.deciding import propose

    proposals = propose(
        DecisionKind.RECORD, [shop, value], author, reason, value_kind=kind, source=read_in
    )
    _apply(workspace, proposals, dry_run)


def _make(
    workspace: Path,
    kind: DecisionKind | None,
    subjects: list[str],
    source: Path | None,
    *,
    author: str,
    reason: str,
    dry_run: bool,
) -> None:
    from shoptrace.tracking.deciding import propose, read_proposals

    proposals = read_proposals(source, kind) if source else []
    if source and not proposals:
        raise InputError(f"{source}: there are no decisions below the header")
    if kind and subjects:
        proposals = propose(kind, subjects)
    signed = [replace(p, author=p.author or author, reason=p.reason or reason) for p in proposals]
    _apply(workspace, signed, dry_run)


def _apply(workspace: Path, proposals: list["Proposal"], dry_run: bool) -> None:
    from shoptrace.tracking.deciding import decide

    with _opened(workspace, dry_run) as opened:
        what = "Would be decision" if dry_run else "Decision"
        _print_effect(opened, what, decide(opened, proposals), dry_run)


@contextmanager
def _opened(workspace: Path, dry_run: bool) -> Iterator["Workspace"]:
    from shoptrace.tracking.deciding import trial

    with open_workspace(workspace) as opened, trial(opened) if dry_run else nullcontext():
        yield opened
    if dry_run:
        say("This was a dry run: nothing was changed.")


@app.command()
def undo(
    number: Annotated[
        int | None,
        typer.Argument(metavar="[ID]", help="From `decide list`. Default: the whole latest step."),
    ] = None,
    step: Annotated[
        bool, typer.Option("--step", help="Also all that were made in one step with it.")
    ] = False,
    author: AuthorOption = "",
    dry_run: DryRunOption = False,
    workspace: WorkspaceOption = DEFAULT_WORKSPACE,
) -> None:
    """Take a decision back."""
    from shoptrace.tracking import deciding

    with _opened(workspace, dry_run) as opened:
        effect = deciding.undo(opened, number, author, step=step)
        _print_effect(
            opened, "Would undo decision" if dry_run else "Undid decision", effect, dry_run
        )


@app.command("list")
def list_(as_json: JsonOption = False, workspace: WorkspaceOption = DEFAULT_WORKSPACE) -> None:
    """List all decisions, newest first."""
    with open_workspace(workspace) as opened:
        found = list_decisions(opened.db)
    if as_json:
        say_json(found)
    elif found:
        rows = ([d.id, d.at, d.author, d.validity, d, d.reason] for d in found)
        say_table(["ID", "Time", "Author", "Status", "Decision", "Reason"], rows)
    else:
        say("No decisions.")


def _print_effect(workspace: "Workspace", what: str, effect: "Effect", dry_run: bool) -> None:
    from shoptrace.analyst.wording import counted, link_effect, program_effect

    for decision in effect.decisions[:_SHOPS_SHOWN]:
        say(f"{what} {decision.id}: {decision}")
    if more := len(effect.decisions[_SHOPS_SHOWN:]):
        say(f"And {more:,} more, which `shoptrace decide list` shows.")
    if not (effect.decisions or effect.doubtful):
        say("Nothing was decided: no shop there awaits a verdict.")
    for added in effect.links[:_SHOPS_SHOWN]:
        say(f"  {link_effect(added)}")
    for cut in effect.cuts:
        say(f"  Cut {cut.shop} from the link by {cut.kind} {cut.value}")
    verb = "would be" if dry_run else "is"
    names = dict.fromkeys(name for decision in effect.decisions for name in decision.shops)
    for name in list(names)[:_SHOPS_SHOWN]:
        program = get_shop(workspace.db, name).program
        say(f"  {name} {verb} {f'in {program}' if program else 'on its own'}")
    if effect.moved or effect.regrouped:
        moved, regrouped = counted(len(effect.moved), "shop"), len(effect.regrouped)
        say(f"  The program changes for {moved}, and the evidence group for {regrouped:,}.")
    for one in effect.programs[:_SHOPS_SHOWN]:
        say(f"  {one.label}{one.name and f' ({one.name})'}: {program_effect(one)}")
    if more := len(effect.programs[_SHOPS_SHOWN:]):
        say(f"  And {counted(more, 'smaller program')}.")
    spared = Counter("removed" if s.removed else s.verdict or s.role for s in effect.spared)
    if spared:
        say(f"Left as they were: {', '.join(f'{n:,} {why}' for why, n in spared.items())}.")
    if effect.doubtful:
        shops = counted(len(effect.doubtful), "shop")
        say(f"Not confirmed: {shops} that may be honest. Look at each, and decide it by name.")
    for doubtful in effect.doubtful:
        say(f"  {doubtful.name}: {doubtful.reservation}")


def mark(
    subject: Annotated[str, typer.Argument(metavar="SHOP|ID")],
    takedown: Annotated[
        Takedown | None,
        typer.Option(case_sensitive=False, help="A shop's takedown status; '' clears it."),
    ] = None,
    name: Annotated[str | None, typer.Option(help="A program's name.")] = None,
    notes: Annotated[str | None, typer.Option(help="A program's notes.")] = None,
    status: Annotated[
        Status | None, typer.Option(case_sensitive=False, help="A program's status.")
    ] = None,
    author: AuthorOption = "",
    workspace: WorkspaceOption = DEFAULT_WORKSPACE,
) -> None:
    """Set a shop's takedown status, or a program's name, notes and status."""
    is_program = is_program_label(subject)
    about_program = (name, notes, status) != (None, None, None)
    if is_program != about_program or is_program == (takedown is not None):
        raise typer.BadParameter("give a shop --takedown, or a program --name, --notes or --status")
    with open_workspace(workspace) as opened:
        if takedown is None:
            annotate(opened.db, subject, author=author, name=name, notes=notes, status=status)
            say(f"Updated {get_program(opened.db, subject).label}")
        else:
            from shoptrace.tracking.acting import set_takedown

            set_takedown(opened, subject, takedown, author)
            say(f"Updated {get_shop(opened.db, subject).name}")


def retrain(workspace: WorkspaceOption = DEFAULT_WORKSPACE) -> None:
    """Teach the fake score from the `fake` and `legitimate` verdicts."""
    from shoptrace.tracking.retraining import learn_from_verdicts

    with open_workspace(workspace) as opened, opened.exclusively("retrain"):
        say(f"Learnt from {learn_from_verdicts(opened):,} verdicts. Next: shoptrace cluster")
