"""Brings a backup back. Nothing is deleted: what it replaces is set aside in the workspace."""

from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from shoptrace.basics.clock import now
from shoptrace.basics.errors import InputError
from shoptrace.workspace.database import (
    DamagedDatabaseError,
    check_integrity,
    lock_in_place,
    open_untouched,
)
from shoptrace.workspace.files import FileStore
from shoptrace.workspace.folder import DATABASE_FILE, FILES_FOLDER, MODEL_FILE, locked, sole_use
from shoptrace.workspace.generations import dated_folder, generations, own_files
from shoptrace.workspace.identity import Identity
from shoptrace.workspace.mirroring import Mirrored, copy_file, make_folder, mirror_files

_SET_ASIDE = "replaced"
_LOG_FILES = (f"{DATABASE_FILE}-wal", f"{DATABASE_FILE}-shm")


@dataclass(frozen=True, slots=True)
class Restored:
    identity: Identity
    files: Mirrored
    set_aside: Path | None  # the folder with the database and settings that were there


def restore(backup: Path, folder: Path, generation: str = "") -> Restored:
    """Restore the latest state, or the newest generation whose name starts with `generation`."""
    if folder.resolve().is_relative_to(backup.resolve()):
        raise InputError(f"{folder} is the backup or lies inside it; name another --workspace")
    state = _chosen(backup, generation)
    if (state / _LOG_FILES[0]).exists():
        raise InputError(f"{state} is in use, or a command was killed in it. Try `status` there.")
    with locked(backup, lambda: "backup"), closing(open_untouched(state / DATABASE_FILE)) as db:
        try:
            check_integrity(db, state / DATABASE_FILE)
        except DamagedDatabaseError as error:
            raise InputError(f"{error.finding}. {_choices(backup)}") from None
        make_folder(folder, like=backup)
        with (
            locked(folder, lambda: "run"),
            sole_use(folder, "restore"),
            closing(lock_in_place(folder, to_replace=True)),
        ):
            files, identity = FileStore(folder / FILES_FOLDER), Identity.of_database(db)
            mirrored = mirror_files(FileStore(backup / FILES_FOLDER), files, db)
            paths = own_files(state)
            aside = _set_aside(
                folder, [*map(Path, (DATABASE_FILE, *_LOG_FILES, MODEL_FILE)), *paths]
            )
            identity.note_in(files)
            # Until the database is there, every command refuses the workspace.
            for path in (*paths, Path(DATABASE_FILE)):
                copy_file(state / path, folder / path)
    return Restored(identity, mirrored, aside)


def _chosen(backup: Path, generation: str) -> Path:
    earlier = (one for one in generations(backup) if one.name.startswith(generation))
    state = next(earlier, None) if generation else backup
    if not state:
        raise InputError(f"{backup} has no generation {generation}. {_choices(backup)}")
    if not (state / DATABASE_FILE).is_file():
        raise InputError(f"{state} has no {DATABASE_FILE}, so it is no backup. {_choices(backup)}")
    return state


def _choices(backup: Path) -> str:
    names = ", ".join(one.name for one in generations(backup))
    return f"--generation takes one of {names}." if names else "It has no earlier generations."


def _set_aside(folder: Path, paths: list[Path]) -> Path | None:
    present = [path for path in dict.fromkeys(paths) if (folder / path).exists()]
    aside = dated_folder(folder / _SET_ASIDE, now())
    for path in present:
        make_folder((aside / path).parent, like=folder)
        (folder / path).rename(aside / path)
    return aside if present else None
