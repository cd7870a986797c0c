import json
import subprocess
import sys
from dataclasses import replace

import pytest

from benchmarks.demo_captures import captures_of
from shoptrace.basics.errors import InputError
from shoptrace.basics.hosts import shop_name
from shoptrace.demo.web import DemoWeb
from shoptrace.features.extract import extract
from shoptrace.features.triage.model import BUNDLED, Model
from shoptrace.records import Brand, Capture, Identifier, Price, Signals, State
from shoptrace.settings import TriageSettings
from tests.features import real_kits
from tests.features.small_shops import FREE_MAIL, HONEST, WOOCOMMERCE, shop_page, signals_of

BRANDS = [Brand("Valmora", official_sites=("valmora.example",))]
THRESHOLD = TriageSettings().threshold
REPLICAS = shop_page(
    "Buy now",
    "${}",
    "cart",
    off=0.8,
    footer="<p>Best replica goods. WhatsApp us, pay by Western Union",
)
ARTICLE = """<title>How to spot a Valmora replica</title><h1>Replica bags flood the web</h1>
    <p>A replica handbag in AAA quality sells for $99, while the real one costs $2,400. Sellers ask
    for Western Union and answer only on WhatsApp, and their banners shout "buy now" at visitors.
    <p>Police seized goods worth €3,000,000 last year.<p>They were sold at $50, $80 and $120."""


def assess(host, signals, **facts):
    return Model.bundled().assess(host, signals, brands=BRANDS, **facts)


@pytest.mark.parametrize(
    ("host", "button", "price", "menu"), HONEST, ids=[row[0] for row in HONEST]
)
@pytest.mark.parametrize(
    ("page", "age_days"),
    [({}, None), ({"files": WOOCOMMERCE}, None), ({"off": 0.2}, 900), ({}, 200)],
    ids=["plain", "woocommerce", "sale", "young"],
)
def test_a_small_honest_shop_is_not_convicted(host, button, price, menu, page, age_days):
    signals = signals_of(host, shop_page(button, price, menu, **page), FREE_MAIL)
    found = assess(host, signals, age_days=age_days)
    assert found.is_shop
    assert found.score < THRESHOLD, found


def test_language_alone_does_not_move_the_score():
    scores = {
        assess("a.example", signals_of("a.example", shop_page(*row[1:]))).score for row in HONEST
    }
    assert max(scores) < 0.15


def test_a_blatant_replica_shop_scores_high_and_is_told_why():
    host = "cheap-valmora.example"
    found = assess(host, signals_of(host, REPLICAS, FREE_MAIL), age_days=12)
    assert found.is_shop
    assert found.score > 0.99
    assert {
        "discounts: 80% off, on 100% of the goods",
        "name: it holds the brand Valmora, but is not an official site",
        "domain age: 12 days",
        "payment: Western Union or another way that cannot be taken back",
        "contacts: a free mailbox, and no postal address",
        "wording: it speaks of replicas",
    } <= set(found.reasons)


ADDRESS = Identifier("address", "1 high st", "home")
STRUCK_YEN = "<span class=normalprice>￥{old:,}円</span><span>￥{new:,}円</span>"


@pytest.mark.parametrize(
    ("host", "html", "reason"),
    [
        ("hackerneu.example", real_kits.woocommerce(), "discounts: 30% off, on 100% of the goods"),
        ("valmoraschweiz.example", real_kits.brand_and_place(), "name: it holds the brand"),
        ("kq.example", real_kits.flea_market("", STRUCK_YEN), "discounts: 46% off"),
        ("kq.sevenwords.top", real_kits.flea_market("<img src={url}>"), "goods: their pictures"),
    ],
    ids=["woocommerce", "brand and place", "flea market", "flea market without old prices"],
)
def test_fakes_as_they_really_are_need_no_likeness_to_known_ones(host, html, reason):
    signals = signals_of(host, html, ADDRESS)
    found = replace(Model.bundled(), traits={}).assess(host, signals, brands=BRANDS)
    assert found.score > THRESHOLD
    assert found.reasons[0].startswith(reason)
    assert len(set(found.reasons)) == len(found.reasons)


def test_a_sale_scores_no_higher_when_its_new_prices_were_lost():
    whole = assess("a.example", signals_of("a.example", real_kits.woocommerce()))
    prices = tuple(Price(amount * 10, struck=True) for amount in range(1, 13))
    lost = assess("a.example", extract(Capture("https://a.example/", prices=prices)).signals)
    assert THRESHOLD < lost.score <= whole.score
    assert lost.reasons == ("discounts: 100% of the prices are struck through",)


