import json
from dataclasses import replace

from warcio.archiveiterator import ArchiveIterator

from shoptrace.exports import export
from shoptrace.records import Page, PageKind
from shoptrace.workspace.sources import read_captures
from tests.builders import AT, filled, shop


def records(path):
    with path.open("rb") as file:
        for record in ArchiveIterator(file, check_digests="raise"):
            url = record.rec_headers["WARC-Target-URI"]
            yield record.rec_type, url, record.http_headers, record.content_stream().read()


def test_warcio_reads_pages_screenshots_and_chains(write):
    found = {(kind, url): body for kind, url, _, body in records(write("a.warc.gz"))}
    assert b"The product that was found" in found["response", "https://a.example/bag-1"]
    assert found["resource", "urn:view:https://a.example/"].startswith(b"\xff\xd8")
    chain = json.loads(found["metadata", "https://a.example/bag-1"])["redirects"]
    assert chain[0]["url"].startswith("https://door.example/")
    assert not [url for _, url in found if url and "door.example" in url]  # no invented response


def test_a_page_comes_back_as_served_and_as_shown(tmp_path):
    headers = (
        ("Content-Type", "text/html"),
        ("Content-Encoding", "br"),
        ("Set-Cookie", "a=1\nb=2"),
        ("X-Evil", "é\r\n\r\nWARC/1.1"),
    )
    sent = ((":path", "/"), ("Referer", "https://search.example/"))
    home = Page("https://a.example/", b"<html>shown", b"<html>served", 200, headers, sent)
    capture = shop("a.example", screenshot=True, ip="203.0.113.5")
    with filled(tmp_path / "w", [replace(capture, pages={PageKind.HOME: home})]) as workspace:
        path = export(workspace, tmp_path / "a.warc.gz").path
    _, response, request, *_ = records(path)
    assert response[3] == b"<html>served"
    assert [value for name, value in response[2].headers if name == "Set-Cookie"] == ["a=1", "b=2"]
    assert request[2].headers == [sent[1]]
    [again] = read_captures(path)
    page = again.pages[PageKind.HOME]
    assert (page.raw, page.rendered) == (home.raw, home.rendered)
    assert (again.captured_at, again.ips, again.screenshot) == (AT, capture.ips, capture.screenshot)


def test_pages_that_have_no_url_of_their_own_do_not_displace_the_home_page(tmp_path):
    url, kinds = "https://a.example/", (PageKind.PRIVACY, PageKind.HOME, PageKind.SHIPPING)
    pages = {kind: Page(url, f"<html><p>The {kind} page".encode()) for kind in kinds}
    with filled(tmp_path / "w", [replace(shop("a.example"), pages=pages)]) as workspace:
        path = export(workspace, tmp_path / "a.warc.gz").path
    assert {url: body for kind, url, _, body in records(path) if kind == "resource"} == {
        url if kind is PageKind.HOME else f"urn:{kind}:{url}": pages[kind].html for kind in kinds
    }
    [again] = read_captures(path)
    assert again.pages[PageKind.HOME].html == pages[PageKind.HOME].html
