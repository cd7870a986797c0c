"""CPU time of every command and public function: python -m benchmarks.commands WORKSPACE

It works on a copy beside the workspace, which must be clustered. The copy's settings lead only to
the demo web and to a timestamp authority, both on loopback. Later steps use what earlier ones made.
"""

import argparse
import inspect
import os
import re
import shlex
import shutil
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, chdir
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import Any

from typer.main import get_command

import shoptrace
from benchmarks.measuring import copy_of, measure, measure_program
from shoptrace import clustering, constraints
from shoptrace.cli.main import app
from shoptrace.exports import FORMATS
from shoptrace.records import Registration, State
from shoptrace.workspace import sql
from shoptrace.workspace.database import Database
from shoptrace.workspace.folder import SETTINGS_FILE, Workspace
from shoptrace.workspace.lookups import add_lookups
from shoptrace.workspace.programs import program_label

TIMED_ELSEWHERE = {
    "run": "crawl",
    "run_night": "crawl",
    "sweep": "sweep",
    "sweep_feed": "sweep",
    "serve": "workbench",
}

# {large} is the largest program, with the shops {a} and {b}. {small} has up to 100 shops, one of
# which is {c}. {lone} is in none. {value} is the most shared one, and {trait} a path.
COMMANDS = """
    --help
    status
    changes
    programs
    questions
    show {a}
    show {large}
    find {value}
    explain {a} {b}
    pivot {large}
    watch {value}
    mark {large} --name Case
    attach {a} labels.csv
    attachments
    detach 1
    labels import labels.csv
    labels set Other {small}
    labels remove {small}
    labels list
    evaluate labels.csv
    export out.csv --format csv
    export out.listings.csv --format listings
    export out.xlsx --format xlsx
    export out.html --format html
    export out.json --format json
    export out.graphml --format graphml
    export out.stix.json --format stix --min-score 0
    export out.misp.json --format misp --min-score 0
    export out.blocklist.txt --format blocklist --min-score 0
    export out.warc.gz --format warc
    export out.zip --format pack --min-score 0
    verify out.zip
    export with-pdf.zip --format pack --min-score 0 --program {small}
    dataset build dataset
    timestamp
    verify
    backup backup
    backup backup
    restore backup --workspace restored
    prune
    decide same {lone} {c}
    decide different {a} {b}
    decide undo
    decide ignore {value}
    decide undo
    decide link {trait} --yes
    decide record {lone} payee@post.example --source Invoice
    decide remove {lone}
    decide legitimate {lone}
    decide fake {large}
    decide fake {a} {b}
    decide list
    notices notices
    actions add {large} --to Host
    actions list
    takedowns
    report report.html
    actions undo A-0001
    retrain
    import more
    cluster
    match {unseen}
    pivot {small} --run
    consensus partitions.csv --output clusters.csv
"""
OF_NO_SIZE = """
    init --workspace new
    doctor
    update-lists --mirror mirror
    experiment uci --data samples --stride 100
    experiment cap few
    demo --workspace demo
"""

# The same work with the tools that a user has. They are timed right after the command.
PEERS = {
    "export out.csv": "sqlite3 -csv w/shoptrace.sqlite 'SELECT * FROM shops ORDER BY name'",
    "export out.listings.csv": "sqlite3 -csv w/shoptrace.sqlite 'SELECT * FROM listings'",
    "export out.warc.gz": f"{sys.executable} {Path(__file__).with_name('warc_peer.py')} w/files",
    "export out.zip": "zip -qr peer.zip unpacked",
    "verify out.zip": "cd unpacked && sha256sum --quiet -c SHA256SUMS",
    "dataset build dataset": "zip -qr peer-dataset.zip dataset",
    "verify": "find w/files w/shoptrace.sqlite -type f -exec sha256sum {} +",
    "backup backup": "sqlite3 w/shoptrace.sqlite '.backup peer.sqlite' && cp -ru w/files peer",
}

