"""Reads spans from JSON Lines, as objects or as `[start, end, label]`."""

from collections.abc import Iterator
from dataclasses import dataclass

import msgspec
import numpy as np

from evalsite.common import limits
from evalsite.common.arrays import Ints, Strings, take
from evalsite.common.errors import Problem, counted, quote, refuse_any
from evalsite.scoring.files.sources import Source
from evalsite.scoring.labels.matching import plain_label
from evalsite.scoring.tables import Table, json_lines
from evalsite.scoring.tables.choice import ANSWER
from evalsite.scoring.tables.headings import plain_heading
from evalsite.scoring.tables.layouts import input_columns
from evalsite.scoring.technologies.spans.overlap import LabelledSpans

FIX = 'Write a line such as {"id": 1, "spans": [{"start": 0, "end": 4, "label": "PER"}]} for each text.'
HEADINGS = ("spans", "entities", "ents", "label", "labels")
# The label of a span that has none.
UNLABELLED = "span"
_OFFSET_FIX = "Count characters from 0, and not bytes or tokens. `end` is the first character after the span."
START_KEYS = ("start", "start_offset", "start_char", "begin")
_END_KEYS = ("end", "end_offset", "end_char")
_LABEL_KEYS = ("label", "labels", "type", "tag", "entity_group", "entity_type", "entity", "category")


@dataclass(frozen=True)
class FileSpans:
    """The distinct spans of a file, and the labels that they are numbered by."""

    spans: LabelledSpans
    labels: tuple[str, ...]
    warnings: tuple[str, ...]


class _BadSpan(Exception):
    def __init__(self, cause: str, fix: str = FIX) -> None:
        self.cause = cause
        self.fix = fix


def require_json(source: Source) -> None:
    if not json_lines.is_json(source):
        source.check_text()
        raise source.error(
            "This is not JSON Lines.", f"{FIX} For tags in columns, use the technology ner.", 1
        )


def text_column(table: Table) -> str | None:
    """The column that the option text_column names, or else `text`."""
    columns = sorted(input_columns(table), key=lambda column: column == "text")
    return columns[0] if columns else None


def written_texts(table: Table) -> list[str]:
    """The texts as the file has them. A table trims its cells and composes accents, which moves offsets."""
    column = text_column(table)
    if column is None:
        fix = "Give each record its `text`, or name the key with the option text_column."
        raise table.source.error("The record has no text.", fix, table.lines[0])
    file = json_lines.JsonLines(table.source)
    heading = plain_heading(table.read_from[column])

    def locate(keys: list[str]) -> dict[str, int]:
        return {"text": keys.index(heading)} if heading in keys else {}

    texts: Strings = file.read_cells(locate, ["text"], nested=False)["text"]
    return list(take(texts, np.searchsorted(file.lines, table.lines)).to_pylist())


def read_spans(table: Table, text_lengths: Ints, *, with_labels: bool) -> FileSpans:
    """The spans of each row, whose text has the length given."""
    numbers: dict[str, int] = {}
    # Four numbers for each span. A tuple for each would keep the garbage collector busy.
    flat: list[int] = []
    repeated_in = []

    def problems() -> Iterator[Problem]:
        cells = table.columns[ANSWER].to_pylist()
        lengths = text_lengths.tolist()
        for record in table.in_file_order(np.ones(len(table), bool)).tolist():
            try:
                spans = [_read_span(span, lengths[record]) for span in _listed(cells[record])]
            except _BadSpan as fault:
                yield table.problem(record, fault.cause, fault.fix)
                continue
            if len(set(spans)) < len(spans):
                repeated_in.append(int(table.lines[record]))
            kept = {(start, end, label if with_labels else UNLABELLED) for start, end, label in spans}
            for start, end, label in sorted(kept):
                flat.extend((record, start, end, numbers.setdefault(label, len(numbers))))

    refuse_any(problems())
    if len(numbers) > limits.MAX_LABELS:
        raise table.source.error(f"It has more than {limits.MAX_LABELS:,} labels.", "Use the task's labels.")
    warnings = []
    if repeated_in:
        lines = counted(len(repeated_in), "line")
        warnings.append(f"A span is repeated in {lines}, first in line {repeated_in[0]}. It counts once.")
    columns = np.array(flat, np.int64).reshape(-1, 4).T
    columns = columns[:, np.lexsort(columns[::-1])]
    return FileSpans(LabelledSpans(*columns), tuple(numbers), tuple(warnings))


def _listed(cell: str) -> list[object]:
    try:
        return msgspec.json.decode(cell or "[]", type=list)
    except msgspec.DecodeError:
        raise _BadSpan(f"{quote(cell)} is not a list of spans.") from None


def _read_span(span: object, text_length: int) -> tuple[int, int, str]:
    if isinstance(span, dict):
        fields = {plain_heading(key): value for key, value in span.items()}
        parts = [_first_of(fields, keys) for keys in (START_KEYS, _END_KEYS, _LABEL_KEYS)]
    elif isinstance(span, list) and len(span) in (2, 3):
        parts = [*span, None]
    else:
        raise _BadSpan(f"{quote(span)} is not a span.")
    start = _offset(parts[0], "start")
    end = _offset(parts[1], "end")
    if start >= end:
        raise _BadSpan(f"The span from {start} to {end} holds no character.", _OFFSET_FIX)
    if start < 0 or end > text_length:
        size = counted(text_length, "character")
        raise _BadSpan(f"The span from {start} to {end} lies outside its text of {size}.", _OFFSET_FIX)
    return start, end, _label(parts[2])


def _first_of(fields: dict[str, object], keys: tuple[str, ...]) -> object:
    return next((fields[key] for key in keys if key in fields), None)


def _offset(value: object, name: str) -> int:
    if value is None:
        raise _BadSpan(f"A span has no `{name}`.")
    try:
        return msgspec.convert(value, int, strict=False)
    except msgspec.ValidationError:
        raise _BadSpan(f"The {name} {quote(value)} is not a whole number.", _OFFSET_FIX) from None


def _label(value: object) -> str:
    if isinstance(value, list) and len(value) == 1:
        (value,) = value
    if isinstance(value, list | dict):
        raise _BadSpan(f"{quote(value)} is not one label.", "Give the span once for each of its labels.")
    if value is None:
        return UNLABELLED
    return plain_label(" ".join(str(value).split())) or UNLABELLED
