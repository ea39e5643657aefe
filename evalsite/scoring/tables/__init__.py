"""The one reader of tables as people save them: CSV, TSV, JSON Lines and `.xlsx`. Every cell is text."""

import io
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from evalsite.common.arrays import Bools, Ints, Strings, are_empty, holds_any, matches, take, text_bytes
from evalsite.common.errors import Problem, quote
from evalsite.common.user_values import WHOLE_NUMBER
from evalsite.scoring.files.sources import Source
from evalsite.scoring.tables import delimited, json_lines
from evalsite.scoring.tables.headings import Headings, column_positions, plain_heading

_LAST_ASCII = 127


@dataclass(frozen=True)
class Table:
    """The wanted columns that a file has, trimmed and with composed accents. Empty rows are left out."""

    source: Source
    columns: Mapping[str, Strings]
    # The line on which each row starts.
    lines: Ints
    # The headings of all the file's columns, in lower case and with underscores.
    header: tuple[str, ...] = ()
    # The heading that each column was read from, as the file writes it.
    read_from: Mapping[str, str] = field(default_factory=dict)

    def __len__(self) -> int:
        return len(self.lines)

    def cell(self, column: str, row: int | np.integer) -> str:
        return self.columns[column][int(row)].as_py()

    def rows(self) -> Iterator[tuple[int, dict[str, str]]]:
        """Each row's line and cells, for small tables."""
        cells = zip(*(column.to_pylist() for column in self.columns.values()), strict=True)
        for line, row in zip(self.lines.tolist(), cells, strict=True):
            yield line, dict(zip(self.columns, row, strict=True))

    def take(self, rows: Ints) -> "Table":
        """These rows in this order, each still with its own line."""
        columns = {name: take(cells, rows) for name, cells in self.columns.items()}
        return replace(self, columns=columns, lines=self.lines[rows])

    def select(self, names: Mapping[str, str]) -> "Table":
        """Only these columns, in this order. Each present name maps to its new one."""
        columns = {new: self.columns[old] for old, new in names.items()}
        read_from = {new: self.read_from[old] for old, new in names.items() if old in self.read_from}
        return replace(self, columns=columns, read_from=read_from)

    def without(self, column: str) -> "Table":
        return self.select({name: name for name in self.columns if name != column})

    def renamed(self, old: str, new: str) -> "Table":
        return self.select({name: new if name == old else name for name in self.columns})

    def problem(self, row: int | np.integer, cause: str, fix: str = "") -> Problem:
        return Problem(cause, fix, self.source.name, int(self.lines[row]))

    def problems(self, where: Bools, cause: str, fix: str) -> Iterator[Problem]:
        return (self.problem(row, cause, fix) for row in self.in_file_order(where))

    def in_file_order(self, where: Bools) -> Ints:
        """These rows by their lines. A system's table may be in the gold's order, which is a secret."""
        rows = np.flatnonzero(where)
        return rows[np.argsort(self.lines[rows], kind="stable")]


def read_table(source: Source, headings: Headings, required: Sequence[str]) -> Table:
    """The table under the first row that names the required columns. Other columns are ignored."""
    table = find_table(source, headings, required)
    if table is None:
        names = " and ".join(map(quote, required))
        raise source.error(f"No row names the columns {names}.", "Add a header row that does.", 1)
    return table


def find_table(
    source: Source, headings: Headings, required: Sequence[str], *, first_release: bool = False
) -> Table | None:
    """The table as `read_table` gives it, or None for a file without such a header."""
    if source.is_workbook:
        return from_one_sheet(source, lambda sheet: find_table(sheet, headings, required))
    if json_lines.is_json(source):
        file = json_lines.JsonLines(source)
        cells = file.read_cells(lambda keys: column_positions(keys, headings), required, nested=False)
        columns = {column: cells[column] for column in headings if column in cells}
        header = [plain_heading(key) for key in file.first_keys]
        return tidy_table(source, columns, file.lines, file.first_keys, column_positions(header, headings))
    text = delimited.Text(source)
    for row in delimited.possible_headers(text.top):
        positions = column_positions([plain_heading(cell) for cell in row.cells], headings)
        if all(column in positions for column in required):
            return table_under(text, row, positions, first_release=first_release)
    return None


