"""A capture as one line of JSON that names its files: the form of datasets and the workspace."""

import re
from collections.abc import Callable
from datetime import datetime
from typing import Any
from urllib.parse import urlsplit

from pydantic import BaseModel, ValidationError

from shoptrace.basics.clock import in_utc, past_time
from shoptrace.basics.errors import InputError
from shoptrace.basics.hosts import shop_name
from shoptrace.basics.pictures import picture_ending
from shoptrace.records import (
    Arrival,
    Asset,
    AssetKind,
    Capture,
    Headers,
    Hit,
    Hop,
    Lookups,
    Page,
    PageKind,
    Persona,
    Placement,
    Price,
    ProductCapture,
    Skipped,
)
from shoptrace.workspace.files import file_name

Load = Callable[[str], bytes]
Save = Callable[[bytes, str], str]  # stores content with a file extension, and returns its name

_IMAGES = ("screenshot", "result_screenshot", "header_strip")
_ANSWERS = {"whois": ".txt", "rdap": ".json", "registrar_rdap": ".json", "host_rdap": ".json"}
_PLAIN = (
    "resources",
    "own_frames_only",
    "links",
    "prices",
    "ips",
    "hits",
    "failure",
    "notes",
    "fingerprint",
    "software",
    "cloaking",
    "left_out",
    "placement",
    "lookups_only",
)
# Version 0.1.0 lacked these fields, and told of them only in notes of the following forms.
_ADDED_FIELDS = {"cloaking", "left_out", "placement"}
_CLOAKING_NOTE = re.compile(
    r"cloaking: a visitor from a search gets [^,]* at (\S*), ([^,]*) at (\S*)"
)
_LEFT_OUT_NOTE = re.compile(r"left out (.+?): (.*)")
_HOMELESS_NOTE = "the result page stands in for the home page"


class Response(BaseModel):
    url: str = ""
    status: int | None = None
    headers: Headers = ()
    request_headers: Headers = ()
    body: str | None = None

    @classmethod
    def of(cls, page: Page, save: Save) -> "Response":
        return cls(
            url=page.url,
            status=page.status,
            headers=page.headers,
            request_headers=page.request_headers,
            body=None if page.raw is None else save(page.raw, ".html"),
        )

    def page(self, usual_url: str, rendered: str | None, load: Load) -> Page:
        shown, raw = (load(name) if name else None for name in (rendered, self.body))
        url = _usable(self.url) or usual_url
        return Page(url, shown, raw, self.status, self.headers, self.request_headers)


class StoredProduct(BaseModel):
    response: Response = Response()
    rendered: str | None = None
    screenshot: str | None = None
    picture: str | None = None

    @classmethod
    def of(cls, product: ProductCapture, save: Save) -> "StoredProduct":
        rendered, screenshot, picture = product.page.rendered, product.screenshot, product.picture
        return cls(
            response=Response.of(product.page, save),
            rendered=None if rendered is None else save(rendered, ".html"),
            screenshot=_save_picture(screenshot, save) if screenshot else None,
            picture=_save_picture(picture, save) if picture else None,
        )

    def files(self) -> list[str]:
        return [*filter(None, (self.rendered, self.response.body, self.screenshot, self.picture))]

    def product(self, usual_url: str, load: Load) -> ProductCapture:
        pictures = (load(name) if name else None for name in (self.screenshot, self.picture))
        return ProductCapture(self.response.page(usual_url, self.rendered, load), *pictures)


class StoredAsset(BaseModel):
    kind: AssetKind
    url: str
    body: str

    @classmethod
    def of(cls, asset: Asset, save: Save) -> "StoredAsset":
        is_script = asset.kind is AssetKind.SCRIPT
        body = save(asset.body, ".js") if is_script else _save_picture(asset.body, save)
        return cls(kind=asset.kind, url=asset.url, body=body)


