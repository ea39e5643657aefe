"""Reads tagged tokens in whichever layout a file has, as columns with the headings that it declares."""

import csv
import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import takewhile

import numpy as np
import pyarrow.compute as pc

from evalsite.common.arrays import are_empty, distinct, ints, strings, take
from evalsite.common.errors import counted
from evalsite.scoring.columns import SPACE_TOKEN, TOKEN_HEADINGS, Column, ColumnFile, read_columns, sentences
from evalsite.scoring.columns.conllu import DECLARATION, standard_headings
from evalsite.scoring.files.kinds import first_lines
from evalsite.scoring.files.sources import Source
from evalsite.scoring.tables import delimited, json_lines
from evalsite.scoring.tables.headings import plain_heading

SENTENCE_HEADING = re.compile(r"sent(ence)?(_?(#|ids?|idx|index|no\.?|nr|num(ber)?))?")
DOCUMENT_HEADING = re.compile(r"doc(ument)?(_?id)?")
_ANSWER_HEADING = re.compile(
    r"(^|_)(tags?|labels?|ner?|[ux]?pos|lemma|chunk|gold|true|pred\w*|bio|iob2?|entity|entities|class"
    r"|model|system|output|guess|hyp|y_?hat)(_|$)"
)
_ENTITY_TAG = re.compile(r"O|[BI]-.+")
# The document, its part, the word's number, the word, its tag, five more cells and the entities.
_ONTONOTES = r"^\S+\s+\d+\s+\d+\s+(\S+)\s+(\S+)\s+(?:\S+\s+){5}([(*]\S*)(?:\s.*)?$"
_LINES_ABOVE_HEADER = 3


def read_tokens(source: Source, words: ColumnFile | None = None) -> ColumnFile:
    """The file's tokens and further columns. For a system's file, `words` has the tokens of the input."""
    return _with_visible_spaces(_read_layout(source, words))


def join_token_files(first: Source, second: Source) -> tuple[Source, Source]:
    """The two files, such that the second can follow the first."""
    if sentences.is_json(first) and sentences.is_json(second):
        return json_lines.as_lines(first), json_lines.as_lines(second)
    first_header = _find_header(first)
    header = _find_header(second)
    if header is None:
        return first, second
    if first_header and _columns_of(first_header) != _columns_of(header):
        cause = "The two gold files have different columns."
        raise second.error(cause, "Give both the same.", header.line)
    return first, _from_lines(second, second.lines()[header.line :].to_pylist())


def _columns_of(header: delimited.Header) -> tuple[str, list[str]]:
    return header.separator, list(map(plain_heading, header.cells))


def _read_layout(source: Source, words: ColumnFile | None) -> ColumnFile:
    if sentences.is_json(source):
        return sentences.from_json(source)
    if header := _find_header(source):
        return _under_header(source, header)
    sample = first_lines(source, comments=False)
    if sample and all(re.match(_ONTONOTES, line) for line in sample[:5]):
        return _from_ontonotes(source)
    if file := sentences.from_lines(source, sample, words):
        return file
    file = read_columns(source)
    for line in first_lines(source):
        if (declared := DECLARATION.match(line)) and len(declared[1].split()) == file.width:
            return _with_headings(file, declared[1].split())
    if headings := _commented_headings(source, file):
        return _with_headings(file, headings)
    if file.numbered and 1 < len(_changes(file.start().column(0))) < len(file.start()) / 2:
        # The first column numbers the sentences.
        starts = file.starts_sentence.copy()
        starts[_changes(file.column(0))] = True
        return replace(file, starts_sentence=starts)
    return replace(file, headings=standard_headings(file))


def _find_header(source: Source) -> delimited.Header | None:
    """The first line that is no comment, if it names the tokens and some answers. A title may precede it."""
    rows = first_lines(source, comments=False)[: _LINES_ABOVE_HEADER + 1]
    for index, row in enumerate(rows):
        for separator in "\t" if "\t" in row else ",; ":
            cells = next(csv.reader([row.replace("\r", " ")], delimiter=separator, skipinitialspace=True))
            if _is_header(cells) and not any(_is_data(above, separator) for above in rows[:index]):
                lines = source.lines()
                line = pc.index(lines, strings([row.rstrip("\r")])[0]).as_py() + 1
                return delimited.Header(line, separator, cells)
    return None


def _commented_headings(source: Source, file: ColumnFile) -> list[str]:
    """The headings in a comment above the first token, such as `# token pred gold`."""
    for line in takewhile(lambda line: line.startswith("#"), first_lines(source)):
        text = re.sub(r"(?i)^#+\s*((columns|fields|format)\s*[:=])?", "", line)
        cells = re.split(r"\s*[\t,]\s*" if re.search(r"[\t,]", text) else " +", text.strip())
        if len(cells) == file.width > 2 and "=" not in text and _is_header(cells):
            return cells
    return []


