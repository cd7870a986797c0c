"""From captures to evidence groups, with a test for each known way to a false link."""

from datetime import UTC, datetime

import pytest

from shoptrace.constraints.mining.evidence import Rulings, Site, Strength
from shoptrace.constraints.mining.miner import find_links
from shoptrace.constraints.mining.weighing import weigh
from shoptrace.features.identifiers.reading import find_identifiers, lookup_identifiers
from shoptrace.pages.parsed import ParsedCapture
from shoptrace.pages.platforms import detect_platform
from shoptrace.pages.state import page_state, registration_state
from shoptrace.records import Capture, Hop, Identifier, Page, PageKind, Registration, State
from shoptrace.settings.evidence import EvidenceSettings

PAIR = (("a.test", "b.test"),)
STREET = "48 Alder Street, Portland, OR 97204"
IP = ("203.0.113.5",)


def capture(name, html="", **fields):
    url = f"https://{name}/"
    return Capture(url, pages={PageKind.HOME: Page(url, f"<p>Bags</p>{html}".encode())}, **fields)


def site(name, html="", registration=None, **fields):
    parsed = ParsedCapture(capture(name, html, **fields))
    looked_up = lookup_identifiers(parsed.capture, registration or Registration())
    identifiers = (*find_identifiers(parsed), *looked_up)
    return Site(name, identifiers, parsed.capture.captured_at, detect_platform(parsed))


def evidence(*sites, **rulings):
    suspects = frozenset(one.name for one in sites if one.suspect)
    return weigh(find_links(sites, EvidenceSettings()), Rulings(suspects, **rulings))


def twins(html="", **fields):
    return evidence(site("a.test", html, **fields), site("b.test", html, **fields))


def analytics(account):
    return f"<script>gtag('config', '{account}')</script>"


def assert_ignored(found, reason):
    assert found.groups == ()
    assert {link.strength for link in found.links} == {Strength.IGNORED}
    assert any(reason in link.reason for link in found.links)


@pytest.mark.parametrize(
    "html", [analytics("UA-4815162-1"), "kq7@gmail.com", '<script src="/k7qz2m9x.js"></script>']
)
def test_strong_evidence_links_on_its_own(html):
    assert twins(html).groups == PAIR


def test_a_registrant_links_unless_anyone_has_the_name():
    assert twins(registration=Registration(registrant_name="Orla Fennick")).groups == PAIR
    assert twins(registration=Registration(registrant_name="Wang Wei")).groups == ()


def test_cdn_addresses():
    assert_ignored(twins(ips=("104.21.3.4", "2606:4700::1")), "CDN")


def test_platform_addresses():
    assert_ignored(twins(ips=("23.227.38.65",)), "platform")
    assert_ignored(twins("<script>window.SHOPLAZZA={}</script>", ips=IP), "Shoplazza")


def test_shared_hosting_needs_an_independent_signal():
    hosted = twins(ips=IP, registration=Registration(name_servers=("ns1.host.test",)))
    assert [link.strength for link in hosted.links] == [Strength.SOFT] * 2
    sites = [site("a.test", STREET, ips=IP), site("b.test", STREET, ips=IP), site("c.test", ips=IP)]
    assert evidence(*sites).groups == PAIR


def test_addresses_are_reassigned():
    def seen(name, year):
        return site(name, ips=IP, captured_at=datetime(year, 1, 1, tzinfo=UTC))

    assert_ignored(evidence(seen("a.test", 2025), seen("b.test", 2026)), "30 days")


@pytest.mark.parametrize("name", ["Domains By Proxy, LLC", "Web Commerce Communications Limited"])
def test_privacy_services_and_proxies_that_look_like_companies(name):
    contact = Registration(
        registrant_organisation=name, registrant_phone="+1.4806242599", registrant_address=STREET
    )
    assert_ignored(twins(registration=contact), "privacy service")


@pytest.mark.parametrize(
    "name", ["Client Care", "Host Master", "Domain Expired", "N/A", "Ano Nymous", "Personal data"]
)
def test_registrants_that_name_nobody(name):
    assert twins(registration=Registration(registrant_name=name)).groups == ()


def test_hotlines_and_agents_addresses():
    assert_ignored(twins("To track a parcel, call 1-800-275-8777"), "template")
    assert twins("71-75 Shelton Street, Covent Garden, London, WC2H 9JQ", ips=IP).groups == ()


def test_the_registrars_abuse_contact():
    assert twins(registration=Registration(registrant_email="abuse@reg.test")).links == ()


def test_seizure_pages():
    assert page_state(ParsedCapture(capture("gbcinternetenforcement.net")))[0] == State.SEIZED
    seized = Registration(name_servers=("NS1.FBI.SEIZED.GOV.",))
    assert registration_state(capture("a.test"), seized)[0] == State.SEIZED


@pytest.mark.parametrize("words", ["This domain is parked", "Checking your browser"])
def test_parking_pages_and_challenges(words):
    assert page_state(ParsedCapture(capture("a.test", words)))[0] != State.LIVE


