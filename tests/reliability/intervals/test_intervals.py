import math
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from scipy import stats
from statsmodels.stats.proportion import proportion_confint
from statsmodels.stats.rates import confint_poisson

from evalsite.common.scales import Proportion, Rate
from evalsite.reliability.fitting.model import fit_model
from evalsite.reliability.intervals.estimates import estimate
from evalsite.reliability.intervals.widths import effective_targets_for, half_width, scaled_interval
from evalsite.scoring.corpus import Corpus, Marks
from evalsite.scoring.counts import Counts
from evalsite.scoring.labels import label_metrics
from tests.reliability.synthetic import ACCURACY, RATE, classified, corpus_of, counts_of, summed, tagger

pytestmark = pytest.mark.filterwarnings("error")
MACRO_F1 = label_metrics.macro_f1("rows")


def scored(corpus, counts, metric=ACCURACY, tolerance=None, **cut):
    design, (sums,) = summed(corpus, [counts], metric, **cut)
    return estimate(design, metric, sums, fit_model(design, metric, [sums]), tolerance)


@pytest.mark.parametrize("hits", [0, 3, 81, 263])
def test_the_intervals_are_wilsons_and_the_poisson_score_interval(hits):
    assert scaled_interval(Proportion(), hits / 263, 263, np.inf) == pytest.approx(
        proportion_confint(hits, 263, method="wilson")
    )
    rate = scaled_interval(Rate(), hits / 40, 40, np.inf)
    assert rate == pytest.approx(confint_poisson(hits, 40, method="score"), abs=1e-12)


@pytest.mark.parametrize("scale", [Proportion(), Proportion(lowest=-1), Rate()])
@pytest.mark.parametrize("q", [0, 0.3, 1])
@pytest.mark.parametrize("targets", [2, 5_000])
def test_effective_targets_undo_the_half_width(scale, q, targets):
    assert effective_targets_for(scale, q, half_width(scale, q, targets, 7), 7) == pytest.approx(targets)


def test_on_equal_documents_the_jackknife_is_the_standard_error_of_their_mean():
    corpus = corpus_of(30, 1)
    correct = np.random.default_rng(0).integers(5, 20, 30)
    design, (sums,) = summed(corpus, [counts_of(corpus, correct)])
    found = estimate(design, ACCURACY, sums)
    assert (found.method, found.df) == ("jackknife", pytest.approx(29))
    assert found.variance == pytest.approx(stats.sem(correct / 20) ** 2)


@pytest.mark.parametrize(
    ("correlation", "method"), [(0.001, "jackknife"), (0.03, "model"), (0.2, "jackknife")]
)
def test_the_guard_overrules_the_model_on_both_sides(correlation, method):
    corpus, random = corpus_of(100), np.random.default_rng(0)
    systems = [tagger(corpus, random, correlation=each) for each in (0.03, 0.03, 0.03, correlation)]
    design, (*fitted, newcomer) = summed(corpus, systems)
    assert estimate(design, ACCURACY, newcomer, fit_model(design, ACCURACY, fitted)).method == method


@pytest.mark.parametrize("correct", [0, 20])
def test_a_perfect_or_zero_score_is_no_surer_than_the_exact_binomial_allows(correct):
    corpus = corpus_of(100)
    found = scored(corpus, counts_of(corpus, correct))
    low, high = proportion_confint(correct * 500, 10_000, method="beta")
    assert (found.method, found.reliable) == ("counts", True)
    assert found.low <= low < high <= found.high


@pytest.mark.parametrize("documents", [1, 2, 3, 12, 50])
def test_documents_that_happen_to_agree_do_not_make_a_score_reliable(documents):
    corpus = corpus_of(documents, 3)
    correct = np.full(corpus.sentences, 15)
    correct[0] += 1
    for each in (15, correct):
        assert scored(corpus, counts_of(corpus, each)).half_width > 0.01


def test_one_sentence_of_any_length_is_not_reliable():
    corpus = Corpus(np.array([1_000_000]))
    assert scored(corpus, counts_of(corpus, 900_000)).half_width > 0.4


def test_without_targets_nothing_is_ruled_out():
    corpus = corpus_of(20)
    found = scored(corpus, Counts(100, {"correct": np.zeros(100), "gold": np.zeros(100)}))
    assert found.to_dict() == {"value": 0, "low": 0, "high": 1, "reliable": False, "method": "counts"}


def test_a_bounded_metric_gets_the_scaled_interval():
    corpus = corpus_of(60)
    counts = tagger(corpus, np.random.default_rng(0))
    signed = replace(
        ACCURACY, formula=lambda *sums: 2 * ACCURACY.formula(*sums) - 1, scale=Proportion(lowest=-1)
    )
    plain, found = scored(corpus, counts), scored(corpus, counts, signed)
    assert (found.low, found.high) == pytest.approx((2 * plain.low - 1, 2 * plain.high - 1))
    assert found.variance == pytest.approx(4 * plain.variance)


