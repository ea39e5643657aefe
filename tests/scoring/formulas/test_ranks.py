import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import rankdata

from evalsite.scoring.formulas.ranks import dense_ranks

# Some differ only in their last bits.
NUMBERS = st.floats(allow_nan=False) | st.integers(0, 9).map(lambda steps: 1 + steps * 2.0**-52)


@settings(derandomize=True, deadline=None)
@given(st.lists(NUMBERS, min_size=1))
def test_dense_ranks_are_those_of_scipy(numbers):
    values = np.array([[number, -number] for number in [*numbers, 0.0, -0.0]])
    assert (dense_ranks(values) == rankdata(values, "dense", axis=0) - 1).all()
