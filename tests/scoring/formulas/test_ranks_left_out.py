"""Metrics of order without each group, against SciPy and scikit-learn on the items that remain."""

import warnings
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats
from sklearn.metrics import average_precision_score, roc_auc_score

from evalsite.local.inputs import read_inputs
from evalsite.scoring.formulas.ranks_left_out import (
    auc_without_each,
    average_precision_without_each,
    kendall_without_each,
    spearman_without_each,
)


@pytest.mark.parametrize(
    ("ours", "peer"), [(spearman_without_each, stats.spearmanr), (kendall_without_each, stats.kendalltau)]
)
@pytest.mark.parametrize(("items", "values"), [(6, 2), (12, 1), (60, 4), (200, 10_000), (15_000, 900)])
def test_each_score_is_scipys_on_the_other_groups(ours, peer, items, values):
    random = np.random.default_rng(items)
    x = random.integers(values, size=items)
    y = x // 2 + random.integers(values, size=items)
    # The last group is empty.
    group = random.integers(6, size=items)
    with warnings.catch_warnings(action="ignore"):
        expected = [peer(x[group != each], y[group != each]).statistic for each in range(7)]
    assert ours(group, 7, x, y) == pytest.approx(expected, abs=1e-12, nan_ok=True)


RANKS = st.integers(0, 3) | st.integers(0, 100_000)


@settings(derandomize=True, deadline=None, max_examples=60)
@given(st.lists(st.tuples(st.integers(0, 3), RANKS, RANKS), min_size=1))
def test_correlations_are_scipys_with_any_ties_and_groups(rows):
    group, x, y = np.array(rows).T
    for ours, peer in [(spearman_without_each, stats.spearmanr), (kendall_without_each, stats.kendalltau)]:
        with warnings.catch_warnings(action="ignore"):
            expected = [peer(x[group != each], y[group != each]).statistic for each in range(4)]
        assert ours(group, 4, x, y) == pytest.approx(expected, abs=1e-12, nan_ok=True)


def test_spearman_of_a_few_rows_is_not_lost_in_the_rounding_of_many():
    x, y = np.random.default_rng(0).integers(1_000, size=(2, 400_000))
    group = (np.arange(len(x)) < 5).astype(np.intp)
    expected = stats.spearmanr(x[:5], y[:5]).statistic
    assert spearman_without_each(group, 2, x, y)[0] == pytest.approx(expected, abs=1e-12)


@pytest.mark.parametrize("items", [400_003, 400_006])
def test_many_equal_rows_have_no_spearman(items):
    y = np.arange(items)
    assert np.isnan(spearman_without_each(y % 3, 3, (y == 0).astype(np.intp), y)[0])


@pytest.mark.parametrize(
    ("ours", "peer"),
    [(auc_without_each, roc_auc_score), (average_precision_without_each, average_precision_score)],
)
@pytest.mark.parametrize(
    ("items", "values", "positives"),
    [(6, 2, 1), (6, 3, 5), (9, 3, 0), (9, 3, 9), (12, 1, 4), (200, 10_000, 30), (900, 40, 300)],
)
def test_each_score_is_scikit_learns_on_the_other_groups(ours, peer, items, values, positives):
    random = np.random.default_rng(items)
    is_positive = np.arange(items) < positives
    ranks = random.integers(values, size=items) + is_positive * (values // 3)
    group = random.integers(6, size=items)
    expected = []
    for each in range(7):
        left = group != each
        has_both_classes = len(set(is_positive[left])) == 2
        expected.append(peer(is_positive[left], ranks[left]) if has_both_classes else np.nan)
    assert ours(group, 7, is_positive, ranks) == pytest.approx(expected, abs=1e-12, nan_ok=True)


@pytest.mark.parametrize("key", ["spearman", "kendall", "auc", "average_precision"])
def test_the_interval_is_that_of_scoring_every_part_by_itself(key):
    random = np.random.default_rng(0)
    if key in ("spearman", "kendall"):
        gold = random.normal(size=(250, 2)).round(1)
        inputs = read_inputs(gold, {"a": gold + random.normal(size=gold.shape)}, "regression")
    else:
        # The third class has one row, so one part lacks it.
        labels = np.append(random.integers(2, size=249), 2)
        chances = random.dirichlet([1, 1, 1], size=250)
        inputs = read_inputs(labels.tolist(), {"a": chances}, "probabilities")
    test_set = inputs.test_set
    quick = test_set.metric(key)
    bounds = []
    for metric in (quick, replace(quick, without_each=None)):
        found = test_set.estimate(metric, test_set.sum(inputs.counts["a"], [metric]))
        bounds.append((found.low, found.high))
    assert bounds[0] == pytest.approx(bounds[1], abs=1e-10)
