"""A workspace at a glance."""

import shutil
from dataclasses import dataclass

from shoptrace.workspace import sql
from shoptrace.workspace.database import Database, StateKey
from shoptrace.workspace.decisions import in_force, revision
from shoptrace.workspace.folder import Workspace
from shoptrace.workspace.nights import Night, last_night
from shoptrace.workspace.programs import program_totals
from shoptrace.workspace.runs import Method, Run, latest_run
from shoptrace.workspace.shops import ShopFilter, count_shops

_DEMO_NIGHTS = 3  # with its sweep


@dataclass(frozen=True, slots=True)
class WorkspaceStatus:
    path: str
    working: str  # the command that holds the workspace now, if any
    night: Night | None  # the latest run or import
    sites_to_visit: int
    run: Run | None  # the latest clustering
    shops: dict[str, int]  # by state
    suspects: int
    captures: int
    programs: int
    decisions: int
    free_disk_mb: int


def read_status(workspace: Workspace) -> WorkspaceStatus:
    db = workspace.db
    with db.reading():
        states = "SELECT state, count(*) FROM shops WHERE current GROUP BY state ORDER BY 2 DESC"
        return WorkspaceStatus(
            path=str(workspace.path),
            working=workspace.work_in_progress(),
            night=last_night(db),
            sites_to_visit=sql.value(db, "SELECT count(*) FROM targets WHERE NOT done"),
            run=latest_run(db),
            shops=dict(sql.execute(db, states)),
            suspects=count_shops(db, ShopFilter(suspect=True)),
            captures=sql.value(db, "SELECT count(*) FROM captures WHERE NOT lookups_only"),
            programs=program_totals(db)["programs"],
            decisions=len(in_force(db)),
            free_disk_mb=shutil.disk_usage(workspace.path).free // 10**6,
        )


def mark_as_demo(db: Database) -> None:
    sql.remember(db, StateKey.DEMO, True)


def holds_only_the_demo(db: Database) -> bool:
    """A stopped or older demo has fewer nights, so their number alone does not tell."""
    real = "SELECT 1 FROM shops WHERE name NOT GLOB '*.example' AND name NOT GLOB '*.test' LIMIT 1"
    nights = sql.value(db, "SELECT count(*) FROM nights")
    is_demo = bool(sql.recall(db, StateKey.DEMO))
    return is_demo and nights <= _DEMO_NIGHTS and not any(sql.column(db, real))


def has_unapplied_decisions(db: Database) -> bool:
    """A command that is killed may have stored a decision, and not yet regrouped the shops."""
    run = latest_run(db, Method.DEFAULT)
    return run is not None and run.revision != revision(db)


def awaits_clustering(db: Database) -> bool:
    """Has an import, or a night that did not get so far, brought captures since the last one?"""
    # Times are whole seconds. Within one, a suspect of which no change has told decides.
    query = """SELECT began > clustered AND EXISTS (SELECT * FROM captures WHERE night_id = night)
                   OR began = clustered AND EXISTS (
                       SELECT * FROM shops
                       WHERE current AND role = 'shop' AND suspect AND reported = '')
               FROM (SELECT id AS night, started_at AS began FROM nights WHERE kind != 'match'), (
                   SELECT coalesce(max(at), '') AS clustered FROM runs
                   WHERE method = 'default' AND whole)
               WHERE began >= clustered"""
    return any(sql.column(db, query))


def is_imported_since_clustering(db: Database) -> bool:
    query = """SELECT coalesce((SELECT max(started_at) FROM nights WHERE kind = 'import'), '')
                   >= coalesce((SELECT max(at) FROM runs WHERE method = 'default'), '')"""
    return bool(sql.value(db, query))
