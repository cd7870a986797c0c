"""Which shops are meant when a whole program or evidence group is confirmed."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import StrEnum

from shoptrace.basics.errors import NotStoredError
from shoptrace.workspace.database import Database
from shoptrace.workspace.folder import Workspace
from shoptrace.workspace.programs import get_program
from shoptrace.workspace.shops import (
    Role,
    ShopFilter,
    StoredShop,
    Verdict,
    count_shops,
    get_shop,
    select_shops,
)
from shoptrace.workspace.weak_suspects import WeakSuspects, weak_suspects

LABEL = re.compile(r"([PE])-?(\d{1,15})", re.IGNORECASE)


class Reservation(StrEnum):
    """What sets a shop apart from its program, as it would an honest shop that was copied."""

    LOW_SCORE = "it does not look fake"
    OLD_DOMAIN = "its domain is over a year old"
    ONLY_A_SALE = "only a sale or its name speaks against it"
    UNLINKED = "no hard link ties it to the others"


# Honest dealers with one theme, or sister shops, can be most of a program that searches found.
_NEVER_USUAL = {Reservation.LOW_SCORE, Reservation.OLD_DOMAIN, Reservation.UNLINKED}


@dataclass(frozen=True, slots=True)
class DoubtfulShop:
    name: str
    reservation: Reservation


def is_label(subject: str) -> bool:
    """Does it name a program or an evidence group, rather than a shop?"""
    return bool(LABEL.fullmatch(subject.strip()))


def shops_meant(db: Database, subject: str) -> ShopFilter:
    """Those of a program or an evidence group, or one shop."""
    if not (match := LABEL.fullmatch(subject.strip())):
        return ShopFilter(ids=[get_shop(db, subject).id])
    if match[1] in "Ee":
        return ShopFilter(group=int(match[2]))
    return ShopFilter(program=get_program(db, subject).id)


def members(db: Database, label: str) -> list[StoredShop]:
    """The hosts that it has now, a program's doorways among them."""
    if shops := list(select_shops(db, shops_meant(db, label))):
        return shops
    raise NotStoredError(f"no shop is in {label}", "`shoptrace programs` lists the programs")


def awaits_verdict(shop: StoredShop) -> bool:
    return shop.role is Role.SHOP and shop.verdict is Verdict.NONE and not shop.removed


def doubtful_members(workspace: Workspace, hosts: Sequence[StoredShop]) -> list[DoubtfulShop]:
    reservations = reservations_among(workspace, ShopFilter(ids=[shop.id for shop in hosts]))
    return [DoubtfulShop(s.name, reservations[s.id]) for s in hosts if s.id in reservations]


def reservations_among(workspace: Workspace, hosts: ShopFilter) -> dict[int, Reservation]:
    """By ID, those that must be confirmed by name. A listed one only if it stands out."""
    db, shops = workspace.db, replace(hosts, role=Role.SHOP)
    weak = weak_suspects(db, shops, workspace.settings.triage.threshold)
    holders, size = Counter[Reservation](), count_shops(db, shops)
    for alike in weak:
        holders.update(dict.fromkeys(_reservations(alike), len(alike.ids)))
    unusual = {one for one in Reservation if 2 * holders[one] <= size}
    found: dict[int, Reservation] = {}
    for alike in weak:
        apart = unusual if alike.is_listed else unusual | _NEVER_USUAL
        reservation = next((one for one in _reservations(alike) if one in apart), None)
        if reservation and alike.is_undecided:
            found |= dict.fromkeys(alike.ids, reservation)
    return found


def _reservations(shops: WeakSuspects) -> list[Reservation]:
    holds = {
        Reservation.LOW_SCORE: shops.scores_low,
        Reservation.OLD_DOMAIN: shops.is_old,
        Reservation.ONLY_A_SALE: True,
        Reservation.UNLINKED: shops.is_unlinked,
    }
    return [reservation for reservation, does in holds.items() if does]
