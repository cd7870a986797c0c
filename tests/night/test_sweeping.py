"""Sweeps of a web on loopback, with the real browser for the sites that are kept."""

import gzip
import os
import signal
import subprocess
import sys
import threading
from collections import Counter
from datetime import timedelta
from unittest import mock

import distributed
import pytest

import shoptrace
from shoptrace import Brand, ShoptraceError
from shoptrace.analyst.dossiers import shop_dossier
from shoptrace.basics.clock import now
from shoptrace.demo.server import FOREVER, Reply, WebServer
from shoptrace.features.triage.model import Model
from shoptrace.night.screening.records import Watchlist
from shoptrace.night.sweeping import sweep
from shoptrace.records import PageKind
from shoptrace.settings import Settings
from shoptrace.settings.file import overridden, settings_text
from shoptrace.tracking.deciding import Proposal, decide
from shoptrace.workspace import nights, sql, sweep_queue
from shoptrace.workspace.decisions import DecisionKind
from shoptrace.workspace.kept_sites import KeepReason
from shoptrace.workspace.shops import Origin
from tests.builders import NO_CART, add, filled, programs_of, rule, searched, shop, whois_record
from tests.commands import invoke
from tests.crawler.mocks import (
    PRIVATE,
    closed_port,
    failing_name_server,
    private_host,
    serving,
    upstream_proxy,
)

ANALYTICS = "G-7KQ2WX9ZPL"
BRANDS = [Brand("Velmora", official_sites=("velmora.example",))]
KNOWN = [
    *(shop(f"kit{n}.example", "kit") for n in range(3)),
    *(shop(f"id{n}.example", analytics=ANALYTICS) for n in range(3)),
]
BLOGS = [f"blog{n}.example" for n in range(6)]


def html_of(host, template=None, **fields):
    return shop(host, template, **fields).pages[PageKind.HOME].html


def page(html):
    return lambda request: Reply(html) if request.path == "/" else Reply("", 404)


def blog(request):
    return Reply(f"<title>Notes</title><p>{f'Walks around {request.host}. ' * 20}</p>")


@pytest.fixture
def web():
    with WebServer(dict.fromkeys(BLOGS, blog)) as server:
        yield server


@pytest.fixture
def workspace(web, tmp_path):
    with filled(tmp_path / "workspace", KNOWN, brands=BRANDS) as opened:
        opened.settings = Settings(network=web.network, capture=NO_CART, lookups={"enabled": False})
        yield opened


def change(workspace, table, **values):
    workspace.settings = overridden(workspace.settings, table, **values)


def asked(web):
    hosts = Counter(request.host for request in web.requests)
    web.requests.clear()
    return hosts


def stored(workspace):
    return {one.name: one for one in shoptrace.shops(workspace)}


def remembered(workspace):
    return sql.value(workspace.db, "SELECT count(*) FROM swept")


