"""A row for each product that a shop lists, whatever its brand."""

from pathlib import Path

from shoptrace.analyst.products import Offer, offers
from shoptrace.analyst.wording import counted, plain_amount
from shoptrace.basics.errors import ShoptraceError
from shoptrace.exports.cells import Cell, write_csv
from shoptrace.exports.selection import Selection
from shoptrace.workspace.listings import count_unread_shops, listings_of_shop

_HEADER = "shop url title price currency brand old_price maker picture page_captured seen_at"


def write(selection: Selection, path: Path) -> None:
    db, total = selection.db, 0
    with path.open("w", encoding="utf-8-sig", newline="") as file:
        write_csv(file, [_HEADER.split()])
        for shop in selection.shops():
            found = offers(listings_of_shop(db, shop.id), selection.watched_brands)
            write_csv(file, (_row(shop.address, offer) for offer in found))
            total += len(found)
    if unread := count_unread_shops(db, selection.wanted):
        lack = f"{counted(unread, 'shop')} must be read again for listings by the next clustering"
        if not total:
            raise ShoptraceError(lack, hint="run `shoptrace cluster`")
        selection.problems.append(lack)
    selection.notes.append(f"It holds {counted(total, 'listing')}, and accuses nobody.")


def _row(shop: str, offer: Offer) -> tuple[Cell, ...]:
    one = offer.listing
    return (
        *(shop, one.url, one.title, plain_amount(one.price), one.currency),
        *("; ".join(offer.brands), plain_amount(one.old_price), one.maker, one.picture),
        *("yes" if one.on_own_page else "no", offer.seen_at),
    )
