"""Which brands a shop's name or a text holds, and which brand a user means.

A domain runs its words together, so the shorter a brand's name, the more clearly it must be set
off: by a hyphen, a digit, the end of the label or a word that shops use, such as "outlet".
"""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache, cached_property, lru_cache
from itertools import accumulate, chain, pairwise
from unicodedata import normalize

from ahocorasick_rs import AhoCorasick

from shoptrace.basics.hosts import domain_and_parents, host_of, owner_domain
from shoptrace.basics.text import fold, unaccented
from shoptrace.pages.everyday_names import Mention, is_everyday, is_range, read_mention
from shoptrace.pages.offers import is_section, listing_name
from shoptrace.pages.words import any_word, words
from shoptrace.records import Brand, Listing

_LOOK_ALIKES = str.maketrans("01l345аеорсхуі", "oiieasaeopcxyi")
_UNSPACED = "\u0e00-\u0e7f\u3040-\u9fff\uac00-\ud7af"  # Thai, Japanese, Chinese and Korean
_WORD = re.compile(rf"[{_UNSPACED}]|\d+|[^\d {_UNSPACED}]+")
_PHRASE_ENDS = "|:,;!?/·•–—"
_ARTICLE = re.compile(r"(?i)^the (?=\S+ \S)")
_AMPERSAND = re.compile(r" ?& ?")
# How letters are written where a keyboard or a domain lacks them, as in Fjaellraeven and Norrona.
_RESPELLINGS = [
    str.maketrans({"æ": "ae", "œ": "oe", "ø": "o", "ł": "l", "đ": "d", "ı": "i"} | digraphs)
    for digraphs in ({}, {"ä": "ae", "ö": "oe", "ü": "ue", "å": "aa", "ø": "oe"})
]
_LONGEST_NAME = 700  # characters: a title with its path
# Letters from which a name is found in a domain with one end set off, and with neither.
_ONE_END_FROM, _ANYWHERE_FROM = 5, 7
# Letters from which a name is found misspelt. Shorter ones lose a letter and become words: salmon.
_DOUBLED_FROM, _DROPPED_FROM = 6, 9
_LONGEST_TRIM = 3  # letters, such as the code of a country


class _PlainPhrases(dict[int, str]):
    """For `str.translate`: a bar for what ends a phrase, and a space for other punctuation."""

    def __missing__(self, code: int) -> str:
        sign = chr(code)
        self[code] = (
            sign if sign.isalnum() or sign == "\n" else "|" if sign in _PHRASE_ENDS else " "
        )
        return self[code]


_PLAIN_PHRASES = _PlainPhrases()


def brands_in(shop: str, text: str, brands: Sequence[Brand]) -> list[Brand]:
    """Every brand that a shop's name, or a short text such as its title, holds; in list order."""
    if not brands:  # loading the public suffixes would double the time of a small export
        return []
    index = _index(_BrandList(brands))
    found = {place for label in _labels(shop) for place in index.in_label(label)}
    found.update(index.in_lines(phrases_of([" ".join(text[:_LONGEST_NAME].split())])))
    return [brands[place] for place in sorted(found)]


def brands_of_listing(
    listing: Listing, brands: Sequence[Brand], expected: Collection[Brand] = ()
) -> list[Brand]:
    """The brands of which a listing offers goods; in list order.

    An everyday word that opens the listing's name is enough only for the `expected` ones.
    """
    found = _index(_BrandList(brands)).mentions(phrases_of([listing_name(listing)]))
    return [
        brands[place]
        for place, mentions in sorted(found.items())
        if any(one.is_sure or (one.heads and brands[place] in expected) for one in mentions)
    ]


def brands_of_link(url: str, text: str, brands: Sequence[Brand]) -> list[Brand]:
    """The brands that a link's path or text offers; in list order. Its host is not read."""
    return brands_of_listing(Listing(url, text), brands) if is_section(url) else []


def phrases_of(names: Iterable[str]) -> str:
    """A line for each name, in plain lower-case words, with a bar between its phrases."""
    lines = "".join(f"{unaccented(name)[:_LONGEST_NAME]}\n" for name in names).replace(" - ", "|")
    return lines.translate(_PLAIN_PHRASES)


