"""CPU time of every route of the workbench: python -m benchmarks.workbench WORKSPACE

It asks about the largest thing there is, and fails if it has left a route out. It decides, labels
and reports shops, so it works on a copy beside the workspace.
"""

import argparse
import re
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import product
from pathlib import Path
from statistics import median
from typing import Any

import httpx
from starlette.routing import compile_path

from benchmarks.measuring import copy_of
from shoptrace.analyst.outlines import prepare_outlines
from shoptrace.web import access
from shoptrace.web.forms import PAGE_SIZE
from shoptrace.web.rendering import url
from shoptrace.web.server import ROUTERS, Server
from shoptrace.workspace import sql
from shoptrace.workspace.database import Database
from shoptrace.workspace.folder import Workspace
from shoptrace.workspace.programs import list_programs
from shoptrace.workspace.shops import count_shops, group_label
from shoptrace.workspace.trait_index import index_traits

_ORDERS = ("name", "score", "newest")


@dataclass(frozen=True)
class Subjects:
    """The largest of each kind, and some shops."""

    program: str
    group: str
    first: str  # these two are in that group
    last: str
    stranger: str  # it is in that program, but not in that group
    lone: str
    brand: str
    change: int
    identifier: tuple[str, str]
    trait: tuple[str, str]
    capture: int
    file: str

    @classmethod
    def of(cls, workspace: Workspace) -> "Subjects":
        db = workspace.db
        program = next(list_programs(db))
        members = f"FROM shops WHERE program_id = {program.id} AND role = 'shop'"
        group = _commonest(db, "evidence_group", f"{members} AND evidence_group")
        first, *_, last = sql.column(db, f"SELECT name {members} AND +evidence_group = {group}")
        capture = sql.value(db, "SELECT capture_id FROM shops WHERE name = ?", (first,))
        largest = "SELECT kind, value FROM {} ORDER BY {} DESC LIMIT 1"
        return cls(
            program.label,
            group_label(group),
            first,
            last,
            sql.value(db, f"SELECT max(name) {members} AND evidence_group IS NOT {group}"),
            sql.value(db, "SELECT max(name) FROM shops WHERE +program_id ISNULL AND capture_id"),
            _commonest(db, "brand", "FROM shop_brands") or "",
            sql.value(db, "SELECT id FROM changes ORDER BY count DESC LIMIT 1"),
            sql.execute(db, largest.format("links", "size")).fetchone()[:],
            sql.execute(db, largest.format("traits", "length(readings)")).fetchone()[:],
            capture,
            sql.value(db, "SELECT manifest FROM captures WHERE id = ?", (capture,)),
        )


def _commonest(db: Database, column: str, source: str) -> Any:
    return sql.value(db, f"SELECT {column} {source} GROUP BY 1 ORDER BY count(*) DESC LIMIT 1")


