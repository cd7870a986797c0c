"""Puts pseudonyms in place of personal data in any text, however it is spelled or escaped."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from itertools import accumulate

from ahocorasick_rs import AhoCorasick

from shoptrace.features.identifiers.emails import disguised_emails
from shoptrace.features.identifiers.normalise import email_address, phone_number
from shoptrace.features.identifiers.payees import PAYEE_KINDS, Payee, characters, find_payees
from shoptrace.research.anchored import AnchoredPattern
from shoptrace.research.people import name_part_label
from shoptrace.research.pseudonyms import SHORTEST_PHONE, Pseudonyms
from shoptrace.research.unescaping import Edit, Unescaped

_TAG = r"(?:</?[a-z][^<>@\d]{0,80}>|<!-- ?-->)"
_DOT = r"(?:\.| ?[\[(](?:dot|punkt|\.)[\])] ?)"
_AT_DOMAIN = AnchoredPattern(
    rf"(?i)(?:@|[\[({{](?:at|@)[\])}}] ?){_TAG}{{0,2}}"
    rf"((?:[a-z0-9-]{{1,63}}{_DOT}){{1,6}}[a-z]{{2,24}})",
    *("@", "[@", "(@", "{@", "[at", "(at", "{at"),
)
_MAILBOX = re.compile(rf"(?i)([a-z0-9][a-z0-9._+-]{{0,63}})\s?{_TAG}{{0,2}}$", re.ASCII)
_SPLIT_AT = re.compile(r"""@(?:(?<=[>"']@)|(?=[\w-]{0,63}\.?(?:["'] ?\+|<)))""")
# What parts the pieces of an address, or else one character.
_PIECE = re.compile(
    r"""<(?:span|b|i) [^<>]{0,80}(?:hidden|display: ?none)[^<>]{0,80}>[^<>]{0,80}<[^<>]{0,9}>"""
    r"""|</?(?:span|b|i|em|strong|u|font|wbr)\b[^<>]{0,200}>|<!--.{0,80}?-->"""
    r"""|["'] ?\+ ?["']|((?s:.))"""
)
_FILE_ENDINGS = (".css", ".json", ".map", ".mjs", ".woff", ".woff2", ".jsx", ".ico", ".mp4")
_PROTECTED = AnchoredPattern(
    r"""(?:data-cfemail=["']?|email-protection#)((?:[0-9a-fA-F]{2}){2,})""",
    "data-cfemail",
    "email-protection",
)

_BETWEEN_DIGITS = r"[ \t\xa0\u2009-\u2015\u202f\u2212\u30fc().·/+-]"
_NUMBER = re.compile(
    rf"[0-9](?:(?:{_BETWEEN_DIGITS}|{_TAG}){{0,4}}[0-9]){{{SHORTEST_PHONE - 1},}}+"
)
_DIGIT_GROUP = re.compile(r"[0-9]+")
_HOST_GOES_ON = re.compile(r"[a-z0-9-]{0,63}\.(?!(?:html?|php|jpe?g|png|webp)\b)[a-z]{2}")
_WORD_GOES_ON = re.compile(r"[A-Za-z0-9]")
_DECLARED_PHONE = AnchoredPattern(
    r"""(?:(?:tel|phone|mobile|fax|whatsapp)(?:_?number)?["'.]{0,2} ?[:=][\s"'/]{0,4}|"""
    r"(?=\+(?<![\w)+]\+)\d{1,3}[ (.-]))(\(?\+?\d[\d ()./-]{5,20}\d)",
    *("tel", "phone", "mobile", "fax", "whatsapp", "+"),
)

_PLACE = AnchoredPattern(
    r"(?:maps\.app\.goo\.gl/|goo\.gl/maps/|g\.page/(?:r/)?)([\w-]{4,60})|"
    r"0x[0-9a-f]{1,16}:0x([0-9a-f]{8,16})|google\.[a-z.]{2,6}/(?:maps/?)?\?[^\s\"'<>]{0,600}?"
    r"\bcid=(\d{8,20})",
    *("maps.app.", "goo.gl/", "g.page/", "0x", "google."),
)
_COORDINATES = re.compile(r"![1-4]d-?\d{1,3}\.\d(\d+)|/@-?\d{1,2}\.\d(\d+),-?\d{1,3}\.\d(\d+)")

_STREET_GAP = r"(?:</?[a-z][^<>]{0,200}>|\s++|[\W_]){1,16}+"
_BETWEEN_CELLS = r"(?:\s++|</?[a-z][^<>]{0,200}>){0,12}+"
_NAME_GAP = r"[.,]?(?:(?:\s++|</?[a-z][^<>]{0,200}>){1,4}+(?:& )?|['’+_.-])"
_REACH = 400  # characters from a phrase's rarest part to its ends


class Redactor:
    """Make it once `pseudonyms` has learnt all values."""

    def __init__(self, pseudonyms: Pseudonyms) -> None:
        self._pseudonyms = pseudonyms
        # Of numbers that overlap, one with a known country goes first, and then the longer.
        countries = pseudonyms.phones
        self._phones = sorted(countries, key=lambda number: (not countries[number], -len(number)))
        self._find_phones = AhoCorasick(self._phones).find_matches_as_indexes
        # A name of one word, such as "Private", is too often a word of the page.
        names = (name for name in pseudonyms.names if " " in name or not name.isascii())
        phrases = [*(("street", one) for one in pseudonyms.streets), *(("name", n) for n in names)]
        uses = Counter(part for _, value in phrases for part in _parts(value))
        self._phrases: dict[str, list[tuple[str, str]]] = defaultdict(list)
        for kind, value in sorted(phrases):
            anchor = min(_parts(value), key=lambda part: (uses[part], -len(part)))
            self._phrases[anchor].append((kind, value))
        self._anchors = list(self._phrases)
        self._find_anchors = AhoCorasick(self._anchors).find_matches_as_indexes
        # A plain word or a short number is an account only where the text says so.
        self._accounts = [one for one in pseudonyms.accounts if len(one) > 6 and not one.isalpha()]
        lower = [one.lower() for one in self._accounts]
        self._find_accounts = AhoCorasick(lower).find_matches_as_indexes

    def __call__(self, text: str) -> str:
        view = Unescaped(text)
        finders = (self._emails, self._numbers, self._places, self._names_and_streets)
        edits = [edit for find in finders for edit in find(view)]
        # An account that is a phone number or a mailbox keeps the pseudonym on which links rest.
        edited = {at for start, end, _ in edits for at in range(start, end)}
        for payee in self._payees(view):
            if not edited.issuperset(characters(view.plain, payee.start, payee.end)):
                edits += self._account(view, payee)
        return view.edited(edits)

    def _payees(self, view: Unescaped) -> Iterator[Payee]:
        """Those that the text announces, and those that another text has."""
        text, found = view.plain, find_payees(view.plain)
        yield from found
        announced = {at for payee in found for at in range(payee.start, payee.end)}
        matches = self._find_accounts(view.folded, overlapping=True) if self._accounts else ()
        for index, start, end in matches:
            is_part = _WORD_GOES_ON.search(text[start - 1 : start] + text[end : end + 1])
            if not (is_part or start in announced or _HOST_GOES_ON.match(view.folded, end)):
                value = self._accounts[index]
                yield Payee(self._pseudonyms.accounts[value], value, start, end)

    def _account(self, view: Unescaped, payee: Payee) -> Iterator[Edit]:
        new = self._pseudonyms.account(payee.kind, payee.value)
        places = characters(view.plain, payee.start, payee.end)
        if PAYEE_KINDS[payee.kind].is_number and len(places) == len(new):
            yield from ((at, at + 1, mark) for at, mark in zip(places, new, strict=True))
        else:
            yield payee.start, payee.end, new

    def _emails(self, view: Unescaped) -> Iterator[Edit]:
        text, split = view.plain, dict(self._split_emails(view.plain))
        yield from (edit for edits in split.values() for edit in edits)
        for address, start, end in disguised_emails(text, most=None):
            yield start, end, self._pseudonyms.email(address).partition("@")[0]
        for at in _AT_DOMAIN.finditer(text):
            if at.start() in split:
                continue
            mailbox = _MAILBOX.search(text, max(0, at.start() - 240), at.start())
            if not mailbox or (at[0][0] == "@" and mailbox[0][-1].isspace()):
                continue
            domain = re.sub(f"(?i){_DOT}", ".", at[1]).lower()
            address = email_address(f"{mailbox[1]}@{domain}")
            if address and not address.endswith(_FILE_ENDINGS):
                new_mailbox, _, new_domain = self._pseudonyms.email(address).partition("@")
                yield *mailbox.span(1), new_mailbox
                if new_domain != domain:
                    yield *at.span(1), new_domain
        for code in _PROTECTED.finditer(text):
            key, *hidden = bytes.fromhex(code[1])
            with suppress(UnicodeError):
                new = self(bytes(byte ^ key for byte in hidden).decode()).encode()
                yield *code.span(1), bytes([key, *(byte ^ key for byte in new)]).hex()

    def _split_emails(self, text: str) -> Iterator[tuple[int, list[Edit]]]:
        """By the place of the @: those that tags or a script's quotes cut into pieces."""
        for sign in _SPLIT_AT.finditer(text):
            start = max(0, sign.start() - _REACH)
            pieces = _PIECE.finditer(text, start, sign.end() + _REACH)
            places = [piece.start() for piece in pieces if piece[1]]
            if sign.start() not in places:
                continue
            joined, at = "".join(text[place] for place in places), places.index(sign.start())
            mailbox, domain = _MAILBOX.search(joined, 0, at), _AT_DOMAIN.pattern.match(joined, at)
            if mailbox and domain and (address := email_address(f"{mailbox[1]}@{domain[1]}")):
                first, *rest = places[mailbox.start(1) : mailbox.end(1)]
                new = self._pseudonyms.email(address).partition("@")[0]
                yield sign.start(), [(first, first + 1, new), *((n, n + 1, "") for n in rest)]

    def _numbers(self, view: Unescaped) -> Iterator[Edit]:
        """Change the digits of a known number in place, whatever stands between them."""
        for run in _NUMBER.finditer(view.plain) if self._phones else ():
            groups = _DIGIT_GROUP.findall(run[0])
            digits = "".join(groups)
            if not (found := self._find_phones(digits, overlapping=True)):
                continue
            borders = {0, *accumulate(map(len, groups))}
            places = [run.start() + at for at, mark in enumerate(run[0]) if "0" <= mark <= "9"]
            changed: dict[int, str] = {}
            for index, start, end in sorted(found):
                number, spots = self._phones[index], places[start:end]
                is_whole = end in borders and any(
                    digits.endswith(prefix, 0, start) and start - len(prefix) in borders
                    for prefix in _prefixes(self._pseudonyms.phones[number])
                )
                in_host = _HOST_GOES_ON.match(view.plain, spots[-1] + 1)
                if is_whole and not in_host and changed.keys().isdisjoint(spots):
                    changed |= zip(spots, self._pseudonyms.phone(number), strict=True)
            yield from ((at, at + 1, digit) for at, digit in changed.items())

    def _places(self, view: Unescaped) -> Iterator[Edit]:
        for place in _PLACE.finditer(view.plain):
            if place[2]:
                yield *place.span(2), f"{int(self._pseudonyms.store(str(int(place[2], 16)))):x}"
            else:
                group = 1 if place[1] else 3
                yield *place.span(group), self._pseudonyms.store(place[group])
        for point in _COORDINATES.finditer(view.plain):
            yield from ((*point.span(group), "") for group in (1, 2, 3) if point[group])

    def _names_and_streets(self, view: Unescaped) -> Iterator[Edit]:
        searched: dict[int, int] = {}  # by anchor: how far
        for index, start, end in self._find_anchors(view.folded, overlapping=True):
            if end + _REACH > searched.get(index, 0):
                searched[index] = end + 5 * _REACH
                for kind, value in self._phrases[self._anchors[index]]:
                    window = max(0, start - _REACH), searched[index]
                    for match in _pattern(kind, value).finditer(view.folded, *window):
                        yield from self._phrase(kind, value, match)

    def _phrase(self, kind: str, value: str, match: re.Match[str]) -> Iterator[Edit]:
        """The first word gives way to the pseudonym. The others go, but tags between them stay."""
        pseudonyms = self._pseudonyms
        new = pseudonyms.street(value) if kind == "street" else pseudonyms.name(value).title()
        if "<" not in match[0]:
            yield *match.span(), new
            return
        for word in range(1, len(match.groups()) + 1):
            yield *match.span(word), new if word == 1 else ""


def declared_phones(view: Unescaped) -> Iterator[str]:
    """The numbers that any text, scripts included, calls a phone or writes like one."""
    for match in _DECLARED_PHONE.finditer(view.plain.lower()):
        is_international = match[1].lstrip("(").startswith(("+", "00"))
        yield phone_number(match[1]) if is_international else match[1]


@cache
def _prefixes(country: str) -> list[str]:
    """What may be dialled before a national number."""
    codes = (country, f"{country}0")
    return ["", "0", "1", "8", *(exit + code for exit in ("", "00", "011") for code in codes)]


def _parts(phrase: str) -> list[str]:
    """The parts that every spelling has, less the short ones if there are others."""
    split = r"\d+" if _is_unspaced(phrase) else r"str\b|(?<=s)s| |\b(?:blvd|pkwy|hwy|rd|ln|ct)\b"
    parts = [part for part in re.split(split, phrase) if part] or [phrase]
    return [part for part in parts if len(part) > 3] or parts


def _is_unspaced(phrase: str) -> bool:
    """Is it in a script that puts no spaces between words?"""
    return not phrase.isascii() and " " not in phrase


@cache
def _pattern(kind: str, phrase: str) -> re.Pattern[str]:
    """A group for each word. Streets are stored abbreviated: "12 n high st", "hauptstr 5"."""
    if _is_unspaced(phrase):
        return re.compile(f"({r'[ -]?'.join(map(re.escape, phrase))})")
    words = [re.escape(word).replace("ss", "ss?") for word in phrase.split()]
    if kind == "street":
        words = [
            f"{word[0]}[a-z]{{0,9}}"
            if word in ("st", "rd", "ave", "blvd", "ct", "dr", "hwy", "ln", "pkwy", "pl", "sq")
            or word in "nsew"
            else re.sub(r"str$", "[ -]?str(?:ass?e)?", word)
            for word in words
        ]
    next_field = rf"[,;]?{_BETWEEN_CELLS}{name_part_label()}{_BETWEEN_CELLS}"
    gap = _STREET_GAP if kind == "street" else f"(?:{_NAME_GAP}|{next_field})"
    phrase = gap.join(f"({word})" for word in words)
    return re.compile(rf"(?<![^\W_]){phrase}(?![^\W_])(?!{_HOST_GOES_ON.pattern})")
