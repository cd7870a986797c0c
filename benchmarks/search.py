"""CPU time of `find`, beside the sqlite3 shell: python -m benchmarks.search FOLDER [--shops 100000]

If the folder is no workspace yet, `scale_workspace` fills it, with all traits and no files.
"""

import argparse
import resource
import subprocess
import time
from pathlib import Path
from statistics import median

from benchmarks.exports import measure
from benchmarks.scale_shops import BIG_PROGRAM
from benchmarks.scale_workspace import InventedWeb, build
from shoptrace.analyst.finding import find
from shoptrace.workspace import sql
from shoptrace.workspace.folder import DATABASE_FILE, Workspace


def _shell(folder: Path, query: str) -> float:
    def spent() -> float:
        return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])

    started = spent()
    subprocess.run(["sqlite3", folder / DATABASE_FILE, query], check=True, capture_output=True)
    return spent() - started


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--shops", type=int, default=100_000)
    parser.add_argument("--runs", type=int, default=3)
    options = parser.parse_args()
    folder, runs = options.folder, range(options.runs)
    if not (folder / DATABASE_FILE).exists():
        build(folder, options.shops, traits=True)
    web = InventedWeb.of(folder)
    shop = web.shop(next(name for name, one in web.programs.items() if one.name == BIG_PROGRAM))
    queries = {
        "a word that is nowhere": "selectpay",
        "one shop's product": shop.products[0],
        "a plugin": "n2000",
        "a script of the largest program": Path(shop.parts.scripts[-2]).stem,
        "a sentence of the largest program": shop.parts.sentences[-2],
        "a word of every sentence": "customers",
    }
    with Workspace(folder) as workspace:
        print(f"{sql.value(workspace.db, 'SELECT max(id) FROM traits'):,} traits")
        print("   sites  Python command   MATCH  (ms)")
        for name, text in queries.items():
            times = []
            for _ in runs:
                started = time.process_time()
                sites = find(workspace.db, text).totals.shops
                times.append(time.process_time() - started)
            command = median(measure("find", text, "-w", folder)[0] for _ in runs)
            match = _shell(folder, f"SELECT count(*) FROM trait_words('{text}')")
            figures = "".join(f"{1000 * one:8.0f}" for one in (median(times), command, match))
            print(f"{sites:8,}{figures}  {name}", flush=True)
    like = _shell(folder, "SELECT count(*) FROM traits WHERE value LIKE '%selectpay%'")
    print(f"LIKE in the shell: {1000 * like:.0f} ms")


if __name__ == "__main__":
    main()
