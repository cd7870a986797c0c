"""A page that was planted on another's site, from its capture to each place that names it."""

import csv
import gzip
import json
import re
import zipfile
from dataclasses import replace
from datetime import timedelta

import pytest
import stix2
from pymisp import MISPEvent

import shoptrace
from shoptrace.night.summary import summarise
from shoptrace.records import Brand, Page, PageKind, Placement
from shoptrace.research.dataset import build_dataset
from shoptrace.workspace import sql
from shoptrace.workspace.pruning import prune
from tests.builders import AT, add, filled, programs_of, rule, shop, whois_record

DAY = timedelta(days=1)
VICTIM, PATH = "tea.example", "/wp-content/x/it's.html"
URL = f"https://{VICTIM}{PATH}"
CROOK, OWN_ID, OWN_MAIL = "bagking88@163.com", "G-7KQ2WX9ZPL", "teahouse1@gmail.com"
REGISTRANT = "Theodora Teapot"


def honest(host=VICTIM, **fields):
    record = whois_record(host, "2009-01-01", name=REGISTRANT, email=OWN_MAIL)
    own = {"email": OWN_MAIL, "analytics": OWN_ID, "whois": record, "ip": "203.0.113.5"}
    return shop(host, "tea", title="Honest tea", fake=False, screenshot=True, **own | fields)


def hacked(host=VICTIM, **fields):
    """The planted page shows the victim's analytics ID too."""
    site = honest(host, product=PATH, **fields)
    fake = shop(host, "kit", title="Luxo", product=PATH, email=CROOK, analytics=OWN_ID)
    return replace(site, pages=site.pages | {PageKind.RESULT: fake.pages[PageKind.RESULT]})


def homeless(host, **fields):
    fake = shop(host, product=PATH, **fields)
    pages = {PageKind.HOME: fake.pages[PageKind.RESULT]}
    return replace(fake, pages=pages, placement=Placement.HOMELESS)


@pytest.fixture
def workspace(tmp_path):
    record = whois_record("copycat.example", name=REGISTRANT, email=OWN_MAIL)
    captures = [
        honest(at=AT - DAY),
        hacked(),
        shop("fake.example", "kit", email=CROOK),
        shop("copycat.example", email=OWN_MAIL, analytics=OWN_ID, whois=record, ip="203.0.113.5"),
        shop(f"blog.{VICTIM}", fake=False),
    ]
    with filled(tmp_path / "w", captures) as opened:
        rule(opened, "fake", "P-0001")
        yield opened


def exported(workspace, name):
    return shoptrace.export(workspace, workspace.path.parent / name).path


def names_the_domain(text):
    return bool(re.search(rf"(?<![/.]){VICTIM}|{VICTIM}(?!/wp-content)", text))


def test_a_pruned_capture_comes_back_with_the_planted_pages_screenshot(tmp_path):
    first = hacked(at=AT - DAY)
    with filled(tmp_path, [first, hacked()], cluster=False) as workspace:
        query = "SELECT screenshot FROM captures ORDER BY id"
        before = sql.column(workspace.db, query)
        assert prune(workspace, -10_000).captures == 1
        add(workspace, [first], cluster=False)
        assert sql.column(workspace.db, query) == before


def test_the_page_is_grouped_by_its_own_values_alone(workspace):
    assert programs_of(workspace) == {frozenset({VICTIM, "fake.example"})}
    page = shoptrace.shop(workspace, VICTIM)
    assert (page.planted_url, page.title, page.registrar) == (URL, "Luxo", "")
    links = json.loads(exported(workspace, "a.json").read_text())["links"]
    assert {link["value"] for link in links if VICTIM in link["shops"]} == {CROOK}


def test_feeds_name_the_url(workspace):
    lines = exported(workspace, "a.blocklist.txt").read_text().splitlines()
    assert [line for line in lines if not line.startswith("#")] == ["fake.example"]
    assert f"# {URL}" in lines
    stix, misp = exported(workspace, "a.stix.json"), exported(workspace, "a.misp.json")
    objects = stix2.parse(stix.read_text(), allow_custom=False, version="2.1").objects
    assert stix2.URL(value=URL).id in {one.id for one in objects}
    assert "[url:value = 'https://tea.example/wp-content/x/it\\'s.html']" in {
        one.get("pattern") for one in objects
    }
    event = MISPEvent()
    event.load_file(misp)
    assert ("url", URL) in {(one.type, one.value) for one in event.attributes if one.to_ids}
    assert not names_the_domain(stix.read_text() + misp.read_text())


