"""Checks that nothing in an evidence pack or a workspace has been changed, lost or added."""

import io
import sqlite3
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, field
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

from pydantic import BaseModel, ValidationError

from shoptrace.basics.checksums import CHECKSUMS, parse_checksums, sha256
from shoptrace.basics.errors import InputError
from shoptrace.basics.progress import track
from shoptrace.workspace import sql
from shoptrace.workspace.files import DamagedFileError, file_name
from shoptrace.workspace.folder import Workspace
from shoptrace.workspace.manifest import Manifest
from shoptrace.workspace.pack_files import UNREADABLE, PackFiles, is_litter, open_pack
from shoptrace.workspace.packs import (
    DESCRIPTION,
    INDEX,
    PACK_ID,
    PDF,
    TOKEN,
    Pack,
    all_packs,
    timestamp_files,
)
from shoptrace.workspace.sources.datasets import SHOPS
from shoptrace.workspace.timestamps import (
    count_unstamped,
    hashes_of_captures,
    list_timestamps,
    trusted_roots,
)

if TYPE_CHECKING:
    from shoptrace.basics.rfc3161 import Timestamp


class PackDescription(BaseModel):
    """What `pack.json` holds."""

    id: str
    exported_at: str
    software: str
    stamped_captures: dict[int, list[str]]  # the folders of the captures under each timestamp


@dataclass
class Verification:
    path: Path
    files: int = 0
    faults: list[str] = field(default_factory=list)  # none if it is intact
    notes: list[str] = field(default_factory=list)
    unchecked: list[str] = field(default_factory=list)  # what could be neither proved nor refuted
    pack_id: str = ""
    stamped_at: str = ""  # of a pack whose timestamp holds


def verify(
    workspace: Workspace | None,
    pack: str | PathLike[str] | None = None,
    *,
    certificates: Path | None = None,
) -> Verification:
    """Check a pack or a dataset, against the workspace's record if there is one; or else the
    workspace itself. `certificates` replaces the setting of that name."""
    if pack:
        return verify_pack(pack, workspace, certificates)
    if not workspace:
        raise InputError("name a workspace or a pack to verify")
    return verify_workspace(workspace, certificates)


def verify_pack(
    path: str | PathLike[str], workspace: Workspace | None = None, certificates: Path | None = None
) -> Verification:
    """Check a ZIP file or a folder against its checksums.

    Whoever changes a file can change those too. That is shown by the workspace that exported the
    pack, by the date of its timestamp, or by a hash that was kept elsewhere.
    """
    result = Verification(Path(path))
    digest = "" if result.path.is_dir() else sha256(result.path)
    result.notes += [f"SHA-256 of the pack: {digest}"] if digest else []
    with open_pack(result.path) as files:
        sums = _compare(result, files)
        if SHOPS in sums and sums.keys().isdisjoint((INDEX, DESCRIPTION, PDF)):
            return result  # a dataset
        whole = {name: digest for name, digest in sums.items() if digest}
        description = _read_description(result, files, whole)
        roots = certificates or (trusted_roots(workspace) if workspace else None)
        _check_pack_timestamp(result, files, roots)
        for number, folders in description.stamped_captures.items() if description else ():
            _check_packed_captures(result, files, whole, number, folders, roots)
        if workspace:
            _compare_with_record(result, files, workspace, digest)
        elif result.pack_id:
            result.notes.append(
                "The ID was not checked: only the workspace that exported the pack can tell "
                "whether its checksums were rewritten."
            )
    if result.faults:
        result.stamped_at = ""
    return result


def verify_workspace(workspace: Workspace, certificates: Path | None = None) -> Verification:
    """Check the database, every stored file that has not been pruned, and the timestamps."""
    result = Verification(workspace.path)
    db = workspace.db
    try:
        with workspace.keeping_files(), db.reading():
            findings = sql.column(db, "PRAGMA integrity_check")
            result.faults += [f"database: {finding}" for finding in findings if finding != "ok"]
            orphans = Counter(sql.column(db, "PRAGMA foreign_key_check"))
            result.faults += [
                f"database: {count:,} rows of {table} refer to rows that are gone"
                for table, count in orphans.items()
            ]
            _check_files(workspace, result)
            _check_stamped_captures(workspace, result, certificates or trusted_roots(workspace))
    except sqlite3.DatabaseError as error:
        result.faults.append(f"database: {error}")
    if result.faults:
        result.notes.append(
            "`shoptrace backup` mends files from an earlier backup, and `shoptrace restore` "
            "brings back its database."
        )
    return result


