import numpy as np
import pytest
from scipy.stats import norm

import evalsite
from benchmarks.corpora import load
from benchmarks.planning import Population
from evalsite.local.inputs import read_inputs
from evalsite.reliability.planning.from_model import plan_for_query
from evalsite.reliability.planning.from_pilot import plan_from_pilot
from evalsite.reliability.portable.prediction import Query
from evalsite.reliability.test_set import Sampling
from tests.reliability.study.taggers import pilot
from tests.reliability.synthetic import ACCURACY, SENTENCE, corpus_of, counts_of, summed
from tests.shared_data import shared


@pytest.mark.parametrize(("corpus", "tolerance"), [("pos-en-ewt", 0.005), ("pos-pt-bosque", 0.003)])
def test_test_sets_of_the_size_named_have_about_the_half_width_asked_for(corpus, tolerance):
    shared(f"data/{corpus}")
    dataset, random = load(corpus), np.random.default_rng(0)
    population = Population(dataset, dataset.technology.metric(), marks=True)
    trials = [population.trial(random, tolerance, number) for number in range(15)]
    assert np.median([trial.real_width for trial in trials]) == pytest.approx(1, abs=0.2)
    assert np.median([trial.printed_width for trial in trials]) == pytest.approx(1, abs=0.2)
    assert np.mean([trial.range_held for trial in trials]) >= 0.7
    assert np.median([trial.power for trial in trials]) == pytest.approx(0.8, abs=0.12)


def test_the_likely_range_reaches_far_down_when_one_document_sways_the_pilot():
    corpus = corpus_of(100, sentences_each=1)
    usual = np.random.default_rng(0).binomial(SENTENCE, 0.96, 100)
    plans = []
    for correct in (usual, np.append(0, usual[1:])):
        design, sums = summed(corpus, [counts_of(corpus, correct)])
        plans += plan_from_pilot(design, ACCURACY, {"only": sums[0]}, None, 0.002).systems
    without, swayed = plans
    assert swayed.tokens_needed > 3 * without.tokens_needed
    # Two degrees of freedom would stop at a third: χ² on two has its 95th percentile at 5.99.
    assert swayed.tokens_needed_low < swayed.tokens_needed / 3.2


def test_independent_labels_need_what_the_textbook_formulas_say():
    random = np.random.default_rng(0)
    systems = {name: np.where(random.random(20_000) < 0.2, "b", "a").tolist() for name in ("one", "two")}
    given = {"technology": "classification", "metric": "accuracy", "independent": True}
    plan = evalsite.plan(["a"] * 20_000, systems, tolerance=0.002, tokens=80_000, **given).to_dict()
    system, z = plan["systems"][0], norm.ppf(0.975)
    # It is rounded up to two digits.
    assert 0.95 < system["tokens_needed"] / (z**2 * 0.16 / 0.002**2) < 1.15
    assert system["tokens_needed_low"] < system["tokens_needed"] < system["tokens_needed_high"]
    assert system["documents_needed"] == system["tokens_needed"]
    assert system["at"]["half_width"] == pytest.approx(z * (0.16 / 80_000) ** 0.5, rel=0.05)
    assert system["at"]["smallest_difference"] == pytest.approx(
        (z + norm.ppf(0.8)) * (0.32 / 80_000) ** 0.5, 0.05
    )
    assert system["rival"] == "two"


def test_plan_and_score_name_the_same_size_and_a_saved_model_one_near_it():
    data = pilot(error_rates={"only": 0.15})
    scored = evalsite.score(**data, tolerance=0.004).to_dict()["systems"][0]["metrics"]["accuracy"]
    (planned,) = evalsite.plan(**data, tolerance=0.004).plan.systems
    assert planned.tokens_needed == scored["tokens_needed"]
    assert planned.documents_needed == -(-planned.tokens_needed // 80)
    assert [point.half_width for point in planned.curve] == sorted(
        (p.half_width for p in planned.curve), reverse=True
    )
    (alone,) = evalsite.plan(model=evalsite.study(**data).model, tolerance=0.004).plan.systems
    assert alone.tokens_needed == pytest.approx(planned.tokens_needed, rel=0.15)
    assert alone.tokens_needed_high == pytest.approx(planned.tokens_needed_high, rel=0.15)


def test_a_holdout_is_planned_in_the_size_of_the_whole_gold():
    data = pilot(400, error_rates={"only": 0.15})
    inputs = read_inputs(**data, sampling=Sampling(validation="holdout"))
    scored = inputs.under(None, 0.002)
    (holdout,) = scored.plan(None).systems
    (whole,) = evalsite.plan(**data, tolerance=0.002).plan.systems
    assert holdout.at.tokens == whole.at.tokens == inputs.test_set.gold.corpus.tokens.sum()
    assert (
        holdout.tokens_needed
        == scored.test_set.estimate(scored.metric, scored.sums[0], None, 0.002).tokens_needed
    )
    assert holdout.tokens_needed / whole.tokens_needed == pytest.approx(5, rel=0.3)


@pytest.mark.parametrize("size", [{}, {"documents": 5}, {"targets": 500}])
def test_a_models_plan_gives_the_half_width_of_its_prediction(size):
    model = evalsite.study(**pilot()).model
    query = Query(0.85, tokens=20_000, **size)
    (system,) = plan_for_query(model, query).systems
    assert system.at.half_width == pytest.approx(model.predict(query).half_width)
    on_curve = next(point for point in system.curve if point.tokens == 20_000)
    assert on_curve.half_width == pytest.approx(system.at.half_width, rel=0.1)


def test_a_published_model_plans_only_within_its_range():
    def plan(tolerance):
        return evalsite.plan(model="ner-f1", score=0.9, variables={"tags": 4}, tolerance=tolerance).plan

    # 0.052 + 0.006 + 0.004 * 4 - 0.052 * 0.9 - 0.024 * tokens / 20,000 = 0.015 at 10,167 tokens.
    assert plan(0.015).systems[0].tokens_needed == 11_000
    assert plan(0.001).systems[0].tokens_needed is None
    assert "1,000 to 20,000" in plan(0.001).notes[0]
    with pytest.raises(evalsite.InputError, match="cannot plan"):
        evalsite.plan(model="spelling-Pi", score=0.5)


def test_a_system_without_targets_gets_a_statement_and_no_size():
    gold = [["B-PER", "O"]] * 50
    result = evalsite.plan(gold, {"silent": [["O", "O"]] * 50}, technology="ner", metric="precision")
    assert result.to_dict()["systems"][0]["tokens_needed"] is None
    assert any(note.startswith("silent has no") for note in result.plan.notes)
    assert result.chart() == ""


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({}, "nothing to plan from"),
        ({"model": "ner-f1"}, "needs the score"),
        ({"model": "ner-f1", "score": 0.9, "technology": "pos"}, "for ner f1"),
        ({"model": "ner-f1", "score": 0.9, "tolerance": 0}, "tolerance"),
        ({"model": "ner-f1", **pilot(2)}, "both a pilot and a model"),
        ({"tokens": -5, **pilot(2)}, "outside the range"),
    ],
)
def test_what_cannot_be_planned_is_refused(arguments, message):
    with pytest.raises(evalsite.InputError, match=message):
        evalsite.plan(**arguments)
