"""Stores captures, with what they show of each host on the way. Write inside `db.writing()`."""

import json
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime, timedelta

from shoptrace.basics.clock import stamp
from shoptrace.basics.errors import InputError
from shoptrace.basics.hosts import shop_name
from shoptrace.basics.progress import log
from shoptrace.features.version import VERSION
from shoptrace.records import (
    LOOKUP_SOURCES,
    Capture,
    Features,
    Hit,
    Identifier,
    PageKind,
    Placement,
    Registration,
    Skipped,
    State,
)
from shoptrace.workspace import lookups, sql
from shoptrace.workspace.database import Database
from shoptrace.workspace.feature_cache import content_key, save_features
from shoptrace.workspace.files import FileStore
from shoptrace.workspace.lookup_changes import note_changes
from shoptrace.workspace.manifest import Manifest
from shoptrace.workspace.shops import Origin

# Registries and registrars disagree about a creation date by up to their time zones.
_SAME_DATE = timedelta(days=2)
_OBSERVE = "INSERT OR IGNORE INTO observations VALUES (?, ?, ?, ?, ?, ?, ?, ?)"


@dataclass(frozen=True, slots=True)
class SavedCapture:
    """A capture whose files are safely stored, reduced to what the database needs of it."""

    manifest: str
    content: str
    url: str
    at: datetime | None
    chain: dict[str, str]  # the first URL of each host before the shop, in order
    cloaked: frozenset[str]  # those hosts of the chain that kept another kind of visitor
    hits: tuple[Hit, ...]
    notes: tuple[str, ...]
    left_out: tuple[Skipped, ...]
    screenshot: str | None
    sources: frozenset[str]
    extracted: Features
    features: Features  # with the look-ups
    lookups_only: bool = False

    def warn_of_unread_parts(self) -> None:
        lost = (part.note for part in self.left_out)
        for problem in (*lost, *self.features.problems):
            log.warning("%s: %s", shop_name(self.url), problem)


def save_files(
    files: FileStore, capture: Capture, extracted: Features, with_lookups: Features
) -> SavedCapture:
    """The part of storing a capture that needs no database, and so may run on any core."""
    manifest, chain = Manifest.of(capture, files.save), _chain(capture)
    sources = set() if capture.lookups_only else {*capture.pages, "resources", "links", "host"}
    sources |= {asset.kind for asset in capture.assets} | (
        {"products"} if capture.products else set()
    )
    # A look-up replaces only the kinds of value that it brings.
    sources |= {
        f"{one.source} {one.kind}" if one.source in LOOKUP_SOURCES else one.source
        for one in with_lookups.identifiers
    }
    return SavedCapture(
        manifest=files.save(manifest.line().encode(), ".json"),
        content=content_key(manifest),
        url=capture.url,
        at=capture.captured_at,
        chain=chain,
        cloaked=frozenset(one.shop for one in capture.cloaking if one.shop in chain),
        hits=capture.hits,
        notes=(*capture.notes, *capture.lookups.failures, *with_lookups.problems),
        left_out=capture.left_out,
        screenshot=main_screenshot(manifest, extracted.placement),
        sources=frozenset(sources),
        extracted=extracted,
        features=with_lookups,
        lookups_only=capture.lookups_only,
    )


def main_screenshot(manifest: Manifest, placement: Placement) -> str | None:
    """That of a planted page is never its victim's home page."""
    if placement.is_apart and manifest.has_page(PageKind.RESULT):
        return manifest.result_screenshot
    return manifest.screenshot or manifest.result_screenshot


def is_stored(db: Database, manifest_names: tuple[str, str]) -> bool:
    return bool(sql.value(db, "SELECT id FROM captures WHERE manifest IN (?, ?)", manifest_names))


def add_capture(db: Database, night_id: int, saved: SavedCapture, origin: Origin) -> int:
    """Store a capture and return its ID. If it was redirected, its shop is a landing."""
    if known := sql.value(db, "SELECT id FROM captures WHERE manifest = ?", (saved.manifest,)):
        return int(known)
    features, at = saved.features, stamp(saved.at) if saved.at else None
    shop_id = _find_or_add_shop(db, shop_name(saved.url), saved.at, features.registration.created)
    recency = _recency(at, night_id, features.state, saved.url, saved.manifest)
    save_features(db, saved.content, saved.extracted)
    capture_id = sql.insert(
        db,
        "captures",
        shop_id=shop_id,
        night_id=night_id,
        manifest=saved.manifest,
        content=saved.content,
        url=saved.url,
        captured_at=at,
        recency=recency,
        state=features.state,
        reason=features.reason,
        title=features.title,
        placement=features.placement,
        sources=json.dumps(sorted(saved.sources)),
        screenshot=saved.screenshot,
        lookups_only=saved.lookups_only,
        notes=json.dumps(saved.notes),
        read_by=VERSION,
    )
    _index_identifiers(db, shop_id, capture_id, recency, at, features)
    if features.registration != Registration():
        before = lookups.registration(db, shop_id)
        lookups.add_lookups(db, shop_id, features.registration, capture_id, recency, features.state)
        note_changes(db, shop_id, before, lookups.registration(db, shop_id))
    if saved.lookups_only:
        return capture_id
    stops = [(shop_id, saved.url, 0, False)]
    for hops, (host, url) in enumerate(reversed(saved.chain.items()), start=1):
        stops.append((_find_or_add_shop(db, host, saved.at), url, hops, host in saved.cloaked))
    sql.execute_many(
        db, _OBSERVE, [(s, recency, night_id, capture_id, at, *rest) for s, *rest in stops]
    )
    _note_origin(db, shop_id, stops[-1][0], saved.hits, at, origin)
    return capture_id


