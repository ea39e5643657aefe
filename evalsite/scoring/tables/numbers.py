"""Reads a column of a table as numbers, written as a user may type them anywhere else."""

import math

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from evalsite.common.arrays import Bools, Floats, Strings, matches
from evalsite.common.errors import quote, refuse_any
from evalsite.common.user_values import DECIMAL
from evalsite.scoring.tables import Table

# Sums of squares of such numbers stay finite.
LARGEST = 1e100
_THOUSANDS_OR_DECIMALS = r"^[+-]?[1-9]\d{0,2},\d{3}$"


def read_numbers(table: Table, column: str, low: float = -math.inf, high: float = math.inf) -> Floats:
    """A finite number from `low` to `high` for each row, with a decimal point or a decimal comma."""
    numbers = _as_programs_write(table.columns[column])
    if numbers is None:
        numbers = _as_people_type(table, column)
    refuse_cells(table, column, ~(np.abs(numbers) < LARGEST), "is too large", "Check the row.")
    refuse_cells(table, column, numbers < low, f"is below {low:g}", "Check the row.")
    refuse_cells(table, column, numbers > high, f"is above {high:g}", "Check the row.")
    return numbers


def are_numbers(cells: Strings) -> Bools:
    return matches(_plain_signs(cells), f"^{DECIMAL}$")


def refuse_cells(table: Table, column: str, where: Bools, fault: str, fix: str) -> None:
    rows = table.in_file_order(where)
    refuse_any(table.problem(row, f"{quote(table.cell(column, row))} {fault}.", fix) for row in rows)


def _plain_signs(cells: Strings) -> Strings:
    return pc.replace_substring(pc.utf8_normalize(cells, "NFKC"), "\N{MINUS SIGN}", "-")


def _as_programs_write(cells: Strings) -> Floats | None:
    """Arrow's own reading, which is many times as quick. None unless it gives only finite numbers."""
    try:
        numbers: Floats = np.array(np.from_dlpack(pc.cast(cells, pa.float64())))
    except pa.ArrowInvalid:
        return None
    return numbers if np.isfinite(numbers).all() else None


def _as_people_type(table: Table, column: str) -> Floats:
    cells = _plain_signs(table.columns[column])
    is_number = matches(cells, f"^{DECIMAL}$")
    fix = "Write one such as 0.5 or -1234.5 in every row."
    refuse_cells(table, column, ~is_number, "is not a number", fix)
    has_comma = matches(cells, ",")
    if has_comma.any():
        is_ambiguous = matches(cells, _THOUSANDS_OR_DECIMALS)
        # One comma that cannot part thousands settles them all, in a column without points.
        if not (has_comma & ~is_ambiguous).any() or matches(cells, r"\.").any():
            fix = "Write decimals with a point, and thousands without a separator."
            refuse_cells(
                table, column, is_ambiguous, "may have a decimal comma or a thousands separator", fix
            )
        cells = pc.replace_substring(cells, ",", ".")
    return np.array(np.from_dlpack(pc.cast(cells, pa.float64())))
