"""Which value an analyst means to promote to a link, or to record for a shop."""

from collections.abc import Callable, Iterator, Mapping

from shoptrace.basics.errors import InputError
from shoptrace.basics.text import fold, without_surrogates
from shoptrace.features.identifiers.accounts import ACCOUNTS
from shoptrace.features.identifiers.kinds import KINDS, is_analysts, label
from shoptrace.features.identifiers.normalise import email_address, phone_number, postal_address
from shoptrace.features.identifiers.pasted import dialled_digits, unwrap
from shoptrace.features.identifiers.payees import PAYEE_KINDS, find_payees
from shoptrace.workspace.database import Database
from shoptrace.workspace.text_search import Key, one_value, recorded_payees, values_pasted

_LONGEST = 200
_SHORTEST = 4
_NORMALISERS: Mapping[str, Callable[[str], str]] = {
    "payee": fold,
    "email": email_address,
    "paypal_business": email_address,
    "phone": phone_number,
    "address": postal_address,
    "registrant": fold,
    **{kind: row.normalise for kind, row in PAYEE_KINDS.items()},
    **{row.kind: str for row in ACCOUNTS},
}
RECORDABLE_KINDS = tuple(_NORMALISERS)


def can_be_promoted(kind: str) -> bool:
    """Anyone may name a domain, so such a value needs the miner's own rules."""
    if kind not in KINDS or kind == "domain" or is_analysts(kind):
        return False
    return KINDS[kind].links and not KINDS[kind].names_shop


def value_to_promote(db: Database, typed: str, kind: str = "") -> Key:
    kind, value = one_value(db, typed, kind)
    if not can_be_promoted(kind):
        raise InputError(
            f"any site may name {value} ({label(kind)}); promote a path on that host instead"
        )
    return kind, value


def value_to_record(db: Database, typed: str, kind: str = "") -> Key:
    """Spelled as the miner spells it. Without a kind, a name is taken for a payee's."""
    if kind and kind not in _NORMALISERS:
        raise InputError(f"{kind!r} is no kind of value; use {', '.join(RECORDABLE_KINDS)}")
    text = unwrap(without_surrogates(typed))
    if not _SHORTEST <= len(text.encode()) <= _LONGEST:
        raise InputError(f"a recorded value has between {_SHORTEST} and {_LONGEST} characters")
    for found in _readings(db, text, kind):
        if found[1] and found[0] in _NORMALISERS and kind in ("", found[0]):
            return ("payee", _payee(db, text)) if found[0] == "payee" else found
    if kind in ("", "phone") and dialled_digits(text):
        raise InputError(f"give {typed!r} with its country code, such as +44, or name its kind")
    raise InputError(f"{typed!r} is no valid {label(kind or 'payee')}")


def _payee(db: Database, name: str) -> str:
    """No page has it, so the first record says how it is spelled."""
    return next(iter(recorded_payees(db, name)), " ".join(name.split()))


def _readings(db: Database, text: str, kind: str) -> Iterator[Key]:
    yield from ((one.kind, one.value) for one in find_payees(text))
    if "@" in text or " " not in text or dialled_digits(text):
        yield from values_pasted(db, text, 100)
    if kind:
        yield kind, _NORMALISERS[kind](text)
    yield "email", email_address(text)
    yield "phone", phone_number(text)
    if "@" not in text and any(map(str.isalpha, text)):
        yield "payee", fold(text)
