"""The emails, phones, postal addresses and stores that a page shows or links to."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache
from itertools import islice
from urllib.parse import unquote

from selectolax.lexbor import LexborHTMLParser, LexborNode

from shoptrace.basics.anchors import Alternatives
from shoptrace.basics.known_hosts import known_hosts
from shoptrace.basics.sequences import both_ends
from shoptrace.basics.text import fold
from shoptrace.features.identifiers.emails import find_emails
from shoptrace.features.identifiers.normalise import email_address, phone_number, postal_address
from shoptrace.features.identifiers.payees import PAYEES, find_payees
from shoptrace.pages.parsed import ParsedPage, text_of
from shoptrace.pages.words import any_of, any_word, languages, words

LONGEST_TEXT = 100_000  # characters: of a longer page, the head and the foot are read
MOST_CANDIDATES = 30  # of each kind on a page

_UNSEEN_SIGNS = "\u00ad\u200b\u200c\u200d\u2060\ufeff"
# Those, thin spaces, and the East Asian forms of ASCII.
_ODD_SIGNS = re.compile(f"[{_UNSEEN_SIGNS}\u2009\u202f\uff01-\uff5e]")
_HIDDEN_EMAILS = 'a[href^="mailto:" i], a[href*="email-protection#"], [data-cfemail]'
_TO_COPY = "input[readonly][value], [data-clipboard-text]"  # how a wallet or an account is offered
_SPLIT_EMAIL = re.compile(r"@(?:\n|(?<=\n@)[\w-]+\n?\.|(?<!\s@)[\w.-]*\n[.a-z])")
_SPLIT_NUMBER = re.compile(r"[0-9][0-9 ()./-]{2,20}[0-9]\n[0-9]")
_EMPHASIS = ["b", "strong", "i", "em", "u", "font"]  # unlike a span, never styled as a line
_BLOCKS = ("p", "div", "li", "td", "dt", "dd")
_UNSEEN = re.compile(r"'hidden':|display: ?none")
_LONGEST_SPLIT = 400  # characters
_DIGITS = re.compile(r"[0-9][0-9 \xa0().\u2010-\u2013/-]{5,20}[0-9]{2}")
_NORTH_AMERICAN = re.compile(r"\(\d{3}\) ?\d{3}[-. ]\d{4}|1[-. ]8\d\d[-. ]\d{3}[-. ]\d{4}")
_POSTCODE = re.compile(r"[0-9](?:[0-9]{3,5}|[A-Z]{2}|[A-Z] ?[0-9][A-Z][0-9]|[0-9]-[0-9]{3})\b")
_NUMBER_AND_POSTCODE = r"[a-zßä.] \d{1,4}[a-z]?[,\s]+(?:[a-z]{1,2}-)?\d{4,5}\b"
_EAST_ASIAN_ADDRESS = re.compile(r"〒\s?(\d{3})-?(\d{4})\s{0,3}([^\n]{4,60})")
_CONTACT_SCHEME = re.compile(r"(?i)mailto:|tel:")
_CONTACT_MARK = re.compile(r"email-protection#|wa\.me/|phone=|goo\.gl/|g\.page/|maps")
_WHATSAPP = re.compile(
    r"(?:wa\.me/|whatsapp(?:\.com/|://)send/?\?[^#]{0,300}?phone=)[+ ]*(\d[\d -]{6,20})"
)
_STORE = re.compile(
    r"//(maps\.app\.goo\.gl/\w{8,30}|goo\.gl/maps/\w{5,30}|g\.page/(?:r/)?[\w-]{4,60})|"
    r"google\.[a-z.]{2,6}/(?:maps)?[^#]{0,600}?(?:!1s0x[0-9a-f]{1,16}:0x([0-9a-f]{8,16})|[?&]cid=(\d{8,20}))"
)


@dataclass(frozen=True, slots=True)
class Contact:
    kind: str
    value: str
    at: int | None = None  # its place in the text, if it has one


class ContactText:
    """A page's text and its contacts. Scripts and attributes hold too much that only looks so."""

    def __init__(self, page: ParsedPage, region: str, *, with_payees: bool = False) -> None:
        self.text = _readable(page.text)
        frames = page.elements.values("src", "iframe")
        maps = [url for url in frames if "/maps" in url][:MOST_CANDIDATES]
        protected = page.elements.values("data-cfemail")[:MOST_CANDIDATES]
        linked = [
            *linked_contacts([*page.links, *maps], region),
            *(("email", unprotect(code)) for code in protected),
        ]
        emails, phones = _emails(self.text), _contacts(_phones(self.text, region))
        is_hiding = any(kind == "email" for kind, _ in _unseen(linked, emails))
        is_linking = with_payees and (_links_to_payee(page) or _offers_to_copy(page))
        is_cut = any(_SPLIT_NUMBER.match(self.text, one.at or 0) for one in phones)
        if is_hiding or is_linking or is_cut or _SPLIT_EMAIL.search(self.text):
            self.text = _readable(_spelled_out(page, join_emphasis=is_cut))
            emails, phones = _emails(self.text), _contacts(_phones(self.text, region))
        shown = [*emails, *phones, *_contacts(_addresses(self.text))]
        if with_payees:
            shown += [Contact(one.kind, one.value, one.start) for one in find_payees(self.text)]
        self.contacts = [*shown, *(Contact(*pair) for pair in _unseen(linked, shown))]
        # A link's value is exact, so it comes first where only a few are kept.
        self.contacts.sort(key=lambda contact: (contact.kind, contact.value) not in linked)
        self._page, self._region = page, region

    def places_of_links(self, contact: Contact) -> Iterator[int]:
        """Where the text has the label of a link that dials a number."""
        for node in self._page.tree.css('a[href^="tel:" i]')[:MOST_CANDIDATES]:
            dialled = linked_contacts([node.attrs.get("href") or ""], self._region)
            label = " ".join(node.text().split())
            if label and (contact.kind, contact.value) in dialled:
                yield from {self.text.find(label), self.text.rfind(label)} - {-1}


