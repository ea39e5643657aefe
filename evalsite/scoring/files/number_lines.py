"""Files with one number a line."""

import numpy as np

from evalsite.common.arrays import Floats, strings
from evalsite.scoring import segments
from evalsite.scoring.files.sources import Source
from evalsite.scoring.tables import Table, numbers

# Sums of squares of these stay far from overflow.
LARGEST_NUMBER = 1e12


def read_numbers(source: Source, wanted: int | None = None) -> Floats:
    """The numbers, read as a table's are. A system must have `wanted`. Blank lines at the end are dropped."""
    if wanted is None:
        lines = segments.read_lines(source)
        while lines and not lines[-1]:
            lines.pop()
    else:
        lines = segments.read_exactly(source, wanted, "One number a line.")
    if not lines:
        raise source.error("The file has no numbers.", "Give one number a line.")
    table = Table(source, {"number": strings(lines)}, np.arange(len(lines)) + 1)
    return numbers.read_numbers(table, "number", -LARGEST_NUMBER, LARGEST_NUMBER)
