import pytest

from shoptrace.analyst.explaining import Basis
from shoptrace.basics.errors import InputError
from shoptrace.cli.output import print_match
from shoptrace.demo.server import Reply, WebServer
from shoptrace.matching import fit, match
from shoptrace.pipeline import cluster_workspace
from shoptrace.records import PageKind
from shoptrace.settings import Settings
from shoptrace.settings.file import overridden
from shoptrace.workspace import sql
from shoptrace.workspace.folder import Workspace
from shoptrace.workspace.shops import get_shop
from tests.analyst.town import ANALYTICS, CDN_ADDRESS, EMAIL, town
from tests.builders import NO_CART, add, programs_of, rule, shop


@pytest.fixture
def workspace(tmp_path):
    with town(tmp_path) as opened:
        yield opened


@pytest.fixture
def web(workspace):
    html = shop("new.example", email=EMAIL).pages[PageKind.HOME].html.decode()
    with WebServer({"new.example": lambda request: Reply(html)}) as server:
        workspace.settings = Settings(
            network=server.network, capture=NO_CART, lookups={"enabled": False}
        )
        yield server


def placed(workspace, *template, **parts):
    add(workspace, [shop("new.example", *template, **parts)], cluster=False)
    return fit(workspace, get_shop(workspace.db, "new.example"))


def test_a_url_is_captured_and_placed_while_a_night_runs(workspace, web, capsys):
    before = programs_of(workspace)
    with Workspace(workspace.path) as night, night.exclusively("run"):
        found = match(workspace, "hxxps://new[.]example")
    assert (found.basis, found.programs) == (Basis.PROOF, ("P-0001",))
    assert programs_of(workspace) == before
    print_match(found)
    assert f"email address {EMAIL}, with 3 other sites" in capsys.readouterr().out
    cluster_workspace(workspace)
    assert get_shop(workspace.db, "new.example").program == "P-0001"


def test_a_dead_shop_is_a_finding_but_no_failed_night(workspace, web):
    found = match(workspace, "a1.example")
    assert found.basis is Basis.NONE and "it is down" in found.summary
    assert found.remarks == ("The last clustering put it in P-0001.",)
    assert sql.value(workspace.db, "SELECT max(failures) FROM shops WHERE name = 'a1.example'") == 0


def test_a_mistyped_workspace_is_not_taken_for_a_shop_that_fits_nowhere(workspace, web, tmp_path):
    with Workspace(tmp_path / "typo", create=True) as empty:
        empty.settings = workspace.settings
        [remark] = match(empty, "new.example").remarks
    assert "typo has never been clustered" in remark


def test_what_is_no_web_address_starts_no_night(workspace):
    with pytest.raises(InputError, match="not a web address"):
        match(workspace, "file:///shop.html")
    assert not sql.value(workspace.db, "SELECT id FROM nights WHERE kind = 'match'")


@pytest.mark.parametrize("common_linkage", [True, False])
def test_without_links_it_is_placed_by_resemblance(workspace, common_linkage):
    workspace.settings = overridden(workspace.settings, "grouping", common_linkage=common_linkage)
    found = placed(workspace, "kit")
    assert (found.basis, found.programs) == (Basis.RESEMBLANCE, ("P-0002",))
    assert {one.program for one in found.nearest} == {"P-0002"}


def test_hard_links_come_before_resemblance(workspace):
    assert placed(workspace, "kit", analytics=ANALYTICS).programs == ("P-0001",)


def test_it_may_fit_a_shop_that_was_on_its_own(workspace):
    found = placed(workspace, "lone2.example")
    assert (found.programs, found.lone_shops) == ((), ("lone2.example",))


def test_guards_and_ignored_values_hold(workspace):
    rule(workspace, "ignore", EMAIL)
    found = placed(workspace, email=EMAIL, ip=CDN_ADDRESS)
    assert found.basis is Basis.NONE
    assert [link.strength for link in found.links] == ["ignored", "ignored"]


def test_a_different_decision_bars_the_whole_program(workspace):
    add(workspace, [shop("new.example", "kit")])
    rule(workspace, "different", "new.example", "copy1.example")
    found = fit(workspace, get_shop(workspace.db, "new.example"))
    assert get_shop(workspace.db, "copy1.example").program not in found.programs


def test_a_site_that_was_only_looked_up_is_no_suspect(workspace):
    honest = shop("new.example", fake=False).pages[PageKind.HOME].html.decode()
    with WebServer({"new.example": lambda request: Reply(honest)}) as server:
        workspace.settings = Settings(
            network=server.network, capture=NO_CART, lookups={"enabled": False}
        )
        assert not match(workspace, "new.example").shop.suspect


def test_a_page_behind_a_closed_home_page_is_named_by_its_url(workspace):
    fake = shop("new.example").pages[PageKind.HOME].html.decode()
    pages = {"/x/bags.html": Reply(fake)}
    site = {"new.example": lambda request: pages.get(request.path, Reply("Forbidden", 403))}
    with WebServer(site) as server:
        workspace.settings = Settings(
            network=server.network, capture=NO_CART, lookups={"enabled": False}
        )
        found = match(workspace, "https://new.example/x/bags.html").shop
    assert (found.suspect, found.planted_url) == (True, "https://new.example/x/bags.html")
