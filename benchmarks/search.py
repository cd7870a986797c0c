"""CPU time of `find`, beside the sqlite3 shell and ripgrep: python -m benchmarks.search WORKSPACE

The shell only counts the rows that hold the text, and ripgrep only names the stored files that do.
"""

import argparse
import time
from pathlib import Path
from statistics import median

from benchmarks.measuring import measure, measure_program
from benchmarks.workbench import Subjects
from shoptrace.analyst.finding import find
from shoptrace.workspace.folder import DATABASE_FILE, FILES_FOLDER, Workspace

_SHELL = """
    SELECT count(*) FROM shops WHERE name LIKE {0} OR title LIKE {0} OR registrar LIKE {0};
    SELECT count(*) FROM identifiers WHERE value LIKE {0};
    SELECT count(*) FROM traits WHERE value LIKE {0}
"""


def _in_python(workspace: Workspace, text: str) -> float:
    started = time.process_time()
    find(workspace.db, text)
    return time.process_time() - started


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("workspace", type=Path)
    parser.add_argument("--runs", type=int, default=3)
    options = parser.parse_args()
    folder, runs = options.workspace, range(options.runs)
    with Workspace(folder) as workspace:
        the = Subjects.of(workspace)
        queries = {
            "a word that is nowhere": "selectpay",
            "part of a name": the.last[2:9],
            "part of the commonest identifier": the.identifier[1][1:-1],
            "the commonest trait": the.trait[1],
            "a word of every invented sentence": "customers",
        }
        print(" Python command   shell  (ms)")
        for name, text in queries.items():
            query = _SHELL.format("'%" + text.replace("'", "''") + "%'")
            times = (
                median(_in_python(workspace, text) for _ in runs),
                median(measure("find", text, "-w", folder)[0] for _ in runs),
                measure_program(["sqlite3", "-readonly", folder / DATABASE_FILE, query])[0],
            )
            print("".join(f"{1000 * one:7.0f} " for one in times), name, flush=True)
    if any((folder / FILES_FOLDER).glob("??")):
        seconds, _ = measure_program(["rg", "-zliF", "--follow", the.last, folder / FILES_FOLDER])
        print(f"ripgrep takes {seconds:.1f} s, whatever the text")


if __name__ == "__main__":
    main()
