"""Commands that fill a workspace and cluster it."""

import os
import re
import shlex
from datetime import timedelta
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from shoptrace.basics.errors import ShoptraceError
from shoptrace.cli.common import DEFAULT_WORKSPACE, WorkspaceOption, end_with, open_workspace, say
from shoptrace.workspace.runs import Method

if TYPE_CHECKING:
    from shoptrace.workspace.folder import Workspace

ProxyOption = Annotated[
    str, typer.Option(metavar="URL", help="An upstream proxy, which also resolves names.")
]
NoLookupsOption = Annotated[
    bool, typer.Option("--no-lookups", help="Make no DNS, RDAP or WHOIS query.")
]
_SECONDS = {"h": 3600, "m": 60, "s": 1, "": 1}


def init(workspace: WorkspaceOption = DEFAULT_WORKSPACE) -> None:
    """Write commented settings and a brand list to fill in."""
    from shoptrace.workspace.user_files import write_templates

    with open_workspace(workspace, create=True) as opened:
        for path, is_new in write_templates(opened).items():
            say(f"Wrote {path}" if is_new else f"Kept {path}, which was there")
    say("Add your brands to the list, check with `shoptrace doctor`, and then `shoptrace run`.")
    if workspace != Path(os.environ.get("SHOPTRACE_WORKSPACE") or DEFAULT_WORKSPACE):
        say(f"First name the workspace: export SHOPTRACE_WORKSPACE={shlex.quote(str(workspace))}")


def duration(text: str) -> timedelta:
    parts = r"(\d{1,6}(?:\.\d+)?) ?(h|m|s|$)(?:in)? ?"
    if re.fullmatch(f"(?:{parts})+", text.lower()):
        found = re.findall(parts, text.lower())
        if seconds := sum(float(number) * _SECONDS[unit] for number, unit in found):
            return timedelta(seconds=seconds)
    raise typer.BadParameter(f"{text!r} is not a duration such as 5h, 90m or 1h30m")


MaxDurationOption = Annotated[
    timedelta | None,
    typer.Option(parser=duration, metavar="TIME", help="End in time, such as 5h or 90m."),
]


SchedulerOption = Annotated[
    str, typer.Option(metavar="ADDRESS", help="A Dask scheduler to spread the work over.")
]


def run(
    brands: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE", help="The brands to search for. Default: the workspace's list."
        ),
    ] = None,
    urls: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Sites to visit. Without --brands, no search is made."),
    ] = None,
    proxy: ProxyOption = "",
    no_lookups: NoLookupsOption = False,
    max_duration: MaxDurationOption = None,
    scheduler: SchedulerOption = "",
    workspace: WorkspaceOption = DEFAULT_WORKSPACE,
) -> None:
    """One night: search, capture, link and cluster."""
    from shoptrace.lists import UrlList, read_brands, read_urls
    from shoptrace.night.summary import failure_announced
    from shoptrace.pipeline import run_night
    from shoptrace.workspace.status import holds_only_the_demo

    with open_workspace(workspace, create=True) as opened:
        with failure_announced(opened):
            if holds_only_the_demo(opened.db):
                raise ShoptraceError(
                    f"{workspace} holds the demo's invented shops",
                    hint="make a workspace for real work with `shoptrace init --workspace FOLDER`",
                )
            set_network(opened, proxy, no_lookups)
            wanted = read_brands(brands) if brands else []
            listed = read_urls(urls) if urls else UrlList((), ())
        summary = run_night(
            opened,
            wanted,
            listed.urls,
            max_duration=max_duration,
            scheduler=scheduler,
            skipped=listed.skipped,
        )
    say(summary)
    for headline in summary.headlines:
        say(f"  {headline}")
    end_with(summary.problems)


def set_network(workspace: "Workspace", proxy: str, no_lookups: bool) -> None:
    from shoptrace.settings.file import overridden

    if proxy:
        workspace.settings = overridden(workspace.settings, "network", proxy=proxy)
    if no_lookups:
        workspace.settings = overridden(workspace.settings, "lookups", enabled=False)


def import_(
    paths: Annotated[
        list[Path],
        typer.Argument(metavar="PATH...", help="Datasets, saved pages, WARC, WACZ, HAR, urlscan."),
    ],
    workspace: WorkspaceOption = DEFAULT_WORKSPACE,
) -> None:
    """Store captures that were made elsewhere."""
    from shoptrace.tracking.importing import import_captures

    with open_workspace(workspace, create=True) as opened:
        summary = import_captures(opened, *paths)
    say(summary)
    if summary.added:
        say("Next: shoptrace cluster")
    end_with(summary.skipped)


def cluster(
    method: Annotated[Method, typer.Option(case_sensitive=False)] = Method.DEFAULT,
    feature: Annotated[
        str,
        typer.Option(help="For the paper's method: dom, header30 to header150, privacy, shipping."),
    ] = "",
    k: Annotated[
        int | None, typer.Option("--k", min=1, help="For the paper's method: how many clusters.")
    ] = None,
    workspace: WorkspaceOption = DEFAULT_WORKSPACE,
) -> None:
    """Link and cluster what is stored."""
    from shoptrace.grouping.paper import PAPER_FEATURES

    if method is Method.PAPER and not (k and feature.lower() in PAPER_FEATURES):
        raise typer.BadParameter(
            f"--method paper needs --k and --feature {'|'.join(PAPER_FEATURES)}"
        )
    if method is Method.DEFAULT and (feature or k):
        raise typer.BadParameter(
            "--feature and --k go with --method paper; the default needs neither"
        )

    from shoptrace.pipeline import cluster_workspace
    from shoptrace.research.paper_run import cluster_workspace_like_paper

    with open_workspace(workspace) as opened:
        clustering = (
            cluster_workspace_like_paper(opened, feature.lower(), k)
            if k
            else cluster_workspace(opened)
        )
    say(clustering)
    end_with(clustering.problems)
