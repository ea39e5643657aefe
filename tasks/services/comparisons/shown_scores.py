"""Compares results from their scores as they are shown, and so tells nothing more of the gold."""

from collections.abc import Sequence

import numpy as np
from scipy.special import ndtri

from evalsite.reliability.comparison.paired import ALPHA, PairedComparison
from evalsite.reports.scores import Score
from evalsite.scoring.metrics import Metric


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
    # The shown bounds have their own degrees of freedom in them already.
    return PairedComparison(metric, tolerance, values, error, np.full(error.shape, np.inf))
