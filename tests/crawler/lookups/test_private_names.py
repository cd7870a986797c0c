"""The test web is the proxy here. It would serve any of its sites, wherever DNS puts them."""

import dns.message
import dns.rrset
import pytest

import shoptrace
from shoptrace.demo.server import Reply, WebServer
from shoptrace.night.workers import visit_all
from shoptrace.records import State, Target
from shoptrace.settings import Settings
from shoptrace.settings.lookups import LookupSettings
from shoptrace.settings.network import NetworkSettings
from tests import hostile
from tests.builders import filled, shop
from tests.crawler.mocks import PRIVATE

BOUNCE, SHOP = "http://bounce.example/", "http://bags.example/"


def resolver(request):
    reply = dns.message.make_response(dns.message.from_wire(request.body))
    if reply.question[0].to_text() == "inside.example. IN A":
        reply.answer.append(dns.rrset.from_text("inside.example.", 60, "IN", "A", PRIVATE))
    return Reply(reply.to_wire())


@pytest.fixture
def web():
    sites = {
        "resolver.test": resolver,
        "bounce.example": lambda _: Reply.redirect("http://inside.example/admin"),
        "inside.example": lambda _: Reply("secret"),
        "bags.example": hostile.shop(),
    }
    with WebServer(sites) as server:
        yield server


def settings_of(web, **lookups):
    return Settings(
        network=NetworkSettings(proxy=web.url),
        lookups=LookupSettings(dns_over_https_url="http://resolver.test/q", **lookups),
    )


def hosts(web):
    return {one.host for one in web.requests}


def test_a_visit_does_not_follow_a_name_to_a_private_address(web):
    found = {
        v.target.url: (v, f) for v, f in visit_all([*map(Target, (BOUNCE, SHOP))], settings_of(web))
    }
    assert f"{PRIVATE} is a private address" in found[BOUNCE][0].capture.failure
    assert found[SHOP][1].state is State.LIVE
    assert "inside.example" not in hosts(web) and not web.dns_queries


def test_nor_does_a_sweep(web, tmp_path):
    with filled(tmp_path, [shop(f"{n}.example", "kit") for n in "ab"]) as workspace:
        workspace.settings = settings_of(web)
        shoptrace.sweep_feed(workspace, [BOUNCE])
    assert hosts(web) & web.sites.keys() == {"bounce.example", "resolver.test"}


@pytest.mark.parametrize("enabled", [False, True])
def test_shops_are_visited_without_look_ups_or_their_resolver(web, enabled):
    web.sites["resolver.test"] = lambda _: Reply(status=503)
    [(_, features)] = visit_all([Target(SHOP)], settings_of(web, enabled=enabled))
    assert features.state is State.LIVE
    assert ("resolver.test" in hosts(web)) == enabled