# These run in one process, so a call's time includes only the modules that it is first to need.
CALLS = """
    programs(w)
    shops(w)
    shop(w, a)
    listings(w, a)
    changes(w)
    questions(w)
    find(w, value)
    pivot(w, large)
    watched = watch(w, trait)
    watches(w)
    unwatch(w, watched.id)
    attached = attach(w, a, "labels.csv")
    attachments(w)
    read_attachment(w, attached.id)
    detach(w, attached.id)
    import_labels(w, "labels.csv")
    label(w, "Other", small)
    labels(w)
    evaluate(w)
    export(w, "python.csv")
    decide(w, "legitimate", c)
    undo(w)
    drafts = draft_notices(w)
    write_notices(drafts, "python-notices")
    action = log_action(w, a, b, recipient="Host")
    actions(w)
    takedowns(w)
    report(w)
    undo_action(w, action.label)
    import_captures(w, "few")
    cluster_workspace(w)
    stamp_captures(w)
    run_pivot(w, small)
    verify(w)
    pair_counts(truth, found)
    pairwise_scores(truth, found)
    bcubed_scores(truth, found)
    rand_index(truth, found)
    probabilistic_rand_index(truth, found)
    smallest_cover(truth[:1000] % 10)
    cover = random_cover(truth[:1000] % 10, limit=100)
    consensus([truth, found, truth])
    objective(found, [truth, found, truth])
    lcvqe(points, 10, cover)
    mpck_means(points, 10, cover)
    ccls(points, 10, cover)
    linkage_labels(distances, "average", 10)
    common_linkage(neighbours, [0, 1], [2, 3])
    grouped = common_linkage_labels(neighbours, 0.3)
    best_cluster(neighbours, grouped, [0, 1], 0.3)
"""


def untimed() -> set[str]:
    """The commands, formats and public functions that no benchmark times."""
    lines = [*_lines(COMMANDS), *_lines(OF_NO_SIZE)]
    commands = (
        name
        for name in _command_names(get_command(app))
        if not any(f"{line} ".startswith(f"{name} ") for line in lines)
    )
    formats = set(FORMATS).difference(re.findall(r"--format (\w+)", COMMANDS))
    functions = set(_functions()).difference(re.findall(r"(\w+)\(", CALLS))
    here = Path(__file__).parent
    elsewhere = {name for name, one in TIMED_ELSEWHERE.items() if (here / f"{one}.py").exists()}
    return {*commands, *formats, *functions} - elsewhere


def _lines(text: str) -> list[str]:
    return [line.strip() for line in text.strip().splitlines()]


def _command_names(group: Any) -> Iterator[str]:
    for name, command in group.commands.items():
        inner = _command_names(command) if hasattr(command, "commands") else [""]
        yield from (f"{name} {one}".strip() for one in inner)


def _functions() -> dict[str, Callable[..., Any]]:
    public = {n: getattr(m, n) for m in (shoptrace, clustering, constraints) for n in m.__all__}
    return {name: one for name, one in public.items() if inspect.isfunction(one)}


def subjects(workspace: Workspace) -> dict[str, str]:
    def one(query: str, *terms: object) -> Any:
        return sql.value(workspace.db, query, terms)

    large = one("SELECT id FROM programs ORDER BY size DESC")
    small = one("SELECT id FROM programs WHERE size <= 100 AND id != ? ORDER BY size DESC", large)
    member = "SELECT {}(name) FROM shops WHERE role = 'shop' AND program_id = ?"
    return {
        "large": program_label(large),
        "small": program_label(small),
        "a": one(member.format("min"), large),
        "b": one(member.format("max"), large),
        "c": one(member.format("min"), small),
        "lone": one("SELECT name FROM shops WHERE suspect AND program_id IS NULL"),
        "value": one("SELECT value FROM links WHERE strength = 'hard' ORDER BY size DESC"),
        "trait": one(
            "SELECT value FROM traits WHERE kind = 'path' AND length(readings) BETWEEN 12 AND 400"
        ),
    }


def _write_inputs(workspace: Workspace) -> None:
    from benchmarks.scale_shops import write_dataset

    query = "SELECT name, coalesce(program_id, -id), id FROM shops WHERE current"
    shops = sql.execute(workspace.db, query).fetchall()
    tables = {
        "labels.csv": ["shop,program", *(f"{name},{label}" for name, label, _ in shops)],
        "partitions.csv": ["id,a,b,c", *(f"{n},{x},{x // 2},{x + n % 2}" for _, x, n in shops)],
        "samples/a.csv": [f"{n % 3 + n % 7 / 5},{n % 11},{n % 3}" for n in range(200)],
    }
    files = {name: "\n".join(lines) for name, lines in tables.items()}
    lists = import_module("tests.workspace.test_list_updates").sound_downloads()
    for name, text in (files | {f"mirror/{name}": lists[name] for name in lists}).items():
        Path(name).parent.mkdir(exist_ok=True)
        Path(name).write_text(text)
    for seed, (name, count) in enumerate({"more": 1000, "few": 100}.items(), start=1):
        write_dataset(Path(name), count, seed)
        for file, old in (("shops.jsonl", "https://"), ("labels.csv", "\n")):
            path = Path(name, file)
            path.write_text(path.read_text().replace(f"{old}s", f"{old}{name}"))


