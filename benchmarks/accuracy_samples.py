"""Real sites with their owners, read once for the table, the fit and the accuracy benchmark."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from benchmarks.census import owner_tokens
from benchmarks.real_sites import SCRIPT, campaign_in, read_captures, read_column
from shoptrace.basics.hosts import domain_of, shop_name
from shoptrace.features.extract import extract
from shoptrace.features.views.reading import capture_views
from shoptrace.features.views.tokens import Tokens, View
from shoptrace.records import Capture, Features


@dataclass(frozen=True)
class Sample:
    name: str
    owner: str  # empty for a fake shop of no known campaign
    is_legitimate: bool
    software: str
    features: Features
    tokens: Tokens  # all of them, where `features` holds a sample


def read_samples(folder: Path, *, hide_script: bool = False) -> Iterator[Sample]:
    """A site is legitimate unless `verdicts.csv` says otherwise.

    Sites have one owner if `labels.csv` or `owners.csv` says so, or else by registered domain.
    """
    verdicts = read_column(folder / "verdicts.csv", "verdict")
    owners = read_column(folder / "labels.csv", "program") | read_column(
        folder / "owners.csv", "owner"
    )
    for capture in read_captures(folder):
        name = shop_name(capture.url)
        owner = owners.get(name) or domain_of(name)
        is_legitimate = not verdicts or verdicts.get(name) == "legitimate"
        if not is_legitimate:
            owner = campaign_in([*capture.resources, *capture.links])
        if hide_script and owner == SCRIPT:
            yield sample_of(_without_script(capture), owner, is_legitimate)
        elif not hide_script:
            yield sample_of(capture, owner, is_legitimate)


def sample_of(capture: Capture, owner: str, is_legitimate: bool) -> Sample:
    views = capture_views(capture)
    software = next(iter(views.get(View.SOFTWARE, ())), "")
    tokens = owner_tokens([views])
    return Sample(shop_name(capture.url), owner, is_legitimate, software, extract(capture), tokens)


def _without_script(capture: Capture) -> Capture:
    resources = tuple(url for url in capture.resources if SCRIPT not in url)
    links = tuple(url for url in capture.links if SCRIPT not in url)
    return replace(capture, resources=resources, links=links)
