"""The two kinds of metric, shares and rates, behind one set of formulas. q is a score on this scale."""

import math
from typing import Literal, TypeVar

import msgspec
import numpy as np

from evalsite.reliability.intervals.jackknife import t_quantile
from evalsite.scoring.arrays import Floats
from evalsite.scoring.metrics import Metric

Number = TypeVar("Number", float, Floats)
LARGEST_GROWTH = 1e12
_NEAR_ZERO = 1e-12


class Scale(msgspec.Struct, frozen=True):
    """A share is scaled to 0..1. A rate stays as it is."""

    kind: Literal["share", "rate"] = "share"
    lowest: float = 0.0
    span: float = 1.0

    @classmethod
    def of(cls, metric: Metric) -> "Scale":
        low, high = metric.bounds
        return cls("rate") if metric.kind == "rate" else cls("share", float(low), float(high - low))

    def scaled(self, value: Number) -> Number:
        return (value - self.lowest) / self.span

    def unscaled(self, q: Number) -> Number:
        return self.lowest + q * self.span

    def unit_variance(self, q: Number) -> Number:
        """The variance of a score on one independent target: binomial or Poisson."""
        return q if self.kind == "rate" else q * (1 - q)

    def quality(self, q: Number) -> Number:
        rest = 1.0 if self.kind == "rate" else np.maximum(1 - q, _NEAR_ZERO)
        return np.log(np.maximum(q, _NEAR_ZERO) / rest)

    def interval(self, q: float, effective_targets: float, df: float) -> tuple[float, float]:
        """Wilson's interval, or its Poisson form. Effective targets: unit variance / variance."""
        a = t_quantile(df) ** 2 / effective_targets
        arm = math.sqrt(a * self.unit_variance(q) + a * a / 4)
        if self.kind == "rate":
            return max(q + a / 2 - arm, 0.0), q + a / 2 + arm
        return max((q + a / 2 - arm) / (1 + a), 0.0), min((q + a / 2 + arm) / (1 + a), 1.0)

    def effective_targets(self, q: float, half_width: float, df: float) -> float:
        """The effective targets at which `half_width` would give this one."""
        h, spread = half_width / self.span, self.unit_variance(q)
        square, linear = (0.25, spread) if self.kind == "rate" else (0.25 - h * h, spread - 2 * h * h)
        inverse = (linear + math.sqrt(max(linear**2 + 4 * square * h * h, 0))) / (2 * h * h)
        return t_quantile(df) ** 2 * max(inverse, _NEAR_ZERO)

    def half_width(self, q: float, effective_targets: float, df: float) -> float:
        """In the metric's own units."""
        low, high = self.interval(q, effective_targets, df)
        return (high - low) / 2 * self.span

    def growth_needed(
        self, q: float, effective_targets: float, df: float, tolerance: float, *, fixed_df: bool = False
    ) -> float:
        """How many times the data would bring the half-width to the tolerance; under 1 if less would do."""
        low, high = 1 / LARGEST_GROWTH, LARGEST_GROWTH
        while high > low * 1.001:
            growth = math.sqrt(low * high)
            grown = df if fixed_df else grown_df(df, growth)
            if self.half_width(q, effective_targets * growth, grown) > tolerance:
                low = growth
            else:
                high = growth
        return high


def grown_df(df: float, growth: float) -> float:
    """The degrees of freedom of `growth` times as many documents."""
    return max((df + 1) * growth - 1, min(df, 2.0))
