"""Loads what linking and grouping work on."""

import json
import sqlite3
from collections import defaultdict
from collections.abc import Iterable, Mapping
from datetime import datetime
from functools import cache
from itertools import starmap

from shoptrace.basics.reference_lists import ReferenceLists
from shoptrace.constraints.mining.evidence import Rulings, SharedValues, Site
from shoptrace.constraints.mining.site_facts import (
    OLD_DOMAIN,
    SiteFacts,
    SitesByFacts,
    names_where,
    rulings_from,
)
from shoptrace.constraints.mining.tenancy import may_be_customer
from shoptrace.features.identifiers.kinds import KINDS
from shoptrace.records import BackgroundShop, Features, Identifier, Shop
from shoptrace.workspace import sql
from shoptrace.workspace.database import Database
from shoptrace.workspace.decisions import DecisionKind, ignored_values, in_force
from shoptrace.workspace.feature_cache import load_features
from shoptrace.workspace.past_values import load_past_values
from shoptrace.workspace.shops import Origin

_IS_SITE = "shops.current AND shops.capture_id IS NOT NULL AND role != 'doorway'"
_IS_INNOCENT = "(role = 'official' OR verdict = 'legitimate')"
_FACTS = {
    "is_site": _IS_SITE,
    "is_innocent": _IS_INNOCENT,
    "is_removed": "verdict = 'remove'",
    "is_confirmed": "verdict = 'fake'",
    "is_suspect": "suspect",
    "is_listed": f"origin = {Origin.LIST:d}",
    "is_swept": f"origin = {Origin.SWEEP:d}",
    "once_looked_fake": "looked_fake",
    "scores_fake": "fake_score >= :score",
    "scores_honest": "fake_score < :score",
    "has_age": "last_live NOT NULL AND registered_at NOT NULL",
    "is_old": f"julianday(last_live) - julianday(registered_at) > {OLD_DOMAIN}",
}
# One number is fetched far sooner than a column for each fact.
_FACT_BITS = " + ".join(
    f"iif({_FACTS[name]}, {1 << bit}, 0)" for bit, name in enumerate(SiteFacts._fields)
)


def load_site_facts(db: Database, fake_from_score: float) -> SitesByFacts:
    """Of every host."""
    names = defaultdict(list)
    query = f"SELECT name, {_FACT_BITS} FROM shops NOT INDEXED WHERE current"
    for name, bits in sql.tuples(db, query, {"score": fake_from_score}):
        names[bits].append(name)
    return {_facts(bits): names[bits] for bits in names}


def load_sites(
    db: Database, facts: SitesByFacts, lists: ReferenceLists
) -> tuple[list[Site], SharedValues]:
    """Every shop and official site that has been seen live, as `find_links` takes them.

    Most come without their values, of which only those that may link are then read.
    """
    query = "SELECT shop_id FROM identifiers WHERE source = 'registration' OR kind = 'provider'"
    telling, past = set(sql.column(db, query)), load_past_values(db)
    rows = sql.tuples(
        db,
        f"""SELECT id, name, last_live, platform, planted_url != '',
                iif(moved, (SELECT name FROM shops home WHERE id = shops.moved AND current), NULL)
            FROM shops NOT INDEXED WHERE {_IS_SITE}""",
    )
    unaccused, identifier = names_where(facts, lambda one: not one.is_accused), cache(Identifier)
    own = "SELECT kind, value, source FROM own_identifiers WHERE shop_id = ? AND current"
    sites, without_values = [], {}
    for shop_id, name, seen, platform, planted, moved_to in rows:
        values: tuple[Identifier, ...] = ()
        if planted or shop_id in telling or may_be_customer(name, platform, lists):
            values = tuple(starmap(identifier, sql.tuples(db, own, (shop_id,))))
        else:
            without_values[str(shop_id)] = name
        at = seen and datetime.fromisoformat(seen)
        site = Site(
            name, values, at, platform, name not in unaccused, moved_to or "", bool(planted)
        )
        if shop_id in past:
            earlier = (site._replace(redirects_to="", **one._asdict()) for one in past[shop_id])
            site = site._replace(earlier=tuple(earlier))
        sites.append(site)
    return sites, _shared_values(db, without_values)