def test_what_is_kept_and_why(web, workspace, tmp_path):
    script = f"document.body.innerHTML = {html_of('shell.example', 'kit').decode()!r}"
    lure = 'if (/google/.test(document.referrer)) location.replace("https://hidden.example/")'
    web.sites |= {
        "twin.example": page(html_of("twin.example", "kit")),
        "value.example": page(html_of("value.example", analytics=ANALYTICS)),
        "bags.example": page(html_of("bags.example", brand="Velmora")),
        "other-fake.example": page(html_of("other-fake.example")),
        "dealer.example": page(html_of("dealer.example", brand="Velmora", fake=False)),
        "shop.velmora.example": page(html_of("velmora.example", "kit", analytics=ANALYTICS)),
        "to-brand.example": lambda _: Reply.redirect("https://velmora.example/"),
        "door.example": lambda _: Reply.redirect("https://kit0.example/"),
        "kit0.example": page(html_of("kit0.example", "kit")),
        "shell.example": lambda request: (
            Reply(script, content_type="text/javascript")
            if request.path == "/app.js"
            else Reply("<body><script src=/app.js></script>")
        ),
        "lure.example": page(f"<p>{'Our choir sings. ' * 30}</p><script>{lure}</script>"),
        "hidden.example": page(html_of("hidden.example", "kit")),
    }
    names = [name for name in web.sites if name != "hidden.example"] + ["dead.example"]
    (feed := tmp_path / "new.txt.gz").write_bytes(gzip.compress("\n".join(names).encode()))
    (workspace.path / "shoptrace.toml").write_text(settings_text(workspace.settings))

    result = invoke(f"sweep {feed} --no-lookups -w {workspace.path}")

    assert result.code == 0, result.err
    shops = stored(workspace)
    new = shops.keys() - {capture.url.split("/")[2] for capture in KNOWN}
    assert {name: shop_dossier(workspace, name).kept.reason for name in new} == {
        "twin.example": KeepReason.RESEMBLANCE,
        "shell.example": KeepReason.RESEMBLANCE,
        "lure.example": KeepReason.RESEMBLANCE,
        "hidden.example": KeepReason.RESEMBLANCE,
        "value.example": KeepReason.HARD_VALUE,
        "bags.example": KeepReason.BRAND,
        "door.example": KeepReason.DOORWAY,
    }
    assert {name for name in new if not shops[name].suspect} == {"door.example", "lure.example"}
    assert shops["twin.example"].program == shops["kit0.example"].program
    assert shops["value.example"].evidence_group == shops["id0.example"].evidence_group
    shown = " ".join(invoke(f"show value.example -w {workspace.path}").out.split())
    assert "from new.txt.gz" in shown
    assert f"hard values of {shops['id0.example'].program} ({ANALYTICS})" in shown
    hosts = asked(web)
    assert [hosts[name] for name in (*BLOGS, "dealer.example", "other-fake.example")] == [1] * 8
    assert not hosts["shop.velmora.example"] and not hosts["velmora.example"]


def test_a_copied_value_confirms_no_honest_site_and_a_cleared_one_is_never_kept(web, workspace):
    for name in ("victim.example", "shop.victim.example"):
        web.sites[name] = page(html_of(name, analytics=ANALYTICS, fake=False))
    assert shoptrace.sweep_feed(workspace, ["victim.example"]).kept
    shoptrace.decide(workspace, "fake", stored(workspace)["id0.example"].program)
    shops = stored(workspace)
    assert (shops["id0.example"].verdict, shops["victim.example"].verdict) == ("fake", "")
    rule(workspace, "legitimate", "victim.example")
    names = ["victim.example", "shop.victim.example"]
    assert not shoptrace.sweep_feed(workspace, names, again=True).kept


@pytest.mark.parametrize(("created", "is_asked"), [("2009-05-01", True), ("2026-12-01", False)])
def test_an_established_shop_that_was_kept_for_a_copied_value_is_a_question(
    tmp_path, created, is_asked
):
    fakes = [shop(f"fake{n}.example", analytics=ANALYTICS) for n in range(2)]
    record = whois_record("kept.example", created=created)
    kept = shop("kept.example", analytics=ANALYTICS, fake=False, whois=record)
    with searched(tmp_path / "swept", [*fakes, kept], Origin.SWEEP) as workspace:
        assert bool(shoptrace.shop(workspace, "kept.example").evidence_group) is not is_asked
        assert [one.shop for one in shoptrace.questions(workspace)] == ["kept.example"] * is_asked


def test_a_site_that_quotes_a_programs_contact_is_not_kept(web, workspace):
    email = "kim.lee88@gmail.com"
    add(workspace, [shop(f"mail{n}.example", email=email) for n in range(2)])
    warning = f"<title>Scam alerts</title><p>{f'Never send money to {email}, we were told. ' * 9}"
    web.sites["warning.example"] = page(warning)
    summary = shoptrace.sweep_feed(workspace, ["warning.example"])
    assert (summary.asked, summary.kept) == (1, ())


