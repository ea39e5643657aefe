"""Pearson's r and RMSE as functions of sums, without the loss of digits that raw sums of squares bring."""

import numpy as np

from evalsite.common.arrays import Floats
from evalsite.common.scales import Correlation, Loss
from evalsite.scoring.metrics import Metric, first_column, ratio

NO_CORRELATION = "A constant has no correlation."
# A variance below this share of the mean square is only rounding.
_ROUNDING = 1e-12


def moment_columns(gold: Floats, predicted: Floats) -> dict[str, Floats]:
    """The columns that `PEARSON` and `RMSE` read, from a gold and a predicted number for each sentence.

    With a row of numbers for each sentence, each column has such rows too.
    """
    centred_gold = gold - _middle(gold)
    centred_predicted = predicted - _middle(predicted)
    return {
        "items": np.broadcast_to(1.0, gold.shape),
        "gold_sum": centred_gold,
        "gold_squares": centred_gold**2,
        "predicted_sum": centred_predicted,
        "predicted_squares": centred_predicted**2,
        "products": centred_gold * centred_predicted,
        "squared_errors": (predicted - gold) ** 2,
    }


def _middle(values: Floats) -> Floats:
    """Each column's middle value. Unlike a mean, it leaves exactly zero of a constant."""
    place = len(values) // 2
    middle: Floats = np.partition(values, place, axis=0)[place]
    return middle


def deviation(items: Floats, total: Floats, squares: Floats) -> Floats:
    """The standard deviation, from the sum and the sum of squares of centred values."""
    mean_square = ratio(squares, items)
    variance = mean_square - ratio(total, items) ** 2
    return np.sqrt(np.where(variance > _ROUNDING * np.abs(mean_square), variance, 0.0))


def _pearson(
    items: Floats, x: Floats, x_squares: Floats, y: Floats, y_squares: Floats, products: Floats
) -> Floats:
    covariance = ratio(products, items) - ratio(x, items) * ratio(y, items)
    deviations = deviation(items, x, x_squares) * deviation(items, y, y_squares)
    return np.clip(ratio(covariance, deviations, empty=np.nan), -1, 1)


def _rmse(items: Floats, squared_errors: Floats, *_: Floats) -> Floats:
    # Taking one sum from another may leave a trace below zero.
    return np.sqrt(np.maximum(ratio(squared_errors, items), 0))


PEARSON = Metric(
    "pearson",
    "Pearson's r",
    ("items", "gold_sum", "gold_squares", "predicted_sum", "predicted_squares", "products"),
    _pearson,
    first_column,
    "items",
    scale=Correlation(),
    undefined=NO_CORRELATION,
)
RMSE = Metric(
    "rmse",
    "RMSE",
    ("items", "squared_errors", "gold_sum", "gold_squares"),
    _rmse,
    first_column,
    "items",
    scale=Loss(),
    spread=lambda items, _, total, squares: deviation(items, total, squares),
)
