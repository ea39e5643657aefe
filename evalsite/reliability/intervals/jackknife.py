"""The jackknife over documents, and how far its variance can be trusted."""

from collections.abc import Callable, Iterable

import numpy as np
from scipy.special import stdtrit

from evalsite.common.arrays import Floats
from evalsite.scoring.counts import Sums
from evalsite.scoring.metrics import ItemMetric, Metric

LEVEL = 0.95
FEWEST_DF = 2.0
CELLS_AT_ONCE = 1_000_000
# A metric that is no sum reads all its items for each group that is left out. A large corpus has fewer.
ITEMS_READ = 4_000_000
FEWEST_GROUPS = 40


def jackknife_groups(metric: Metric, documents: Sums) -> Sums:
    """What the jackknife leaves out in turn: documents, or a bounded number of groups of them."""
    if not isinstance(metric, ItemMetric):
        return documents
    items = metric.targets(documents)
    affordable = max(int(ITEMS_READ / max(items.sum(), 1)), FEWEST_GROUPS)
    size = -(-len(items) // min(affordable, metric.most_groups))
    groups = documents.only(metric.columns)
    if size > 1:
        groups = Sums({name: sets.sum_runs(size) for name, sets in groups.columns.items()})
    metric.remember_without_each(groups)
    return groups


def score_effects(metric: Metric, documents: Sums) -> Floats:
    """How a score moves when each of its `jackknife_groups` is left out. Zero where it has no value then."""
    return np.nan_to_num(deletion_effects(metric.value, jackknife_groups(metric, documents)))


def deletion_effects(statistic: Callable[[Sums], Floats], groups: Sums) -> Floats:
    """How the statistic moves when each group is left out. For a difference of scores, subtract these."""
    total = groups.total()
    widest = max(groups.columns.values(), key=lambda column: column.size)
    pieces = widest.size // CELLS_AT_ONCE + 1
    parts: Iterable[Sums] = [groups]
    if pieces > 1:
        parts = map(groups.take, np.array_split(np.arange(len(widest)), pieces))
    return np.concatenate([statistic(total - part) for part in parts]) - statistic(total)


def jackknife_variance(effects: Floats, targets: Floats, overlap: float = 0.0) -> float:
    """From `deletion_effects` and each document's targets. Documents without a part in it do not count."""
    documents = int(np.count_nonzero((targets > 0) | (effects != 0)))
    # Neighbouring blocks that share a document move together.
    together = overlap * 2 * max(float(effects[1:] @ effects[:-1]), 0.0)
    return float((effects @ effects + together) * (documents - 1) / max(documents, 1))


def degrees_of_freedom(targets: Floats) -> float:
    """One less than the effective number of documents, given the targets of each."""
    squares = targets @ targets
    return max(float(targets.sum() ** 2 / squares - 1), FEWEST_DF) if squares > 0 else FEWEST_DF


def t_quantile(df: float) -> float:
    """The multiple of a standard error that makes a 95% interval."""
    return float(stdtrit(df, (1 + LEVEL) / 2))
