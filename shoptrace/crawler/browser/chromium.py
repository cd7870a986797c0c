"""The browser of a batch."""

import asyncio
import os
import sys
from contextlib import suppress
from pathlib import Path

from playwright.async_api import Browser, Playwright
from playwright.async_api import Error as PlaywrightError

from shoptrace.basics.errors import ShoptraceError
from shoptrace.crawler.browser.locating import NoBrowserError, browser_name, find_browser, is_root
from shoptrace.crawler.browser.sandbox import AS_NOBODY, sandbox_advice
from shoptrace.settings.capture import CaptureSettings

_IS_LINUX = sys.platform == "linux"
_SWITCHES = (
    # Every connection goes through the egress proxy, even one to this machine.
    "--proxy-bypass-list=<-loopback>",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    "--disable-quic",
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--block-new-web-contents",
    "--js-flags=--max-old-space-size=512",
    "--disable-blink-features=AutomationControlled",
    "--autoplay-policy=user-gesture-required",
    "--disable-gpu",
    # A context holds one visit and no secret. In one process, one session sees all of its frames.
    "--disable-site-isolation-trials",
    "--ignore-certificate-errors",  # unlike Playwright's option, without connecting twice
    # These replace Playwright's lists. On Linux the network service has no sandbox to lose.
    "--enable-features=CDPScreenshotNewSurface" + ",NetworkServiceInProcess2" * _IS_LINUX,
    # A spare renderer is wasted: each visit has its own context.
    "--disable-features=SpareRendererForSitePerProcess,RenderDocument,PaintHolding,HttpsUpgrades,"
    "HttpsFirstBalancedModeAutoEnable,MediaRouter,NetworkTimeServiceQuerying,OptimizationHints,"
    "IsolateSandboxedIframes",
)
_BYTES_PER_PIXEL = 4


class BrowserCrashError(Exception):
    """The whole browser went down, perhaps through another visit's page."""


class NoSandboxError(ShoptraceError):
    """The browser starts, but not in its sandbox."""


class Chromium:
    """Started again whenever it is found dead.

    It has its sandbox wherever one can be had. Elsewhere it starts only for the user's `own_pages`.
    """

    def __init__(
        self, playwright: Playwright, settings: CaptureSettings, proxy_url: str, *, own_pages: bool
    ) -> None:
        self.settings = settings
        self._own_pages = own_pages
        self.version = ""
        self._playwright = playwright
        self._proxy_url = proxy_url
        self._browser: Browser | None = None
        self._starting = asyncio.Lock()

    async def running(self) -> Browser:
        async with self._starting:
            if self._browser is None or not self._browser.is_connected():
                self._browser = await self._launch()
                self.version = self._browser.version
            return self._browser

    async def _launch(self) -> Browser:
        path = find_browser(self.settings)
        if browser := await self._sandboxed(path):
            return browser
        name = browser_name(self.settings)
        try:
            browser = await self._start(path, sandbox=False)
        except PlaywrightError as error:
            if not path and "Executable doesn't exist" in error.message:
                raise NoBrowserError from None
            raise ShoptraceError(f"{name} does not start: {error.message[-600:]}") from None
        if self._own_pages or not self.settings.sandbox:
            return browser
        await browser.close()
        if browser := await self._sandboxed(path):  # the machine may only have been too busy
            return browser
        raise NoSandboxError(
            f"{name} cannot start its sandbox, so no shop is opened. {sandbox_advice(path)}"
        )

    async def _sandboxed(self, path: Path | None) -> Browser | None:
        # Playwright's own browser lies in root's home, where no other user can start it.
        if self.settings.sandbox and (path or not is_root()):
            with suppress(PlaywrightError):
                return await self._start(path, sandbox=True)
        return None

    async def _start(self, path: Path | None, *, sandbox: bool) -> Browser:
        as_nobody = sandbox and is_root()
        image_megabytes = self.settings.max_image_megapixels * _BYTES_PER_PIXEL
        return await self._playwright.chromium.launch(
            executable_path=AS_NOBODY if as_nobody else path,
            env={**os.environ, "SHOPTRACE_BROWSER": str(path)} if as_nobody else None,
            chromium_sandbox=sandbox,
            args=[
                f"--proxy-server={self._proxy_url}",
                f"--max-decoded-image-size-mb={image_megabytes}",
                f"--lang={self.settings.locale}",
                *_SWITCHES,
            ],
        )
