"""Reads and writes the datasets of real sites."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

from shoptrace.basics.hosts import shop_name
from shoptrace.basics.tables import read_rows, read_table
from shoptrace.constraints.mining.evidence import Site
from shoptrace.features.identifiers.reading import find_identifiers
from shoptrace.pages.parsed import ParsedCapture
from shoptrace.pages.platforms import detect_platform
from shoptrace.records import Capture, PageKind, Skipped
from shoptrace.workspace.files import file_name
from shoptrace.workspace.manifest import Manifest
from shoptrace.workspace.sources.datasets import SHOPS, read_dataset

# The two campaigns of `shop-links`, by what their shops load.
SCRIPT, PLUGIN = "w7rf3f58", "selectpay-woocommrece"
_OWNER_FILES = {"storefronts": "labels.csv", "other-sites": "owners.csv"}


def read_captures(folder: Path) -> Iterator[Capture]:
    for found in read_dataset(folder):
        if isinstance(found, Skipped):
            raise SystemExit(str(found))
        yield found


def write_dataset(folder: Path, captures: Iterable[Capture]) -> Path:
    (folder / "files").mkdir(parents=True, exist_ok=True)

    def save(content: bytes, extension: str) -> str:
        name = f"files/{file_name(content, extension)}"
        (folder / name).write_bytes(content)
        return name

    lines = [Manifest.of(capture, save).line() + "\n" for capture in captures]
    (folder / SHOPS).write_text("".join(lines), "utf-8")
    return folder


def campaign_in(urls: Iterable[str]) -> str:
    """Empty if they show neither."""
    loaded = " ".join(urls)
    return next((mark for mark in (SCRIPT, PLUGIN) if mark in loaded), "")


def read_sites(folder: Path, as_kind: PageKind | None = None) -> list[Site]:
    """With `as_kind`, each site's one page is taken for a page of that kind."""
    sites = []
    for capture in read_captures(folder):
        pages = {as_kind or kind: page for kind, page in capture.pages.items()}
        parsed = ParsedCapture(replace(capture, pages=pages))
        platform = detect_platform(parsed)
        sites.append(Site(parsed.shop, find_identifiers(parsed, platform), platform=platform))
    return sites


def read_labels(path: Path) -> dict[str, str]:
    return {row.cells[0]: row.cells[1] for row in read_rows(path)[1:]}


def read_column(path: Path, name: str) -> dict[str, str]:
    """By the shop's name; empty if there is no such file."""
    rows = read_table(path, ["shop", name]).records() if path.exists() else ()
    return {shop_name(row["shop"]): row[name] for _, row in rows}


def read_owners(data: Path) -> dict[str, str]:
    """The owner of each site in the datasets that name one."""
    labels = (read_labels(data / name / file) for name, file in _OWNER_FILES.items())
    return {site: owner for one in labels for site, owner in one.items()}


def legitimate_only(data: Path, sites: Iterable[Site]) -> list[Site]:
    verdicts = read_labels(data / "shop-links" / "verdicts.csv")
    return [site for site in sites if verdicts.get(site.name, "legitimate") == "legitimate"]
