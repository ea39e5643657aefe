"""The jackknife over documents, and how far its variance can be trusted."""

from collections.abc import Callable

import numpy as np
from scipy.special import stdtrit

from evalsite.scoring.arrays import Floats
from evalsite.scoring.counts import Sums

LEVEL = 0.95
FEWEST_DF = 2.0
CELLS_AT_ONCE = 1_000_000


def deletion_effects(statistic: Callable[[Sums], Floats], rows: Sums) -> Floats:
    """How the statistic moves when each row is left out. For a difference of scores, subtract these."""
    total = rows.total()
    widest = max(rows.columns.values(), key=lambda column: column.size)
    pieces = widest.size // CELLS_AT_ONCE + 1
    parts = [rows] if pieces == 1 else map(rows.take, np.array_split(np.arange(len(widest)), pieces))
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
