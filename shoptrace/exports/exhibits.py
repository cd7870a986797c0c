"""What an evidence pack shows of each shop, and the captures on which that rests."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple

from shoptrace.analyst.dossiers import redirect_chain
from shoptrace.analyst.products import Offer, captured_offers, offers
from shoptrace.basics.clock import stamp
from shoptrace.basics.errors import InputError
from shoptrace.basics.hosts import host_of, shop_name
from shoptrace.basics.pictures import is_safe_picture
from shoptrace.constraints.mining.evidence import Link
from shoptrace.exports.exhibit_values import ShopValues, ValueCiter
from shoptrace.exports.selection import Selection
from shoptrace.records import Brand, Hit, Hop, PageKind, Registration
from shoptrace.workspace import history, lookups
from shoptrace.workspace.attachments import Attachment, attachments_of_shop
from shoptrace.workspace.export_queries import captures_to_exhibit
from shoptrace.workspace.files import DamagedFileError, file_name
from shoptrace.workspace.listings import listings_of_shop
from shoptrace.workspace.manifest import Manifest
from shoptrace.workspace.redirects import REDIRECT, redirecting_url
from shoptrace.workspace.shops import Role, ShopFilter, StoredShop, shop_names
from shoptrace.workspace.timestamps import CaptureTimestamp, timestamp_of

_LONGEST_FOLDER = 60  # characters of a host: Windows unpacks paths of up to 260
_OF_A_REDIRECT = ("url", "captured_at", "redirects", "software")
_ANSWERS = {
    "whois": "whois.txt",
    "rdap": "rdap.json",
    "registrar_rdap": "rdap-registrar.json",
    "host_rdap": "rdap-host.json",
}


class HostRole(StrEnum):
    """What a pack says of a host in a chain of redirects."""

    ACCUSED = "accused"
    VICTIM = "victim"
    OTHER = "not accused"


class RedirectStep(NamedTuple):
    hop: Hop
    role: HostRole


@dataclass(frozen=True)
class ExhibitedCapture:
    """A capture, with the names of its files in the pack."""

    id: int
    manifest: Manifest
    folder: str
    products: Sequence[Offer]  # those of which it is the latest capture
    steps: Sequence[RedirectStep]  # the last is where it ended; none without a redirect
    timestamp: CaptureTimestamp | None  # None too if the pack holds only a part of the capture

    @property
    def at(self) -> str:
        return stamp(self.manifest.captured_at) if self.manifest.captured_at else ""

    @property
    def answered_at(self) -> dict[str, str]:
        return {name: stamp(at) for name, at in self.manifest.answered_at.items()}

    @property
    def screenshots(self) -> list[tuple[str, str, str]]:
        """The caption, the URL and the stored name, of those that show no product page."""
        manifest, shown = self.manifest, {one.screenshot for one in self.products}
        images = (
            ("The page that was found", PageKind.RESULT, manifest.result_screenshot),
            ("The home page", PageKind.HOME, manifest.screenshot),
            *((f"The {k} page", k, name) for k, name in manifest.page_screenshots.items()),
        )
        return [
            (caption, manifest.page_url(kind), name)
            for caption, kind, name in images
            if name and name not in shown
        ]

    def path_of(self, stored_name: str) -> str:
        return next((path for path, name in self.files() if name == stored_name), "")

    def files(self) -> Iterator[tuple[str, str]]:
        """The path in the pack and the stored name. Pages end in .txt, so that they never run."""
        manifest = self.manifest
        parts: list[tuple[str, str | None]] = [*manifest.screenshots().items()]
        parts += [(f"{kind}.rendered", name) for kind, name in manifest.pages.items()]
        parts += [(f"{kind}.raw", response.body) for kind, response in manifest.responses.items()]
        for number, one in enumerate(manifest.products, start=1):
            stem = f"listing-{number}"
            parts += [(stem, one.screenshot), (f"{stem}.picture", one.picture)]
            parts += [(f"{stem}.rendered", one.rendered), (f"{stem}.raw", one.response.body)]
        parts += [(f"{one.kind}-{n}", one.body) for n, one in enumerate(manifest.assets, start=1)]
        for stem, name in parts:
            if name:
                ending = name[name.rindex(".") :] + ("" if is_safe_picture(name) else ".txt")
                yield f"{self.folder}/{stem}{ending}", name
        for field, file in _ANSWERS.items():
            if name := getattr(manifest, field):
                yield f"{self.folder}/{file}", name


@dataclass(frozen=True)
class Exhibit:
    number: int
    shop: StoredShop
    registration: Registration
    hits: list[Hit]
    brands: list[Brand]
    listings: list[Offer]  # of those brands
    values: ShopValues
    attachments: list[Attachment]
    captures: list[ExhibitedCapture]  # newest first
    redirecting_urls: dict[int | None, str]  # by capture: the shop's URL that led there
    destination_role: HostRole | None  # of the host to which it now redirects

    @property
    def url(self) -> str:
        """That of its last live capture."""
        live = self.capture(self.shop.capture_id)
        return self.shop.planted_url or (live.manifest.url if live else self.shop.name)

    @property
    def captured_at(self) -> str:
        live = self.capture(self.shop.capture_id) or next(iter(self.captures), None)
        return live.at if live else ""

    @property
    def listed_brands(self) -> set[str]:
        return {brand for offer in self.listings for brand in offer.brands}

    def capture(self, capture_id: int | None) -> ExhibitedCapture | None:
        return next((one for one in self.captures if one.id == capture_id), None)

    def url_of(self, sighting: history.Sighting) -> str:
        """Of the page that showed a value; empty if no one page did."""
        if sighting.source == REDIRECT:
            return self.redirecting_urls[sighting.capture_id]
        capture = self.capture(sighting.capture_id)
        if not capture or sighting.source not in list(PageKind):
            return ""
        kind, manifest = PageKind(sighting.source), capture.manifest
        return manifest.page_url(kind) if manifest.has_page(kind) else ""

    def shows_product(self, brand: str) -> bool:
        """Was the page of a product captured, and one of this brand if one is given?"""
        products = (one for capture in self.captures for one in capture.products)
        return any(not brand or brand in one.brands for one in products)


class ExhibitGatherer:
    def __init__(
        self, selection: Selection, shops: Sequence[StoredShop], links: Iterable[Link]
    ) -> None:
        """The shops are numbered in their order, and the links are those among them."""
        self._selection, self._db = selection, selection.db
        self.numbers = {shop.name: number for number, shop in enumerate(shops, start=1)}
        self._citer = ValueCiter(self._db, links, self.numbers)
        self._doorways = set(shop_names(self._db, ShopFilter(role=Role.DOORWAY)))
        self._brands = {brand.name: brand for brand in selection.watched_brands}

    def exhibit(self, shop: StoredShop) -> Exhibit:
        selection, db = self._selection, self._db
        values = self._citer.values_of(shop)
        brands = [name for name in shop.brands if selection.brand in ("", name)]
        listed = offers(listings_of_shop(db, shop.id), selection.watched_brands) if brands else []
        listings = [one for one in listed if set(one.brands).intersection(brands)]
        products = captured_offers(selection.workspace, shop.id, selection.watched_brands)
        needed = values.capture_ids.union(one.capture_id for one in (*products, *listings))
        moves = [s.capture_id for v in values.hard if v.kind == REDIRECT for s in v.seen]
        return Exhibit(
            self.numbers[shop.name],
            shop,
            Registration() if shop.planted_url else lookups.registration(db, shop.id),
            history.hits(db, shop.id),
            [self._brands.get(name) or Brand(name) for name in brands],
            listings,
            values,
            attachments_of_shop(db, shop.id),
            list(self._captures(shop, needed, products)),
            {one: redirecting_url(db, shop.id, one) for one in moves},
            self._role(shop.redirects_to) if shop.redirects_to else None,
        )

    def _captures(
        self, shop: StoredShop, needed: Iterable[int], products: Sequence[Offer]
    ) -> Iterator[ExhibitedCapture]:
        selection, workspace = self._selection, self._selection.workspace
        host = host_of(shop.name).replace(":", "-")[:_LONGEST_FOLDER].strip(".")
        place = f"shops/{self.numbers[shop.name]:04}-{'planted-page' if shop.planted_url else host}"
        for capture_id, is_own in captures_to_exhibit(self._db, shop, needed).items():
            folder, timestamp = f"{place}/capture-{capture_id}", None
            selection.captures.add(capture_id)
            try:
                manifest = history.load_manifest(workspace, capture_id)
                if not is_own:  # it shows the site to which this redirects, which may be innocent
                    manifest = Manifest(**{f: getattr(manifest, f) for f in _OF_A_REDIRECT})
                elif shop.planted_url:
                    manifest = Manifest.of(history.load_evidence(workspace, capture_id), file_name)
                else:
                    timestamp = timestamp_of(self._db, capture_id)
            except DamagedFileError as error:
                selection.note_damage(folder, error)
                continue
            shown = [one for one in products if one.capture_id == capture_id]
            steps = [RedirectStep(hop, self._role(hop.url)) for hop in redirect_chain(manifest)]
            yield ExhibitedCapture(capture_id, manifest, folder, shown, steps, timestamp)

    def _role(self, url: str) -> HostRole:
        try:
            name = shop_name(url)
        except InputError:
            return HostRole.OTHER
        address = self._selection.address(name)
        if name in self.numbers and address in (name, url):
            return HostRole.ACCUSED
        return HostRole.VICTIM if name in self._doorways or address != name else HostRole.OTHER
