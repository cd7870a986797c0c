"""Brings captures that were made elsewhere into a workspace."""

from collections import defaultdict
from collections.abc import Generator, Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import chain, islice
from os import PathLike
from pathlib import Path

from shoptrace.basics.drafts import flush_disk
from shoptrace.basics.errors import cause_of_error, our_failure
from shoptrace.basics.hosts import shop_name, site_of
from shoptrace.basics.parallel import WorkFailure, map_on_cores
from shoptrace.basics.progress import track
from shoptrace.features.triage.model import is_outdated
from shoptrace.records import Capture, Features, Skipped, State
from shoptrace.tracking.brand_list import follow_brand_list
from shoptrace.tracking.shop_status import StatusUpdater
from shoptrace.workspace import captures, nights, sources
from shoptrace.workspace.brands import adopt_own_brands
from shoptrace.workspace.captures import SavedCapture
from shoptrace.workspace.feature_cache import content_key, load_features, outdated_captures
from shoptrace.workspace.files import FileStore, file_name
from shoptrace.workspace.folder import (
    BRANDS_FILE,
    CONTEXT_FOLDER,
    DECISIONS_FILE,
    MODEL_FILE,
    Workspace,
)
from shoptrace.workspace.manifest import Manifest
from shoptrace.workspace.mending import mend_capture
from shoptrace.workspace.observations import judged_shops
from shoptrace.workspace.shops import Origin, vouch_for
from shoptrace.workspace.sources.datasets import DESCRIPTION, SHOPS, dataset_shops
from shoptrace.workspace.trait_index import READINGS_OF_A_PASS, index_traits, note_all_read
from shoptrace.workspace.unread import shops_seen_in, take_unread_by_other_versions, unread_captures

_CAPTURES_PER_TRANSACTION = 250

# A capture, with its features if they are in the cache.
Job = tuple[Capture, Features | None]
Outcome = tuple[Job, SavedCapture | WorkFailure]


@dataclass
class ImportSummary:
    added: int = 0
    extracted: int = 0  # of those added; the rest had pages that were read before
    known: int = 0
    skipped: list[Skipped] = field(default_factory=list)
    brands: int = 0  # taken over from datasets
    decisions: int = 0
    mended: int = 0  # of those known: their files were damaged, missing or pruned

    def __str__(self) -> str:
        rulings = f" Taken over: brands {self.brands:,}, decisions {self.decisions:,}."
        mended = f" ({self.mended:,} of them mended)" if self.mended else ""
        return (
            f"Imported {self.added:,} captures; {self.known:,} were there already{mended}, "
            f"{len(self.skipped):,} skipped.{rulings if self.brands or self.decisions else ''}"
        )


def import_captures(workspace: Workspace, *paths: str | PathLike[str]) -> ImportSummary:
    """Store the captures of dataset folders, folders of saved pages, WARC, WACZ or HAR files."""
    summary = ImportSummary()
    follow_brand_list(workspace)
    with workspace.exclusively("import"):
        sites: defaultdict[Path, set[str]] = defaultdict(set)
        retries: set[int] = set()
        found = track(_read_all([*map(Path, paths)], sites), "Importing")
        with closing(_extracted(workspace, _jobs(workspace, found, summary, retries))) as results:
            _store(workspace, _kept(workspace.files, results, summary), summary)
        summary.skipped += _read_again(workspace, sorted(retries))
        index_traits(workspace.db)
        for folder, names in sites.items():
            _adopt_rulings(workspace, folder, names, summary)
    return summary


def extract_outdated(workspace: Workspace) -> list[str]:
    """Extract again what an earlier version extracted, and score again if the rules changed.

    Returns the problems: a capture that cannot be read again stays as it was.
    """
    db = workspace.db
    adopt_own_brands(workspace)
    StatusUpdater(workspace).refresh_if_rules_changed()
    outdated = {*outdated_captures(db), *take_unread_by_other_versions(db)}
    failures = _read_again(workspace, sorted(outdated))
    if is_outdated(workspace.path / MODEL_FILE) and judged_shops(db):
        from shoptrace.tracking.retraining import fit_again

        fit_again(workspace)
    index_traits(db)
    note_all_read(db)
    return list(map(str, failures))


def _read_all(paths: Sequence[Path], sites: dict[Path, set[str]]) -> Iterator[Capture | Skipped]:
    """Notes in `sites` the hosts that each folder holds, with its context."""
    folders = [path.parent if path.name == SHOPS else path for path in paths]
    contexts = [(one / CONTEXT_FOLDER, one) for one in folders]
    contexts = [(path, folder) for path, folder in contexts if (path / SHOPS).is_file()]
    for path, folder in [*zip(paths, folders, strict=True), *contexts]:
        for item in sources.read_captures(path):
            if isinstance(item, Capture):
                sites[folder] |= {shop_name(item.url), *(site_of(h.url) for h in item.redirects)}
            yield item


