"""Chooses and reads the columns of a table whose answer is a row of numbers: scores, marks or probabilities.

Headings alone do not tell such columns from the text beside them, so their cells are looked at too.
"""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace

import msgspec
import numpy as np
import pyarrow.compute as pc

from evalsite.common.arrays import Floats, Strings, ints, matches, strings, take
from evalsite.common.errors import InputError, counted, quote, quote_some, refuse_any
from evalsite.scoring.files.column_choice import GOLD_HEADING, PREDICTION, several_fit
from evalsite.scoring.tables import Table, delimited
from evalsite.scoring.tables.choice import ANSWER, Layout, may_hold_ids
from evalsite.scoring.tables.headings import plain_heading
from evalsite.scoring.tables.layouts import answer_columns, checked_records
from evalsite.scoring.tables.numbers import are_numbers, read_numbers

_SAMPLED_ROWS = 200
_OBJECT = msgspec.json.Decoder(dict[str, str | int | float | bool])
_OBJECT_FIX = 'Write one such as {"joy": 0.5, "fear": 0.5}, with the same keys in every row.'
_AFFIX = r"(?:y_)?(?:pred(?:s|icted|ictions?)?|prob(?:s|as?|abilit(?:y|ies))?|p|score|class|label)"
_AFFIXED = re.compile(rf"^{_AFFIX}(?:_|(?=\d))|_{_AFFIX}$")


def heading_of(table: Table, column: str) -> str:
    """A column's heading, as the file writes it."""
    return table.read_from.get(column, column)


def header_line(table: Table) -> int:
    return max(int(table.lines[0]) - 1, 1)


def holds_numbers(table: Table, column: str) -> bool:
    """Whether most of its first cells that are filled are numbers, truth values or lists."""
    cells = table.columns[column]
    sample = take(cells, np.flatnonzero(ints(pc.binary_length(cells)))[:_SAMPLED_ROWS])
    fitting = are_numbers(sample) | matches(sample, r"(?i)^(true|false|nan|\[.*\]|\{.*\})$")
    return 2 * int(fitting.sum()) > len(sample)


def choose_in_gold(table: Table, layout: Layout) -> list[str]:
    """The columns that the user names, the one with a listed heading, the only one, or all of numbers."""
    columns = answer_columns(table)
    if layout.answer_columns or len(columns) == 1:
        return columns
    marked = [column for column in columns if column in layout.headings]
    if len(marked) > 1:
        raise _ambiguous(table, marked, "gold_column")
    chosen = marked or [column for column in columns if holds_numbers(table, column)]
    # Beside one column of numbers, another may hold labels.
    may_be_labels = not layout.numeric and not marked and len(chosen) == 1
    if not chosen or may_be_labels or any(map(PREDICTION.search, chosen)):
        raise _ambiguous(table, columns, "gold_column")
    return chosen


def choose_in_system(
    table: Table, layout: Layout, names: Sequence[str], gold_headings: Sequence[str]
) -> list[str]:
    """A column for each of the names, in their order, or else the one column that holds all of an answer."""
    columns = answer_columns(table)
    if layout.answer_columns or len(columns) == 1:
        return columns
    chosen = _for_each_name(table, columns, names) if len(names) > 1 else []
    if not chosen:
        chosen = _one_column(table, columns, layout, names, gold_headings)
    if set(chosen).issubset(gold_headings):
        # These may be a copy of the gold, with the predictions beside it.
        rivals = [column for column in columns if column not in chosen and not GOLD_HEADING.search(column)]
        if layout.numeric or len(chosen) > 1:
            rivals = [name for name in rivals if PREDICTION.search(name) or holds_numbers(table, name)]
        if rivals:
            raise _ambiguous(table, [*rivals, *chosen], "system_column")
    return chosen


def with_answers(table: Table, chosen: Sequence[str], layout: Layout, *, may_be_empty: bool = False) -> Table:
    """The table with these answer columns, in this order, and no others."""
    unread = [column for column in answer_columns(table) if column not in chosen]
    if unread and "id" not in table.columns and not layout.id_column:
        raise may_hold_ids(table.source, heading_of(table, unread[0]), header_line(table))
    if "id" in table.columns and not table.header and re.fullmatch(r"-?\d*\.\d+(e.*)?", table.cell("id", 0)):
        raise table.source.error("No row names the columns.", layout.fix, 1)
    kept = {name: name for name in table.columns if name not in answer_columns(table)}
    for column in chosen:
        kept[column] = ANSWER if len(chosen) == 1 else column
    table = table.select(kept)
    return checked_records(table, [] if may_be_empty else answer_columns(table))


def holds_lists(table: Table) -> bool:
    """Whether the one answer column holds a list or an object for each row."""
    return ANSWER in table.columns and table.cell(ANSWER, 0).startswith(("[", "{"))


def spread_out(table: Table) -> Table:
    """A column for each place of the rows' lists of numbers, or for each key of their objects."""
    return as_columns(table) if holds_lists(table) else table


def as_columns(table: Table) -> Table:
    """The table spread out, for answers that are known to be lists, with or without their brackets."""
    spread = _by_key(table) if table.cell(ANSWER, 0).startswith("{") else _by_place(table)
    table = table.without(ANSWER)
    # The mark keeps a key such as "id" apart from the table's own columns.
    columns = {f":{heading}": numbers for heading, numbers in spread.items()}
    read_from = {f":{heading}": heading for heading in spread}
    return replace(table, columns={**table.columns, **columns}, read_from={**table.read_from, **read_from})


