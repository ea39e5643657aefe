"""A score's 95% interval, its reliability flag, and the data that would make it reliable."""

import math
from typing import Literal

from scipy.special import chdtri

from evalsite.common.display import rounded_up
from evalsite.common.scales import Scale
from evalsite.reliability.fitting.model import Model
from evalsite.reliability.intervals.dependence import Overlap
from evalsite.reliability.intervals.evidence import Evidence, weigh_evidence
from evalsite.reliability.intervals.jackknife import LEVEL, t_quantile
from evalsite.reliability.intervals.widths import effective_targets_for, growth_needed, scaled_interval
from evalsite.reliability.sampling.design import Design
from evalsite.reports.scores import Bounded, Estimate
from evalsite.scoring.counts import Sums
from evalsite.scoring.metrics import Metric

Method = Literal["model", "jackknife", "counts", "none"]
# The range of a system's own variance over the predicted one. Systems share their documents, so their
# jackknives err together, and a gap between them is real sooner than χ² says.
GUARD = (0.7, 1.15)
# Standard errors for each unit of skewness: half of the Cornish-Fisher term, (2z² + 1) / 6.
SKEW_ALLOWANCE = 0.72
# Labels that have not occurred are only a possibility, so they need less than the whole arm beyond them.
ARM_BEYOND_UNSEEN = 0.6


class MeasuredEstimate(Estimate, frozen=True, kw_only=True):
    """An estimate from a system's own documents, with the figures that plans and saved models build on."""

    df: float
    # In the metric's own units.
    variance: float
    # As many independent targets would give this half-width, through `widths.half_width`.
    effective_targets: float = 0.0
    targets: float = 0.0
    # The largest half-width at which this score is reliable.
    tolerance: float


def estimate(
    design: Design, metric: Metric, sums: Sums, model: Model | None = None, tolerance: float | None = None
) -> MeasuredEstimate:
    """From a system's `design.sum_documents`. Without a usable model, the interval is the jackknife's."""
    documents = design.scored_sums(sums, metric.columns)
    return estimate_documents(
        metric,
        documents,
        design.scored_tokens,
        model,
        tolerance,
        fixed_df=design.has_blocks,
        overlap=design.overlap,
        sentences=design.scored_sentence_count,
        whole_over_scored=design.whole_over_scored,
    )


def estimate_documents(
    metric: Metric,
    documents: Sums,
    tokens: int,
    model: Model | None = None,
    tolerance: float | None = None,
    *,
    fixed_df: bool = False,
    overlap: Overlap = 0.0,
    sentences: float = math.inf,
    whole_over_scored: float = 1.0,
) -> MeasuredEstimate:
    """From the sums of each scored document. `fixed_df`: they are blocks, and more data adds none."""
    scale = metric.scale
    evidence = weigh_evidence(metric, documents, overlap)
    if tolerance is None:
        tolerance = metric.tolerance_on([documents])
    if evidence.problem or not evidence.targets:
        return _without_evidence(scale, evidence, tolerance)

    variance, method = _choose_variance(evidence, model, tokens)
    score = _interval(scale, evidence, variance, sentences)
    effective = effective_targets_for(scale, evidence.q, score.half_width, evidence.df)
    reliable = score.half_width <= tolerance
    needed = None
    if not reliable:
        growth = growth_needed(scale, evidence.q, effective, evidence.df, tolerance, fixed_df=fixed_df)
        needed = rounded_up(max(tokens * growth, tokens + 1) * whole_over_scored)
    return MeasuredEstimate(
        value=score.value,
        low=score.low,
        high=score.high,
        reliable=reliable,
        method=method,
        variance=variance * scale.span**2,
        df=evidence.df,
        tokens_needed=needed,
        effective_targets=effective,
        targets=evidence.targets,
        tolerance=tolerance,
    )


def _without_evidence(scale: Scale, evidence: Evidence, tolerance: float) -> MeasuredEstimate:
    """A score without targets may be anything. One with a problem gets no interval."""
    low = high = math.nan
    if not evidence.problem:
        low, high = scale.bounds if scale.is_bounded else scaled_interval(scale, evidence.q, 1.0, evidence.df)
    score = Bounded.on_scale(scale, evidence.value, low, high)
    return MeasuredEstimate(
        value=score.value,
        low=score.low,
        high=score.high,
        reliable=False,
        method="none" if evidence.problem else "counts",
        variance=score.half_width**2,
        df=evidence.df,
        tolerance=tolerance,
        reason=evidence.problem,
    )


def _choose_variance(evidence: Evidence, model: Model | None, tokens: int) -> tuple[float, Method]:
    if evidence.documents < 2:
        # One document says nothing of how documents differ, so it counts as a single target.
        return evidence.independent_variance * max(evidence.targets, 1), "counts"
    if evidence.rare:
        return max(evidence.variance, evidence.independent_variance), "counts"
    if model and model.usable:
        effect = model.design_effect(evidence.q, evidence.targets / max(tokens, 1))
        predicted = effect * evidence.independent_variance
        lowest, highest = chdtri(evidence.df, [LEVEL, 1 - LEVEL]) / evidence.df
        if max(lowest, GUARD[0]) <= evidence.variance / predicted <= min(highest, GUARD[1]):
            return predicted, "model"
    return evidence.variance, "jackknife"


def _interval(scale: Scale, evidence: Evidence, variance: float, sentences: float) -> Bounded:
    q = evidence.q
    df = evidence.df
    effective = evidence.targets * evidence.independent_variance / variance
    # Where a few documents pull the score one way, unlimited data tends to hold more of their kind.
    lean = 0.0 if evidence.rare else SKEW_ALLOWANCE * evidence.skewness / t_quantile(df)
    stretch = (1 + max(-lean, 0), 1 + max(lean, 0))
    low, high = scaled_interval(scale, q, effective, df, stretch)
    if scale.is_bounded:
        # The rule of three: what happens in fewer sentences than that may well not have happened in these.
        unseen = 3 / (sentences + 3)
        low = min(low, 1 - unseen)
        high = max(high, unseen)
        low = min(low, q * (1 - evidence.unseen_labels) - ARM_BEYOND_UNSEEN * (q - low))
        high += evidence.shortfall
    return Bounded.on_scale(scale, evidence.value, scale.unscaled(low), scale.unscaled(high))
