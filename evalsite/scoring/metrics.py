"""What a metric is, and the formulas that several technologies share."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Literal

import numpy as np

from evalsite.common.display import display
from evalsite.scoring.arrays import Floats
from evalsite.scoring.counts import Sums


@dataclass(frozen=True)
class Metric:
    """A function of summed counts. It takes arrays of sums, so a thousand resamples are one call.

    `formula` and `count_targets` get one argument for each of `columns`, in order.
    """

    key: str
    title: str
    columns: tuple[str, ...]
    formula: Callable[..., Floats]
    # The n behind the score: tokens for accuracy, gold entities for recall, pages for a rate.
    count_targets: Callable[..., Floats]
    target_noun: str = "tokens"
    # A share lies in `bounds` and shows as a percentage. A rate counts events for each page.
    kind: Literal["share", "rate"] = "share"
    bounds: tuple[float, float] = (0.0, 1.0)
    higher_is_better: bool = True
    # The options that change this metric's value; None stands for all of them.
    options: tuple[str, ...] | None = None
    # Rises only when the values change.
    version: int = 1

    def value(self, sums: Sums) -> Floats:
        return self.formula(*(sums[name] for name in self.columns))

    def targets(self, sums: Sums) -> Floats:
        return self.count_targets(*(sums[name] for name in self.columns))

    @property
    def tolerance(self) -> float:
        """The largest half-width of a reliable score, unless the user sets another (Eiselen 2013)."""
        return 0.5 if self.kind == "rate" else 0.01

    def display(self, value: float) -> str:
        return display(value, self.kind)


@dataclass(frozen=True)
class Breakdown:
    """Scores for each label of some tallies, such as F1 by entity type.

    `tallies` names the tally that stands in for each plain column of `metrics`. They all have the same
    labels. With no metrics, the breakdown is a table of counts.
    """

    key: str
    title: str
    tallies: Mapping[str, str]
    metrics: tuple[Metric, ...] = ()
    # Whether the labels have an order of their own, as ranks and bands do. Others are shown sorted.
    ordered: bool = False

    def for_label(self, sums: Sums, label: int) -> Sums:
        """One label's share of summed tallies, under the names that the metrics expect."""
        return Sums({column: sums[tally][..., label] for column, tally in self.tallies.items()})


def ratio(part: Floats, whole: Floats, empty: float = 0.0) -> Floats:
    """part / whole, or `empty` where there is no whole."""
    return np.divide(part, whole, out=np.full(np.broadcast(part, whole).shape, empty), where=whole != 0)


def f_measure(precision: Floats, recall: Floats, beta: float = 1.0) -> Floats:
    return ratio((1 + beta**2) * precision * recall, beta**2 * precision + recall)


def share(key: str, title: str, part: str, whole: str, target_noun: str, empty: float = 0.0) -> Metric:
    """The metric that is one column over another."""
    return Metric(key, title, (part, whole), lambda a, b: ratio(a, b, empty), lambda _, b: b, target_noun)
