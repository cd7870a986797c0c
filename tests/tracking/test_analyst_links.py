"""Traits that an analyst promotes, and values that one records."""

import zipfile

import pytest

import shoptrace
from shoptrace.analyst.explaining import explain
from shoptrace.tracking import regrouping
from tests.builders import add, filled, shop
from tests.commands import invoke

PATH = "/plugins/quickpay/app.js"
SCRIPT = f'<script src="{PATH}"></script>'
EMAIL, MARK = "bag_king77@gmail.com", "analyst"


@pytest.fixture(params=["small", "large"])
def workspace(tmp_path, request, monkeypatch):
    if request.param == "large":  # only the programs that a decision touches are grouped again
        monkeypatch.setattr(regrouping, "_SMALL_WORKSPACE", 0)
    shops = [
        shop("a.example", body=SCRIPT),
        shop("b.example", body=SCRIPT),
        shop("c.example", email=EMAIL),
        shop("d.example"),
        shop("honest.example", body=SCRIPT, fake=False),
    ]
    with filled(tmp_path / "w", shops) as opened:
        yield opened


def grouped(workspace):
    return [one.name for one in shoptrace.shops(workspace) if one.evidence_group]


def record(workspace, name, value, **more):
    return shoptrace.decide(workspace, "record", name, value, source="Receipt 7", **more)


def test_a_promoted_trait_is_shown_first_holds_on_later_nights_and_is_undone(workspace):
    shown = invoke(f"decide link quickpay -w {workspace.path}").out
    assert "hard link of 2 suspects" in shown and "1 site" in shown and not grouped(workspace)
    invoke(f"decide link quickpay --yes -w {workspace.path}")
    assert grouped(workspace) == ["a.example", "b.example"]
    assert not shoptrace.shop(workspace, "honest.example").program
    explanation = explain(workspace, "a.example", "b.example")
    assert "An analyst's link ties them" in explanation.summary
    assert all(place.capture_id for place in explanation.chain[0].links[0].places)
    add(workspace, [shop("e.example", body=SCRIPT)])
    shoptrace.cluster_workspace(workspace)
    assert grouped(workspace) == ["a.example", "b.example", "e.example"]
    shoptrace.undo(workspace)
    assert not grouped(workspace) and not any(one.program for one in shoptrace.shops(workspace))


def test_a_trait_of_a_legitimate_site_links_nobody(workspace):
    shoptrace.decide(workspace, "legitimate", "honest.example")
    [link] = shoptrace.decide(workspace, "link", PATH).links
    assert not link.tied and "honest.example" in link.reason and not grouped(workspace)


def test_a_recorded_value_links_with_recorded_and_mined_ones(workspace):
    assert not record(workspace, "a.example", "Quill Trading Ltd.").moved
    assert [one.shops for one in shoptrace.find(workspace, "quill trading").values] == [
        ("a.example",)
    ]
    record(workspace, "b.example", "QUILL  TRADING LTD")
    assert grouped(workspace) == ["a.example", "b.example"]
    record(workspace, "d.example", "<Bag_King77[at]gmail.com>", author="Ada")
    [link] = explain(workspace, "c.example", "d.example").chain[0].links
    assert (link.kind, link.value) == ("analyst:email", EMAIL)
    assert link.places[1].sources == ("recorded by Ada from: Receipt 7",)
    shoptrace.undo(workspace)
    assert grouped(workspace) == ["a.example", "b.example"]


def test_a_recorded_value_meets_the_guards(workspace):
    for name in ("a.example", "b.example"):
        effect = record(workspace, name, "info@example.com")
    assert effect.links[0].strength == "ignored" and not grouped(workspace)


@pytest.mark.parametrize(
    ("subjects", "more", "cause"),
    [
        (["a.example", "Quill Ltd"], {}, "source"),
        (["a.example"], {"source": "x"}, "a shop and a value"),
        (["a.example", "020 7946 0321"], {"source": "x"}, "country code"),
        (["a.example", "DE00 1234"], {"source": "x", "value_kind": "iban"}, "no valid"),
        (["a.example", "Quill Ltd"], {"source": "x", "value_kind": "ip"}, "no kind"),
    ],
)
def test_a_bad_record_is_refused(tmp_path, subjects, more, cause):
    with (
        filled(tmp_path / "w", [shop("a.example")]) as workspace,
        pytest.raises(shoptrace.InputError, match=cause),
    ):
        shoptrace.decide(workspace, "record", *subjects, **more)


def test_every_export_with_links_marks_the_analysts(workspace, tmp_path):
    def exported(name, **more):
        path = shoptrace.export(workspace, tmp_path / name, **more).path
        if not zipfile.is_zipfile(path):
            return {"": path.read_text("utf-8")}
        with zipfile.ZipFile(path) as files:
            return {n.rpartition("/")[2]: files.read(n).decode("latin-1") for n in files.namelist()}

    shoptrace.decide(workspace, "fake", "a.example", "b.example")
    shoptrace.decide(workspace, "link", PATH)
    record(workspace, "a.example", "Quill Trading Ltd")
    for form in ("html", "json", "graphml", "stix", "misp", "xlsx"):
        text = "".join(exported(f"out.{form}", format=form).values())
        assert PATH in text and any(
            f"{MARK}{s}" in text for s in ("'s link", "&#39;s link", ":path")
        )
    marked = [row for row in exported("out.csv")[""].splitlines() if row.endswith(",yes")]
    assert [row.partition(",")[0] for row in marked] == ["a.example", "b.example"]
    pack = exported("out.zip")
    assert "rests on a person's word" in pack["index.html"]
    assert f"analyst's link: path,{PATH},hard" in pack["evidence.csv"]
    assert "https://a.example/" in pack["evidence.csv"]
    assert "Quill Trading Ltd" in pack["exhibits-1.html"] and "Receipt 7" in pack["exhibits-1.html"]
