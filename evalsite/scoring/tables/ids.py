"""Looks ids up, and finds the repeated ones."""

from collections.abc import Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from evalsite.common.arrays import Ints, Strings, arrow, bools, distinct, ints, positions_in
from evalsite.common.errors import Problem, quote, refuse_any
from evalsite.scoring.tables import Table

# Numeric ids up to this many times the number of rows are looked up in a plain array.
_SPARSEST = 20


def find_ids(wanted: Strings, known: Strings) -> Ints:
    """The position of each wanted id among the known ones, or -1."""
    wanted_numbers = _as_numbers(wanted)
    known_numbers = _as_numbers(known)
    if wanted_numbers is None or known_numbers is None:
        return positions_in(wanted, known)
    end = known_numbers.max() + 1
    if end >= _SPARSEST * len(known):
        return positions_in(arrow(wanted_numbers), arrow(known_numbers))
    position = np.full(end + 1, -1, np.int32)
    position[known_numbers] = np.arange(len(known))
    return position[np.minimum(wanted_numbers, end)]


def refuse_repeated_ids(table: Table) -> None:
    if "id" not in table.columns:
        return
    numbers = _as_numbers(table.columns["id"])
    if numbers is not None and np.diff(np.sort(numbers)).all():
        return
    code, ids = distinct(table.columns["id"])
    if len(ids) < len(table):
        refuse_any(repeats(table, code))


def repeats(table: Table, code: Ints) -> Iterator[Problem]:
    """A problem for each row whose code, unless it is -1, has come before."""
    _, first, inverse = np.unique(code, return_index=True, return_inverse=True)
    first_row = first[inverse]
    for row in np.flatnonzero((first_row != np.arange(len(code))) & (code >= 0)):
        cause = f"The id {quote(table.cell('id', row))} is repeated from line {table.lines[first_row[row]]}."
        yield table.problem(row, cause, "Give each id once.")


def _as_numbers(ids: Strings) -> Ints | None:
    """The ids as numbers, which match much faster than text. None if that changes one, as it would `007`."""
    lengths = ints(pc.binary_length(ids))
    if lengths.max() > 18 or not bools(pc.ascii_is_decimal(ids)).all():
        return None
    if (bools(pc.starts_with(ids, "0")) & (lengths > 1)).any():
        return None
    return ints(pc.cast(ids, pa.int64()))
