"""Tests the planner by drawing test sets of the size that it names: `python -m benchmarks.planning`.

Pilots and test sets are whole documents, drawn with replacement from each real corpus.
"""

import argparse
from dataclasses import dataclass
from functools import cache

import numpy as np
from scipy.special import stdtrit

from benchmarks.corpora import Dataset, corpus_names, load
from evalsite.reliability.fitting.model import fit_unverified
from evalsite.reliability.intervals.estimates import estimate
from evalsite.reliability.planning.from_pilot import Plan, plan_from_pilot
from evalsite.reliability.portable.prediction import Query
from evalsite.reliability.portable.saved import SavedModel
from evalsite.reliability.sampling.design import Design
from evalsite.scoring.counts import Sums
from evalsite.scoring.metrics import Metric

PILOT_TOKENS = 20_000
TEST_SETS = 400


@dataclass(frozen=True)
class Trial:
    """One pilot. Each array has a value for each system."""

    # The true 95% spread of scores at the size named, over the tolerance.
    real_width: np.ndarray
    # Whether the right size lay in the plan's likely range.
    range_held: np.ndarray
    tokens_needed: np.ndarray
    # The share of test sets of the pilot's size on which the exported model's interval held.
    saved_held: float
    # The half-width that `evalsite score` prints for one test set of the size named, over the tolerance.
    printed_width: float
    power: float


class Population:
    """A real corpus as the unlimited data that test sets come from."""

    def __init__(self, dataset: Dataset, metric: Metric, *, marks: bool) -> None:
        self.dataset, self.metric, self.marks = dataset, metric, marks
        self.truth = dataset.scores(metric)
        self.right_sizes = cache(self._right_sizes)
        sizes = dataset.document_tokens
        rows = [c.sum_by(dataset.document, len(sizes), metric.columns) for c in dataset.counts.values()]
        # Documents with the same counts are drawn as one kind, which makes single labelled rows quick.
        table = np.column_stack([sizes, *(column for sums in rows for column in sums.columns.values())])
        _, kinds, copies = np.unique(table, axis=0, return_index=True, return_counts=True)
        self.rows = [sums.take(kinds) for sums in rows]
        self.sizes, self.shares = sizes[kinds], copies / len(sizes)

    def draw_weights(self, random: np.random.Generator, tokens: float, sets: int) -> np.ndarray:
        drawn = max(round(tokens / (self.sizes @ self.shares)), 1)
        return random.multinomial(drawn, self.shares, sets).astype(float)

    def spread(self, random: np.random.Generator, system: int, tokens: int) -> float:
        """95% of the test sets of this size score within this distance of the truth."""
        scores = self.metric.value(self.rows[system].weighted(self.draw_weights(random, tokens, TEST_SETS)))
        return float(np.quantile(np.abs(scores - self.truth[system]), 0.95))

    def _right_sizes(self, tolerance: float) -> np.ndarray:
        """For each system, the size at which the true spread is the tolerance."""
        random, sizes = np.random.default_rng(1), np.full(len(self.rows), 4.0 * PILOT_TOKENS)
        for repeats in (1, 10):
            spreads = [
                [self.spread(random, at, size) for at, size in enumerate(sizes)] for _ in range(repeats)
            ]
            sizes = sizes * (np.mean(spreads, axis=0) / tolerance) ** 2
        return sizes

    def sample(self, random: np.random.Generator, tokens: int) -> tuple[Design, dict[str, Sums]]:
        drawn = self.dataset.draw(random, tokens, marks=self.marks)
        design = Design.cut(drawn.corpus)
        return design, {
            name: design.sum_documents(c, self.metric.columns) for name, c in drawn.counts.items()
        }

    def trial(self, random: np.random.Generator, tolerance: float, number: int) -> Trial:
        design, sums = self.sample(random, PILOT_TOKENS)
        model = fit_unverified(design, self.metric, list(sums.values()))
        plan = plan_from_pilot(design, self.metric, sums, model, tolerance)
        needed = [system.tokens_needed for system in plan.systems]
        real = np.array([self.spread(random, at, tokens) for at, tokens in enumerate(needed)]) / tolerance
        right = self.right_sizes(tolerance)
        low, high = np.array([(s.tokens_needed_low, s.tokens_needed_high) for s in plan.systems]).T
        saved = SavedModel.of(
            design, self.metric, list(sums.values()), model, self.dataset.technology.key, ""
        )
        held = self._saved_held(random, saved) if saved else np.nan
        printed = self._printed_width(random, plan, number % len(needed)) / tolerance
        power = self._power(random, plan, number % len(needed))
        return Trial(real, (low <= right) & (right <= high), np.array(needed), held, printed, power)

    def _saved_held(self, random: np.random.Generator, saved: SavedModel) -> float:
        weights, held = self.draw_weights(random, PILOT_TOKENS, 20), []
        tokens = np.maximum(weights @ self.sizes, saved.fewest_tokens)
        for rows, truth in zip(self.rows, self.truth, strict=True):
            for score, size in zip(self.metric.value(rows.weighted(weights)), tokens, strict=True):
                found = saved.predict(Query(float(score), float(size)))
                held.append(found.low <= truth <= found.high)
        return float(np.mean(held))

    def _printed_width(self, random: np.random.Generator, plan: Plan, system: int) -> float:
        design, sums = self.sample(random, plan.systems[system].tokens_needed)
        systems = list(sums.values())
        return estimate(
            design, self.metric, systems[system], fit_unverified(design, self.metric, systems)
        ).half_width

    def _power(self, random: np.random.Generator, plan: Plan, system: int) -> float:
        """How often a true gap as large as the plan's smallest difference is found, near the size named."""
        planned = plan.systems[system]
        if planned.rival is None:
            return np.nan
        point = min(planned.curve, key=lambda point: abs(np.log(point.tokens / planned.tokens_needed)))
        rival = list(self.dataset.counts).index(planned.rival)
        weights = self.draw_weights(random, point.tokens, TEST_SETS)
        a, b = (self.metric.value(self.rows[at].weighted(weights)) - self.truth[at] for at in (system, rival))
        df = max(weights[0].sum() - 1, 2)
        return float(np.mean(point.smallest_difference + a - b > stdtrit(df, 0.975) * np.std(a - b)))


