"""Spearman's rho and Kendall's tau without each group of items in turn, as the jackknife needs them.

The values are those of `ranks`, but the work that the groups have in common is done once.
"""

from collections.abc import Callable

import numpy as np

from evalsite.common.arrays import Floats, Ints
from evalsite.scoring.metrics import ratio

# Few enough to stay in the processor's cache.
_CELLS_AT_ONCE = 50_000


def spearman_without_each(group: Ints, groups: int, first: Ints, second: Ints) -> Floats:
    x = _dense(first)
    y = _dense(second)
    step = max(_CELLS_AT_ONCE // len(group), 1)
    found = []
    for start in range(0, groups, step):
        rows = min(step, groups - start)
        left_out = np.flatnonzero((group >= start) & (group < start + rows))
        row = group[left_out] - start
        x_ranks = _centred_mean_ranks(x, rows, row, left_out)
        y_ranks = _centred_mean_ranks(y, rows, row, left_out)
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
    items = len(group) - np.bincount(group, minlength=groups)
    pairs = items * (items - 1) / 2
    untied_x = pairs - pairs_left(_tied_partners, x)
    untied_y = pairs - pairs_left(_tied_partners, y)
    untied = untied_x + untied_y - pairs + pairs_left(_tied_partners, _dense(_joined(x, y)))
    return _correlations(untied - 2 * pairs_left(_discordant_partners, x, y), untied_x, untied_y)


def _dense(values: Ints) -> Ints:
    return np.unique(values, return_inverse=True)[1]


def _joined(major: Ints, minor: Ints) -> Ints:
    """One number that sorts as the pair does."""
    return major * (int(minor.max()) + 1) + minor


def _centred_mean_ranks(ranks: Ints, rows: int, row: Ints, left_out: Ints) -> Floats:
    """A row of all the items for each group. The items that a row leaves out are 0 there."""
    tied = np.tile(np.bincount(ranks), (rows, 1))
    np.subtract.at(tied, (row, ranks[left_out]), 1)
    up_to = np.cumsum(tied, axis=1)
    centred: Floats = (up_to - (tied + up_to[:, -1:]) / 2).take(ranks, axis=1)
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
    values = y[item]
    passed = np.zeros(len(item), np.int64)
    place = np.arange(len(item))
    for shift in reversed(range(int(y.max()).bit_length())):
        order = np.argsort(values >> shift, kind="stable")
        passed = passed[order] + np.abs(order - place)
        item = item[order]
        values = values[order]
    partners = np.empty_like(passed)
    partners[item] = passed
    return partners
