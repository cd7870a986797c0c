"""Rebuilds the bundled triage model: python -m benchmarks.triage_model DATA

DATA holds three dataset folders: `shop-links`, with a `verdicts.csv`, and `storefronts` and
`other-sites`, which are all legitimate and whose `labels.csv` and `owners.csv` name the owners.
"""

import argparse
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from benchmarks.real_sites import read_captures, read_column
from benchmarks.triage_campaigns import campaigns
from shoptrace.features.identifiers.reading import find_identifiers
from shoptrace.features.training import Example, fit
from shoptrace.features.triage.clues import CLUES
from shoptrace.features.triage.model import BUNDLED, Model
from shoptrace.features.triage.signals import read_signals
from shoptrace.pages.parsed import ParsedCapture
from shoptrace.pages.platforms import detect_platform
from shoptrace.pages.selling import is_shop
from shoptrace.records import Capture, Signals
from shoptrace.research.labels import read_labels

# How far the data may move a weight, in log odds. Circumstances and credit differ from one campaign
# and one sample of honest shops to the next, so they stay close to judgement.
EVIDENCE_SPREAD, OTHER_SPREAD = 0.25, 0.1
# What all fakes weigh against all honest shops. It sets the false alarms at the threshold.
FAKES_WEIGHT = 0.4
DATASETS = ("shop-links", "storefronts", "other-sites")
LEAST_FAKES = 3  # that have a trait
ORDINARY_FROM = 5  # legitimate owners
_CREDIT = {clue.name for clue in CLUES if clue.weight < 0}


@dataclass(frozen=True)
class LabelledSite:
    example: Example
    owner: str  # a fake's campaign
    capture: Capture
    dataset: str


def read_sites(data: Path) -> list[LabelledSite]:
    verdicts = read_column(data / "shop-links" / "verdicts.csv", "verdict")
    owners = {
        **read_labels(data / "storefronts" / "labels.csv").programs,
        **read_column(data / "other-sites" / "owners.csv", "owner"),
        **{shop: verdict for shop, verdict in verdicts.items() if verdict.startswith("fake-")},
    }
    sites = []
    for dataset in DATASETS:
        for capture in read_captures(data / dataset):
            parsed = ParsedCapture(capture)
            shop, platform = parsed.shop, detect_platform(parsed)
            signals = read_signals(parsed, find_identifiers(parsed, platform), platform)
            example = Example(shop, signals, None, verdicts.get(shop, "").startswith("fake"))
            sites.append(LabelledSite(example, owners.get(shop) or shop, capture, dataset))
    fakes = [site for site in sites if site.example.fake]
    found = campaigns([site.capture for site in fakes], [site.owner for site in fakes])
    in_campaigns = [replace(site, owner=one) for site, one in zip(fakes, found, strict=True)]
    return in_campaigns + [site for site in sites if not site.example.fake]


def train(sites: Sequence[LabelledSite]) -> Model:
    """Fit the clues first, as they must find a campaign that is like no other; then likeness."""
    honest = [site for site in sites if not site.example.fake]
    examples = [site.example for site in sites] + [_plain(site.example) for site in honest]
    spreads = {c.name: EVIDENCE_SPREAD if c.direct else OTHER_SPREAD for c in CLUES if c.learnt}
    clues = fit([_without(one, {"traits"}) for one in _balanced(sites)], Model(), spreads)
    # Deep discounts take the place of a storewide sale, so they must not weigh less.
    deep = max(clues.clues["deep_discounts"], clues.clues["storewide_sale"])
    clues = replace(clues, clues={**clues.clues, "deep_discounts": deep})

    held = {(trait, site.owner) for site in honest for trait in site.example.signals.traits}
    owners = Counter(trait for trait, _ in held)
    ordinary = frozenset(trait for trait, count in owners.items() if count >= ORDINARY_FROM)
    model = fit(examples, replace(clues, ordinary=ordinary), {})
    # Rare traits are not kept: an honest shop would meet some of them by chance.
    fakes = Counter(trait for one in examples if one.fake for trait in one.signals.traits)
    kept = {trait: weight for trait, weight in model.traits.items() if fakes[trait] >= LEAST_FAKES}
    return replace(model, traits=kept)


def _balanced(sites: Sequence[LabelledSite]) -> list[Example]:
    """The shops alone. A campaign weighs as the root of its size, so that none decides."""
    shops = [site for site in sites if is_shop(site.example.signals)]
    honest = [site.example for site in shops if not site.example.fake]
    honest += [_plain(example) for example in honest]
    fakes = [site for site in shops if site.example.fake]
    sizes = Counter(site.owner for site in fakes)
    scale = FAKES_WEIGHT * len(honest) / sum(size**0.5 for size in sizes.values())
    return honest + [replace(s.example, weight=scale / sizes[s.owner] ** 0.5) for s in fakes]


def _plain(example: Example) -> Example:
    """A legitimate shop as it would be without marketing, which must not be what acquits it."""
    return _without(example, _CREDIT)


def _without(example: Example, names: set[str]) -> Example:
    kept = {name: value for name, value in vars(example.signals).items() if name not in names}
    return replace(example, signals=Signals(**kept))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    model = train(read_sites(parser.parse_args().data))
    model.save(BUNDLED)
    print(f"{BUNDLED}: {len(model.traits)} traits of fakes, {len(model.ordinary)} ordinary ones")


if __name__ == "__main__":
    main()
