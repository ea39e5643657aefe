"""The axis of a chart: round ticks that span some values, and where a value lies between them."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

MOST_STEPS = 6


@dataclass(frozen=True)
class Axis:
    ticks: tuple[float, ...]
    # Where it reaches beyond its first and last tick.
    ends: tuple[float, float] | None = None

    @classmethod
    def spanning(
        cls, values: Iterable[float], least_span: float = 0.001, most_steps: int = MOST_STEPS
    ) -> "Axis":
        """At most `most_steps` equal steps, each 1, 2 or 5 times a power of ten."""
        values = list(values)
        low = min(values, default=0.0)
        high = max(values, default=1.0)
        if high - low < least_span:
            # Away from the nearer end of a share's range, so that 0% and 100% stay the ends of the axis.
            if low > 0.5:
                low = high - least_span
            else:
                high = low + least_span
        power = 10.0 ** math.floor(math.log10((high - low) / most_steps))
        for step in (power, 2 * power, 5 * power, 10 * power, 20 * power):
            first = math.floor(round(low / step, 9))
            last = math.ceil(round(high / step, 9))
            if last - first <= most_steps:
                break
        return cls(tuple(round(index * step, 12) for index in range(first, last + 1)))

    @classmethod
    def fitting(cls, values: Sequence[float], least_span: float = 0.001) -> "Axis":
        """From the least value to the greatest, with the round ticks that lie between them."""
        # The two outer ticks are lost.
        wide = cls.spanning(values, least_span, MOST_STEPS + 2)
        if not values or max(values) - min(values) < least_span:
            return cls.spanning(values, least_span)
        ends = min(values), max(values)
        return cls(tuple(tick for tick in wide.ticks if ends[0] <= tick <= ends[1]), ends)

    def share(self, value: float) -> float:
        """0 at its start and 1 at its end."""
        start, end = self.ends or (self.ticks[0], self.ticks[-1])
        return (value - start) / (end - start)

    def percent(self, value: float) -> str:
        """A coordinate for an SVG that stretches with its page."""
        return f"{100 * self.share(value):.1f}%"
