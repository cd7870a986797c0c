"""Features, kept by a hash of what they were extracted from, so that nothing is read twice."""

import hashlib
import json
from typing import TYPE_CHECKING

from shoptrace.features.stored_signals import signals_from_json, signals_to_json
from shoptrace.features.version import VERSION
from shoptrace.records import Features, Identifier, Placement, State
from shoptrace.workspace import sql
from shoptrace.workspace.database import Database
from shoptrace.workspace.listings import load_assortment, load_listings, save_listings
from shoptrace.workspace.trait_index import queue_traits

if TYPE_CHECKING:
    from shoptrace.workspace.manifest import Manifest

_NOT_READ = {"captured_at", "hits", "notes", "fingerprint", "software", "redirects"}
_NOT_READ |= {"cloaking", "left_out"}
_LOOKUPS = {"ips", "dns", "whois", "rdap", "registrar_rdap", "host_rdap", "lookup_failures"}
_LOOKUPS |= {"unregistered", "answered_at"}


def content_key(manifest: "Manifest") -> str:
    content = manifest.model_dump_json(exclude=_NOT_READ | _LOOKUPS, exclude_defaults=True)
    return hashlib.sha256(content.encode()).hexdigest()[:32]


def save_features(db: Database, content: str, features: Features) -> None:
    """Keep what `extract` gave. Look-ups are added afresh to each capture."""
    rest = {
        "state": features.state,
        "reason": features.reason,
        "title": features.title,
        "identifiers": [(i.kind, i.value, i.source) for i in features.identifiers],
        "simhash": features.simhash,
        "problems": features.problems,
        "placement": features.placement,
    }
    written = sql.execute(
        db,
        """INSERT OR REPLACE INTO features SELECT ?1, ?2, ?3, ?4, ?5, ?6, ?7
           WHERE NOT EXISTS (SELECT * FROM features WHERE content = ?1 AND version = ?2)""",
        (
            content,
            VERSION,
            features.platform,
            json.dumps(signals_to_json(features.signals)),
            json.dumps(rest),
            features.header_histograms,
            features.tokens,
        ),
    )
    if written.rowcount:
        save_listings(db, content, features.listings, features.assortment)
        queue_traits(db, content, features.traits)


def load_features(db: Database, content: str) -> Features | None:
    """None if they are missing, or were extracted by another version."""
    row = sql.row(
        db, "SELECT * FROM features WHERE content = ? AND version = ?", (content, VERSION)
    )
    if row is None:
        return None
    rest = json.loads(row["rest"])
    return Features(
        state=State(rest["state"]),
        reason=rest["reason"],
        title=rest["title"],
        platform=row["platform"],
        identifiers=tuple(Identifier(*parts) for parts in rest["identifiers"]),
        signals=signals_from_json(json.loads(row["signals"])),
        tokens=row["tokens"],
        simhash=rest["simhash"],
        header_histograms=row["header_histograms"],
        problems=tuple(rest["problems"]),
        listings=load_listings(db, content),
        assortment=load_assortment(db, content),
        placement=Placement(rest["placement"]),
    )


def outdated_captures(db: Database) -> list[int]:
    """The latest live captures, and the proofs of identifiers, that another version has read."""
    return sql.column(
        db,
        """SELECT captures.id FROM features INDEXED BY features_in_brief
               CROSS JOIN captures USING (content)
               CROSS JOIN shops ON shops.id = shop_id AND capture_id = captures.id
           WHERE version != ?1 AND current AND NOT pruned
           -- Unlike `!=`, this can use the index.
           UNION SELECT id FROM captures
           WHERE (read_by < ?1 OR read_by > ?1) AND NOT pruned AND (
               EXISTS (
                   SELECT * FROM identifiers WHERE shop_id = captures.shop_id AND capture_id = id
               ) OR id IN (
                   SELECT capture_id FROM latest_page_captures
                   UNION SELECT capture_id FROM product_captures
               )
           )""",
        (VERSION,),
    )
