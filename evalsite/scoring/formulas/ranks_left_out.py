"""The metrics of order without each group of items in turn, as the jackknife needs them.

The values are those of `ranks`, but the work that the groups have in common is done once.
An item's balance is the number of items that rank below it less the number above: twice its centred rank.
"""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from evalsite.common.arrays import Bools, Floats, Ints
from evalsite.scoring.formulas.ranks import dense_ranks, packed, spearman
from evalsite.scoring.metrics import ratio


class _Steps(NamedTuple):
    """Every rank's balance among one group's items, as the stretches of ranks in which it stays the same."""

    balances: Floats
    starts: Ints
    lengths: Ints


def spearman_without_each(group: Ints, groups: int, first: Ints, second: Ints) -> Floats:
    x = _dense(first)
    y = _dense(second)
    products = _products_without_each(group, groups, x, y)
    x_squares = _squares_without_each(group, groups, x)
    y_squares = _squares_without_each(group, groups, y)
    found = _correlations(products, x_squares, y_squares)
    for largest in np.flatnonzero(np.bincount(group) > len(group) / 2):
        # Without most of the items, the rounding of the large sums could outweigh what is left.
        rest = group != largest
        found[largest] = spearman(x[rest], y[rest]) if rest.any() else np.nan
    return found


def kendall_without_each(group: Ints, groups: int, first: Ints, second: Ints) -> Floats:
    # The work grows with the bits of y.
    x, y = (first, second) if first.max() > second.max() else (second, first)
    both = _dense(_joined(x, y))
    untied_x = _untied_without_each(group, groups, x, 2) / 2
    untied_y = _untied_without_each(group, groups, y, 2) / 2
    untied = untied_x + untied_y - _untied_without_each(group, groups, both, 2) / 2
    order = _order(both)
    discordant = _inversions_without_each(group[order], groups, y[order])
    return _correlations(untied - 2 * discordant, untied_x, untied_y)


def auc_without_each(group: Ints, groups: int, is_positive: Bools, ranks: Ints) -> Floats:
    """NaN where one class is left."""
    positives = np.bincount(group, is_positive, groups)
    negatives = np.bincount(group, ~is_positive, groups)
    pairs = (positives.sum() - positives) * (negatives.sum() - negatives)
    # Of the pairs of a positive and a negative item: those in the right order, less those in the wrong one.
    lead = _balances(ranks, ~is_positive) * is_positive - _balances(ranks, is_positive) * ~is_positive
    within = _balances_within(group, ranks, ~is_positive) * is_positive
    # Taking out each item's pairs takes out those within its group twice.
    lead_left = lead.sum() / 2 - np.bincount(group, lead - within, groups)
    return ratio(pairs + lead_left, 2 * pairs, empty=np.nan)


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


def _products_without_each(group: Ints, groups: int, x: Ints, y: Ints) -> Floats:
    """The sum of the other items' products of balances, from dense ranks.

    Let X and Y be an item's balances among all, and U and V those among the group that is left out.
    The sum of (X - U)(Y - V) over all items is that of XY - UY - XV + UV, and the group's own are taken off.
    """
    x_balances = _balances(x)
    y_balances = _balances(y)
    # UY has a term for each pair of an item and a member. From the member's side, that is a balance of Ys.
    mixed = _balances(x, y_balances) + _balances(y, x_balances)
    own = (x_balances - _balances_within(group, x)) * (y_balances - _balances_within(group, y))
    of_members = np.bincount(group, mixed - own, groups)
    return _dot(x_balances, y_balances) + of_members + _products_among_each(group, groups, x, y)


def _products_among_each(group: Ints, groups: int, x: Ints, y: Ints) -> Floats:
    """The sum of UV, which alone needs a pass over all items for each group."""
    y_in_order = y[_order(x)]
    tied = np.bincount(x)
    below = np.cumsum(tied) - tied
    found = []
    for u, v in zip(_steps_of_each(group, groups, x), _steps_of_each(group, groups, y), strict=True):
        v_by_item = v.balances.repeat(v.lengths).take(y_in_order, mode="wrap")
        v_by_step_of_u = np.add.reduceat(v_by_item, below.take(u.starts))
        found.append(_dot(u.balances, v_by_step_of_u))
    return np.array(found)


def _squares_without_each(group: Ints, groups: int, ranks: Ints) -> Floats:
    """The sum of the other items' squared balances."""
    squares = _untied_without_each(group, groups, ranks, 3) / 3
    # Unless all n are tied it is at least n(n - 1), so that anything as small as n is rounding.
    return np.where(squares < len(group) - np.bincount(group, minlength=groups), 0, squares)


