"""The `labels` commands."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from shoptrace.cli.common import (
    DEFAULT_WORKSPACE,
    AuthorOption,
    CommandGroup,
    JsonOption,
    WorkspaceOption,
    end_with,
    open_workspace,
    say,
    say_json,
)

Subjects = Annotated[list[str], typer.Argument(metavar="SHOP|ID...")]

app = typer.Typer(
    cls=CommandGroup,
    no_args_is_help=True,
    help="Each shop's true program, for datasets and for `evaluate`.",
)


@app.command("set")
def set_(
    label: Annotated[str, typer.Argument(help='Any text, or "" for shops on their own.')],
    subjects: Subjects,
    author: AuthorOption = "",
    workspace: WorkspaceOption = DEFAULT_WORKSPACE,
) -> None:
    """Give shops a label. It changes no program and no verdict."""
    from shoptrace.research import labelling

    with open_workspace(workspace) as opened:
        say(f"Shops labelled: {labelling.label(opened, label, *subjects, author=author):,}.")


@app.command()
def remove(
    subjects: Subjects, author: AuthorOption = "", workspace: WorkspaceOption = DEFAULT_WORKSPACE
) -> None:
    """Take shops' labels back."""
    from shoptrace.research import labelling

    with open_workspace(workspace) as opened:
        count = labelling.label(opened, None, *subjects, author=author)
    say(f"Shops that have no label now: {count:,}.")


@app.command("import")
def import_(
    file: Annotated[Path, typer.Argument(metavar="LABELS.csv", help="Columns: shop,program.")],
    author: AuthorOption = "",
    workspace: WorkspaceOption = DEFAULT_WORKSPACE,
) -> None:
    """Take the checked rows of a file, such as a dataset's corrected labels.csv."""
    from shoptrace.research.labelling import import_labels

    with open_workspace(workspace) as opened:
        done = import_labels(opened, file, author)
    say(done)
    end_with([f"{shop} is not stored" for shop in done.not_stored])


@app.command("list")
def list_(as_json: JsonOption = False, workspace: WorkspaceOption = DEFAULT_WORKSPACE) -> None:
    """Print the labels as CSV, which `evaluate` and `experiment cap --labels` read."""
    from shoptrace.research import labelling

    with open_workspace(workspace) as opened:
        found = labelling.labels(opened)
    if as_json:
        say_json(found)
    else:
        from shoptrace.exports.cells import write_csv

        write_csv(sys.stdout, labelling.label_rows(found))