def test_the_flag_follows_the_tolerance():
    corpus = corpus_of(100)
    counts = tagger(corpus, np.random.default_rng(0))
    width = scored(corpus, counts).half_width
    loose, strict = (scored(corpus, counts, tolerance=width * times) for times in (1.001, 0.999))
    assert (loose.reliable, "tokens_needed" in loose.to_dict()) == (True, False)
    assert not strict.reliable
    assert strict.to_dict()["tokens_needed"] == 11_000


def test_the_data_needed_is_what_the_true_design_effect_asks_for():
    corpus, random = corpus_of(100), np.random.default_rng(0)
    needed = [scored(corpus, tagger(corpus, random)).tokens_needed for _ in range(20)]
    assert np.median(needed) == pytest.approx(1.96**2 * 0.8 * 0.2 * (1 + 99 * 0.03) / 0.01**2, rel=0.15)


@pytest.mark.parametrize(("rate", "most"), [(2.0, 0.98), (0.02, 1.0)])
def test_intervals_of_clustered_rates_hold(rate, most):
    corpus, random = corpus_of(60), np.random.default_rng(0)
    held = []
    for _ in range(400):
        events = random.poisson(random.gamma(2, rate / 2, 60)[corpus.marks.document] / 4)
        design, (sums,) = summed(corpus, [Counts(300, {"correct": events, "gold": np.full(300, 0.25)})], RATE)
        found = estimate(design, RATE, sums)
        held.append(found.low <= rate <= found.high)
    assert 0.93 <= np.mean(held) <= most


@pytest.mark.parametrize(("labels", "exponent", "rows"), [(2, 5, 500), (100, 2, 500), (1_000, 1, 5_000)])
@pytest.mark.parametrize("rare_labels_fail", [False, True])
def test_macro_f1_holds_on_a_long_tail_of_labels(labels, exponent, rows, rare_labels_fail):
    """Without the allowances for rare labels, the largest of these holds under 10% of the time."""
    random = np.random.default_rng(0)
    share = 1 / np.arange(1, labels + 1) ** exponent
    share /= share.sum()
    known = 0.9 * share / (share + share[labels // 3]) if rare_labels_fail else np.full(labels, 0.8)
    guess = share * known / (share @ known)
    correct = share * known + share * (1 - known) * guess
    truth = np.mean(2 * correct / (share + share * known + (1 - share @ known) * guess))
    held = []
    for _ in range(100):
        gold = random.choice(labels, rows, p=share)
        predicted = np.where(random.random(rows) < known[gold], gold, random.choice(labels, rows, p=guess))
        corpus, counts = classified(gold, predicted)
        design, (sums,) = summed(corpus, [counts], MACRO_F1)
        found = estimate(design, MACRO_F1, sums)
        held.append(found.low <= truth <= found.high)
    assert np.mean(held) >= 0.9


@settings(max_examples=250, derandomize=True, deadline=None, database=None)
@given(
    seed=st.integers(0, 2**32),
    sentences=st.sampled_from([1, 2, 9, 11, 60, 400]),
    documents=st.sampled_from([None, 1, 2, 10, 45]),
    longest=st.sampled_from([0, 1, 30, 100_000]),
    skill=st.sampled_from([0, 0.01, 0.5, 0.99, 1]),
    metric=st.sampled_from([ACCURACY, RATE, label_metrics.f1("entities"), MACRO_F1]),
    cut=st.sampled_from([{}, {"validation": "holdout"}, {"independent": True}, {"modelling_sentences": 1}]),
)
def test_any_input_gets_finite_bounds_around_its_value(
    seed, sentences, documents, longest, skill, metric, cut
):
    assume(sentences > cut.get("modelling_sentences", 0))
    random = np.random.default_rng(seed)
    tokens = (random.random(sentences) ** 8 * (longest + 0.99)).astype(int)
    marks = Marks(random.integers(documents, size=sentences) if documents else None)

    def system():
        if metric is MACRO_F1:
            gold = np.minimum(np.random.default_rng(seed).zipf(1.5, sentences), 300)
            return classified(gold, np.where(random.random(sentences) < skill, gold, gold[::-1] + 1))
        correct = random.binomial(tokens, skill)
        columns = {
            "correct": correct,
            "predicted": correct + random.binomial(tokens, 1 - skill),
            "gold": tokens,
        }
        return Corpus(tokens), Counts(sentences, columns)

    corpora, systems = zip(*(system() for _ in range(3)), strict=True)
    design, sums = summed(replace(corpora[0], marks=marks), systems, metric, **cut)
    model = fit_model(design, metric, sums[:2])
    for found in (estimate(design, metric, each, model) for each in sums):
        assert 0 <= found.low <= found.value <= found.high < math.inf
        assert found.low < found.high
        assert found.reliable == (found.half_width <= metric.tolerance)
        assert metric is RATE or found.high <= 1
