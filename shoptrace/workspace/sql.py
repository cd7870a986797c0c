"""Runs SQL. Only `workspace` may import it; other packages call its named queries."""

import json
import re
import sqlite3
from collections.abc import Iterable, Sequence
from typing import Any

from shoptrace.workspace.database import Database, StateKey

Parameters = Sequence[Any] | dict[str, Any]


def connection(db: Database) -> sqlite3.Connection:
    return db._connection


def execute(db: Database, query: str, parameters: Parameters = ()) -> sqlite3.Cursor:
    return db._execute(query, parameters)


def tuples(db: Database, query: str, parameters: Parameters = ()) -> sqlite3.Cursor:
    """Rows without the names of their columns, which are quicker to make and to unpack."""
    cursor = execute(db, query, parameters)
    cursor.row_factory = None
    return cursor


def execute_many(db: Database, query: str, rows: Iterable[Parameters]) -> None:
    with db.writing():
        connection(db).executemany(query, rows)


def row(db: Database, query: str, parameters: Parameters = ()) -> sqlite3.Row | None:
    return next(iter(execute(db, query, parameters).fetchall()), None)


def value(db: Database, query: str, parameters: Parameters = ()) -> Any:
    """The first column of the first row, or None."""
    first = row(db, query, parameters)
    return first[0] if first else None


def column(db: Database, query: str, parameters: Parameters = ()) -> list[Any]:
    return [one[0] for one in tuples(db, query, parameters)]


def numbers(db: Database, query: str, parameters: Parameters = ()) -> list[int]:
    """The column `id`. Many come several times sooner in one text than in a row each."""
    joined = value(db, f"SELECT group_concat(id) FROM ({query})", parameters)
    return list(json.loads(f"[{joined or ''}]"))


def insert(db: Database, table: str, **columns: object) -> int:
    """Add a row, and return its ID."""
    query = f"INSERT INTO {table} ({', '.join(columns)}) VALUES (:{', :'.join(columns)})"
    return execute(db, query, columns).lastrowid or 0


def update(db: Database, table: str, row_id: int, **columns: object) -> None:
    assignments = ", ".join(f"{name} = ?" for name in columns)
    execute(db, f"UPDATE {table} SET {assignments} WHERE id = ?", [*columns.values(), row_id])


def remember(db: Database, key: StateKey, new: str | int) -> None:
    execute(db, "REPLACE INTO state VALUES (?, ?)", (key, new))


def recall(db: Database, key: StateKey) -> Any:
    return value(db, "SELECT value FROM state WHERE key = ?", (key,))


def containing(text: str) -> str:
    """The pattern for LIKE, with a backslash as its escape, that finds a text anywhere."""
    return "%" + re.sub(r"[%_\\]", r"\\\g<0>", text) + "%"
