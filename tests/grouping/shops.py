"""Small shops for tests: stock ones of real platforms, and copies of invented kits."""

import string
from random import Random

import cv2
import numpy as np

from shoptrace.basics.hosts import shop_name
from shoptrace.constraints.mining.evidence import Evidence, Rulings
from shoptrace.features.extract import extract
from shoptrace.grouping.commonness import bundled
from shoptrace.grouping.default import group_shops
from shoptrace.grouping.reader import ShopReader
from shoptrace.records import Capture, Page, PageKind, Shop
from shoptrace.settings import GroupingSettings

WOOCOMMERCE = """<!doctype html><html><head><title>{name}</title>
<link rel="stylesheet" href="/wp-content/themes/storefront/style.css?ver=4.6.1">
<link rel="stylesheet" href="/wp-content/plugins/woocommerce/assets/css/woocommerce.css?ver=11.2">
<link rel="stylesheet" href="/wp-includes/css/dist/block-library/style.min.css?ver=7.1">
<script src="/wp-includes/js/jquery/jquery.min.js?ver=3.7.1"></script>
<script src="/wp-content/plugins/woocommerce/assets/js/frontend/woocommerce.min.js?ver=11.2">
</script></head><body class="home woocommerce-js theme-storefront wp-embed-responsive">
<div id="page" class="hfeed site"><header id="masthead" class="site-header"><div class="col-full">
<a class="skip-link screen-reader-text" href="#content">Zum Inhalt springen</a>
<div class="site-branding"><a href="/">{name}</a></div>
<nav class="main-navigation"><ul class="menu">
<li class="menu-item"><a href="/shop/">Shop</a></li><li><a href="/warenkorb/">Warenkorb</a></li>
<li><a href="/kasse/">Kasse</a></li><li><a href="/mein-konto/">Mein Konto</a></li></ul></nav></div>
</header><main class="site-main"><p>{about}</p><ul class="products columns-4">{products}</ul></main>
<p>Es befinden sich keine Produkte im Warenkorb.</p>
<footer id="colophon" class="site-footer"><a href="/impressum/">Impressum</a>
<a href="/datenschutzerklaerung/">Datenschutz</a><a href="/agb/">AGB</a>
<a href="/widerrufsbelehrung/">Widerruf</a><a href="/versandarten/">Versandarten</a>
<div class="site-info">© {name} 2027 <a href="https://woocommerce.com">Erstellt mit WooCommerce</a>
</div></footer></div></body></html>|<li class="product type-product instock purchasable">
<a href="/produkt/{item}/" class="woocommerce-LoopProduct-link">
<img src="/wp-content/uploads/2026/03/{item}.jpg"><h2 class="woocommerce-loop-product__title">{item}
</h2><span class="price"><bdi>{price},00 €</bdi></span></a>
<a href="?add-to-cart={price}" class="button add_to_cart_button">In den Warenkorb</a></li>"""

SHOPIFY = """<!doctype html><html><head><title>{name}</title>
<script src="/cdn/shop/t/2/assets/constants.js"></script>
<script src="/cdn/shop/t/2/assets/global.js"></script>
<link rel="stylesheet" href="/cdn/shop/t/2/assets/base.css">
<link rel="stylesheet" href="/cdn/shop/t/2/assets/component-card.css"></head><body class="gradient">
<a class="skip-to-content-link button visually-hidden" href="#MainContent">Skip to content</a>
<div class="announcement-bar"><p class="announcement-bar__message">Welcome to our store</p></div>
<sticky-header class="header-wrapper"><header class="header page-width">
<a class="header__heading-link" href="/">{name}</a><nav class="header__inline-menu">
<a href="/collections/all">Catalog</a><a href="/pages/contact">Contact</a><a href="/cart">Cart</a>
</nav></header></sticky-header><main id="MainContent" class="content-for-layout"><p>{about}</p>
<h2>Featured products</h2><slider-component><ul class="grid product-grid">{products}</ul>
</slider-component></main><footer class="footer"><h2>Subscribe to our emails</h2>
<div class="footer__copyright">© 2027, {name}
<a href="https://www.shopify.com">Powered by Shopify</a>
<a href="/policies/refund-policy">Refund policy</a><a href="/policies/privacy-policy">Privacy policy
</a><a href="/policies/terms-of-service">Terms of service</a></div></footer>
<ul hidden><li>Choosing a selection results in a full page refresh.</li></ul></body></html>|
<li class="grid__item"><div class="card-wrapper"><div class="card card--standard">
<img src="/cdn/shop/files/{item}.jpg"><h3 class="card__heading">
<a class="full-unstyled-link" href="/products/{item}">{item}</a></h3><div class="price">
<span class="price-item price-item--regular">${price}.00</span></div></div></div></li>"""


