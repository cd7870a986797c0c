"""Whole nights, with the real browser, against a few shops on loopback."""

import json
from datetime import timedelta
from unittest import mock

import pytest

import shoptrace
from shoptrace.basics.errors import ShoptraceError
from shoptrace.demo.server import Reply, WebServer
from shoptrace.records import Brand, PageKind
from shoptrace.settings import Settings
from shoptrace.settings.file import overridden
from shoptrace.workspace import sql
from shoptrace.workspace.brands import save_brands
from tests.authority import Authority
from tests.builders import NO_CART, programs_of, shop

NAMES = [f"s{n}.example" for n in range(4)]


def serving(host, template="one"):
    html = shop(host, template).pages[PageKind.HOME].html
    return lambda request: Reply(html) if request.path in ("/", "/bag") else Reply("", 404)


@pytest.fixture
def web():
    with WebServer({name: serving(name) for name in NAMES}) as server:
        server.sites["127.0.0.1"] = lambda request: Reply("ok")
        yield server


@pytest.fixture
def workspace(web, tmp_path):
    with shoptrace.Workspace(tmp_path, create=True) as opened:
        settings = Settings(network=web.network, capture=NO_CART, lookups={"enabled": False})
        opened.settings = overridden(settings, "night", webhook=f"{web.url}/hook")
        yield opened


def hooks(web):
    return [json.loads(request.body) for request in web.requests if request.path == "/hook"]


def test_a_shop_is_down_after_two_nights_but_never_by_an_outage(web, workspace):
    assert shoptrace.run_night(workspace, urls=NAMES).changes == {"new": 4}
    sites = {name: web.sites.pop(name) for name in NAMES}
    for _ in range(2):
        outage = shoptrace.run_night(workspace)
        assert outage.changes == {} and "our own connection" in outage.problems[0]
    assert {one.state for one in shoptrace.shops(workspace)} == {"live"}

    web.sites |= {name: sites[name] for name in NAMES[1:]}
    first = shoptrace.run_night(workspace)
    assert (first.changes, first.problems, first.unchanged) == ({}, (), 3)
    assert shoptrace.shop(workspace, NAMES[0]).state == "down"
    second = shoptrace.run_night(workspace)
    assert (second.changes, second.unchanged) == ({"down": 1}, 3)
    assert programs_of(workspace) == {frozenset(NAMES)}
    assert [hook["status"] for hook in hooks(web)] == ["ok", "partial", "partial", "ok", "ok"]
    assert "1 shop in P-0001 went down" in hooks(web)[-1]["text"]
    assert {kind for _, kind in web.dns_queries} == {"A"}  # look-ups are turned off


def test_a_move_is_seen_from_a_product_page(web, workspace):
    shoptrace.run_night(workspace, urls=["https://s0.example/bag"])
    web.sites["new.example"] = serving("new.example", "another")
    web.sites["s0.example"] = lambda request: Reply.redirect("https://new.example/")
    assert shoptrace.run_night(workspace).changes == {"new": 1, "joined": 1, "moved": 1}
    assert programs_of(workspace) == {frozenset({"s0.example", "new.example"})}


def test_what_the_deadline_cuts_off_is_visited_next_night(workspace):
    rushed = shoptrace.run_night(workspace, urls=NAMES, max_duration=timedelta(microseconds=3))
    assert "4 sites not visited" in rushed.problems[0]
    assert shoptrace.run_night(workspace).changes == {"new": 4}


def test_a_failed_night_is_announced_and_then_resumed(web, workspace):
    working = workspace.settings
    workspace.settings = overridden(working, "capture", browser="/no/such/browser")
    with pytest.raises(ShoptraceError, match="browser"):
        shoptrace.run_night(workspace, urls=NAMES)
    assert [hook["status"] for hook in hooks(web)] == ["failed"]
    assert shoptrace.shops(workspace) == []
    workspace.settings = working
    assert shoptrace.run_night(workspace, urls=NAMES).visited == 4
    assert sql.value(workspace.db, "SELECT count(*) FROM nights") == 1


def test_an_honest_shop_that_sends_on_only_searchers_is_a_doorway(web, workspace):
    html = shop("honest.example", fake=False).pages[PageKind.HOME].html
    web.sites["honest.example"] = lambda request: Reply(html)
    shoptrace.run_night(workspace, urls=["honest.example"])
    web.sites["honest.example"] = lambda request: (
        Reply.redirect("https://s0.example/") if "referer" in request.headers else Reply(html)
    )
    assert shoptrace.run_night(workspace).changes == {"new": 1}
    assert shoptrace.shop(workspace, "honest.example").role == "doorway"
    assert programs_of(workspace) == set()


def test_a_shop_is_still_visited_when_its_only_doorway_dies(web, workspace):
    web.sites["door.example"] = lambda request: Reply.redirect("https://s0.example/")
    shoptrace.run_night(workspace, urls=["door.example"])
    del web.sites["door.example"]
    assert [shoptrace.run_night(workspace).visited for _ in range(2)] == [1, 2]


def test_the_webhook_hears_of_bad_lines_and_of_an_interruption(web, workspace):
    with (
        mock.patch("shoptrace.night.visiting.make_visits", side_effect=KeyboardInterrupt),
        pytest.raises(KeyboardInterrupt),
    ):
        shoptrace.run_night(workspace, urls=NAMES[:1])
    shoptrace.run_night(workspace, urls=NAMES[:1], skipped=["urls.txt, line 2: no web address"])
    stopped, resumed = hooks(web)
    assert (stopped["status"], stopped["error"]) == ("failed", "it was interrupted")
    assert resumed["status"] == "partial" and "line 2" in resumed["text"]


def test_a_list_of_bare_names_keeps_the_official_sites(web, workspace):
    search = {"engines": ["searxng"], "searxng_url": web.url, "pause_seconds": 0}
    workspace.settings = overridden(workspace.settings, "search", **search)
    web.sites["127.0.0.1"] = lambda request: Reply('{"results": []}')
    save_brands(workspace.db, [Brand("Veloria", official_sites=(NAMES[0],))])
    shoptrace.run_night(workspace, [Brand("veloria")], NAMES[:1])
    assert shoptrace.shop(workspace, NAMES[0]).role == "official"


def test_a_night_has_its_captures_stamped_or_leaves_them_to_the_next(workspace, tmp_path):
    with Authority(tmp_path / "authority").serving() as authority:
        named = {"authority": authority.url, "certificates": authority.root}
        workspace.settings = overridden(workspace.settings, "timestamps", **named)
        with mock.patch.object(authority, "tamper", lambda _: 503):
            [problem] = shoptrace.run_night(workspace, urls=NAMES[:1]).problems
        assert problem.startswith("captures without a timestamp: 1,")
        assert not shoptrace.run_night(workspace, urls=NAMES[1:2]).problems
    assert shoptrace.verify(workspace).notes == ["Captures with a timestamp: 2. Without: 0."]
