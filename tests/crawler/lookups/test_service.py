"""Look-ups against registries on loopback."""

import itertools
import json
import time
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta
from socketserver import StreamRequestHandler, ThreadingTCPServer
from threading import Thread

import dns.message
import dns.rcode
import dns.rdatatype
import dns.rrset
import pytest
from cryptography import x509
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.hashes import SHA256
from cryptography.hazmat.primitives.serialization import Encoding, NoEncryption, PrivateFormat

from shoptrace.crawler.lookups import LookupService, cache, rdap
from shoptrace.demo.server import FOREVER, Reply, WebServer
from shoptrace.settings import Settings
from shoptrace.settings.lookups import LookupSettings
from shoptrace.settings.network import NetworkSettings

DOMAIN = json.dumps({"objectClassName": "domain", "status": ["active"]})
THIN_WHOIS = "Domain Name: SHOP.TEST\nRegistrar WHOIS Server: whois.registrar.test\n"
THICK_WHOIS = "Domain Name: shop.test\nRegistrant Name: Li Na\nQueries are rate limited.\n"


def referring_to(url):
    links = [{"rel": "self", "href": "x"}, {"rel": "related", "href": url}]
    return Reply(json.dumps({"objectClassName": "domain", "links": links}))


def bootstrap(request):
    services = {
        "/dns.json": [[["example", "com"], ["http://registry.test/v1/"]]],
        "/ipv4.json": [[["203.0.0.0/8"], ["http://rir.test"]]],
    }
    return Reply(json.dumps({"services": services.get(request.path, [])}))


def network(request):
    """203.0.113.0/24 is two networks."""
    start = int(request.path.rpartition(".")[2]) // 128 * 128
    ends = {"startAddress": f"203.0.113.{start}", "endAddress": f"203.0.113.{start + 127}"}
    return Reply(json.dumps({"objectClassName": "ip network", **ends}))


class Registries:
    def __init__(self, cache):
        self.cache = cache
        self.rdap_replies, self.whois_replies = [], []
        sites = {
            "iana.test": bootstrap,
            "rir.test": network,
            "registry.test": lambda _: (self.rdap_replies or [Reply(DOMAIN)]).pop(0),
            "registrar.test": lambda _: Reply(DOMAIN),
        }
        servers = ("whois.iana.test", "whois.nic.test", "whois.registrar.test")
        records = {name: {"A": ["192.0.2.43"]} for name in servers}
        self.server = WebServer(sites, records=records, whois=self.whois)

    def whois(self, query):
        if "." not in query:
            return Reply(f"domain: {query}\nwhois: {'whois.nic.test' * (query == 'test')}\n")
        return self.whois_replies.pop(0)

    def service(self, **options):
        here = {"rdap_bootstrap_url": "http://iana.test", "whois_root": "whois.iana.test"}
        lookups = LookupSettings(**here | {"pause_seconds": 0} | options)
        return LookupService(Settings(network=self.server.network, lookups=lookups), self.cache)

    def look_up(self, shop="shop.example", ips=(), wait=0, **options):
        time.sleep(wait)
        with self.service(**options) as service:
            return service.look_up(shop, ips)

    def paths(self, host):
        return [request.path for request in self.server.requests if request.host == host]


@pytest.fixture
def web(tmp_path):
    registries = Registries(tmp_path / "cache")
    with registries.server:
        yield registries


def test_dns_registry_registrar_and_hoster(web):
    web.server.records["a.shop.example"] = {"A": ["203.0.113.5"]}
    web.server.records["shop.example"] = {"NS": ["NS.Host.test."], "TXT": ['"key=Ab" "C"']}
    web.rdap_replies = [referring_to("http://registrar.test/domain/shop.example")]
    found = web.look_up("a.shop.example:8080")
    assert found.dns == {"A": ("203.0.113.5",), "NS": ("ns.host.test",), "TXT": ("key=AbC",)}
    assert (found.failures, found.whois, found.registrar_rdap) == ((), None, DOMAIN.encode())
    assert web.paths("registry.test") == ["/v1/domain/shop.example"]
    assert b"203.0.113.127" in found.host_rdap


