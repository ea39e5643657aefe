"""Reads files with one token a line: CoNLL columns, CoNLL-U and `token<TAB>…`.

Lines repeat a great deal, so each distinct line is parsed once and tokens point to it.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from evalsite.common import limits
from evalsite.common.arrays import (
    Bools,
    Ints,
    Strings,
    are_empty,
    arrow,
    bools,
    distinct,
    ints,
    matches,
    strings,
    take,
)
from evalsite.common.errors import InputError, Problem
from evalsite.scoring.columns.marks import DOCUMENT_START, marks_from_comments
from evalsite.scoring.corpus import Marks
from evalsite.scoring.files.sources import Source

NO_TOKEN = "_"
SPACE_TOKEN = "\N{OPEN BOX}"
# The headings of the tokens, best first.
TOKEN_HEADINGS = ("token", "tokens", "word", "words", "form", "forms", "text")
_SETTING = r"(?i)^#( +[\w:. -]+=|[\w:.-]+ +=| *(newdoc|newpar)\b[^\t]*$|(domain|meta::genre|sent_id)=[^\t]*$)"
_HEADER = re.compile(
    r"(id)?\s*(token|word|form)s?(\s+(\w+_)?"
    r"(tags?|labels?|ner|[ux]?pos|lemma|chunk|gold|pred(ict\w+)?|category|correction|flag\w*|suggestions))+",
    re.IGNORECASE,
)
_TOKEN_NUMBER = r"^\d+([-.]\d+)?$"


@dataclass(frozen=True)
class Column:
    """One column: the distinct `values`, in order of first appearance, and each token's `code`."""

    code: Ints
    values: Strings

    def strings(self) -> Strings:
        return take(self.values, self.code)

    def matches(self, pattern: str) -> Bools:
        return matches(self.values, pattern).take(self.code)

    def names(self) -> list[str]:
        return self.values.to_pylist()

    def renamed(self, names: Sequence[str]) -> "Column":
        """The column with these in place of its values. Some may be the same."""
        code, values = distinct(strings(names))
        return Column(code[self.code], values)

    def __getitem__(self, token: int) -> str:
        return self.values[int(self.code[token])].as_py()


@dataclass(frozen=True)
class ColumnFile:
    """The token lines of a file. Arrays have one value for each token unless they say otherwise."""

    name: str
    line: Ints
    starts_sentence: Bools
    # The cells of each distinct token line, and which of them each token has.
    cells: pa.ListArray
    row: Ints
    # Comments and -DOCSTART- lines, and the token that follows each.
    comments: Column
    comment_positions: Ints
    # Whether the first column numbers the tokens, as in CoNLL-U. Ranges and empty nodes are then left out.
    numbered: bool
    tabbed: bool
    # What the file, or its standard, calls its columns; and the names of its tags, where those are numbers.
    headings: tuple[str, ...] = ()
    tag_names: tuple[str, ...] = ()
    _columns: dict[int, Column] = field(default_factory=dict)

    def __len__(self) -> int:
        return len(self.row)

    @cached_property
    def sentence(self) -> Ints:
        return np.cumsum(self.starts_sentence, dtype=np.int32) - 1

    @cached_property
    def sentence_offsets(self) -> Ints:
        """The first token of each sentence, and last the number of tokens."""
        return np.append(np.flatnonzero(self.starts_sentence), len(self))

    @property
    def lengths(self) -> Ints:
        """Tokens in each sentence."""
        return np.diff(self.sentence_offsets)

    @cached_property
    def width(self) -> int:
        """The usual number of cells on a line. Empty cells at the end of a line do not count."""
        if self._widths_of_lines.min() == self._widths_of_lines.max():
            return int(self._widths_of_lines[0])
        return int(np.bincount(self.widths).argmax())

    @cached_property
    def widths(self) -> Ints:
        return self._widths_of_lines.take(self.row)

    @cached_property
    def _widths_of_lines(self) -> Ints:
        return ints(pc.list_value_length(self.cells))

    @property
    def tokens(self) -> Column:
        return self.column(self.token_position)

    @cached_property
    def token_position(self) -> int:
        headings = [heading.casefold() for heading in self.headings]
        for name in TOKEN_HEADINGS:
            if name in headings:
                return headings.index(name)
        return 1 if self.numbered else 0

    @property
    def has_tokens(self) -> bool:
        """Whether a column holds the tokens. A system may give its tags alone."""
        if self.headings:
            return any(heading.casefold() in TOKEN_HEADINGS for heading in self.headings)
        return self.width > 1

    def start(self, tokens: int = 2_000) -> "ColumnFile":
        """The first tokens alone, which are enough to tell what a column holds."""
        if len(self) <= tokens:
            return self
        row = self.row[:tokens]
        start = replace(self, row=row, cells=self.cells[: row.max() + 1], _columns={})
        vars(start)["width"] = self.width
        return start

    def with_column(self, index: int, column: Column) -> "ColumnFile":
        return replace(self, _columns={**self._columns, index: column})

    def with_comments(self, comments: Sequence[tuple[int, str]]) -> "ColumnFile":
        """The file with these comments in place of its own. Each comes with the token that follows it."""
        comments = sorted(comments)
        texts = Column(*distinct(strings([text for _, text in comments])))
        positions = np.array([token for token, _ in comments], np.int32)
        return replace(self, comments=texts, comment_positions=positions)

    @property
    def marks(self) -> Marks:
        first_tokens = self.sentence_offsets[:-1]
        comments = self.comments
        return marks_from_comments(comments.values, comments.code, self.comment_positions, first_tokens)

    def column(self, index: int) -> Column:
        """A column, counted from the end if negative. It is "" where a line is too short."""
        if index not in self._columns:
            self._columns[index] = self._read_column(index)
        return self._columns[index]

    def _read_column(self, index: int) -> Column:
        code, values = distinct(_cells_at(self.cells, index))
        tidy = pc.utf8_normalize(pc.ascii_trim_whitespace(values), "NFC")
        if matches(tidy, '^".*"$').all():
            tidy = pc.utf8_slice_codeunits(tidy, 1, -1)
        merged, values = distinct(tidy)
        return Column(merged[code].take(self.row), values)

    def labels(self, column: Column) -> list[str]:
        """The distinct values of a column of labels."""
        if len(column.values) > limits.MAX_LABELS:
            cause = f"The file has more than {limits.MAX_LABELS:,} distinct labels."
            position = int(np.argmax(column.code == limits.MAX_LABELS))
            raise self.error(cause, "Check the order of the columns.", position)
        return column.values.to_pylist()

    def error(self, cause: str, fix: str, token: int) -> InputError:
        return InputError(cause, fix, self.name, self.line[token])

    def problem(self, cause: str, fix: str, token: int) -> Problem:
        return Problem(cause, fix, self.name, int(self.line[token]))

    def problems(self, where: Bools, cause: str, fix: str) -> Iterator[Problem]:
        return (self.problem(cause, fix, int(token)) for token in np.flatnonzero(where))


