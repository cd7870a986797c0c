import re
from html import unescape

import shoptrace
from tests.builders import HOSTILE
from tests.web.test_confirming import fields

COPIES = ["copy1.example", "copy2.example", "copy3.example"]


def trait_links(page):
    return [*map(unescape, re.findall(r'href="(/values\?kind=(?:path|sentence)[^"]*)"', page.text))]


def test_each_trait_of_a_program_or_a_pair_leads_to_all_who_have_it(client):
    for path in ("/programs/P-0002", "/compare?a=copy1.example&b=copy2.example"):
        links = trait_links(client.get(path))
        assert len(links) > 5
        for link in links[:12]:
            listing = client.get(f"/api{link}").json()["listing"]
            assert {one["name"] for one in listing["shops"]} >= set(COPIES)


def test_a_trait_is_watched_and_promoted_from_its_page(client, workspace):
    link = trait_links(client.get("/programs/P-0002"))[0]
    value = client.get(f"/api{link}").json()["value"]
    assert client.post("/watches", data={k: value[k] for k in ("kind", "value")}).is_redirect
    assert "Stop watching" in client.get(link).text and link in trait_links(client.get("/search"))
    assert client.post("/watches/1/stop").is_redirect and not shoptrace.watches(workspace)
    asked = client.post("/decisions", data=fields(client.get(link)) | {"kind": "link"})
    assert "hard link of 3 suspects" in asked.text
    assert not shoptrace.shop(workspace, COPIES[0]).evidence_group
    assert client.post("/decisions", data=fields(asked)).is_redirect
    assert shoptrace.shop(workspace, COPIES[0]).evidence_group
    assert "Analyst&#39;s link: path" in client.get("/programs/P-0002/evidence").text


def test_a_recorded_value_is_on_its_shops_page_as_text(client):
    form = {"kind": "record", "shop": "lone1.example", "value": "Quill Ltd", "source": HOSTILE}
    assert client.post("/decisions", data=form).is_redirect
    value = "/values?kind=analyst:payee&value=Quill+Ltd"
    for path in ("/shops/lone1.example", "/decisions", value):
        page = client.get(path).text
        assert "Quill Ltd" in page and "&lt;script&gt;alert(1)" in page and "<img src=x" not in page


def test_a_payee_keeps_its_first_spelling_and_links_in_any(client):
    for shop, name in (
        ("lone1.example", "Émile & Quill Ltd"),
        ("lone2.example", "EMILE QUILL LTD"),
    ):
        form = {"kind": "record", "shop": shop, "value": name, "source": "a receipt"}
        made = client.post("/api/decisions", json=form).json()
    assert [(one["value"], one["tied"]) for one in made["links"]] == [("Émile & Quill Ltd", 2)]
    found = client.get("/api/search", params={"q": "emile quill ltd"}).json()["findings"]
    assert [one["value"] for one in found["values"]] == ["Émile & Quill Ltd"]


def test_the_search_has_totals_and_pages(client):
    first, second = (client.get("/api/search", params={"q": "product", "page": n}) for n in (1, 2))
    first, second = first.json()["findings"], second.json()["findings"]
    assert first["totals"]["traits"] > 96 and first["traits"] != second["traits"]
    page = client.get("/search?q=product").text
    assert f"{first['totals']['traits']} traits" in page and "page=2" in page
