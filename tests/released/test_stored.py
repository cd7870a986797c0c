"""What a release stored opens whole."""

import csv
import gzip
import hashlib
import json
import re
import shutil
import zipfile
from collections import defaultdict
from datetime import UTC, datetime
from pathlib import Path

import pytest

import shoptrace
from tests.commands import invoke
from tests.released.frozen import READ, cut_to, succeed

pytestmark = pytest.mark.usefixtures("stored")

# A later version may score shops differently once it clusters them.
SCORES = ("fake_score", "fake_reasons")
# The brands that 0.1.0 gave for a search hit alone. The pages offer none of them.
ONLY_HITS = {
    "corner-cobbler.test": "Velmora",
    "second-season.example": "Nordkyte",
    "village-choir.example": "Velmora",
    "velmora-outlet.example": "Nordkyte",
    "zephrun-kicks.example": "Velmora",
    "P-0001": "Nordkyte",
}


def rows(path):
    with Path(path).open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def set_threshold(value):
    path = Path("workspace/shoptrace.toml")
    text, count = re.subn(r"(?m)^threshold = .*", f"threshold = {value}", path.read_text("utf-8"))
    assert count == 1
    path.write_text(text, "utf-8")


def groups(labels):
    members = defaultdict(set)
    for shop, program in labels.items():
        members[program or shop].add(shop)
    return set(map(frozenset, members.values()))


def less_brands(records, key, lost):
    return [
        one | {"brands": [brand for brand in one["brands"] if brand != lost.get(one[key])]}
        for one in records
    ]


def assert_records(without=(), lost_brands=None):
    shops = [{key: shop[key] for key in shop if key not in without} for shop in READ["shops"]]
    shops = less_brands(shops, "name", lost_brands or {})
    recorded_programs = less_brands(READ["programs"], "label", lost_brands or {})
    with shoptrace.Workspace("workspace") as workspace:
        programs = sorted(shoptrace.programs(workspace), key=lambda program: program.label)
        changes = shoptrace.changes(workspace, datetime(2000, 1, 1, tzinfo=UTC))
        assert cut_to(shops, shoptrace.shops(workspace)) == shops
    assert cut_to(recorded_programs, programs) == recorded_programs
    assert cut_to(READ["changes"], changes) == READ["changes"]


def with_true_dates(shown):
    """0.1.0 dated a looked-up value by the last check of the pages, when no server was asked."""
    if isinstance(shown, list) or "identifiers" not in shown:
        return shown
    captured_at = [one["at"] for one in shown["history"] if not one["unchanged"]]

    def corrected(one):
        if not {"dns", "registration"}.issuperset(one["sources"]) or not one["last_seen"]:
            return one
        return one | {"last_seen": max(at for at in captured_at if at <= one["last_seen"])}

    return shown | {"identifiers": list(map(corrected, shown["identifiers"]))}


def assert_json(line):
    recorded = with_true_dates(READ["json"][line])
    shown = json.loads(succeed(f"{line} --json"))
    if "hallmarks" in recorded:  # not stored; the lighter ones change with the bundled table
        recorded, shown = (one | {"hallmarks": one["hallmarks"][:1]} for one in (recorded, shown))
    assert cut_to(recorded, shown) == recorded, line


def test_shops_programs_and_changes():
    assert_records()
    assert_records()  # the first opening may have migrated it


def test_status_decisions_identifiers_and_history():
    for line in READ["json"]:
        assert_json(line)


def test_the_csv_export():
    succeed("export shops.csv")
    assert cut_to(READ["csv"], rows("shops.csv")) == READ["csv"]


def test_the_settings():
    with shoptrace.Workspace("workspace") as workspace:
        settings = workspace.settings
    assert settings.night.down_after_nights == 1
    assert settings.triage.threshold == 0.55
    assert settings.export.min_fake_score == 0.8


@pytest.mark.parametrize("path", ["case.zip", "dataset"])
def test_the_pack_and_the_dataset_verify(path):
    assert "is intact" in succeed(f"verify {path}")


def test_the_workspace_remembers_its_pack():
    assert "This very file was exported" in succeed("verify case.zip")


def test_every_capture_loads_with_its_files():
    """`verify` reads each capture's description, and then every file that it names."""
    recorded = {digest for capture in READ["captures"] for digest in capture["files"]}
    checked = re.search(r"(\d+) files checked", succeed("verify"))
    assert int(checked[1]) >= len(recorded) + len(READ["captures"])
    contents = (
        gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
        for path in Path("workspace/files").rglob("*")
        if path.is_file()
    )
    assert recorded <= {hashlib.sha256(content).hexdigest() for content in contents}


