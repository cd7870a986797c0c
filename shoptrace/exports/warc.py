"""A web archive (WARC 1.1) of each shop's last live capture, and of the latest look at each host.

Only what was really served becomes a `response`. A page as the browser showed it is a `resource`,
and the redirects, whose responses are not kept, are told in a `metadata` record.
"""

import io
from collections.abc import Iterator
from http.client import responses
from pathlib import Path
from typing import IO
from urllib.parse import quote, urlsplit

from isal import igzip
from warcio.recordbuilder import RecordBuilder
from warcio.recordloader import ArcWarcRecord
from warcio.statusandheaders import StatusAndHeaders
from warcio.warcwriter import WARCWriter

from shoptrace import __version__
from shoptrace.basics.clock import stamp
from shoptrace.basics.display import one_line
from shoptrace.basics.pictures import MEDIA_TYPES, picture_ending
from shoptrace.basics.progress import track
from shoptrace.exports.selection import Selection
from shoptrace.exports.zipping import LEVEL
from shoptrace.records import AssetKind, Capture, Headers, Page, PageKind
from shoptrace.workspace.export_queries import captures_to_archive
from shoptrace.workspace.files import DamagedFileError
from shoptrace.workspace.history import load_manifest

# The stored body has lost these encodings, so the headers would no longer be true of it.
_OF_THE_WIRE = ("content-encoding", "transfer-encoding", "content-length")
_PUNCTUATION = "!#$%&'()*+,/:;=?@[]~|"


def write(selection: Selection, path: Path) -> None:
    capture_ids = captures_to_archive(selection.db, selection.wanted)
    without_pages = undated = 0
    with path.open("wb") as file:
        builder = RecordBuilder(warc_version="1.1")
        about = {"software": f"shoptrace {__version__}", "description": _ascii(selection.title)}
        _write_record(file, builder.create_warcinfo_record("shoptrace.warc.gz", about))
        for capture_id in track(capture_ids, "Archiving", len(capture_ids)):
            try:
                manifest = load_manifest(selection.workspace, capture_id)
                capture = manifest.capture(selection.workspace.files.load)
            except DamagedFileError as error:
                selection.note_damage(f"capture {capture_id}", error)
                continue
            without_pages += not capture.pages
            undated += not capture.captured_at
            at = stamp(capture.captured_at) if capture.captured_at else selection.at
            for record in _Records(builder, at).of(capture, manifest.line()):
                _write_record(file, record)
    if without_pages:
        selection.notes.append(f"Captures without pages, so with only metadata: {without_pages:,}.")
    if undated:
        selection.notes.append(f"Undated captures, given the time of the export: {undated:,}.")


def _write_record(file: IO[bytes], record: ArcWarcRecord) -> None:
    """ISA-L packs it many times as fast as warcio would."""
    WARCWriter(plain := io.BytesIO(), gzip=False).write_record(record)
    file.write(igzip.compress(plain.getbuffer(), LEVEL, mtime=0))


class _Records:
    def __init__(self, builder: RecordBuilder, at: str) -> None:
        self._builder = builder
        self._at = at

    def of(self, capture: Capture, description: str) -> Iterator[ArcWarcRecord]:
        pages = sorted(capture.pages.items(), key=lambda item: item[0] is not PageKind.HOME)
        pages += [(PageKind.PRODUCT, product.page) for product in capture.products]
        first_at: dict[str, Page] = {}
        for kind, page in pages:
            if page.url not in first_at:
                yield from self._page(first_at.setdefault(page.url, page), capture.ips)
            elif page.html != first_at[page.url].html:  # a dataset need not give a page's own URL
                yield self._record(f"urn:{kind}:{page.url}", "resource", page.html, "text/html")
        screenshots = {
            PageKind.HOME: capture.screenshot,
            PageKind.RESULT: capture.result_screenshot,
            **capture.page_screenshots,
        }
        for kind, image in screenshots.items():
            if image:
                url = capture.pages[kind].url if kind in capture.pages else capture.url
                yield self._picture(f"urn:view:{url}", image)
        for product in capture.products:
            for role, image in (("fullPage", product.screenshot), ("thumbnail", product.picture)):
                if image:
                    yield self._picture(f"urn:{role}:{product.page.url}", image)
        for asset in capture.assets:
            if asset.kind is AssetKind.SCRIPT:
                yield self._record(asset.url, "resource", asset.body, "text/javascript")
            else:
                yield self._picture(asset.url, asset.body)
        yield self._record(capture.url, "metadata", description.encode(), "application/json")

    def _picture(self, url: str, image: bytes) -> ArcWarcRecord:
        media_type = MEDIA_TYPES.get(picture_ending(image), "application/octet-stream")
        return self._record(url, "resource", image, media_type)

    def _page(self, page: Page, ips: tuple[str, ...]) -> Iterator[ArcWarcRecord]:
        if page.raw is not None and page.status is not None:
            headers = [
                (f"X-Archive-Orig-{name}" if name.lower() in _OF_THE_WIRE else name, value)
                for name, value in _headers(page.headers)
            ]
            status = f"{page.status} {responses.get(page.status, 'Unknown')}"
            head = StatusAndHeaders(status, headers, "HTTP/1.1")
            response = self._record(page.url, "response", page.raw, head=head)
            if len(ips) == 1:
                response.rec_headers.add_header("WARC-IP-Address", _ascii(ips[0]))
            yield response
            if page.request_headers:
                yield self._request(page, response.rec_headers["WARC-Record-ID"])
        if page.status is None or page.html != page.raw:
            yield self._record(page.url, "resource", page.html, "text/html")

    def _request(self, page: Page, response_id: str) -> ArcWarcRecord:
        target = urlsplit(_uri(page.url))._replace(scheme="", netloc="", fragment="").geturl()
        line = f"GET {target or '/'} HTTP/1.1"
        head = StatusAndHeaders(line, _headers(page.request_headers), is_http_request=True)
        request = self._record(page.url, "request", b"", head=head)
        request.rec_headers.add_header("WARC-Concurrent-To", response_id)
        return request

    def _record(
        self,
        url: str,
        kind: str,
        content: bytes,
        media_type: str = "",
        head: StatusAndHeaders | None = None,
    ) -> ArcWarcRecord:
        record: ArcWarcRecord = self._builder.create_warc_record(
            _uri(url),
            kind,
            payload=io.BytesIO(content),
            length=len(content),
            warc_content_type=media_type,
            warc_headers_dict={"WARC-Date": self._at},
            http_headers=head,
        )
        return record


def _headers(headers: Headers) -> list[tuple[str, str]]:
    """Browsers join repeated headers with line breaks, and list HTTP/2's own with a colon first."""
    return [
        (quote(name), _ascii(line))
        for name, value in headers
        if name and not name.startswith(":")
        for line in value.split("\n")
    ]


def _uri(url: str) -> str:
    return quote(url, safe=_PUNCTUATION, errors="replace")


def _ascii(text: str) -> str:
    return quote(one_line(text), safe=_PUNCTUATION + ' "<>\\^`{}')
