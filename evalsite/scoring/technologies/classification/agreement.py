"""Agreement beyond chance between a system and the gold: Matthews' correlation and Cohen's kappa."""

import re
from collections.abc import Sequence
from itertools import chain

import numpy as np

from evalsite.common.arrays import Floats
from evalsite.common.errors import InputError, quote
from evalsite.common.scales import Correlation
from evalsite.common.user_values import DECIMAL
from evalsite.scoring.counts import Tally
from evalsite.scoring.labels.label_metrics import CONFUSION_SEPARATOR, TALLIES
from evalsite.scoring.labels.matching import match_labels
from evalsite.scoring.metrics import Metric, first_column, ratio

# Beyond this a number is no step of a scale, and its square would drown the others.
LARGEST_STEP = 1e6
_STEP_COLUMNS = ("gold", "gold_step", "predicted_step", "squared_steps", "squared_distance")
_NO_CHANCE = "Kappa has no value where the gold and the system give all rows one label."


def _beyond_chance(correct: Floats, predicted: Floats, gold: Floats) -> Floats:
    """Observed less expected agreement, times the square of the number of rows."""
    return correct.sum(axis=-1) * gold.sum(axis=-1) - (predicted * gold).sum(axis=-1)


def _unlike_pairs(first: Floats, second: Floats) -> Floats:
    return first.sum(axis=-1) * second.sum(axis=-1) - (first * second).sum(axis=-1)


def _mcc(correct: Floats, predicted: Floats, gold: Floats) -> Floats:
    spreads = _unlike_pairs(predicted, predicted) * _unlike_pairs(gold, gold)
    return ratio(_beyond_chance(correct, predicted, gold), np.sqrt(np.maximum(spreads, 0)), np.nan)


def _kappa(correct: Floats, predicted: Floats, gold: Floats) -> Floats:
    return ratio(_beyond_chance(correct, predicted, gold), _unlike_pairs(predicted, gold), np.nan)


def _quadratic_kappa(
    rows: Floats, gold: Floats, predicted: Floats, squares: Floats, distance: Floats
) -> Floats:
    by_chance = squares - 2 * ratio(gold * predicted, rows)
    # What rounding leaves of nothing must not be divided by.
    by_chance = np.where(by_chance > 1e-12 * squares, by_chance, 0)
    return 1 - ratio(distance, by_chance, np.nan)


def _rows(_correct: Floats, _predicted: Floats, gold: Floats) -> Floats:
    return gold.sum(axis=-1)


MCC = Metric(
    "mcc",
    "MCC",
    TALLIES,
    _mcc,
    _rows,
    "rows",
    scale=Correlation(),
    undefined="A constant prediction has no correlation.",
)
KAPPA = Metric("kappa", "Kappa", TALLIES, _kappa, _rows, "rows", scale=Correlation(), undefined=_NO_CHANCE)
QUADRATIC_KAPPA = Metric(
    "quadratic_kappa",
    "Quadratic kappa",
    _STEP_COLUMNS,
    _quadratic_kappa,
    first_column,
    "rows",
    scale=Correlation(),
    undefined=_NO_CHANCE,
)


def steps_of(labels: Sequence[str], order: Sequence[str]) -> Floats:
    """Each label's place in `order` or, without an order, the number that it is. NaN where it has neither."""
    if order:
        codes, _ = match_labels(labels, order)
        return np.where(codes < len(order), codes, np.nan)
    spelled = [label.replace(",", ".") if re.fullmatch(DECIMAL, label) else "nan" for label in labels]
    numbers = np.array(spelled, np.float64)
    return np.where(np.abs(numbers) <= LARGEST_STEP, numbers, np.nan)


def require_steps(gold_labels: Sequence[str], order: Sequence[str]) -> None:
    has_no_step = np.isnan(steps_of(gold_labels, order))
    if has_no_step.any():
        label = gold_labels[int(has_no_step.argmax())]
        cause = f"The metric quadratic_kappa needs ordered labels, and {quote(label)} is not one."
        raise InputError(cause, "List all the labels from lowest to highest in the option order.")


def step_columns(confusion: Tally, order: Sequence[str]) -> dict[str, Floats]:
    """The further columns of quadratic kappa. A label off the scale counts as its farther end."""
    pairs = [pair.split(CONFUSION_SEPARATOR, 1) for pair in confusion.labels]
    labels = list(dict.fromkeys(chain.from_iterable(pairs)))
    step = dict(zip(labels, steps_of(labels, order), strict=True))
    gold = np.array([step[wanted] for wanted, _ in pairs])
    predicted = np.array([step[given] for _, given in pairs])
    lowest = gold.min()
    highest = gold.max()
    farthest = np.where(gold - lowest > highest - gold, lowest, highest)
    predicted = np.where(np.isnan(predicted), farthest, predicted)
    values = (gold, predicted, gold**2 + predicted**2, (gold - predicted) ** 2)
    return {name: column[confusion.label] for name, column in zip(_STEP_COLUMNS[1:], values, strict=True)}
