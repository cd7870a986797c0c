"""A workspace: the folder that holds the database, the files and the settings."""

import os
import shutil
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Self
from weakref import WeakValueDictionary

from shoptrace.basics.errors import ShoptraceError
from shoptrace.workspace import sql
from shoptrace.workspace.database import DamagedDatabaseError, Database, DatabaseError, StateKey
from shoptrace.workspace.files import FileStore
from shoptrace.workspace.identity import Identity

if TYPE_CHECKING:
    from shoptrace.settings import Settings

CACHE_FOLDER = "cache"
DATABASE_FILE = "shoptrace.sqlite"
SETTINGS_FILE = "shoptrace.toml"
BRANDS_FILE = "brands.csv"
DECISIONS_FILE = "decisions.csv"  # in a dataset
CONTEXT_FOLDER = "context"  # in a dataset: further captures on which its programs depend
MODEL_FILE = "triage.json"
FILES_FOLDER = "files"
NOTICE_TEMPLATES = "notice-templates"
_FILES_LOCK = ".files.lock"
_OPEN: "WeakValueDictionary[Database, Workspace]" = WeakValueDictionary()


class Workspace:
    """An open workspace, for one thread at a time."""

    def __init__(self, path: str | os.PathLike[str], *, create: bool = False) -> None:
        self.path = Path(path).expanduser().absolute()
        if self.path.is_file():
            raise ShoptraceError(f"{self.path} is a file, but a workspace is a folder")
        database, self.files = self.path / DATABASE_FILE, FileStore(self.path / FILES_FOLDER)
        # The note is read first: whatever a night does meanwhile, the database is then no older.
        noted = Identity.of_files(self.files)
        is_used = bool(noted and noted.workspace) or any(self.files.names())
        if is_used and not (database.is_file() and database.stat().st_size):
            fault = "empty" if database.is_file() else "missing"
            raise DamagedDatabaseError(f"{database} is {fault}, though captures were stored there")
        if create:
            self.path.mkdir(0o770, parents=True, exist_ok=True)  # it holds passwords and cases
        elif not database.is_file():
            raise ShoptraceError(
                f"there is no workspace at {self.path}. Name another with --workspace, or fill "
                "this one with `shoptrace run` or `shoptrace import`."
            )
        if not os.access(self.path, os.W_OK):
            raise ShoptraceError(
                f"this user cannot write to {self.path}, which even reading its database needs. "
                "Change the folder's permissions, or work on a copy."
            )
        self.db = Database(database, may_be_new=not is_used)
        try:
            self._check_identity(noted)
        except BaseException:
            self.db.close()
            raise
        _OPEN[self.db] = self

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._note_progress()
        self.db.close()

    @property
    def cache(self) -> Path:
        """The folder for what only saves time, and so is safe to delete."""
        return self.path / CACHE_FOLDER

    @cached_property
    def settings(self) -> "Settings":
        """Those of `shoptrace.toml`, unless others have been assigned."""
        from shoptrace.settings.file import read_settings

        return read_settings(self.path / SETTINGS_FILE)

    @contextmanager
    def exclusively(self, work: str) -> Iterator[None]:
        """Keep other long jobs out."""
        with (
            locked(self.path, lambda: sql.recall(self.db, StateKey.WORK) or "run"),
            self.db.patiently(),
        ):
            sql.remember(self.db, StateKey.WORK, work)
            yield
            self._note_progress()

    @contextmanager
    def keeping_files(self) -> Iterator[None]:
        """No stored file is deleted meanwhile. It waits for a `prune` that is under way."""
        from filelock import ReadWriteLock

        lock = ReadWriteLock(self.path / _FILES_LOCK, is_singleton=False)
        with closing(lock), lock.read_lock():
            yield

    def work_in_progress(self) -> str:
        """The command that holds the workspace now, if any."""
        from filelock import FileLock, Timeout

        try:
            with FileLock(self.path / ".lock", timeout=0):
                return ""
        except Timeout:
            return str(sql.recall(self.db, StateKey.WORK))

    def check_free_disk(self) -> None:
        free, needed = shutil.disk_usage(self.path).free // 10**6, self.settings.night.free_disk_mb
        if free < needed:
            raise ShoptraceError(
                f"the disk of {self.path} has only {free} MB of free space, and night.free_disk_mb "
                f"asks for {needed}. Make room, for example with `shoptrace prune`."
            )

    def _check_identity(self, noted: Identity | None) -> None:
        database = self.path / DATABASE_FILE
        try:
            objection = Identity.of_database(sql.connection(self.db)).objection(noted)
        except DatabaseError as error:
            raise DamagedDatabaseError(f"{database} is damaged ({error})") from None
        if objection:
            raise DamagedDatabaseError(f"{database} does not fit its stored files: it {objection}")

    def _note_progress(self) -> None:
        """A note that lags behind does no harm, so a failure to write it is none of the work's."""
        with suppress(OSError, DatabaseError):
            noted = Identity.of_files(self.files)
            found = Identity.of_database(sql.connection(self.db))
            is_progress = found.workspace and found != noted and not found.objection(noted)
            if is_progress and not self.db.in_transaction:
                found.note_in(self.files)


def workspace_of(db: Database) -> Workspace | None:
    return _OPEN.get(db)


def holds_work(folder: Path) -> bool:
    """Is there a workspace, even a damaged one?"""
    return (folder / DATABASE_FILE).exists() or any(FileStore(folder / FILES_FOLDER).names())


@contextmanager
def locked(folder: Path, holder: Callable[[], str]) -> Iterator[None]:
    """The lock of the long jobs. The system frees it however the process ends."""
    from filelock import FileLock, Timeout

    lock = FileLock(folder / ".lock", timeout=0.2)
    try:
        lock.acquire()
    except Timeout:
        raise ShoptraceError(
            f"another `shoptrace {holder()}` is already running in "
            f"{folder}. Only one run, cluster, import or prune works there at a time."
        ) from None
    try:
        yield
    finally:
        lock.release()


@contextmanager
def sole_use(folder: Path, work: str) -> Iterator[None]:
    """Keep out all who rely on `Workspace.keeping_files`."""
    from filelock import ReadWriteLock, Timeout

    with closing(ReadWriteLock(folder / _FILES_LOCK, is_singleton=False)) as lock:
        try:
            lock.acquire_write(timeout=0.2)
        except Timeout:
            raise ShoptraceError(
                f"a backup, export, dataset build, match or verify is using the files of {folder}. "
                f"Nothing was changed; {work} when it has finished."
            ) from None
        try:
            yield
        finally:
            lock.release()
