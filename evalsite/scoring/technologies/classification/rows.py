"""Reads files of labelled rows: a table, or one label a line."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pyarrow.compute as pc

from evalsite.common import limits
from evalsite.common.errors import quote, refuse_any
from evalsite.scoring.arrays import Ints, distinct, matches
from evalsite.scoring.file_kinds import NOT_TEXT, WORD_TAGS, first_lines
from evalsite.scoring.labels import plain_labels
from evalsite.scoring.sources import Source
from evalsite.scoring.tables import Headings, Table, find_table, table_without_header
from evalsite.scoring.tables.headings import plain_heading
from evalsite.scoring.tables.layouts import ANSWER, SIDE_COLUMNS, Layout, checked_records, read_records

FIX = "Give a table with the columns `id` and `label`, or one label a line."
PREDICTION_HEADINGS = ("prediction", "predictions", "predicted", "predicted_label", "pred")
SYSTEM_COLUMNS: Headings = {"id": (), "label": ("labels", *PREDICTION_HEADINGS)}
GOLD_COLUMNS: Headings = {
    "id": (),
    "label": ("labels", "gold", "gold_label"),
    **SIDE_COLUMNS,
}
_ID = re.compile(r'"?[^\s()]+"? *')
_PROBABILITY = r"^-?\d*[.,]\d{2,}(e-?\d+)?$"


def read_rows(source: Source, columns: Headings) -> Table:
    """The `label` column, with `id` and any other wanted columns that the file has."""
    table = find_table(source, columns, ["label"])
    if table is None or _heading_is_a_label(table):
        table = _without_header(source, is_gold=columns is not SYSTEM_COLUMNS)
    elif "id" not in table.columns:
        # Rows would be matched by position, in silence, where their ids stand under another heading.
        known = {name for column, others in {**GOLD_COLUMNS, **columns}.items() for name in (column, *others)}
        if unknown := [heading for heading in table.header if heading not in known]:
            cause = f"The table has a column {quote(unknown[0])}, but none headed `id`."
            raise source.error(cause, FIX, max(table.lines[0] - 1, 1))
    predictions = [heading for heading in table.header if heading in PREDICTION_HEADINGS]
    if predictions and "label" in table.header and columns is SYSTEM_COLUMNS:
        cause = f"The table has both `label` and `{predictions[0]}`, and either could hold the answers."
        raise source.error(cause, "Remove one of the two columns.", max(table.lines[0] - 1, 1))
    return checked_records(table, ["label"])


def read_chosen_columns(source: Source, labels: Sequence[str], group: str = "", *, is_gold: bool) -> Table:
    """The rows, with the columns that options name by their plain headings.

    A single label column is read as `label`, and the column of groups as `document`.
    """
    if labels:
        fix = f"Give a table with the column `id` and the label columns {', '.join(map(quote, labels))}."
        table = read_records(source, Layout(fix, answer_columns=labels))
        table = _renamed(table, ANSWER, "label")
    elif group:
        table = read_rows(source, {**GOLD_COLUMNS, "document": (group,)})
    else:
        table = read_rows(source, GOLD_COLUMNS if is_gold else SYSTEM_COLUMNS)
    if group and plain_heading(table.read_from.get("document", "")) != group:
        cause = f"The column {quote(group)} is missing, or cannot be read as the groups."
        raise source.error(cause, "Head the column of groups `document`, and leave the option out.", 1)
    return table


def _renamed(table: Table, old: str, new: str) -> Table:
    columns = {new if name == old else name: cells for name, cells in table.columns.items()}
    read_from = {new if name == old else name: heading for name, heading in table.read_from.items()}
    return replace(table, columns=columns, read_from=read_from)


def read_labels(table: Table, column: str = "label") -> tuple[Ints, tuple[str, ...]]:
    """A code for each row's label, and the labels."""
    code, spellings = distinct(table.columns[column])
    source = table.source
    if len(spellings) > limits.MAX_LABELS:
        cause = f"The file has more than {limits.MAX_LABELS:,} distinct labels."
        raise source.error(cause, FIX, table.lines[np.argmax(code == limits.MAX_LABELS)])
    has_break = matches(spellings, "[\t\n]")[code]
    refuse_any(table.problems(has_break, "The label holds a tab or a line break.", FIX))
    if len(spellings) > max(5, len(table) / 2) and matches(spellings, _PROBABILITY).mean() > 0.5:
        cause = f"The labels, such as {quote(table.cell(column, 0))}, are scores or probabilities."
        raise source.error(cause, "Give the class of each row.", table.lines[0])
    return plain_labels(code, spellings.to_pylist())


def _heading_is_a_label(table: Table) -> bool:
    """Whether this is one label a line, where a label happens to be called "gold" or "label"."""
    if len(table.header) > 1 or table.source.is_workbook or table.source.data.lstrip().startswith(b"{"):
        return False
    labels = pc.utf8_lower(pc.unique(table.columns["label"])).to_pylist()
    return table.header[0] in labels or (table.header[0] == "gold" and table.lines[0] > 2)


def _without_header(source: Source, *, is_gold: bool) -> Table:
    """One label a line; or an id and a label, which shows in a first cell that hardly ever repeats."""
    if source.is_workbook:
        raise source.error("No sheet has a column headed `label`.", FIX)
    sample = [line.strip() for line in first_lines(source)]
    for separator in "\t,;| ":
        rows = [row for line in sample if len(row := line.split(separator)) == 2 and _ID.fullmatch(row[0])]
        # Unless they are numbered, first cells that repeat or stand before a space or a bar are words.
        ids = {row[0] for row in rows}
        numbered = {name for name in ids if re.search(r"\d", name)}
        mostly_numbered = len(numbered) > max(1, 0.7 * len(sample))
        never_repeat = separator not in "| " and len(ids) == len(sample) > 1
        if mostly_numbered or never_repeat:
            # Ids prove a system's first row to be data. In a gold, only a label that comes again does.
            (first_id, first_label), *others = rows
            is_heading = first_id not in numbered and all(row[1] != first_label for row in others)
            if first_id.strip('"').lower() == "id" or (is_gold and is_heading):
                raise source.error("No row names the columns `id` and `label`.", FIX, 1)
            return table_without_header(source, separator, ["id", "label"])
    if not _are_labels(sample):
        source.check_text()
        raise source.error("These lines are not labels, and no row names a column `label`.", FIX, 1)
    return table_without_header(source, "\t", ["label"])


def _are_labels(lines: list[str]) -> bool:
    """Whether the lines are labels. Those that do not repeat may be text, or another kind of file."""
    if any("\t" in line or line.startswith(("@(#)", '{"')) for line in lines):
        return False
    if len(set(lines)) <= max(2, len(lines) / 2):
        return True
    long = sum(line.count(" ") > 4 or line.count(",") > 1 for line in lines)
    return long <= len(lines) / 2 and not any(other.fits(lines) for other in (*NOT_TEXT, WORD_TAGS))
