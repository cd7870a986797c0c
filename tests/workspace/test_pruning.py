import os
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest

from shoptrace.basics.drafts import new_draft, remove_drafts
from shoptrace.basics.errors import ShoptraceError
from shoptrace.exports import export
from shoptrace.pipeline import cluster_workspace
from shoptrace.workspace import sql
from shoptrace.workspace.backup import back_up
from shoptrace.workspace.files import FileStore
from shoptrace.workspace.folder import Workspace, sole_use
from shoptrace.workspace.history import load_capture
from shoptrace.workspace.pruning import prune
from shoptrace.workspace.verifying import verify_workspace
from tests.builders import dead, filled, rule, shop
from tests.commands import invoke
from tests.workspace import damage


def days_ago(days):
    return datetime.now(UTC).replace(microsecond=0) - timedelta(days=days)


def test_prune_spares_what_anything_rests_on(tmp_path):
    history = {
        "nothing rests on it": shop("a.example", title="0", at=days_ago(300)),
        "in a pack": shop("a.example", title="1", at=days_ago(290)),
        "shared an address once": shop("a.example", email="boss@mailbox.org", at=days_ago(280)),
        "the last live one": shop("a.example", title="3", at=days_ago(270)),
        "an old failure": dead("a.example", days_ago(260)),
        "the latest look": dead("a.example", days_ago(250)),
        "young": shop("b.example", title="0", at=days_ago(2)),
        "the other holder": shop("b.example", email="boss@mailbox.org", at=days_ago(1)),
    }
    with filled(tmp_path, history.values()) as workspace:
        db = workspace.db
        sql.insert(
            db,
            "pack_captures",
            capture_id=2,
            pack_id=sql.insert(db, "packs", at="", file="", sha256=""),
        )
        files = set(workspace.files.root.glob("*/*"))
        planned = prune(workspace, 90, dry_run=True)
        assert set(workspace.files.root.glob("*/*")) == files
        assert prune(workspace, 90) == planned
        assert len(files - set(workspace.files.root.glob("*/*"))) == planned.files == 3
        kept = [
            load_capture(workspace, n)
            for n in sql.column(db, "SELECT id FROM captures WHERE NOT pruned")
        ]
    gone = [why for why, capture in history.items() if capture not in kept]
    assert gone == ["nothing rests on it", "an old failure"]


def twice(host, template=None, **details):
    """An old capture, and the one that has taken its place."""
    return [
        shop(host, template, title=f"{host} {n}", at=days_ago(n), **details) for n in (300, 200)
    ]


def pruned_hosts(workspace):
    prune(workspace, 90)
    urls = sql.column(workspace.db, "SELECT url FROM captures WHERE pruned")
    return {url.split("/")[2].removesuffix(".example") for url in urls}


@pytest.fixture
def workspace(tmp_path, monkeypatch):
    """The program of `a`, `b` and `c`, a doorway that once led to `a`, and a lone shop."""
    monkeypatch.setenv("SHOPTRACE_WORKSPACE", str(tmp_path / "w"))
    captures = [one for n in "abc" for one in twice(f"{n}.example", email="boss@mailbox.org")]
    led = shop("a.example", at=days_ago(310), redirects=["https://door.example/"])
    captures += [led, *twice("door.example"), *twice("lone.example")]
    with filled(tmp_path / "w", captures) as opened:
        yield opened


@pytest.mark.parametrize(
    ("lines", "pruned"),
    [
        ([], "a b c door lone"),
        (["decide fake a.example"], "b c lone"),
        (["mark a.example --takedown in-court"], "b c lone"),
        (["mark P-0001 --status with-counsel"], "lone"),
        (["mark P-0001 --name Bags"], "lone"),
        (["mark P-0001 --status watching", "decide remove c.example"], "lone"),
        (["mark P-0001 --name Bags --status closed"], "a b c door lone"),
    ],
)
def test_nothing_of_a_confirmed_shop_or_an_open_case_is_pruned(workspace, lines, pruned):
    assert all(invoke(line).code == 0 for line in lines)
    assert pruned_hosts(workspace) == set(pruned.split())
    assert not verify_workspace(workspace).faults


