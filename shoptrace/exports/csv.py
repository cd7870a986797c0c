"""A row for each host, as of the latest run."""

from pathlib import Path

from shoptrace.exports.cells import write_csv
from shoptrace.exports.rows import shop_rows
from shoptrace.exports.selection import Selection
from shoptrace.workspace.runs import Method, as_of_latest_run, latest_run


def write(selection: Selection, path: Path) -> None:
    run = latest_run(selection.db)
    if run and run.method is Method.PAPER:
        selection.notes.append(f"The programs are the clusters of {run}.")
        selection.hints.append("`shoptrace cluster` brings back lasting IDs.")
    # Without the byte order mark, Excel does not read it as UTF-8.
    with path.open("w", encoding="utf-8-sig", newline="") as file:
        write_csv(file, shop_rows(selection, as_of_latest_run(selection.db, selection.shops())))
