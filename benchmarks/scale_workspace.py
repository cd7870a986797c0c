"""Fills a workspace with the invented shops of `scale_shops`, without parsing any page.

    python -m benchmarks.scale_workspace FOLDER --shops 100000 [--files] [--traits] [--cluster]
    python -m benchmarks.scale_workspace FOLDER --night

Beside their Analytics IDs, the shops have email and postal addresses, IP addresses, name servers,
registrars, listings and brands. A tenth of the lone ones are honest search hits. Analysts have made
up to 1,000 decisions and logged reports. `labels.csv` has the true programs. `--night` changes 1%
of the shops, and clusters nothing.

Up to 20,000 shops are stored by the functions that a night uses, which take some milliseconds a
shop. In a larger workspace the tokens come from `scale_tokens`, and most shops are twins: they get
a copy of the rows of an earlier model, with their own name, tokens, values, traits and files.
"""

import argparse
import json
import time
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from datetime import datetime, timedelta
from itertools import islice
from pathlib import Path
from random import Random

from xxhash import xxh3_128_hexdigest

from benchmarks.scale_shops import (
    name_of,
)
from benchmarks.scale_web import (
    BRANDS,
    LONE,
    MOST_WITH_EXTRAS,
    InventedWeb,
    capture_of,
    doorways_of,
    identifier_rows,
    number_of,
)
from shoptrace.basics.clock import now
from shoptrace.basics.progress import track
from shoptrace.pipeline import cluster_workspace
from shoptrace.records import (
    Capture,
    Features,
    Hit,
    Registration,
    State,
)
from shoptrace.tracking.acting import log_action
from shoptrace.tracking.shop_status import StatusUpdater
from shoptrace.workspace import captures, decisions, nights, sql, watches
from shoptrace.workspace.brands import save_brands
from shoptrace.workspace.cases import annotate
from shoptrace.workspace.decisions import DecisionKind
from shoptrace.workspace.folder import Workspace
from shoptrace.workspace.programs import list_programs
from shoptrace.workspace.shops import Origin, Takedown, get_shop
from shoptrace.workspace.trait_index import index_traits, queue_traits

_SOURCES = frozenset({"home", "privacy", "shipping", "dns ip", "dns name_servers"})
_ANALYST = "analyst"
_BATCH, _TWINS_AT_ONCE = 10_000, 50_000
# Shops and captures refer to each other, so neither could be copied first.
_IN_BULK = (
    "foreign_keys = OFF",
    "journal_mode = OFF",
    "synchronous = OFF",
    "cache_size = -1000000",
)
# For each table, how the rows of a twin's model are found; and how a twin's columns differ.
_OF_MODEL = {
    "shops": "old.id = model.id",
    **dict.fromkeys(
        ("captures", "observations", "lookups", "hits", "shop_brands"), "old.shop_id = model.id"
    ),
    **dict.fromkeys(("features", "assortments", "listings"), "old.content = seen.content"),
    "watches": "old.host = model.name",
}
_OF_TWIN = {
    **dict.fromkeys(("id", "shop_id", "capture_id"), "twin.id"),
    **dict.fromkeys(("content", "fingerprint"), "twin.key"),
    **{text: f"replace(old.{text}, model.name, twin.name)" for text in ("name", "host", "url")},
    "manifest": "twin.manifest",
    "tokens": "tokens_of(twin.name)",
    "rest": "json_set(old.rest, '$.identifiers', json(twin.on_pages))",
    "facts": """json_replace(
        old.facts, '$.addresses', json_array(twin.ip), '$.name_servers', json(twin.servers))""",
}


def build(
    folder: Path, shops: int, *, files: bool = False, traits: bool = False, seed: int = 0
) -> None:
    """Store the shops, as seen over the last 30 days, and the analysts' work. Cluster nothing."""
    began = now().replace(microsecond=0) - timedelta(days=31)
    web = InventedWeb(shops, seed, files, traits, began.isoformat())

    models: dict[tuple[int, bool], str] = {}
    twins: list[tuple[str, str]] = []

    def visits() -> Iterator[tuple[str, datetime, Features]]:
        for name in track(web.programs, "Storing shops", shops):
            may_be_twin = web.has_twins and not doorways_of(name)
            if may_be_twin and (model := models.setdefault(web.profile(name), name)) != name:
                twins.append((name, model))
            else:
                yield name, web.time_of(name), web.features(name, web.time_of(name))

    with Workspace(folder, create=True) as workspace:
        save_brands(workspace.db, BRANDS)
        _store(workspace, web, nights.NightKind.IMPORT, visits())
        for pragma in _IN_BULK:
            sql.value(workspace.db, f"PRAGMA {pragma}")
        starts = range(0, len(twins), _TWINS_AT_ONCE)
        for start in track(starts, "Copying shops", len(starts)):
            _store_twins(workspace, web, twins[start : start + _TWINS_AT_ONCE])
        index_traits(workspace.db)
        sql.value(workspace.db, "PRAGMA journal_mode = WAL")
        _decide(workspace, web)
    web.save(folder)