def test_redirects_to_an_innocent_site():
    moved = [Site(name, (), redirects_to="c.test") for name in PAIR[0]]
    assert_ignored(evidence(*moved, Site("c.test", (), suspect=False)), "not a suspect")
    assert evidence(*moved, Site("c.test", ())).groups == (("a.test", "b.test", "c.test"),)


def test_the_brands_own_values():
    html = analytics("UA-4815162-1")
    clones = [site(name, html + "care@brand.test") for name in PAIR[0]]
    brand = site("brand.test", html)._replace(suspect=False)
    assert_ignored(evidence(*clones, brand, innocents=frozenset({"brand.test"})), "official")


@pytest.mark.parametrize("account", ["UA-82702-49", "UA-23581568-13"])
def test_platform_wide_and_template_ids(account):
    assert_ignored(twins(analytics(account)), "template")


def test_an_id_that_is_mostly_on_cleared_sites():
    sites = [
        site(f"{i}.test", analytics("UA-4815162-1"))._replace(suspect=i < 2) for i in range(20)
    ]
    assert_ignored(evidence(*sites), "not suspects")


@pytest.mark.parametrize("account", ["UA-000000-1", "UA-12345678-9", "G-XXXXXXXXXX", "GTM-XXXXXX"])
def test_placeholders(account):
    assert_ignored(twins(analytics(account)), "placeholder")


@pytest.mark.parametrize(
    "text", ["logo@2x.png", "info@mysite.com", "you@example.com", "max@mustermann.de"]
)
def test_not_really_emails(text):
    assert twins(text).groups == ()


def test_free_mail_and_role_addresses():
    assert evidence(site("a.test", "kq@163.com"), site("b.test", "zr@163.com")).links == ()
    assert evidence(site("a.test", "info@a.test"), site("b.test", "info@b.test")).links == ()
    assert evidence(site("a.test", "info@b.test"), site("b.test")).groups == PAIR


def test_a_link_to_another_shop_proves_little_unless_it_is_to_its_checkout():
    for path, groups in (("", ()), ("checkout", PAIR)):
        linking = site("a.test", f'<a href="https://b.test/{path}">Go</a>')
        assert evidence(linking, site("b.test")).groups == groups


@pytest.mark.parametrize("platform", ["myshoplaza.com", "x.yupoo.com", "rf.gd", "hotishop.com"])
def test_tenants_of_one_platform(platform):
    owner = Registration(registrant_organisation="Platform Holdings")
    assert evidence(*(site(f"{n}.{platform}", "", owner) for n in "ab")).groups == ()
    assert len(evidence(site("a.kq7.com"), site("b.kq7.com")).groups) == 1


@pytest.mark.parametrize("registry", ["us.com", "uk.com", "in.net", "us.org"])
def test_domains_under_a_private_registry_keep_their_evidence(registry):
    names = (f"a.{registry}", f"b.{registry}")
    assert evidence(*map(site, names)).links == ()
    owner = Registration(registrant_name="Orla Fennick")
    assert evidence(*(site(name, "", owner) for name in names)).groups == (names,)


def test_an_embed_does_not_link_a_page_to_the_service():
    for html, groups in (
        ('<iframe src="https://b.test/shr7"></iframe>', ()),
        ('<script src="https://static.b.test/js/embed_v1.js"></script>', ()),
        ('<script src="https://analytics.b.test/a.js"></script>', ()),
        ('<link rel="stylesheet" href="https://b.test/themes/red/main.css">', PAIR),
    ):
        assert evidence(site("a.test", html), site("b.test")).groups == groups
    page = site("a.test", '<script src="https://airtable.com/a.js"></script>')
    assert evidence(page, site("airtable.com")).groups == ()


def test_a_tenant_is_a_shop_of_its_own():
    linking = site("a.test", '<a href="https://one.hotishop.com/checkout">Pay</a>')
    found = evidence(linking, site("one.hotishop.com"), site("two.hotishop.com"))
    assert found.groups == (("a.test", "one.hotishop.com"),)


def test_hacked_doorways_and_doorways_with_several_customers():
    assert twins(redirects=(Hop("https://door.test/?tid=UA-4815162-1"),)).links == ()


def test_platform_boilerplate():
    assert twins("Write to privacy@shopify.com or casework@ico.org.uk").groups == ()


def test_same_kit_different_owner():
    kit = '<script src="/wp-content/plugins/pay/k7qz2m9x.js"></script>'
    vendor = '<script src="https://widgets.test/chat.js"></script>'
    assert evidence(*(site(f"{i}.test", kit + vendor) for i in range(30))).groups == ()


def test_a_throwaway_back_end_links_a_crowd():
    html = '<script src="https://api.kq7.top/app.js"></script>'
    assert twins(html).groups == ()
    assert len(evidence(*(site(f"{i}.test", html) for i in range(10))).groups) == 1


def test_empty_values():
    assert twins().links == ()
    blank = (Identifier("email", "", "home"),)
    assert_ignored(evidence(Site("a.test", blank), Site("b.test", blank)), "empty")
