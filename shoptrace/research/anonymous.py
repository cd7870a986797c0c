"""A capture without its personal data."""

import codecs
import json
import re
from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache
from itertools import chain
from typing import Any

import numpy as np

from shoptrace.basics.clock import stamp
from shoptrace.basics.hosts import host_of, shop_name
from shoptrace.basics.text import decode, fold
from shoptrace.features.identifiers.contacts import linked_contacts, page_contacts, phone_region
from shoptrace.features.identifiers.declared import script_values
from shoptrace.features.identifiers.files import inline_pictures, page_of_picture
from shoptrace.features.identifiers.normalise import phone_number, postal_address
from shoptrace.features.identifiers.payees import find_payees
from shoptrace.features.registration import parse_registration
from shoptrace.features.views import header
from shoptrace.pages.parsed import ParsedPage
from shoptrace.records import (
    Asset,
    AssetKind,
    Capture,
    Headers,
    Lookups,
    Page,
    PageKind,
    ProductCapture,
    Registration,
    Skipped,
)
from shoptrace.research.people import named_people, people_in_structured_data, shown_phones
from shoptrace.research.pseudonyms import Pseudonyms
from shoptrace.research.redaction import Redactor, declared_phones
from shoptrace.research.unescaping import Unescaped

_SECRET_HEADERS = ("cookie", "authorization", "proxy-authorization", "x-forwarded-for")
_INLINE_PICTURE = re.compile(rb"data:image/[\w+]{1,9};base64,[\w+/=]*")
_ORIGIN = re.compile(r"(?:([a-zA-Z]+://)(?:[^/?#]*@)?([^/?#]*))?(.*)", re.DOTALL)
_INLINE_TAG = re.compile(r"(?i)</?(?:a|b|em|font|i|span|strong|u|wbr)(?:\s[^<>]{0,500})?/?>")


def personal_values(capture: Capture) -> Iterator[tuple[str, str]]:
    """The kind and value of what `Pseudonyms` has to learn from a capture."""
    host = host_of(shop_name(capture.url))
    by_kind = sorted(
        _with_pictures_read(capture).items(), key=lambda item: item[0] != PageKind.HOME
    )
    pages = [
        ParsedPage(replace(page, rendered=form))
        for page in (*(page for _, page in by_kind), *(one.page for one in capture.products))
        for form in dict.fromkeys([page.rendered, page.raw])
        if form is not None
    ]
    region = phone_region(pages, host)
    yield from linked_contacts(capture.links, region)
    shown = set()
    for parsed in pages:
        yield from page_contacts(parsed, region)
        yield from _in_markup(parsed.html)
        yield from (one for _, code in parsed.scripts for one in script_values(code, host, region))
        # A tag within a line may part a label from its value, or lie inside a name or a number.
        joined = ParsedPage(
            Page(capture.url, _INLINE_TAG.sub("", parsed.html).encode(errors="replace"))
        )
        shown |= {parsed.text, joined.text}
    for text in shown:
        yield from _in_text(text, region)
    for script in (asset for asset in capture.assets if asset.kind is AssetKind.SCRIPT):
        yield from _in_markup(decode(script.body))
        yield from script_values(decode(script.body), host, region)
    headers = (pair for page in capture.pages.values() for pair in page.headers)
    texts = [capture.failure, *capture.notes, *(f"{name}: {value}" for name, value in headers)]
    texts += chain(capture.lookups.failures, *capture.lookups.dns.values())
    yield from _in_text("\n".join(texts), region)
    yield from _in_markup("\n".join([capture.url, *capture.links, *capture.resources, *texts]))
    record = parse_registration(host, capture.lookups)
    yield "phone", phone_number(record.registrant_phone) or record.registrant_phone
    yield "address", postal_address(record.registrant_address)
    for name in (record.registrant_name, record.registrant_organisation):
        if fold(name) != fold(record.registrar):
            yield "registrant", fold(name)


