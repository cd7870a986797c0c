"""The dated lists in `data/lists`, and a user's additions to them."""

import ipaddress
import json
import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, fields
from functools import cache, lru_cache
from pathlib import Path

from shoptrace.basics.data_files import DATA
from shoptrace.basics.domain_filter import SUFFIX, DomainFilter
from shoptrace.basics.errors import InputError
from shoptrace.basics.hosts import domain_and_parents, host_of, refang, shop_name
from shoptrace.basics.text import decode, fold

BUNDLED = DATA / "lists"


class Networks:
    """Address ranges."""

    def __init__(self, entries: Iterable[str]) -> None:
        networks = [ipaddress.ip_network(entry, strict=False) for entry in entries]
        self._starts: list[tuple[int, int]] = []
        self._reaches: list[tuple[int, int]] = []  # the furthest end so far: ranges may nest
        for version, start, end in sorted((n.version, int(n[0]), int(n[-1])) for n in networks):
            self._starts.append((version, start))
            self._reaches.append(max([(version, end), *self._reaches[-1:]]))

    def __contains__(self, ip: str) -> bool:
        point = _point(ip)
        index = bisect_right(self._starts, point)
        return index > 0 and point <= self._reaches[index - 1]


@lru_cache(1)  # one address is sought in several lists, and parsing it takes longest
def _point(ip: str) -> tuple[int, int]:
    address = ipaddress.ip_address(ip)
    return address.version, int(address)


class Domains:
    """Domains with all their subdomains. `name.*` stands for the name under any suffix."""

    def __init__(self, entries: Iterable[str], filters: Iterable[DomainFilter] = ()) -> None:
        self._domains = {entry.lower().removeprefix("*.").strip(".") for entry in entries}
        self._filters = list(filters)  # of registered domains, which are only found as such

    def __contains__(self, host: str) -> bool:
        if any(host in one for one in self._filters):
            return True
        if not self._domains.isdisjoint(domain_and_parents(host)):
            return True
        labels = host.split(".")
        has_second_level = len(labels) > 2 and labels[-2] in ("co", "com", "org", "net", "gov")
        return len(labels) > 1 and f"{labels[-3 if has_second_level else -2]}.*" in self._domains


class Phrases:
    """Phrases, found whatever their case, spacing and punctuation."""

    def __init__(self, entries: Iterable[str]) -> None:
        self._phrases = [fold(entry).replace(" ", "") for entry in entries if fold(entry)]

    def found_in(self, text: str) -> bool:
        squeezed = fold(text).replace(" ", "")
        return any(phrase in squeezed for phrase in self._phrases)


@dataclass(frozen=True)
class ReferenceLists:
    """Each field is read from the files named after it, such as `shared-addresses.txt`."""

    shared_addresses: Networks
    parking_addresses: Networks
    parking_domains: Domains
    seizure_domains: Domains
    services: Domains
    free_mail: Domains
    tenant_domains: Domains
    registries: frozenset[str]
    established_domains: Domains
    widely_loaded: Domains
    mass_name_servers: Phrases
    privacy_services: Phrases
    common_names: frozenset[str]
    template_values: frozenset[str]
    legitimate_values: frozenset[str]
    surveyed_platforms: frozenset[str]

    def is_vendor(self, domain: str) -> bool:
        """Many sites load from a campaign's back end too, but few people look it up."""
        return domain in self.widely_loaded and domain in self.established_domains


def load_lists(folder: Path | None = None) -> ReferenceLists:
    """The bundled lists, each extended by the files in `folder` whose names start with its own."""
    return _bundled() if folder is None else _read_lists([*BUNDLED.iterdir(), *_files_in(folder)])


@cache
def _bundled() -> ReferenceLists:
    return _read_lists(list(BUNDLED.iterdir()))


def _files_in(folder: Path) -> list[Path]:
    if not folder.is_dir():
        raise InputError(f"{folder}, the setting evidence.lists, is not a folder")
    files = [path for path in folder.iterdir() if not path.name.startswith(".")]
    names = tuple(sorted(field.name.replace("_", "-") for field in fields(ReferenceLists)))
    for path in files:
        if not _list_name(path).startswith(names):
            raise InputError(f"{path}: a list's name must start with one of {', '.join(names)}")
    return files


def _list_name(path: Path) -> str:
    return fold(path.name).replace(" ", "-")


def _read_lists(files: list[Path]) -> ReferenceLists:
    names = {path: _list_name(path) for path in files}

    def entries(name: str, are_domains: bool = False) -> Iterator[str]:
        for path in files:
            if names[path].startswith(name) and path.suffix != SUFFIX:
                found = _entries(path, ranges=name.endswith("addresses"))
                is_typed = path.parent != BUNDLED and "-public-" not in names[path]
                yield from _typed_domains(path, found) if are_domains and is_typed else found

    def domains(name: str) -> Domains:
        filters = (path for path in files if names[path].startswith(name) and path.suffix == SUFFIX)
        return Domains(entries(name, are_domains=True), map(_filter, filters))

    return ReferenceLists(
        shared_addresses=Networks(entries("shared-addresses")),
        parking_addresses=Networks(entries("parking-addresses")),
        parking_domains=domains("parking-domains"),
        seizure_domains=domains("seizure-domains"),
        services=domains("services"),
        free_mail=domains("free-mail"),
        tenant_domains=domains("tenant-domains"),
        registries=frozenset(entries("registries")),
        established_domains=domains("established-domains"),
        widely_loaded=domains("widely-loaded"),
        mass_name_servers=Phrases(entries("mass-name-servers")),
        privacy_services=Phrases(entries("privacy-services")),
        common_names=frozenset(map(fold, entries("common-names"))),
        template_values=frozenset(entries("template-values")),
        legitimate_values=frozenset(entries("legitimate-values")),
        surveyed_platforms=frozenset(entries("surveyed-platforms")),
    )


def _typed_domains(path: Path, entries: Iterable[str]) -> Iterator[str]:
    """People paste URLs too. An entry that could never match must not pass in silence."""
    for word in (word for entry in entries for word in re.findall(r'[^;"\s]+', refang(entry))):
        try:
            yield word if word.endswith(".*") else host_of(shop_name(word.lstrip("*.")))
        except InputError as error:
            raise InputError(f"{path}: {error}") from None


def _filter(path: Path) -> DomainFilter:
    try:
        return DomainFilter.from_bytes(path.read_bytes())
    except (OSError, ValueError) as error:
        raise InputError(f"{path}: {error}. `shoptrace update-lists` writes it anew") from None


def _entries(path: Path, ranges: bool) -> list[str]:
    """Read a MISP warning list, or lines of comma-separated entries with `#` comments."""
    try:
        text = decode(path.read_bytes(), "cp1252")
        if "\0" in text:
            raise ValueError("not plain text; save it as .txt in UTF-8")
        if text.lstrip().startswith("{"):
            entries = [str(entry) for entry in json.loads(text)["list"]]
        else:
            lines = (line.partition("#")[0] for line in text.splitlines())
            cells = (cell.strip().strip('"') for line in lines for cell in re.split("[,\t]", line))
            entries = list(filter(None, cells))
        if ranges:
            Networks(entries)
    except KeyError:
        raise InputError(f'{path}: not a MISP warning list: it has no "list"') from None
    except (OSError, TypeError, ValueError) as error:
        raise InputError(f"{path}: {error}") from None
    return entries
