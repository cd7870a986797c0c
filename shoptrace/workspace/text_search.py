"""Searches the stored values, traits, shops and programs for a text."""

import json
import re
from collections.abc import Collection, Iterator, Sequence
from typing import Any
from urllib.parse import unquote

from shoptrace.basics.errors import InputError
from shoptrace.basics.text import fold, mask_numbers, without_surrogates
from shoptrace.features.identifiers.kinds import base_kind, label
from shoptrace.features.identifiers.pasted import (
    dialled_digits,
    embedded_spellings,
    pasted_spellings,
    unwrap,
)
from shoptrace.records import ANALYST_PREFIX, SearchKind
from shoptrace.workspace import sql
from shoptrace.workspace.database import Database
from shoptrace.workspace.programs import Program, get_program, program_label
from shoptrace.workspace.shops import RECORDED_VALUES, ShopFilter, holders_of_value
from shoptrace.workspace.substrings import Texts, candidates
from shoptrace.workspace.trait_index import (
    IndexedTrait,
    get_trait,
    holders_of_trait,
    traits_with,
    words_around,
    words_of,
)

Key = tuple[str, str]  # the kind and the value of an identifier or a trait
SHORTEST_PART = 3
_LIKE = "LIKE :part ESCAPE '\\'"
_MOST_CANDIDATES = 20_000  # with more, reading the shops in order of their names is sooner
_ADDRESS = re.compile(r"(?:https?:)?(?://)?(?:www\.)?([^\s/?#]+\.[^\s/?#]+)?(/[^\s?#]*)\S*")
_SENTENCE_END = re.compile(r"[.!?]\s|[\n。！？]")
_MOST_WORDS = 40
_MOST_TYPED_WORDS = 3  # a longer text was pasted, and ends with a whole word
_FEWEST_WORDS_BESIDE_A_NAME = 4
_WORDS_OF_A_NAME = 3
_SUGGESTIONS = 5


def values_pasted(db: Database, pasted: str, limit: int) -> list[Key]:
    """The identifiers that a text spells or, failing those, that stand whole in it."""
    payees = recorded_payees(db, pasted)
    for read in (pasted_spellings, embedded_spellings):
        if found := _values(db, [*sorted(read(pasted)), *payees], limit):
            return found
    digits = dialled_digits(unwrap(pasted))
    return _values_like(db, digits, f"+%{digits}", limit) if digits else []


def recorded_payees(db: Database, name: str) -> list[str]:
    """As analysts have spelled this name, whatever its case, accents and punctuation."""
    query = f"SELECT value FROM {RECORDED_VALUES} WHERE kind = '{ANALYST_PREFIX}payee' ORDER BY id"
    words = fold(name)
    return [one for one in sql.column(db, query) if fold(one) == words]


def values_holding(db: Database, text: str, limit: int) -> list[Key]:
    return _values_like(db, text, sql.containing(text), limit) if len(text) >= SHORTEST_PART else []


def traits_holding(db: Database, text: str, limit: int) -> list[IndexedTrait]:
    """The paths and sentences with all the words of a text, or the one path of a URL."""
    if address := _ADDRESS.fullmatch(text.lower()):
        host, path = address[1] or "", address[2]
        paths = (host + path, path, unquote(path).rstrip("/"))
        whole = [get_trait(db, SearchKind.PATH, one) for one in dict.fromkeys(paths)]
        if (found := [one for one in whole if one.readings]) or "//" in text:
            return found
    if found := _with_words(db, text, limit) + _with_masked_numbers(db, text, limit):
        return list({one[:2]: one for one in found}.values())[:limit]
    sentences = _SENTENCE_END.split(text)[:_MOST_WORDS]
    return list({one[:2]: one for s in sentences for one in _as_masked(db, s, limit)}.values())


def titles_holding(db: Database, text: str, limit: int) -> list[IndexedTrait]:
    """The full titles of listings with all the words of a text."""
    return _with_words(db, text, limit, listings=True)