def words(random, count):
    letters = string.ascii_lowercase
    return ["".join(random.choices(letters, k=random.randint(5, 9))) for _ in range(count)]


def prose(seed, sentences, name="us"):
    random = Random(seed)
    return " ".join(f"{' '.join(words(random, 6))} at {name}." for _ in range(sentences))


def kit(seed, size=6):
    """A template of its own, with about `size` scripts, menu entries and sentences."""
    random = Random(f"kit {seed}")
    folder = words(random, 1)[0]
    scripts = "".join(f'<script src="/{folder}/{w}.js"></script>' for w in words(random, size))
    tags = random.choices(["div", "span", "section", "p", "li", "em", "h3"], k=size)
    menu = "".join(
        f'<{tag} class="{w}-box"><a href="/{w}.html">{w}</a></{tag}>'
        for tag, w in zip(tags, words(random, size), strict=True)
    )
    return (
        f"<html><head><title>{{name}}</title>{scripts}</head><body><h1>{{name}}</h1><p>{{about}}</p>"
        f"{{products}}<p>{prose(seed, size, '{name}')}</p>{menu}</body></html>"
        f'|<div class="{folder}"><a href="/product/{{item}}">{{item}}</a> ${{price}}.00</div>'
    )


def faint_kit():
    """One script and one link: enough for a crowd, but not for a pair."""
    return kit("faint", 1).replace(prose("faint", 1, "{name}"), "")


def theme(folder):
    """A theme that no table knows, in a shop with only the stock pages."""
    random = Random(folder)
    files = "".join(f'<script src="{folder}/{w}.js"></script>' for w in words(random, 8))
    tags = random.choices(["div", "span", "section", "p", "li", "em", "h3"], k=40)
    boxes = "".join(
        f'<{tag} class="{w}"></{tag}>' for tag, w in zip(tags, words(random, 40), strict=True)
    )
    return (
        f"<html><head><title>{{name}}</title>{files}</head><body>{boxes}<p>{{about}}</p>"
        '{products}<a href="/cart/">Cart</a><a href="/contact/">Contact</a></body></html>'
        '|<a href="/product/{item}">{item}</a> ${price}.00'
    )


def strip(colour):
    """A header of one colour, given as blue, green and red."""
    return cv2.imencode(".png", np.full((150, 320, 3), colour, np.uint8))[1].tobytes()


def capture(label, template, *, policies=None, colour=None):
    """The shop at `label`.example, with its own name, blurb and products."""
    random, name, url = Random(label), label.replace("-", " ").title(), f"https://{label}.example/"
    page, card = template.split("|")
    products = "".join(card.format(item=w, price=random.randint(9, 99)) for w in words(random, 8))
    html = {PageKind.HOME: page.format(name=name, about=prose(label, 2), products=products)}
    if policies is not None:
        for kind in (PageKind.PRIVACY, PageKind.SHIPPING):
            html[kind] = f"<p>{prose(f'{policies} {kind}', 12, name)}</p>"
    pages = {kind: Page(url, text.encode()) for kind, text in html.items()}
    return Capture(url, pages=pages, header_strip=colour and strip(colour))


def shop(capture):
    return Shop(shop_name(capture.url), extract(capture).tokens)


def shops_of(prefix, count, template, **parts):
    return [
        shop(capture(f"{prefix}-{string.ascii_lowercase[n]}", template, **parts))
        for n in range(count)
    ]


def names(shops):
    return tuple(sorted(shop.name for shop in shops))


def group(shops, *, groups=(), links=(), settings=None, legitimate=(), **rulings):
    evidence = Evidence(names(shops), tuple(links), tuple(groups), ())
    rulings = Rulings(frozenset(evidence.shops), **rulings)
    settings = settings or GroupingSettings()
    table = bundled().including(legitimate)
    return group_shops(ShopReader.of(shops), evidence, rulings, settings, table=table)
