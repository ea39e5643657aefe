"""Reads JSON as a table: objects on lines or in a list, a list of answers, or a mapping from ids to them."""

import json
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import cache, lru_cache
from itertools import pairwise
from operator import attrgetter
from typing import Any

import msgspec
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from evalsite.common.arrays import (
    Ints,
    Strings,
    arrow,
    holds_any,
    ints,
    strings,
    take,
    text_bytes,
    text_offsets,
)
from evalsite.common.errors import quote
from evalsite.scoring.files.json_files import refuse_deep_json
from evalsite.scoring.files.sources import Source
from evalsite.scoring.tables import delimited
from evalsite.scoring.tables.headings import plain_heading

_OBJECTS = re.compile(rb'(?:\xef\xbb\xbf)?\s*(\[\s*)?\{\s*"')
_LIST = re.compile(rb'(?:\xef\xbb\xbf)?\s*\[\s*["\d\[{tf-]')
# Neither the end of the first line nor the start of the next is JSON's punctuation.
_RUNS_ON_AS_TEXT = re.compile(rb'[^\n]{0,5000}[^\s{}\[\],:][ \t\r]*+\n\s*+[^{}\[\],:"]')
_GAP = re.compile(r"[\s,:]*")
_UNSTORABLE = re.compile("[\0\ud800-\udfff]")
_FIX = "Write one JSON object on each line."
_BATCH = 10_000
# Numbers keep the digits that they were written with.
_DECODER = msgspec.json.Decoder(float_hook=str)
# Unlike it, Python's decoder takes the NaN and the half surrogate pairs that Python's encoder writes.
_LENIENT = json.JSONDecoder(parse_float=str, parse_constant=lambda _: None)
# The key of a value that stands alone, in a list or under its id.
BARE = "answer"
_RECORD_KEY = re.compile(r"id|idx|qid|query_id|text|tokens|labels?|tags|score|spans|answer")
# Under such a key, an object's only member is the list of records.
_WRAPPERS = ("data", "rows", "records", "examples", "items", "predictions", "results")


def has_objects(source: Source) -> bool:
    """Whether the file starts with a JSON object, and is no text whose first line happens to start as one."""
    return bool(_OBJECTS.match(source.data)) and not _RUNS_ON_AS_TEXT.match(source.data)


def is_json(source: Source) -> bool:
    """Whether the file holds objects, or is one list. A list on each line is a column of answers."""
    if source.is_plain:
        return False
    if has_objects(source):
        return True
    if not _LIST.match(source.data) or not source.data.rstrip().endswith(b"]"):
        return False
    refuse_deep_json(source)
    return _is_one_value(source.text())


def as_lines(source: Source) -> Source:
    """The same records as JSON Lines."""
    return Source(source.name, "\n".join(JsonLines(source).texts.to_pylist()).encode())


def _is_one_value(text: str) -> bool:
    try:
        _LENIENT.decode(text)
    except ValueError:
        return False
    return True


def _members(text: str, start: int) -> Iterator[tuple[Any, int, int]]:
    """Each value in the list that opens at `start`, or each key and value in the object, with its place."""
    position = start + 1
    while True:
        gap = _GAP.match(text, position)
        assert gap is not None
        if text[gap.end()] in "]}":
            return
        value, position = _LENIENT.raw_decode(text, gap.end())
        yield value, gap.end(), position


def _split_document(source: Source) -> tuple[list[str], Ints] | None:
    """The text and the line of each record of a file that is one list or mapping. None for JSON Lines."""
    if re.match(rb"[^\n]*\}\s*\n\s*\{", source.data) and not _LIST.match(source.data):
        return None
    text = source.text()
    start = len(text) - len(text.lstrip())
    try:
        whole = _LENIENT.decode(text)
    except ValueError as error:
        first_line = text[start:].partition("\n")[0]
        if not isinstance(error, json.JSONDecodeError) or _is_one_value(first_line) or "}" in first_line[1:]:
            return None
        raise source.error(f"This is not JSON: {error.msg}.", "Mend it.", error.lineno) from None
    members = list(_members(text, start))
    if isinstance(whole, dict) and len(whole) == 1 and _is_wrapped_list(*next(iter(whole.items()))):
        members = list(_members(text, members[1][1]))
        whole = []
    if isinstance(whole, list):
        texts = [text[first:end] for _, first, end in members]
    elif rows := _rows_of_columns(whole):
        return [json.dumps(row) for row in rows], np.ones(len(rows), np.int64)
    elif _is_record(whole):
        texts = [text]
        members = members[:1]
    else:
        pairs = zip(members[::2], members[1::2], strict=True)
        texts = [_keyed(key, text[first:end]) for (key, _, _), (_, first, end) in pairs]
        members = members[::2]
    firsts = [0, *(first for _, first, _ in members)]
    return texts, 1 + np.cumsum([text.count("\n", *stretch) for stretch in pairwise(firsts)])


