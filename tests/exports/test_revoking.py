"""What a recipient holds after importing one export after another."""

import json

import pytest

import shoptrace
from shoptrace.exports import export
from shoptrace.exports.choosing import NothingToExportError, choose_shops
from shoptrace.exports.selection import select
from tests.builders import filled, rule, shop
from tests.exports.case import ACCUSED, EMAIL, PROGRAM
from tests.exports.test_accusing import bundle, event


class Recipient:
    def __init__(self, workspace, path, **choice):
        self._workspace, self._path, self._choice = workspace, path, choice
        self.held = {}

    def receive(self, **options):
        """Gives the sites that stand accused afterwards."""
        export(self._workspace, self._path, **self._choice, **options)
        sent = json.loads(self._path.read_text())
        (bundle if "objects" in sent else event)(self._path)  # the formats' libraries accept it
        for one in sent.get("objects") or sent["Event"]["Attribute"]:
            before = self.held.get(key := one.get("id") or one["uuid"], {})
            assert not before.get("revoked") or before == one
            self.held[key] = one
        accusations = (one for one in self.standing() if one.get("to_ids") or "pattern" in one)
        return sorted(one.get("name") or one["value"] for one in accusations)

    def standing(self):
        return [one for one in self.held.values() if not (one.get("revoked") or one.get("deleted"))]

    def mentions(self, name):
        """Whatever still says something of a site. An observable says only that it exists."""
        ids = [key for key, one in self.held.items() if "id" in one and one.get("value") == name]
        texts = (json.dumps(one) for one in self.standing() if one.get("id") not in ids)
        return [text for text in texts if any(word in text for word in (name, *ids))]


@pytest.fixture(params=["a.stix.json", "a.misp.json"])
def path(request, tmp_path):
    return tmp_path / request.param


def test_a_cleared_shop_is_revoked_and_can_be_accused_again(workspace, path):
    recipient = Recipient(workspace, path)
    assert recipient.receive() == sorted(ACCUSED) and recipient.mentions("b.example")
    for _ in range(2):
        rule(workspace, "legitimate", "b.example")
        assert recipient.receive() == recipient.receive() == sorted(ACCUSED - {"b.example"})
        assert not recipient.mentions("b.example")
        rule(workspace, "fake", "b.example")
        assert recipient.receive() == sorted(ACCUSED)


def test_only_those_who_were_told_of_a_shop_learn_of_its_revocation(workspace, path):
    told = Recipient(workspace, path, shops=["lone.example", "a.example"])
    other = Recipient(workspace, path, program="P-0001")
    assert told.receive() == ["a.example", "lone.example"] and other.receive() == sorted(PROGRAM)
    rule(workspace, "remove", "lone.example")
    assert told.receive() == ["a.example"]
    assert other.receive() == sorted(PROGRAM) and "lone.example" not in path.read_text()


@pytest.mark.parametrize("narrower", [{"program": "P-0001"}, {"group": "E-0001"}])
def test_a_list_is_the_same_export_whichever_of_its_shops_are_left_out(workspace, path, narrower):
    recipient = Recipient(workspace, path, shops=["a.example", "b.example"], **narrower)
    assert recipient.receive() == ["a.example", "b.example"]
    rule(workspace, "legitimate", "b.example")
    assert recipient.receive() == ["a.example"]


def test_a_list_of_unknown_shops_learns_of_no_others(workspace, path):
    export(workspace, path)
    rule(workspace, "legitimate", "b.example")
    with pytest.raises(NothingToExportError):
        export(workspace, path, shops=["unknown.example"])


def test_the_record_of_an_export_does_not_repeat_its_list(workspace, path):
    names = [f"s{number}.example" for number in range(50)]
    assert len(select(workspace, choose_shops(workspace.db, shops=[*ACCUSED, *names])).case) < 50


def test_a_list_without_the_cleared_shop_says_what_still_accuses_it(workspace, path):
    def warns(*shops):
        return "still accuse lone.example" in " ".join(export(workspace, path, shops=shops).notes)

    assert not warns("lone.example", "a.example") and not warns("a.example")
    rule(workspace, "legitimate", "lone.example")
    assert warns("a.example")
    assert not warns("lone.example", "a.example") and not warns("a.example")


@pytest.mark.parametrize("choice", [{}, {"program": "P-0001"}, {"group": "E-0001"}])
def test_the_last_shops_are_revoked_too(tmp_path, path, choice):
    with filled(tmp_path / "w", [shop(f"{n}.example", email=EMAIL) for n in "ab"]) as workspace:
        recipient = Recipient(workspace, path, **choice)
        with pytest.raises(NothingToExportError):
            recipient.receive()
        rule(workspace, "fake", "P-0001")
        assert recipient.receive() == ["a.example", "b.example"]
        for name in ("a.example", "b.example"):
            rule(workspace, "legitimate", name)
        assert recipient.receive() == []
        assert not recipient.mentions("a.example") + recipient.mentions("b.example")


def test_an_undone_confirmation_is_revoked_but_a_score_stands(tmp_path, path):
    with filled(tmp_path / "w", [shop("a.example"), shop("b.example")]) as workspace:
        recipient = Recipient(workspace, path)
        rule(workspace, "fake", "a.example")
        assert recipient.receive(min_score=0.5) == ["a.example", "b.example"]
        shoptrace.undo(workspace)
        assert recipient.receive() == ["b.example"]


def test_a_program_that_has_merged_still_revokes(tmp_path, path):
    captures = [shop(f"a{n}.example", email=EMAIL) for n in range(3)]
    captures += [shop(f"b{n}.example", email="bagqueen99@163.com") for n in range(2)]
    with filled(tmp_path / "w", captures) as workspace:
        recipient = Recipient(workspace, path, program="P-0002")
        rule(workspace, "fake", "P-0002")
        assert recipient.receive() == ["b0.example", "b1.example"]
        rule(workspace, "same", "a0.example", "b0.example")
        rule(workspace, "legitimate", "b1.example")
        assert recipient.receive() == ["b0.example"]