def test_fakes_are_kept_by_one_suspects_value_and_by_what_analysts_chose(web, workspace):
    lone_id, script = "G-9PL2WX7KQZ", '<script src="/plugins/quickpay/js/app.js"></script>'
    slogan = "<p>Every parcel leaves {} within {} hours, wrapped in violet paper.</p>"
    body = script + slogan.format("lone.example", 24)
    add(workspace, [shop("lone.example", analytics=lone_id, body=body)])
    shoptrace.watch(workspace, "violet paper")
    rule(workspace, "link", "quickpay")
    phone = Proposal(DecisionKind.RECORD, ("lone.example", "+44 20 7183 8750"), source="A call")
    decide(workspace, [phone])
    fakes = {
        "same-id.example": {"analytics": lone_id},
        "same-path.example": {"body": script},
        "same-words.example": {"body": slogan.format("same-words.example", 48)},
        "same-phone.example": {"phone": "+44 (0)20 7183 8750"},
    }
    web.sites |= {name: page(html_of(name, **fields)) for name, fields in fakes.items()}
    honest = html_of("honest.example", fake=False, analytics=lone_id, body=body)
    web.sites["honest.example"] = page(honest)

    kept = shoptrace.sweep_feed(workspace, [*web.sites]).kept

    assert {one.site: one.reason for one in kept} == dict.fromkeys(fakes, KeepReason.SHARED_VALUE)
    together = {"lone.example", *fakes} - {"same-words.example"}  # a watch links nobody
    assert together in programs_of(workspace)


def test_an_imported_shop_can_show_that_dead_names_are_dead(web, workspace):
    web.sites["id0.example"] = page(html_of("id0.example"))
    summary = sweep(workspace, ["gone.example", "lost.example"], source="feed")
    assert (summary.asked, summary.problems) == (2, ())


def test_empty_names_are_asked_again_on_a_slowing_schedule(web, workspace):
    change(workspace, "sweep", retry_days=(1, 4))
    web.sites["velmora-soon.example"] = web.sites["plain.example"] = page("This domain is for sale")
    names = ["velmora-soon.example", "plain.example", BLOGS[0]]

    def asked_after(days):
        with mock.patch.object(sweep_queue, "now", lambda: now() + timedelta(days=days)):
            shoptrace.sweep_feed(workspace, names)
        return set(asked(web))

    days = (0, 0, 0.5, 1.1, 4, 5.2, 20, 60)
    counts = [3, 2, 0, 1, 0, 1, 0, 3]
    assert list(map(asked_after, days)) == [set(names[:count]) for count in counts]


def test_a_night_sweeps_its_feeds_and_the_names_that_wait(web, workspace):
    change(workspace, "sweep", feeds=("feeds/*.txt", "missing.txt"))
    (workspace.path / "feeds").mkdir()
    (feed := workspace.path / "feeds" / "today.txt").write_text(f"late.example\n{BLOGS[0]}")
    web.sites["velmora.example"] = blog
    problems = shoptrace.run_night(workspace).problems
    assert any("missing.txt" in one for one in problems)
    assert "late.example" not in stored(workspace)
    feed.write_text(BLOGS[1])
    web.sites["late.example"] = page(html_of("late.example", "kit"))
    shoptrace.run_night(workspace)
    assert stored(workspace)["late.example"].program == stored(workspace)["kit0.example"].program


class AnySubdomain(dict):
    def get(self, host):
        return super().get(host) or super().get("*." + host.partition(".")[2])


def test_wildcard_subdomains_are_one_site_but_tenants_are_not(web, workspace):
    web.sites = AnySubdomain(
        {
            "*.wild.example": lambda request: page(html_of(request.host, "kit"))(request),
            "*.notes.example": page(html_of("notes.example", fake=False)),
            "*.door.example": lambda _: Reply.redirect("https://kit0.example/"),
            "a.host.example": page(html_of("a.host.example", analytics=ANALYTICS)),
            "b.host.example": page(html_of("b.host.example", "kit")),
        }
    )
    names = [f"x{n}.{domain}.example" for n in range(60) for domain in ("wild", "notes", "door")]
    summary = sweep(workspace, [*names, "a.host.example", "b.host.example"], source="log")
    kept = sorted(one.site.partition(".")[2] for one in summary.kept)
    assert kept == ["door.example", "host.example", "host.example", "wild.example"]
    assert len(asked(web)) < 30
    assert sweep(workspace, ["y.wild.example", "y.notes.example"], source="log").known == 2
    assert not sweep(workspace, ["y.wild.example"], source="log", again=True).kept


