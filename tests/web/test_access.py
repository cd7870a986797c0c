import os
import ssl
import sys
import threading
from contextlib import closing, contextmanager

import httpx
import pytest

from shoptrace.basics.errors import ShoptraceError
from shoptrace.basics.hosts import is_loopback
from shoptrace.web import access
from shoptrace.web.server import Server, name_in_urls
from shoptrace.workspace.backup import back_up
from shoptrace.workspace.database import lock_in_place
from shoptrace.workspace.decisions import list_decisions
from shoptrace.workspace.restoring import restore
from tests.builders import filled, shop
from tests.commands import invoke

TOKEN = "a secret of some length"
FAKE = {"kind": "fake", "shop": "a1.example"}


def test_only_loopback_is_loopback():
    assert all(map(is_loopback, ["127.0.0.1", "::1", "LOCALHOST"]))
    assert not any(map(is_loopback, ["", "0.0.0.0", "::", "localhost.example", "192.0.2.1"]))


def test_other_hosts_are_refused(client):
    for host in ("other.example", "127.0.0.1.other.example", "localhost@other.example", ""):
        answer = client.get("/api/programs", headers={"Host": host})
        assert answer.status_code == 400 and "P-0001" not in answer.text
    for host in ("localhost:9", "[::1]:9", "mine.localhost:9"):
        assert client.get("/", headers={"Host": host}).is_success


def test_other_sites_can_change_nothing(client, workspace):
    for headers in (
        {"Origin": "https://other.example"},
        {"Origin": "null"},
        {"Origin": "http://127.0.0.1:1"},
        {"Sec-Fetch-Site": "same-site"},
    ):
        assert client.post("/decisions", data=FAKE, headers=headers).status_code == 403
    assert not list_decisions(workspace.db)


def test_every_answer_has_the_policy(client):
    for path in ("/", "/api/", "/nowhere", "/static/workbench.js"):
        headers = client.get(path).headers
        assert "default-src 'none'" in headers["content-security-policy"]
        assert headers["x-content-type-options"] == "nosniff"


def test_the_way_back_stays_on_this_site(client):
    for referer in (
        "https://other.example/",
        "http://localhost//other.example",
        "/\\other.example",
    ):
        answer = client.post("/author", data={"author": "Ana"}, headers={"Referer": referer})
        assert answer.headers["location"] in ("/?done=saved", "/other.example?done=saved")


def test_a_huge_request_is_refused(client):
    headers = {"Content-Type": "application/json"}
    assert (
        client.post("/api/decisions", content=b" " * 1_000_001, headers=headers).status_code == 413
    )


def test_a_token_is_asked_of_browsers_and_scripts(serve, workspace):
    client = serve(workspace.path, TOKEN)
    for path in ("/", "/api/programs", "/files/x", "/static/../programs"):
        assert client.get(path).status_code == 401
    assert client.post("/decisions", data=FAKE).status_code == 401
    assert client.get("/api/", headers={"Authorization": "Bearer guess"}).status_code == 401
    assert client.get("/api/", headers={"Authorization": f"Bearer {TOKEN}"}).is_success
    assert client.post("/login", data={"token": "güess"}).status_code == 401
    cookie = client.post("/login", data={"token": TOKEN}).headers["set-cookie"]
    assert "HttpOnly" in cookie and "SameSite=lax" in cookie and TOKEN not in cookie
    assert client.get("/").is_success


def test_loopback_needs_a_token_too_which_leaves_the_address(client):
    del client.headers["Authorization"]
    assert client.get("/api/programs").status_code == 401
    assert client.post("/decisions", data=FAKE).status_code == 401
    for token, status in (("güess", 401), (client.token, 200)):
        answer = client.get("/shops", params={"token": token, "state": "live"})
        assert answer.headers["location"] == "/shops?state=live"
        assert client.get("/shops").status_code == status


