"""Counts and metrics for classification."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from evalsite.common.errors import InputError, quote
from evalsite.scoring.arrays import Ints, strings
from evalsite.scoring.corpus import Corpus
from evalsite.scoring.counts import Counts, Tally
from evalsite.scoring.labels import is_sorted_by_label, match_labels
from evalsite.scoring.memory import as_text
from evalsite.scoring.metrics import Breakdown, Metric
from evalsite.scoring.sources import Source
from evalsite.scoring.tables import Table, write_table
from evalsite.scoring.tables.records import GoldRecords, join_records
from evalsite.scoring.technologies import label_metrics
from evalsite.scoring.technologies.classification.rows import (
    FIX,
    GOLD_COLUMNS,
    SYSTEM_COLUMNS,
    read_labels,
    read_rows,
)
from evalsite.scoring.technologies.task_labels import Labelling
from evalsite.scoring.technologies.token_labels import label_totals
from evalsite.scoring.technology import Gold, Mistake, SideFiles

NOUN = "rows"


@dataclass(frozen=True)
class ClassificationGold(Gold):
    records: GoldRecords
    answers: Tally


class Classification(Labelling[ClassificationGold]):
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

    @property
    def metrics(self) -> Sequence[Metric]:
        of_task = bool(self.options.labels)
        return [
            label_metrics.macro_f1(NOUN, of_task=of_task),
            label_metrics.accuracy(NOUN),
            label_metrics.macro_recall(NOUN, of_task=of_task),
            label_metrics.weighted_f1(NOUN),
        ]

    @property
    def breakdowns(self) -> Sequence[Breakdown]:
        return [label_metrics.by_label("label", "By label", NOUN)]

    def read_gold(self, source: Source, side: SideFiles) -> ClassificationGold:
        table = read_rows(source, GOLD_COLUMNS)
        records = GoldRecords(table, side, "label")
        answers = Tally(np.arange(len(table), dtype=np.int32), *read_labels(table))
        corpus = Corpus(
            np.ones(len(table), np.int32),
            records.marks(),
            answers=answers,
            one_answer_each=True,
            warnings=(
                *_possible_heading(table, answers),
                *_two_spellings(answers),
                *_telling_orders(records, answers),
            ),
        )
        return ClassificationGold(corpus, records, answers)

    def sentence_keys(self, gold: ClassificationGold) -> list[str]:
        columns = gold.records.table.columns
        keys = columns["text"] if "text" in columns and "id" not in columns else gold.records.ids
        return list(keys.to_pylist())

    def count(self, gold: ClassificationGold, system: Source) -> Counts:
        _, _, given = _read_system(gold, system)
        columns = self.count_one_label_each(system, given, gold.answers, gold.corpus.sentences)
        return Counts(gold.corpus.sentences, columns, predicted_labels=label_totals(given))

    def mistakes(self, gold: ClassificationGold, system: Source) -> Iterator[Mistake]:
        table, answering, given = _read_system(gold, system)
        codes, labels = match_labels(given.labels, gold.answers.labels)
        answer = gold.answers.label
        predicted = codes[given.label]
        shown = gold.records.table.columns.get("text", gold.records.ids)
        for row in np.flatnonzero(answer != predicted).tolist():
            line = int(table.lines[answering[row]])
            yield Mistake(line, shown[row].as_py(), labels[answer[row]], labels[predicted[row]])

    def input_file(self, gold: ClassificationGold) -> Source | None:
        return gold.records.input_file()

    def sample_submission(self, gold: ClassificationGold, labels: Sequence[str]) -> Source:
        return gold.records.sample_submission({"label": labels[0] if labels else "unknown"})

    def from_memory(self, name: str, values: Any, *, gold: bool) -> Source:
        """A label for each row, a mapping from ids to labels, or a data frame with the columns of a file."""
        if hasattr(values, "columns"):
            return Source(name, values.to_csv(index=False).encode())
        given = values.values() if isinstance(values, Mapping) else values
        labels = [as_text(name, label) for label in given]
        if "" in labels:
            raise InputError(f"Row {labels.index('') + 1:,} has no label.", "Fill it in.", name)
        ids = {"id": strings([*map(str, values)])} if isinstance(values, Mapping) else {}
        return write_table(name, {**ids, "labels": strings(labels)})

    def join_golds(self, first: Source, second: Source) -> Source:
        return join_records(read_rows(first, GOLD_COLUMNS), read_rows(second, GOLD_COLUMNS))


def _read_system(gold: ClassificationGold, system: Source) -> tuple[Table, Ints, Tally]:
    """The table, its row for each gold row, and its labels in the gold's order."""
    table = read_rows(system, SYSTEM_COLUMNS)
    answering = gold.records.match(table, FIX)
    code, labels = read_labels(table)
    return table, answering, Tally(gold.answers.sentence, code[answering], labels)


def _possible_heading(table: Table, answers: Tally) -> Iterator[str]:
    times = np.bincount(answers.label)
    if not table.header and len(times) > 1 and times[0] == 1 and times[1:].min() > 2:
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
