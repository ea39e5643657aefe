"""A task's own set of labels: macro averages run over it, and all other labels count as one."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Annotated, Any, ClassVar, Self

import msgspec
import numpy as np

from evalsite.common import limits
from evalsite.common.arrays import Ints
from evalsite.common.errors import InputError, quote, quote_some
from evalsite.scoring.counts import Column, Tally
from evalsite.scoring.files.sources import Source
from evalsite.scoring.formulas.lazy_columns import LazyColumns
from evalsite.scoring.labels.label_metrics import CONFUSION, TASK_TALLIES, confusion, label_counters
from evalsite.scoring.labels.matching import match_labels, plain_label
from evalsite.scoring.metrics import Metric
from evalsite.scoring.technology import GoldT, Options, Technology, means

# Both stand for the gold's labels. Withheld ones are named in no signature and in no message.
OF_GOLD = "gold"
WITHHELD = "withheld"
OTHER = "(other)"
LONGEST_SIGNED = 80
# A gold has no closed set of labels when more of them than this occur once, in number and as a share.
MOST_SINGLE_LABELS = 10
MOST_SINGLE_SHARE = 0.1

_MEANING = (
    "The task's labels with commas between them, or `gold` for the gold's. Macro averages then run over "
    "these, and not over the labels that the gold or the system uses."
)


class LabelOptions(Options, frozen=True):
    labels: Annotated[str | tuple[str, ...], means(_MEANING)] = ""


@dataclass(frozen=True)
class MatchedLabels:
    """The labels of a gold and a system in one list, the gold's first."""

    labels: tuple[str, ...]
    # The place in that list of each of the system's labels, and of each of the task's, if it has any.
    of_system: Ints
    of_task: Ints | None


class Labelling(Technology[GoldT]):
    """A technology whose answers are labels."""

    options_type: ClassVar[type[Options]] = LabelOptions

    def __init__(self, options: Mapping[str, object] | None = None) -> None:
        super().__init__(options)
        labels = self.options.labels
        if labels in (OF_GOLD, WITHHELD):
            return
        names = labels.split(",") if isinstance(labels, str) else labels
        if len(names) > limits.MAX_LABELS:
            raise InputError(f"There are more than {limits.MAX_LABELS:,} labels.", "Give fewer.")
        distinct = {self.read_label(name) for name in names} - {""}
        self.options = msgspec.structs.replace(self.options, labels=tuple(sorted(distinct)) or "")

    def read_label(self, name: str) -> str:
        """A label of the task as the counts spell it, or nothing for one that is not counted."""
        return plain_label(name)

    @property
    def published_labels(self) -> tuple[str, ...]:
        return () if isinstance(self.options.labels, str) else self.options.labels

    def for_gold(self, gold: GoldT) -> Self:
        answers = gold.corpus.answers
        assert answers is not None
        if self.options.labels == OF_GOLD:
            return self.with_options(labels=answers.labels if _is_closed(answers) else WITHHELD)
        if example := self._mostly_unknown(answers):
            cause = f"Most of the gold's labels, such as {quote(example)}, are not among the task's."
            raise InputError(cause, "Give the labels as the gold spells them.")
        return self

    def match(self, system: Source, given: Tally, gold_labels: Sequence[str]) -> MatchedLabels:
        if not self.options.labels:
            codes, labels = match_labels(given.labels, gold_labels)
            return MatchedLabels(labels, codes, None)
        if example := self._mostly_unknown(given):
            cause = f"Most of the labels, such as {quote(example)}, are not this task's."
            raise system.error(cause, f"Use the task's labels: {quote_some(self.published_labels)}.")
        of_task, known = match_labels(self.published_labels or gold_labels, gold_labels)
        codes, labels = match_labels(given.labels, known)
        if len(labels) > len(known):
            labels = (*known, OTHER)
        return MatchedLabels(labels, np.minimum(codes, len(known)), of_task)

    def count_one_label_each(
        self, system: Source, given: Tally, answers: Tally, sentences: int
    ) -> Mapping[str, Column]:
        """The columns for a system that labels the same things as the gold, in the same order."""
        matched = self.match(system, given, answers.labels)
        gold = Tally(answers.sentence, answers.label, matched.labels)
        predicted = Tally(answers.sentence, matched.of_system[given.label], matched.labels)
        counters = label_counters(sentences, gold, predicted, gold.label == predicted.label, matched.of_task)
        counters[CONFUSION] = partial(confusion, gold.sentence, gold.label, predicted.label, matched.labels)
        return LazyColumns(counters)

    def signed_options(self, metric: Metric) -> dict[str, Any]:
        options = super().signed_options(metric)
        del options["labels"]
        if metric.columns == TASK_TALLIES:
            options["labels"] = signed_labels(self.published_labels) or self.options.labels
        return options

    def _mostly_unknown(self, tally: Tally) -> str | None:
        """The commonest label that is not among those published, if most of the tally is not."""
        if not self.published_labels:
            return None
        codes, _ = match_labels(tally.labels, self.published_labels)
        times = tally.totals()
        unknown = np.where(codes >= len(self.published_labels), times, 0)
        if 2 * unknown.sum() <= times.sum():
            return None
        return tally.labels[unknown.argmax()]


def _is_closed(answers: Tally) -> bool:
    """Where many labels occur only once, a list of them would be a list of answers."""
    singles = int(np.count_nonzero(np.bincount(answers.label) == 1))
    return bool(answers.labels) and singles <= max(MOST_SINGLE_LABELS, MOST_SINGLE_SHARE * len(answers.label))


def signed_labels(labels: Sequence[str]) -> str:
    """The labels themselves where a signature can hold them, and else a digest."""
    names = ",".join(labels)
    if len(names) <= LONGEST_SIGNED and not set("".join(labels)) & set("|,"):
        return names
    return f"{len(labels)}#{hashlib.sha256(msgspec.json.encode(labels)).hexdigest()[:12]}"
