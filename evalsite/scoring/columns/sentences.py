"""Reads files with a sentence on each line: JSON records, `word/TAG` pairs, or tags alone."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import chain
from typing import Any

import numpy as np
import pyarrow as pa

from evalsite.common.arrays import arrow, strings
from evalsite.common.errors import counted, quote
from evalsite.scoring.columns import TOKEN_HEADINGS, Column, ColumnFile
from evalsite.scoring.files.kinds import first_lines
from evalsite.scoring.files.sources import Source
from evalsite.scoring.tables import json_lines
from evalsite.scoring.tables.headings import plain_heading

_LISTS_OF_TAGS = re.compile(rb'(?:\xef\xbb\xbf)?\s*(\[\s*)?\[\s*("[^"\t\n]+"|\d+)\s*[,\]]')
_NAMES_KEY = re.compile(r"(\w+_)?names|label_list|id2label")
# Above a list these name the tokens, although in a table `sentence` numbers the sentences.
_OTHER_TOKEN_KEYS = ("sentence", "sent", "toks", "str_words")
_MODEL_INPUT = re.compile(r"(input|token_type|word)_ids|\w+_mask")
_MARKS = {"document": "newdoc id", "document_id": "newdoc id", "doc_id": "newdoc id", "domain": "domain"}
_ENTITY_TAG = re.compile(r"O|[BIESLU]-\S+")
_COMPARED_SENTENCES = 5
_JSON_FIX = 'Write each sentence as {"tokens": ["Ann", "won"], "tags": ["…", "…"]}.'

Row = tuple[str, ...]


def is_json(source: Source) -> bool:
    return json_lines.has_objects(source) or bool(_LISTS_OF_TAGS.match(source.data))


def from_json(source: Source) -> ColumnFile:
    """Every list of a record that has an item for each token is a column."""
    file = json_lines.JsonLines(source, bare_key="tags")
    first = next(file.records())
    names = next((value for key, value in first.items() if _NAMES_KEY.fullmatch(plain_heading(key))), ())
    keys = _keys_of_columns(first)
    if not keys:
        raise source.error("This looks like JSON Lines without lists of tags.", _JSON_FIX, file.lines[0])
    mark_keys = [key for key in first if plain_heading(key) in _MARKS]
    sentences = []
    comments = []
    tokens = 0
    for record, line in zip(file.records(), file.lines.tolist(), strict=True):
        rows = _rows(source, record, keys, line)
        for key in mark_keys:
            comments.append((tokens, f"# {_MARKS[plain_heading(key)]} = {record.get(key, '')}"))
        sentences.append((line, rows))
        tokens += len(rows)
    if isinstance(names, dict):
        names = [names.get(str(number), "") for number in range(len(names))]
    tag_names = tuple(map(str, names)) if isinstance(names, list) else ()
    headings = list(keys)
    if plain_heading(keys[0]) in _OTHER_TOKEN_KEYS:
        headings[0] = TOKEN_HEADINGS[0]
    return replace(_column_file(source, sentences, headings), tag_names=tag_names).with_comments(comments)


def from_lines(source: Source, sample: Sequence[str], words: ColumnFile | None) -> ColumnFile | None:
    """A file of `word/TAG` pairs, or of each sentence's tags. None for any other."""
    cells = [line.split() for line in sample]
    if not cells:
        return None
    for separator in "/_":
        if not any("\t" in line for line in sample) and _are_pairs(cells, separator, words):
            return _from_pairs(source, separator, _usual_parts(cells, separator))
    # A line that starts with `#` counts here, since that is a tag too.
    if words is None or not _are_tags_of_sentences([line.split() for line in first_lines(source)], words):
        return None
    sentences = []
    for number, line in enumerate(source.lines().to_pylist(), 1):
        sentences.append((number, [(tag,) for tag in line.split()]))
    return _column_file(source, sentences, ())


def _keys_of_columns(record: dict[str, Any]) -> list[str]:
    lists = {}
    for key, value in record.items():
        is_flat = isinstance(value, list) and not any(isinstance(item, list | dict) for item in value)
        if is_flat and not _NAMES_KEY.fullmatch(plain_heading(key)) and not _MODEL_INPUT.fullmatch(key):
            lists[key] = value
    tokens = [key for key in lists if plain_heading(key) in TOKEN_HEADINGS][:1]
    tokens = tokens or [key for key in lists if plain_heading(key) in _OTHER_TOKEN_KEYS][:1]
    others = [key for key in lists if key not in tokens]
    # An empty list beside tokens holds something else, such as spans. Any other must fit the tokens.
    if tokens and lists[tokens[0]]:
        others = [key for key in others if lists[key]]
    return tokens + others


def _rows(source: Source, record: dict[str, Any], keys: Sequence[str], line: int) -> list[Row]:
    columns = []
    for key in keys:
        items = record.get(key)
        if not isinstance(items, list):
            raise source.error(f"The object has no list {quote(key)}.", _JSON_FIX, line)
        if len(items) != len(record[keys[0]]):
            cause = f"{quote(key)} has {counted(len(items), 'item')}, but {quote(keys[0])} has"
            raise source.error(f"{cause} {len(record[keys[0]]):,}.", "Give one for each token.", line)
        columns.append(["" if item is None else str(item) for item in items])
    return list(zip(*columns, strict=True))


