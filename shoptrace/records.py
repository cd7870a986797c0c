"""The frozen records that pass between stages. Times are in UTC."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime
from enum import StrEnum
from typing import NamedTuple

Headers = tuple[tuple[str, str], ...]

UNREGISTERED = "not registered"
ANALYST_PREFIX = "analyst:"  # before the kind of an analyst's link
LOOKUP_SOURCES = ("dns", "registration")  # of the identifiers that are not on any page


class State(StrEnum):
    """What a visitor finds at a host."""

    LIVE = "live"
    REDIRECT = "redirect"
    PARKED = "parked"
    SEIZED = "seized"
    BLOCKED = "blocked"
    EMPTY = "empty"
    DOWN = "down"
    UNREAD = "unread"  # we failed to read what was captured, which says nothing about the host


class PageKind(StrEnum):
    """The pages kept of a shop. The result page is the one that a search or a list named."""

    RESULT = "result"
    HOME = "home"
    PRIVACY = "privacy"
    SHIPPING = "shipping"
    CONTACT = "contact"
    PRODUCT = "product"
    CART = "cart"
    CHECKOUT = "checkout"
    RETURNS = "returns"
    TERMS = "terms"
    LEGAL = "legal"


# A capture is judged by the first of these pages that it has.
MAIN_PAGES = (
    PageKind.HOME,
    PageKind.RESULT,
    PageKind.PRODUCT,
    PageKind.CART,
    PageKind.CHECKOUT,
    PageKind.RETURNS,
    PageKind.TERMS,
    PageKind.LEGAL,
)


class HopCause(StrEnum):
    """How a URL sent its visitor on."""

    UNKNOWN = ""
    HTTP = "http"
    META = "meta"
    SCRIPT = "script"
    FRAME = "frame"
    LINK = "link"  # the crawler clicked its way past a splash page

    @classmethod
    def _missing_(cls, value: object) -> "HopCause":
        return cls.UNKNOWN  # another crawler's word must not cost a dataset its shop


class Persona(StrEnum):
    """The visitors that a cloaking site tells apart."""

    SEARCHER = "searcher"
    PHONE = "phone"
    DIRECT = "direct"


class Placement(StrEnum):
    """How the page that a visit came in by stands to its site's home page."""

    UNKNOWN = ""  # it is the home page, came without it, or shows nothing
    OWN = "own"
    HOMELESS = "homeless"  # the home page is closed, or too bare to claim it
    PLANTED = "planted"  # the home page is something else

    @property
    def is_apart(self) -> bool:
        """Is the rest of the site another's, as far as this visit shows?"""
        return self in (Placement.HOMELESS, Placement.PLANTED)


@dataclass(frozen=True, slots=True)
class Brand:
    name: str
    aliases: tuple[str, ...] = ()
    official_sites: tuple[str, ...] = ()  # shop names, as `hosts.shop_name` spells them
    countries: tuple[str, ...] = ()  # ISO 3166 codes in lower case
    product_lines: tuple[str, ...] = ()  # names that tell its goods without the brand's own
    query_words: tuple[str, ...] = ()  # what stands for the brand in a search, if not its names
    exclusions: tuple[str, ...] = ()  # words that show that something else of that name is meant
    registrations: tuple[str, ...] = ()  # the numbers of its trademarks, as exhibits cite them


@dataclass(frozen=True, slots=True)
class Hit:
    """One result of one search."""

    url: str
    brand: str
    query: str
    engine: str
    rank: int
    locale: str = ""  # the language and country of the search, such as "de-CH"


class PivotService(StrEnum):
    ENGINES = "search engines"
    URLSCAN = "urlscan"


@dataclass(frozen=True, slots=True)
class PivotQuery:
    """A query that should find more shops like some known ones."""

    service: PivotService
    text: str
    basis: str  # what it asks for, such as "email address"
    share: float  # of the known shops, or a sample of them, that have it
    language: str = ""  # of a sentence, if its page declares one


