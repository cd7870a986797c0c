import csv
import json
import subprocess
import sys

import pytest

from shoptrace.workspace.folder import Workspace
from shoptrace.workspace.status import mark_as_demo
from tests.builders import HOSTILE, shop, write_dataset
from tests.commands import invoke


@pytest.fixture
def clustered(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("SHOPTRACE_WORKSPACE", "w")
    captures = [shop(f"{name}{n}.example", name) for name in "ab" for n in range(3)]
    write_dataset(tmp_path / "d", [*captures, shop("lone.example", title=HOSTILE)])
    labels = "".join(f"{name}{n}.example,{name}\n" for name in "ab" for n in range(3))
    (tmp_path / "labels.csv").write_text(f"shop,program\n{labels}lone.example,\ngone.example,a\n")
    assert invoke("import d").code == invoke("cluster").code == 0


def test_help_imports_nothing_heavy():
    code = "import sys, shoptrace.cli.main; print(*sys.modules)"
    loaded = subprocess.run(
        [sys.executable, "-c", code], capture_output=True, text=True, check=True
    )
    assert {"numpy", "pydantic", "scrapy", "bs4", "fastapi"}.isdisjoint(loaded.stdout.split())


@pytest.mark.parametrize("group", ["", "decide", "actions", "experiment", "labels", "dataset"])
def test_help_cuts_no_summary_short(group):
    listed = invoke(f"{group} --help").out.partition("Commands:")[2]
    assert listed and "...\n" not in listed


def test_an_empty_workspace_says_how_to_fill_it(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    invoke("init")
    for command in ("changes", "programs"):
        assert "No night has run yet" in invoke(command).out
    assert "brands.csv, or give" in invoke("run").err


def test_evaluate_scores_the_latest_run(clustered):
    scores = json.loads(invoke("evaluate labels.csv --json").out)
    assert (scores["pairwise"]["f"], scores["missing"]) == (1, ["gone.example"])
    assert invoke("cluster --method paper --feature dom --k 1").code == 0
    result = invoke("evaluate labels.csv")
    assert "paper method" in result.out and "0.286" in result.out


def test_a_paper_run_touches_nothing_that_the_analyst_sees(clustered, tmp_path):
    before = invoke("programs --json"), invoke("changes --json")
    invoke("cluster --method paper --feature dom --k 1")
    assert (invoke("programs --json"), invoke("changes --json")) == before
    invoke("export shops.csv")
    with (tmp_path / "shops.csv").open(encoding="utf-8-sig") as file:
        assert {row["program"] for row in csv.DictReader(file)} == {"paper-1"}


def test_a_bad_line_costs_only_its_shop(clustered, tmp_path):
    (tmp_path / "d" / "shops.jsonl").write_text('{"url": \n{"url": "https://new.example/"}\n')
    result = invoke("import d")
    assert (result.code, "Imported 1 " in result.out, "line 1" in result.err) == (3, True, True)


def test_decisions_and_marks(clustered):
    assert "is in P-0001" in invoke("decide --author Ada same lone.example a0.example").out
    assert json.loads(invoke("decide list --json").out)[0]["author"] == "Ada"
    assert "lone.example is on its own" in invoke("decide undo").out
    invoke("mark P-2 --name 'Case \x1b[2J'")
    listing = invoke("programs").out
    assert "Case" in listing and "\x1b" not in listing


def test_a_defanged_address_names_a_shop(clustered, tmp_path):
    assert invoke("mark hxxps://a0[.]example/bag --takedown Reported").out == "Updated a0.example\n"
    (tmp_path / "labels.csv").write_text("shop,program\na0[.]example,a\n")
    assert json.loads(invoke("evaluate labels.csv --json").out)["shops"] == 1


@pytest.mark.parametrize(
    ("rows", "message"), [("", "no decisions"), ("fake,a0.example", "it says fake, not remove")]
)
def test_a_file_of_decisions_must_fit_the_command(clustered, tmp_path, rows, message):
    (tmp_path / "todo.csv").write_text(f"decision,shop\n{rows}")
    result = invoke("decide remove --from todo.csv")
    assert result.code == 1 and message in result.err


def test_the_demo_spares_a_workspace_that_awaits_its_first_night(tmp_path):
    invoke(f"init -w {tmp_path}")
    assert "is for real work" in invoke(f"demo -w {tmp_path}").err


def test_a_night_is_refused_in_the_demos_workspace(clustered):
    with Workspace("w") as workspace:
        mark_as_demo(workspace.db)
    result = invoke("run")
    assert result.code == 1 and "invented shops" in result.err and "shoptrace init" in result.err


def test_the_demo_spares_real_shops_beside_a_shorter_demo(clustered, tmp_path):
    with Workspace("w") as workspace:
        mark_as_demo(workspace.db)
    write_dataset(tmp_path / "real", [shop("bags.example.com")])
    assert invoke("import real").code == 0
    assert "is for real work" in invoke("demo").err


def test_init_says_how_to_name_a_workspace_that_later_commands_would_not_take(clustered):
    assert "export SHOPTRACE_WORKSPACE='my shops'" in invoke("init -w 'my shops'").out
    assert "SHOPTRACE_WORKSPACE" not in invoke("init").out


def test_the_workspace_may_be_named_before_the_command(clustered):
    assert invoke("--workspace elsewhere init").code == 0
    assert json.loads(invoke("status -w elsewhere --json").out)["shops"] == {}


def test_init_keeps_what_is_there(clustered, tmp_path):
    (tmp_path / "w" / "brands.csv").write_text("brand\nVeloria\n")
    assert "Kept" in invoke("init").out
    assert (tmp_path / "w" / "brands.csv").read_text() == "brand\nVeloria\n"


def test_doctor_starts_the_browser_and_names_faults(clustered, tmp_path):
    result = invoke("doctor")
    assert result.code == 0
    assert ("its sandbox is on" in result.out) != ("cannot start its sandbox" in result.out)
    (tmp_path / "w" / "shoptrace.toml").write_text("[capture]\nsandbox = false")
    result = invoke("doctor")
    assert "starts: Chromium" in result.out and "its sandbox is on" not in result.out
    (tmp_path / "w" / "shoptrace.toml").write_text("[capture]\nbrowser = 'nowhere'")
    result = invoke("doctor")
    assert result.code == 1 and "nowhere" in result.out


@pytest.mark.parametrize(
    ("line", "code", "message"),
    [
        ("cluster --method paper --feature dom", 2, "--k"),
        ("cluster --k 3", 2, "--method paper"),
        ("run --max-duration soon", 2, "not a duration"),
        ("changes --since 01/02/2027", 2, "2027-01-31"),
        ("decide same a0.example", 2, "SHOP SHOP"),
        ("mark a0.example --name x", 2, "--takedown"),
        ("run", 1, "no brands"),
        ("run --urls missing.txt", 1, "missing.txt"),
        ("import missing", 1, "missing"),
        ("programs -w nowhere", 1, "no workspace"),
        ("mark P-9 --name x", 1, "no program"),
        ("decide undo", 1, "no decision"),
        ("decide ignore example", 1, "no shop has the value"),
        ("init -w labels.csv", 1, "is a file"),
        ("backup labels.csv", 1, "Error: labels.csv: File exists"),
        ("changes --since 0001-01-01T00:00+05:00", 2, "2027-01-31"),
        ("programs --limit 99999999999999999999", 2, "--limit"),
        ("demo", 1, "is for real work"),
    ],
)
def test_mistakes_get_their_exit_code_and_cause(clustered, line, code, message):
    result = invoke(line)
    assert result.code == code and message in result.err
