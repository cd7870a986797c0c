"""A tab draws nothing until a picture is taken. Neither the page nor the picture may show it."""

import asyncio

import cv2
import numpy as np
import pytest
from playwright.async_api import async_playwright

from shoptrace.crawler.browser.chromium import Chromium
from shoptrace.crawler.browser.window import Window
from shoptrace.crawler.proxy.egress import EgressProxy
from shoptrace.demo.server import Reply, WebServer
from shoptrace.records import Persona
from shoptrace.settings.capture import CaptureSettings
from tests.crawler.test_visitor import picture

WINDOWS = {Persona.SEARCHER: (1280, 800), Persona.PHONE: (412, 915)}
RED = cv2.imencode(".jpg", np.full((4000, 4000, 3), (0, 0, 255), np.uint8))[1].tobytes()
TELL = "[innerWidth, innerHeight, visualViewport.width, visualViewport.height, scrollX].join()"


def site(request):
    if "photo" in request.path:
        return Reply(RED, content_type="image/jpeg")
    return Reply(
        "<!doctype html><meta name=viewport content='width=device-width'><body style=margin:0>"
        f"<img src={request.path}/photo decoding=async loading=lazy style='display:block;"
        f"width:100%;height:{request.path[1:]}px'><p hidden>{'Some words. ' * 30}"
        f"<script>onload = () => document.title = {TELL}</script>"
    )


async def look(proxy_url, persona):
    async with async_playwright() as playwright:
        chromium = Chromium(playwright, CaptureSettings(page_seconds=60), proxy_url, own_pages=True)
        await chromium.running()
        window = Window(chromium, persona)
        first = await window.load(
            "https://a.example/1000", "", seconds=120, pictures=True, follow=True
        )
        whole = {}
        async with window.tab() as tab:
            for rows in (600, 2000):
                await tab.load(f"https://a.example/{rows}", "", seconds=120, pictures=False)
                whole[rows] = await tab.tools.screenshot(full_page=True)
        return first, whole


@pytest.fixture(scope="module", params=WINDOWS)
def seen(request):
    with WebServer({"a.example": site}) as web, EgressProxy(web.network) as proxy:
        return WINDOWS[request.param], *asyncio.run(look(proxy.url, request.param))


def is_red(pixels):
    return np.abs(pixels.astype(int) - (0, 0, 255)).max() < 10


def test_the_page_finds_an_ordinary_window(seen):
    (width, height), first, _ = seen
    assert first.parsed.title == f"{width},{height},{width},{height},0"


def test_a_large_photo_is_in_the_first_pictures(seen):
    (width, height), first, _ = seen
    assert picture(first.screenshot).shape == (height, width, 3)
    assert is_red(picture(first.screenshot)) and is_red(picture(first.header_strip))


@pytest.mark.parametrize("rows", [600, 2000])
def test_a_page_is_pictured_whole_whether_or_not_it_fits_the_window(seen, rows):
    (width, height), _, whole = seen
    assert picture(whole[rows]).shape == (max(rows, height), width, 3)
    assert is_red(picture(whole[rows])[: rows - 16])
