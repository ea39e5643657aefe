"""Sets of items add up as the sums of their values do."""

import numpy as np
import pytest

from evalsite.scoring.counts import Counts
from evalsite.scoring.items import Items
from evalsite.scoring.metrics import ItemMetric

STEPS = [
    lambda sums: sums,
    lambda sums: sums[2],
    lambda sums: sums[1:].sum(axis=0),
    lambda sums: sums[:0].sum(axis=0) + sums[1],
    lambda sums: sums[np.array([3, 0, 3])].sum(axis=0),
    lambda sums: sums.sum(axis=0) - sums[np.array([2, 1])],
    lambda sums: np.array([[1, 0, 1, 0], [2, 0, 1, 0], [3, 0, 1, 0]]) @ sums,
    lambda sums: np.array([[1, 1, 0, 0]]) @ sums[::-1],
]


@pytest.mark.parametrize("step", STEPS)
def test_a_set_holds_the_items_that_a_sum_counts(step):
    values = 10.0 ** np.arange(7)
    counts = Counts(7, {"items": Items(values), "values": values, "ones": np.ones(7)})
    sums = counts.sum_by(np.array([3, 0, -1, 1, 2, 0, 3]), 4, counts.columns).map(step)
    metric = ItemMetric("sum", "Sum", ("items",), np.sum)
    assert metric.value(sums).tolist() == sums["values"].tolist()
    assert metric.targets(sums).tolist() == sums["ones"].tolist()
