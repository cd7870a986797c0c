"""Takes over a dataset's brands and decisions, as far as they concern only its own sites."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path

from shoptrace.basics.hosts import refang, site_of
from shoptrace.features.identifiers.kinds import spellings
from shoptrace.lists import read_brands
from shoptrace.pages.brands import official_brand
from shoptrace.records import Brand, Skipped
from shoptrace.tracking.deciding import Proposal, adopt, read_proposals
from shoptrace.workspace.brands import load_brands, save_brands
from shoptrace.workspace.decisions import ANALYST_LINKS, DecisionKind, list_decisions
from shoptrace.workspace.folder import BRANDS_FILE, DECISIONS_FILE, Workspace
from shoptrace.workspace.history import holders_of
from shoptrace.workspace.shops import ShopFilter, shop_names


@dataclass
class Adopted:
    brands: int = 0
    decisions: int = 0
    skipped: list[Skipped] = field(default_factory=list)


def adopt_rulings(workspace: Workspace, folder: Path, sites: Collection[str]) -> Adopted:
    """`sites` are those of the dataset. The workspace's own brands and decisions come first."""
    adopted = Adopted()
    if (folder / BRANDS_FILE).is_file():
        _adopt_brands(workspace, folder / BRANDS_FILE, sites, adopted)
    if (folder / DECISIONS_FILE).is_file():
        _adopt_decisions(workspace, folder / DECISIONS_FILE, sites, adopted)
    return adopted


def _adopt_brands(
    workspace: Workspace, path: Path, sites: Collection[str], adopted: Adopted
) -> None:
    db = workspace.db
    known = load_brands(db)
    names = {brand.name.casefold() for brand in known}
    fresh = [brand for brand in read_brands(path) if brand.name.casefold() not in names]
    cleared = [
        name
        for name in shop_names(db, ShopFilter())
        if name not in sites and official_brand(name, fresh) and not official_brand(name, known)
    ]

    def harmless_sites(brand: Brand) -> Iterator[str]:
        for site in brand.official_sites:
            alone = [replace(brand, official_sites=(site,))]
            if shop := next((name for name in cleared if official_brand(name, alone)), ""):
                where = f"{path}, {site} as a site of {brand.name}"
                adopted.skipped.append(Skipped(where, _outside(shop)))
            else:
                yield site

    save_brands(db, [replace(one, official_sites=tuple(harmless_sites(one))) for one in fresh])
    adopted.brands = len(fresh)


def _adopt_decisions(
    workspace: Workspace, path: Path, sites: Collection[str], adopted: Adopted
) -> None:
    db = workspace.db

    def shops_affected(proposal: Proposal) -> Iterator[str]:
        for subject in proposal.subjects:
            if proposal.kind is DecisionKind.IGNORE:
                yield from holders_of(db, sorted({subject, *spellings(subject)}), subject.lower())
            else:
                yield (
                    site_of(url if "://" in (url := refang(subject)) else f"https://{url}")
                    or subject
                )

    own = []
    for proposal in read_proposals(path):
        if proposal.kind in ANALYST_LINKS:
            reason = (
                "an analyst's link holds for all sites; `shoptrace decide --from` would make it"
            )
            adopted.skipped.append(Skipped(proposal.where, reason))
        elif shop := next((name for name in shops_affected(proposal) if name not in sites), ""):
            reason = f"{_outside(shop)}; `shoptrace decide --from` would apply the line anyway"
            adopted.skipped.append(Skipped(proposal.where, reason))
        else:
            own.append(proposal)
    before = len(list_decisions(db))
    adopted.skipped += adopt(workspace, own)
    adopted.decisions = len(list_decisions(db)) - before


def _outside(shop: str) -> str:
    return f"it bears on {shop}, which is not in the dataset"
