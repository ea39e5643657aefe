import numpy as np
import pytest

from benchmarks import coverage_cells
from benchmarks.corpora import load
from benchmarks.coverage_cases import Case
from benchmarks.coverage_cells import measure
from evalsite.reliability.fitting import verification
from tests.shared_data import shared


@pytest.mark.parametrize(("corpus", "metric"), [("pos-en-ewt", "accuracy"), ("ner-uner-en", "f1")])
def test_intervals_hold_on_test_sets_of_50000_tokens(corpus, metric):
    shared(f"data/{corpus}")
    (cell,) = measure(Case(corpus, 50_000, metrics=(metric,)), test_sets=1_000, rival_sets=30)
    assert 0.93 <= cell.coverage <= 0.97
    assert cell.width <= 1.25
    # The simulation can tell a bad interval: these two ignore documents.
    assert np.mean(cell.rivals["Binomial"]) < 0.85
    assert np.mean(cell.rivals["Bootstrap"]) < 0.85


def test_verifying_only_where_it_matters_gives_the_same_coverage(monkeypatch):
    shared("data/ner-uner-en")
    # So strict that many models fail.
    monkeypatch.setattr(verification, "SIGNIFICANCE", 0.7)
    held = []
    for always in (0, 60):
        monkeypatch.setattr(coverage_cells, "ALWAYS_VERIFIED", always)
        held.append(measure(Case("ner-uner-en", 20_000, metrics=("f1",)), 60)[0].held)
    assert (held[0] == held[1]).all()


def test_a_test_set_holds_its_documents_whole_and_a_repeat_is_a_new_one():
    shared("data/ner-uner-en")
    data = load("ner-uner-en")
    order = np.random.default_rng(0).permutation(len(data.document_tokens))
    twice = data.select(np.tile(order, 2))
    assert twice.document_tokens.tolist() == data.document_tokens[order].tolist() * 2
    assert len(twice.corpus.read_words()) == len(twice.corpus.word_types) == 2 * data.tokens
    for metric in data.technology.metrics:
        assert twice.scores(metric) == pytest.approx(data.scores(metric))
