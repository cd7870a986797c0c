"""Nights behind a proxy on loopback, which plays the sites too."""

import time
from functools import partial
from urllib.parse import urlsplit

import pytest

import shoptrace
from shoptrace.basics.errors import ShoptraceError
from shoptrace.matching import match
from shoptrace.night import workers
from shoptrace.night.batch import BatchJob
from shoptrace.night.proxy_check import without_proxy_answers
from shoptrace.records import PageKind, Target, Visit
from shoptrace.workspace import nights, sql
from tests.builders import AT, shop
from tests.crawler.mocks import serving

HOSTS = [f"shop{number}.example" for number in range(5)]
URLS = [f"http://{host}/" for host in HOSTS]
NO_HOST = 502, "Bad gateway"
NOTICE = "<title>Notice</title><p>{url} " + "is not open. Write to help@desk.example. " * 9


class Proxy:
    """After `quota` sites it answers `outage` to everything."""

    def __init__(self):
        self.sites = {host: shop(host, "kit").pages[PageKind.HOME].html.decode() for host in HOSTS}
        self.outage, self.quota, self.seen = None, 0, set()
        self.unknown, self.seconds_for_unknown = [], 0

    def __call__(self, connection):
        if not (head := connection.recv(65536)):
            return
        method, url = head.decode().split()[:2]
        parts = urlsplit(url)
        self.seen |= {parts.hostname} & set(HOSTS)
        if self.outage and (not self.quota or len(self.seen) > self.quota):
            status, body = self.outage
        elif method == "CONNECT" or parts.hostname not in self.sites:
            status, body = NO_HOST
            self.unknown.append(url)
            time.sleep(self.seconds_for_unknown)
        else:
            status, body = (200, self.sites[parts.hostname]) if parts.path == "/" else (404, "No")
        body = body.replace("{url}", url).encode()
        head = f"HTTP/1.1 {status} X\r\nContent-Type: text/html\r\nContent-Length: {len(body)}"
        connection.sendall(f"{head}\r\nConnection: close\r\n\r\n".encode() + body)


@pytest.fixture
def proxy(tmp_path):
    proxy = Proxy()
    with serving(proxy) as port:
        (tmp_path / "shoptrace.toml").write_text(
            f'[network]\nproxy = "http://127.0.0.1:{port}"\n[lookups]\nenabled = false\n'
            "[capture]\nshops_at_once = 1\nprocesses = 1\nsecond_visits = false\n"
            "add_to_cart = false\n"
        )
        yield proxy


@pytest.fixture
def workspace(tmp_path, proxy):
    with shoptrace.Workspace(tmp_path, create=True) as workspace:
        yield workspace


def states(workspace):
    return dict(sql.execute(workspace.db, "SELECT name, state FROM shops").fetchall())


@pytest.mark.parametrize(
    ("outage", "quota"),
    [
        (NO_HOST, 0),
        (NO_HOST, 3),
        ((503, "Busy"), 3),
        ((429, "Slow"), 0),
        ((402, "Pay"), 0),
        ((200, NOTICE), 2),
    ],
    ids=lambda value: str(value)[:4],
)
def test_the_proxys_answers_are_never_stored_and_the_visits_stay_open(
    workspace, proxy, outage, quota
):
    proxy.outage, proxy.quota = outage, quota
    [problem] = shoptrace.run_night(workspace, urls=URLS).problems
    assert "on our side" in problem and "proxy" in problem
    stored = states(workspace)
    assert set(stored.values()) <= {"live"} and set(stored) <= set(HOSTS[:quota])
    assert quota == 0 or HOSTS[0] in stored
    open_visits = {one.target.url for one in nights.unvisited(workspace.db)}
    assert open_visits == {f"http://{host}/" for host in HOSTS if host not in stored}


def test_a_refused_tunnel_is_ours_and_the_next_night_makes_the_visit(workspace, proxy):
    proxy.outage = 402, "Pay"
    assert "402" in shoptrace.run_night(workspace, urls=HOSTS[:1]).problems[0]
    with pytest.raises(ShoptraceError, match="on our side"):
        match(workspace, f"https://{HOSTS[1]}/")
    proxy.outage = None
    assert not shoptrace.run_night(workspace).problems
    assert states(workspace) == {HOSTS[0]: "live"}


def test_dead_shops_and_shops_that_show_one_storefront_are_believed(workspace, proxy):
    proxy.sites = dict.fromkeys(HOSTS[:2], proxy.sites[HOSTS[0]])
    assert not shoptrace.run_night(workspace, urls=URLS).problems
    assert list(states(workspace).values()) == ["live"] * 2 + ["down"] * 3


def test_a_filter_for_some_sites_only_is_not_taken_for_them(workspace, proxy):
    proxy.sites |= dict.fromkeys(HOSTS[:2], NOTICE)
    proxy.sites[HOSTS[2]] = "<title>Holidays</title>" + "<p>We are back in May, with new bags." * 9
    [problem] = shoptrace.run_night(workspace, urls=URLS[:4]).problems
    assert problem.startswith("2 visits failed on our side") and "filter" in problem
    assert states(workspace) == dict.fromkeys(HOSTS[2:4], "live")


def test_a_proxy_that_is_slow_to_fail_is_asked_once_for_many_captures(workspace, proxy):
    proxy.seconds_for_unknown = 0.5
    results = [(Visit(Target(host), AT, shop(host)), None) for host in HOSTS * 4]
    assert list(without_proxy_answers(results, BatchJob(workspace.settings))) == results
    assert len(proxy.unknown) == 3  # at the start, after the first capture and after the last


def test_a_takedown_is_reported_on_the_second_night(workspace, proxy):
    shoptrace.run_night(workspace, urls=URLS)
    del proxy.sites[HOSTS[3]], proxy.sites[HOSTS[4]]
    summaries = [shoptrace.run_night(workspace, urls=URLS) for _ in range(2)]
    assert [(one.problems, one.changes) for one in summaries] == [((), {}), ((), {"down": 2})]


def test_a_night_keeps_a_capture_that_it_failed_to_read(workspace, proxy, monkeypatch):
    proxy.sites[HOSTS[0]] = '<!DOCTYPE html SYSTEM "HTML">' + proxy.sites[HOSTS[0]]
    assert not shoptrace.run_night(workspace, urls=URLS[:1]).problems
    proxy.sites[HOSTS[0]] = proxy.sites[HOSTS[0]].replace("<title>", "<title>New ")
    with monkeypatch.context() as patch:
        patch.setattr(workers, "BatchJob", partial(BatchJob, extract=fail_at_pages))
        problems = shoptrace.run_night(workspace, urls=URLS[:2]).problems
    assert ["shoptrace failed to read it: KeyError" in one for one in problems] == [True, True]
    assert states(workspace) == {HOSTS[0]: "live", HOSTS[1]: "unread"}
    assert shoptrace.run_night(workspace).unchanged == 0
    assert states(workspace) == dict.fromkeys(HOSTS[:2], "live")


def fail_at_pages(capture):
    if capture.pages:
        raise KeyError("a bug")
