"""Sorts the confirmed shops by recipient, and words a notice for each."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from shoptrace.analyst.products import offers
from shoptrace.analyst.wording import counted, defanged
from shoptrace.basics.clock import now
from shoptrace.basics.errors import InputError
from shoptrace.basics.hosts import domain_of
from shoptrace.basics.text import file_stem
from shoptrace.exports import bring_up_to_date
from shoptrace.exports.accusing import excuses
from shoptrace.exports.choosing import Choice, Omission, ShopList, choose_shops
from shoptrace.exports.exhibit_values import ShopValues, ValueCiter
from shoptrace.exports.notices import recipients, templates
from shoptrace.exports.notices.entries import AccusedShop, entry
from shoptrace.exports.notices.recipients import NoRecipient, Recipient, RecipientKind, Tie
from shoptrace.records import Brand, State
from shoptrace.tracking.confirming import shops_meant
from shoptrace.workspace import history
from shoptrace.workspace.actions import actions_in_force
from shoptrace.workspace.brands import load_brands
from shoptrace.workspace.database import Database
from shoptrace.workspace.folder import Workspace
from shoptrace.workspace.listings import listings_of_shop
from shoptrace.workspace.lookups import registration
from shoptrace.workspace.observations import GONE
from shoptrace.workspace.shop_pages import page_of_ids
from shoptrace.workspace.shops import (
    ShopFilter,
    ShopOrder,
    StoredShop,
    Verdict,
    count_shops,
    select_shops,
)

_BRANDS_NAMED = 3
_Entries = list[tuple[AccusedShop, Sequence[str]]]


@dataclass(frozen=True, slots=True)
class DraftNotice:
    file: str  # an email, or a text to paste into the recipient's form
    recipient: Recipient
    subject: str
    body: str
    shops: tuple[str, ...]  # their addresses
    unreported: int  # how many of them are not logged as reported to this recipient


@dataclass(frozen=True, slots=True)
class Drafts:
    notices: tuple[DraftNotice, ...]
    left_out: tuple[Omission, ...]
    problems: tuple[str, ...] = ()  # with the list of shops
    unconfirmed: int = 0  # too many to be named in `left_out`
    undrafted: int = 0  # confirmed shops, if they were too many to draft any notice

    def reasons(self) -> dict[str, list[str]]:
        """The shops that were left out, under a sentence for each reason."""
        shops = defaultdict(list)
        for one in sorted(self.left_out, key=lambda one: (one.kind or "", one.reason)):
            start = f"In no {one.kind} notice: " if one.kind else "Left out "
            shops[start + one.reason].append(one.shop)
        return dict(shops)


def draft_notices(
    workspace: Workspace,
    *subjects: str,
    brand: str = "",
    program: str = "",
    group: str = "",
    shops: ShopList | None = None,
    most: int | None = None,
) -> Drafts:
    """A notice for each recipient, about the confirmed shops among all suspects or the subjects.

    A subject is a shop, a program or an evidence group. The other arguments narrow them as in
    `export`. Nothing is sent, written or logged. More shops than `most` are only counted.
    """
    db, texts = workspace.db, templates.checked_templates(workspace)
    bring_up_to_date(workspace, accuses=True)
    by_recipient: defaultdict[Recipient, _Entries] = defaultdict(list)
    with db.reading():
        choice = choose_shops(db, program=program, brand=brand, group=group, shops=shops)
        brands, brand = load_brands(db), choice.brand
        left_out = list(choice.left_out)
        filters = _filters(db, subjects, choice)
        confirmed = _ids(db, [replace(one, verdict=Verdict.FAKE) for one in filters])
        if most is not None and len(confirmed) > most:
            return Drafts((), (), choice.problems, undrafted=len(confirmed))
        others = sum(
            count_shops(db, one) - count_shops(db, replace(one, verdict=Verdict.FAKE))
            for one in filters
        )
        only_counted = others if most is not None and others > most else 0
        candidates = list(
            select_shops(db, ShopFilter(ids=confirmed if only_counted else _ids(db, filters)))
        )
        domains = _accused_domains(workspace, [one for one in candidates if one.id in confirmed])
        citer = ValueCiter(db, (), {})
        for shop, excuse in excuses(workspace, candidates):
            if excuse := excuse or _other_excuse(shop, brand, domains):
                left_out.append(Omission(shop.address, excuse))
                continue
            accused = _gather(db, shop, brands, brand)
            for tie in _ties(db, accused, domains, citer.values_of(shop)):
                if isinstance(tie, Tie):
                    by_recipient[tie.recipient].append((accused, tie.facts))
                else:
                    left_out.append(Omission(shop.address, tie.reason, tie.kind))
    notices = tuple(_word(_merged(by_recipient), texts, brands))
    return Drafts(notices, tuple(left_out), choice.problems, unconfirmed=only_counted)


def _filters(db: Database, subjects: Sequence[str], choice: Choice) -> list[ShopFilter]:
    everything = (ShopFilter(clustered=True), ShopFilter(verdict=Verdict.FAKE))
    filters = [shops_meant(db, subject) for subject in subjects]
    if choice.program or choice.group or choice.is_listed:
        if subjects:
            raise InputError("name the subjects, or else a program, a group or a list of shops")
        filters = [choice.wanted]
    brand = choice.wanted.brand
    return [one if one.ids else replace(one, brand=brand) for one in filters or everything]


def _ids(db: Database, filters: Sequence[ShopFilter]) -> set[int]:
    return {
        one for wanted in filters for one in page_of_ids(db, wanted, ShopOrder.NEWEST, 2**62)[0]
    }


def _accused_domains(workspace: Workspace, shops: Sequence[StoredShop]) -> set[str]:
    """Among those under which these shops lie, or to which they lead."""
    names = {name for shop in shops for name in (domain_of(shop.name), shop.redirects_to)}
    fakes = select_shops(workspace.db, ShopFilter(names=names, verdict=Verdict.FAKE))
    return {shop.address for shop, excuse in excuses(workspace, fakes) if not excuse}


def _other_excuse(shop: StoredShop, brand: str, confirmed: set[str]) -> str:
    if brand and brand not in shop.brands:
        return f"as not offering {brand}"
    if not shop.capture_id:
        return "as never seen live"
    if shop.state is State.REDIRECT and shop.redirects_to not in confirmed:
        return "as redirecting to a site that is not confirmed"
    return f"as {shop.state} when last visited" if shop.state in (*GONE, State.SEIZED) else ""


def _gather(db: Database, shop: StoredShop, brands: Sequence[Brand], only: str) -> AccusedShop:
    names = (only,) if only else shop.brands
    found = offers(listings_of_shop(db, shop.id), [one for one in brands if one.name in names])
    infringing = [offer for offer in found if offer.brands]
    hits, log = history.hits(db, shop.id), actions_in_force(db, shop.id)
    return AccusedShop(shop, names, infringing, hits, log)


def _ties(
    db: Database, accused: AccusedShop, domains: set[str], values: ShopValues
) -> Iterator[Tie | NoRecipient]:
    shop = accused.shop
    record = registration(db, shop.id)
    yield recipients.registrar_of(shop, record, domains)
    yield from recipients.hosts_of(shop, record)
    yield from recipients.processors_of(values)
    yield from recipients.engines_of(list(accused.hits))


def _merged(by_recipient: Mapping[Recipient, _Entries]) -> dict[Recipient, _Entries]:
    """One notice a mailbox. Two mailboxes stay apart, since anyone can take a firm's name."""

    def largest_first(one: Recipient) -> tuple[int, int, str]:
        return list(RecipientKind).index(one.kind), -len(by_recipient[one]), one.name

    firms = defaultdict(list)
    for one in sorted(by_recipient, key=largest_first):
        firms[one.kind, recipients.firm_key(one.name)].append(one)
    merged: defaultdict[Recipient, _Entries] = defaultdict(list)
    owners: dict[tuple[RecipientKind, str], Recipient] = {}
    for spellings in firms.values():
        by_email = {one.email: one for one in reversed(spellings)}
        if len(by_email) == 2 and "" in by_email:
            by_email[""] = by_email[max(by_email)]
        for one in spellings:
            to = by_email[one.email]
            if to.email:
                to = owners.setdefault((to.kind, to.email), to)
            merged[to] += by_recipient[one]
    return merged


