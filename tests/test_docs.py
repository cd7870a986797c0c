"""The demo, and the commands and examples of the manual on the workspace that it leaves."""

import re
import shutil
from pathlib import Path

import pytest

import shoptrace
from shoptrace.demo.web import DemoWeb
from shoptrace.settings import Settings
from shoptrace.settings.file import settings_text
from shoptrace.workspace import sql
from shoptrace.workspace.database import StateKey
from tests.builders import programs_of
from tests.commands import invoke

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
# The fixture runs the demo and `serve` does not end. The rest name other machines.
NOT_RUN = re.compile(r"^demo|^serve|--scheduler|--proxy")
# Times, dates, pack IDs and hashes differ from run to run.
VARYING = re.compile(
    r"\d{4}-\d\d-\d\d(?:[ T]\d\d:\d\d(?::\d\dZ)?)?|PK(?:-[0-9A-F]{4}){4}|\b[0-9a-f]{8,64}\b"
)
# The scores that rest on screenshots, and so on the browser and its fonts.
SCREENSHOT_SCORES = re.compile(r"(?m)^(header\d+|mean)(?: +[01]\.\d\d)+$")
CSV_FILE = r"`([\w./-]+)`:\n\n```csv\n(.*?)^```"


def blocks(page, language):
    return re.findall(rf"(?ms)^```{language}\n(.*?)^```", page.read_text("utf-8"))


def commands(page):
    lines = re.findall(r"(?m)(?:^|&& )shoptrace ([^&#\n]+)", "".join(blocks(page, "sh")))
    return [line for line in lines if not NOT_RUN.search(line)]


def agrees(shown, printed, approximate=False):
    """Whether the manual shows what was printed. `...` is any lines, or any part of one line."""

    def lines(text):
        text = VARYING.sub("*", SCREENSHOT_SCORES.sub(r"\1 *", text) if approximate else text)
        return [" ".join(line.split()) for line in text.strip("\n").splitlines()]

    pattern = "".join(
        r"(?:.*\n)*?" if line == "..." else ".*".join(map(re.escape, line.split("..."))) + r"\n"
        for line in lines(shown)
    )
    return bool(re.fullmatch(pattern, "".join(f"{line}\n" for line in lines(printed))))


def each(pages):
    return pytest.mark.parametrize("page", list(pages), ids=lambda page: page.name)


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    folder = tmp_path_factory.mktemp("demo")
    return folder, invoke(f"demo --workspace {folder}")


@pytest.fixture(scope="module")
def web():
    with DemoWeb() as serving:
        serving.new_domains()
        serving.next_night()
        yield serving


def test_the_demo_finds_the_truth_and_ends_with_its_report(demo, web):
    folder, result = demo
    assert result.code == 0, result.err
    assert result.out.endswith(f"Report: {folder / 'report.html'}\n")
    assert "P-0001" in (folder / "report.html").read_text("utf-8")
    assert "No search returns quiet-meadow.example, but it resembles" in result.out
    truth = {
        frozenset(shop for shop, its in web.truth.items() if its == program)
        for program in set(web.truth.values()) - {""}
    }
    with shoptrace.Workspace(folder) as workspace:
        assert programs_of(workspace) == truth
        found = {shop.name: (shop.role, shop.state) for shop in shoptrace.shops(workspace)}
    assert found == {host: (site.role, site.state) for host, site in web.sites.items()}


@each(page for page in PAGES if commands(page) and page.parent.name != "benchmarks")
def test_commands(page, demo, web, tmp_path, monkeypatch):
    workspace = shutil.copytree(demo[0], tmp_path / "workspace")
    (workspace / "shoptrace.toml").write_text(settings_text(web.settings))
    (workspace / "brands.csv").write_text(f"brand\n{web.brands[0].name}\n")
    with shoptrace.Workspace(workspace) as opened:  # it stands in for real work
        sql.remember(opened.db, StateKey.DEMO, False)
    monkeypatch.setenv("SHOPTRACE_WORKSPACE", str(workspace))
    monkeypatch.chdir(tmp_path)
    for name, content in re.findall(f"(?ms){CSV_FILE}", page.read_text("utf-8")):
        Path(name).write_text(content)
    for line in commands(page):
        result = invoke(line)
        assert result.code == 0, f"shoptrace {line}\n{result.err}"


@each(sorted((ROOT / "docs" / "walkthroughs").glob("*.md")))
def test_a_walkthrough_shows_what_its_commands_print(page, demo, tmp_path, monkeypatch):
    folder, demo_result = demo
    shutil.copytree(folder, tmp_path / "demo-workspace")
    monkeypatch.setenv("SHOPTRACE_WORKSPACE", "demo-workspace")
    monkeypatch.chdir(tmp_path)
    text = page.read_text("utf-8")
    checked = 0
    for name, content, approximate, console in re.findall(
        rf"(?ms){CSV_FILE}|^```console( approximate)?\n(.*?)^```", text
    ):
        if name:
            Path(name).write_text(content)
        for line, shown in re.findall(r"(?m)^\$ shoptrace (.*)\n((?:(?!\$ ).*\n)*)", console):
            result = demo_result if line == "demo" else invoke(line)
            printed = result.out.replace(str(folder), "demo-workspace")
            assert result.code == 0, f"shoptrace {line}\n{result.err}"
            assert agrees(shown, printed, bool(approximate)), f"shoptrace {line}\n{printed}"
            checked += 1
    assert checked == text.count("\n$ ") > 0


@pytest.mark.parametrize(
    ("shown", "expected"),
    [
        ("Shops:   6\nScore 0.99 at 2020-02-02 02:02\nDone", True),
        ("Shops: 6\n...\nDone", True),
        ("Shops: ...\n...", True),
        ("Shops: 7\n...", False),
        ("Shops: 6\nDone", False),
        ("Shops: ...\nDone", False),
        ("...\nDone\n...\nShops: 6", False),
        ("...\nScore 0.98 at 2020-02-02 02:02\n...", False),
    ],
)
def test_only_what_varies_may_differ_from_a_walkthrough(shown, expected):
    assert agrees(shown, "Shops: 6\nScore 0.99 at 2027-01-04T16:13:32Z\nDone\n") is expected


@each(page for page in PAGES if blocks(page, "python"))
def test_python_examples(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    exec(compile("\n".join(blocks(page, "python")), page.name, "exec"), {})


@each(PAGES)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        linked = page.parent / target if target else page
        assert linked.exists(), target
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", linked.read_text("utf-8").lower())
            assert anchor in [re.sub(r"[^\w -]", "", h).replace(" ", "-") for h in headings]


def test_the_settings_page_has_every_setting_with_its_default():
    table = "".join(re.findall(r"(?m)^\| `.*", (ROOT / "docs" / "settings.md").read_text("utf-8")))
    written = re.findall(r"(?m)^#?(\[\w+\]|\w+ = .*)$", settings_text(Settings()))
    assert re.findall(r"`(.*?)`", table) == written
