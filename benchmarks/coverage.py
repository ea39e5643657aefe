"""How often nominal 95% intervals hold the whole corpus's score, on test sets drawn from real corpora.

Run `python -m benchmarks.coverage --help`. It exits with 1 if a cell misses a target.
"""

import argparse
import sys
import time

import numpy as np

from benchmarks.corpora import DATA
from benchmarks.coverage_cases import all_cases
from benchmarks.coverage_cells import Cell, measure
from benchmarks.coverage_rivals import RIVALS

COLUMNS = ("Corpus", "Metric", "Size", "df", "Test sets", "Default", "Worst system", "Width")


def main() -> int:
    options = _options()
    cases = [
        case
        for case in all_cases()
        if (not options.corpus or any(part in case.corpus for part in options.corpus))
        and (not options.size or case.size in options.size)
        and (options.situation is None or options.situation in (case.situation or "plain"))
    ]
    cells: list[Cell] = []
    heading = None
    for case in cases:
        extra = ("Situation",) if case.situation else RIVALS
        rival_sets = 0 if case.situation else options.rival_sets
        for cell in measure(case, options.test_sets, rival_sets, options.metric, options.seed):
            if heading != extra:
                heading, names = extra, (*COLUMNS, *extra, "Misses")
                print(f"\n| {' | '.join(names)} |\n|{'---|' * len(names)}")
            print(f"| {' | '.join(_row(cell))} |", flush=True)
            cells.append(cell)
    if not cells:
        sys.exit(f"No cell matches. The corpora are read from {DATA}; set EVALSITE_TEST_DATA to change that.")
    missed = sum(bool(cell.misses) for cell in cells)
    passed = [passed for cell in cells for passed in cell.verifications]
    print(
        f"\n{len(cells) - missed} of {len(cells)} cells meet their targets. "
        f"Of a sample of {len(passed):,} models, {passed.count(False):,} failed verification. "
        f"CPU time: {time.process_time() / 60:.0f} minutes."
    )
    return int(missed > 0)


def _options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.coverage", description=__doc__.split("\n")[0])
    parser.add_argument("--corpus", nargs="+", help="only corpora whose names hold one of these")
    parser.add_argument("--metric", nargs="+", default=(), help="only these metrics")
    parser.add_argument("--size", nargs="+", type=int, help="only these sizes")
    parser.add_argument("--situation", help="only situations whose names hold this, or 'plain'")
    parser.add_argument("--test-sets", type=int, default=400, help="test sets for every cell")
    parser.add_argument("--rival-sets", type=int, default=100, help="test sets for the other methods")
    parser.add_argument("--seed", type=int, default=0)
    return parser.parse_args()


def _row(cell: Cell) -> list[str]:
    case = cell.case
    rivals = [f"{100 * np.mean(held):.0f}" if (held := cell.rivals.get(name)) else "" for name in RIVALS]
    return [
        case.corpus,
        cell.metric.key + (" (rare)" if cell.rare else ""),
        f"{case.size:,}",
        f"{cell.df:.0f}",
        f"{cell.test_sets:,}",
        f"{100 * cell.coverage:.1f} ± {100 * cell.error:.1f}",
        f"{100 * cell.held.mean(axis=0).min():.0f}",
        f"{cell.width:.2f}",
        *([case.situation] if case.situation else rivals),
        ", ".join(f"**{miss}**" for miss in cell.misses),
    ]


if __name__ == "__main__":
    sys.exit(main())
