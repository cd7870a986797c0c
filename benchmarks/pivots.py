"""Would the queries of a pivot find the campaign, and not the whole web?

    python -m benchmarks.pivots DATA

Half of the legitimate owners make the table of what is common. The queries are made for sites that
the table has not seen, and are tried on all other sites by a plain phrase search.
"""

import argparse
import random
import re
import tempfile
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from xxhash import xxh3_64_intdigest

from benchmarks.census import owner_tokens, take_census
from benchmarks.real_sites import (
    PLUGIN,
    SCRIPT,
    campaign_in,
    read_captures,
    read_labels,
    read_owners,
    write_dataset,
)
from shoptrace import Workspace, cluster_workspace, import_captures, shop
from shoptrace.analyst.pivot_queries import plan_pivot
from shoptrace.basics.hosts import domain_of
from shoptrace.basics.text import fold
from shoptrace.features.views.reading import capture_views
from shoptrace.grouping.commonness import Commonness
from shoptrace.pages.parsed import ParsedCapture
from shoptrace.records import Capture, PivotQuery, PivotService

_KNOWN = 30  # shops of each campaign
_LONE = 60  # legitimate sites of each dataset


@dataclass(frozen=True, eq=False)
class Site:
    name: str
    dataset: str
    owner: str  # empty for a fake of no known campaign
    is_legitimate: bool
    capture: Capture
    text: str
    requests: str

    def is_found_by(self, query: PivotQuery) -> bool:
        where = self.requests if query.service is PivotService.URLSCAN else self.text
        return all(phrase in where for phrase in phrases_of(query.text))


@cache
def phrases_of(query: str) -> list[str]:
    return [f" {fold(part)} " for part in re.findall('"([^"]*)"', query)]


def read_sites(data: Path) -> list[Site]:
    owners, verdicts = read_owners(data), read_labels(data / "shop-links" / "verdicts.csv")
    sites = []
    for dataset in ("shop-links", "storefronts", "other-sites", "policies"):
        for capture in read_captures(data / dataset):
            parsed = ParsedCapture(capture)
            requests = " ".join(parsed.resources)
            is_legitimate = verdicts.get(parsed.shop, "legitimate") == "legitimate"
            campaign = campaign_in(parsed.resources)
            owner = owners.get(parsed.shop, domain_of(parsed.shop)) if is_legitimate else campaign
            text = fold(" ".join(page.text for page in parsed.pages.values()))
            found_in = f" {text} ", f" {fold(requests)} "
            sites.append(Site(parsed.shop, dataset, owner, is_legitimate, capture, *found_in))
    return sites


def filled(folder: Path, sites: Sequence[Site]) -> Workspace:
    workspace = Workspace(folder / "workspace", create=True)
    import_captures(workspace, write_dataset(folder, (site.capture for site in sites)))
    cluster_workspace(workspace)
    return workspace


def held_out_table(sites: Sequence[Site], seed: int) -> tuple[Commonness, list[Site]]:
    """The table, and the legitimate sites that it has not seen."""
    taught, unseen = defaultdict(list), []
    for site in (site for site in sites if site.is_legitimate):
        if xxh3_64_intdigest(site.owner.encode(), seed) % 2:
            taught[site.owner].append(capture_views(site.capture))
        else:
            unseen.append(site)
    return take_census(map(owner_tokens, taught.values())), unseen


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    sites, rng = read_sites(arguments.data), random.Random(arguments.seed)
    table, unseen = held_out_table(sites, arguments.seed)
    campaigns = {mark: [site for site in sites if site.owner == mark] for mark in (SCRIPT, PLUGIN)}
    known = {mark: rng.sample(shops, _KNOWN) for mark, shops in campaigns.items()}
    lone = [
        site
        for dataset in ("shop-links", "storefronts", "policies")
        for of_owners in [{site.owner: site for site in unseen if site.dataset == dataset}]
        for site in rng.sample([*of_owners.values()], min(_LONE, len(of_owners)))
    ]
    with (
        tempfile.TemporaryDirectory() as folder,
        filled(Path(folder), [*known[SCRIPT], *known[PLUGIN], *lone]) as workspace,
    ):

        def queries(subject: str) -> list[PivotQuery]:
            return [one.query for one in plan_pivot(workspace, subject, table).queries]

        for mark, shops in known.items():
            programs = {shop(workspace, site.name).program for site in shops} - {""}
            made = {query.text: query for label in programs for query in queries(label)}.values()
            found = [site for site in sites if any(map(site.is_found_by, made))]
            rest = [site for site in campaigns[mark] if site not in shops]
            print(
                f"{mark}: {len(made)} queries find {sum(site in found for site in rest)} of its "
                f"{len(rest)} other shops, and {sum(site.is_legitimate for site in found)} of "
                f"{sum(site.is_legitimate for site in sites):,} legitimate sites"
            )
        strangers = defaultdict(list)
        for site in lone:
            for query in queries(site.name):
                kind = query.basis if query.basis.startswith(("sentence", "files")) else "values"
                others = (one for one in sites if one.is_legitimate and one.owner != site.owner)
                count = len({one.owner for one in others if one.is_found_by(query)})
                strangers[kind].append((count, query.text))
    for kind, counts in sorted(strangers.items()):
        clean = sum(not count for count, _ in counts)
        print(f"{kind}: {clean} of {len(counts)} queries find no other owner. The broadest:")
        for count, text in sorted(counts, reverse=True)[:6]:
            print(f"  {count:4}  {text}")


if __name__ == "__main__":
    main()