def brands_offered(phrases: str, brands: Sequence[Brand]) -> list[Brand]:
    """Those named, by name, alias or product line, in a text from `phrases_of`; in list order."""
    return [brands[place] for place in sorted(_index(_BrandList(brands)).in_lines(phrases))]


def is_particle(name: str) -> bool:
    """Is it, like "On", so short a word that it means the brand only at the head of a phrase?"""
    return len(_joined(name)) < 3 and name.istitle()


def brand_named(text: str, brands: Sequence[Brand]) -> Brand | None:
    """The brand that a user means, by name or alias, whatever the case, accents and punctuation."""
    typed = _joined(text)
    meant = chain(
        (brand for brand in brands if brand.name.casefold() == text.strip().casefold()),
        (brand for brand in brands if typed and _joined(brand.name) == typed),
        (brand for brand in brands if typed and typed in map(_joined, brand.aliases)),
        (brand for brand in brands if typed and typed in map(_joined, name_variants(brand.name))),
    )
    return next(meant, None)


def official_brand(shop: str, brands: Sequence[Brand]) -> Brand | None:
    """The brand whose own site this is, or is a subdomain of."""
    owners, sites = _index(_BrandList(brands)).owners, domain_and_parents(shop)
    return next((brands[owners[site]] for site in sites if site in owners), None)


def words_of(shop: str) -> str:
    """A shop's name without its ending, in plain letters; hyphens part its words."""
    return "-".join(_labels(shop)).replace(" ", "-")


class _BrandList(tuple[Brand, ...]):
    """A cache key that is cheap to hash. Comparing the same brand objects is cheap as well."""

    def __hash__(self) -> int:
        return len(self)


@dataclass(frozen=True, slots=True)
class _Spelling:
    place: int  # of the brand in the list
    ends_set_off: int  # how many of its two ends must be, in a domain
    is_particle: bool
    breaks: tuple[int, ...] = ()  # where it must be parted: "h and m" is not "handm"
    is_everyday: bool = False

    def is_parted_in(self, phrase: "_Phrase", start: int) -> bool:
        return all(start + at in phrase.breaks for at in self.breaks)


class _Spellings:
    """Finds many spellings of brands in one pass."""

    def __init__(self, spellings: Iterator[tuple[str, _Spelling]]) -> None:
        self._meanings = defaultdict(list)
        for letters, spelling in spellings:
            self._meanings[letters].append(spelling)
        self._automaton = AhoCorasick(list(self._meanings))

    def find(self, letters: str) -> list[tuple[_Spelling, int, int]]:
        found = self._automaton.find_matches_as_indexes(letters, overlapping=True)
        return [(one, i, j) for _, i, j in found for one in self._meanings[letters[i:j]]]


