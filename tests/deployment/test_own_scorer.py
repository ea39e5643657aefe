"""`evalsite scorer` against a real service."""

import json
import shutil
import sys

import pytest

import evalsite
from tests.bundles import examples
from tests.processes.running import Program, wait_for
from tests.processes.service import EVALSITE
from tests.scorers import morphemes
from tests.shared_data import shared

# It notes its environment, then waits for as long as the file `hold` exists.
HELD_SCORER = """
import json, os, sys, time
open("environment", "w").write(json.dumps(dict(os.environ)))
while os.path.exists("hold"):
    time.sleep(0.05)
gold, system = (open(path).read().split() for path in sys.argv[1:])
print("The gold is", gold)
print(json.dumps({"accuracy": [float(gold[at] == system[at]) for at in range(len(gold))]}))
"""
WORDS = [f"answer{number}" for number in range(100)]
OUTPUT = "\n".join([*WORDS[:75], *["wrong"] * 25]).encode()


def start_scorer(service, task_file, token, name="scorer"):
    """It is not among the service's programs, since it stands for another machine."""
    environment = service.environment | {"EVALSITE_TOKEN": token}
    return Program(
        [EVALSITE, "scorer", task_file], task_file.with_name(f"{name}.log"), "Connected", env=environment
    )


def write_task(folder, slug, **keys):
    path = folder / "task.yaml"
    path.write_text(json.dumps({"slug": slug, "title": slug, **keys}, default=str))
    return path


def test_two_scorers_give_the_nine_official_sigmorphon_values(embedded_service, tmp_path):
    service = embedded_service
    data = shared("tasks/text-sigmorphon22")
    expected = json.loads((data / "expected.json").read_text())["systems"]
    shutil.copy(morphemes.__file__, tmp_path)
    scorer = f"{sys.executable} morphemes.py {{gold}} {{system}}"
    task_file = write_task(tmp_path, "morphemes", scorer=scorer, gold=data / "gold.tsv")
    organiser = service.create_user("morphologist", "--organiser")
    service.run("task", "create", task_file, token=organiser)
    for name, token in zip(expected, service.create_users(expected), strict=True):
        service.submit("morphemes", token, (data / "systems" / f"{name}.tsv").read_bytes(), name)
    token = service.run("task", "scorer-token", "morphemes", token=organiser).stdout.strip()
    programs = [start_scorer(service, task_file, token, name).start(wait=False) for name in "ab"]

    def ranked():
        rows = service.leaderboard("morphemes", organiser)
        return len(rows) == 9 and all(row["best_rank"] for row in rows) and rows

    try:
        wait_for(ranked, lambda: "".join(each.output() for each in programs), seconds=900)
    finally:
        assert [each.stop() for each in programs] == [0, 0]
    assert sum(each.output().count("is scored") for each in programs) == 9
    service.wait_until_idle()
    rows = {row["name"]: row for row in ranked()}
    for name, row in rows.items():
        score = row["metrics"]["f1"]
        assert score["value"] == expected[name]["official_morpheme_f1"]
        assert score["low"] < score["value"] < score["high"]
    assert (rows["JB132"]["best_rank"], rows["JB132"]["worst_rank"]) == (9, 9)
    # The best four lie within 0.0007 of each other.
    assert rows["DeepSPIN-2"]["best_rank"] == 1
    assert rows["DeepSPIN-2"]["worst_rank"] >= 4


def test_a_scorer_that_is_stopped_edited_and_revoked(service, tmp_path):
    (tmp_path / "gold.txt").write_text("\n".join(WORDS))
    script = tmp_path / "held.py"
    script.write_text(HELD_SCORER)
    task_file = write_task(tmp_path, "held", scorer="python held.py {gold} {system}", gold="gold.txt")
    organiser = service.create_user("holder", "--organiser")
    (team,) = service.create_users(["held-team"])
    service.run("task", "create", task_file, token=organiser)
    made = service.api("POST", "tasks/held/scorer-tokens/", organiser, json={"name": "gpu"}).json()
    first = service.submit("held", team, OUTPUT, "a; touch hacked")
    assert "not running" in service.submission(first, team)["waiting_for"]

    (tmp_path / "hold").touch()
    scorer = start_scorer(service, task_file, made["token"]).start()
    try:
        wait_for((tmp_path / "environment").exists, scorer.output)
        assert scorer.stop() == 0
        assert service.submission(first, team)["status"] == "queued"
        assert made["token"] not in (tmp_path / "environment").read_text()
        (tmp_path / "hold").unlink()
        scorer.start()
        assert service.result(first, team)["metrics"]["accuracy"]["value"] == 0.75
        assert "answer99" in service.run("task", "scorer-log", first, token=organiser).stdout

        script.write_text(HELD_SCORER.replace("==", "!="))
        second = service.submit("held", team, OUTPUT, "again")
        wait_for(lambda: "Claiming nothing" in scorer.output(), scorer.output)
        assert service.submission(second, team)["status"] == "queued"
        service.run("task", "update", task_file, token=organiser)
        wait_for(lambda: service.submission(first, team)["gold_version"] == 2, scorer.output)
        for each in (first, second):
            assert service.result(each, team)["metrics"]["accuracy"]["value"] == 0.25

        assert "gpu" in service.run("task", "scorers", "held", token=organiser).stdout
        service.run("task", "revoke-scorer-token", "held", made["id"], token=organiser)
        assert scorer.process.wait(60) == 2
        assert "revoked" in scorer.output()
    finally:
        (tmp_path / "hold").unlink(missing_ok=True)
        scorer.stop()


@pytest.mark.parametrize("bundle", [examples.codabench_bundle, examples.codalab_bundle])
def test_a_converted_bundle_scores_a_zip_of_several_files(embedded_service, tmp_path, bundle):
    service = embedded_service
    (tmp_path / "bundle.zip").write_bytes(bundle())
    (tmp_path / "run.zip").write_bytes(examples.submission(wrong=7))
    service.run("task", "convert", tmp_path / "bundle.zip", "--out", tmp_path / "task")
    task_file = tmp_path / "task" / "task.yaml"
    organiser = service.create_user(bundle.__name__, "--organiser")
    slug = json.loads(service.run("task", "create", task_file, "--json", token=organiser).stdout)["slug"]
    service.api("PATCH", f"tasks/{slug}/", organiser, json={"draft": False}).raise_for_status()
    (team,) = service.create_users([f"{bundle.__name__}-team"])
    with evalsite.Client(service.url, team) as client:
        client.enter(slug, accept_terms=True)
        sent = client.submit(slug, tmp_path / "run.zip")
    wait_for(
        lambda: service.sql("SELECT 1 FROM tasks_job WHERE kind = 'scorer' AND state = 'waiting'"), "a job"
    )
    service.run("scorer", task_file, "--until-empty", token=organiser)
    metrics = service.result(sent["id"], team)["metrics"]
    # Seven divides 29 of the numbers below 200, and 22 of those below 150.
    assert metrics["Acc_EN"]["value"] == round(171 / 200, 4)
    assert metrics["acc_de"]["value"] == round(128 / 150, 4)
    assert metrics["Acc_EN"]["low"] < metrics["Acc_EN"]["value"] < metrics["Acc_EN"]["high"]
