"""Finds the gold row that each row of a system answers. It reads the gold's ids and never its labels.

A gold is often sorted by label, so the order of its rows is an answer too. Whatever participants see of a
secret gold, be it the input, the sample or a list of missing ids, comes in the order of the ids.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from evalsite.common.errors import MAX_PROBLEMS, Problem, counted, quote, refuse_any
from evalsite.scoring.arrays import Ints, Strings, arrow, bools, distinct, ints, strings, take
from evalsite.scoring.sources import Source
from evalsite.scoring.tables import Table, find_table, whole_numbers
from evalsite.scoring.technologies.classification.rows import FIX

# Numeric ids up to this many times the number of rows are looked up in a plain array.
_SPARSEST = 20
_ONE_ROW_EACH = "Give exactly one row for each id of the test set."


@dataclass(frozen=True)
class Rows:
    """The rows of a gold, without their labels."""

    table: Table
    is_secret: bool
    # The task's own input file.
    input: Source | None

    def __len__(self) -> int:
        return len(self.table)

    @cached_property
    def ids(self) -> Strings:
        """Rows without ids are numbered from 1."""
        if "id" in self.table.columns:
            return self.table.columns["id"]
        return pc.cast(arrow(np.arange(1, len(self) + 1)), "string")

    @cached_property
    def by_id(self) -> Ints:
        """The rows in the order of their ids, with q2 before q10."""
        keys = pa.Table.from_arrays([pc.binary_length(self.ids), self.ids], ["length", "id"])
        return ints(pc.sort_indices(keys, [("length", "ascending"), ("id", "ascending")])).astype(np.intp)

    @cached_property
    def by_line(self) -> Ints | None:
        """The row that each line of a file without ids answers; None if participants cannot know it."""
        in_order = np.arange(len(self))
        if not self.is_secret or "id" not in self.table.columns:
            return in_order
        if self.input is None:
            return self.by_id if "text" in self.table.columns or (self.by_id == in_order).all() else None
        return self._order_of_input(self.input)

    def _order_of_input(self, source: Source) -> Ints | None:
        try:
            table = find_table(source, {"id": ()}, ["id"])
        except ValueError:
            # An input may be any file, such as an archive of recordings.
            table = None
        if table is None:
            return np.arange(len(self))
        rows = self.find(whole_numbers(table.columns["id"]))
        return rows if np.array_equal(np.sort(rows), np.arange(len(self))) else None

    def find(self, ids: Strings) -> Ints:
        """The row with each id, or -1."""
        wanted, known = _as_numbers(ids), _as_numbers(self.ids)
        if wanted is None or known is None:
            found = pc.index_in(ids, self.ids)
        elif (end := known.max() + 1) < _SPARSEST * len(self):
            row_of = np.full(end + 1, -1, np.int32)
            row_of[known] = np.arange(len(self))
            return row_of[np.minimum(wanted, end)]
        else:
            found = pc.index_in(arrow(wanted), arrow(known))
        return ints(pc.coalesce(found, arrow(np.array([-1], np.int32))[0]))


def refuse_repeated_ids(table: Table) -> None:
    if "id" in table.columns:
        numbers = _as_numbers(table.columns["id"])
        if numbers is None or not np.diff(np.sort(numbers)).all():
            code, ids = distinct(table.columns["id"])
            if len(ids) < len(table):
                refuse_any(_repeats(table, code))


def match_rows(gold: Rows, system: Table) -> Ints:
    """The system's row for each row of the gold."""
    if "id" not in system.columns:
        rows = _by_position(gold, system)
    elif system.columns["id"].equals(gold.ids):
        return np.arange(len(gold))
    else:
        rows = gold.find(system.columns["id"])
        times = np.bincount(rows + 1, minlength=len(gold) + 1)[1:]
        if len(rows) != len(gold) or (times != 1).any():
            refuse_any(_mismatches(gold, system, rows, times))
    answering = np.empty_like(rows)
    answering[rows] = np.arange(len(rows))
    return answering


def _as_numbers(ids: Strings) -> Ints | None:
    """Numbers are matched much faster than text. None unless that changes nothing, as it would for `007`."""
    lengths = ints(pc.binary_length(ids))
    if lengths.max() > 18 or not bools(pc.ascii_is_decimal(ids)).all():
        return None
    return None if (bools(pc.starts_with(ids, "0")) & (lengths > 1)).any() else ints(pc.cast(ids, pa.int64()))


def _by_position(gold: Rows, system: Table) -> Ints:
    if len(system) != len(gold):
        labels, rows = counted(len(system), "label"), counted(len(gold), "row")
        cause = f"It has {labels} and no ids, but the test set has {rows}."
        raise system.source.error(cause, FIX, system.lines[min(len(gold), len(system) - 1)])
    if gold.by_line is None:
        cause = "The file has no ids, and this task's rows have no published order."
        raise system.source.error(cause, "Give a table with the columns `id` and `label`.", 1)
    return gold.by_line


def _repeats(table: Table, code: Ints) -> Iterator[Problem]:
    """Rows whose code, unless it is -1, has come before."""
    _, first, inverse = np.unique(code, return_index=True, return_inverse=True)
    for row in np.flatnonzero((first[inverse] != np.arange(len(code))) & (code >= 0)):
        cause = (
            f"The id {quote(table.cell('id', row))} is repeated from line {table.lines[first[inverse[row]]]}."
        )
        yield table.problem(row, cause, "Give each id once.")


def _mismatches(gold: Rows, system: Table, rows: Ints, times: Ints) -> Iterator[Problem]:
    missing = gold.by_id[times[gold.by_id] == 0]
    unknown = np.flatnonzero(rows < 0)
    if len(missing):
        names = take(gold.ids, missing[:MAX_PROBLEMS]).to_pylist()
        more = f" and {len(missing) - len(names):,} more" if len(missing) > len(names) else ""
        cause = f"It is missing {counted(len(missing), 'id')}: {', '.join(map(quote, names))}{more}."
        yield Problem(cause, _hint(gold, system, missing, unknown), system.source.name)
    yield from _repeats(system, rows)
    for row in unknown:
        yield system.problem(row, f"The id {quote(system.cell('id', row))} is unknown.", _ONE_ROW_EACH)


def _hint(gold: Rows, system: Table, missing: Ints, unknown: Ints) -> str:
    stripped = pc.ascii_ltrim(take(gold.ids, missing), "0")
    if len(unknown) and pc.any(pc.is_in(strings([system.cell("id", unknown[0])]), stripped)).as_py():
        return "The ids have lost their leading zeros: save that column as text."
    if len(unknown) and "E+" in system.cell("id", unknown[0]):
        return "A spreadsheet has rounded the ids: save that column as text."
    return _ONE_ROW_EACH
