"""Stored decisions. A later one about the same thing supersedes an earlier one until undone."""

import getpass
import json
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from enum import StrEnum

from shoptrace.basics.clock import now, stamp
from shoptrace.workspace import sql
from shoptrace.workspace.database import Database, StateKey
from shoptrace.workspace.shops import ShopFilter, filter_sql

_MOST_SHOPS_LOOKED_UP = 20_000
_IS_SUPERSEDED = """EXISTS (
    SELECT * FROM decisions later INDEXED BY decisions_by_shop
    WHERE later.shop_id IS {} AND later.other_id IS {} AND later.value = d.value
        AND later.id > d.id AND later.value_kind = d.value_kind AND later.undone_at ISNULL
)"""


class DecisionKind(StrEnum):
    SAME = "same"
    DIFFERENT = "different"
    LEGITIMATE = "legitimate"
    FAKE = "fake"
    REMOVE = "remove"
    IGNORE = "ignore"
    LINK = "link"  # promotes a trait
    RECORD = "record"  # adds a value that the analyst read


PAIR_KINDS = (DecisionKind.SAME, DecisionKind.DIFFERENT)
ANALYST_LINKS = (DecisionKind.LINK, DecisionKind.RECORD)
VERDICTS = (DecisionKind.LEGITIMATE, DecisionKind.FAKE, DecisionKind.REMOVE)


class Validity(StrEnum):
    IN_FORCE = "in force"
    SUPERSEDED = "superseded"
    UNDONE = "undone"
    LAPSED = "lapsed"  # one of its domains has been registered anew


@dataclass(frozen=True, slots=True)
class Decision:
    id: int
    kind: DecisionKind
    shops: tuple[str, ...]
    value: str  # of `ignore`, `link` and `record`
    author: str
    reason: str
    at: str
    validity: Validity
    undone_at: str
    undone_by: str
    revision: int
    value_kind: str = ""  # for `link` and `record`
    source: str = ""  # where a recorded value was read

    def __str__(self) -> str:
        return " ".join(filter(None, [self.kind, *self.shops, self.value]))


def list_decisions(
    db: Database,
    *,
    kinds: Collection[DecisionKind] | None = None,
    about: ShopFilter | str | None = None,
    revision: int | None = None,
    limit: int = -1,
    offset: int = 0,
) -> list[Decision]:
    """Newest first. A name in `about` stands for the earlier registrations of its domain too.

    `revision` is that in which they were made or, if undone, were undone.
    """
    conditions, terms = ["TRUE"], dict[str, object]()
    if isinstance(about, str):
        named, terms = "(SELECT id FROM shops WHERE name = :name)", {"name": about}
        conditions.append(f"(shop_id IN {named} OR other_id IN {named})")
    elif about:
        source, terms = filter_sql(about)
        # Look up whichever are fewer, the shops or the decisions.
        is_few = not sql.row(db, f"SELECT 1 {source} LIMIT 1 OFFSET {_MOST_SHOPS_LOOKED_UP}", terms)
        form = "{} IN (SELECT id {})" if is_few else "EXISTS (SELECT * {1} AND shops.id = {0})"
        either = (form.format(column, source) for column in ("shop_id", "other_id"))
        conditions.append(f"({' OR '.join(either)})")
    if kinds is not None:
        conditions.append("kind IN (SELECT value FROM json_each(:kinds))")
    if revision is not None:
        conditions.append("revision = :revision")
    rows = sql.execute(
        db,
        f"""SELECT d.*, a.name AS first, b.name AS second, CASE
                WHEN undone_at NOT NULL THEN '{Validity.UNDONE}'
                WHEN NOT (a.current AND b.current) THEN '{Validity.LAPSED}'
                WHEN {_IS_SUPERSEDED.format("d.shop_id", "d.other_id")}
                    OR other_id AND {_IS_SUPERSEDED.format("d.other_id", "d.shop_id")}
                    THEN '{Validity.SUPERSEDED}'
                ELSE '{Validity.IN_FORCE}' END AS validity
            FROM (
                SELECT * FROM decisions WHERE {" AND ".join(conditions)}
                ORDER BY id DESC LIMIT {limit:d} OFFSET {offset:d}
            ) d LEFT JOIN shops a ON a.id = shop_id LEFT JOIN shops b ON b.id = other_id
            ORDER BY d.id DESC""",
        terms | {"kinds": json.dumps([*(kinds or ())]), "revision": revision},
    )
    return [
        Decision(
            id=row["id"],
            kind=DecisionKind(row["kind"]),
            shops=tuple(filter(None, (row["first"], row["second"]))),
            value=row["value"],
            author=row["author"],
            reason=row["reason"],
            at=row["at"],
            validity=Validity(row["validity"]),
            undone_at=row["undone_at"] or "",
            undone_by=row["undone_by"] or "",
            revision=row["revision"],
            value_kind=row["value_kind"],
            source=row["source"],
        )
        for row in rows
    ]