def _are_pairs(lines: Sequence[Sequence[str]], separator: str, words: ColumnFile | None) -> bool:
    pairs = [cell.rpartition(separator) for cell in chain.from_iterable(lines)]
    if np.mean([bool(word and tag) for word, _, tag in pairs]) < 0.9:
        return False
    if words is None or words.tokens[0] in (pairs[0][0], pairs[0][0].partition(separator)[0]):
        return True
    # Tags may hold the separator too, but then what precedes it is no word of the input.
    vocabulary = set(words.tokens.values.to_pylist())
    return bool(np.mean([word in vocabulary for word, _, _ in pairs]) > 0.5)


def _usual_parts(lines: Sequence[Sequence[str]], separator: str) -> int:
    """How many parts most words have. In `word/TAG/lemma`, none but the first may reach the input."""
    parts = [cell.count(separator) + 1 for cell in chain.from_iterable(lines)]
    return max(2, int(np.median(parts)))


def _parted(source: Source, cell: str, separator: str, parts: int, line: int) -> Row:
    row = tuple(cell.rsplit(separator, 1) if parts == 2 else cell.split(separator))
    if parts > 2 and len(row) != parts:
        cause = f"{quote(cell)} has {counted(len(row), 'part')}, but most words have {parts}."
        raise source.error(cause, "Give one token a line, with tabs between its columns.", line)
    if len(row) < parts or not all(row):
        cause = f"{quote(cell.strip(separator))} is not a word with its tag."
        raise source.error(cause, f"Write each as word{separator}TAG.", line)
    return row


def _from_pairs(source: Source, separator: str, parts: int) -> ColumnFile:
    sentences = []
    comments = []
    tokens = 0
    for number, line in enumerate(source.lines().to_pylist(), 1):
        if line.startswith("# "):
            comments.append((tokens, line.strip()))
            continue
        rows = [_parted(source, cell, separator, parts, number) for cell in re.findall(r"[^ \t]+", line)]
        sentences.append((number, rows))
        tokens += len(rows)
    file = _column_file(source, sentences, ()).with_comments(comments)
    if len(file) > len(file.lengths):
        return file
    # With one pair a line, blank lines part the sentences.
    return replace(file, starts_sentence=np.diff(file.line, prepend=-1) > 1)


def _are_tags_of_sentences(lines: Sequence[Sequence[str]], words: ColumnFile) -> bool:
    """Whether lines are as long as the input's first sentences, or hold only entity tags."""
    lengths = [len(line) for line in lines]
    if max(lengths) == 1:
        return False
    may_be_sentences = len(set(lengths)) > 1 or len(lines) <= len(words.lengths)
    if may_be_sentences and all(_ENTITY_TAG.fullmatch(cell) for cell in chain.from_iterable(lines)):
        return max(lengths) > 2 or len(lines) == len(words.lengths)
    wanted = words.lengths[:_COMPARED_SENTENCES].tolist()
    is_a_row_for_each_token = len(set(lengths)) == 1 and len(lines) > len(words.lengths)
    starts_with_word = words.tokens[0] in lines[0]
    return lengths[: len(wanted)] == wanted and not starts_with_word and not is_a_row_for_each_token


def _column_file(
    source: Source, sentences: Sequence[tuple[int, Sequence[Row]]], headings: Sequence[str]
) -> ColumnFile:
    """A column file from each sentence's line and rows."""
    numbers: dict[Row, int] = {}
    row = []
    for _, rows in sentences:
        row += [numbers.setdefault(cells, len(numbers)) for cells in rows]
    if not row:
        raise source.error("The file has no tokens.", "Check that it was written and saved in full.", 1)
    lengths = np.array([len(rows) for _, rows in sentences])
    line = np.repeat([line for line, _ in sentences], lengths)
    starts_sentence = np.zeros(len(row), np.bool_)
    starts_sentence[(np.cumsum(lengths) - lengths)[lengths > 0]] = True
    # JSON can hold characters that would part the cells or the lines of the input.
    cells = strings([re.sub(r"[\t\r\n\0]", " ", cell) for cell in chain.from_iterable(numbers)])
    width = len(cells) // len(numbers)
    source.refuse_accent_runs(cells, np.repeat(line[np.unique(row, return_index=True)[1]], width))
    offsets = np.arange(len(numbers) + 1, dtype=np.int32) * width
    no_tokens = np.zeros(0, np.int32)
    return ColumnFile(
        name=source.name,
        line=line,
        starts_sentence=starts_sentence,
        cells=pa.ListArray.from_arrays(arrow(offsets), cells),
        row=np.array(row, np.int32),
        comments=Column(no_tokens, strings([])),
        comment_positions=no_tokens,
        numbered=False,
        tabbed=True,
        headings=tuple(headings),
    )
