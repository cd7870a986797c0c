"""What all commands share: the workspace option, exit codes and safe printing."""

import json
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer.core import TyperGroup

from shoptrace.basics.display import plain, printable

if TYPE_CHECKING:
    from shoptrace.workspace.folder import Workspace

DEFAULT_WORKSPACE = Path("shoptrace-workspace")
PART_UNDONE = 3
_PROBLEMS_SHOWN = 50

WorkspaceOption = Annotated[
    Path,
    typer.Option(
        "--workspace",
        "-w",
        envvar="SHOPTRACE_WORKSPACE",
        metavar="FOLDER",
        help="The folder with the database, the files and the settings.",
    ),
]
AuthorOption = Annotated[str, typer.Option(metavar="NAME", help="Default: your user name.")]
JsonOption = Annotated[bool, typer.Option("--json", help="Print JSON.")]


class CommandGroup(TyperGroup):
    """Its help wraps each command's first sentence, which Typer would cut off."""

    def format_commands(self, ctx: Any, formatter: Any) -> None:
        for command in self.commands.values():
            command.short_help = command.get_short_help_str(limit=sys.maxsize)
        super().format_commands(ctx, formatter)


def open_workspace(path: Path, *, create: bool = False) -> "Workspace":
    from shoptrace.workspace.folder import Workspace

    return Workspace(path, create=create)


@contextmanager
def open_to_read(path: Path) -> Iterator["Workspace"]:
    """The workspace as of one moment, and true to its brand list."""
    from shoptrace.tracking.brand_list import follow_brand_list

    with open_workspace(path) as workspace:
        follow_brand_list(workspace)
        with workspace.db.reading():
            yield workspace


def say(text: object = "") -> None:
    print(printable(str(text)))


def note(text: object) -> None:
    """Say something beside the result, where it stays out of a pipe."""
    print(printable(str(text)), file=sys.stderr)


def say_json(data: object) -> None:
    print(json.dumps(data, indent=2, default=plain))


def say_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Plain columns that are never wrapped or cut, so that a value can be copied whole."""
    body = list(rows)
    lines = [header, *([_cell(value) for value in row] for row in body)]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    numeric = [all(isinstance(r[i], int | float | None) for r in body) for i in range(len(header))]
    for line in lines:
        cells = zip(line, widths, numeric, strict=True)
        text = "  ".join(c.rjust(w) if right else c.ljust(w) for c, w, right in cells).rstrip()
        typer.secho(text, bold=line is header)


def end_with(problems: Sequence[object]) -> None:
    """If part of the work was left undone, say which and exit with the code for that."""
    for problem in problems[:_PROBLEMS_SHOWN]:
        note(f"Left undone: {problem}")
    if len(problems) > _PROBLEMS_SHOWN:
        note(f"... and {len(problems) - _PROBLEMS_SHOWN:,} more")
    if problems:
        raise typer.Exit(PART_UNDONE)


def _cell(value: object) -> str:
    if isinstance(value, float):
        return f"{value:.2f}"
    return "" if value is None else printable(" ".join(str(value).split()))