def change_by_a_night(workspace: Workspace, share: float = 0.01) -> None:
    """Store a night's visits to this share of the shops, and mend the labels. Cluster nothing.

    Of ten, two are new in known programs and two new on their own. Three have changed their pages,
    one has moved to another program, one has other IDs and one is down.
    """
    web = InventedWeb.of(workspace.path)
    web.nights += 1
    random, names = Random(f"{web.seed} night {web.nights}"), list(web.programs)
    members = [program for program in web.programs.values() if program.name]

    def visits() -> Iterator[tuple[str, datetime, Features]]:
        at = now().replace(microsecond=0)
        for number, known in enumerate(random.sample(names, round(share * len(names)))):
            turn = number % 10
            name = name_of(len(web.programs)) if turn < 4 else known
            if turn < 5:
                web.programs[name] = LONE if turn < 2 else random.choice(members)
            edition, new_ids = (0, web.nights) if turn == 8 else (web.nights, 0)
            found = web.features(name, at, edition, new_ids)
            yield name, at, Features(State.DOWN, "no answer") if turn == 9 else found

    _store(workspace, web, nights.NightKind.RUN, visits())
    web.save(workspace.path)


def open_cases(workspace: Workspace) -> None:
    """Cluster, and name the largest programs."""
    cluster_workspace(workspace)
    for number, program in enumerate([*islice(list_programs(workspace.db), 20)], 1):
        annotate(workspace.db, program.label, author=_ANALYST, name=f"Case {number}", notes="Open.")


def _key(name: str, night: int) -> str:
    return xxh3_128_hexdigest(f"{name} {night}".encode())


def _store_twins(workspace: Workspace, web: InventedWeb, twins: list[tuple[str, str]]) -> None:
    """Each is a shop's name with its model's. A twin and its capture get one ID."""
    db = workspace.db
    columns = "id INTEGER PRIMARY KEY, name, model, key, manifest, on_pages, ip, servers"
    sql.connection(db).create_function("tokens_of", 1, web.tokens)
    with db.writing():
        sql.execute(db, f"CREATE TEMP TABLE twin ({columns})")
        first, identifiers = 1 + sql.value(db, "SELECT max(id) FROM shops"), []
        for twin_id, (name, model) in enumerate(twins, first):
            key, values = _key(name, 0), web.values(name)
            manifest, rows = f"{key}{key}.json", identifier_rows(values)
            if web.files:
                capture, blank = (
                    capture_of(web, name, web.time_of(name), values),
                    Features(State.LIVE),
                )
                saved = captures.save_files(workspace.files, capture, blank, blank)
                key, manifest = saved.content, saved.manifest
            identifiers += [(twin_id, *row) for row in rows]
            on_pages = json.dumps([row for row in rows if row[2] != "dns"])
            hosting = values["ip"], json.dumps(values["name_servers"].split())
            row = twin_id, name, model, key, manifest, on_pages, *hosting
            sql.execute(db, "INSERT INTO twin VALUES (?, ?, ?, ?, ?, ?, ?, ?)", row)
            if web.traits or number_of(name) < MOST_WITH_EXTRAS:
                queue_traits(db, key, web.packed_traits(name))
        for table, of_model in _OF_MODEL.items():
            differing = _OF_TWIN | ({"id": "NULL"} if table == "listings" else {})
            names = sql.column(db, "SELECT name FROM pragma_table_info(?)", (table,))
            sql.execute(
                db,
                f"""INSERT INTO {table}
                    SELECT {", ".join(differing.get(one, f"old.{one}") for one in names)} FROM twin
                    CROSS JOIN shops model ON model.name = twin.model AND model.current
                    CROSS JOIN captures seen ON seen.id = model.capture_id
                    CROSS JOIN {table} old ON {of_model}""",
            )
        query = """INSERT INTO identifiers
                   SELECT id, ?2, ?3, ?4, id, last_live, last_live, TRUE FROM shops WHERE id = ?1"""
        sql.execute_many(db, query, identifiers)
        sql.execute(db, "DROP TABLE twin")


def _store(
    workspace: Workspace,
    web: InventedWeb,
    kind: nights.NightKind,
    visits: Iterable[tuple[str, datetime, Features]],
) -> None:
    db, statuses, waiting = workspace.db, StatusUpdater(workspace), iter(visits)
    statuses.refresh_if_rules_changed()
    night = nights.begin_night(db, kind)
    while batch := list(islice(waiting, _BATCH)):
        with db.writing():
            seen = []
            for name, at, found in batch:
                saved = _saved(workspace, web, name, at, found)
                origin = Origin.SEARCH if saved.hits else Origin.LIST
                capture_id = captures.add_capture(db, night, saved, origin)
                watches.watch(db, saved.url, capture_id, saved.content, at)
                seen += captures.shops_on_the_way(db, night, capture_id)
            statuses.refresh(seen)
        index_traits(db)
    nights.set_outcome(db, night, nights.NightOutcome.SOUND)
    nights.finish_night(db, night)


