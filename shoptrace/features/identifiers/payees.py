"""The accounts at which a seller is paid, registered or messaged: one row a kind.

They are found in text or markup whose escapes are undone. The words that announce them are in
`data/languages`, and the checksums are python-stdnum's.
"""

import hashlib
import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cache

from ahocorasick_rs import AhoCorasick
from stdnum import bitcoin, iban, numdb, vatin

from shoptrace.basics.text import without_surrogates
from shoptrace.features.identifiers.normalise import lower_in_place
from shoptrace.pages.everyday_names import is_everyday
from shoptrace.pages.words import any_word, words

TAG = r"</?[a-zA-Z][^<>]{0,200}>"
_BLANK = rf"(?:\s|{TAG}){{0,60}}+"
_SEPARATOR = rf"(?:[\s.-]|{TAG}){{0,3}}+"
_END = r"(?![A-Za-z0-9_])"
_SHORTEST_TAX_NUMBER = 7


@dataclass(frozen=True, slots=True)
class Payee:
    kind: str
    value: str  # the same for every spelling
    start: int
    end: int


@dataclass(frozen=True, slots=True)
class PayeeKind:
    """The first group of a pattern is the value as written."""

    kind: str
    label: str
    examples: Mapping[str, str]  # text, and the value in it; empty when there must be none
    normalise: Callable[[str], str] = str.lower  # empty if it is none
    anywhere: str = ""  # for a shape or a checksum that needs no context
    after_url: Mapping[str, str] = field(default_factory=dict)  # by how the URL starts
    after_word: str = ""  # what follows one of the kind's words; {filler} is "no.", "ID" and so on
    is_number: bool = False  # it is written in groups, and its value is its letters and digits


def characters(text: str, start: int = 0, end: int | None = None) -> list[int]:
    """Where the letters and digits of a number stand."""
    marks = re.compile(rf"{TAG}|([A-Za-z0-9])").finditer(text, start, end or len(text))
    return [mark.start() for mark in marks if mark[1]]


def base58_checksum(payload: bytes) -> bytes:
    return hashlib.sha256(hashlib.sha256(payload).digest()).digest()[:4]


def _compact(written: str) -> str:
    return "".join(written[at] for at in characters(written)).upper()


def _iban(written: str) -> str:
    """The next word may have been taken for a group."""
    number = _compact(written)[: _iban_length(written[:2].upper())]
    return number if number and iban.is_valid(number, check_country=False) else ""


@cache
def _iban_length(country: str) -> int:
    """By the registry's form for the country, such as 8!n10!n; 0 if it has no IBANs."""
    form = numdb.get("iban").info(country)[0][1].get("bban", "")
    return sum(map(int, re.findall(r"\d+", form)), len("DE00")) if form else 0


def _vat(written: str) -> str:
    return number if vatin.is_valid(number := _compact(written)) else ""


def _number(written: str) -> str:
    number = _compact(written)
    return number if sum(map(str.isdigit, number)) >= 5 and len(set(number)) > 2 else ""


def _tax_number(written: str) -> str:
    """The word for the tax stands before amounts and years as well."""
    number = "" if re.fullmatch(r"(?:19|20)\d\d[/-]20\d\d", written) else _number(written)
    return number if len(number) >= _SHORTEST_TAX_NUMBER else ""


def _wallet(written: str) -> str:
    if written.startswith(("0x", "bc1", "ltc1")):
        return written.lower() if len(set(written)) > 8 else ""
    decoded = bitcoin.b58decode(written)
    return written if base58_checksum(decoded[:-4]) == decoded[-4:] else ""


def _handle(written: str) -> str:
    handle = written.lower()
    return "" if handle in words().payees.not_handles else handle


_NAME = r"[A-Za-z][\w.-]{2,38}[A-Za-z0-9]"
_PATH = rf"@?([\w-][\w.-]{{1,48}}[\w-]){_END}"
_AT_NAME = rf" ?@(\d{{0,3}}{_NAME}){_END}"  # after a word that is too common to announce any other
# Without a colon or an @, a word after "WeChat" is a handle only if no sentence has such words.
_HANDLE = (
    rf"(?:{{filler}}{{0,2}}{_BLANK}(?:[:：]{_BLANK}@?|@)|{{filler}}{{0,2}} ?(?=[A-Za-z]+_?\d{{2}}))"
    rf"({_NAME})(?![A-Za-z0-9_@:(/-]|\.\w| [a-z]+ [a-z]+ [a-z])"
)
_LEAD = rf"{{filler}}{{0,4}}(?:[\s.:：#°º()\"'-]|{TAG}){{0,60}}+"
_GROUPS = (
    rf"{_LEAD}((?:[A-Z]{{1,4}}[ -]?)?\d(?:[ \xa0./-]?\d|[A-Z](?=\d)){{3,30}}[A-Z]{{0,2}}){_END}"
)

