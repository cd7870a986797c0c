"""What is most worth an analyst's look: shops without a verdict, and doubtful pairs."""

from enum import StrEnum

from shoptrace.records import Doubt
from shoptrace.workspace import sql
from shoptrace.workspace.database import Database
from shoptrace.workspace.decisions import PAIR_KINDS, DecisionKind, in_force
from shoptrace.workspace.membership import program_ids_of
from shoptrace.workspace.programs import Program
from shoptrace.workspace.shops import (
    Role,
    ShopFilter,
    StoredShop,
    Verdict,
    count_shops,
    filter_sql,
    select_shops,
)


class Queue(StrEnum):
    UNSURE = "unsure"  # the scores nearest to the threshold
    SUSPECTS = "suspects"
    LEFT_OUT = "left-out"  # search hits that triage cleared


_IS_SUSPECT = {Queue.UNSURE: None, Queue.SUSPECTS: True, Queue.LEFT_OUT: False}


def waiting_shops(
    db: Database, queue: Queue, threshold: float, program: Program | None, skip: int, limit: int
) -> list[StoredShop]:
    source, terms = filter_sql(_waiting(queue, program), of_lists=not program)
    order = "abs(fake_score - :threshold)" if queue is Queue.UNSURE else "fake_score DESC"
    if not program and queue is Queue.UNSURE:  # the index gives the nearest on either side
        side = "SELECT * FROM (SELECT id, fake_score {} AND fake_score {}, id LIMIT :skip + :limit)"
        above = side.format(source, ">= :threshold ORDER BY fake_score")
        below = side.format(source, "< :threshold ORDER BY fake_score DESC")
        source = f"FROM ({above} UNION ALL {below})"
    ids = sql.column(
        db,
        f"SELECT id {source} ORDER BY {order}, id LIMIT :limit OFFSET :skip",
        terms | {"threshold": threshold, "skip": skip, "limit": limit},
    )
    return sorted(select_shops(db, ShopFilter(ids=ids)), key=lambda shop: ids.index(shop.id))


def count_waiting(db: Database, program: Program | None = None) -> dict[Queue, int]:
    counts = {one: count_shops(db, _waiting(one, program)) for one in list(Queue)[1:]}
    return {Queue.UNSURE: sum(counts.values()), **counts}


def _waiting(queue: Queue, program: Program | None) -> ShopFilter:
    return ShopFilter(
        program=program.id if program else None,
        role=Role.SHOP,
        verdict=Verdict.NONE,
        scored=True,
        suspect=_IS_SUSPECT[queue],
    )


def open_doubts(db: Database) -> list[Doubt]:
    """The pairs whose answer would move the most shops, less those that no longer ask anything.

    For two that are apart, `moves` is how many shops `same` would move as the programs stand now.
    """
    decided = in_force(db, *PAIR_KINDS)
    answered = {frozenset(one.shops) for one in decided}
    apart = [one.shops for one in decided if one.kind is DecisionKind.DIFFERENT]
    program_of = program_ids_of(db, {shop for pair in apart for shop in pair})
    settled = {frozenset(program_of.get(shop, shop) for shop in pair) for pair in apart}
    rows = sql.execute(
        db,
        """SELECT first, second, similarity, CASE
                   WHEN together THEN moves
                   WHEN p.size AND q.size THEN min(p.size, q.size)
                   ELSE (p.id IS NULL) + (q.id IS NULL) END AS moving,
               together, coalesce(p.id, first), coalesce(q.id, second)
           FROM doubts
           CROSS JOIN shops a ON a.name = first AND a.current
           CROSS JOIN shops b ON b.name = second AND b.current
           LEFT JOIN programs p ON p.id = a.program_id LEFT JOIN programs q ON q.id = b.program_id
           WHERE together = coalesce(a.program_id = b.program_id, FALSE)
               AND NOT coalesce(a.evidence_group = b.evidence_group, FALSE)
               AND a.role = 'shop' AND a.verdict IN ('', 'fake')
               AND b.role = 'shop' AND b.verdict IN ('', 'fake')
           ORDER BY moving DESC, similarity DESC, first, second""",
    )
    return [
        Doubt(a, b, similarity, moves, bool(together))
        for a, b, similarity, moves, together, *sides in rows
        if frozenset((a, b)) not in answered and frozenset(sides) not in settled
    ]
