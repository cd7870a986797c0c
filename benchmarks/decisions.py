"""CPU time of decisions and their undos: python -m benchmarks.decisions FOLDER [CASE...]

The folder is a clustered workspace of `scale_workspace`. The undone decisions stay in its list.
They are made from Python, as the workbench makes them, so start-up is left out.
"""

import argparse
import time
from pathlib import Path

from shoptrace.tracking.deciding import decide, propose, undo
from shoptrace.workspace import sql
from shoptrace.workspace.database import Database
from shoptrace.workspace.decisions import DecisionKind
from shoptrace.workspace.folder import Workspace

_MEMBERS = """SELECT name FROM shops WHERE role = 'shop' AND suspect AND verdict = ''
                  AND program_id = (SELECT id FROM programs ORDER BY size DESC LIMIT 1 OFFSET ?)
              ORDER BY name LIMIT 2"""
_CLEARED = "SELECT name FROM shops WHERE role = 'shop' AND NOT suspect AND verdict = '' LIMIT 1"
_VALUE = "SELECT value FROM links WHERE strength = 'hard' AND size = 5 ORDER BY value LIMIT 1"


def cases(db: Database) -> dict[str, tuple[DecisionKind, list[str]]]:
    largest, one, other = (sql.column(db, _MEMBERS, (rank,)) for rank in (0, 100, 101))
    return {
        "fake": (DecisionKind.FAKE, largest[:1]),
        "same": (DecisionKind.SAME, [one[0], other[0]]),
        "different": (DecisionKind.DIFFERENT, one),
        "remove": (DecisionKind.REMOVE, other[:1]),
        "ignore": (DecisionKind.IGNORE, sql.column(db, _VALUE)),
        "legitimate": (DecisionKind.LEGITIMATE, sql.column(db, _CLEARED)),
        "different-in-largest": (DecisionKind.DIFFERENT, largest),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("cases", nargs="*")
    options = parser.parse_args()
    with Workspace(options.folder) as workspace:
        known = cases(workspace.db)
        for name in options.cases or known:
            started = time.process_time()
            moved = decide(workspace, propose(*known[name], author="analyst")).moved
            decided = time.process_time()
            undo(workspace)
            times = f"{decided - started:6.2f} s, undo {time.process_time() - decided:6.2f} s"
            print(f"{name:21}{times}, {len(moved):,} shops moved", flush=True)


if __name__ == "__main__":
    main()
