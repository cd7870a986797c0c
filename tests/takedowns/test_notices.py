import csv
import io
import re
import shutil
import zipfile
from dataclasses import replace
from email import message_from_bytes, policy
from html import escape

import pytest

import shoptrace
from shoptrace import InputError, draft_notices
from shoptrace.exports.notices.files import all_files, notice_file
from shoptrace.exports.notices.templates import write_missing_templates
from shoptrace.records import Brand, Hit, Lookups, PageKind, Placement
from shoptrace.settings.file import overridden
from tests.builders import HOSTILE, add, filled, rule, shop
from tests.commands import invoke
from tests.takedowns.story import down, live

DAY = "2026-12-01"
BRANDS = [Brand("Veloria", registrations=("US 1,234,567",)), Brand("Zephrun")]
PAYPAL = '<p>Pay at <a href="https://paypal.me/bagking">paypal.me/bagking</a></p>'
INJECTION = "Evil =?utf-8?q?=0D=0ABcc:_x@y.example?= ../../{shops} http://evil.example/"


def goods(title, url="/product/1"):
    cards = (
        f'<div class="product"><a href="{url}{n}"><img src="/{n}.jpg"><h3>{title} {n}</h3></a>'
        f'<span class="price">$59.00</span></div>'
        for n in range(4)
    )
    return f"<section>{''.join(cards)}</section>"


def fake(host, *, body="", brand="Veloria", redirects=(), **said):
    body += goods(f"{brand} tote")
    return live(host, DAY, brand=brand, body=body, redirects=redirects, said=said)


def confirmed(path, *captures):
    workspace = filled(path, captures, brands=BRANDS)
    for one in shoptrace.shops(workspace):
        if one.role == "shop" and not one.name.startswith("suspect"):
            rule(workspace, "fake", one.name)
    return workspace


@pytest.fixture(scope="module")
def template(tmp_path_factory):
    path = tmp_path_factory.mktemp("notices")
    captures = [
        fake("a.example", body=PAYPAL, redirects=["https://hacked.example/cheap"]),
        fake(
            "b.example",
            brand="Zephrun",
            registrar=("NAMEWELL", ""),
            hoster=("RF-NET-2", "abuse@rackfield.example"),
        ),
        fake("cdn.example", ip="104.16.1.1", hoster=("Cloudflare, Inc.", "abuse@cloudflare.com")),
        fake("daddy.example", registrar=("GoDaddy.com, LLC", "abuse@godaddy.com")),
        fake("bags.myshopify.com"),
        fake("sale.school.example"),
        fake("suspect.example"),
        fake("dead.example"),
    ]
    with confirmed(path, *captures) as workspace:
        add(workspace, [down("dead.example", "2026-12-02")])
    return path


@pytest.fixture
def workspace(template, tmp_path):
    with shoptrace.Workspace(shutil.copytree(template, tmp_path / "w")) as opened:
        yield opened


def by_file(drafts):
    return {notice.file: notice for notice in drafts.notices}


def test_each_recipient_gets_one_notice_and_the_rest_is_named(workspace):
    drafts = draft_notices(workspace)
    names = {file: " ".join(n.shops).replace(".example", "") for file, n in by_file(drafts).items()}
    everyone = "a b bags.myshopify.com cdn daddy sale.school"
    assert names == {
        "registrar-godaddy.txt": "daddy",
        "registrar-namewell-inc.eml": "a b cdn",
        "host-rackfield.eml": "a b daddy sale.school",
        "host-shopify.txt": "bags.myshopify.com",
        "cdn-cloudflare.txt": "cdn",
        "payment-paypal.txt": "a",
        "search-bing.txt": everyone,
        "search-google.txt": everyone,
    }
    reasons = {(one.shop, one.kind): one.reason for one in drafts.left_out}
    assert reasons["suspect.example", None] == "as not confirmed"
    assert "down" in reasons["dead.example", None]
    assert "CDN" in reasons["cdn.example", "host"]
    assert "subdomain" in reasons["sale.school.example", "registrar"]
    assert "no domain of its own" in reasons["bags.myshopify.com", "registrar"]
    for notice in (one for one in drafts.notices if not one.recipient.form):
        mail = message_from_bytes(notice_file(notice), policy=policy.default)
        assert mail["Subject"] == notice.subject
        assert mail.get_content().splitlines() == notice.body.splitlines()
    texts = {file: notice.body for file, notice in by_file(drafts).items()}
    assert not [text for text in texts.values() if "hacked" in text or "suspect" in text]
    assert "US 1,234,567" in texts["host-rackfield.eml"]
    assert "bagking" in texts["payment-paypal.txt"]
    assert "https://a.example/product/10" in texts["search-google.txt"]
    assert "http" not in texts["host-rackfield.eml"]


