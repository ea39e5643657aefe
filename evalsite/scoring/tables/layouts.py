"""Finds the id and the answers in a table under whatever headings its task gave them.

Where exactly one reading fits, it is used. Where several do, the refusal lists them and names the option.
"""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pyarrow.compute as pc

from evalsite.common.errors import InputError, Problem, quote, refuse_any
from evalsite.scoring import tables
from evalsite.scoring.arrays import Strings, ints
from evalsite.scoring.file_kinds import first_lines
from evalsite.scoring.sources import Source
from evalsite.scoring.tables import Headings, Table, delimited, json_lines
from evalsite.scoring.tables.headings import column_positions, plain_heading

# The name of the one answer column. Several keep their headings as their names.
ANSWER = "answer"
# The value of `id_column` that matches records by position.
NO_ID = "none"
SIDE_COLUMNS: Headings = {"document": ("document_id", "doc_id", "doc"), "domain": ("genre",), "text": ()}
_ID = re.compile(r"(?i:^(q?id|idx|index)$|[\s_-]id$)|[a-z]I[Dd]$")
# Unlike `1,5`, which may be one number.
_ID_AND_NUMBER = re.compile(r"(?![-+]?\d+,\d+\s*$)[^\s,;\[{]+(,[^,;]+|;[^;]+)")
_NUMBER_OR_MISSING = re.compile(r"[\W\d_eE]*\d[\W\d_eE]*|\W*(nan|n/?a|null|none|inf|true|false)\W*", re.I)
_SHORT_HEADING = re.compile(r"\s*(#\s*)?([\w.:()/-]{1,40} ?){0,3}+\s*")
# What systems put beside their answers, and what never holds a rival answer.
REMARKS = ("", "remarks", "note", "notes", "comment", "comments", "meta", "tokens")
_CONFIDENCES = ("score", "scores", "confidence", "probability", "logprob")
# Starts the name of an input column other than `text`.
INPUT = "input:"
PREDICTION = re.compile(r"(^|_)pred(s|icted|ictions?)?(_|$)")


@dataclass(frozen=True)
class Layout:
    """What a technology accepts as a table of records. A record is a row with an id and its answers."""

    # The sentence that tells users what to give.
    fix: str
    # Plain headings that mark the answer among other columns.
    headings: Sequence[str] = ()
    # Whether all further columns are answers where none has such a heading.
    several: bool = False
    # Whether all further columns are read whatever their headings, to be chosen by their cells.
    every_column: bool = False
    # Whether answers are numbers, so that a first row without any is a header, whatever it says.
    numeric: bool = False
    # Whether answers are running text. Then `text` may head them, and a blank line is an empty answer.
    free_text: bool = False
    # Headings of what participants work on, beside `text`.
    inputs: Sequence[str] = ()
    # Whether an answer may be empty, and whether in JSON it may be a list or an object.
    empty: bool = False
    nested: bool = False
    # Whether a file without a header is `id<TAB>answer`, or one answer a line.
    without_header: bool = False
    # The user's own choices, by heading.
    id_column: str = ""
    answer_columns: Sequence[str] = ()
    # Set for a system's file: the gold's plain heading of its ids, or "".
    gold_id: str | None = None


def read_records(source: Source, layout: Layout) -> Table:
    """The answers, with `id`, `text`, `document` and `domain` where the file has them."""
    table = _under_header(source, layout)
    if table is None:
        table = _without_header(source, layout)
    return checked_records(table, [] if layout.empty else answer_columns(table))


def answer_columns(table: Table) -> list[str]:
    return [column for column in table.columns if column != "id" and not _is_side(column)]


def input_columns(table: Table) -> list[str]:
    return [column for column in table.columns if column == "text" or column.startswith(INPUT)]


def refuse_possible_copy(system: Table, known: Collection[str]) -> None:
    """Refuse a system's answers that may be a copy of the gold, with its own in a column of unknown meaning.

    `known` has the plain headings that raise no such doubt, such as those of the gold's other columns.
    """
    heading = system.read_from.get(ANSWER, "")
    if PREDICTION.search(plain_heading(heading)):
        return
    read = map(plain_heading, system.read_from.values())
    explained = {*read, *known, *REMARKS, *_CONFIDENCES}
    rivals = [name for name in system.header if name not in explained and not _ID.search(name)]
    if rivals:
        cause = f"Any of the columns {', '.join(map(quote, [heading, *rivals[:9]]))} could hold the answers."
        raise system.source.error(cause, "Keep one of them, or name it with the option system_column.", 1)


def _is_side(column: str) -> bool:
    return column in SIDE_COLUMNS or column.startswith(INPUT)


def checked_records(table: Table, answers: Sequence[str]) -> Table:
    """The table with plain ids, once every row is known to have its id, its document and these answers."""
    if "id" in table.columns:
        table = replace(table, columns={**table.columns, "id": tables.whole_numbers(table.columns["id"])})
    refuse_any(_empty_cells(table, ["id", *answers, "document"]))
    return table


def _empty_cells(table: Table, columns: Sequence[str]) -> Iterator[Problem]:
    for column in columns:
        if column in table.columns:
            empty = ints(pc.binary_length(table.columns[column])) == 0
            if column != "document" or not empty.all():
                yield from table.problems(empty, f"The row has no {column}.", "Fill it in.")


