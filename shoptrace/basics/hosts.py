"""How shops are named, and who owns a name."""

import ipaddress
import re
from collections.abc import Callable, Iterator, Sequence
from functools import cache, lru_cache
from pathlib import Path
from typing import TYPE_CHECKING
from urllib.parse import parse_qsl, urlsplit

from shoptrace.basics.errors import InputError
from shoptrace.basics.sequences import both_ends

if TYPE_CHECKING:
    from tldextract import ExtractResult

_LISTS = Path(__file__).parents[1] / "data" / "lists"
_HOST = re.compile(r"(?:[a-z0-9_-]{1,63}\.)*[a-z0-9_-]{1,63}")
_LONGEST_HOST = 253
_MOST_URLS = 1000
_URL = re.compile(r"https?://(?:[^/?#@]*@)?([^/?#:]+)[^/?#]*([^#]*)")
_HOME_PATH = re.compile(r"(?i)/(?:(?:index|default|home|homepage)\.(?:php|s?html?|aspx?|jsp|cfm))?")
# Parameters that say who came, not which page is wanted. The click IDs are the commonest of
# those in henkisdabro/platform-url-click-id-parameters.
_TRACKING = re.compile(
    r"(?i)utm_\w+|(?:g|d|fb|ms|tt|tw|y)clk?id|[gw]braid|gclsrc|srsltid|igshid|mc_[ce]id"
    r"|ref|referr?er|aff(?:iliate)?(?:_?id)?|from|source|lang|language|currency"
)
_DEFANGED = (
    (re.compile(r" ?[\[({](?:\.|dot)[\])}] ?|\\\.", re.IGNORECASE), "."),
    (re.compile(r"\[(:|/|://)\]"), r"\1"),
    (re.compile(r"\bh(?:xx|\*\*|__)p(?=s?:)", re.IGNORECASE), "http"),
)


def shop_name(url: str) -> str:
    """Name the shop at a URL or bare domain: lower case, punycode, no `www.`, no usual port."""
    text = url.strip()
    try:
        parts = urlsplit(text if re.match(r"[A-Za-z][\w+.-]*://", text) else f"//{text}")
        host, port = _ascii_host(parts.hostname or ""), parts.port
    except ValueError as error:
        raise InputError(f"{url[:200]!r} is not a web address: {error}") from None
    if parts.scheme not in ("", "http", "https"):
        raise InputError(f"{url[:200]!r} is not a web address: it must use http or https")
    if host.startswith("www.") and "." in host[4:]:
        host = host[4:]
    return host if port in (None, 80, 443) else f"{host}:{port}"


def refang(text: str) -> str:
    """Undo what makes an address safe to pass around, as in `hxxps://shop[.]example`."""
    for pattern, replacement in _DEFANGED:
        text = pattern.sub(replacement, text)
    return text


def _ascii_host(host: str) -> str:
    if ":" in host:
        return f"[{ipaddress.IPv6Address(host)}]"
    if not host.isascii():
        import idna

        labels = idna.uts46_remap(host, std3_rules=False).split(".")
        host = ".".join(
            label if label.isascii() else f"xn--{label.encode('punycode').decode()}"
            for label in labels
        )
    host = host.removesuffix(".")
    if len(host) > _LONGEST_HOST or not _HOST.fullmatch(host):
        raise ValueError("it has no valid host name")
    return host


def page_of(url: str) -> str:
    """The path and query of a URL or bare domain: which page of its shop it names."""
    parts = urlsplit(url if "://" in url else f"//{url}")
    return f"{parts.path or '/'}?{parts.query}"


def is_home(url: str) -> bool:
    """Is this URL or bare domain a site's home page, under any of its usual spellings?"""
    path, _, query = page_of(url).partition("?")
    names = (name for name, _ in parse_qsl(query, keep_blank_values=True))
    return bool(_HOME_PATH.fullmatch(path)) and all(map(_TRACKING.fullmatch, names))


def site_of(url: str) -> str:
    """The shop that an absolute URL belongs to; empty if it is no web address."""
    try:
        return shop_name(url) if url[:8].lower().startswith(("http://", "https://")) else ""
    except InputError:
        return ""


def owners_and_paths(urls: Sequence[str]) -> Iterator[tuple[str, str]]:
    """Each web address as its owner's domain and its path with the query, in lower case."""
    return filter(None, map(_owner_and_path, [url[:300] for url in both_ends(urls, _MOST_URLS)]))


@lru_cache(maxsize=4 * _MOST_URLS)  # the state and the signals ask for the same links
def _owner_and_path(url: str) -> tuple[str, str] | None:
    match = _URL.match(url.lower())
    return (owner_domain(match[1]), match[2]) if match else None


def host_of(shop: str) -> str:
    """A shop's name without its port."""
    return shop[1 : shop.index("]")] if shop.startswith("[") else shop.partition(":")[0]


def domain_and_parents(host: str) -> list[str]:
    """`a.b.example`, `b.example` and `example`."""
    labels = host.split(".")
    return [".".join(labels[start:]) for start in range(len(labels))]


def is_address(host: str) -> bool:
    """Is this an IP address rather than a name? No top-level domain is a number."""
    return ":" in host or host.rpartition(".")[2].isdigit()


def ip_address(text: str) -> str:
    """An IP address in its one usual spelling; empty if the text is none."""
    try:
        address = ipaddress.ip_address(text.strip("[] "))
    except ValueError:
        return ""
    return str(getattr(address, "ipv4_mapped", None) or address)


@lru_cache(maxsize=1 << 16)
def owner_domain(host: str) -> str:
    """The part of a host that one owner controls: a registered domain, or a platform's tenant."""
    if is_address(host):
        return host
    parts = _splitter()(host)
    if parts.suffix:
        return parts.top_domain_under_public_suffix or host
    return ".".join(host.split(".")[-2:])


def domain_of(shop: str) -> str:
    """The owner's domain of a shop's name, which may have a port."""
    return owner_domain(host_of(shop))


def owner_of(url: str) -> str:
    """The owner's domain of a URL; empty for what is no web address, such as about:blank."""
    site = site_of(url)
    return site and domain_of(site)


def is_tenant(host: str) -> bool:
    """Is this a customer's subdomain of a platform, whose registration says nothing of it?"""
    parts = _splitter()(host)
    is_listed = parts.is_private or parts.suffix in _suffixes("tenant-domains")
    return bool(parts.domain) and is_listed and parts.suffix not in _suffixes("registries")


def is_public_suffix(name: str) -> bool:
    """Can anyone register a domain right under this name, as under co.uk or us.com?"""
    return name in _public_suffixes()


def has_known_ending(host: str) -> bool:
    """Does it end in a top-level domain that exists?"""
    return bool(_splitter()(host).suffix)


@cache
def _public_suffixes() -> frozenset[str]:
    import tldextract

    official = tldextract.TLDExtract(cache_dir=None, suffix_list_urls=()).tlds
    return _suffixes("registries").union(official)


@cache
def _suffixes(name: str) -> frozenset[str]:
    """The entries of a bundled list. A shop's owner must not depend on the workspace."""
    text = "\n".join(path.read_text(encoding="utf-8") for path in _LISTS.glob(f"{name}*.txt"))
    return frozenset(re.sub("#.*", "", text).replace(",", " ").split())


@cache
def _splitter() -> Callable[[str], "ExtractResult"]:
    import tldextract

    return tldextract.TLDExtract(
        cache_dir=None,
        suffix_list_urls=(),
        include_psl_private_domains=True,
        extra_suffixes=sorted(_suffixes("tenant-domains") | _suffixes("registries")),
    )


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"
