"""What has been seen of a shop: its captures, visits, identifiers and hits."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from shoptrace.basics.errors import ShoptraceError
from shoptrace.records import ANALYST_PREFIX, Capture, Hit, Placement, SearchKind, State
from shoptrace.workspace import sql
from shoptrace.workspace.database import Database
from shoptrace.workspace.folder import Workspace
from shoptrace.workspace.shops import RECORDED_VALUES, StoredShop
from shoptrace.workspace.trait_index import last_capture_showing

if TYPE_CHECKING:
    from shoptrace.workspace.manifest import Manifest


@dataclass(frozen=True, slots=True)
class Observation:
    """What one visit showed of one host."""

    at: str
    url: str
    state: State
    reason: str
    redirects_to: str
    capture_id: int  # of the shop at which the visit ended
    unchanged: bool  # a cheap check found what that earlier capture shows
    screenshot: str  # the name of a stored file
    notes: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Sighting:
    """An identifier on a shop."""

    kind: str
    value: str
    source: str
    first_seen: str
    last_seen: str
    current: bool
    capture_id: int | None  # None if an analyst recorded it


@dataclass(frozen=True, slots=True)
class StoredCapture:
    shop: str
    state: State
    reason: str
    screenshot: str  # the name of a stored file
    content: str  # the key of its features
    url: str


def stored_capture(db: Database, capture_id: int | None) -> StoredCapture | None:
    """None if there is none, or it has been pruned."""
    row = sql.row(
        db,
        """SELECT name, c.state, c.reason, coalesce(screenshot, ''), content, url
           FROM captures c JOIN shops ON shops.id = shop_id WHERE c.id = ? AND NOT pruned""",
        (capture_id,),
    )
    return StoredCapture(row[0], State(row[1]), *row[2:]) if row else None


def best_screenshot(db: Database, shop_id: int) -> str:
    """That of the last live capture or, for a site that was never live, of the latest."""
    query = """SELECT screenshot FROM captures WHERE shop_id = ?1 AND screenshot NOT NULL
               AND NOT pruned
               AND id NOT IN (SELECT id FROM victim_captures_by_shop WHERE shop_id = ?1)
               ORDER BY state = 'live' DESC, recency DESC LIMIT 1"""
    return sql.value(db, query, (shop_id,)) or ""


def last_redirected_capture(db: Database, shop_id: int) -> int | None:
    """The latest that was observed at more hosts than its own, or else the latest."""
    capture_id: int | None = sql.value(
        db,
        """SELECT o.capture_id FROM observations o JOIN captures ON captures.id = o.capture_id
           WHERE o.shop_id = ? AND NOT pruned ORDER BY EXISTS (
               SELECT * FROM observations door
               WHERE door.night_id = o.night_id AND door.capture_id = o.capture_id AND door.hops
           ) DESC, o.recency DESC LIMIT 1""",
        (shop_id,),
    )
    return capture_id


def load_manifest(workspace: Workspace, capture_id: int) -> "Manifest":
    from shoptrace.workspace.manifest import Manifest

    name = sql.value(
        workspace.db, "SELECT manifest FROM captures WHERE id = ? AND NOT pruned", (capture_id,)
    )
    if name is None:
        raise ShoptraceError(f"capture {capture_id} is not stored, or has been pruned")
    return Manifest.parse(workspace.files.load(name))


def load_capture(workspace: Workspace, capture_id: int) -> Capture:
    return load_manifest(workspace, capture_id).capture(workspace.files.load)


def load_evidence(workspace: Workspace, capture_id: int) -> Capture:
    """A capture as it may be handed on: of a victim's site, only the planted page."""
    from shoptrace.pages.planted import planted_part

    query = """SELECT placement FROM captures JOIN shops ON shops.id = shop_id
               WHERE captures.id = ? AND planted_url != '' """
    capture, placement = (
        load_capture(workspace, capture_id),
        sql.value(workspace.db, query, (capture_id,)),
    )
    return capture if placement is None else planted_part(capture, Placement(placement))


