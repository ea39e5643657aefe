"""What a metric is, and the formulas that several technologies share."""

import math
import warnings
from collections.abc import Callable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, replace
from itertools import chain
from statistics import median
from typing import Any

import msgspec
import numpy as np

from evalsite.common.arrays import Floats
from evalsite.common.errors import InputError
from evalsite.common.scales import PROPORTION, Scale
from evalsite.scoring.counts import Sums
from evalsite.scoring.items import ItemSets, subset_key

# How far rounding may take a score past its range.
RANGE_SLACK = 1e-6


class ScoreOutOfRange(InputError):
    """A fault of a metric, and not of the files that it scored."""


@dataclass(frozen=True)
class Metric:
    """A function of summed counts. It takes arrays of sums, so a thousand resamples are one call.

    `formula`, `count_targets` and `spread` get one argument for each of `columns`, in order.
    """

    key: str
    title: str
    columns: tuple[str, ...]
    formula: Callable[..., Any]
    # The n behind the score: tokens for accuracy, gold entities for recall, pages for a rate.
    count_targets: Callable[..., Floats]
    target_noun: str = "tokens"
    _: KW_ONLY
    scale: Scale = PROPORTION
    # Whether it is a mean over the labels of its tallies, in which every label weighs the same.
    macro: bool = False
    # The standard deviation of the gold's values, of which a relative tolerance is then a share.
    spread: Callable[..., Any] | None = None
    # Why there is no score where `formula` gives NaN. Participants read it.
    undefined: str = "The metric has no value for this output."
    # The options that change this metric's value; None stands for all of them.
    options: tuple[str, ...] | None = None
    # Rises only when the values change.
    version: int = 1

    def __post_init__(self) -> None:
        if self.spread:
            relative = msgspec.structs.replace(self.scale, relative_to="the gold's spread")
            object.__setattr__(self, "scale", relative)

    def value(self, sums: Sums) -> Floats:
        return self._apply(self.formula, sums)

    def targets(self, sums: Sums) -> Floats:
        return self._apply(self.count_targets, sums)

    def score(self, total: Sums) -> float:
        """The value of one sum, checked against the scale. NaN where it is undefined."""
        value = float(self.value(total))
        lowest, highest = self.scale.bounds
        if math.isinf(value) or value < lowest - RANGE_SLACK or value > highest + RANGE_SLACK:
            # The message leaves the value out, since a blind phase's participants may read it.
            raise ScoreOutOfRange(
                f"The metric {self.key} gave a value outside its range of {lowest:g} to {highest:g}.",
                "Its author must mend its formula, or give it another scale.",
            )
        return value

    @property
    def higher_is_better(self) -> bool:
        return self.scale.higher_is_better

    @property
    def tolerance(self) -> float | None:
        """The largest half-width of a reliable score, unless the user sets another. None if relative."""
        return self.scale.default_tolerance

    def tolerance_on(self, systems: Sequence[Sums]) -> float:
        """The default tolerance as one number for some systems, from their sums by document."""
        if self.tolerance:
            return self.tolerance
        sizes = []
        for documents in systems:
            total = documents.total()
            spread = float(self._apply(self.spread, total)) if self.spread else 0.0
            size = spread or abs(float(self.value(total)))
            if size > 0:
                sizes.append(size)
        return self.scale.tolerance_at(median(sizes or [1.0]))

    def display(self, value: float | None) -> str:
        return self.scale.display_score(value)

    def wrapped(self, wrap: Callable[[Callable[..., Any]], Callable[..., Any]], **changes: Any) -> "Metric":
        """The metric with `wrap` applied to each of its functions, for instance to average them."""
        spread = wrap(self.spread) if self.spread else None
        targets = wrap(self.count_targets)
        return replace(self, formula=wrap(self.formula), count_targets=targets, spread=spread, **changes)

    def _apply(self, function: Callable[..., Any], sums: Sums) -> Floats:
        return function(*(sums[name] for name in self.columns))


def _scored_elsewhere(*_: np.ndarray) -> float:
    return math.nan


