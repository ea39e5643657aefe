"""Writes records held in memory as a file: JSON Lines for lists and texts, a table for numbers."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any

import msgspec
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from evalsite.common.arrays import Strings, arrow, strings
from evalsite.common.errors import InputError
from evalsite.scoring.files.memory import as_text, is_list
from evalsite.scoring.files.sources import Source
from evalsite.scoring.tables import write_table
from evalsite.scoring.tables.headings import plain_heading


def write_json_lines(name: str, records: Iterable[Mapping[str, Any]]) -> Source:
    def plain(value: Any) -> object:
        if hasattr(value, "tolist"):
            return value.tolist()
        return list(value) if is_list(value) else as_text(name, value)

    try:
        return Source(name, msgspec.json.Encoder(enc_hook=plain).encode_lines(records))
    except (TypeError, UnicodeError, RecursionError) as error:
        cause = f"A value cannot be read: {error}."
        raise InputError(cause, "Give texts, numbers and lists.", name) from None


def is_record(value: object, headings: Collection[str]) -> bool:
    """Whether this is a whole record with its own headings, and no bare answer."""
    if not isinstance(value, Mapping):
        return False
    return any(plain_heading(str(key)) in headings for key in value)


def records_from_memory(name: str, values: Any, headings: Sequence[str]) -> Source:
    """JSON Lines from a data frame, a mapping from ids, or a list. Bare answers get the first heading."""
    if hasattr(values, "columns"):
        return write_json_lines(name, values.to_dict("records"))

    def record(value: Any) -> Mapping[str, Any]:
        return value if is_record(value, {"id", *headings}) else {headings[0]: value}

    if isinstance(values, Mapping):
        return write_json_lines(name, [{"id": str(key), **record(value)} for key, value in values.items()])
    return write_json_lines(name, [record(value) for value in values])


def table_from_memory(name: str, values: Any, heading: str, id_heading: str) -> Source:
    """A table from a data frame, a mapping from ids, a list or an array. Bare answers get `heading`."""
    if isinstance(values, Mapping):
        columns = {id_heading: _cells(name, values), heading: _cells(name, values.values())}
    elif not hasattr(values, "columns"):
        columns = {heading: _cells(name, values)}
    elif list(values.columns) == list(range(len(values.columns))):
        # Made from an array, so its columns have places and no names.
        columns = {heading: _cells(name, values.to_numpy())}
    else:
        columns = {str(column): _cells(name, values[column]) for column in values.columns}
        if "id" not in columns and values.index.name:
            columns = {str(values.index.name): _cells(name, values.index), **columns}
    if len(columns) == 1:
        _refuse_missing(name, next(iter(columns.values())).to_pylist(), "answer")
    return write_table(name, columns)


def labels_from_memory(name: str, values: Any, heading: str) -> Source:
    """A table from a data frame, a mapping from ids, or a list. Labels are spelled as Python prints them."""
    if hasattr(values, "columns"):
        return Source(name, values.to_csv(index=False).encode())
    columns = {}
    if isinstance(values, Mapping):
        columns["id"] = strings([*map(str, values)])
        values = values.values()
    labels = [as_text(name, label) for label in values]
    _refuse_missing(name, labels, "label")
    return write_table(name, {**columns, heading: strings(labels)})


def _refuse_missing(name: str, texts: Sequence[str], noun: str) -> None:
    """A reader would skip the empty row that a missing answer leaves."""
    if "" in texts:
        raise InputError(f"Row {texts.index('') + 1:,} has no {noun}.", "Fill it in.", name)


def _cells(name: str, values: Any) -> Strings:
    """A column's values as a file would hold them, with a row's several values as a JSON list."""
    if hasattr(values, "toarray"):
        values = values.toarray()
    array = np.asarray(values) if hasattr(values, "dtype") else None
    if array is None or array.dtype.kind not in "biuf" or array.ndim > 2:
        return strings([_cell(name, value) for value in values])
    numbers: Any = array.astype(np.float64 if array.dtype.kind == "f" else np.int64)
    texts = pc.cast(arrow(numbers.ravel()), pa.string())
    if array.ndim == 1:
        return texts
    offsets = np.arange(len(array) + 1, dtype=np.int32) * array.shape[1]
    opening, comma, closing, nothing = strings(["[", ",", "]", ""])
    rows = pc.binary_join(pa.ListArray.from_arrays(arrow(offsets), texts), comma)
    return pc.binary_join_element_wise(opening, rows, closing, nothing)


def _cell(name: str, value: Any) -> str:
    if isinstance(value, Mapping):
        return msgspec.json.encode({str(key): as_text(name, each) for key, each in value.items()}).decode()
    if is_list(value):
        return msgspec.json.encode([as_text(name, each) for each in value]).decode()
    return as_text(name, value)
