"""The `demo` command."""

from pathlib import Path

from shoptrace.basics.errors import ShoptraceError
from shoptrace.cli.common import WorkspaceOption, end_with, open_workspace, say
from shoptrace.cli.overview import say_changes, say_programs

_REPORT = "report.html"


def demo(workspace: WorkspaceOption = Path("demo-workspace")) -> None:
    """Two nights and a sweep against an invented web on this machine, with the real browser.

    An earlier demo in the workspace is replaced.
    """
    from shoptrace.analyst.wording import why_kept
    from shoptrace.crawler.browser.locating import ensure_browser
    from shoptrace.demo.web import DemoWeb
    from shoptrace.exports import export
    from shoptrace.pipeline import run_night, sweep_feed
    from shoptrace.workspace.status import mark_as_demo

    _make_room(workspace)
    with open_workspace(workspace, create=True) as opened, DemoWeb() as web:
        mark_as_demo(opened.db)
        opened.settings = web.settings
        ensure_browser(web.settings.capture)
        say("The demo web is invented and runs on loopback. It shows the plumbing, not accuracy.")
        first = run_night(opened, web.brands)
        say(f"Night 1: {first}")
        swept = sweep_feed(opened, web.new_domains(), source="the demo's new domains")
        say(f"A feed of new domains: {swept}")
        for kept in swept.kept:
            say(f"  No search returns {kept.site}, but {why_kept(kept, kept.site)}.")
        web.next_night()
        second = run_night(opened, web.brands)
        say(f"Night 2: {second}\n")
        say_changes(opened.db)
        say()
        say_programs(opened.db)
        report = opened.path / _REPORT
        export(opened, report)
    say(f"\nWorkbench: shoptrace serve --workspace {workspace}")
    say(f"Confirm a program for export: shoptrace decide fake P-0001 --workspace {workspace}")
    say(f"Report: {report}")
    end_with([*first.problems, *swept.problems, *second.problems])


def _make_room(folder: Path) -> None:
    """Clear away an earlier demo, but never a workspace that holds anything else."""
    import shutil

    from shoptrace.workspace.brands import read_own_brands
    from shoptrace.workspace.folder import CACHE_FOLDER, DATABASE_FILE, FILES_FOLDER, MODEL_FILE
    from shoptrace.workspace.status import holds_only_the_demo

    if not (folder / DATABASE_FILE).exists():
        return
    with open_workspace(folder) as opened, opened.exclusively("demo"):
        if not holds_only_the_demo(opened.db) or read_own_brands(folder):
            raise ShoptraceError(f"{folder} is for real work; give the demo another --workspace")
    for name in (FILES_FOLDER, CACHE_FOLDER):
        shutil.rmtree(folder / name, ignore_errors=True)
    for name in (DATABASE_FILE, MODEL_FILE):
        (folder / name).unlink(missing_ok=True)