def page_contacts(page: ParsedPage, region: str) -> Iterator[tuple[str, str]]:
    """The kind and value of each contact, whoever's it is."""
    return ((contact.kind, contact.value) for contact in ContactText(page, region).contacts)


def _readable(text: str) -> str:
    if len(text) > LONGEST_TEXT:
        text = f"{text[: LONGEST_TEXT // 2]}\n{text[-LONGEST_TEXT // 2 :]}"
    return _ODD_SIGNS.sub(_plain, "\n".join(filter(None, text.split("\n"))))


def _emails(text: str) -> list[Contact]:
    emails = sorted(find_emails(text), key=lambda email: email[1])
    return _contacts(("email", *one) for one in both_ends(emails, MOST_CANDIDATES))


def _contacts(found: Iterable[tuple[str, str, int]]) -> list[Contact]:
    return [Contact(kind, value, at) for kind, value, at in found if value]


def _unseen(linked: list[tuple[str, str]], shown: list[Contact]) -> list[tuple[str, str]]:
    seen = {contact.value for contact in shown}
    return [(kind, value) for kind, value in dict.fromkeys(linked) if value and value not in seen]


def _spelled_out(page: ParsedPage, *, join_emphasis: bool) -> str:
    """The text with the values that only markup holds, so that their lead can be read."""
    tree = page.visible.clone()
    if join_emphasis:
        tree.unwrap_tags(_EMPHASIS)
        tree.merge_text_nodes()
    if _SPLIT_EMAIL.search(page.text):
        _join_split_emails(tree)
    for node in tree.css(_HIDDEN_EMAILS)[:MOST_CANDIDATES]:
        linked = dict(linked_contacts([node.attrs.get("href") or ""], ""))
        node.insert_after(linked.get("email") or unprotect(node.attrs.get("data-cfemail") or ""))
    for node in tree.css("a[href]"):
        if _is_payee_link(href := node.attrs.get("href") or ""):
            node.insert_after(unquote(href[:300]))
    for node in tree.css(_TO_COPY)[:MOST_CANDIDATES]:
        node.insert_after(node.attrs.get("data-clipboard-text") or node.attrs.get("value") or "")
    return text_of(tree)


def _join_split_emails(tree: LexborHTMLParser) -> None:
    """Put together an address that tags cut into pieces, less the decoys that nobody sees."""
    nodes = tree.body.traverse(include_text=True) if tree.body else ()
    signs = (node for node in nodes if node.tag == "-text" and "@" in (node.text_content or ""))
    for sign in list(islice(signs, MOST_CANDIDATES)):
        line = None if any(find_emails(sign.text_content or "")) else sign.parent
        while line and len(line.text()) < _LONGEST_SPLIT and _is_one_line(line):
            if address := _email_around(sign, line):
                sign.insert_after(f"\n{address}\n")
                break
            line = line.parent


def _email_around(sign: LexborNode, line: LexborNode) -> str:
    text, at = "", 0
    for piece in line.traverse(include_text=True):
        if piece.mem_id == sign.mem_id:
            at = len(text) + (sign.text_content or "").index("@")
        if not (piece.parent and _UNSEEN.search(str(piece.parent.attributes))):
            text += "\n" if piece.tag == "br" else piece.text_content or ""
    return next((address for address, place in find_emails(text) if place == at), "")


def _is_one_line(node: LexborNode) -> bool:
    """In a link to a page, name@host is a profile on a social network."""
    is_profile = node.tag == "a" and (node.attrs.get("href") or "").startswith(("/", "http"))
    inner = islice(node.traverse(), 1, None)
    return not is_profile and not any(one.tag in _BLOCKS for one in inner)


def _offers_to_copy(page: ParsedPage) -> bool:
    may_offer = page.elements.has_any("readonly", "data-clipboard-text")
    return may_offer and bool(page.tree.css_first(_TO_COPY))


def _links_to_payee(page: ParsedPage) -> bool:
    own = page.absolute("/")
    return any(_is_payee_link(url[:60]) for url in page.links if not url.startswith(own))


