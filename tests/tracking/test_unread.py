"""A failure of ours on one capture costs only that capture."""

import os
from datetime import timedelta

import pytest

import shoptrace
from shoptrace.features import extract
from shoptrace.features.views import reading
from shoptrace.workspace import history, sql, unread
from tests.builders import AT, filled, shop, write_dataset
from tests.commands import invoke

SHOPS = [shop(f"{name}.example", "kit") for name in "abc"]


def raise_error():
    raise KeyError("a bug")


def fail_at_b(monkeypatch, fail=raise_error):
    markup_names = reading.markup_names

    def failing(elements):
        if elements.nodes("title")[0].text() == "b.example":
            fail()
        return markup_names(elements)

    monkeypatch.setattr(reading, "markup_names", failing)


def states(path):
    with shoptrace.Workspace(path) as workspace:
        return [shoptrace.shop(workspace, one.url).state for one in SHOPS]


@pytest.mark.parametrize("fail", [raise_error, lambda: os._exit(1), lambda: bytearray(3 * 10**9)])
def test_an_import_keeps_the_capture_and_reads_it_next_time(tmp_path, monkeypatch, fail):
    command = f"import {write_dataset(tmp_path / 'd', SHOPS)} -w {tmp_path / 'w'}"
    with monkeypatch.context() as patch:
        fail_at_b(patch, fail)
        for result in (invoke(command), invoke(command)):
            assert result.code == 3
            assert "b.example/: shoptrace failed to read it" in " ".join(result.err.split())
    assert states(tmp_path / "w") == ["live", "unread", "live"]
    with shoptrace.Workspace(tmp_path / "w") as workspace:
        [capture_id] = unread.unread_captures(workspace.db).values()
        assert history.load_capture(workspace, capture_id) == SHOPS[1]
    assert invoke(command).code == 0
    assert states(tmp_path / "w") == ["live"] * 3


def test_a_known_shop_keeps_its_state_and_a_new_version_reads_the_capture(tmp_path, monkeypatch):
    later = shop("b.example", "kit", email="sales@bags.example", at=AT + timedelta(hours=1))
    with filled(tmp_path / "w", SHOPS) as workspace:
        before = shoptrace.shop(workspace, "b.example")
        with monkeypatch.context() as patch:
            fail_at_b(patch)
            shoptrace.import_captures(workspace, write_dataset(tmp_path / "d", [later]))
            assert not shoptrace.cluster_workspace(workspace).problems
        assert shoptrace.shop(workspace, "b.example") == before
        monkeypatch.setattr(unread, "VERSION", unread.VERSION + 1)
        shoptrace.cluster_workspace(workspace)
        assert shoptrace.shop(workspace, "b.example").last_live == "2027-01-01T04:04:05Z"


def test_stored_pages_that_cannot_be_read_again(tmp_path, monkeypatch):
    place = tmp_path / "w"
    with filled(place, SHOPS) as workspace:
        sql.execute(workspace.db, "UPDATE features SET version = 0")
    extract.warm_up()
    fail_at_b(monkeypatch)
    for command in ("cluster", f"dataset build {tmp_path / 'out'}"):
        result = invoke(f"{command} -w {place}")
        assert (result.code, "b.example" in result.err) == (3, True)
    assert states(place) == ["live"] * 3
    assert len((tmp_path / "out" / "shops.jsonl").read_text().splitlines()) == 2
    assert "could not be compared" in invoke(f"explain a.example b.example -w {place}").out
    assert invoke(f"export {tmp_path / 'report.html'} -w {place}").code == 0