def _saved(
    workspace: Workspace, web: InventedWeb, name: str, at: datetime, found: Features
) -> captures.SavedCapture:
    """A fifth of the shops were found by a search, and some through a doorway."""
    url, number, brand = f"https://{name}/", number_of(name), found.title.partition(" ")[0]
    hit = Hit(url, brand, f"{brand} outlet", "brave", 1 + number % 47)
    hits = (hit,) if brand and number % 5 == 2 else ()
    on_pages = tuple(one for one in found.identifiers if one.source != "dns")
    extracted = replace(found, identifiers=on_pages, registration=Registration())
    if web.files:
        values = {one.kind: one.value for one in found.identifiers}
        capture = capture_of(web, name, at, values) if values else Capture(url, at, failure="down")
        return captures.save_files(workspace.files, replace(capture, hits=hits), extracted, found)
    key = _key(name, web.nights)
    return captures.SavedCapture(
        manifest=f"{key}{key}.json",
        content=key,
        url=url,
        at=at,
        chain=doorways_of(name),
        cloaked=frozenset(),
        hits=hits,
        notes=(),
        left_out=(),
        screenshot=None,
        sources=_SOURCES,
        extracted=extracted,
        features=found,
    )


def _decide(workspace: Workspace, web: InventedWeb) -> None:
    """One decision for each 20 shops, and 1,000 at most. No shop is named in two of them."""
    db, random, most = workspace.db, Random(web.seed), min(web.shops // 20, 1000)
    names = random.sample(list(web.programs), min(web.shops, 20 * most))
    honest = list(filter(web.is_honest, names))
    fakes = [name for name in names if not web.is_honest(name)]
    confirmed, rest = fakes[: most * 6 // 10], iter(fakes[most:])
    strangers = [tuple(islice(rest, 2)) for _ in range(most // 5)]
    strangers = [(a, b) for a, b in strangers if web.programs[a] != web.programs[b]]
    ips = {web.values(name)["ip"] for name in islice(rest, most // 30)}
    removed = list(islice(rest, most // 50))
    by_program: dict[str, list[str]] = {}
    for name in rest:
        by_program.setdefault(web.programs[name].name, []).append(name)
    mates = [shops[:2] for program, shops in by_program.items() if program and len(shops) > 1]
    subjects: dict[DecisionKind, Sequence[Sequence[str]]] = {
        DecisionKind.FAKE: [[name] for name in confirmed],
        DecisionKind.LEGITIMATE: [[name] for name in honest[: most // 10]],
        DecisionKind.REMOVE: [[name] for name in removed],
        DecisionKind.SAME: mates[: most // 8],
        # A few of them part shops that were made from one kit.
        DecisionKind.DIFFERENT: [*strangers[: most // 8], *mates[most // 8 :][: most // 100]],
    }
    made = [(kind, shops, "") for kind, some in subjects.items() for shops in some]
    made += [(DecisionKind.IGNORE, [], ip) for ip in sorted(ips)]
    random.shuffle(made)
    with db.writing():
        for kind, shops, value in made:
            ids, revision = [get_shop(db, name).id for name in shops], decisions.next_revision(db)
            decisions.add_decision(
                db, kind, ids, revision=revision, author=_ANALYST, reason="checked", value=value
            )
        StatusUpdater(workspace).refresh(decisions.copy_verdicts(db, decisions.in_force(db)))
    for start in range(0, len(confirmed) // 2, 10):
        reported, to = confirmed[start : start + 10], f"Registrar {start % 7}"
        log_action(workspace, *reported, recipient=to, ticket=f"T-{start}", author=_ANALYST)
        log_action(workspace, reported[0], outcome=Takedown.TAKEN_DOWN, author=_ANALYST)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--shops", type=int, help="build a new workspace with so many")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--files", action="store_true", help="store pages and manifests")
    parser.add_argument("--traits", action="store_true", help="store every trait and listing")
    parser.add_argument("--cluster", action="store_true", help="cluster, and name some programs")
    parser.add_argument("--night", action="store_true", help="then change 1%% of the shops")
    options = parser.parse_args()
    if shops := options.shops:
        started = time.process_time()
        build(options.folder, shops, files=options.files, traits=options.traits, seed=options.seed)
        print(f"Stored at {1000 * (time.process_time() - started) / shops:.2f} ms a shop")
    with Workspace(options.folder) as workspace:
        if options.cluster:
            open_cases(workspace)
        if options.night:
            change_by_a_night(workspace)


if __name__ == "__main__":
    main()
