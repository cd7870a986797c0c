"""Values as people paste them: out of a mail, a chat, a report, a spreadsheet or a page's code."""

import re
import unicodedata
from contextlib import suppress
from urllib.parse import unquote

from shoptrace.basics.errors import InputError
from shoptrace.basics.hosts import domain_and_parents, host_of, ip_address, refang, shop_name
from shoptrace.features.identifiers.kinds import spellings

_AT = re.compile(r"(?i) ?[\[({] ?(?:at|@) ?[\])}] ?")
_MARKDOWN_LINK = re.compile(r"\[[^\]]*\]\((\S+)\)")
_TAG_WITH_URL = re.compile(
    r"""(?i)<\w+ (?:[^<>]* )?(?:src|href)=["']?([^"' >]+)[^<>]*>(?:[^<>]*</\w+>)?"""
)
_LABEL = re.compile(r"[^\W\d][\w .-]{0,24}?(?: ?: +|:(?=[+(]|\w[^/:]*@))")
_OPENING, _CLOSING = "\"'`“”„‘’‚«»‹›「<({[ ", "\"'`“”„‘’‚«»‹›」>)}] ,;.!?。、"
_PHONE = re.compile(r"(?:[^\W\d]+[.:]? ?){0,3}(\(?\+?\d[\d ()./-]{5,28}\d)")
_FEWEST_DIGITS = 6
# What may be an ID, a phone number or an email address in a URL or in code.
_PART = re.compile(r"[\w.@+-]{6,}")
_MOST_PARTS = 30


def unwrap(pasted: str) -> str:
    """Without invisible signs, defanging, a label in front, quotes, brackets or end punctuation."""
    text = " ".join("".join(map(_plain, unicodedata.normalize("NFKC", pasted))).split())
    text = _AT.sub("@", refang(text))
    if link := _MARKDOWN_LINK.fullmatch(text) or _TAG_WITH_URL.fullmatch(text):
        text = link[1]
    bare = _stripped(text)
    if label := _LABEL.match(bare):
        bare = _stripped(bare[label.end() :])
    return bare or text


def pasted_spellings(pasted: str) -> set[str]:
    """The normalised forms that the whole text may have."""
    text = unwrap(pasted)
    number = _PHONE.fullmatch(text)
    return spellings(pasted) | spellings(text) | (spellings(number[1]) if number else set())


def embedded_spellings(pasted: str) -> set[str]:
    """Those of the values inside a link, a tracker's URL, a line of code or a mail's header."""
    text = unquote(refang(pasted))
    if not re.search(r"[/=<(\"'@]|\b(?:at|AT)\b", text):
        return set()
    from shoptrace.features.identifiers.emails import find_emails
    from shoptrace.features.identifiers.reading import find_accounts

    parts = [part for part in _PART.findall(text) if re.search(r"\d{3}|-.*\d", part)]
    return {
        *(address for address, _ in find_emails(text)),
        *(value for _, value in find_accounts(text.encode(errors="replace"))),
        *(form for part in parts[:_MOST_PARTS] for form in spellings(part)),
    }


def dialled_digits(text: str) -> str:
    """The end of a phone number that is written as it is dialled within its country."""
    number = None if ip_address(text) else _PHONE.fullmatch(text)
    digits = re.sub(r"\D", "", number[1]).lstrip("0") if number else ""
    return digits if len(digits) >= _FEWEST_DIGITS else ""


def enclosing_names(text: str) -> list[str]:
    """The shop at a URL or host, and then each domain above it. Empty if the text is neither."""
    with suppress(InputError):
        if "@" not in text.partition("/")[0]:
            name = shop_name(text)
            above = [] if ip_address(host := host_of(name)) else domain_and_parents(host)[:-1]
            return list(dict.fromkeys([name, *above]))
    return []


def _plain(sign: str) -> str:
    category = unicodedata.category(sign)
    return "-" if category == "Pd" or sign == "\u2212" else "" if category == "Cf" else sign


def _stripped(text: str) -> str:
    bare = text.lstrip(_OPENING).rstrip(_CLOSING)
    for opening, closing in ("()", "[]"):  # as in (020) 7946 0321
        if bare.count(closing) > bare.count(opening):
            bare = opening + bare
        elif bare.count(opening) > bare.count(closing):
            bare += closing
    return bare