def test_the_pack_and_the_report_hold_nothing_of_the_victims(workspace):
    with zipfile.ZipFile(exported(workspace, "a.zip")) as pack:
        names = pack.namelist()
        text = "".join(pack.read(name).decode(errors="replace") for name in names)
    assert any("planted-page" in name and "result.raw" in name for name in names)
    assert URL in text and not names_the_domain(text)
    assert not [x for x in (OWN_MAIL, REGISTRANT, "Honest tea", "203.0.113.5") if x in text]
    report = exported(workspace, "a.html").read_text().replace(f"blog.{VICTIM}", "")
    assert f"{VICTIM}/wp-content" in report and not names_the_domain(report)


def test_a_table_of_hosts_calls_it_a_victim(workspace):
    with exported(workspace, "a.csv").open(encoding="utf-8-sig") as file:
        [row] = (row for row in csv.DictReader(file) if row["shop"] == VICTIM)
    facts = (row[name] for name in ("role", "planted_url", "emails", "registrant", "ips"))
    assert [*facts] == ["victim", URL, CROOK, "", ""]


def test_a_dataset_names_the_url_and_imports_as_it_was(workspace, tmp_path):
    rule(workspace, "remove", f"blog.{VICTIM}")
    folder = tmp_path / "dataset"
    assert not build_dataset(workspace, folder, pseudonyms=False).not_reproduced
    for name in ("labels.csv", "constraints.csv", "decisions.csv", "features.jsonl"):
        text = (folder / name).read_text()
        assert URL in text and not names_the_domain(text), name
    pages = (gzip.decompress(path.read_bytes()) for path in folder.rglob("*.html.gz"))
    assert not any(b"Honest tea" in page for page in pages)
    with shoptrace.Workspace(tmp_path / "other", create=True) as other:
        shoptrace.import_captures(other, folder)
        assert shoptrace.shop(other, VICTIM).planted_url == URL


def test_a_shop_that_leads_to_the_victim_brings_none_of_its_pages_into_a_dataset(workspace):
    add(workspace, [honest(at=AT + DAY, redirects=["https://fake.example/"])])
    rule(workspace, "remove", f"blog.{VICTIM}")
    build_dataset(workspace, folder := workspace.path.parent / "dataset", pseudonyms=False)
    pages = [gzip.decompress(path.read_bytes()) for path in folder.rglob("*.html.gz")]
    assert any(CROOK.encode() in page for page in pages)
    assert not any(b"Honest tea" in page for page in pages)


@pytest.mark.parametrize(("product", "state"), [("", "live"), (PATH, "empty")])
def test_the_verdict_does_not_fall_on_the_site_once_it_is_cleaned(workspace, product, state):
    add(workspace, [honest(at=AT + DAY, product=product)])
    page = shoptrace.shop(workspace, VICTIM)
    assert (page.planted_url, page.state) == (URL, state)
    assert programs_of(workspace) == {frozenset({VICTIM, "fake.example"})}


def test_a_victim_that_an_earlier_version_missed_is_found_before_anyone_is_accused(workspace):
    sql.execute(workspace.db, "UPDATE features SET version = 0")
    sql.execute(workspace.db, "UPDATE captures SET placement = ''")
    sql.execute(workspace.db, "UPDATE shops SET planted_url = ''")
    assert VICTIM not in exported(workspace, "a.blocklist.txt").read_text().splitlines()


def test_a_closed_home_page_spares_a_domain_unless_it_is_known_for_the_fakes(tmp_path):
    captures = [*map(homeless, ("county.example", "luxo-sale.example", "flaky.example"))]
    captures.append(shop("flaky.example", at=AT - DAY))
    with filled(tmp_path, captures, brands=[Brand("Luxo")]) as workspace:
        spared = {one.name for one in shoptrace.shops(workspace) if one.planted_url}
    assert spared == {"county.example"}


def test_a_port_does_not_stand_for_its_host(tmp_path):
    captures = [shop("uni.example:8080"), shop("uni.example", fake=False)]
    with filled(tmp_path / "w", captures) as workspace:
        assert not programs_of(workspace)
        rule(workspace, "fake", "uni.example:8080")
        lines = exported(workspace, "a.blocklist.txt").read_text().splitlines()
    assert lines[-1] == "# https://uni.example:8080/" and "uni.example" not in lines


