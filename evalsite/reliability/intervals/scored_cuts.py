"""Whether the scores that an outside scorer gave on cuts can carry an interval."""

import numpy as np

from evalsite.common.scales import Scale
from evalsite.scoring.arrays import Floats

GROWS_WITH_DATA = "The score moves the same way whatever is left out, as a count does, so it has no interval."
TOO_FEW_DIGITS = "The scorer's figures are the same or too rounded to show how much the score varies."
_FEWEST_TELLING_CUTS = 4
_MOST_DECIMALS = 8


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
