"""The places of scores on an axis, as the pages draw them."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from evalsite.reports.axis import Axis
from evalsite.reports.scores import Score
from tasks.services.leaderboards.standings import Column

# The characters that fit along the narrowest bar, with the gaps between labels.
ROOM_FOR_LABELS = 32


@dataclass(frozen=True)
class Bar:
    """Percentages along an axis."""

    low: str
    value: str
    high: str
    tone: str


@dataclass(frozen=True)
class Ruler:
    """One axis for several scores of one metric."""

    column: Column
    axis: Axis

    @classmethod
    def spanning(cls, column: Column, scores: Iterable[Score]) -> "Ruler":
        ends = []
        for score in scores:
            if score["low"] is not None and score["high"] is not None:
                ends += [score["low"], score["high"]]
        # A score in the gold's own unit may be of any size.
        size = 1.0 if column.scale.has_own_variance else max(map(abs, ends), default=0.0) or 1.0
        ruler = cls(column, Axis.fitting(ends, least_span=size / 1000))
        return ruler._thinned() if ruler._is_crowded else ruler

    @property
    def _is_crowded(self) -> bool:
        widest = max((len(label) for _, label in self.ticks), default=0)
        return len(self.ticks) > 3 and len(self.ticks) * (widest + 2) > ROOM_FOR_LABELS

    def _thinned(self) -> "Ruler":
        """The ruler with every second tick, and of those the ones with the shorter labels."""
        ticks = self.axis.ticks
        ends = self.axis.ends or (ticks[0], ticks[-1])
        start = int(len(self.ticks[1][1]) < len(self.ticks[0][1]))
        return replace(self, axis=Axis(ticks[start::2], ends))

    @cached_property
    def ticks(self) -> list[tuple[str, str]]:
        """Each one's place and label."""
        factor = self.column.scale.factor
        return [(self.axis.percent(tick), f"{tick * factor:g}") for tick in self.axis.ticks]

    def bar(self, score: Score) -> Bar | None:
        low, value, high = score["low"], score["value"], score["high"]
        if low is None or value is None or high is None:
            return None
        place = self.axis.percent
        return Bar(place(low), place(value), place(high), "good" if score["reliable"] else "warn")

    def upward(self) -> "Ruler":
        """The same ruler for a vertical axis, where SVG counts from the top."""
        return Ruler(self.column, Axis(Axis.spanning(self.axis.ends or self.axis.ticks).ticks[::-1]))


def score_card(columns: list[Column], metrics: Mapping[str, Score], featured: str) -> dict[str, Any]:
    """One score in large with its bar, and the others in a table."""
    column = next(column for column in columns if column.key == featured)
    ruler = Ruler.spanning(column, [metrics[featured]])
    return {
        "column": column,
        "tolerance": column.shown_tolerance,
        "score": column.show(metrics[featured]),
        "ruler": ruler,
        "bar": ruler.bar(metrics[featured]),
        "others": [(each, each.show(metrics[each.key])) for each in columns if each is not column],
    }
