"""Time, memory and accuracy of the default grouping on invented shops, without any must-link.

python -m benchmarks.scale [SHOPS...] [--fidelity 0.7]
"""

import argparse
import resource
import time
from collections import Counter
from collections.abc import Mapping, Sequence

from benchmarks.scale_shops import BIG_PROGRAM, invent_shops, tokens_of
from shoptrace.clustering import bcubed_scores
from shoptrace.constraints.mining.evidence import Evidence, Rulings
from shoptrace.grouping.default import group_shops
from shoptrace.grouping.reader import ShopReader
from shoptrace.records import Shop
from shoptrace.settings.grouping import GroupingSettings


def programs_of(shops: Sequence[Shop]) -> tuple[tuple[str, ...], ...]:
    names = tuple(shop.name for shop in shops)
    evidence, rulings = Evidence(names, (), (), ()), Rulings(frozenset(names))
    return group_shops(ShopReader.of(shops), evidence, rulings, GroupingSettings()).programs


def measure(shops: Sequence[Shop], truth: Mapping[str, str]) -> None:
    start = time.process_time()
    programs = programs_of(shops)
    seconds = time.process_time() - start
    gigabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6
    label = {name: program[0] for program in programs for name in program}
    scores = bcubed_scores([p or n for n, p in truth.items()], [label.get(n, n) for n in truth])
    big = Counter(label.get(name, name) for name in truth if truth[name] == BIG_PROGRAM)
    lone = [name in label for name in truth if not truth[name]]
    others = programs_of([shop for shop in shops if truth[shop.name] != BIG_PROGRAM])
    changed = set(others) ^ {p for p in programs if truth[p[0]] != BIG_PROGRAM}
    print(
        f"{len(shops):,} shops of {sum(len(shop.tokens) for shop in shops) // 8 // len(shops)} "
        f"tokens: {seconds:.1f} CPU s, {gigabytes:.2f} GB at the peak, B-cubed F {scores.f:.4f}, "
        f"big program together {max(big.values()) / big.total():.2%}, "
        f"lone shops grouped {sum(lone) / len(lone):.2%}, "
        f"programs that differ without the big one {len(changed)}",
        flush=True,
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shops", nargs="*", type=int, default=[10_000, 100_000])
    parser.add_argument("--fidelity", type=float, default=0.7)
    arguments = parser.parse_args()
    programs_of([Shop(shop.name, tokens_of(shop)) for shop in invent_shops(500)])  # loads Numba
    for count in sorted(arguments.shops):
        shops, truth = [], {}
        for shop in invent_shops(count, fidelity=arguments.fidelity):
            shops.append(Shop(shop.name, tokens_of(shop)))
            truth[shop.name] = shop.program
        measure(shops, truth)


if __name__ == "__main__":
    main()
