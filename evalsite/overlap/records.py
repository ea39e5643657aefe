"""Turns JSON of any shape, and other nested records, into columns of text."""

import io
import re
from collections import Counter
from collections.abc import Iterator
from itertools import chain, islice
from typing import Any

import msgspec

MAX_COLUMNS = 100
_MAX_DEPTH = 8
# An object with more keys than this maps ids to answers, and a longer list is not one row.
_MAX_FIELDS = 40
_JSON_START = re.compile(r'\s*(\[|\{\s*")')
_JSON_FAULTS = (msgspec.DecodeError, RecursionError)


def read_records(text: str) -> Iterator[object]:
    """The values of a JSON or JSON Lines file. Other text has none."""
    if not _JSON_START.match(text):
        return
    try:
        whole = msgspec.json.decode(text)
    except _JSON_FAULTS:
        yield from _json_lines(text)
    else:
        yield from whole if isinstance(whole, list) else [whole]


def columns_by_length(records: list[Any]) -> list[dict[str, list[str]]]:
    """Columns by their path. Those of one length are taken to line up, as tokens do with their tags."""
    groups: dict[int, dict[str, list[str]]] = {}
    for path, cells in islice(_columns("", records, 0), MAX_COLUMNS):
        groups.setdefault(len(cells), {})[path] = cells
    return list(groups.values())


def _json_lines(text: str) -> Iterator[object]:
    has_begun = False
    for line in io.StringIO(text):
        try:
            yield msgspec.json.decode(line.strip().removesuffix(","))
            has_begun = True
        except _JSON_FAULTS:
            if line.strip() and not has_begun:
                return


def _columns(path: str, values: list[Any], depth: int) -> Iterator[tuple[str, list[str]]]:
    if depth > _MAX_DEPTH or not values:
        return
    objects = [value for value in values if isinstance(value, dict)]
    lists = [value for value in values if isinstance(value, list)]
    if depth or not objects:
        yield path, [_text(value, depth) for value in values]
    if objects:
        yield from _columns_of_objects(path, values, objects, depth + 1)
    if lists:
        yield from _columns(f"{path}[]", list(chain.from_iterable(lists)), depth + 1)
        width = len(lists[0])
        if len(lists) > 1 and width <= _MAX_FIELDS and all(len(inner) == width for inner in lists):
            for index in range(width):
                yield f"{path}[{index}]", [_text(inner[index], depth) for inner in lists]


def _columns_of_objects(
    path: str, values: list[Any], objects: list[dict[str, Any]], depth: int
) -> Iterator[tuple[str, list[str]]]:
    fields = Counter(chain.from_iterable(objects))
    if len(fields) > _MAX_FIELDS and len(objects) < len(fields):
        yield f"{path}.id", list(chain.from_iterable(objects))
        answers = chain.from_iterable(each.values() for each in objects)
        yield from _columns(f"{path}.*", list(answers), depth)
        return
    for field in islice(fields, MAX_COLUMNS):
        cells = [value.get(field) if isinstance(value, dict) else None for value in values]
        yield from _columns(f"{path}.{field}", cells, depth)


def _text(value: object, depth: int) -> str:
    if value is None or isinstance(value, bytes) or depth > _MAX_DEPTH:
        return ""
    if isinstance(value, dict):
        value = list(value.values())
    if isinstance(value, list):
        return " ".join(_text(each, depth + 1) for each in value)
    return str(value)