PAYEES = (
    PayeeKind(
        "iban",
        "IBAN",
        {
            "IBAN DE89370400440532013000": "DE89370400440532013000",
            "DE89 3704 0044 <b>0532</b> 0130 00 BIC COBADEFF": "DE89370400440532013000",
            "to gb82-west-1234-5698-7654-32.": "GB82WEST12345698765432",
            "DE89\n3704\n0044\n0532\n0130\n00": "DE89370400440532013000",
            "DE89370400440532013001": "",
            "/ibanez-atz100-sbt-4549763191878.html": "",
        },
        _iban,
        anywhere=rf"([A-Za-z]{{2}} ?\d\d(?:{_SEPARATOR}[A-Za-z0-9]){{11,30}})",
        is_number=True,
    ),
    PayeeKind(
        "vat",
        "VAT number",
        {
            "Company VAT No. GB 980 7806 84": "GB980780684",
            "<dt>USt-IdNr.:</dt> <dd>DE136695976</dd>": "DE136695976",
            '"vatID": "NL004495445B01"': "NL004495445B01",
            "VAT No. GB 980 7806 85": "",
            "article DE136695976": "",
        },
        _vat,
        after_word=rf"{_LEAD}([A-Z]{{2}}[A-Z]{{0,2}}(?:[ \xa0.-]?\d|[A-Z]){{7,14}}){_END}",
        is_number=True,
    ),
    PayeeKind(
        "tax_number",
        "tax number",
        {
            "Our VAT number is 980 7806 84": "980780684",
            "Steuernummer: 21/815/08150": "2181508150",
            "VAT 20% on 12345 items": "",
            "private 1234567": "",
            "Price incl. VAT: 12.999,00": "",
            "VAT 2023-2024": "",
        },
        _tax_number,
        after_word=_GROUPS,
        is_number=True,
    ),
    PayeeKind(
        "company_number",
        "company number",
        {
            "our company number is 04815162.": "04815162",
            "(ABN 83 914 571 673)": "83914571673",
            "Amtsgericht Köln, HRB 48151": "48151",
            "Company 2019-2024": "",
            "kvk1234567.jpg": "",
        },
        _number,
        after_word=rf"(?!\d+\.[a-z]){_GROUPS}",
        is_number=True,
    ),
    PayeeKind(
        "bank_account",
        "bank account",
        {
            "Account No: 4815 1623": "48151623",
            "IBAN: DE89 3704 0044 0532 0130 01": "DE89370400440532013001",
            "your account number and sort code": "",
        },
        _number,
        after_word=_GROUPS,
        is_number=True,
    ),
    PayeeKind(
        "wallet",
        "crypto wallet",
        {
            "BTC 1A1zP1eP5QGefi2DMPTfTL5SLmv7DivfNa": "1A1zP1eP5QGefi2DMPTfTL5SLmv7DivfNa",
            "USDT:TR7NHqjeKQxGTCi8q8ZY4pL8otSzgjLj6t": "TR7NHqjeKQxGTCi8q8ZY4pL8otSzgjLj6t",
            "bitcoin:bc1qw508d6qejxtdg4y5r3zarvary0c5xw7kv8f3t4?amount=1": (
                "bc1qw508d6qejxtdg4y5r3zarvary0c5xw7kv8f3t4"
            ),
            f"ETH 0x{'48aB15c1623d42eF9017' * 2}": f"0x{'48ab15c1623d42ef9017' * 2}",
            "1A1zP1eP5QGefi2DMPTfTL5SLmv7DivfNb": "",
            f"0x{'0' * 40}": "",
        },
        _wallet,
        anywhere=(
            r"(0x[0-9a-fA-F]{40}|(?:bc|ltc)1[02-9ac-hj-np-z]{39,59}|"
            rf"[13DLMT][1-9A-HJ-NP-Za-km-z]{{25,34}}){_END}"
        ),
    ),
    PayeeKind(
        "paypal_me",
        "PayPal.Me name",
        {
            "https://PayPal.me/BagKing/25usd": "bagking",
            "paypal.com/paypalme/bagking": "bagking",
            "paypal.com/signin": "",
        },
        _handle,
        after_url=dict.fromkeys(("paypal.me/", "paypal.com/paypalme/"), _PATH),
    ),
    PayeeKind(
        "payment_app",
        "name in a payment app",
        {
            "cash.app/$BagKing": "bagking",
            "venmo.com/u/bag-king": "bag-king",
            "Venmo: @bag-king": "bag-king",
            "Venmo, PayPal or cards": "",
            "venmo.com/legal/privacy": "",
        },
        _handle,
        after_url={
            "cash.app/$": _PATH,
            "venmo.com/": rf"(?:u/)?{_PATH}",
            "revolut.me/": _PATH,
            "wise.com/pay/me/": _PATH,
        },
        after_word=_HANDLE,
    ),
    PayeeKind(
        "telegram",
        "Telegram account",
        {
            "https://t.me/BagKing_88/": "bagking_88",
            "Telegram: @BagKing": "bagking",
            "t.me/+sBEGq5YcZSsy": "sbegq5yczssy",
            "t.me/joinchat/3k3ydGrx36kw": "3k3ydgrx36kw",
            "TG: @BagKing": "bagking",
            "Telegram: Coming soon": "",
            "t.me/share/url?url=": "",
            "about.me/bagking": "",
            ".telegram:hover{color:red}": "",
        },
        _handle,
        after_url={
            **dict.fromkeys(("t.me/", "telegram.me/"), rf"(?:s/|joinchat/|[+ ])?{_PATH}"),
            "tg://resolve?domain=": _PATH,
            "tg:": _AT_NAME,
        },
        after_word=_HANDLE,
    ),
    PayeeKind(
        "wechat",
        "WeChat ID",
        {
            "WeChat: BagKing88": "bagking88",
            "<b>WeChat ID:</b> bag_king": "bag_king",
            "加微信bagking88咨询": "bagking88",
            "WeChat: 13948151623": "13948151623",
            "WeChat Pay and Alipay": "",
            "WeChat: scan the code below": "",
        },
        _handle,
        after_url={"weixin://dl/chat?": _PATH, "u.wechat.com/": _PATH},
        after_word=_HANDLE.replace(_NAME, rf"{_NAME}|1[3-9]\d{{9}}"),  # or a mobile number
    ),
    PayeeKind(
        "line",
        "LINE ID",
        {
            "https://line.me/R/ti/p/@481bagkg": "481bagkg",
            "line.me/ti/p/~bagking": "bagking",
            "LINE ID: @bagking": "bagking",
            "LINE: @481bagkg": "481bagkg",
            "Product line: Air90": "",
            "line.me/R/msg/text/": "",
            '<line id="Line28">': "",
        },
        _handle,
        after_url={
            "line.me/": rf"(?:R/)?(?:ti/p/~?|oaMessage/){_PATH}",
            "page.line.me/": _PATH,
            "lin.ee/": _PATH,
            "line:": _AT_NAME,
        },
        after_word=_HANDLE.replace(_NAME, rf"\d{{0,3}}{_NAME}"),
    ),
    PayeeKind(
        "messenger",
        "account in another messenger",
        {
            "skype:bag.king?chat": "bag.king",
            "Skype: live:bagking88": "bagking88",
            "https://m.me/481516234248151": "481516234248151",
            "QQ: 48151623": "48151623",
            "instagram.me/bagking": "",
        },
        _handle,
        after_url={"m.me/": _PATH, "wa.me/message/": _PATH, "chat.whatsapp.com/": _PATH},
        after_word=(
            rf"{{filler}}{{0,2}}{_BLANK}[:：]{_BLANK}(?:live:\.?|@)?"
            rf"({_NAME}|\d{{5,11}})(?![A-Za-z0-9_@:(/-]|\.\w| \d| [a-z]+ [a-z]+ [a-z])"
        ),
    ),
)
PAYEE_KINDS = {row.kind: row for row in PAYEES}