def observations(db: Database, shop_id: int, limit: int = -1) -> list[Observation]:
    """Newest first."""
    rows = sql.execute(
        db,
        """SELECT o.at, o.url, o.hops, o.capture_id, o.night_id != c.night_id AS unchanged,
               c.state, c.reason, c.screenshot, c.notes, shops.name
           FROM (SELECT * FROM all_observations WHERE shop_id = ?) o
               CROSS JOIN captures c ON c.id = o.capture_id JOIN shops ON shops.id = c.shop_id
           ORDER BY o.recency DESC LIMIT ?""",
        (shop_id, limit),
    )
    return [
        Observation(
            at=row["at"] or "",
            url=row["url"],
            state=State.REDIRECT if row["hops"] else State(row["state"]),
            reason="" if row["hops"] else row["reason"],
            redirects_to=row["name"] if row["hops"] else "",
            capture_id=row["capture_id"],
            unchanged=bool(row["unchanged"]),
            screenshot=row["screenshot"] or "",
            notes=tuple(json.loads(row["notes"])),
        )
        for row in rows
    ]


def sightings(db: Database, shop_id: int) -> list[Sighting]:
    planted_url = sql.value(db, "SELECT planted_url FROM shops WHERE id = ?", (shop_id,))
    rows = sql.execute(db, f"SELECT * FROM {_own(planted_url)} WHERE shop_id = ?", (shop_id,))
    mined = [
        Sighting(
            kind=row["kind"],
            value=row["value"],
            source=row["source"],
            first_seen=row["first_seen"] or "",
            last_seen=row["last_seen"] or "",
            current=bool(row["current"]),
            capture_id=row["capture_id"],
        )
        for row in rows
    ]
    return [*mined, *_recorded(db, shop_id), *_on_analyst_links(db, shop_id, mined)]


def _own(planted_url: str) -> str:
    """Where a shop's own identifiers are. The view lists the captures of all victims first."""
    return "own_identifiers" if planted_url else "identifiers"


def _recorded(db: Database, shop_id: int) -> Iterator[Sighting]:
    query = f"SELECT kind, value, author, source, at FROM {RECORDED_VALUES} WHERE shop_id = ?"
    for kind, value, author, source, at in sql.execute(db, query, (shop_id,)).fetchall():
        yield Sighting(kind, value, f"recorded by {author} from: {source}", at, at, True, None)


def _on_analyst_links(db: Database, shop_id: int, mined: list[Sighting]) -> Iterator[Sighting]:
    """Where the shop's own pages show the values of the analysts' links that it is on."""
    rows = sql.execute(
        db,
        """SELECT DISTINCT kind, value, captured_at, last_live, capture_id
           FROM link_shops CROSS JOIN links ON links.id = link_id AND kind GLOB ?2
               CROSS JOIN shops ON shops.id = ?1 JOIN captures ON captures.id = capture_id
           WHERE link_shops.shop_id = ?1""",
        (shop_id, f"{ANALYST_PREFIX}*"),
    )
    for kind, value, first, last, capture_id in rows.fetchall():
        key = kind.removeprefix(ANALYST_PREFIX), value
        if key[0] not in list(SearchKind):
            yield from (replace(one, kind=kind) for one in mined if (one.kind, one.value) == key)
        elif proof := last_capture_showing(db, shop_id, *key):
            is_current = proof[0] == capture_id
            first, last = (first, last) if is_current else (proof[1], proof[1])
            yield Sighting(kind, value, "pages", first or "", last or "", is_current, proof[0])


def current_values(db: Database, shop: StoredShop, kinds: Sequence[str]) -> dict[str, list[str]]:
    values: dict[str, list[str]] = {kind: [] for kind in kinds}
    query = f"""SELECT kind, value FROM {_own(shop.planted_url)} WHERE shop_id = ? AND current
                AND kind IN ({", ".join("?" * len(kinds))})"""
    for kind, value in sql.execute(db, query, (shop.id, *kinds)):
        values[kind].append(value)
    return values


def hits(db: Database, shop_id: int) -> list[Hit]:
    """Best first."""
    statement = (
        "SELECT url, brand, query, engine, rank FROM hits WHERE shop_id = ? ORDER BY rank, query"
    )
    return [Hit(*row) for row in sql.execute(db, statement, (shop_id,))]


def holders_of(db: Database, spellings: Sequence[str], domain: str) -> list[str]:
    """The names of the shops that have had a value in one of its spellings, or lie in a domain."""
    query = """SELECT name FROM shops WHERE substr('.' || name, -length(?1)) = ?1 OR id IN (
                   SELECT shop_id FROM identifiers
                   WHERE value COLLATE NOCASE IN (SELECT one.value FROM json_each(?2) one)
               ) ORDER BY name"""
    return sql.column(db, query, (f".{domain}", json.dumps(spellings)))
