"""A typed number means the same on every page, in the API and in the command."""

import json

import pytest

import evalsite
from evalsite.scoring.files.sources import Source
from evalsite.task_file.nodes import read_nodes
from evalsite.task_file.scorers import read_scorer
from tests.command import run
from tests.tasks.builders import make_task, send
from tests.tasks.views.pages import bearer, client_of, words

JSON = "application/json"


@pytest.mark.parametrize(
    ("score", "tokens"), [("91.2", "10k"), ("91.2%", "10 000"), ("0,912", "0.01M"), ("0.912", "10,000")]
)
def test_a_model_reads_each_spelling_as_the_plain_number(client, db, score, tokens):
    plain = evalsite.predict("ner-f1", score=0.912, tokens=10_000).prediction
    typed = {"score": score, "tokens": tokens}
    page = words(client.get("/models/ner-f1/", typed))
    assert f"91.20 95% interval {plain.low * 100:.2f} to {plain.high * 100:.2f}" in page
    assert client.get("/api/v1/models/ner-f1/prediction/", typed).json()["low"] == pytest.approx(plain.low)
    done = run("predict", "--model", "ner-f1", "--score", score, "--tokens", tokens, "--json")
    assert json.loads(done.stdout)["low"] == pytest.approx(plain.low)

    headers = bearer("team-a")
    board = client.post("/api/v1/boards/", {"title": "Papers"}, JSON, headers=headers).json()["id"]
    reported = {"system": "paper", "technology": "pos", **typed}
    added = client.post(f"/api/v1/boards/{board}/reported/", reported, JSON, headers=headers)
    assert added.json()["systems"][0]["value"] == pytest.approx(0.912)


def test_an_unclear_number_is_refused_with_one_cause(client, db):
    typed = {"score": "0.9", "tokens": "1,500k"}
    cause = "may have a decimal mark or a thousands separator"
    page = client.get("/models/ner-f1/", typed).text
    assert cause in page
    # A browser would drop the k from such a box.
    assert 'type="number"' not in page
    refused = client.get("/api/v1/models/ner-f1/prediction/", typed)
    assert (refused.status_code, cause in refused.text) == (400, True)


def test_the_planner_reads_a_size_and_a_tolerance(client, task, run_jobs):
    send(task)
    run_jobs()
    typed = {"tokens": "100k", "tolerance": "2%"}
    page = client_of("organiser").get("/tasks/demo/organise/plan/", typed).text
    assert "for 100,000 tokens" in page
    assert "to within ±2.00" in page
    assert 'type="number"' not in page
    plan = client.get("/api/v1/tasks/demo/plan/", typed, headers=bearer("organiser")).json()
    assert (plan["tolerance"], plan["systems"][0]["at"]["tokens"]) == (0.02, 100_000)


def test_settings_take_the_spellings_of_a_task_file(client, task):
    def change(kind, row, **typed):
        address = f"/api/v1/tasks/demo/{kind}/{row.slug}/"
        return client.patch(address, typed, JSON, headers=bearer("organiser")).json()

    assert change("tracks", task.tracks.get(), tolerance="1,5%")["tolerance"] == 0.015
    assert change("tracks", task.tracks.get(), title="Entities")["tolerance"] == 0.015
    phase = change("phases", task.phases.get(), total_quota="1k", hidden_share="70%", closes_at="2099-01-01")
    assert (phase["total_quota"], phase["hidden_share"]) == (1000, 0.7)


def task_with_tolerance(metric, written):
    text = f"slug: demo\ntitle: Synthetic\ntechnology: regression\nmetrics: {metric}\ntolerance: {written}\n"
    gold = Source("gold.txt", "".join(f"{at % 7}.5\n" for at in range(50)).encode())
    return make_task(text=f"{text}gold: gold.txt\n", files={"gold.txt": gold})


@pytest.mark.parametrize("written", ["0.02", "0,02", "2%", "2e-2"])
def test_spellings_of_a_tolerance_in_a_task_file(db, written):
    assert task_with_tolerance("pearson", written).tracks.get().tolerance == 0.02


def test_a_task_file_gives_no_loss_a_percentage(db):
    with pytest.raises(evalsite.InputError, match="this metric is not one") as refused:
        task_with_tolerance("rmse", "2%")
    assert refused.value.problems[0].line == 5


def test_a_scorer_has_its_tolerances_on_its_metrics_scales():
    def tolerance(scale):
        text = f"command: score {{gold}} {{system}}\nmetrics:\n  a: {{scale: {scale}, tolerance: 2%}}\n"
        return read_scorer(read_nodes(Source("task.yaml", text.encode()))).metrics[0].tolerance

    assert (tolerance("proportion"), tolerance("percentage")) == (0.02, 2)
    with pytest.raises(evalsite.InputError, match="this metric is not one"):
        tolerance("loss")
