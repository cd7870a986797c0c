import asyncio
import os
import signal
import subprocess
from pathlib import Path

import psutil
import pytest
from playwright.async_api import TimeoutError as PlaywrightTimeoutError
from playwright.async_api import async_playwright

from shoptrace.basics.errors import ShoptraceError
from shoptrace.crawler.browser import sandbox
from shoptrace.crawler.browser.chromium import Chromium
from shoptrace.crawler.browser.locating import find_browser, is_root
from shoptrace.demo.server import WebServer
from shoptrace.night.doctor import Health, examine
from shoptrace.night.workers import visit_all
from shoptrace.records import State, Target
from shoptrace.settings import Settings
from shoptrace.settings.capture import CaptureSettings
from shoptrace.settings.network import NetworkSettings
from tests import hostile
from tests.crawler.mocks import upstream_proxy

REGISTRABLE = "bags-for-a-test.com"  # only the test web is ever asked for it


@pytest.fixture
def browser(tmp_path):
    """Chromium, as it behaves where it may not make a sandbox."""
    path, real = tmp_path / "browser", find_browser(CaptureSettings())
    if not real:
        pytest.skip("it needs a Chromium on PATH")
    path.write_text(f'#!/bin/sh\ncase "$*" in *--no-sandbox*) exec {real} "$@";; esac\nexit 1\n')
    path.chmod(0o755)
    return str(path)


def states(host, network, **capture):
    settings = Settings(network=network, capture=CaptureSettings(**capture))
    return [features.state for _, features in visit_all([Target(host)], settings)]


@pytest.fixture
def with_sandbox():
    as_nobody = {"user": 65534} if is_root() else {}
    if subprocess.run(["unshare", "--user", "true"], check=False, **as_nobody).returncode:
        pytest.skip("this machine allows no sandbox")
    if is_root() and not find_browser(CaptureSettings()):
        pytest.skip("it needs a Chromium on PATH")


def test_pages_are_sandboxed_and_never_roots(with_sandbox, monkeypatch, tmp_path):
    monkeypatch.setenv("TMPDIR", str(tmp_path))  # which is closed to other users

    async def renderers():
        async with async_playwright() as playwright:
            chromium = Chromium(playwright, CaptureSettings(), "http://x.test", own_pages=False)
            running = await chromium.running()
            await running.new_page()
            session = await running.new_browser_cdp_session()
            found = (await session.send("SystemInfo.getProcessInfo"))["processInfo"]
            await session.detach()
            processes = [psutil.Process(one["id"]) for one in found]
            assert all(one.uids().real and one.uids().effective for one in processes)
            return [" ".join(one.cmdline()) for one in processes]

    lines = asyncio.run(renderers())
    assert len(lines) > 1 and not any("--no-sandbox" in line for line in lines)


def test_one_failed_start_is_not_taken_for_a_missing_sandbox(with_sandbox, monkeypatch):
    start, tries = Chromium._start, []

    async def slow_at_first(self, path, *, sandbox):
        tries.append(sandbox)
        if len(tries) == 1:
            raise PlaywrightTimeoutError("Timeout 180000ms exceeded.")
        return await start(self, path, sandbox=sandbox)

    async def run():
        async with async_playwright() as playwright:
            chromium = Chromium(playwright, CaptureSettings(), "http://x.test", own_pages=False)
            return (await chromium.running()).is_connected()

    monkeypatch.setattr(Chromium, "_start", slow_at_first)
    assert asyncio.run(run()) and tries[-1]


@pytest.mark.skipif(not is_root(), reason="only root's browser gets a folder from us")
def test_no_folder_of_a_stopped_or_killed_browser_stays():
    def start():
        command = [sandbox.AS_NOBODY, "-c", 'echo "$HOME"; exec sleep 600']
        env = {**os.environ, "SHOPTRACE_BROWSER": "sh"}
        process = subprocess.Popen(command, env=env, stdout=subprocess.PIPE, process_group=0)
        return process, Path(process.stdout.readline().decode().strip())

    def end(process, how):
        os.killpg(process.pid, how)
        process.communicate()

    (killed, left), (running, in_use) = start(), start()
    end(killed, signal.SIGKILL)
    later, home = start()
    found = left.exists(), in_use.exists()
    end(running, signal.SIGTERM)
    end(later, signal.SIGHUP)
    assert found == (False, True)
    assert not in_use.exists() and not home.exists()


def test_without_a_sandbox_only_the_users_own_pages_are_opened(browser):
    sites = dict.fromkeys([REGISTRABLE, "bags.example"], hostile.shop())
    with WebServer(sites) as web, upstream_proxy(web) as url:
        proxied = NetworkSettings(proxy=url)
        with pytest.raises(ShoptraceError, match="cannot start its sandbox"):
            states(REGISTRABLE, proxied, browser=browser)
        assert not web.requests
        assert states(REGISTRABLE, proxied, browser=browser, sandbox=False) == [State.LIVE]
        assert states(REGISTRABLE, web.network, browser=browser) == [State.LIVE]
        assert states("bags.example", proxied, browser=browser) == [State.LIVE]


@pytest.mark.parametrize(
    ("network", "expected"),
    [
        ({}, False),
        ({"connect_to": {443: "127.0.0.1:8443"}}, True),
        ({"connect_to": {443: "127.0.0.1:8443", 80: "203.0.113.9"}}, False),
        ({"connect_to": {443: "127.0.0.1:8443"}, "proxy": "http://127.0.0.1:8080"}, False),
    ],
)
def test_what_counts_as_a_test_web(network, expected):
    assert sandbox.is_test_web(NetworkSettings(**network)) is expected


@pytest.mark.parametrize("restricted", [False, True])
def test_doctor_names_apparmor_where_it_is_the_cause(browser, tmp_path, monkeypatch, restricted):
    (tmp_path / "shoptrace.toml").write_text(f"[capture]\nbrowser = '{browser}'\n")
    monkeypatch.setattr(sandbox, "APPARMOR_SWITCH", tmp_path / "switch")
    (tmp_path / "switch").write_text(f"{restricted:d}\n")
    [found] = [one for one in examine(tmp_path) if one.check == "browser"]
    assert found.health is (Health.NOTE if is_root() else Health.FAULT)
    assert "cannot start its sandbox" in found.text
    assert ("AppArmor" in found.text) == (f'"{browser}" flags=' in found.text) == restricted
