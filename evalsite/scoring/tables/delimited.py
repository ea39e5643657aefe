"""Cuts comma-, semicolon- or tab-separated text into cells, and knows the line of each row."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cached_property
from itertools import islice
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from evalsite.common import limits
from evalsite.common.arrays import (
    Ints,
    Strings,
    are_empty,
    arrow,
    blocks,
    bools,
    ints,
    strings,
    take,
    text_bytes,
    text_offsets,
)
from evalsite.common.errors import MAX_PROBLEMS, Problem, counted, refuse_any
from evalsite.scoring.files.sources import Source

SEPARATORS = "\t,;"
MAX_LINES_ABOVE_HEADER = 50
MAX_COLUMNS = 1_000
SAMPLED_ROWS = 200
MAX_CELLS = 200_000_000
_SAMPLED_LINES = 5 * SAMPLED_ROWS
_LINES_AT_ONCE = 1_000
_QUOTED = r'"(?:[^"]|"")*"'
_QUOTING_FIX = "Put a cell that holds a separator or a quote in double quotes, and double the quotes in it."


class Header(NamedTuple):
    line: int
    separator: str
    cells: list[str]


class Text:
    """A table's text, checked. Finding every line takes half as long as parsing, and is seldom needed."""

    def __init__(self, source: Source) -> None:
        self.source = source
        self._plain = _without_carriage_returns(source)
        self.line_count = self._plain.count_short_lines() or len(self.lines)
        # Enough lines for any header, and for the rows that are sampled below it.
        self.top = self._plain.top_lines(MAX_LINES_ABOVE_HEADER + 2 + _SAMPLED_LINES)

    @cached_property
    def lines(self) -> Strings:
        return self._plain.lines_with_ends()

    def below(self, line: int) -> Ints:
        """The bytes after one of the top lines, or all for line 0."""
        return np.frombuffer(self._plain.data, np.uint8)[text_offsets(self.top)[line] :]


def _without_carriage_returns(source: Source) -> Source:
    """With a space for any CR within a line, which Arrow's parser would take for the end of a row."""
    if b"\r" not in source.data:
        return source
    return Source(source.name, source.with_line_feeds.replace(b"\r\n", b"\n").replace(b"\r", b" "))


def lines_with_ends(source: Source) -> Strings:
    return _without_carriage_returns(source).lines_with_ends()


def read_lines(source: Source) -> Strings:
    return _without_ends(lines_with_ends(source))


def _without_ends(lines: Strings) -> Strings:
    return pc.ascii_rtrim(lines, "\n")


def _filled_lines(lines: Strings) -> Iterator[tuple[int, str]]:
    """The index and the text of each line that is not empty, at no cost for those that are not asked for."""
    for start in range(0, len(lines), _LINES_AT_ONCE):
        block = _without_ends(lines[start : start + _LINES_AT_ONCE])
        for index in np.flatnonzero(ints(pc.binary_length(block))).tolist():
            yield start + index, block[index].as_py()


def possible_headers(lines: Strings) -> Iterator[Header]:
    """Each of the first lines, cut at each separator, with its widest reading first."""
    for index, text in islice(_filled_lines(lines), MAX_LINES_ABOVE_HEADER + 1):
        if len(text) >= csv.field_size_limit():
            continue
        readings = []
        for separator in SEPARATORS:
            cells = next(csv.reader([text], delimiter=separator, skipinitialspace=True))
            readings.append(Header(index + 1, separator, cells))
        yield from sorted(readings, key=lambda reading: -len(reading.cells))


def first_rows(lines: Strings, header: Header) -> list[list[str]]:
    """Some rows below a header, read roughly: enough to tell what each column holds."""
    texts = _without_ends(lines[header.line : header.line + _SAMPLED_LINES]).to_pylist()
    # Text in a TSV file often has quotes that enclose nothing.
    quoting: Any = csv.QUOTE_NONE if header.separator == "\t" else csv.QUOTE_MINIMAL
    reader = csv.reader(
        (f"{text}\n" for text in texts), delimiter=header.separator, quoting=quoting, skipinitialspace=True
    )
    rows = []
    with suppress(csv.Error):
        for row in islice(reader, SAMPLED_ROWS):
            if any(map(str.strip, row)):
                rows.append([_unquoted(cell) for cell in row])
    return rows


def has_single_cells_below(header: Header, rows: Sequence[Sequence[str]]) -> bool:
    """Whether a row of several cells stands above many lines without its comma or semicolon.

    Tabs prove nothing, since editors strip them from the end of a line.
    """
    if header.separator == "\t" or sum(bool(cell.strip()) for cell in header.cells) < 2:
        return False
    return sum(len(row) == 1 for row in rows) > len(rows) / 4


