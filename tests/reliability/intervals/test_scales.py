"""Intervals, tolerances and display on each scale, for sums and for single items."""

import json
import subprocess
import sys
from dataclasses import replace

import msgspec
import numpy as np
import pytest
from scipy import stats

from benchmarks import coverage_scales
from evalsite.common.json_form import json_form
from evalsite.common.scales import Correlation, Loss, Proportion, Rate, RealNumber, read_scale
from evalsite.reliability.comparison.paired import compare_paired, difference_by_domain
from evalsite.reliability.fitting.model import fit_model
from evalsite.reliability.intervals.estimates import estimate
from evalsite.reliability.intervals.subsets import subsets_needed
from evalsite.reliability.sampling.design import Design
from evalsite.reliability.sampling.parts import corpus_part
from evalsite.scoring.corpus import Corpus, Marks
from evalsite.scoring.counts import Counts
from evalsite.scoring.formulas.moments import PEARSON, RMSE, moment_columns
from evalsite.scoring.items import Items
from evalsite.scoring.metrics import ItemMetric, ScoreOutOfRange, share

SPEARMAN = coverage_scales.METRICS["spearman"]
MEAN_ERROR = coverage_scales.METRICS["mean_error"]


def rows(count, marks=None):
    return Design.cut(Corpus(np.ones(count, int), marks or Marks()), independent=True)


def sample(count, noise=1.0, seed=0):
    gold = np.random.default_rng(0).normal(size=count)
    return gold, gold + 0.3 + noise * np.random.default_rng(seed + 1).normal(size=count)


def counts_of(gold, predicted):
    items = {"gold": Items(gold), "predicted": Items(predicted)}
    return Counts(len(gold), moment_columns(gold, predicted) | items | {"error": predicted - gold})


def estimated(design, metric, counts):
    sums = design.sum_documents(counts, metric.columns)
    return estimate(design, metric, sums, fit_model(design, metric, [sums]))


@pytest.mark.parametrize(
    ("scale", "value", "shown"),
    [
        (Proportion(), 0.41857, "41.86%"),
        (Correlation(), 0.7421, "0.742"),
        (Rate(), 1.083, "108.30%"),
        (Rate(percent=False, unit="edits"), 0.351, "0.35 edits"),
        (Loss(), 0.00046123, "0.0004612"),
        (RealNumber(), -12345.6, "-12346"),
        (Correlation(), None, "undefined"),
    ],
)
def test_a_scale_shows_a_score_after_a_trip_through_json(scale, value, shown):
    assert read_scale(json.loads(msgspec.json.encode(scale))).display_with_unit(value) == shown


def test_showing_a_score_needs_no_numpy():
    code = "import sys, evalsite.common.scales as s; s.Loss().display(1); sys.exit('numpy' in sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)


@pytest.mark.parametrize("metric", [RMSE, replace(RMSE, spread=None), MEAN_ERROR])
@pytest.mark.parametrize("unit", [1e-7, 1e7])
def test_a_change_of_unit_changes_no_flag(metric, unit):
    gold, predicted = sample(800)
    plain = estimated(rows(800), metric, counts_of(gold, predicted))
    scaled = estimated(rows(800), metric, counts_of(gold * unit, predicted * unit))
    assert (scaled.low, scaled.high) == pytest.approx((plain.low * unit, plain.high * unit), rel=1e-4)
    assert scaled.tolerance == pytest.approx(plain.tolerance * unit)
    assert (scaled.reliable, scaled.method) == (plain.reliable, plain.method)
    assert scaled.tokens_needed == plain.tokens_needed


def test_the_tolerance_of_rmse_is_a_share_of_the_golds_spread():
    gold, predicted = sample(300)
    assert estimated(rows(300), RMSE, counts_of(gold, predicted)).tolerance == pytest.approx(
        0.02 * gold.std()
    )


def test_pearson_keeps_its_digits_far_from_zero_and_has_fishers_interval():
    gold, predicted = sample(1000)
    peer = stats.pearsonr(gold, predicted)
    found = estimated(rows(1000), PEARSON, counts_of(gold + 1e9, predicted - 1e9))
    assert found.value == pytest.approx(peer.statistic, abs=1e-7)
    assert (found.low, found.high) == pytest.approx(peer.confidence_interval(), abs=0.005)