class _BrandIndex:
    def __init__(self, brands: Sequence[Brand]) -> None:
        self.owners = {site: at for at, brand in enumerate(brands) for site in brand.official_sites}
        self._exclusions = [list(filter(None, map(fold, one.exclusions))) for one in brands]
        self._lines = [_line_starts(brand) for brand in brands]
        written = (fold(name) for one in brands for name in (one.name, *one.aliases))
        everyday = set(filter(is_everyday, written))
        names = _spellings((brand.name, *brand.aliases) for brand in brands)
        names = [
            (letters, replace(one, is_everyday=letters in everyday and not one.is_particle))
            for letters, one in names
        ]
        lines = _spellings(brand.product_lines for brand in brands)
        # A particle is looked for with the bar that opens its phrase, as most texts are full of it.
        self._written = _Spellings(
            ("|" * one.is_particle + letters, one) for letters, one in (*names, *lines)
        )
        self._disguised = _Spellings(pair for name in names for pair in _disguises(*name))

    def in_label(self, label: str) -> Iterator[int]:
        letters = label.replace(" ", "").translate(_LOOK_ALIKES)
        for spelling, start, end in self._disguised.find(letters):
            phrase = _Phrase(label)
            before_line = letters.startswith(self._lines[spelling.place], end)
            closes = before_line or phrase.closes_at(end) or phrase.is_plural(end)
            is_head = phrase.is_headed_by(start, end) or (before_line and not start)
            is_set_off = phrase.opens_at(start) + closes >= spelling.ends_set_off
            if spelling.is_everyday and not (before_line or phrase.is_trimmed(start, end)):
                continue
            if spelling.is_parted_in(phrase, start) and (
                is_head or (is_set_off and not spelling.is_particle)
            ):
                excluded = self._exclusions[spelling.place]
                if not any(one.replace(" ", "") in label.replace(" ", "") for one in excluded):
                    yield spelling.place

    def in_lines(self, text: str) -> set[int]:
        found = self.mentions(text)
        return {place for place, own in found.items() if own[-1].is_sure or is_range(own)}

    def mentions(self, text: str) -> dict[int, list[Mention]]:
        """Of each brand, up to its first sure one. One pass tells which lines to read closely."""
        barred = "|" + text.replace("\n", "\n|")
        letters = barred.replace(" ", "")
        if not (candidates := self._written.find(letters)):
            return {}
        lines = barred.split("\n")
        ends = list(accumulate(len(line) + 1 for line in letters.split("\n")))
        found: dict[int, list[Mention]] = {}
        for spelling, start, end in candidates:
            if spelling.place not in found or not found[spelling.place][-1].is_sure:
                number = bisect_right(ends, start)
                offset = ends[number - 1] if number else 0
                first = start + spelling.is_particle - offset
                if mention := self._mention(spelling, lines[number], first, end - offset):
                    found.setdefault(spelling.place, []).append(mention)
        return found

    def _mention(self, spelling: _Spelling, line: str, start: int, end: int) -> Mention | None:
        """`start` and `end` count the letters and bars of the line."""
        before = line.replace(" ", "")[:start]
        phrase, opening = _phrase(line.split("|")[before.count("|")]), before.rindex("|") + 1
        start, end = start - opening, end - opening
        is_named = (
            {start, end} <= phrase.breaks
            and spelling.is_parted_in(phrase, start)
            and (not spelling.is_particle or phrase.is_headed_by(start, end))
            and not any(_spaced(one) in _spaced(line) for one in self._exclusions[spelling.place])
        )
        if not is_named:
            return None
        if not spelling.is_everyday:
            return Mention(is_sure=True)
        if phrase.opens_idiom(start):
            return None
        return read_mention(*phrase.around(start, end), line)


class _Phrase:
    """Words run together, with the places at which one ends and the next begins."""

    def __init__(self, folded: str) -> None:
        self._letters = folded.replace(" ", "")
        self.breaks = set(accumulate(map(len, _WORD.findall(folded)), initial=0))

    @cached_property
    def _shop_words(self) -> list[re.Match[str]]:
        return list(_shop_word().finditer(self._letters))

    @cached_property
    def _followers(self) -> set[int]:
        leads = words().shop_names.leads
        return {word.start() for word in self._shop_words if word[0] not in leads}

    def opens_at(self, start: int) -> bool:
        return start in self.breaks or any(
            word.end() <= start
            and self._letters[word.end() : start] in ("", "s")
            and self.opens_at(word.start())
            for word in self._shop_words
        )

    def closes_at(self, end: int) -> bool:
        return end in self.breaks or end in self._followers

    def around(self, start: int, end: int) -> tuple[str, str]:
        """The words before and after these letters."""
        spans = list(pairwise(sorted(self.breaks)))
        return (
            " ".join(self._letters[i:j] for i, j in spans if j <= start),
            " ".join(self._letters[i:j] for i, j in spans if i >= end),
        )

    def opens_idiom(self, start: int) -> bool:
        return self._letters.startswith(tuple(map(_joined, words().shop_names.idioms)), start)

    def is_trimmed(self, start: int, end: int) -> bool:
        """Do only shops' words or a few letters stand beside it? Not in life-coach or gap-year."""
        before, after = (
            _shop_word().sub("", re.sub(r"\d", "", part))
            for part in (self._letters[:start], self._letters[end:])
        )
        return len(before) <= _LONGEST_TRIM and (
            len(after) <= _LONGEST_TRIM or end in self._followers
        )

    def is_plural(self, end: int) -> bool:
        """As in cheapuggs. Without a promise of a bargain, lees and gaps are only words."""
        bait = words().shop_names.bait
        return (
            self._letters.startswith("s", end)
            and self.closes_at(end + 1)
            and any(word[0] in bait for word in self._shop_words)
        )

    def is_headed_by(self, start: int, end: int) -> bool:
        """Is this all of the phrase, or its first word, before one that shops use?"""
        return start == 0 and (end == len(self._letters) or end in self._followers)


