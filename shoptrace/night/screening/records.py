"""What passes between a sweep and its workers."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from functools import cached_property

from shoptrace.basics.errors import our_failure
from shoptrace.discovery.skipped import SkippedSites
from shoptrace.features.triage.model import Model
from shoptrace.night.screening.sieve import Sieve
from shoptrace.records import Brand, Features
from shoptrace.settings import Settings
from shoptrace.workspace.sweep_queue import QueuedName


@dataclass(frozen=True)
class Watchlist:
    """What a sweep looks for, and what it leaves alone."""

    values: tuple[tuple[str, str], ...]  # the kinds and values of programs' hard links, and leads
    marks: Mapping[int, Sequence[str]]  # by program
    brands: tuple[Brand, ...]
    model: Model
    threshold: float  # of the fake score
    known: frozenset[str]  # sites that are stored or kept
    innocent: tuple[str, ...]  # official, cleared or skipped; their subdomains too

    def sieve(self) -> Sieve:
        return Sieve(self.values, self.marks, self.brands)

    def is_innocent(self, site: str) -> bool:
        return site in self._skipped

    @cached_property
    def _skipped(self) -> SkippedSites:
        return SkippedSites(self.innocent)


@dataclass(frozen=True, slots=True)
class ScreeningJob:
    settings: Settings
    watchlist: Watchlist
    witnesses: tuple[str, ...] = ()  # URLs that have answered of late
    workers: int = 1  # among which the rate of requests is shared


class NameOutcome(Enum):
    """What becomes of a name unless it is kept."""

    SKIPPED = auto()  # it was not asked
    SEEN = auto()
    NEEDS_BROWSER = auto()
    EMPTY = auto()  # parked, blocked, an error or a blank page
    NO_ANSWER = auto()
    UNPROVEN = auto()  # it showed nothing, but our own connection may be to blame


@dataclass(frozen=True, slots=True)
class Candidate:
    """A page that may be worth keeping."""

    url: str
    features: Features | None = None  # None if its site is known, and was not asked
    programs: frozenset[int] = frozenset()  # whose marks it has


@dataclass(frozen=True, slots=True)
class Screened:
    name: QueuedName
    outcome: NameOutcome
    promising: bool = False
    candidate: Candidate | None = None
    wildcard: str = ""  # the domain under which any name leads to this site
    witness: str = ""  # its URL, if its answer shows that our connection works
    fault: str = ""  # why we failed to read its page

    @classmethod
    def failed(cls, name: QueuedName, cause: str) -> "Screened":
        return cls(name, NameOutcome.EMPTY, promising=True, fault=our_failure(cause))