@dataclass(frozen=True, slots=True)
class Target:
    """A site to visit. A bare domain is tried by HTTPS, then HTTP."""

    url: str
    fingerprint: str = ""  # of the last capture; when set, the site is rendered only if it changed
    locale: str = ""  # of the search that found it; empty for the one in the settings


@dataclass(frozen=True, slots=True)
class Hop:
    """A URL that sent the visitor on."""

    url: str
    cause: HopCause = HopCause.UNKNOWN
    status: int | None = None


@dataclass(frozen=True, slots=True)
class Page:
    """One page, with at least one of its two forms."""

    url: str
    rendered: bytes | None = None  # the DOM as a browser saved it
    raw: bytes | None = None  # the body as served, less its transfer and content encodings
    status: int | None = None
    headers: Headers = ()
    request_headers: Headers = ()

    @property
    def html(self) -> bytes:
        """The form nearest to what a visitor saw."""
        return self.rendered or self.raw or b""

    @property
    def charset(self) -> str:
        """The encoding that the server declared, if any."""
        declared = re.search(r"charset=\"?([\w-]+)", self.header("content-type"))
        return declared[1] if declared else ""

    @property
    def location(self) -> str:
        """Where the response redirects to, as written; empty if it is no redirect."""
        return self.header("location") if self.status in (301, 302, 303, 307, 308) else ""

    def header(self, name: str) -> str:
        return ", ".join(value for key, value in self.headers if key.lower() == name)


@dataclass(frozen=True, slots=True)
class Price:
    amount: float
    currency: str = ""
    struck: bool = False


@dataclass(frozen=True, slots=True)
class Listing:
    """One product that a page offers."""

    url: str
    title: str
    price: float | None = None  # what a buyer would pay
    old_price: float | None = None
    currency: str = ""  # ISO 4217
    picture: str = ""  # a URL
    maker: str = ""  # the brand that the page's structured data names
    on_own_page: bool = False  # it was read from the product's page, not from a card

    @property
    def full_title(self) -> str:
        """With the maker in front, unless the title names it."""
        return (
            self.title if self.maker.lower() in self.title.lower() else f"{self.maker} {self.title}"
        )


@dataclass(frozen=True, slots=True)
class ProductCapture:
    """The page of one listing, as it was shown."""

    page: Page
    screenshot: bytes | None = None  # of the whole page
    picture: bytes | None = None  # the product's own, as served


class AssetKind(StrEnum):
    ICON = "icon"
    SCRIPT = "script"
    PICTURE = "picture"  # on a contact or legal page


@dataclass(frozen=True, slots=True)
class Asset:
    """A file that a shop's pages load, as served."""

    kind: AssetKind
    url: str
    body: bytes


@dataclass(frozen=True, slots=True)
class Lookups:
    """The answers of DNS and the registries, as they came."""

    dns: Mapping[str, tuple[str, ...]] = field(default_factory=dict)  # by type: A, NS, TXT...
    rdap: bytes | None = None  # from the domain's registry
    registrar_rdap: bytes | None = None  # from the registrar that a thin registry refers to
    host_rdap: bytes | None = None  # about the shop's IP address
    whois: bytes | None = None
    failures: tuple[str, ...] = ()
    unregistered: bool = False  # the registry and DNS agree that there is no such domain
    answered_at: Mapping[str, datetime] = field(default_factory=dict)  # by the field that holds it


@dataclass(frozen=True, slots=True)
class Arrival:
    """The host at which one kind of visitor ended."""

    persona: Persona
    shop: str


@dataclass(frozen=True, slots=True)
class Skipped:
    """A part of an import that could not be read."""

    where: str  # a file, with its line or URL
    reason: str

    def __str__(self) -> str:
        return f"{self.where}: {self.reason}"

    @property
    def note(self) -> str:
        """As a capture that does without this part tells of it."""
        return f"left out {self}"


