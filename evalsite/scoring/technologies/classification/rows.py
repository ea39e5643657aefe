"""Reads files of labelled rows: a table, or one label a line."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pyarrow.compute as pc

from evalsite.common import limits
from evalsite.common.arrays import Ints, distinct, holds_any, matches, take
from evalsite.common.errors import InputError, quote, refuse_any
from evalsite.scoring.files.kinds import CSV, NOT_TEXT, WORD_TAGS, first_lines
from evalsite.scoring.files.sources import Source
from evalsite.scoring.labels.matching import plain_labels
from evalsite.scoring.tables import Table, find_table, json_lines, table_without_header
from evalsite.scoring.tables.choice import ANSWER, INPUT, NO_ID, SIDE_COLUMNS, Layout
from evalsite.scoring.tables.headings import plain_heading
from evalsite.scoring.tables.layouts import answer_columns, checked_records, under_header

FIX = "Give a table with the columns `id` and `label`, or one label a line."
GOLD_HEADINGS = ("label", "labels", "gold", "gold_label")
SYSTEM_HEADINGS = ("label", "labels", "prediction", "predictions", "predicted", "predicted_label", "pred")
# Above a single column, these are its heading too, unless they come again as labels.
_LONE_HEADINGS = (
    *("sentiment", "class", "category", "target", "emotion", "stance", "polarity", "intent", "topic"),
    *("tag", "output", "answer", "y_true", "y_pred", "pred_label", "true_label"),
)
_LISTED_NUMBERS = r"^\d+(, ?\d+)+$"
_QUOTED_LIST = r"""^\[ *(?:'([^']*)'|"([^"]*)"|(-?\d+)) *\]$"""
_SEVERAL = r"""^\[ *['"\d].*,.*\]$"""
_SEPARATORS = "\t,;| "
_OTHER_KINDS = (*NOT_TEXT, WORD_TAGS)
_ID = re.compile(r'"?[^\s()]+"? *')
_PROBABILITY = r"^-?\d*[.,]\d{2,}(e-?\d+)?$"


def read_rows(source: Source, layout: Layout, group: str = "") -> Table:
    """The rows. A single label column is read as `ANSWER`, and the column of groups as `document`."""
    if group:
        layout = replace(layout, inputs=[group])
    first, *below = [line.strip('" ') for line in first_lines(source)] or [""]
    lone = plain_heading(first)
    above_numbers = len(below) > 1 and all(re.fullmatch(r"-?[\d.]+", line) for line in below)
    if lone in _LONE_HEADINGS or (lone.isidentifier() and above_numbers):
        layout = replace(layout, headings=(*layout.headings, lone))
    table = under_header(source, layout)
    if table is None or _heading_is_a_label(table):
        if len(layout.answer_columns) > 1:
            raise source.error("No row names the columns.", layout.fix, 1)
        has_no_ids = plain_heading(layout.id_column) == NO_ID
        table = _without_header(
            source, is_gold=layout.is_gold, separators="\t" if has_no_ids else _SEPARATORS
        )
    if INPUT + group in table.columns:
        table = table.without("document").renamed(INPUT + group, "document")
    if group and plain_heading(table.read_from.get("document", "")) != group:
        cause = f"The column {quote(group)} is missing, or cannot be read as the groups."
        raise source.error(cause, "Head the column of groups `document`, and leave the option out.", 1)
    return checked_records(table, answer_columns(table), "label")


def read_as_first_release(source: Source, *, is_gold: bool) -> Table:
    """As release 0.1.0 read a file: under a few fixed headings, and with any other heading as a row."""
    columns = {"id": (), "label": (GOLD_HEADINGS if is_gold else SYSTEM_HEADINGS)[1:], **SIDE_COLUMNS}
    is_list = json_lines.is_json(source) and not json_lines.has_objects(source)
    table = None if is_list else find_table(source, columns, ["label"], first_release=True)
    if table is not None:
        table = table.renamed("label", ANSWER)
    if table is None or _heading_is_a_label(table):
        table = _without_header(source, is_gold=is_gold)
    return checked_records(table, [ANSWER], "label")


