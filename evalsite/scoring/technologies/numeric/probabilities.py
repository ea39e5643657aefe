"""The technology `probabilities`: of one class or of each, against labels or distributions."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Annotated, Any, Self

import numpy as np

from evalsite.common.arrays import Floats, Ints, distinct, matches
from evalsite.common.errors import InputError, quote, refuse_any
from evalsite.scoring.counts import Counts, Tally
from evalsite.scoring.files.sources import Source
from evalsite.scoring.labels.labelling import MOST_SINGLE_LABELS, WITHHELD, Labelling
from evalsite.scoring.labels.matching import match_labels, plain_label, plain_labels, stray_label_warnings
from evalsite.scoring.metrics import Metric
from evalsite.scoring.tables import Table, delimited
from evalsite.scoring.tables.answer_tables import (
    answer_headings,
    in_order_of,
    name_in_heading,
    read_rows_of_numbers,
    spread_out,
)
from evalsite.scoring.tables.choice import ANSWER
from evalsite.scoring.tables.layouts import answer_columns
from evalsite.scoring.tables.numbers import read_numbers
from evalsite.scoring.tables.records import GoldRecords
from evalsite.scoring.technologies.numeric.probability_metrics import BY_CLASS, METRICS, count_columns
from evalsite.scoring.technologies.numeric.records import (
    ColumnChoices,
    NumericGold,
    NumericRecords,
    show_numbers,
)
from evalsite.scoring.technologies.record_technology import corpus_of_rows
from evalsite.scoring.technology import Mistake, SideFiles, means

# Each is a negative class and its positive one.
_PAIRS = (("0", "1"), ("false", "true"), ("no", "yes"), ("negative", "positive"), ("-1", "1"))
# What rounding to two decimals may do to a row's sum: for each class, and in all.
_ROUNDING = 0.005
_MOST_ROUNDING = 0.05
_FRACTION = r"^0?[.,]0*[1-9]\d*$|^[1-9](\.\d*)?[eE]-\d+$"
_LABELS = "The task's classes with commas between them. By default they are the gold's."
_POSITIVE = "Of two classes, the one that a single probability is for. By default 1, true, yes or positive."


class ProbabilityOptions(ColumnChoices, frozen=True):
    labels: Annotated[str | tuple[str, ...], means(_LABELS)] = ""
    positive: Annotated[str | int, means(_POSITIVE)] = ""


@dataclass(frozen=True)
class ProbabilityGold(NumericGold):
    # Each row's class, which of a distribution is the first of the most probable.
    label: Ints
    # Rows by classes. None for a gold of labels.
    distributions: Floats | None
    # Of two classes, the one that a single probability is for, if that is known.
    positive: int | None


class Probabilities(NumericRecords[ProbabilityGold], Labelling[ProbabilityGold]):
    key = "probabilities"
    title = "Probabilities"
    gold_format = (
        "CSV, TSV, JSON Lines or .xlsx with ids and a `label`, or a column for each class's share of the "
        "votes, and optionally `document`, `domain` and `text`; or one label a line."
    )
    system_format = (
        "CSV, TSV, JSON Lines or .xlsx with the ids and a column for each class's probability, in any order "
        "of rows. For two classes, one column with the positive class's probability is enough."
    )
    options_type = ProbabilityOptions
    fix = "Give a table with the ids and a column of probabilities for each class, headed by the class."
    gold_headings = ("label", "labels", "gold", "gold_label", "class", "target", "soft_label", "distribution")
    system_headings = ("probability", "probabilities", "prob", "probs", "proba", "p", "score", "scores")
    gold_is_numbers = False
    metrics = METRICS
    breakdowns = (BY_CLASS,)

    def read_gold(self, source: Source, side: SideFiles) -> ProbabilityGold:
        if self.options.labels == WITHHELD:
            cause = "Participants need the classes to give their probabilities, so these cannot be withheld."
            raise InputError(cause, "List the labels, or leave them to the gold.")
        records = GoldRecords(self.read_gold_table(source), side, "prediction")
        table = spread_out(records.table)
        distributions = None
        if ANSWER not in table.columns:
            classes = tuple(map(plain_label, answer_headings(table)))
            distributions = _read_distributions(table, answer_columns(table))
        elif _holds_fractions(table):
            classes = _PAIRS[0]
            distributions = _with_complement(read_numbers(table, ANSWER, low=0, high=1), 1)
        if distributions is None:
            label, classes = self._read_labels(table)
        else:
            label = distributions.argmax(axis=1).astype(np.int32)
        answers = Tally(np.arange(len(table), dtype=np.int32), label, classes)
        warnings = stray_label_warnings(answers) if distributions is None else []
        corpus = corpus_of_rows(records, answers=answers, one_answer_each=True, warnings=tuple(warnings))
        return ProbabilityGold(corpus, records, classes, label, distributions, self._positive(classes))

    def for_gold(self, gold: ProbabilityGold) -> Self:
        return self.with_options(labels=gold.names)

    def signed_options(self, metric: Metric) -> dict[str, Any]:
        return {name: value for name, value in super().signed_options(metric).items() if value != ""}

    def count(self, gold: ProbabilityGold, system: Source) -> Counts:
        _, given, warnings = self._read_system(gold, system)
        columns = count_columns(gold.names, gold.label, gold.distributions, gold.positive, given)
        return Counts(len(given), columns, warnings)

    def mistakes(self, gold: ProbabilityGold, system: Source) -> Iterator[Mistake]:
        """The rows whose most probable class is not the gold's, with the least probable gold class first."""
        lines, given, _ = self._read_system(gold, system)
        wrong = np.flatnonzero(given.argmax(axis=1) != gold.label)
        headings = [f"p({name})" for name in gold.names]
        for row in wrong[np.argsort(given[wrong, gold.label[wrong]], kind="stable")].tolist():
            yield gold.mistake(row, lines, gold.names[gold.label[row]], show_numbers(headings, given[row]))

    def sample_submission(self, gold: ProbabilityGold, labels: Sequence[str]) -> Source:
        if gold.positive is not None:
            return gold.records.sample_submission({"probability": "0.5"})
        return gold.records.sample_submission(dict.fromkeys(gold.names, f"{1 / len(gold.names):.6g}"))

    def _read_labels(self, table: Table) -> tuple[Ints, tuple[str, ...]]:
        """Each row's class, and the classes in order."""
        code, spellings = distinct(table.columns[ANSWER])
        if len(spellings) > delimited.MAX_COLUMNS:
            raise table.source.error(f"It has more than {delimited.MAX_COLUMNS:,} classes.", "Give fewer.")
        code, labels = plain_labels(code, spellings.to_pylist())
        if not self.published_labels and np.count_nonzero(np.bincount(code) == 1) > MOST_SINGLE_LABELS:
            cause = "Many labels occur only once, so a list of the classes would give answers away."
            raise table.source.error(cause, "Check the column, or list the classes in the option labels.")
        classes = _in_order(self.published_labels or _completed(labels))
        if len(classes) < 2:
            cause = f"The only class is {quote(classes[0])}."
            raise table.source.error(cause, "List all the classes in the option labels.")
        label = match_labels(labels, classes)[0][code]
        cause = "The label is not one of the task's."
        refuse_any(table.problems(label >= len(classes), cause, "Mend it, or add it to the labels."))
        return label, classes

    def _positive(self, classes: Sequence[str]) -> int | None:
        if self.options.positive != "":
            (position,), _ = match_labels([plain_label(str(self.options.positive))], classes)
            if len(classes) != 2 or position >= 2:
                cause = f"The positive class {quote(str(self.options.positive))} is not one of two classes."
                raise InputError(cause, "Spell it as the gold does, or leave the option out.")
            return int(position)
        folded = [name.casefold() for name in classes]
        for pair in _PAIRS:
            if sorted(folded) == sorted(pair):
                return folded.index(pair[1])
        return None

    def _read_system(self, gold: ProbabilityGold, system: Source) -> tuple[Ints, Floats, tuple[str, ...]]:
        """Its line and its probabilities for each of the gold's rows, and warnings."""
        table = spread_out(self.read_system_table(gold, system))
        columns = answer_columns(table)
        warnings: tuple[str, ...] = ()
        if len(columns) == 1 and len(gold.names) == 2:
            single = read_numbers(table, columns[0], low=0, high=1)
            position = _class_of_column(table, gold)
            given = _with_complement(single, position)
            if 0.5 <= single.min() < single.max():
                warnings = (
                    f"No probability is below 0.5. Each is read as that of {quote(gold.names[position])}, "
                    "and not as that of the predicted class.",
                )
        else:
            given = _read_distributions(table, in_order_of(table, gold.names, self.fix))
        rows = gold.records.match(table, self.fix)
        return table.lines[rows], given.T.take(rows, axis=1).T, warnings


