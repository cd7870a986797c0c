"""The SQLite database: opening, migrating and transactions."""

import sqlite3
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from enum import StrEnum
from pathlib import Path
from typing import Any

from shoptrace.basics.errors import ShoptraceError
from shoptrace.basics.progress import log

MIGRATIONS = sorted((Path(__file__).parent / "migrations").glob("*.sql"))
SCHEMA_VERSION = len(MIGRATIONS)
_SECONDS_TO_WAIT_FOR_A_WRITER = 120
_IN_USE = ".open.lock"

DatabaseError = sqlite3.DatabaseError


class DamagedDatabaseError(ShoptraceError):
    """A database that is corrupt, missing, or not the one that belongs to the stored files."""

    def __init__(self, finding: str) -> None:
        super().__init__(finding)
        self.finding = finding

    def __str__(self) -> str:
        return f"{self.finding}. Bring a backup back with `shoptrace restore FOLDER`."


class StateKey(StrEnum):
    """The single values that a workspace remembers."""

    WORK = "work"  # the command that last took the lock
    RULES = "rules"  # a digest of what the statuses of shops were worked out with
    REVISION = "revision"  # of the decisions
    LAST_EVIDENCE_GROUP = "evidence_group"
    SECONDS_TO_CLUSTER = "seconds_to_cluster"
    BRAND_LIST = "brand list"  # the digest of the `brands.csv` that was last read
    LISTED_SITES = "listed sites"  # the official sites that it named
    PSEUDONYM_KEY = "pseudonym key"
    SITES_WITHOUT_TRAITS = "sites without traits"  # stored before there was an index
    LINKS_EDITION = "edition of the links"
    READINGS_FORGOTTEN = "readings forgotten"  # how many were gone when traits last went
    DEMO = "demo"
    SWEEP_WITNESSES = "sweep witnesses"


class Database:
    """One connection, for one thread at a time. In WAL mode, readers never wait for a writer."""

    def __init__(self, path: Path, *, may_be_new: bool = True) -> None:
        self._use = lock_in_place(path.parent)
        self._connection = sqlite3.connect(
            path,
            timeout=_SECONDS_TO_WAIT_FOR_A_WRITER,
            isolation_level=None,
            check_same_thread=False,
        )
        self._connection.row_factory = sqlite3.Row
        self._is_patient = False
        try:
            self._prepare(path, may_be_new)
        except BaseException as error:
            self.close()
            if type(error) is sqlite3.DatabaseError:
                raise DamagedDatabaseError(f"{path} is damaged ({error})") from None
            raise

    def _prepare(self, path: Path, may_be_new: bool) -> None:
        execute, version = self._connection.execute, self._pragma("user_version")
        if not (version or may_be_new):
            raise DamagedDatabaseError(f"{path} is not the database of a workspace")
        if version > SCHEMA_VERSION:
            raise ShoptraceError(
                f"{path} was written by a newer version of shoptrace (format {version}; this "
                f"version reads up to {SCHEMA_VERSION}). Upgrade shoptrace to open it."
            )
        execute("PRAGMA foreign_keys = ON")
        execute("PRAGMA cache_size = -200000")
        if version < SCHEMA_VERSION:
            execute("PRAGMA journal_mode = WAL")
            with self.writing():
                for migration in MIGRATIONS[self._pragma("user_version") :]:
                    # Not `executescript`, which would end the transaction.
                    for statement in migration.read_text("utf-8").split(";\n"):
                        execute(statement)
                execute(f"PRAGMA user_version = {SCHEMA_VERSION}")

    def _pragma(self, name: str) -> Any:
        return self._connection.execute(f"PRAGMA {name}").fetchall()[0][0]

    def _execute(self, query: str, parameters: Any = ()) -> sqlite3.Cursor:
        while True:
            try:
                return self._connection.execute(query, parameters)
            except sqlite3.OperationalError as error:
                if not (self._is_patient and is_busy(error)) or self.in_transaction:
                    raise
                log.warning("Waiting for another command that is writing to the workspace")

    @contextmanager
    def patiently(self) -> Iterator[None]:
        """Wait for other writers however long they take, as a decision on many shops may."""
        self._is_patient = True
        try:
            yield
        finally:
            self._is_patient = False

    @contextmanager
    def caching(self, megabytes: int) -> Iterator[None]:
        """Keep up to so much of the database in memory, instead of the usual amount."""
        usual = self._pragma("cache_size")
        self._connection.execute(f"PRAGMA cache_size = {-1000 * megabytes}")
        try:
            yield
        finally:
            self._connection.execute(f"PRAGMA cache_size = {usual}")

    def close(self) -> None:
        self._connection.close()
        self._use.close()

    def damage(self) -> str:
        """The first fault that a quick check finds, if any."""
        finding: str = self._pragma("quick_check(1)")
        return "" if finding == "ok" else finding

    @property
    def in_transaction(self) -> bool:
        return self._connection.in_transaction

    def writing(self) -> AbstractContextManager[None]:
        """All of it is stored, or none. Keep it short: other writers wait."""
        return self._transaction("BEGIN IMMEDIATE")

    @contextmanager
    def trying(self) -> Iterator[Callable[[], None]]:
        """Like `writing`, but nothing is stored unless the function that it gives is called."""
        self._connection.execute("BEGIN IMMEDIATE")
        try:
            yield self._connection.commit
        finally:
            self._connection.rollback()

    def reading(self) -> AbstractContextManager[None]:
        """See the database as of one moment, whatever a night commits meanwhile."""
        return self._transaction("BEGIN")

    @contextmanager
    def _transaction(self, begin: str) -> Iterator[None]:
        if self.in_transaction:
            yield
            return
        self._execute(begin)
        with self._connection:
            yield


