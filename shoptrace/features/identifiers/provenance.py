"""Whose contact is it? A page also names its vendors, its regulators and people in the news."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from enum import IntEnum, auto
from functools import cache, cached_property

from shoptrace.basics.hosts import owner_domain
from shoptrace.basics.reference_lists import load_lists
from shoptrace.features.identifiers.contacts import Contact, ContactText
from shoptrace.features.identifiers.credits import credit_words, is_same_name, letters
from shoptrace.features.identifiers.kinds import REGISTRATIONS
from shoptrace.features.identifiers.normalise import lower_in_place
from shoptrace.features.identifiers.payees import PAYEE_KINDS
from shoptrace.pages.parsed import ParsedPage
from shoptrace.pages.words import any_of, words
from shoptrace.records import PageKind

# All in characters.
_LEAD = 260  # before a contact, in which the page may say whose it is
_BLOCK = 130  # between contacts that are given together
_PHRASE = 60  # between a name and the words that give its role
_TOP, _FOOT = 1200, 2500  # of a page, where a site speaks of itself
_MOST_MENTIONS = 60
_FOOTERS = 'footer, address, div[class*="footer" i], div[id*="footer" i]'
_GOVERNMENT = re.compile(r"\.(?:govt?|gouv|gob|go|gv|mil)(?:\.[a-z]{2})?$")
_WEB_ADDRESS = re.compile(r"(?:https?://|\bwww\.)((?:[a-z0-9-]+\.)+[a-z]{2,})")
# These may be articles or forums, or name the makers of goods and the firms that take payments.
_ANY_SUBJECT = (PageKind.HOME, PageKind.RESULT, PageKind.PRODUCT, PageKind.CART, PageKind.CHECKOUT)
_AT_THE_TILL = (PageKind.CART, PageKind.CHECKOUT)
_SMALL_PRINT = (PageKind.PRIVACY, PageKind.TERMS)
_IMPRINTS = (PageKind.CONTACT, PageKind.LEGAL)


class Whose(IntEnum):
    """A later member overrules an earlier."""

    UNSAID = auto()
    OWN = auto()
    OTHERS = auto()


@dataclass(frozen=True, slots=True)
class _Cues:
    us: re.Pattern[str]
    we: re.Pattern[str]
    someone_else: re.Pattern[str]
    officer: re.Pattern[str]
    data_protection: re.Pattern[str]
    legal_form: re.Pattern[str]
    ownership: re.Pattern[str]
    supplier: re.Pattern[str]
    donation: re.Pattern[str]


def own_contacts(
    page: ParsedPage, kind: PageKind, owner: str, region: str
) -> Iterator[tuple[str, str]]:
    """The kind and value of each contact that the page presents as the shop's own."""
    for (contact, value), whose in attribute_contacts(page, kind, owner, region).items():
        # The phones and streets of a privacy policy are mostly those of processors and authorities.
        if whose is Whose.OWN and (kind is not PageKind.PRIVACY or contact == "email"):
            yield contact, value


def attribute_contacts(
    page: ParsedPage, kind: PageKind, owner: str, region: str
) -> dict[tuple[str, str], Whose]:
    """Whose each contact is, by kind and value. Once named as someone else's, it stays so."""
    shown = ContactText(page, region, with_payees=kind is not PageKind.PRIVACY)
    reader = _ContactReader(page, kind, owner, shown)
    found: dict[tuple[str, str], Whose] = {}
    for contact in shown.contacts:
        key = (contact.kind, contact.value)
        found[key] = max(found.get(key, Whose.UNSAID), reader.whose(contact))
    return found


