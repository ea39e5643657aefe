"""Where a system goes wrong: its scores by domain and by label, and what it confuses."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from evalsite.reliability.intervals.estimates import Estimate, estimate
from evalsite.reliability.sampling.design import Design
from evalsite.reliability.test_set import TestSet, count_columns
from evalsite.scoring.counts import Counts, Sums
from evalsite.scoring.metrics import Breakdown, Metric
from evalsite.scoring.technologies.label_metrics import CONFUSION, CONFUSION_SEPARATOR


@dataclass(frozen=True)
class Row:
    label: str
    counts: dict[str, int]
    # By metric key. A part of the corpus gets the jackknife: the model is fitted on whole units.
    scores: dict[str, Estimate]


@dataclass(frozen=True)
class Table:
    key: str
    title: str
    metrics: Sequence[Metric]
    rows: list[Row]


@dataclass(frozen=True)
class Diagnosis:
    tables: list[Table]
    # How often each gold label got each predicted label; empty where the technology has no labels.
    confusion: dict[str, dict[str, int]]

    @property
    def confusion_labels(self) -> list[str]:
        return sorted(self.confusion.keys() | {label for row in self.confusion.values() for label in row})

    def to_dict(self, *, intervals: bool = True) -> dict[str, Any]:
        def described(row: Row) -> dict[str, Any]:
            scores = {
                key: found.to_dict() if intervals else {"value": found.value}
                for key, found in row.scores.items()
            }
            return {"counts": row.counts, "metrics": scores}

        tables = {table.key: {row.label: described(row) for row in table.rows} for table in self.tables}
        return {"breakdowns": tables, "confusion": self.confusion}


def diagnose(test_set: TestSet, counts: Counts, metrics: Sequence[Metric]) -> Diagnosis:
    """A diagnosis shows counts of the gold's answers, so it is for the gold's owner."""
    design = test_set.design
    counts = design.own_counts(counts)
    tables = [Table("domain", "By domain", metrics, list(_by_domain(design, counts, metrics)))]
    for breakdown in test_set.technology.breakdowns:
        if all(tally in counts.columns for tally in breakdown.tallies.values()):
            rows = list(_by_label(design, counts, breakdown))
            tables.append(Table(breakdown.key, breakdown.title, breakdown.metrics, rows))
    return Diagnosis([table for table in tables if table.rows], _confusion(design, counts))


def _by_domain(design: Design, counts: Counts, metrics: Sequence[Metric]) -> Iterator[Row]:
    corpus = design.corpus
    columns = count_columns(metrics)
    for index, domain in sorted(enumerate(corpus.marks.domains), key=lambda pair: pair[1]):
        within = (corpus.marks.domain == index) & design.scored_sentences
        if within.any():
            sums = design.sum_documents(counts, columns, only=within)
            yield Row(domain, {"tokens": int(corpus.tokens[within].sum())}, _scores(design, metrics, sums))


def _by_label(design: Design, counts: Counts, breakdown: Breakdown) -> Iterator[Row]:
    tallies = list(breakdown.tallies.values())
    by_document = design.sum_documents(counts, tallies, only=design.scored_sentences)
    labels = list(enumerate(counts.labels(tallies[0])))
    for index, label in labels if breakdown.ordered else sorted(labels, key=lambda pair: pair[1]):
        sums = breakdown.for_label(by_document, index)
        totals = {column: int(total) for column, total in sums.total().columns.items()}
        if breakdown.ordered or any(totals.values()):
            yield Row(label, totals, _scores(design, breakdown.metrics, sums))


def _scores(design: Design, metrics: Sequence[Metric], sums: Sums) -> dict[str, Estimate]:
    return {metric.key: estimate(design, metric, sums, None) for metric in metrics}


def _confusion(design: Design, counts: Counts) -> dict[str, dict[str, int]]:
    table: dict[str, dict[str, int]] = {}
    if CONFUSION in counts.columns:
        totals = counts.sum_by(design.scored_sentences.astype(int) - 1, 1, [CONFUSION])[CONFUSION][0]
        for pair, total in sorted(zip(counts.labels(CONFUSION), totals.tolist(), strict=True)):
            if total:
                gold, predicted = pair.split(CONFUSION_SEPARATOR, 1)
                table.setdefault(gold, {})[predicted] = int(total)
    return table
