"""Finds the id and the answers in a table under whatever headings its task gave them.

Where exactly one reading fits, it is used. Where several do, the refusal lists them and names the option.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice

import numpy as np

from evalsite.common.arrays import Strings, are_empty
from evalsite.common.errors import Problem, quote, refuse_any
from evalsite.scoring import tables
from evalsite.scoring.files.column_choice import PREDICTION, SHOWN_ITEMS, reading_note
from evalsite.scoring.files.kinds import first_lines
from evalsite.scoring.files.sources import Source
from evalsite.scoring.tables import Table, delimited, json_lines
from evalsite.scoring.tables.choice import (
    ANSWER,
    INPUT,
    NO_ID,
    SIDE_COLUMNS,
    TEXT_HEADING,
    Layout,
    TableStart,
    choose_columns,
    names_columns,
    possible_ids,
)
from evalsite.scoring.tables.headings import plain_heading

# Unlike `1,5`, which may be one number.
_ID_AND_NUMBER = re.compile(r"(?![-+]?\d+,\d+\s*$)[^\s,;\[{]+(,[^,;]+|;[^;]+)")
_NUMBER_OR_MISSING = re.compile(r"[\W\d_eE]*\d[\W\d_eE]*|\W*(nan|n/?a|null|none|inf|true|false)\W*", re.I)
_SHORT_HEADING = re.compile(r"\s*(#\s*)?([\w.:()/-]{1,40} ?){0,3}+\s*")
_FENCE = re.compile(rb"(\xef\xbb\xbf)?\s*```\w*[\r\n]")
_MARKS = ("label", "labels", "prediction", "predictions")


def read_records(source: Source, layout: Layout) -> Table:
    """The answers, with `id`, `text`, `document` and `domain` where the file has them."""
    table = _one_text_a_line(source) if source.is_plain else under_header(source, layout)
    if table is None:
        table = _without_header(source, layout)
    return checked_records(table, [] if layout.empty else answer_columns(table))


def answer_columns(table: Table) -> list[str]:
    return [column for column in table.columns if column != "id" and not _is_side(column)]


def input_columns(table: Table) -> list[str]:
    return [column for column in table.columns if column == "text" or column.startswith(INPUT)]


def describe_reading(table: Table, what: str = "answers") -> str:
    """Which column was read, with the first items of the file. Nothing if there was no other to read."""
    known = {"", "id", *SIDE_COLUMNS}
    read = [plain_heading(table.read_from.get(column, "")) for column in ("id", *answer_columns(table))]
    if ANSWER not in table.read_from or not set(table.header) - known - set(read):
        return ""
    first_rows = np.argsort(table.lines, kind="stable")[:SHOWN_ITEMS]
    items = [table.cell(ANSWER, row) for row in first_rows]
    return reading_note(what, f"column {quote(table.read_from[ANSWER])}", items)


def describe_gold_reading(table: Table, what: str = "answers") -> str:
    """Which column was read, and which columns participants are given."""
    notes = [describe_reading(table, what)]
    given = [table.read_from[column] for column in input_columns(table) if column in table.read_from]
    if given and list(map(plain_heading, given)) != ["text"]:
        notes.append(f"The input is made from {', '.join(map(quote, given))}.")
    return " ".join(filter(None, notes))


def _is_side(column: str) -> bool:
    return column in SIDE_COLUMNS or column.startswith(INPUT)


def checked_records(table: Table, answers: Sequence[str], noun: str = ANSWER) -> Table:
    """The table with plain ids, once every row is known to have its id, its document and these answers."""
    if "id" in table.columns:
        table = replace(table, columns={**table.columns, "id": tables.whole_numbers(table.columns["id"])})
    refuse_any(_empty_cells(table, ["id", *answers, "document"], noun))
    return table


def _empty_cells(table: Table, columns: Sequence[str], noun: str) -> Iterator[Problem]:
    for column in columns:
        if column in table.columns:
            empty = are_empty(table.columns[column])
            if column != "document" or not empty.all():
                lacking = noun if column == ANSWER else column
                yield from table.problems(empty, f"The row has no {lacking}.", "Fill it in.")


def under_header(source: Source, layout: Layout) -> Table | None:
    if source.is_workbook:
        return tables.from_one_sheet(source, lambda sheet: under_header(sheet, layout))
    if json_lines.is_json(source):
        return _from_json_lines(source, layout)
    text = delimited.Text(source)
    lines = text.top
    if _FENCE.match(source.data) and source.data.rstrip().endswith(b"```"):
        raise source.error("The file is wrapped in a Markdown fence.", "Remove the lines with ```.", 1)
    widest_above = dict.fromkeys(delimited.SEPARATORS, 0)
    for row in delimited.possible_headers(lines):
        # Below a row that is as wide, a word such as "index" is data. A title is narrower.
        width = sum(bool(cell.strip()) for cell in row.cells)
        may_be_header = width > widest_above[row.separator] or _is_plainly_header(row.cells, layout)
        if may_be_header and _is_header(row.cells, layout) and not _is_line_of_answers(row, text, layout):
            return _table_under(text, row, layout)
        widest_above[row.separator] = max(width, widest_above[row.separator])
    first = next(delimited.possible_headers(lines), None)
    if first is None:
        return None
    above_numbers = layout.numeric or _is_above_numbers(first, lines, layout)
    if (above_numbers and _names_numbers(first.cells)) or _is_above_text(source, first, lines, layout):
        return _table_under(text, first, layout)
    return None


def _table_under(text: delimited.Text, row: delimited.Header, layout: Layout) -> Table:
    start = TableStart(text.source, row.line, row.cells, delimited.first_rows(text.top, row))
    return tables.table_under(text, row, choose_columns(start, layout))


def _is_line_of_answers(row: delimited.Header, text: delimited.Text, layout: Layout) -> bool:
    """Whether a row such as `id,ms` is data: its cells all come again, or the lines below are no table."""
    if not layout.without_header and not layout.labels:
        return False
    if names_columns(row.cells, layout):
        return False
    rows = delimited.first_rows(text.top, row)
    # A header that comes again whole is that of a second file, joined to the first.
    below = {cell for cells in rows if cells != row.cells for cell in cells}
    if below.issuperset(row.cells):
        return True
    if not delimited.has_single_cells_below(row, rows):
        return False
    heads_answers = any(plain_heading(cell) in layout.headings for cell in row.cells)
    if heads_answers and row.line == 1 and below.isdisjoint(row.cells):
        cause = "The line may be a header above rows that lack a cell, or the first of the answers."
        fix = "If it is a header, give each row all its cells. If not, put a header above it."
        raise text.source.error(cause, fix, row.line)
    return True


def _is_plainly_header(cells: Sequence[str], layout: Layout) -> bool:
    """Whether a row is a header even below a title that is as wide."""
    if not layout.labels:
        return False
    headings = [plain_heading(cell) for cell in cells]
    is_marked = any(heading in _MARKS or PREDICTION.search(heading) for heading in headings)
    return is_marked and ("id" in headings or headings[0] in _MARKS)


def _is_above_text(source: Source, row: delimited.Header, lines: Strings, layout: Layout) -> bool:
    """Whether a row of single words stands above running text, and none of them comes again in its column."""
    are_words = all(re.fullmatch(r"\s*([^\W\d]\w*)?\s*", cell) for cell in row.cells)
    if not layout.labels or len(row.cells) < 2 or not are_words:
        return False
    start = TableStart(source, row.line, row.cells, delimited.first_rows(lines, row))
    if delimited.has_single_cells_below(row, start.rows):
        return False
    if any(cell.strip() in start.sample(plain_heading(cell)) for cell in row.cells):
        return False
    return any(TEXT_HEADING.fullmatch(heading) or start.is_running_text(heading) for heading in start.header)


def _is_above_numbers(row: delimited.Header, lines: Strings, layout: Layout) -> bool:
    """Whether the next row has as many cells, which are several and all numbers."""
    below = next(delimited.possible_headers(lines[row.line :]), None)
    if not layout.every_column or below is None or not 1 < len(row.cells) == len(below.cells):
        return False
    return all(_NUMBER_OR_MISSING.fullmatch(cell.strip()) for cell in below.cells)


def _names_numbers(cells: Sequence[str]) -> bool:
    """Whether a row heads numbers: it has none itself, or it counts its columns from 0 as pandas does."""
    filled = [cell.strip() for cell in cells if cell.strip()]
    if len(filled) > 2 and filled == [str(number) for number in range(len(filled))]:
        return True
    return bool(filled) and not any(map(_NUMBER_OR_MISSING.fullmatch, filled))


def _from_json_lines(source: Source, layout: Layout) -> Table:
    file = json_lines.JsonLines(source)
    header = [plain_heading(key) for key in file.first_keys]
    rows = []
    for record in islice(file.records(), delimited.SAMPLED_ROWS):
        rows.append(["" if record.get(key) is None else str(record[key]) for key in file.first_keys])
    positions = choose_columns(TableStart(source, int(file.lines[0]), file.first_keys, rows), layout)

    def locate(keys: list[str]) -> dict[str, int]:
        return {column: keys.index(header[at]) for column, at in positions.items() if header[at] in keys}

    required = [column for column in positions if not _is_side(column)]
    cells = file.read_cells(locate, required, nested=layout.nested)
    columns = {column: cells[column] for column in positions}
    return tables.tidy_table(source, columns, file.lines, file.first_keys, positions, keep_empty=layout.empty)


def _is_header(cells: Sequence[str], layout: Layout) -> bool:
    if layout.free_text and not all(map(_SHORT_HEADING.fullmatch, cells)):
        return False
    if layout.free_text and len(cells) > 1 and {"text", *layout.inputs} & set(map(plain_heading, cells)):
        return True
    known = {*layout.headings, *map(plain_heading, [*layout.answer_columns, layout.id_column])} - {"", NO_ID}
    if known.intersection(map(plain_heading, cells)):
        return True
    return len(cells) > 1 and bool(possible_ids(cells, layout))


def _without_header(source: Source, layout: Layout) -> Table:
    if source.is_workbook or not layout.without_header:
        raise source.error("No row names the columns.", layout.fix, 1)
    sample = first_lines(source)
    stray_tabs = len(sample) / 2 if layout.free_text else 0
    if sum("\t" in line for line in sample) > stray_tabs:
        return tables.table_without_header(source, "\t", ["id", ANSWER])
    if layout.numeric and sample and all(map(_ID_AND_NUMBER.fullmatch, sample)):
        return tables.table_without_header(source, ";" if ";" in sample[0] else ",", ["id", ANSWER])
    first_cells = {start[1] for line in sample if (start := re.match(r"([^\s,;]+)[,;]\S", line))}
    if len(first_cells) == len(sample) > 1 and plain_heading(layout.id_column) != NO_ID:
        cause = "Each line may be an id and an answer, or one answer with a comma or a semicolon."
        fix = f"Add a header row. If these are no ids, set the option id_column to {NO_ID}."
        raise source.error(cause, fix, 1)
    if layout.free_text:
        return _one_text_a_line(source)
    return tables.table_without_header(source, "\t", [ANSWER])


def _one_text_a_line(source: Source) -> Table:
    lines = source.lines()
    return tables.tidy_table(source, {ANSWER: lines}, np.arange(len(lines)) + 1, (), {}, keep_empty=True)