def _with_pictures_read(capture: Capture) -> dict[PageKind, Page]:
    """The pages, with the words of the contact pages' pictures in place of those pictures."""
    pages = dict(capture.pages)
    fetched = [asset.body for asset in capture.assets if asset.kind is AssetKind.PICTURE]
    for kind in (kind for kind in (PageKind.CONTACT, PageKind.LEGAL) if kind in pages):
        page = pages[kind]
        if pictures := [*fetched, *inline_pictures(ParsedPage(page))]:
            read = (page_of_picture(picture, page.url).html for picture in pictures)
            words = "".join(read).encode("ascii", "xmlcharrefreplace")
            rendered, raw = (
                form and _INLINE_PICTURE.sub(b"data:,", form) + words
                for form in (page.rendered, page.raw)
            )
            pages[kind], fetched = replace(page, rendered=rendered, raw=raw), []
    return pages


def _in_markup(markup: str) -> Iterator[tuple[str, str]]:
    view = Unescaped(markup)
    plain = view.plain
    yield from (("phone", number) for number in declared_phones(view))
    yield from (("person", name) for name in people_in_structured_data(plain))
    yield from ((payee.kind, payee.value) for payee in find_payees(plain))


def _in_text(text: str, region: str) -> Iterator[tuple[str, str]]:
    plain = re.sub(r"[^\S\n]+", " ", Unescaped(text).plain)
    yield from (("phone", number) for number in shown_phones(plain, region))
    yield from (("person", name) for name in named_people(plain))
    yield from ((payee.kind, payee.value) for payee in find_payees(plain))