def test_a_shop_that_has_moved_twice_since_it_left_a_case_is_spared(workspace):
    invoke("mark P-0001 --status with-counsel")
    for other in ("a", "lone"):
        rule(workspace, "different", "c.example", f"{other}.example")
        cluster_workspace(workspace)
    sql.execute(workspace.db, "UPDATE shops SET former_program_id = NULL")
    assert pruned_hosts(workspace) == {"lone"}


def test_the_latest_product_page_is_spared(tmp_path):
    product = shop("a.example", product="/bag", at=days_ago(400))
    with filled(tmp_path, [product, *twice("a.example")], cluster=False) as workspace:
        assert prune(workspace, 90).captures == 1
        assert load_capture(workspace, 1) == product


def test_files_that_no_capture_names_stay_and_drafts_go(workspace):
    stranger = workspace.files.path(workspace.files.save(b"of a lost database", ".html"))
    notes, draft = stranger.with_name("notes.txt"), new_draft(stranger.parent)
    for path in (stranger, notes, draft):
        path.touch()
        os.utime(path, (0, 0))
    assert prune(workspace, 90).unaccounted == 1
    assert (stranger.exists(), notes.exists(), draft.exists()) == (True, True, False)


def test_without_a_lock_only_idle_drafts_are_removed(tmp_path):
    idle, busy, download = new_draft(tmp_path), new_draft(tmp_path), tmp_path / ".film.part"
    for path in (idle, busy, download):
        path.touch()
    for path in (idle, download):
        os.utime(path, (0, 0))
    remove_drafts(tmp_path)
    assert set(tmp_path.iterdir()) == {busy, download}


@pytest.mark.parametrize("deleted", [0, 3, 8])
def test_the_next_prune_finishes_one_that_was_killed(workspace, monkeypatch, deleted):
    planned, unlink, steps = prune(workspace, 90, dry_run=True), Path.unlink, iter(range(99))

    def until_killed(path, missing_ok=False):
        if path.suffix == ".gz" and next(steps) == deleted:
            raise KeyboardInterrupt
        unlink(path, missing_ok)

    monkeypatch.setattr(Path, "unlink", until_killed)
    with pytest.raises(KeyboardInterrupt):
        prune(workspace, 90)
    assert not verify_workspace(workspace).faults
    rest = prune(workspace, 90)
    assert (rest.files, rest.unaccounted) == (planned.files - deleted, 0)


def test_damage_stops_prune_before_anything_is_lost(workspace):
    newest = sql.value(workspace.db, "SELECT manifest FROM captures ORDER BY recency DESC")
    workspace.files.path(newest).write_bytes(b"")
    before = set(workspace.files.names())
    assert "nothing was pruned" in invoke("prune").err
    workspace.close()
    damage.wipe_table(workspace.path, "pack_captures")
    assert "shoptrace.sqlite is damaged" in invoke("prune").err
    assert set(workspace.files.names()) == before


@pytest.mark.parametrize(
    "work",
    [
        lambda workspace, folder: back_up(workspace, folder / "b"),
        lambda workspace, folder: export(workspace, folder / "a.warc.gz"),
        lambda workspace, _: verify_workspace(workspace),
    ],
)
def test_prune_refuses_while_files_are_in_use(workspace, tmp_path, monkeypatch, work):
    load, tried = FileStore.read_packed, []

    def after_a_prune(files, name):
        if not tried:
            tried.append(name)
            with Workspace(workspace.path) as other, pytest.raises(ShoptraceError, match="using"):
                prune(other, 90)
        return load(files, name)

    monkeypatch.setattr(FileStore, "read_packed", after_a_prune)
    work(workspace, tmp_path)
    assert tried
    assert prune(workspace, 90).captures


def test_others_wait_for_a_prune(workspace):
    with ThreadPoolExecutor() as pool:
        with sole_use(workspace.path, "prune"):
            checked = pool.submit(verify_workspace, workspace)
            with pytest.raises(TimeoutError):
                checked.result(0.3)
        assert not checked.result().faults
