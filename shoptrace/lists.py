"""Reads brand lists and URL lists as analysts keep them."""

import difflib
import re
import unicodedata
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import astuple, dataclass
from pathlib import Path
from urllib.parse import urlsplit

from shoptrace.basics.errors import InputError
from shoptrace.basics.hosts import host_of, is_address, refang, shop_name
from shoptrace.basics.tables import Row, column_name, find_header, read_lines, read_rows, read_table
from shoptrace.records import Brand

# In both lists of columns, the likeliest comes first.
_BRAND_COLUMNS = ("brand", "brands", "brand_name", "brand_names", "trademark", "name")
# What the other columns of a brand list may be called. Several may hold the same field.
_BRAND_FIELDS = {
    "aliases": r"alias(es)?|(other|alternative|alternate)_names?",
    "official_sites": r"official|((official|brand|company|own|main)_)*"
    r"(home_?page|web_?(site|page|shop|address)|site|domain(_name)?|url)s?(_(url|address)s?)?",
    "countries": r"countr(y|ies)(_codes?)?|markets?",
    "product_lines": r"(product_)?lines?|models?",
    "query_words": r"quer(y|ies)(_words?)?|search_(word|term)s?",
    "exclusions": r"exclusions?|exclude|excluded_words?",
    "registrations": r"((trade_?mark|tm)_)?(registrations?|(registration|reg)_(number|no|nr)s?)"
    r"|(trade_?mark|tm)_(number|no)s?",
    "notes": r"(note|comment|remark)s?",
}
_WORD_FIELDS = ("aliases", "product_lines", "query_words", "exclusions")
URL_COLUMNS = (  # noqa: SIM905
    "url urls shop_url link links shop shops domain domains domain_name host hosts hostname "
    "website websites site sites indicator ioc"
).split()
_COMMENT = re.compile(r"[#!]|;\s|//\s|\[Adblock|\$(TTL|ORIGIN)\b")
_EXCEPTION = re.compile(r"@@|[\w.,~*-]+#[@?$]?#")
# How blocklists name sites: Adblock, hosts file, dnsmasq, Unbound, RPZ, match pattern, wildcard.
_BLOCKLIST_RULES = tuple(
    re.compile(pattern)
    for pattern in (
        r"\|\|?([^\s^$|]+)(?:[\^$|]\S*)?$",
        r"(?:0\.0\.0\.0|127\.0\.0\.1|::1?)[ \t]+([^#]+)",
        r"(?:address|server|local)=/([^/]+)/",
        r'local-zone: *"([^"]+)"',
        r"(\S+)\s+(?:\d+\s+)?(?:IN\s+)?CNAME\s",
    )
)
_WILDCARDS = re.compile(r"^(?:\*://|//)?(?:\*?\.)?|/?\*$")
_BULLET = re.compile(r"(?:[-*•]|\d+[.)])\s+")
_MARKDOWN_LINK = re.compile(r"\[[^\]]*\]\((https?://\S+)\)")


@dataclass(frozen=True, slots=True)
class UrlList:
    urls: tuple[str, ...]  # distinct, in the file's order; a bare domain stays bare
    skipped: tuple[str, ...]  # each names the file, the line and the cause


def read_brands(path: Path) -> list[Brand]:
    """Read a table with a `brand` column, or one name a line. Rows of one brand are merged."""
    brands: dict[str, Brand] = {}
    for line, cells in _brand_records(path):
        try:
            name = _tidy(cells["brand"])
            if not name:
                raise InputError("the brand's name is empty")
            known = brands.get(name.casefold(), Brand(name))
            brands[name.casefold()] = Brand(
                known.name,
                official_sites=_distinct(
                    *known.official_sites, *_official_sites(cells["official_sites"])
                ),
                countries=_distinct(*known.countries, *_countries(cells["countries"])),
                registrations=_distinct(
                    *known.registrations, *_registrations(cells["registrations"])
                ),
                **{
                    field: _distinct(*getattr(known, field), *map(_tidy, _parts(cells[field])))
                    for field in _WORD_FIELDS
                },
            )
        except InputError as error:
            raise InputError(f"{path}, line {line}: {error}") from None
    if not brands:
        raise InputError(f"{path}: no brands; write one a line")
    return list(brands.values())


def checked_brand(brand: Brand) -> Brand:
    """A brand that was made in Python, as if it had been read from a list."""
    if not (name := _tidy(brand.name)):
        raise InputError("the brand's name is empty")
    if str in map(type, astuple(brand)[1:]):
        raise InputError(f"{name}: give aliases, official sites, countries and the rest as lists")
    return Brand(
        name,
        official_sites=_distinct(*_official_sites("|".join(brand.official_sites))),
        countries=_distinct(*_countries("|".join(brand.countries))),
        registrations=_distinct(*_registrations("|".join(brand.registrations))),
        **{field: _distinct(*map(_tidy, getattr(brand, field))) for field in _WORD_FIELDS},
    )


