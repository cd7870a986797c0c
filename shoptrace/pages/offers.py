"""The words by which a listing or a link says what a shop offers."""

import re
from functools import cache
from urllib.parse import unquote

from shoptrace.pages.words import any_word, words
from shoptrace.records import Listing

_LONGEST_PATH = 300
_ORIGIN = re.compile(r"^[^/]*//[^/]*")
_FILE_ENDING = re.compile(r"\.[A-Za-z]{3,5}$")
# Other parts of a query hold sessions, campaigns and what someone searched for.
_NAMING_PARAMETER = re.compile(r"(?i)(?:brand|manufacturer|vendor|cat(?:egory)?)=([^&#]+)")


def listing_name(listing: Listing) -> str:
    return link_name(_ORIGIN.sub("", listing.url), f"{listing.maker} | {listing.title}")


def link_name(path: str, text: str) -> str:
    """A link's text and path, as one line."""
    folders, _, query = path[:_LONGEST_PATH].partition("#")[0].partition("?")
    name = _FILE_ENDING.sub("", folders)
    if query:
        name = "/".join([name, *_NAMING_PARAMETER.findall(query)])
    return " ".join(f"{text} | {unquote(name)}".split())


def is_section(path: str) -> bool:
    """Can it lead to goods? An article, a search or a script may name any brand."""
    return not _elsewhere().search(f"/{path.lower()}")


@cache
def _elsewhere() -> re.Pattern[str]:
    folder = any_word(words().links.not_goods)
    search = r"(?:s|q|keywords?)=(?<!vendors\?q=)"
    return re.compile(rf"/{folder}(?:[/?#.]|$)|\?{search}|&{search}")
