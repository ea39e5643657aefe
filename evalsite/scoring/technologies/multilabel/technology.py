"""Counts and metrics for multi-label classification."""

import hashlib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Annotated, Any, Self

import msgspec
import numpy as np

from evalsite.common.arrays import Bools, Ints
from evalsite.common.errors import InputError
from evalsite.common.scales import Proportion
from evalsite.scoring.corpus import Corpus
from evalsite.scoring.counts import Column, Counts, Tally
from evalsite.scoring.files.column_choice import PREDICTION
from evalsite.scoring.files.sources import Source
from evalsite.scoring.labels import label_metrics
from evalsite.scoring.labels.labelling import OF_GOLD, Labelling
from evalsite.scoring.labels.matching import match_labels
from evalsite.scoring.metrics import Metric, f_score, ratio, share
from evalsite.scoring.tables import Table
from evalsite.scoring.tables.answer_tables import answer_headings, heading_of, holds_numbers, in_order_of
from evalsite.scoring.tables.choice import ANSWER
from evalsite.scoring.tables.layouts import answer_columns, describe_gold_reading
from evalsite.scoring.tables.records import GoldRecords
from evalsite.scoring.technologies.multilabel import label_sets
from evalsite.scoring.technologies.multilabel.hierarchy import find_ancestors, with_ancestors
from evalsite.scoring.technologies.numeric.records import NOUN, ColumnChoices, NumericGold, NumericRecords
from evalsite.scoring.technology import Mistake, SideFiles, means

_HIERARCHICAL = ("correct_with_ancestors", "predicted_with_ancestors", "gold_with_ancestors")
_MEAN_OF_FRACTIONS = Proportion(counted=False)
_LABELS = "The labels that macro F1 runs over, with commas between them, or `gold` for the gold's."
_SEPARATOR = (
    "What parts the labels in a cell: a sign, `space` or `none`. By default the one sign in the file."
)
_PARENTS = "Each label's parents, which add hierarchical F1. It may be a file."


class MultilabelOptions(ColumnChoices, frozen=True):
    labels: Annotated[str | tuple[str, ...], means(_LABELS)] = ""
    separator: Annotated[str, means(_SEPARATOR, max_length=10)] = ""
    parents: Annotated[dict[str, str | tuple[str, ...]], means(_PARENTS)] = {}


@dataclass(frozen=True)
class MultilabelGold(NumericGold):
    """Its names are the headings of its 0/1 columns. A gold of lists has none."""

    answers: Tally


