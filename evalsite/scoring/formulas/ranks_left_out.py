"""The metrics of order without each group of items in turn, as the jackknife needs them.

The values are those of `ranks`, but the work that the groups have in common is done once.
"""

from collections.abc import Callable

import numpy as np

from evalsite.common.arrays import Bools, Floats, Ints
from evalsite.scoring.formulas.ranks import dense_ranks
from evalsite.scoring.metrics import ratio

# Few enough to stay in the processor's cache.
_CELLS_AT_ONCE = 50_000


def spearman_without_each(group: Ints, groups: int, first: Ints, second: Ints) -> Floats:
    by_group = np.argsort(group, kind="stable")
    x = _MeanRanks(_dense(first[by_group]))
    y = _MeanRanks(_dense(second[by_group]))
    sizes = np.bincount(group, minlength=groups)
    starts = np.cumsum(sizes) - sizes
    step = max(_CELLS_AT_ONCE // len(group), 1)
    found = []
    for number in range(0, groups, step):
        x_ranks = x.without_each(starts[number], sizes[number : number + step])
        y_ranks = y.without_each(starts[number], sizes[number : number + step])
        found.append(_correlations(_dots(x_ranks, y_ranks), _dots(x_ranks, x_ranks), _dots(y_ranks, y_ranks)))
    return np.concatenate(found)


def kendall_without_each(group: Ints, groups: int, first: Ints, second: Ints) -> Floats:
    def pairs_left(partners: Callable[..., Ints], *columns: Ints) -> Floats:
        """Taking out each item's pairs takes out those within its group twice."""
        anywhere = partners(*columns)
        within = partners(*(_dense(_joined(group, column)) for column in columns))
        return anywhere.sum() / 2 - np.bincount(group, anywhere - within / 2, groups)

    x = _dense(first)
    y = _dense(second)
    if x.max() < y.max():
        # The work grows with the bits of y.
        x, y = y, x
    items = len(group) - np.bincount(group, minlength=groups)
    pairs = items * (items - 1) / 2
    untied_x = pairs - pairs_left(_tied_partners, x)
    untied_y = pairs - pairs_left(_tied_partners, y)
    untied = untied_x + untied_y - pairs + pairs_left(_tied_partners, _dense(_joined(x, y)))
    return _correlations(untied - 2 * pairs_left(_discordant_partners, x, y), untied_x, untied_y)


def auc_without_each(group: Ints, groups: int, is_positive: Bools, ranks: Ints) -> Floats:
    """NaN where one class is left."""
    positives = np.bincount(group, is_positive, groups)
    negatives = np.bincount(group, ~is_positive, groups)
    wins = _others_below(ranks, ~is_positive) * is_positive
    losses = (positives.sum() - _others_below(ranks, is_positive)) * ~is_positive
    # Taking out each item's pairs takes out those within its group twice.
    in_earlier_groups = np.cumsum(negatives) - negatives
    within = _others_below(_dense(_joined(group, ranks)), ~is_positive) - in_earlier_groups[group]
    wins_left = wins.sum() - np.bincount(group, wins + losses - within * is_positive, groups)
    return ratio(wins_left, (positives.sum() - positives) * (negatives.sum() - negatives), empty=np.nan)


def average_precision_without_each(group: Ints, groups: int, is_positive: Bools, ranks: Ints) -> Floats:
    """NaN where one class is left."""
    # Precision is read only at the ranks of positive rows. A row's level is how many of those are above it.
    is_read = np.bincount(ranks, is_positive) > 0
    level = (is_read.sum() - np.cumsum(is_read))[ranks]
    levels = int(level.max()) + 1
    all_rows = np.bincount(level, minlength=levels)
    all_positives = np.bincount(level[is_positive], minlength=levels)
    ends = np.cumsum(np.bincount(group, minlength=groups))
    found = np.full(groups, np.nan)
    for number, left_out in enumerate(np.split(np.argsort(group, kind="stable"), ends[:-1])):
        positives = all_positives - np.bincount(level[left_out[is_positive[left_out]]], minlength=levels)
        hits = np.cumsum(positives)
        rows = np.cumsum(all_rows - np.bincount(level[left_out], minlength=levels))
        if 0 < hits[-1] < rows[-1]:
            found[number] = (positives * hits / np.maximum(rows, 1)).sum() / hits[-1]
    return found


def _others_below(ranks: Ints, is_counted: Bools) -> Floats:
    """For each item, the counted items that rank below it, with half for a tie."""
    at_rank = np.bincount(ranks, is_counted)
    below: Floats = np.cumsum(at_rank) - at_rank / 2
    return below[ranks]


def _dense(values: Ints) -> Ints:
    return dense_ranks(values[:, None].astype(np.float64))[:, 0].astype(np.intp)


def _joined(major: Ints, minor: Ints) -> Ints:
    """One number that sorts as the pair does."""
    return major * (int(minor.max()) + 1) + minor


class _MeanRanks:
    """The centred mean ranks of items that stand group by group."""

    def __init__(self, ranks: Ints) -> None:
        self._ranks = ranks
        tied = np.bincount(ranks)
        self._by_rank = np.cumsum(tied) - (tied + len(ranks)) / 2

    def without_each(self, start: int, sizes: Ints) -> Floats:
        """A row of all the items for each group from item `start` on. A row has 0 for its own group."""
        rows = len(sizes)
        width = len(self._by_rank)
        row = np.repeat(np.arange(rows), sizes)
        left_out = start + np.arange(len(row))
        # An item that is left out lowers its own rank by a half, and all higher ones by another half.
        cells = row * width + self._ranks[left_out]
        edges = np.sort(np.concatenate([[0, rows * width], cells, cells + 1]))
        lowered = np.repeat(np.arange(len(edges) - 1) / 2, np.diff(edges)).reshape(rows, width)
        # Earlier rows' items are no part of this row, and its centre falls by half of its own.
        lowered -= (np.cumsum(sizes) - sizes / 2)[:, None]
        centred: Floats = (self._by_rank - lowered).take(self._ranks, axis=1)
        centred[row, left_out] = 0
        return centred


def _dots(first: Floats, second: Floats) -> Floats:
    found: Floats = np.einsum("ij,ij->i", first, second)
    return found


def _correlations(products: Floats, x_squares: Floats, y_squares: Floats) -> Floats:
    """NaN where a side is constant."""
    return ratio(products, np.sqrt(x_squares * y_squares), empty=np.nan).clip(-1, 1)


def _tied_partners(ranks: Ints) -> Ints:
    return np.bincount(ranks)[ranks] - 1


def _discordant_partners(x: Ints, y: Ints) -> Ints:
    """For each item, the others that x and y put on opposite sides of it.

    Sorting by y, from the highest bit down, moves an item past each of them once.
    """
    item = np.argsort(_joined(x, y))
    # NumPy sorts small types by counting.
    values = y[item].astype(np.min_scalar_type(y.max()))
    passed = np.zeros(len(item), np.int64)
    place = np.arange(len(item))
    for shift in reversed(range(int(y.max()).bit_length())):
        order = np.argsort(values >> shift, kind="stable")
        passed = passed.take(order) + np.abs(order - place)
        item = item.take(order)
        values = values.take(order)
    partners = np.empty_like(passed)
    partners[item] = passed
    return partners
