"""Which programs a night pivots on, and what each query has brought."""

from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime, timedelta

from shoptrace.basics.clock import now, stamp
from shoptrace.records import LOOKUP_SOURCES, PivotQuery
from shoptrace.workspace import sql
from shoptrace.workspace.database import Database
from shoptrace.workspace.programs import Program, Status, list_programs
from shoptrace.workspace.shops import ShopFilter, filter_sql

_MOST_DOUBLINGS = 6  # of a rest, so 64 days


@dataclass(frozen=True, slots=True)
class QueryYield:
    runs: int = 0
    found: int = 0  # new sites that a sweep kept
    last_run: str = ""
    rests_until: str = ""  # the day from which nights make it again, if that is still to come

    @property
    def promise(self) -> float:
        """The sites that the next run may bring. An untried query counts as bringing one."""
        return (self.found + 1) / (self.runs + 1)


def open_cases(db: Database) -> list[Program]:
    """The largest first."""
    return [one for one in list_programs(db) if one.status not in (Status.NONE, Status.CLOSED)]


def count_values(db: Database, names: Collection[str]) -> list[tuple[str, str, int, bool]]:
    """The values that these shops have now: kind, value, holders, and whether any page shows it."""
    source, terms = filter_sql(ShopFilter(names=names))
    rows = sql.execute(
        db,
        f"""SELECT kind, value, count(DISTINCT shop_id), max(source NOT IN {LOOKUP_SOURCES})
            FROM own_identifiers WHERE current AND shop_id IN (SELECT id {source})
            GROUP BY kind, value ORDER BY 3 DESC, kind, value""",
        terms,
    )
    return [(kind, value, holders, bool(shown)) for kind, value, holders, shown in rows]


def yield_of(db: Database, query: PivotQuery) -> QueryYield:
    """A query rests for 2 days after a run that found nothing, then for 4, 8 and so on."""
    row = sql.row(
        db,
        """SELECT runs, found, barren_runs, last_run FROM pivot_yields
           WHERE service = ? AND query = ?""",
        (query.service, query.text),
    )
    if not row:
        return QueryYield()
    runs, found, barren_runs, last_run = row
    rest = timedelta(days=barren_runs and 2 ** min(barren_runs, _MOST_DOUBLINGS))
    due = (datetime.fromisoformat(last_run) + rest).date()
    return QueryYield(runs, found, last_run, due.isoformat() if due > now().date() else "")


def record_run(db: Database, query: PivotQuery, found: int) -> None:
    """Barren runs on one day count as one, so that trying again does not put a query to sleep."""
    sql.execute(
        db,
        """INSERT INTO pivot_yields VALUES (:service, :query, 1, :found, :found = 0, :now)
           ON CONFLICT DO UPDATE SET runs = runs + 1, found = found + :found, last_run = :now,
               barren_runs = iif(
                   :found, 0, max(1, barren_runs + (date(last_run) < date(:now)))
               )""",
        {"service": query.service, "query": query.text, "found": found, "now": stamp(now())},
    )
