"""What one system's documents say by themselves about its score, before any model."""

import math
from dataclasses import dataclass

import numpy as np

from evalsite.common.arrays import Floats
from evalsite.reliability.intervals.dependence import (
    MEASURED,
    SCORE_ODDS,
    Overlap,
    combined_df,
    measure_dependence,
    waves_by_band,
)
from evalsite.reliability.intervals.jackknife import (
    FEWEST_DF,
    degrees_of_freedom,
    deletion_effects,
    jackknife_groups,
    jackknife_variance,
)
from evalsite.reliability.intervals.macro import LabelScores
from evalsite.reliability.intervals.scored_cuts import df_of_effects, problem_with_cuts
from evalsite.scoring.counts import Sums
from evalsite.scoring.items import Items, ItemSets
from evalsite.scoring.metrics import ItemMetric, Metric

FEWEST_EVENTS = 10
# Counted hits vary about as much as independent ones or more, however alike a few documents happen to be.
# Not quite as much for F1, whose misses come in halves.
SMALLEST_COUNTED_EFFECT = 0.5
# Below this, the documents are copies of each other.
SMALLEST_DESIGN_EFFECT = 1e-4
# Short blocks that share documents are fewer independent things than they seem.
DF_LOST_TO_OVERLAP = 0.4
_ROUNDING = 1e-6
# A standard error below this share of a real number is only rounding.
_LAST_DIGITS = 1e-12
SAME_EVERYWHERE = "The score is the same on every document, so nothing shows how much it varies."
TOO_FEW_DOCUMENTS = "An interval of this metric needs at least two documents."
NO_SCORES_OF_PARTS = "The metric has no value on some parts of the data, so nothing shows how much it varies."


@dataclass(frozen=True)
class Evidence:
    value: float
    # The value as the metric's scale has it scaled, as the variances are too.
    q: float
    targets: float
    # Documents with targets.
    documents: int
    variance: float
    # The variance that independent targets would give, with q smoothed where events are rare.
    independent_variance: float
    df: float
    # Too few hits, misses or differences between documents for anything but the counts.
    rare: bool
    # Of the score, from -1 to 1: positive where a few documents pull it up.
    skewness: float = 0.0
    # For an average over labels: how much higher it may be on unlimited data, beyond chance,
    # and the share of all labels that may not have occurred yet.
    shortfall: float = 0.0
    unseen_labels: float = 0.0
    # Why there is no interval, or no score at all.
    problem: str | None = None


def weigh_evidence(metric: Metric, documents: Sums, overlap: Overlap = 0.0) -> Evidence:
    """From a system's sums by document. `overlap` is that of `Design`."""
    scale = metric.scale
    groups = jackknife_groups(metric, documents)
    total = groups.total()
    value = metric.score(total)
    q = scale.clamped(scale.scaled(value))
    targets = metric.targets(groups)
    n = float(targets.sum())
    used = int(np.count_nonzero(targets))

    def without_variance(problem: str | None) -> Evidence:
        return Evidence(value, q, n, used, 0.0, 0.0, FEWEST_DF, rare=True, problem=problem)

    if math.isnan(value):
        return without_variance(metric.undefined)
    outside = _scored_elsewhere(metric, groups)
    if outside and outside.reason:
        return without_variance(outside.reason)
    if used < 2 and not scale.has_own_variance:
        return without_variance(TOO_FEW_DOCUMENTS)
    if not used:
        return without_variance(None)

    labels = LabelScores.find(metric, total)
    macro = labels if labels and labels.is_macro else None
    effects = deletion_effects((macro or metric).value, groups) / scale.span
    if not np.isfinite(effects).all():
        return without_variance(NO_SCORES_OF_PARTS if used > 1 else TOO_FEW_DOCUMENTS)
    if outside and (problem := problem_with_cuts(scale, value, effects * scale.span)):
        return without_variance(problem)
    known_overlap = 0.0 if overlap == MEASURED else overlap
    variance = jackknife_variance(effects, targets, known_overlap)
    df = _degrees_of_freedom(metric, groups, q, known_overlap)
    if outside:
        df = min(df, df_of_effects(effects))
    if overlap == MEASURED:
        powers = np.array([[band @ band for band in waves_by_band(effects)]])
        (factor,), (df_left,) = measure_dependence(powers, len(effects), n, SCORE_ODDS)
        variance *= float(factor)
        df = float(combined_df(df, df_left))
    if not scale.has_own_variance and variance <= (_LAST_DIGITS * q) ** 2:
        return without_variance(SAME_EVERYWHERE)

    few = _has_few_events(metric, q, n, variance)
    smoothed = q
    if few:
        # Half a hit more and, where there are misses, half a miss.
        smoothed = (q * n + 0.5) / (n + 1 if scale.is_bounded else n)
    independent = scale.unit_variance(smoothed) / n
    alike = scale.counts_events and variance < SMALLEST_DESIGN_EFFECT * independent
    rare = few or used < 2 or alike

    smallest_effect = max(SMALLEST_COUNTED_EFFECT, FEWEST_DF / df)
    shortfall = unseen = 0.0
    if labels:
        variance = max(variance, smallest_effect * labels.independent_variance)
        # Half the jackknife's estimate of bias: F1 runs low on few targets, and over many labels that tells.
        shortfall = max(-float(effects.sum()) / 2, 0.0)
    elif scale.counts_events and abs(q * n - round(q * n)) < _ROUNDING:
        variance = max(variance, smallest_effect * independent)
    if macro:
        variance += macro.hidden_variance
        shortfall = max(shortfall, macro.shortfall)
        unseen = macro.unseen_share
    return Evidence(value, q, n, used, variance, independent, df, rare, _skewness(effects), shortfall, unseen)


def _scored_elsewhere(metric: Metric, groups: Sums) -> Items | None:
    """The metric's column, if it holds an outside scorer's scores of cuts."""
    column = groups.columns[metric.columns[0]]
    if isinstance(column, ItemSets) and column.grouped.items.known_scores is not None:
        return column.grouped.items
    return None


def _has_few_events(metric: Metric, q: float, targets: float, variance: float) -> bool:
    scale = metric.scale
    if scale.counts_events:
        return scale.rarer_outcome(q, q) * targets < FEWEST_EVENTS - _ROUNDING
    # Where nothing varies, as in a perfect correlation, the items are taken for independent hits and misses.
    return scale.is_bounded and variance <= _LAST_DIGITS**2


def _degrees_of_freedom(metric: Metric, groups: Sums, q: float, overlap: float) -> float:
    scale = metric.scale
    targets = metric.targets(groups)
    df = degrees_of_freedom(targets) * (1 - DF_LOST_TO_OVERLAP * overlap)
    if scale.counts_events and not isinstance(metric, ItemMetric):
        # Only the documents that hold the rarer outcome show how it clusters.
        rarer = scale.rarer_outcome(q, scale.scaled(metric.value(groups))) * targets
        holding = int(np.count_nonzero(rarer > _ROUNDING))
        if holding < np.count_nonzero(targets):
            df = min(df, holding - 3)
    return max(df, FEWEST_DF)


def _skewness(effects: Floats) -> float:
    squares = effects * effects
    if not squares.any():
        return 0.0
    return float(-(squares @ effects) / squares.sum() ** 1.5)
