"""Reads strings from a table or from plain lines, with a gold's accepted answers, and checks them."""

import ast
import re
import unicodedata
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import chain

import msgspec
import numpy as np
import pyarrow.compute as pc

from evalsite.common.arrays import bools, holds_any, ints, strings
from evalsite.common.errors import counted, quote, refuse_any
from evalsite.scoring.files.kinds import (
    CHECKER_OUTPUT,
    CONLLU,
    JSON_LINES,
    M2,
    first_lines,
    likeness_warnings,
    refuse_other_formats,
)
from evalsite.scoring.files.sources import Source
from evalsite.scoring.tables import Table, json_lines
from evalsite.scoring.tables.choice import ANSWER, NO_ID
from evalsite.scoring.tables.headings import plain_heading
from evalsite.scoring.tables.layouts import answer_columns, input_columns
from evalsite.scoring.technologies.text.words import normalised

FIX = "Give a table with the columns `id` and `answer`, `id<TAB>answer` on each line, or one answer a line."
_EITHER = ("answer", "summary", "transcript", "transcription", "translation", "label", "output", "response")
# A cell under one of these headings may list several answers.
_LISTING = ("answers", "references", "targets", "labels")
GOLD_HEADINGS = (*_EITHER, *_LISTING, "reference", "target", "gold")
SYSTEM_HEADINGS = (*_EITHER, "prediction", "predictions", "hypothesis", "hyp", "generated", "generated_text")
# What participants work on. Only these and `text` go into the input.
INPUT_HEADINGS = ("question", "context", "passage", "source", "src", "input", "prompt", "article", "word")
OTHER_KINDS = (M2, CHECKER_OUTPUT, CONLLU)
# Kaldi writes `utt-1 the words`, and sclite `the words (utt-1)`.
_UTTERANCE_IDS = (r"(\S*\d\S*)(?: .*)?", r".*\((\S*\d\S*)\)\s*")
_LEAST_LINES_TO_TELL = 3
_BRACKETED_STRING = re.compile(rb'" *[\[{]')
# An input column is withheld when it repeats the answer in more than this share of the first rows.
MOST_REPEATED = 0.9
SAMPLED_ROWS = 200
_Answer = str | int


class _TextObject(msgspec.Struct):
    """As SQuAD writes an answer, or as its copies write all of them."""

    text: _Answer | list[_Answer]


def refuse_other_kinds(source: Source, id_column: str) -> None:
    refuse_other_formats(source, OTHER_KINDS, FIX)
    lines = first_lines(source)
    if id_column == NO_ID or len(lines) < _LEAST_LINES_TO_TELL or not any(" " in line for line in lines):
        return
    if source.is_plain or source.is_workbook or json_lines.is_json(source):
        return
    if any("\t" in line for line in lines):
        return
    for pattern in _UTTERANCE_IDS:
        ids = {found[1] for line in lines if (found := re.fullmatch(pattern, line))}
        if len(ids) == len(lines) and not any("," in name or ";" in name for name in ids):
            fix = f"Write `id<TAB>answer`. If these are no ids, set the option id_column to {NO_ID}."
            raise source.error("Each line seems to hold an id, which would be scored as a word.", fix, 1)


def accepted_answers(table: Table, further: Sequence[list[str]]) -> list[list[str]]:
    """Each row's answers: those in its columns, and then those from further files.

    An empty cell is no answer beside others. Alone, it says that the right output is empty.
    """
    columns = [_answers_in(table, column) for column in answer_columns(table)]
    for answers in further:
        columns.append([[answer] for answer in answers])
    if len(columns) == 1:
        return [answers or [""] for answers in columns[0]]
    accepted = []
    for cells in zip(*columns, strict=True):
        filled = [answer for answer in chain.from_iterable(cells) if answer]
        accepted.append(filled or [""])
    return accepted


def _answers_in(table: Table, column: str) -> list[list[str]]:
    cells: list[str] = table.columns[column].to_pylist()
    is_listing = plain_heading(table.read_from.get(column, "")) in _LISTING
    if not is_listing and not json_lines.is_json(table.source):
        return [[cell] for cell in cells]
    strings_at = set() if is_listing else _rows_of_bracketed_strings(table, column)
    rows = []
    for row, cell in enumerate(cells):
        listed = _listed(cell) if cell.startswith(("[", "{")) and row not in strings_at else [cell]
        if listed is None and is_listing:
            fix = 'Write a list such as ["Paris", "in Paris"].'
            raise table.source.error(f"{quote(cell)} is not a list of answers.", fix, table.lines[row])
        rows.append([cell] if listed is None else listed)
    return rows