def _jobs(
    workspace: Workspace,
    found: Iterable[Capture | Skipped],
    summary: ImportSummary,
    retries: set[int],
) -> Iterator[Job]:
    """Notes in `retries` the captures that are stored already, but could not be read then."""
    seen, unread = set(), unread_captures(workspace.db)
    for item in found:
        if isinstance(item, Skipped):
            summary.skipped.append(item)
            continue
        try:
            manifest = Manifest.of(item, file_name)
            name, _ = names = manifest.stored_names()
        except ValueError as error:
            summary.skipped.append(Skipped(ascii(item.url), our_failure(cause_of_error(error))))
            continue
        if name in seen or captures.is_stored(workspace.db, names):
            summary.known += 1
            if name not in seen:
                summary.mended += mend_capture(workspace, item)
            retries.update([unread[name]] if name in unread else [])
            continue
        seen.add(name)
        cached = load_features(workspace.db, content_key(manifest))
        summary.extracted += cached is None
        yield item, cached


def _extracted(workspace: Workspace, jobs: Iterator[Job]) -> Generator[Outcome]:
    if first := next(jobs, None):
        from shoptrace.features.extract import warm_up

        warm_up()
        files = replace(workspace.files, in_bulk=True)
        yield from map_on_cores(partial(_extract_and_save, files), chain([first], jobs))


def _extract_and_save(files: FileStore, job: Job) -> SavedCapture:
    from shoptrace.features.extract import add_lookups, extract  # not needed if all is up to date

    capture, cached = job
    features = cached or extract(capture)
    return captures.save_files(files, capture, features, add_lookups(features, capture))


def _kept(
    files: FileStore, results: Iterable[Outcome], summary: ImportSummary
) -> Iterator[SavedCapture]:
    for (capture, _), result in results:
        if isinstance(result, WorkFailure):
            from shoptrace.tracking.unread import save_unread

            reason = our_failure(result.cause)
            summary.skipped.append(Skipped(capture.url, f"{reason}; its files are kept"))
            yield save_unread(files, capture, reason)
        else:
            yield result


def _store(workspace: Workspace, results: Iterator[SavedCapture], summary: ImportSummary) -> None:
    db, night_id, statuses = workspace.db, 0, StatusUpdater(workspace)
    workspace.check_free_disk()
    while batch := list(islice(results, _CAPTURES_PER_TRANSACTION)):
        if not night_id:
            night_id = nights.begin_night(db, nights.NightKind.IMPORT)
            statuses.refresh_if_rules_changed()
        flush_disk(workspace.files.root)
        with db.writing():
            for saved in batch:
                capture_id = captures.add_capture(db, night_id, saved, Origin.LIST)
                statuses.refresh(captures.shops_on_the_way(db, night_id, capture_id))
        for saved in batch:
            saved.warn_of_unread_parts()
        summary.added += sum(saved.features.state is not State.UNREAD for saved in batch)
        index_traits(db, READINGS_OF_A_PASS)
        workspace.check_free_disk()
    if night_id:
        nights.finish_night(db, night_id)


def _read_again(workspace: Workspace, capture_ids: Sequence[int]) -> list[Skipped]:
    if not capture_ids:
        return []
    from shoptrace.tracking.rereading import read_stored

    db, statuses = workspace.db, StatusUpdater(workspace)
    failures: dict[int, Skipped] = {}
    wanted = track(capture_ids, "Reading pages again", len(capture_ids))
    read = partial(_extract_anew, workspace.files)
    with closing(read_stored(workspace, wanted, read, failures)) as results:
        for capture_id, saved in results:
            with db.writing():
                shop_id = captures.replace_features(db, capture_id, saved)
                statuses.refresh(dict.fromkeys([shop_id, *shops_seen_in(db, capture_id)]))
    return list(failures.values())


def _extract_anew(files: FileStore, capture: Capture) -> SavedCapture:
    return _extract_and_save(files, (capture, None))


def _adopt_rulings(
    workspace: Workspace, folder: Path, sites: set[str], summary: ImportSummary
) -> None:
    if (folder / DESCRIPTION).is_file():
        # It was built from suspects, even if a doorway led to one that scores low.
        with workspace.db.writing():
            StatusUpdater(workspace).refresh(vouch_for(workspace.db, sites & dataset_shops(folder)))
    if any((folder / name).is_file() for name in (BRANDS_FILE, DECISIONS_FILE)):
        from shoptrace.tracking.adopting import adopt_rulings  # it loads the clustering

        adopted = adopt_rulings(workspace, folder, sites)
        summary.brands += adopted.brands
        summary.decisions += adopted.decisions
        summary.skipped += adopted.skipped
