"""Which program and evidence group each shop is in. Write inside `db.writing()`."""

import json
from collections.abc import Collection, Iterable, Mapping

from shoptrace.workspace import sql
from shoptrace.workspace.database import Database, StateKey
from shoptrace.workspace.programs import NO_SHOP, Status


def program_ids(db: Database) -> dict[str, int]:
    return _numbers(db, "program_id")


def program_ids_of(db: Database, shops: Iterable[str]) -> dict[str, int]:
    """Even of those that have just become doorways."""
    query = """SELECT name, program_id FROM json_each(?) wanted
               CROSS JOIN shops ON name = wanted.value AND current WHERE program_id"""
    return dict(sql.execute(db, query, (json.dumps(list(shops)),)))


def former_program_ids(db: Database) -> dict[str, int]:
    return _numbers(db, "former_program_id")


def evidence_group_ids(db: Database) -> dict[str, int]:
    return _numbers(db, "evidence_group")


def members_of_former_programs(db: Database, shops: Collection[str]) -> set[str]:
    """The members of the programs that these shops left, to which an undo may return them."""
    query = """WITH former AS (
            SELECT former_program_id FROM shops WHERE name IN (SELECT value FROM json_each(?))
        ) SELECT name FROM shops WHERE program_id IN former
        UNION ALL SELECT name FROM shops WHERE former_program_id IN former AND program_id ISNULL"""
    return set(sql.column(db, query, (json.dumps(list(shops)),)))


def release_former_shops(db: Database) -> list[tuple[str, int]]:
    """Take out the domains that were registered anew or are official. Returns who left what."""
    former = "(NOT current OR role = 'official')"
    query = f"SELECT name, program_id FROM shops WHERE {NO_SHOP} AND program_id AND {former}"
    left = sql.tuples(db, query).fetchall()
    sql.execute(
        db,
        f"""UPDATE shops SET program_id = NULL, evidence_group = NULL
            WHERE {NO_SHOP} AND (evidence_group OR program_id AND {former})""",
    )
    return left


def size_name_and_status(db: Database, program_id: int) -> tuple[int, str, Status]:
    """Of this very program, even if it has just been merged into another."""
    query = "SELECT size, name, status FROM programs WHERE id = ?"
    size, name, status = sql.execute(db, query, (program_id,)).fetchone()
    return size, name, Status(status)


def add_program(db: Database, at: str) -> int:
    return sql.insert(db, "programs", created_at=at)


def add_evidence_group(db: Database) -> int:
    number: int = (sql.recall(db, StateKey.LAST_EVIDENCE_GROUP) or 0) + 1
    sql.remember(db, StateKey.LAST_EVIDENCE_GROUP, number)
    return number


def set_programs(db: Database, moves: Mapping[str, int | None], at: str) -> None:
    sql.execute_many(
        db,
        """UPDATE shops SET program_id = ?, joined_at = ?,
               former_program_id = coalesce(program_id, former_program_id)
           WHERE name = ? AND current""",
        ((program, at, name) for name, program in moves.items()),
    )


def joining_times(db: Database, shops: Iterable[str]) -> dict[str, str | None]:
    query = """SELECT name, joined_at FROM json_each(?) wanted
               CROSS JOIN shops ON name = wanted.value AND current"""
    return dict(sql.execute(db, query, (json.dumps(list(shops)),)))


def set_joining_times(db: Database, times: Mapping[str, str | None]) -> None:
    sql.execute_many(
        db, "UPDATE shops SET joined_at = ?2 WHERE name = ?1 AND current", times.items()
    )


def set_evidence_groups(db: Database, moves: Mapping[str, int | None]) -> None:
    sql.execute_many(
        db, "UPDATE shops SET evidence_group = ?2 WHERE name = ?1 AND current", moves.items()
    )


def set_successors(db: Database, alive: Iterable[int], merged: Mapping[int, int]) -> None:
    ended = sql.column(db, "SELECT id FROM programs WHERE successor_id NOT NULL")
    sql.execute_many(
        db,
        "UPDATE programs SET successor_id = ?2 WHERE id = ?1",
        (dict.fromkeys(set(alive).intersection(ended)) | dict(merged)).items(),
    )


def _numbers(db: Database, column: str) -> dict[str, int]:
    query = f"SELECT name, {column} FROM shops WHERE {column} IS NOT NULL AND role = 'shop'"
    return dict(sql.tuples(db, f"{query} AND current"))
