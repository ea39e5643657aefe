"""Quick runs of the simulations of docs/comparing.md. Their bounds allow for the few trials."""

import msgspec
import pytest

from benchmarks import comparison, league
from benchmarks.comparison_constants import constants, measure_broad_spreads
from benchmarks.corpora import load
from evalsite.reliability.comparison.unshared.constants import broad_spreads, constants_for
from tests.shared_data import shared


def case(name):
    shared(f"data/{name}")
    return load(name), load(name).technology.metric()


@pytest.mark.parametrize("name", ["ner-uner-en", "pos-en-ewt"])
def test_the_paired_interval_holds_where_the_sentence_bootstrap_does_not(name):
    found = comparison.paired(*case(name), trials=120)
    assert 0.91 <= found["Paired interval holds"] <= 0.98
    assert found["Sentence bootstrap holds"] < 0.85


def test_two_samples_of_one_corpus():
    found = comparison.same_population(*case("ner-uner-en"), trials=100)
    assert 0.91 <= found["Interval holds"] <= 0.98
    assert found["Wrong way"] <= 0.025 < found["Bare scores wrong"]


@pytest.mark.parametrize("simulate", [comparison.across_domains, comparison.linked])
@pytest.mark.parametrize("name", ["ner-uner-en", "pos-en-ewt"])
def test_another_domain_is_not_taken_for_another_system(name, simulate):
    found = simulate(*case(name), trials=3)
    assert found["Wrong way"] <= 0.025
    assert found["Differs from itself"] <= 0.05 < found["The same, if taken as alike"]


def test_one_mix_of_domains_still_reaches_verdicts():
    found = comparison.different_mixes(*case("pos-pt-bosque"), trials=30)
    assert found["Differs from itself"] < min(0.12, found["The same, if taken as alike"])
    assert found["Wrong way"] == 0 and found["Verdict reached"] > 0.9


@pytest.mark.parametrize("name", ["ner-uner-en", "ner-wnut17", "pos-en-ewt", "cls-tweeteval-emotion"])
def test_borrowed_intervals_hold(name):
    found = comparison.borrowed(*case(name), trials=300)
    assert found["Shipped, with documents"] >= 0.93
    assert found["Left out, without"] >= 0.92


def test_documents_bring_a_borrowed_interval_near_its_own_width():
    found = comparison.borrowed(*case("pos-en-ewt"), trials=300)
    assert found["Left out, with documents"] >= 0.93
    assert found["Left out, with documents: width"] <= 1.6


def test_the_shipped_constants_are_the_measured_ones():
    case("ner-uner-en")
    shared("tasks/scores-conll17")
    measured = msgspec.to_builtins(constants("ner", "f1"))
    assert msgspec.to_builtins(constants_for("ner", "f1")) == pytest.approx(measured, rel=0.1)
    assert broad_spreads() == measure_broad_spreads()


def test_a_league_orders_systems_far_better_than_bare_means():
    shared("tasks/scores-conll17")
    found = league.sparse_table("las", 6, trials=20)
    assert found["Right order"] >= 0.87 > 0.8 > found["Bare means"]
    assert found["Verdicts"] >= 0.35


@pytest.mark.parametrize("metric", ["las", "upos"])
def test_a_leagues_probabilities_are_calibrated(metric):
    shared("tasks/scores-conll17")
    for found in (league.sparse_table(metric, 6, trials=20), league.two_scores(metric, trials=2000)):
        assert found["Wrong verdicts"] <= 0.025
        assert found["Calibration error"] <= 0.05
