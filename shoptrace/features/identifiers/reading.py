"""The values of a capture that may tie it to other shops. The miner judges them."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from html import unescape
from urllib.parse import unquote

from shoptrace.basics.anchors import Anchors, spans_around
from shoptrace.basics.hosts import (
    host_of,
    ip_address,
    is_address,
    is_tenant,
    owner_domain,
    owner_of,
    shop_name,
)
from shoptrace.basics.reference_lists import load_lists
from shoptrace.basics.sequences import both_ends
from shoptrace.basics.text import decode, fold
from shoptrace.features.identifiers.accounts import ACCOUNTS
from shoptrace.features.identifiers.contacts import linked_contacts, phone_region
from shoptrace.features.identifiers.credits import credited_hosts
from shoptrace.features.identifiers.declared import script_values, structured_values
from shoptrace.features.identifiers.files import (
    file_hash,
    inline_pictures,
    is_published,
    page_of_picture,
)
from shoptrace.features.identifiers.normalise import (
    email_address,
    phone_number,
    postal_address,
)
from shoptrace.features.identifiers.payees import PAYEE_KINDS
from shoptrace.features.identifiers.payments import (
    is_public_processor,
    payment_hosts,
    paypal_accounts,
)
from shoptrace.features.identifiers.provenance import own_contacts
from shoptrace.features.identifiers.references import linked_references, loaded_references
from shoptrace.pages.frames import foreign_frames, own_requests
from shoptrace.pages.parsed import ParsedCapture, ParsedPage
from shoptrace.pages.platforms import detect_platform, is_hosted
from shoptrace.pages.state import is_live
from shoptrace.records import Asset, AssetKind, Capture, Identifier, PageKind, Registration

MOST_OF_A_KIND = 8  # for one shop
_MOST_TRIES = 24  # for one anchor on one page: half from the top, half from the foot
_REACH = 400  # bytes on each side of an anchor
_MOST_SCRIPTS = 100  # of one page
_NO_CODE = re.compile(r"(?i)json|template")  # in a script's type

_ANCHORS = Anchors(anchor for account in ACCOUNTS for anchor in account.anchors)
_PATTERNS = {account.kind: re.compile(account.pattern, re.ASCII) for account in ACCOUNTS}


def find_identifiers(parsed: ParsedCapture, platform: str | None = None) -> tuple[Identifier, ...]:
    """Read the pages and URLs. Pass `platform` if it has been detected already."""
    host = host_of(parsed.shop)
    owner = owner_domain(host)
    hosted = is_hosted(detect_platform(parsed) if platform is None else platform)
    region = phone_region(filter(None, [parsed.home, *parsed.pages.values()]), host)
    found: list[Identifier] = []
    pages = [(kind, parsed.pages.get(kind)) for kind in PageKind]
    pages += [(PageKind.PRODUCT, page) for page in parsed.products[1:]]
    for kind, page in pages:
        # An error or a challenge in place of a policy would give its provider's values.
        if page and (page is parsed.home or is_live(page)):
            found += _from(kind.value, _page_values(page, kind, owner, region))
    for asset in parsed.capture.assets:
        found += _from(asset.kind.value, _asset_values(asset, owner, region))
    requests = own_requests(parsed)
    loaded = dict.fromkeys([*requests, *(parsed.home.resources if parsed.home else ())])
    frames = foreign_frames(parsed.pages.values(), owner)
    found += _from("resources", find_accounts("\n".join(requests).encode(errors="replace")))
    found += _from("resources", loaded_references(loaded, frames, owner, hosted))
    found += _from("links", linked_contacts(parsed.capture.links, region))
    found += _from("links", linked_references(parsed.links, owner))
    if parsed.home:
        has_back_end = any(one.kind == "backend" for one in found)
        hosts = credited_hosts(parsed.home, host, owner, loaded, has_back_end)
        found += _from("links", (("provider", domain) for domain in hosts))
    return _select([*found, *_mail_domains(found, owner)])


def lookup_identifiers(capture: Capture, registration: Registration) -> tuple[Identifier, ...]:
    """Read the answers of DNS and the registries. A tenant's are all its platform's."""
    host = host_of(shop_name(capture.url))
    if is_tenant(host):
        return ()
    dns = capture.lookups.dns
    ips = [*capture.ips, *sorted(dns.get("A", ())), *sorted(dns.get("AAAA", ())), host]
    servers = {name.lower().rstrip(".") for name in dns.get("NS") or registration.name_servers}
    found = [
        *_from("dns", (("ip", ip_address(ip)) for ip in ips)),
        *_from("dns", [("name_servers", " ".join(sorted(servers)))]),
        *_from("dns", find_accounts("\n".join(dns.get("TXT", ())).encode(errors="replace"))),
        *_from("registration", () if is_address(host) else _registrant(registration)),
    ]
    return _select([*found, *_mail_domains(found, owner_domain(host))])


def find_accounts(data: bytes) -> Iterator[tuple[str, str]]:
    """The kind and value of each vendor's account ID in markup or URLs."""
    offsets = _ANCHORS.find(data)
    for account in ACCOUNTS:
        for anchor in account.anchors:
            places = both_ends(offsets.get(anchor, ()), _MOST_TRIES)
            for start, end in spans_around(places, _REACH):
                text = _unescape(data[start:end].decode(errors="replace"))
                for match in _PATTERNS[account.kind].finditer(text):
                    if match.end() < len(text) or end >= len(data):  # else it may be cut short
                        yield account.kind, account.prefix + next(filter(None, match.groups()))


