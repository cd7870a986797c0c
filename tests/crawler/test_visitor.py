"""One crawl of the hostile sites, in a real browser, and what it found at each."""

import socket
from functools import partial

import cv2
import numpy as np
import pytest

from shoptrace.basics.hosts import shop_name
from shoptrace.crawler.suspicion import Suspicion
from shoptrace.demo.server import Reply, WebServer
from shoptrace.night.workers import visit_all
from shoptrace.records import Hop, PageKind, Target
from shoptrace.settings import Settings
from shoptrace.settings.capture import CaptureSettings
from shoptrace.settings.network import NetworkSettings
from tests import hostile
from tests.crawler.mocks import PASSWORD, PRIVATE, private_host, upstream_proxy

SHOP = f"https://{hostile.SHOP}/"
LONG_URL = f"{SHOP}item/{'x' * 1100}"
ALL_PAGES = {PageKind.HOME, PageKind.PRIVACY, PageKind.SHIPPING, PageKind.CONTACT}
SLOW = ["busy-loop", "never-ends", "silent", "stuck-policy"]

# What these show does not depend on a time limit, so they get all the time that they need.
UNHURRIED = ["tab-crash", "heavy", "lazy-image"]
# One site of each sort is a suspect. The doorways would repeat the same deeper visit.
SUSPECTS = ["plain", "alert", "app", "huge-dom", "pop-up", "stuck-image", "tab-crash", "tampering"]
FEW_SUSPECTS = Suspicion(threshold=1, listed=frozenset(f"https://{x}.example" for x in SUSPECTS))


def crawl(network, targets, suspicion=None, **capture):
    targets = [Target(one) if isinstance(one, str) else one for one in targets]
    settings = Settings(network=network, capture=CaptureSettings(**capture))
    visits = visit_all(targets, settings, suspicion=suspicion)
    return {visit.target.url: visit.capture for visit, _ in visits}


@pytest.fixture(scope="module")
def at():
    sites = hostile.hostile_sites() | {"no-tls.example": hostile.shop()}
    sites["ports.example"] = lambda r: Reply(hostile.shop_page(r.headers["host"]))
    sites["folder.example"] = lambda r: Reply(hostile.shop_page(), 404 if r.path == "/" else 200)
    urls = [f"https://{name}.example" for name in SLOW]
    urls += [f"https://{host}" for host in hostile.hostile_sites() if f"https://{host}" not in urls]
    urls += ["no-tls.example", "gone.example", LONG_URL, "folder.example/shop/"]
    urls += ["ports.example", "ports.example:8443"]
    records = {hostile.PRIVATE_NAME: {"A": [PRIVATE]}}
    with WebServer(
        sites, records=records, without_tls=["no-tls.example"], extra_ports=[8443]
    ) as web:
        visit = partial(
            crawl, web.network, suspicion=FEW_SUSPECTS, max_hops=5, max_load_megabytes=12
        )
        unhurried = [f"https://{name}.example" for name in UNHURRIED]
        captures = visit([url for url in urls if url not in unhurried], page_seconds=15)
        captures |= visit(unhurried, page_seconds=300, shop_seconds=900, shops_at_once=1)
    assert len(captures) == len(urls)
    return lambda name: captures.get(name) or captures[f"https://{name}.example"]


def picture(data):
    return cv2.imdecode(np.frombuffer(data, np.uint8), cv2.IMREAD_COLOR)


