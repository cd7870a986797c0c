from dataclasses import replace

import pytest

import shoptrace
from shoptrace.basics.errors import InputError
from shoptrace.features.triage import model
from shoptrace.tracking import regrouping, stored_grouping
from shoptrace.tracking.deciding import decide, read_proposals, undo
from shoptrace.tracking.retraining import learn_from_verdicts
from shoptrace.workspace.decisions import list_decisions
from tests.builders import filled, rule, shop

EMAIL = "boss77@mailbox.org"


@pytest.fixture(params=["small", "large"])
def workspace(request, tmp_path, monkeypatch):
    """Families a and b, bridged by one email; family c; and a shop on its own."""
    if request.param == "large":
        monkeypatch.setattr(regrouping, "_SMALL_WORKSPACE", 0)
    captures = [
        shop(f"{name}{n}.example", name, email=EMAIL if n == 0 and name != "c" else "")
        for name, size in (("a", 4), ("b", 3), ("c", 3))
        for n in range(size)
    ]
    lone = shop("lone.example", redirects=["https://door.example/x"])
    with filled(tmp_path / "w", [*captures, lone]) as opened:
        yield opened


def programs(workspace):
    return {one.name.removesuffix(".example"): one.program for one in shoptrace.shops(workspace)}


@pytest.mark.parametrize(
    ("decision", "holds"),
    [
        (("same", "lone.example", "c0.example"), lambda p: p["lone"] == p["door"] == p["c1"]),
        (("same", "a1.example", "c1.example"), lambda p: p["c2"] == p["b2"]),
        (("different", "a0.example", "b0.example"), lambda p: p["a0"] == p["a1"] != p["b0"]),
        (("different", "a1.example", "b1.example"), lambda p: p["a1"] != p["b1"]),
        (("different", "c0.example", "c1.example"), lambda p: p["c0"] != p["c1"]),
        (("ignore", EMAIL.upper()), lambda p: "" != p["b0"] == p["b1"] != p["a0"]),
        (("legitimate", "a0.example"), lambda p: p["a0"] == "" and p["a1"] != p["b0"]),
        (("remove", "c0.example"), lambda p: p["c0"] == "" != p["c1"]),
    ],
)
def test_a_decision_shows_at_once_lasts_and_can_be_undone(workspace, decision, holds):
    before = programs(workspace)
    assert not holds(before)
    rule(workspace, *decision)
    assert holds(programs(workspace))
    shoptrace.cluster_workspace(workspace)
    assert holds(programs(workspace))
    undo(workspace)
    assert programs(workspace) == before


def test_different_says_which_links_it_cut(workspace):
    [cut] = rule(workspace, "different", "a0.example", "b0.example").cuts
    assert cut.value == EMAIL


def test_same_is_not_evidence(workspace):
    rule(workspace, "same", "lone.example", "a0.example")
    assert shoptrace.shop(workspace, "lone.example").evidence_group == ""


def test_a_later_decision_supersedes_an_earlier_one(workspace):
    rule(workspace, "same", "lone.example", "c0.example", author="Ada", reason="same invoice")
    rule(workspace, "different", "c0.example", "lone.example")
    assert programs(workspace)["lone"] == ""
    _, first = list_decisions(workspace.db)
    assert (first.validity, first.author, first.reason) == ("superseded", "Ada", "same invoice")
    undo(workspace)
    assert programs(workspace)["lone"] != ""


def test_a_contradiction_is_refused_with_its_chain(workspace):
    rule(workspace, "same", "a0.example", "lone.example")
    rule(workspace, "same", "lone.example", "c0.example")
    with pytest.raises(InputError, match=r"1: same.*2: same.*3: different"):
        rule(workspace, "different", "a0.example", "c0.example")
    assert len(list_decisions(workspace.db)) == 2


@pytest.mark.parametrize(
    ("decision", "message"),
    [
        (("same", "a0.example", "www.a0.example"), "twice"),
        (("same", "a0.example", "door.example"), "doorway"),
        (("fake", "unknown.example"), "no shop unknown.example"),
        (("ignore", "nobody@mailbox.org"), "no shop has"),
    ],
)
def test_impossible_decisions_are_refused(workspace, decision, message):
    with pytest.raises(InputError, match=message):
        rule(workspace, *decision)


def test_a_file_is_applied_whole_or_not_at_all(workspace, tmp_path):
    path = tmp_path / "decisions.csv"
    rows = "My decisions\n\nDecision;Shop;Other\nSAME;lone.example;c0.example\nfake;{}\n"
    path.write_text(rows.format("typo.example"))
    with pytest.raises(InputError, match="line 5: no shop typo"):
        decide(workspace, read_proposals(path))
    assert not list_decisions(workspace.db)
    path.write_text(rows.format("https://www.A1.example/"))
    assert len(decide(workspace, read_proposals(path)).decisions) == 2
    assert shoptrace.shop(workspace, "a1.example").verdict == "fake"


def test_a_decision_made_while_the_night_clusters_is_not_overwritten(workspace, monkeypatch):
    group_shops = stored_grouping.group_shops

    def interrupted(*arguments, **options):
        monkeypatch.setattr(stored_grouping, "group_shops", group_shops)
        with shoptrace.Workspace(workspace.path) as analyst:
            rule(analyst, "different", "a0.example", "b0.example")
            assert programs(analyst)["a0"] != programs(analyst)["b0"]
        return group_shops(*arguments, **options)

    monkeypatch.setattr(stored_grouping, "group_shops", interrupted)
    shoptrace.cluster_workspace(workspace)
    assert programs(workspace)["a0"] != programs(workspace)["b0"]


def test_verdicts_retrain_the_score(tmp_path):
    captures = [shop(f"s{n}.example", "plain", fake=False) for n in range(8)]
    with filled(tmp_path, captures) as workspace:
        before = shoptrace.shop(workspace, "s0.example").fake_score
        for n in range(1, 8):
            rule(workspace, "fake", f"s{n}.example")
        assert learn_from_verdicts(workspace) == 7
        assert shoptrace.shop(workspace, "s0.example").fake_score > before


def test_a_retrained_score_is_fitted_again_after_an_upgrade(tmp_path, monkeypatch):
    def fitted():
        shoptrace.cluster_workspace(workspace)
        return model.Model.load(tmp_path / "triage.json")

    with filled(tmp_path, [shop(f"s{n}.example", "plain", fake=False) for n in "ab"]) as workspace:
        rule(workspace, "fake", "sa.example")
        learn_from_verdicts(workspace)
        before, newer = fitted(), replace(model.Model.bundled(), bias=-3)
        monkeypatch.setattr(model.Model, "bundled", lambda: newer)
        assert fitted() == before
        monkeypatch.setattr(model, "VERSION", model.VERSION + 1)
        assert fitted().bias == -3 and fitted().traits != newer.traits
        monkeypatch.setattr(model, "VERSION", model.VERSION + 1)
        assert fitted() == model.Model.load(tmp_path / "triage.json.old1")
        assert model.Model.load(tmp_path / "triage.json.old") == before
