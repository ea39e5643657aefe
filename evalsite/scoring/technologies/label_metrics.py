"""Precision, recall and F1 over labelled things: entities, tagged tokens or classified rows."""

from collections.abc import Callable, Sequence

import numpy as np

from evalsite.scoring.arrays import Bools, Floats, Ints
from evalsite.scoring.counts import Tally
from evalsite.scoring.metrics import Breakdown, Metric, ratio, share

COLUMNS = ("correct", "predicted", "gold")
TALLIES = tuple(f"{column}_by_label" for column in COLUMNS)
CONFUSION = "confusion"
# Joins the gold and the predicted label in the confusion tally. No reader lets a label hold a tab.
CONFUSION_SEPARATOR = "\t"


def label_columns(sentences: int, gold: Tally, predicted: Tally, found: Bools) -> dict[str, Ints | Tally]:
    """The columns that these metrics read. The tallies share their labels; `found` marks gold entries."""
    tallies = (Tally(gold.sentence[found], gold.label[found], gold.labels), predicted, gold)
    totals = (np.bincount(tally.sentence, minlength=sentences) for tally in tallies)
    return {**dict(zip(COLUMNS, totals, strict=True)), **dict(zip(TALLIES, tallies, strict=True))}


def confusion(sentence: Ints, gold: Ints, predicted: Ints, labels: Sequence[str]) -> Tally:
    """A tally of (gold, predicted) pairs of labels, among which the right answers."""
    size = len(labels)
    codes = gold.astype(np.int64) * size + predicted
    if size**2 > len(codes):
        pairs, pair = np.unique(codes, return_inverse=True)
    else:
        seen = np.bincount(codes, minlength=size**2) > 0
        pairs, pair = np.flatnonzero(seen), (np.cumsum(seen) - 1)[codes]
    names = (labels[code // size] + CONFUSION_SEPARATOR + labels[code % size] for code in pairs.tolist())
    return Tally(sentence, pair, tuple(names))


def precision(noun: str) -> Metric:
    return share("precision", "Precision", "correct", "predicted", f"predicted {noun}")


def recall(noun: str) -> Metric:
    return share("recall", "Recall", "correct", "gold", noun)


def accuracy(noun: str) -> Metric:
    return share("accuracy", "Accuracy", "correct", "gold", noun)


def f1(noun: str) -> Metric:
    return Metric("f1", "F1", COLUMNS, _f1, lambda _, predicted, gold: (predicted + gold) / 2, noun)


def macro_f1(noun: str) -> Metric:
    """The mean over the labels that the gold or the system uses, as in scikit-learn and seqeval."""
    return _averaged("macro_f1", "Macro F1", noun, lambda c, p, g: _mean(_f1(c, p, g), p + g > 0), macro=True)


def macro_recall(noun: str) -> Metric:
    return _averaged(
        "macro_recall", "Macro recall", noun, lambda c, p, g: _mean(ratio(c, g), p + g > 0), macro=True
    )


def weighted_f1(noun: str) -> Metric:
    return _averaged("weighted_f1", "Weighted F1", noun, lambda c, p, g: _mean(_f1(c, p, g), g))


def by_label(key: str, title: str, noun: str) -> Breakdown:
    tallies = dict(zip(COLUMNS, TALLIES, strict=True))
    return Breakdown(key, title, tallies, (f1(noun), precision(noun), recall(noun)))


def _f1(correct: Floats, predicted: Floats, gold: Floats) -> Floats:
    return ratio(2 * correct, predicted + gold)


def _mean(scores: Floats, weights: Floats | Bools) -> Floats:
    return ratio((scores * weights).sum(axis=-1), weights.sum(axis=-1))


def _averaged(
    key: str, title: str, noun: str, formula: Callable[..., Floats], *, macro: bool = False
) -> Metric:
    return Metric(key, title, TALLIES, formula, lambda _, p, g: (p + g).sum(axis=-1) / 2, noun, macro=macro)
