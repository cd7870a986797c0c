"""Frees the disk of old captures on which nothing rests. What they showed stays in the history."""

from dataclasses import dataclass

from shoptrace.basics.clock import days_ago
from shoptrace.basics.drafts import remove_drafts
from shoptrace.basics.progress import track
from shoptrace.workspace import sql
from shoptrace.workspace.database import check_integrity
from shoptrace.workspace.files import DamagedFileError, FileStore
from shoptrace.workspace.folder import DATABASE_FILE, Workspace, sole_use
from shoptrace.workspace.listings import forget_superseded
from shoptrace.workspace.manifest import Manifest
from shoptrace.workspace.trait_index import forget_unused_traits

_UNDER_HOLD = """
    WITH RECURSIVE
    open_cases(id) AS (
        SELECT id FROM programs WHERE status != 'closed' AND (
            name || notes || status != ''
            OR id IN (SELECT program_id FROM attachments WHERE detached_at IS NULL)
        )
        UNION SELECT successor_id FROM programs JOIN open_cases USING (id) WHERE successor_id
    ),
    with_predecessors(id) AS (
        SELECT id FROM open_cases
        UNION SELECT programs.id FROM programs JOIN with_predecessors later
            ON successor_id = later.id
    ),
    accused(id) AS (
        SELECT id FROM shops WHERE verdict = 'fake' OR takedown != ''
            OR program_id IN with_predecessors OR former_program_id IN with_predecessors
            OR id IN (SELECT shop_id FROM attachments WHERE detached_at IS NULL)
            -- those who left before their last move
            OR name IN (
                SELECT named.value FROM changes, json_each(changes.shops) named
                WHERE program_id IN with_predecessors OR other_program_id IN with_predecessors
            )
    ),
    with_doorways(id) AS (
        SELECT id FROM accused
        UNION SELECT shop_id FROM observations WHERE hops
            AND capture_id IN (SELECT id FROM captures WHERE shop_id IN accused)
    )
    SELECT id FROM captures WHERE shop_id IN with_doorways
    UNION SELECT capture_id FROM observations WHERE shop_id IN with_doorways
"""
_SPARED = f"""
    -- each shop's last live capture
    SELECT capture_id FROM shops WHERE capture_id IS NOT NULL
    -- and its last one with listings
    UNION SELECT id FROM (
        SELECT id, max(recency) FROM captures WHERE sources LIKE '%"products"%' GROUP BY shop_id
    )
    -- the latest look at each host, and its latest redirect
    UNION SELECT capture_id FROM (
        SELECT capture_id, max(recency) FROM observations GROUP BY shop_id, hops > 0
    )
    -- what a pack would show if the shop were confirmed later: its products, and the found page
    UNION SELECT capture_id FROM product_captures
    UNION SELECT id FROM (
        SELECT id, max(recency) FROM captures WHERE state = 'live' AND NOT pruned
            AND (sources LIKE '%"result"%' OR sources LIKE '%"product"%') GROUP BY shop_id
    )
    -- the proof of each identifier that is in use, or that another shop has had too
    UNION SELECT capture_id FROM identifiers mine WHERE current OR EXISTS (
        SELECT * FROM identifiers
        WHERE value = mine.value COLLATE NOCASE AND kind = mine.kind AND shop_id != mine.shop_id
    )
    UNION SELECT capture_id FROM pack_captures
    UNION SELECT capture_id FROM watches
    UNION SELECT capture_id FROM lookup_proofs
    UNION SELECT * FROM ({_UNDER_HOLD})
"""


@dataclass(frozen=True, slots=True)
class Pruned:
    captures: int
    files: int
    size: int  # bytes
    unaccounted: int  # files that no capture names; they stay


def prune(workspace: Workspace, older_than_days: float, *, dry_run: bool = False) -> Pruned:
    """A file goes only if a pruned capture names it, and no other does."""
    db, files, cutoff = workspace.db, workspace.files, days_ago(older_than_days)
    with workspace.exclusively("prune"), sole_use(workspace.path, "prune"):
        check_integrity(sql.connection(db), workspace.path / DATABASE_FILE)
        stored = set(files.names())
        # A pruned capture still has its manifest if the last prune was killed.
        rows = sql.execute(db, "SELECT manifest, pruned FROM captures").fetchall()
        names = [name for name, pruned in rows if not pruned or name in stored]
        contents = {n: _contents(files, n) for n in track(names, "Reading captures", len(names))}
        with db.writing():
            old = sql.column(
                db,
                f"""SELECT manifest FROM captures JOIN nights ON nights.id = night_id
                    WHERE NOT pruned AND coalesce(captured_at, started_at) <= ?
                        AND captures.id NOT IN ({_SPARED})""",
                (cutoff,),
            )
            kept = {name for name, pruned in rows if not pruned}.difference(old)
            needed = kept.union(*(_required(contents[name]) for name in kept))
            needed.update(sql.column(db, "SELECT name FROM kept_files"))
            if not dry_run:
                _forget(workspace, old)
        manifests = contents.keys() - kept
        theirs = {n for m in manifests if isinstance(found := contents[m], list) for n in found}
        # The manifests go last, so that a prune after a kill can still account for the rest.
        gone = [files.path(n) for part in (theirs, manifests) for n in (part & stored) - needed]
        size = sum(path.stat().st_size for path in gone)
        if not dry_run:
            for path in gone:
                path.unlink(missing_ok=True)
            files.remove_drafts()
            remove_drafts(workspace.path)
            forget_unused_traits(db)
    return Pruned(len(old), len(gone), size, len(stored - needed - theirs - manifests))


def _contents(files: FileStore, manifest: str) -> list[str] | DamagedFileError:
    try:
        return Manifest.parse(files.load(manifest)).files()
    except DamagedFileError as error:
        return error


def _required(contents: list[str] | DamagedFileError) -> list[str]:
    """If the files of a capture that stays are not known, any file may be one of them."""
    if isinstance(contents, DamagedFileError):
        raise DamagedFileError(contents.path, f"{contents.cause}, so nothing was pruned")
    return contents


def _forget(workspace: Workspace, manifests: list[str]) -> None:
    db = workspace.db
    query = "UPDATE captures SET pruned = TRUE, screenshot = NULL WHERE manifest = ?"
    sql.execute_many(db, query, zip(manifests))
    forget_superseded(db)
    sql.execute(
        db,
        """UPDATE features SET version = 0, tokens = x'', header_histograms = NULL, rest = '{}'
           WHERE version AND content NOT IN (SELECT content FROM captures WHERE NOT pruned)""",
    )
