"""Regression: its scores against SciPy and scikit-learn, its files, and its refusals."""

import subprocess
import sys
from functools import partial

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.metrics import mean_absolute_error, root_mean_squared_error

import evalsite
from evalsite.scoring.files.sources import Source
from evalsite.scoring.formulas import ranks
from tests.scoring.technologies import numeric_files
from tests.shared_data import shared

scores = partial(numeric_files.scores, "regression")
refusal = partial(numeric_files.refusal, "regression")
GOLD = "PairID,Score\na,1\nb,2\nc,4\n"
TWO = "id,text,joy,fear\na,x,1,0\nb,y,2,3\nc,z,4,1\n"


@pytest.mark.parametrize("name", ["regression-semrel", "regression-emotions"])
def test_real_tasks_equal_the_peers(name):
    numeric_files.check_real_task(name)


@pytest.mark.parametrize("seed", range(20))
def test_random_arrays_equal_the_peers(seed):
    rng = np.random.default_rng(seed)
    shape = (rng.integers(30, 300), rng.integers(1, 4))
    gold = rng.normal(size=shape).round(seed % 4)
    system = (gold * rng.normal() + rng.normal(size=shape)).round(seed % 3)
    expected = {"mae": mean_absolute_error(gold, system), "rmse": root_mean_squared_error(gold, system)}
    for key, peer in {
        "pearson": stats.pearsonr,
        "spearman": stats.spearmanr,
        "kendall": stats.kendalltau,
    }.items():
        expected[key] = np.mean([peer(x, y).statistic for x, y in zip(gold.T, system.T, strict=True)])
    assert scores(gold, system) == pytest.approx(expected, abs=1e-12)
    assert scores(gold.tolist(), system.tolist()) == pytest.approx(expected, abs=1e-12)
    assert scores(pd.DataFrame(gold), pd.DataFrame(system)) == pytest.approx(expected, abs=1e-12)


def test_the_ranks_of_a_whole_file_serve_for_a_few_of_its_rows():
    values = np.random.default_rng(0).normal(size=(5000, 2)).round(3)
    few = ranks.dense_ranks(values)[:40].T
    assert ranks.spearman(*few) == pytest.approx(stats.spearmanr(*values[:40].T).statistic)
    assert ranks.kendall(*few) == pytest.approx(stats.kendalltau(*values[:40].T).statistic)


@pytest.mark.parametrize(
    "system",
    [
        "PairID,Pred_Score\nc,4\na,1.5\nb,2\n",
        "Results\n\nid;similarity\nc;4\n\na;1,5\nb;2\n",
        "PairID,gold,pred\nc,4,4\na,1,1.5\nb,2,2\n",
        "PairID,sentence,guess\nc,x,4\na,y,1.5\nb,z,2\n",
        "c\t4\na\t1.5\nb\t2\n",
        "c,4\na,1.5\nb,2\n",
        "1.5\n2\n4e0\n",
        "similarity\n1.5\n2\n4\n",
        '{"id": "c", "score": 4}\n{"id": "a", "score": 1.5}\n{"id": "b", "score": 2}\n',
        {"c": 4, "a": 1.5, "b": 2},
        pd.Series([1.5, 2, 4]),
        pd.DataFrame({"PairID": ["c", "a", "b"], "y": [4, 1.5, 2]}),
        pd.DataFrame({"PairID": ["c", "a", "b"], "y": [4, 1.5, 2]}).set_index("PairID"),
    ],
)
def test_one_number_in_any_layout(system):
    assert scores(GOLD, system)["mae"] == pytest.approx(0.5 / 3)


@pytest.mark.parametrize(
    "system",
    [
        "fear,id,Joy\n0,a,2\n3,b,2\n1,c,4\n",
        "id,fear_pred,pred_joy\na,0,2\nb,3,2\nc,1,4\n",
        "id,gold_joy,gold_fear,joy,fear\na,1,0,2,0\nb,2,3,2,3\nc,4,1,4,1\n",
        'id,scores\na,"[2, 0]"\nb,[2. 3.]\nc,"[4,1]"\n',
        {"a": {"fear": 0, "joy": 2}, "b": {"fear": 3, "joy": 2}, "c": {"joy": 4, "fear": 1}},
        np.array([[2, 0], [2, 3], [4, 1]]),
    ],
)
def test_several_numbers_in_any_layout(system):
    assert scores(TWO, system)["mae"] == pytest.approx(1 / 6)