def test_a_new_pack_holds_the_same_captured_files():
    def captured(path):
        with zipfile.ZipFile(path) as pack:
            return {
                hashlib.sha256(pack.read(name)).hexdigest()
                for name in pack.namelist()
                if name.startswith("shops/") and not name.endswith("capture.json")
            }

    succeed("decide fake P-0001")
    succeed("export again.zip --program P-0001")
    assert captured("again.zip") >= captured("case.zip") != set()


@pytest.mark.parametrize("threshold", [0.55, 0.56], ids=["as stored", "recomputed"])
def test_clustering_again_changes_nothing(threshold):
    """A new threshold has every role and state worked out again from the visits and their notes."""
    set_threshold(threshold)
    succeed("cluster")
    assert_records(without=SCORES, lost_brands=ONLY_HITS)
    assert_json("decide list")


def test_the_retrained_model_is_still_used():
    taught = READ["taught"]
    set_threshold(0.56)
    succeed("cluster")
    with shoptrace.Workspace("workspace") as workspace:
        score = shoptrace.shop(workspace, taught["shop"]).fake_score
    assert abs(score - taught["retrained"]) < abs(score - taught["bundled"])


def test_the_dataset_clusters_into_its_labels():
    labels = {row["shop"]: row["program"] for row in rows("dataset/labels.csv")}
    with shoptrace.Workspace("other", create=True) as workspace:
        assert not shoptrace.import_captures(workspace, "dataset").skipped
        shoptrace.cluster_workspace(workspace)
        found = {shop: shoptrace.shop(workspace, shop).program for shop in labels}
    assert groups(found) == groups(labels)


def test_captures_that_the_release_stored_are_known_when_imported_again():
    """Some are upgraded on reading, by their notes on cloaking and on a lost file."""
    folder = Path("again")
    folder.mkdir()
    for path in Path("workspace/files").glob("*/*"):
        content = gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
        (folder / path.name.removesuffix(".gz")).write_bytes(content)
    lines = [path.read_bytes() for path in folder.glob("*.json")]
    lines = [line for line in lines if line.startswith(b'{"url":')]
    assert any(b"cloaking:" in line for line in lines)
    assert any(b"left out" in line for line in lines)
    (folder / "shops.jsonl").write_bytes(b"\n".join(lines))
    with shoptrace.Workspace("workspace") as workspace:
        summary = shoptrace.import_captures(workspace, folder)
    assert (summary.added, summary.known, summary.skipped) == (0, len(READ["captures"]), [])


def test_stored_notes_become_the_first_version_of_their_case():
    notes = next(one["notes"] for one in READ["programs"] if one["label"] == "P-0001")
    succeed("mark P-0001 --notes Rewritten")
    versions = json.loads(succeed("show P-0001 --json"))["versions"]
    assert [one["notes"] for one in versions] == ["Rewritten", notes]


def test_a_decision_and_its_undo_keep_the_stored_ids():
    members = {one["program"]: one["name"] for one in READ["shops"] if one["role"] == "shop"}
    succeed(f"decide same {members['P-0001']} {members['P-0002']}")
    succeed("decide undo")
    assert_records(without=SCORES)


@pytest.mark.parametrize("was_opened", [False, True])
def test_a_backup_of_the_release_is_restored_and_updated(was_opened):
    """Such a backup is a copy, with a mark that holds the workspace's path and a checksum."""
    shutil.copytree("workspace", "backup", ignore=shutil.ignore_patterns("cache", ".lock"))
    digest = hashlib.sha256(Path("backup/shoptrace.sqlite").read_bytes()).hexdigest()
    Path("backup/.backup").write_text(f"{Path('workspace').resolve()}\n{digest}\n", "utf-8")
    if was_opened:
        succeed("verify backup")
    Path("workspace/shoptrace.sqlite").unlink()
    succeed("restore backup")
    assert_records()
    succeed("decide fake P-0001")
    succeed("mark P-0001 --notes changed")
    assert "0 new files" in succeed("backup backup")
    assert succeed("decide list -w backup") == succeed("decide list")
    succeed("restore backup --generation 2")
    assert_json("decide list")


def test_a_pack_with_rewritten_checksums_does_not_pass_under_another_name():
    with zipfile.ZipFile("case.zip") as pack, zipfile.ZipFile("download.zip", "w") as forged:
        files = {name: pack.read(name) for name in pack.namelist() if name != "SHA256SUMS"}
        files["index.html"] += b"<p>and one more shop"
        sums = "".join(f"{hashlib.sha256(v).hexdigest()}  {name}\n" for name, v in files.items())
        for name, content in (files | {"SHA256SUMS": sums}).items():
            forged.writestr(name, content)
    result = invoke("verify download.zip")
    assert result.code == 3 and "intact" not in result.out