def _word(
    by_recipient: Mapping[Recipient, _Entries], texts: Mapping[str, str], brands: Sequence[Brand]
) -> Iterator[DraftNotice]:
    numbers = {brand.name: brand.registrations for brand in brands}
    files: Counter[str] = Counter()
    for recipient, entries in by_recipient.items():
        entries.sort(key=lambda one: one[0].shop.address)
        names = sorted({name for accused, _ in entries for name in accused.brands})
        more = " and other" if names[_BRANDS_NAMED:] else ""
        values = {
            "recipient": defanged(recipient.name),
            "brands": ", ".join(names[:_BRANDS_NAMED]) + more or "[brand]",
            "count": counted(len(entries), "shop"),
            "date": f"{now():%Y-%m-%d}",
            "rights": "\n".join(
                _right(name, numbers.get(name, ())) for name in names or ["[brand]"]
            ),
            "shops": "\n\n".join(
                entry(number, accused, recipient, facts)
                for number, (accused, facts) in enumerate(entries, 1)
            ),
            "signature": texts[templates.SIGNATURE],
        }
        stem = file_stem(f"{recipient.kind} {recipient.name}")[:60]
        files[stem] += 1
        file = stem + (f"_{files[stem]}" if files[stem] > 1 else "")
        yield DraftNotice(
            file + (".txt" if recipient.form else ".eml"),
            recipient,
            *templates.fill(texts[recipient.kind], values),
            tuple(accused.shop.address for accused, _ in entries),
            sum(not accused.report_to(recipient) for accused, _ in entries),
        )


def _right(brand: str, registrations: Sequence[str]) -> str:
    return f"Trademark: {brand}, registered as {'; '.join(registrations) or '[number]'}"
