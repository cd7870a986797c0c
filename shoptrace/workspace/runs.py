"""Stored clusterings."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from typing import TYPE_CHECKING

from shoptrace.basics.clock import now, stamp
from shoptrace.workspace import sql
from shoptrace.workspace.database import Database
from shoptrace.workspace.decisions import next_revision
from shoptrace.workspace.shops import Role, StoredShop

if TYPE_CHECKING:
    from shoptrace.records import Doubt

Groups = Sequence[Sequence[str]]


class Method(StrEnum):
    DEFAULT = "default"
    PAPER = "paper"


@dataclass(frozen=True, slots=True)
class Run:
    id: int
    at: str
    method: Method
    parameters: str
    revision: int  # of the decisions that it obeys
    whole: bool  # all shops were clustered, and not only those that a decision touched

    def __str__(self) -> str:
        return f"run {self.id} ({self.method} method{self.parameters and ', '}{self.parameters})"


@dataclass(frozen=True, slots=True)
class Clustering:
    run: Run
    programs: list[list[str]]
    problems: tuple[str, ...] = ()  # stored captures that could not be read again

    def __str__(self) -> str:
        sizes = [len(shops) for shops in self.programs]
        largest = f", the largest with {max(sizes):,}" if sizes else ""
        return (
            f"Stored {self.run}. Programs: {len(sizes):,}, holding {sum(sizes):,} shops{largest}."
        )


def save_run(
    db: Database,
    method: Method,
    programs: Groups,
    evidence_groups: Groups = (),
    *,
    parameters: str = "",
    revision: int = 0,
    unjoined: Groups | None = None,
    whole: bool = True,
) -> int:
    """`unjoined` are the programs before `same` decisions. It is `whole` if all were clustered.

    Only the paper's method needs its evidence groups here. The default's are noted with the shops.
    """
    return sql.insert(
        db,
        "runs",
        at=stamp(now()),
        method=method,
        parameters=parameters,
        revision=revision,
        programs=json.dumps(programs),
        evidence_groups=json.dumps(evidence_groups),
        unjoined=None if unjoined is None or [*unjoined] == [*programs] else json.dumps(unjoined),
        whole=whole,
    )


def forget_superseded_runs(db: Database) -> None:
    """Nothing reads a run from before the last of all shops: an undo goes back only that far."""
    sql.execute(
        db,
        """DELETE FROM runs AS old
           WHERE id < (SELECT max(id) FROM runs WHERE whole AND method = old.method)""",
    )


def carry_over(db: Database, revision: int) -> None:
    """Note that the latest default run, if it was up to date, obeys this revision too."""
    sql.execute(
        db,
        """UPDATE runs SET revision = ?1 WHERE revision = ?1 - 1
           AND id = (SELECT max(id) FROM runs WHERE method = ?2)""",
        (revision, Method.DEFAULT),
    )


def save_doubts(db: Database, doubts: Sequence["Doubt"], *, whole: bool) -> None:
    """A part of the shops only adds to the doubts: an undo may raise the old ones again."""
    sql.execute(
        db,
        "DELETE FROM doubts WHERE ? OR first || ' ' || second IN (SELECT value FROM json_each(?))",
        (whole, json.dumps([f"{d.a} {d.b}" for d in doubts])),
    )
    rows = ((d.a, d.b, d.similarity, d.moves, d.together) for d in doubts)
    sql.execute_many(db, "INSERT INTO doubts VALUES (?, ?, ?, ?, ?)", rows)


def latest_clustering(db: Database) -> Clustering:
    run = latest_run(db)
    assert run
    return Clustering(run, programs_of_run(db, run))


def latest_run(db: Database, method: Method | None = None) -> Run | None:
    return _latest(db, "method = coalesce(:method, method)", method)


def latest_run_without_undone(db: Database) -> Run | None:
    """The latest that obeys no decision that has since been undone, back to the last whole one."""
    return _latest(
        db,
        """method = :method AND id >= (SELECT max(id) FROM runs WHERE whole AND method = :method)
           AND NOT EXISTS (
               SELECT * FROM decisions WHERE made <= runs.revision AND revision > runs.revision
           )""",
        Method.DEFAULT,
    )


def _latest(db: Database, condition: str, method: Method | None) -> Run | None:
    row = sql.row(
        db,
        f"""SELECT id, at, method, parameters, revision, whole FROM runs
            WHERE {condition} ORDER BY id DESC LIMIT 1""",
        {"method": method},
    )
    if row is None:
        return None
    number, at, name, parameters, revision, whole = row
    return Run(number, at, Method(name), parameters, revision, bool(whole))


def outdate_latest_run(db: Database) -> bool:
    """Make it out of date, as a decision would. False if nothing has been clustered."""
    with db.writing():
        return bool(latest_run(db, Method.DEFAULT) and next_revision(db))


def unjoined_programs(db: Database, run: Run) -> list[tuple[str, ...]]:
    """Its programs before `same` decisions joined any."""
    query = "SELECT coalesce(unjoined, programs) FROM runs WHERE id = ?"
    return list(map(tuple, json.loads(sql.value(db, query, (run.id,)))))


def programs_of_run(db: Database, run: Run) -> list[list[str]]:
    return list(json.loads(sql.value(db, "SELECT programs FROM runs WHERE id = ?", (run.id,))))


def as_of_latest_run(db: Database, shops: Iterator[StoredShop]) -> Iterator[StoredShop]:
    """After a `paper` run, give shops that run's clusters in place of their lasting programs."""
    run = latest_run(db)
    if run is None or run.method is not Method.PAPER:
        yield from shops
        return
    groups = json.loads(sql.value(db, "SELECT evidence_groups FROM runs WHERE id = ?", (run.id,)))
    program_of = _labels(programs_of_run(db, run), "paper-")
    group_of = _labels(groups, "paper-E-")
    for shop in shops:
        shown = shop.redirects_to if shop.role is Role.DOORWAY else shop.name
        yield replace(
            shop, program=program_of.get(shown, ""), evidence_group=group_of.get(shop.name, "")
        )


def _labels(groups: Groups, prefix: str) -> dict[str, str]:
    return {name: f"{prefix}{n}" for n, group in enumerate(groups, start=1) for name in group}
