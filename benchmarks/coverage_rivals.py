"""The intervals that the default is measured beside."""

import warnings
from collections.abc import Sequence

import numpy as np
from scipy import stats

from benchmarks.corpora import Dataset
from evalsite.reliability.fitting.classic import ClassicFit, GoldVariables, fit_classic
from evalsite.reliability.intervals.widths import scaled_interval
from evalsite.scoring.corpus import Corpus
from evalsite.scoring.counts import Counts
from evalsite.scoring.metrics import Metric

RIVALS = ("Binomial", "Bootstrap", "Classic")
RESAMPLES = 399
# The classic method predicts within its own unit sizes, so it is fitted on this many times the test set.
CLASSIC_CORPUS = 16
SETS_FOR_EACH_CLASSIC_FIT = 50


class Rivals:
    def __init__(self, data: Dataset, size: int, metrics: Sequence[Metric]) -> None:
        self.data, self.size, self.metrics = data, size, metrics
        self.classic: list[ClassicFit | None] = []

    def intervals(self, test_set: Dataset, number: int) -> dict[str, np.ndarray]:
        """For each rival, metrics by (low, high) by systems. NaN where it has no interval to give."""
        if number % SETS_FOR_EACH_CLASSIC_FIT == 0:
            large = self.data.draw(np.random.default_rng(number), CLASSIC_CORPUS * self.size)
            systems = list(large.counts.values())
            self.classic = [
                fit_classic(large.corpus, metric, systems, seed=number) for metric in self.metrics
            ]
        found = (
            np.array([_binomial(test_set, metric) for metric in self.metrics]),
            _sentence_bootstrap(test_set, self.metrics, number),
            np.array([_classic(test_set, *pair) for pair in zip(self.metrics, self.classic, strict=True)]),
        )
        return dict(zip(RIVALS, found, strict=True))


def classic_half_widths(
    fit: ClassicFit, corpus: Corpus, metric: Metric, systems: Sequence[Counts]
) -> np.ndarray:
    """Each system's half-width on a new test set, whose size should be in the model's `token_range`."""
    totals = [counts.total(metric.columns) for counts in systems]
    scores, targets = np.array([(metric.value(total), metric.targets(total)) for total in totals]).T
    weights = np.ones(corpus.sentences, np.intp)
    return fit.half_widths(fit.measure(GoldVariables(corpus), weights, scores, targets))


def _classic(test_set: Dataset, metric: Metric, fit: ClassicFit | None) -> np.ndarray:
    systems = list(test_set.counts.values())
    half_widths = classic_half_widths(fit, test_set.corpus, metric, systems) if fit else np.nan
    scores = test_set.scores(metric)
    return np.array([scores - half_widths, scores + half_widths])


def _binomial(test_set: Dataset, metric: Metric) -> np.ndarray:
    """Wilson's interval on independent targets; for a rate, its Poisson form."""
    scale = metric.scale
    bounds = []
    for counts in test_set.counts.values():
        total = counts.total(metric.columns)
        q, targets = scale.scaled(float(metric.value(total))), float(metric.targets(total))
        bounds.append(scaled_interval(scale, q, targets, np.inf) if targets else (np.nan, np.nan))
    return scale.unscaled(np.array(bounds).T)


def _sentence_bootstrap(test_set: Dataset, metrics: Sequence[Metric], seed: int) -> np.ndarray:
    sentences = np.arange(test_set.corpus.sentences)
    columns = {column for metric in metrics for column in metric.columns}
    systems = [counts.sum_by(sentences, len(sentences), columns) for counts in test_set.counts.values()]

    def scores(drawn: np.ndarray, axis: int) -> np.ndarray:
        times = np.array([np.bincount(row, minlength=len(sentences)) for row in np.atleast_2d(drawn)], float)
        sums = [rows.weighted(times.reshape(drawn.shape)) for rows in systems]
        return np.array([[metric.value(each) for each in sums] for metric in metrics])

    with warnings.catch_warnings(action="ignore", category=stats.DegenerateDataWarning):
        result = stats.bootstrap((sentences,), scores, n_resamples=RESAMPLES, method="percentile", rng=seed)
    return np.stack(result.confidence_interval, axis=1)
