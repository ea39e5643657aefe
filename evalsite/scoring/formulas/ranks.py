"""Metrics of order: Spearman's rho, Kendall's tau, AUC and average precision.

They take dense ranks, which are worked out once for a file. A part of the rows keeps its order in them, so
that the thousand parts behind an interval need counting, and hardly any sorting.
"""

import math

import numpy as np

from evalsite.common.arrays import Bools, Floats, Ints, rough_order

# Ranks are counted in an array up to the largest, unless that is so many times their number.
_SPARSEST = 16


def dense_ranks(values: Floats) -> Ints:
    """For each column: 0 for its smallest value, 1 for the next, and the same rank for equal values."""
    ranks = np.empty(values.shape, np.int32, order="F")
    for position, column in enumerate(values.T):
        order, ascending = _sorted(column)
        rises = np.append(False, ascending[1:] != ascending[:-1])
        ranks[:, position][order] = np.cumsum(rises, dtype=np.int32)
    return ranks


def _sorted(values: Floats) -> tuple[Ints, Floats]:
    """The order of the values, and the values in it."""
    bits = values.astype(np.float64, copy=False).view(np.int64)
    # These keys sort as the numbers do: a negative one has all its bits flipped, and any other its sign.
    keys = bits >> 63
    keys |= np.iinfo(np.int64).min
    keys ^= bits
    order = rough_order(keys.view(np.uint64))
    ascending = values.take(order)
    if (ascending[1:] < ascending[:-1]).any():
        # Only very close values are out of order, so that a stable sort has little to do.
        mended = np.argsort(ascending, kind="stable")
        return order.take(mended), ascending.take(mended)
    return order, ascending


def spearman(first: Ints, second: Ints) -> float:
    """Pearson's r of the mean ranks. NaN if either side is constant."""
    x = _centred_mean_ranks(first)
    y = _centred_mean_ranks(second)
    return _correlation(float(x @ y), float(x @ x), float(y @ y))


def kendall(first: Ints, second: Ints) -> float:
    """Tau-b, which allows for ties. NaN if either side is constant."""
    x = _compact(first)
    y = _compact(second)
    if x.max() < y.max():
        # The work grows with the bits of y.
        x, y = y, x
    bits = int(y.max()).bit_length()
    both = np.sort((x.astype(np.int64) << bits) | y)
    pairs = len(x) * (len(x) - 1) // 2
    untied_x = pairs - _pairs_within(np.bincount(x))
    untied_y = pairs - _pairs_within(np.bincount(y))
    tied_in_both = _pairs_within(np.diff(_run_starts(both), append=len(both)))
    untied = untied_x + untied_y - pairs + tied_in_both
    discordant = _inversions((both & ((1 << bits) - 1)).astype(np.min_scalar_type(1 << bits)), bits)
    return _correlation(untied - 2 * discordant, untied_x, untied_y)


def auc(is_positive: Bools, ranks: Ints) -> float:
    """The chance that a positive row ranks above a negative one, with half for a tie."""
    positives = np.sort(ranks.compress(is_positive))
    negatives = np.sort(ranks.compress(~is_positive))
    below = np.searchsorted(negatives, positives).sum()
    not_above = np.searchsorted(negatives, positives, side="right").sum()
    return float((below + not_above) / (2 * len(positives) * len(negatives)))


def average_precision(is_positive: Bools, ranks: Ints) -> float:
    """The mean over positive rows of the precision among the rows that rank at least as high."""
    positives = np.sort(ranks.compress(is_positive))
    hits = len(positives) - np.searchsorted(positives, positives)
    rows = len(ranks) - np.searchsorted(np.sort(ranks), positives)
    return float(np.mean(hits / rows))


def _compact(ranks: Ints) -> Ints:
    if ranks.max() > _SPARSEST * len(ranks):
        return np.unique(ranks, return_inverse=True)[1]
    return ranks


def _centred_mean_ranks(ranks: Ints) -> Floats:
    ranks = _compact(ranks)
    tied = np.bincount(ranks)
    centred: Floats = np.cumsum(tied) - (tied + len(ranks)) / 2
    return centred.take(ranks)


def _correlation(products: float, x_squares: float, y_squares: float) -> float:
    if not x_squares or not y_squares:
        return math.nan
    return min(max(products / math.sqrt(x_squares * y_squares), -1.0), 1.0)


def _pairs_within(sizes: Ints) -> int:
    return int(sizes @ (sizes - 1)) // 2


def _run_starts(values: Ints) -> Ints:
    return np.append(0, np.flatnonzero(values[1:] != values[:-1]) + 1)


def _inversions(values: Ints, bits: int) -> int:
    """The pairs in which the larger value comes first, counted at the highest bit in which they differ."""
    inversions = 0
    for shift in reversed(range(bits)):
        # Values that agree in their higher bits stand in one run, still in their first order.
        starts = _run_starts(values >> (shift + 1))
        ends = np.append(starts[1:], len(values))
        has_bit = (values & (1 << shift)) != 0
        ones = np.flatnonzero(has_bit)
        in_run = np.add.reduceat(has_bit, starts, dtype=np.int64)
        # Moving the ones to the end of their run takes each past the zeros that follow it.
        inversions += int(in_run @ (2 * ends - in_run - 1)) // 2 - int(ones.sum())
        values = values.take(np.concatenate([np.flatnonzero(~has_bit), ones]))
    return inversions
