import subprocess
import sys
from dataclasses import replace

import msgspec
import numpy as np
import pytest

from evalsite.reliability.fitting.model import Model, fit_model, unit_observations
from evalsite.reliability.intervals.estimates import estimate
from evalsite.reliability.intervals.evidence import weigh_evidence
from tests.reliability.synthetic import ACCURACY, corpus_of, counts_of, summed, tagger


def fitted(corpus, systems, **cut):
    design, sums = summed(corpus, systems, **cut)
    return fit_model(design, ACCURACY, sums)


@pytest.mark.parametrize("validation", ["rotate", "holdout"])
def test_it_finds_a_known_design_effect(validation):
    corpus, random = corpus_of(900), np.random.default_rng(0)
    model = fitted(corpus, [tagger(corpus, random) for _ in range(8)], validation=validation)
    assert model.design_effect(0.8) == pytest.approx(1 + 99 * 0.03, rel=0.1)
    assert (model.usable, model.systems, model.regression.units) == (True, 8, 70)
    assert model.tokens == (90_000 if validation == "rotate" else 18_000)
    assert (model.tokens / model.documents, model.targets_per_token) == (100, 1)


def test_quality_is_selected_where_it_drives_the_design_effect_and_is_clamped():
    corpus, random = corpus_of(600), np.random.default_rng(1)
    kinds = [(0.6, 0.1), (0.9, 0.01)] * 4
    model = fitted(corpus, [tagger(corpus, random, *kind) for kind in kinds])
    assert [term.variable for term in model.regression.terms] == ["intercept", "quality"]
    assert model.design_effect(0.6) == pytest.approx(10.9, rel=0.25)
    assert model.design_effect(0.9) == pytest.approx(1.99, rel=0.25)
    assert model.design_effect(0.999) == model.design_effect(0.95)


def test_of_many_systems_it_uses_some_from_the_worst_to_the_best():
    corpus, random = corpus_of(100), np.random.default_rng(0)
    systems = [tagger(corpus, random, mean) for mean in random.uniform(0.3, 0.9, 200)]
    design, sums = summed(corpus, systems)
    scores = [float(ACCURACY.value(each.total())) for each in sums]
    used = set(unit_observations(design, ACCURACY, sums).system)
    assert {np.argmin(scores), np.argmax(scores)} <= used
    assert len(used) == fit_model(design, ACCURACY, sums).systems == 32


def test_a_variable_of_the_technology_is_a_candidate():
    corpus, random = corpus_of(200), np.random.default_rng(0)
    corpus = replace(corpus, shares={"deletions": (random.integers(5, size=1_000), corpus.tokens)})
    model = fitted(corpus, [tagger(corpus, random)])
    assert list(model.regression.steps[0].f_values) == ["deletions"]
    assert model.candidates[-1].value == pytest.approx(0.1, abs=0.01)


def test_one_system_is_calibrated_to_its_own_jackknife():
    corpus = corpus_of(50)
    design, (sums,) = summed(corpus, [tagger(corpus, np.random.default_rng(0))])
    found = estimate(design, ACCURACY, sums, fit_model(design, ACCURACY, [sums]))
    assert (found.method, found.variance) == ("model", pytest.approx(weigh_evidence(ACCURACY, sums).variance))


def test_an_observation_is_the_corrected_squared_deviation():
    corpus = corpus_of(10, 1)
    design, sums = summed(corpus, [counts_of(corpus, np.array([10] * 9 + [20]))])
    observed = unit_observations(design, ACCURACY, sums)
    assert sorted(observed.y) == pytest.approx([0.05**2 / 0.9] * 9 + [0.45**2 / 0.9], rel=1e-4)
    assert observed.independent_variance == pytest.approx(0.55 * 0.45 / 20)


def test_a_system_with_rare_events_does_not_move_the_model():
    corpus = corpus_of(100)
    real = tagger(corpus, np.random.default_rng(0))
    assert fitted(corpus, [counts_of(corpus, 20), real, counts_of(corpus, 0)]) == fitted(corpus, [real])


@pytest.mark.parametrize(
    ("documents", "correct", "missing"),
    [
        (6, [np.arange(30) % 9], "needs 10 documents and has only 6"),
        (50, [20], "10 misses"),
        (50, [], "No system"),
    ],
)
def test_too_little_data_is_said_plainly(documents, correct, missing):
    corpus = corpus_of(documents)
    model = fitted(corpus, [counts_of(corpus, each) for each in correct])
    assert (model.usable, model.regression) == (False, None)
    assert missing in model.problem


def test_a_stored_model_gives_the_same_interval_without_statsmodels(tmp_path):
    corpus = corpus_of(80)
    counts = tagger(corpus, np.random.default_rng(0))
    design, (sums,) = summed(corpus, [counts])
    model = fit_model(design, ACCURACY, [sums])
    assert msgspec.json.decode(msgspec.json.encode(model), type=Model) == model == fitted(corpus, [counts])
    script = """
import sys, msgspec, numpy as np
from evalsite.reliability.intervals.estimates import estimate
from evalsite.reliability.fitting.model import Model
from tests.reliability.synthetic import *
design, (sums,) = summed(corpus_of(80), [tagger(corpus_of(80), np.random.default_rng(0))])
found = estimate(design, ACCURACY, sums, msgspec.json.decode(sys.stdin.read(), type=Model))
print(found.method, found.low, *({"statsmodels", "scipy.stats", "pandas"} & set(sys.modules)))
"""
    printed = subprocess.check_output([sys.executable, "-c", script], input=msgspec.json.encode(model))
    assert printed.decode().split() == ["model", str(estimate(design, ACCURACY, sums, model).low)]
