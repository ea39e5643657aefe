"""The interval of a score that comes with sizes and no counts."""

import math

from evalsite.reliability.comparison.unshared.constants import Constants
from evalsite.reliability.intervals.jackknife import FEWEST_DF
from evalsite.reliability.intervals.widths import score_interval
from evalsite.reports.scores import Bounded
from evalsite.scoring.metrics import Metric

# A design effect from other corpora is known no better than one from this many documents.
BORROWED_DF = 30.0


def clustered_effect(clustering: float, document_length: float) -> float:
    """Tokens of one document are alike, but less so the further apart they stand."""
    return 1 + clustering * math.sqrt(max(document_length - 1, 0))


def borrow_interval(
    metric: Metric,
    known: Constants,
    value: float,
    targets: float,
    tokens: float | None,
    documents: float | None,
) -> tuple[Bounded, float]:
    """The score's interval, and the design effect behind it. `known` must have a design effect."""
    assert known.design_effect is not None
    effect = known.design_effect
    df = BORROWED_DF
    if documents:
        df = min(max(documents - 1, FEWEST_DF), BORROWED_DF)
    if documents and known.clustering and known.tokens_per_target:
        length = (tokens or targets * known.tokens_per_target) / documents
        effect = clustered_effect(known.clustering, length)
    return score_interval(metric.scale, value, targets / effect, df), effect
