"""Search by anything that an analyst may hold: an identifier, a name, a path, a sentence, an ID."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from typing import TYPE_CHECKING

from shoptrace.analyst.products import Offer, offers
from shoptrace.analyst.shared_values import SharedValue, describe_holders, describe_value
from shoptrace.basics.errors import InputError
from shoptrace.basics.hosts import domain_of
from shoptrace.basics.text import without_surrogates
from shoptrace.features.identifiers.pasted import dialled_digits, enclosing_names, unwrap
from shoptrace.tracking.brand_list import follow_brand_list_of
from shoptrace.tracking.confirming import LABEL
from shoptrace.workspace import text_search
from shoptrace.workspace.brands import load_brands
from shoptrace.workspace.database import Database
from shoptrace.workspace.listings import StoredListing, listing_titled
from shoptrace.workspace.programs import Program
from shoptrace.workspace.shop_pages import page_of_shops
from shoptrace.workspace.shops import ShopFilter, ShopOrder, StoredShop, matching_ids, select_shops
from shoptrace.workspace.trait_index import IndexedTrait, count_unindexed, holders_of_traits

if TYPE_CHECKING:
    from shoptrace.workspace.trait_holders import Ids

_Held = tuple[IndexedTrait, "Ids"]  # with the sites that have it

LONGEST_QUERY = 2000
MOST_MATCHES = 10_000  # values, shops, traits or titles; the search stops there


@dataclass(frozen=True, slots=True)
class Totals:
    """Over all pages."""

    values: int = 0
    shops: int = 0
    programs: int = 0
    listings: int = 0
    traits: int = 0
    are_exact: bool = True  # else the search stopped at `MOST_MATCHES`, and there are more


@dataclass(frozen=True, slots=True)
class Findings:
    """One page of each list."""

    values: tuple[SharedValue, ...]
    shops: tuple[StoredShop, ...]  # by name, title, registrar, evidence group, or else by trait
    programs: tuple[Program, ...]
    more: bool  # there is a next page
    listings: tuple[Offer, ...] = ()  # by the words of their titles
    traits: tuple[SharedValue, ...] = ()  # paths and sentences, the commonest first
    totals: Totals = Totals()
    unindexed: int = 0  # captures whose traits the next clustering will make searchable

    def __bool__(self) -> bool:
        return bool(self.values or self.shops or self.programs or self.listings or self.traits)


def find(
    db: Database, query: str, limit: int = 50, holders: int | None = None, page: int = 1
) -> Findings:
    """A page of `limit` of each, and up to `holders` shops for a value (by default `limit` too)."""
    pasted = without_surrogates(query.strip()).replace("\0", "?")
    if not 0 < len(pasted) <= LONGEST_QUERY:
        raise InputError(f"give between 1 and {LONGEST_QUERY:,} characters to search for")
    if min(page, limit) < 1:
        raise InputError("the page and the limit must be 1 or more")
    follow_brand_list_of(db)
    text, most = unwrap(pasted) or pasted, limit if holders is None else holders
    start, end = (page - 1) * limit, page * limit
    named = LABEL.fullmatch(text)
    number = {named[1].upper(): int(named[2])} if named else {}
    with db.reading():
        whole = text_search.values_pasted(db, pasted, MOST_MATCHES)
        keys = whole or text_search.values_holding(db, text, MOST_MATCHES)
        has_words = not (named or (dialled_digits(text) and whole))
        traits, titles = _traits_and_titles(db, text) if has_words else ([], [])
        is_cut = max(len(keys), len(traits), len(titles)) >= MOST_MATCHES
        held, listed = _commonest_first(db, traits), _commonest_first(db, titles)

        first, enough = _named_shop(db, text), max(MOST_MATCHES, end + 2)
        ids = text_search.shops_holding(db, text, enough)
        is_cut |= len(ids) == enough
        if "E" in number:
            ids += matching_ids(db, ShopFilter(group=number["E"]))
        if held and not (whole or first or ids):  # else they would bury what was asked for
            from shoptrace.workspace.trait_holders import all_holders

            ids = all_holders([holders for _, holders in held])
        shops = first[start:end]
        others = ShopFilter(ids=set(ids).difference(shop.id for shop in first))
        rest, count = page_of_shops(
            db, others, ShopOrder.NAME, limit - len(shops), max(start - len(first), 0)
        )
        programs = text_search.programs_holding(db, text, number.get("P"), -1)
        offered = sum(len(holders) for _, holders in listed)
        counts = len(keys), len(first) + count, len(programs), offered, len(held)
        return Findings(
            tuple(describe_value(db, kind, value, most) for kind, value in keys[start:end]),
            (*shops, *rest),
            tuple(programs[start:end]),
            more=max(counts) > end,
            listings=tuple(offers(_listings(db, listed, start, end), load_brands(db))),
            traits=tuple(
                describe_holders(db, one.kind, one.value, holders[:most].tolist(), len(holders))
                for one, holders in held[start:end]
            ),
            totals=Totals(*counts, are_exact=not is_cut),
            unindexed=count_unindexed(db),
        )


def _traits_and_titles(db: Database, text: str) -> tuple[list[IndexedTrait], list[IndexedTrait]]:
    def joined(whole: list[IndexedTrait], inside: list[IndexedTrait]) -> list[IndexedTrait]:
        known = {one[:2] for one in whole}
        return [*whole, *(one for one in inside if one[:2] not in known)][:MOST_MATCHES]

    traits, titles = text_search.traits_in_longer_words(db, text, MOST_MATCHES)
    return (
        joined(text_search.traits_holding(db, text, MOST_MATCHES), traits),
        joined(text_search.titles_holding(db, text, MOST_MATCHES), titles),
    )


def _named_shop(db: Database, text: str) -> list[StoredShop]:
    """The shop at a URL or host or, failing that, the nearest above it of the same owner."""
    names = enclosing_names(text)
    stored = sorted(select_shops(db, ShopFilter(names=names)), key=lambda s: names.index(s.name))
    return [s for s in stored[:1] if s.name == names[0] or domain_of(s.name) == domain_of(names[0])]


def _commonest_first(db: Database, traits: list[IndexedTrait]) -> list[_Held]:
    held = (one for one in zip(traits, holders_of_traits(db, traits), strict=True) if len(one[1]))
    return sorted(held, key=lambda one: (one[0].in_longer_word, -len(one[1]), one[0].value))


def _listings(db: Database, titles: list[_Held], start: int, end: int) -> Iterator[StoredListing]:
    """One for each title and shop."""
    pairs = ((int(shop), one.value) for one, holders in titles for shop in holders)
    return filter(None, (listing_titled(db, *pair) for pair in islice(pairs, start, end)))