@dataclass(frozen=True, slots=True)
class Capture:
    """Everything kept of one visit. It belongs to the shop at which the visit ended."""

    url: str  # where the visit ended
    captured_at: datetime | None = None
    redirects: tuple[Hop, ...] = ()  # the URLs before `url`, in order
    pages: Mapping[PageKind, Page] = field(default_factory=dict)  # no RESULT if it was HOME
    screenshot: bytes | None = None  # of the home page, untouched
    result_screenshot: bytes | None = None
    header_strip: bytes | None = None  # the home page's top rows, lossless and without overlays
    resources: tuple[str, ...] = ()  # the URLs that the pages loaded
    own_frames_only: bool = False  # `resources` is known to hold no request of an embedded site
    links: tuple[str, ...] = ()  # for captures that come without pages
    prices: tuple[Price, ...] = ()  # likewise
    ips: tuple[str, ...] = ()
    lookups: Lookups = field(default_factory=Lookups)
    hits: tuple[Hit, ...] = ()
    failure: str = ""  # why no page could be had
    notes: tuple[str, ...] = ()  # for people: a bad certificate, cloaking, a lost file...
    fingerprint: str = ""  # see `Target`
    software: str = ""  # what made the capture, with its version
    cloaking: tuple[Arrival, ...] = ()  # empty unless visitors were shown different things
    left_out: tuple[Skipped, ...] = ()  # parts that could not be read
    placement: Placement = Placement.UNKNOWN  # stated if the home page is not among `pages`
    lookups_only: bool = False  # it has no pages, because the live shop was found unchanged
    products: tuple[ProductCapture, ...] = ()  # listings of watched brands; of suspects only
    page_screenshots: Mapping[PageKind, bytes] = field(default_factory=dict)  # of other pages
    assets: tuple[Asset, ...] = ()


@dataclass(frozen=True, slots=True)
class Visit:
    """What came of a target."""

    target: Target
    at: datetime
    capture: Capture | None  # None, without a fault: the site still has the target's fingerprint
    fault: str = ""  # what went wrong on our side, so that nothing was seen
    proxy_status: int | None = None  # what the user's proxy answered in place of the site


@dataclass(frozen=True, slots=True, order=True)
class Identifier:
    """A value that may tie shops together."""

    kind: str
    value: str  # normalised
    source: str  # a `PageKind`, or "resources", "links", "host", "dns" or "registration"


@dataclass(frozen=True, slots=True)
class Registration:
    """Who registered and who hosts a domain. Redacted fields are empty.

    Each `_at` is when a server gave that part; None if that is not known.
    """

    registrar: str = ""
    registrar_abuse: str = ""
    created: datetime | None = None
    expires: datetime | None = None
    name_servers: tuple[str, ...] = ()
    registrant_name: str = ""
    registrant_organisation: str = ""
    registrant_email: str = ""
    registrant_phone: str = ""
    registrant_address: str = ""
    hoster: str = ""
    hoster_abuse: str = ""
    statuses: tuple[str, ...] = ()  # in RDAP's words, such as "client hold"; or `UNREGISTERED`
    addresses: tuple[str, ...] = ()
    registrar_at: datetime | None = None  # also of the dates and name servers
    registrant_at: datetime | None = None
    hoster_at: datetime | None = None
    statuses_at: datetime | None = None
    addresses_at: datetime | None = None


class SearchKind(StrEnum):
    """The kinds of trait that are searchable, beside identifiers."""

    PATH = "path"  # of a script, style, picture or linked page; with its host if that is another's
    SENTENCE = "sentence"
    LISTING = "listing"  # its full title


class TraitKind(StrEnum):
    MENU = "menus"  # two neighbouring links
    LINK_FORM = "link forms"
    SCRIPT = "scripts"
    FOLDER = "folders"
    HOST = "hosts"


class Trait(NamedTuple):
    """One detail of how a site is built, as a short hash."""

    kind: TraitKind
    digest: str