def checked_urls(urls: Sequence[str], name: str = "urls") -> UrlList:
    """URLs that were given in Python, as if they were the lines of a list."""
    if isinstance(urls, str):
        raise InputError("give the URLs as a list")
    return _url_list(name, (Row(line, [url]) for line, url in enumerate(urls, start=1)))


def _brand_records(path: Path) -> Iterator[tuple[int, Mapping[str, str]]]:
    header = find_header(path, _BRAND_COLUMNS)
    if not header:
        for line, (name, *more) in read_rows(path):
            if any(more):
                raise InputError(
                    f"{path}, line {line}: several cells but no header. Write one brand a line, "
                    f"quoted if it has a comma, or start with: brand,{','.join(_BRAND_FIELDS)}"
                )
            yield line, dict.fromkeys(_BRAND_FIELDS, "") | {"brand": name}
        return
    brand = _first_of(_BRAND_COLUMNS, header)
    table = read_table(path, dict.fromkeys([brand, *filter(_brand_field, header)]), short_rows=True)
    fields = ["brand" if name == brand else _brand_field(name, header) for name in table.columns]
    for line, cells in table.rows:
        record: dict[str, list[str]] = {field: [] for field in ("brand", *_BRAND_FIELDS)}
        for number, (field, cell) in enumerate(zip(fields, cells, strict=True)):
            if field:
                record[field].append(cell)
            elif cell:
                raise table.error(line, _unknown_column(table.columns[number], number))
        yield line, {field: "|".join(parts) for field, parts in record.items()}


def _brand_field(column: str, header: Sequence[str] = ()) -> str:
    """The field that a column holds; empty if that is not clear."""
    named = (f for f, name in _BRAND_FIELDS.items() if re.fullmatch(rf"({name})(_?\d+)?", column))
    field = next(named, "")
    # Beside the official sites, a plain `url` or `domain` may as well be a fake's.
    is_plain = re.fullmatch(r"(url|domain|site)s?(_?\d+)?", column)
    return "" if is_plain and any("official" in other for other in header) else field


def _unknown_column(name: str, number: int) -> str:
    cause = f"the column {name} is unknown" if name else f"column {number + 1} has no name"
    if near := difflib.get_close_matches(name, _BRAND_FIELDS, cutoff=0.8):
        return f"{cause}; did you mean {near[0]}?"
    return (
        f"{cause}. Call it official_sites, aliases, countries, product_lines, query_words, "
        "exclusions or registrations; "
        "or call it notes (notes 2, notes 3...), which are not read"
    )


def _first_of(names: Sequence[str], header: Sequence[str]) -> str:
    return next((name for name in names if name in header), "")


def _tidy(name: str) -> str:
    return " ".join(unicodedata.normalize("NFC", re.sub("[®™]", "", name)).split())


def _parts(cell: str, separators: str = r"[,;|\r\n]") -> list[str]:
    parts = (part.strip() for part in re.split(separators, cell))
    return [part for part in parts if part.casefold() not in ("", "-", "n/a")]


def _distinct(*values: str) -> tuple[str, ...]:
    return tuple(dict.fromkeys(values))


def _official_sites(cell: str) -> list[str]:
    return [shop_name(_web_address(site)) for site in _parts(refang(cell), r"[,;|\s]")]


def _registrations(cell: str) -> list[str]:
    """A comma parts none: American numbers are written as 1,234,567."""
    return [_tidy(part) for part in _parts(cell, r"[;|\r\n]")]


def _countries(cell: str) -> list[str]:
    from phonenumbers import SUPPORTED_REGIONS

    codes = ["gb" if code == "uk" else code for code in _parts(cell.lower(), r"[,;|\s]")]
    if unknown := [code for code in codes if code.upper() not in SUPPORTED_REGIONS]:
        raise InputError(f"{unknown[0]!r} is not a country code; use two letters, such as us or de")
    return codes


def read_urls(path: Path) -> UrlList:
    """Read one site a line, a blocklist, or a table with a column such as `url` or `domain`."""
    return _url_list(path, _url_rows(path))


