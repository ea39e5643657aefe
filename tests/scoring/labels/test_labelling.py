import random

import pytest
from sklearn.metrics import accuracy_score, f1_score, recall_score

import evalsite
from evalsite.common.errors import InputError

NAMES = ["anger", "joy", "optimism", "sadness"]
GOLD = NAMES * 10


def scores(gold, system, labels, technology="classification"):
    result = evalsite.score(gold, {"s": system}, technology=technology, options={"labels": labels})
    return result.to_dict()


def value(result, key):
    return result["systems"][0]["metrics"][key]["value"]


@pytest.mark.parametrize("seed", range(12))
def test_macro_averages_are_scikit_learns_over_the_given_labels(seed):
    rng = random.Random(seed)
    gold = rng.choices(NAMES, k=60)
    system = [rng.choice([label, label, rng.choice([*NAMES, "angr", "fear", "x"])]) for label in gold]
    labels = rng.choice([NAMES, [*NAMES, "fear"], [*NAMES, "never"], NAMES[:3]])
    result = scores(gold, system, labels)
    peer = {"labels": labels, "average": "macro", "zero_division": 0}
    assert value(result, "macro_f1") == pytest.approx(f1_score(gold, system, **peer))
    assert value(result, "macro_recall") == pytest.approx(recall_score(gold, system, **peer))
    assert value(result, "accuracy") == pytest.approx(accuracy_score(gold, system))
    weighted = f1_score(gold, system, average="weighted", zero_division=0)
    assert value(result, "weighted_f1") == pytest.approx(weighted)


def test_the_labels_are_in_the_signature_of_macro_averages_alone():
    for labels in ("gold", "sadness, joy,anger,optimism", NAMES):
        signatures = scores(GOLD, GOLD, labels)["signatures"]
        assert "|labels:anger,joy,optimism,sadness|" in signatures["macro_f1"]
        assert signatures["accuracy"] == "technology:classification|metric:accuracy|version:1"
    assert "|labels:withheld|" in scores(GOLD, GOLD, "withheld")["signatures"]["macro_f1"]


def test_a_file_of_mostly_unknown_labels_is_refused():
    with pytest.raises(InputError, match=r"such as '0'.*'anger', 'joy'"):
        scores(GOLD, [0, 1, 2, 3] * 10, "gold")
    with pytest.raises(InputError, match="Most of the gold's labels"):
        scores(GOLD, GOLD, "0,1,2,3")


def test_labels_that_are_answers_are_not_published():
    answers = [f"Q{number}" for number in range(40)]
    assert "|labels:withheld|" in scores(answers, answers, "gold")["signatures"]["macro_f1"]


def test_invented_labels_count_as_one():
    gold = NAMES * 300
    system = [*gold[:700], *(f"made up {number}" for number in range(500))]
    result = evalsite.score(gold, {"s": system}, technology="classification", options={"labels": "gold"})
    assert result.inputs.counts["s"].labels("predicted_by_label") == (*NAMES, "(other)")


def test_entity_types_may_be_given_as_tags_and_a_card_keeps_them(tmp_path):
    gold = [[("Ann", "B-PER"), ("of", "O"), ("Oslo", "B-LOC")]] * 200
    system = [["B-PER", "B-TYPO", "B-LOC"], *[["B-PER", "O", "B-LOC"]] * 199]
    options = {"labels": ["O", "B-PER", "I-PER", "B-LOC"]}
    assert value(scores(gold, system, options["labels"], "ner"), "macro_f1") == 1
    for name in "ab":
        evalsite.card(gold, {name: system}, technology="ner", options=options, out=tmp_path / f"{name}.json")
    pair = evalsite.compare(tmp_path / "a.json", tmp_path / "b.json", metric="macro_f1").to_dict()["pairs"][0]
    assert pair["difference"] == 0


def test_the_interval_allows_for_a_label_that_has_not_occurred():
    found = scores(GOLD * 50, GOLD * 50, [*NAMES, "fear"])["systems"][0]["metrics"]["macro_f1"]
    assert (found["value"], found["high"]) == pytest.approx((0.8, 1))