def test_a_cookie_is_no_token_and_ends_with_its_server(serve, workspace):
    first, second = serve(workspace.path, TOKEN), serve(workspace.path, TOKEN)
    [session] = first.post("/login", data={"token": TOKEN}).cookies.values()
    assert first.post("/login", data={"token": session}).status_code == 401
    second.cookies.set(f"shoptrace-session-{second.base_url.port}", session)
    assert second.get("/").status_code == 401
    assert first.get("/").is_success


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux tells who connects")
def test_a_cookie_works_only_for_the_user_who_signed_in(serve, workspace, monkeypatch):
    client = serve(workspace.path, TOKEN)
    client.post("/login", data={"token": TOKEN})
    assert client.get("/api/").is_success
    assert client.get("/api/", headers={"X-Forwarded-For": "127.0.0.1"}).status_code == 401
    for user, status in ((os.geteuid(), 200), (os.geteuid() + 1, 401)):
        monkeypatch.setattr(access, "local_user", lambda _, user=user: user)
        assert client.get("/api/").status_code == status


def test_signing_in_leads_to_the_page_that_was_asked_for(serve, workspace):
    client = serve(workspace.path, TOKEN)
    field = 'name="then" value="/shops?state=down"'
    assert field in client.get("/shops?state=down").text
    assert field in client.post("/login", data={"then": "/shops?state=down"}).text
    for then, place in (
        ("/shops?state=down", "/shops?state=down"),
        ("//evil.example", "/evil.example"),
        ("/\\evil.example", "/evil.example"),
        ("/\t/evil.example", "/%09/evil.example"),
        ("https://evil.example", "/https://evil.example"),
    ):
        answer = client.post("/login", data={"token": TOKEN, "then": then})
        assert answer.headers["location"] == place


def test_it_refuses_to_start_unsafely_or_in_vain(workspace, client, tmp_path):
    for folder, host, port, token, cause in (
        (workspace.path, "0.0.0.0", 0, "", "needs a token"),
        (workspace.path, "127.0.0.1", 0, "short", "too easy"),
        (workspace.path, "127.0.0.1", client.base_url.port, "", "another --port"),
        (tmp_path / "none", "127.0.0.1", 0, "", "no workspace"),
    ):
        with pytest.raises(ShoptraceError, match=cause):
            Server(folder, host, port, token)


@contextmanager
def running(server):
    thread = threading.Thread(target=server.run)
    thread.start()
    try:
        yield server
    finally:
        server.stop()
        thread.join()


def test_beyond_loopback_it_speaks_only_https(workspace, monkeypatch):
    monkeypatch.setattr("shoptrace.web.server.is_loopback", lambda _: False)
    token, fingerprints = "a" * 16, set()
    for _ in range(2):
        with running(Server(workspace.path, "127.0.0.1", 0, token)) as server:
            trust = ssl.create_default_context(cafile=workspace.path / "workbench.crt")
            with httpx.Client(verify=trust, trust_env=False, timeout=60) as client:
                assert "Secure" in client.get(f"{server.url}?token={token}").headers["set-cookie"]
                with pytest.raises(httpx.TransportError):
                    client.get(server.url.replace("https", "http"))
            fingerprints.add(server.fingerprint)
    assert len(fingerprints) == 1
    assert not (workspace.path / "workbench.key").stat().st_mode & 0o077
    (workspace.path / "workbench.key").write_text("lost")
    with pytest.raises(ShoptraceError, match="not a certificate and its key"):
        Server(workspace.path, "127.0.0.1", 0, token)


def test_the_printed_address_is_one_that_a_browser_can_open(monkeypatch):
    monkeypatch.setattr("socket.gethostname", lambda: "desk")
    names = map(name_in_urls, ["0.0.0.0", "::", "::1", "192.0.2.1"])
    assert [*names] == ["desk", "desk", "[::1]", "192.0.2.1"]


def test_restore_and_serve_keep_each_other_out(tmp_path):
    folder, backup = tmp_path / "served", tmp_path / "backup"
    with filled(folder, [shop("a.example")]) as opened:
        back_up(opened, backup)
        with pytest.raises(ShoptraceError, match="Stop it first"):
            restore(backup, folder)
    with running(Server(folder, "127.0.0.1", 0)) as server:
        httpx.get(server.url, trust_env=False, timeout=60)
        with pytest.raises(ShoptraceError, match="Stop it first"):
            restore(backup, folder)
    assert restore(backup, folder).set_aside
    with closing(lock_in_place(folder, to_replace=True)):
        assert "restore` is running" in invoke(f"status -w {folder}").err