def tolerance_for(population: Population, random: np.random.Generator) -> float:
    """Half of what a pilot gives the median system, so that plans ask for more data than they saw."""
    spreads = [population.spread(random, at, PILOT_TOKENS) for at in range(len(population.rows))]
    return float(f"{np.median(spreads) / 2:.1g}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", nargs="*", default=corpus_names())
    parser.add_argument("--pilots", type=int, default=100)
    parser.add_argument("--all-metrics", action="store_true")
    options = parser.parse_args()
    print(
        "| Corpus, metric | Tolerance | Tokens named | Real half-width | 10th to 90th percentile | Printed "
        "| Likely range held | Power | Saved model held |"
    )
    print("|---|--:|--:|--:|--:|--:|--:|--:|--:|")
    for name in options.corpora:
        dataset = load(name)
        metrics = dataset.technology.metrics
        rates = [metric for metric in metrics if not metric.scale.is_bounded]
        for metric in metrics if options.all_metrics else [metrics[0], *rates[:1]]:
            marks = dataset.corpus.marks.document is not None
            population, random = Population(dataset, metric, marks=marks), np.random.default_rng(0)
            tolerance = tolerance_for(population, random)
            trials = [population.trial(random, tolerance, number) for number in range(options.pilots)]
            low, median, high = np.quantile([trial.real_width for trial in trials], [0.1, 0.5, 0.9])
            cells = [
                f"`{name}` {metric.key}{'' if marks else ', unmarked'}",
                metric.display(tolerance),
                f"{np.median([trial.tokens_needed for trial in trials]):,.0f}",
                f"{median:.2f}",
                f"{low:.2f} to {high:.2f}",
                f"{np.median([trial.printed_width for trial in trials]):.2f}",
                f"{np.mean([trial.range_held for trial in trials]):.0%}",
                f"{np.nanmedian([trial.power for trial in trials]):.0%}",
                f"{np.nanmean([trial.saved_held for trial in trials]):.1%}",
            ]
            print(f"| {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
