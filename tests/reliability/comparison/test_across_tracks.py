from dataclasses import replace

import numpy as np
import pytest

from benchmarks import corpora, coverage_overall
from evalsite.reliability.comparison.across_tracks import Texts, TrackScores
from tasks.disclosure import NARROWINGS
from tests.shared_data import shared

# A standard error of 0.01.
ARM = 0.0195996


def two_tracks(influences, texts):
    """Two systems, with the weights 3 to 1."""
    values = np.array([[0.8, 0.7], [0.6, 0.5]])
    weights = np.array([0.75, 0.25])
    return TrackScores(weights, texts, values, values - ARM, values + ARM, [np.array(influences)] * 2)


@pytest.mark.parametrize(
    ("texts", "factor"),
    [
        (Texts([[0], [1]], np.eye(2)), np.hypot(0.75, 0.25)),
        (Texts([[0], [1]], np.ones((2, 2))), 1),
        (Texts([[0, 1]], np.eye(1)), 1),
    ],
)
def test_errors_add_up_as_the_variance_of_a_sum_does(texts, factor):
    scores = two_tracks([[1.0, 0.0], [0.6, 0.8]], texts)
    lows, highs = scores.intervals()
    assert scores.means == pytest.approx([0.75, 0.65])
    assert highs - lows == pytest.approx(2 * ARM * factor)
    # The two systems have the correlation 0.6 in each track.
    expected = 0.01 * np.sqrt(2 - 2 * 0.6) * factor
    assert scores.paired_errors()[0][0, 1] == pytest.approx(expected, rel=1e-4)
    assert scores.cautious_errors([np.full((2, 2), 0.6)] * 2)[0, 1] == pytest.approx(expected, rel=1e-4)


def test_without_influences_tracks_move_together_and_systems_apart():
    scores = two_tracks(np.zeros((2, 0)), Texts([[0, 1]], np.eye(1)))
    assert scores.intervals()[1] - scores.means == pytest.approx(ARM)
    assert scores.paired_errors()[0][0, 1] == pytest.approx(0.01 * np.sqrt(2), rel=1e-4)


def test_the_interval_holds_for_tracks_that_share_a_real_corpus():
    """Two taggers stand for one team's two tracks. Taking them as independent is shown to fall short."""
    shared("data/pos-en-ewt")
    data, random, draws = corpora.load("pos-en-ewt"), np.random.default_rng(0), 600
    metric = data.technology.metric()
    best = np.argsort(data.scores(metric))[-2:]
    names, truth = [list(data.counts)[index] for index in best], data.scores(metric)[best].mean()
    text = coverage_overall.Text(data, metric, 20_000, [[name] for name in names])
    held = np.zeros(2)
    for _ in range(draws):
        together = coverage_overall.draw_tracks([text], np.array([0.5, 0.5]), random)
        for index, scores in enumerate((together, replace(together, texts=Texts([[0], [1]], np.eye(2))))):
            low, high = scores.intervals()
            held[index] += low[0] <= truth <= high[0]
    measured, independent = held / draws
    assert independent < 0.92
    assert 0.93 <= measured <= 0.97


def test_the_ranges_of_exactly_tied_teams_hold():
    """Each team has one of two taggers in the first track, and the other in the second."""
    shared("data/pos-en-ewt")
    data = corpora.load("pos-en-ewt")
    one, other = list(data.counts)[:2]
    tracks = ([one, other], [other, one])
    texts = [coverage_overall.Text(data, data.technology.metric(), 10_000, [track]) for track in tracks]
    held = coverage_overall.measure(texts, draws=200)
    # Two standard errors below 95%.
    assert min(held.ranges, held.live_ranges) >= 0.92
    assert coverage_overall.NARROWINGS == NARROWINGS
