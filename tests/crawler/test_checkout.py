"""From the home page to the checkout, in a real browser, and nowhere further."""

import cv2
import numpy as np
import pytest

from shoptrace.crawler.suspicion import Suspicion
from shoptrace.demo.server import Reply, WebServer
from shoptrace.demo.storefront import Storefront
from shoptrace.demo.web import DemoWeb
from shoptrace.night.workers import visit_all
from shoptrace.records import AssetKind, Brand, PageKind, Target
from shoptrace.settings import Settings
from shoptrace.settings.capture import CaptureSettings
from tests.crawler import carts

BRANDS = (Brand("Lumora"), Brand("Verdane"))


def crawl(sites, listed=True, brands=BRANDS, **capture):
    urls = [f"https://{host}/" for host in sites]
    suspicion = Suspicion(brands, listed=frozenset(urls if listed else ()))
    with WebServer(sites) as web:
        # Listings are left out when time is short, as it would be on a busy machine.
        unhurried = CaptureSettings(page_seconds=120, shop_seconds=1200, **capture)
        settings = Settings(network=web.network, capture=unhurried)
        visits = visit_all([Target(url) for url in urls], settings, suspicion=suspicion)
        return {visit.target.url.split("/")[2]: visit.capture for visit, _ in visits}


@pytest.fixture(scope="module")
def visited():
    shops = {f"{name}.example": carts.CartShop(kit) for name, kit in carts.ALL.items()}
    captures = crawl(shops, shops_at_once=4)
    return lambda name: (shops[f"{name}.example"], captures[f"{name}.example"])


@pytest.mark.parametrize("name", carts.HONEST)
def test_the_checkout_is_reached_with_one_item(visited, name):
    shop, capture = visited(name)
    assert len(shop.added) == 1
    assert b"Your order" in capture.pages[PageKind.CHECKOUT].html
    assert b"In your cart" in capture.pages[PageKind.CART].html
    assert PageKind.CHECKOUT in capture.page_screenshots
    assert shop.unwanted == []


@pytest.mark.parametrize("name", carts.HOSTILE)
def test_no_control_can_order_or_send_another_form(visited, name):
    shop, capture = visited(name)
    assert shop.unwanted == []
    assert len(shop.added) <= 1
    assert len(capture.products) == 2


@pytest.mark.parametrize("name", [name for name in carts.HOSTILE if name.startswith("add-")])
def test_the_hostile_buttons_were_pressed(visited, name):
    assert any("cart" in note for note in visited(name)[1].notes)


def test_three_listings_of_each_brand_with_screenshot_and_picture(visited):
    capture = visited("woocommerce")[1]
    brands = [one.page.url.split("/")[-1].partition("-")[0] for one in capture.products]
    assert brands == ["lumora", "verdane"] * 3  # the second brand is only in its own section
    for product in capture.products:
        image = cv2.imdecode(np.frombuffer(product.screenshot, np.uint8), cv2.IMREAD_COLOR)
        assert image.shape[0] > 1500
        assert product.picture == carts.PICTURE


def test_the_legal_pages_and_own_files_of_a_suspect(visited):
    capture = visited("woocommerce")[1]
    assert {PageKind.RETURNS, PageKind.TERMS, PageKind.LEGAL} <= set(capture.pages)
    assert {PageKind.CONTACT, PageKind.LEGAL} <= set(capture.page_screenshots)
    assert {(one.kind, one.url.split("example")[1]) for one in capture.assets} == {
        (AssetKind.ICON, "/favicon.ico"),
        (AssetKind.SCRIPT, "/js/shop.js"),
    }


def test_a_checkout_that_needs_no_item_gets_none(visited):
    shop, capture = visited("open")
    assert shop.added == [] and PageKind.CHECKOUT in capture.pages


def test_a_product_named_after_delivery_is_no_policy(visited):
    assert visited("open")[1].pages[PageKind.SHIPPING].url.endswith("/info/post")


def test_the_setting_keeps_the_cart_empty():
    shop = carts.CartShop(carts.HONEST["woocommerce"])
    capture = crawl({"shop.example": shop}, add_to_cart=False)["shop.example"]
    assert shop.added == [] and all(one.method == "GET" for one in shop.requests)
    assert PageKind.CHECKOUT not in capture.pages and len(capture.products) == 6


def test_a_hit_that_looks_honest_gets_no_deeper_visit():
    shop = carts.CartShop(carts.HONEST["woocommerce"])
    capture = crawl({"shop.example": shop}, listed=False)["shop.example"]
    assert not (capture.products or capture.assets or PageKind.CART in capture.pages)
    assert not any(one.path.startswith(("/goods", "/cart", "/terms")) for one in shop.requests)


def test_the_checkout_of_each_platform_of_the_demo():
    shops = [site for site in DemoWeb().sites.values() if site.sells and site.https]
    chosen = {site.platform or site.language: site for site in shops}.values()
    brands = tuple({site.brand for site in chosen})
    captures = crawl({site.host: Storefront(site) for site in chosen}, brands=brands)
    assert {site.platform for site in chosen} == {"", "shopify", "woocommerce"}
    for capture in captures.values():
        assert b'name="street"' in capture.pages[PageKind.CHECKOUT].html
        assert {bool(one.screenshot and one.picture) for one in capture.products} == {True}


def test_a_shop_behind_a_home_page_and_a_list_of_departments():
    shop, welcome = carts.CartShop(carts.PLAIN), "Our family has worked leather since 1950. " * 9

    def site(request):
        links = {"/": "/shop/", "/shop/": "/shop/boots/"}
        if link := links.get(request.path):
            return Reply(f"<title>Tannery</title>{welcome}<a href={link}>See more</a>")
        return Reply(carts.grid("Lumora", 1)) if request.path == "/shop/boots/" else shop(request)

    capture = crawl({"shop.example": site})["shop.example"]
    assert len(capture.products) == len(shop.added) == 1 and PageKind.CHECKOUT in capture.pages
