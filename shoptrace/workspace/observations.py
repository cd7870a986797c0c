"""What visits showed of each host, and the status that is worked out from them."""

import json
from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

from shoptrace.features.stored_signals import signals_from_json
from shoptrace.records import Placement, Signals, State
from shoptrace.workspace import sql
from shoptrace.workspace.database import Database, StateKey
from shoptrace.workspace.nights import NightOutcome
from shoptrace.workspace.shops import Origin, Role, Verdict

GONE = (State.DOWN, State.EMPTY, State.PARKED)
_WHOLE = "SELECT * FROM all_observations WHERE shop_id = ?1"
_ABRIDGED = """
    SELECT observations.* FROM abridgements one, json_each(kept)
        CROSS JOIN observations ON observations.shop_id = ?1 AND recency = value
    WHERE one.shop_id = ?1
    UNION ALL SELECT * FROM observations
    WHERE shop_id = ?1 AND recency > (SELECT up_to FROM abridgements WHERE shop_id = ?1)
"""


class ShopFacts(NamedTuple):
    """What is known of a shop apart from its visits."""

    name: str
    registered_at: str | None
    origin: Origin
    verdict: Verdict


class HostVisit(NamedTuple):
    """One visit, as it bears on one of the hosts through which it led."""

    state: State
    end_state: State  # of the landing: the site at which the visit ended
    outcome: NightOutcome
    placement: Placement
    at: str | None
    url: str
    night_id: int
    capture_id: int
    hops: int  # hosts from here to the landing
    cloaked: bool  # other visitors are not sent on
    title: str
    end_reason: str
    landing_id: int
    landing: str
    landing_was_live: bool
    captured_at: str | None  # before `at`, if the site was found unchanged
    recency: str  # sorts from old to new, and tells it from the host's other visits

    @property
    def night(self) -> tuple[int, str]:
        """By which failures are counted. One import may hold the visits of many days."""
        return self.night_id, (self.at or "")[:10]


class NightResult(NamedTuple):
    """How a night's visit ended for one host."""

    end_state: State
    shop_id: int
    hops: int
    expected: bool  # it was live of late, and has not been reported as down
    landing: str
    end_reason: str
    fate: str  # a `Fate`, if it was reported


class JudgedShop(NamedTuple):
    signals: Signals
    name: str
    registered_at: str | None
    last_live: str | None
    is_fake: bool


@dataclass(frozen=True)
class ShopStatus:
    """The columns of `shops` that follow from its visits."""

    role: Role
    state: State
    reason: str
    redirects_to: str
    moved: int
    failures: int  # nights in a row, as far as any rule counts them
    title: str
    platform: str
    fake_score: float | None
    score_without_sale: float | None
    fake_reasons: tuple[str, ...]
    suspect: bool
    looked_fake: bool  # at some visit
    first_seen: str | None
    last_seen: str | None
    last_live: str | None
    capture_id: int | None
    registrar: str
    planted_url: str
    other_planted_urls: tuple[str, ...]


def shop_facts(db: Database, shop_id: int) -> ShopFacts:
    query = "SELECT name, registered_at, origin, verdict FROM shops WHERE id = ?"
    name, registered_at, origin, verdict = sql.execute(db, query, (shop_id,)).fetchone()
    return ShopFacts(name, registered_at, Origin(origin), Verdict(verdict))


def visits_to(db: Database, shop_id: int) -> list[HostVisit]:
    """Newest first. Of a history that has been abridged, only those that stand for all."""
    is_abridged = sql.value(db, "SELECT TRUE FROM abridgements WHERE shop_id = ?", (shop_id,))
    rows = sql.execute(
        db,
        f"""SELECT iif(hops, 'redirect', c.state), c.state, outcome,
               iif(hops, '', placement), at, o.url, o.night_id,
               o.capture_id, hops, cloaked, iif(hops, '', c.title), c.reason,
               landing.id, landing.name, landing.capture_id IS NOT NULL, captured_at, o.recency
           FROM ({_ABRIDGED if is_abridged else _WHOLE}) o
               CROSS JOIN captures c ON c.id = o.capture_id
               JOIN shops landing ON landing.id = c.shop_id JOIN nights ON nights.id = o.night_id
           ORDER BY o.recency DESC""",
        (shop_id,),
    )
    return [
        HostVisit(State(a), State(b), NightOutcome(c), Placement(d), *rest)
        for a, b, c, d, *rest in rows
    ]


