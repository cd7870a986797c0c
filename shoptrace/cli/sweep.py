"""The `sweep` command."""

from pathlib import Path
from typing import Annotated

import typer

from shoptrace.cli.collect import (
    MaxDurationOption,
    NoLookupsOption,
    ProxyOption,
    SchedulerOption,
    set_network,
)
from shoptrace.cli.common import DEFAULT_WORKSPACE, WorkspaceOption, end_with, open_workspace, say

_SITES_NAMED = 20


def sweep(
    file: Annotated[
        Path,
        typer.Argument(
            metavar="FILE", help="A list, blocklist, zone file, diff or certificate log of names."
        ),
    ],
    proxy: ProxyOption = "",
    no_lookups: NoLookupsOption = False,
    again: Annotated[
        bool, typer.Option("--again", help="Also ask the names that earlier sweeps have seen.")
    ] = False,
    max_duration: MaxDurationOption = None,
    scheduler: SchedulerOption = "",
    workspace: WorkspaceOption = DEFAULT_WORKSPACE,
) -> None:
    """Find shops of known programs and watched brands in a feed of names."""
    from shoptrace.analyst.wording import why_kept
    from shoptrace.pipeline import sweep_feed

    with open_workspace(workspace, create=True) as opened:
        set_network(opened, proxy, no_lookups)
        summary = sweep_feed(
            opened, file, again=again, max_duration=max_duration, scheduler=scheduler
        )
    say(summary)
    for kept in summary.kept[:_SITES_NAMED]:
        say(f"  {kept.site}: {why_kept(kept, kept.site)}")
    if more := summary.kept[_SITES_NAMED:]:
        say(f"  ... and {len(more):,} more")
    if summary.known and not (summary.asked or summary.kept):
        say("To ask the names that were seen before, add --again.")
    end_with(summary.problems)