class Manifest(BaseModel):
    url: str
    captured_at: datetime | None = None
    redirects: tuple[Hop | str, ...] = ()
    pages: dict[PageKind, str] = {}
    responses: dict[PageKind, Response] = {}
    screenshot: str | None = None
    result_screenshot: str | None = None
    header_strip: str | None = None
    whois: str | None = None
    rdap: str | None = None
    registrar_rdap: str | None = None
    host_rdap: str | None = None
    dns: dict[str, tuple[str, ...]] = {}
    lookup_failures: tuple[str, ...] = ()
    unregistered: bool = False
    answered_at: dict[str, datetime] = {}
    lookups_only: bool = False
    resources: tuple[str, ...] = ()
    own_frames_only: bool = False
    links: tuple[str, ...] = ()
    prices: tuple[Price, ...] = ()
    ips: tuple[str, ...] = ()
    hits: tuple[Hit, ...] = ()
    failure: str = ""
    notes: tuple[str, ...] = ()
    fingerprint: str = ""
    software: str = ""
    cloaking: tuple[Arrival, ...] = ()
    left_out: tuple[Skipped, ...] = ()
    products: tuple[StoredProduct, ...] = ()
    page_screenshots: dict[PageKind, str] = {}
    assets: tuple[StoredAsset, ...] = ()
    placement: Placement = Placement.UNKNOWN

    @classmethod
    def parse(cls, line: str | bytes) -> "Manifest":
        try:
            manifest = cls.model_validate_json(line)
        except ValidationError as error:
            first = error.errors()[0]
            place = ".".join(map(str, first["loc"][:2]))
            raise InputError(f"{place}: {first['msg']}" if place else first["msg"]) from None
        shop_name(manifest.url)
        return _with_possible_dates(_upgraded(manifest))

    @classmethod
    def of(cls, capture: Capture, save: Save) -> "Manifest":
        """Describe a capture, saving its files."""
        fields: dict[str, Any] = {name: getattr(capture, name) for name in _PLAIN}
        for name in _IMAGES:
            if image := getattr(capture, name):
                fields[name] = save(image, ".png" if image.startswith(b"\x89PNG") else ".jpg")
        for name, extension in _ANSWERS.items():
            if answer := getattr(capture.lookups, name):
                fields[name] = save(answer, extension)
        return cls(
            url=capture.url,
            captured_at=capture.captured_at,
            redirects=tuple(hop if hop != Hop(hop.url) else hop.url for hop in capture.redirects),
            pages={
                kind: save(page.rendered, ".html")
                for kind, page in capture.pages.items()
                if page.rendered is not None
            },
            responses={
                kind: Response.of(page, save)
                for kind, page in capture.pages.items()
                if page != Page(capture.url, page.rendered)
            },
            products=tuple(StoredProduct.of(product, save) for product in capture.products),
            page_screenshots={
                kind: _save_picture(image, save) for kind, image in capture.page_screenshots.items()
            },
            assets=tuple(StoredAsset.of(asset, save) for asset in capture.assets),
            dns=dict(capture.lookups.dns),
            lookup_failures=capture.lookups.failures,
            unregistered=capture.lookups.unregistered,
            answered_at=dict(capture.lookups.answered_at),
            **fields,
        )

    def hops(self) -> tuple[Hop, ...]:
        return tuple(Hop(hop) if isinstance(hop, str) else hop for hop in self.redirects)

    def screenshots(self) -> dict[PageKind, str | None]:
        main = {PageKind.RESULT: self.result_screenshot, PageKind.HOME: self.screenshot}
        return main | self.page_screenshots

    def has_page(self, kind: PageKind) -> bool:
        return kind in self.pages or kind in self.responses

    def page_url(self, kind: PageKind) -> str:
        return self.responses.get(kind, Response()).url or self.url

    def pictures_of(self, url: str) -> tuple[str, str]:
        """The screenshot of the page at a URL and, for a product, its picture; empty if missing."""
        for product in self.products:
            if (product.response.url or self.url) == url:
                return product.screenshot or "", product.picture or ""
        found = (
            name
            for kind, name in self.screenshots().items()
            if name and self.has_page(kind) and self.page_url(kind) == url
        )
        return next(found, ""), ""

    def line(self) -> str:
        return self.model_dump_json(exclude_defaults=True)

    def stored_lines(self) -> tuple[str, str]:
        """The form in which a workspace stores it, and the one that 0.1.0 gave it."""
        return self.line(), self.model_dump_json(exclude=_ADDED_FIELDS, exclude_defaults=True)

    def stored_names(self) -> tuple[str, str]:
        line, released = self.stored_lines()
        return file_name(line.encode(), ".json"), file_name(released.encode(), ".json")

    def files(self) -> list[str]:
        """The names of all its files."""
        bodies = [response.body for response in self.responses.values()]
        others = [getattr(self, name) for name in (*_IMAGES, *_ANSWERS)]
        others += [name for product in self.products for name in product.files()]
        others += [*self.page_screenshots.values(), *(asset.body for asset in self.assets)]
        return [name for name in (*self.pages.values(), *bodies, *others) if name]

    def capture(self, load: Load) -> Capture:
        """The capture itself, with its files loaded."""

        def read(name: str | None) -> bytes | None:
            return load(name) if name else None

        pages = {
            kind: self.responses.get(kind, Response()).page(self.url, self.pages.get(kind), load)
            for kind in dict.fromkeys([*self.pages, *self.responses])
        }
        answers: dict[str, Any] = {name: read(getattr(self, name)) for name in _ANSWERS}
        fields: dict[str, Any] = {name: read(getattr(self, name)) for name in _IMAGES}
        fields |= {name: getattr(self, name) for name in _PLAIN}
        at = self.captured_at
        return Capture(
            url=self.url if "://" in self.url else f"https://{self.url}",
            captured_at=at and in_utc(at),
            redirects=self.hops(),
            pages=pages,
            products=tuple(product.product(self.url, load) for product in self.products),
            page_screenshots={kind: load(name) for kind, name in self.page_screenshots.items()},
            assets=tuple(Asset(one.kind, _usable(one.url), load(one.body)) for one in self.assets),
            lookups=Lookups(
                dns=self.dns,
                failures=self.lookup_failures,
                unregistered=self.unregistered,
                answered_at={name: in_utc(time) for name, time in self.answered_at.items()},
                **answers,
            ),
            **fields,
        )