def add_unchanged(
    db: Database,
    night_id: int,
    capture_id: int,
    moment: datetime,
    hits: Sequence[Hit],
    origin: Origin,
) -> None:
    """Note that a visit found just what an earlier capture shows."""
    at = stamp(moment)
    shop_id, first_night, state, url, manifest = sql.execute(
        db,
        "SELECT shop_id, night_id, state, url, manifest FROM captures WHERE id = ?",
        (capture_id,),
    ).fetchone()
    stops = sql.execute(
        db,
        """SELECT shop_id, url, hops, cloaked FROM observations
           WHERE night_id = ? AND capture_id = ? ORDER BY hops""",
        (first_night, capture_id),
    ).fetchall()
    recency = _recency(at, night_id, State(state), url, manifest)
    sql.execute_many(
        db, _OBSERVE, [(s, recency, night_id, capture_id, at, *rest) for s, *rest in stops]
    )
    sql.execute(
        db,
        f"""UPDATE identifiers SET last_seen = ?
            WHERE shop_id = ? AND capture_id = ? AND source NOT IN {LOOKUP_SOURCES}""",
        (at, shop_id, capture_id),
    )
    _note_origin(db, shop_id, stops[-1][0], hits, at, origin)


def confirm_lookups(db: Database, shop_id: int, found: Features) -> bool:
    """Advance the dates of what is stored, unless the look-ups say anything else. Did it?"""
    query = "SELECT kind, value, source FROM identifiers WHERE shop_id = ? AND current"
    known = {Identifier(*row) for row in sql.execute(db, query, (shop_id,))}
    if not known.issuperset(found.identifiers) or lookups.is_news(db, shop_id, found.registration):
        return False
    lookups.confirm_lookups(db, shop_id, found.registration)
    sql.execute_many(
        db,
        """UPDATE identifiers SET last_seen = coalesce(max(last_seen, ?5), last_seen, ?5)
           WHERE shop_id = ?1 AND kind = ?2 AND value = ?3 AND source = ?4""",
        [(shop_id, i.kind, i.value, i.source, _answered(i, found)) for i in found.identifiers],
    )
    return True


def is_registered_anew(db: Database, shop_id: int, created: datetime | None) -> bool:
    query = "SELECT coalesce(registered_at, first_seen) FROM shops WHERE id = ?"
    began = sql.value(db, query, (shop_id,))
    return bool(created and began and began < stamp(created - _SAME_DATE))


def replace_features(db: Database, capture_id: int, saved: SavedCapture) -> int:
    """Replace what an earlier version extracted from a stored capture. Returns its shop's ID."""
    shop_id, recency, at = sql.execute(
        db, "SELECT shop_id, recency, captured_at FROM captures WHERE id = ?", (capture_id,)
    ).fetchone()
    found = saved.features
    save_features(db, saved.content, saved.extracted)
    sql.update(db, "captures", capture_id, content=saved.content, read_by=VERSION)
    sql.update(
        db, "captures", capture_id, state=found.state, reason=found.reason, title=found.title
    )
    sql.update(db, "captures", capture_id, placement=found.placement, screenshot=saved.screenshot)
    sql.execute(
        db,
        """DELETE FROM identifiers WHERE shop_id = ? AND capture_id = ?
           AND kind || ' ' || value NOT IN (SELECT json_each.value FROM json_each(?))""",
        (shop_id, capture_id, json.dumps([f"{i.kind} {i.value}" for i in found.identifiers])),
    )
    _index_identifiers(db, shop_id, capture_id, recency, at, found)
    lookups.forget_misreadings(db, shop_id, found.registration, capture_id)
    lookups.add_lookups(db, shop_id, found.registration, capture_id, recency, found.state)
    return int(shop_id)


