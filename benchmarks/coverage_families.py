"""How often intervals hold for ranking, probabilities and regression, as those technologies count them.

The method is that of `coverage_scales`. Run as `python -m benchmarks.coverage_families`.
"""

import argparse
from dataclasses import dataclass, replace

import numpy as np

from benchmarks.coverage_scales import coverage
from evalsite.local.inputs import read_inputs
from evalsite.scoring.counts import Amounts, Counts
from evalsite.scoring.items import Items
from tests.shared_data import shared

# Each has a task, its metrics, and the queries or rows of a test set.
CELLS = [
    ("ranking-robust03", ("ndcg", "map", "mrr", "precision", "recall", "success"), 50),
    ("probabilities-anger", ("auc",), 300),
    ("regression-semrel", ("spearman", "rmse"), 300),
    ("regression-emotions", ("rmse", "spearman"), 300),
]


@dataclass(frozen=True)
class CountedTask:
    """A task's systems under one metric, with each query or row as a document."""

    tokens: np.ndarray
    systems: list[dict[str, object]]

    @property
    def document(self):
        return np.arange(len(self.tokens))

    def counts(self, sentences):
        for columns in self.systems:
            yield Counts(len(sentences), {name: _drawn(each, sentences) for name, each in columns.items()})


def _drawn(column, sentences):
    if isinstance(column, Amounts | Items):
        return replace(column, values=column.values[sentences])
    return column[sentences]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--draws", type=int, default=300)
    parser.add_argument("--task", action="append", help="Only this task. Repeatable.")
    asked = parser.parse_args()
    print("| Corpus | Metric | Size | Scores held | Differences held |\n|---|---|--:|--:|--:|")
    for name, keys, size in CELLS:
        if asked.task and name not in asked.task:
            continue
        folder = shared(f"tasks/{name}")
        files = sorted((folder / "systems").iterdir())
        inputs = read_inputs(next(folder.glob("gold.*")), files, technology=name.partition("-")[0])
        for key in keys:
            metric = inputs.test_set.technology.metric(key)
            systems = [
                {name: each.columns[name] for name in metric.columns} for each in inputs.counts.values()
            ]
            task = CountedTask(inputs.test_set.gold.corpus.tokens, systems)
            scores, differences = coverage(task, metric, size, asked.draws)
            print(f"| {name} | {key} | {size} | {scores:.1%} | {differences:.1%} |", flush=True)


if __name__ == "__main__":
    main()