@pytest.mark.parametrize(
    ("gold", "system", "choice"),
    [
        (GOLD, "PairID,Score,Pred_Score\na,1,2\nb,2,3\nc,4,5\n", "Pred_Score"),
        (GOLD, "PairID,Score,guess\na,1,2\nb,2,3\nc,4,5\n", "guess"),
        (GOLD, "PairID,label,output\na,1,2\nb,2,3\nc,4,5\n", "output"),
        (TWO, "id,joy,fear,joy_pred,fear_pred\na,1,0,2,1\nb,2,3,3,4\nc,4,1,5,2\n", "joy_pred,fear_pred"),
        (TWO, "id,joy,fear,y,x\na,1,0,1,2\nb,2,3,4,3\nc,4,1,2,5\n", "x,y"),
    ],
)
def test_a_copy_of_the_gold_is_never_scored(gold, system, choice):
    assert "system_column" in refusal(gold, system).fix
    assert scores(gold, system, system_column=choice)["mae"] == 1


def test_the_golds_columns_are_chosen_by_name():
    gold = "key,score,label\na,1,0\nb,2,1\nc,4,1\n"
    assert "gold_column" in refusal(gold, GOLD, id_column="key").fix
    assert "id_column" in refusal("key,score\nb,2\na,1\n", "1\n2\n").fix
    assert scores(gold, "key,y\nc,4\nb,2\na,1\n", id_column="key", gold_column="score")["rmse"] == 0
    assert scores("id,tweet,joy\na,So glad,1\nb,No,0\n", "id,joy\nb,0\na,1\n")["rmse"] == 0


@pytest.mark.parametrize(
    ("gold", "system", "line", "cause"),
    [
        (GOLD, "id,score\na,1\nb,NaN\nc,4\n", 3, "not a number"),
        (GOLD, "id,score\na,1\nb,2\nc,high\n", 4, "not a number"),
        (GOLD, "nan\n1\n2\n4\n", 1, "not a number"),
        (GOLD, "id,score\na,inf\nb,2\nc,4\n", 2, "not a number"),
        (GOLD, "id,score\na,1e200\nb,2\nc,4\n", 2, "too large"),
        (GOLD, "id,score\na,1\nb,\nc,4\n", 3, "has no"),
        (GOLD, "id,score\na,1\nb,2\n", None, "missing 1 id"),
        (GOLD, [1, float("nan"), 4], 3, "not a number"),
        (TWO, "id,joy,anger\na,1,0\nb,2,3\nc,4,1\n", 1, "fear"),
        (TWO, "id,joy\na,1\nb,2\nc,4\n", 2, "asks for 2"),
        (TWO, "id,score\na,[1 2]\nb,[2]\nc,[4 1]\n", 3, "2 numbers"),
        ("0.1\t0.2\n0.3\t0.4\n", "0.2\n0.4\n", 1, "No row names"),
    ],
)
def test_bad_input_gets_its_line_and_cause(gold, system, line, cause):
    problem = refusal(gold, np.array(system) if isinstance(system, list) else system)
    assert (problem.line, cause in problem.cause, bool(problem.fix)) == (line, True, True)


def test_a_constant_has_no_correlation_but_has_an_error():
    (system,) = evalsite.score([1, 2, 4], [0.1] * 3, technology="regression").to_dict()["systems"]
    for key in ("pearson", "spearman", "kendall"):
        assert system["metrics"][key]["value"] is None
        assert "no correlation" in system["metrics"][key]["reason"]
    assert system["metrics"]["mae"]["value"] == pytest.approx(6.7 / 3)
    assert "Every prediction is the same" in system["warnings"][0]


def test_rescaling_the_data_changes_no_flag():
    folder = shared("tasks/regression-semrel")
    gold, system = (pd.read_csv(folder / name).iloc[:, 1] for name in ("gold.csv", "systems/dice.csv"))

    def scored(factor):
        result = evalsite.score(
            gold * factor + 7, system * factor + 7, technology="regression", independent=True
        )
        return result.values["system1"]

    plain, scaled = scored(1), scored(1000)
    for key, factor in {"pearson": 1, "spearman": 1, "kendall": 1, "mae": 1000, "rmse": 1000}.items():
        assert scaled[key]["reliable"] == plain[key]["reliable"]
        assert scaled[key]["high"] == pytest.approx(plain[key]["high"] * factor, rel=1e-4)


def test_each_column_has_its_own_scores_and_the_largest_error_comes_first():
    result = evalsite.score(Source("gold", TWO.encode()), [[2, 0], [2, 6], [4, 1]], technology="regression")
    columns = result.diagnoses["system1"].to_dict()["breakdowns"]["column"]
    assert {name: part["metrics"]["mae"]["value"] for name, part in columns.items()} == {
        "joy": 1 / 3,
        "fear": 1,
    }
    assert [(each.text, each.system) for each in result.mistakes("system1")] == [
        ("y", "joy 2, fear 6"),
        ("x", "joy 2, fear 0"),
    ]


def test_a_bare_score_loads_neither_scipy_nor_pandas():
    code = (
        "import sys, evalsite; "
        "evalsite.score([1, 2, 4], [1, 3, 2], technology='regression', interval=False); "
        "print({'scipy', 'pandas'} & sys.modules.keys())"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"