def test_answers_are_shared_kept_and_expire(web):
    with web.service() as service, ThreadPoolExecutor(8) as pool:
        found = list(pool.map(service.look_up, [f"s{n}.shop.example" for n in range(16)]))
    assert found == [web.look_up()] * 16
    assert len(web.server.requests) == 2
    web.look_up("other.example", cache_days=0.5 / 86400, wait=0.6)
    assert len(web.paths("iana.test")) == len(list(web.cache.iterdir())) == 2


def test_neighbours_share_a_record_only_if_it_covers_them(web):
    records = [web.look_up(f"203.0.113.{last}").host_rdap for last in (5, 6, 200)]
    assert records[0] == records[1] != records[2]
    assert web.paths("rir.test") == ["/ip/203.0.113.5", "/ip/203.0.113.200"]


def test_a_tenant_is_not_looked_up_as_its_platform(web):
    assert web.look_up("bags.myshopify.com", ["203.0.113.5"]).host_rdap
    assert web.paths("registry.test") == web.server.whois_queries == []
    assert {name for name, kind in web.server.dns_queries if kind in ("NS", "MX", "TXT")} == set()


def test_waits_as_told_and_asks_one_at_a_time(web):
    times = []

    def registry(_):
        times.append(time.monotonic())
        return Reply(DOMAIN) if times[1:] else Reply("", 429, {"Retry-After": "1"})

    web.server.sites["registry.test"] = registry
    with web.service() as service, ThreadPoolExecutor(3) as pool:
        found = list(pool.map(service.look_up, ["a.example", "b.example", "c.example"]))
    assert [lookups.failures for lookups in found] == [()] * 3
    assert times[1] - times[0] > 0.99


@pytest.mark.parametrize(
    ("reply", "queries"),
    [(Reply(status=500), 3), (Reply("", 429, {"Retry-After": "900"}), 1)],
)
def test_stops_asking_a_server_that_keeps_failing(web, reply, queries):
    web.rdap_replies = [reply] * 9
    with web.service() as service:
        found = [service.look_up(f"s{number}.example") for number in range(6)]
    assert len(web.paths("registry.test")) == queries
    assert "registry.test: not asked for another" in found[-1].failures[0]


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        (Reply('{"errorCode": 404}', 404), "no such record"),
        (Reply("<h1>Maintenance</h1>"), "not RDAP"),
        (Reply('{"objectClassName": "domain"}'), "empty"),
        (Reply(itertools.repeat(b" " * 65536)), "too large"),
        (Reply(raw=True), "registry.test"),
        (Reply.redirect("/v1/domain/shop.example"), "redirects"),
        (Reply.redirect("file:///x"), "not a web address"),
    ],
)
def test_a_bad_answer_is_reported_and_not_kept(web, reply, cause):
    web.rdap_replies = [reply] * 6
    found = web.look_up()
    assert found.rdap is None
    assert cause in found.failures[0]
    web.rdap_replies = []
    assert web.look_up().rdap


def test_a_server_that_drips_is_cut_off(web):
    web.rdap_replies = [Reply(itertools.cycle([b"H", 0.05]), raw=True)]
    assert "no answer within" in web.look_up(seconds_per_shop=4).failures[0]


def test_the_time_limit_keeps_what_has_come(web):
    web.server.records["shop.example"] = {"NS": ["ns.host.test."]}
    hop = Reply("", 302, {"Location": "/v1/domain/shop.example"}, delay=0.45)
    web.rdap_replies = [hop] * 5 + [Reply(delay=FOREVER)]
    found = web.look_up(seconds_per_shop=2)
    assert found.dns
    assert found.failures[0].startswith("RDAP: ")


def test_referrals_to_a_private_address_are_refused(web):
    web.server.records["inside.test"] = {"A": ["127.0.0.2"]}
    web.server.sites["inside.test"] = lambda _: Reply(DOMAIN)
    web.rdap_replies = [referring_to("http://inside.test/domain/shop.example")]
    web.whois_replies = [Reply(THIN_WHOIS.replace("whois.registrar", "inside"))]
    by_rdap, by_whois = web.look_up(), web.look_up("shop.test")
    assert by_rdap.rdap and by_whois.whois
    assert all("private address" in found.failures[0] for found in (by_rdap, by_whois))
    assert (web.paths("inside.test"), web.server.whois_queries) == ([], ["test", "shop.test"])


