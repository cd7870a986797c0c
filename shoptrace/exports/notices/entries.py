"""What a notice says of one shop. All that the shop wrote is quoted, short and on one line."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from textwrap import shorten
from urllib.parse import quote

from shoptrace.analyst.products import Offer
from shoptrace.analyst.wording import defanged, minute, price
from shoptrace.basics.display import one_line
from shoptrace.basics.hosts import site_of
from shoptrace.exports.notices.recipients import Recipient, firm_key
from shoptrace.records import Hit
from shoptrace.workspace.actions import Action
from shoptrace.workspace.shops import StoredShop, Takedown

_EXAMPLES = 3
_LONGEST_URL = 600
_NO_BRAND = "[no watched brand was seen here: name the mark, or strike this shop out]"
_VICTIM = (
    "Only these pages are accused. They seem to be planted on the site of someone else, who is a "
    "victim. Please leave the rest of the site alone."
)


@dataclass(frozen=True, slots=True)
class AccusedShop:
    shop: StoredShop
    brands: tuple[str, ...]  # for which notices are written
    offers: Sequence[Offer]  # of those brands
    hits: Sequence[Hit]
    log: Sequence[Action]

    def report_to(self, recipient: Recipient) -> Action | None:
        """The latest, if there was one."""
        key = firm_key(recipient.name)
        reports = (one for one in reversed(self.log) if one.outcome is Takedown.REPORTED)
        return next((one for one in reports if firm_key(one.recipient) == key), None)


def entry(number: int, accused: AccusedShop, recipient: Recipient, facts: Sequence[str]) -> str:
    """An email's URLs are defanged, to get past spam filters. A form wants them as they are."""
    first, *rest = _lines(accused, recipient, facts)
    text = "\n".join([f"{number}. {first}", *(f"   {one_line(line)}" for line in rest)])
    return text if recipient.form else defanged(text)


def _lines(accused: AccusedShop, recipient: Recipient, facts: Sequence[str]) -> Iterator[str]:
    shop = accused.shop
    offers = [one for one in accused.offers if _is_own(shop, one.listing.url)]
    yield from map(_url, shop.addresses)
    if shop.planted_url:
        yield _VICTIM
    if shop.last_live:
        yield f"Last seen live: {minute(shop.last_live)}"
    yield f"Trademarks: {', '.join(accused.brands) or _NO_BRAND}"
    yield from (fact[:_LONGEST_URL] for fact in facts)
    if recipient.wants_pages:
        pages = (*(hit.url for hit in accused.hits), *(one.listing.url for one in offers))
        yield from dict.fromkeys(_url(url) for url in pages if _is_own(shop, url))
    else:
        for offer in offers[:_EXAMPLES] or accused.offers[:_EXAMPLES]:
            title = shorten(offer.listing.full_title[:500].replace('"', "'"), 100, placeholder="…")
            yield f'Offer: "{defanged(title)}" {price(offer.listing)}'.rstrip()
            yield from [f"  {_url(offer.listing.url)}"] if offers else []
    if earlier := accused.report_to(recipient):
        ticket = earlier.ticket and f", ticket {earlier.ticket}"
        yield f"Reported to you on {earlier.at[:10]}{ticket}"


def _is_own(shop: StoredShop, url: str) -> bool:
    """A shop may link to anyone, a hit may be a hacked doorway, and a victim has its own pages."""
    if shop.planted_url or len(url) > _LONGEST_URL:
        return False
    return site_of(url) == shop.name


def _url(url: str) -> str:
    return quote(url, safe="%/:?#[]@!$&'()*+,;=", errors="replace")
