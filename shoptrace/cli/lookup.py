"""Commands that look things up: one shop or program, two shops, a value, or a new URL."""

from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated

import typer

from shoptrace.cli.collect import NoLookupsOption, ProxyOption, set_network
from shoptrace.cli.common import (
    DEFAULT_WORKSPACE,
    JsonOption,
    WorkspaceOption,
    open_to_read,
    open_workspace,
    say_json,
)
from shoptrace.cli.overview import ROWS, LimitOption
from shoptrace.workspace.programs import is_program_label
from shoptrace.workspace.shops import ShopFilter, ShopOrder, select_shops

if TYPE_CHECKING:
    from shoptrace.workspace.folder import Workspace

ShopArgument = Annotated[str, typer.Argument(metavar="SHOP", help="A host or a URL.")]
_ALL = 10**9


def explain(
    first: ShopArgument,
    second: ShopArgument,
    as_json: JsonOption = False,
    workspace: WorkspaceOption = DEFAULT_WORKSPACE,
) -> None:
    """Say why two shops are together, or why they are not."""
    from shoptrace.analyst import explaining
    from shoptrace.cli.output import print_explanation

    with open_to_read(workspace) as opened:
        explanation = explaining.explain(opened, first, second)
    (say_json if as_json else print_explanation)(explanation)


def show(
    subject: Annotated[str, typer.Argument(metavar="SHOP|ID", help="A host, a URL or P-0001.")],
    limit: LimitOption = None,
    as_json: JsonOption = False,
    workspace: WorkspaceOption = DEFAULT_WORKSPACE,
) -> None:
    """Show all that is known of a shop or a program."""
    most = limit or (_ALL if as_json else ROWS)
    with open_to_read(workspace) as opened:
        (_show_program if is_program_label(subject) else _show_shop)(opened, subject, most, as_json)


def _show_shop(workspace: "Workspace", name: str, most: int, as_json: bool) -> None:
    from shoptrace.analyst.dossiers import shop_dossier
    from shoptrace.cli.output import print_shop

    dossier = shop_dossier(workspace, name)
    if as_json:
        say_json(dossier)
    else:
        print_shop(dossier, most)


def _show_program(workspace: "Workspace", label: str, most: int, as_json: bool) -> None:
    from shoptrace.analyst.dossiers import program_dossier
    from shoptrace.analyst.typical_features import typical_features
    from shoptrace.cli.output import print_program

    dossier = program_dossier(workspace.db, label)
    typical = typical_features(workspace, dossier.program)
    members = ShopFilter(program=dossier.program.id)
    shops = list(select_shops(workspace.db, members, ShopOrder.ROLE, most))
    if as_json:
        say_json({**asdict(dossier), "hallmarks": typical, "shops": shops})
    else:
        print_program(dossier, typical, shops, most)


def find(
    value: Annotated[
        str, typer.Argument(metavar="VALUE", help="A value as pasted, or words to look for.")
    ],
    limit: LimitOption = None,
    page: Annotated[int, typer.Option(min=1, max=10**6, help="Which page of each list.")] = 1,
    as_json: JsonOption = False,
    workspace: WorkspaceOption = DEFAULT_WORKSPACE,
) -> None:
    """Find the shops with an ID, contact, address, path, hash, sentence, name or product."""
    from shoptrace.analyst import finding
    from shoptrace.cli.output import print_findings

    with open_to_read(workspace) as opened:
        most = limit or (_ALL if as_json and page == 1 else ROWS)
        findings = finding.find(opened.db, value, most, page=page)
    if as_json:
        say_json(findings)
    else:
        print_findings(findings, page)


def match(
    url: Annotated[str, typer.Argument(metavar="URL", help="A URL or a bare domain.")],
    proxy: ProxyOption = "",
    no_lookups: NoLookupsOption = False,
    as_json: JsonOption = False,
    workspace: WorkspaceOption = DEFAULT_WORKSPACE,
) -> None:
    """Capture one shop now and say where it fits. No program is changed."""
    from shoptrace import matching
    from shoptrace.cli.output import print_match

    with open_workspace(workspace, create=True) as opened:
        set_network(opened, proxy, no_lookups)
        found = matching.match(opened, url)
    (say_json if as_json else print_match)(found)
