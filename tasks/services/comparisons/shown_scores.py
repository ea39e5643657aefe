"""Compares results from their scores as they are shown, and so tells nothing more of the gold."""

from collections.abc import Sequence

import numpy as np
from scipy.special import ndtr, ndtri

from evalsite.reliability.comparison.paired import ALPHA, PairedComparison, holm
from evalsite.reports.scores import Score
from evalsite.scoring.metrics import Metric

# The shown bounds have their own degrees of freedom in them already.
_NORMAL_DF = 1e9


def compare_shown(
    metric: Metric, scores: Sequence[Score], tolerance: float, narrowing: float = 1.0
) -> PairedComparison:
    """Each pair as if its scores were independent, by the two arms that face each other (MOVER).

    Scores on one gold mostly rise and fall together, so that is cautious. `narrowing` scales every interval.
    """
    values = np.array([score["value"] for score in scores], float)
    below = values - np.array([score["low"] for score in scores], float)
    above = np.array([score["high"] for score in scores], float) - values
    difference = values[:, None] - values
    if_ahead = np.hypot(below[:, None], above)
    arm = np.select(
        [difference > 0, difference < 0], [if_ahead, if_ahead.T], np.maximum(if_ahead, if_ahead.T)
    )
    error = narrowing * arm / ndtri(1 - ALPHA / 2)

    pairs = np.nonzero(np.triu(np.isfinite(error), 1))
    size = np.abs(difference[pairs])
    z = np.divide(size, error[pairs], out=np.where(size > 0, np.inf, 0.0), where=error[pairs] > 0)
    corrected, levels = holm(2 * ndtr(-z))
    p_values = np.ones_like(error)
    corrected_arm = error * 0
    for side in (pairs, pairs[::-1]):
        p_values[side] = corrected
        corrected_arm[side] = -ndtri(levels / 2) * error[pairs]
    df = np.full(error.shape, _NORMAL_DF)
    return PairedComparison(metric, tolerance, values, error, df, p_values, corrected_arm)