def without_lone_heading(table: Table, rows: int) -> Table:
    """One label a line, without a first line that is one too many and comes nowhere else."""
    if table.header or "id" in table.columns or len(table) != rows + 1:
        return table
    code, _ = distinct(table.columns[ANSWER])
    is_word = re.fullmatch(r"[^\W\d][\w ]*", table.cell(ANSWER, 0))
    return table.take(np.arange(1, len(table))) if is_word and _stands_out(code) else table


def refuse_possible_heading(table: Table) -> None:
    """Refuse a gold of one label a line whose first line may as well be its heading."""
    if table.header or "id" in table.columns:
        return
    code, labels = distinct(table.columns[ANSWER])
    if len(labels) > 2 and _stands_out(code):
        cause = f"The first line, {quote(table.cell(ANSWER, 0))}, may be a heading or a rare label."
        fix = "Name a heading with the option gold_column, or add the heading `label` above a label."
        raise table.source.error(cause, fix, table.lines[0])


def with_one_label(table: Table, column: str) -> Table:
    """The table with each list of one label unpacked, once no cell is known to hold several."""
    if not holds_any(table.columns[column], b"[,"):
        return table
    code, cells = distinct(table.columns[column])
    is_several = matches(cells, _SEVERAL)
    # A spreadsheet with decimal commas writes every class as 2,0, or none.
    if not matches(cells, r"^-?\d+,0+$").all():
        is_several |= matches(cells, _LISTED_NUMBERS) & (matches(cells, _PROBABILITY).mean() <= 0.5)
    if is_several.any():
        row = int(is_several[code].argmax())
        fix = "Give one label for each row, or use the technology multilabel."
        cause = f"{quote(table.cell(column, row))} lists several labels."
        raise table.source.error(cause, fix, table.lines[row])
    if not matches(cells, _QUOTED_LIST).all():
        return table
    labels = take(pc.replace_substring_regex(cells, _QUOTED_LIST, r"\1\2\3"), code)
    return replace(table, columns={**table.columns, column: labels})


def _stands_out(code: Ints) -> bool:
    """Whether the first label occurs once, where labels usually recur."""
    times = np.bincount(code)
    return bool(times[0] == 1 and len(times) > 1 and (times[1:].min() > 1 or np.median(times[1:]) > 2))


def read_labels(table: Table, column: str) -> tuple[Ints, tuple[str, ...]]:
    """A code for each row's label, and the labels."""
    code, spellings = distinct(table.columns[column])
    source = table.source
    if len(spellings) > limits.MAX_LABELS:
        cause = f"The file has more than {limits.MAX_LABELS:,} distinct labels."
        raise source.error(cause, FIX, table.lines[np.argmax(code == limits.MAX_LABELS)])
    has_break = matches(spellings, "[\t\n]")
    if has_break.any():
        refuse_any(table.problems(has_break[code], "The label holds a tab or a line break.", FIX))
    if len(spellings) > max(5, len(table) / 2) and matches(spellings, _PROBABILITY).mean() > 0.5:
        cause = f"The labels, such as {quote(table.cell(column, 0))}, are scores or probabilities."
        raise source.error(cause, "Give the class of each row.", table.lines[0])
    return plain_labels(code, spellings.to_pylist())


def _heading_is_a_label(table: Table) -> bool:
    """Whether this is one label a line, where a label happens to be called "gold" or "label"."""
    if len(table.header) > 1 or table.source.is_workbook or json_lines.is_json(table.source):
        return False
    labels = pc.utf8_lower(pc.unique(table.columns[ANSWER])).to_pylist()
    return table.header[0] in labels or (table.header[0] == "gold" and table.lines[0] > 2)


