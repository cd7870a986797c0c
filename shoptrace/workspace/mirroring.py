"""Copies files between a workspace and its backup, with their permissions and never damaged."""

import os
import shutil
import sqlite3
import stat
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from shoptrace.basics.drafts import flush_disk, replacing, write_whole
from shoptrace.basics.progress import log, track
from shoptrace.workspace.files import DamagedFileError, FileStore
from shoptrace.workspace.manifest import Manifest


@dataclass
class Mirrored:
    copied: int = 0
    mended: int = 0  # on either side
    problems: list[str] = field(default_factory=list)  # the files of which no copy is whole


def mirror_files(source: FileStore, target: FileStore, db: sqlite3.Connection) -> Mirrored:
    """Make every file that the database needs whole on both sides, if it is whole on one."""
    result, seen = Mirrored(), set[str]()

    def mirror(name: str, url: str) -> bytes | None:
        seen.add(name)
        if (content := _mirror(source, target, name, result)) is None:
            result.problems.append(f"no whole copy is left of {name}, of {url[:200]}")
        return content

    total = db.execute("SELECT count(*) FROM captures WHERE NOT pruned").fetchall()[0][0]
    captures = db.execute("SELECT manifest, url FROM captures WHERE NOT pruned")
    for manifest, url in track(captures, "Checking and copying captures", total):
        line = mirror(manifest, url)
        for name in Manifest.parse(line).files() if line else ():
            if name not in seen:
                mirror(name, url)
    for name, owner in kept_files(db):
        if name not in seen:
            mirror(name, owner)
    for store in (source, target):
        if store.root.is_dir():
            flush_disk(store.root)
    for folder in source.root.glob("??"):
        restrict(target.root / folder.name, like=folder)
    restrict(target.root, like=source.root)
    return result


def kept_files(db: sqlite3.Connection) -> list[tuple[str, str]]:
    """Those that belong to no capture, each with what it is. An old backup has none."""
    has_any = db.execute("SELECT * FROM sqlite_schema WHERE name = 'kept_files'").fetchall()
    return list(map(tuple, db.execute("SELECT * FROM kept_files"))) if has_any else []


def copy_file(source: Path, target: Path) -> None:
    make_folder(target.parent, like=source.parent)
    with replacing(target) as draft:
        start_file(draft, like=source)
        shutil.copyfile(source, draft)


def start_file(path: Path, like: Path) -> None:
    """It is never open to more users than its model, even while it is written."""
    path.touch(0o600)
    with suppress(PermissionError):  # some file systems have no permissions
        path.chmod(_mode(like) | stat.S_IWUSR)


def make_folder(path: Path, like: Path) -> None:
    if not path.is_dir():
        path.mkdir(0o700, parents=True)
        with suppress(PermissionError):
            path.chmod(_mode(like) | stat.S_IRWXU)


def restrict(path: Path | str, like: Path | str) -> None:
    """Take from the group and from others what they may not do with the model."""
    with suppress(FileNotFoundError):
        if excess := _mode(path) & ~_mode(like) & (stat.S_IRWXG | stat.S_IRWXO):
            try:
                Path(path).chmod(_mode(path) - excess)
            except PermissionError:
                if Path(path).is_dir():
                    log.warning("%s is open to more users than %s", path, like)


def _mode(path: Path | str) -> int:
    return stat.S_IMODE(os.stat(path).st_mode)  # noqa: PTH116


def _mirror(source: FileStore, target: FileStore, name: str, result: Mirrored) -> bytes | None:
    """Returns the content, if either side has it whole."""
    here, there = _packed(source, name), _packed(target, name)
    ours = _content(source, name, here)
    theirs = ours if there == here else _content(target, name, there)
    if ours is not None and theirs is not None:
        restrict(target.locate(name), like=source.locate(name))
    elif ours is not None:
        is_new = not os.access(target.locate(name), os.F_OK)
        result.copied += is_new
        result.mended += not is_new
        _copy(source, target, name, here)
    elif theirs is not None:
        result.mended += 1
        _copy(target, source, name, there)
    return theirs if ours is None else ours


def _packed(files: FileStore, name: str) -> bytes | None:
    with suppress(DamagedFileError):
        return files.read_packed(name) if os.access(files.locate(name), os.F_OK) else None
    return None


def _content(files: FileStore, name: str, packed: bytes | None) -> bytes | None:
    with suppress(DamagedFileError):
        return None if packed is None else files.unpack(name, packed)
    return None


def _copy(source: FileStore, target: FileStore, name: str, packed: bytes | None) -> None:
    path, mode = target.locate(name), _mode(source.locate(name)) | stat.S_IWUSR
    if not os.access(path.rpartition("/")[0], os.F_OK):
        make_folder(target.path(name).parent, like=source.path(name).parent)
    write_whole(path, packed or b"", mode, in_bulk=True)
    with suppress(PermissionError):
        os.chmod(path, mode)  # noqa: PTH101