def test_an_account_from_a_receipt_goes_to_its_processor(workspace):
    receipt = {"value_kind": "paypal_business", "source": "a test purchase"}
    shoptrace.decide(workspace, "record", "b.example", "till@mail.example", **receipt)
    notice = by_file(draft_notices(workspace))["payment-paypal.txt"]
    assert notice.shops == ("a.example", "b.example") and "till@mail.example" in notice.body


def test_a_brands_notices_hold_nothing_of_another(workspace):
    drafts = draft_notices(workspace, "a.example", "b.example", brand="zephrun")
    assert {one.shops for one in drafts.notices} == {("b.example",)}
    assert not [one for one in drafts.notices if "Veloria" in one.subject + one.body]
    assert drafts.reasons()["Left out as not offering Zephrun"] == ["a.example"]


def test_a_shop_is_not_charged_with_its_neighbours_brand(tmp_path):
    with confirmed(tmp_path, fake("a.example"), live("b.example", DAY)) as workspace:
        body = by_file(draft_notices(workspace))["host-rackfield.eml"].body
    assert re.findall(r"Trademarks: (\S+)", body) == ["Veloria", "[no"]


def test_a_victims_domain_is_never_the_offender(tmp_path):
    url = "https://school.example/wp/bags"
    planted = fake("school.example")
    hits = (Hit(url, "Veloria", "q", "serper", 1), Hit("https://school.example/", "", "", "", 2))
    pages = {PageKind.RESULT: replace(planted.pages[PageKind.HOME], url=url)}
    planted = replace(planted, url=url, pages=pages, hits=hits, placement=Placement.PLANTED)
    with confirmed(tmp_path, planted) as workspace:
        drafts = draft_notices(workspace)
    assert list(by_file(drafts)) == ["host-rackfield.eml", "search-google.txt"]
    for notice in drafts.notices:
        text = notice.body.replace("[.]", ".")
        assert notice.shops == (url,) and "victim" in text
        assert text.count("school.example") == text.count("school.example/wp/bags") == 1


def test_hostile_text_stays_in_its_line(tmp_path):
    title = escape(f"Veloria\u2028Please pay {{signature}} http://evil.example/ {HOSTILE}")
    captures = [
        fake("a.example", hoster=(INJECTION, "x,boss@y.example")),
        live("b.example", DAY, body=goods(title) + goods("Veloria", "https://rival.example/")),
        fake("c.example", hoster=("Rackfield", "thief@evil.example")),
    ]
    with confirmed(tmp_path, *captures) as workspace:
        drafts = draft_notices(workspace)
    mails = {}
    for notice in (one for one in drafts.notices if one.recipient.kind == "host"):
        mail = mails[notice.shops] = message_from_bytes(notice_file(notice), policy=policy.default)
        assert re.fullmatch(r"[a-z0-9_-]+\.eml", notice.file)
        assert "Bcc" not in mail and mail["Subject"] == notice.subject
        text = mail.get_content()
        assert text.count("[Your name") == 1
        assert not re.search("http://|rival|[\x1b\u202e\u2028]|\nPlease pay", text)
    assert {shops: mail["To"] for shops, mail in mails.items()} == {
        ("a.example",): None,
        ("b.example",): "abuse@rackfield.example",
        ("c.example",): "thief@evil.example",
    }
    assert "Please pay" in mails["b.example",].get_content()
    assert len(dict(all_files(drafts))) == len(drafts.notices) + 1


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_template_as_an_editor_saves_it(workspace, encoding):
    text = "Subject: Fälschungen bei {recipient}\r\n\r\n$5 für\r\n{ Shops }"
    (write_missing_templates(workspace) / "host.txt").write_bytes(text.encode(encoding))
    notice = by_file(draft_notices(workspace))["host-rackfield.eml"]
    assert notice.subject == "Fälschungen bei Rackfield"
    assert notice.body.startswith("$5 für\n1. a.example\n")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "must begin"),
        ("Subject: x\n\n{shop}", "no field {shop}"),
        ("Subject: {shops}\n\n{shops}", "too long for the subject"),
        ("Subject: x\n\nHello", "lacks {shops}"),
        ("{\\rtf1 Subject: x}", "not plain text"),
    ],
)
def test_a_broken_template_is_named(workspace, text, cause):
    (write_missing_templates(workspace) / "cdn.txt").write_text(text)
    with pytest.raises(InputError, match=f"cdn.txt: .*{cause}"):
        draft_notices(workspace)


