"""The places of scores on an axis, as the pages draw them."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from evalsite.reports.axis import Axis
from evalsite.reports.scores import Score
from tasks.services.leaderboards.standings import Column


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
        return cls(column, Axis.fitting(ends))

    @cached_property
    def ticks(self) -> list[tuple[str, str]]:
        """Each one's place and label."""
        return [
            (self.axis.percent(tick), f"{float(self.column.display(tick)):g}") for tick in self.axis.ticks
        ]

    def bar(self, score: Score) -> Bar | None:
        low, value, high = score["low"], score["value"], score["high"]
        if low is None or value is None or high is None:
            return None
        place = self.axis.percent
        return Bar(place(low), place(value), place(high), "good" if score["reliable"] else "warn")

    def upward(self) -> "Ruler":
        """The same for a vertical axis, where SVG counts from the top."""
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