def test_a_capture_holds_everything(at):
    capture = at("plain")
    home = capture.pages[PageKind.HOME]
    assert (capture.url, capture.redirects, set(capture.pages)) == (SHOP, (), ALL_PAGES)
    assert (home.status, home.raw) == (200, hostile.shop_page().encode())
    assert home.header("content-type") == "text/html; charset=utf-8"
    assert dict(home.request_headers)["Referer"] == "https://www.google.com/"
    assert b"<h1>Outlet</h1>" in home.rendered
    assert b"warehouse" in capture.pages[PageKind.SHIPPING].raw
    assert picture(capture.screenshot).shape == (800, 1280, 3)
    assert capture.ips[0].startswith("203.0.113.")
    assert capture.notes[0].startswith("bad certificate")
    assert capture.captured_at and "Chromium" in capture.software


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("http-door", "http"),
        ("meta-door", "meta"),
        ("slow-meta-door", "meta"),
        ("header-door", "meta"),
        ("script-door", "script"),
        ("slow-script-door", "script"),
        ("frame-door", "frame"),
        ("referrer-door", "http"),
        ("script-referrer-door", "script"),
        ("phone-door", "http"),
        ("script-phone-door", "script"),
        ("shop-phone-door", "http"),
        ("hidden-shy-door", "script"),
    ],
)
def test_doorways_lead_to_the_shop(at, name, cause):
    capture = at(name)
    hop = Hop(f"https://{name}.example/", cause, 302 if cause == "http" else 200)
    assert (capture.url, capture.redirects, set(capture.pages)) == (SHOP, (hop,), ALL_PAGES)
    is_cloaked = "referrer" in name or "phone" in name
    assert any(note.startswith("cloaking") for note in capture.notes) == is_cloaked
    ends = {arrival.shop for arrival in capture.cloaking}
    assert ends == ({f"{name}.example", shop_name(SHOP)} if is_cloaked else set())


def test_a_shop_that_scripts_build_is_not_taken_for_cloaking(at):
    assert at("app-door").url == "https://app.example/"
    assert not any(note.startswith("cloaking") for note in at("app-door").notes)


def test_a_chain_keeps_every_hop(at):
    assert [(hop.url, hop.cause) for hop in at("chain-door").redirects] == [
        ("https://chain-door.example/", "http"),
        ("http://script-door.example/next", "script"),
    ]


@pytest.mark.parametrize("name", ["item-door", LONG_URL], ids=["doorway", "long"])
def test_a_result_page_is_kept_beside_the_home_page(at, name):
    capture = at(name)
    assert b"<h1>Boot" in capture.pages[PageKind.RESULT].rendered
    assert b"<h1>Outlet" in capture.pages[PageKind.HOME].rendered
    assert capture.result_screenshot and capture.screenshot != capture.result_screenshot


def test_a_shop_in_a_folder_is_its_own_home_page(at):
    assert at("folder.example/shop/").pages[PageKind.HOME].url == "https://folder.example/shop/"


@pytest.mark.parametrize(
    "name",
    "alert app consent-frame direct-only huge-image no-robots no-tls.example offers-download "  # noqa: SIM905
    "pop-up stuck-font stuck-image stuck-script stuck-style tampering".split(),
)
def test_what_a_person_could_see_is_captured(at, name):
    capture = at(name)
    assert (capture.failure, capture.redirects, set(capture.pages)) == ("", (), ALL_PAGES)
    assert b"Boot 5" in capture.pages[PageKind.HOME].rendered
    assert b"your order needs" in capture.pages[PageKind.PRIVACY].html
    assert capture.screenshot and capture.header_strip


@pytest.mark.parametrize(
    ("name", "note"),
    [
        ("busy-loop", "the page hangs, and is kept only as served"),
        ("tab-crash", "the page crashed its tab, and is kept only as served"),
        ("heavy", "stopped at 12 MB"),
        ("huge-dom", "past the limits"),
        ("never-ends", "never finished loading"),
        ("stuck-policy", "skipped https://stuck-policy.example/privacy"),
        ("stuck-script", "loaded without https://stuck-script.example/script"),
    ],
)
def test_a_partial_capture_says_what_it_lacks(at, name, note):
    assert b"Boot 5" in at(name).pages[PageKind.HOME].html
    assert note in " ".join(at(name).notes)


@pytest.mark.parametrize(
    ("name", "failure"),
    [
        ("gone.example", "the name gone.example does not resolve"),
        ("dead-end-door", "the name gone.example does not resolve"),
        ("private-door", "is a private address"),
        ("file-door", "no web address"),
        ("http-loop", "the redirects do not end"),
        ("script-loop", "the redirects do not end"),
        ("download", "leads to a download"),
        ("garbage", "closed the connection"),
        ("silent", "did not answer within 15 s"),
        ("endless", "larger than 10 MB"),
        ("bomb", "larger than 10 MB"),
    ],
)
def test_a_failure_has_its_reason(at, name, failure):
    assert failure in at(name).failure
    assert not at(name).pages


