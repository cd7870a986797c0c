"""The `serve` command."""

from contextlib import suppress
from typing import Annotated

import typer

from shoptrace.cli.common import DEFAULT_WORKSPACE, WorkspaceOption, note


def serve(
    host: Annotated[
        str, typer.Option(metavar="ADDRESS", help="Any but loopback needs a token, and gets HTTPS.")
    ] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes a free one.")] = 8000,
    token: Annotated[
        str,
        typer.Option(
            envvar="SHOPTRACE_TOKEN",
            help="A secret that browsers and scripts must give. Default: a new one.",
        ),
    ] = "",
    workspace: WorkspaceOption = DEFAULT_WORKSPACE,
) -> None:
    """Open the analyst's workbench, and its JSON API."""
    from shoptrace.web.server import Server

    server = Server(workspace, host, port, token)
    # A token that was given lasts, so it stays out of whatever logs this line.
    print(
        f"The workbench is at {server.url}{'' if token else f'?token={server.token}'}", flush=True
    )
    if server.fingerprint:
        note(f"If a browser asks, its certificate's SHA-256 must be {server.fingerprint}.")
    note("Ctrl-C stops it.")
    with suppress(KeyboardInterrupt):
        server.run()