def _is_wrapped_list(key: str, value: object) -> bool:
    return plain_heading(key) in _WRAPPERS and isinstance(value, list) and bool(value)


def _rows_of_columns(value: dict[str, Any]) -> list[dict[str, Any]]:
    """The rows of an object with a member for each column, as pandas writes it. Nothing for any other."""
    if not isinstance(value.get("id"), list | dict):
        return []
    columns = {}
    for key, cells in value.items():
        columns[key] = dict(enumerate(cells)) if isinstance(cells, list) else cells
    for cells in columns.values():
        if not isinstance(cells, dict) or cells.keys() != columns["id"].keys():
            return []
    return [{key: cells[row] for key, cells in columns.items()} for row in columns["id"]]


def _is_record(value: dict[str, Any]) -> bool:
    """Whether a file's only object is one row, and no mapping from ids."""
    return not value or any(_RECORD_KEY.fullmatch(plain_heading(key)) for key in value)


def _keyed(key: str, value: str) -> str:
    """The record for one id of a mapping."""
    members = value[1:] if re.match(r'\{\s*"', value) else f'"{BARE}": {value}}}'
    return f'{{"id": {json.dumps(key)}, {members}'


class JsonLines:
    def __init__(self, source: Source, bare_key: str = BARE) -> None:
        source.check_text()
        refuse_deep_json(source)
        self.source = source
        self.bare_key = bare_key
        self.lines: Ints
        document = _split_document(source)
        self.takes_bare_values = document is not None or not has_objects(source)
        if document:
            texts, self.lines = document
            self.texts = strings([text.replace("\n", " ") for text in texts])
        else:
            lines = pc.ascii_trim_whitespace(delimited.lines_with_ends(source))
            self.lines = np.flatnonzero(ints(pc.binary_length(lines))) + 1
            self.texts = lines if len(self.lines) == len(lines) else take(lines, self.lines - 1)
        self.first_keys = list(next(self.records()))

    def records(self) -> Iterator[dict[str, Any]]:
        for row, text in enumerate(self.texts):
            record = self._decode(text.as_py(), row)
            yield _storable(record) if "\\u" in text.as_py() else record

    def read_cells(
        self, locate: Callable[[list[str]], dict[str, int]], required: Sequence[str], *, nested: bool
    ) -> dict[str, Strings]:
        """The columns that `locate` finds among each object's keys. A `nested` value stays JSON text."""

        @cache
        def key_of_column(keys: tuple[str, ...]) -> dict[str, str]:
            positions = locate([plain_heading(key) for key in keys])
            return {column: keys[at] for column, at in positions.items()}

        # A message names a missing column by the key that the first object has for it.
        first_keys = key_of_column(tuple(self.first_keys))
        wanted = {column: first_keys.get(column, column) for column in required}
        batches = []
        for start in range(0, len(self.texts), _BATCH):
            rows = range(start, min(start + _BATCH, len(self.texts)))
            keys = tuple(self._decode(self.texts[start].as_py(), start))
            self._require(wanted, key_of_column(keys), start)
            values = _values_of_like_objects(self.texts[start : rows.stop], keys, key_of_column(keys))
            if values is None:
                batches.append(self._row_by_row(rows, key_of_column, wanted, nested))
                continue
            cells = {}
            for column, key in key_of_column(keys).items():
                cells[column] = self._as_cells(key, values[column], rows, nested)
            batches.append(cells)
        return self._joined(batches)

    def _row_by_row(
        self,
        rows: range,
        key_of_column: Callable[[tuple[str, ...]], dict[str, str]],
        wanted: dict[str, str],
        nested: bool,
    ) -> dict[str, Strings]:
        cells: dict[str, list[str]] = {}
        for row, text in zip(rows, self.texts[rows.start : rows.stop].to_pylist(), strict=True):
            record = self._decode(text, row)
            keys = key_of_column(tuple(record))
            self._require(wanted, keys, row)
            for column, key in keys.items():
                if column not in cells:
                    cells[column] = [""] * len(rows)
                value = _storable(record[key]) if "\\u" in text else record[key]
                cells[column][row - rows.start] = self._as_text(key, value, row, nested)
        return {column: strings(texts) for column, texts in cells.items()}

    def _as_cells(self, key: str, values: list[Any], rows: range, nested: bool) -> Strings:
        kinds = set(map(type, values))
        if kinds == {str}:
            return strings(values)
        if kinds == {int}:
            with suppress(OverflowError):
                return pc.cast(arrow(np.fromiter(values, np.int64, len(values))), pa.string())
        return strings(
            [self._as_text(key, value, row, nested) for row, value in zip(rows, values, strict=True)]
        )

    def _decode(self, text: str, row: int) -> dict[str, Any]:
        try:
            value = _DECODER.decode(text)
        except msgspec.DecodeError as error:
            if not _is_one_value(text):
                cause = f"This is not a JSON object: {error}."
                raise self.source.error(cause, _FIX, self.lines[row]) from None
            value = _LENIENT.decode(text)
        if isinstance(value, dict):
            return value
        if not self.takes_bare_values:
            raise self.source.error("This is not a JSON object.", _FIX, self.lines[row])
        return {self.bare_key: value}

    def _require(self, wanted: dict[str, str], keys: dict[str, str], row: int) -> None:
        for column, key in wanted.items():
            if column not in keys:
                raise self.source.error(f"The object has no {quote(key)}.", "Add it.", self.lines[row])

    def _as_text(self, key: str, value: object, row: int, nested: bool) -> str:
        if isinstance(value, str):
            return value
        if value is None:
            return ""
        if not isinstance(value, list | dict):
            return str(value).lower()
        if nested:
            return msgspec.json.encode(value).decode()
        if isinstance(value, list) and len(value) == 1:
            return self._as_text(key, value[0], row, nested)
        fix = "Give one text or number. Several labels for a row need the technology multilabel."
        raise self.source.error(f"{quote(key)} holds a list or an object.", fix, self.lines[row])

    def _joined(self, batches: list[dict[str, Strings]]) -> dict[str, Strings]:
        empty = strings([""] * min(_BATCH, len(self.texts)))
        columns = {}
        for column in set().union(*batches):
            cells = pa.concat_arrays([batch.get(column, empty) for batch in batches])
            columns[column] = cells[: len(self.texts)]
            # Escapes hide a run of accents from the check that a file's lines get.
            self.source.refuse_accent_runs(columns[column], self.lines)
        return columns