def _save_picture(picture: bytes, save: Save) -> str:
    return save(picture, picture_ending(picture) or ".bin")


def _upgraded(manifest: Manifest) -> Manifest:
    """Fill the typed fields of a manifest of 0.1.0 from its notes."""
    if not manifest.notes or manifest.model_fields_set & _ADDED_FIELDS:
        return manifest
    cloaking: list[Arrival] = []
    left_out: list[Skipped] = []
    for note in manifest.notes:
        if found := _CLOAKING_NOTE.fullmatch(note):
            second = Persona.PHONE if found[2].startswith("a phone") else Persona.DIRECT
            cloaking += Arrival(Persona.SEARCHER, found[1]), Arrival(second, found[3])
        elif found := _LEFT_OUT_NOTE.fullmatch(note):
            left_out.append(Skipped(found[1], found[2]))
    fields: dict[str, object] = {
        "cloaking": tuple(dict.fromkeys(cloaking)),
        "left_out": tuple(left_out),
    }
    if any(note.startswith(_HOMELESS_NOTE) for note in manifest.notes):
        fields["placement"] = Placement.HOMELESS
    return manifest.model_copy(update=fields)


def _with_possible_dates(manifest: Manifest) -> Manifest:
    """A date in the future would outrank every later capture of the shop."""
    answered_at = {name: at for name, at in manifest.answered_at.items() if past_time(at)}
    if answered_at != manifest.answered_at:
        manifest = manifest.model_copy(update={"answered_at": answered_at})
    if not (at := manifest.captured_at) or past_time(at):
        return manifest
    lost = Skipped("captured_at", f"{at.date()} cannot be right, so the capture is undated")
    fields = {
        "captured_at": None,
        "left_out": (*manifest.left_out, lost),
        "notes": (*manifest.notes, lost.note),
    }
    return manifest.model_copy(update=fields)


def _usable(url: str) -> str:
    try:
        urlsplit(url)
    except ValueError:
        return ""
    return url
