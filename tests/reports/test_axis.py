import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from evalsite.reports.axis import MOST_STEPS, Axis


@pytest.mark.parametrize(
    ("values", "ticks"),
    [
        ([0.186, 0.515], (0.1, 0.2, 0.3, 0.4, 0.5, 0.6)),
        ([0.0, 1.0], (0.0, 0.2, 0.4, 0.6, 0.8, 1.0)),
        ([-0.012, 0.034], (-0.02, -0.01, 0.0, 0.01, 0.02, 0.03, 0.04)),
    ],
)
def test_ticks_are_round(values, ticks):
    assert Axis.spanning(values).ticks == ticks


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.lists(st.floats(0, 1), min_size=1, max_size=4))
def test_an_axis_of_shares_holds_its_values_and_stays_between_0_and_1(values):
    axis = Axis.spanning(values)
    assert 1 < len(axis.ticks) <= MOST_STEPS + 1
    assert 0 <= axis.ticks[0] < axis.ticks[-1] <= 1
    assert all(-1e-6 <= axis.share(value) <= 1 + 1e-6 for value in values)