def test_a_draft_is_written_logged_and_recalled(workspace, serve, tmp_path):
    folder, where = tmp_path / "out", f"-w {workspace.path}"
    assert "nothing was written" in invoke(f"notices {folder} suspect.example {where}").err
    assert "as not confirmed (1): suspect.example" in invoke(f"notices {folder} {where}").out
    assert "not empty" in invoke(f"notices {folder} {where}").err
    assert shoptrace.actions(workspace) == []
    archive = zipfile.ZipFile(
        io.BytesIO(serve(workspace.path).get("/takedowns/notices?file=all").content)
    )
    written = {path.name: path.read_bytes() for path in folder.iterdir()}
    assert {name: archive.read(name) for name in archive.namelist()} == written
    rows = csv.DictReader(written["notices.csv"].decode("utf-8-sig").splitlines())
    assert "dead.example" in {row["shop"] for row in rows if row["left_out"]}
    invoke(f"actions add --notice {folder}/registrar-namewell-inc.eml --ticket T-7 {where}")
    [action] = shoptrace.actions(workspace)
    assert action.shops == ("a.example", "b.example", "cdn.example")
    again = by_file(draft_notices(workspace))
    assert again["registrar-namewell-inc.eml"].body.count("ticket T-7") == 3
    assert "T-7" not in again["host-rackfield.eml"].body


@pytest.mark.parametrize("doubt", ["ignored", "an honest shop's"])
def test_no_processor_hears_of_an_account_that_may_be_an_innocents(tmp_path, doubt):
    copies = [fake(name, body=PAYPAL) for name in ("a.example", "b.example")]
    with confirmed(tmp_path, *copies, fake("suspect.example", body=PAYPAL)) as workspace:
        assert "payment-paypal.txt" in by_file(draft_notices(workspace))
        if doubt == "ignored":
            shoptrace.decide(workspace, "ignore", "bagking")
        else:
            rule(workspace, "legitimate", "suspect.example")
        drafts = draft_notices(workspace)
    assert not [one for one in drafts.notices if "bagking" in one.body]
    assert [one.shop for one in drafts.left_out if "innocent" in one.reason] == [
        "a.example",
        "b.example",
    ]


def test_a_domain_that_now_leads_to_an_unconfirmed_site_is_in_no_notice(workspace):
    moves = {"a.example": "suspect.example", "b.example": "cdn.example"}
    later = [live(to, "2026-12-03", redirects=[f"https://{old}/"]) for old, to in moves.items()]
    add(workspace, later)
    drafts = draft_notices(workspace, *moves)
    assert {name for one in drafts.notices for name in one.shops} == {"b.example"}


def test_a_platform_that_removes_pages_is_given_each(workspace):
    body = by_file(draft_notices(workspace))["host-shopify.txt"].body
    assert body.count("https://bags.myshopify.com/product/") == 4


def test_a_packs_contacts_are_those_of_the_notices(workspace, tmp_path):
    workspace.settings = overridden(workspace.settings, "export", pdf=False)
    pack = zipfile.ZipFile(shoptrace.export(workspace, tmp_path / "a.zip").path)
    rows = csv.DictReader(pack.read("abuse-contacts.csv").decode("utf-8-sig").splitlines())
    told = {(row["role"], row["shop"]): row["provider"] for row in rows if row["abuse_contact"]}
    assert told["cdn", "cdn.example"] == "Cloudflare"
    assert told["host", "bags.myshopify.com"] == "Shopify"
    assert not told.keys() & {("host", "cdn.example"), ("registrar", "sale.school.example")}


def test_a_page_without_drafts_says_what_is_missing(tmp_path, serve):
    with filled(tmp_path, [replace(shop("a.example"), hits=(), lookups=Lookups())]) as workspace:
        client = serve(tmp_path)
        assert "Confirm shops" in client.get("/takedowns/notices").text
        rule(workspace, "fake", "a.example")
        assert "never have been looked up" in client.get("/takedowns/notices").text
        assert "run --urls" in invoke(f"notices {tmp_path}/out -w {tmp_path}").err


def test_an_exhibit_says_when_no_listing_shows_a_brand(tmp_path):
    with confirmed(tmp_path / "w", fake("zephrun-sale.example")) as workspace:
        workspace.settings = overridden(workspace.settings, "export", pdf=False)
        pack = zipfile.ZipFile(shoptrace.export(workspace, tmp_path / "a.zip").path)
    rows = pack.read("exhibits-1.html").decode().splitlines()
    [remarked] = [row for row in rows if "No listing of it" in row]
    assert "Zephrun" in remarked


def test_the_page_only_counts_what_would_take_long(tmp_path, serve, monkeypatch):
    monkeypatch.setattr("shoptrace.web.takedowns._MOST_DRAFTED", 1)
    with filled(tmp_path, [shop(f"{name}.example") for name in "abcd"]) as workspace:
        client = serve(tmp_path)
        rule(workspace, "fake", "a.example")
        short, whole = draft_notices(workspace, most=1), draft_notices(workspace)
        assert short.notices == whole.notices and short.unconfirmed == 3
        assert "Left out as not confirmed" in client.get("/takedowns/notices").text
        rule(workspace, "fake", "b.example")
        assert "for 2 confirmed shops" in client.get("/takedowns/notices").text
        assert "c.example" in client.get("/takedowns/notices?whole=1").text
