"""A keyed pseudonym for each mailbox, phone number, name, street, store and account.

Two values get one pseudonym exactly when they are the same, and the guards against false links
judge a pseudonym as they judge its value.
"""

import hmac
import random
import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import cache
from itertools import count

import phonenumbers

from shoptrace.basics.reference_lists import ReferenceLists
from shoptrace.basics.text import fold
from shoptrace.constraints.mining import guards
from shoptrace.features.identifiers.payees import PAYEE_KINDS, find_payees
from shoptrace.pages.words import any_of, words
from shoptrace.research.made_up_accounts import made_up_account

SHORTEST_PHONE = 6  # digits, without the country code
_AREA_CODE = 3  # digits that stay, so that a national number stays valid
_PATIENCE = 300  # draws; after as many, any unused pseudonym will do


class Pseudonyms:
    """Learn all values first: a phone number or a name is replaced wherever it is known."""

    def __init__(self, key: bytes, lists: ReferenceLists, brands: Iterable[str] = ()) -> None:
        self._brands = [f" {fold(brand)} " for brand in brands]
        self._key = key
        self._lists = lists
        self._common_names = sorted(lists.common_names)
        self.phones: dict[str, str] = {}  # the country code, if known, by national number
        self.names: set[str] = set()  # folded
        self.streets: set[str] = set()  # as `postal_address` spells them
        self.accounts: dict[str, str] = {}  # the kind, by value
        self._given: dict[tuple[str, str], str] = {}
        self._taken: set[str] = set()

    def learn(self, kind: str, value: str) -> None:
        """Note a normalised value."""
        if kind == "phone":
            country, national = _split_phone(value)
            if len(national) >= SHORTEST_PHONE:
                self.phones[national] = self.phones.get(national) or country
        elif kind == "registrant" and self._is_personal(value):
            self.names.add(value)
        elif kind == "person":  # a brand may bear its founder's name
            if not any(f" {value} " in one for one in self._brands):
                self.learn("registrant", value)
        elif kind in PAYEE_KINDS:
            self.accounts[value] = kind
            if kind == "vat":  # before it is met without its country, which tells its checksum
                self.account(kind, value)
        elif kind == "address" and ", " in value:
            self.streets.add(value.rpartition(", ")[0])

    def of(self, kind: str, value: str) -> str:
        """What a normalised value becomes. Those that are not personal stay."""
        if kind in ("email", "paypal_business"):
            return self.email(value)
        if kind == "phone":
            national = _split_phone(value)[1]
            return value.removesuffix(national) + self.phone(national)
        if kind == "registrant":
            return self.name(value)
        if kind == "address":
            street, comma, postcode = value.rpartition(", ")
            return f"{self.street(street).lower()}, {postcode}" if comma else self.words(value)
        if kind == "store":
            place = re.split("[/=]", value)[-1]
            return value.removesuffix(place) + self.store(place)
        return self.account(kind, value) if kind in PAYEE_KINDS else value

    def account(self, kind: str, value: str) -> str:
        """A name gets one pseudonym at all services, and a tax number with or without a country."""
        is_taxed = kind in ("vat", "tax_number") and value[:2].isalpha()
        country = value[:2] if is_taxed else ""

        def make(rng: random.Random) -> str:
            if value in self._lists.template_values and (examples := self._examples(kind)):
                return rng.choice(examples)
            new = made_up_account(kind, value, rng).removeprefix(country)
            return f"{new[:-7]}1234567" if self._objects(kind, value) else new

        return country + self._draw("account", value.removeprefix(country), make)

    def email(self, address: str) -> str:
        """The domain stays: it may be another shop's, a brand's or a privacy service's."""
        mailbox, _, domain = address.lower().rpartition("@")
        if mailbox == "abuse":
            return address
        role = _role().search(mailbox)
        word = self._draw("mailbox", mailbox, _word, lambda new: not _role().search(new))
        new = f"{role[0]}.{word}@{domain}" if role else f"{word}@{domain}"
        stays_ignored = self._objects("email", new) or not self._objects("email", address.lower())
        return new if stays_ignored else f"{word}@example.com"

    def phone(self, national: str) -> str:
        """As many digits, valid where the number is, and a placeholder if it is one."""
        country = self.phones.get(national, "")
        is_ignored = self._objects("phone", f"+{country}{national}")

        def make(rng: random.Random) -> str:
            digits = [*national[:_AREA_CODE], *rng.choices("0123456789", k=len(national) - 3)]
            if is_ignored:
                filler = rng.choice(["123456", "234567", "345678", "456789", "987654", "876543"])
                start = max(0, len(digits) - len(filler) - rng.randrange(2))
                digits[start : start + len(filler)] = filler
            return "".join(digits)

        def fits(new: str) -> bool:
            return (
                new not in self.phones
                and self._objects("phone", f"+{country}{new}") == is_ignored
                and _is_valid(country, new) == _is_valid(country, national)
            )

        return self._draw("phone", national, make, fits)

    def name(self, name: str) -> str:
        """A very common name, which is only a weak link, becomes another such."""
        folded = fold(name)
        if not self._is_personal(folded):
            return name
        is_common = guards.is_common_name(folded, self._lists)

        def make(rng: random.Random) -> str:
            if is_common:
                return " ".join(rng.choices(self._common_names, k=3))
            return f"{_word(rng, 3)} {_word(rng, 4)}"

        return self._draw("name", folded, make, lambda new: new not in self.names)

    def street(self, street: str) -> str:
        def make(rng: random.Random) -> str:
            is_ignored = self._objects("address", street)
            return f"{rng.randint(1, 99)} {'Example ' * is_ignored}{_word(rng, 4).title()} St"

        return self._draw("street", street, make)

    def words(self, text: str) -> str:
        """For an address that cannot be taken apart. It keeps its count of words and numbers."""

        def replaced(word: str) -> str:
            return self._draw("word", word, _digits if re.search(r"\d", word) else _word)

        return " ".join(map(replaced, fold(text).split()))

    def store(self, place: str) -> str:
        return self._draw("store", place, _digits if place.isdigit() else _word)

    def author(self, name: str) -> str:
        return f"analyst-{self._draw('author', name, lambda rng: _word(rng, 3))}"

    def _examples(self, kind: str) -> list[str]:
        found = find_payees(", ".join(sorted(self._lists.template_values)))
        return [example.value for example in found if example.kind == kind]

    def _is_personal(self, name: str) -> bool:
        return not (
            self._objects("registrant", name) or self._lists.privacy_services.found_in(name)
        )

    def _objects(self, kind: str, value: str) -> bool:
        return bool(guards.objection(kind, value, self._lists))

    def _draw(
        self,
        kind: str,
        value: str,
        make: Callable[[random.Random], str],
        fits: Callable[[str], bool] = bool,
    ) -> str:
        if (kind, value) not in self._given:
            for attempt in count():
                message = f"{kind} {attempt} {value}".encode(errors="replace")
                rng = random.Random(hmac.digest(self._key, message, "sha256"))
                new = make(rng) if attempt < 2 * _PATIENCE else _digits(rng, len(value))
                if new != value and new not in self._taken and (attempt > _PATIENCE or fits(new)):
                    break
            self._given[kind, value] = new
            self._taken.add(new)
        return self._given[kind, value]


def _word(rng: random.Random, syllables: int = 6) -> str:
    return "".join(rng.choice("bdfgklmnprstvz") + rng.choice("aeiou") for _ in range(syllables))


def _digits(rng: random.Random, length: int = 18) -> str:
    return str(rng.randrange(10 ** (length - 1), 10**length))


def _split_phone(number: str) -> tuple[str, str]:
    """The country code, which is empty unless the number starts with a plus, and the rest."""
    digits = re.sub(r"\D", "", number)
    if number.startswith("+"):
        for country in (digits[:1], digits[:2], digits[:3]):
            if country and int(country) in phonenumbers.COUNTRY_CODE_TO_REGION_CODE:
                return country, digits.removeprefix(country)
    return "", digits.lstrip("0")


def _is_valid(country: str, national: str) -> bool:
    with suppress(phonenumbers.NumberParseException):
        return phonenumbers.is_valid_number(phonenumbers.parse(f"+{country}{national}"))
    return False


@cache
def _role() -> re.Pattern[str]:
    """Extraction treats the mailboxes of these roles in ways of their own."""
    said = words().contacts
    roles = ("^abuse", *said.officer, *said.data_protection, *words().policies.privacy)
    return re.compile(any_of(roles))
