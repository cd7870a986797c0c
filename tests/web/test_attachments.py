import pytest
from playwright.sync_api import sync_playwright

import shoptrace
from shoptrace.crawler.browser.locating import find_browser
from tests.builders import filled, picture, rule, shop
from tests.forging import forge

PAGE = b"<script>alert(1)</script>"


@pytest.fixture
def workspace(tmp_path):
    with filled(tmp_path / "w", [shop(f"{n}.example", email="x88@163.com") for n in "ab"]) as made:
        (made.path / "shoptrace.toml").write_text("[export]\npdf = false\n")
        yield made


def attach(client, name, content):
    files, form = {"file": (name, content, "text/html")}, {"subject": "a.example"}
    return client.post("/api/attachments", data=form, files=files)


def test_in_a_browser(client, workspace, tmp_path):
    (receipt := tmp_path / "Reçu.pdf").write_bytes(b"%PDF" * 10**6)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=find_browser(workspace.settings.capture)
        )
        page = browser.new_page()
        for path in ("shops/a.example", "programs/P-0001"):
            page.goto(f"{client.base_url}{path}?token={client.token}")
            page.get_by_label("File to attach").set_input_files(receipt)
            page.get_by_label("What the file is").fill("<b>Order 7</b>")
            page.get_by_role("button", name="Attach", exact=True).click()
            page.get_by_text("<b>Order 7</b>").wait_for()
        with page.expect_download() as download:
            page.get_by_role("link", name="Reçu.pdf").click()
        assert download.value.path().read_bytes() == receipt.read_bytes()
        page.once("dialog", lambda dialog: dialog.dismiss())
        page.get_by_role("button", name="Detach").click()
        assert len(shoptrace.attachments(workspace)) == 2
        page.once("dialog", lambda dialog: dialog.accept())
        page.get_by_role("button", name="Detach").click()
        page.get_by_text("Order 7").wait_for(state="detached")
    assert [one.subject for one in shoptrace.attachments(workspace)] == ["a.example"]


def test_a_file_never_runs_in_the_workbench(client):
    for name in ("order.html", "photo.jpg"):
        sent = client.get(f"/attachments/{attach(client, name, PAGE).json()['id']}?view=1")
        assert (sent.content, sent.headers["content-type"]) == (PAGE, "application/octet-stream")
        assert sent.headers["content-disposition"].endswith(("html.txt", "photo.jpg"))
    number = attach(client, "photo.jpg", picture("x")).json()["id"]
    assert client.get(f"/attachments/{number}?view=1").headers["content-type"] == "image/jpeg"
    assert len(client.get("/api/attachments?subject=a.example").json()) == 3
    assert client.get(f"/attachments/{2**70}").status_code == 404
    assert "limit is 50 MB" in attach(client, "a.mp4", bytes(50 * 10**6 + 1)).text


def test_a_downloaded_pack_that_was_altered_fails(client, workspace, tmp_path):
    rule(workspace, "fake", "a.example")
    (pack := tmp_path / "a.zip").write_bytes(
        client.post("/downloads", data={"format": "pack"}).content
    )
    forged = forge(pack, tmp_path / "b.zip", {"shops.csv": b"innocent.example"})

    def check(content):
        return client.post("/packs/verify", files={"file": ("case.zip", content)}).text

    assert "is intact" in check(pack.read_bytes())
    assert "is not intact" in (page := check(forged.read_bytes())) and "changed: shops.csv" in page
    assert "case.zip is damaged" in check(b"no zip")
    assert shoptrace.verify(workspace, pack).pack_id in client.get("/downloads").text