def night_results(db: Database, night_id: int, live_since: str = "") -> list[NightResult]:
    rows = sql.execute(
        db,
        """SELECT c.state, s.id, hops,
               s.capture_id NOT NULL AND s.reported != 'down' AND coalesce(s.last_live > ?, TRUE),
               landing.name, c.reason,
               coalesce((SELECT fate FROM takedowns WHERE shop_id = s.id), '')
           FROM observations o JOIN captures c ON c.id = o.capture_id
               JOIN shops s ON s.id = o.shop_id JOIN shops landing ON landing.id = c.shop_id
           WHERE o.night_id = ?""",
        (live_since, night_id),
    )
    return [NightResult(State(state), *rest) for state, *rest in rows]


def signals_and_platform(db: Database, capture_id: int) -> tuple[Signals, str]:
    query = "SELECT signals, platform FROM captures JOIN features USING (content) WHERE id = ?"
    signals, platform = sql.execute(db, query, (capture_id,)).fetchone()
    return signals_from_json(json.loads(signals)), platform


def judged_shops(db: Database) -> list[JudgedShop]:
    """Those that an analyst found fake or legitimate, and that have been seen live."""
    rows = sql.execute(
        db,
        """SELECT signals, name, registered_at, last_live, verdict = 'fake' FROM shops
           JOIN captures ON captures.id = capture_id JOIN features USING (content)
           WHERE verdict IN ('fake', 'legitimate') ORDER BY name""",
    )
    return [JudgedShop(signals_from_json(json.loads(signals)), *rest) for signals, *rest in rows]


def possibly_copied_sites(db: Database) -> list[Signals]:
    """The cleared sites that are in question, or that a `different` has taken off a link."""
    stored = sql.column(
        db,
        """SELECT signals FROM shops
           JOIN captures ON captures.id = capture_id JOIN features USING (content)
           WHERE current AND verdict = '' AND (
               name IN (SELECT shop FROM questions WHERE concern != 'bridge')
               OR name IN (SELECT shop FROM cuts) AND NOT suspect
           )""",
    )
    return [signals_from_json(json.loads(signals)) for signals in stored]


def unlisted_brands_of_hits(db: Database, shop_id: int) -> list[str]:
    query = """SELECT DISTINCT brand FROM hits WHERE shop_id = ? AND brand != ''
               AND NOT EXISTS (SELECT * FROM brands WHERE name = brand)"""
    return sql.column(db, query, (shop_id,))


def save_status(db: Database, shop_id: int, status: ShopStatus, brands: Iterable[str]) -> None:
    """`brands` replace those that the shop had."""
    lists = {name: json.dumps(one) for name, one in vars(status).items() if isinstance(one, tuple)}
    # Only what differs is written, since each column has its indexes and triggers.
    stored = sql.execute(db, "SELECT * FROM shops WHERE id = ?", (shop_id,)).fetchall()[0]
    if changed := {k: new for k, new in (vars(status) | lists).items() if new != stored[k]}:
        sql.update(db, "shops", shop_id, **changed)
    had = sql.column(db, "SELECT brand FROM shop_brands WHERE shop_id = ?", (shop_id,))
    if {*had} != {*(brands := list(brands))}:
        sql.execute(db, "DELETE FROM shop_brands WHERE shop_id = ?", (shop_id,))
        rows = [(shop_id, brand) for brand in brands]
        sql.execute_many(db, "INSERT OR IGNORE INTO shop_brands VALUES (?, ?)", rows)


def shops_under_other_rules(db: Database, digest: str) -> list[int] | None:
    """None if all statuses follow the rules with this digest; else every shop, former ones too."""
    return (
        None if sql.recall(db, StateKey.RULES) == digest else sql.column(db, "SELECT id FROM shops")
    )


def save_rules(db: Database, digest: str) -> None:
    sql.remember(db, StateKey.RULES, digest)
