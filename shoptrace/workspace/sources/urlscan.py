"""Reads what was saved from urlscan.io: a scan's result, or the reply to a search.

The fields are those of its Result API Reference. Its own client saves a scan's DOM as `UUID.html`
and its screenshot as `UUID.png`.
"""

import re
import zlib
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import product, zip_longest
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ConfigDict, Field, ValidationError, model_validator
from pydantic.alias_generators import to_camel

from shoptrace.basics.errors import InputError
from shoptrace.basics.hosts import ip_address, is_home, site_of
from shoptrace.basics.pictures import may_be_screenshot
from shoptrace.basics.text import decode, json_object
from shoptrace.records import Capture, Headers, Hop, HopCause, Page, PageKind, Skipped
from shoptrace.workspace.sources.exchanges import read_time
from shoptrace.workspace.sources.folders import Folder, read_bounded, unpacked
from shoptrace.workspace.sources.visits import MOST_HOPS

JSON_ENDING = re.compile(r"\.json(?:\.gz)?$", re.IGNORECASE)
_TELLTALE = re.compile(r'urlscan\.io\\?/|"(?:documentURL|uuid|has_more)"\s*:')
_KEY = re.compile(r'"(?:task|documentURL|has_more)"\s*:')
_HAR = re.compile(r'\s*\{\s*"log"')
_PLAIN_NAME = re.compile(r"[^/\\\0]{1,100}")
_DOM_ENDINGS = (".html", ".htm", ".html.gz")
_SCREENSHOT_ENDINGS = (".png", ".jpg", ".jpeg")
_DAMAGE = (OSError, EOFError, zlib.error)
_CAUSES = {"script": HopCause.SCRIPT}  # by the type of a request's initiator


class _ScanPart(BaseModel):
    """Any field may be missing or null."""

    model_config = ConfigDict(alias_generator=to_camel, coerce_numbers_to_str=True)

    @model_validator(mode="before")
    @classmethod
    def _without_nulls(cls, given: Any) -> Any:
        is_object = isinstance(given, dict)
        return {key: one for key, one in given.items() if one is not None} if is_object else given


class _ScanMessage(_ScanPart):
    url: str = ""
    status: int | None = None
    headers: dict[str, str] = {}

    def fields(self) -> Headers:
        """Chrome joins the values of a repeated header with line breaks."""
        named = (pair for pair in self.headers.items() if not pair[0].startswith(":"))
        return tuple((name, line) for name, lines in named for line in lines.split("\n"))


class _Initiator(_ScanPart):
    type: str = ""


class _Sent(_ScanPart):
    request: _ScanMessage = _ScanMessage()
    redirect_response: _ScanMessage | None = None
    frame_id: str = ""
    loader_id: str = ""  # one for each document that the frame has shown
    type: str = ""
    initiator: _Initiator = _Initiator()


class _Received(_ScanPart):
    response: _ScanMessage = _ScanMessage()


class _ScanRequest(_ScanPart):
    request: _Sent = _Sent()
    requests: list[_Sent] = []  # each step, if it was redirected
    response: _Received = _Received()


class _ScanLink(_ScanPart):
    href: str = ""


class _Data(_ScanPart):
    requests: list[_ScanRequest] = []
    links: list[_ScanLink] = []


class _Task(_ScanPart):
    uuid: str = ""
    url: str = ""
    time: str = ""


class _FinalPage(_ScanPart):
    url: str = ""
    ip: str = ""
    status: str = ""


class _Scan(_ScanPart):
    task: _Task = _Task()
    page: _FinalPage = _FinalPage()
    data: _Data = _Data()  # a search reply has none
    id: str = Field(default="", alias="_id")


def is_urlscan_file(path: Path) -> bool:
    """Its telltale fields may come after megabytes of others, so all of it is read."""
    try:
        text = _text(path) if path.is_file() else ""
    except InputError:  # too large
        return False
    except _DAMAGE:  # it may be one, so it is not passed over in silence
        return bool(JSON_ENDING.search(path.name))
    is_other = not text.lstrip().startswith("{") or _HAR.match(text)
    return not is_other and bool(_TELLTALE.search(text) and _KEY.search(text))


