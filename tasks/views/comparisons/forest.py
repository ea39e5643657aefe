"""Rows of a forest plot: a dot and a whisker each, on one axis."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from evalsite.reports.axis import Axis
from evalsite.scoring.metrics import Metric

TONES = {"better": "good", "worse": "bad", "equivalent": "info", "cannot tell": ""}


@dataclass(frozen=True)
class Plotted:
    name: str
    # None where it is undefined.
    value: float | None
    # None, or a pair of None, where there is no interval.
    interval: tuple[float | None, float | None] | None
    detail: str = ""
    badge: str = ""
    tone: str = ""

    @property
    def ends(self) -> list[float]:
        return [end for end in self.interval or () if end is not None]


def forest(
    rows: Sequence[Plotted], metric: Metric, show: Callable[[float | None], str], *, zero: bool = False
) -> dict[str, Any]:
    """The context of `boards/forest.html`. With `zero`, the axis includes and marks it."""
    ends = [end for row in rows for end in (row.value, *row.ends) if end is not None]
    axis = Axis.spanning([*ends, 0.0] if zero else ends)
    unit = metric.scale.factor
    return {
        "ticks": [{"x": axis.percent(tick), "text": f"{round(tick * unit, 6):g}"} for tick in axis.ticks],
        "zero": axis.percent(0) if zero else None,
        "rows": [
            {
                **vars(row),
                "figure": show(row.value),
                "bounds": " to ".join(map(show, row.ends)),
                "x": None if row.value is None else axis.percent(row.value),
                "ends": [axis.percent(end) for end in row.ends],
            }
            for row in rows
        ],
    }