def test_deeper_discounts_never_score_lower():
    sales = (Signals(prices=20, struck=0.5, discounted=1, discount=n / 20) for n in range(1, 20))
    scores = [round(assess("a.example", signals).score, 9) for signals in sales]
    assert scores == sorted(scores)


def test_a_dealers_sale_is_cleared_by_what_a_fake_cannot_copy():
    footer = "VAT number GB123 <a href=https://facebook.com/dealer></a>"
    html = shop_page("Add to cart", "${}", "cart news", off=0.7, footer=footer)

    def score(host, age_days):
        return assess(host, signals_of(host, html, ADDRESS), age_days=age_days).score

    assert score("valmora-outlet-dealer.example", 8 * 365) < THRESHOLD
    assert score("valmora-outlet-dealer.example", 90) > THRESHOLD
    assert score("valmora-outlet.old-host.example", 8 * 365) > THRESHOLD


def test_copied_tags_and_badges_do_not_acquit_it():
    credit = Signals(tags=5, services=20, profiles=4, reviews=True, processor=True, company_pages=3)
    host = "cheap-valmora.example"
    found = assess(host, signals_of(host, REPLICAS) | credit)
    assert found.score > 0.9
    assert found.reasons[-1].startswith("in its favour")


@pytest.mark.parametrize(
    "more",
    [
        "",
        '<meta property="og:type" content="article"><li>Fake: $99<li>Real: $2,400<li>Used: $900',
        '<a href="/2026/why-not-put-that-bag-in-your-cart">More</a><a href="/fake-bag">x</a>',
    ],
)
def test_an_article_about_replicas_is_not_a_shop(more):
    found = assess("valmora-fans.example", signals_of("valmora-fans.example", ARTICLE + more))
    assert not found.is_shop
    assert found.score < THRESHOLD
    assert found.reasons[0].startswith("not a shop")


def test_a_catalogue_that_takes_orders_by_messenger_is_a_shop():
    html = "<h1>Valmora replica bags, 1:1 quality</h1><img src=a.jpg><p>WhatsApp for prices"
    found = assess("albums.example", signals_of("albums.example", html))
    assert found.is_shop
    assert found.score > THRESHOLD


def test_an_official_site_is_never_a_fake():
    found = assess("outlet.valmora.example", signals_of("outlet.valmora.example", REPLICAS))
    assert (found.score, found.reasons) == (0, ("an official site of Valmora",))


def test_an_unknown_age_lies_between_young_and_old():
    young, unknown, old = (
        assess("a.example", Signals(prices=9), age_days=d).score for d in (5, None, 4000)
    )
    assert young > unknown > old


def test_a_model_is_saved_as_plain_numbers(tmp_path):
    Model.bundled().save(tmp_path / "model.json")
    assert Model.load(tmp_path / "model.json") == Model.bundled()
    saved = json.loads((tmp_path / "model.json").read_bytes())
    assert saved == json.loads(BUNDLED.read_bytes()) | {"basis": saved["basis"]}


@pytest.mark.parametrize(
    "change",
    [
        {"format": 3},
        {"bias": "high"},
        {"bias": float("nan")},
        {"traits": 7},
        {"traits": {"menus": ["a"]}},
        {"format": 1, "traits": {"prices": 1}},
        {"traits": {"prices": 1}},
    ],
)
def test_a_bad_model_is_refused(tmp_path, change):
    (tmp_path / "model.json").write_text(json.dumps(json.loads(BUNDLED.read_text()) | change))
    with pytest.raises(InputError, match="not a triage model"):
        Model.load(tmp_path / "model.json")


def test_scoring_needs_no_heavy_library():
    code = (
        "import sys, shoptrace.features.triage; sys.exit(bool({'numpy', 'bs4'} & {*sys.modules}))"
    )
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


def test_the_demo_webs_fakes_are_suspects_and_its_honest_shops_are_not():
    web, passed = DemoWeb(), {True: set(), False: set()}
    for capture in captures_of(web):
        features, shop = extract(capture), shop_name(capture.url)
        if features.state is State.LIVE:
            site = web.sites[shop]
            found = Model.bundled().assess(
                shop, features.signals, brands=[site.brand], age_days=site.age_days
            )
            passed[site.honest].add(found.score >= THRESHOLD)
    assert passed == {True: {False}, False: {True}}
