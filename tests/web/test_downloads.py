"""Choosing shops and downloading them, in a real browser."""

import csv
import hashlib
import io
import threading
import zipfile

import openpyxl
import pytest
from bs4 import BeautifulSoup
from playwright.sync_api import expect

import shoptrace
from shoptrace.exports import pack
from shoptrace.workspace.packs import all_packs
from tests.builders import add, rule, shop
from tests.commands import invoke
from tests.web.test_browser import click

PATIENCE = 120_000
COPIES = {"copy1.example", "copy2.example", "copy3.example"}
expect.set_options(timeout=PATIENCE)


@pytest.fixture
def page(browser, client):
    with browser.new_context() as context:
        context.set_default_timeout(PATIENCE)
        opened = context.new_page()
        opened.goto(f"{client.base_url}downloads?token={client.token}")
        yield opened


def rows(content):
    return list(csv.DictReader(content.decode("utf-8-sig").splitlines()))


def download(page, name):
    with page.expect_download() as started:
        page.get_by_label(f"Download {name}").click()
    return started.value.suggested_filename, started.value.path().read_bytes()


def test_what_is_typed_counts_without_enter_and_names_the_file(page):
    page.get_by_label("Program", exact=True).fill("p-2")
    page.get_by_label("Brand").select_option("Nordkyte")
    page.get_by_label("Also accuse").fill("0.9")  # which a CSV does not take
    name, content = download(page, "csv")
    assert name.startswith("shoptrace-P-0002-nordkyte-")
    assert {row["shop"] for row in rows(content)} == COPIES


def test_ticked_shops_are_exported_and_the_rest_is_named(page, client, workspace):
    rule(workspace, "fake", "a1.example")
    rule(workspace, "fake", "lone1.example")
    page.goto(f"{client.base_url}shops")
    for name in ("lone1", "lone2", "door"):
        page.get_by_label(f"Tick {name}.example").check()
    page.get_by_role("button", name="Export ticked").click()
    _, content = download(page, "blocklist")
    assert content.decode().splitlines()[2:] == ["lone1.example"]
    for reason, name in (("as not confirmed", "lone2.example"), ("as doorways", "door.example")):
        expect(page.get_by_role("listitem").filter(has_text=name)).to_contain_text(reason)
    assert "shoptrace decide" not in page.content()


def test_a_slow_pack_shows_progress_and_a_second_click_gets_the_same(page, workspace, monkeypatch):
    release, packing = threading.Event(), pack.write

    def slow(selection, path):
        for step in pack.track(range(3), "Packing exhibits", 3):
            assert step < 1 or release.wait(PATIENCE / 1000)
        return packing(selection, path)

    monkeypatch.setattr(pack, "write", slow)
    (workspace.path / "shoptrace.toml").write_text("[export]\npdf = false\n")
    rule(workspace, "fake", "a1.example")
    start, addresses = page.url, set()
    for _ in range(2):
        page.goto(start)
        page.get_by_label("Download pack").click()
        expect(page.get_by_role("status")).to_contain_text("Packing exhibits: 1 of 3")
        addresses.add(page.url)
    with page.expect_download() as first:
        release.set()
    with page.expect_download() as again:
        page.get_by_role("link", name="Save it again").click()
    [recorded] = all_packs(workspace.db)
    hashes = {hashlib.sha256(one.value.path().read_bytes()).hexdigest() for one in (first, again)}
    assert hashes == {recorded.sha256} and len(addresses) == 1
    expect(page.get_by_role("status")).to_contain_text(recorded.sha256)


def test_an_empty_selection_is_refused_in_words(page, client):
    page.get_by_label("Program", exact=True).fill("P-0002")
    page.get_by_label("Brand").select_option("Velmora")
    page.get_by_label("Download csv").click()
    expect(page.get_by_role("alert")).to_contain_text("There are no shops to export")
    page.goto(f"{client.base_url}shops")
    page.get_by_role("button", name="Export ticked").click()
    expect(page.locator("main")).to_contain_text("o shop is ticked")
    for asked in (
        {"program": "P-0002", "brand": "Velmora"},
        {"shops": []},
        {"shops": ["x.example"]},
    ):
        assert client.post("/api/downloads", json={"format": "csv", **asked}).status_code == 400


def test_a_script_is_told_every_shop_that_is_left_out(client):
    answer = client.post("/api/downloads", json={"format": "csv", "shops": [*COPIES, "x.example"]})
    assert {row["shop"] for row in rows(answer.content)} == COPIES
    assert "x.example" in answer.headers["Shoptrace-Notes"]
    assert rows(client.get(answer.headers["Shoptrace-Left-Out"]).content) == [
        {"shop": "x.example", "left_out": "as not stored in this workspace"}
    ]


