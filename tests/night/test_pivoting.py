"""Pivots from query to kept shop, with a search engine, urlscan and the shops on loopback."""

import json
from datetime import timedelta

import pytest

import shoptrace
from shoptrace.basics import clock
from shoptrace.basics.display import plain
from shoptrace.demo.server import Reply, WebServer
from shoptrace.discovery.session import CANARY
from shoptrace.night.pivoting import pivot_open_cases
from shoptrace.records import PageKind, PivotQuery, PivotService
from shoptrace.settings import Settings
from shoptrace.settings.file import overridden, settings_text
from shoptrace.workspace import pivots
from shoptrace.workspace.cases import annotate
from tests.builders import NO_CART, add, filled, programs_of, shop
from tests.commands import invoke
from tests.discovery.urlscan_mock import KEY, UrlscanMock, answer

EMAIL = "kim.lee88@gmail.com"
KNOWN = ["alpha.example", "bravo.example"]
SCRIPT = '<script src="/k7qz2m9x.js"></script>'


def kit(host):
    return shop(host, "kit", email=EMAIL, body=SCRIPT)


def serving(capture):
    html = capture.pages[PageKind.HOME].html
    return lambda request: Reply(html) if request.path == "/" else Reply("", 404)


class Services:
    def __init__(self):
        self.urlscan, self.results, self.asked = UrlscanMock(), {}, []
        shops = [*map(kit, [*KNOWN, "charlie.example", "delta.example"])]
        shops.append(shop("honest.example", fake=False))
        sites = {one.url.split("/")[2]: serving(one) for one in shops}
        self.server = WebServer({"127.0.0.1": self, **sites})

    def __call__(self, request):
        if request.path != "/search":
            return self.urlscan(request)
        if (text := request.query["q"]) == CANARY.text:
            return answer({"results": [{"url": "https://shoes.example/"}]})
        self.asked.append(text)
        return answer({"results": [{"url": url} for url in self.results.get(text, ())]})


@pytest.fixture
def services(monkeypatch):
    for name in ("SERPER", "SERPAPI", "BRAVE"):
        monkeypatch.delenv(f"{name}_API_KEY", raising=False)
    monkeypatch.setenv("URLSCAN_API_KEY", KEY)
    services = Services()
    with services.server:
        yield services


@pytest.fixture
def workspace(services, tmp_path):
    settings = Settings(
        network=services.server.network,
        search={"searxng_url": services.server.url, "pause_seconds": 0},
        pivot={"urlscan_url": services.server.url},
        lookups={"enabled": False},
        capture=NO_CART,
    )
    with filled(tmp_path, map(kit, KNOWN)) as opened:
        (tmp_path / "shoptrace.toml").write_text(settings_text(settings))
        opened.settings = settings
        yield opened


def yields(workspace):
    return {one.query.text: one.past for one in shoptrace.pivot(workspace, "P-0001").queries}


def test_a_run_finds_siblings_and_credits_their_queries(services, workspace):
    services.results[f'"{EMAIL}"'] = [
        f"https://{host}/" for host in (KNOWN[0], "charlie.example", "honest.example", "ebay.com")
    ]
    services.urlscan.urls = ["https://delta.example/unsubscribe?token=1"]
    result = invoke(f"pivot P-0001 --run -w {workspace.path}")
    assert result.code == 0, result.err
    assert "New sites in their results: 3. Kept: 2." in result.out
    assert programs_of(workspace) == {frozenset([*KNOWN, "charlie.example", "delta.example"])}
    assert not any("unsubscribe" in request.url for request in services.server.requests)
    past = yields(workspace)
    assert (past[f'"{EMAIL}"'].found, past[r'filename:"\/k7qz2m9x.js"'].found) == (1, 1)
    assert {one.runs for one in past.values()} == {1}


def test_a_run_on_a_shop_without_a_program_finds_its_siblings(services, workspace):
    email = "lone.wolf71@gmail.com"
    add(workspace, [shop("lone.example", "own", email=email)])
    others = [shop("by-mail.example", email=email), shop("by-looks.example", "own")]
    services.server.sites |= {one.url.split("/")[2]: serving(one) for one in others}
    services.results[f'"{email}"'] = [one.url for one in others]
    assert len(shoptrace.run_pivot(workspace, "lone.example").kept) == 2
    assert {"lone.example", "by-mail.example", "by-looks.example"} in programs_of(workspace)