def _without_header(source: Source, *, is_gold: bool, separators: str = _SEPARATORS) -> Table:
    """One label a line; or an id and a label, which shows in a first cell that hardly ever repeats."""
    if source.is_workbook:
        raise source.error("No sheet has a column headed `label`.", FIX)
    sample = [line.strip() for line in first_lines(source)]
    if sample and all(re.fullmatch(r"\[?(-?\d*\.\d+(e-?\d+)?[\s,;\]]*+){2,}", line) for line in sample):
        raise source.error("The rows hold scores or probabilities.", "Give the class of each row.", 1)
    for separator in separators:
        rows = [line.split(separator) for line in sample]
        rows = [row for row in rows if len(row) == 2 and _ID.fullmatch(row[0])]
        # Unless they are numbered, first cells that repeat or stand before a space or a bar are words.
        ids = {row[0] for row in rows}
        numbered = {name for name in ids if re.search(r"\d", name)}
        mostly_numbered = len(numbered) > max(1, 0.7 * len(sample))
        never_repeat = separator not in "| " and len(ids) == len(sample) > 1
        if mostly_numbered or never_repeat:
            # Ids prove a system's first row to be data. In a gold, only a label that comes again does.
            first_id, first_label = rows[0]
            is_heading = first_id not in numbered and all(row[1] != first_label for row in rows[1:])
            if first_id.strip('"').lower() == "id" or (is_gold and is_heading):
                fix = f"{FIX} The options id_column and gold_column name other headings."
                raise source.error("No row names the columns `id` and `label`.", fix, 1)
            return table_without_header(source, separator, ["id", ANSWER])
    try:
        return table_without_header(source, "\t", [ANSWER])
    except InputError:
        if _look_like_labels(sample):
            raise
        source.check_text()
        raise _not_labels(source) from None


def check_lines_are_labels(table: Table, gold: Table | None = None) -> list[str]:
    """Warnings for one label a line that looks like something else. It is refused if all of it is that."""
    source = table.source
    if table.header or "id" in table.columns or _look_like_labels(first_lines(source)):
        return []
    if gold is not None and not _look_like_labels(pc.unique(gold.columns[ANSWER])[:100].to_pylist()):
        return []
    hardly_repeat = len(pc.unique(table.columns[ANSWER])) > 0.9 * len(table)
    # Beside a gold of short labels, such lines answer another task. A gold's own lines set the task.
    is_text = gold is not None and hardly_repeat and _are_long(first_lines(source))
    does_not_fit = gold is not None and len(table) != len(gold)
    if is_text or does_not_fit or _is_other_format(source):
        raise _not_labels(source)
    return ["The lines look like text or another kind of file, but each is read as a label."]


def _is_other_format(source: Source) -> bool:
    # Tagged words differ from labels of two words only by the blank lines between their sentences.
    has_sentences = re.search(rb"\n\r?\n", source.with_line_feeds.strip())
    kinds = _OTHER_KINDS if has_sentences else NOT_TEXT
    return any(kind.is_format_of(source) for kind in (*kinds, CSV))


def _look_like_labels(lines: Sequence[str]) -> bool:
    """Lines that do not repeat may be text, or another kind of file."""
    lines = [line.strip() for line in lines]
    if any("\t" in line or line.startswith(("@(#)", '{"')) for line in lines):
        return False
    if len(set(lines)) <= max(2, len(lines) / 2):
        return True
    return not _are_long(lines) and not any(kind.fits(lines) for kind in _OTHER_KINDS)


def _are_long(lines: Sequence[str]) -> bool:
    return sum(line.count(" ") > 4 or line.count(",") > 1 for line in lines) > len(lines) / 2


def _not_labels(source: Source) -> InputError:
    fix = f"{FIX} If these are the labels, add the heading `label` above them."
    return source.error("These lines are not labels, and no row names a column `label`.", fix, 1)
