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

from evalsite.common.arrays import Bools, Floats
from evalsite.common.json_form import json_form
from evalsite.common.scales import none_if_nan
from evalsite.reliability.comparison.pair_errors import PairErrors, strips
from evalsite.reliability.comparison.standings import Standing, rank_systems, told_apart_by_row
from evalsite.reliability.comparison.verdicts import (
    Difference,
    Verdict,
    headline,
    more_data,
    signed_with_interval,
    verdicts,
)
from evalsite.reliability.intervals.dependence import MEASURED, Overlap
from evalsite.reliability.intervals.evidence import SAME_EVERYWHERE, weigh_evidence
from evalsite.reliability.intervals.jackknife import FEWEST_DF, LEVEL, jackknife_groups
from evalsite.reliability.sampling.design import Design
from evalsite.scoring.counts import Counts, Sums
from evalsite.scoring.metrics import Metric

ALPHA = 1 - LEVEL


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

    @property
    def pair_count(self) -> int:
        return len(self.values) * (len(self.values) - 1) // 2

    def pair(self, a: int, b: int) -> Pair:
        difference = float(self.values[a] - self.values[b])
        arm = self.arm[a, b]
        p_values, corrected_arms = self._corrected
        corrected = corrected_arms[a, b]
        largest = self.metric.scale.largest_difference
        ends = np.clip(difference + np.array([-arm, arm, -corrected, corrected]), -largest, largest)
        low, high, corrected_low, corrected_high = ends.tolist()
        p_value = float(p_values[a, b])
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
        apart = self.told_apart_jointly.copy()
        for rows, _ in strips(len(apart)):
            apart[rows] |= told_apart_by_row(self._uncorrected_p[rows], ALPHA)
        return apart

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
        """Where the verdict is `better`. A ranking needs only this, and the bounds are slow to find."""
        p_values = self._uncorrected_p
        tested = p_values[np.triu(np.isfinite(p_values))]
        (differ,) = told_apart_by_row(tested[None], ALPHA)
        is_ahead = self.values[:, None] > self.values
        if not self.metric.higher_is_better:
            is_ahead = is_ahead.T
        beats = is_ahead & (p_values <= tested[differ].max(initial=-1))
        # Any score is better than none.
        undefined = np.isnan(self.values)
        beats[np.ix_(~undefined, undefined)] = True
        return beats

    @cached_property
    def _uncorrected_p(self) -> Floats:
        """NaN for a pair that cannot be tested, and for a system with itself."""
        found = np.empty_like(self.error)
        for rows, columns in strips(len(found)):
            differences = self.values[rows, None] - self.values[columns]
            strip = _p_values(differences, self.error[rows, columns], self.df[rows, columns])
            found[rows, columns] = strip
            found[columns, rows] = strip.T
        np.fill_diagonal(found, np.nan)
        return found

    @cached_property
    def _corrected(self) -> tuple[Floats, Floats]:
        """Each pair's p value and the arm of its interval, after Holm's correction."""
        # Each pair that can be tested, once.
        pairs = np.nonzero(np.triu(np.isfinite(self.error), 1))
        corrected, levels = holm(self._uncorrected_p[pairs])
        p_values = np.ones_like(self.error)
        arm = self.error * 0
        corrected_arms = -stdtrit(self.df[pairs], levels / 2) * self.error[pairs]
        for side in (pairs, pairs[::-1]):
            p_values[side] = corrected
            arm[side] = corrected_arms
        return p_values, arm

    @cached_property
    def _verdicts(self) -> NDArray[np.str_]:
        _, arm = self._corrected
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
        errors = PairErrors(
            metric, [systems[at] for at in measured], [evidence[at] for at in measured], overlap
        )
        for rows, columns in strips(len(measured)):
            among = np.ix_(measured[rows], measured[columns])
            for table, strip in zip((error, df), errors.between(rows, columns), strict=True):
                table[among] = table.T[among] = strip
    if tolerance is None:
        tolerance = metric.tolerance_on(systems)
    return PairedComparison(metric, tolerance, values, error, df)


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