def test_whois_follows_the_referral_after_a_rate_limit(web):
    web.whois_replies = [*map(Reply, ["WHOIS LIMIT EXCEEDED", THIN_WHOIS, THICK_WHOIS])]
    found = web.look_up("shop.test")
    assert (found.whois.decode(), found.failures) == (f"{THIN_WHOIS}\n{THICK_WHOIS}", ())


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ('No match for "SHOP.TEST".', "no such record"),
        ("Domain: shop.test\nStatus: free\n", "no such record"),
        ("", "not a record"),
        ("Too many queries for shop.test", "too many queries"),
        (itertools.repeat(b"x" * 65536), "too large"),
    ],
)
def test_whois_failures_are_not_records(web, body, cause):
    web.whois_replies = [Reply(body)] * 2
    found = web.look_up("shop.test")
    assert found.whois is None
    assert cause in found.failures[0]


@pytest.fixture
def certificate(web, tmp_path):
    """Has the registries serve a certificate for their names, and gives its file."""
    key, now, day = ec.generate_private_key(ec.SECP256R1()), datetime.now(UTC), timedelta(days=1)
    name = x509.Name.from_rfc4514_string("CN=registries")
    hosts = x509.SubjectAlternativeName([x509.DNSName(h) for h in ("iana.test", "registry.test")])
    builder = x509.CertificateBuilder(name, name, key.public_key(), 1, now - day, now + day)
    signed = builder.add_extension(hosts, critical=False).sign(key, SHA256())
    path = tmp_path / "registries.pem"
    secret = key.private_bytes(Encoding.PEM, PrivateFormat.PKCS8, NoEncryption())
    path.write_bytes(secret + signed.public_bytes(Encoding.PEM))
    web.server._tls.load_cert_chain(path)
    services = [[["example"], ["http://registry.test/plain/", "https://registry.test/v1/"]]]
    web.server.sites["iana.test"] = lambda _: Reply(json.dumps({"services": services}))
    return path


def test_https_is_preferred_and_each_name_is_checked(web, certificate, monkeypatch):
    monkeypatch.setenv("SSL_CERT_FILE", str(certificate))
    web.rdap_replies = [referring_to("https://registrar.test/domain/shop.example")]
    found = web.look_up(rdap_bootstrap_url="https://iana.test")
    assert web.paths("registry.test") == ["/v1/domain/shop.example"]
    assert found.rdap
    assert found.registrar_rdap is None
    assert "Hostname mismatch" in found.failures[0]


def test_an_untrusted_certificate_is_refused(web, certificate):
    found = web.look_up()
    assert (found.rdap, web.paths("registry.test")) == (None, [])
    assert "CERTIFICATE_VERIFY_FAILED" in found.failures[0]


def test_a_referral_to_a_web_page_is_passed_over(web):
    links = [
        {"rel": "related", "href": "http://registrar.test/web/domain/a", "type": "text/html"},
        {"rel": "related", "href": "http://registrar.test/domain/a", "type": "application/json"},
    ]
    web.rdap_replies = [Reply(json.dumps({"objectClassName": "domain", "links": links}))]
    assert web.look_up().registrar_rdap
    assert web.paths("registrar.test") == ["/domain/a"]


def test_the_bootstraps_empty_entry_is_the_root(web):
    services = [[[""], ["http://registry.test/root/"]], [["example"], ["http://registry.test/"]]]
    web.server.sites["iana.test"] = lambda _: Reply(json.dumps({"services": services}))
    assert web.look_up("shop.test").rdap == web.look_up("shop.example").rdap
    assert web.paths("registry.test") == ["/root/domain/shop.test", "/domain/shop.example"]


def test_a_registry_that_iana_does_not_list_is_asked_and_whois_has_the_last_word(web, monkeypatch):
    assert {"ch", "co", "de", "io", "me", "us"} <= rdap._UNLISTED_SERVERS.keys()
    monkeypatch.setitem(rdap._UNLISTED_SERVERS, "test", "http://registry.test")
    assert web.look_up("shop.test").rdap
    web.rdap_replies, web.whois_replies = [Reply(status=404)], [Reply(THICK_WHOIS)]
    assert web.look_up("other.test").whois