def _unescape(text: str) -> str:
    # Only whole entities: `unescape` alone would read "&currency=" as "¤cy=".
    text = re.sub(r"&#?\w{2,6};", lambda entity: unescape(entity[0]), unquote(text))
    return text.replace("\\u0026", "&").replace("\\n", "\n").replace("\\", "")


def _page_values(
    page: ParsedPage, kind: PageKind, owner: str, region: str
) -> Iterator[tuple[str, str]]:
    yield from paypal_accounts(page)
    if kind in (PageKind.CART, PageKind.CHECKOUT):
        yield from payment_hosts(page, kind, owner)
    if kind is PageKind.CHECKOUT and (domain := owner_of(page.page.url)) not in (owner, ""):
        # The IDs and contacts are that host's. Only one of the operator's own shows who is paid.
        contacts = () if is_public_processor(domain) else own_contacts(page, kind, owner, region)
        yield from (contact for contact in contacts if contact[0] in PAYEE_KINDS)
        return
    yield from find_accounts(page.tree.raw_html)
    if page.page.rendered and page.page.raw:
        yield from find_accounts(page.page.raw)
    yield from own_contacts(page, kind, owner, region)
    yield from structured_values(page, owner, region)
    inline = (one for one in page.elements.nodes("script") if "src" not in one.attrs)
    code = [one for one in inline if not _NO_CODE.search(one.attrs.get("type") or "")]
    for script in code[:_MOST_SCRIPTS]:
        yield from script_values(script.text(), owner, region)
    if kind in (PageKind.CONTACT, PageKind.LEGAL):
        for picture in inline_pictures(page):
            yield from own_contacts(page_of_picture(picture, page.page.url), kind, owner, region)


def _asset_values(asset: Asset, owner: str, region: str) -> Iterator[tuple[str, str]]:
    yield from file_hash(asset)
    if asset.kind is AssetKind.PICTURE:
        page = page_of_picture(asset.body, asset.url)
        yield from own_contacts(page, PageKind.CONTACT, owner, region)
    elif asset.kind is AssetKind.SCRIPT and not is_published(asset):
        yield from find_accounts(asset.body)
        yield from script_values(decode(asset.body), owner, region)


def _registrant(registration: Registration) -> Iterator[tuple[str, str]]:
    email = email_address(registration.registrant_email)
    if email and (email.startswith("abuse") or email == registration.registrar_abuse.lower()):
        return  # the registrar has put in its own contact
    for name in (registration.registrant_name, registration.registrant_organisation):
        if fold(name) != fold(registration.registrar):
            yield "registrant", fold(name[:200])
    yield "email", email
    yield "phone", phone_number(registration.registrant_phone[:40])
    address = registration.registrant_address[:300]
    is_whole = len(address.split()) >= 4 and re.search(r"\d", address)  # not just a province
    yield "address", postal_address(address) or (fold(address) if is_whole else "")


def _mail_domains(found: list[Identifier], owner: str) -> Iterator[Identifier]:
    lists = load_lists()
    for email in found:
        if email.kind == "email":
            domain = owner_domain(email.value.partition("@")[2])
            if domain != owner and domain not in lists.free_mail and domain not in lists.services:
                yield Identifier("mail_domain", domain, email.source)


def _from(source: str, values: Iterable[tuple[str, str]]) -> list[Identifier]:
    return [Identifier(kind, value, source) for kind, value in dict.fromkeys(values) if value]


def _select(found: list[Identifier]) -> tuple[Identifier, ...]:
    """Each value once, from where it was first seen, and only the first few of a kind."""
    kinds = {identifier.kind for identifier in found}
    platforms_own = {account.kind for account in ACCOUNTS if account.yields_to in kinds}
    chosen: dict[tuple[str, str], Identifier] = {}
    counts: Counter[str] = Counter()
    for identifier in found:
        kind, value = identifier.kind, identifier.value
        if kind not in platforms_own and counts[kind] < MOST_OF_A_KIND:
            counts[kind] += (kind, value) not in chosen
            chosen.setdefault((kind, value), identifier)
    return tuple(sorted(chosen.values()))