def write_row(cells: Iterable[str], separator: str = ",") -> str:
    file = io.StringIO()
    csv.writer(file, delimiter=separator, lineterminator="\n").writerow(cells)
    return file.getvalue()


def read_cells(
    text: Text,
    header_line: int,
    separator: str,
    width: int,
    wanted: Mapping[str, int],
    *,
    first_release: bool = False,
) -> tuple[dict[str, Strings], Ints]:
    """The wanted columns below the header, and the line of each row. Short rows are padded."""
    source = text.source
    body = text.below(header_line)
    first_line = header_line + 1
    # Room for the empty cells that spreadsheets leave at the end of a row.
    room = width
    if _ends_a_line(body, separator + " "):
        room += _empty_cells_at_end(text.lines[header_line:], separator)
    if room > MAX_COLUMNS or room * (text.line_count - header_line) > MAX_CELLS:
        cause = f"The table has more than {MAX_COLUMNS:,} columns or {MAX_CELLS:,} cells."
        raise source.error(cause, "Keep only the columns that are needed.", max(header_line, 1))
    data = pa.py_buffer(body)
    multiline = False
    if b'"' in source.data:
        lines = _without_ends(text.lines[header_line:])
        lines, multiline = _settle_quotes(source, lines, first_line, separator, width, first_release)
        data = _joined(lines)[0].as_buffer()
    read = range(room) if multiline else sorted({*wanted.values(), *range(width, room)})
    try:
        cells, too_wide = _parse(data, separator, room, read, multiline)
    except pa.ArrowInvalid:
        raise source.error("A quoted cell runs on for megabytes.", _QUOTING_FIX) from None
    rows = len(cells[read[0]])
    starts = np.arange(first_line, first_line + rows + 1)
    if multiline:
        starts[1:] += np.cumsum(sum(ints(pc.count_substring(column, "\n")) for column in cells.values()))
    if too_wide:
        # A skipped row is not among the cells, so only the first one's line is sure if rows span lines.
        faults = [starts[too_wide[0]]] if multiline else [first_line + row for row in too_wide]
    else:
        spilled = (ints(pc.binary_length(pc.ascii_trim_whitespace(cells[n]))) for n in range(width, room))
        faults = starts[np.flatnonzero(sum(spilled))[:MAX_PROBLEMS]].tolist()
    cause = f"The row has more than the table's {counted(width, 'column')}."
    refuse_any(Problem(cause, _QUOTING_FIX, source.name, int(line)) for line in faults)
    return {name: cells[position] for name, position in wanted.items()}, starts[:-1]


def _ends_a_line(data: Ints, signs: str) -> bool:
    """Whether one of these signs is the last of any line."""
    for block in blocks(len(data)):
        is_last = data[1:][block] == ord("\n")
        if any((is_last & (data[:-1][block] == ord(sign))).any() for sign in signs):
            return True
    return bool(len(data)) and chr(data[-1]) in signs


def _empty_cells_at_end(lines: Strings, separator: str) -> int:
    data = text_bytes(lines)
    offsets = text_offsets(lines)
    last_places = offsets[1:] - (offsets[0] + len(b"\n") + 1)
    last_places[-1] += data[-1] != ord("\n")
    last = data.take(last_places, mode="clip")
    ending_empty = _without_ends(take(lines, np.flatnonzero((last == ord(separator)) | (last == ord(" ")))))
    ends = pc.replace_substring_regex(ending_empty, f"^.*[^{separator} ]", "")
    return int(ints(pc.count_substring(ends, separator)).max(initial=0))


