"""Runs the plug-ins of `docs/plugins.md` for WER, RMSE and Spearman on real files, locally and hosted."""

import json
import re

import numpy as np
import pandas as pd
import pytest

from tests.processes.service import Service
from tests.shared_data import ROOT, shared

PAGE = (ROOT / "docs/plugins.md").read_text()
ENTRY_POINTS = (
    "[evalsite.technologies]\nwer = evalsite_wer:Wer\nsimilarity = evalsite_similarity:Similarity\n"
)
SIMILARITY = ("--technology", "similarity", "gold.txt")
SYSTEMS = ("dice.txt", "char-cosine.txt", "constant.txt")


@pytest.fixture(scope="module")
def service(tmp_path_factory):
    folder = tmp_path_factory.mktemp("plugins")
    installed = folder / "installed/examples-1.0.dist-info"
    installed.mkdir(parents=True)
    (installed / "METADATA").write_text("Name: examples\nVersion: 1.0\n")
    (installed / "entry_points.txt").write_text(ENTRY_POINTS)
    for name, code in re.findall(r"^`(evalsite_\w+\.py)`\n\n```python\n(.*?)^```", PAGE, re.M | re.S):
        (installed.parent / name).write_text(code)
    task = shared("tasks/regression-semrel")
    for path in (task / "gold.csv", *(task / "systems").iterdir()):
        np.savetxt(folder / f"{path.stem}.txt", pd.read_csv(path).iloc[:, 1])
    (folder / "constant.txt").write_text("0.1\n" * 2600)
    with Service(folder, PYTHONPATH=str(installed.parent)) as service:
        yield service


def strict(text):
    return json.loads(text, parse_constant=pytest.fail)


def run(service, *arguments):
    return strict(service.run(*arguments, "--json").stdout)


def expected(system):
    return json.loads(shared("tasks/regression-semrel/expected.json").read_text())["systems"][system]


def test_scores_equal_the_peers_and_a_constant_has_no_correlation(service):
    dice, _, constant = run(service, "score", *SIMILARITY, *SYSTEMS, "--independent")["systems"]
    for key in ("spearman", "rmse"):
        score = dice["metrics"][key]
        assert score["value"] == pytest.approx(expected("dice")[key], abs=1e-9)
        assert score["low"] < score["value"] < score["high"]
    assert constant["metrics"]["spearman"]["value"] is None
    assert "no correlation" in constant["metrics"]["spearman"]["reason"]
    shown = service.run("score", *SIMILARITY, *SYSTEMS).stdout
    assert all(text in shown for text in ("0.702", "0.2293", "undefined", "no correlation"))


def test_a_word_error_rate_may_exceed_one_and_lower_is_better(service):
    (service.folder / "said.txt").write_text("a b c d\n" * 200)
    (service.folder / "close.txt").write_text("a b c d\na x c\n" * 100)
    (service.folder / "wordy.txt").write_text("v w x y z\nu v w x y z q\n" * 100)
    files = ("--technology", "wer", "said.txt", "close.txt", "wordy.txt", "--independent")
    close, wordy = (system["metrics"]["wer"] for system in run(service, "score", *files)["systems"])
    assert (close["value"], wordy["value"]) == (2 / 8, 12 / 8)
    assert not close["reliable"]
    assert run(service, "compare", *files)["pairs"][0]["verdict"] == "better"
    service.run("card", *files[:4], "--out", "wer.json")
    assert strict((service.folder / "wer.json").read_text())["scores"]["wer"]["value"] == 2 / 8


@pytest.mark.parametrize("metric", ["spearman", "rmse"])
def test_cards_hold_no_answers_and_compare_as_their_files_do(service, metric):
    for name in ("dice", "char-cosine"):
        service.run("card", *SIMILARITY, f"{name}.txt", "--independent", "--out", f"{name}.json")
    groups = strict((service.folder / "dice.json").read_text())["groups"]
    assert min(groups["sentences"]) >= 20
    assert {np.shape(column) for column in groups["counts"].values()} == {(len(groups["sentences"]),)}
    (cards,) = run(service, "compare", "dice.json", "char-cosine.json", "--metric", metric)["pairs"]
    (files,) = run(service, "compare", *SIMILARITY, *SYSTEMS[:2], "--independent", "--metric", metric)[
        "pairs"
    ]
    assert cards["rule"] == "paired"
    assert cards["difference"] == pytest.approx(files["difference"])
    assert cards["high"] - cards["low"] == pytest.approx(files["high"] - files["low"], rel=0.35)


@pytest.mark.parametrize("metric", ["spearman", "rmse"])
def test_they_are_studied_planned_and_compared_beside_a_constant(service, metric):
    files = (*SIMILARITY, *SYSTEMS, "--independent", "--metric", metric)
    service.run("study", *files, "--out", metric)
    report = next((service.folder / metric).glob("*.html")).read_text()
    assert not re.search(r"\bnan\b", report)
    assert run(service, "plan", *files)["systems"][0]["tokens_needed"] > 2600
    assert run(service, "compare", *files)["pairs"][1]["verdict"] == "better"
    for command in ("plan", "compare"):
        assert "nan" not in service.run(command, *files).stdout
    value = expected("dice")[metric]
    predicted = run(service, "predict", "--model", metric, "--score", str(value), "--tokens", "2600")
    assert predicted["low"] < value < predicted["high"] < value + 0.04


def test_a_constant_ranks_last_on_a_leaderboard(service):
    task = "slug: related\ntitle: Relatedness\ntechnology: similarity\ngold: gold.txt\n"
    (service.folder / "task.yaml").write_text(task)
    service.start()
    service.run("task", "create", "task.yaml", token=service.create_user("organiser", "--organiser"))
    tokens = service.create_users(["flat", "negative"])
    for token, file in zip(tokens, ("constant.txt", "length-gap.txt"), strict=True):
        service.run("submit", "related", file, "--wait", token=token)
    first, last = run(service, "leaderboard", "related")["rows"]
    assert first["metrics"]["spearman"]["value"] == round(expected("length-gap")["spearman"], 4)
    assert (last["team"], last["rank"], last["metrics"]["spearman"]["value"]) == ("flat", 2, None)
    assert "-0.298" in service.run("leaderboard", "related").stdout
    for page in ("leaderboard/", f"leaderboard/{last['submission_id']}/", "head-to-head/"):
        response = service.http.get(f"/tasks/related/{page}")
        assert response.status_code == 200
        assert "no correlation" in response.text
    assert "flat): undefined</option>" in response.text
    sides = {"a": first["submission_id"], "b": last["submission_id"]}
    pair = strict(service.http.get("/api/v1/tasks/related/head-to-head/", params=sides).text)
    assert (pair["difference"], pair["low"], pair["verdict"]) == (None, None, "better")
