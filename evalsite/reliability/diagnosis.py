"""Where a system goes wrong: its scores by domain and by label, and what it confuses."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from evalsite.common.scales import none_if_nan
from evalsite.reliability.intervals.estimates import estimate
from evalsite.reliability.sampling.design import Design
from evalsite.reliability.test_set import TestSet, count_columns
from evalsite.reports.scores import Estimate, ShownScore
from evalsite.scoring.counts import Counts, Sums
from evalsite.scoring.labels.label_metrics import CONFUSION, CONFUSION_SEPARATOR
from evalsite.scoring.metrics import Breakdown, Metric


@dataclass(frozen=True)
class DomainOrLabel:
    """One domain or label of the test set, with a system's counts and scores on it."""

    label: str
    counts: dict[str, int]
    # By metric key. A part of the corpus gets the jackknife: the model is fitted on whole units.
    scores: dict[str, Estimate]


@dataclass(frozen=True)
class ScoredBreakdown:
    key: str
    title: str
    metrics: Sequence[Metric]
    parts: list[DomainOrLabel]
    size_noun: str = "tokens"

    @property
    def count_names(self) -> list[str]:
        return [self.size_noun if name == "tokens" else name for name in self.parts[0].counts]

    def shown_scores(self, part: DomainOrLabel) -> list[ShownScore]:
        return [ShownScore.of(part.scores[metric.key].to_dict(), metric.scale) for metric in self.metrics]


@dataclass(frozen=True)
class Diagnosis:
    breakdowns: list[ScoredBreakdown]
    # How often each gold label got each predicted label; empty where the technology has no labels.
    confusion: dict[str, dict[str, int]]

    @property
    def confusion_labels(self) -> list[str]:
        return sorted(self.confusion.keys() | {label for row in self.confusion.values() for label in row})

    def commonest_confusions(self, limit: int) -> list[tuple[str, str, int]]:
        """Each one's gold label, predicted label and count."""
        confusions = []
        for gold, counts in self.confusion.items():
            confusions += [(gold, given, count) for given, count in counts.items() if given != gold]
        return sorted(confusions, key=lambda confusion: -confusion[2])[:limit]

    def to_dict(self, *, intervals: bool = True) -> dict[str, Any]:
        def described(part: DomainOrLabel) -> dict[str, Any]:
            scores: dict[str, object] = {}
            for key, found in part.scores.items():
                if intervals:
                    scores[key] = found.to_dict()
                else:
                    scores[key] = {"value": none_if_nan(found.value)}
            return {"counts": part.counts, "metrics": scores}

        breakdowns = {}
        for breakdown in self.breakdowns:
            breakdowns[breakdown.key] = {part.label: described(part) for part in breakdown.parts}
        return {"breakdowns": breakdowns, "confusion": self.confusion}


def diagnose(test_set: TestSet, counts: Counts, metrics: Sequence[Metric]) -> Diagnosis:
    """A diagnosis shows counts of the gold's answers, so it is for the gold's owner."""
    design = test_set.design
    counts = design.own_counts(counts)
    domains = list(_by_domain(design, counts, metrics))
    found = [ScoredBreakdown("domain", "By domain", metrics, domains, test_set.technology.size_noun)]
    for breakdown in test_set.technology.breakdowns:
        if all(tally in counts.columns for tally in breakdown.tallies.values()):
            parts = list(_by_label(design, counts, breakdown))
            found.append(ScoredBreakdown(breakdown.key, breakdown.title, breakdown.metrics, parts))
    return Diagnosis([each for each in found if each.parts], _confusion(design, counts))


def _by_domain(design: Design, counts: Counts, metrics: Sequence[Metric]) -> Iterator[DomainOrLabel]:
    corpus = design.corpus
    columns = count_columns(metrics)
    for domain, within in design.scored_domains():
        sums = design.sum_documents(counts, columns, only=within)
        yield DomainOrLabel(
            domain, {"tokens": int(corpus.tokens[within].sum())}, _scores(design, metrics, sums)
        )


def _by_label(design: Design, counts: Counts, breakdown: Breakdown) -> Iterator[DomainOrLabel]:
    tallies = list(breakdown.tallies.values())
    by_document = design.sum_documents(counts, tallies, only=design.scored_sentences)
    labels = list(enumerate(counts.labels(tallies[0])))
    if not breakdown.ordered:
        labels.sort(key=lambda pair: pair[1])
    for index, label in labels:
        sums = breakdown.for_label(by_document, index)
        counted = sums.only(breakdown.counted or breakdown.tallies)
        totals = {column: int(total) for column, total in counted.total().columns.items()}
        if breakdown.ordered or any(totals.values()):
            yield DomainOrLabel(label, totals, _scores(design, breakdown.metrics, sums))


def _scores(design: Design, metrics: Sequence[Metric], sums: Sums) -> dict[str, Estimate]:
    return {metric.key: estimate(design, metric, sums, None) for metric in metrics}


def _confusion(design: Design, counts: Counts) -> dict[str, dict[str, int]]:
    confusion: dict[str, dict[str, int]] = {}
    if CONFUSION in counts.columns:
        totals = counts.sum_by(design.scored_sentences.astype(int) - 1, 1, [CONFUSION])[CONFUSION][0]
        for pair, total in sorted(zip(counts.labels(CONFUSION), totals.tolist(), strict=True)):
            if total:
                gold, predicted = pair.split(CONFUSION_SEPARATOR, 1)
                confusion.setdefault(gold, {})[predicted] = int(total)
    return confusion
