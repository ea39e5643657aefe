"""Files with one number a line."""

import numpy as np

from evalsite.common.arrays import Floats
from evalsite.common.errors import InputError, Problem, quote, refuse_any
from evalsite.common.user_values import read_decimal
from evalsite.scoring import segments
from evalsite.scoring.files.sources import Source

# Sums of squares of these stay far from overflow.
LARGEST_NUMBER = 1e12
_FIX = "Give one number a line."


def read_numbers(source: Source, wanted: int | None = None) -> Floats:
    """`wanted` is the number of lines that a system must have. Blank lines at the end are dropped."""
    if wanted is None:
        lines = segments.read_lines(source)
        while lines and not lines[-1]:
            lines.pop()
    else:
        lines = segments.read_exactly(source, wanted, "One number a line.")
    if not lines:
        raise source.error("The file has no numbers.", _FIX)
    numbers = np.array([_number(line) for line in lines])
    refuse_any(
        Problem(f"{quote(lines[at])} is not a number, or is too large.", _FIX, source.name, at + 1)
        for at in np.flatnonzero(~(np.abs(numbers) <= LARGEST_NUMBER)).tolist()
    )
    return numbers


def _number(line: str) -> float:
    try:
        return read_decimal(line, "value")
    except InputError:
        return np.nan
