"""The one reader of tables as people save them: CSV, TSV, JSON Lines and `.xlsx`. Every cell is text."""

import re
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import msgspec
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from evalsite.common import limits
from evalsite.common.errors import Problem, quote
from evalsite.scoring.arrays import Ints, Strings, bools, ints, matches, strings, take
from evalsite.scoring.json_files import refuse_deep_json
from evalsite.scoring.labels import WHOLE_NUMBER
from evalsite.scoring.sources import Source
from evalsite.scoring.tables import delimited

# The columns to read, each with the other headings that it may have, best first.
Headings = Mapping[str, Sequence[str]]

_JSON_START = re.compile(rb'(?:\xef\xbb\xbf)?\s*(\[\s*)?\{\s*"')
_JSON_FIX = "Write one JSON object on each line."
_JSON_BATCH = 50_000


@dataclass(frozen=True)
class Table:
    """The wanted columns that a file has, trimmed and with composed accents. Empty rows are left out."""

    source: Source
    columns: Mapping[str, Strings]
    # The line on which each row starts.
    lines: Ints
    # The headings of all the file's columns, in lower case and with underscores.
    header: tuple[str, ...] = ()

    def __len__(self) -> int:
        return len(self.lines)

    def cell(self, column: str, row: int | np.integer) -> str:
        return self.columns[column][int(row)].as_py()

    def rows(self) -> Iterator[tuple[int, dict[str, str]]]:
        """Each row's line and cells, for small tables."""
        cells = zip(*(column.to_pylist() for column in self.columns.values()), strict=True)
        for line, row in zip(self.lines.tolist(), cells, strict=True):
            yield line, dict(zip(self.columns, row, strict=True))

    def problem(self, row: int | np.integer, cause: str, fix: str = "") -> Problem:
        return Problem(cause, fix, self.source.name, int(self.lines[row]))


def read_table(source: Source, headings: Headings, required: Sequence[str]) -> Table:
    """The table under the first row that names the required columns. Other columns are ignored."""
    table = find_table(source, headings, required)
    if table is None:
        names = " and ".join(map(quote, required))
        raise source.error(f"No row names the columns {names}.", "Add a header row that does.", 1)
    return table


def find_table(source: Source, headings: Headings, required: Sequence[str]) -> Table | None:
    """As `read_table`, but None for a file without such a header."""
    if source.is_workbook:
        return _from_workbook(source, headings, required)
    if start := _JSON_START.match(source.data):
        if start[1]:
            raise source.error("This is one JSON list, not JSON Lines.", _JSON_FIX, 1)
        return _from_json_lines(source, headings, required)
    lines = delimited.read_lines(source)
    for line, separator, cells in delimited.possible_headers(lines):
        names = [_heading(cell) for cell in cells]
        positions = _positions(names, headings)
        if all(column in positions for column in required):
            for position in positions.values():
                if names.count(names[position]) > 1:
                    cause = f"Two columns are headed {quote(cells[position])}."
                    raise source.error(cause, "Rename or remove one of them.", line)
            return _tidy(
                source, *delimited.read_cells(source, lines, line, separator, len(cells), positions), names
            )
    return None


def table_without_header(source: Source, separator: str, columns: Sequence[str]) -> Table:
    """A text file that holds exactly these columns, in this order."""
    positions = {column: position for position, column in enumerate(columns)}
    lines = delimited.read_lines(source)
    return _tidy(source, *delimited.read_cells(source, lines, 0, separator, len(columns), positions))


def _clean(cells: Strings) -> Strings:
    """Without the white space around them, and with composed accents."""
    if bools(pc.string_is_ascii(cells)).all():
        return pc.ascii_trim_whitespace(cells)
    return pc.utf8_normalize(pc.utf8_trim_whitespace(cells), "NFC")


def whole_numbers(cells: Strings) -> Strings:
    """A spreadsheet's `1.0` as `1`. Leading zeros stay."""
    text = bytes(cells.buffers()[2] or b"")
    if b".0" not in text and b",0" not in text:
        return cells
    return pc.replace_substring_regex(cells, WHOLE_NUMBER, r"\1")


