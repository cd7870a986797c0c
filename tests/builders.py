"""Small shops, and workspaces that the real code fills with them."""

import json
import random
import tempfile
from datetime import UTC, datetime
from html import escape
from pathlib import Path
from unittest import mock

import cv2
import numpy as np

from benchmarks.real_sites import write_dataset
from shoptrace.basics import clock
from shoptrace.pipeline import cluster_workspace
from shoptrace.records import Capture, Hit, Hop, HopCause, Lookups, Page, PageKind
from shoptrace.settings.capture import CaptureSettings
from shoptrace.tracking.deciding import Proposal, decide
from shoptrace.tracking.importing import import_captures
from shoptrace.tracking.shop_status import StatusUpdater
from shoptrace.workspace import sql
from shoptrace.workspace.brands import save_brands
from shoptrace.workspace.decisions import DecisionKind
from shoptrace.workspace.folder import Workspace
from shoptrace.workspace.shops import ALL_SHOPS, Origin, matching_ids

AT = datetime(2027, 1, 1, 3, 4, 5, tzinfo=UTC)
HOSTILE = (
    "=cmd|' /C calc'!A0 <script>alert(1)</script>\"'><img src=x onerror=alert(2)>\x1b[2J\u202e"
)
# The buttons of these shops send nothing, for which a crawler would wait some seconds each time.
NO_CART = CaptureSettings(add_to_cart=False)
_TAGS = ["div", "section", "ul", "aside", "nav", "figure", "span", "dl", "article", "details"]


def shop(
    host,
    template=None,
    *,
    title=None,
    email="",
    phone="",
    analytics="",
    body="",
    fake=True,
    at=AT,
    redirects=(),
    product="",
    screenshot=False,
    brand="",
    ip="",
    whois="",
    **fields,
):
    """A live shop. Those of one `template` look alike; by default each has its own.

    `redirects` are the URLs that led here, `product` is the path of the page that a search named,
    `brand` is on offer and was searched for, `body` is more markup, and `fields` go to `Capture`.
    """
    contacts = "".join(
        part
        for value, part in (
            (email, f'<p>Write to <a href="mailto:{escape(email)}">{escape(email)}</a></p>'),
            (phone, f"<p>Phone: {escape(phone)}</p>"),
            (analytics, f"<script>gtag('config', '{analytics}');</script>"),
            (brand, f'<a href="/brands/1">{escape(brand)}</a>'),
        )
        if value
    )
    html = _storefront(template or host, title or host, contacts + body, fake).encode()
    home = f"https://{host}/"
    url = home + product.removeprefix("/")
    headers = (("Content-Type", "text/html; charset=utf-8"),)
    pages = {PageKind.HOME: Page(home, html, html, 200, headers)}
    if product:
        listing = html.replace(b"<main>", b"<main><h2>The product that was found</h2>")
        pages[PageKind.RESULT] = Page(url, listing, listing, 200, headers)
    start = redirects[0] if redirects else url
    defaults = {
        "redirects": tuple(Hop(hop, HopCause.HTTP, 302) for hop in redirects),
        "pages": pages,
        "screenshot": picture(template or host) if screenshot else None,
        "result_screenshot": picture(url) if screenshot and product else None,
        "ips": (ip,) if ip else (),
        "lookups": Lookups(whois=whois.encode() or None),
        "hits": (Hit(start, brand, f"{brand} outlet", "searxng", 1),) if brand else (),
    }
    return Capture(url, at, **defaults | fields)


def dead(host, at=AT):
    return Capture(f"https://{host}/", at, failure=f"{host} is not in the DNS")


def whois_record(domain, created="2026-12-01", registrar="Quickreg Ltd", **registrant):
    """A WHOIS answer. `registrant` takes name, email, phone, street, city and postal_code."""
    lines = [
        f"Domain Name: {domain.upper()}",
        f"Creation Date: {created}T00:00:00Z",
        f"Registrar: {registrar}",
        f"Registrar Abuse Contact Email: abuse@{registrar.split()[0].lower()}.net",
        *(f"Registrant {key.replace('_', ' ').title()}: {v}" for key, v in registrant.items()),
    ]
    return "\n".join(lines) + "\n"


def picture(seed, width=640, height=400):
    """A JPEG of coloured bands."""
    rng = random.Random(seed)
    bands = np.array([list(rng.randbytes(3)) for _ in range(4)], np.uint8)
    pixels = np.tile(np.repeat(bands, height // 4, axis=0)[:, None], (1, width, 1))
    return cv2.imencode(".jpg", pixels)[1].tobytes()


def add(workspace, captures, cluster=True):
    """Import captures as one more night. A story that begins at `AT` may run past today."""
    captures = list(captures)
    today = max([clock.now(), *(one.captured_at or AT for one in captures)])
    with tempfile.TemporaryDirectory() as folder, mock.patch.object(clock, "now", lambda: today):
        summary = import_captures(workspace, write_dataset(Path(folder), captures))
    assert not summary.skipped, summary.skipped
    if cluster:
        cluster_workspace(workspace)


def filled(path, captures, *, brands=(), cluster=True):
    """A new workspace with these captures. Use it in a `with`, or close it."""
    workspace = Workspace(path, create=True)
    save_brands(workspace.db, brands)
    add(workspace, captures, cluster)
    return workspace


def searched(path, captures, origin=Origin.SEARCH):
    """A workspace whose shops a search found, so that triage says which are suspects."""
    workspace = filled(path, captures, cluster=False)
    sql.execute(workspace.db, "UPDATE shops SET origin = ?", (origin,))
    StatusUpdater(workspace).refresh(matching_ids(workspace.db, ALL_SHOPS))
    cluster_workspace(workspace)
    return workspace


def rule(workspace, kind, *subjects, author="analyst", reason=""):
    """Make one decision, such as `rule(workspace, "same", "a.example", "b.example")`."""
    return decide(workspace, [Proposal(DecisionKind(kind), subjects, author, reason)])


def programs_of(workspace):
    """The programs as a set of sets of shops, without their doorways."""
    query = """SELECT json_group_array(name) FROM shops
             WHERE current AND program_id AND role = 'shop' GROUP BY program_id"""
    return {frozenset(json.loads(names)) for names in sql.column(workspace.db, query)}


def _storefront(template, title, footer, fake):
    rng = random.Random(template)

    def word():
        return "".join(rng.choice("bdfgklmnprstvz") + rng.choice("aeiou") for _ in range(3))

    def block(inner):
        for tag in rng.choices(_TAGS, k=3):
            inner = f'<{tag} class="{word()}-{word()}">{inner}</{tag}>'
        return inner

    def price():
        if fake:
            return f"<del>${rng.randint(900, 1900)}.00</del> <b>${rng.randint(39, 99)}.00</b>"
        return f"<b>${rng.randint(20, 90)}.00</b>"

    scripts = "".join(f'<link rel="stylesheet" href="/{word()}/{word()}.css">' for _ in range(8))
    goods = "".join(
        block(
            f'<a href="/product/{word()}">{word()} bag</a> {price()} <button>Add to cart</button>'
        )
        for _ in range(12)
    )
    prose = "".join(block(f"<p>{' '.join(word() for _ in range(7))}.</p>") for _ in range(6))
    bait = "<p>1:1 replica bags, AAA quality, 90% off. Pay by Western Union.</p>" if fake else ""
    return (
        f'<!doctype html><html lang="en"><head><meta charset="utf-8"><title>{escape(title)}</title>'
        f'{scripts}</head><body><a href="/cart">Cart</a><main>{bait}{goods}{prose}</main>'
        f"<footer>{footer}</footer></body></html>"
    )
