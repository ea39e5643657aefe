"""Multi-label classification: its scores against scikit-learn, its files, and its refusals."""

from functools import partial

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics

import evalsite
from evalsite.scoring.files.sources import Source
from tests.scoring.technologies import numeric_files

scores = partial(numeric_files.scores, "multilabel")
refusal = partial(numeric_files.refusal, "multilabel")
COLUMNS = "id,comment,joy,Deep fear,anger\na,Oh,1,1,0\nb,No,0,0,0\nc,Hm,0,0,1\n"
LISTS = "id,labels\na,joy;Deep fear\nb,\nc,anger\n"


def test_a_real_task_equals_scikit_learn():
    numeric_files.check_real_task("multilabel-emotions")


@pytest.mark.parametrize("seed", range(10))
def test_random_arrays_equal_scikit_learn(seed):
    rng = np.random.default_rng(seed)
    gold = rng.random((60, 2 + seed)) < 0.3
    system = gold ^ (rng.random(gold.shape) < 0.2)
    gold[:, 0] = False
    system[:, 0] &= seed % 2 == 0
    f1 = partial(metrics.f1_score, gold, system, zero_division=0)
    expected = {
        "macro_f1": f1(average="macro"),
        "micro_f1": f1(average="micro"),
        "sample_f1": f1(average="samples"),
        "jaccard": metrics.jaccard_score(gold, system, average="samples", zero_division=0),
        "exact_match": metrics.accuracy_score(gold, system),
    }
    assert scores(gold, system) == pytest.approx(expected)
    assert scores(gold.astype(int).tolist(), system * 1.0) == pytest.approx(expected)
    named = pd.DataFrame(gold).add_prefix("c")
    assert scores(named, [set(named.columns[row]) for row in system]) == pytest.approx(expected)


@pytest.mark.parametrize("gold", [COLUMNS, LISTS])
@pytest.mark.parametrize(
    "system",
    [
        "id,anger,deep fear,JOY\nc,1,0,1\na,0,1,1\nb,0,0,0\n",
        "id;joy;Deep fear;anger\na;TRUE;TRUE;FALSE\nb;0.0;0;0\nc;1;0;1\n",
        'id,labels\na,"joy, Deep fear"\nb,\nc,"anger,joy,joy"\n',
        "id,prediction\na,joy|Deep fear\nb,[]\nc,anger|joy\n",
        "id\tlabels\na\t['joy', 'Deep fear']\nb\tset()\nc\t['anger' 'joy']\n",
        "a\tjoy,Deep fear\nb\t\nc\tanger,joy\n",
        '{"id": "a", "labels": ["joy", "Deep fear"]}\n{"id": "b", "labels": []}\n'
        '{"id": "c", "labels": ["anger", "joy"]}\n',
        {"c": ["anger", "joy"], "b": [], "a": ("joy", "Deep fear")},
        [["joy", "Deep fear"], [], ["anger", "joy"]],
        pd.DataFrame({"id": ["a", "b", "c"], "y": [["joy", "Deep fear"], [], ["anger", "joy"]]}),
    ],
)
def test_sets_in_any_layout(gold, system):
    found = scores(gold, system)
    assert (found["micro_f1"], found["macro_f1"]) == pytest.approx((6 / 7, (2 / 3 + 2) / 3))


def test_marks_without_ids_or_headings_are_no_labels():
    assert scores("x,y,z\n1,0,1\n1,0,0\n", "1,0,0\n1,0,0\n")["micro_f1"] == 4 / 5


def test_numbers_are_labels_and_spaces_part_them():
    assert scores('id,labels\na,"2,0"\nb,1\n', "id,labels\na,0 2\nb,1.0\n")["exact_match"] == 1
    gold = "id,tags\na,haze water\nb,haze\nc,water\n"
    assert "separator" in refusal(gold, gold).fix
    assert scores(gold, "id,tags\na,water haze\nb,haze\nc,water\n", separator="space")["exact_match"] == 1


@pytest.mark.parametrize(
    ("gold", "system", "line", "words"),
    [
        (COLUMNS, "id,joy,deep fear,anger\na,1,1,0\nb,0,0.7,0\nc,0,0,1\n", 3, "neither 0 nor 1"),
        (COLUMNS, "id,joy,deep fear,anger\na,1,1,0\nb,0,,0\nc,0,0,1\n", 3, "neither 0 nor 1"),
        (COLUMNS, "id,joy,anger\na,1,0\nb,0,0\nc,0,1\n", 1, "Deep fear"),
        (COLUMNS, "id,joy,deep fear,anger,prediction\na,1,1,0,\nb,0,0,0,\nc,0,0,1,joy\n", 1, "system_column"),
        (LISTS, "id,labels,guess\na,joy;Deep fear,joy\nb,,joy\nc,anger,joy\n", 1, "system_column"),
        (LISTS, "id,labels\na,joy;anger\nb,joy|anger\nc,\n", 3, "separator"),
        (LISTS, "id,labels\na,[]\nb,['joy'\nc,[]\n", 3, "not a list"),
        ("labels\njoy\n\nanger\n", "labels\njoy\nanger\n", 3, "empty line"),
        (LISTS, "id,labels\na,joy\nb,joy\n", None, "missing 1 id"),
    ],
)
def test_bad_input_gets_its_line_and_cause(gold, system, line, words):
    problem = refusal(gold, system)
    assert (problem.line, words in problem.cause + problem.fix) == (line, True)


def test_hierarchical_f1_counts_each_ancestor_once():
    parents = {"dog": "mammal", "cat": ["mammal", "pet"], "mammal": "animal", "fish": "animal"}
    # The gold has 3 + 5 labels with their ancestors, and the system 4 + 2. They share 2 + 2.
    found = scores([["dog"], ["cat", "fish"]], [["cat"], ["mammal"]], parents=parents)
    assert (found["hierarchical_f1"], found["micro_f1"]) == (2 * 4 / (8 + 6), 0)
    assert "own ancestor" in refusal(LISTS, LISTS, parents={"a": "b", "b": "a"}).cause


def test_errors_show_both_sets():
    system = {"a": ["joy"], "b": ["anger"], "c": ["anger"]}
    result = evalsite.score(Source("gold", LISTS.encode()), system, technology="multilabel", interval=False)
    assert [(each.line, each.gold, each.system) for each in result.mistakes("system1")] == [
        (2, "joy, Deep fear", "joy"),
        (3, "(none)", "anger"),
    ]
