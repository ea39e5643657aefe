"""Cuts a TREC file, which has no header and any spaces or tabs between its fields, into columns."""

from collections.abc import Mapping

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from evalsite.common.arrays import Strings, are_empty, ints, matches, take
from evalsite.common.errors import Problem, counted, refuse_any
from evalsite.scoring.files.sources import Source
from evalsite.scoring.tables import Table, tidy_table

COLUMNS = ("query", "document", "value")
# The position of each column, by the number of fields in a line.
Positions = Mapping[int, tuple[int, int, int]]


def read_fields(source: Source, positions: Positions, fix: str) -> tuple[Table, int]:
    """The columns, and how many fields a line has."""
    lines = source.lines_with_ends()
    quickly_read = _as_programs_write(source, lines, positions)
    table, width = quickly_read or _as_people_type(source, lines, positions, fix)
    if not source.data.isascii():
        table = tidy_table(source, table.columns, table.lines, (), {})
    return table, width


def _as_programs_write(source: Source, lines: Strings, positions: Positions) -> tuple[Table, int] | None:
    """Arrow's CSV reading, which is much quicker. None unless one kind of separator parts full fields."""
    data = source.data
    separator = "\t" if b"\t" in data else " "
    width = len(lines[0].as_py().split())
    if width not in positions or b"#" in data or b"\r" in data or (separator == "\t" and b" " in data):
        return None
    names = [str(position) for position in range(width)]
    try:
        cells = pyarrow.csv.read_csv(
            pa.BufferReader(data),
            pyarrow.csv.ReadOptions(use_threads=False, column_names=names),
            pyarrow.csv.ParseOptions(delimiter=separator, quote_char=False, ignore_empty_lines=False),
            pyarrow.csv.ConvertOptions(check_utf8=False, column_types=dict.fromkeys(names, pa.string())),
        )
    except pa.ArrowInvalid:
        return None
    for column in cells.columns:
        if not all(ints(pc.binary_length(chunk)).all() for chunk in column.chunks):
            return None
    columns = {}
    for name, position in zip(COLUMNS, positions[width], strict=True):
        columns[name] = pa.concat_arrays(cells.column(position).chunks)
    return Table(source, columns, np.arange(len(cells)) + 1), width


def _as_people_type(source: Source, lines: Strings, positions: Positions, fix: str) -> tuple[Table, int]:
    lines = pc.ascii_trim_whitespace(lines)
    is_data = ~are_empty(lines)
    if b"#" in source.data:
        is_data &= ~matches(lines, "^#")
    rows = np.flatnonzero(is_data)
    if not len(rows):
        raise source.error("The file has only comments.", fix, 1)
    fields = pc.ascii_split_whitespace(lines)
    starts = ints(fields.offsets)[rows]
    widths = ints(pc.list_value_length(fields))[rows]
    width = int(widths[0])
    if width not in positions:
        raise source.error(f"The line has {counted(width, 'field')}.", fix, rows[0] + 1)
    refuse_any(
        Problem(
            f"The line has {counted(widths[at], 'field')}, but the first has {width}.",
            fix,
            source.name,
            int(rows[at] + 1),
        )
        for at in np.flatnonzero(widths != width)
    )
    columns = {}
    for name, position in zip(COLUMNS, positions[width], strict=True):
        columns[name] = take(fields.values, starts + position)
    return Table(source, columns, rows + 1), width