def test_only_its_own_score_or_an_analyst_makes_a_landing_a_suspect(tmp_path):
    captures = [
        shop("honest.example", fake=False, redirects=["https://door1.example/"]),
        shop("fake.example", redirects=["https://door2.example/"]),
    ]
    with filled(tmp_path / "w", captures) as workspace:
        assert {one.name for one in shoptrace.shops(workspace) if one.suspect} == {"fake.example"}
        assert build_dataset(workspace, tmp_path / "dataset").shops == 1
        rule(workspace, "fake", "honest.example")
        assert shoptrace.shop(workspace, "honest.example").suspect


def test_the_goods_of_the_victim_are_not_the_planted_pages(tmp_path):
    def product_page(url, name, more=""):
        html = f"""<title>{name}</title><h1>{name}</h1><p class="price">$89.00</p>
            <button>Add to cart</button><a href="/cart">Cart</a><p>{"Very good. " * 30}</p>{more}"""
        return Page(url, html.encode(), html.encode(), 200)

    menu = '<a href="/brands/1">Zephrun</a>'
    earlier = honest(at=AT - DAY, brand="Zephrun")
    kettle = product_page(f"https://{VICTIM}/product/kettle", "Zephrun kettle")
    earlier = replace(earlier, pages=earlier.pages | {PageKind.PRODUCT: kettle})
    site = honest(product=PATH, body=menu)
    planted = {PageKind.RESULT: product_page(URL, "Luxo tote bag", menu)}
    site = replace(site, pages=site.pages | planted, placement=Placement.PLANTED)
    brands = [Brand("Luxo"), Brand("Zephrun")]
    with filled(tmp_path / "w", [earlier, site], brands=brands) as workspace:
        rule(workspace, "fake", VICTIM)
        assert shoptrace.shop(workspace, VICTIM).brands == ("Luxo",)
        listings = shoptrace.export(workspace, tmp_path / "a.csv", format="listings").path
        with listings.open(encoding="utf-8-sig") as file:
            rows = [(row["shop"], row["title"], row["brand"]) for row in csv.DictReader(file)]
        assert rows == [(URL, "Luxo tote bag", "Luxo")]
        assert not shoptrace.find(workspace, "kettle")
        result = shoptrace.export(workspace, tmp_path / "a.zip")
    assert not any("without a product page" in note for note in result.notes)
    with zipfile.ZipFile(result.path) as pack:
        assert not any(b"kettle" in pack.read(name) for name in pack.namelist())


def with_page(path, at, **fields):
    site = honest(at=at, product=path)
    page = shop(VICTIM, product=path, **fields).pages[PageKind.RESULT]
    return replace(site, pages=site.pages | {PageKind.RESULT: page})


def test_every_fake_page_is_named_and_no_odd_page_of_the_victim(workspace):
    second, gone = (f"/wp-content/{name}.html" for name in ("second", "gone"))
    captures = [
        with_page(gone, AT + DAY, template="kit", title="Luxo"),
        with_page(second, AT + 2 * DAY, template="kit", title="Luxo"),
        honest(at=AT + 3 * DAY, product=gone),
        with_page("/gifts/cups", AT + 4 * DAY, template="gifts", title="Cups", fake=False),
    ]
    add(workspace, captures)
    for name in ("a.blocklist.txt", "a.stix.json", "a.misp.json"):
        text = exported(workspace, name).read_text()
        assert URL in text and second in text, name
        assert gone not in text and "/gifts/" not in text, name


def test_a_decoy_home_page_does_not_excuse_a_new_domain_with_the_brand(tmp_path):
    new = hacked("luxo-sale.example", whois=whois_record("luxo-sale.example"))
    with filled(tmp_path, [new, hacked("luxo-club.example")], brands=[Brand("Luxo")]) as workspace:
        spared = {one.name for one in shoptrace.shops(workspace) if one.planted_url}
    assert spared == {"luxo-club.example"}


@pytest.mark.parametrize("kind", [PageKind.HOME, PageKind.RESULT])
def test_a_lone_page_among_a_sites_files_does_not_stand_for_its_domain(tmp_path, kind):
    captures = [shop("a.example", product=PATH), shop("b.example", product="/bags/1.html")]
    captures = [replace(one, pages={kind: one.pages[PageKind.RESULT]}) for one in captures]
    with filled(tmp_path, captures) as workspace:
        named = {one.address for one in shoptrace.shops(workspace)}
    assert named == {f"https://a.example{PATH}", "b.example"}


def test_the_summary_for_the_webhook_names_the_url(workspace):
    named = {shop for shops in summarise(workspace, 1).headline_shops for shop in shops}
    assert URL in named and VICTIM not in named