def read_columns(
    source: Source, *, spaces: bool = True, header_line: int = 0, may_be_numbered: bool = True
) -> ColumnFile:
    """The file's tokens. A line with a tab splits on tabs alone, and others on spaces if `spaces` allows."""
    code, lines = source.distinct_lines()
    name = source.name
    tabbed = b"\t" in source.data
    # The cut copy of a large treebank is freed here, before its cells take their room.
    del source
    is_indented = bools(pc.starts_with(lines, " "))
    # A byte order mark inside a file is left by joining files.
    lines = pc.utf8_ltrim(pc.ascii_rtrim_whitespace(lines), " \ufeff")
    blank = are_empty(lines)
    cells = _split(lines, spaces)
    starts_document = bools(pc.starts_with(lines, DOCUMENT_START))
    is_hashed = bools(pc.starts_with(lines, "#"))
    is_token = ~blank & ~starts_document & ~is_hashed
    first = int((is_token | is_hashed).argmax())
    if header_line:
        is_token[code[:header_line]] = False
    elif _HEADER.fullmatch(lines[first].as_py()[:200]):
        is_token[first] = False
    if spaces and (is_indented & is_token).any():
        cells = _split(_with_space_tokens(lines, cells, is_indented, is_token), spaces)
    numbered = may_be_numbered and _is_numbered(cells, is_token)
    if numbered:
        is_token &= ~matches(_cells_at(cells, 0), r"^\d+[-.]\d+$")
    elif is_hashed.any():
        hashed = np.flatnonzero(is_hashed)
        is_token[hashed] = _are_tokens(hashed, np.flatnonzero(is_token), lines, cells, spaces)
    is_comment = starts_document | (is_hashed & ~is_token)
    if not is_token.any():
        raise InputError("The file is empty apart from comments.", "Give one token a line.", name, 1)

    if not tabbed and matches(take(lines, np.flatnonzero(is_token)[:1000]), r"^\S+[,;]\S*$").mean() > 0.9:
        cause = "The columns are separated by commas or semicolons, which are tokens too."
        first_line = int(is_token[code].argmax()) + 1
        raise InputError(cause, "Save the file with tabs between columns.", name, first_line)

    row_of_line = np.where(is_token, _renumbered(is_token), -1).take(code)
    token_lines = np.flatnonzero(row_of_line >= 0)
    # The other lines are few, and the tokens before each are its number less the others before it.
    other_lines = np.flatnonzero(row_of_line < 0)
    other = code[other_lines]
    tokens_before = other_lines - np.arange(len(other_lines))
    starts_sentence = np.zeros(len(token_lines) + 1, np.bool_)
    starts_sentence[0] = True
    starts_sentence[tokens_before[(blank | starts_document)[other]]] = True
    commented = is_comment[other]
    return ColumnFile(
        name=name,
        line=token_lines.astype(np.int32) + 1,
        starts_sentence=starts_sentence[:-1],
        cells=take(cells, np.flatnonzero(is_token)),
        row=row_of_line.take(token_lines),
        comments=Column(_renumbered(is_comment)[other[commented]], take(lines, np.flatnonzero(is_comment))),
        comment_positions=tokens_before[commented],
        numbered=numbered,
        tabbed=tabbed,
    )


