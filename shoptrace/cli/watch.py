"""Commands that watch for further sites with a trait."""

from typing import Annotated

import typer

from shoptrace.cli.common import (
    DEFAULT_WORKSPACE,
    AuthorOption,
    JsonOption,
    WorkspaceOption,
    open_workspace,
    say,
    say_json,
    say_table,
)
from shoptrace.cli.decide import KindOption


def watch(
    value: Annotated[
        str | None, typer.Argument(metavar="[VALUE]", help="As `find` shows it. None: list all.")
    ] = None,
    kind: KindOption = "",
    stop: Annotated[int | None, typer.Option(metavar="ID", help="End this watch.")] = None,
    author: AuthorOption = "",
    as_json: JsonOption = False,
    workspace: WorkspaceOption = DEFAULT_WORKSPACE,
) -> None:
    """Have `changes` tell when further sites show a path, a sentence or an identifier."""
    from shoptrace.analyst.wording import defanged
    from shoptrace.workspace.watched_traits import list_watched, unwatch_trait, watch_trait

    if value is not None and stop is not None:
        raise typer.BadParameter("give VALUE or --stop, not both")
    with open_workspace(workspace) as opened:
        if value is not None:
            watch_trait(opened.db, value, kind, author)
        if stop is not None:
            unwatch_trait(opened.db, stop)
        watched = list_watched(opened.db)
    if as_json:
        say_json(watched)
    elif watched:
        rows = ([w.id, w.at[:10], w.sites, w.new_sites, w.kind, defanged(w.value)] for w in watched)
        say_table(["ID", "Since", "Sites", "New", "Kind", "Value"], rows)
    else:
        say("Nothing is watched.")
