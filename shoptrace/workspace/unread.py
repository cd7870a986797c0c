"""The stored captures that we failed to read."""

import json

from shoptrace.features.version import VERSION
from shoptrace.workspace import sql
from shoptrace.workspace.database import Database

# The keys of their features have a prefix of their own, which the index finds.
_UNREAD = "FROM captures WHERE content GLOB 'unread *' AND NOT pruned"


def unread_captures(db: Database) -> dict[str, int]:
    """Their IDs, by the names of their manifests."""
    return {row["manifest"]: row["id"] for row in sql.execute(db, f"SELECT manifest, id {_UNREAD}")}


def untried_captures(db: Database, ids: list[int]) -> list[int]:
    """Those of the captures that this version has not yet read with success."""
    query = """SELECT id FROM captures LEFT JOIN features USING (content)
               WHERE id IN (SELECT value FROM json_each(?1))
                   AND (read_by != ?2 OR version IS NOT ?2 OR content GLOB 'unread *')"""
    return sql.column(db, query, (json.dumps(ids), VERSION))


def take_unread_by_other_versions(db: Database) -> list[int]:
    """Their IDs. Each version is given them once."""
    ids: list[int] = sql.column(db, f"SELECT id {_UNREAD} AND read_by != ?", (VERSION,))
    for capture_id in ids:
        sql.update(db, "captures", capture_id, read_by=VERSION)
    return ids


def shops_seen_in(db: Database, capture_id: int) -> list[int]:
    """The IDs of a capture's shop and of the hosts that led to it."""
    query = """SELECT o.shop_id FROM captures c JOIN observations o
               ON o.night_id = c.night_id AND o.capture_id = c.id WHERE c.id = ? ORDER BY hops"""
    return sql.column(db, query, (capture_id,))