def _settle_quotes(
    source: Source, lines: Strings, first_line: int, separator: str, width: int, first_release: bool
) -> tuple[Strings, bool]:
    """Lines in which every opening quote closes, and whether some cells span lines.

    A parser takes a lone quote for the start of a long cell, and would silently swallow the next rows.
    """
    cell = f'(?:{_QUOTED} *|[^"{separator}\n][^{separator}\n]*|)'
    well_formed = rf"\A{cell}(?:[{separator}\n]{cell})*\z"
    is_odd = pc.invert(pc.match_substring_regex(lines, well_formed))
    odd = np.flatnonzero(bools(is_odd))
    if not len(odd):
        return _without_space_before_quotes(source, lines, separator), False
    odd_lines = take(lines, odd)
    separators = ints(pc.count_substring(lines, separator))
    is_short = (separators < width - 1) & ~are_empty(lines)
    each_line_is_a_row = not is_short.any() and (separators[odd] == width - 1).all()
    cells_may_span_lines = bools(pc.match_substring_regex(_joined(lines), well_formed))[0]
    # Where both readings work, the file is valid CSV and read as such, unless its lines plainly are rows.
    quotes_stand_alone = bools(pc.match_substring_regex(odd_lines, f'(^|{separator})"($|{separator})')).all()
    may_be_rows = bool(separator == "\t" or quotes_stand_alone)
    plainly_rows = may_be_rows and (first_release or _are_rows(lines, odd, separator))
    if each_line_is_a_row and (plainly_rows or not cells_may_span_lines):
        rows = (map(_unquoted, line.split(separator)) for line in odd_lines.to_pylist())
        requoted = [write_row(row, separator).removesuffix("\n") for row in rows]
        lines = pc.replace_with_mask(lines, is_odd, strings(requoted))
        return _without_space_before_quotes(source, lines, separator), False
    if not cells_may_span_lines:
        sound = pc.extract_regex(_joined(lines), rf"\A(?P<cells>(?:{cell}[{separator}\n])*)").field(0)
        line = first_line + ints(pc.count_substring(sound, "\n"))[0]
        raise source.error("A cell opens with a quote that does not close at its end.", _QUOTING_FIX, line)
    text = _without_space_before_quotes(source, _joined(lines), separator)
    return pc.split_pattern(text, "\n").flatten()[:-1], True


def _without_space_before_quotes(source: Source, texts: Strings, separator: str) -> Strings:
    """The texts with `a, "b"` as `a,"b"`. Each must hold whole cells, so that quoted text is passed over."""
    if f'{separator} "'.encode() not in source.data:
        return texts
    return pc.replace_substring_regex(texts, f"(^|[{separator}\n])(?: +({_QUOTED})|({_QUOTED}))", r"\1\2\3")


def _are_rows(lines: Strings, odd: Ints, separator: str) -> bool:
    """Whether lines with an unpaired quote, and the next, start with ids or end as other rows do."""
    odd = np.union1d(odd, np.minimum(odd + 1, len(lines) - 1))
    rows = [line.split(separator) for line in take(lines, odd[:SAMPLED_ROWS]).to_pylist() if line]
    ids = {row[0] for row in rows if re.fullmatch(r"[\w.:-]*\d", row[0][:80])}
    others = take(lines, np.delete(np.arange(len(lines)), odd)[:SAMPLED_ROWS]).to_pylist()
    ends = {line.rpartition(separator)[2] for line in others if line}
    return len(ids) == len(rows) or (separator == "\t" and all(row[-1] in ends for row in rows))


def _unquoted(cell: str) -> str:
    """A cell without its quotes, if they enclose it in the proper way."""
    inner = cell[1:-1]
    is_quoted = len(cell) > 1 and cell[0] == cell[-1] == '"' and '"' not in inner.replace('""', "")
    return inner.replace('""', '"') if is_quoted else cell


def _joined(lines: Strings) -> Strings:
    """One string, in which every line ends with LF."""
    ended = pa.concat_arrays([lines, strings([""])])
    as_list = pa.ListArray.from_arrays(arrow(np.array([0, len(ended)], np.int32)), ended)
    return pc.binary_join(as_list, strings(["\n"]))


def _parse(
    text: pa.Buffer, separator: str, width: int, read: Sequence[int], multiline: bool
) -> tuple[dict[int, Strings], list[int]]:
    """The columns at the positions to read, and the first rows that have too many cells."""
    too_wide: list[int] = []

    def note(row: pyarrow.csv.InvalidRow) -> str:
        if len(too_wide) < MAX_PROBLEMS:
            too_wide.append(row.number - 1)
        return "skip"

    names = [str(position) for position in range(width)]
    table = pyarrow.csv.read_csv(
        pa.BufferReader(text if len(text) else b"\n"),
        pyarrow.csv.ReadOptions(use_threads=False, column_names=names, block_size=4 * limits.MAX_LINE_BYTES),
        pyarrow.csv.ParseOptions(
            delimiter=separator,
            newlines_in_values=multiline,
            ignore_empty_lines=False,
            pad_short_rows=True,
            invalid_row_handler=note,
        ),
        pyarrow.csv.ConvertOptions(
            check_utf8=False,
            column_types=dict.fromkeys(names, pa.string()),
            include_columns=[names[position] for position in read],
        ),
    )
    padding = strings([""])[0]
    cells = {}
    for position in read:
        column = pa.concat_arrays(table[names[position]].chunks)
        cells[position] = pc.coalesce(column, padding) if column.null_count else column
    return cells, too_wide
