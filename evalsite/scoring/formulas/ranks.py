"""Metrics of order: Spearman's rho, Kendall's tau, AUC and average precision.

They take dense ranks, which are worked out once for a file. A part of the rows keeps its order in them, so
that the thousand parts behind an interval need counting, and hardly any sorting.
"""

import math

import numpy as np

from evalsite.common.arrays import Bools, Floats, Ints, rough_order

# Ranks are counted in an array up to the largest, unless that is so many times their number.
_SPARSEST = 16
# So many numbers stay in the processor's cache.
_CELLS_AT_ONCE = 60_000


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
    # The work grows with the bits of y.
    x, y = (first, second) if first.max() > second.max() else (second, first)
    y = _compact(y)
    bits = int(y.max()).bit_length()
    both = np.sort(packed(x, y, bits))
    pairs = len(x) * (len(x) - 1) // 2
    untied_x = pairs - _tied_pairs(both >> bits)
    untied_y = pairs - _pairs_within(np.bincount(y))
    untied = untied_x + untied_y - pairs + _tied_pairs(both)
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


def _tied_pairs(ascending: Ints) -> int:
    is_edge = np.ones(len(ascending) + 1, np.bool_)
    is_edge[1:-1] = ascending[1:] != ascending[:-1]
    edges = np.flatnonzero(is_edge)
    return _pairs_within(edges[1:] - edges[:-1])


def packed(major: Ints, minor: Ints, minor_bits: int) -> Ints:
    """One number that sorts as the pair does. Sorting is twice as quick if it fits 32 bits."""
    kind = np.uint32 if int(major.max(initial=0)).bit_length() + minor_bits <= 32 else np.int64
    both: Ints = major.astype(kind)
    both <<= minor_bits
    both |= minor.astype(kind, copy=False)
    return both


def _inversions(values: Ints, bits: int) -> int:
    """The pairs in which the larger value comes first, counted at the highest bit in which they differ.

    Among values that agree above a bit, sorting by it moves each value that has a 1 there past those with
    a 0 that follow it. So the pairs of that bit are as many as the steps that the 1s take.
    """
    if not bits or not len(values):
        return 0
    if len(values) * bits <= _CELLS_AT_ONCE:
        return _inversions_at_once(values, bits)
    top_bit = 1 << (bits - 1)
    has_bit = values >= top_bit
    ones = np.flatnonzero(has_bit)
    steps = len(ones) * (2 * len(values) - len(ones) - 1) // 2 - int(ones.sum())
    lower = values.compress(~has_bit)
    upper = values.take(ones) - top_bit
    return steps + _inversions(lower, bits - 1) + _inversions(upper, bits - 1)


def _inversions_at_once(values: Ints, bits: int) -> int:
    """The same with a row for each bit, which spares a few values many calls of NumPy."""
    place_bits = len(values).bit_length()
    kind = np.min_scalar_type((1 << (bits + place_bits)) - 1)
    place = np.arange(len(values), dtype=kind)
    shifted = values.astype(kind) >> np.arange(bits, dtype=kind)[:, None]
    # A row sorts by the bits above its own and then by place, and carries its own bit along.
    rows = (shifted >> 1 << (place_bits + 1)) | (place << 1) | (shifted & 1)
    rows.sort()
    ones_before = (rows & 1).sum(axis=0, dtype=kind)
    ones_after = np.bitwise_count(np.sort(shifted[0]))
    # The steps are the places of the 1s after the sorting, less their places before it.
    return int(np.subtract(ones_after, ones_before, dtype=np.int64) @ np.arange(len(values)))
