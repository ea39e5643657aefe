"""What a card holds of a metric that is no sum: each group's share of the score, and no item's value.

The shares are the jackknife's pseudo-values. They add up to the score, and vary as the score does, so that
two cards on one corpus can be compared in pairs.
"""

from dataclasses import replace

import numpy as np

from evalsite.common.arrays import Floats
from evalsite.reliability.intervals.jackknife import deletion_effects
from evalsite.scoring.counts import Sums
from evalsite.scoring.metrics import ItemMetric, Metric, share


def card_metric(metric: Metric) -> Metric:
    """The metric as a function of a card's columns."""
    if not isinstance(metric, ItemMetric):
        return metric
    columns = f"{metric.key}#share", f"{metric.key}#items"
    stand_in = share(metric.key, metric.title, *columns, metric.target_noun, scale=metric.scale)
    return replace(stand_in, version=metric.version)


def card_columns(metric: Metric, groups: Sums) -> dict[str, Floats]:
    """The columns of `card_metric`, from a system's sums by group. Empty if some part has no score."""
    if not isinstance(metric, ItemMetric):
        return dict(groups.only(metric.columns).columns)
    groups = groups.only(metric.columns)
    items = metric.targets(groups)
    score = metric.score(groups.total())
    pulls = -deletion_effects(metric.value, groups) * (items.sum() - items)
    if not np.isfinite(pulls).all():
        return {}
    shares = pulls + items * (score - pulls.sum() / items.sum())
    return dict(zip(card_metric(metric).columns, (shares, items), strict=True))
