"""The four verdicts, and the one rule that reads them from the interval of a difference."""

import math
from typing import Literal, cast

import msgspec
import numpy as np
from numpy.typing import NDArray

from evalsite.common.arrays import Floats
from evalsite.common.scales import UNDEFINED
from evalsite.scoring.metrics import Metric

Verdict = Literal["better", "worse", "equivalent", "cannot tell"]


class Difference(msgspec.Struct, frozen=True, kw_only=True):
    """The difference a minus b, with its 95% interval and the verdict on a. What is undefined is null."""

    difference: float | None
    low: float | None
    high: float | None
    verdict: Verdict


def verdicts(metric: Metric, low: Floats, high: Floats, tolerance: float) -> NDArray[np.str_]:
    """For intervals of a minus b. `better` says that a is, also where a lower score is the better one."""
    above = "better" if metric.higher_is_better else "worse"
    below = "worse" if metric.higher_is_better else "better"
    within = (low >= -tolerance) & (high <= tolerance)
    return np.select([low > 0, high < 0, within], [above, below, "equivalent"], "cannot tell")


def verdict(metric: Metric, low: float, high: float, tolerance: float) -> Verdict:
    return cast(Verdict, verdicts(metric, np.asarray(low), np.asarray(high), tolerance).item())


def headline(found: Verdict, a: str, b: str, *, opening: bool = True) -> str:
    return {
        "better": f"{a} is better than {b}",
        "worse": f"{a} is worse than {b}",
        "equivalent": f"{a} and {b} are equivalent",
        "cannot tell": f"{'The' if opening else 'the'} data cannot tell {a} from {b}",
    }[found]


def signed(metric: Metric, value: float | None) -> str:
    if value is None or math.isnan(value):
        return UNDEFINED
    text = metric.scale.display(abs(value))
    if not float(text):
        return text
    return ("+" if value > 0 else "-") + text


def signed_range(metric: Metric, low: float | None, high: float | None) -> str:
    if low is None or math.isnan(low):
        return "none"
    return f"{signed(metric, low)} to {signed(metric, high)}"


def signed_with_interval(metric: Metric, difference: float, low: float | None, high: float | None) -> str:
    if low is None or math.isnan(low):
        return signed(metric, difference)
    return f"{signed(metric, difference)} (95% interval {signed_range(metric, low, high)})"


def more_data(difference: float, low: float, high: float, tolerance: float) -> str:
    """What would settle a `cannot tell` whose interval shrinks with the square root of the data."""
    arm = (high - low) / 2
    size = abs(difference)
    # The interval must either leave zero or fit within the tolerance, whichever comes first.
    growth = max((arm / max(size, tolerance - size)) ** 2, 1.1)
    times = f"{float(f'{growth:.2g}'):,g}"
    return f"If the difference stays as it is, about {times} times as much data would settle it."