def _compare(result: Verification, files: PackFiles) -> dict[str, str]:
    """Returns the listed files, each with its sum if it is whole."""
    if CHECKSUMS not in files.names:
        raise InputError(f"{result.path} has no {CHECKSUMS}: it is no evidence pack, or not whole")
    with files.open(CHECKSUMS) as lines:
        expected, unreadable = parse_checksums(lines)
    result.faults += [f"changed: {CHECKSUMS}, line {number}" for number in unreadable]
    if not expected:
        result.faults.append(f"changed: {CHECKSUMS} lists no files")
    present = Counter(name for name in files.names if name in expected or not is_litter(name))
    if litter := len(files.names) - present.total():
        result.notes.append(f"Files that a file manager added, such as .DS_Store: {litter:,}.")
    result.faults += [f"missing: {name}" for name in expected if name not in present]
    unlisted = (CHECKSUMS, TOKEN) if DESCRIPTION in expected else (CHECKSUMS,)
    sums = dict.fromkeys(expected, "")
    for name, copies in track(present.items(), "Checking files", len(present)):
        if copies > 1 or (name not in expected and name not in unlisted):
            result.faults.append(f"added: {'a second ' * (copies > 1)}{name}")
        elif name in expected:
            result.files += 1
            try:
                if sha256(files.open(name)) == expected[name]:
                    sums[name] = expected[name]
                else:
                    result.faults.append(f"changed: {name}")
            except UNREADABLE as error:
                result.faults.append(f"unreadable: {name}: {error}")
    return sums


def _read_description(
    result: Verification, files: PackFiles, whole: dict[str, str]
) -> PackDescription | None:
    """None for a pack of version 0.1.0, which has no ID."""
    if DESCRIPTION in whole:
        try:
            description = PackDescription.model_validate_json(files.read(DESCRIPTION))
        except ValidationError:
            result.faults.append(f"unreadable: {DESCRIPTION}")
            return None
        result.pack_id = description.id
        result.notes.append(f"Its ID is {description.id}.")
        return description
    if INDEX in whole and (shown := PACK_ID.search(files.read(INDEX).decode(errors="replace"))):
        result.pack_id = shown[0]
    if (result.pack_id or PDF in whole) and not result.faults:
        result.faults.append(f"missing: {DESCRIPTION}")
    return None


def _compare_with_record(
    result: Verification, files: PackFiles, workspace: Workspace, digest: str
) -> None:
    packs, place = all_packs(workspace.db), str(result.path.resolve())
    if same := [one for one in packs if one.sha256 == digest]:
        result.notes.append(f"This very file was exported from {workspace.path} at {same[0].at}.")
    elif same := [one for one in packs if one.label and one.label == result.pack_id]:
        _compare_with_pack(result, files, workspace, same[0])
    elif same := [one for one in packs if one.file == place]:
        at = same[0].at
        result.faults.append(f"changed: it is not the file that was exported to this path at {at}")
    elif result.pack_id:
        result.faults.append(
            f"unknown: {workspace.path} has no record of {result.pack_id}. Its ID was changed, "
            "or it comes from another workspace."
        )
    else:  # its checksums may have been rewritten
        result.unchecked.append(
            f"it has no ID, and it is none of the ZIP files that {workspace.path} has exported"
        )


def _compare_with_pack(
    result: Verification, files: PackFiles, workspace: Workspace, pack: Pack
) -> None:
    if pack.stamped_at and TOKEN not in files.names:
        result.faults.append(f"missing: {TOKEN}")
    elif result.stamped_at not in ("", pack.stamped_at) and pack.stamped_at:
        result.faults.append(f"changed: {TOKEN}, which was of {pack.stamped_at}")
    listed = files.read(CHECKSUMS)
    if file_name(listed, Path(pack.checksums).suffix) == pack.checksums:
        result.notes.append(f"Its checksums are those that {workspace.path} noted at {pack.at}.")
        return
    result.faults.append(f"changed: {CHECKSUMS} is not the one that was exported at {pack.at}")
    with suppress(DamagedFileError):
        before, _ = parse_checksums(io.BytesIO(workspace.files.load(pack.checksums)))
        after, _ = parse_checksums(io.BytesIO(listed))
        for name in before | after:
            fault = "missing" if name not in after else "changed" if name in before else "added"
            result.faults += [f"{fault}: {name}"] if before.get(name) != after.get(name) else []


