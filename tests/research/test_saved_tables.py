"""Researchers' tables, as spreadsheets save them."""

import pytest

from shoptrace.basics.errors import InputError
from shoptrace.research.partition_files import read_partitions
from shoptrace.research.samples import read_sample


def test_decimal_commas_without_a_header(tmp_path):
    (path := tmp_path / "a.csv").write_text("1,5;2,25;a\n1,75;2,5;a\n5,5;6,25;b\n")
    assert read_sample(path).points.tolist() == [[1.5, 2.25], [1.75, 2.5], [5.5, 6.25]]


def test_a_first_row_with_a_gap_is_no_header(tmp_path):
    (path := tmp_path / "a.csv").write_text("n/a,2,a\n1,2,a\n2,2,a\n5,6,b\n")
    with pytest.raises(InputError, match="line 1: 'n/a' is not a number"):
        read_sample(path)


def test_a_row_of_totals_is_no_object(tmp_path):
    (path := tmp_path / "a.csv").write_text("id,p1\na,1\nb,2\nTotal,3\n")
    with pytest.raises(InputError, match="line 4: a row of totals"):
        read_partitions(path)