def shops_on_the_way(db: Database, night_id: int, capture_id: int) -> list[int]:
    """The IDs of the hosts through which a night's visit led, the last first."""
    query = "SELECT shop_id FROM observations WHERE night_id = ? AND capture_id = ? ORDER BY hops"
    own = "SELECT shop_id FROM captures WHERE id = ?"  # look-ups alone are no visit
    return sql.column(db, query, (night_id, capture_id)) or sql.column(db, own, (capture_id,))


def _chain(capture: Capture) -> dict[str, str]:
    """Hosts that a visit passed through only to come back to its shop are no doorways."""
    shop = shop_name(capture.url)
    chain: dict[str, str] = {}
    for hop in capture.redirects:
        with suppress(InputError):  # about:blank and the like name no host
            name = shop_name(hop.url)
            if name == shop:
                break
            chain.setdefault(name, hop.url)
    return chain


def _find_or_add_shop(
    db: Database, name: str, at: datetime | None, created: datetime | None = None
) -> int:
    """The ID of the shop that a host was at some time. A later creation date is a new shop."""
    moment = created or at
    known = sql.row(
        db,
        """SELECT id, registered_at FROM shops
           WHERE name = ? AND coalesce(registered_at <= ?, TRUE) ORDER BY registered_at DESC""",
        (name, moment and stamp(moment + _SAME_DATE)),
    )
    if known and not created:
        return int(known["id"])
    if known and created and not is_registered_anew(db, known["id"], created):
        sql.update(db, "shops", known["id"], registered_at=known["registered_at"] or stamp(created))
        return int(known["id"])
    shop_id = sql.insert(
        db, "shops", name=name, registered_at=created and stamp(created), current=False
    )
    latest = sql.value(
        db, "SELECT id FROM shops WHERE name = ? ORDER BY registered_at DESC", (name,)
    )
    sql.execute(db, "UPDATE shops SET current = FALSE WHERE name = ?", (name,))
    sql.update(db, "shops", latest, current=True)
    return shop_id


def _recency(at: str | None, night_id: int, state: State, url: str, manifest: str) -> str:
    """Where time does not decide: the later night, a live page, the shorter URL, the hash."""
    brevity = 999 - min(len(url), 999)
    return f"{at or ''} {night_id:08} {state is State.LIVE:d} {brevity:03} {manifest[:16]}"


def _note_origin(
    db: Database, shop_id: int, start_id: int, hits: Sequence[Hit], at: str | None, origin: Origin
) -> None:
    """Note how the visit's first and last host became known. Anyone can redirect to anyone."""
    for stop, how in {shop_id: Origin.SEARCH, start_id: origin}.items():
        sql.execute(db, "UPDATE shops SET origin = max(origin, ?) WHERE id = ?", (how, stop))
        for hit in hits:
            sql.execute(
                db,
                "REPLACE INTO hits VALUES (?, ?, ?, ?, ?, ?, ?)",
                (stop, hit.engine, hit.query, hit.url, hit.brand, hit.rank, at),
            )


def _answered(identifier: Identifier, features: Features) -> str | None:
    """When a server gave a value. A registry's answer may be older than the visit."""
    record = features.registration
    at = record.registrant_at if identifier.source == "registration" else None
    if identifier.source == "dns":
        at = record.addresses_at if identifier.kind == "ip" else features.zone_at
    return stamp(at) if at else None


def _index_identifiers(
    db: Database, shop_id: int, capture_id: int, recency: str, at: str | None, features: Features
) -> None:
    if features.state is not State.LIVE:
        return
    sql.execute_many(
        db,
        """INSERT INTO identifiers VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?6, TRUE)
           ON CONFLICT DO UPDATE SET
               first_seen = coalesce(min(first_seen, ?6), first_seen, ?6),
               last_seen = coalesce(max(last_seen, ?6), last_seen, ?6),
               capture_id = iif(
                   ?7 > (SELECT recency FROM captures WHERE id = capture_id), ?5, capture_id
               )""",
        [
            (shop_id, i.kind, i.value, i.source, capture_id, _answered(i, features) or at, recency)
            for i in features.identifiers
        ],
    )
    # A page or a look-up that could not be had tonight takes nothing away.
    if sql.value(db, "SELECT TRUE FROM captures WHERE shop_id = ? LIMIT 1 OFFSET 1", (shop_id,)):
        sql.execute(
            db,
            """UPDATE identifiers SET current = NOT EXISTS (
                   SELECT * FROM captures later
                   WHERE later.shop_id = ?1 AND later.state = 'live'
                       AND (instr(later.sources, json_quote(source))
                           OR instr(later.sources, json_quote(source || ' ' || kind)))
                       AND later.recency > (SELECT recency FROM captures WHERE id = capture_id)
               ) WHERE shop_id = ?1""",
            (shop_id,),
        )
