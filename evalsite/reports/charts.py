"""A chart as data, and its drawing as SVG. It needs no style sheet, and obeys one where there is one."""

import math
from collections.abc import Callable, Iterable
from itertools import product
from typing import Literal

import msgspec

from evalsite.reports.axis import Axis
from evalsite.reports.templating import render

WIDTH, HEIGHT = 400, 270
LEFT, RIGHT, TOP, BOTTOM = 52, 384, 10, 226
FRAME = {"width": WIDTH, "height": HEIGHT, "left": LEFT, "right": RIGHT, "top": TOP, "bottom": BOTTOM}
MOST_TICKS = 6


class AxisLabel(msgspec.Struct, frozen=True):
    label: str
    log: bool = False


class Dot(msgspec.Struct, frozen=True, array_like=True):
    x: float
    y: float
    # A hidden unit is drawn as a ring, and a miss as a cross.
    kind: Literal["plain", "hidden", "miss"] = "plain"


class Line(msgspec.Struct, frozen=True):
    points: tuple[tuple[float, float], ...]
    kind: Literal["main", "other", "guide"] = "main"
    label: str = ""


class Chart(msgspec.Struct, frozen=True, kw_only=True):
    title: str
    caption: str
    x: AxisLabel
    y: AxisLabel
    dots: tuple[Dot, ...] = ()
    lines: tuple[Line, ...] = ()
    # x, low and high.
    band: tuple[tuple[float, float, float], ...] = ()

    def svg(self) -> str:
        outline = [(x, high) for x, _, high in self.band] + [(x, low) for x, low, _ in reversed(self.band)]
        everything = [*outline, *((dot.x, dot.y) for dot in self.dots)]
        for line in self.lines:
            everything += line.points
        to_x, x_ticks = _scale(self.x, [x for x, _ in everything], LEFT, RIGHT)
        to_y, y_ticks = _scale(self.y, [y for _, y in everything], BOTTOM, TOP)

        def path(points: Iterable[tuple[float, float]]) -> str:
            return " ".join(f"{to_x(x)},{to_y(y)}" for x, y in points)

        return render(
            "reports/chart.svg",
            chart=self,
            frame=FRAME,
            x_ticks=x_ticks,
            y_ticks=y_ticks,
            band=path(outline),
            lines=[
                (line, path(line.points), to_x(line.points[-1][0]), to_y(line.points[-1][1]))
                for line in self.lines
            ],
            dots=[(to_x(dot.x), to_y(dot.y), dot.kind) for dot in self.dots],
        )


def _scale(
    axis: AxisLabel, values: list[float], start: int, end: int
) -> tuple[Callable[[float], float], list[tuple[float, str]]]:
    """The function from a value to its place, and each tick's place and label."""

    def straight(value: float) -> float:
        return math.log10(max(value, 1e-12)) if axis.log else value

    low = straight(min(values))
    high = straight(max(values))
    margin = (high - low) * 0.04 if high - low > 1e-9 else 0.5
    high += margin
    if low != 0 or axis.log:
        low -= margin

    def place(value: float) -> float:
        return round(start + (straight(value) - low) / (high - low) * (end - start), 1)

    ticks = _log_ticks(low, high) if axis.log else _ticks(low, high)
    return place, [(place(tick), _label(tick)) for tick in ticks]


def _ticks(low: float, high: float) -> list[float]:
    return [tick for tick in Axis.spanning((low, high), least_span=0).ticks if low <= tick <= high]


def _log_ticks(low: float, high: float) -> list[float]:
    powers = range(math.floor(low), math.ceil(high))
    for factors in ((1, 2, 5), (1, 3), (1,)):
        every = (factor * 10.0**power for power, factor in product(powers, factors))
        ticks = [tick for tick in every if low <= math.log10(tick) <= high]
        if len(ticks) <= MOST_TICKS + 1:
            break
    if len(ticks) <= 2:
        return _ticks(10**low, 10**high)
    step = len(ticks) // (MOST_TICKS + 2) + 1
    return ticks[::step]


def _label(value: float) -> str:
    for size, suffix in ((1e9, "G"), (1e6, "M"), (1e3, "k")):
        if abs(value) >= size:
            return f"{value / size:g}{suffix}"
    return f"{value:g}".replace("-", "−")
