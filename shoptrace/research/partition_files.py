"""Reads the files of the `consensus` command: base partitions and constraints."""

import math
import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from shoptrace.basics.errors import InputError
from shoptrace.basics.tables import Table, column_name, read_table
from shoptrace.basics.text import normal_form
from shoptrace.clustering.labels import ABSTAINS
from shoptrace.constraints.closure import ContradictionError, Ints
from shoptrace.constraints.pairwise import HARD, Constraints
from shoptrace.research.csv_files import number

_IS_MUST = {
    **dict.fromkeys(["must", "must_link", "mustlink", "ml"], True),
    **dict.fromkeys(["cannot", "cannot_link", "cannotlink", "cl"], False),
}
_MISSING = {"", "-", "?", "na", "n/a", "#n/a", "nan", "null", "none"}  # among numbers
_WHOLE_NUMBER = re.compile(r"^(-?\d+)[.,]0+$")  # 3.0 is the label 3
_LINKS_SHOWN = 20


@dataclass(frozen=True)
class Partitions:
    position: dict[str, int]  # of each ID, in the order of the file
    labels: Ints  # a row for each partition


def read_partitions(path: Path) -> Partitions:
    """Read an `id` column, and a column of labels for each partition. An empty cell abstains."""
    table = read_table(path, ["id"])
    if not table.rows:
        raise InputError(f"{path}: there are no rows below the header")
    position: dict[str, int] = {}
    at = table.columns.index("id")
    for index, (line, cells) in enumerate(table.rows):
        if not cells[at]:
            raise table.error(line, "the ID is empty")
        if (first := position.setdefault(cells[at], index)) != index:
            raise table.error(line, f"the ID {cells[at]!r} is on line {table.rows[first].line} too")
    if column_name((last := table.rows[-1]).cells[at]) in ("total", "grand_total"):
        raise table.error(last.line, "a row of totals is no object; delete it, or give another ID")
    labels = []
    for column, name in enumerate(table.columns):
        cells = [row.cells[column] for row in table.rows]
        if not name:
            _check_unnamed(table, column, cells)
        elif name != "id":
            labels.append(_codes(cells))
    if not labels:
        raise InputError(f"{path}: there is no column of labels beside the IDs")
    if all(codes.max() == ABSTAINS for codes in labels):
        raise InputError(f"{path}: every label is empty")
    return Partitions(position, np.array(labels))


def read_constraints(path: Path, position: Mapping[str, int], *, hard: bool = False) -> Constraints:
    """Read the columns `a`, `b` and `kind`, and `weight` (a number or `hard`) if it is there."""
    table = read_table(path, ["a", "b", "kind"], short_rows=True)
    links, weights = np.empty((len(table.rows), 3), np.int64), np.empty(len(table.rows))
    for index, (line, row) in enumerate(table.records()):
        for end in row["a"], row["b"]:
            if end not in position:
                raise table.error(line, f"the ID {end!r} is not among the partitions' IDs")
        is_must = _IS_MUST.get(row["kind"], _IS_MUST.get(column_name(row["kind"])))
        if is_must is None:
            raise table.error(line, f"the kind is {row['kind']!r}, not must or cannot")
        links[index] = position[row["a"]], position[row["b"]], is_must
        weights[index] = weight = _weight(row.get("weight", ""))
        if not weight > 0:
            raise table.error(line, f"the weight is {row['weight']!r}, not hard or above 0")
    pairs, must = links[:, :2], links[:, 2] == 1
    try:
        return Constraints(
            len(position),
            pairs[must],
            pairs[~must],
            must_weight=weights[must],
            cannot_weight=weights[~must],
            hard=hard,
        )
    except ContradictionError as error:
        raise _name_lines(error, table, links, list(position)) from None


def _check_unnamed(table: Table, column: int, cells: list[str]) -> None:
    """A column without a name may be empty, or the row numbers that pandas and R add."""
    if not any(cells) or (column == 0 and all(map(str.isdigit, {*cells})) and _distinct(cells)):
        return
    line = next(row.line for row in table.rows if row.cells[column])
    raise table.error(line, f"a value in column {column + 1}, which has no name in the header")


def _distinct(cells: list[str]) -> bool:
    return len({*cells}) == len(cells)


def _codes(cells: list[str]) -> Ints:
    spelling = {cell: _WHOLE_NUMBER.sub(r"\1", normal_form(cell)) for cell in dict.fromkeys(cells)}
    place = {label: index for index, label in enumerate(spelling.values())}
    code = {cell: place[label] for cell, label in spelling.items()}
    words = [cell for cell in code if math.isnan(number(cell))]
    numeric = all(word.casefold() in _MISSING for word in words)
    code |= dict.fromkeys(words if numeric else [""], ABSTAINS)
    return np.fromiter(map(code.__getitem__, cells), np.int64, len(cells))


def _weight(cell: str) -> float:
    return HARD if cell.casefold() == "hard" else number(cell or "1")


def _name_lines(error: ContradictionError, table: Table, links: Ints, ids: list[str]) -> InputError:
    lines: dict[tuple[frozenset[int], int], int] = {}
    for row, (a, b, is_must) in zip(table.rows, links.tolist(), strict=True):
        lines.setdefault((frozenset([a, b]), is_must), row.line)
    first, last = error.chain[0], error.chain[-1]
    line = lines[frozenset([first, last]), False]
    if first == last:
        return table.error(line, f"{ids[first]!r} cannot be kept apart from itself")
    steps = [
        f"{ids[a]!r} = {ids[b]!r} (line {lines[frozenset([a, b]), True]})"
        for a, b in error.must_links
    ]
    if len(steps) > _LINKS_SHOWN:
        steps[_LINKS_SHOWN:] = [f"and {len(steps) - _LINKS_SHOWN} more"]
    cause = f"{ids[first]!r} and {ids[last]!r} cannot link, but must-links join them"
    return table.error(line, f"{cause}: {', '.join(steps)}")