def test_a_failure_belongs_to_the_last_host_that_may_be_a_shop(at):
    assert at("dead-end-door").url == "https://gone.example/"
    assert len(at("dead-end-door").redirects) == 1
    assert at("private-door").url == "https://private-door.example/"


@pytest.mark.parametrize(
    ("name", "title", "encoding"),
    [
        ("gb18030", "专卖店", "gb18030"),
        ("shift-jis", "激安通販", "shift_jis"),
        ("cp1252", "Soldes d’été", "cp1252"),
    ],
)
def test_a_page_is_served_in_its_encoding_and_rendered_in_utf_8(at, name, title, encoding):
    home = at(name).pages[PageKind.HOME]
    assert title.encode(encoding) in home.raw
    assert title in home.rendered.decode()


def test_error_pages_keep_their_status_and_headers(at):
    pages = [at(name).pages[PageKind.HOME] for name in ("empty", "empty-error", "challenge")]
    assert [page.status for page in pages] == [200, 500, 403]
    assert pages[2].header("cf-mitigated") == "challenge"


def test_the_home_page_is_no_policy(at):
    assert set(at("soft-404").pages) == {PageKind.HOME}


def test_two_ports_are_two_shops(at):
    for name in ("ports.example", "ports.example:8443"):
        assert f"<h1>{name}</h1>".encode() in at(name).pages[PageKind.HOME].raw


@pytest.mark.parametrize("name", ["overlay", "consent-frame", "plain", "fade-in", "script-fade-in"])
def test_the_strip_has_the_header_and_no_overlay(at, name):
    strip = picture(at(name).header_strip)
    assert strip.shape == (150, 1280, 3)
    assert (strip[..., ::-1] == list(bytes.fromhex(hostile.HEADER_COLOUR[1:]))).all()


def test_the_screenshot_keeps_the_overlay(at):
    assert picture(at("overlay").screenshot).mean() < picture(at("plain").screenshot).mean() / 2


def test_the_screenshot_waits_for_lazy_images(at):
    blue, green, red = picture(at("lazy-image").screenshot)[750, 50]
    assert max(blue, green) < 10 and red > 245


def test_a_shops_own_mobile_site_is_no_cloaking():
    def site(request):
        phone = "Mobile" in request.headers["user-agent"]
        return (hostile.redirect("https://m.boots.com/") if phone else hostile.shop())(request)

    with WebServer({"boots.com": site, "m.boots.com": hostile.shop()}) as web:
        capture = crawl(web.network, ["boots.com"])["boots.com"]
    assert any(request.host == "m.boots.com" for request in web.requests)
    assert capture.url == "https://boots.com/" and "cloaking" not in str(capture.notes)


def test_plain_requests_carry_the_browsers_cookies():
    with WebServer(
        {"a.example": hostile.shop("<script>document.cookie = 'pass=1'</script>")}
    ) as web:
        capture = crawl(web.network, ["a.example"])["a.example"]
    assert dict(capture.pages[PageKind.PRIVACY].request_headers)["Cookie"] == "pass=1"


def test_known_sites_are_rendered_only_if_they_changed():
    everything = hostile.hostile_sites()
    names = ["plain", "item-door", "script-door", "http-door", "meta-door", "phone-door"]
    sites = {host: everything[host] for host in (f"{name}.example" for name in names)}
    sites["edited.example"] = sites["dying.example"] = sites["other.example"] = hostile.shop()
    lead = [SHOP]
    sites["broker.example"] = lambda _: Reply(f"location = '{lead[0]}'", content_type="")
    sites["hired-door.example"] = hostile.always("<script src=//broker.example></script>")
    urls = [host for host in sites if host not in ("broker.example", "other.example")]
    with WebServer(sites) as web:
        one_suspect = Suspicion(threshold=1, listed=frozenset(["plain.example"]))
        first = crawl(web.network, urls, one_suspect)
        sites["edited.example"] = hostile.shop(body="<a href=mailto:new@outlet-mail.com>Mail</a>")
        sites["http-door.example"] = hostile.redirect("https://other.example/")
        lead[0] = "https://other.example/"
        del sites["dying.example"]
        second = crawl(
            web.network, [Target(url, first[url].fingerprint) for url in urls], one_suspect
        )
    assert {url: capture.url for url, capture in second.items() if capture} == {
        "edited.example": "https://edited.example/",
        "dying.example": "https://dying.example/",
        "http-door.example": "https://other.example/",
        "hired-door.example": "https://other.example/",
    }