@dataclass(frozen=True)
class ItemMetric(Metric):
    """A metric that needs the single items, such as a rank correlation. Its columns are `Items`.

    `formula` and `spread` get the values of one set of items, an array for each column, and give one number.
    A scorer that runs elsewhere has no formula, and its one column holds its scores.
    """

    formula: Callable[..., Any] = _scored_elsewhere
    count_targets: Callable[..., Floats] = ItemSets.item_counts
    target_noun: str = "items"
    _: KW_ONLY
    # The jackknife leaves out at most so many groups of documents, and scores the rest each time.
    most_groups: int = 100
    # A quicker way to all those scores. It gets each item's group, the number of groups, and the values.
    without_each: Callable[..., Floats] | None = None

    def targets(self, sums: Sums) -> Floats:
        return self.count_targets(sums[self.columns[0]])

    def remember_without_each(self, groups: Sums) -> None:
        """Works out the score without each of these groups at once, where the metric has a way to."""
        columns: list[Any] = [groups[name] for name in self.columns]
        sets = columns[0]
        total = sets.sum(axis=0)
        if self.without_each is None or len(sets) < 2 or total.weights.max() > 1:
            return
        keys = self._keys(self.formula, total - sets)
        members = sets.grouped.members(total.weights)
        if not len(members) or all(key in sets.grouped.remembered_scores for key in keys):
            return
        group = sets.weights.argmax(axis=0)[sets.grouped.group[members]]
        values = [column.grouped.items.values[members] for column in columns]
        scores = self.without_each(group, len(sets), *values)
        sets.grouped.remembered_scores.update(zip(keys, scores.tolist(), strict=True))

    def _keys(self, function: Callable[..., Any], sets: ItemSets) -> list[tuple[object, bytes]]:
        return [((function, self.columns), key) for key in sets.names()]

    def _apply(self, function: Callable[..., Any], sums: Sums) -> Floats:
        columns: list[Any] = [sums[name] for name in self.columns]
        remembered = columns[0].grouped.remembered_scores
        found = []
        for key, weights in zip(self._keys(function, columns[0]), columns[0].each(), strict=True):
            if key not in remembered:
                remembered[key] = _on_one_set(function, columns, weights)
            found.append(remembered[key])
        return np.array(found, np.float64).reshape(columns[0].shape)


def _on_one_set(function: Callable[..., Any], columns: Sequence[ItemSets], weights: Floats) -> float:
    first = columns[0].grouped
    in_first = first.members(weights)
    values = []
    for column in columns:
        members = in_first if column.grouped.group is first.group else column.grouped.members(weights)
        values.append(column.grouped.items.values[members])
    if not len(values[0]):
        return math.nan
    known = columns[0].grouped.items.known_scores
    if known is not None:
        return known.get(subset_key(values[0]), math.nan)
    # Libraries warn of a constant sample, which is what NaN stands for here.
    with warnings.catch_warnings(action="ignore"):
        return float(function(*values))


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
    # The columns that are shown as counts, where the others are sums of real numbers. None shows all.
    counted: tuple[str, ...] | None = None

    @classmethod
    def of_metrics(
        cls,
        key: str,
        title: str,
        metrics: Sequence[Metric],
        *,
        ordered: bool = False,
        counted: tuple[str, ...] | None = None,
    ) -> "Breakdown":
        """The breakdown that has a tally `<column>_by_<key>` for each column of these metrics."""
        columns = chain(counted or (), *(metric.columns for metric in metrics))
        tallies = {column: f"{column}_by_{key}" for column in columns}
        return cls(key, title, tallies, tuple(metrics), ordered, counted)

    def for_label(self, sums: Sums, label: int) -> Sums:
        """One label's share of summed tallies, under the names that the metrics expect."""
        return Sums({column: sums[tally][..., label] for column, tally in self.tallies.items()})


def ratio(part: Floats, whole: Floats, empty: float = 0.0) -> Floats:
    """part / whole, or `empty` where there is no whole."""
    return np.divide(part, whole, out=np.full(np.broadcast(part, whole).shape, empty), where=whole != 0)


def f_measure(precision: Floats, recall: Floats, beta: float = 1.0) -> Floats:
    return ratio((1 + beta**2) * precision * recall, beta**2 * precision + recall)


def share(
    key: str,
    title: str,
    part: str,
    whole: str,
    target_noun: str,
    empty: float = 0.0,
    *,
    scale: Scale = PROPORTION,
    options: tuple[str, ...] | None = None,
) -> Metric:
    """The metric that is one column over another."""

    def formula(parts: Floats, wholes: Floats) -> Floats:
        return ratio(parts, wholes, empty)

    return Metric(
        key,
        title,
        (part, whole),
        formula,
        lambda _, wholes: wholes,
        target_noun,
        scale=scale,
        options=options,
    )


def f_score(
    key: str, title: str, columns: tuple[str, ...], target_noun: str, beta: float = 1.0, empty: float = 0.0
) -> Metric:
    """The F-measure of three columns: what is correct, what is predicted and what the gold has."""
    weight = beta**2

    def targets(_correct: Floats, predicted: Floats, gold: Floats) -> Floats:
        return (predicted + weight * gold) / (1 + weight)

    def formula(correct: Floats, predicted: Floats, gold: Floats) -> Floats:
        return ratio(correct, targets(correct, predicted, gold), empty)

    return Metric(key, title, columns, formula, targets, target_noun)


def first_column(first: Floats, *_: Floats) -> Floats:
    """`count_targets` for a metric whose first column counts its targets."""
    return first