def _under_header(source: Source, layout: Layout) -> Table | None:
    if source.is_workbook:
        return tables.from_one_sheet(source, lambda sheet: _under_header(sheet, layout))
    if json_lines.is_json(source):
        return _from_json_lines(source, layout)
    lines = delimited.read_lines(source)
    widest_above = dict.fromkeys(delimited.SEPARATORS, 0)
    for row in delimited.possible_headers(lines):
        # Below a row that is as wide, a word such as "index" is data. A title is narrower.
        width = sum(bool(cell.strip()) for cell in row.cells)
        if width > widest_above[row.separator] and _is_header(row.cells, layout):
            return tables.table_under(source, lines, row, _choose(source, row.line, row.cells, layout))
        widest_above[row.separator] = max(width, widest_above[row.separator])
    first = next(delimited.possible_headers(lines), None)
    if first and (layout.numeric or _is_above_numbers(first, lines, layout)) and _names_numbers(first.cells):
        return tables.table_under(source, lines, first, _choose(source, first.line, first.cells, layout))
    return None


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
    positions = _choose(source, int(file.lines[0]), file.first_keys, layout)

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
    return len(cells) > 1 and bool(_possible_ids(cells, layout))


def _possible_ids(cells: Sequence[str], layout: Layout) -> list[str]:
    found = []
    for cell in filter(None, map(str.strip, cells)):
        heading = plain_heading(cell)
        if (_ID.search(cell) or heading == layout.gold_id) and heading not in SIDE_COLUMNS["document"]:
            found.append(heading)
    return found


def _choose(source: Source, line: int, cells: Sequence[str], layout: Layout) -> dict[str, int]:
    """The position of each column to read."""
    header = [plain_heading(cell) for cell in cells]
    answer_option = "gold_column" if layout.gold_id is None else "system_column"

    def position(heading: str) -> int:
        if plain_heading(heading) not in header:
            raise source.error(f"No column is headed {quote(heading)}.", layout.fix, line)
        return header.index(plain_heading(heading))

    def ambiguous(headings: Sequence[str], what: str, option: str) -> InputError:
        cause = f"Any of the columns {', '.join(map(quote, headings[:10]))} could hold the {what}."
        return source.error(cause, f"Keep one of them, or name it with the option {option}.", line)

    possible_ids = _possible_ids(cells, layout)
    ids = [heading for heading in possible_ids if heading == layout.gold_id]
    ids = ids or [heading for heading in possible_ids if heading == "id"] or possible_ids
    if layout.id_column:
        ids = [] if layout.id_column == NO_ID else [plain_heading(layout.id_column)]
    if len(set(ids)) > 1:
        raise ambiguous(ids, "ids", "id_column")

    side = column_positions(header, SIDE_COLUMNS)
    for heading in map(plain_heading, layout.inputs):
        if heading in header and heading != "text":
            side = {column: at for column, at in side.items() if header[at] != heading}
            side[INPUT + heading] = header.index(heading)
    taken = {"", *ids, *possible_ids, *(header[at] for at in side.values())}
    others = [heading for heading in header if heading not in taken]
    answers = [plain_heading(heading) for heading in layout.answer_columns] or _marked_answers(others, layout)
    if layout.free_text and not answers and "text" in side and "text" not in layout.inputs:
        others.append("text")
    reads_all = layout.every_column and not layout.answer_columns
    if reads_all or (not answers and (layout.several or len(others) == 1)):
        answers = others
    elif not layout.answer_columns and len(answers or others) > 1:
        raise ambiguous(answers or others, "answers", answer_option)
    if not answers:
        raise source.error("No column holds the answers.", layout.fix, line)

    unread = [heading for heading in others if heading not in answers]
    if unread and not ids and not layout.id_column:
        # Rows would be matched by position, in silence, where their ids stand under another heading.
        fix = f"Name the column of ids with the option id_column, or set it to {NO_ID}."
        raise source.error(f"The table has a column {quote(unread[0])}, but none headed `id`.", fix, line)

    chosen = {"id": position(ids[0])} if ids else {}
    for heading in answers:
        chosen[ANSWER if len(answers) == 1 else heading] = position(heading)
    # A column that holds ids or answers is never also the text, which participants are given.
    return chosen | {column: at for column, at in side.items() if at not in chosen.values()}


def _marked_answers(headings: Sequence[str], layout: Layout) -> list[str]:
    is_system = layout.gold_id is not None
    return [name for name in headings if name in layout.headings or (is_system and PREDICTION.search(name))]


def _without_header(source: Source, layout: Layout) -> Table:
    if source.is_workbook or not layout.without_header:
        raise source.error("No row names the columns.", layout.fix, 1)
    sample = first_lines(source)
    tabbed = sum("\t" in line for line in sample)
    if tabbed > (len(sample) / 2 if layout.free_text else 0):
        return tables.table_without_header(source, "\t", ["id", ANSWER])
    if layout.numeric and sample and all(map(_ID_AND_NUMBER.fullmatch, sample)):
        return tables.table_without_header(source, ";" if ";" in sample[0] else ",", ["id", ANSWER])
    possible_ids = {start[1] for line in sample if (start := re.match(r"([^\s,;]+)[,;]\S", line))}
    if len(possible_ids) == len(sample) > 1:
        cause = "Each line may be an id and an answer, or one answer with a comma or a semicolon."
        raise source.error(cause, layout.fix, 1)
    if layout.free_text:
        lines = source.lines()
        return tables.tidy_table(source, {ANSWER: lines}, np.arange(len(lines)) + 1, (), {}, keep_empty=True)
    return tables.table_without_header(source, "\t", [ANSWER])
