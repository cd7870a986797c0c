"""Takes a shop's own name out of what it says, so that renamed copies read alike."""

import re

from shoptrace.basics.hosts import host_of, is_address, owner_domain
from shoptrace.pages.parsed import ParsedCapture

MARK = "*"
_SHORTEST_NAME = 4  # bytes; shorter ones turn up inside other words
_LONGEST_NAME = 40
_SEPARATORS = " '’&._-"
_TITLE_PARTS = re.compile(r"\s[-–—:]\s|[|·•»｜]|:\s")


class Mask:
    def __init__(self, parsed: ParsedCapture) -> None:
        host = host_of(parsed.shop)
        domain = owner_domain(host)
        labels = [] if is_address(host) else [name.partition(".")[0] for name in (domain, host)]
        self._addresses = [f"www.{host}", host, domain]
        self._label = [label for label in labels[:1] if _is_name(label)]
        names = {name.lower().strip() for name in (*labels, *_declared_names(parsed))}
        self._names = sorted(filter(_is_name, names), key=lambda name: (-len(name), name))

    def in_code(self, text: str) -> str:
        """Mask the domain in lower-case URLs or markup."""
        for literal in self._addresses + self._label:
            text = text.replace(literal, MARK)
        return text

    def in_prose(self, text: str) -> str:
        """Mask the domain and the shop's names in lower-case text: "luxbags" as "lux bags" too."""
        for literal in self._addresses + self._names:
            text = text.replace(literal, MARK)
        squeezed = _squeezed(text)
        for name in map(_squeezed, self._names):
            if name in squeezed:
                text = re.sub(f"[{_SEPARATORS}]{{0,3}}".join(map(re.escape, name)), MARK, text)
        return text


def _is_name(name: str) -> bool:
    letters = _squeezed(name).encode(errors="replace")
    return len(letters) >= _SHORTEST_NAME and len(name) <= _LONGEST_NAME


def _squeezed(text: str) -> str:
    for separator in _SEPARATORS:
        text = text.replace(separator, "")
    return text


def _declared_names(parsed: ParsedCapture) -> list[str]:
    """What the home page calls the site: in its metadata, and at either end of its title."""
    if not parsed.home:
        return []
    parts = _TITLE_PARTS.split(parsed.home.title)
    return [parts[0], parts[-1], next(iter(parsed.home.meta("property", "og:site_name")), "")]
