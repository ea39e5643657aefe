"""Probabilities: their scores against scikit-learn and SciPy, their files, and their refusals."""

from functools import partial

import numpy as np
import pytest
from scipy.spatial.distance import jensenshannon
from scipy.stats import entropy
from sklearn import metrics

import evalsite
from evalsite.scoring.files.sources import Source
from tests.scoring.technologies import numeric_files

scores = partial(numeric_files.scores, "probabilities")
refusal = partial(numeric_files.refusal, "probabilities")
BINARY = "id,label\na,1\nb,0\nc,1\n"
SPAM = "id,label\na,spam\nb,ham\nc,spam\n"
THREE = "id,label\na,pos\nb,neg\nc,neu\n"


def test_a_real_task_equals_scikit_learn():
    numeric_files.check_real_task("probabilities-anger")


def test_a_slip_in_the_gold_that_makes_a_class_is_pointed_out():
    gold = ["spam", "ham", "spam", "ham", "spma"]
    result = evalsite.score(gold, [[0.2, 0.3, 0.5]] * 5, technology="probabilities", interval=False)
    assert "'spma' occurs once, and may be a slip for 'spam'" in " ".join(result.notes)


@pytest.mark.parametrize("classes", [2, 3, 12])
@pytest.mark.parametrize("is_soft", [False, True])
def test_random_arrays_equal_the_peers(classes, is_soft):
    rng = np.random.default_rng(classes)
    votes = rng.dirichlet(np.ones(classes), 400)
    label = votes.argmax(axis=1)
    wanted = votes if is_soft else np.eye(classes)[label]
    given = rng.multinomial(64, (votes + 1 / classes) / 2) / 64
    given[0] = np.eye(classes)[label[0] - 1]
    ranked = given[:, 1] if classes == 2 else given
    found = scores(votes if is_soft else label, given)
    assert found["auc"] == pytest.approx(metrics.roc_auc_score(label, ranked, multi_class="ovr"))
    assert found["average_precision"] == pytest.approx(metrics.average_precision_score(label, ranked))
    assert found["log_loss"] == pytest.approx(metrics.log_loss(label, given))
    assert found["jensen_shannon"] == pytest.approx(jensenshannon(wanted, given, axis=1).mean())
    if is_soft:
        smooth = (given + 1 / classes) / 2
        expected = entropy(votes, axis=1) + entropy(votes, smooth, axis=1)
        assert scores(votes, smooth)["cross_entropy"] == pytest.approx(expected.mean())
    else:
        assert found["brier"] == pytest.approx(metrics.brier_score_loss(label, ranked))
        assert found["cross_entropy"] == pytest.approx(found["log_loss"])


@pytest.mark.parametrize(
    ("gold", "system", "options"),
    [
        (BINARY, "id,probability\nc,0.5\na,0.9\nb,0.2\n", {}),
        (BINARY, "id,label,probability\na,1,0.9\nb,0,0.2\nc,1,0.5\n", {}),
        (BINARY, "id,p1,p0\na,0.9,0.1\nb,0.2,0.8\nc,0.5,0.5\n", {}),
        (BINARY, "0.9\n0.2\n0.5\n", {}),
        ("id,label\na,TRUE\nb,FALSE\nc,TRUE\n", [0.9, 0.2, 0.5], {}),
        ("id,toxic\na,1.0\nb,0.0\nc,1.0\n", "id,toxic\na,0.9\nb,0.2\nc,0.5\n", {}),
        (SPAM, "id,ham\na,0.1\nb,0.8\nc,0.5\n", {}),
        (SPAM, "id,score\na,0.1\nb,0.8\nc,0.5\n", {"positive": "ham"}),
        (SPAM, "id,prediction,Spam,Ham\na,spam,0.9,0.1\nb,ham,0.2,0.8\nc,ham,0.5,0.5\n", {}),
        (SPAM, [{"spam": 0.9, "ham": 0.1}, {"spam": 0.2, "ham": 0.8}, {"ham": 0.5, "spam": 0.5}], {}),
        (SPAM, '{"probs": [0.1, 0.9]}\n{"probs": [0.8, 0.2]}\n{"probs": [0.5, 0.5]}\n', {}),
    ],
)
def test_two_classes_in_any_layout(gold, system, options):
    found = scores(gold, system, **options)
    assert (found["auc"], found["brier"]) == pytest.approx((1, (0.1**2 + 0.2**2 + 0.5**2) / 3))


def test_a_gold_of_one_share_and_a_class_that_the_gold_lacks():
    assert scores("id,share\na,0.75\nb,0\n", [0.25, 0])["brier"] == 0.5**2 / 2
    system = "id,ham,spam,eggs\na,0,0.5,0.5\nb,1,0,0\nc,0,1,0\n"
    assert "sum to 0.5" in refusal(SPAM, system).cause
    assert scores(SPAM, system, labels="ham,spam,eggs")["log_loss"] == pytest.approx(np.log(2) / 3)


def test_rounded_probabilities_gain_nothing_by_their_sum():
    for each in (0.33, 0.338):
        system = "neg,neu,pos\n" + f"{each},{each},{each}\n" * 3
        assert scores(THREE, system)["log_loss"] == pytest.approx(np.log(3))


@pytest.mark.parametrize(
    ("gold", "system", "line", "words"),
    [
        (THREE, "id,neg,neu,pos\na,0,0,1\nb,0.5,0.2,0.2\nc,0,1,0\n", 3, "sum to 0.9"),
        (THREE, "id,neg,pos\na,0,1\nb,1,0\nc,0,1\n", 1, "neu"),
        (THREE, "id,probability\na,0\nb,1\nc,0\n", 2, "asks for 3: 'neg', 'neu', 'pos'"),
        (BINARY, "id,probability\na,0.5\nb,1.2\nc,0\n", 3, "above 1"),
        (BINARY, "id,probability\na,0.5\nb,nan\nc,0\n", 3, "not a number"),
        (SPAM, "id,probability\na,0.5\nb,0.1\nc,0\n", 2, "option positive"),
        ("id,x,y\na,1,0\nb,0,1\n", "id,x,y,p_x,p_y\na,1,0,0.5,0.5\nb,0,1,0.5,0.5\n", 1, "system_column"),
        ("id,mood,confidence\na,joy,0.9\nb,fear,0.4\n", "0.5\n0.5\n", 1, "gold_column"),
    ],
)
def test_bad_input_gets_its_line_and_cause(gold, system, line, words):
    problem = refusal(gold, system)
    assert (problem.line, words in problem.cause + problem.fix) == (line, True)


def test_one_class_has_no_auc_and_classes_cannot_be_withheld():
    assert scores([1, 1], [0.5, 0.7])["auc"] is None
    assert "cannot be withheld" in refusal(BINARY, [0.5] * 3, labels="withheld").cause


def test_the_diagnosis_the_errors_and_a_warning_of_confidences():
    result = evalsite.score(Source("gold", BINARY.encode()), [0.9, 0.8, 0.6], technology="probabilities")
    diagnosis = result.diagnoses["system1"].to_dict()
    assert diagnosis["confusion"] == {"0": {"1": 1}, "1": {"1": 2}}
    assert diagnosis["breakdowns"]["class"]["0"]["metrics"]["brier"]["value"] == pytest.approx(0.64)
    assert [(each.text, each.gold, each.system) for each in result.mistakes("system1")] == [
        ("b", "0", "p(0) 0.2, p(1) 0.8")
    ]
    assert "No probability is below 0.5" in result.to_dict()["systems"][0]["warnings"][0]
