"""Finds a text inside words, values and shops' titles, by an index of their trigrams.

The index only narrows the rows that a query has to read. Those that came after its last pass are
all read, so a search is right at any moment.
"""

from enum import StrEnum

from shoptrace.workspace import sql
from shoptrace.workspace.database import Database

_ROWS_OF_A_PASS = 200_000
_MOST_TRIGRAMS = 60


class Texts(StrEnum):
    """The tables whose rows are indexed."""

    WORDS = "known_words"
    VALUES = "known_values"
    TITLES = "known_titles"  # with the shops' names and registrars


_TEXT = {
    Texts.WORDS: "word",
    Texts.VALUES: "value",
    Texts.TITLES: "(SELECT name || ' ' || title || ' ' || registrar FROM shops WHERE id = shop_id)",
}


def index_substrings(db: Database) -> None:
    for texts in Texts:
        new = f"FROM {texts} WHERE id > {_last_indexed(texts)} ORDER BY id LIMIT {_ROWS_OF_A_PASS}"
        while sql.value(db, f"SELECT EXISTS (SELECT id {new})"):
            with db.writing():
                added = f"SELECT id, {_TEXT[texts]} {new}"
                sql.execute(db, f"INSERT INTO {texts}_trigrams (rowid, text) {added}")
                if last := sql.value(db, f"SELECT max(id) FROM (SELECT id {new})"):
                    sql.execute(db, "REPLACE INTO state VALUES (?, ?)", (texts, last))


def candidates(texts: Texts, part: str) -> tuple[str, dict[str, object]]:
    """The FROM for the rows that may hold a part, oldest first, and its parameters."""
    trigrams = dict.fromkeys(part[at : at + 3] for at in range(len(part) - 2))
    if not trigrams:
        return f"FROM {texts}", {}
    return (
        f"""FROM (
                SELECT rowid AS found FROM {texts}_trigrams(:trigrams)
                UNION ALL SELECT id FROM {texts} WHERE id > {_last_indexed(texts)} LIMIT -1
            ) CROSS JOIN {texts} ON {texts}.id = found""",
        {"trigrams": " AND ".join(map(quoted, [*trigrams][:_MOST_TRIGRAMS]))},
    )


def quoted(term: str) -> str:
    """For a full-text query."""
    return '"' + term.replace('"', '""') + '"'


def _last_indexed(texts: Texts) -> str:
    return f"coalesce((SELECT value FROM state WHERE key = '{texts}'), 0)"
