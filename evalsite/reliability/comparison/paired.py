"""Systems scored on the same data: paired differences over documents, corrected for many pairs."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations
from typing import Any

import msgspec
import numpy as np
from numpy.typing import NDArray
from scipy.special import stdtr, stdtrit

from evalsite.common.arrays import Bools, Floats, Ints
from evalsite.common.json_form import json_form
from evalsite.common.scales import none_if_nan
from evalsite.reliability.comparison.standings import Standing, rank_systems, told_apart_by_row
from evalsite.reliability.comparison.verdicts import (
    Difference,
    Verdict,
    headline,
    more_data,
    signed_with_interval,
    verdicts,
)
from evalsite.reliability.intervals.dependence import (
    DIFFERENCE_ODDS,
    MEASURED,
    Overlap,
    combined_df,
    measure_dependence,
    waves_by_band,
)
from evalsite.reliability.intervals.evidence import SAME_EVERYWHERE, Evidence, weigh_evidence
from evalsite.reliability.intervals.jackknife import FEWEST_DF, LEVEL, jackknife_groups, score_effects
from evalsite.reliability.intervals.macro import LabelScores
from evalsite.reliability.sampling.design import Design
from evalsite.scoring.counts import Counts, Sums
from evalsite.scoring.items import ItemSets
from evalsite.scoring.metrics import Metric

ALPHA = 1 - LEVEL
# Five documents that all favour one system are still a 1 in 16 chance.
FEWEST_TELLING_DOCUMENTS = 6
# Of the variance that rare labels hide in a macro average, the share that two systems do not have in common.
HIDDEN_SHARE = 0.25


class Pair(msgspec.Struct, frozen=True):
    """The difference a minus b. Its bounds are NaN if either score has no interval."""

    difference: float
    # The 95% interval of this difference by itself.
    low: float
    high: float
    # The same at the level that Holm's correction gives this pair. The verdict reads these bounds.
    corrected_low: float
    corrected_high: float
    # After Holm's correction.
    p_value: float
    verdict: Verdict

    def uncorrected(self) -> dict[str, Any]:
        """The fields of a `Difference`."""
        figures = json_form(self)
        return {name: figures[name] for name in Difference.__struct_fields__}


@dataclass(frozen=True, eq=False)
class PairedComparison:
    """Every array but `values` is systems by systems, and holds the row's system minus the column's."""

    metric: Metric
    tolerance: float
    values: Floats
    error: Floats
    df: Floats
    p_values: Floats
    corrected_arm: Floats

    @property
    def pair_count(self) -> int:
        return len(self.values) * (len(self.values) - 1) // 2

    def pair(self, a: int, b: int) -> Pair:
        difference = float(self.values[a] - self.values[b])
        arm = self.arm[a, b]
        corrected = self.corrected_arm[a, b]
        largest = self.metric.scale.largest_difference
        ends = np.clip(difference + np.array([-arm, arm, -corrected, corrected]), -largest, largest)
        low, high, corrected_low, corrected_high = ends.tolist()
        p_value = float(self.p_values[a, b])
        found = self._verdicts[a, b].item()
        return Pair(difference, low, high, corrected_low, corrected_high, p_value, found)

    def pairs(self) -> Iterator[tuple[int, int, Pair]]:
        return ((a, b, self.pair(a, b)) for a, b in combinations(range(len(self.values)), 2))

    @cached_property
    def differences(self) -> Floats:
        return self.values[:, None] - self.values

    @cached_property
    def arm(self) -> Floats:
        """Of each difference's own 95% interval."""
        return t_quantiles(self.df) * self.error

    @cached_property
    def told_apart(self) -> Bools:
        """Each row has the systems that differ from its own, corrected for that system's pairs alone."""
        p_values = _p_values(self.differences, self.error, self.df)
        np.fill_diagonal(p_values, np.nan)
        return told_apart_by_row(p_values, ALPHA) | self.told_apart_jointly

    @cached_property
    def told_apart_jointly(self) -> Bools:
        """The pairs that differ, corrected for all pairs together."""
        return self._beats | self._beats.T

    @cached_property
    def standings(self) -> list[Standing]:
        """One for each system, in the order given. Each rank range holds by itself."""
        return rank_systems(self.metric.scale, self.values, self._beats, self.told_apart)

    @cached_property
    def joint_standings(self) -> list[Standing]:
        """The same with rank ranges that hold all together, as release 0.1.0 published them."""
        return rank_systems(self.metric.scale, self.values, self._beats, self.told_apart_jointly)

    @cached_property
    def _beats(self) -> Bools:
        return np.asarray(self._verdicts == "better")

    @cached_property
    def _verdicts(self) -> NDArray[np.str_]:
        arm = self.corrected_arm
        found = verdicts(self.metric, self.differences - arm, self.differences + arm, self.tolerance)
        # Any score is better than none.
        undefined = np.isnan(self.values)
        found[np.ix_(~undefined, undefined)] = "better"
        found[np.ix_(undefined, ~undefined)] = "worse"
        return found