def test_printing_asks_nobody_and_agrees_everywhere(services, workspace):
    plan = shoptrace.pivot(workspace, "https://alpha.example/bag")
    printed = invoke(f"pivot alpha.example --json -w {workspace.path}").out
    assert json.loads(printed) == json.loads(json.dumps(plan, default=plain))
    assert f'"{EMAIL}"\n' in invoke(f"pivot P-0001 -w {workspace.path}").out
    assert services.server.requests == []


def test_it_says_what_it_could_not_make(services, workspace, monkeypatch):
    monkeypatch.delenv("URLSCAN_API_KEY")
    some = invoke(f"pivot P-0001 --run -w {workspace.path}")
    assert (some.code, "URLSCAN_API_KEY" in some.err) == (0, True)
    assert (services.asked, services.urlscan.queries) == ([f'"{EMAIL}"'], [])

    settings = overridden(workspace.settings, "search", searxng_url="")
    (workspace.path / "shoptrace.toml").write_text(settings_text(settings))
    none = invoke(f"pivot P-0001 --run -w {workspace.path}")
    assert (none.code, "set an engine's key" in none.err) == (3, True)


def test_a_failed_query_is_a_problem_and_not_barren(services, workspace, monkeypatch):
    monkeypatch.setenv("URLSCAN_API_KEY", "another")
    [problem] = shoptrace.run_pivot(workspace, "P-0001").problems
    assert problem.startswith("urlscan: refused")
    assert {text for text, past in yields(workspace).items() if past.runs} == {f'"{EMAIL}"'}


def test_a_night_pivots_on_open_cases(services, workspace):
    services.urlscan.urls = ["https://delta.example/"]
    annotate(workspace.db, "P-0001", status="investigating")
    assert shoptrace.run_night(workspace).problems == ()
    assert shoptrace.shop(workspace, "delta.example").program == "P-0001"


@pytest.mark.parametrize(("status", "nightly"), [("", True), ("closed", True), ("watching", False)])
def test_other_programs_are_left_alone(services, workspace, status, nightly):
    annotate(workspace.db, "P-0001", status=status)
    workspace.settings = overridden(workspace.settings, "pivot", nightly=nightly)
    assert (pivot_open_cases(workspace, 1), services.server.requests) == ([], [])


def test_the_budget_goes_to_what_pays_and_barren_queries_rest(services, workspace):
    annotate(workspace.db, "P-0001", status="watching")
    workspace.settings = overridden(workspace.settings, "pivot", budget=1)
    plan = shoptrace.pivot(workspace, "P-0001")
    queries = [one.query for one in plan.queries if one.query.service is PivotService.URLSCAN]
    pivots.record_run(workspace.db, queries[-1], 5)
    for _ in range(len(queries) + 2):
        assert pivot_open_cases(workspace, 1) == []
    order = [queries[-1], *queries[:-1]]
    assert services.urlscan.queries == [f"({one.text}) AND date:>now-90d" for one in order]


def test_no_query_is_made_after_the_time_limit(services, workspace):
    annotate(workspace.db, "P-0001", status="watching")
    assert pivot_open_cases(workspace, 1, deadline=clock.now()) == []
    assert services.server.requests == []


def test_a_rest_doubles_until_a_find_ends_it(workspace, monkeypatch):
    query, today, rests = PivotQuery(PivotService.ENGINES, '"x"', "", 1), clock.now(), []
    monkeypatch.setattr(pivots, "now", lambda: today)
    for found in (*[0] * 7, 1, 0):
        pivots.record_run(workspace.db, query, found)
        rests.append(0)
        while pivots.yield_of(workspace.db, query).rests_until:
            today, rests[-1] = today + timedelta(days=1), rests[-1] + 1
        today += timedelta(days=found)
    assert rests == [2, 4, 8, 16, 32, 64, 64, 0, 2]
