"""A backup's earlier states. Each has its database and settings; all share the stored files."""

import shutil
from datetime import UTC, datetime
from itertools import count
from pathlib import Path

from shoptrace.basics.drafts import new_draft, remove_drafts
from shoptrace.workspace.folder import CACHE_FOLDER, DATABASE_FILE, FILES_FOLDER
from shoptrace.workspace.mirroring import copy_file, make_folder

_FOLDER = "generations"
_LATEST_KEPT, _MONTHS_KEPT = 3, 3


def generations(backup: Path) -> list[Path]:
    """Their folders, newest first."""
    return sorted((backup / _FOLDER).glob("????-??-??T??????Z*"), reverse=True)


def own_files(generation: Path) -> list[Path]:
    """The settings, lists and model of a backup or a generation, relative to it."""
    others = (".", DATABASE_FILE)
    paths = (
        path
        for top in generation.iterdir()
        if top.name not in (FILES_FOLDER, _FOLDER, CACHE_FOLDER) and not top.name.startswith(others)
        for path in (top, *top.rglob("[!.]*"))
    )
    return [path.relative_to(generation) for path in paths if path.is_file()]


def dated_folder(parent: Path, moment: datetime) -> Path:
    """A free name that sorts after the others of the same second."""
    name = moment.astimezone(UTC).strftime("%Y-%m-%dT%H%M%SZ")
    last = max((path.name for path in parent.glob(f"{name}*")), default="")
    names = (f"{name}-{number:03}" if number else name for number in count())
    return parent / next(one for one in names if one > last)


def keep_generation(backup: Path) -> None:
    """Copy the backup's present state among the generations. Hold the backup's lock."""
    make_folder(backup / _FOLDER, like=backup)
    remove_drafts(backup / _FOLDER, idle_seconds=0)
    draft = new_draft(backup / _FOLDER)
    for path in (Path(DATABASE_FILE), *own_files(backup)):
        copy_file(backup / path, draft / path)
    made_at = datetime.fromtimestamp((backup / DATABASE_FILE).stat().st_mtime, UTC)
    draft.rename(dated_folder(backup / _FOLDER, made_at))


def thin_out(backup: Path) -> None:
    """Keep the latest few, and the first of each recent month, for a fault that is noticed late."""
    found = generations(backup)
    first_of_month = {generation.name[:7]: generation for generation in found}
    kept = {*found[:_LATEST_KEPT], *list(first_of_month.values())[:_MONTHS_KEPT]}
    for generation in set(found) - kept:
        shutil.rmtree(generation.rename(new_draft(generation.parent)))
