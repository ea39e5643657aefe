"""Intervals on a scale's logit or log, where corpora differ by about a constant."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from evalsite.common.scales import Scale
from evalsite.reliability.intervals.jackknife import FEWEST_DF, t_quantile
from evalsite.reports.scores import Bounded

Z = 1.96


@dataclass(frozen=True)
class Logit:
    centre: float
    down: float
    up: float

    @classmethod
    def of(cls, scale: Scale, score: Bounded) -> "Logit":
        q, low, high = map(scale.scaled, (score.value, score.low, score.high))
        # A score of none or all has no logit. An eighth of Wilson's arm is about half an event.
        bottom, top = map(scale.scaled, scale.bounds)
        if q <= bottom:
            q = max(q, high / 8)
        elif q >= top:
            q = min(q, 1 - (1 - low) / 8)
        centre, lowest, highest = (float(scale.quality(value)) for value in (q, low, high))
        return cls(centre, max(centre - lowest, 0), max(highest - centre, 0))

    @property
    def variance(self) -> float:
        return ((self.down + self.up) / 2 / Z) ** 2


def moved(scale: Scale, score: Bounded, spread: float, shift: float = 0.0) -> Bounded:
    """The score shifted, with 1.96 times the spread added to each arm in quadrature."""
    logit = Logit.of(scale, score)
    centre = logit.centre + shift
    value = _score(scale, centre) if shift else score.value
    low = _score(scale, centre - math.hypot(logit.down, Z * spread))
    high = _score(scale, centre + math.hypot(logit.up, Z * spread))
    return Bounded.on_scale(scale, value, low, high)


def excess_spread(estimates: Sequence[tuple[float, float]]) -> float:
    """The standard deviation of some (value, sampling variance) beyond what their sampling explains."""
    if len(estimates) < 2:
        return 0.0
    values, variances = zip(*estimates, strict=True)
    return math.sqrt(max(np.var(values, ddof=1) - np.mean(variances), 0))


def newcombe(a: Bounded, b: Bounded) -> Bounded:
    """The interval of a minus b, from two independent intervals."""
    difference = a.value - b.value
    x, y = _pooled_quantiles(a, b)
    down = math.hypot(x * (a.value - a.low), y * (b.high - b.value))
    up = math.hypot(x * (a.high - a.value), y * (b.value - b.low))
    return Bounded(difference, difference - down, difference + up)


def _pooled_quantiles(a: Bounded, b: Bounded) -> tuple[float, float]:
    """Two variances together are better known than either (Welch), which scales each side's arms."""
    # The fewest degrees of freedom stand for rare events, not for a count of documents.
    if not a.df or not b.df or min(a.df, b.df) <= FEWEST_DF:
        return 1.0, 1.0
    own_a = t_quantile(a.df)
    own_b = t_quantile(b.df)
    weight_a = (a.high - a.low) / own_a
    weight_b = (b.high - b.low) / own_b
    share = (weight_a / math.hypot(weight_a, weight_b)) ** 2
    pooled = t_quantile(1 / (share**2 / a.df + (1 - share) ** 2 / b.df))
    return pooled / own_a, pooled / own_b


def _score(scale: Scale, logit: float) -> float:
    return float(scale.unscaled(scale.from_quality(logit)))
