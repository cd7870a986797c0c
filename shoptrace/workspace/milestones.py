"""When each suspect was found, confirmed, reported and removed."""

from typing import NamedTuple

from shoptrace.workspace import sql
from shoptrace.workspace.brands import COUNTS_FOR_BRAND, brand_names
from shoptrace.workspace.database import Database
from shoptrace.workspace.shops import IS_SUSPECT


class Milestones(NamedTuple):
    """Of shops that have all of them in common. Times are UTC text, or empty for never."""

    shops: int
    found: str  # a day of the period
    confirmed: str  # a day
    reported: str
    removed: str
    back: str
    removed_as: str  # a `Fate`, or empty if only the log says that it was removed
    fate: str
    registrar: str
    brands: list[str]


def milestones_between(db: Database, start: str, end: str, brand: str = "") -> list[Milestones]:
    """Of the shops with one from the day `start` to before `end`, even if a domain has a new owner.

    A shop whose captures have no dates was found when it was imported.
    """
    rows = sql.execute(
        db,
        f"""WITH shops_met AS (
                SELECT registrar, counted_brands, coalesce(first_seen, (
                        SELECT min(started_at) FROM observations JOIN nights ON nights.id = night_id
                        WHERE shop_id = shops.id
                    ), '') AS found,
                    iif(verdict = 'fake', coalesce((
                        SELECT min(at) FROM decisions INDEXED BY decisions_by_shop
                        WHERE shop_id = shops.id AND kind = 'fake' AND undone_at ISNULL
                    ), ''), '') AS confirmed,
                    reported_at, removed_at, back_at, removed_as, fate
                FROM shops INDEXED BY shops_with_milestones
                    LEFT JOIN takedowns ON takedown != '' AND takedowns.shop_id = shops.id
                WHERE (verdict = 'fake' OR takedown != '' OR first_seen ISNULL
                        OR resembles != '' AND NOT suspect)
                    AND role = 'shop' AND verdict IN ('', 'fake')
                    AND ({IS_SUSPECT} OR verdict = 'fake' OR takedown != '')
                    AND (:brand = '' OR {COUNTS_FOR_BRAND})
                LIMIT -1
            )
            SELECT count(*), iif(found >= :start AND found < :end, substr(found, 1, 10), ''),
                substr(confirmed, 1, 10), coalesce(reported_at, ''), coalesce(removed_at, ''),
                coalesce(back_at, ''), coalesce(removed_as, ''), coalesce(fate, ''), registrar,
                counted_brands
            FROM shops_met
            WHERE found >= :start AND found < :end OR confirmed >= :start AND confirmed < :end
                OR reported_at >= :start AND reported_at < :end
                OR removed_at >= :start AND removed_at < :end
                OR back_at >= :start AND back_at < :end
            GROUP BY 2, 3, 4, 5, 6, 7, 8, 9, 10
            UNION ALL
            SELECT count(*), substr(first_seen, 1, 10), '', '', '', '', '', '', registrar,
                counted_brands
            FROM shops INDEXED BY shops_only_found
            WHERE role = 'shop' AND suspect AND verdict = '' AND takedown = ''
                AND substr(first_seen, 1, 10) >= :start AND substr(first_seen, 1, 10) < :end
                AND (:brand = '' OR {COUNTS_FOR_BRAND})
            GROUP BY 2, 9, 10""",
        {"start": start, "end": end, "brand": brand},
    )
    names = {name.encode().lower().decode(): name for name in brand_names(db)}
    return [
        Milestones._make((*row, [names[one] for one in brands.split("\x1f")[1:-1]]))
        for *row, brands in rows
    ]