def _is_header(cells: Sequence[str]) -> bool:
    headings = [plain_heading(cell) for cell in cells]
    if any(_ENTITY_TAG.fullmatch(cell) or cell.count(" ") > 2 for cell in cells):
        return False
    has_answers = any(_ANSWER_HEADING.search(heading) for heading in headings)
    # Beside an id and a label, a column `text` marks a table of classified rows.
    text_is_token = "id" not in headings or any(map(SENTENCE_HEADING.fullmatch, headings))
    token_headings = set(TOKEN_HEADINGS) if text_is_token else set(TOKEN_HEADINGS) - {"text"}
    return has_answers and not token_headings.isdisjoint(headings)


def _is_data(line: str, separator: str) -> bool:
    return sum(bool(cell.strip()) for cell in line.split(separator)) > 1


def _under_header(source: Source, header: delimited.Header) -> ColumnFile:
    headings = [cell.strip() for cell in header.cells]
    while not headings[-1]:
        headings.pop()
    if header.separator in ",;":
        source = _with_tabs(source, header, len(headings))
    elif b'""""' in source.data:
        # A quote, as a spreadsheet or pandas writes it.
        source = Source(source.name, re.sub(rb'(?m)(^|\t)""""(?=\s|$)', rb'\1"', source.with_line_feeds))
    may_be_numbered = not SENTENCE_HEADING.fullmatch(plain_heading(headings[0]))
    file = read_columns(source, header_line=header.line, may_be_numbered=may_be_numbered)
    if not headings[0] and file.width < len(headings):
        headings.pop(0)
    if file.numbered and file.width == len(headings) + 1:
        # R gives no heading to its row numbers.
        headings.insert(0, "")
    file = _with_headings(file, headings)
    if file.tokens.matches(r"^\[.+\]$|\S \S+ \S").mean() > 0.5:
        cause = "The rows hold whole sentences."
        raise file.error(cause, "Give one token a row, or JSON Lines with lists of tokens and tags.", 0)
    return file


def _with_tabs(source: Source, header: delimited.Header, width: int) -> Source:
    """The same lines, with tabs in place of commas or semicolons."""
    code, lines = distinct(delimited.read_lines(source))
    rows = []
    for index, line in enumerate(lines.to_pylist()):
        text = line[: csv.field_size_limit() - 1].replace("\t", " ")
        cells = next(csv.reader([text], delimiter=header.separator), [])
        if any(cell.strip() for cell in cells[width:]) and not line.startswith("# "):
            cause = f"The row has more than the table's {counted(width, 'column')}."
            fix = "Put a token that holds the separator in double quotes."
            raise source.error(cause, fix, int(np.argmax(code == index)) + 1)
        rows.append("\t".join(cells))
    return _from_lines(source, take(strings(rows), code).to_pylist())


def _from_lines(source: Source, lines: Sequence[str]) -> Source:
    return Source(source.name, "\n".join(lines).encode())


def _with_headings(file: ColumnFile, headings: Sequence[str]) -> ColumnFile:
    """The file under these headings, with the sentences, documents and domains that its columns give."""
    file = replace(file, headings=tuple(headings))
    starts = np.zeros(len(file), np.bool_)
    starts[0] = True
    has_sentences = False
    marks = {}
    for position, heading in enumerate(map(plain_heading, headings)):
        if SENTENCE_HEADING.fullmatch(heading) or DOCUMENT_HEADING.fullmatch(heading):
            starts[_changes(file.column(position))] = True
        if SENTENCE_HEADING.fullmatch(heading) and len(file.column(position).values) > 1:
            has_sentences = True
        if DOCUMENT_HEADING.fullmatch(heading):
            marks["newdoc id"] = file.column(position)
        if heading in ("domain", "genre"):
            marks["domain"] = file.column(position)
    comments = []
    for name, column in marks.items():
        comments += [(token, f"# {name} = {column[token]}") for token in _changes(column).tolist()]
    # Where a column names the sentences, an empty row ends none.
    file = replace(file, starts_sentence=starts if has_sentences else starts | file.starts_sentence)
    return file.with_comments(comments) if comments else file


def _changes(column: Column) -> np.ndarray:
    """The tokens at which a new value starts. An empty cell continues the value above it."""
    filled = np.flatnonzero(~are_empty(column.values)[column.code])
    return filled[np.diff(column.code[filled], prepend=-1) != 0]


def _from_ontonotes(source: Source) -> ColumnFile:
    lines = pc.replace_substring_regex(source.lines(), _ONTONOTES, "\\1\t\\2\t\\3")
    lines = pc.replace_substring_regex(lines, r"^#begin document \(?([^);]*).*", r"# newdoc id = \1")
    lines = pc.replace_substring_regex(lines, "^#end document.*", "")
    file = read_columns(_from_lines(source, lines.to_pylist()), may_be_numbered=False)
    return replace(file, headings=("word", "pos", "entities"))


def _with_visible_spaces(file: ColumnFile) -> ColumnFile:
    """A token that is a space gets a sign, since the input would show it as the end of a sentence."""
    tokens = file.tokens
    if ints(pc.binary_length(tokens.values)).all():
        return file
    values = pc.replace_substring_regex(tokens.values, "^$", SPACE_TOKEN)
    code, values = distinct(values)
    return file.with_column(file.token_position, Column(code[tokens.code], values))
