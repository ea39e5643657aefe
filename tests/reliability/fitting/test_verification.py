from dataclasses import replace

import numpy as np
import pytest
from scipy.stats import binomtest

from benchmarks.corpora import load
from evalsite.reliability.fitting.model import fit_model
from evalsite.reliability.fitting.verification import predict_hidden_units
from evalsite.reliability.intervals.estimates import estimate
from evalsite.scoring.counts import Sums
from tests.reliability.synthetic import ACCURACY, corpus_of, counts_of, summed, tagger
from tests.shared_data import shared


@pytest.mark.parametrize("validation", ["rotate", "holdout"])
@pytest.mark.parametrize(("name", "key"), [("pos-en-ewt", "accuracy"), ("ner-uner-en", "f1")])
def test_sound_models_pass_and_halved_widths_are_caught(name, key, validation):
    shared(f"data/{name}")
    data, random = load(name), np.random.default_rng(0)
    metric = data.technology.metric(key)
    sound, halved = [], []
    for seed in range(50):
        drawn = data.draw(random, 200_000 if validation == "holdout" else 100_000)
        design, sums = summed(drawn.corpus, drawn.counts.values(), metric, seed=seed, validation=validation)
        rows = predict_hidden_units(design, metric, sums)
        sound.append(rows.summary().passed)
        halved.append(replace(rows, half_width=rows.half_width / 2).summary().passed)
    assert np.mean(sound) >= 0.94
    assert np.mean(halved) <= 0.3


def test_a_unit_does_not_take_part_in_its_own_prediction():
    corpus = corpus_of(200)
    design, (sums,) = summed(corpus, [tagger(corpus, np.random.default_rng(0))])
    spoiled = Sums({**sums.columns, "correct": sums["correct"].copy()})
    spoiled["correct"][design.folds[0].validation.documents] = 0
    before, after = (predict_hidden_units(design, ACCURACY, [each]) for each in (sums, spoiled))
    assert (after.half_width[:4] == before.half_width[:4]).all()
    assert not after.held[:4].any()


def test_a_model_that_fails_says_why_and_scores_get_the_jackknife():
    corpus, random = corpus_of(400), np.random.default_rng(0)
    calm, wild = (tagger(corpus, random, correlation=value).columns["correct"] for value in (0.001, 0.3))
    counts = counts_of(corpus, np.concatenate([calm[:1_500], wild[1_500:]]))
    design, (sums,) = summed(corpus, [counts], modelling_sentences=1_500)
    model = fit_model(design, ACCURACY, [sums])
    checked = model.verification
    peer = binomtest(round(checked.share_held * 20), 20, 0.95, alternative="less")
    assert (checked.passed, checked.p_value) == (False, pytest.approx(peer.pvalue))
    assert checked.mspr > 10 * checked.mse
    assert "failed verification" in model.problem
    assert estimate(design, ACCURACY, sums, model).method == "jackknife"