def lock_in_place(folder: Path, *, to_replace: bool = False) -> sqlite3.Connection:
    """Until this is closed, only its holder may replace the folder's database, and only alone."""
    lock = sqlite3.connect(folder / _IN_USE, timeout=0.2, check_same_thread=False)
    try:
        lock.execute("BEGIN EXCLUSIVE" if to_replace else "BEGIN")
        lock.execute("SELECT * FROM sqlite_schema").fetchall()
    except DatabaseError as error:
        lock.close()
        if not is_busy(error):
            raise
        raise ShoptraceError(
            f"`shoptrace serve` or another program has {folder} open. Stop it first."
            if to_replace
            else f"`shoptrace restore` is running in {folder}. Try again when it has finished."
        ) from None
    return lock


def is_busy(error: DatabaseError) -> bool:
    """Did it only wait too long for another writer?"""
    return getattr(error, "sqlite_errorcode", None) == sqlite3.SQLITE_BUSY


def open_untouched(path: Path) -> sqlite3.Connection:
    """Read a database that nobody is writing, in whatever format it has, and leave no trace."""
    return sqlite3.connect(f"{path.absolute().as_uri()}?immutable=1", uri=True)


def check_integrity(connection: sqlite3.Connection, path: Path) -> None:
    """Read every table and index, and compare the two.

    The search index is only read. It holds no evidence, and would take most of the time.
    """
    tables = "SELECT name FROM sqlite_schema WHERE type = 'table' AND name NOT GLOB 'trait*'"
    try:
        checks = [f'integrity_check("{name}")' for (name,) in connection.execute(tables)]
        found = (
            connection.execute(f"PRAGMA {x}").fetchall()[0][0] for x in ["quick_check(1)", *checks]
        )
        finding = next((one for one in found if one != "ok"), "ok")
        if not connection.execute("PRAGMA user_version").fetchall()[0][0]:
            finding = "it is empty"
    except DatabaseError as error:
        finding = str(error)
    if finding != "ok":
        raise DamagedDatabaseError(f"{path} is damaged ({' '.join(finding.split())})")