class SavedScans:
    """The urlscan files of one import."""

    def __init__(self) -> None:
        self.companions: set[Path] = set()  # the files that were read with a scan
        self._captured: set[str] = set()  # the scans' IDs
        self._listed: list[tuple[_Scan, Path, str]] = []  # with its folder, and where it stands

    def read(self, files: Iterable[Path]) -> Iterator[Capture | Skipped]:
        """Results come first, since a search reply says less of the same scans."""
        for path in files:
            try:
                document = json_object(_text(path).encode(errors="replace"))
            except _DAMAGE as error:
                yield Skipped(str(path), f"it is damaged or cannot be read ({error})")
                continue
            if (results := document.get("results")) == []:
                yield Skipped(str(path), "the search found no scans")
            elif isinstance(results, list):
                for number, one in enumerate(results, start=1):
                    yield from self._take(one, path, f"{path}, result {number}", is_listed=True)
            elif "task" in document or "page" in document:
                yield from self._take(document, path, str(path), is_listed=False)
            else:
                yield Skipped(str(path), "not a whole result or search reply of urlscan")
        for scan, folder, where in self._listed:
            if (name := scan.task.uuid or scan.id) not in self._captured:
                yield self._capture(scan, folder, [name], where)

    def _take(
        self, document: object, path: Path, where: str, is_listed: bool
    ) -> Iterator[Capture | Skipped]:
        try:
            scan = _Scan.model_validate(document)
        except ValidationError as error:
            first = error.errors(include_input=False)[0]
            place = ".".join(map(str, first["loc"]))
            yield Skipped(where, f"not a scan of urlscan: {place}: {first['msg']}")
            return
        if is_listed:
            self._listed.append((scan, path.parent, where))
        else:
            self._captured |= {scan.task.uuid} - {""}
            stems = [scan.task.uuid, JSON_ENDING.sub("", path.name)]
            yield self._capture(scan, path.parent, stems, where)

    def _capture(
        self, scan: _Scan, folder: Path, stems: Sequence[str], where: str
    ) -> Capture | Skipped:
        try:
            dom = self._beside(folder, stems, _DOM_ENDINGS)
            image = self._beside(folder, stems, _SCREENSHOT_ENDINGS)
        except InputError as error:
            return Skipped(where, str(error))
        if not site_of(scan.page.url):
            return Skipped(where, "the scan reached no page")
        if dom and "message" in json_object(dom):
            return Skipped(where, "the DOM beside it is an error message; download it again")
        capture = _capture_of(scan, dom)
        if image and not may_be_screenshot(image):
            lost = Skipped(f"the screenshot of {capture.url}", "it is not an image")
            return replace(capture, notes=(*capture.notes, lost.note), left_out=(lost,))
        if PageKind.RESULT in capture.pages:
            return replace(capture, result_screenshot=image)
        return replace(capture, screenshot=image)

    def _beside(self, folder: Path, stems: Sequence[str], endings: Sequence[str]) -> bytes | None:
        """A scan's ID comes from the file, so it must not lead out of the folder."""
        for stem, ending in product(filter(_PLAIN_NAME.fullmatch, stems), endings):
            if (path := folder / f"{stem}{ending}").is_file():
                self.companions.add(path)
                return Folder(folder).read(path.name)
        return None


def _text(path: Path) -> str:
    with path.open("rb") as file:
        return decode(read_bounded(unpacked(file)))


def _capture_of(scan: _Scan, dom: bytes | None) -> Capture:
    url, requests = scan.page.url, scan.data.requests
    in_window = [one for one in requests if one.request.frame_id == requests[0].request.frame_id]
    documents = [one for one in in_window if one.request.type == "Document"]
    final = next(
        (one for one in reversed(documents) if _same_page(one.request.request.url, url)),
        documents[-1] if documents else _ScanRequest(),
    )
    before = documents[: documents.index(final) + 1] if documents else []
    hops = list(_hops(before))
    if scan.task.url and not any(_same_page(scan.task.url, one) for one in (url, *_urls(hops))):
        hops.insert(0, Hop(scan.task.url))
    response = final.response.response
    status = response.status or (int(scan.page.status) if scan.page.status.isdecimal() else None)
    hops = [hop for hop in hops if site_of(hop.url)][:MOST_HOPS]
    is_front = any(is_home(one) for one in (url, *_urls(hops)) if site_of(one) == site_of(url))
    page = Page(url, dom, None, status, response.fields(), final.request.request.fields())
    # What a doorway loaded before it sent the window on is not the shop's.
    own = (one.request for one in in_window if one.request.loader_id == final.request.loader_id)
    loaded = {one.request.url for one in own if one.type != "Document"}
    return Capture(
        url,
        # A bare address must never outrank a capture with pages, which an undated one cannot.
        captured_at=read_time(scan.task.time) if dom or requests else None,
        redirects=tuple(hops),
        pages={PageKind.HOME if is_front else PageKind.RESULT: page} if dom else {},
        resources=tuple(sorted(filter(site_of, loaded))),
        own_frames_only=bool(final.request.frame_id),
        links=() if dom else tuple(filter(site_of, (link.href for link in scan.data.links))),
        ips=tuple(filter(None, [ip_address(scan.page.ip)])),
        failure=f"urlscan got HTTP {status}" if not dom and (status or 0) >= 400 else "",
        notes=(f"from urlscan's scan {scan.task.uuid or scan.id:.40} of {scan.task.time:.30}",),
        software="urlscan.io",
    )


def _hops(documents: Sequence[_ScanRequest]) -> Iterator[Hop]:
    """The URLs that the window showed, or was redirected from, before the last document."""
    for document, following in zip_longest(documents, documents[1:]):
        for step in document.requests or [document.request]:
            if redirect := step.redirect_response:
                yield Hop(redirect.url, HopCause.HTTP, redirect.status)
        # Older results give each step of an HTTP redirect as a request of its own.
        if following and (following.requests or not following.request.redirect_response):
            first = (following.requests or [following.request])[0]
            cause = _CAUSES.get(first.initiator.type, HopCause.UNKNOWN)
            yield Hop(document.request.request.url, cause, document.response.response.status)


def _urls(hops: Iterable[Hop]) -> Iterator[str]:
    return (hop.url for hop in hops)


def _same_page(one: str, other: str) -> bool:
    return one.partition("#")[0].rstrip("/") == other.partition("#")[0].rstrip("/")
