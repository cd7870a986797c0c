"""The full-text index of traits. Each distinct trait is stored once, with all that have it."""

import json
import struct
import zlib
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from contextlib import closing
from typing import TYPE_CHECKING, NamedTuple

from xxhash import xxh3_64_intdigest

from shoptrace.basics.text import UNSPACED, fold
from shoptrace.records import SearchKind
from shoptrace.workspace import sql
from shoptrace.workspace.database import Database, StateKey
from shoptrace.workspace.substrings import Texts, candidates, index_substrings, quoted

if TYPE_CHECKING:
    from shoptrace.workspace.trait_holders import Ids

# A pass rewrites most pages of the index of hashes, however few traits it brings.
READINGS_OF_A_PASS = 2_000
_TRAITS_OF_A_PASS = 500_000
_ID_SIZE = 4
_LISTING = "§"  # a word that no text has
_WORD_LENGTHS = range(4, 61)  # of those in the vocabulary, in bytes
_AS_TOKENIZED = bytes(c if c > 127 or chr(c).isalnum() else 32 for c in range(256)).lower()


class IndexedTrait(NamedTuple):
    kind: str
    value: str
    readings: bytes  # packed
    in_longer_word: bool = False  # that is the only place where it has a word that was sought


def words_of(text: str) -> list[str]:
    return UNSPACED.sub(r" \g<0> ", fold(text)).split()


def queue_traits(db: Database, content: str, traits: bytes) -> None:
    """They take the place of what was read in this content before, once `index_traits` has run."""
    sql.execute(db, "DELETE FROM readings WHERE content = ?", (content,))
    reading = sql.insert(db, "readings", content=content)
    if traits:
        sql.insert(db, "unindexed_readings", id=reading, traits=traits)


def index_traits(db: Database, least_readings: int = 1) -> None:
    """Index what is queued, while at least so many readings wait."""
    while _waiting(db) >= least_readings:
        with db.writing():
            _add(db, _take_from_queue(db))
    if least_readings == 1:
        from shoptrace.workspace.trait_holders import pack_full_blocks

        index_substrings(db)
        pack_full_blocks(db)


def count_unindexed(db: Database) -> int:
    """The captures that wait in the queue, and those stored before there was an index."""
    return _waiting(db) + int(sql.recall(db, StateKey.SITES_WITHOUT_TRAITS) or 0)


def note_all_read(db: Database) -> None:
    """Call it when all outdated captures have been read again."""
    sql.remember(db, StateKey.SITES_WITHOUT_TRAITS, 0)


def get_trait(db: Database, kind: str, value: str) -> IndexedTrait:
    return IndexedTrait(kind, value, _packed_readings(db, kind, value))


def traits_with(
    db: Database,
    words: Sequence[str],
    limit: int,
    *,
    listings: bool = False,
    last_is_prefix: bool = False,
    longer: Mapping[str, Sequence[str]] | None = None,
) -> list[IndexedTrait]:
    """Paths and sentences, or else listings, with all of some `words_of`; the oldest first.

    `longer` has the words that may stand in a word's place.
    """
    choices = [[*map(quoted, (longer or {}).get(word, ())), quoted(word)] for word in words]
    choices[-1][-1] += "*" * last_is_prefix
    every = " AND ".join(f"({' OR '.join(some)})" for some in choices)
    rows = sql.execute(
        db,
        """SELECT kind, value, readings FROM traits
           WHERE id IN (SELECT rowid FROM trait_words WHERE trait_words MATCH ? LIMIT ?)""",
        (f"({every}) {'AND' if listings else 'NOT'} {quoted(_LISTING)}", limit),
    )
    return [IndexedTrait(*row) for row in rows]


def words_around(db: Database, part: str, limit: int) -> list[str]:
    """The longer words of the index that hold a part, as "handbags" holds "bags"."""
    source, terms = candidates(Texts.WORDS, part)
    query = f"SELECT word {source} WHERE instr(word, :part) AND word != :part LIMIT :limit"
    return sql.column(db, query, terms | {"part": part, "limit": limit})


def holders_of_traits(db: Database, traits: Sequence[IndexedTrait]) -> "list[Ids]":
    """For each, the sorted IDs of the sites that have or had it."""
    if not traits:
        return []
    from shoptrace.workspace.trait_holders import holders_of_readings

    return holders_of_readings(db, [one.readings for one in traits])


def holders_of_trait(db: Database, kind: str, value: str) -> set[int]:
    return set(holders_of_traits(db, [get_trait(db, kind, value)])[0].tolist())


def present_holders(db: Database, kind: str, value: str) -> set[int]:
    """The IDs of the sites whose last live capture shows it."""
    query = """SELECT shops.id FROM json_each(?) wanted
               CROSS JOIN readings ON readings.id = wanted.value CROSS JOIN captures USING (content)
               CROSS JOIN shops ON shops.id = shop_id AND capture_id = captures.id AND current"""
    return set(sql.column(db, query, (json.dumps(_unpack(_packed_readings(db, kind, value))),)))


def last_capture_showing(
    db: Database, shop_id: int, kind: str, value: str
) -> tuple[int, str | None] | None:
    """The ID and time of the site's last live capture if that has it, or else of the latest."""
    packed = _packed_readings(db, kind, value)
    rows = sql.execute(
        db,
        """SELECT captures.id, captured_at, readings.id FROM captures JOIN readings USING (content)
           WHERE shop_id = ?1 AND NOT pruned
           ORDER BY captures.id = (SELECT capture_id FROM shops WHERE id = ?1) DESC,
               recency DESC""",
        (shop_id,),
    ).fetchall()
    return next(((one, at) for one, at, reading in rows if _holds(packed, reading)), None)


