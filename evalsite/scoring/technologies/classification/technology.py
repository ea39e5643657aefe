"""The technology `classification`: its files and its counts."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, cast

import numpy as np

from evalsite.common.arrays import Ints
from evalsite.common.errors import InputError, quote
from evalsite.scoring.counts import Column, Counts, Tally
from evalsite.scoring.files.sources import Source
from evalsite.scoring.labels.label_metrics import CONFUSION
from evalsite.scoring.labels.labelling import WITHHELD
from evalsite.scoring.labels.matching import is_sorted_by_label, match_labels, merged, stray_label_warnings
from evalsite.scoring.metrics import Metric
from evalsite.scoring.tables import Table
from evalsite.scoring.tables.choice import ANSWER, Layout
from evalsite.scoring.tables.from_memory import labels_from_memory
from evalsite.scoring.tables.headings import plain_heading
from evalsite.scoring.tables.layouts import describe_reading
from evalsite.scoring.tables.records import GoldRecords
from evalsite.scoring.technologies.classification import agreement, whole_answers
from evalsite.scoring.technologies.classification.metrics import ClassificationMetrics
from evalsite.scoring.technologies.classification.rows import (
    FIX,
    GOLD_HEADINGS,
    SYSTEM_HEADINGS,
    check_lines_are_labels,
    read_as_first_release,
    read_labels,
    read_rows,
    refuse_possible_heading,
    with_one_label,
    without_lone_heading,
)
from evalsite.scoring.technologies.record_technology import RecordGold, RecordTechnology, corpus_of_rows
from evalsite.scoring.technology import Mistake, SideFiles


@dataclass(frozen=True)
class ClassificationGold(RecordGold):
    # By heading, or under `ANSWER` where there is one column.
    by_column: Mapping[str, Tally]


class Classification(ClassificationMetrics[ClassificationGold], RecordTechnology[ClassificationGold]):
    key = "classification"
    title = "Classification"
    gold_format = (
        "CSV, TSV, JSON Lines or .xlsx with the columns `id` and `label`, and optionally `document`, "
        "`domain` and `text`; or one label a line."
    )
    system_format = (
        "CSV, TSV, JSON Lines or .xlsx with the columns `id` and `label`, in any order of rows; "
        "or one label a line, in the order of the input."
    )
    size_noun = "rows"
    count_limits = (("gold", "tokens"), ("predicted", "gold"), ("gold", "predicted"))

    def read_gold(self, source: Source, side: SideFiles) -> ClassificationGold:
        table = self.read_gold_table(source)
        warnings = check_lines_are_labels(table)
        records = GoldRecords(table, side, "label")
        rows = np.arange(len(table), dtype=np.int32)
        by_column = {column: Tally(rows, *read_labels(table, column)) for column in self._label_columns}
        for answers in by_column.values():
            warnings += _possible_heading(table, answers)
            warnings += _two_spellings(answers)
            warnings += stray_label_warnings(answers)
            if not self.reads_as_first_release:
                _refuse_joined_labels(table, answers)
            warnings += _telling_orders(records, answers)
        corpus = corpus_of_rows(
            records,
            "labels",
            answers=_pooled(list(by_column.values())),
            one_answer_each=not self.has_several_columns,
            warnings=tuple(dict.fromkeys(warnings)),
        )
        return ClassificationGold(corpus, records, by_column)

    def check_gold_for(self, gold: ClassificationGold, metric: Metric) -> None:
        if metric.key == agreement.QUADRATIC_KAPPA.key:
            agreement.require_steps(gold.corpus.labels, self.order)
        if metric.key == whole_answers.GROUP_ACCURACY.key and gold.corpus.marks.document is None:
            cause = "The metric group_accuracy needs to know which rows belong together."
            raise InputError(cause, "Give the gold a column `document`, or set the option group_column.")

    def count(self, gold: ClassificationGold, system: Source) -> Counts:
        table, _, given = self._read_system(gold, system)
        rows = gold.corpus.sentences
        if self.has_several_columns:
            columns = self._count_each_column(gold, system, given)
        else:
            columns = self.count_one_label_each(system, given[ANSWER], gold.by_column[ANSWER], rows)
        predicted = _pooled(list(given.values())).totals_by_label()
        warnings = tuple(check_lines_are_labels(table, gold.records.table))
        reading = describe_reading(table, "labels")
        return Counts(rows, columns, warnings, predicted_labels=predicted, reading=reading)

    def count_further(
        self, gold: ClassificationGold, system: Source, counts: Counts, metric: Metric
    ) -> Mapping[str, Column]:
        if metric.key == whole_answers.GROUP_ACCURACY.key:
            is_right = counts.columns[whole_answers.RIGHT_ROWS if self.has_several_columns else "correct"]
            return whole_answers.group_columns(cast(Ints, gold.corpus.marks.document), cast(Ints, is_right))
        columns = {}
        for heading in self._label_columns:
            prefix = whole_answers.of_column(heading, "") if self.has_several_columns else ""
            confusion = cast(Tally, counts.columns[prefix + CONFUSION])
            for name, column in agreement.step_columns(confusion, self.order).items():
                columns[prefix + name] = column
        return columns

    def mistakes(self, gold: ClassificationGold, system: Source) -> Iterator[Mistake]:
        table, answering, given = self._read_system(gold, system)
        lines = table.lines[answering]
        for heading, answers in gold.by_column.items():
            codes, labels = match_labels(given[heading].labels, answers.labels)
            if self.has_several_columns:
                labels = tuple(whole_answers.of_column(heading, label) for label in labels)
            predicted = codes[given[heading].label]
            for row in np.flatnonzero(answers.label != predicted).tolist():
                yield gold.mistake(row, lines, labels[answers.label[row]], labels[predicted[row]])

    def sample_submission(self, gold: ClassificationGold, labels: Sequence[str]) -> Source:
        label = labels[0] if labels else "unknown"
        return gold.records.sample_submission(dict.fromkeys(self.headings or ["label"], label))

    def from_memory(self, name: str, values: Any, *, gold: bool) -> Source:
        """A label for each row, a mapping from ids to labels, or a data frame with the columns of a file."""
        return labels_from_memory(name, values, (self.headings or ["labels"])[0])

    def read_gold_table(self, source: Source) -> Table:
        if self.reads_as_first_release:
            return read_as_first_release(source, is_gold=True)
        layout = self._layout(GOLD_HEADINGS, self.options.gold_column)
        table = read_rows(source, layout, plain_heading(self.options.group_column))
        refuse_possible_heading(table)
        return self._with_one_label(table)

    @property
    def _label_columns(self) -> list[str]:
        return self.headings if self.has_several_columns else [ANSWER]

    def _read_system_rows(self, gold: ClassificationGold, source: Source) -> Table:
        if self.reads_as_first_release and not gold.records.table.header:
            return read_as_first_release(source, is_gold=False)
        layout = gold.records.system_layout(self._layout(SYSTEM_HEADINGS, self.options.system_column))
        table = without_lone_heading(read_rows(source, layout), len(gold.records))
        return table if self.reads_as_first_release else self._with_one_label(table)

    def _layout(self, headings: Sequence[str], column: str) -> Layout:
        fix = FIX
        if self.headings:
            fix = f"Give a table with the columns `id`, {', '.join(map(quote, self.headings))}."
        return Layout(
            fix,
            headings,
            labels=True,
            id_column=self.options.id_column,
            text_column=self.options.text_column,
            answer_columns=[column] if column and not self.has_several_columns else self.headings,
        )

    def _with_one_label(self, table: Table) -> Table:
        for column in self._label_columns:
            table = with_one_label(table, column)
        return table

    def _read_system(self, gold: ClassificationGold, system: Source) -> tuple[Table, Ints, dict[str, Tally]]:
        """The table, its row for each gold row, and each column's labels in the gold's order."""
        table = self._read_system_rows(gold, system)
        check_lines_are_labels(table, gold.records.table)
        answering = gold.records.match(table, FIX)
        given = {}
        for column, answers in gold.by_column.items():
            code, labels = read_labels(table, column)
            given[column] = Tally(answers.sentence, code[answering], labels)
        return table, answering, given

    def _count_each_column(
        self, gold: ClassificationGold, system: Source, given: Mapping[str, Tally]
    ) -> Mapping[str, Column]:
        # A task's labels are those of all its columns together, so each column takes its own from the gold.
        of_one_column = Classification({"labels": WITHHELD if self.options.labels else ""})
        rows = gold.corpus.sentences
        columns: dict[str, Column] = {}
        is_right = np.ones(rows, np.int64)
        for heading, answers in gold.by_column.items():
            own = of_one_column.count_one_label_each(system, given[heading], answers, rows)
            is_right *= cast(Ints, own["correct"])
            for name, column in own.items():
                columns[whole_answers.of_column(heading, name)] = column
        return columns | {whole_answers.ROWS: gold.corpus.tokens, whole_answers.RIGHT_ROWS: is_right}


def _pooled(columns: Sequence[Tally]) -> Tally:
    """The labels of all columns, row by row."""
    if len(columns) == 1:
        return columns[0]
    spellings: list[str] = []
    codes = []
    for column in columns:
        codes.append(column.label + len(spellings))
        spellings += column.labels
    rows = np.repeat(columns[0].sentence, len(columns))
    return Tally(rows, *merged(np.column_stack(codes).ravel(), spellings))


def _possible_heading(table: Table, answers: Tally) -> Iterator[str]:
    if table.header:
        return
    times = answers.totals()
    if len(times) > 1 and times[0] == 1 and times[1:].min() > 2:
        yield (
            f"The first label, {quote(answers.labels[0])}, occurs nowhere else, and is scored as a row. "
            "If it is a heading, change it to `label`."
        )


def _two_spellings(answers: Tally) -> Iterator[str]:
    first: dict[str, str] = {}
    for label in answers.labels:
        if (other := first.setdefault(label.casefold(), label)) != label:
            yield f"The labels {quote(other)} and {quote(label)} differ only in letter case."
            return


def _refuse_joined_labels(table: Table, answers: Tally) -> None:
    labels = set(answers.labels)
    for code, label in enumerate(answers.labels):
        parts = re.split(r" *[,;|] *", label)
        if len(parts) > 1 and labels.issuperset(parts):
            line = table.lines[np.argmax(answers.label == code)]
            fix = "Use the technology multilabel. If it is a class of its own, join its parts with +."
            raise table.source.error(f"{quote(label)} lists several labels.", fix, line)


def _telling_orders(records: GoldRecords, answers: Tally) -> Iterator[str]:
    """Warnings where the ids, or the task's own input, are sorted by label, which no download can hide."""
    if not records.side.gold_is_secret:
        return
    if is_sorted_by_label(answers.label[records.by_id]):
        yield (
            "Rows with neighbouring ids mostly share their label, so participants can guess labels from the "
            "ids. Shuffle the rows before you number them."
        )
        return
    by_line = records.by_line if records.side.input else None
    if by_line is not None and is_sorted_by_label(answers.label[by_line]):
        yield "The input file is sorted by label, which gives labels away. Shuffle it, keeping the ids."
