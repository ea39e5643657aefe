"""How often publishing marks a row as fitted to the public part: `python -m benchmarks.hidden_share`.

Each real corpus is split as a hosted task splits it, in its own order, once for each seed.
"""

import argparse
from dataclasses import dataclass, replace

import numpy as np

from benchmarks.corpora import Dataset, corpus_names, load
from evalsite.common.arrays import Bools
from evalsite.reliability.comparison.overfitting import public_exceeds_hidden
from evalsite.reliability.fitting.model import fit_model
from evalsite.reliability.intervals.estimates import estimate
from evalsite.reliability.sampling.design import Design
from evalsite.reliability.sampling.hiding import choose_hidden
from evalsite.reliability.sampling.parts import corpus_part
from evalsite.scoring.counts import Counts
from evalsite.scoring.metrics import Metric

SHARE = 0.7


@dataclass(frozen=True)
class Marked:
    """Shares of rows. The overfitted system is the best one on the public part, and the worst on the rest."""

    honest: float
    overfitted: float
    # Between the best and the worst system, on the whole corpus.
    gain: float


def measure(dataset: Dataset, metric: Metric, splits: int) -> Marked:
    scores = dataset.scores(metric)
    systems = list(dataset.counts.values())
    order = np.argsort(scores if metric.higher_is_better else -scores)
    honest, overfitted = [], []
    for seed in range(splits):
        hidden = choose_hidden(dataset.corpus, SHARE, seed)
        on_public = _estimates(dataset, metric, systems, ~hidden, seed)
        on_hidden = _estimates(dataset, metric, systems, hidden, seed)
        direction = {"higher_is_better": metric.higher_is_better}
        honest += [
            public_exceeds_hidden(*pair, **direction) for pair in zip(on_public, on_hidden, strict=True)
        ]
        overfitted.append(public_exceeds_hidden(on_public[order[-1]], on_hidden[order[0]], **direction))
    return Marked(float(np.mean(honest)), float(np.mean(overfitted)), float(np.ptp(scores)))


def _estimates(dataset: Dataset, metric: Metric, systems: list[Counts], kept: Bools, seed: int) -> list[dict]:
    design = replace(Design.cut(corpus_part(dataset.corpus, kept), seed=seed), kept=kept)
    sums = [design.sum_documents(counts, metric.columns) for counts in systems]
    model = fit_model(design, metric, sums)
    return [estimate(design, metric, each, model).to_dict() for each in sums]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--splits", type=int, default=200)
    splits = parser.parse_args().splits
    print("| Corpus | Metric | Honest rows marked | Overfitted by | Marked |\n|---|---|--:|--:|--:|")
    for name in corpus_names():
        dataset = load(name)
        lower_is_better = [metric for metric in dataset.technology.metrics if not metric.higher_is_better]
        for metric in [dataset.technology.metric(), *lower_is_better[:1]]:
            found = measure(dataset, metric, splits)
            gain = metric.scale.display(found.gain)
            print(
                f"| {name} | {metric.key} | {found.honest:.1%} | {gain} | {found.overfitted:.0%} |",
                flush=True,
            )


if __name__ == "__main__":
    main()
