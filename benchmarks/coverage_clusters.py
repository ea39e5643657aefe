"""Synthetic rows in a few unmarked clusters, the hardest case: `python -m benchmarks.coverage_clusters`.

Two systems are equally good, and each has its own easy and hard clusters.
"""

import numpy as np

from evalsite.reliability.comparison.paired import compare_paired
from evalsite.reliability.intervals.estimates import estimate
from evalsite.reliability.sampling.design import Design
from evalsite.scoring.corpus import Corpus
from evalsite.scoring.counts import Counts
from evalsite.scoring.technologies.registry import load_technology

ROWS = 1_000
ACCURACY = 0.7
TEST_SETS = 500


def measure(clusters: int, design_effect: float, test_sets: int = TEST_SETS) -> tuple[float, float]:
    """How often the interval of a score holds, and how often that of the difference does."""
    metric = load_technology("pos").metric("accuracy")
    random = np.random.default_rng(0)
    design = Design.cut(Corpus(np.ones(ROWS, int)))
    length = ROWS // clusters
    # Two rows of a cluster have the correlation 1 / (concentration + 1).
    concentration = (length - 1) / (design_effect - 1) - 1
    scores_held = []
    differences_held = []
    for _ in range(test_sets):
        chances = random.beta(ACCURACY * concentration, (1 - ACCURACY) * concentration, (2, clusters))
        systems = []
        for correct in random.random((2, ROWS)) < chances.repeat(length, axis=1):
            counts = Counts(ROWS, {"correct": correct, "gold": design.corpus.tokens})
            systems.append(design.sum_documents(counts, metric.columns))
            found = estimate(design, metric, systems[-1], None, np.inf)
            scores_held.append(found.low <= ACCURACY <= found.high)
        pair = compare_paired(design, metric, systems, 0.0).pair(0, 1)
        differences_held.append(pair.low <= 0 <= pair.high)
    return float(np.mean(scores_held)), float(np.mean(differences_held))


def main() -> None:
    print("| Clusters | Variance over that of independent rows | Scores held | Differences held |")
    print("|--:|--:|--:|--:|")
    for clusters in (10, 20, 50):
        for design_effect in (2, 3, 6):
            scores, differences = measure(clusters, design_effect)
            print(
                f"| {clusters} | {design_effect} | {100 * scores:.1f} | {100 * differences:.1f} |", flush=True
            )


if __name__ == "__main__":
    main()