class _ContactReader:
    def __init__(self, page: ParsedPage, kind: PageKind, owner: str, shown: ContactText) -> None:
        self._page, self._kind, self._owner, self._shown = page, kind, owner, shown
        self._text = lower_in_place(shown.text)
        emails = [one for one in shown.contacts if one.kind == "email"]
        placed = (one for one in emails if one.at is not None and kind in _IMPRINTS)
        self._main_email = min(placed, key=lambda one: one.at or 0, default=None)
        self._has_own_email = owner in map(_domain_of, emails)
        self._emails = {email: self._whose_email(email) for email in emails}

    def whose(self, contact: Contact) -> Whose:
        if contact.kind == "email":
            return self._emails[contact]
        if contact.kind in PAYEE_KINDS:
            return Whose.UNSAID if contact.at is None else self._whose_payee(contact, contact.at)
        if contact.at is None:
            leads = set(map(self._said, self._shown.places_of_links(contact)))
            return Whose.OTHERS if leads == {Whose.OTHERS} else Whose.OWN
        beside = self._whose_emails_beside(contact.at)
        said = self._said(contact.at)
        if said is Whose.OTHERS or beside == {Whose.OTHERS}:
            return Whose.OTHERS
        if Whose.OWN in beside:
            return Whose.OWN
        if said is Whose.UNSAID and self._is_beside_a_known_site(contact.at):
            return Whose.OTHERS
        # Platforms write their own notice, in the first person, into their customers' sites.
        if _cues().data_protection.search(self._sentences_before(contact.at)):
            return Whose.UNSAID
        return Whose.OWN if said is Whose.OWN else self._by_place(contact.at)

    def _whose_emails_beside(self, at: int) -> set[Whose]:
        """Those on its own line, if there are any: the next paragraph may be another party's."""
        near = {
            email.at: whose
            for email, whose in self._emails.items()
            if email.at is not None and abs(email.at - at) <= _BLOCK
        }
        in_line = [x for x in near if "\n" not in self._text[min(x, at) : max(x, at)]]
        nearest = sorted(near, key=lambda place: abs(place - at))[:1]
        if not in_line and nearest and near[nearest[0]] is Whose.OTHERS:
            return {Whose.OTHERS}
        return {near[place] for place in in_line or near}

    def _is_beside_a_known_site(self, at: int) -> bool:
        """In any language, an authority's hotline comes with its web address."""
        around = self._text[max(0, at - _PHRASE) : at + _PHRASE]
        domains = {owner_domain(host) for host in _WEB_ADDRESS.findall(around)}
        return self._owner not in domains and any(map(self._is_known_stranger, domains))

    def _is_known_stranger(self, domain: str) -> bool:
        """A much-visited site, other than the networks and mail providers at which shops are."""
        lists = load_lists()
        return (
            domain in lists.established_domains
            and not any(domain in some for some in (lists.free_mail, lists.services))
            and not is_same_name(domain.partition(".")[0], self._owner.partition(".")[0])
        )

    def _whose_payee(self, payee: Contact, at: int) -> Whose:
        """Small print gives the numbers of lenders and processors, and appeals give charities'."""
        lead, cues = self._text[max(0, at - _LEAD) : at], _cues()
        sentence = "\n".join(lead.split("\n")[-3:])
        is_credited = credit_words().search(sentence[-_PHRASE:])
        is_firms = payee.kind in REGISTRATIONS and cues.supplier.search(sentence)
        said = self._said(at)
        if said is Whose.OTHERS or is_credited or is_firms or cues.donation.search(sentence):
            return Whose.OTHERS
        if said is Whose.OWN or (self._kind in _AT_THE_TILL and payee.kind not in REGISTRATIONS):
            return Whose.OWN
        return self._by_place(at)

    def _whose_email(self, email: Contact) -> Whose:
        domain = _domain_of(email)
        if domain == self._owner:
            return Whose.OWN
        if is_public_body_or_vendor(domain):
            return Whose.OTHERS
        said = Whose.OWN if email.at is None else self._said(email.at)
        if said is Whose.OTHERS or email.at is None:
            return said
        name = domain.partition(".")[0]
        if is_same_name(name, self._owner.partition(".")[0]):
            return Whose.OWN
        if domain not in load_lists().free_mail and (mentions := self._mentions(name)):
            if (whose := self._whose_firm(domain, mentions)) is not Whose.UNSAID:
                return whose
            if said is Whose.UNSAID and self._is_listed_party(email, email.at, mentions):
                return Whose.OTHERS
        elif _cues().officer.search(f"{self._title_and_mailbox(email.at)}@{domain}"):
            return Whose.OTHERS  # data protection officers are often hired, and serve many shops
        # No processor has a mailbox there, so it is the one to which the buyer sends the money.
        is_payee = self._kind in _AT_THE_TILL and domain in load_lists().free_mail
        if said is Whose.OWN or is_payee or _cues().we.search(self._sentences_before(email.at)):
            return Whose.OWN
        if self._is_aside(email.at) and domain not in load_lists().free_mail:
            return Whose.OTHERS
        # A numbered mailbox is likelier a customer's, at a mail provider that no list has.
        is_office = self._kind in _SMALL_PRINT and not re.search(r"\d.*@", email.value)
        if is_office and self._is_known_stranger(domain):
            return Whose.OTHERS
        return self._by_place(email.at)

    def _is_aside(self, at: int) -> bool:
        """In any language, a shop with an address at its own domain tells of others' in passing."""
        return self._has_own_email and len(self._line_at(at)) > _PHRASE

    def _is_listed_party(self, email: Contact, at: int, mentions: list[tuple[int, int]]) -> bool:
        """Is the address given right after its firm's name, as one of those the shop deals with?"""
        gaps = [self._text[start:at] for start, _ in mentions if 0 < at - start < _BLOCK]
        is_legal_notice = email is self._main_email and all("\n" in gap for gap in gaps)
        return bool(gaps) and not is_legal_notice and not self._is_in_margin(at)

    def _whose_firm(self, domain: str, mentions: list[tuple[int, int]]) -> Whose:
        """Is a firm that the page names the shop itself or its owner, or else a second party?"""
        text, cues = self._text, _cues()
        leads = [text[max(0, start - _PHRASE) : start] for start, _ in mentions]
        if any(credit_words().search(lead[-_PHRASE // 2 :]) for lead in leads):
            return Whose.OTHERS
        around = (text[max(0, start - _PHRASE) : end + _PHRASE] for start, end in mentions)
        is_in_title = letters(domain.partition(".")[0]) in letters(self._page.title)
        if (
            is_in_title
            or any(map(cues.ownership.search, around))
            or any(map(cues.us.search, leads))
        ):
            return Whose.OWN
        # A shop made from another's template still names that one, but as a site, not as a firm.
        if any(text.startswith(domain, start) for start, _ in mentions):
            return Whose.UNSAID
        # A firm's name on a line of its own heads an address, as in any shop's footer.
        in_prose = [end for _, end in mentions if len(self._line_at(end)) > _PHRASE]
        is_firm = any(cues.legal_form.match(text, end) for end in in_prose)
        return Whose.OTHERS if is_firm or (in_prose and self._has_own_email) else Whose.UNSAID

    def _said(self, at: int) -> Whose:
        """The last words before a contact that tell whose it is."""
        lead = self._text[max(0, at - _LEAD) : at]
        ours = max((found.end() for found in _cues().us.finditer(lead)), default=0)
        other = max((found.end() for found in _cues().someone_else.finditer(lead)), default=0)
        # A menu's or a heading's word does not reach as far as a sentence's.
        if other > ours and (len(lead) - other <= _BLOCK or lead.count("\n", other) <= 1):
            return Whose.OTHERS
        return Whose.OWN if ours else Whose.UNSAID

    def _title_and_mailbox(self, at: int) -> str:
        return self._text[max(0, at - _PHRASE) : at].rpartition("@")[2]

    def _sentences_before(self, at: int) -> str:
        """The running text in a contact's lead, without menus and labels."""
        lines = self._text[max(0, at - _LEAD) : at].split("\n")
        return "\n".join(line for line in lines if len(line) > _PHRASE)

    def _by_place(self, at: int) -> Whose:
        is_own = self._kind not in _ANY_SUBJECT or self._is_in_margin(at)
        return Whose.OWN if is_own else Whose.UNSAID

    def _is_in_margin(self, at: int) -> bool:
        if at < _TOP or len(self._text) - at < _FOOT:
            return True
        return self._line_at(at) in self._footer_lines

    def _line_at(self, at: int) -> str:
        end = self._text.find("\n", at)
        return self._text[self._text.rfind("\n", 0, at) + 1 : None if end < 0 else end]

    @cached_property
    def _footer_lines(self) -> set[str]:
        footers = self._page.visible.css(_FOOTERS)[-20:]
        texts = (node.text(separator="\n", strip=True) for node in footers)
        # A wrapper's class may speak of the footer too, as in "page has-footer".
        short = (text for text in texts if len(text) < len(self._text) / 2)
        return {line for text in short for line in text.lower().split("\n")}

    def _mentions(self, name: str) -> list[tuple[int, int]]:
        """Where the text spells the name of a domain's owner, other than in an email address."""
        spelled = re.compile(r"(?<![\w@.-])" + r"[\W_]{0,3}".join(letters(name)) + r"(?![\w@])")
        return [found.span() for found in spelled.finditer(self._text)][-_MOST_MENTIONS:]


def _domain_of(email: Contact) -> str:
    return owner_domain(email.value.partition("@")[2])


def is_public_body_or_vendor(domain: str) -> bool:
    lists = load_lists()
    is_listed = lists.is_vendor(domain) or domain in lists.services
    return (is_listed or bool(_GOVERNMENT.search(domain))) and domain not in lists.free_mail


@cache
def _cues() -> _Cues:
    said = words().contacts
    supplier = rf"\b{any_of(said.suppliers)}\W{{1,3}}{any_of(said.after_supplier)}\b"
    return _Cues(
        us=re.compile(any_of(said.us)),
        we=re.compile(rf"\b{any_of(said.we)}\b"),
        someone_else=re.compile(any_of([*said.someone_else, supplier])),
        officer=re.compile(any_of(said.officer)),
        data_protection=re.compile(any_of([*said.data_protection, *words().policies.privacy])),
        legal_form=re.compile(rf"\W{{1,3}}{any_of(said.legal_forms)}\b"),
        ownership=re.compile(any_of(said.ownership)),
        supplier=re.compile(rf"\b{any_of([*said.suppliers, *said.lenders])}\b"),
        donation=re.compile(any_of(said.donations)),
    )
