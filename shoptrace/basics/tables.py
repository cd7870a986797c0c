"""Reads a table as people really save it: CSV with any usual separator, or XLSX."""

import csv
import io
import re
import zipfile
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path
from typing import Any, NamedTuple

from shoptrace.basics.errors import InputError
from shoptrace.basics.progress import log
from shoptrace.basics.text import decode, split_camel_case

LARGEST_TABLE = 500_000_000  # bytes, unpacked
_SEPARATORS = ",;\t|"
_INVISIBLE = "\ufeff\u200b\u200e\u200f\u2060\x1a"
_WEB_ADDRESS = re.compile(r"://|\w\[?\.\]?[a-z]{2}")  # marks a row as data, not a header
_END = "\0"  # no table holds it
_HEADER_WITHIN = 50  # rows
_SAMPLE = 65536  # characters in which the header is sought


class Row(NamedTuple):
    line: int
    cells: list[str]


@dataclass(frozen=True)
class Table:
    """The rows below a header, each as wide as the header. Column names are normalised."""

    path: Path
    columns: list[str]
    rows: list[Row]

    def records(self) -> Iterator[tuple[int, Mapping[str, str]]]:
        """Each row's line number, and its cells by column."""
        for line, cells in self.rows:
            yield line, dict(zip(self.columns, cells, strict=True))

    def error(self, line: int, cause: str) -> InputError:
        return InputError(f"{self.path}, line {line}: {cause}")


def column_name(cell: str) -> str:
    """'Official Sites', 'official-sites' and 'officialSites' are all `official_sites`."""
    return re.sub(r"[\W_]+", "_", split_camel_case(cell).casefold()).strip("_")


def find_header(path: Path, names: Collection[str]) -> list[str]:
    """The columns of the widest row near the top that has any of `names`; empty if none has."""
    content = _read(path)
    tops = (
        [rows[:_HEADER_WITHIN] for rows in content]
        if isinstance(content, list)
        else [_top_rows(path, content, separator) for separator in _SEPARATORS]
    )
    rows = (row for top in tops for row in top if not _WEB_ADDRESS.search(" ".join(row.cells)))
    headers = ([*filter(None, map(column_name, row.cells))] for row in rows)
    return max((cells for cells in headers if {*cells} & {*names}), key=len, default=[])


def read_table(path: Path, required: Collection[str], *, short_rows: bool = False) -> Table:
    """Read the table whose header has the `required` columns, skipping any title above it.

    A row with fewer cells than the header is an error unless `short_rows` allows it.
    """
    rows = read_rows(path, required)
    start = _find_header(rows, required)
    if start is None:
        found = f"line {rows[0].line} has {rows[0].cells[:8]}" if rows else "the file is empty"
        raise InputError(f"{path}: no header with the columns {', '.join(required)}; {found}")
    header = rows[start]
    columns = [column_name(cell) for cell in header.cells]
    table = Table(path, columns, [])
    if repeated := [name for name in required if columns.count(name) > 1]:
        raise table.error(header.line, f"the column {repeated[0]} is there twice")
    width = len(columns)
    least = 0 if short_rows else max(i for i, name in enumerate(columns) if name) + 1
    for row in rows[start + 1 :]:
        if len(row.cells) != width:
            if len(row.cells) < least or any(row.cells[width:]):
                raise table.error(row.line, f"{len(row.cells)} cells, but the header has {width}")
            row = Row(row.line, (row.cells + [""] * width)[:width])
        if row.cells != header.cells:  # pasted tables repeat it
            table.rows.append(row)
    return table


def read_rows(path: Path, header: Collection[str] = ()) -> list[Row]:
    """The rows that are not empty or a `#` comment, with their cells stripped.

    The separator is the one that reveals the `header` columns, or else the most frequent.
    """
    content = _read(path)
    if isinstance(content, str):
        return _text_rows(path, content, header)
    return _workbook_rows(path, content, header)


def read_lines(path: Path, header: Collection[str] = ()) -> list[Row]:
    """As `read_rows`, but a text file's lines are not split: each is a row of one cell."""
    content = _read(path)
    if isinstance(content, list):
        return _workbook_rows(path, content, header)
    lines = enumerate(io.StringIO(content, newline=None), start=1)
    return [Row(number, cells) for number, line in lines if _is_data(cells := [strip_cell(line)])]


def _read(path: Path) -> list[list[Row]] | str:
    """A workbook's sheets, or a text file's text."""
    try:
        _check_size(path, path.stat().st_size if path.is_file() else 0)
        data = path.read_bytes()
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None
    if data.startswith(b"PK\x03\x04"):
        return _sheets(path, data)
    if data.startswith(b"\xd0\xcf\x11\xe0"):
        raise InputError(f"{path}: an old Excel file; save it as .xlsx or .csv")
    text = decode(data, "cp1252")
    if "\0" in text:
        raise InputError(f"{path}: not plain text; save it as .xlsx, or as .csv in UTF-8")
    return text


