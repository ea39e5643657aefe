"""The axis of a chart: round ticks that span some values, and where a value lies between them."""

import math
from collections.abc import Iterable
from dataclasses import dataclass

MOST_STEPS = 6


@dataclass(frozen=True)
class Axis:
    ticks: tuple[float, ...]

    @classmethod
    def spanning(cls, values: Iterable[float], least_span: float = 0.001) -> "Axis":
        """At most `MOST_STEPS` equal steps, each 1, 2 or 5 times a power of ten."""
        values = list(values)
        low, high = min(values, default=0.0), max(values, default=1.0)
        if high - low < least_span:
            # Away from the nearer end of a share's range, so that 0% and 100% stay the ends of the axis.
            low, high = (high - least_span, high) if low > 0.5 else (low, low + least_span)
        power = 10.0 ** math.floor(math.log10((high - low) / MOST_STEPS))
        for step in (power, 2 * power, 5 * power, 10 * power, 20 * power):
            first, last = math.floor(round(low / step, 9)), math.ceil(round(high / step, 9))
            if last - first <= MOST_STEPS:
                break
        return cls(tuple(round(index * step, 12) for index in range(first, last + 1)))

    def share(self, value: float) -> float:
        """0 at the first tick and 1 at the last."""
        return (value - self.ticks[0]) / (self.ticks[-1] - self.ticks[0])

    def percent(self, value: float) -> str:
        """A coordinate for an SVG that stretches with its page."""
        return f"{100 * self.share(value):.1f}%"
