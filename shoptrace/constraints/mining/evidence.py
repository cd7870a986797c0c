"""The records of mining must-links. Shops are given by name."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum
from typing import NamedTuple

from shoptrace.records import Identifier

SharedValues = Iterable[tuple[str, str, Iterable[str]]]  # a kind, a value and sites that hold it

NO_SUSPECT_TARGET = "points at a site that is not a suspect shop"


class Strength(StrEnum):
    HARD = "hard"  # links on its own, and can be cited
    SOFT = "soft"  # only pulls shops together
    HELD = "held"  # would be hard, but waits for an analyst's answer to a `Question`
    IGNORED = "ignored"


class Concern(StrEnum):
    """Why a site's hard links are held back. All but the first are about cleared sites."""

    BRIDGE = "bridge"  # it would fuse groups that nothing else ties
    TOO_FEW = "too-few"  # one suspect shares its values, or no more suspects than cleared sites
    NAMED = "named"  # suspects name its domain, as copies do
    ESTABLISHED = "established"  # its domain has been registered for long
    SCATTERED = "scattered"  # the suspects that share its values are of several groups
    COPYABLE = "copyable"  # it shares only what its pages show, and may be the original


class Site(NamedTuple):
    """A shop or an official site as it was last seen live. Doorways are never sites."""

    name: str
    identifiers: tuple[Identifier, ...]
    seen: datetime | None = None
    platform: str = ""
    suspect: bool = True
    redirects_to: str = ""  # the host to which its home page has since moved
    planted: bool = False  # it is a page on someone else's site, so its domain ties it to nobody
    earlier: tuple["Site", ...] = ()  # with the values that it has dropped, oldest first


@dataclass(frozen=True, slots=True)
class Link:
    """A value, and the two or more sites that it ties together."""

    kind: str
    value: str
    shops: tuple[str, ...]
    strength: Strength
    weight: float = 1.0  # in (0, 1]: the pull of a soft link, and the cost of cutting a hard one
    reason: str = ""  # why it is ignored, or why weak evidence became hard


@dataclass(frozen=True, slots=True)
class Rulings:
    """What is known apart from the pages: triage, the brand list and analysts' decisions."""

    suspects: frozenset[str]  # the other sites are cleared, and come in only by hard links
    innocents: frozenset[str] = frozenset()  # official or legitimate: their values link nobody
    removed: frozenset[str] = frozenset()  # take no part
    ignored_values: frozenset[str] = frozenset()
    same: tuple[tuple[str, str], ...] = ()
    different: tuple[tuple[str, str], ...] = ()
    honest_looking: frozenset[str] = frozenset()  # suspects only because they were listed
    former_suspects: frozenset[str] = frozenset()  # cleared, but they once looked fake
    long_registered: frozenset[str] = frozenset()
    newly_registered: frozenset[str] = frozenset()  # a site without a date is in neither


@dataclass(frozen=True, slots=True)
class Cut:
    """A shop that was taken off a link so that a `different` decision holds."""

    kind: str
    value: str
    shop: str
    between: tuple[str, str]


@dataclass(frozen=True, slots=True, order=True)
class HeldValue:
    other: str  # one of the shops to which it would tie the site
    kind: str
    value: str


@dataclass(frozen=True, slots=True)
class Question:
    """A site whose hard links count only once an analyst has answered."""

    shop: str
    concern: Concern
    values: tuple[HeldValue, ...]


@dataclass(frozen=True, slots=True)
class Evidence:
    """Links as they stand after the rulings."""

    shops: tuple[str, ...]  # to be grouped, sorted: the suspects and the sites that links bring in
    links: tuple[Link, ...]  # held and ignored ones too
    groups: tuple[tuple[str, ...], ...]  # components of the hard links; `same` plays no part
    cuts: tuple[Cut, ...]
    questions: tuple[Question, ...] = ()