def test_a_page_reaches_a_private_host_only_if_that_is_allowed(monkeypatch):
    ways = {
        "image": "new Image().src = url",
        "fetch": "fetch(url)",
        "beacon": "navigator.sendBeacon(url)",
        "socket": "new WebSocket(url.replace('http', 'ws'))",
        "events": "new EventSource(url)",
        "frame": "document.body.appendChild(document.createElement('iframe')).src = url",
        "worker": "new Worker(URL.createObjectURL(new Blob([`fetch('${url}')`])))",
        "name": f"fetch(url.replace('{PRIVATE}', 'inside.example'))",
        "redirect": "fetch('/redirect')",
    }
    with private_host() as (port, heard), socket.socket(type=socket.SOCK_DGRAM) as stun:
        stun.bind((PRIVATE, 0))
        there = f"http://{PRIVATE}:{port}"
        code = "".join(f"{{ const url = '{there}/{way}'; {ways[way]} }}" for way in ways)
        code += (
            f"const call = new RTCPeerConnection({{iceServers: [{{urls: 'stun:{PRIVATE}:"
            f"{stun.getsockname()[1]}'}}]}}); call.createDataChannel('');"
            "call.setLocalDescription()"
        )
        site = hostile.shop(
            body=f"<script>{code}</script><img src=/slow>",
            slow=Reply(delay=1),
            redirect=Reply.redirect(f"{there}/redirect"),
            privacy=Reply.redirect(f"{there}/policy"),
        )
        for name in ("http_proxy", "ALL_PROXY"):
            monkeypatch.setenv(name, there)
        monkeypatch.setenv("no_proxy", "*")
        with WebServer({"127.0.0.1": site}, records={"inside.example": {"A": [PRIVATE]}}) as web:

            def visit(*allowed):
                servers = web.network.name_servers
                network = NetworkSettings(name_servers=servers, allowed_networks=allowed)
                return crawl(network, [web.url])[web.url]

            assert "private address" in " ".join(visit("127.0.0.1").notes)
            assert not heard
            stun.setblocking(False)
            with pytest.raises(BlockingIOError):
                stun.recv(1)
            visit("127.0.0.1", PRIVATE)
    assert {line.split()[1].decode()[1:] for line in heard if line} >= {*ways, "policy"}


def test_behind_the_users_proxy():
    sites = {"shop.test": hostile.shop(), "old.test": hostile.shop()}
    urls = ["shop.test:8443", "old.test", "gone.test", "http://gone.test"]
    with (
        WebServer(sites, without_tls=["old.test"], extra_ports=[8443]) as web,
        upstream_proxy(web) as proxy,
    ):
        captures = crawl(NetworkSettings(proxy=proxy), urls)
    assert [set(captures[url].pages) for url in urls] == [ALL_PAGES, ALL_PAGES, set(), set()]
    assert all("the proxy could not reach" in captures[url].failure for url in urls[2:])
    assert not any(capture.ips for capture in captures.values())
    assert PASSWORD not in str(captures) and "uthorization" not in str(captures)


def test_robots_txt_is_obeyed_on_request():
    def site(rules):
        return hostile.shop(**{"robots.txt": Reply(f"User-agent: *\nDisallow: {rules}")})

    with WebServer({"a.example": site("/privacy"), "b.example": site("/")}) as web:
        captures = crawl(web.network, ["a.example", "b.example"], obey_robots_txt=True)
    assert set(captures["a.example"].pages) == ALL_PAGES - {PageKind.PRIVACY}
    assert "skipped https://a.example/privacy: robots.txt forbids it" in captures["a.example"].notes
    assert captures["b.example"].failure == "robots.txt forbids it"
    assert {request.path for request in web.requests if request.host == "b.example"} == {
        "/robots.txt"
    }
