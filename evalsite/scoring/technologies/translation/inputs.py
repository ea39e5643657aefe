"""The text to translate. It must not give the references away, and it shows an output that is out of step."""

import unicodedata
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from evalsite.common.arrays import Floats
from evalsite.scoring import segments
from evalsite.scoring.files.sources import Source
from evalsite.scoring.metrics import ratio
from evalsite.scoring.tables.layouts import input_columns
from evalsite.scoring.tables.records import GoldRecords
from evalsite.scoring.technologies.translation import files, markup

DRIFT_WINDOW = 30


def read_input(
    source: Source | None, references: Sequence[list[str]], size: int, *, may_be_markup: bool
) -> list[str] | None:
    """The input's segments. Participants download this file, so it must not give the references away."""
    if source is None:
        return None
    lines = segments.read_lines(source)
    texts = "\t".join(lines).split("\t")
    if may_be_markup and markup.is_markup(source):
        versions = markup.read_versions(source)
        texts = []
        for version in versions:
            texts += [segment.text for segment in version.segments.values()]
        lines = [" ".join(segment.text.split()) for segment in versions[0].segments.values()]
    if _holds_references(texts, references):
        raise source.error("The input holds the reference translations.", "Give the text to translate.")
    return lines[:size] if len(lines) >= size and not any(lines[size:]) else None


def without_telling_input(records: GoldRecords, references: Sequence[list[str]]) -> GoldRecords:
    """The records without any column of the input that repeats the references."""
    table = records.table
    columns = dict(table.columns)
    for name in input_columns(table):
        if _holds_references(files.on_one_line(table, name), references):
            del columns[name]
    return replace(records, table=replace(table, columns=columns))


def first_drift(inputs: list[str], outputs: list[str]) -> int | None:
    """The first line of a stretch whose lengths follow those of neighbouring input lines, not its own."""
    if len(inputs) < DRIFT_WINDOW + 3:
        return None

    def standardised(lines: list[str]) -> Floats:
        windows = sliding_window_view(np.log1p([len(line) for line in lines]), DRIFT_WINDOW)
        centred = windows - windows.mean(axis=1, keepdims=True)
        return ratio(centred, np.linalg.norm(centred, axis=1, keepdims=True))

    wanted = standardised(inputs)
    given = standardised(outputs)
    own = (wanted * given).sum(axis=1)
    shifted = [(np.roll(wanted, shift, axis=0) * given).sum(axis=1) for shift in (-3, -2, -1, 1, 2, 3)]
    drifting = np.flatnonzero((np.max(shifted, axis=0) > 0.85) & (own < 0.5))
    return int(drifting[0]) + 1 if len(drifting) else None


def _holds_references(texts: Sequence[str], references: Sequence[list[str]]) -> bool:
    cells = {unicodedata.normalize("NFC", text.strip()) for text in texts} | set(texts)
    for reference in references:
        filled = [line.lstrip() for line in reference if line]
        if sum(line in cells for line in filled) > len(filled) / 2:
            return True
    return False
