"""Builds a labelled dataset from a workspace.

The dataset is then imported into a scratch workspace and clustered. Its features and constraints
come from there, so they are those of the pages as published; and the programs are compared.
"""

import gzip
import shutil
from collections.abc import Sequence
from dataclasses import astuple, fields, replace
from functools import partial
from os import PathLike
from pathlib import Path

from shoptrace.basics.checksums import CHECKSUMS, format_checksums, sha256
from shoptrace.basics.drafts import draft_folder
from shoptrace.basics.errors import InputError, ShoptraceError, cause_of_error, our_failure
from shoptrace.basics.progress import log, track
from shoptrace.basics.reference_lists import load_lists
from shoptrace.features.extract import add_lookups, extract
from shoptrace.pipeline import cluster_workspace
from shoptrace.records import Brand, Capture, Skipped
from shoptrace.research import derived
from shoptrace.research.anonymous import Anonymiser, personal_values
from shoptrace.research.contents import Contents, choose_contents
from shoptrace.research.csv_files import write_csv
from shoptrace.research.dataset_decisions import carry_decisions, decision_row
from shoptrace.research.datasheet import Description, describe, write_datasheet
from shoptrace.research.pseudonyms import Pseudonyms
from shoptrace.tracking.brand_list import follow_brand_list
from shoptrace.tracking.deciding import COLUMNS
from shoptrace.tracking.importing import extract_outdated, import_captures
from shoptrace.tracking.rereading import read_stored
from shoptrace.tracking.shop_status import StatusUpdater
from shoptrace.workspace.brands import load_brands
from shoptrace.workspace.export_queries import pseudonym_key, values_of_kinds
from shoptrace.workspace.files import file_name
from shoptrace.workspace.folder import BRANDS_FILE, CONTEXT_FOLDER, DECISIONS_FILE, Workspace
from shoptrace.workspace.history import load_evidence
from shoptrace.workspace.manifest import Manifest
from shoptrace.workspace.shops import planted_urls, vouch_for
from shoptrace.workspace.sources.datasets import SHOPS
from shoptrace.workspace.status import has_unapplied_decisions, is_imported_since_clustering
from shoptrace.workspace.unread import untried_captures


def build_dataset(
    workspace: Workspace, folder: str | PathLike[str], *, min_size: int = 1, pseudonyms: bool = True
) -> Description:
    """Write a dataset to a new or empty folder: all of it, or nothing.

    `min_size` is the fewest live shops that a program must have; 1 keeps shops on their own too.
    """
    target = Path(folder).absolute()
    if target.exists() and (not target.is_dir() or any(target.iterdir())):
        raise InputError(f"{folder} is there already; name a new or empty folder")
    follow_brand_list(workspace)
    _cluster_if_stale(workspace)
    key = pseudonym_key(workspace.db) if pseudonyms else None
    target.parent.mkdir(parents=True, exist_ok=True)
    with workspace.keeping_files(), draft_folder(target.parent) as place:
        draft = place / "dataset"
        with workspace.db.reading(), Workspace(place / "check", create=True) as check:
            contents = choose_contents(workspace, min_size)
            personal, failures = _read_through(workspace, contents, pseudonyms)
            if failures:
                contents = choose_contents(workspace, min_size, failures)
            anonymiser = _anonymiser(workspace, personal, key) if key else None
            while unwritten := _write_contents(workspace, draft, contents, anonymiser):
                shutil.rmtree(draft)
                failures |= unwritten
                contents = choose_contents(workspace, min_size, failures)
            _write_brands(workspace, draft / BRANDS_FILE)
            check.settings = workspace.settings
            _import(check, draft, contents)
            proposals = carry_decisions(workspace, check, contents, anonymiser)
            cluster_workspace(check)
            planted = planted_urls(workspace.db)
            write_csv(
                draft / DECISIONS_FILE, COLUMNS, (decision_row(p, planted) for p in proposals)
            )
            matrices = derived.write_all(draft, contents, check)
            description = describe(workspace, check, contents, matrices, pseudonyms)
        write_datasheet(draft, description)
        _write_checksums(draft)
        draft.replace(target)
    return replace(description, left_out=tuple(failures.values()))