def _shared_values(db: Database, name_by_id: Mapping[str, str]) -> SharedValues:
    rows = sql.tuples(
        db,
        """SELECT kind, value, group_concat(shop_id) FILTER (WHERE current)
           FROM identifiers GROUP BY value, kind
           HAVING min(shop_id) < max(shop_id) OR kind IN (SELECT value FROM json_each(?))""",
        (json.dumps([name for name, kind in KINDS.items() if kind.names_shop]),),
    )
    for kind, value, ids in rows:
        if ids:
            yield kind, value, filter(None, map(name_by_id.get, ids.split(",")))


def load_rulings(db: Database, facts: SitesByFacts) -> Rulings:
    same, different = (
        [(one.shops[0], one.shops[1]) for one in reversed(in_force(db, kind))]
        for kind in (DecisionKind.SAME, DecisionKind.DIFFERENT)
    )
    return rulings_from(facts, same, different, ignored_values(db))


def inputs_of_decided_shops(db: Database, fake_from_score: float) -> list[tuple[object, ...]]:
    """All that linking and grouping know of the shops with a decision, to compare two moments."""
    rows = sql.tuples(
        db,
        f"""SELECT {_FACT_BITS}, id, role, suspect, moved, replace(verdict, 'fake', '')
            FROM shops WHERE id IN (SELECT shop_id FROM decisions) ORDER BY id""",
        {"score": fake_from_score},
    )
    return [(_facts(bits).is_accused, _facts(bits).looks_honest, *rest) for bits, *rest in rows]


@cache
def _facts(bits: int) -> SiteFacts:
    return SiteFacts(*(bool(bits >> bit & 1) for bit in range(len(_FACTS))))


def load_shops(db: Database, names: Iterable[str]) -> list[Shop]:
    """The views of shops that have been seen live, sorted by name."""
    return [Shop(name, tokens) for name, tokens in _of_last_live(db, "tokens", names)]


def list_shops(db: Database, names: Iterable[str]) -> Iterable[tuple[str, int, bytes, bytes]]:
    """For each of `load_shops`: its name, its features' row and version, and its last token."""
    version = "CAST(features.version || ' ' || features.content AS BLOB)"
    columns = f"features.rowid, {version}, substr(tokens, -8)"
    return _of_last_live(db, columns, names, "INDEXED BY features_in_brief")


def load_legitimate(db: Database) -> list[Shop]:
    """All that the last clustering added to the table of legitimate sites."""
    return [*load_cleared(db), *load_background(db)]


def load_background(db: Database) -> list[BackgroundShop]:
    query = "SELECT name, looks_honest FROM background CROSS JOIN shops ON id = shop_id"
    honest = {name: bool(looks_honest) for name, looks_honest in sql.execute(db, query)}
    return [BackgroundShop(s.name, s.tokens, honest[s.name]) for s in load_shops(db, honest)]


def load_cleared(db: Database) -> list[Shop]:
    return load_shops(
        db, sql.column(db, f"SELECT name FROM shops WHERE {_IS_SITE} AND {_IS_INNOCENT}")
    )


def load_all_features(db: Database, names: Iterable[str]) -> list[Features]:
    """Everything extracted from the shops' last live captures, in the order of their names."""
    found = (load_features(db, content) for _, content in _of_last_live(db, "content", names))
    return [features for features in found if features]


def _of_last_live(
    db: Database, columns: str, names: Iterable[str], index: str = ""
) -> sqlite3.Cursor:
    return sql.execute(
        db,
        f"""SELECT name, {columns} FROM json_each(?) wanted
            CROSS JOIN shops ON name = wanted.value AND current
            JOIN captures ON captures.id = capture_id JOIN features {index} USING (content)""",
        (json.dumps(sorted(names)),),
    )