class Anonymiser:
    def __init__(self, pseudonyms: Pseudonyms) -> None:
        self.pseudonyms = pseudonyms
        self._redact_page = Redactor(pseudonyms)
        self.redact = lru_cache(maxsize=10_000)(self._redact_page)  # shops share links and headers

    def __call__(self, capture: Capture) -> Capture:
        """Screenshots go, since nothing here can find a contact in a picture."""
        redact, url = self.redact, self._url
        return replace(
            capture,
            url=url(capture.url),
            redirects=tuple(replace(hop, url=url(hop.url)) for hop in capture.redirects),
            pages={kind: self._page(page) for kind, page in _with_pictures_read(capture).items()},
            products=tuple(ProductCapture(self._page(one.page)) for one in capture.products),
            page_screenshots={},
            assets=tuple(self._asset(a) for a in capture.assets if a.kind is not AssetKind.PICTURE),
            screenshot=None,
            result_screenshot=None,
            header_strip=_scrambled_header(capture),
            resources=tuple(map(url, capture.resources)),
            links=tuple(map(redact, capture.links)),
            lookups=self._lookups(capture),
            hits=tuple(replace(h, url=url(h.url), query=redact(h.query)) for h in capture.hits),
            failure=redact(capture.failure),
            notes=tuple(map(redact, capture.notes)),
            left_out=tuple(Skipped(redact(x.where), redact(x.reason)) for x in capture.left_out),
            fingerprint="",
        )

    def _url(self, url: str) -> str:
        """A host is never changed, and a user name before it goes."""
        parts = _ORIGIN.fullmatch(url)
        assert parts
        return f"{parts[1] or ''}{parts[2] or ''}{self.redact(parts[3])}"

    def _page(self, page: Page) -> Page:
        forms = {
            form: form and self._markup(form, page.charset) for form in {page.rendered, page.raw}
        }
        return replace(
            page,
            url=self._url(page.url),
            rendered=forms[page.rendered],
            raw=forms[page.raw],
            headers=self._headers(page.headers),
            request_headers=self._headers(page.request_headers),
        )

    def _asset(self, asset: Asset) -> Asset:
        body = self._markup(asset.body, "") if asset.kind is AssetKind.SCRIPT else asset.body
        return Asset(asset.kind, self._url(asset.url), body)

    def _markup(self, content: bytes, charset: str) -> bytes:
        """A page in another encoding becomes UTF-8, with a mark that overrules what it declares."""
        text = decode(content, charset)
        if (new := self._redact_page(text)) == text:
            return content
        was_utf8 = text.encode(errors="replace") == content
        return (b"" if was_utf8 else codecs.BOM_UTF8) + new.encode(errors="replace")

    def _headers(self, headers: Headers) -> Headers:
        """Cookies keep their names, which tell the platform."""
        return tuple(
            (
                name,
                re.sub("=.*", "=", value) if name.lower() == "set-cookie" else self.redact(value),
            )
            for name, value in headers
            if name.lower() not in _SECRET_HEADERS
        )

    def _lookups(self, capture: Capture) -> Lookups:
        """Registries name people in countless layouts, so only the fields that we read are kept."""
        lookups = capture.lookups
        record = parse_registration(host_of(shop_name(capture.url)), lookups)
        hoster = _entity("registrant", kind="org", fn=record.hoster)
        network = {"entities": [hoster, _entity("abuse", email=self.redact(record.hoster_abuse))]}
        has_record = lookups.whois or lookups.rdap or lookups.registrar_rdap
        times = {
            name: lookups.answered_at.get(name) for name in ("dns", "host_rdap", "unregistered")
        }
        of_domain = (record.registrar_at, record.registrant_at, record.statuses_at)
        times["rdap"] = min(filter(None, of_domain), default=None) if has_record else None
        return Lookups(
            dns={k: tuple(map(self.redact, v)) for k, v in lookups.dns.items() if k != "SOA"},
            rdap=json.dumps(self._domain(record)).encode() if has_record else None,
            host_rdap=json.dumps(network).encode() if lookups.host_rdap else None,
            failures=tuple(map(self.redact, lookups.failures)),
            answered_at={name: at for name, at in times.items() if at},
            unregistered=lookups.unregistered,
        )

    def _domain(self, record: Registration) -> dict[str, Any]:
        pseudonyms = self.pseudonyms
        person, firm = (
            name if fold(name) == fold(record.registrar) else pseudonyms.name(name)
            for name in (record.registrant_name, record.registrant_organisation)
        )
        if address := postal_address(record.registrant_address):
            address = pseudonyms.of("address", address)
        else:
            address = pseudonyms.words(record.registrant_address)
        phone = phone_number(record.registrant_phone)
        registrant = _entity(
            "registrant",
            fn=person,
            org=firm,
            email=record.registrant_email and pseudonyms.email(record.registrant_email),
            tel=phone and pseudonyms.of("phone", phone),
            adr=address and ["", "", address, "", "", "", ""],
        )
        events = {"registration": record.created, "expiration": record.expires}
        return {
            "objectClassName": "domain",
            "remarks": [{"description": ["Rewritten by shoptrace, with pseudonyms."]}],
            "events": [
                {"eventAction": e, "eventDate": stamp(at)} for e, at in events.items() if at
            ],
            "status": list(record.statuses),
            "nameservers": [{"ldhName": name} for name in record.name_servers],
            "entities": [
                _entity("registrar", fn=record.registrar),
                _entity("abuse", email=self.redact(record.registrar_abuse)),
                registrant,
            ],
        }


def _entity(role: str, **properties: object) -> dict[str, Any]:
    card = [[name, {}, "text", value] for name, value in properties.items() if value]
    return {"roles": [role], "vcardArray": ["vcard", [["version", {}, "text", "4.0"], *card]]}


def _scrambled_header(capture: Capture) -> bytes | None:
    """The header with the pixels of each cell sorted: its histograms stay, and its text goes."""
    import cv2

    strip, _ = header.header_of(capture)
    if strip is None:
        return None
    strip = strip.copy()
    for band in np.split(strip, header.HEIGHTS[:-1]):
        for offset in range(step := header.PIXEL_STEP):
            for cell in np.array_split(band[:, offset::step], header.COLUMNS, axis=1):
                pixels = cell.reshape(-1, 3)
                cell[:] = pixels[np.lexsort(pixels.T)].reshape(cell.shape)
    return bytes(cv2.imencode(".png", strip)[1].tobytes())
