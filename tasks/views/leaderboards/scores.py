"""Scores as the pages show them: the words, and the places on an axis."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from evalsite.reports.axis import Axis
from tasks.services.leaderboards.standings import Column

Estimate = Mapping[str, Any]


@dataclass(frozen=True)
class Score:
    value: str
    low: str
    high: str
    half_width: str
    reliable: bool
    size_needed: str

    @classmethod
    def of(cls, column: Column, estimate: Estimate) -> "Score":
        value, low, high = estimate["value"], estimate["low"], estimate["high"]
        needed = estimate.get("tokens_needed")
        show, reliable = column.display, estimate["reliable"]
        half_width = show((high - low) / 2)
        if not reliable and half_width == show(column.tolerance):
            # Rounded up, or it would seem to lie within the tolerance.
            half_width = f"{float(half_width) + 0.01:.2f}"
        size = f"{needed:,} {column.size_noun}" if needed else ""
        return cls(show(value), show(low), show(high), half_width, reliable, size)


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
    def spanning(cls, column: Column, estimates: Iterable[Estimate]) -> "Ruler":
        return cls(column, Axis.spanning(each[end] for each in estimates for end in ("low", "high")))

    @property
    def steps(self) -> int:
        return len(self.axis.ticks) - 1

    @property
    def ticks(self) -> list[tuple[str, str]]:
        """Each one's place and label."""
        return [
            (self.axis.percent(tick), f"{float(self.column.display(tick)):g}") for tick in self.axis.ticks
        ]

    def bar(self, estimate: Estimate) -> Bar:
        low, value, high = (self.axis.percent(estimate[name]) for name in ("low", "value", "high"))
        return Bar(low, value, high, "good" if estimate["reliable"] else "warn")

    def upward(self) -> "Ruler":
        """The same for a vertical axis, where SVG counts from the top."""
        return Ruler(self.column, Axis(self.axis.ticks[::-1]))


def score_card(columns: list[Column], metrics: Mapping[str, Estimate], featured: str) -> dict[str, Any]:
    """One score in large with its bar, and the others in a table."""
    column = next(column for column in columns if column.key == featured)
    ruler = Ruler.spanning(column, [metrics[featured]])
    return {
        "column": column,
        "tolerance": column.display(column.tolerance),
        "score": Score.of(column, metrics[featured]),
        "ruler": ruler,
        "bar": ruler.bar(metrics[featured]),
        "others": [(each, Score.of(each, metrics[each.key])) for each in columns if each is not column],
    }
