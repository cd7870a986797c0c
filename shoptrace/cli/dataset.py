"""The `dataset` commands."""

from pathlib import Path
from typing import Annotated

import typer

from shoptrace.cli.common import (
    DEFAULT_WORKSPACE,
    CommandGroup,
    WorkspaceOption,
    end_with,
    note,
    open_workspace,
    say,
)

app = typer.Typer(cls=CommandGroup, no_args_is_help=True, help="Build labelled datasets.")


@app.command()
def build(
    folder: Annotated[Path, typer.Argument(metavar="FOLDER", help="A new or empty folder.")],
    min_size: Annotated[
        int,
        typer.Option(min=1, metavar="N", help="Keep only programs with this many live shops."),
    ] = 1,
    keep_personal_data: Annotated[
        bool,
        typer.Option("--keep-personal-data", help="Use no pseudonyms, and keep the screenshots."),
    ] = False,
    workspace: WorkspaceOption = DEFAULT_WORKSPACE,
) -> None:
    """Write the live suspects with their labels, features, distances and constraints."""
    from shoptrace.research.dataset import build_dataset
    from shoptrace.research.datasheet import DATASHEET

    with open_workspace(workspace) as opened:
        built = build_dataset(opened, folder, min_size=min_size, pseudonyms=not keep_personal_data)
    say(f"Wrote {folder}. {built}")
    say(f"Read {folder / DATASHEET} before you pass it on.")
    if strays := built.not_reproduced:
        note(
            f"Warning: imported and clustered anew, {len(strays):,} of its shops change their "
            f"program, such as {strays[0]}."
        )
    end_with(built.left_out)
