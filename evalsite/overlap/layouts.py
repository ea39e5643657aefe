"""Works out a gold's items and answers from its layout, where its technology does not name them."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from evalsite.overlap.readings import SEPARATORS, rows_of, split_cells, texts_of
from evalsite.overlap.records import columns_by_length, read_records
from evalsite.scoring.answer_keys import AnswerKey, RowAnswers, TextAnswers, TokenAnswers

Cells = Sequence[str]

# In a table of many numbers, so many columns are enough to know it by.
_MAX_ANSWER_COLUMNS = 8
_MAX_TITLE_ROWS = 20
_CONLLU_WIDTH = 10
_CONLLU_ANSWERS = slice(2, 8)
_ANSWER_HEADING = re.compile(
    r"(gold|true)|((gold|true|ner)_?)?"
    r"(label|class|score|answer|tag|span|reference|translation|correction|relevance|output)s?|entities"
)
_GIVEN_HEADING = re.compile(
    r"(\w+_)?id|index|text|tokens|sentence\d?|source|input|question|context"
    r"|doc|document|domain|genre|lang|language|split"
)
_NUMBER = re.compile(r"-?[\d.,]+(e-?\d+)?|")


def guess_answer_keys(data: bytes) -> Iterator[AnswerKey]:
    for text in texts_of(data):
        if records := list(read_records(text)):
            yield from _keys_of_records(records)
        elif lines := rows_of(text):
            yield from _keys_of_lines(text, lines)


def _keys_of_records(records: list[object]) -> Iterator[AnswerKey]:
    tables = [table for table in columns_by_length(records) if len(next(iter(table.values()))) > 1]
    if tables:
        headings = [path.split(".")[-1].removesuffix("[]") for path in tables[0]]
        yield from _keys_of_table(headings, list(tables[0].values()))


def _keys_of_lines(text: str, lines: list[str]) -> Iterator[AnswerKey]:
    for separator in SEPARATORS + " ":
        rows = split_cells(lines, separator)
        width, times = Counter(map(len, rows)).most_common(1)[0]
        is_text = separator == " " and width > _CONLLU_WIDTH
        is_tabbed = separator == "\t" and sum(len(row) > 1 for row in rows) > len(rows) / 2
        if not is_tabbed and (width == 1 or is_text or times < 0.8 * len(rows)):
            continue
        width = max(width, 2)
        columns = [_cells_at(rows, index) for index in range(width)]
        lengths = [length for block in re.split(r"\n\s*\n", text) if (length := len(rows_of(block)))]
        if len(lengths) > 2 and len(lines) > 2 * len(lengths) and len(rows) == len(lines):
            yield from _keys_of_tokens(columns, lengths)
        else:
            yield from _keys_of_table(*_under_header(columns))
        return
    yield from _keys_of_table([""], [lines])


def _cells_at(rows: list[list[str]], index: int) -> list[str]:
    return [row[index] if index < len(row) else "" for row in rows]


def _keys_of_tokens(columns: list[list[str]], lengths: list[int]) -> Iterator[AnswerKey]:
    """The last column that varies is the answer. Those before it may be features of the input."""
    token = 1 if len(columns) > 2 and _is_numeric(columns[0]) else 0
    others = columns[_CONLLU_ANSWERS] if token and len(columns) == _CONLLU_WIDTH else columns[token + 1 :]
    varying = [cells for cells in others if len(set(cells)) > 1]
    if varying:
        yield TokenAnswers(varying[-1], columns[token], lengths)


def _under_header(columns: list[list[str]]) -> tuple[list[str], list[list[str]]]:
    for row in range(min(_MAX_TITLE_ROWS, len(columns[0]) - 1)):
        headings = [cells[row] for cells in columns]
        for heading, cells in zip(headings, columns, strict=True):
            is_known = _is_headed(_ANSWER_HEADING, heading) or heading.strip().lower() == "id"
            if is_known and cells.count(heading) == 1:
                return headings, [cells[row + 1 :] for cells in columns]
    return [""] * len(columns), columns


def _keys_of_table(headings: list[str], columns: list[list[str]]) -> Iterator[AnswerKey]:
    if len(columns) == 1:
        yield TextAnswers(columns[0])
        return
    answer_positions = _answer_positions(headings, columns)[:_MAX_ANSWER_COLUMNS]
    others = [cells for position, cells in enumerate(columns) if position not in answer_positions]
    keys: list[list[Cells]] = [[cells] for cells in others if _variety(cells) > 0.8]
    if not keys and len(others) > 1:
        keys = [[others[0], max(others[1:], key=_variety)]]
    elif not keys and others:
        keys = [[others[0]]]
    for position in answer_positions:
        answers = columns[position]
        yield RowAnswers(answers)
        for key in keys:
            yield RowAnswers(answers, key)
        if keys and (in_order := _in_order_of(keys[0][0], answers)) != answers:
            yield RowAnswers(in_order)


def _answer_positions(headings: list[str], columns: list[list[str]]) -> list[int]:
    """The columns headed as answers, or else those of numbers, or else the last."""
    varying = [position for position, cells in enumerate(columns) if len(set(cells[1:])) > 1]
    if headed := [position for position in varying if _is_headed(_ANSWER_HEADING, headings[position])]:
        return headed
    unknown = [position for position in varying if not _is_headed(_GIVEN_HEADING, headings[position])]
    if len(columns) == 2 and unknown[:1] == [0] and _variety(columns[0]) < 0.5 < _variety(columns[1]):
        return [0]
    unknown = [position for position in unknown if position]
    numeric: list[int] = []
    for position in reversed(unknown):
        if not _is_numeric(columns[position]):
            break
        numeric.append(position)
    return numeric or unknown[-1:]


def _in_order_of(ids: Cells, answers: Cells) -> list[str]:
    """The answers in the order in which an input is handed out, with q2 before q10."""
    rows = sorted(range(len(ids)), key=lambda row: (len(ids[row]), ids[row]))
    return [answers[row] for row in rows]


def _is_headed(pattern: re.Pattern[str], heading: str) -> bool:
    return bool(pattern.fullmatch(re.sub(r"[\s-]", "_", heading.strip('"# ').lower())))


def _is_numeric(cells: Cells) -> bool:
    """The first cell may be a heading."""
    return all(_NUMBER.fullmatch(cell.strip()) for cell in set(cells[1:]))


def _variety(cells: Cells) -> float:
    return len(set(cells)) / len(cells)
