"""Reads tables of measurements whose last column is the class."""

import math
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from shoptrace.basics.errors import InputError
from shoptrace.basics.tables import Row, read_rows
from shoptrace.basics.text import normal_form
from shoptrace.clustering.labels import renumber
from shoptrace.constraints.closure import Floats, Ints
from shoptrace.research.csv_files import number

LARGEST_SAMPLE = 5_000  # objects: drawing a cover takes quadratic memory
_SUFFIXES = (".csv", ".tsv", ".xlsx")


@dataclass(frozen=True)
class Sample:
    name: str
    points: Floats
    truth: Ints

    @property
    def classes(self) -> int:
        return int(self.truth.max()) + 1


def read_samples(folder: Path) -> list[Sample]:
    if not folder.is_dir():
        raise InputError(f"{folder}: no such folder")
    paths = sorted(path for path in folder.iterdir() if path.suffix.lower() in _SUFFIXES)
    if not paths:
        raise InputError(f"{folder}: no CSV files in it")
    return [read_sample(path) for path in paths]


def read_sample(path: Path) -> Sample:
    """Rows above the first that has a measurement are a title or a header."""
    rows = [Row(line, _trimmed(cells)) for line, cells in read_rows(path)]
    numeric = (i for i, row in enumerate(rows) if any(map(_is_number, row.cells[:-1] or row.cells)))
    first = next(numeric, len(rows))
    headers = [row.cells for row in rows[:first]]
    rows = [row for row in rows[first:] if row.cells not in headers]
    if not 3 <= len(rows) <= LARGEST_SAMPLE:
        raise InputError(f"{path}: {len(rows):,} rows of numbers, not 3 to {LARGEST_SAMPLE:,}")
    width = max(len(rows[0].cells), 2)
    for line, cells in rows:
        if len(cells) != width:
            raise InputError(f"{path}, line {line}: {len(cells)} cells, but {width} are expected")
        for cell in cells[:-1]:
            if not _is_number(cell):
                raise InputError(f"{path}, line {line}: {cell!r} is not a number")
    points = np.array([[number(cell) for cell in row.cells[:-1]] for row in rows])
    sample = Sample(path.stem, points, renumber([normal_form(row.cells[-1]) for row in rows]))
    if not 1 < sample.classes < len(rows):
        raise InputError(
            f"{path}: the last column must be the class, but has {sample.classes} distinct values"
        )
    return sample


def _is_number(cell: str) -> bool:
    return math.isfinite(number(cell))


def _trimmed(cells: list[str]) -> list[str]:
    return cells[: max(i for i, cell in enumerate(cells) if cell) + 1]
