"""What comes of opening one URL."""

import re
import secrets
from collections.abc import Callable
from dataclasses import dataclass
from urllib.parse import urlsplit

from shoptrace.pages.parsed import ParsedPage
from shoptrace.records import Hop, HopCause, Page, Target

MEGABYTE = 1 << 20

Pictures = bool | Callable[[ParsedPage], bool]  # whether to take any, or of which pages


@dataclass(frozen=True, slots=True)
class Redirect:
    url: str
    cause: HopCause


@dataclass(frozen=True, slots=True)
class PageLoad:
    """A page and the way to it, or why there is none."""

    url: str  # where the way ended
    hops: tuple[Hop, ...] = ()
    parsed: ParsedPage | None = None
    redirect: Redirect | None = None  # where the page asks to go next
    failure: str = ""
    answered: bool = True  # False if the failure lies with the host, not with the page
    is_download: bool = False
    screenshot: bytes | None = None
    header_strip: bytes | None = None
    resources: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()

    @property
    def page(self) -> Page | None:
        return self.parsed.page if self.parsed else None

    @property
    def needs_browser(self) -> bool:
        """Is there a hop on the way that a plain request would not follow?"""
        return any(hop.cause != HopCause.HTTP for hop in self.hops)


def cookies_set_by(page: Page) -> dict[str, str]:
    lines = (value for name, value in page.headers if name.lower() == "set-cookie")
    pairs = (line.partition(";")[0].partition("=") for line in lines)
    return {name.strip(): value.strip() for name, _, value in pairs}


def authority(host: str, port: int | None) -> str:
    """As a URL or a `Host` header spells them."""
    return (f"[{host}]" if ":" in host else host) + (f":{port}" if port else "")


def host_and_port(url: str) -> tuple[str, int]:
    parts = urlsplit(url)
    return parts.hostname or "", parts.port or (443 if parts.scheme == "https" else 80)


def url_of_no_host() -> str:
    """A proxy's answer for it is the proxy's own (RFC 2606)."""
    return f"http://{secrets.token_hex(8)}.example/"


def start_urls(target: Target, first_scheme: str = "https") -> list[str]:
    """A bare domain is tried by HTTPS, then HTTP."""
    url = target.url.strip()
    if re.match(r"[A-Za-z][\w+.-]*://", url):
        return [url]
    return [f"{scheme}://{url}" for scheme in dict.fromkeys([first_scheme, "http"])]
