"""The queries for the IDs, contacts, hashes and hosts that some shops have as their own."""

import re
from collections.abc import Iterator, Sequence
from itertools import islice

from shoptrace.basics.hosts import domain_of, owner_domain
from shoptrace.basics.reference_lists import load_lists
from shoptrace.constraints.mining import guards
from shoptrace.constraints.mining.evidence import Strength
from shoptrace.discovery.pivot_syntax import quoted, urlscan_term
from shoptrace.features.identifiers.accounts import ACCOUNT_KINDS
from shoptrace.features.identifiers.kinds import KINDS, label
from shoptrace.features.identifiers.payees import PAYEE_KINDS
from shoptrace.pages.parsed import ParsedCapture
from shoptrace.records import PivotQuery, PivotService
from shoptrace.workspace.brands import load_brands
from shoptrace.workspace.decisions import ignored_values
from shoptrace.workspace.folder import Workspace
from shoptrace.workspace.links import strongest_link
from shoptrace.workspace.membership import program_ids_of
from shoptrace.workspace.pivots import count_values
from shoptrace.workspace.shops import (
    Role,
    ShopFilter,
    holders_of_value,
    innocent_names,
    list_ids,
    select_shops,
)

_MOST_QUERIES = 12
_LEAST_WEAK_SHARE = 0.2
_SHOWN_KINDS = {*ACCOUNT_KINDS, *PAYEE_KINDS, "email", "paypal_business", "phone"}
_URLSCAN_FIELDS = {
    "script": "filename",
    "script_hash": "hash",
    "favicon": "hash",
    "ip": "page.ip",
    "backend": "domain",
    "image_host": "domain",
    "payment_host": "domain",
}
_DISTINCTIVE = re.compile(r".+@.+|\+\d{8,}|\d{12,}|(?=.*\d)(?=.*[A-Za-z]).{8,}")
_WRITTEN_PHONE = re.compile(r"\d[\d ()./-]{5,24}\d")
_PHONE_ENDING = 7  # digits; what comes before them differs between national and other forms


def value_queries(
    workspace: Workspace, names: Sequence[str], typical: ParsedCapture
) -> Iterator[PivotQuery]:
    """For the values that most of the shops have. `typical` shows how they are written."""
    text = "\n".join(page.text for page in typical.pages.values())
    loaded = "\n".join(typical.resources)

    def queries(kind: str, value: str, share: float) -> Iterator[PivotQuery]:
        if field := _URLSCAN_FIELDS.get(kind):
            yield PivotQuery(PivotService.URLSCAN, urlscan_term(field, value), label(kind), share)
        elif is_distinctive(value):
            written = _as_written(kind, value, text)
            yield PivotQuery(PivotService.ENGINES, quoted(written), label(kind), share)
            if kind in ACCOUNT_KINDS and value in loaded:  # engines index no scripts
                term = urlscan_term("filename", value)
                yield PivotQuery(PivotService.URLSCAN, term, label(kind), share)

    found = (query for value in own_values(workspace, names) for query in queries(*value))
    return islice(found, _MOST_QUERIES)


def is_distinctive(value: str) -> bool:
    """A short number or a plain word is on countless pages by chance."""
    return bool(_DISTINCTIVE.fullmatch(value))


def own_values(workspace: Workspace, names: Sequence[str]) -> Iterator[tuple[str, str, float]]:
    """Each with its share. Linking has judged only the values that two sites have."""
    db, lists = workspace.db, load_lists(workspace.settings.evidence.lists)
    ignored = ignored_values(db)
    official = {domain_of(site) for brand in load_brands(db) for site in brand.official_sites}
    platforms = {shop.platform for shop in select_shops(db, ShopFilter(names=names))}
    own_hosts = {*names, *map(domain_of, names)}
    innocent = set(map(domain_of, innocent_names(db)))
    programs = {*program_ids_of(db, names).values()}
    fellows = set[int]().union(*(list_ids(db, ShopFilter(program=one)) for one in programs))

    def is_of_a_stranger(kind: str, value: str) -> bool:
        if not (domain := guards.domain_in(kind, value)) or domain in lists.free_mail:
            return False
        owner = owner_domain(domain)
        return owner in official or owner in innocent or owner in lists.established_domains

    def is_on_honest_site(kind: str, value: str) -> bool:
        strangers = holders_of_value(db, kind, value) - fellows
        holders = ShopFilter(ids=strangers, clustered=False, role=Role.SHOP)
        return any(shop.name not in names for shop in select_shops(db, holders, limit=2))

    for kind, value, holders, is_on_pages in count_values(db, names):
        share = holders / len(names)
        if not (kind in _URLSCAN_FIELDS or (kind in _SHOWN_KINDS and is_on_pages)):
            continue
        if not KINDS[kind].strong and (holders < min(2, len(names)) or share < _LEAST_WEAK_SHARE):
            continue
        if holders == 1 and guards.domain_in(kind, value) in own_hosts:
            continue  # it would find only that shop
        link = strongest_link(db, kind, value)
        if not (
            (link and link.strength in (Strength.IGNORED, Strength.HELD))
            or value in ignored
            or guards.objection(kind, value, lists)
            or any(guards.is_set_by_platform(kind, platform) for platform in platforms)
            or is_of_a_stranger(kind, value)
            or is_on_honest_site(kind, value)
        ):
            yield kind, value, share


def _as_written(kind: str, value: str, text: str) -> str:
    """Engines take each group of digits for a word, so a number is grouped as on the page."""
    if kind == "phone":
        numbers = _WRITTEN_PHONE.findall(text)
        ending = value[-_PHONE_ENDING:]
        return next((one for one in numbers if re.sub(r"\D", "", one).endswith(ending)), value)
    grouped = value.isalnum() and re.search("[ ./-]?".join(value), text)
    return grouped[0] if grouped else value
