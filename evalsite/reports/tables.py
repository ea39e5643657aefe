"""A table of a study or a plan: exact in JSON and CSV, and rounded for people."""

import math
from collections.abc import Iterable, Sequence
from typing import Any, Literal

import msgspec
import numpy as np

from evalsite.common.display import display
from evalsite.reports.spreadsheets import to_csv

Cell = str | bool | int | float | None
# A "score" is in the metric's units and a "width" is one with ±. A "share" is any other fraction.
Style = Literal["text", "count", "score", "width", "share", "number", "p", "flag"]


class Column(msgspec.Struct, frozen=True):
    key: str
    title: str
    style: Style = "text"

    @property
    def is_number(self) -> bool:
        return self.style not in ("text", "flag")


class Table(msgspec.Struct, frozen=True):
    key: str
    title: str
    columns: tuple[Column, ...]
    rows: tuple[tuple[Cell, ...], ...]
    note: str = ""

    def records(self) -> list[dict[str, Cell]]:
        return [
            {column.key: cell for column, cell in zip(self.columns, row, strict=True)} for row in self.rows
        ]

    def to_csv(self) -> bytes:
        return to_csv([column.key for column in self.columns], self.rows)

    def without_empty_columns(self) -> "Table":
        kept = [at for at in range(len(self.columns)) if any(row[at] is not None for row in self.rows)]
        rows = tuple(tuple(row[at] for at in kept) for row in self.rows)
        return msgspec.structs.replace(self, columns=tuple(self.columns[at] for at in kept), rows=rows)

    def shown_rows(self, kind: str, limit: int | None = None) -> list[list[str]]:
        return [
            [shown(cell, column.style, kind) for column, cell in zip(self.columns, row, strict=True)]
            for row in self.rows[:limit]
        ]


def table(
    key: str, title: str, columns: Sequence[Column], rows: Iterable[Iterable[Any]], note: str = ""
) -> Table:
    """Takes NumPy's numbers too. NaN and infinity become empty cells, as JSON has neither."""
    cells = (tuple(_plain(cell, column) for cell, column in zip(row, columns, strict=True)) for row in rows)
    return Table(key, title, tuple(columns), tuple(cells), note)


def shown(cell: Cell, style: Style, kind: str = "share") -> str:
    if cell is None or isinstance(cell, str):
        return "–" if cell is None else cell
    match style:
        case "flag":
            return "yes" if cell else "no"
        case "score":
            return display(cell, kind)
        case "width":
            return f"±{points(cell, kind)}"
        case "share":
            return f"{cell:.1%}"
        case "p":
            return "<0.001" if cell < 0.001 else f"{cell:.3f}"
    return f"{cell:,.0f}" if isinstance(cell, int) or abs(cell) >= 1000 else f"{cell:.4g}"


def points(width: float, kind: str) -> str:
    """A width or a difference, with more decimals where two would hide it."""
    size = width if kind == "rate" else 100 * width
    return f"{size:.2g}" if 0 < size < 0.1 else display(width, kind)


def units_of(kind: str) -> str:
    return "a page" if kind == "rate" else "points"


def _plain(cell: Any, column: Column) -> Cell:
    cell = cell.item() if isinstance(cell, np.generic) else cell
    if not isinstance(cell, float):
        return cell
    if not math.isfinite(cell):
        return None
    return round(cell) if column.style == "count" else cell