def _is_payee_link(url: str) -> bool:
    return bool(_payee_link().search(f"/{url}"))


@cache
def _payee_link() -> re.Pattern[str]:
    starts = [start for row in PAYEES for start in row.after_url]
    return re.compile(
        rf"(?i)[/.](?:{any_word(starts)}|(?<=^/)(?:skype|bitcoin|ethereum|litecoin):)"
    )


def linked_contacts(urls: Iterable[str], region: str) -> Iterator[tuple[str, str]]:
    marked = (url for url in urls if _CONTACT_SCHEME.match(url) or _CONTACT_MARK.search(url))
    for url in islice(marked, 4 * MOST_CANDIDATES):
        link = unquote(url[:2000])
        scheme, _, rest = link.partition(":")
        if scheme.lower() == "mailto":
            yield "email", email_address(re.split("[?,;]", rest.lstrip("/"))[0])
        elif scheme.lower() == "tel":
            yield "phone", phone_number(rest.lstrip("/")[:40], region)
        elif "email-protection#" in link:
            yield "email", unprotect(link.rpartition("#")[2])
        elif whatsapp := _WHATSAPP.search(link):
            yield "phone", phone_number(f"+{whatsapp[1].lstrip('0')}")
        elif store := _STORE.search(link):
            yield "store", store[1] or f"maps.google.com/?cid={store[3] or int(store[2], 16)}"


def unprotect(code: str) -> str:
    """Undo Cloudflare's email obfuscation: the first byte is an XOR key for the rest."""
    try:
        key, *rest = bytes.fromhex(code[:600])
        return email_address(bytes(byte ^ key for byte in rest).decode().partition("?")[0])
    except ValueError:
        return ""


def _plain(sign: re.Match[str]) -> str:
    return "" if sign[0] in _UNSEEN_SIGNS else unicodedata.normalize("NFKC", sign[0])


def phone_region(pages: Iterable[ParsedPage], host: str) -> str:
    """The country in which a shop's national phone numbers are read."""
    suffix = host.rpartition(".")[2]
    if len(suffix) == 2 and suffix not in known_hosts().vanity_endings:
        return "GB" if suffix == "uk" else suffix.upper()
    tag = next(filter(None, (page.language for page in pages)), "en")
    language, _, country = tag.replace("_", "-").lower().partition("-")
    if len(country) != 2:
        country = languages()[language].country if language in languages() else ""
    return (country or language).upper()


def _phones(text: str, region: str) -> Iterator[tuple[str, str, int]]:
    """Digits are a phone number only after a plus or a word for one: shops are full of numbers."""
    for digits in islice(_DIGITS.finditer(text), 10 * MOST_CANDIDATES):
        at = digits.start()
        before = text[max(0, at - 40) : at]
        opening = before[len(before.rstrip("+( ")) :].replace(" ", "")
        number = opening + re.split(r" [/-] (?=\d{3,}\D+\d{3,}\D+\d)| {2}", digits[0])[0]
        if "+" in opening or _phone_word().search(before.lower()):
            # WhatsApp writes a number with its country code, but without a plus.
            abroad = f"+{number}" if "whatsapp" in before.lower() else ""
            yield "phone", phone_number(number, region) or phone_number(abroad), at
        elif _NORTH_AMERICAN.fullmatch(number):
            yield "phone", phone_number(number, "US"), at


def _addresses(text: str) -> Iterator[tuple[str, str, int]]:
    """Read back from each postcode, starting with the footer's."""
    for postcode in list(_POSTCODE.finditer(text))[-2 * MOST_CANDIDATES :]:
        start = max(0, postcode.start() - 110)
        lines = text[start : postcode.end()].split("\n")[-5:]
        if _address_word().search(" ".join(lines)):
            # The fewest lines that hold it, so that a number above is not read as the house's.
            tails = (" ".join(lines[-count:]) for count in range(1, len(lines) + 1))
            yield "address", next(filter(None, map(postal_address, tails)), ""), postcode.start()
    for found in islice(_EAST_ASIAN_ADDRESS.finditer(text), MOST_CANDIDATES):
        yield "address", f"{fold(found[3]).replace(' ', '')}, {found[1]}{found[2]}", found.start()


@cache
def _phone_word() -> Alternatives:
    ending = r"[^\d\n]{0,20}\n?[^\w\n]{0,4}$"
    return Alternatives(any_of([word]) + ending for word in words().contacts.phone)


@cache
def _address_word() -> re.Pattern[str]:
    """A kind of street, or a house number before a postcode: "ring" alone may be jewellery."""
    said = words().streets
    kinds = [*said.number_name_kind, *said.number_kind_name, *said.kind_name_number]
    kinds += [word for word, short in said.abbreviations.items() if short in kinds]
    kind = any_of(dict.fromkeys([*kinds, *said.joined.values()]))
    return re.compile(rf"(?i)\b{kind}\b|{_NUMBER_AND_POSTCODE}")
