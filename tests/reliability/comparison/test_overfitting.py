import pytest

from benchmarks.corpora import load
from benchmarks.hidden_share import measure
from evalsite.reliability.comparison.overfitting import public_exceeds_hidden
from tests.shared_data import shared


@pytest.mark.parametrize(("gap", "marked"), [(0.049, False), (0.051, True), (-0.2, False)])
def test_the_mark_adds_up_the_facing_arms_in_either_direction(gap, marked):
    """Arms of 3 and 4 points make 5."""
    upper = {"value": 0.5 + gap, "low": 0.47 + gap, "high": 0.9}
    lower = {"value": 0.5, "low": 0.1, "high": 0.54}
    assert public_exceeds_hidden(upper, lower, higher_is_better=True) == marked
    assert public_exceeds_hidden(lower, upper, higher_is_better=False) == marked


def test_a_score_without_an_interval_is_not_marked():
    bare = {"value": 0.9, "low": None, "high": None}
    other = {"value": 0.5, "low": 0.4, "high": 0.6}
    assert not public_exceeds_hidden(bare, other, higher_is_better=True)
    assert not public_exceeds_hidden(other, bare, higher_is_better=False)


def test_real_honest_systems_are_seldom_marked_and_an_overfitted_one_is():
    shared("data/cls-tweeteval-emotion")
    dataset = load("cls-tweeteval-emotion")
    marked = measure(dataset, dataset.technology.metric(), splits=40)
    # Three standard errors above one in forty, if all the systems of a split went together.
    assert marked.honest <= 0.1
    assert marked.overfitted >= 0.9