def _values_of_like_objects(
    texts: Strings, keys: tuple[str, ...], key_of_column: dict[str, str]
) -> dict[str, list[Any]] | None:
    """Each column's values, decoded in one call. None unless each text is one object with just these keys."""
    data = text_bytes(texts)
    bounds = text_offsets(texts) - text_offsets(texts)[0]
    # No value can hold `}{`, so no object then runs on from one text into the next.
    if (data[bounds[:-1]] != ord("{")).any() or (data[bounds[1:] - 1] != ord("}")).any():
        return None
    # Of what `_storable` replaces, the decoder lets only this through.
    if holds_any(texts, b"\\") and rb"\u0000" in data.tobytes():
        return None
    try:
        objects = _decoder_of(keys).decode_lines(data.data)
    except (ValueError, msgspec.DecodeError):
        return None
    if len(objects) != len(texts):
        return None
    values = {}
    for column, key in key_of_column.items():
        values[column] = list(map(attrgetter(f"member_{keys.index(key)}"), objects))
    return values


@lru_cache(8)
def _decoder_of(keys: tuple[str, ...]) -> msgspec.json.Decoder[Any]:
    key_of_field = {f"member_{position}": key for position, key in enumerate(keys)}
    row = msgspec.defstruct(
        "Row", list(key_of_field), rename=key_of_field, forbid_unknown_fields=True, gc=False
    )
    return msgspec.json.Decoder(row, float_hook=str)


def _storable(value: Any) -> Any:
    """The value, with U+FFFD for what JSON can spell and UTF-8 or a database cannot hold."""
    if isinstance(value, str):
        return _UNSTORABLE.sub("\N{REPLACEMENT CHARACTER}", value)
    if isinstance(value, list):
        return [_storable(item) for item in value]
    if isinstance(value, dict):
        return {_storable(key): _storable(item) for key, item in value.items()}
    return value
