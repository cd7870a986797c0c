"""One spelling for each name, phone number and address. Empty means that it is not one."""

import re
from functools import cache, lru_cache

from shoptrace.basics.hosts import has_known_ending
from shoptrace.basics.text import fold
from shoptrace.pages.words import any_of, any_word, words

_NUMBER = r"\d{1,5}[a-z]?"
_POSTCODE = re.compile(
    r"\b(?:[a-z]{1,2}\d[a-z\d]? ?\d[a-z]{2}|"
    r"[a-z]\d[a-z] ?\d[a-z]\d|\d{4,6}|\d\d \d{3}|\d{3} \d\d)\b"
)
_EMAIL = re.compile(
    r"[a-z0-9][\w.+'&-]{0,63}@(?:[a-z0-9-]{1,63}\.){1,6}[a-z][a-z0-9-]{1,23}", re.ASCII
)
_RESERVED_ENDINGS = (".example", ".invalid", ".test")  # RFC 2606
_POSTCODE_WITHIN = 70  # characters after the street


def postal_address(text: str) -> str:
    """The street, number and postcode in `text`: what stays when an address is retyped."""
    said = words().streets
    plain = " ".join(said.abbreviations.get(word, word) for word in fold(text).split())
    plain = _joined_kind().sub(lambda kind: said.joined[kind[1]], plain)
    for street in _street().finditer(plain):
        if postcode := _POSTCODE.search(plain[street.end() :][:_POSTCODE_WITHIN]):
            return f"{street[0]}, {postcode[0].replace(' ', '')}"
    return ""


@cache
def _joined_kind() -> re.Pattern[str]:
    return re.compile(rf" ?({any_word(words().streets.joined)})\b")


@cache
def _street() -> re.Pattern[str]:
    said = words().streets
    name = rf"(?!{any_of(said.not_names)} )(?:[^\W\d_]{{1,25}}|\d{{1,3}}(?:st|nd|rd|th))"
    names = rf"(?: {name}){{1,5}}"
    orders = (
        rf"{_NUMBER} (?:{name} ){{1,4}}{any_of(said.number_name_kind)}",
        rf"{_NUMBER} (?:{any_of(said.after_number)} )?{any_of(said.number_kind_name)}{names}",
        rf"{any_of(said.kind_name_number)}(?! {any_of(said.channels)}\b){names} {_NUMBER}",
        rf"[^\W\d_]{{2,30}} ?{any_of(said.name_kind_number)} {_NUMBER}",
    )
    return re.compile(rf"\b{any_of(orders)}\b")


@lru_cache(maxsize=4096)
def phone_number(text: str, region: str = "") -> str:
    """A number in E.164 form. One without a country code must be valid in `region`."""
    import phonenumbers

    written = re.sub(r"^\(?(?:00|\+)(?=[\s(]*[1-9])", "+", text.strip().replace("(0)", ""))
    try:
        number = phonenumbers.parse(written, region or None)
    except phonenumbers.NumberParseException:
        return ""
    if written.startswith("+"):  # an invented number links the shops that show it all the same
        length = phonenumbers.is_possible_number_with_reason(number)
        accepted = length == phonenumbers.ValidationResult.IS_POSSIBLE
    else:
        accepted = phonenumbers.is_valid_number(number)
    e164 = phonenumbers.format_number(number, phonenumbers.PhoneNumberFormat.E164)
    return e164 if accepted and len(e164) > 8 else ""


def lower_in_place(text: str) -> str:
    """In lower case, with each character at its offset: `lower` alone makes two of İ."""
    return text.replace("İ", "i").lower()


def email_address(text: str) -> str:
    address = text.strip().lower().replace("’", "'")
    if not _EMAIL.fullmatch(address) or ".." in address or ".@" in address:
        return ""
    is_key = re.match(r"[0-9a-f]{24,}@", address)  # error trackers' URLs hold these
    # The ending tells an address from a file such as logo@2x.png, or from one that is cut short.
    is_real = address.endswith(_RESERVED_ENDINGS) or has_known_ending(address.partition("@")[2])
    return address if is_real and not is_key else ""
