"""`cluster` after nights that change 1% of the shops: from the last run's cache, and without it.

    python -m benchmarks.scale WORKSPACE [--nights 3]

The workspace comes from `scale_workspace --cluster`, and is changed. The full run comes last, when
the night's changes have been stored already. That favours it.
"""

import argparse
import shutil
import time
from pathlib import Path

from benchmarks.measuring import measure
from benchmarks.scale_workspace import change_by_a_night
from shoptrace.research.evaluation import evaluate
from shoptrace.research.labels import read_labels
from shoptrace.workspace.folder import Workspace
from shoptrace.workspace.membership import program_ids


def cluster(title: str, workspace: Workspace) -> tuple[float, dict[str, int]]:
    """Its CPU seconds, and each shop's program."""
    started = time.monotonic()
    seconds, megabytes = measure("cluster", "--workspace", workspace.path)
    wall = time.monotonic() - started
    print(f"{title}: {seconds:.1f} CPU s, {wall:.0f} s wall, {megabytes:,.0f} MB", flush=True)
    return seconds, program_ids(workspace.db)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("workspace", type=Path)
    parser.add_argument("--nights", type=int, default=3, help="before the two runs are compared")
    arguments = parser.parse_args()
    with Workspace(arguments.workspace) as workspace:
        for night in range(1, arguments.nights + 1):
            change_by_a_night(workspace)
            quick, programs = cluster(f"Night {night}", workspace)
        shutil.rmtree(workspace.cache)
        full, expected = cluster("Full run", workspace)
        differing = {name for name, _ in programs.items() ^ expected.items()}
        print(f"The last night took {quick / full:.2f} of it; {len(differing)} shops differ")
        found = evaluate(workspace, read_labels(workspace.path / "labels.csv"))
        print(f"B-cubed F is {found.bcubed.f:.4f} for {found.shops:,} shops")


if __name__ == "__main__":
    main()