@pytest.mark.parametrize("metric", [PEARSON, SPEARMAN])
def test_a_constant_has_no_correlation_and_ranks_last(metric):
    gold, predicted = sample(200)
    design = rows(200)
    outputs = (np.full(200, 0.1), -predicted, gold)
    systems = [design.sum_documents(counts_of(gold, each), metric.columns) for each in outputs]
    model = fit_model(design, metric, systems)
    constant, _, perfect = (estimate(design, metric, sums, model).to_dict() for sums in systems)
    assert (constant["value"], constant["reason"]) == (None, metric.undefined)
    assert 0.9 < perfect["low"] < perfect["high"] == 1
    compared = compare_paired(design, metric, systems)
    assert [(at.rank, at.best_rank, at.worst_rank) for at in compared.standings] == [
        (n, n, n) for n in (3, 2, 1)
    ]
    json.dumps([json_form(pair) for *_, pair in compared.pairs()], allow_nan=False)


def test_a_value_outside_its_range_is_an_error():
    counts = Counts(50, {"part": np.full(50, 3), "whole": np.full(50, 2)})
    with pytest.raises(ScoreOutOfRange, match="outside its range of 0 to 1"):
        estimated(rows(50), share("x", "X", "part", "whole", "words"), counts)


def test_items_give_what_sums_give():
    gold, predicted = sample(100)
    by_items = replace(SPEARMAN, formula=lambda *both: stats.pearsonr(*both).statistic)
    design = rows(100, Marks(domain=np.arange(100) % 2, domains=("even", "odd")))
    counts = Counts.from_bytes(counts_of(gold, predicted).to_bytes())
    summed, single = (estimated(design, metric, counts) for metric in (PEARSON, by_items))
    assert (single.low, single.high) == pytest.approx((summed.low, summed.high))
    other = counts_of(*sample(100, seed=1))
    summed, single = (difference_by_domain(design, metric, counts, other) for metric in (PEARSON, by_items))
    assert single[1].a_value == pytest.approx(stats.pearsonr(gold[1::2], predicted[1::2]).statistic)
    assert single[1].low == pytest.approx(summed[1].low)


def test_sentences_may_have_several_items_each_an_array():
    items = Items(np.arange(8).reshape(4, 2), np.array([0, 0, 2, 2]))
    metric = ItemMetric("top", "Top", ("x",), np.max, scale=RealNumber())
    sums = Counts.from_bytes(Counts(3, {"x": items}).to_bytes()).sum_by(np.arange(3), 3, ["x"])
    np.testing.assert_equal(metric.value(sums), [3, np.nan, 7])
    assert metric.targets(sums).tolist() == [2, 0, 2]


def test_a_large_corpus_is_read_a_bounded_number_of_times():
    read = []

    def mean(values, _):
        read.append(len(values))
        return values.mean()

    metric = replace(SPEARMAN, formula=mean, scale=RealNumber())
    assert estimated(rows(100_000), metric, counts_of(*sample(100_000))).method == "model"
    assert sum(read) < 300 * 100_000


@pytest.mark.parametrize("with_model", [False, True])
@pytest.mark.parametrize("only_part", [False, True])
def test_a_scorer_elsewhere_is_told_its_subsets_ahead(with_model, only_part):
    gold, predicted = sample(400)
    design = rows(400)
    if only_part:
        kept = np.arange(400) % 3 > 0
        design = replace(Design.cut(corpus_part(design.corpus, kept), independent=True), kept=kept)
    remote = ItemMetric("rho", "Rho", ("rho",), scale=Correlation(), most_groups=40)
    subsets = subsets_needed(design, remote, with_model=with_model)
    assert with_model or len(subsets) <= 41
    scores = [stats.spearmanr(gold[subset], predicted[subset]).statistic for subset in subsets]
    stored = Counts(400, {"rho": Items.scored_elsewhere(400, subsets, scores)}).to_bytes()
    found = estimated(design, remote, Counts.from_bytes(stored))
    here = estimated(design, replace(SPEARMAN, most_groups=40), counts_of(gold, predicted))
    assert (found.value, found.variance) == pytest.approx((here.value, here.variance))
    # An outside scorer's targets are unknown, so its degrees of freedom may be fewer.
    assert found.df <= here.df
    assert found.low <= here.low + 1e-9 and found.high >= here.high - 1e-9
    assert found.method == ("model" if with_model else "jackknife")

    whole_alone = Counts(400, {"rho": Items.scored_elsewhere(400, subsets[:1], scores[:1])})
    bare = estimated(design, remote, whole_alone).to_dict()
    assert (bare["value"], bare["low"], bare["method"]) == (scores[0], None, "none")


@pytest.mark.parametrize("key", ["rmse", "spearman", "wer"])
def test_intervals_hold_on_real_data(key):
    """The benchmark's draws, with the jackknife alone so that they are quick."""
    population = coverage_scales.numbers("regression-semrel", 1)
    if key == "wer":
        population = coverage_scales.translations()
    population = replace(population, systems=population.systems[:2])
    metric = coverage_scales.METRICS[key]
    held, _ = coverage_scales.coverage(population, metric, documents=40, draws=400, with_model=False)
    assert 0.93 <= held <= 0.97
