"""Random accounts in the form of real ones, so that they are read and checked as those are."""

import random
from string import ascii_lowercase, ascii_uppercase, digits

from stdnum import bitcoin, iban

from shoptrace.features.identifiers.payees import PAYEE_KINDS, base58_checksum

_BASE58 = "".join(x for x in digits + ascii_uppercase + ascii_lowercase if x not in "0OIl")
_BECH32 = "".join(x for x in digits + ascii_lowercase if x not in "1bio")
_MOST_TRIES = 5000  # at a VAT number whose check digits are right


def made_up_account(kind: str, value: str, rng: random.Random) -> str:
    """A number keeps its length, its letters and so its country."""
    if kind == "wallet":
        return _wallet(value, rng)
    if kind == "iban":
        new = _other_digits(value, rng)
        return new[:2] + iban.calc_check_digits(new) + new[4:]
    if kind == "vat":
        tries = (_other_digits(value, rng) for _ in range(_MOST_TRIES))
        return next(filter(PAYEE_KINDS[kind].normalise, tries), _other_digits(value, rng))
    if PAYEE_KINDS[kind].is_number or value.isdigit():
        return _other_digits(value, rng)
    return "".join([*rng.choices(ascii_lowercase, k=8), *rng.choices(digits, k=2)])


def _other_digits(value: str, rng: random.Random) -> str:
    return "".join(rng.choice(digits) if mark.isdigit() else mark for mark in value)


def _wallet(address: str, rng: random.Random) -> str:
    if address.startswith("0x"):
        return f"0x{rng.randbytes(20).hex()}"
    if address.startswith(("bc1", "ltc1")):
        network, _, rest = address.partition("1")
        return f"{network}1{''.join(rng.choices(_BECH32, k=len(rest)))}"
    payload = bitcoin.b58decode(address)[:1] + rng.randbytes(20)
    number, written = int.from_bytes(payload + base58_checksum(payload)), ""
    while number:
        number, digit = divmod(number, len(_BASE58))
        written = _BASE58[digit] + written
    return _BASE58[0] * (len(payload) - len(payload.lstrip(b"\0"))) + written
