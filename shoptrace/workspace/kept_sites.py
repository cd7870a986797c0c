"""The sites that sweeps have kept, and why; and the stored facts by which a sweep keeps them."""

import json
from collections import defaultdict
from dataclasses import dataclass
from enum import StrEnum

from shoptrace.basics.hosts import domain_and_parents, shop_name
from shoptrace.records import LOOKUP_SOURCES
from shoptrace.workspace import sql
from shoptrace.workspace.database import Database
from shoptrace.workspace.programs import SCATTERED

_KEPT = "SELECT name, shop, url, reason, details, program, source, at FROM kept_sites"


class KeepReason(StrEnum):
    """Why a site was kept. The comments say what its `details` are."""

    HARD_VALUE = "hard-value"  # the values
    RESEMBLANCE = "resemblance"  # the shops that it is most like
    SHARED_VALUE = "shared-value"  # the values, which are no hard links yet
    BRAND = "brand"  # the watched brands
    DOORWAY = "doorway"  # none: it leads to a shop that is known


@dataclass(frozen=True, slots=True)
class KeptSite:
    name: str  # as the feed gave it
    shop: str  # at which its visitors end
    url: str  # of the page that was judged
    reason: KeepReason
    details: tuple[str, ...] = ()
    program: str = ""  # by which it was recognised
    source: str = ""  # the feed or the query
    at: str = ""

    @property
    def site(self) -> str:
        return shop_name(self.name)


def add_kept(db: Database, kept: KeptSite) -> None:
    row = (kept.site, kept.name, kept.shop, kept.url, kept.reason, json.dumps(kept.details))
    query = "REPLACE INTO kept_sites VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)"
    sql.execute(db, query, (*row, kept.program, kept.source, kept.at))


def why_kept(db: Database, name: str) -> KeptSite | None:
    """The first sweep that kept this shop, or this doorway."""
    return next(iter(_kept(db, "? IN (site, shop) ORDER BY at LIMIT 1", name)), None)


def unvisited_kept(db: Database) -> list[KeptSite]:
    return _kept(
        db,
        """NOT EXISTS (SELECT * FROM shops WHERE shops.name = site AND current AND last_seen >= at)
           OR NOT EXISTS (SELECT * FROM shops WHERE shops.name = shop AND current)
           ORDER BY at, site""",
    )


def domains_of_suspects(db: Database) -> set[str]:
    """The names of the suspects and of the kept sites, and all the domains above them."""
    query = """SELECT shop FROM kept_sites UNION ALL SELECT site FROM kept_sites
               UNION ALL SELECT name FROM shops WHERE current AND suspect"""
    return {domain for (name,) in sql.execute(db, query) for domain in domain_and_parents(name)}


def known_sites(db: Database) -> set[str]:
    """Those that a sweep need not ask: seen live or redirecting, judged, or kept already."""
    query = """SELECT name FROM shops
               WHERE current AND (capture_id NOT NULL OR verdict != '' OR role != 'shop')
               UNION ALL SELECT site FROM kept_sites"""
    return set(sql.column(db, query))


def hard_values_of_programs(db: Database) -> dict[tuple[str, str], int]:
    """The program of each kind and value that is a hard link."""
    rows = sql.execute(
        db,
        """SELECT kind, value, min(program_id) FROM links
               JOIN link_shops ON link_id = links.id JOIN shops ON shops.id = shop_id
           WHERE strength = 'hard' AND program_id NOT NULL GROUP BY kind, value""",
    )
    return {(kind, value): program for kind, value, program in rows}


def unshared_values_of_suspects(db: Database) -> dict[tuple[str, str], str]:
    """The suspect of each kind and value on its pages that is no link of any strength."""
    rows = sql.execute(
        db,
        f"""SELECT kind, value, name FROM own_identifiers held JOIN shops ON shops.id = shop_id
           WHERE held.current AND shops.current AND suspect
               AND source NOT IN {LOOKUP_SOURCES}
               AND (kind, value) NOT IN (SELECT kind, value FROM links)""",
    )
    return {(kind, value): name for kind, value, name in rows}


def samples_of_programs(db: Database, size: int) -> dict[int, dict[str, int]]:
    """Some suspects of each program, always the same, with the ID of their last live capture."""
    rows = sql.execute(
        db,
        f"""SELECT program_id, name, capture_id FROM (
               SELECT program_id, name, capture_id, row_number() OVER (
                   PARTITION BY program_id ORDER BY {SCATTERED}) AS place
               FROM shops
               WHERE current AND program_id NOT NULL AND suspect AND capture_id NOT NULL
           ) WHERE place <= ?""",
        (size,),
    )
    samples: defaultdict[int, dict[str, int]] = defaultdict(dict)
    for program, name, capture_id in rows:
        samples[program][name] = capture_id
    return dict(samples)


def _kept(db: Database, where: str, *terms: str) -> list[KeptSite]:
    rows = sql.execute(db, f"{_KEPT} WHERE {where}", terms)
    return [
        KeptSite(name, shop, url, KeepReason(reason), tuple(json.loads(details)), *rest)
        for name, shop, url, reason, details, *rest in rows
    ]
