"""Writes records held in memory as JSON Lines, for answers that are lists or may hold any character."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any

import msgspec

from evalsite.common.errors import InputError
from evalsite.scoring.memory import as_text, is_list
from evalsite.scoring.sources import Source
from evalsite.scoring.tables.headings import plain_heading


def write_json_lines(name: str, records: Iterable[Mapping[str, Any]]) -> Source:
    def plain(value: Any) -> object:
        if hasattr(value, "tolist"):
            return value.tolist()
        return list(value) if is_list(value) else as_text(name, value)

    try:
        return Source(name, msgspec.json.Encoder(enc_hook=plain).encode_lines(records))
    except (TypeError, UnicodeError, RecursionError) as error:
        raise InputError(
            f"A value cannot be read: {error}.", "Give texts, numbers and lists.", name
        ) from None


def is_record(value: object, headings: Collection[str]) -> bool:
    """Whether this is a whole record with its own headings, and no bare answer."""
    if not isinstance(value, Mapping):
        return False
    return any(plain_heading(str(key)) in headings for key in value)


def records_from_memory(name: str, values: Any, headings: Sequence[str]) -> Source:
    """From a data frame, a mapping from ids, or a list. Bare answers go under the first heading."""
    if hasattr(values, "columns"):
        return write_json_lines(name, values.to_dict("records"))

    def record(value: Any) -> Mapping[str, Any]:
        return value if is_record(value, {"id", *headings}) else {headings[0]: value}

    if isinstance(values, Mapping):
        return write_json_lines(name, [{"id": str(key), **record(value)} for key, value in values.items()])
    return write_json_lines(name, [record(value) for value in values])