def _url_list(path: Path | str, rows: Iterable[Row]) -> UrlList:
    urls: dict[str, None] = {}
    skipped = []
    for line, cells in rows:
        found, causes = _row_urls(cells)
        urls |= dict.fromkeys(found)
        skipped += [f"{path}, line {line}: {cause}" for cause in causes]
    if not urls:
        raise InputError("\n".join([f"{path}: no URLs or domains", *skipped[:3]]))
    return UrlList(tuple(urls), tuple(skipped))


def _url_rows(path: Path) -> list[Row]:
    header = find_header(path, URL_COLUMNS)
    column = _first_of(URL_COLUMNS, header)
    if len(header) > 1:
        table = read_table(path, [column], short_rows=True)
        return [Row(line, [cells[column]]) for line, cells in table.records()]
    rows = [row for row in read_lines(path, header) if not _COMMENT.match(row.cells[0])]
    rows = [row for row in rows if not column or column_name("".join(row.cells)) != column]
    separators = "" if column else regular_separators([row.cells[0] for row in rows])
    rows = [
        Row(line, split_line(cells[0], separators) if len(cells) == 1 else cells)
        for line, cells in rows
    ]
    return rows if len(rows) != 1 else [Row(rows[0].line, [cell]) for cell in rows[0].cells if cell]


def regular_separators(lines: Sequence[str]) -> str:
    """A comma in a URL's path belongs to it, unless every line has as many: that is a table."""
    data = [line for line in lines if not _COMMENT.match(line)]
    return "".join(c for c in ",;|" if data[1:] and len({line.count(c) for line in data}) == 1)


def line_urls(line: str, separators: str) -> tuple[list[str], list[str]]:
    """The sites on one line of a long list, and the causes of leaving others out."""
    if _COMMENT.match(line) or _EXCEPTION.match(line) or line.startswith(("sep=", "```")):
        return [], []
    return _row_urls(split_line(line, separators))


def split_line(line: str, separators: str) -> list[str]:
    if _EXCEPTION.match(line) or any(rule.match(line) for rule in _BLOCKLIST_RULES):
        return [line]
    cells = []
    for cell in re.split(rf"[\t{separators}]|[,;|](?=[\s\"]|h..ps?\W)", line.partition(" #")[0]):
        front, slash, rest = cell.partition("/")
        *before, last = re.split("[,;|]", front)
        cells += [*before, last + slash + rest]
    return cells


def _row_urls(cells: Sequence[str]) -> tuple[list[str], list[str]]:
    """The sites of a row's first cell that has any, and the causes of leaving others out."""
    urls: list[str] = []
    causes = []
    for cell in filter(str.strip, cells):
        try:
            found = _cell_urls(cell.strip().strip('"'))
        except InputError as error:
            causes.append(str(error))
            continue
        if not urls:
            urls = found
        elif {*map(shop_name, found)} - {*map(shop_name, urls)}:
            # It may as well be the brand's own site, in a column without a name.
            return urls, [f"only {urls[0]} was taken; write one site a line, or add a header"]
    return urls, [] if urls else causes[:1] or ["no web address"]


def _cell_urls(cell: str) -> list[str]:
    if _EXCEPTION.match(cell):
        raise InputError("an exception or a rule for hiding elements names no site to visit")
    cell = refang(cell)
    for rule in _BLOCKLIST_RULES:
        if match := rule.match(cell):
            return [_web_address(name) for name in match[1].split()]
    if bullet := _BULLET.match(cell):
        cell = cell[bullet.end() :]
    if link := _MARKDOWN_LINK.match(cell):
        cell = link[1]
    first, *remark = cell.split() or [""]
    urls = [_web_address(first)]
    if remark and all("." in word.strip(".") for word in remark):
        urls += map(_web_address, remark)
    return urls


def _web_address(word: str) -> str:
    """A URL or bare domain with its host in lower case and punycode."""
    text = _WILDCARDS.sub("", word.strip("<>\"'“”‘’,;|"))
    host = host_of(shop_name(text))
    scheme = re.match(r"(?i)(?:https?://)?", text)
    prefix = scheme[0].lower() if scheme else ""
    parts = urlsplit(f"//{text[len(prefix) :]}")
    is_number = re.fullmatch(r"(\d+\.){3}\d+|.*:.*", host)
    is_name = re.search(r"\.([a-z]{2,}|xn--[\w-]+)$", host)
    if "@" in parts.netloc or not (is_number if is_address(host) else is_name):
        raise InputError(f"{word[:200]!r} is not a URL or a domain")
    www = "www." if parts.netloc.lower().startswith("www.") and not host.startswith("www.") else ""
    port = f":{parts.port}" if parts.port else ""
    rest = text[len(prefix) + len(parts.netloc) :]
    return f"{prefix}{www}{f'[{host}]' if ':' in host else host}{port}{rest}"