def forget_unused_traits(db: Database) -> None:
    """Drop the readings of pruned captures, and the traits that only replaced readings had."""
    unused = "content NOT IN (SELECT content FROM captures WHERE NOT pruned)"
    sql.execute(db, f"DELETE FROM readings WHERE {unused}")
    kept = set(sql.column(db, "SELECT id FROM readings"))
    made = sql.value(db, "SELECT seq FROM sqlite_sequence WHERE name = 'readings'") or 0
    if (gone := made - len(kept)) == (sql.recall(db, StateKey.READINGS_FORGOTTEN) or 0):
        return
    last = sql.value(db, "SELECT max(id) FROM traits") or 0
    for start in range(0, last + 1, _TRAITS_OF_A_PASS):
        with db.writing():
            query = "SELECT id, readings FROM traits WHERE id >= ? AND id < ?"
            rows = sql.execute(db, query, (start, start + _TRAITS_OF_A_PASS)).fetchall()
            # Most traits have the same readings as many others.
            stale = {one for one in {row[1] for row in rows} if not kept.issuperset(_unpack(one))}
            dropped = [
                _shrink(db, number, [one for one in _unpack(packed) if one in kept])
                for number, packed in rows
                if packed in stale
            ]
            sql.execute(
                db,
                """DELETE FROM known_words WHERE word IN (SELECT value FROM json_each(?))
                   AND NOT EXISTS (SELECT 1 FROM trait_words('"' || word || '"'))""",
                (_vocabulary(dropped),),
            )
    sql.remember(db, StateKey.READINGS_FORGOTTEN, gone)


def _shrink(db: Database, number: int, readings: Sequence[int]) -> str:
    """Returns the trait's words if it has gone."""
    if readings:
        sql.update(db, "traits", number, readings=_pack(readings))
        return ""
    query = "DELETE FROM traits WHERE id = ? RETURNING kind, value"
    words = _indexed_text(*sql.execute(db, query, (number,)).fetchall()[0])
    query = "INSERT INTO trait_words (trait_words, rowid, words) VALUES ('delete', ?, ?)"
    sql.execute(db, query, (number, words))
    return words


def _packed_readings(db: Database, kind: str, value: str) -> bytes:
    query = "SELECT readings FROM traits WHERE hash = ? AND value = ?"
    return sql.value(db, query, (_hash(kind, value), value)) or b""


def _holds(packed: bytes, reading: int) -> bool:
    """The IDs are in order."""

    def at(place: int) -> int:
        return _unpack(packed[place : place + _ID_SIZE])[0]

    places = range(0, len(packed), _ID_SIZE)
    found = bisect_left(places, reading, key=at)
    return found < len(places) and at(places[found]) == reading


def _waiting(db: Database) -> int:
    return int(sql.value(db, "SELECT count(*) FROM unindexed_readings"))


def _take_from_queue(db: Database) -> dict[str, dict[str, bytearray]]:
    """By kind and value, the readings."""
    found: dict[str, dict[str, bytearray]] = defaultdict(lambda: defaultdict(bytearray))
    with closing(sql.execute(db, "SELECT id, traits FROM unindexed_readings ORDER BY id")) as rows:
        for reading, packed in rows:
            mark = _pack([reading])
            for kind, values in json.loads(zlib.decompress(packed)).items():
                readings = found[kind]
                for value in values:
                    readings[value] += mark
            if sum(map(len, found.values())) >= _TRAITS_OF_A_PASS:
                break
    sql.execute(db, "DELETE FROM unindexed_readings WHERE id <= ?", (reading,))
    return found


def _add(db: Database, traits: dict[str, dict[str, bytearray]]) -> None:
    last = sql.value(db, "SELECT max(id) FROM traits") or 0
    sql.execute_many(
        db,
        """INSERT INTO traits (hash, kind, value, readings) VALUES (?, ?, ?, ?)
           ON CONFLICT DO UPDATE SET readings = CAST(readings || excluded.readings AS BLOB)
           WHERE value = excluded.value""",
        (
            (_hash(kind, value), kind, value, readings)
            for kind, values in traits.items()
            for value, readings in values.items()
        ),
    )
    rows = sql.execute(db, "SELECT id, kind, value FROM traits WHERE id > ?", (last,))
    texts = {number: _indexed_text(kind, value) for number, kind, value in rows}
    sql.execute_many(db, "INSERT INTO trait_words (rowid, words) VALUES (?, ?)", texts.items())
    query = "INSERT OR IGNORE INTO known_words (word) SELECT value FROM json_each(?)"
    sql.execute(db, query, (_vocabulary(texts.values()),))


def _vocabulary(texts: Iterable[str]) -> str:
    """Their words, as a JSON list."""
    tokens = set(" ".join(texts).encode().translate(_AS_TOKENIZED).split())
    words = (token.decode() for token in tokens if len(token) in _WORD_LENGTHS)
    return json.dumps(sorted(filter(str.isalpha, words)))


def _indexed_text(kind: str, value: str) -> str:
    """The tokenizer splits ASCII as `words_of` does, and takes all other signs for letters."""
    text = value if value.isascii() else " ".join(words_of(value))
    return f"{text} {_LISTING}" if kind == SearchKind.LISTING else text


def _hash(kind: str, value: str) -> int:
    return xxh3_64_intdigest(f"{kind} {value}".encode(errors="replace")) - 2**63


def _pack(readings: Sequence[int]) -> bytes:
    return struct.pack(f"<{len(readings)}I", *readings)


def _unpack(packed: bytes) -> tuple[int, ...]:
    return struct.unpack(f"<{len(packed) // _ID_SIZE}I", packed)
