"""What pages that are not shops say: `data/notices.toml`, with the words of every language.

Patterns read folded text, in which the site's own name is replaced by `thishost`.
"""

import re
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from functools import cache

from shoptrace.basics.anchors import Alternatives, Anchors
from shoptrace.basics.data_files import DATA, read_record
from shoptrace.basics.errors import InputError
from shoptrace.pages.words import Entries, NoticeWords, any_of, languages, words
from shoptrace.records import State

_TERM = re.compile(r"\{([a-z_]+)\}")


@dataclass(frozen=True, slots=True)
class NoticeKind:
    state: State
    reason: str
    markers: Entries = ()
    headers: Mapping[str, str] = field(default_factory=dict)
    has_price: bool = False  # so a price and a cart do not make it a shop
    is_vague: bool = False  # so a status that refuses the visitor goes first


@dataclass(frozen=True, slots=True)
class Notice:
    state: State
    reason: str
    has_price: bool
    is_vague: bool
    markers: Entries  # literal markup; decide unless the page has a catalogue
    headers: Mapping[str, str]  # how each one's value starts; they decide likewise
    title: re.Pattern[str]  # starts a title, and decides whatever else the page holds
    phrase: Alternatives  # anywhere in a short page that sells nothing
    headline: re.Pattern[str]  # the whole title or heading of a nearly bare page


@dataclass(frozen=True, slots=True)
class HostingTerms:
    domain: re.Pattern[str]
    hosting: list[re.Pattern[str]]
    technical: list[re.Pattern[str]]  # these count only beside one of the others


@dataclass(frozen=True, slots=True)
class _HoldingWords:
    domain: Entries
    hosting: Entries
    technical: Entries


@dataclass(frozen=True, slots=True)
class _NoticesFile:
    notices: Mapping[str, NoticeKind]
    holding: _HoldingWords


@cache
def notices() -> list[Notice]:
    kinds = read_record(_NoticesFile, DATA / "notices.toml").notices
    for code, language in languages().items():
        if unknown := language.notices.keys() - kinds.keys():
            raise InputError(
                f"{DATA / 'languages' / code}.toml: unknown key notices.{min(unknown)}; "
                f"the keys are {', '.join(kinds)}"
            )
    return [_notice(kind, words().notices.get(name, NoticeWords())) for name, kind in kinds.items()]


@cache
def hosting_terms() -> HostingTerms:
    said = read_record(_NoticesFile, DATA / "notices.toml").holding
    hosting, technical = (
        [_compile((term,)) for term in one] for one in (said.hosting, said.technical)
    )
    return HostingTerms(_compile(said.domain), hosting, technical)


@cache
def notice_markers() -> Anchors:
    return Anchors(marker for notice in notices() for marker in notice.markers)


def _notice(kind: NoticeKind, said: NoticeWords) -> Notice:
    return Notice(
        kind.state,
        kind.reason,
        kind.has_price,
        kind.is_vague,
        kind.markers,
        kind.headers,
        _compile(said.titles),
        Alternatives(_filled(any_of([phrase])) for phrase in said.phrases),
        _compile(said.headlines),
    )


def _compile(patterns: Entries) -> re.Pattern[str]:
    return re.compile(_filled(any_of(patterns)))


def _filled(pattern: str) -> str:
    return _TERM.sub(lambda term: _term(term[1]), pattern)


@cache
def _term(name: str) -> str:
    terms = asdict(words().notice_terms)
    if name not in terms:
        raise InputError(
            f"{DATA / 'languages'}: a notice uses {{{name}}}; the terms are {', '.join(terms)}"
        )
    return any_of(terms[name])
