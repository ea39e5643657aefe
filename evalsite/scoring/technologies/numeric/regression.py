"""Counts and metrics for regression: a number for each row, or several named numbers."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from evalsite.common.arrays import Floats, Ints
from evalsite.common.errors import quote
from evalsite.common.scales import Correlation
from evalsite.scoring.counts import Amounts, Column, Counts
from evalsite.scoring.files.sources import Source
from evalsite.scoring.formulas import ranks
from evalsite.scoring.formulas.moments import NO_CORRELATION, PEARSON, RMSE, moment_columns
from evalsite.scoring.formulas.ranks_left_out import kendall_without_each, spearman_without_each
from evalsite.scoring.items import Items
from evalsite.scoring.metrics import Breakdown, ItemMetric, Metric, ratio
from evalsite.scoring.tables.answer_tables import (
    answer_headings,
    in_order_of,
    read_rows_of_numbers,
    spread_out,
)
from evalsite.scoring.tables.layouts import answer_columns
from evalsite.scoring.tables.records import GoldRecords
from evalsite.scoring.technologies.numeric.records import (
    NOUN,
    ColumnChoices,
    NumericGold,
    NumericRecords,
    show_numbers,
)
from evalsite.scoring.technologies.record_technology import corpus_of_rows
from evalsite.scoring.technology import Mistake, SideFiles

# Neighbours of shuffled rows stay below a correlation of so many standard errors, and of one half.
_TELLING_ERRORS = 5


def _mae(items: Floats, absolute_errors: Floats, *_: Floats) -> Floats:
    # Taking one sum from another may leave a trace below zero.
    return np.maximum(ratio(absolute_errors, items), 0)


MAE = replace(
    RMSE, key="mae", title="MAE", columns=("items", "absolute_errors", *RMSE.columns[2:]), formula=_mae
)
_OF_ONE_NUMBER = tuple(replace(metric, target_noun=NOUN) for metric in (PEARSON, MAE, RMSE))


def _by_column(name: str) -> str:
    return f"{name}_by_column"


def _averaged(metric: Metric) -> Metric:
    """The mean of a metric over the named numbers, which are the last axis of its columns."""

    def mean_of(function: Callable[..., Floats]) -> Callable[..., Floats]:
        return lambda *sums: function(*sums).mean(axis=-1)

    return metric.wrapped(mean_of, columns=tuple(map(_by_column, metric.columns)))


def _of_ranks(
    key: str, title: str, correlation: Callable[[Ints, Ints], float], left_out: Callable[..., Floats]
) -> Metric:
    def formula(gold: Ints, predicted: Ints) -> float:
        return float(np.mean([correlation(*pair) for pair in zip(gold.T, predicted.T, strict=True)]))

    def without_each(group: Ints, groups: int, gold: Ints, predicted: Ints) -> Floats:
        by_column = [left_out(group, groups, *pair) for pair in zip(gold.T, predicted.T, strict=True)]
        means: Floats = np.mean(by_column, axis=0)
        return means

    return ItemMetric(
        key,
        title,
        ("gold_ranks", "predicted_ranks"),
        formula,
        target_noun=NOUN,
        scale=Correlation(),
        undefined=NO_CORRELATION,
        without_each=without_each,
    )


_PEARSON, _MAE, _RMSE = map(_averaged, _OF_ONE_NUMBER)
METRICS = (
    _PEARSON,
    _of_ranks("spearman", "Spearman's rho", ranks.spearman, spearman_without_each),
    _of_ranks("kendall", "Kendall's tau", ranks.kendall, kendall_without_each),
    _MAE,
    _RMSE,
)
BY_COLUMN = Breakdown.of_metrics("column", "By column", _OF_ONE_NUMBER, ordered=True, counted=("items",))


@dataclass(frozen=True)
class RegressionGold(NumericGold):
    # Both are rows by names.
    numbers: Floats
    ranks: Ints


class Regression(NumericRecords[RegressionGold]):
    key = "regression"
    title = "Regression"
    gold_format = (
        "CSV, TSV, JSON Lines or .xlsx with ids and a column of numbers, or several named ones, and "
        "optionally `document`, `domain` and `text`; or one number a line."
    )
    system_format = (
        "CSV, TSV, JSON Lines or .xlsx with the ids and a column for each number, in any order of rows; "
        "or one number a line, in the order of the input."
    )
    options_type = ColumnChoices
    fix = "Give a table with the ids and a column for each of the task's numbers, or one number a line."
    gold_headings = ("score", "scores", "label", "labels", "gold", "gold_score", "gold_label", "target")
    system_headings = ("prediction", "score", "scores", "label", "labels")
    metrics = METRICS
    breakdowns = (BY_COLUMN,)

    def read_gold(self, source: Source, side: SideFiles) -> RegressionGold:
        records = GoldRecords(self.read_gold_table(source), side, "score")
        table = spread_out(records.table)
        names = answer_headings(table) if table.header else ("score",)
        numbers = read_rows_of_numbers(table, answer_columns(table))
        gold_ranks = ranks.dense_ranks(numbers)
        corpus = corpus_of_rows(
            records,
            answer_numbers=numbers.sum(axis=1),
            one_answer_each=True,
            warnings=(*_constants(names, gold_ranks, "value"), *_telling_ids(records, gold_ranks)),
        )
        return RegressionGold(corpus, records, names, numbers, gold_ranks)

    def count(self, gold: RegressionGold, system: Source) -> Counts:
        _, predicted = self._read_system(gold, system)
        amounts = moment_columns(gold.numbers, predicted)
        amounts["absolute_errors"] = np.abs(predicted - gold.numbers)
        columns: dict[str, Column] = {}
        for name, values in amounts.items():
            columns[_by_column(name)] = Amounts(values, gold.names)
        predicted_ranks = ranks.dense_ranks(predicted)
        columns["gold_ranks"] = Items(gold.ranks)
        columns["predicted_ranks"] = Items(predicted_ranks)
        return Counts(len(predicted), columns, tuple(_constants(gold.names, predicted_ranks, "prediction")))

    def mistakes(self, gold: RegressionGold, system: Source) -> Iterator[Mistake]:
        """The largest errors first, since hardly any prediction is exact."""
        lines, predicted = self._read_system(gold, system)
        errors = np.abs(predicted - gold.numbers).sum(axis=1)
        for row in np.argsort(-errors, kind="stable")[: np.count_nonzero(errors)].tolist():
            wanted = show_numbers(gold.names, gold.numbers[row])
            yield gold.mistake(row, lines, wanted, show_numbers(gold.names, predicted[row]))

    def sample_submission(self, gold: RegressionGold, labels: Sequence[str]) -> Source:
        headings = gold.names if len(gold.names) > 1 else ["prediction"]
        return gold.records.sample_submission(dict.fromkeys(headings, "0"))

    def _read_system(self, gold: RegressionGold, system: Source) -> tuple[Ints, Floats]:
        """Its line and its numbers for each of the gold's rows."""
        table = spread_out(self.read_system_table(gold, system))
        numbers = read_rows_of_numbers(table, in_order_of(table, gold.names, self.fix))
        rows = gold.records.match(table, self.fix)
        return table.lines[rows], numbers.T.take(rows, axis=1).T


def _constants(names: Sequence[str], column_ranks: Ints, noun: str) -> Iterator[str]:
    constant = [name for name, column in zip(names, column_ranks.T, strict=True) if not column.any()]
    if constant:
        which = f" of {quote(constant[0])}" if len(names) > 1 else ""
        yield f"Every {noun}{which} is the same, and a constant has no correlation."


def _telling_ids(records: GoldRecords, gold_ranks: Ints) -> Iterator[str]:
    """A warning where the ids follow the numbers, which no download can hide."""
    if not records.side.gold_is_secret or len(records) < 3:
        return
    least = max(0.5, _TELLING_ERRORS / len(records) ** 0.5)
    if any(ranks.spearman(column[1:], column[:-1]) > least for column in gold_ranks[records.by_id].T):
        yield (
            "Rows with neighbouring ids have much the same numbers, so participants can guess them from the "
            "ids. Shuffle the rows before you number them."
        )
