"""Classification's options, and the metrics that follow from them."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Annotated, Any

import msgspec

from evalsite.common.errors import InputError
from evalsite.scoring.files import column_choice
from evalsite.scoring.labels import label_metrics
from evalsite.scoring.labels.labelling import signed_labels
from evalsite.scoring.labels.positive import PositiveOptions, WithPositiveLabel
from evalsite.scoring.metrics import Breakdown, Metric
from evalsite.scoring.tables.headings import plain_heading
from evalsite.scoring.technologies.classification import whole_answers
from evalsite.scoring.technologies.classification.agreement import KAPPA, MCC, QUADRATIC_KAPPA
from evalsite.scoring.technology import GoldT, listed_names, means

NOUN = "rows"
AVERAGED_TALLIES = tuple(f"{column}_by_averaged_label" for column in label_metrics.COLUMNS)

# A list, or one text with commas. YAML reads a label such as 1 as a number.
Names = str | int | tuple[str | int, ...]


class ClassificationOptions(PositiveOptions, frozen=True):
    average_over: Annotated[
        Names, means("The only labels that averages take in, with commas between them.")
    ] = ""
    order: Annotated[Names, means("For quadratic_kappa, all the labels from lowest to highest.")] = ""
    label_columns: Annotated[
        Names, means("The headings of the label columns, whose scores are averaged.")
    ] = ""
    group_column: Annotated[
        str, means("The gold's column of groups for group_accuracy, if not `document`.")
    ] = ""
    id_column: column_choice.IdColumn = ""
    text_column: column_choice.TextColumn = ""
    gold_column: column_choice.GoldColumn = ""
    system_column: column_choice.SystemColumn = ""


class ClassificationMetrics(WithPositiveLabel[GoldT]):
    options_type = ClassificationOptions

    def __init__(self, options: Mapping[str, object] | None = None) -> None:
        super().__init__(options)
        self.averaged = sorted(set(map(self.read_label, listed_names(self.options.average_over))))
        self.order = list(dict.fromkeys(map(self.read_label, listed_names(self.options.order))))
        self.headings = sorted(set(map(plain_heading, listed_names(self.options.label_columns))))
        lists = {"average_over": self.averaged, "order": self.order, "label_columns": self.headings}
        for name, names in lists.items():
            has_comma = any("," in each for each in names)
            value = tuple(names) if has_comma else ",".join(names)
            self.options = msgspec.structs.replace(self.options, **{name: value})
        if self.has_several_columns and (self.averaged or self.options.positive):
            cause = "The options positive and average_over name labels of one column."
            raise InputError(cause, "Leave them out, or score one column at a time.")

    @property
    def has_several_columns(self) -> bool:
        return len(self.headings) > 1

    @property
    def chosen_labels(self) -> dict[tuple[str, ...], Sequence[str]]:
        return super().chosen_labels | ({AVERAGED_TALLIES: self.averaged} if self.averaged else {})

    @property
    def metrics(self) -> Sequence[Metric]:
        metrics = [
            self._averaged(label_metrics.macro_f1(NOUN, of_task=self._has_fixed_labels)),
            label_metrics.accuracy(NOUN),
            self._averaged(label_metrics.macro_recall(NOUN, of_task=self._has_fixed_labels)),
            self._averaged(label_metrics.weighted_f1(NOUN)),
        ]
        if self.has_several_columns:
            return [*self._over_columns(metrics), whole_answers.EXACT_MATCH]
        return [*metrics, self.f_beta(NOUN)] if self.options.positive else metrics

    @property
    def further_metrics(self) -> Sequence[Metric]:
        metrics = [
            self._averaged(label_metrics.macro_precision(NOUN, of_task=self._has_fixed_labels)),
            self._averaged(label_metrics.harmonic_macro_f1(NOUN, of_task=self._has_fixed_labels)),
            self._averaged(label_metrics.micro_f1(NOUN)),
            MCC,
            KAPPA,
            QUADRATIC_KAPPA,
        ]
        if self.has_several_columns:
            metrics = self._over_columns(metrics)
        elif not self.options.positive:
            metrics.append(self.f_beta(NOUN))
        return [*metrics, whole_answers.GROUP_ACCURACY]

    @property
    def breakdowns(self) -> Sequence[Breakdown]:
        by_label = label_metrics.by_label("label", "By label", NOUN)
        if self.has_several_columns:
            return [whole_answers.breakdown_of_column(by_label, heading) for heading in self.headings]
        return [by_label]

    def signed_options(self, metric: Metric) -> dict[str, Any]:
        """An option is named only where it changes the score, so that other signatures stay as they are."""
        if self.has_several_columns:
            own_columns = tuple(name.rpartition(": ")[2] for name in metric.columns[1:4])
            metric = replace(metric, columns=own_columns)
        options = column_choice.with_signed_columns(super().signed_options(metric))
        used = {
            "average_over": self.averaged if metric.columns == AVERAGED_TALLIES else [],
            "order": self.order if metric.key == QUADRATIC_KAPPA.key else [],
            "label_columns": self.headings if self.has_several_columns else [],
            "group_column": [],
        }
        for name, names in used.items():
            del options[name]
            if names:
                options[name] = signed_labels(names)
        return options

    @property
    def _has_fixed_labels(self) -> bool:
        return bool(self.options.labels or self.averaged)

    def _averaged(self, metric: Metric) -> Metric:
        return replace(metric, columns=AVERAGED_TALLIES) if self.averaged else metric

    def _over_columns(self, metrics: Sequence[Metric]) -> list[Metric]:
        return [whole_answers.mean_over_columns(metric, self.headings) for metric in metrics]
