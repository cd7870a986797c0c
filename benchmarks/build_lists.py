"""Builds the bundled reference lists that come from public lists and from real sites.

python -m benchmarks.build_lists DATA [--mirror URL|FOLDER]
"""

import argparse
import subprocess
import sys
from collections import defaultdict
from datetime import UTC, datetime
from pathlib import Path

from benchmarks.learned_lists import learn_lists
from benchmarks.real_sites import legitimate_only, read_captures, read_owners, read_sites
from shoptrace.basics.hosts import domain_of, owner_domain
from shoptrace.basics.reference_lists import BUNDLED, load_lists
from shoptrace.features.identifiers.contacts import phone_region
from shoptrace.features.identifiers.provenance import Whose, attribute_contacts
from shoptrace.pages.parsed import ParsedCapture
from shoptrace.workspace.list_updates import update_lists

DATASETS = ("shop-links", "other-sites", "storefronts", "policies")
_NAMED_BY = 3  # sites; two are often sisters that name their parent
_CREDIT = """\
# Counted in the data of Ning-Ning Wang (wondernnw/in-browser-ai-for-fake-shop-detection), Zyte
# (product-extraction-benchmark), Murrough-Foley (web-content-extraction-benchmark, CC BY 4.0) and
# the UT Center for Identity (DMOZ-Privacy-Policy-Corpus-CODASPY21).
"""


def write_public(mirror: str) -> None:
    for update in update_lists(BUNDLED, mirror):
        if update.failure:
            sys.exit(f"{update.file_name}: {update.failure}")
        print(f"{update.file_name}: {update.entries:,}")


def outsiders(folder: Path) -> set[str]:
    """The phones and mail domains that several sites name as an outsider's, and few as theirs."""
    holders: dict[tuple[str, Whose], set[str]] = defaultdict(set)
    members = set()  # whoever names one of these is likely its sister
    for parsed in map(ParsedCapture, read_captures(folder)):
        owner = domain_of(parsed.shop)
        members.add(owner)
        region = phone_region(parsed.pages.values(), owner)
        for page_kind, page in parsed.pages.items():
            for (kind, value), whose in attribute_contacts(page, page_kind, owner, region).items():
                if kind in ("email", "phone"):
                    name = owner_domain(value.partition("@")[2]) if kind == "email" else value
                    holders[name, whose].add(owner)
    return {
        name
        for (name, whose), owners in holders.items()
        if whose is Whose.OTHERS and name not in members and name not in load_lists().free_mail
        if len(owners) >= max(_NAMED_BY, 2 * len(holders.get((name, Whose.OWN), ())))
    }


def write_learned(data: Path) -> None:
    sites = legitimate_only(data, (site for name in DATASETS for site in read_sites(data / name)))
    lists = learn_lists(sites, read_owners(data))
    named = outsiders(data / "policies") | outsiders(data / "other-sites")
    for name, about, entries in (
        (
            "legitimate-values",
            "Hosts and IDs that unrelated sites share, and the outsiders that they name",
            lists.legitimate_values | named,
        ),
        (
            "surveyed-platforms",
            "Platforms seen so often that legitimate-values holds their own IDs",
            lists.surveyed_platforms,
        ),
    ):
        stamp = f"# Written by benchmarks/build_lists.py on {datetime.now(UTC):%Y-%m-%d}."
        text = "\n".join([f"# {about}.", _CREDIT + stamp, *sorted(entries), ""])
        (BUNDLED / f"{name}.txt").write_text(text, encoding="utf-8")
        print(f"{name}.txt: {len(entries):,}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help=f"holds {', '.join(DATASETS)}")
    parser.add_argument("--mirror", default="", help="as for `shoptrace update-lists`")
    parser.add_argument("--learned-only", action="store_true", help="download nothing")
    arguments = parser.parse_args()
    if arguments.learned_only:
        write_learned(arguments.data)
    else:
        write_public(arguments.mirror)
        # This process has read the old public lists, and the sites are to be read with the new.
        again = ["-m", "benchmarks.build_lists", str(arguments.data), "--learned-only"]
        sys.exit(subprocess.call([sys.executable, *again]))
