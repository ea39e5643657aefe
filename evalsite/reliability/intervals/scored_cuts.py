"""Whether the scores that an outside scorer gave on cuts can carry an interval, and how sure a one."""

import math

import numpy as np

from evalsite.common.arrays import Floats
from evalsite.common.scales import Scale

GROWS_WITH_DATA = "The score moves the same way whatever is left out, as a count does, so it has no interval."
TOO_FEW_DIGITS = "The scorer's figures are the same or too rounded to show how much the score varies."
_FEWEST_TELLING_CUTS = 4
_MOST_DECIMALS = 8
# One large effect is weak evidence of heavy tails, and fewer degrees would double the interval.
_FEWEST_DF_FROM_EFFECTS = 4.0


def problem_with_cuts(scale: Scale, value: float, effects: Floats) -> str | None:
    """`effects` is how the score moves when each group is left out."""
    if len(effects) >= _FEWEST_TELLING_CUTS and ((effects > 0).all() or (effects < 0).all()):
        return GROWS_WITH_DATA
    if not effects.any():
        return TOO_FEW_DIGITS if scale.is_bounded and value not in scale.bounds else None
    scores = np.append(value + effects, value)
    for decimals in range(_MOST_DECIMALS):
        step = 10.0**-decimals
        if np.abs(scores - scores.round(decimals)).max() < step * 1e-6:
            # Effects of less than a step would be mostly the noise of rounding.
            return TOO_FEW_DIGITS if np.mean(effects**2) < step**2 else None
    return None


def df_of_effects(effects: Floats) -> float:
    """Satterthwaite's degrees of freedom for the sum of squared effects, from how much those squares vary.

    What a scorer counts is unknown, so only the effects show that a few groups hold most of it.
    """
    squares = effects**2
    scatter = float(squares.var() * len(squares))
    if not scatter:
        return math.inf
    return max(2 * float(squares.sum()) ** 2 / scatter, _FEWEST_DF_FROM_EFFECTS)