class Multilabel(NumericRecords[MultilabelGold], Labelling[MultilabelGold]):
    key = "multilabel"
    title = "Multi-label classification"
    gold_format = (
        "CSV, TSV, JSON Lines or .xlsx with ids and a 0/1 column for each label, or one column `labels` "
        "with a list, and optionally `document`, `domain` and `text`."
    )
    system_format = (
        "CSV, TSV, JSON Lines or .xlsx with the ids and a 0/1 column for each label, or one column `labels` "
        "with a list or with commas between the labels, in any order of rows."
    )
    options_type = MultilabelOptions
    count_limits = (("correct", "gold"), ("correct", "predicted"), ("exact", "rows"))
    fix = "Give a table with the ids and a 0/1 column for each label, or one column `labels` with lists."
    gold_headings = ("labels", "label", "gold", "gold_labels", "tags", "classes")
    system_headings = ("predictions", "labels", "label", "tags", "classes")
    gold_is_numbers = False
    system_is_numbers = False
    may_be_empty = True
    breakdowns = (label_metrics.by_label("label", "By label", NOUN),)

    def __init__(self, options: Mapping[str, object] | None = None) -> None:
        super().__init__(options)
        self.ancestors = find_ancestors(self.options.parents)

    @property
    def metrics(self) -> Sequence[Metric]:
        metrics = [
            label_metrics.macro_f1("labels", of_task=bool(self.options.labels)),
            f_score("micro_f1", "Micro F1", label_metrics.COLUMNS, "labels"),
            share("sample_f1", "Sample F1", "row_f1", "rows", NOUN, scale=_MEAN_OF_FRACTIONS),
            share("jaccard", "Jaccard index", "row_jaccard", "rows", NOUN, scale=_MEAN_OF_FRACTIONS),
            share("exact_match", "Exact match", "exact", "rows", NOUN),
        ]
        if self.ancestors:
            metrics.append(f_score("hierarchical_f1", "Hierarchical F1", _HIERARCHICAL, "labels"))
        return metrics

    def metric(self, key: str | None = None) -> Metric:
        if key and key.lower() == "hierarchical_f1" and not self.ancestors:
            raise InputError("hierarchical_f1 needs the labels' parents.", "Give them in the option parents.")
        return super().metric(key)

    def signed_options(self, metric: Metric) -> dict[str, Any]:
        options = super().signed_options(metric)
        del options["parents"]
        if not options["separator"]:
            del options["separator"]
        elif options["separator"] == "|":
            options["separator"] = "bar"
        if metric.columns == _HIERARCHICAL:
            hierarchy = sorted((label, sorted(above)) for label, above in self.ancestors.items())
            options["parents"] = hashlib.sha256(msgspec.json.encode(hierarchy)).hexdigest()[:12]
        return options

    def read_gold(self, source: Source, side: SideFiles) -> MultilabelGold:
        records = GoldRecords(self.read_gold_table(source), side, "prediction")
        table = label_sets.with_marks_spread_out(records.table)
        names: tuple[str, ...] = ()
        if ANSWER in table.columns:
            answers = label_sets.read_sets(table, self.options.separator, self.published_labels)
        else:
            names = answer_headings(table)
            answers = label_sets.read_marked(table, answer_columns(table), names)
        if not len(answers.label):
            raise source.error("No row has a label.", self.fix)
        corpus = Corpus(
            np.ones(len(table), np.int32),
            records.marks(),
            answers=answers,
            reading=describe_gold_reading(table),
        )
        return MultilabelGold(corpus, records, names, answers)

    def for_gold(self, gold: MultilabelGold) -> Self:
        # Columns declare the labels, even one that no row has.
        if gold.names and self.options.labels in ("", OF_GOLD):
            return self.with_options(labels=gold.answers.labels)
        return super().for_gold(gold)

    def names_in(self, system: Table, gold: MultilabelGold) -> Sequence[str]:
        if gold.names and self.published_labels:
            return gold.names
        columns = answer_columns(system)
        if any(column in self.system_headings or PREDICTION.search(column) for column in columns):
            return ()
        return [heading_of(system, column) for column in columns if holds_numbers(system, column)]

    def count(self, gold: MultilabelGold, system: Source) -> Counts:
        _, given = self._read_system(gold, system)
        rows = gold.corpus.sentences
        matched = self.match(system, given, gold.answers.labels)
        wanted = replace(gold.answers, labels=matched.labels)
        predicted = Tally(given.sentence, matched.of_system[given.label], matched.labels)
        found = _found(wanted, predicted)
        columns: dict[str, Column] = {}
        columns.update(label_metrics.label_columns(rows, wanted, predicted, found, matched.of_task))
        correct: Any = columns["correct"]
        both: Any = np.bincount(wanted.sentence, minlength=rows) + np.bincount(given.sentence, minlength=rows)
        columns["rows"] = gold.corpus.tokens
        columns["row_f1"] = ratio(2 * correct, both)
        columns["row_jaccard"] = ratio(correct, both - correct)
        columns["exact"] = (both == 2 * correct).astype(np.int8)
        if self.ancestors:
            columns.update(self._hierarchical_columns(gold.answers, given, rows))
        return Counts(rows, columns, predicted_labels=given.totals_by_label())

    def mistakes(self, gold: MultilabelGold, system: Source) -> Iterator[Mistake]:
        lines, given = self._read_system(gold, system)
        codes, labels = match_labels(given.labels, gold.answers.labels)
        wanted = replace(gold.answers, labels=labels)
        predicted = label_sets.without_repeats(Tally(given.sentence, codes[given.label], labels))
        missed = wanted.sentence[~_found(wanted, predicted)]
        added = predicted.sentence[~_found(predicted, wanted)]
        for row in np.union1d(missed, added).tolist():
            yield gold.mistake(row, lines, _shown(wanted, row), _shown(predicted, row))

    def sample_submission(self, gold: MultilabelGold, labels: Sequence[str]) -> Source:
        if gold.names and self.published_labels:
            return gold.records.sample_submission(dict.fromkeys(gold.names, "0"))
        return gold.records.sample_submission({"labels": msgspec.json.encode(labels[:1]).decode()})

    def _read_system(self, gold: MultilabelGold, system: Source) -> tuple[Ints, Tally]:
        """Its line for each of the gold's rows, and its labels under the numbers of those rows."""
        table = label_sets.with_marks_spread_out(self.read_system_table(gold, system))
        if ANSWER in table.columns:
            known = self.published_labels
            if not known and not gold.records.side.gold_is_secret:
                known = gold.answers.labels
            given = label_sets.read_sets(table, self.options.separator, known)
        elif gold.names and self.published_labels:
            given = label_sets.read_marked(table, in_order_of(table, gold.names, self.fix), gold.names)
        else:
            given = label_sets.read_marked(table, answer_columns(table), answer_headings(table))
        rows = gold.records.match(table, self.fix)
        ends = np.append(0, np.cumsum(np.bincount(given.sentence, minlength=len(rows))))
        record, entry = label_sets.spread_over(rows, ends)
        return table.lines[rows], Tally(record, given.label[entry], given.labels)

    def _hierarchical_columns(self, answers: Tally, given: Tally, rows: int) -> dict[str, Ints]:
        wanted = with_ancestors(answers, self.ancestors, list(self.ancestors))
        predicted = with_ancestors(given, self.ancestors, wanted.labels)
        correct = predicted.sentence[_found(predicted, wanted)]
        totals = [np.bincount(row, minlength=rows) for row in (correct, predicted.sentence, wanted.sentence)]
        return dict(zip(_HIERARCHICAL, totals, strict=True))


def _found(sets: Tally, others: Tally) -> Bools:
    """For each label of each set, whether the other set of its row has it too."""
    width = max(len(sets.labels), len(others.labels))
    # The last code lies above all others.
    known = np.append(np.sort(label_sets.pair_codes(others, width), kind="stable"), np.iinfo(np.int64).max)
    codes = label_sets.pair_codes(sets, width)
    is_found: Bools = known[np.searchsorted(known, codes)] == codes
    return is_found


def _shown(sets: Tally, row: int) -> str:
    start, stop = np.searchsorted(sets.sentence, np.array([row, row + 1], sets.sentence.dtype))
    return ", ".join(sets.labels[code] for code in sets.label[start:stop]) or "(none)"
