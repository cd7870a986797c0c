"""Which shops get the deeper visit."""

from dataclasses import dataclass, field

from shoptrace.features.identifiers.reading import find_identifiers
from shoptrace.features.triage.model import Model
from shoptrace.features.triage.signals import read_signals
from shoptrace.pages.brands import official_brand
from shoptrace.pages.parsed import ParsedCapture, ParsedPage
from shoptrace.pages.platforms import detect_platform
from shoptrace.records import Brand, Target
from shoptrace.settings.triage import TriageSettings


@dataclass(frozen=True)
class Suspicion:
    """What the workspace knows before a visit, with the means to judge a shop during it."""

    brands: tuple[Brand, ...] = ()
    model: Model = field(default_factory=Model.bundled)
    threshold: float = TriageSettings().threshold
    listed: frozenset[str] = frozenset()  # the URLs of targets
    suspects: frozenset[str] = frozenset()
    cleared: frozenset[str] = frozenset()  # by an analyst

    def is_known(self, target: Target, shop: str) -> bool:
        """Is the shop to which the target led a suspect, whatever its pages show?"""
        return (target.url in self.listed or shop in self.suspects) and not self._is_innocent(shop)

    def holds(self, target: Target, parsed: ParsedCapture) -> bool:
        """The age of the domain is not known yet. If it tips the score, the next night looks."""
        return self.is_known(target, parsed.shop) or self._score(parsed) >= self.threshold

    def looks_fake(self, page: ParsedPage) -> bool:
        return self._score(ParsedCapture.of_page(page)) >= self.threshold

    def looks_honest(self, page: ParsedPage) -> bool:
        """Is it so far from a suspect that no more of it needs to be shown?"""
        return self._score(ParsedCapture.of_page(page)) < self.threshold / 2

    def _score(self, parsed: ParsedCapture) -> float:
        if self._is_innocent(parsed.shop):
            return 0
        if parsed.shop in self.suspects:
            return 1
        platform = detect_platform(parsed)
        signals = read_signals(parsed, find_identifiers(parsed, platform), platform)
        verdict = self.model.assess(parsed.shop, signals, brands=self.brands)
        return verdict.score if verdict.is_shop else 0

    def _is_innocent(self, shop: str) -> bool:
        return shop in self.cleared or official_brand(shop, self.brands) is not None
