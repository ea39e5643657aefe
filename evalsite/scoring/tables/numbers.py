"""Reads a column of a table as numbers, written as a user may type them anywhere else."""

import math

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from evalsite.common.errors import quote, refuse_any
from evalsite.common.user_values import DECIMAL
from evalsite.scoring.arrays import Bools, Floats, matches
from evalsite.scoring.tables import Table

_THOUSANDS_OR_DECIMALS = r"^[+-]?[1-9]\d{0,2},\d{3}$"


def read_numbers(table: Table, column: str, low: float = -math.inf, high: float = math.inf) -> Floats:
    """A finite number from `low` to `high` for each row, with a decimal point or a decimal comma."""
    cells = pc.replace_substring(pc.utf8_normalize(table.columns[column], "NFKC"), "\N{MINUS SIGN}", "-")

    def refuse(where: Bools, fault: str, fix: str) -> None:
        rows = np.flatnonzero(where)
        refuse_any(table.problem(row, f"{quote(table.cell(column, row))} {fault}.", fix) for row in rows)

    refuse(~matches(cells, f"^{DECIMAL}$"), "is not a number", "Write one such as 0.5 in every row.")
    has_comma = matches(cells, ",")
    if has_comma.any():
        is_ambiguous = matches(cells, _THOUSANDS_OR_DECIMALS)
        # One comma that cannot part thousands settles them all, in a column without points.
        if not (has_comma & ~is_ambiguous).any() or matches(cells, r"\.").any():
            fix = "Write decimals with a point, and thousands without a separator."
            refuse(is_ambiguous, "may have a decimal comma or a thousands separator", fix)
        cells = pc.replace_substring(cells, ",", ".")
    numbers: Floats = np.array(np.from_dlpack(pc.cast(cells, pa.float64())))
    refuse(~np.isfinite(numbers), "is too large", "Check the row.")
    refuse(numbers < low, f"is below {low:g}", "Check the row.")
    refuse(numbers > high, f"is above {high:g}", "Check the row.")
    return numbers