def _untied_without_each(group: Ints, groups: int, ranks: Ints, power: int) -> Floats:
    """n to this power for the n other items, less t to this power for the t of them at each rank."""

    def term(sizes: Ints) -> Floats:
        # The ts add up to n, so taking each size off changes nothing, and lets single items be passed over.
        return sizes * (sizes.astype(np.float64) ** (power - 1) - 1)

    tied = np.bincount(ranks)
    is_tied = tied[ranks] > 1
    bits = len(tied).bit_length()
    cells, own = np.unique(packed(group[is_tied], ranks[is_tied], bits), return_counts=True)
    at_rank = tied[cells & ((1 << bits) - 1)]
    lost = np.bincount(cells >> bits, term(at_rank) - term(at_rank - own), groups)
    left: Floats = term(len(group) - np.bincount(group, minlength=groups)) - term(tied).sum() + lost
    return left


def _inversions_without_each(group: Ints, groups: int, values: Ints) -> Floats:
    """The pairs in which the larger value comes first."""
    anywhere = np.bincount(group, _inverted_partners(values), groups)
    by_group = _order(group)
    # Each group's values are above those of the groups before it.
    raised = _dense(_joined(group, values)[by_group])
    within = np.bincount(group[by_group], _inverted_partners(raised), groups)
    # Taking out each item's pairs takes out those within its group twice.
    left: Floats = anywhere.sum() / 2 - anywhere + within / 2
    return left


def _inverted_partners(values: Ints) -> Ints:
    """For each value, the larger ones before it and the smaller ones after it.

    Sorting from the highest bit down moves a value past each of them once.
    """
    in_turn = place = np.arange(len(values), dtype=np.int32)
    passed = np.zeros(len(values), np.int32)
    for shift in reversed(range(int(values.max()).bit_length())):
        new_place = np.empty_like(place)
        new_place[_order(values >> shift)] = in_turn
        passed += np.abs(new_place - place)
        place = new_place
    return passed


def _balances(ranks: Ints, weights: Bools | Floats | None = None) -> Floats:
    """With `weights`, each of the items below and above counts for so much."""
    at_rank = np.bincount(ranks, weights)
    up_to_rank = np.cumsum(at_rank)
    by_rank: Floats = 2.0 * up_to_rank - at_rank - up_to_rank[-1]
    return by_rank.take(ranks)


def _balances_within(group: Ints, ranks: Ints, weights: Bools | None = None) -> Floats:
    """Each item's balance among its own group."""
    return _balances(_dense(_joined(group, ranks)), weights) - _balances(group, weights)


def _steps_of_each(group: Ints, groups: int, ranks: Ints) -> Iterator[_Steps]:
    # All the groups' ranks stand end to end on one line.
    width = int(ranks.max()) + 1
    bounds = np.arange(groups + 1) * width
    places = bounds.take(group) + ranks
    # From below a member to above it, the balance rises by one at its rank and by one at the next.
    edges = np.sort(np.concatenate([bounds, places, places + 1]))
    edges_before = np.flatnonzero(edges[1:] > edges[:-1])
    starts = edges.take(edges_before)
    lengths = edges.take(edges_before + 1) - starts
    # A group's balance is 0 at the middle one of its edges.
    sizes = np.bincount(group, minlength=groups)
    middles = np.cumsum(2.0 * sizes + 1) - sizes - 1
    for number, ends in enumerate(pairwise(np.searchsorted(starts, bounds).tolist())):
        own = slice(*ends)
        yield _Steps(edges_before[own] - middles[number], starts[own] - bounds[number], lengths[own])


def _dense(values: Ints) -> Ints:
    return dense_ranks(values[:, None].astype(np.float64))[:, 0].astype(np.intp)


def _joined(major: Ints, minor: Ints) -> Ints:
    return packed(major, minor, int(minor.max()).bit_length())


def _order(values: Ints) -> Ints:
    """As a stable `argsort`, which takes several times as long."""
    bits = len(values).bit_length()
    keys = packed(values, np.arange(len(values), dtype=np.uint32), bits)
    keys.sort()
    keys &= (1 << bits) - 1
    return keys.astype(np.intp)


def _dot(first: Floats, second: Floats) -> float:
    """With `@`, BLAS would wake its threads for each group, which takes longer than the sum."""
    return float(np.einsum("i,i", first, second))


def _correlations(products: Floats, x_squares: Floats, y_squares: Floats) -> Floats:
    """NaN where a side is constant."""
    return ratio(products, np.sqrt(x_squares * y_squares), empty=np.nan).clip(-1, 1)