def _heading(cell: str) -> str:
    """Case, and the choice between spaces, hyphens and underscores, make no difference."""
    return re.sub(r"[\s_-]+", "_", unicodedata.normalize("NFC", cell).strip().lstrip("#").strip().casefold())


def _positions(names: Sequence[str], headings: Headings) -> dict[str, int]:
    positions = {}
    for column, others in headings.items():
        found = next((name for name in map(_heading, (column, *others)) if name in names), None)
        if found is not None:
            positions[column] = names.index(found)
    return positions


def _tidy(source: Source, columns: Mapping[str, Strings], lines: Ints, header: Sequence[str] = ()) -> Table:
    columns = {name: _clean(cells) for name, cells in columns.items()}
    filled = np.flatnonzero(sum(ints(pc.binary_length(cells)) for cells in columns.values()))
    if not len(filled):
        raise source.error("The table has no rows.", "Check that it was written and saved in full.", 1)
    if len(filled) < len(lines):
        columns, lines = {name: take(cells, filled) for name, cells in columns.items()}, lines[filled]
    return Table(source, columns, lines, tuple(header))


def _from_workbook(source: Source, headings: Headings, required: Sequence[str]) -> Table | None:
    from evalsite.scoring.tables.workbooks import read_sheets

    sheets = read_sheets(source.data)
    if sheets is None:
        raise source.error("The workbook is damaged, or its sheets are too large.", "Save the table as CSV.")
    found = {
        name: table
        for name, text in sheets.items()
        if text.strip() and (table := find_table(Source(source.name, text.encode()), headings, required))
    }
    if len(found) > 1:
        first, second, *_ = map(quote, found)
        raise source.error(f"The sheets {first} and {second} both hold such a table.", "Keep one of them.")
    return next(iter(found.values()), None)


def _from_json_lines(source: Source, headings: Headings, required: Sequence[str]) -> Table:
    lines = pc.ascii_trim_whitespace(delimited.read_lines(source))
    refuse_deep_json(source)
    filled = np.flatnonzero(ints(pc.binary_length(lines)))
    # Numbers keep the digits that they were written with.
    decoder = msgspec.json.Decoder(dict, float_hook=str)
    keys_for: dict[tuple[str, ...], dict[str, str]] = {}
    batches: dict[str, list[Strings]] = {column: [] for column in headings}
    for start in range(0, len(filled), _JSON_BATCH):
        batch = filled[start : start + _JSON_BATCH]
        cells = {column: [""] * len(batch) for column in headings}
        for row, text in enumerate(take(lines, batch).to_pylist()):
            try:
                record = decoder.decode(text)
            except msgspec.DecodeError as error:
                raise source.error(
                    f"This is not a JSON object: {error}.", _JSON_FIX, batch[row] + 1
                ) from None
            keys = tuple(record)
            if keys not in keys_for:
                positions = _positions([_heading(key) for key in keys], headings)
                keys_for[keys] = {column: keys[position] for column, position in positions.items()}
                if missing := [column for column in required if column not in positions]:
                    raise source.error(f"The object has no {quote(missing[0])}.", "Add it.", batch[row] + 1)
            for column, key in keys_for[keys].items():
                value = record[key]
                if isinstance(value, list | dict):
                    cause = f"{quote(key)} holds a list or an object."
                    raise source.error(cause, "Give one text or number.", batch[row] + 1)
                if value is not None:
                    cells[column][row] = str(value).lower() if isinstance(value, bool) else str(value)
        for column, texts in cells.items():
            batches[column].append(strings(texts))
    present = {column for keys in keys_for.values() for column in keys}
    columns = {column: pa.concat_arrays(parts) for column, parts in batches.items() if column in present}
    for texts in columns.values():
        # Escapes hide a run of accents from the check that a file's lines get before they are normalised.
        long = np.flatnonzero((ints(pc.binary_length(texts)) > 1_000) & ~bools(pc.string_is_ascii(texts)))
        if len(long) and (runs := matches(take(texts, long), rf"\pM{{{limits.MAX_ACCENTS + 1}}}")).any():
            cause = f"A letter has more than {limits.MAX_ACCENTS} accents."
            raise source.error(cause, "Remove them.", filled[long[runs.argmax()]] + 1)
    return _tidy(source, columns, filled + 1, [*map(_heading, next(iter(keys_for)))])