_phrase = lru_cache(maxsize=64)(_Phrase)  # a phrase may hold a name many times


@lru_cache(maxsize=4)
def _index(brands: _BrandList) -> _BrandIndex:
    return _BrandIndex(brands)


@cache
def _shop_word() -> re.Pattern[str]:
    names = words().shop_names
    entries = names.bait + names.countries + names.fillers + names.goods + names.leads
    return re.compile(any_word(sorted(entries, key=len, reverse=True)))


def _spellings(names_by_brand: Iterable[Sequence[str]]) -> list[tuple[str, _Spelling]]:
    return [
        (letters, _Spelling(place, _ends_needed(name), is_particle(name), _breaks(name, written)))
        for place, names in enumerate(names_by_brand)
        for written in names
        for name in name_variants(written)
        if (letters := _joined(name))
    ]


def name_variants(name: str) -> set[str]:
    """People leave out the article of The North Face, and spell out the & of Dolce & Gabbana."""
    spelt_out = (_AMPERSAND.sub(f" {word} ", name) for word in words().people.conjunctions)
    names = {name, _ARTICLE.sub("", name), *(spelt_out if "&" in name else ())}
    if name.isascii():
        return names
    lowered = (normalize("NFC", one.lower()) for one in names if not is_particle(one))
    return names | {one.translate(table) for one in lowered for table in _RESPELLINGS}


def _breaks(variant: str, name: str) -> tuple[int, ...]:
    """Initials make other words when they are run together with an "and": hem, panda."""
    are_initials = "&" in name and "&" not in variant and len(_joined(name)) < _ONE_END_FROM
    return tuple(accumulate(map(len, fold(variant).split()))) if are_initials else ()


def _line_starts(brand: Brand) -> tuple[str, ...]:
    """Its product lines and their first words, which set its name off as in nikeairmax."""
    starts = (
        one for line in brand.product_lines for one in (_joined(line), *fold(line).split()[:1])
    )
    return tuple(one.translate(_LOOK_ALIKES) for one in starts if len(one) > 2)


@lru_cache(maxsize=256)
def _spaced(folded: str) -> str:
    return f" {' '.join(_WORD.findall(folded.replace('|', ' ')))} "


def _ends_needed(name: str) -> int:
    length = len(_joined(name))
    return (length < _ONE_END_FROM) + (length < _ANYWHERE_FROM)


def _disguises(letters: str, spelling: _Spelling) -> Iterator[tuple[str, _Spelling]]:
    """A name in look-alike letters, and with an inner letter doubled or dropped."""
    letters = letters.translate(_LOOK_ALIKES)
    yield letters, spelling
    misspelt = _Spelling(spelling.place, 1, False, spelling.breaks, spelling.is_everyday)
    for i in range(1, len(letters) - 1):
        if len(letters) >= _DOUBLED_FROM:
            yield letters[: i + 1] + letters[i:], misspelt
        if len(letters) >= _DROPPED_FROM:
            yield letters[:i] + letters[i + 1 :], misspelt


def _labels(shop: str) -> list[str]:
    host = host_of(shop)
    ending = owner_domain(host).partition(".")[2]
    return [fold(_unicode(label)) for label in host.removesuffix(f".{ending}").split(".")]


def _unicode(label: str) -> str:
    if label.startswith("xn--"):
        with suppress(UnicodeError):
            return label[4:].encode().decode("punycode")
    return label


def _joined(text: str) -> str:
    return fold(text).replace(" ", "")
