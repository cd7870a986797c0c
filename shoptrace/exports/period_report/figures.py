"""What was found, confirmed, reported and removed in a period."""

from bisect import bisect
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from statistics import median

from shoptrace.analyst.periods import Period
from shoptrace.basics.clock import now, stamp
from shoptrace.exports.notices.recipients import firm_key
from shoptrace.workspace.brands import known_brand
from shoptrace.workspace.database import Database
from shoptrace.workspace.milestones import Milestones, milestones_between
from shoptrace.workspace.takedowns import STILL_LIVE, Fate

STEPS = ("found", "confirmed", "reported", "removed")
_DURATIONS = {
    1: "under 1 day",
    3: "1 to 3 days",
    7: "3 to 7 days",
    14: "1 to 2 weeks",
    28: "2 to 4 weeks",
}
_LONGER = "4 weeks or more"


@dataclass(frozen=True, slots=True)
class Tally:
    """How many shops took each step in the period, whenever they took the earlier ones."""

    name: str
    found: int
    confirmed: int
    reported: int
    removed: int
    back: int
    still_live: int  # today, of those reported in the period
    median_days: float | None  # from the first report, of those removed in the period


@dataclass(frozen=True, slots=True)
class PeriodReport:
    first: str
    last: str
    brand: str
    made_at: str
    total: Tally
    unit: str  # of the timeline: day, week, month or year
    timeline: dict[str, dict[str, int]]  # for each step, the shops in each part of the period
    times_to_removal: dict[str, int]
    removals: dict[str, int]  # by how they came about
    brands: tuple[Tally, ...]  # a shop counts for each of its brands
    registrars: tuple[Tally, ...]


def period_figures(db: Database, period: Period, brand: str = "") -> PeriodReport:
    brand = known_brand(db, brand)
    unit, parts = period.divided()
    part_of = {str(day): name for name, part in parts.items() for day in part.days()}
    shops = milestones_between(db, str(period.first), str(period.last + timedelta(1)), brand)
    timeline = {}
    for step in STEPS:
        counts = Counter[str | None]()
        for one in shops:
            counts[part_of.get(getattr(one, step)[:10])] += one.shops
        timeline[step] = {name: counts[name] for name in parts}
    removed = [shop for shop in shops if shop.removed[:10] in part_of]
    durations = Counter(bisect([*_DURATIONS], days) for days in _days_to_removal(removed))
    causes = Counter(one.removed_as for one in removed for _ in range(one.shops))
    by_brand, by_registrar = defaultdict(list), defaultdict(list)
    firms = {name: firm_key(name) for name in {shop.registrar for shop in shops}}
    for shop in shops:
        by_registrar[firms[shop.registrar]].append(shop)
        for name in [brand] if brand else shop.brands or ["No watched brand"]:
            by_brand[name].append(shop)
    registrars = {
        max(shop.registrar for shop in group) or "Unknown": group for group in by_registrar.values()
    }
    return PeriodReport(
        first=str(period.first),
        last=str(period.last),
        brand=brand,
        made_at=stamp(now()),
        total=_tally("All", shops, part_of),
        unit=unit,
        timeline=timeline,
        times_to_removal={s: durations[n] for n, s in enumerate([*_DURATIONS.values(), _LONGER])},
        removals={
            **{fate.words: causes[fate] for fate in Fate if fate.is_down},
            "only logged as taken down": causes[""],
        },
        brands=_tallies(by_brand, part_of),
        registrars=_tallies(registrars, part_of),
    )


def _tallies(groups: Mapping[str, list[Milestones]], days: Mapping[str, str]) -> tuple[Tally, ...]:
    tallies = (_tally(name, shops, days) for name, shops in groups.items())
    return tuple(sorted(tallies, key=lambda one: (-one.reported, -one.found, one.name)))


def _tally(name: str, shops: Sequence[Milestones], days: Mapping[str, str]) -> Tally:
    reported = [shop for shop in shops if shop.reported[:10] in days]
    removed = [shop for shop in shops if shop.removed[:10] in days]
    durations = _days_to_removal(removed)
    return Tally(
        name,
        found=sum(one.shops for one in shops if one.found in days),
        confirmed=sum(one.shops for one in shops if one.confirmed in days),
        reported=sum(one.shops for one in reported),
        removed=sum(one.shops for one in removed),
        back=sum(one.shops for one in shops if one.back[:10] in days),
        still_live=sum(one.shops for one in reported if _is_still_live(one)),
        median_days=round(median(durations), 1) if durations else None,
    )


def _is_still_live(shop: Milestones) -> bool:
    """One that is logged as taken down counts as removed, until a night sees it up."""
    return shop.fate in STILL_LIVE and bool(shop.back or not shop.removed)


def _days_to_removal(removed: Sequence[Milestones]) -> list[float]:
    """Of those with a report before it. A late entry is dated by the start of its day."""
    return [
        max(
            0.0,
            (datetime.fromisoformat(s.removed) - datetime.fromisoformat(s.reported)) / timedelta(1),
        )
        for s in removed
        if s.reported and s.reported[:10] <= s.removed[:10]
        for _ in range(s.shops)
    ]