def table_under(
    text: delimited.Text, row: delimited.Header, positions: Mapping[str, int], *, first_release: bool = False
) -> Table:
    """The columns at these positions, below a header row."""
    source = text.source
    header = [plain_heading(cell) for cell in row.cells]
    for position in positions.values():
        if header.count(header[position]) > 1:
            cause = f"Two columns are headed {quote(row.cells[position])}."
            raise source.error(cause, "Rename or remove one of them.", row.line)
    columns, starts = delimited.read_cells(
        text, row.line, row.separator, len(header), positions, first_release=first_release
    )
    return tidy_table(source, columns, starts, row.cells, positions)


def table_without_header(source: Source, separator: str, columns: Sequence[str]) -> Table:
    """A text file that holds exactly these columns, in this order."""
    positions = {column: position for position, column in enumerate(columns)}
    cells, starts = delimited.read_cells(delimited.Text(source), 0, separator, len(columns), positions)
    return tidy_table(source, cells, starts, (), {})


def from_one_sheet(workbook: Source, find: Callable[[Source], Table | None]) -> Table | None:
    """The table that `find` finds in just one of a workbook's sheets."""
    from evalsite.scoring.tables.workbooks import read_sheets

    sheets = read_sheets(workbook.data)
    if sheets is None:
        cause = "The workbook is damaged, or its sheets are too large."
        raise workbook.error(cause, "Save the table as CSV.")
    found = {}
    for name, text in sheets.items():
        if text.strip() and (table := find(Source(workbook.name, text.encode()))):
            found[name] = table
    if len(found) > 1:
        first, second, *_ = map(quote, found)
        raise workbook.error(f"The sheets {first} and {second} both hold such a table.", "Keep one of them.")
    return next(iter(found.values()), None)


def tidy_table(
    source: Source,
    columns: Mapping[str, Strings],
    lines: Ints,
    header: Sequence[str],
    positions: Mapping[str, int],
    *,
    keep_empty: bool = False,
) -> Table:
    columns = {name: _trimmed_and_composed(cells) for name, cells in columns.items()}
    is_filled = np.full(len(lines), keep_empty)
    for cells in columns.values():
        if not is_filled.all():
            is_filled |= ~are_empty(cells)
    if not is_filled.any():
        raise source.error("The table has no rows.", "Check that it was written and saved in full.", 1)
    read_from = {column: header[position].strip() for column, position in positions.items()}
    table = Table(source, columns, lines, tuple(map(plain_heading, header)), read_from)
    return table if is_filled.all() else table.take(np.flatnonzero(is_filled))


def write_table(name: str, columns: Mapping[str, Strings]) -> Source:
    """A CSV file with these columns and no others."""
    file = io.BytesIO()
    file.write(delimited.write_row(list(columns)).encode())
    needs_quotes = any(matches(cells, '[",\r\n]').any() for cells in columns.values())
    quoting = "needed" if needs_quotes else "none"
    options = pyarrow.csv.WriteOptions(include_header=False, quoting_style=quoting)
    pyarrow.csv.write_csv(pa.Table.from_arrays(list(columns.values()), list(columns)), file, options)
    return Source(name, file.getvalue())


def whole_numbers(cells: Strings) -> Strings:
    """A spreadsheet's `1.0` as `1`. Leading zeros stay."""
    if not holds_any(cells, b".,"):
        return cells
    text = text_bytes(cells).tobytes()
    if b".0" not in text and b",0" not in text:
        return cells
    return pc.replace_substring_regex(cells, WHOLE_NUMBER, r"\1")


def _trimmed_and_composed(cells: Strings) -> Strings:
    data = text_bytes(cells)
    if data.max(initial=0) > _LAST_ASCII:
        return pc.utf8_normalize(pc.utf8_trim_whitespace(cells), "NFC")
    if data.min(initial=_LAST_ASCII) <= ord(" "):
        return pc.ascii_trim_whitespace(cells)
    return cells
