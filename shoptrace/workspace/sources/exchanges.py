"""What every archive format comes down to: a URL, and what was got from it."""

from dataclasses import dataclass
from datetime import datetime
from enum import Enum, auto
from pathlib import Path
from typing import TYPE_CHECKING

from shoptrace.basics.clock import past_time
from shoptrace.basics.errors import InputError
from shoptrace.records import Headers, Page

if TYPE_CHECKING:
    from shoptrace.pages.parsed import ParsedPage

LARGEST_RATIO = 100  # of an archive's unpacked size to its size on disk
FREE_BYTES = 100_000_000  # unpacked, whatever the ratio
LEAST_RECORD = 1_000  # bytes that a record counts for besides its own: each costs memory and time
_HTML = ("text/html", "application/xhtml+xml")
_MARKUP = (b"<!doctype html", b"<html")


class ExchangeRole(Enum):
    UNKNOWN = auto()
    PAGE = auto()  # it filled the browser's window
    PART = auto()  # a frame or a resource of some page
    SCREENSHOT = auto()  # of the page at its URL
    LISTED = auto()  # no response: the archive's own word that this URL was visited


@dataclass(frozen=True, slots=True)
class Exchange:
    url: str
    role: ExchangeRole = ExchangeRole.UNKNOWN
    at: datetime | None = None
    status: int | None = None  # None: no response, but a page as a browser saved it
    headers: Headers = ()
    request_headers: Headers = ()
    body: bytes | None = None  # kept only of HTML and screenshots
    digest: str = ""  # names the body, for later exchanges that leave theirs out
    ip: str = ""
    tab: str = ""  # what groups the requests of one page load
    problem: str = ""  # why there is no body
    parsed: "ParsedPage | None" = None  # the body, if its reader has had to parse it

    @property
    def location(self) -> str:
        return Page(self.url, status=self.status, headers=self.headers).location

    def role_by_request(self) -> ExchangeRole:
        """What the browser said that it wanted the response for."""
        destination = header(self.request_headers, "sec-fetch-dest")
        if destination:
            return ExchangeRole.PAGE if destination == "document" else ExchangeRole.PART
        accepted = header(self.request_headers, "accept")
        by_script = header(self.request_headers, "x-requested-with") == "XMLHttpRequest"
        is_part = by_script or accepted.startswith(("image/", "text/css", "application/json"))
        return ExchangeRole.PART if is_part else ExchangeRole.UNKNOWN


def header(headers: Headers, name: str) -> str:
    return next((value for key, value in headers if key.lower() == name), "")


def is_html(media_type: str, body: bytes | None = None) -> bool:
    """By its media type; a body that was served without one has to start like HTML."""
    if media_type or not body:
        return media_type.strip().lower().startswith(_HTML)
    return body[:1000].lstrip().lower().startswith(_MARKUP)


def read_time(text: str) -> datetime | None:
    try:
        return past_time(datetime.fromisoformat(text))
    except ValueError:
        return None


class UnpackLimit:
    """The bytes that one archive may unpack to, through all its layers of compression."""

    def __init__(self, archive: Path) -> None:
        self._left = FREE_BYTES + LARGEST_RATIO * archive.stat().st_size

    def check(self, size: int) -> None:
        if size > self._left:
            raise InputError(
                f"it unpacks to over {LARGEST_RATIO} times its size, like a compression bomb"
            )

    def spend(self, size: int) -> None:
        self.check(size)
        self._left -= size
