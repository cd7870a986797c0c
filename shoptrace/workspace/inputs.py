"""Loads what linking and grouping work on."""

import json
import sqlite3
from collections import defaultdict
from collections.abc import Iterable
from datetime import datetime
from functools import cache

from shoptrace.constraints.mining.evidence import Rulings, Site
from shoptrace.features.identifiers.kinds import spellings
from shoptrace.records import BackgroundShop, Features, Identifier, Shop
from shoptrace.workspace import sql
from shoptrace.workspace.database import Database
from shoptrace.workspace.decisions import DecisionKind, in_force
from shoptrace.workspace.feature_cache import load_features
from shoptrace.workspace.past_values import load_past_values
from shoptrace.workspace.shops import Origin

_IS_SITE = "shops.current AND shops.capture_id IS NOT NULL AND role != 'doorway'"
_IS_INNOCENT = "(role = 'official' OR verdict = 'legitimate')"
# Listed, confirmed or scored as a fake, and not only landed on. Its parameter is the least score.
_IS_ACCUSED = f"(origin = {Origin.LIST:d} OR verdict = 'fake' OR fake_score >= ?)"
_IS_OLD = "julianday(last_live) - julianday(registered_at) > 365"
_LOOKS_HONEST = "(verdict != 'fake' AND fake_score < ?)"
# A sweep also keeps the established shop from which a program copied its values.
_IS_CLEARED = f"""(NOT suspect
    OR (origin = {Origin.SWEEP:d} AND {_LOOKS_HONEST} AND {_IS_OLD}) IS TRUE)"""


def load_sites(db: Database, fake_from_score: float) -> list[Site]:
    """Every shop and official site that has been seen live."""
    identifier = cache(Identifier)
    identifiers = defaultdict(list)
    for shop_id, *parts in sql.execute(
        db, "SELECT shop_id, kind, value, source FROM own_identifiers WHERE current"
    ):
        identifiers[shop_id].append(identifier(*parts))
    # A site that nobody listed may be an innocent one, to which a dead shop now sends visitors.
    rows = sql.execute(
        db,
        f"""SELECT id, name, last_live, platform, planted_url != '',
                coalesce((SELECT name FROM shops home WHERE id = shops.moved AND current), ''),
                suspect AND {_IS_ACCUSED}
            FROM shops WHERE {_IS_SITE} ORDER BY name""",
        (fake_from_score,),
    )
    past = load_past_values(db)
    return [
        Site(
            name,
            tuple(identifiers[shop_id]),
            seen=seen and datetime.fromisoformat(seen),
            platform=platform,
            suspect=bool(suspect),
            redirects_to=moved_to,
            planted=bool(planted),
            earlier=tuple(
                Site(
                    name,
                    one.identifiers,
                    one.seen,
                    one.platform,
                    bool(suspect),
                    planted=bool(planted),
                )
                for one in past.get(shop_id, ())
            ),
        )
        for shop_id, name, seen, platform, planted, moved_to, suspect in rows
    ]


def load_rulings(db: Database, fake_from_score: float) -> Rulings:
    def names(condition: str, *terms: float) -> frozenset[str]:
        return frozenset(sql.column(db, f"SELECT name FROM shops WHERE {condition}", terms))

    decisions = in_force(db)[::-1]
    eligible = names(f"{_IS_SITE} AND NOT {_IS_INNOCENT} AND verdict != 'remove'")
    pairs = {
        kind: tuple(
            (one.shops[0], one.shops[1])
            for one in decisions
            if one.kind is kind and eligible.issuperset(one.shops)
        )
        for kind in (DecisionKind.SAME, DecisionKind.DIFFERENT)
    }
    ignored = (one.value for one in decisions if one.kind is DecisionKind.IGNORE)
    innocents = names(f"{_IS_SITE} AND {_IS_INNOCENT}")
    return Rulings(
        suspects=names(f"current AND NOT {_IS_CLEARED}", fake_from_score).union(
            *pairs[DecisionKind.SAME]
        ),
        innocents=innocents,
        removed=names("current") - eligible - innocents,
        ignored_values=frozenset().union(*map(spellings, ignored)),
        same=pairs[DecisionKind.SAME],
        different=pairs[DecisionKind.DIFFERENT],
        honest_looking=names(
            f"current AND suspect AND {_LOOKS_HONEST}", fake_from_score
        ).difference(*pairs[DecisionKind.SAME]),
        long_registered=names(f"current AND {_IS_CLEARED} AND {_IS_OLD}", fake_from_score),
        former_suspects=names("current AND NOT suspect AND looked_fake"),
        newly_registered=names(f"current AND NOT suspect AND NOT ({_IS_OLD})"),
    )


def inputs_of_decided_shops(db: Database, fake_from_score: float) -> list[tuple[object, ...]]:
    """All that linking and grouping know of the shops with a decision, to compare two moments."""
    rows = sql.execute(
        db,
        f"""SELECT id, role, suspect, moved, replace(verdict, 'fake', ''), {_IS_ACCUSED},
                {_LOOKS_HONEST}
            FROM shops WHERE id IN (SELECT shop_id FROM decisions) ORDER BY id""",
        (fake_from_score, fake_from_score),
    )
    return list(map(tuple, rows))


def load_shops(db: Database, names: Iterable[str]) -> list[Shop]:
    """The views of shops that have been seen live, sorted by name."""
    return [Shop(name, tokens) for name, tokens in _of_last_live(db, "tokens", names)]


def list_shops(db: Database, names: Iterable[str]) -> Iterable[tuple[str, bytes, bytes]]:
    """For each of `load_shops`: its name, which features it has, and the last of its tokens."""
    columns = "CAST(features.version || ' ' || features.content AS BLOB), substr(tokens, -8)"
    return _of_last_live(db, columns, names, "INDEXED BY features_in_brief")


def load_legitimate(db: Database) -> list[Shop]:
    """All that the last clustering added to the table of legitimate sites."""
    return [*load_cleared(db), *load_background(db)]


def load_background(db: Database) -> list[BackgroundShop]:
    query = "SELECT name, is_background = 2 FROM shops WHERE is_background"  # see `save_background`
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