def _rows_of_bracketed_strings(table: Table, column: str) -> set[int]:
    """In JSON, the string `"[1, 2]"` is one answer, although its cell is like that of a list."""
    if not holds_any(table.columns[column], b"[{") or not _BRACKETED_STRING.search(table.source.data):
        return set()
    records = json_lines.JsonLines(table.source).records()
    key = table.read_from[column]
    return {row for row, record in enumerate(records) if isinstance(record.get(key), str)}


def _listed(cell: str) -> list[str] | None:
    """The answers in a list as JSON or Python writes it. None if the cell is no such list."""
    value = None
    try:
        value = msgspec.json.decode(cell)
    except (msgspec.DecodeError, RecursionError):
        # NumPy leaves the commas out, and Python would join its strings into one.
        if cell.startswith("['") and not re.search(r"""['"]\s+['"]""", cell):
            with suppress(SyntaxError, ValueError, TypeError, MemoryError, RecursionError):
                value = ast.literal_eval(cell)
    try:
        items = msgspec.convert(value, list[_Answer | _TextObject] | _TextObject)
    except msgspec.ValidationError:
        return None
    answers: list[_Answer] = []
    for item in items if isinstance(items, list) else [items]:
        text = item.text if isinstance(item, _TextObject) else item
        answers += text if isinstance(text, list) else [text]
    return [unicodedata.normalize("NFC", str(answer)).strip() for answer in answers]


def without_blank_end(table: Table, kept: int) -> Table:
    """Plain lines without the blank ones that end the file, beyond the first `kept` lines."""
    if table.header or "id" in table.columns:
        return table
    filled = np.flatnonzero(ints(pc.binary_length(table.columns[ANSWER])))
    return table.take(np.arange(min(max(filled.max(initial=0) + 1, kept), len(table))))


def refuse_other_order(system: Table, gold: Table) -> None:
    """Rows without ids are matched by position, which the input beside them may show to be wrong."""
    if "id" in system.columns:
        return
    for column in input_columns(gold):
        if column in system.columns:
            differs = bools(pc.not_equal(system.columns[column], gold.columns[column]))
            cause = f"The row's {quote(system.read_from[column])} is not the input's at this position."
            refuse_any(system.problems(differs, cause, "Keep the order of the input, or give its ids."))


def with_one_answer(table: Table, answers: list[str], without: Sequence[str]) -> Table:
    """The table with these answers in place of its own columns of answers."""
    own = answer_columns(table)
    columns = {name: cells for name, cells in table.columns.items() if name not in (*own, *without)}
    read_from = dict(table.read_from)
    if own[0] in read_from:
        read_from[ANSWER] = read_from[own[0]]
    return replace(table, columns={**columns, ANSWER: strings(answers)}, read_from=read_from)


def repeats_answers(table: Table, column: str, answers: list[str]) -> bool:
    """Whether a column holds the answers again, but for letter case and punctuation."""
    plain = partial(normalised, lowercase=True, strip_punctuation=True, squad=False)
    texts = plain(table.columns[column][:SAMPLED_ROWS].to_pylist())
    wanted = plain(answers[:SAMPLED_ROWS])
    return sum(map(str.__eq__, texts, wanted)) > MOST_REPEATED * len(texts)


def other_kind_warnings(table: Table) -> list[str]:
    """One stray line at its top makes plain lines of JSON Lines."""
    return likeness_warnings(table.source, OTHER_KINDS if table.header else (*OTHER_KINDS, JSON_LINES))


def joined_word_warnings(table: Table, answers: list[str]) -> list[str]:
    lines = [table.lines[row] for row, answer in enumerate(answers) if "\N{NO-BREAK SPACE}" in answer]
    if not lines:
        return []
    where = f"{counted(len(lines), 'answer')}, first in line {min(lines)}"
    return [f"A no-break space stands in {where}. As in jiwer, it is not a plain space, and parts no words."]


def empty_warnings(table: Table, answers: list[str], outcome: str) -> list[str]:
    lines = [table.lines[row] for row, answer in enumerate(answers) if not answer]
    if not lines:
        return []
    return [f"The file has {counted(len(lines), 'empty answer')}, the first in line {min(lines)}. {outcome}"]