def in_force(db: Database, *kinds: DecisionKind) -> list[Decision]:
    """Of some kinds, or else of all."""
    found = list_decisions(db, kinds=kinds or None)
    return [one for one in found if one.validity is Validity.IN_FORCE]


def ignored_values(db: Database) -> frozenset[str]:
    """In all their spellings."""
    from shoptrace.features.identifiers.kinds import spellings

    return frozenset().union(*(spellings(one.value) for one in in_force(db, DecisionKind.IGNORE)))


def revision(db: Database) -> int:
    """A number that grows whenever a decision is made or undone."""
    return int(sql.recall(db, StateKey.REVISION) or 0)


def next_revision(db: Database) -> int:
    number = revision(db) + 1
    sql.remember(db, StateKey.REVISION, number)
    return number


def add_decision(
    db: Database,
    kind: DecisionKind,
    shop_ids: Sequence[int],
    *,
    revision: int,
    **details: str,
) -> None:
    """`details` are the author, reason and value and, where it has them, value_kind and source."""
    shop_id, other_id, *_ = (*shop_ids, None, None)
    sql.insert(
        db,
        "decisions",
        kind=kind,
        shop_id=shop_id,
        other_id=other_id,
        at=stamp(now()),
        revision=revision,
        made=revision,
        **details,
    )


def mark_undone(db: Database, decision_id: int, author: str, revision: int) -> None:
    sql.update(
        db, "decisions", decision_id, undone_at=stamp(now()), undone_by=author, revision=revision
    )


def first_revision_undone(db: Database, since: int) -> int | None:
    """How far back the undos after a revision reach, or None if there are none.

    That is to the last moment at which no decision stood that has been undone by now.
    """
    rows = sql.execute(
        db, "SELECT made, revision FROM decisions WHERE undone_at NOT NULL ORDER BY revision DESC"
    )
    first = None
    for made, undone in rows:
        if undone > since or (first and undone >= first):
            first = min(made, first or made)
    return first


def last_revision_standing(db: Database) -> int:
    """That of the newest decision that moved shops and has not been undone, or 0."""
    query = """SELECT max(made) FROM decisions
               WHERE undone_at IS NULL AND made IN (SELECT revision FROM regroupings)"""
    return sql.value(db, query) or 0


def default_author() -> str:
    try:
        return getpass.getuser()
    except (KeyError, OSError):  # a container's user may have no name
        return "unknown"


def copy_verdicts(db: Database, standing: Iterable[Decision]) -> list[int]:
    """Copy the verdicts in force to their shops, and return the shops whose verdict changed."""
    verdicts = {one.shops[0]: one.kind for one in standing if one.kind in VERDICTS}
    rows = sql.execute(
        db,
        """SELECT id, name, verdict FROM shops
           WHERE current AND id IN (SELECT shop_id FROM decisions)""",
    )
    changes = {i: verdicts.get(n, "") for i, n, old in rows if old != verdicts.get(n, "")}
    sql.execute_many(db, "UPDATE shops SET verdict = ?2 WHERE id = ?1", changes.items())
    return list(changes)


def stored_value(db: Database, spellings: Sequence[str], domain: str) -> str:
    """The value that shops have in one of these spellings, or else a domain of theirs, if any."""
    for table in ("identifiers", "links"):
        for spelling in spellings:
            query = f"SELECT value FROM {table} WHERE value = ? COLLATE NOCASE LIMIT 1"
            if stored := sql.value(db, query, (spelling,)):
                return str(stored)
    # A domain is among the links only once the workspace has been clustered.
    query = "SELECT id FROM shops WHERE substr('.' || name, -length(?1)) = ?1"
    return domain if "." in domain and sql.value(db, query, (f".{domain}",)) else ""