@dataclass(frozen=True)
class Signals:
    """What triage reads in a capture. Zero stands for absent and for unknown alike."""

    # Whether it sells.
    platform: bool = False  # it runs on shop software
    cart: bool = False
    product_links: int = 0
    offer: bool = False  # in its markup for search engines
    article: bool = False  # likewise
    prose: float = 0  # the share of its text that is in long paragraphs
    buying: bool = False  # words such as "add to cart"
    # Its prices. Each float is a share.
    prices: int = 0
    struck: float = 0
    discount: float = 0  # the usual one
    discounted: float = 0  # of the goods
    same_discount: float = 0  # of the discounts
    odd_prices: float = 0
    price_band: float = 0
    badges: int = 0  # such as "-40%"
    badge_discount: float = 0
    # Its goods and wording.
    pills: int = 0
    marketplace_pictures: int = 0
    replica: bool = False
    copy_grade: bool = False
    wire_payment: bool = False
    # Its contacts.
    address: bool = False
    company_number: bool = False
    free_mail_only: bool = False
    messenger_only: bool = False
    no_contact: bool = False
    # Its presence on the web.
    company_pages: int = 0
    services: int = 0  # outside domains that it loads from
    tags: int = 0
    reviews: bool = False
    processor: bool = False
    profiles: int = 0
    hollow_social: bool = False
    traits: tuple[Trait, ...] = ()

    def __or__(self, other: "Signals") -> "Signals":
        """What either has found."""
        return Signals(**vars(self) | {name: value for name, value in vars(other).items() if value})

    def measures(self) -> dict[str, float]:
        """All but the traits, by name."""
        return {name: value for name, value in vars(self).items() if name != "traits"}


@dataclass(frozen=True, slots=True)
class Features:
    """What a capture shows. Only a live one has more than a state, its reason and a title."""

    state: State
    reason: str = ""  # why it is not live
    title: str = ""
    platform: str = ""
    identifiers: tuple[Identifier, ...] = ()
    signals: Signals = field(default_factory=Signals)
    tokens: bytes = b""  # the views, hashed: sorted, little-endian uint64
    simhash: int | None = None
    header_histograms: bytes | None = None
    registration: Registration = field(default_factory=Registration)
    problems: tuple[str, ...] = ()  # parts of the capture that could not be read
    placement: Placement = Placement.UNKNOWN  # if it is apart, the rest is of that page alone
    zone_at: datetime | None = None  # when the name servers and DNS texts were looked up
    listings: tuple[Listing, ...] = ()
    assortment: str = ""  # the names of its goods and sections, for `brands.brands_offered`
    # The values of each `SearchKind`, as deflated JSON. They go to the index, and not to the cache.
    traits: bytes = field(default=b"", compare=False, repr=False)


@dataclass(frozen=True, slots=True)
class Shop:
    """What grouping knows of a site."""

    name: str
    tokens: bytes  # `Features.tokens`


@dataclass(frozen=True, slots=True)
class BackgroundShop(Shop):
    """A site that shows what its software comes with. Nobody vouches for it."""

    looks_honest: bool = False  # only such sites make their software a known one


@dataclass(frozen=True, slots=True)
class Doubt:
    """A pair of shops on which an analyst's answer would change much."""

    a: str
    b: str
    similarity: float
    moves: int  # how many shops would change programs if the answer went against `together`
    together: bool  # are they in one program now?


@dataclass(frozen=True, slots=True)
class Lookalike:
    """A site with a low fake score that belongs to the program of a shop which it resembles."""

    name: str
    resembles: str


@dataclass(frozen=True, slots=True)
class Grouping:
    programs: tuple[tuple[str, ...], ...]  # each of two or more shops; all sorted
    doubts: tuple[Doubt, ...] = ()  # those that move the most shops first
    lookalikes: tuple[Lookalike, ...] = ()  # they are in `programs` too
    background: tuple[BackgroundShop, ...] = ()  # from these it learned their software's stock