@dataclass
class Timer:
    """The times are of the server and the client together."""

    client: httpx.Client
    only: str
    asked: set[tuple[str, str]] = field(default_factory=set)

    def page(self, path: str, **query: object) -> Any:
        """Its first view, and then the median of that, its JSON and another view."""
        path = url(path, **query)
        if not re.search(self.only, path):
            return None
        times, answers = zip(
            *(self._ask("GET", one + path) for one in ("", "/api", "")), strict=True
        )
        print(f"{times[0]:7.0f} {median(times):7.0f}  {path[:110]}", flush=True)
        is_json = answers[1].is_success and "json" in answers[1].headers["content-type"]
        return answers[1].json() if is_json else None

    def pages(self, path: str, **query: object) -> None:
        """The first page of a list of shops and the middle one, which is the slowest to reach."""
        found = self.page(path, **query)
        if found and (middle := found["listing"]["total"] // PAGE_SIZE // 2) > 1:
            self.page(path, **query, page=middle)

    def once(self, method: str, path: str, **content: Any) -> httpx.Response:
        milliseconds, answer = self._ask(method, path, **content)
        kind = content.get("json", {}).get("kind", "")
        print(f"{milliseconds:7.0f} {'':7}  {method} {path[:90]} {kind}", flush=True)
        return answer

    def post(self, path: str, **form: object) -> Any:
        return self.once("POST", f"/api{path}", json=form).json()

    def left_out(self) -> list[str]:
        routes: list[Any] = [one for router in (access.router, *ROUTERS) for one in router.routes]
        paths = {(method, path.removeprefix("/api") or "/") for method, path in self.asked}
        literal = {route.path for route in routes}
        return [
            f"{method} {route.path}"
            for route in routes
            for method in route.methods
            if (method, route.path) not in paths
            and not any(
                how == method and path not in literal and compile_path(route.path)[0].match(path)
                for how, path in paths
            )
        ]

    def _ask(self, method: str, path: str, **content: Any) -> tuple[float, httpx.Response]:
        started = time.process_time()
        answer = self.client.request(method, path, **content)
        milliseconds = 1000 * (time.process_time() - started)
        if answer.is_error:
            print(f"{method} {path} failed with {answer.status_code}, so its time tells nothing")
        else:
            self.asked.add((method, path.partition("?")[0]))
        return milliseconds, answer


def time_lists(timer: Timer, the: Subjects) -> None:
    for days in (0, 30):
        timer.page("/", days=days)
    timer.page("/", page=100)
    for by, brand in product(("size", "growth", "exposure"), {"": 0, the.brand: 0}):
        timer.page("/programs", by=by, brand=brand)
    timer.page("/programs", page=500)
    filters: list[dict[str, object]] = [
        {},
        {"state": "live", "role": "shop", "verdict": "none", "brand": the.brand},
        {"verdict": "legitimate"},
        {"program": the.program, "state": "live", "brand": the.brand, "view": "gallery"},
        {"program": the.program, "new": 1},
        {"program": the.program, "row": the.last},
        {"group": the.group},
        {"change": the.change},
    ]
    for chosen, order in product(filters, _ORDERS):
        timer.pages("/shops", **chosen, order=order)
    for path in ("/triage/gallery", "/labels"):
        timer.pages(path)
        timer.pages(path, program=the.program)
    timer.pages("/triage/gallery", group=the.group, brand=the.brand)
    timer.pages("/labels", show="labelled")
    for queue, program in product(("unsure", "suspects", "left-out"), ("", the.program)):
        timer.page("/triage", queue=queue, program=program, skip=100)
    for path in ("/triage/pairs", "/triage/questions", "/decisions", "/labels/file"):
        timer.page(path)
    timer.page("/decisions", page=100)


def time_subjects(timer: Timer, the: Subjects) -> None:
    for path in ("/programs/{}", "/programs/{}/evidence", "/pivots/{}"):
        timer.page(path.format(the.program))
    for path in ("/shops/{}", "/pivots/{}"):
        timer.page(path.format(the.first))
    timer.page(f"/captures/{the.capture}")
    timer.page(f"/files/{the.file}")
    for other in (the.last, the.stranger, the.lone):
        timer.page("/compare", a=the.first, b=other)
    for kind, value in (the.identifier, the.trait):
        timer.pages("/values", kind=kind, value=value)
        timer.page("/search", q=value)
    texts = ("no such thing", the.last, the.last[2:8], the.last[-4:], the.last[0], "zq")
    for text in (*texts, the.identifier[1][:5], the.trait[1].split()[-1][-6:], the.group, ""):
        timer.page("/search", q=text)
    timer.page("/search", q=the.last[-4:], page=100)
    for text in texts:
        timer.page("/shop-names", q=text)


def time_cases(timer: Timer, the: Subjects) -> None:
    for chosen in ({}, {"program": the.program}, {"brand": the.brand}, {"shops": the.first}):
        timer.page("/downloads", **chosen)
    for path, subject in product(("/takedowns", "/takedowns/log"), ("", the.program)):
        timer.page(path, subject=subject)
    timer.page("/takedowns", show="all", brand=the.brand, page=100)
    timer.page("/takedowns/notices", subject=the.first)
    timer.once("GET", "/takedowns/notices")
    timer.page("/takedowns/report")
    for path in ("/takedowns/templates", "/takedowns/period.css", "/attachments"):
        timer.page(path)


def time_changes(timer: Timer, the: Subjects) -> None:
    """Those that group no shops anew."""
    timer.post("/author", author="Ada")
    timer.post(f"/programs/{the.program}", name="The largest")
    timer.post("/verdicts", kind="fake", shops=[the.first, the.last])
    timer.post(f"/shops/{the.first}", takedown="reported")
    action = timer.post("/takedowns/log", subjects=[the.last], recipient="A registrar")
    timer.post(f"/takedowns/log/{action['label']}/undo")
    timer.post("/takedowns/templates/signature", text="Ada")
    watch = timer.post("/watches", kind=the.identifier[0], value=the.identifier[1])
    timer.post(f"/watches/{watch['id']}/stop")
    timer.post("/labels", shops=[the.first, the.last], label="one")
    timer.once("POST", "/labels/file", files={"file": ("a.csv", f"shop,program\n{the.lone},two")})
    receipt = {"files": {"file": ("receipt.txt", "paid")}, "data": {"subject": the.first}}
    attached = timer.once("POST", "/api/attachments", **receipt).json()
    timer.once("GET", f"/attachments/{attached['id']}")
    timer.post(f"/attachments/{attached['id']}/detach")
    for path in ("/downloads/count", "/takedowns/notices"):
        timer.once("POST", path, data={"shops": the.first})
    pack = timer.once("POST", "/downloads", data={"format": "pack", "shops": the.first})
    timer.once("POST", "/packs/verify", files={"file": ("pack.zip", pack.content)})
    job = timer.once("POST", "/downloads/start", data={"format": "csv", "shops": the.first})
    for end in ("/file", "", "/left-out.csv"):
        timer.once("GET", job.headers["location"] + end)
    timer.once("GET", "/login")
    timer.once("POST", "/login", data={"token": timer.client.headers["authorization"].split()[1]})
    timer.once("POST", "/logout", headers={"Origin": str(timer.client.base_url).rstrip("/")})


def time_regrouping(timer: Timer, the: Subjects) -> None:
    made = timer.post("/decisions", kind="different", shop=the.first, other=the.stranger)
    timer.once("GET", url("/programs", the.program, done=made["revision"]))
    timer.post(f"/decisions/{made['decisions'][0]['id']}/undo")
    timer.post("/cluster")


PARTS = {
    "changes": time_changes,
    "lists": time_lists,
    "subjects": time_subjects,
    "cases": time_cases,
    "regrouping": time_regrouping,
}


@contextmanager
def served(folder: Path) -> Iterator[httpx.Client]:
    server = Server(folder, "127.0.0.1", 0)
    thread = threading.Thread(target=server.run)
    thread.start()
    headers = {"Authorization": f"Bearer {server.token}"}
    try:
        with httpx.Client(
            base_url=server.url, headers=headers, trust_env=False, timeout=None
        ) as client:
            client.get("/static/mark.svg")  # it has started
            yield client
    finally:
        server.stop()
        thread.join()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("workspace", type=Path)
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=list(PARTS))
    parser.add_argument("--only", default="", help="the pages that match this pattern")
    options = parser.parse_args()
    with copy_of(options.workspace) as folder:
        with Workspace(folder) as workspace:
            index_traits(workspace.db)  # as at the end of a night
            prepare_outlines(workspace.db)
            subjects, largest = Subjects.of(workspace), next(list_programs(workspace.db)).size
            print(f"{count_shops(workspace.db):,} sites; the largest program has {largest:,} shops")
        with served(folder) as client:
            print("  first  median  (ms)")
            timer = Timer(client, options.only)
            for part in options.parts:
                PARTS[part](timer, subjects)
    if options.parts == list(PARTS) and not options.only and (missed := timer.left_out()):
        sys.exit(f"Not timed: {', '.join(missed)}")


if __name__ == "__main__":
    main()
