import subprocess
import sys
from pathlib import Path
from unittest.mock import Mock

import pytest
from typer.testing import CliRunner

from shoptrace.basics.errors import InputError, ShoptraceError
from shoptrace.cli.main import app
from shoptrace.exports import FORMATS, choose_format, export
from shoptrace.workspace import sql
from shoptrace.workspace.folder import Workspace
from tests.builders import filled, shop


@pytest.mark.parametrize(
    ("name", "chosen"),
    [("A.CSV", "csv"), ("a.json", "json"), ("a.stix.json", "stix"), ("a.warc.gz", "warc")],
)
def test_the_extension_gives_the_format(name, chosen):
    assert choose_format(Path(name)).name == chosen
    assert choose_format(Path(name), "MISP").name == "misp"


@pytest.mark.parametrize(
    "arguments",
    [
        *(["a.pdf"], ["a.txt"], ["a.csv", "--format", "x"], ["a.csv", "--min-score", "0.5"]),
        *(["a.csv", "--program", ""], ["a.csv", "--brand", " "]),
    ],
)
def test_wrong_usage(arguments):
    assert CliRunner().invoke(app, ["export", *arguments]).exit_code == 2


def test_the_command_tells_what_was_left_out(workspace, tmp_path):
    arguments = ["export", f"{tmp_path}/b", "--format", "blocklist", "-w", str(workspace.path)]
    output = CliRunner().invoke(app, arguments).output
    for part in ("7 hosts", "by an analyst", "1 as doorways", "1 as not confirmed", "decide fake"):
        assert part in output


@pytest.mark.parametrize("name", FORMATS)
def test_every_format_works_before_clustering(name, tmp_path):
    with filled(tmp_path / "new", [shop("a.example", at=None)], cluster=False) as workspace:
        least = 0.5 if FORMATS[name].accuses else None
        done = export(workspace, tmp_path / "out", format=name, min_score=least)
    assert done.shops == 1
    assert "Nothing has been clustered" in done.notes[0]


def test_a_failure_leaves_the_earlier_file(workspace, write, monkeypatch):
    path = write("case.zip")
    before = path.read_bytes()
    monkeypatch.setattr("zipfile.ZipFile.open", Mock(side_effect=OSError("disk full")))
    with pytest.raises(OSError, match="disk full"):
        write("case.zip")
    assert path.read_bytes() == before
    assert {entry.name for entry in path.parent.iterdir()} == {"case.zip", "workspace"}
    assert sql.value(workspace.db, "SELECT count(*) FROM packs") == 1


@pytest.mark.parametrize(
    ("name", "options", "cause"),
    [
        ("a.csv", {"program": "P-99"}, "no program P-99"),
        ("a.csv", {"brand": "Luxa"}, "no brand 'Luxa'; known: Luxo, Other"),
        ("a.zip", {"min_score": 90}, "from 0 to 1"),
        ("lost/a.csv", {}, "no folder"),
        ("workspace", {"format": "csv"}, "is a folder"),
        ("workspace/brands.csv", {}, "belongs to the workspace"),
    ],
)
def test_refusals(write, name, options, cause):
    with pytest.raises(InputError, match=cause):
        write(name, **options)


def test_an_empty_workspace_gives_no_file(tmp_path):
    with Workspace(tmp_path, create=True) as empty, pytest.raises(ShoptraceError, match="no shops"):
        export(empty, tmp_path / "a.csv")


def test_csv_loads_no_other_format(built, tmp_path):
    code = (
        "import sys; from shoptrace.exports import export;"
        "from shoptrace.workspace.folder import Workspace;"
        "export(Workspace(sys.argv[1]), sys.argv[2]);"
        "assert not {'xlsxwriter', 'jinja2', 'warcio', 'cv2'} & {*sys.modules}"
    )
    subprocess.run([sys.executable, "-c", code, built, tmp_path / "a.csv"], check=True)
