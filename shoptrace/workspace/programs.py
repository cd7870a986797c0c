"""Stored programs, and their lasting IDs."""

import json
import re
import sqlite3
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from enum import StrEnum

from shoptrace.basics.clock import days_ago
from shoptrace.basics.errors import NotStoredError
from shoptrace.workspace import sql
from shoptrace.workspace.brands import COUNTS_FOR_BRAND, known_brand
from shoptrace.workspace.database import Database, StateKey

_LABEL = re.compile(r"(?:P-?)?(\d{1,15})", re.IGNORECASE)
_IS_CASE = "programs.name || programs.notes || programs.status != ''"
_HAS_BRAND = "(:brand = '' OR :brand COLLATE NOCASE IN (SELECT value FROM json_each(brands)))"
NO_SHOP = "(NOT current OR role != 'shop')"  # in the very words of an index
SCATTERED = "id * 2654435761 % 4294967296"  # Knuth's multiplicative hash, to sample by
_GROWTH_DAYS = 7
_EXPOSURE_DAYS = 30
_COUNTS = """total(role = 'shop'), total(role = 'shop' AND state = 'live'), total(role = 'doorway'),
    count(DISTINCT evidence_group), total(role = 'shop' AND joined_at >= :week)"""
_EXPOSURE = "total(1.0 / max(rank, 1))"


class Ranking(StrEnum):
    SIZE = "size"
    GROWTH = "growth"
    EXPOSURE = "exposure"


_HITS = f"""(
    SELECT {_EXPOSURE} FROM hits WHERE shop_id = shops.id AND seen_at >= :month
)"""
_MEASURES = {
    Ranking.SIZE: "count(*)",
    Ranking.GROWTH: "total(joined_at >= :week)",
    Ranking.EXPOSURE: f"total({_HITS})",
}


class Status(StrEnum):
    NONE = ""
    WATCHING = "watching"
    INVESTIGATING = "investigating"
    WITH_COUNSEL = "with-counsel"
    CLOSED = "closed"


@dataclass(frozen=True, slots=True)
class Program:
    id: int
    label: str  # the lasting ID that users see
    name: str
    notes: str
    status: Status
    created_at: str
    size: int  # shops, not doorways; 0 once it has merged or dissolved
    live: int
    doorways: int
    evidence_groups: int
    growth: int  # shops that joined in the last week
    exposure: float  # the sum of 1 / rank over the last month's search hits
    brands: tuple[str, ...]
    merged_into: str  # the label of the program that took in its shops, if one did


def program_label(number: int | None) -> str:
    return f"P-{number:04}" if number else ""


def is_program_label(text: str) -> bool:
    return bool(_LABEL.fullmatch(text.strip()))


def get_program(db: Database, label: str) -> Program:
    """The program with an ID or, if that has been merged away, its successor."""
    program = find_program(db, label)
    return get_program(db, program.merged_into) if program.merged_into else program


def find_program(db: Database, label: str) -> Program:
    """The very program with an ID, even if it has been merged away."""
    match = _LABEL.fullmatch(label.strip())
    row = match and sql.row(db, "SELECT * FROM programs WHERE id = ?", (int(match[1]),))
    if not row:
        raise NotStoredError(f"there is no program {label}", "`shoptrace programs` lists them")
    return _program(row)


def list_programs(
    db: Database, by: Ranking = Ranking.SIZE, brand: str = "", limit: int = -1, offset: int = 0
) -> Iterator[Program]:
    """Those that have shops. `ended_cases` lists the others that matter.

    With a brand, the figures count only that brand's sites.
    """
    if brand := known_brand(db, brand):
        shops = f"FROM shops WHERE current AND {COUNTS_FOR_BRAND} AND program_id NOT NULL"
        query = f"""SELECT program_id {shops} AND +role = 'shop' GROUP BY program_id
                    ORDER BY {_MEASURES[by]} DESC, count(*) DESC, program_id
                    LIMIT {limit:d} OFFSET {offset:d}"""
        terms = {"brand": brand, **_periods()}
        terms["page"] = json.dumps(sql.column(db, query, terms))
        shops += " AND program_id IN (SELECT value FROM json_each(:page))"
        return programs_among(db, shops, terms, by, in_index_order=True)
    query = f"""SELECT * FROM programs WHERE size
                ORDER BY {Ranking(by)} DESC, size DESC, id LIMIT ? OFFSET ?"""
    return map(_program, sql.execute(db, query, (limit, offset)))


def programs_among(
    db: Database,
    shops: str,
    terms: Mapping[str, object],
    by: Ranking = Ranking.SIZE,
    *,
    in_index_order: bool = False,
) -> Iterator[Program]:
    """The programs of the shops that `filter_sql` describes. The figures count only those."""
    rows = sql.execute(
        db,
        f"""WITH counted (program_id, size, live, doorways, evidence_groups, growth, exposure) AS (
                SELECT program_id, {_COUNTS}, total({_HITS}) FILTER (WHERE role = 'shop')
                {shops} GROUP BY {"" if in_index_order else "+"}program_id
            ) SELECT id, name, notes, status, created_at, brands, successor_id, counted.*
            FROM counted CROSS JOIN programs ON id = program_id
            ORDER BY counted.{Ranking(by)} DESC, counted.size DESC, id""",
        {**terms, **_periods()},
    ).fetchall()
    return map(_program, rows)


def ended_cases(db: Database, brand: str = "") -> list[Program]:
    """The programs with a name, notes or a status that have merged or dissolved."""
    rows = sql.execute(
        db,
        f"SELECT * FROM programs WHERE NOT size AND {_IS_CASE} AND {_HAS_BRAND} ORDER BY id",
        {"brand": known_brand(db, brand)},
    )
    return [_program(row) for row in rows]