def _name_registrars(db: Database) -> None:
    """Imported pages come without look-ups, and so without anyone to whom to write notices."""
    query = """SELECT id, capture_id FROM shops
               WHERE capture_id AND id NOT IN (SELECT shop_id FROM lookups)"""
    with db.writing():
        for shop, capture in sql.execute(db, query).fetchall():
            record = Registration(registrar=f"Registrar {shop % 5}")
            add_lookups(db, shop, record, capture, "", State.LIVE)


def _serve_on_loopback(workspace: Workspace, servers: ExitStack) -> str:
    """Returns a shop of the demo web."""
    from shoptrace.demo.web import DemoWeb
    from shoptrace.settings.file import overridden, settings_text

    web = servers.enter_context(DemoWeb())
    authority = import_module("tests.authority").Authority(Path("authority").absolute())
    servers.enter_context(authority.serving())
    settings = overridden(web.settings, "pivot", urlscan_url=web.server.url)
    settings = overridden(
        settings, "timestamps", authority=authority.url, certificates=authority.root
    )
    Path("with-pdf.toml").write_text(settings_text(settings))
    workspace.settings = overridden(settings, "export", pdf=False)
    Path(SETTINGS_FILE).write_text(settings_text(workspace.settings))
    return min(name for name, program in web.truth.items() if program)


def time_command(line: str, names: dict[str, str]) -> None:
    settings = "with-pdf.toml" if "with-pdf" in line else SETTINGS_FILE
    shutil.copyfile(settings, Path("w", SETTINGS_FILE))
    seconds, megabytes = measure(*(word.format(**names) for word in shlex.split(line)))
    print(f"{seconds:8.2f} s {megabytes:6.0f} MB  {line}", flush=True)
    if peer := PEERS.get(line.partition(" --")[0]):
        if line.startswith("export out.zip"):
            measure_program(["unzip", "-q", "out.zip", "-d", "unpacked"])
        seconds, _ = measure_program(["sh", "-c", peer])
        print(f"{seconds:8.2f} s {'':12}beside: {peer}", flush=True)


def time_call(line: str, scope: dict[str, Any]) -> None:
    started = sum(os.times()[:4])
    exec(line, scope)
    print(f"{sum(os.times()[:4]) - started:8.2f} s  {line}", flush=True)


def _take_steps(step: Callable[[str], None], lines: list[str]) -> list[str]:
    """Returns those that failed. A long run goes on after one."""
    failed = []
    for line in lines:
        try:
            step(line)
        except Exception as error:
            print(f"FAILED  {line}: {error}", flush=True)
            failed.append(line)
    return failed


def _arrays(workspace: Workspace) -> dict[str, Any]:
    """A label for each shop, and 1,000 points for the methods that compare all pairs."""
    import numpy as np

    truth = np.array(sql.column(workspace.db, "SELECT coalesce(program_id, 0) FROM shops"))
    points = np.random.default_rng(0).normal(size=(1000, 5))
    distances = np.linalg.norm(points[:, None] - points, axis=2)
    return {
        "truth": truth,
        "found": truth // 2,
        "points": points,
        "distances": distances,
        "neighbours": distances < 1,
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("workspace", type=Path)
    parser.add_argument("--only", default="", help="a pattern for the steps to take")
    parser.add_argument("--skip", default="^$", help="a pattern for the steps to leave out")
    options = parser.parse_args()
    if missing := untimed():
        parser.exit(1, f"No benchmark times these: {', '.join(sorted(missing))}\n")

    def chosen(text: str) -> list[str]:
        lines = (line for line in _lines(text) if re.search(options.only, line))
        return [line for line in lines if not re.search(options.skip, line)]

    with copy_of(options.workspace) as folder, chdir(folder.parent), ExitStack() as stack:
        os.environ["SHOPTRACE_WORKSPACE"] = "w"
        workspace = stack.enter_context(Workspace("w"))
        _write_inputs(workspace)
        _name_registrars(workspace.db)
        names = subjects(workspace) | {"unseen": _serve_on_loopback(workspace, stack)}
        scope = {**_functions(), **names, **_arrays(workspace), "w": workspace}
        commands = chosen(COMMANDS) + chosen(OF_NO_SIZE)
        failed = _take_steps(partial(time_command, names=names), commands)
        failed += _take_steps(partial(time_call, scope=scope), chosen(CALLS))
    if failed:
        parser.exit(1, f"These failed: {'; '.join(failed)}\n")


if __name__ == "__main__":
    main()