def _cluster_if_stale(workspace: Workspace) -> None:
    if is_imported_since_clustering(workspace.db) or has_unapplied_decisions(workspace.db):
        log.info("Clustering first, so that the labels are up to date")
        cluster_workspace(workspace)
    else:
        extract_outdated(workspace)


def _last_live(contents: Contents) -> list[int]:
    return [shop.capture_id for shop in contents.shops if shop.capture_id]


def _read_through(
    workspace: Workspace, contents: Contents, pseudonyms: bool
) -> tuple[set[tuple[str, str]], dict[int, Skipped]]:
    """The personal values in the captures, and by ID the captures that cannot be read."""
    ids = [*_last_live(contents), *contents.context]
    failures: dict[int, Skipped] = {}
    list(read_stored(workspace, untried_captures(workspace.db, ids), _try_extraction, failures))
    ids = [one for one in ids if one not in failures]
    read = partial(_read_capture, pseudonyms)
    results = read_stored(workspace, track(ids, "Reading captures", len(ids)), read, failures)
    return {value for _, values in results for value in values}, failures


def _try_extraction(capture: Capture) -> None:
    add_lookups(extract(capture), capture)  # as whoever imports the dataset will


def _read_capture(pseudonyms: bool, capture: Capture) -> list[tuple[str, str]]:
    return list(personal_values(capture)) if pseudonyms else []


def _anonymiser(workspace: Workspace, found: set[tuple[str, str]], key: bytes) -> Anonymiser:
    brands = (name for one in load_brands(workspace.db) for name in (one.name, *one.aliases))
    pseudonyms = Pseudonyms(key, load_lists(workspace.settings.evidence.lists), brands)
    stored = values_of_kinds(workspace.db, ("phone", "registrant", "address"))
    for kind, value in sorted({*stored, *found}):
        pseudonyms.learn(kind, value)
    return Anonymiser(pseudonyms)


def _write_contents(
    workspace: Workspace, draft: Path, contents: Contents, anonymiser: Anonymiser | None
) -> dict[int, Skipped]:
    """Returns, by ID, the captures that could not be pseudonymised."""
    failures = _write_captures(workspace, draft, _last_live(contents), anonymiser)
    if contents.context:
        failures |= _write_captures(workspace, draft / CONTEXT_FOLDER, contents.context, anonymiser)
    return failures


def _write_captures(
    workspace: Workspace, folder: Path, capture_ids: Sequence[int], anonymiser: Anonymiser | None
) -> dict[int, Skipped]:
    def save(content: bytes, extension: str) -> str:
        runs = extension in (".html", ".js", ".svg")  # packed, so that a click runs nothing
        name = file_name(content, f"{extension}.gz" if runs else extension)
        path = folder / "files" / name[:2] / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(gzip.compress(content, 6, mtime=0) if runs else content)
        return path.relative_to(folder).as_posix()

    failures = {}
    folder.mkdir()
    with (folder / SHOPS).open("w", encoding="utf-8", newline="\n") as file:
        for capture_id in track(capture_ids, "Writing captures", len(capture_ids)):
            capture = load_evidence(workspace, capture_id)
            try:
                published = anonymiser(capture) if anonymiser else capture
            except Exception as error:
                failures[capture_id] = Skipped(capture.url, our_failure(cause_of_error(error)))
            else:
                file.write(Manifest.of(published, save).line() + "\n")
    return failures


def _write_brands(workspace: Workspace, path: Path) -> None:
    if brands := load_brands(workspace.db):
        write_csv(
            path,
            ("brand", *(one.name for one in fields(Brand)[1:])),
            ((name, *map(";".join, lists)) for name, *lists in map(astuple, brands)),
        )


def _import(check: Workspace, draft: Path, contents: Contents) -> None:
    if skipped := import_captures(check, draft).skipped:
        raise ShoptraceError(f"the dataset would not import: {skipped[0].reason}")
    StatusUpdater(check).refresh(vouch_for(check.db, [shop.name for shop in contents.shops]))
    extract_outdated(check)


def _write_checksums(folder: Path) -> None:
    """The context gets its own too, since it is read as a dataset."""
    for root in filter(Path.is_dir, (folder / CONTEXT_FOLDER, folder)):
        files = sorted(filter(Path.is_file, root.rglob("*")))
        sums = {file.relative_to(root).as_posix(): sha256(file) for file in files}
        (root / CHECKSUMS).write_bytes(format_checksums(sums))
