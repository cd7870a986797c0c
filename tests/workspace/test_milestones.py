from collections import Counter
from itertools import product

import pytest

from shoptrace.workspace import sql
from shoptrace.workspace.folder import Workspace
from shoptrace.workspace.milestones import milestones_between
from tests.builders import add, shop

COLUMNS = {
    "role": ("shop", "doorway"),
    "suspect": (0, 1),
    "verdict": ("", "fake", "legitimate"),
    "takedown": ("", "reported"),
    "resembles": ("", "a.example"),
    "program_id": (None, 1),
    "first_seen": (
        None,
        "2020-01-31T23:59:59Z",
        "2020-02-01T00:00:00Z",
        "2020-02-29T23:59:59Z",
        "2020-03-01T00:00:00Z",
    ),
}


@pytest.fixture
def workspace(tmp_path):
    with Workspace(tmp_path, create=True) as opened:
        yield opened


def test_every_kind_of_suspect_is_found_once_on_its_day(workspace):
    add(workspace, [shop("a.example", "kit"), shop("b.example", "kit")])
    expected, found = Counter(), Counter()
    with workspace.db.writing():
        for number, values in enumerate(product(*COLUMNS.values())):
            row = dict(zip(COLUMNS, values, strict=True))
            sql.insert(
                workspace.db, "shops", name=f"{number}.example", registrar=str(number), **row
            )
            role, suspect, verdict, takedown, resembles, program, seen = values
            is_accused = suspect or (resembles and program) or verdict or takedown
            if role == "shop" and verdict != "legitimate" and is_accused and "-02-" in str(seen):
                expected[str(number), seen[:10]] += 1
    for one in milestones_between(workspace.db, "2020-02-01", "2020-03-01"):
        found[one.registrar, one.found] += one.shops
    assert found == expected