def traits_in_longer_words(
    db: Database, text: str, limit: int
) -> tuple[list[IndexedTrait], list[IndexedTrait]]:
    """The paths and sentences, and the titles, if a few typed words may be parts of others."""
    words = words_of(text)
    if len(words) > _MOST_TYPED_WORDS or _ADDRESS.fullmatch(text.lower()):
        return [], []
    parts = (x for x in words if x[1:] and x.isalpha() and len(x.encode()) >= SHORTEST_PART)
    longer = {part: words_around(db, part, limit) for part in parts}

    def holding(listings: bool) -> list[IndexedTrait]:
        found = traits_with(db, words, limit, listings=listings, longer=longer)
        ordered = _in_order(found, fold(text).split(), words)
        return [one._replace(in_longer_word=True) for one in ordered]

    return (holding(False), holding(True)) if any(longer.values()) else ([], [])


def holders_filter(db: Database, kind: str, value: str) -> ShopFilter:
    """The sites that have or had an identifier or a trait."""
    if kind in list(SearchKind):
        return ShopFilter(ids=holders_of_trait(db, kind, value))
    return ShopFilter(ids=holders_of_value(db, kind, value))


def one_value(db: Database, typed: str, kind: str = "") -> Key:
    """The one stored identifier or trait that a user means."""
    typed = without_surrogates(typed)
    found: list[Key] = []
    for keys in _meanings(db, typed):
        if found := [key for key in keys if key[0] == base_kind(kind or key[0])]:
            break
    if len(found) == 1:
        return found[0]
    if not found:
        raise InputError(
            f"no site has {typed!r}", hint="`shoptrace find` shows how a value is spelled"
        )
    some = "; ".join(f"{label(kind)} {value!r}" for kind, value in found[:_SUGGESTIONS])
    if len({value for _, value in found}) == 1:
        raise InputError(f"give the kind of {typed!r}: {' or '.join(kind for kind, _ in found)}")
    raise InputError(f"{typed!r} fits several values; give one whole, such as: {some}")


def shops_holding(db: Database, text: str, limit: int) -> list[int]:
    """The IDs of the first by name with the text in their name, title or registrar."""
    return _shops_like(db, "id", f"name {_LIKE} OR title {_LIKE} OR registrar {_LIKE}", text, limit)


def names_holding(db: Database, text: str, limit: int) -> list[str]:
    """The names of shops, first those that begin with the text."""
    query = """SELECT name FROM shops WHERE current AND name >= ?1 AND name < ?1 || char(1114111)
               ORDER BY name LIMIT ?2"""
    if len(names := sql.column(db, query, (text, limit))) < limit:
        names += _shops_like(db, "name", f"name {_LIKE}", text, limit)
    return list(dict.fromkeys(names))[:limit]


def programs_holding(db: Database, text: str, number: int | None, limit: int) -> list[Program]:
    """The one with the number, and those with the text in their name or notes."""
    ids = sql.column(
        db,
        f"""SELECT id FROM programs WHERE id = :number OR name {_LIKE} OR notes {_LIKE}
            ORDER BY size DESC LIMIT :limit""",
        {"part": sql.containing(text), "number": number, "limit": limit},
    )
    return list(dict.fromkeys(get_program(db, program_label(one)) for one in ids))


def _meanings(db: Database, typed: str) -> Iterator[list[Key]]:
    """From the most literal reading to the loosest."""
    yield [(kind.value, typed) for kind in SearchKind if get_trait(db, kind, typed).readings]
    yield sorted({(base_kind(kind), value) for kind, value in values_pasted(db, typed, 100)})
    text = unwrap(typed)
    traits = traits_holding(db, text, 1000) + titles_holding(db, text, 1000)
    yield [(one.kind, one.value) for one in sorted(traits, key=lambda one: -len(one.readings))]


