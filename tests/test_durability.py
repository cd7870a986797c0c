import resource
import subprocess
import sys

import shoptrace
from benchmarks.durability import Night
from shoptrace.demo.web import DemoWeb
from shoptrace.workspace import sql
from tests.builders import filled, shop, write_dataset


def test_a_killed_night_resumes_without_repeating_finished_work(tmp_path):
    with DemoWeb() as web:
        expected = Night(web, tmp_path / "undisturbed", 6).finish()
        night = Night(web, tmp_path / "killed", 6)
        night.kill_when(lambda: night.count("SELECT count(*) FROM captures") > 0)
        assert night.committed and not night.count("SELECT count(finished_at) FROM nights")
        assert night.finish() == expected


def test_a_night_that_fails_unexpectedly_ends(tmp_path):
    with DemoWeb() as web:
        night = Night(web, tmp_path, 6)
        with shoptrace.Workspace(tmp_path, create=True) as workspace:
            refusal = "SELECT RAISE(ABORT, 'no more')"
            sql.execute(
                workspace.db, f"CREATE TRIGGER t BEFORE INSERT ON captures BEGIN {refusal}; END"
            )
        process = night.start()
        try:
            assert "no more" in process.communicate(timeout=120)[1]
        finally:
            process.kill()


def test_a_write_that_fails_loses_nothing(tmp_path):
    filled(tmp_path / "w", [shop("a.example")]).close()
    dataset = write_dataset(tmp_path / "d", [shop(f"s{n}.example") for n in range(60)])
    command = [sys.executable, "-m", "shoptrace", "import", dataset, "-w", tmp_path / "w"]
    failed = subprocess.run(
        command,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, 100_000)),
        capture_output=True,
        text=True,
    )
    assert failed.returncode == 1 and "disk" in failed.stderr and "Traceback" not in failed.stderr
    with shoptrace.Workspace(tmp_path / "w") as workspace:
        assert [one.name for one in shoptrace.shops(workspace)] == ["a.example"]
        assert shoptrace.import_captures(workspace, dataset).added == 60