def compare_paired(
    design: Design, metric: Metric, systems: Sequence[Sums], tolerance: float | None = None
) -> PairedComparison:
    """All pairs of systems, from each one's `design.sum_documents`."""
    documents = [design.scored_sums(sums, metric.columns) for sums in systems]
    return compare_documents(metric, documents, tolerance, design.overlap)


def compare_documents(
    metric: Metric, systems: Sequence[Sums], tolerance: float | None = None, overlap: Overlap = 0.0
) -> PairedComparison:
    """All pairs of systems, from their sums on the same documents."""
    systems = [jackknife_groups(metric, documents) for documents in systems]
    evidence = [weigh_evidence(metric, groups) for groups in systems]
    values = np.array([each.value for each in evidence])
    error = np.full((len(systems), len(systems)), np.nan)
    df = np.full(error.shape, FEWEST_DF)
    measured = [at for at, each in enumerate(evidence) if each.problem in (None, SAME_EVERYWHERE)]
    if measured:
        among = np.ix_(measured, measured)
        error[among], df[among] = _standard_errors(
            metric, [systems[at] for at in measured], [evidence[at] for at in measured], overlap
        )
    if tolerance is None:
        tolerance = metric.tolerance_on(systems)
    return compare_values(metric, tolerance, values, error, df)


def compare_values(
    metric: Metric, tolerance: float, values: Floats, error: Floats, df: Floats
) -> PairedComparison:
    """All pairs of scores, from each difference's standard error and degrees of freedom."""
    # Each pair that can be tested, once.
    pairs = np.nonzero(np.triu(np.isfinite(error), 1))
    corrected, levels = holm(_p_values((values[:, None] - values)[pairs], error[pairs], df[pairs]))
    p_values = np.ones_like(error)
    arm = error * 0
    corrected_arms = -stdtrit(df[pairs], levels / 2) * error[pairs]
    for side in (pairs, pairs[::-1]):
        p_values[side] = corrected
        arm[side] = corrected_arms
    return PairedComparison(metric, tolerance, values, error, df, p_values, arm)


def t_quantiles(df: Floats) -> Floats:
    """For 95% intervals. A quantile is slow to find, and many pairs have the same degrees of freedom."""
    distinct, position = np.unique(df, return_inverse=True)
    return np.asarray(stdtrit(distinct, 1 - ALPHA / 2)[position])


def _p_values(difference: Floats, error: Floats, df: Floats) -> Floats:
    """Two-sided and uncorrected. NaN where there is no standard error."""
    size = np.abs(difference)
    t = np.divide(size, error, out=np.where(size > 0, np.inf, 0.0), where=error > 0)
    return np.where(np.isfinite(error), 2 * stdtr(df, -t), np.nan)


def holm(p_values: Floats) -> tuple[Floats, Floats]:
    """Corrected p values, and each test's level: that of its step, or of the step that stopped the rest."""
    order = np.argsort(p_values, kind="stable")
    remaining = np.arange(len(order), 0, -1)
    stepped = np.minimum(np.maximum.accumulate(p_values[order] * remaining), 1)
    corrected, levels = np.empty((2, len(order)))
    corrected[order] = stepped
    levels[order] = ALPHA / np.maximum(remaining, np.count_nonzero(stepped >= ALPHA))
    return corrected, levels


class DomainDifference(Difference, frozen=True):
    domain: str
    a_value: float | None
    b_value: float | None


def difference_by_domain(
    design: Design, metric: Metric, a: Counts, b: Counts, tolerance: float | None = None
) -> list[DomainDifference]:
    """Each domain by itself, with no correction for their number. Empty with fewer than two domains."""
    found = []
    a = design.own_counts(a)
    b = design.own_counts(b)
    for domain, within in design.scored_domains():
        # The design may have merged documents of different domains.
        document = np.full(len(within), -1)
        place = np.unique(design.unmerged_document[within], return_inverse=True)[1]
        in_order = design.overlap == MEASURED
        if in_order:
            place //= place.max() // design.documents + 1
        document[within] = place % design.documents
        sums = [counts.sum_by(document, int(document.max()) + 1, metric.columns) for counts in (a, b)]
        compared = compare_documents(metric, sums, tolerance, MEASURED if in_order else 0.0)
        first, second = map(none_if_nan, compared.values.tolist())
        found.append(DomainDifference(domain, first, second, **compared.pair(0, 1).uncorrected()))
    return found if len(found) > 1 else []


