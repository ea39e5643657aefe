"""Scores of some labels alone: the F-measure of one, and averages over several."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Annotated, Any, ClassVar, Self

import msgspec

from evalsite.common.arrays import Ints
from evalsite.common.errors import InputError, quote
from evalsite.scoring.counts import Column, Tally
from evalsite.scoring.files.sources import Source
from evalsite.scoring.labels.label_metrics import COLUMNS, TALLIES, over_all_labels, restricted
from evalsite.scoring.labels.labelling import Labelling, LabelOptions, signed_labels
from evalsite.scoring.labels.matching import match_labels
from evalsite.scoring.metrics import Metric, f_score
from evalsite.scoring.technology import GoldT, Options, means

F_BETA = "f_beta"
POSITIVE_TALLIES = tuple(f"{column}_by_positive_label" for column in COLUMNS)


class PositiveOptions(LabelOptions, frozen=True):
    positive: Annotated[str | int | bool, means("The one label that f_beta scores.")] = ""
    beta: Annotated[float, means("In f_beta, the weight of recall beside precision.", gt=0, le=100)] = 1.0


class WithPositiveLabel(Labelling[GoldT]):
    """A technology with one label for each thing, which can score a single label."""

    options_type: ClassVar[type[Options]] = PositiveOptions

    def __init__(self, options: Mapping[str, object] | None = None) -> None:
        super().__init__(options)
        # YAML reads `positive: 1` as a number.
        positive = self.read_label(str(self.options.positive))
        self.options = msgspec.structs.replace(self.options, positive=positive)

    @property
    def chosen_labels(self) -> dict[tuple[str, ...], Sequence[str]]:
        """The labels that options name, by the tallies that count them alone."""
        return {POSITIVE_TALLIES: [self.options.positive]} if self.options.positive else {}

    def f_beta(self, noun: str) -> Metric:
        title = f"F{self.options.beta:g} of {self.options.positive or 'one label'}"
        return over_all_labels(f_score(F_BETA, title, POSITIVE_TALLIES, noun, self.options.beta))

    def metric(self, key: str | None = None) -> Metric:
        metric = super().metric(key)
        if metric.key == F_BETA and not self.options.positive:
            raise InputError("The metric f_beta scores one label.", "Name it with the option positive.")
        return metric

    def for_gold(self, gold: GoldT) -> Self:
        for chosen in self.chosen_labels.values():
            self._find(chosen, gold.corpus.labels)
        return super().for_gold(gold)

    def count_one_label_each(
        self, system: Source, given: Tally, answers: Tally, sentences: int
    ) -> Mapping[str, Column]:
        columns = super().count_one_label_each(system, given, answers, sentences)
        of_chosen: dict[str, Column] = {}
        for names, chosen in self.chosen_labels.items():
            codes = self._find(chosen, answers.labels)
            for name, of_all_labels in zip(names, TALLIES, strict=True):
                tally = columns[of_all_labels]
                assert isinstance(tally, Tally)
                of_chosen[name] = restricted(tally, codes)
        return {**columns, **of_chosen} if of_chosen else columns

    def signed_options(self, metric: Metric) -> dict[str, Any]:
        options = super().signed_options(replace(metric, options=None))
        if metric.key == F_BETA:
            return options | {"positive": signed_labels([self.options.positive])}
        del options["positive"], options["beta"]
        return options

    def _find(self, chosen: Sequence[str], gold_labels: Sequence[str]) -> Ints:
        """The places of these labels in the tallies, which start with the gold's and then the task's."""
        _, known = match_labels(self.published_labels, gold_labels)
        codes, labels = match_labels(chosen, known)
        if len(labels) > len(known):
            cause = f"An option names the label {quote(labels[len(known)])}, which the gold does not have."
            raise InputError(cause, "Spell it as the gold does.")
        return codes