def test_the_browser_has_a_budget_and_promising_names_come_first(web, workspace):
    change(workspace, "sweep", browser_visits=1)
    shell = page("<div id=app></div><script src=/app.js></script>")
    web.sites |= dict.fromkeys(names := ["app.example", "velmora-app.example"], shell)
    first = sweep(workspace, names, source="feed")
    assert (first.rendered, first.waiting, first.problems) == (1, 1, ())
    assert {one.host for one in web.requests if one.path == "/app.js"} == {names[1]}
    assert stored(workspace).keys().isdisjoint(names)


@pytest.mark.parametrize("scheme", ["http", "socks5"])
def test_through_the_users_proxy(web, workspace, scheme):
    with WebServer(web.sites, without_tls=BLOGS[:3]) as far, upstream_proxy(far, scheme) as proxy:
        change(workspace, "network", proxy=proxy)
        summary = sweep(workspace, [*BLOGS, "dead.example", "printer.local"], source="feed")
    assert (summary.asked, summary.waiting, summary.problems) == (8, 2, ())
    assert {one.host: one.scheme for one in far.requests} == {
        name: "http" if name in BLOGS[:3] else "https" for name in BLOGS
    }
    assert not web.dns_queries


def test_no_private_address_is_reached(web, workspace):
    with private_host() as (port, heard):
        web.records["inside.example"] = {"A": [PRIVATE]}
        web.sites["bounce.example"] = lambda _: Reply.redirect(f"http://{PRIVATE}:{port}/")
        detours = web.network.connect_to | {port: f"{PRIVATE}:{port}"}
        change(workspace, "network", connect_to=detours)
        names = [f"http://inside.example:{port}/", "bounce.example", *BLOGS]
        assert sweep(workspace, names, source="feed").asked == len(names)
    assert not heard


@pytest.mark.parametrize("status", ["503 Unavailable", "403 Quota", "200 OK"])
def test_a_proxy_that_answers_for_all_sites_marks_none_as_seen(workspace, status):
    def answer(client):
        is_tunnel = client.recv(65536).startswith(b"CONNECT")
        head = "HTTP/1.1 " + ("403 No" if is_tunnel else status)
        client.sendall(f"{head}\r\n\r\n<p>{'Please log in to the network. ' * 9}</p>".encode())

    with serving(answer) as port:
        change(workspace, "network", proxy=f"http://127.0.0.1:{port}")
        summary = sweep(workspace, BLOGS, source="feed")
    assert (summary.asked, summary.left, remembered(workspace)) == (0, len(BLOGS), 0)
    assert "connection or proxy" in summary.problems[0]


def test_a_dead_proxy_or_resolver_is_an_error_and_loses_no_name(web, workspace):
    working = workspace.settings
    with closed_port() as port:
        change(workspace, "network", proxy=f"http://127.0.0.1:{port}")
        with pytest.raises(ShoptraceError, match="cannot be reached"):
            sweep(workspace, BLOGS, source="feed")
    with failing_name_server() as port:
        change(workspace, "network", proxy="", name_servers=[f"127.0.0.1:{port}"])
        with pytest.raises(ShoptraceError, match="DNS server"):
            sweep(workspace, BLOGS, source="feed")
    workspace.settings = working
    assert sweep(workspace, [], source="feed").asked == len(BLOGS)


def test_a_killed_sweep_goes_on_where_it_was(web, workspace, tmp_path):
    reached = threading.Event()
    web.sites["slow.example"] = lambda _: reached.set() or Reply(delay=FOREVER)
    change(workspace, "sweep", answer_seconds=600)
    (workspace.path / "shoptrace.toml").write_text(settings_text(workspace.settings))
    (feed := tmp_path / "feed.txt").write_text("\n".join(web.sites))
    command = [sys.executable, "-m", "shoptrace", "sweep", feed, "-w", workspace.path]
    with subprocess.Popen(command) as process:
        while process.poll() is None and not (reached.is_set() and remembered(workspace) == 6):
            threading.Event().wait(0.05)
        process.kill()
    assert process.returncode == -signal.SIGKILL
    web.sites["slow.example"] = blog
    asked(web)
    assert shoptrace.sweep_feed(workspace, feed).asked == 1
    assert asked(web) == {"slow.example": 1}