def _read_distributions(table: Table, columns: Sequence[str]) -> Floats:
    distributions = read_rows_of_numbers(table, columns, low=0, high=1)
    totals = distributions.sum(axis=1)
    allowed = min(_ROUNDING * len(columns), _MOST_ROUNDING) + 1e-9
    fix = "Divide them by their sum, and check that each of the task's classes has one column."
    refuse_any(
        table.problem(row, f"The probabilities sum to {totals[row]:.4g}, not to 1.", fix)
        for row in np.flatnonzero(np.abs(totals - 1) > allowed)
    )
    return distributions


def _with_complement(single: Floats, position: int) -> Floats:
    both = np.stack([1 - single, 1 - single])
    both[position] = single
    return both.T


def _class_of_column(table: Table, gold: ProbabilityGold) -> int:
    """The class that heads the one column, or else the positive class."""
    (heading,) = answer_headings(table)
    # pandas heads a column without a name "0".
    named = None if heading == "0" else name_in_heading(heading, gold.names)
    position = gold.positive if named is None else named
    if position is None:
        cause = f"One probability may be that of {' or that of '.join(map(quote, gold.names))}."
        fix = "Head its column with the class, or name the class with the option positive."
        raise table.source.error(cause, fix, table.lines[0])
    return position


def _holds_fractions(table: Table) -> bool:
    """Whether the one column is the positive class's share of the votes, and holds no labels."""
    return bool(matches(table.columns[ANSWER], _FRACTION).any())


def _completed(labels: Sequence[str]) -> Sequence[str]:
    """A gold that has only 0 or only 1 still has both classes."""
    for pair in _PAIRS:
        if len(labels) == 1 and labels[0] in pair:
            return pair
    return labels


def _in_order(classes: Sequence[str]) -> tuple[str, ...]:
    """As scikit-learn orders them: numbers by size, and else by name."""
    if all(name.removeprefix("-").isdecimal() for name in classes):
        return tuple(sorted(classes, key=int))
    return tuple(sorted(classes))
