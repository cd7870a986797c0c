"""A workbook. XlsxWriter makes its frame; the rows are written here, several times as fast."""

import re
import shutil
from collections.abc import Iterator
from functools import lru_cache
from html import escape
from io import BytesIO
from itertools import chain, count, islice
from pathlib import Path
from zipfile import ZIP64_LIMIT, ZIP_DEFLATED, ZipFile, ZipInfo

from xlsxwriter import Workbook
from xlsxwriter.utility import xl_col_to_name

from shoptrace.basics.display import clean
from shoptrace.basics.drafts import draft_folder
from shoptrace.exports import rows
from shoptrace.exports.selection import CAUTION, Selection
from shoptrace.exports.zipping import open_member

ROWS_PER_SHEET = 1_048_575  # below the header: all that Excel takes
_LONGEST_CELL = 32_767  # in UTF-16 units
_NARROW, _WIDE = 16, 34
_WIDE_COLUMNS = {"shop", "title", "value", "name", "notes", "redirects_to", "emails", "reason"}
_WIDE_COLUMNS |= {"kind", "registrant_email", "captured_url", "fake_reasons"}
_TIMES = ("at", "_seen", "last_live")
_ESCAPE_LIKE = re.compile(r"_(?=x[0-9a-fA-F]{4}_)")  # a spreadsheet reads _x003D_ as =
_QUOTED = ' s="2"'  # styles are numbered in the order of their first use, after the header's


def write(selection: Selection, path: Path) -> None:
    tables = {
        "Programs": rows.program_rows(selection),
        "Shops": rows.shop_rows(selection, selection.shops()),
        "Evidence": rows.evidence_rows(selection),
        "Changes": rows.change_rows(selection),
    }
    frame = BytesIO()
    book = Workbook(frame, {"in_memory": True})
    book.set_properties({"title": clean(selection.title), "comments": CAUTION})
    # Beside the file, since the system's temporary folder may be in memory.
    with draft_folder(path.parent) as scratch:
        bodies = {
            f"xl/worksheets/{body.name}": body
            for name, table in tables.items()
            for body in _add_sheets(book, name, table, scratch)
        }
        book.close()
        _assemble(frame, bodies, path)


def _add_sheets(book: Workbook, name: str, table: rows.Rows, folder: Path) -> Iterator[Path]:
    """Gives the file of each sheet's rows. A long table goes on in `Name 2`, `Name 3`..."""
    header = [str(column) for column in next(table)]
    bold = book.add_format({"bold": True, "bg_color": "#E8ECF1", "bottom": 1})
    quoted = book.add_format({"quote_prefix": True})  # it stays text even when it is edited
    for part in count(1):
        sheet = book.add_worksheet(name if part == 1 else f"{name} {part}")
        for index, column in enumerate(header):
            width = _WIDE if column in _WIDE_COLUMNS else _NARROW + 5 * column.endswith(_TIMES)
            sheet.set_column(index, index, width)
            sheet.write_string(0, index, column, bold)
        body = folder / f"sheet{len(book.worksheets())}.xml"
        length = _write_rows(body, islice(table, ROWS_PER_SHEET), len(header))
        if length:  # a stand-in for the rows, which gives the frame their extent and their style
            sheet.write_blank(length, 0, None, quoted)
        sheet.freeze_panes(1, 1)
        sheet.autofilter(0, 0, length, len(header) - 1)
        yield body
        if (following := next(table, None)) is None:
            return
        table = chain([following], table)


def _write_rows(body: Path, table: rows.Rows, width: int) -> int:
    """Returns how many there are."""
    starts, number = [f'<c r="{xl_col_to_name(index)}' for index in range(width)], 1
    with body.open("w", encoding="utf-8", newline="") as file:
        for number, row in enumerate(table, start=2):
            place = f'{number}"'
            cells = [
                f"{start}{place}{_cell(value)}"
                for start, value in zip(starts, row, strict=True)
                if value or value == 0
            ]
            file.write(f'<row r="{place}>{"".join(cells)}</row>')
    return number - 1


@lru_cache(maxsize=1024)
def _cell(value: str | float) -> str:
    """All of a cell's element that follows its place. An inline string is never a formula."""
    if not isinstance(value, str):
        return f"><v>{value:.16G}</v></c>"
    text = clean(value)
    if len(text) > _LONGEST_CELL // 2:
        text = text.encode("utf-16-le")[: 2 * _LONGEST_CELL].decode("utf-16-le", "ignore")
    style = _QUOTED if text[0] in "=+-@" else ""
    space = ' xml:space="preserve"' if text[0].isspace() or text[-1].isspace() else ""
    if "_x" in text:
        text = _ESCAPE_LIKE.sub("_x005F_", text)
    return f'{style} t="inlineStr"><is><t{space}>{escape(text, quote=False)}</t></is></c>'


def _assemble(frame: BytesIO, bodies: dict[str, Path], path: Path) -> None:
    with ZipFile(frame) as parts, ZipFile(path, "w", ZIP_DEFLATED) as workbook:
        for name in parts.namelist():
            if name not in bodies:
                workbook.writestr(name, parts.read(name))
                continue
            head, end_of_header, rest = parts.read(name).partition(b"</row>")
            member = ZipInfo(name)
            member.compress_type = ZIP_DEFLATED
            is_huge = bodies[name].stat().st_size > ZIP64_LIMIT // 2
            with (
                open_member(workbook, member, may_be_huge=is_huge) as sheet,
                bodies[name].open("rb") as body,
            ):
                sheet.write(head + end_of_header)
                shutil.copyfileobj(body, sheet)
                sheet.write(rest[rest.index(b"</sheetData>") :])