def _with_words(
    db: Database, text: str, limit: int, *, listings: bool = False
) -> list[IndexedTrait]:
    words = words_of(text)[:_MOST_WORDS]
    if not any(len(word.encode()) >= SHORTEST_PART for word in words):
        return []
    found = traits_with(db, words, limit, listings=listings)
    # The index reads all the matches of a prefix at once, however few are asked for.
    is_typed = len(text.split()) <= _MOST_TYPED_WORDS
    if is_typed and len(found) < limit and len(words[-1]) >= SHORTEST_PART:
        found = traits_with(db, words, limit, listings=listings, last_is_prefix=True)
    return _in_order(found, fold(text).split()[:_MOST_WORDS], words)


def _in_order(
    found: list[IndexedTrait], runs: Sequence[str], words: Collection[str]
) -> list[IndexedTrait]:
    """Where a script has no spaces, the index knows the letters of a run but not their order."""
    unspaced = [run for run in runs if run not in words and not run.isascii()]
    return [one for one in found if all(run in fold(one.value) for run in unspaced)]


def _with_masked_numbers(db: Database, text: str, limit: int) -> list[IndexedTrait]:
    masked = mask_numbers(text)
    if masked == text or not _is_prose(text):
        return []
    return [one for one in _with_words(db, masked, limit) if one.kind == SearchKind.SENTENCE]


def _as_masked(db: Database, sentence: str, limit: int) -> list[IndexedTrait]:
    """The stored sentences that are this one, with or without a star for a few of its words."""
    words = words_of(mask_numbers(sentence))[:_MOST_WORDS] if _is_prose(sentence) else []
    for gap in range(min(_WORDS_OF_A_NAME, len(words) - _FEWEST_WORDS_BESIDE_A_NAME) + 1):
        for start in range(len(words) - gap + 1 if gap else 1):
            rest = words[:start] + words[start + gap :]
            near = (one for one in traits_with(db, rest, limit) if not gap or "*" in one.value)
            if found := [one for one in near if words_of(one.value)[: len(rest)] == rest]:
                return found
    return []


def _is_prose(text: str) -> bool:
    """With its numbers masked, an ID, a phone number or an address would match other ones."""
    return sum(word.isalpha() for word in re.split(r"[ ,-]+", text)) > 1 or any(
        len(words_of(run)) > 1 for run in fold(text).split()
    )


def _shops_like(db: Database, column: str, condition: str, text: str, limit: int) -> list[Any]:
    source, terms = candidates(Texts.TITLES, text)
    ids = sql.numbers(db, f"SELECT shop_id AS id {source} LIMIT {_MOST_CANDIDATES}", terms)
    shops = "shops INDEXED BY shops_to_search WHERE current = 1"
    if len(ids) < _MOST_CANDIDATES:
        shops = "shops WHERE current AND id IN (SELECT value FROM json_each(:ids))"
    query = f"SELECT {column} FROM {shops} AND ({condition}) ORDER BY name LIMIT {limit:d}"
    return sql.column(db, query, {"part": sql.containing(text), "ids": json.dumps(ids)})


def _values_like(db: Database, part: str, pattern: str, limit: int) -> list[Key]:
    source, terms = candidates(Texts.VALUES, part)
    query = f"""SELECT value {source} WHERE value {_LIKE}
                UNION ALL SELECT value FROM {RECORDED_VALUES} WHERE value {_LIKE} LIMIT {limit:d}"""
    return _values(db, sql.column(db, query, terms | {"part": pattern}), limit)


def _values(db: Database, values: Sequence[str], limit: int) -> list[Key]:
    found: set[Key] = set()
    for table in ("links", "identifiers", RECORDED_VALUES):
        query = f"""SELECT DISTINCT kind, value FROM {table}
                    WHERE value COLLATE NOCASE IN (SELECT value FROM json_each(?)) LIMIT ?"""
        found |= set(map(tuple, sql.execute(db, query, (json.dumps(values), limit))))
    return sorted(found)