def _workbook_rows(path: Path, sheets: list[list[Row]], header: Collection[str]) -> list[Row]:
    """The first sheet that has the header, continued by the sheets that have the very same."""
    starts = ((rows, _find_header(rows, header) if header else None) for rows in sheets)
    tables = [rows[start:] for rows, start in starts if start is not None]
    alike = [rows for rows in tables if rows[0].cells == tables[0][0].cells] or sheets[:1]
    if len(alike) < len(sheets):
        log.warning("%s: only %d of its %d sheets were read", path, len(alike), len(sheets))
    return [row for rows in alike for row in rows]


def _text_rows(path: Path, text: str, header: Collection[str]) -> list[Row]:
    sample = text[:_SAMPLE]
    lines = list(filter(str.strip, sample.splitlines()[:_HEADER_WITHIN]))

    def likelihood(separator: str) -> tuple[bool, int]:
        """Where each line has a semicolon or a tab, commas may well be decimal ones."""
        is_regular = separator in ";\t" and len({line.count(separator) for line in lines}) == 1
        return is_regular and separator in sample, sample.count(separator)

    separators = sorted(_SEPARATORS, key=likelihood, reverse=True)

    def header_width(separator: str) -> int:
        top = _top_rows(path, text, separator)
        start = _find_header(top, header) if header else None
        return 0 if start is None else len(top[start].cells)

    return list(_csv_rows(path, text, max(separators, key=header_width), strict=True))


def _top_rows(path: Path, text: str, separator: str) -> list[Row]:
    return list(islice(_csv_rows(path, text[:_SAMPLE], separator), _HEADER_WITHIN))


def _find_header(rows: Sequence[Row], required: Collection[str]) -> int | None:
    """The widest of the rows that name the columns: a title may be just 'Brand'."""
    top = rows[:_HEADER_WITHIN]
    found = [i for i, row in enumerate(top) if {*required} <= {*map(column_name, row.cells)}]
    return max(found, key=lambda i: sum(map(bool, top[i].cells)), default=None)


def _csv_rows(path: Path, text: str, separator: str, strict: bool = False) -> Iterator[Row]:
    # A quote that is never closed swallows the rest of the file, and this last line with it.
    lines = chain(io.StringIO(text, newline=""), [_END] if strict else [])
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    line = 1
    try:
        for record in reader:
            cells = [strip_cell(cell) for cell in record]
            if cells == [_END] and reader.line_num == line:
                return
            if cells and cells[-1].endswith(_END):
                raise csv.Error("a quote is opened but not closed")
            if _is_data(cells):
                yield Row(line, cells)
            line = reader.line_num + 1
    except csv.Error as error:
        raise InputError(f"{path}, line {line}: {error}") from None


def strip_cell(cell: str) -> str:
    """Copying from a web page or joining two files leaves invisible marks around a value."""
    return cell.strip().strip(_INVISIBLE).strip()


def _is_data(cells: Sequence[str]) -> bool:
    return any(cells) and not cells[0].startswith(("# ", "sep=", "```")) and "".join(cells) != "#"


def _sheets(path: Path, data: bytes) -> list[list[Row]]:
    """The rows of each sheet that is visible and not empty."""
    import openpyxl

    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            _check_size(path, sum(member.file_size for member in archive.infolist()))
        book = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True)
        visible = (sheet for sheet in book.worksheets if sheet.sheet_state == "visible")
        sheets = [_sheet_rows(sheet) for sheet in visible]
    except InputError:
        raise
    except Exception as error:  # openpyxl and zipfile have no common error for a damaged file
        raise InputError(f"{path}: not a readable .xlsx file ({error})") from None
    return [rows for rows in sheets if rows] or [[]]


def _sheet_rows(sheet: Any) -> list[Row]:
    sheet.reset_dimensions()  # some programs declare one cell, and others a million rows
    rows = [
        Row(line, cells)
        for line, values in enumerate(sheet.iter_rows(values_only=True), start=1)
        if _is_data(cells := ["" if value is None else strip_cell(str(value)) for value in values])
    ]
    width = max((len(row.cells) for row in rows[:_HEADER_WITHIN]), default=0)
    return [Row(line, cells + [""] * (width - len(cells))) for line, cells in rows]


def _check_size(path: Path, size: int) -> None:
    if size > LARGEST_TABLE:
        raise InputError(f"{path}: a table may have {LARGEST_TABLE // 10**6} MB at most")
