"""What one system's documents say by themselves about its score, before any model."""

from dataclasses import dataclass

import numpy as np

from evalsite.reliability.intervals.jackknife import (
    FEWEST_DF,
    degrees_of_freedom,
    deletion_effects,
    jackknife_variance,
)
from evalsite.reliability.intervals.macro import LabelScores
from evalsite.reliability.intervals.scales import Scale
from evalsite.scoring.counts import Sums
from evalsite.scoring.metrics import Metric

FEWEST_EVENTS = 10
# Counted hits vary about as much as independent ones or more, however alike a few documents happen to be.
# Not quite as much for F1, whose misses come in halves.
SMALLEST_COUNTED_EFFECT = 0.5
# Below this, the documents are copies of each other.
SMALLEST_DESIGN_EFFECT = 1e-4
# Short blocks that share documents are fewer independent things than they seem.
DF_LOST_TO_OVERLAP = 0.4
_ROUNDING = 1e-6


@dataclass(frozen=True)
class Evidence:
    value: float
    # The value on the metric's `Scale`, on which the variances are too.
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


def weigh_evidence(metric: Metric, rows: Sums, overlap: float = 0.0) -> Evidence:
    """From a row for each document. `overlap` is that of `Design`."""
    scale = Scale.of(metric)
    is_rate = scale.kind == "rate"
    total, targets = rows.total(), metric.targets(rows)
    value, n = float(metric.value(total)), float(targets.sum())
    q = max(scale.scaled(value), 0.0) if is_rate else min(max(scale.scaled(value), 0.0), 1.0)
    documents = int(np.count_nonzero(targets))
    if not documents:
        return Evidence(value, q, 0.0, 0, 0.0, 0.0, FEWEST_DF, rare=True)

    labels = LabelScores.find(metric, total, value)
    macro = labels if labels and labels.is_macro else None
    effects = deletion_effects((macro or metric).value, rows) / scale.span
    squares = effects * effects
    skewness = float(-(squares @ effects) / squares.sum() ** 1.5) if squares.any() else 0.0
    variance = jackknife_variance(effects, targets, overlap)

    hits = q * n
    few = (hits if is_rate else min(hits, n - hits)) < FEWEST_EVENTS - _ROUNDING
    smoothed = (hits + 0.5) / (n if is_rate else n + 1) if few else q
    independent = scale.unit_variance(smoothed) / n
    rare = few or documents < 2 or variance < SMALLEST_DESIGN_EFFECT * independent

    by_document = scale.scaled(metric.value(rows))
    rarer = (by_document if is_rate or q < 0.5 else 1 - by_document) * targets
    df = max(degrees_of_freedom(targets) * (1 - DF_LOST_TO_OVERLAP * overlap), FEWEST_DF)
    # Only the documents that hold the rarer outcome show how it clusters.
    if (holding := int(np.count_nonzero(rarer > _ROUNDING))) < documents:
        df = max(min(df, holding - 3), FEWEST_DF)

    smallest_effect = max(SMALLEST_COUNTED_EFFECT, FEWEST_DF / df)
    shortfall = unseen = 0.0
    if labels:
        variance = max(variance, smallest_effect * labels.independent_variance)
        # Half the jackknife's estimate of bias: F1 runs low on few targets, and over many labels that tells.
        shortfall = max(-float(effects.sum()) / 2, 0.0)
    elif abs(hits - round(hits)) < _ROUNDING:
        variance = max(variance, smallest_effect * independent)
    if macro:
        variance += macro.hidden_variance
        shortfall, unseen = max(shortfall, macro.shortfall), macro.unseen_share
    return Evidence(value, q, n, documents, variance, independent, df, rare, skewness, shortfall, unseen)
