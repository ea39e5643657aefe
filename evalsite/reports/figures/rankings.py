"""The figures of a ranking: its scores with their intervals, and which of its pairs differ."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain

from evalsite.common.scales import Scale
from evalsite.reports.axis import Axis
from evalsite.reports.figures.canvas import (
    ACCENT,
    LINE_HEIGHT,
    MARGIN,
    MUTED,
    Dot,
    Figure,
    Line,
    Square,
    Text,
    text_width,
)
from evalsite.reports.scores import Score, ShownScore

# More would not be legible on a page.
MOST_INTERVALS = 200
MOST_PAIRED = 60
_GAP = 10
_PLOT_WIDTH = 220
_LEAST_WIDTH = 260
# The two verdicts differ in lightness and in sign too, so that they survive print in grey.
_BETTER = ACCENT
_WORSE = "#f3cf95"
_UNDECIDED = "#f1f2f6"


@dataclass(frozen=True)
class PlottedSystem:
    name: str
    score: Score
    # Shown before the name.
    rank: str = ""
    # A baseline's name is in italics.
    baseline: bool = False


def interval_plot(title: str, measure: str, scale: Scale, systems: Sequence[PlottedSystem]) -> Figure:
    """One line for each system, in the order given. `measure` names the axis."""
    shown = systems[:MOST_INTERVALS]
    scores = [ShownScore.of(system.score, scale) for system in shown]
    bounds = [score.bracketed for score in scores]
    figure, left = _with_names(title, shown, [system.rank for system in shown], top=MARGIN)
    left += _GAP
    right = left + _PLOT_WIDTH
    value_end = right + 2 * _GAP + max((text_width(score.value) for score in scores), default=0)
    figure.width = value_end + _GAP / 2 + max(map(text_width, bounds), default=0) + MARGIN
    ends = chain.from_iterable(_ends(system.score) for system in shown)
    axis = Axis.fitting([end for end in ends if end is not None])

    def place(value: float) -> float:
        return left + _PLOT_WIDTH * axis.share(value)

    bottom = figure.height
    for tick in axis.ticks:
        figure.lines.append(Line(place(tick), MARGIN, place(tick), bottom + 2))
        label = f"{tick * scale.factor:.6g}"
        figure.texts.append(Text(place(tick), bottom + 9, label, "middle", MUTED))
    figure.texts.append(Text((left + right) / 2, bottom + 22, measure, "middle"))
    for at, system in enumerate(shown):
        y = MARGIN + LINE_HEIGHT * (at + 0.5)
        low, value, high = _ends(system.score)
        if low is not None and high is not None:
            # Its ends show even where the dot covers the bar.
            figure.lines += [Line(place(end), y - 4, place(end), y + 4, ACCENT) for end in (low, high)]
            figure.lines.append(Line(place(low), y, place(high), y, ACCENT, 1.2))
        if value is not None:
            figure.dots.append(Dot(place(value), y, system.score["reliable"]))
        figure.texts.append(Text(value_end, y, scores[at].value, "end"))
        figure.texts.append(Text(value_end + _GAP / 2, y, bounds[at], colour=MUTED))
    figure.height += 32
    note = "Bars are 95% intervals."
    if not all(system.score["reliable"] for system in shown):
        note += " A hollow dot marks a score that is not reliable."
    figure.add_note(note + _cut_note(systems, shown))
    return figure


def pair_chart(
    title: str, systems: Sequence[PlottedSystem], verdicts: Sequence[Sequence[int]], note: str = ""
) -> Figure:
    """`verdicts[a][b]` is 1 where a is better than b, -1 where it is worse, and 0 where that is not known."""
    shown = systems[:MOST_PAIRED]
    numbers = [str(at + 1) for at in range(len(shown))]
    top = MARGIN + LINE_HEIGHT
    figure, left = _with_names(title, shown, numbers, top)
    figure.width = max(left + LINE_HEIGHT * len(shown) + MARGIN, _LEAST_WIDTH)
    for column, number in enumerate(numbers):
        x = left + LINE_HEIGHT * (column + 0.5)
        figure.texts.append(Text(x, top - LINE_HEIGHT / 2, number, "middle", MUTED))
        for row in range(len(shown)):
            if row != column:
                _draw_verdict(figure, x, top + LINE_HEIGHT * (row + 0.5), verdicts[row][column])
    figure.height += MARGIN
    legend = "+ The row is better than the column. − It is worse. Grey: the data cannot tell."
    figure.add_note(f"{legend} {note}{_cut_note(systems, shown)}")
    return figure


def _draw_verdict(figure: Figure, x: float, y: float, verdict: int) -> None:
    side = LINE_HEIGHT - 1
    colour = {1: _BETTER, -1: _WORSE, 0: _UNDECIDED}[verdict]
    figure.squares.append(Square(x - side / 2, y - side / 2, side, colour))
    if verdict:
        figure.lines.append(Line(x - 2.5, y, x + 2.5, y, "#fff" if verdict > 0 else MUTED, 1))
    if verdict > 0:
        figure.lines.append(Line(x, y - 2.5, x, y + 2.5, "#fff", 1))


def _with_names(
    title: str, systems: Sequence[PlottedSystem], numbers: Sequence[str], top: float
) -> tuple[Figure, float]:
    """A figure with a line for each system, and the place where the names leave room."""
    number_end = MARGIN + max(map(text_width, numbers), default=0)
    name_start = number_end + _GAP / 2
    figure = Figure(title, 0, top + LINE_HEIGHT * len(systems))
    for at, (system, number) in enumerate(zip(systems, numbers, strict=True)):
        y = top + LINE_HEIGHT * (at + 0.5)
        figure.texts.append(Text(number_end, y, number, "end", MUTED))
        figure.texts.append(Text(name_start, y, system.name, italic=system.baseline))
    return figure, name_start + max((text_width(system.name) for system in systems), default=0) + _GAP / 2


def _ends(score: Score) -> tuple[float | None, float | None, float | None]:
    return score["low"], score["value"], score["high"]


def _cut_note(systems: Sequence[PlottedSystem], shown: Sequence[PlottedSystem]) -> str:
    if len(shown) == len(systems):
        return ""
    return f" These are the first {len(shown)} of {len(systems):,} systems."
