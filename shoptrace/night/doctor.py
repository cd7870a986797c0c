"""Checks that this machine and a workspace are fit for a night."""

import asyncio
import os
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from enum import StrEnum
from importlib.util import find_spec
from pathlib import Path

from playwright.async_api import async_playwright

from shoptrace.basics.errors import MissingExtraError, ShoptraceError
from shoptrace.crawler.browser.chromium import Chromium, NoSandboxError
from shoptrace.crawler.browser.locating import browser_name, ensure_browser, is_root
from shoptrace.crawler.browser.sandbox import is_test_web
from shoptrace.crawler.proxy.egress import EgressProxy
from shoptrace.discovery import describe_engines
from shoptrace.night.webhook import chat_service
from shoptrace.settings import Settings
from shoptrace.settings.file import read_settings
from shoptrace.settings.night import webhook_url
from shoptrace.workspace.brands import read_own_brands
from shoptrace.workspace.database import DatabaseError
from shoptrace.workspace.folder import DATABASE_FILE, SETTINGS_FILE, Workspace, holds_work

_EXTRAS = {
    "dask": ("distributed", "--scheduler"),
    "ocr": ("rapidocr", "reading contacts in pictures"),
    "plots": ("matplotlib", "plotting"),
}


class Health(StrEnum):
    OK = "ok"
    NOTE = "note"
    FAULT = "FAULT"


@dataclass(frozen=True, slots=True)
class Finding:
    check: str
    health: Health
    text: str


Check = Callable[[Path, Settings], Iterator[tuple[Health, str]]]


def install_browser(folder: Path) -> str:
    return ensure_browser(read_settings(folder / SETTINGS_FILE).capture)


def examine(folder: Path) -> list[Finding]:
    try:
        settings = read_settings(folder / SETTINGS_FILE)
        findings = [Finding("settings", Health.OK, "valid")]
    except ShoptraceError as error:
        settings, findings = Settings(), [Finding("settings", Health.FAULT, str(error))]
    checks: tuple[Check, ...] = (_workspace, _brands, _search, _webhook, _browser, _extras)
    for check in checks:
        name = check.__name__.lstrip("_")
        try:
            findings.extend(Finding(name, *found) for found in check(folder, settings))
        except (ShoptraceError, OSError, DatabaseError) as error:
            findings.append(Finding(name, Health.FAULT, str(error)))
    return findings


def _workspace(folder: Path, settings: Settings) -> Iterator[tuple[Health, str]]:
    if not (folder.is_file() or holds_work(folder)):
        yield Health.NOTE, f"none at {folder} yet; `shoptrace init` makes one"
        return
    if (folder / DATABASE_FILE).exists() and not os.access(folder / DATABASE_FILE, os.W_OK):
        raise ShoptraceError(f"this user cannot write to {folder / DATABASE_FILE}")
    with Workspace(folder) as workspace:
        workspace.settings = settings
        workspace.check_free_disk()
        if damage := workspace.db.damage():
            raise ShoptraceError(
                f"the database is damaged ({damage}); see `shoptrace restore --help`"
            )
    yield Health.OK, f"{folder} opens, and its disk has room"


def _brands(folder: Path, _: Settings) -> Iterator[tuple[Health, str]]:
    if not (brands := read_own_brands(folder)):
        yield Health.NOTE, "the workspace lists none, so `run` needs --brands or --urls"
    elif bare := [brand.name for brand in brands if not brand.official_sites]:
        yield Health.NOTE, f"{len(bare)} of {len(brands)} have no official site, such as {bare[0]}"
    else:
        yield Health.OK, f"{len(brands)}, each with an official site"


def _search(_: Path, settings: Settings) -> Iterator[tuple[Health, str]]:
    for engine in describe_engines(settings.search):
        yield Health.OK if engine.ready else Health.FAULT, f"{engine.name}: {engine.detail}"


def _webhook(_: Path, settings: Settings) -> Iterator[tuple[Health, str]]:
    if not (url := webhook_url(settings.night)):
        return
    if service := chat_service(url):
        yield Health.OK, f"{service.service_name} gets each night's summary as a message"
    elif url.lower().startswith(("http://", "https://")):
        yield Health.OK, "it gets each night's summary as JSON"
    else:
        yield Health.FAULT, "it is neither a web address nor a URL that Apprise knows"


def _browser(_: Path, settings: Settings) -> Iterator[tuple[Health, str]]:
    try:
        version = asyncio.run(_start_browser(settings))
    except NoSandboxError as error:  # root may only be installing it for another user
        yield Health.NOTE if is_root() else Health.FAULT, str(error)
        return
    yield Health.OK, f"{browser_name(settings.capture)} starts: Chromium {version}"
    if not settings.capture.sandbox:
        yield Health.NOTE, "its sandbox is turned off under [capture]"
    elif not is_test_web(settings.network):  # a test web may go without
        yield Health.OK, "its sandbox is on"


async def _start_browser(settings: Settings) -> str:
    with EgressProxy(settings.network) as proxy:
        async with async_playwright() as playwright:
            own_pages = is_test_web(settings.network)
            chromium = Chromium(playwright, settings.capture, proxy.url, own_pages=own_pages)
            return (await chromium.running()).version


def _extras(_: Path, __: Settings) -> Iterator[tuple[Health, str]]:
    for extra, (module, purpose) in _EXTRAS.items():
        if find_spec(module):
            yield Health.OK, f"{extra} is installed"
        else:
            yield Health.NOTE, str(MissingExtraError(purpose, extra))
