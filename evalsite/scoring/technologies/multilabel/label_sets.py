"""Reads a set of labels for each row: from 0/1 columns, from a list, or from one cell with separators."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import chain

import msgspec
import numpy as np
import pyarrow.compute as pc

from evalsite.common import limits
from evalsite.common.arrays import Bools, Ints, Strings, distinct, encode, ints, matches, strings, take
from evalsite.common.errors import quote
from evalsite.scoring.counts import Tally
from evalsite.scoring.labels.matching import plain_label, plain_labels
from evalsite.scoring.tables import Table
from evalsite.scoring.tables.answer_tables import as_columns
from evalsite.scoring.tables.choice import ANSWER
from evalsite.scoring.tables.numbers import refuse_cells

SEPARATORS = ",;|"
# Values of the option `separator` that could not be typed as they are. No label holds a tab.
NAMED_SEPARATORS = {"space": " ", "none": "\t"}
_MARKS = {"0": 0, "1": 1, "false": 0, "true": 1, "no": 0, "yes": 1}
_MARK = r"""["']?([01](\.0*)?|true|false)["']?"""
_LIST_OF_MARKS = rf"(?i)^\[?\s*{_MARK}([,\s]+{_MARK})+\s*\]?$"
_OBJECT = r"""^\{\s*("[^"]*"|'[^']*')\s*:"""
_LIST = msgspec.json.Decoder(list[str | int | float])
_QUOTED = re.compile(r"'([^']*)'|\"([^\"]*)\"")
_LIST_FIX = 'Write one such as ["joy", "fear"], or [] for no label.'
_SEPARATOR_FIX = 'Give lists such as ["a", "b"], or set the option separator to a sign, `space` or `none`.'


def with_marks_spread_out(table: Table) -> Table:
    """Lists of only 0 and 1, or objects, are marks for each label, and no lists of labels."""
    if ANSWER not in table.columns:
        return table
    _, cells = distinct(table.columns[ANSWER])
    if matches(cells, _OBJECT).all() or matches(cells, _LIST_OF_MARKS).all():
        return as_columns(table)
    return table


def read_marked(table: Table, columns: Sequence[str], labels: Sequence[str]) -> Tally:
    """From a 0/1 column for each label."""
    marked = np.stack([_read_column(table, column) for column in columns], axis=1)
    row, position = np.divmod(np.flatnonzero(marked), len(columns))
    return Tally(row.astype(np.int32), *plain_labels(position.astype(np.int32), labels))


def read_sets(table: Table, separator: str, known: Sequence[str]) -> Tally:
    """From the one answer column. `known` are labels that the file's author may know."""
    _refuse_lost_rows(table)
    cell_code, cells = distinct(table.columns[ANSWER])
    texts: list[str] = cells.to_pylist()
    plain = [text for text in texts if not _is_list(text)]
    separator = NAMED_SEPARATORS.get(separator, separator) or _find_separator(table, plain, known)
    names: list[str] = []
    ends = [0]
    for code, text in enumerate(texts):
        parts = _listed(text) if _is_list(text) else text.split(separator)
        if parts is None:
            line = table.lines[np.argmax(cell_code == code)]
            raise table.source.error(f"{quote(text)} is not a list of labels.", _LIST_FIX, line)
        names += filter(str.strip, parts)
        ends.append(len(names))
    name_code, spellings = distinct(strings(names))
    _refuse_odd_labels(table, spellings)
    label, labels = plain_labels(name_code, spellings.to_pylist())
    row, entry = spread_over(cell_code, np.array(ends))
    return without_repeats(Tally(row, label[entry], labels))


def spread_over(group: Ints, ends: Ints) -> tuple[Ints, Ints]:
    """Each thing's number once for each entry of its group, and those entries. `ends` starts with 0."""
    sizes = np.diff(ends)[group]
    thing = np.repeat(np.arange(len(group), dtype=np.int32), sizes)
    return thing, np.arange(len(thing)) + (ends[group] - (np.cumsum(sizes) - sizes))[thing]


def pair_codes(tally: Tally, width: int) -> Ints:
    return tally.sentence.astype(np.int64) * width + tally.label


def without_repeats(tally: Tally) -> Tally:
    width = max(len(tally.labels), 1)
    codes = np.sort(pair_codes(tally, width))
    row, label = np.divmod(codes[np.diff(codes, prepend=-1) > 0], width)
    return Tally(row.astype(np.int32), label.astype(np.int32), tally.labels)


def _read_column(table: Table, column: str) -> Bools:
    code, spellings = encode(table.columns[column])
    marks = np.array([_MARKS.get(plain_label(text).lower(), -1) for text in spellings], np.int8).take(code)
    fix = "Write 1 where the row has this column's label, and 0 where it has not."
    refuse_cells(table, column, marks < 0, "is neither 0 nor 1", fix)
    return marks > 0


def _is_list(text: str) -> bool:
    return text.startswith(("[", "{")) or text == "set()" or (text.startswith("(") and text.endswith(")"))


def _listed(text: str) -> list[str] | None:
    """The items of a list as JSON, Python or NumPy writes it."""
    try:
        return [str(item) for item in _LIST.decode(text)]
    except msgspec.DecodeError:
        pass
    if text == "set()":
        return []
    inner = text[1:-1]
    if text[-1] not in "])}":
        return None
    if not _QUOTED.search(inner):
        if re.search(r"[][{}:'\"]", inner):
            return None
        are_spaced_numbers = inner.replace(" ", "").isdecimal()
        return inner.split() if are_spaced_numbers else inner.split(",")
    if _QUOTED.sub("", inner).strip(", \n"):
        return None
    return [single or double for single, double in _QUOTED.findall(inner)]


def _find_separator(table: Table, texts: Sequence[str], known: Sequence[str]) -> str:
    """The one sign that parts labels in this file. Signs within a known label part none."""
    known_labels = {label.casefold() for label in known}
    texts = [text for text in texts if text.casefold() not in known_labels]
    signs = [sign for sign in SEPARATORS if any(sign in text for text in texts)]
    if len(signs) > 1:
        signs = [sign for sign in signs if not any(sign in label for label in known)] or signs
    if len(signs) > 1:
        cause = f"Either {quote(signs[0])} or {quote(signs[1])} may part the labels."
        raise table.source.error(cause, _SEPARATOR_FIX, _first_line_with(table, signs[1]))
    if signs:
        return signs[0]
    spaced = [text.casefold().split() for text in texts if " " in text]
    if all(word in known_labels or word.isdecimal() for word in chain.from_iterable(spaced)):
        # No cell that is a known label may be cut.
        return "\t" if any(" " in label for label in known) else " "
    cells_with: Counter[str] = Counter()
    for text in texts:
        cells_with.update(set(text.casefold().split()))
    for words in spaced:
        if all(cells_with[word] > 1 or word in known_labels for word in words):
            cause = f"{quote(' '.join(words))} may be one label or several."
            raise table.source.error(cause, _SEPARATOR_FIX, _first_line_with(table, " "))
    return "\t"


def _first_line_with(table: Table, sign: str) -> int:
    return int(table.lines[np.argmax(ints(pc.count_substring(table.columns[ANSWER], sign)) > 0)])


def _refuse_lost_rows(table: Table) -> None:
    gaps = np.flatnonzero(np.diff(table.lines) > 1)
    if len(table.columns) == 1 and len(gaps):
        cause = "Without ids, an empty line may be a row with no labels, or no row."
        raise table.source.error(cause, "Write [] for no labels, or add ids.", table.lines[gaps[0]] + 1)


def _refuse_odd_labels(table: Table, spellings: Strings) -> None:
    if len(spellings) > limits.MAX_LABELS:
        cause = f"The file has more than {limits.MAX_LABELS:,} distinct labels."
        raise table.source.error(cause, "Check that the column holds labels.")
    broken = take(spellings, np.flatnonzero(matches(spellings, "[\t\n]")))
    if len(broken):
        cause = f"The label {quote(broken[0].as_py())} holds a tab or a line break."
        raise table.source.error(cause, _SEPARATOR_FIX)
