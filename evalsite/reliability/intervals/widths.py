"""How the width of an interval follows from the amount of data, and back. q is a scaled score.

Effective targets are as many independent targets as would give a score its variance.
"""

import math

from evalsite.common.scales import Scale
from evalsite.reliability.intervals.jackknife import FEWEST_DF, t_quantile
from evalsite.reports.scores import Bounded

LARGEST_GROWTH = 1e12
_NEAR_ZERO = 1e-12


def scaled_interval(
    scale: Scale, q: float, effective_targets: float, df: float, stretch: tuple[float, float] = (1, 1)
) -> tuple[float, float]:
    """`stretch` multiplies the standard error below the score and above it."""
    below, above = stretch
    doubt = t_quantile(df) ** 2
    low, high = scale.interval(q, doubt / (effective_targets / below**2))
    if above != below:
        _, high = scale.interval(q, doubt / (effective_targets / above**2))
    return low, high


def score_interval(
    scale: Scale, value: float, effective_targets: float, df: float, stretch: tuple[float, float] = (1, 1)
) -> Bounded:
    """The interval of a score, in the metric's own units."""
    low, high = scaled_interval(scale, scale.clamped(scale.scaled(value)), effective_targets, df, stretch)
    return Bounded.on_scale(scale, value, scale.unscaled(low), scale.unscaled(high))


def half_width(scale: Scale, q: float, effective_targets: float, df: float) -> float:
    """In the metric's own units."""
    low, high = scaled_interval(scale, q, effective_targets, df)
    return (high - low) / 2 * scale.span


def effective_targets_for(scale: Scale, q: float, wanted: float, df: float) -> float:
    """The effective targets at which `half_width` is the wanted one."""
    precision = scale.precision_for(q, wanted / scale.span)
    if scale.has_own_variance:
        precision = max(precision, _NEAR_ZERO)
    return t_quantile(df) ** 2 * precision


def growth_needed(
    scale: Scale, q: float, effective_targets: float, df: float, tolerance: float, *, fixed_df: bool = False
) -> float:
    """How many times the data would bring the half-width to the tolerance; under 1 if less would do."""
    too_little = 1 / LARGEST_GROWTH
    enough = LARGEST_GROWTH
    while enough > too_little * 1.001:
        growth = math.sqrt(too_little * enough)
        df_then = df if fixed_df else grown_df(df, growth)
        if half_width(scale, q, effective_targets * growth, df_then) > tolerance:
            too_little = growth
        else:
            enough = growth
    return enough


def grown_df(df: float, growth: float) -> float:
    """The degrees of freedom of `growth` times as many documents."""
    return max((df + 1) * growth - 1, min(df, FEWEST_DF))