def answer_headings(table: Table) -> tuple[str, ...]:
    return tuple(heading_of(table, column) for column in answer_columns(table))


def read_rows_of_numbers(table: Table, columns: Sequence[str], **bounds: float) -> Floats:
    """Rows by columns, with each column in one piece of memory."""
    return np.stack([read_numbers(table, column, **bounds) for column in columns]).T


def in_order_of(table: Table, names: Sequence[str], fix: str) -> list[str]:
    """The answer columns, once it is known that they are one for each name. Lists go by position."""
    columns = answer_columns(table)
    headed = dict(zip(map(plain_heading, answer_headings(table)), columns, strict=True))
    if len(columns) != len(names):
        wanted = f"{len(names):,}: {quote_some(names)}" if len(names) > 1 else "1"
        cause = f"A row has {counted(len(columns), 'number')}, but the task asks for {wanted}."
        raise table.source.error(cause, fix, table.lines[0])
    if len(names) > 1 and (named := _for_each_name(table, list(headed), names)):
        return [headed[heading] for heading in named]
    if len(names) > 1 and columns[0].startswith(":") and not are_places(list(headed)):
        raise table.source.error("The objects' keys are not the task's.", fix, table.lines[0])
    return columns


def _by_place(table: Table) -> dict[str, Strings]:
    """A column for each place of lists, as JSON, Python or NumPy writes them."""
    inner = pc.utf8_trim(pc.replace_substring_regex(table.columns[ANSWER], "[\"']", ""), "[] \n")
    lists = pc.split_pattern_regex(inner, r"\s*,\s*|\s+")
    lengths = ints(pc.list_value_length(lists))
    width = int(lengths[0])
    _refuse_too_wide(table, width)
    cause = f"The list does not have {counted(width, 'number')}, as the first has."
    refuse_any(table.problems(lengths != width, cause, "Give as many in every row."))
    starts = np.arange(len(table)) * width
    return {str(place): take(lists.flatten(), starts + place) for place in range(width)}


def _by_key(table: Table) -> dict[str, Strings]:
    cells: dict[str, list[str]] = {}
    for text, line in zip(table.columns[ANSWER].to_pylist(), table.lines, strict=True):
        try:
            row = _OBJECT.decode(text if '"' in text else text.replace("'", '"'))
        except msgspec.DecodeError:
            raise table.source.error("This is not an object of numbers.", _OBJECT_FIX, line) from None
        _refuse_too_wide(table, len(row))
        if not row or (cells and row.keys() != cells.keys()):
            raise table.source.error("The object lacks a key, or has one too many.", _OBJECT_FIX, line)
        for key, number in row.items():
            cells.setdefault(key, []).append(str(number))
    return {key: strings(numbers) for key, numbers in cells.items()}


def _refuse_too_wide(table: Table, width: int) -> None:
    if width > delimited.MAX_COLUMNS:
        cause = f"The row has more than {delimited.MAX_COLUMNS:,} numbers."
        raise table.source.error(cause, "Give fewer.", table.lines[0])


def are_places(headings: Sequence[str]) -> bool:
    return list(headings) == [str(place) for place in range(len(headings))]


def _for_each_name(table: Table, headings: Sequence[str], names: Sequence[str]) -> list[str]:
    """The heading for each name, such as `joy`, `joy_pred` or `p_joy` for joy. Nothing if one has none."""
    positions = _positions(names)
    candidates: list[list[str]] = [[] for _ in names]
    for heading in headings:
        position = _position_of(heading, positions)
        if position is not None:
            candidates[position].append(heading)
    if not all(candidates):
        return list(headings) if are_places(headings) else []
    for found in candidates:
        if len(found) > 1:
            raise _ambiguous(table, found, "system_column")
    return [found[0] for found in candidates]


def name_in_heading(heading: str, names: Sequence[str]) -> int | None:
    """The position of the name that this heading is for."""
    return _position_of(plain_heading(heading), _positions(names))


def _positions(names: Sequence[str]) -> dict[str, int]:
    return {plain_heading(name): position for position, name in enumerate(names)}


def _position_of(heading: str, positions: Mapping[str, int]) -> int | None:
    return positions.get(heading, positions.get(_AFFIXED.sub("", heading, count=1)))


def _one_column(
    table: Table, columns: Sequence[str], layout: Layout, names: Sequence[str], gold_headings: Sequence[str]
) -> list[str]:
    marked = [column for column in columns if column in layout.headings or PREDICTION.search(column)]
    if len(names) > 1 and (len(marked) != 1 or any(plain_heading(name) in columns for name in names)):
        missing = [name for name in names if plain_heading(name) not in columns]
        if missing and (len(missing) < len(names) or not marked):
            cause = f"No column is headed {quote(missing[0])}."
            raise table.source.error(cause, layout.fix, header_line(table))
    marked = marked or [column for column in columns if column in gold_headings]
    marked = marked or [column for column in columns if holds_numbers(table, column)]
    if len(marked) != 1 or GOLD_HEADING.search(marked[0]):
        raise _ambiguous(table, marked if len(marked) > 1 else columns, "system_column")
    return marked


def _ambiguous(table: Table, columns: Sequence[str], option: str) -> InputError:
    listed = [quote(heading_of(table, column)) for column in columns]
    return several_fit(listed, "answers", option, table.source.name, header_line(table))
