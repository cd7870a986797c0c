"""Which shops a user asks for, and which of them must be left out."""

import hashlib
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path

from shoptrace.basics.display import first_few
from shoptrace.basics.errors import InputError, NotStoredError
from shoptrace.basics.hosts import shop_name
from shoptrace.exports.cells import csv_bytes
from shoptrace.lists import UrlList, checked_urls, read_urls
from shoptrace.workspace.brands import known_brand
from shoptrace.workspace.database import Database
from shoptrace.workspace.indicators import was_group_exported
from shoptrace.workspace.programs import Program, find_program, get_program, program_label
from shoptrace.workspace.shops import ShopFilter, count_shops, group_label, shop_names

ShopList = Sequence[str] | PathLike[str] | UrlList  # hosts or URLs, or a file that lists them
_GROUP = re.compile(r"(?:E-?)?(\d{1,15})", re.IGNORECASE)
_NOT_STORED = "as not stored in this workspace"


@dataclass(frozen=True, slots=True)
class Omission:
    shop: str  # its address
    reason: str  # without a `kind`, it follows the words "Left out"
    kind: str | None = None  # of the notices that lack it, if others may have it


class NothingToExportError(InputError):
    """No shop is left. The hints are for those who work with commands."""

    def __init__(
        self, cause: str, left_out: Sequence[Omission] = (), hints: Sequence[str] = ()
    ) -> None:
        super().__init__("\n".join([f"{cause}.", *tally(left_out), *naming(left_out, 50)]))
        self.cause, self.left_out = cause, tuple(left_out)
        self.hint, self.before_hint = "\n".join(hints), "\n"


@dataclass(frozen=True, slots=True)
class Choice:
    """Each part that is given narrows it."""

    wanted: ShopFilter
    program: Program | None
    brand: str
    group: str
    asked_program: str  # its label, even if it has since merged into `program`
    asked_list: str = ""  # a hash of all the names in it, even those that are left out
    left_out: tuple[Omission, ...] = ()  # of the shops that were named
    problems: tuple[str, ...] = ()  # unreadable lines of their list, and how many are unknown

    @property
    def is_listed(self) -> bool:
        return self.wanted.names is not None


def choose_shops(
    db: Database,
    *,
    program: str = "",
    brand: str = "",
    group: str = "",
    shops: ShopList | None = None,
) -> Choice:
    found = get_program(db, program) if program.strip() else None
    brand, number = known_brand(db, brand), _group_number(db, group)
    wanted = ShopFilter(program=found.id if found else None, group=number, brand=brand or None)
    asked = find_program(db, program).label if found else ""
    choice = Choice(wanted, found, brand, group_label(number), asked)
    return choice if shops is None else _only_listed(db, choice, _read(shops))


def by_reason(left_out: Iterable[Omission]) -> dict[str, list[str]]:
    """The commonest reason first."""
    shops = defaultdict(list)
    for one in left_out:
        shops[one.reason].append(one.shop)
    return dict(sorted(shops.items(), key=lambda item: -len(item[1])))


def tally(left_out: Iterable[Omission]) -> list[str]:
    """One sentence, or none if nothing is left out."""
    counts = [f"{len(shops):,} {reason}" for reason, shops in by_reason(left_out).items()]
    return [f"Left out: {', '.join(counts)}."] if counts else []


def naming(left_out: Iterable[Omission], most: int) -> Iterator[str]:
    """A sentence for each reason."""
    for reason, shops in by_reason(left_out).items():
        yield f"Left out {reason}: {first_few(shops, most)}."


def left_out_table(left_out: Iterable[Omission]) -> bytes:
    return csv_bytes([("shop", "left_out"), *((one.shop, one.reason) for one in left_out)])


def _group_number(db: Database, label: str) -> int | None:
    if not label.strip():
        return None
    match = _GROUP.fullmatch(label.strip())
    number = int(match[1]) if match else 0
    # One that has fallen apart may still have shops to revoke.
    if number and (
        count_shops(db, ShopFilter(group=number)) or was_group_exported(db, group_label(number))
    ):
        return number
    raise NotStoredError(f"there is no evidence group {label}")


def _read(shops: ShopList) -> UrlList:
    if isinstance(shops, UrlList):
        return shops
    if isinstance(shops, PathLike):
        return read_urls(Path(shops).expanduser())
    if isinstance(shops, str):
        raise InputError("give the shops as a list, or their file as a pathlib.Path")
    return checked_urls(shops, "the list of shops")


def _only_listed(db: Database, choice: Choice, listed: UrlList) -> Choice:
    names, wanted = set(map(shop_name, listed.urls)), choice.wanted
    asked = hashlib.sha256(" ".join(sorted(names)).encode()).hexdigest()[:32]
    conditions = (
        (ShopFilter(), _NOT_STORED),
        (ShopFilter(program=wanted.program), f"as not in {program_label(wanted.program)}"),
        (ShopFilter(group=wanted.group), f"as not in {choice.group}"),
        (ShopFilter(brand=wanted.brand), f"as not offering {choice.brand}"),
    )
    left_out = []
    for condition, reason in conditions:
        kept = set(shop_names(db, replace(condition, names=names)))
        left_out += [Omission(name, reason) for name in sorted(names - kept)]
        names = kept
    unknown = sum(one.reason == _NOT_STORED for one in left_out)
    lack = [f"listed shops that are not stored: {unknown:,}"] if unknown else []
    return replace(
        choice,
        wanted=replace(wanted, names=sorted(names)),
        asked_list=asked,
        left_out=tuple(left_out),
        problems=(*listed.skipped, *lack),
    )
