import numpy as np
import pytest

from benchmarks.coverage_rivals import classic_half_widths
from evalsite.reliability.fitting.classic import FEWEST_SENTENCES, fit_classic
from evalsite.scoring.corpus import Corpus
from evalsite.scoring.counts import Counts
from evalsite.scoring.metrics import share

ACCURACY = share("accuracy", "Accuracy", "right", "tokens", "tokens")


def tagged(sentences, accuracy=0.9, seed=0):
    """Synthetic sentences of ten tokens, each right with the same chance."""
    tokens = np.full(sentences, 10)
    right = np.random.default_rng(seed).binomial(tokens, accuracy)
    return Corpus(tokens), [Counts(sentences, {"right": right, "tokens": tokens})]


def test_four_fifths_are_cut_into_sets_of_ten_units_at_doubling_sizes():
    corpus, systems = tagged(20_000)
    fit = fit_classic(corpus, ACCURACY, systems)
    sizes, units = np.unique(fit.modelling.tokens, return_counts=True)
    assert (sizes.tolist(), units.tolist()) == ([1000, 2000, 4000, 8000, 16_000], [10] * 5)
    assert fit.model.token_range == (1000, 16_000)
    assert fit.validation.tokens.max() <= 16_000


def test_the_half_width_is_the_least_squares_line_plus_its_standard_error_of_estimate():
    corpus, systems = tagged(20_000)
    fit = fit_classic(corpus, ACCURACY, systems)
    scores = fit.modelling.score.reshape(5, 10)
    deviation = np.abs(scores - scores.mean(axis=1, keepdims=True)).ravel()
    variables = {"size": fit.modelling.tokens / 16_000, "quality": fit.modelling.score}
    assert fit.model.coefficients["size"] < 0
    x = np.column_stack([np.ones(50), *(variables[name] for name in fit.model.coefficients)])
    beta, (squares,), *_ = np.linalg.lstsq(x, deviation)
    expected = x @ beta + np.sqrt(squares / (50 - len(beta)))
    assert fit.half_widths(fit.modelling.variables) == pytest.approx(expected)


def test_a_test_set_far_past_the_range_gets_no_negative_width():
    corpus, systems = tagged(20_000)
    fit = fit_classic(corpus, ACCURACY, systems)
    assert fit.model.equation({"size": 12.5, "quality": 0.9}) < 0
    assert classic_half_widths(fit, corpus, ACCURACY, systems).tolist() == [0]


@pytest.mark.parametrize(("sentences", "accuracy"), [(FEWEST_SENTENCES - 1, 0.9), (5000, 1.0)])
def test_too_few_sentences_or_no_errors_give_no_fit(sentences, accuracy):
    corpus, systems = tagged(sentences, accuracy)
    assert fit_classic(corpus, ACCURACY, systems) is None