def predecessors(db: Database, program: Program) -> list[Program]:
    """The programs that were merged into this one, with the names and notes that they had.

    One that only a decision made, and its undo ended, is left out unless it became a case.
    """
    rows = sql.execute(
        db,
        f"""WITH RECURSIVE merged AS (
                SELECT * FROM programs WHERE successor_id = ?
                UNION SELECT p.* FROM programs p JOIN merged ON p.successor_id = merged.id
            ) SELECT * FROM merged programs WHERE {_IS_CASE} OR EXISTS (
                SELECT * FROM changes
                WHERE program_id = programs.id OR other_program_id = programs.id
            ) ORDER BY id""",
        (program.id,),
    )
    return [_program(row) for row in rows]


def recount(db: Database, only: Iterable[int | None] | None = None) -> None:
    """Give doorways the program that they lead to, and bring programs' figures up to date.

    With `only`, it counts just those programs and the ones whose members have changed.
    A program that has ended keeps its brands, so that its case stays in the list for each of them.
    """
    led_to = """(
        SELECT landing.program_id FROM shops landing
        WHERE landing.name = shops.redirects_to AND landing.current AND landing.role = 'shop'
            AND shops.current AND shops.verdict IN ('', 'fake')
    )"""
    sql.execute(
        db,
        f"""UPDATE shops SET program_id = {led_to}
            WHERE {NO_SHOP} AND role = 'doorway' AND program_id IS NOT {led_to}""",
    )
    wanted = "size OR doorways" if only is None else "id IN (SELECT value FROM json_each(:only))"
    sql.execute(
        db,
        f"""UPDATE programs SET (size, live, doorways, evidence_groups, growth) = (
               SELECT {_COUNTS}
               FROM shops WHERE program_id = programs.id
           ), exposure = (
               SELECT {_EXPOSURE} FROM shops JOIN hits ON shop_id = shops.id
               WHERE program_id = programs.id AND role = 'shop' AND seen_at >= :month
           ), brands = (
               SELECT iif(
                   EXISTS (SELECT * FROM shops WHERE program_id = programs.id),
                   json_group_array(brand), programs.brands
               ) FROM (
                   SELECT brand FROM shops JOIN shop_brands ON shop_id = shops.id
                   WHERE program_id = programs.id GROUP BY brand ORDER BY count(*) DESC, brand
               )
           ), counted_edition = edition WHERE counted_edition IS NOT edition OR {wanted}""",
        {"only": json.dumps([*(only or ())]), **_periods()},
    )


def _periods() -> dict[str, str]:
    return {"week": growth_began(), "month": days_ago(_EXPOSURE_DAYS)}


def _program(row: sqlite3.Row) -> Program:
    return Program(
        id=row["id"],
        label=program_label(row["id"]),
        name=row["name"],
        notes=row["notes"],
        status=Status(row["status"]),
        created_at=row["created_at"],
        size=int(row["size"]),
        live=int(row["live"]),
        doorways=int(row["doorways"]),
        evidence_groups=row["evidence_groups"],
        growth=int(row["growth"]),
        exposure=row["exposure"],
        brands=tuple(json.loads(row["brands"])),
        merged_into=program_label(row["successor_id"]),
    )


def first_shop(db: Database, program: Program, brand: str = "") -> str:
    """By which a program without a name can be recognised."""
    query = "SELECT min(name) FROM shops WHERE program_id = :program AND role = 'shop'"
    if brand:
        query += f" AND {COUNTS_FOR_BRAND}"
    return sql.value(db, query, {"program": program.id, "brand": brand}) or ""


def program_totals(db: Database) -> dict[str, int]:
    totals = sql.execute(db, "SELECT count(*), total(size), total(live) FROM programs WHERE size")
    return dict(zip(("programs", "shops", "live"), map(int, totals.fetchone()), strict=True))


def members_by_group(db: Database, program: Program) -> dict[int | None, dict[str, int]]:
    """The IDs of its shops by their sorted names, by the number of their evidence group."""
    rows = sql.execute(
        db,
        """SELECT evidence_group, json_group_object(name, id) FROM shops
           WHERE program_id = ? AND role = 'shop' GROUP BY +evidence_group""",
        (program.id,),
    )
    return {group: dict(sorted(json.loads(ids).items())) for group, ids in rows}


def edition_of(db: Database, program: Program) -> str:
    """It changes whenever the program's members, their evidence groups or any links do."""
    members = sql.value(db, "SELECT edition FROM programs WHERE id = ?", (program.id,))
    return f"{members} {sql.recall(db, StateKey.LINKS_EDITION)}"


def growth_began() -> str:
    return days_ago(_GROWTH_DAYS)


def members_by_joining(db: Database, program: Program) -> dict[str, list[int]]:
    """The IDs of its shops by the time when they joined. The latest of both come first."""
    query = """SELECT joined_at, json_group_array(id) FROM shops
               WHERE program_id = ? AND role = 'shop' AND joined_at NOT NULL
               GROUP BY joined_at ORDER BY joined_at DESC"""
    rows = sql.execute(db, query, (program.id,))
    return {at: sorted(json.loads(ids), reverse=True) for at, ids in rows}


def sample_of_members(db: Database, program: Program, size: int) -> list[str]:
    """Always the same."""
    return sql.column(
        db,
        f"""SELECT name FROM shops WHERE program_id = ? AND role = 'shop'
            ORDER BY {SCATTERED} LIMIT ?""",
        (program.id, size),
    )
