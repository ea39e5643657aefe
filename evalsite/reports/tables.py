"""The table type: exact in JSON and CSV, and rounded for people in text, HTML and LaTeX."""

import math
from collections.abc import Iterable, Mapping, Sequence
from itertools import pairwise
from typing import Any, Literal

import msgspec

from evalsite.common.scales import PROPORTION, Scale
from evalsite.reports import spreadsheets, templating, terminal

MOST_HTML_ROWS = 200
Cell = str | bool | int | float | None
# A "score" is in the metric's units and a "width" is one with ±. A "share" is any other fraction.
# A "name" is text that may be long. A "figure" is shown as it is, and aligned as a number.
Style = Literal["text", "name", "figure", "count", "score", "width", "share", "number", "p", "flag"]


class Column(msgspec.Struct, frozen=True):
    key: str
    title: str
    style: Style = "text"

    @property
    def is_number(self) -> bool:
        return self.style not in ("text", "name", "flag")


# A string stands for a column of text with that title.
Header = list[Column | str]


def figures(*titles: str) -> Header:
    """Columns of numbers that need no rounding, such as ids, or scores that are in words already."""
    return [Column(title, title, "figure") for title in titles]


# For `ShownScore.cells`.
SCORE_COLUMNS: Header = [*figures("Score", "95% interval"), "Reliability"]


class Table(msgspec.Struct, frozen=True):
    key: str
    title: str
    columns: tuple[Column, ...]
    rows: tuple[tuple[Cell, ...], ...]
    note: str = ""

    @classmethod
    def of(cls, header: Iterable[Column | str], rows: Iterable[Iterable[Any]]) -> "Table":
        """A table without a title."""
        columns = [Column(each, each) if isinstance(each, str) else each for each in header]
        return cls.from_rows("", "", columns, rows)

    @classmethod
    def from_rows(
        cls, key: str, title: str, columns: Sequence[Column], rows: Iterable[Iterable[Any]], note: str = ""
    ) -> "Table":
        """Cells may be NumPy's numbers. NaN and infinity become empty cells, as JSON has neither."""
        plain_rows = []
        for row in rows:
            plain_rows.append(tuple(_plain(cell, column) for cell, column in zip(row, columns, strict=True)))
        return cls(key, title, tuple(columns), tuple(plain_rows), note)

    @classmethod
    def from_columns(
        cls, key: str, title: str, cells: Mapping[Column, Iterable[Any]], note: str = ""
    ) -> "Table":
        return cls.from_rows(key, title, list(cells), zip(*cells.values(), strict=True), note)

    def records(self) -> list[dict[str, Cell]]:
        keys = [column.key for column in self.columns]
        return [dict(zip(keys, row, strict=True)) for row in self.rows]

    def to_csv(self) -> bytes:
        return spreadsheets.to_csv([column.key for column in self.columns], self.rows)

    def to_text(self, scale: Scale = PROPORTION, rules_before: Sequence[int] = ()) -> str:
        """A rule stands above each of the rows at these positions."""
        numbers = {position for position, column in enumerate(self.columns) if column.is_number}
        return terminal.aligned(self._titles(), self._shown_rows(scale), numbers, rules_before)

    def to_html(self, scale: Scale) -> str:
        return templating.render(
            "reports/table.html", table=self, rows=self._shown_rows(scale, MOST_HTML_ROWS)
        )

    def to_latex(self, scale: Scale, rules_before: Sequence[int]) -> bytes:
        """A whole document."""
        from evalsite.reports import latex

        return latex.document(self.latex_table(scale, rules_before))

    def latex_table(self, scale: Scale, rules_before: Sequence[int]) -> str:
        from evalsite.reports import latex

        alignment = []
        for column in self.columns:
            if column.style == "name":
                alignment.append(latex.WRAPPED)
            else:
                alignment.append("r" if column.is_number else "c")
        rows = self._shown_rows(scale)
        groups = [rows[start:stop] for start, stop in pairwise([0, *rules_before, len(rows)])]
        return latex.table(f"{self.title} {self.note}", self._titles(), alignment, groups)

    def without_empty_columns(self) -> "Table":
        kept = [at for at in range(len(self.columns)) if any(row[at] is not None for row in self.rows)]
        return self._only(kept)

    def without_blank(self, *keys: str) -> "Table":
        """Leave out each of these columns in which no row has any text."""
        kept = []
        for at, column in enumerate(self.columns):
            if column.key not in keys or any(row[at] for row in self.rows):
                kept.append(at)
        return self._only(kept)

    def in_parts(self, widths: Sequence[float], room: float) -> list["Table"]:
        """Share out the last columns, which have these widths. Each part repeats the columns before them."""
        repeated = len(self.columns) - len(widths)
        parts = []
        left = 0.0
        for at, width in enumerate(widths, repeated):
            if width > left:
                parts.append(list(range(repeated)))
                left = room
            parts[-1].append(at)
            left -= width
        return [self._only(part) for part in parts]

    def _only(self, kept: Sequence[int]) -> "Table":
        rows = tuple(tuple(row[at] for at in kept) for row in self.rows)
        return msgspec.structs.replace(self, columns=tuple(self.columns[at] for at in kept), rows=rows)

    def _titles(self) -> list[str]:
        return [column.title for column in self.columns]

    def _shown_rows(self, scale: Scale, limit: int | None = None) -> list[list[str]]:
        rows = []
        for row in self.rows[:limit]:
            rows.append(
                [shown(cell, column.style, scale) for column, cell in zip(self.columns, row, strict=True)]
            )
        return rows


def shown(cell: Cell, style: Style, scale: Scale) -> str:
    if cell is None:
        return "–"
    if isinstance(cell, str):
        return cell
    match style:
        case "figure":
            return str(cell)
        case "flag":
            return "yes" if cell else "no"
        case "score":
            return scale.display(cell)
        case "width":
            return f"±{scale.display_width(cell)}"
        case "share":
            return f"{cell:.1%}"
        case "p":
            return "<0.001" if cell < 0.001 else f"{cell:.3f}"
    return f"{cell:,.0f}" if isinstance(cell, int) or abs(cell) >= 1000 else f"{cell:.4g}"


def _plain(cell: Any, column: Column) -> Cell:
    if hasattr(cell, "item"):
        cell = cell.item()
    if not isinstance(cell, float):
        return cell
    if not math.isfinite(cell):
        return None
    return round(cell) if column.style == "count" else cell
