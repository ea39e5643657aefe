"""Reads JSON Lines as a table: each object is a row, and its keys are the headings."""

import re
from collections.abc import Callable, Sequence
from typing import Any

import msgspec
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from evalsite.common.errors import quote
from evalsite.scoring.arrays import Ints, Strings, ints, strings, take
from evalsite.scoring.json_files import refuse_deep_json
from evalsite.scoring.sources import Source
from evalsite.scoring.tables import delimited
from evalsite.scoring.tables.headings import plain_heading

_START = re.compile(rb'(?:\xef\xbb\xbf)?\s*(\[\s*)?\{\s*"')
_FIX = "Write one JSON object on each line."
_BATCH = 50_000
# Numbers keep the digits that they were written with.
_DECODER = msgspec.json.Decoder(dict, float_hook=str)


def is_json(source: Source) -> bool:
    return bool(_START.match(source.data))


class JsonLines:
    def __init__(self, source: Source) -> None:
        start = _START.match(source.data)
        if start and start[1]:
            raise source.error("This is one JSON list, not JSON Lines.", _FIX, 1)
        lines = pc.ascii_trim_whitespace(delimited.read_lines(source))
        refuse_deep_json(source)
        filled = np.flatnonzero(ints(pc.binary_length(lines)))
        self.source = source
        self.texts = take(lines, filled)
        self.lines: Ints = filled + 1
        self.first_keys = list(self._decode(self.texts[0].as_py(), 0))

    def read_cells(
        self, locate: Callable[[list[str]], dict[str, int]], required: Sequence[str], *, nested: bool
    ) -> dict[str, Strings]:
        """The columns that `locate` finds among each object's keys. A `nested` value stays JSON text."""
        key_of_column: dict[tuple[str, ...], dict[str, str]] = {}
        batches: list[dict[str, Strings]] = []
        for start in range(0, len(self.texts), _BATCH):
            texts = self.texts[start : start + _BATCH].to_pylist()
            cells: dict[str, list[str]] = {}
            for offset, text in enumerate(texts):
                record = self._decode(text, start + offset)
                keys = tuple(record)
                if keys not in key_of_column:
                    positions = locate([plain_heading(key) for key in keys])
                    self._require(required, positions, start + offset)
                    key_of_column[keys] = {column: keys[at] for column, at in positions.items()}
                for column, key in key_of_column[keys].items():
                    if column not in cells:
                        cells[column] = [""] * len(texts)
                    value = record[key]
                    if not isinstance(value, str):
                        value = self._as_text(key, value, start + offset, nested)
                    cells[column][offset] = value
            batches.append({column: strings(values) for column, values in cells.items()})
        return self._joined(batches)

    def _decode(self, text: str, row: int) -> dict[str, Any]:
        try:
            return _DECODER.decode(text)
        except msgspec.DecodeError as error:
            raise self.source.error(f"This is not a JSON object: {error}.", _FIX, self.lines[row]) from None

    def _require(self, required: Sequence[str], positions: dict[str, int], row: int) -> None:
        for column in required:
            if column not in positions:
                raise self.source.error(f"The object has no {quote(column)}.", "Add it.", self.lines[row])

    def _as_text(self, key: str, value: object, row: int, nested: bool) -> str:
        if value is None:
            return ""
        if not isinstance(value, list | dict):
            return str(value).lower()
        if nested:
            return msgspec.json.encode(value).decode()
        cause = f"{quote(key)} holds a list or an object."
        raise self.source.error(cause, "Give one text or number.", self.lines[row])

    def _joined(self, batches: list[dict[str, Strings]]) -> dict[str, Strings]:
        empty = strings([""] * min(_BATCH, len(self.texts)))
        columns = {}
        for column in set().union(*batches):
            cells = pa.concat_arrays([batch.get(column, empty) for batch in batches])
            columns[column] = cells[: len(self.texts)]
            # Escapes hide a run of accents from the check that a file's lines get.
            self.source.refuse_accent_runs(columns[column], self.lines)
        return columns
