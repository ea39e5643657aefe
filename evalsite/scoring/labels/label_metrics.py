"""Precision, recall and F1 over labelled things: entities, tagged tokens or classified rows."""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np

from evalsite.common.arrays import Bools, Floats, Ints
from evalsite.scoring.counts import Column, Tally
from evalsite.scoring.metrics import Breakdown, Metric, f_measure, f_score, ratio, share

COLUMNS = ("correct", "predicted", "gold")
TALLIES = tuple(f"{column}_by_label" for column in COLUMNS)
# The same for the task's own labels alone, each of which has its place even if it never occurs.
TASK_TALLIES = tuple(f"{column}_by_task_label" for column in COLUMNS)
CONFUSION = "confusion"
# Joins the gold and the predicted label in the confusion tally. No reader lets a label hold a tab.
CONFUSION_SEPARATOR = "\t"


def label_columns(
    sentences: int, gold: Tally, predicted: Tally, found: Bools, task_labels: Ints | None = None
) -> dict[str, Column]:
    """The columns that these metrics read. The tallies share their labels; `found` marks gold entries."""
    counters = label_counters(sentences, gold, predicted, found, task_labels)
    return {name: count() for name, count in counters.items()}


def label_counters(
    sentences: int, gold: Tally, predicted: Tally, found: Bools, task_labels: Ints | None = None
) -> dict[str, Callable[[], Column]]:
    """For each of those columns, a function that counts it."""
    # Positions pick scattered entries several times as quickly as a mask does.
    right = np.flatnonzero(found)
    correct = Tally(gold.sentence.take(right), gold.label.take(right), gold.labels)
    tallies = (correct, predicted, gold)
    counters: dict[str, Callable[[], Column]] = {}
    for index, tally in enumerate(tallies):
        counters[COLUMNS[index]] = partial(np.bincount, tally.sentence, minlength=sentences)
        counters[TALLIES[index]] = partial(tallies.__getitem__, index)
        if task_labels is not None:
            counters[TASK_TALLIES[index]] = partial(restricted, tally, task_labels)
    return counters


def restricted(tally: Tally, kept: Ints) -> Tally:
    place = np.full(len(tally.labels), -1, np.int32)
    place[kept] = np.arange(len(kept))
    label = place[tally.label]
    is_kept = label >= 0
    return Tally(tally.sentence[is_kept], label[is_kept], tuple(tally.labels[code] for code in kept))


def confusion(sentence: Ints, gold: Ints, predicted: Ints, labels: Sequence[str]) -> Tally:
    """A tally of (gold, predicted) pairs of labels, among which the right answers."""
    size = len(labels)
    codes = gold.astype(np.int64) * size + predicted
    if size**2 > len(codes):
        pairs, pair = np.unique(codes, return_inverse=True)
    else:
        seen = np.bincount(codes, minlength=size**2) > 0
        pairs = np.flatnonzero(seen)
        pair = (np.cumsum(seen) - 1)[codes]
    names = (labels[code // size] + CONFUSION_SEPARATOR + labels[code % size] for code in pairs.tolist())
    return Tally(sentence, pair, tuple(names))


def precision(noun: str) -> Metric:
    return share("precision", "Precision", "correct", "predicted", f"predicted {noun}")


def recall(noun: str) -> Metric:
    return share("recall", "Recall", "correct", "gold", noun)


def accuracy(noun: str) -> Metric:
    return share("accuracy", "Accuracy", "correct", "gold", noun)


def f1(noun: str) -> Metric:
    return f_score("f1", "F1", COLUMNS, noun)


def macro_f1(noun: str, *, of_task: bool = False) -> Metric:
    return _macro("macro_f1", "Macro F1", noun, _f1, of_task)


def macro_recall(noun: str, *, of_task: bool = False) -> Metric:
    return _macro("macro_recall", "Macro recall", noun, _recall, of_task)


def macro_precision(noun: str, *, of_task: bool = False) -> Metric:
    return _macro("macro_precision", "Macro precision", noun, _precision, of_task)


def harmonic_macro_f1(noun: str, *, of_task: bool = False) -> Metric:
    """The harmonic mean of macro precision and macro recall, which some tasks call macro F1."""
    precision = macro_precision(noun, of_task=of_task)
    recall = macro_recall(noun, of_task=of_task)

    def formula(*tallies: Floats) -> Floats:
        return f_measure(precision.formula(*tallies), recall.formula(*tallies))

    return Metric("harmonic_macro_f1", "Harmonic macro F1", recall.columns, formula, _all_targets, noun)


def micro_f1(noun: str) -> Metric:
    return over_all_labels(f_score("micro_f1", "Micro F1", TALLIES, noun))


def over_all_labels(metric: Metric) -> Metric:
    """A metric whose columns are tallies, of their sums over the labels."""

    def of_sums(function: Callable[..., Floats]) -> Callable[..., Floats]:
        return lambda *tallies: function(*(tally.sum(axis=-1) for tally in tallies))

    return metric.wrapped(of_sums)


def _macro(key: str, title: str, noun: str, score: Callable[..., Floats], of_task: bool) -> Metric:
    """The mean over the task's labels or else, as in scikit-learn, over those that either side uses."""

    def formula(correct: Floats, predicted: Floats, gold: Floats) -> Floats:
        averaged = (predicted + gold > 0) | of_task
        return _mean(score(correct, predicted, gold), averaged)

    return Metric(key, title, TASK_TALLIES if of_task else TALLIES, formula, _all_targets, noun, macro=True)


def weighted_f1(noun: str) -> Metric:
    def formula(correct: Floats, predicted: Floats, gold: Floats) -> Floats:
        return _mean(_f1(correct, predicted, gold), gold)

    return Metric("weighted_f1", "Weighted F1", TALLIES, formula, _all_targets, noun)


def by_label(key: str, title: str, noun: str) -> Breakdown:
    tallies = dict(zip(COLUMNS, TALLIES, strict=True))
    return Breakdown(key, title, tallies, (f1(noun), precision(noun), recall(noun)))


def _f1(correct: Floats, predicted: Floats, gold: Floats) -> Floats:
    return ratio(2 * correct, predicted + gold)


def _mean(scores: Floats, weights: Floats | Bools) -> Floats:
    return ratio((scores * weights).sum(axis=-1), weights.sum(axis=-1))


def _precision(correct: Floats, predicted: Floats, _gold: Floats) -> Floats:
    return ratio(correct, predicted)


def _recall(correct: Floats, _predicted: Floats, gold: Floats) -> Floats:
    return ratio(correct, gold)


def _all_targets(_correct: Floats, predicted: Floats, gold: Floats) -> Floats:
    return (predicted + gold).sum(axis=-1) / 2
