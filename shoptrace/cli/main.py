"""The `shoptrace` command."""

import gc
import io
import logging
import os
import signal
import sys
from pathlib import Path
from typing import Annotated

import typer

from shoptrace import __version__
from shoptrace.basics.budget import collect_garbage_rarely
from shoptrace.basics.errors import ShoptraceError
from shoptrace.cli import (
    attachments,
    collect,
    consensus,
    dataset,
    decide,
    demo,
    experiment,
    export,
    labels,
    lookup,
    overview,
    pivot,
    research,
    serve,
    sweep,
    takedowns,
    upkeep,
    watch,
)
from shoptrace.cli.common import CommandGroup, note
from shoptrace.workspace.database import DatabaseError, is_busy

app = typer.Typer(
    cls=CommandGroup,
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
for command in (
    demo.demo,
    collect.init,
    collect.run,
    sweep.sweep,
    pivot.pivot,
    collect.import_,
    collect.cluster,
    overview.changes,
    overview.programs,
    overview.questions,
    lookup.show,
    lookup.find,
    watch.watch,
    lookup.explain,
    lookup.match,
    serve.serve,
    decide.mark,
    attachments.attach,
    attachments.attachments,
    attachments.detach,
    decide.retrain,
    export.export,
    takedowns.notices,
    takedowns.takedowns,
    takedowns.report,
    research.evaluate,
    consensus.consensus,
    upkeep.status,
    upkeep.doctor,
    export.verify,
    export.timestamp,
    upkeep.backup,
    upkeep.restore,
    upkeep.prune,
    upkeep.update_lists,
):
    app.command(command.__name__.rstrip("_").replace("_", "-"))(command)
app.add_typer(decide.app, name="decide")
app.add_typer(takedowns.app, name="actions")
app.add_typer(experiment.app, name="experiment")
app.add_typer(labels.app, name="labels")
app.add_typer(dataset.app, name="dataset")


class _LogLines(logging.Handler):
    """Writes to the standard error of the moment, which a progress bar replaces."""

    def emit(self, record: logging.LogRecord) -> None:
        warning = "Warning: " if record.levelno >= logging.WARNING else ""
        note(warning + " ".join(record.getMessage().split()))


def _show_version(wanted: bool) -> None:
    if wanted:
        print(f"shoptrace {__version__}")
        raise typer.Exit


@app.callback()
def _options(
    workspace: Annotated[Path | None, typer.Option("--workspace", "-w", hidden=True)] = None,
    quiet: Annotated[bool, typer.Option("--quiet", "-q", help="Show no progress.")] = False,
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version.")
    ] = False,
) -> None:
    """Find counterfeit web shops and group them into affiliate programs.

    Start with `shoptrace demo`. Exit codes: 0 success, 1 failure, 2 wrong usage, 3 finished with
    part of the work undone.
    """
    if workspace:
        os.environ["SHOPTRACE_WORKSPACE"] = str(workspace)
    log = logging.getLogger("shoptrace")
    log.handlers, log.propagate = [_LogLines()], False
    log.setLevel(logging.WARNING if quiet else logging.INFO)


def execute(arguments: list[str]) -> None:
    """Run a command, and exit with its code."""
    try:
        app(arguments, prog_name="shoptrace")
    except (ShoptraceError, OSError, DatabaseError) as error:
        note(f"Error: {_cause(error)}")
        sys.exit(1)


def _cause(error: Exception) -> str:
    if isinstance(error, OSError) and error.filename:
        return f"{error.filename}: {error.strerror}"
    if isinstance(error, DatabaseError) and is_busy(error):
        return "another command has been writing to the workspace for minutes; try again later"
    if isinstance(error, DatabaseError):
        return f"the workspace's database failed ({error}); see `shoptrace doctor`"
    return str(error)


def main() -> None:
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    # A shop's title must not crash a command under a locale that cannot spell it.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace", line_buffering=True)
    collect_garbage_rarely(100_000)  # a command has yet to load its modules, which all last
    try:
        execute(sys.argv[1:])
    finally:
        gc.freeze()
