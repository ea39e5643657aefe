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
    value: float
    interval: tuple[float, float] | None
    detail: str = ""
    badge: str = ""
    tone: str = ""


def forest(
    rows: Sequence[Plotted], metric: Metric, show: Callable[[float], str], *, zero: bool = False
) -> dict[str, Any]:
    """The context of `boards/forest.html`. With `zero`, the axis includes and marks it."""
    ends = [end for row in rows for end in (row.value, *(row.interval or ()))]
    axis = Axis.spanning([*ends, 0.0] if zero else ends)
    unit = metric.scale.factor
    return {
        "ticks": [{"x": axis.percent(tick), "text": f"{round(tick * unit, 6):g}"} for tick in axis.ticks],
        "zero": axis.percent(0) if zero else None,
        "rows": [
            {
                **vars(row),
                "figure": show(row.value),
                "bounds": " to ".join(map(show, row.interval or ())),
                "x": axis.percent(row.value),
                "ends": [axis.percent(end) for end in row.interval or ()],
            }
            for row in rows
        ],
    }