def dns_reply(wire):
    query = dns.message.from_wire(wire)
    reply, question = dns.message.make_response(query), query.question[0]
    if question.name.to_text() == "gone.example.":
        reply.set_rcode(dns.rcode.NXDOMAIN)
    elif question.name.to_text() == "broken.example.":
        reply.set_rcode(dns.rcode.SERVFAIL)
    elif question.rdtype == dns.rdatatype.NS:
        reply.answer.append(dns.rrset.from_text(question.name, 60, "IN", "NS", "ns.host.test."))
    return reply.to_wire()


def behind_proxy(web, **network):
    """The web server takes absolute URLs, as a proxy does."""
    web.server.sites["resolver.test"] = lambda request: Reply(dns_reply(request.body))
    urls = {
        "rdap_bootstrap_url": "http://iana.test",
        "dns_over_https_url": "http://resolver.test/q",
    }
    lookups = LookupSettings(**urls, whois_root="whois.iana.test", pause_seconds=0)
    network = {"proxy": web.server.url, "name_servers": web.server.network.name_servers} | network
    return LookupService(Settings(network=NetworkSettings(**network), lookups=lookups), web.cache)


def test_behind_a_proxy_nothing_is_asked_directly(web):
    with behind_proxy(web) as service:
        shop, gone, broken, _ = map(
            service.look_up, ["shop.example", "gone.example", "broken.example", "shop.test"]
        )
    assert (shop.dns, shop.failures) == ({"NS": ("ns.host.test",)}, ())
    assert (gone.dns, gone.failures) == ({}, ())
    assert broken.failures == ("DNS: the name servers failed",)
    assert web.server.dns_queries == web.server.whois_queries == []


def test_behind_a_proxy_a_named_server_is_asked_through_it(web):
    tunnels = []

    class Tunnel(StreamRequestHandler):
        def handle(self):
            method, target, _ = next(self.rfile).split()
            while next(self.rfile).strip():
                pass
            if method == b"CONNECT" and target.endswith(b":53"):
                tunnels.append(target)
                self.wfile.write(b"HTTP/1.1 200 OK\r\n\r\n")
                reply = dns_reply(self.rfile.read(int.from_bytes(self.rfile.read(2))))
                self.wfile.write(len(reply).to_bytes(2) + reply)

    with ThreadingTCPServer(("127.0.0.1", 0), Tunnel) as proxy:
        Thread(target=proxy.serve_forever, args=(0.01,)).start()
        network = {"name_servers": ["127.0.0.2"], "allowed_networks": ["127.0.0.2/32"]}
        with behind_proxy(web, proxy=f"127.0.0.1:{proxy.server_address[1]}", **network) as service:
            found = service.look_up("shop.example")
        proxy.shutdown()
    assert (found.dns, set(tunnels)) == ({"NS": ("ns.host.test",)}, {b"127.0.0.2:53"})


def test_a_kept_answer_keeps_its_date_and_a_fresh_one_is_asked_once(web, monkeypatch):
    then = datetime.now(UTC).replace(microsecond=0) - timedelta(days=3)
    with monkeypatch.context() as earlier:
        earlier.setattr(cache, "now", lambda: then)
        web.look_up()
    assert web.look_up().answered_at["rdap"] == then
    with web.service() as service:
        found = [service.look_up(f"{name}.shop.example", fresh=True) for name in "ab"]
    assert all(one.answered_at["rdap"] > then for one in found)
    assert len(web.paths("registry.test")) == 2


def test_a_domain_is_unregistered_only_if_dns_agrees(web):
    web.rdap_replies = [Reply(status=404)] * 2
    assert web.look_up().unregistered
    web.server.records["shop.example"] = {"NS": ["ns.host.test."]}
    assert not web.look_up().unregistered
    assert not web.look_up("shop.nowhere").unregistered  # its registry has no server at all
    web.server.sites["iana.test"] = lambda _: Reply(status=404)
    assert not web.look_up("other.example", cache_days=0).unregistered


def test_a_name_under_a_private_registry_is_not_asked_of_the_top_one(web):
    web.server.records["whois.centralnic.net"] = {"A": ["192.0.2.43"]}
    web.whois_replies = [Reply(THICK_WHOIS)]
    assert web.look_up("shop.us.com").whois
    assert ("rdap.centralnic.com", "A") in web.server.dns_queries
    assert (web.paths("registry.test"), web.server.whois_queries) == ([], ["shop.us.com"])