def explain(pair: Pair, metric: Metric, a: str, b: str, tolerance: float) -> tuple[str, str]:
    """For a pair judged by itself: the verdict in a plain sentence, and the reasons."""
    if math.isnan(pair.difference):
        return f"{headline(pair.verdict, a, b)}: a score is undefined.", metric.undefined
    figures = signed_with_interval(metric, pair.difference, pair.low, pair.high)
    summary = f"{headline(pair.verdict, a, b)}: the difference in {metric.title} is {figures}."
    if math.isnan(pair.low):
        return summary, "A score has no interval."
    reasons = "Both were scored on the same documents, so only the sampling of documents counts."
    if pair.verdict == "cannot tell":
        reasons += " " + more_data(pair.difference, pair.low, pair.high, tolerance)
    if pair.verdict == "equivalent":
        reasons += f" The whole interval lies within the tolerance of ±{metric.scale.display(tolerance)}."
    return summary, reasons


def _standard_errors(
    metric: Metric, systems: Sequence[Sums], evidence: Sequence[Evidence], overlap: Overlap
) -> tuple[Floats, Floats]:
    """Each difference's standard error and degrees of freedom."""
    scale = metric.scale
    values = np.array([each.value for each in evidence])
    effects = np.array([score_effects(metric, groups) for groups in systems])
    used = np.array([each.documents for each in evidence])
    documents = np.maximum(np.maximum.outer(used, used), 1)
    # `jackknife_variance` of each difference of effects, for all pairs at once.
    squares = products_of_differences(effects, effects)
    if overlap == MEASURED:
        factor, df_left = _dependence_of_differences(effects, max(each.targets for each in evidence))
        squares *= factor
    else:
        squares += 2 * overlap * products_of_differences(effects[:, 1:], effects[:, :-1])
    variance = squares * (documents - 1) / documents

    # The jackknife cannot see the chance in a score such as 3 right out of 3, nor that in rare labels.
    own = np.array([max(e.variance, e.independent_variance if e.rare else 0, 1e-30) for e in evidence])
    unseen = np.maximum(own * scale.span**2 - (effects**2).sum(axis=1), 0) * [each.rare for each in evidence]
    labels = (LabelScores.find(metric, groups.total()) for groups in systems)
    hidden = np.array([each.hidden_variance if each and each.is_macro else 0 for each in labels])
    variance += np.add.outer(unseen, unseen) + HIDDEN_SHARE * np.maximum.outer(hidden, hidden)

    differing = _differing_documents(systems)
    # What tossing a coin for each of those documents gives, at the least.
    by_chance = (values[:, None] - values) ** 2 / np.maximum(differing, 1)
    variance = np.where(differing < FEWEST_TELLING_DOCUMENTS, np.maximum(variance, by_chance), variance)
    variance = np.where(documents < 2, np.maximum(variance, max(scale.span, *values) ** 2), variance)

    # A system whose rarer outcome is in few documents has few degrees of freedom, but little variance too.
    shares = own / [each.df for each in evidence]
    df = np.minimum(
        np.add.outer(own, own) / np.add.outer(shares, shares), np.maximum(differing - 1, FEWEST_DF)
    )
    if overlap == MEASURED:
        df = combined_df(df, df_left)
    return np.where(differing > 0, np.sqrt(variance), 0), df


def _dependence_of_differences(effects: Floats, targets: float) -> tuple[Floats, Floats]:
    """`measure_dependence` for each pair of systems."""
    pairs = np.triu_indices(len(effects))
    powers = np.column_stack([products_of_differences(band, band)[pairs] for band in waves_by_band(effects)])
    found = np.empty((2, len(effects), len(effects)))
    measured = measure_dependence(powers, effects.shape[1], targets, DIFFERENCE_ODDS)
    found[:, pairs[0], pairs[1]] = found[:, pairs[1], pairs[0]] = measured
    return found[0], found[1]


def products_of_differences(x: Floats, y: Floats) -> Floats:
    """(x[a] - x[b]) · (y[a] - y[b]) for each a and b, or zero where that is negative."""
    products = x @ y.T
    return np.maximum(np.add.outer(products.diagonal(), products.diagonal()) - products - products.T, 0)


def _differing_documents(systems: Sequence[Sums]) -> Ints:
    """For each pair of systems, the number of documents in which their counts differ."""
    digests = np.array([_digests(documents) for documents in systems])
    return np.array([np.count_nonzero(digests != digest, axis=1) for digest in digests])


def _digests(documents: Sums) -> Floats:
    """A number for each document that changes with any of its counts."""
    columns = [each.digests() if isinstance(each, ItemSets) else each for each in documents.columns.values()]
    counts = np.column_stack(columns)
    return (counts * np.random.default_rng(0).random(counts.shape[1])).sum(axis=1)