def _check_timestamp(
    result: Verification, name: str, content: bytes, token: bytes, roots: Path | None
) -> "Timestamp | None":
    """An unknown authority is a fault only for a user who has said which to trust."""
    from shoptrace.basics.rfc3161 import TimestampError, UntrustedTimestampError, check_timestamp

    try:
        return check_timestamp(content, token, roots)
    except TimestampError as error:
        if isinstance(error, UntrustedTimestampError) and not roots:
            advice = "name its root in timestamps.certificates or with --certificates"
            result.unchecked.append(f"{name} proves no time, as {error}; {advice}")
        else:
            result.faults.append(f"invalid: {name}: {error}")
    return None


def _check_pack_timestamp(result: Verification, files: PackFiles, roots: Path | None) -> None:
    if TOKEN not in files.names:
        result.notes.append("The pack has no timestamp.")
    elif found := _check_timestamp(result, TOKEN, files.read(CHECKSUMS), files.read(TOKEN), roots):
        result.stamped_at = found.at
        result.notes.append(f"{found.authority} stamped its checksums at {found.at}.")


def _check_packed_captures(
    result: Verification,
    files: PackFiles,
    whole: dict[str, str],
    number: int,
    folders: list[str],
    roots: Path | None,
) -> None:
    """The timestamp covers a list, the list each `capture.json`, and that the files beside it."""
    hashes, token = timestamp_files(number)
    if not (hashes in whole and token in whole):
        result.faults.append(f"invalid: {token} cannot be checked without it and {hashes}")
        return
    listed = files.read(hashes)
    if not (found := _check_timestamp(result, token, listed, files.read(token), roots)):
        return
    stamped, named = set(listed.decode(errors="replace").split()), dict[str, set[str]]()
    for folder in folders:
        if whole.get(manifest := f"{folder}/capture.json") in stamped:
            named[folder] = {Path(n).stem for n in Manifest.parse(files.read(manifest)).files()}
            named[folder].add(whole[manifest])
        else:
            result.faults.append(f"changed: {manifest} is not what was stamped at {found.at}")
    for name, digest in whole.items():
        if (folder := name.rpartition("/")[0]) in named and digest not in named[folder]:
            result.faults.append(f"changed: {name} is not what was stamped at {found.at}")
    result.notes.append(f"{found.authority} stamped {len(named):,} of its captures at {found.at}.")


def _check_stamped_captures(workspace: Workspace, result: Verification, roots: Path | None) -> None:
    db, stamps, stamped = workspace.db, list_timestamps(workspace.db), 0
    for one in track(stamps, "Checking timestamps", len(stamps)):
        hashes = hashes_of_captures(db, one.first_capture, one.last_capture)
        name = f"the timestamp of captures {one.first_capture} to {one.last_capture}"
        with suppress(DamagedFileError):  # it is among the faults already
            token = workspace.files.load(one.token)
            found = _check_timestamp(result, name, hashes, token, roots)
            if found and found.at != one.at:
                result.faults.append(f"database: {name} is of {found.at}, not of {one.at}")
            stamped += hashes.count(b"\n") if found else 0
    if stamps or workspace.settings.timestamps.authority:
        waiting = count_unstamped(db)
        result.notes.append(f"Captures with a timestamp: {stamped:,}. Without: {waiting:,}.")


def _check_files(workspace: Workspace, result: Verification) -> None:
    def load(name: str, url: str) -> bytes | None:
        result.files += 1
        try:
            return workspace.files.load(name)
        except DamagedFileError as error:
            path = error.path
            fault = "changed" if path.exists() else "missing"
            result.faults.append(f"{fault}: {path}, of {url[:200]}")
            return None

    db = workspace.db
    checked: set[str] = set()
    captures = sql.execute(db, "SELECT url, manifest FROM captures WHERE NOT pruned")
    total = sql.value(db, "SELECT count(*) FROM captures WHERE NOT pruned")
    for url, manifest in track(captures, "Checking captures", total):
        if line := load(manifest, url):
            for name in sorted(set(Manifest.parse(line).files()) - checked):
                checked.add(name)
                load(name, url)
    for name, owner in sql.execute(db, "SELECT * FROM kept_files").fetchall():
        load(name, owner)
