import warnings

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import kendalltau, rankdata

from evalsite.scoring.formulas.ranks import dense_ranks, kendall

# Some differ only in their last bits.
NUMBERS = st.floats(allow_nan=False) | st.integers(0, 9).map(lambda steps: 1 + steps * 2.0**-52)


@settings(derandomize=True, deadline=None)
@given(st.lists(NUMBERS, min_size=1))
def test_dense_ranks_are_those_of_scipy(numbers):
    values = np.array([[number, -number] for number in [*numbers, 0.0, -0.0]])
    assert (dense_ranks(values) == rankdata(values, "dense", axis=0) - 1).all()


@settings(derandomize=True, deadline=None)
@given(st.lists(st.tuples(*[st.integers(0, 5) | st.integers(0, 2**31 - 1)] * 2), min_size=2))
def test_kendall_is_that_of_scipy(rows):
    x, y = np.array(rows, np.int32).T
    with warnings.catch_warnings(action="ignore"):
        assert kendall(x, y) == pytest.approx(kendalltau(x, y).statistic, abs=1e-12, nan_ok=True)


@pytest.mark.parametrize("values", [2, 256, 5_000, 1_000_000])
def test_kendall_of_many_rows_is_that_of_scipy(values):
    random = np.random.default_rng(0)
    x = random.integers(values, size=70_000)
    y = (x + random.integers(values, size=len(x))) // 2
    assert kendall(x, y) == pytest.approx(kendalltau(x, y).statistic, abs=1e-12)
