"""Is a site a shop, and is it a fake? A sum of log odds whose every term can be told in words."""

import json
import math
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any
from zlib import crc32

from shoptrace.basics.data_files import DATA
from shoptrace.basics.drafts import replacing
from shoptrace.basics.errors import InputError
from shoptrace.features.stored_signals import marked_trait, traits_from_json, traits_to_json
from shoptrace.features.triage.clues import CLUES, Clues
from shoptrace.features.version import VERSION
from shoptrace.pages.brands import official_brand
from shoptrace.pages.selling import is_shop
from shoptrace.records import Brand, Signals, Trait

FORMAT = 2
BUNDLED = DATA / "triage.json"
_MOST_CREDIT = 3.5  # log odds; tags and badges are cheap to copy, so they excuse only so much
_MOST_BY_CIRCUMSTANCE = 2.3  # log odds, just short of the bias
_CLUES_SINCE_FORMAT_1 = (
    "storewide_sale",
    "marketplace_pictures",
    "tolerated_years",
    "cheap_subdomain",
)
_LIKENESS = "likeness"
_DIRECT = {_LIKENESS, *(clue.name for clue in CLUES if clue.direct)}
_OF_A_SALE = {clue.name for clue in CLUES if clue.of_a_sale}
_NOT_A_SHOP = 0.25  # of the score, which keeps such sites in order but below the shops
_WORTH_TELLING = 0.25  # log odds


@dataclass(frozen=True, slots=True)
class Assessment:
    is_shop: bool
    score: float  # from 0 to 1
    reasons: tuple[str, ...]  # the weightiest first; those in the site's favour come last
    score_without_sale: float = 0.0  # what is left without discounts and a brand in its name


@dataclass(frozen=True)
class Model:
    """Log odds of being a fake. With no arguments, the model of judgement alone."""

    bias: float = -2.5
    clues: Mapping[str, float] = field(default_factory=lambda: {c.name: c.weight for c in CLUES})
    traits: Mapping[Trait, float] = field(default_factory=dict)  # those of known fakes
    ordinary: frozenset[Trait] = frozenset()  # traits of honest shops, which never gain weight

    @staticmethod
    @cache
    def bundled() -> "Model":
        return Model.load(BUNDLED)

    @classmethod
    def load(cls, path: Path) -> "Model":
        try:
            saved = json.loads(path.read_bytes())
            if saved["format"] == 1:
                saved = _upgraded(saved)
            if saved["format"] != FORMAT:
                raise ValueError(f"it has format {saved['format']}, not {FORMAT}")
            return cls(
                _number(saved["bias"]),
                {c.name: _number(saved["clues"].get(c.name, c.weight)) for c in CLUES},
                {
                    trait: _number(saved["traits"][trait.kind][trait.digest])
                    for trait in traits_from_json(saved["traits"])
                },
                frozenset(traits_from_json(saved["ordinary"])),
            )
        except OSError as error:
            raise InputError(f"{path}: {error.strerror}") from None
        except KeyError as error:
            raise InputError(f"{path}: not a triage model: it lacks {error}") from None
        except (ValueError, TypeError, AttributeError) as error:
            raise InputError(f"{path}: not a triage model: {error}") from None

    def save(self, path: Path) -> None:
        saved = {
            "format": FORMAT,
            "basis": _basis(),
            "bias": self.bias,
            "clues": dict(self.clues),
            "traits": _by_kind(self.traits),
            "ordinary": traits_to_json(sorted(self.ordinary)),
        }
        with replacing(path) as draft:
            draft.write_text(json.dumps(saved, indent=0) + "\n")

    def assess(
        self,
        shop: str,
        signals: Signals,
        *,
        brands: Sequence[Brand] = (),
        age_days: float | None = None,
    ) -> Assessment:
        """Judge a live site by its name, its `read_signals` and the age of its domain."""
        sells = is_shop(signals)
        if brand := official_brand(shop, brands):
            return Assessment(sells, 0.0, (f"an official site of {brand.name}",))
        clues = Clues(shop, signals, brands, age_days)
        odds = {name: self.clues[name] * strength for name, strength in clues.strengths.items()}
        shared = [trait for trait in signals.traits if trait in self.traits]
        odds[_LIKENESS] = sum(self.traits[trait] for trait in shared)
        score = self._score(odds)
        rest = self._score({name: odds[name] for name in odds if name not in _OF_A_SALE})
        told: dict[str, float] = defaultdict(float)  # terms that rest on one fact are told as one
        for name, term in odds.items():
            told[_likeness(shared) if name == _LIKENESS else clues.reason(name)] += term
        reasons = [
            reason if term > 0 else f"in its favour, {reason}"
            for reason, term in sorted(told.items(), key=lambda one: (one[1] < 0, -abs(one[1])))
            if abs(term) >= _WORTH_TELLING
        ]
        if sells:
            return Assessment(True, score, tuple(reasons), rest)
        return Assessment(False, score * _NOT_A_SHOP, ("not a shop: nothing is on sale", *reasons))

    def _score(self, odds: Mapping[str, float]) -> float:
        return 0.5 + math.tanh(self._total(odds) / 2) / 2

    def _total(self, odds: Mapping[str, float]) -> float:
        """Circumstances add up only so far that, without direct evidence, they cannot convict."""
        credit = -sum(term for name, term in odds.items() if term < 0 and name not in _DIRECT)
        direct = sum(term for name, term in odds.items() if name in _DIRECT)
        circumstances = sum(odds.values()) + credit - direct
        ceiling = _MOST_BY_CIRCUMSTANCE + max(0, direct)
        against = direct + ceiling * math.tanh(circumstances / ceiling)
        return self.bias + against - min(credit, _MOST_CREDIT)


def is_outdated(path: Path) -> bool:
    """Was this model saved when the features or the bundled model were others?"""
    return path.exists() and json.loads(path.read_bytes()).get("basis") != _basis()


def _basis() -> int:
    return crc32(BUNDLED.read_bytes(), VERSION)


def _likeness(traits: Sequence[Trait]) -> str:
    counts = Counter(trait.kind for trait in traits)
    parts = [f"{kind} ({count})" for kind, count in counts.most_common()]
    return f"likeness: built like known fakes in its {', '.join(parts)}"


def _number(value: float) -> float:
    if not math.isfinite(value):
        raise ValueError(f"{value} is not a weight")
    return value


def _by_kind(weights: Mapping[Trait, float]) -> dict[str, dict[str, float]]:
    by_kind: dict[str, dict[str, float]] = {}
    for (kind, digest), weight in sorted(weights.items()):
        by_kind.setdefault(kind, {})[digest] = weight
    return by_kind


def _upgraded(saved: dict[str, Any]) -> dict[str, Any]:
    """A model of format 1 in today's form. It scores as it did."""
    return saved | {
        "format": FORMAT,
        "clues": dict.fromkeys(_CLUES_SINCE_FORMAT_1, 0) | saved["clues"],
        "traits": _by_kind({marked_trait(name): one for name, one in saved["traits"].items()}),
        "ordinary": traits_to_json(map(marked_trait, saved["ordinary"])),
    }