def test_a_brand_has_the_same_counts_everywhere(client, workspace):
    def exported(name):
        return client.post("/api/downloads", json={"format": name, "brand": "Velmora"}).content

    rule(workspace, "same", "a1.example", "hostile.example")
    table = rows(exported("csv"))
    members = [row for row in table if row["program"] == "P-0001"]
    size = sum(row["role"] == "shop" for row in members)
    counts = (size, sum(row["role"] == "doorway" for row in members))
    assert 0 < size < shoptrace.programs(workspace)[0].size and counts[1]

    listing = client.get("/api/shops?brand=Velmora").json()["listing"]
    assert [one["name"] for one in listing["shops"]] == [row["shop"] for row in table]
    [listed] = client.get("/api/programs?brand=Velmora").json()["programs"]
    assert (listed["size"], listed["doorways"]) == counts
    line = invoke(f"programs --brand Velmora -w {workspace.path}").out.splitlines()[1].split()
    assert (int(line[1]), int(line[4])) == counts
    sheet = dict(
        zip(*openpyxl.load_workbook(io.BytesIO(exported("xlsx")))["Programs"].values, strict=True)
    )
    assert (sheet["shops"], sheet["doorways"]) == counts

    report = BeautifulSoup(exported("html"), "html.parser")
    figures = {one.b.next_sibling: int(one.b.text) for one in report.select(".figures div")}
    assert (figures["Sites"], figures["Shops in programs"], figures["Doorways"]) == (
        len(table),
        *counts,
    )
    assert report.select_one("[data-name=Shops]").text == str(size)
    assert report.find(id="P-0001").small.text.startswith(f"{size} shops")
    assert "b2.example" not in report.text


def test_notices_take_the_same_choices(page, client, workspace, tmp_path):
    for name in ("hinge.example", "hostile.example"):
        rule(workspace, "fake", name)
    group = shoptrace.shop(workspace, "hinge.example").evidence_group
    drafts = shoptrace.draft_notices(workspace, group=group)
    assert {name for one in drafts.notices for name in one.shops} == {"hinge.example"}
    (listed := tmp_path / "list.txt").write_text("hinge.example\nx.example\nb1.example\n")
    done = invoke(f"notices {tmp_path}/out --shops {listed} -w {workspace.path}")
    assert done.code == 3 and "not stored in this workspace (1): x.example" in done.out
    page.get_by_label("Only these shops").fill(listed.read_text())
    page.get_by_role("button", name="Draft notices").click()
    with page.expect_download() as started:
        page.get_by_role("link", name="Download all").click()
    table = zipfile.ZipFile(started.value.path()).read("notices.csv")
    assert table == (tmp_path / "out/notices.csv").read_bytes()
    assert {row["shop"] for row in rows(table)} == set(listed.read_text().split())


def test_ticks_last_from_page_to_page_of_one_list(page, client, workspace):
    add(workspace, [shop(f"zz{number}.example") for number in range(40)], cluster=False)
    page.goto(f"{client.base_url}shops")
    page.get_by_label("Tick a1.example").check()
    click(page, "Next")
    page.get_by_label("Tick zz9.example").check()
    click(page, "Previous")
    expect(page.get_by_label("Tick a1.example")).to_be_checked()
    click(page, "Export ticked (2)", "button")
    assert {row["shop"] for row in rows(download(page, "csv")[1])} == {"a1.example", "zz9.example"}
    page.goto(f"{client.base_url}shops")
    page.get_by_role("button", name="Untick all").click()
    expect(page.get_by_label("Tick a1.example")).not_to_be_checked()
    page.get_by_label("Tick a1.example").check()
    page.goto(f"{client.base_url}shops?state=live")
    click(page, "Export ticked", "button")
    expect(page.locator("main")).to_contain_text("o shop is ticked")


def test_a_long_list_is_counted_and_drafted_for(page, client, workspace):
    rule(workspace, "fake", "hinge.example")
    names = ["hinge.example", *(f"a-long-name-of-shop-{n}.example" for n in range(5000))]
    page.get_by_label("Only these shops").evaluate("(box, s) => box.value = s", "\n".join(names))
    click(page, "Count", "button")
    expect(page.locator("h2").first).to_contain_text("1 site from the list")
    click(page, "Draft notices", "button")
    with page.expect_download() as started:
        page.get_by_role("link", name="Download all").click()
    table = zipfile.ZipFile(started.value.path()).read("notices.csv")
    assert {row["shop"] for row in rows(table)} == set(names)
    assert "no longer kept" in client.get("/downloads?kept=forgotten").text