def write_columns(name: str, layout: ColumnFile, *columns: Strings | str) -> Source:
    """A file with the sentences of `layout` and these columns, and nothing else of it."""
    tab, nothing, line_end, sentence_end = strings(["\t", "", "\n", "\n\n"])
    cells = [strings([column])[0] if isinstance(column, str) else column for column in columns]
    ends_sentence = np.append(layout.starts_sentence[1:], True)
    ends = pc.if_else(pc.cast(arrow(ends_sentence.view(np.int8)), "bool"), sentence_end, line_end)
    rows = pc.binary_join_element_wise(*cells, tab)
    lines = pc.binary_join_element_wise(rows, ends, nothing)
    size = ints(pc.binary_length(lines)).sum()
    return Source(name, lines.buffers()[2].to_pybytes()[:size])


def _renumbered(kept: Bools) -> Ints:
    return np.cumsum(kept, dtype=np.int32) - 1


def _split(lines: Strings, spaces: bool) -> pa.ListArray:
    cells = pc.split_pattern(lines, "\t")
    unsplit = np.flatnonzero(ints(pc.list_value_length(cells)) == 1)
    if not spaces or not len(unsplit):
        return cells
    by_spaces = pc.ascii_split_whitespace(take(lines, unsplit))
    has_spaces = len(by_spaces.values) > len(unsplit)
    return _replaced(cells, unsplit, by_spaces) if has_spaces else cells


def _replaced(values: pa.Array, positions: Ints, others: pa.Array) -> pa.Array:
    order = np.arange(len(values))
    order[positions] = len(values) + np.arange(len(positions))
    return take(pa.concat_arrays([values, others]), order)


def _with_space_tokens(lines: Strings, cells: pa.ListArray, is_indented: Bools, is_token: Bools) -> Strings:
    """The lines, with a sign for each token that is a space: its line starts with one and lacks a cell."""
    widths = ints(pc.list_value_length(cells))
    usual = np.bincount(widths[is_token]).argmax()
    lacking = np.flatnonzero(is_indented & is_token & (widths == usual - 1) & ~matches(lines, "\t"))
    mended = strings([f"{SPACE_TOKEN} {line}" for line in take(lines, lacking).to_pylist()])
    return _replaced(lines, lacking, mended)


def _cells_at(cells: pa.ListArray, index: int) -> Strings:
    offsets = ints(cells.offsets)
    position = offsets[1:] + index if index < 0 else offsets[:-1] + index
    present = (position >= offsets[:-1]) & (position < offsets[1:])
    if present.all():
        return take(cells.values, position)
    values = pa.concat_arrays([cells.values, strings([""])])
    return take(values, np.where(present, position, len(values) - 1))


def _are_tokens(hashed: Ints, ordinary: Ints, lines: Strings, cells: pa.ListArray, spaces: bool) -> Bools:
    """Which of the lines that start with `#` are no comments: those that look like the ordinary ones."""
    candidates = take(lines, hashed)
    is_setting = matches(candidates, _SETTING)
    is_token = matches(candidates, r"^\S+ *\t" if spaces else r"\t|^\S+$")
    if spaces and not (is_token | is_setting).all():
        widths = ints(pc.list_value_length(cells))
        last_cells = _cells_at(cells, -1)
        last = take(last_cells, hashed)
        ends_in_label = bools(pc.is_in(last, take(last_cells, ordinary)))
        if not bools(pc.match_substring(take(lines, ordinary), "\t")).any():
            ends_in_label |= matches(last, r"^[^a-z\d][^a-z]*$|^[A-Z]-") | matches(candidates, "^#[^ #]")
        usual_width = np.bincount(widths[ordinary if len(ordinary) else hashed]).argmax()
        is_token |= ends_in_label & (widths[hashed] == usual_width)
    return is_token & ~is_setting


def _is_numbered(cells: pa.ListArray, is_token: Bools) -> bool:
    """Whether lines start with 1, 2, … and still have a token and a label."""
    rows = take(cells, np.flatnonzero(is_token)[:1000])
    if not len(rows) or np.median(ints(pc.list_value_length(rows))) < 3:
        return False
    first_cells = _cells_at(rows, 0)
    return first_cells[0].as_py()[:1] in ("0", "1") and matches(first_cells, _TOKEN_NUMBER).mean() > 0.9