def test_a_sweep_that_was_stopped_in_its_visits_reports_and_finishes_them(web, workspace):
    web.sites["twin.example"] = page(html_of("twin.example", "kit"))
    with (
        mock.patch("shoptrace.night.sweeping.make_visits", side_effect=KeyboardInterrupt),
        pytest.raises(KeyboardInterrupt),
    ):
        shoptrace.sweep_feed(workspace, ["twin.example"])
    [kept] = shoptrace.sweep_feed(workspace, ["twin.example"]).kept
    assert stored(workspace)[kept.site].program == stored(workspace)["kit0.example"].program
    assert not nights.unvisited(workspace.db)
    assert not shoptrace.find(workspace, "twin").listings  # its home page is no product


def test_what_the_deadline_cuts_off_waits(workspace):
    summary = sweep(workspace, BLOGS, source="feed", deadline=now())
    assert (summary.left, remembered(workspace)) == (len(BLOGS), 0)
    assert "time ran out" in summary.problems[0]


def test_one_address_gets_few_requests_at_once_and_robots_are_obeyed_if_asked(web, workspace):
    change(workspace, "capture", visits_per_address=2, obey_robots_txt=True)
    inside, most = set(), []

    def slowly(request):
        if request.path == "/robots.txt":
            agent = {BLOGS[0]: "*", BLOGS[1]: "shoptrace"}.get(request.host, "Googlebot")
            return Reply(f"User-agent: {agent}\nDisallow: /")
        inside.add(request.host)
        threading.Event().wait(0.1)
        most.append(len(inside))
        inside.remove(request.host)
        return blog(request)

    web.sites |= dict.fromkeys(BLOGS, slowly)
    web.records |= {name: {"A": ["203.0.113.7"]} for name in BLOGS}
    sweep(workspace, BLOGS, source="feed")
    assert len(most) == len(BLOGS) - 2 and max(most) <= 2


class CrashingModel(Model):
    def assess(self, shop, *signals, **more):
        if shop == "crash.example":
            os.abort()
        return super().assess(shop, *signals, **more)


def test_a_page_that_crashes_its_process_costs_no_other_name(web, workspace, monkeypatch):
    def watchlist(values, marks, brands, model, *rest, **more):
        return Watchlist(values, marks, brands, CrashingModel(**vars(model)), *rest, **more)

    monkeypatch.setattr("shoptrace.night.screening.keeping.Watchlist", watchlist)
    web.sites["crash.example"] = page(html_of("crash.example", brand="Velmora", fake=False))
    summary = sweep(workspace, web.sites, source="feed")
    assert (summary.asked, summary.waiting, remembered(workspace)) == (7, 1, len(BLOGS))
    [problem] = summary.problems
    assert "crash.example" in problem and "its process crashed" in problem


def test_on_a_dask_cluster(web, workspace, tmp_path):
    web.sites["twin.example"] = page(html_of("twin.example", "kit"))
    with distributed.LocalCluster(
        n_workers=1,
        threads_per_worker=1,
        processes=False,
        protocol="tcp://",
        host="127.0.0.1",
        dashboard_address=None,
        local_directory=tmp_path,
    ) as cluster:
        summary = shoptrace.sweep_feed(workspace, [*web.sites], scheduler=cluster.scheduler_address)
    assert (summary.asked, [one.shop for one in summary.kept]) == (7, ["twin.example"])
    assert stored(workspace)["twin.example"].program


def test_an_empty_workspace_has_nothing_to_look_for(tmp_path):
    with (
        shoptrace.Workspace(tmp_path, create=True) as empty,
        pytest.raises(ShoptraceError, match="neither"),
    ):
        shoptrace.sweep_feed(empty, BLOGS)