def find_payees(text: str) -> list[Payee]:
    """In the order of the table. Of two that overlap, the one of the earlier row counts."""
    found: list[Payee] = []
    taken: set[int] = set()
    for row, match in sorted(_matches(text), key=lambda pair: PAYEES.index(pair[0])):
        start, end = match.span(1)
        is_word = text[start - 1 : start].isspace() and is_everyday(match[1].lower())
        if is_word and match[1].isalpha():  # the start of a remark, or the next label
            continue
        if taken.isdisjoint(range(start, end)) and (value := row.normalise(match[1])):
            end = characters(text, start, end)[len(value) - 1] + 1 if row.is_number else end
            taken.update(range(start, end))
            found.append(Payee(row.kind, value, start, end))
    return found


def _matches(text: str) -> Iterator[tuple[PayeeKind, re.Match[str]]]:
    for row in PAYEES:
        if row.anywhere:
            # Candidates may overlap: one that fails its checksum must not hide the next.
            later = re.finditer(rf"[^A-Za-z0-9](?={row.anywhere})", text)
            yield from ((row, one) for one in (re.match(row.anywhere, text), *later) if one)
    lower = without_surrogates(lower_in_place(text))
    finder, followers = _leads()
    for index, start, end in finder.find_matches_as_indexes(lower, overlapping=True):
        if not (lower[start].isascii() and re.fullmatch(r"[a-z0-9_]", lower[start - 1 : start])):
            for row, follower in followers[index]:
                if match := follower.match(text, end):
                    yield row, match


@cache
def _leads() -> tuple[AhoCorasick, list[list[tuple[PayeeKind, re.Pattern[str]]]]]:
    """Finds the words and URLs after which a value may stand; and for each, what would follow."""
    said, followers = words().payees, defaultdict(list)
    filler = rf"(?:[ .-]{{0,2}}(?i:{any_word(sorted(said.fillers, key=len, reverse=True))}))"
    for row in PAYEES:
        # A VAT number that has no country or fails its checksum is still a tax number.
        kinds = ("vat", "tax_number") if row.kind == "tax_number" else (row.kind,)
        after_word = re.compile(row.after_word.replace("{filler}", filler))
        for word in (word for kind in kinds for word in said.leads.get(kind, ())):
            followers[word].append((row, after_word))
        for url, pattern in row.after_url.items():
            followers[url].append((row, re.compile(pattern)))
    return AhoCorasick(list(followers)), list(followers.values())
