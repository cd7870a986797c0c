import asyncio

import pytest
from playwright.async_api import async_playwright

from shoptrace.basics.errors import ShoptraceError
from shoptrace.crawler.browser import locating
from shoptrace.crawler.browser.chromium import Chromium
from shoptrace.crawler.browser.locating import ensure_browser, find_browser
from shoptrace.settings.capture import CaptureSettings


@pytest.fixture(autouse=True)
def bare_machine(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setenv("PLAYWRIGHT_BROWSERS_PATH", str(tmp_path))


def program(path, script=""):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"#!/bin/sh\n{script}\n")
    path.chmod(0o755)
    return path


def test_the_order_of_preference(tmp_path):
    assert find_browser(CaptureSettings()) is None
    for name in ("chromium", "chromium-headless-shell"):
        assert program(tmp_path / name) == find_browser(CaptureSettings())
    own = program(tmp_path / "own" / "browser")
    assert find_browser(CaptureSettings(browser=str(own))) == own
    with pytest.raises(ShoptraceError, match="names no program: nowhere"):
        find_browser(CaptureSettings(browser="nowhere"))


def test_starting_without_a_browser_says_what_to_run():
    async def start():
        async with async_playwright() as playwright:
            await Chromium(playwright, CaptureSettings(), "http://x.test", own_pages=True).running()

    with pytest.raises(ShoptraceError, match="playwright install chromium-headless-shell"):
        asyncio.run(start())


def test_playwright_installs_only_where_there_is_no_browser(tmp_path, monkeypatch):
    installer = program(tmp_path / "installer")
    monkeypatch.setattr(locating, "_INSTALL", (str(installer),))
    assert ensure_browser(CaptureSettings()) == "Playwright's Chromium"
    program(installer, "exit 1")
    with pytest.raises(ShoptraceError, match="No Chromium was found"):
        ensure_browser(CaptureSettings())
    assert str(program(tmp_path / "chromium")) == ensure_browser(CaptureSettings())
