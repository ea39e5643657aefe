"""The figures of seqeval and scikit-learn on real corpora, from the files as they are."""

import pytest

import evalsite
from tests.shared_data import expected, gold_file, system_files

CORPORA = ["ner-wnut17", "ner-uner-en", "pos-en-ewt", "pos-pt-bosque", "pos-af-afribooms"]
KEYS = {"ner": ("precision", "recall", "f1"), "pos": ("accuracy",)}


def scored(corpus, **options):
    technology = expected(corpus)["technology"]
    result = evalsite.score(
        gold_file(corpus), system_files(corpus), technology=technology, interval=False, **options
    )
    return {system["name"]: system for system in result.to_dict()["systems"]}


@pytest.mark.parametrize("corpus", CORPORA)
def test_figures_match_the_peer_overall_by_type_and_by_domain(corpus):
    peer = expected(corpus)
    ours = scored(corpus, breakdown=True)
    assert ours.keys() == peer["systems"].keys()
    for name, figures in peer["systems"].items():
        breakdowns = ours[name]["breakdowns"]
        for key in KEYS[peer["technology"]]:
            assert ours[name]["metrics"][key] == {"value": pytest.approx(figures[key], abs=1e-6)}
            by_domain = {
                label: row["metrics"][key]["value"] for label, row in breakdowns.get("domain", {}).items()
            }
            wanted = {label: row[key] for label, row in figures.get("per_domain", {}).items()}
            assert by_domain == pytest.approx(wanted, abs=1e-6)
        by_type = {label: row["metrics"]["f1"]["value"] for label, row in breakdowns.get("type", {}).items()}
        assert by_type == pytest.approx(figures.get("per_type_f1", {}), abs=1e-6)


def test_changed_tokens_and_repairs_are_counted_as_the_corpus_notes_count_them():
    warnings = {name: " ".join(system["warnings"]) for name, system in scored("ner-wnut17").items()}
    assert "1,283 tokens changed" in warnings["mic-cis"]
    assert "13 spans" in warnings.pop("mic-cis")
    assert "34 spans" in warnings.pop("spinningbytes")
    assert not any(warnings.values())


@pytest.mark.parametrize(
    ("corpus", "tokens", "sentences", "documents"),
    [
        ("ner-uner-en", 204_663, 13_312, 1_035),
        ("pos-en-ewt", 229_790, 14_960, 1_058),
        ("pos-pt-bosque", 202_779, 8_307, 1_753),
    ],
)
def test_marks_give_the_published_size(corpus, tokens, sentences, documents):
    technology = expected(corpus)["technology"]
    result = evalsite.score(gold_file(corpus), gold_file(corpus), technology=technology, interval=False)
    read = result.inputs.test_set.gold.corpus
    assert (read.tokens.sum(), read.sentences, len(set(read.marks.document))) == (
        tokens,
        sentences,
        documents,
    )
