"""A hosted task's labels: published from the gold, given, withheld, or as an earlier release stored them."""

import pytest
from sklearn.metrics import f1_score

from evalsite.scoring.files.sources import Source
from tasks.disclosure import Viewer
from tasks.models import Track
from tasks.models.jobs import Job
from tasks.services.common.errors import Conflict
from tasks.services.golds import gold_versions, inputs
from tasks.services.golds.parsing import GoldFiles
from tasks.services.setup import notices, phases, tracks
from tasks.services.submissions.accepting import submit
from tests.tasks.builders import make_task, make_user, report

pytestmark = pytest.mark.django_db
NAMES = ["anger", "joy", "optimism", "sadness"]
GOLD = NAMES * 150
TYPO = ["angr", *GOLD[1:]]
TASK = "slug: {slug}\ntitle: Emotions\ntechnology: classification\ngold: gold.csv\n"


def rows(labels, name="system.csv"):
    lines = [f"{number},{label}\n" for number, label in enumerate(labels)]
    return Source(name, "".join(["id,label\n", *lines]).encode())


def emotions(extra=""):
    return make_task(extra=extra, text=TASK, files={"gold.csv": rows(GOLD, "gold.csv")})


def scored(task, labels, run_jobs):
    submission = submit(Viewer.of(make_user("team-a"), task), rows(labels)).submission
    run_jobs()
    return report(submission)


def as_stored_by_the_first_release(task):
    Track.objects.update(options={})
    gold_versions.set_gold(Viewer.of(make_user("organiser"), task), GoldFiles(rows(GOLD, "gold.csv")))


def test_the_golds_labels_are_published_and_a_typo_costs_one_row(run_jobs, client):
    task = emotions()
    assert all(name in client.get("/tasks/demo/").text for name in NAMES)
    assert b",anger" in inputs.sample_submission(Viewer.of(make_user("team-a"), task)).data
    found = scored(task, TYPO, run_jobs)
    theirs = f1_score(GOLD, TYPO, labels=NAMES, average="macro")
    assert found.metrics["macro_f1"]["value"] == round(theirs, 4)
    assert "The nearest is 'anger'" in found.warnings[0]
    assert "|labels:anger,joy,optimism,sadness|" in task.tracks.get().golds.get().signatures["macro_f1"]


def test_numbers_for_names_are_invalid_and_cost_no_quota(run_jobs):
    task = emotions("daily_quota: 1\n")
    numbers = [0, 1, 2, 3] * 150
    check = inputs.check_format(Viewer.of(make_user("team-a"), task), rows(numbers))
    assert "'anger', 'joy'" in check.problems[0].fix
    assert scored(task, numbers, run_jobs).status == "invalid"
    assert scored(task, GOLD, run_jobs).status == "scored"


@pytest.mark.parametrize("extra", ["labels: withheld\n", "labels: []\n"])
def test_withheld_labels_are_named_nowhere_and_are_still_averaged_over(extra, run_jobs, client):
    task = emotions(extra)
    found = scored(task, TYPO, run_jobs)
    assert found.metrics["macro_f1"]["value"] == round(f1_score(GOLD, TYPO, labels=NAMES, average="macro"), 4)
    pages = [client.get(path).text for path in ("/tasks/demo/", "/api/v1/tasks/demo/leaderboard/")]
    assert "optimism" not in repr(
        [found, pages, inputs.sample_submission(Viewer.of(make_user("team-a"), task)).data]
    )
    assert found.warnings == []


def test_labels_are_not_shown_before_their_phase_opens(client):
    emotions("opens: 2100-01-01\n")
    assert "optimism" not in client.get("/tasks/demo/").text


def test_the_organiser_is_told_of_gold_labels_that_the_task_leaves_out():
    task = emotions("labels: [anger, joy, optimism]\n")
    assert any(
        "'sadness'" in notice for notice in notices.task_notices(Viewer.of(make_user("organiser"), task))
    )


def test_a_stored_task_keeps_its_averages_until_its_labels_are_set(run_jobs):
    task = emotions()
    as_stored_by_the_first_release(task)
    versions = task.tracks.get().golds.count()
    tracks.update_track(
        Viewer.of(make_user("organiser"), task), "main", title="Feelings", labels=[], options={}
    )
    assert task.tracks.get().golds.count() == versions
    found = scored(task, TYPO, run_jobs)
    assert found.metrics["macro_f1"]["value"] == round(f1_score(GOLD, TYPO, average="macro"), 4)
    assert scored(task, [f"made up {number}" for number in range(600)], run_jobs).status == "invalid"

    tracks.update_track(Viewer.of(make_user("organiser"), task), "main", labels=["gold"])
    run_jobs()
    rescored = report(task.tracks.get().leaderboards.get().submissions.last())
    theirs = f1_score(GOLD, TYPO, labels=NAMES, average="macro")
    assert rescored.metrics["macro_f1"]["value"] == round(theirs, 4)


def test_a_failed_refit_is_explained_on_the_dashboard_and_when_publishing(run_jobs):
    task = emotions()
    organiser = make_user("organiser")
    scored(task, TYPO, run_jobs)
    phases.close_phase(Viewer.of(organiser, task))
    gold_versions.set_gold(Viewer.of(organiser, task), GoldFiles(rows(["joy", *GOLD[1:]], "gold.csv")))
    run_jobs("rescore")
    Job.objects.filter(kind="refit").update(state=Job.State.FAILED, error="It needed too much memory.")
    assert any("too much memory" in notice for notice in notices.task_notices(Viewer.of(organiser, task)))
    with pytest.raises(Conflict, match="too much memory"):
        phases.publish_results(Viewer.of(organiser, task))


def test_a_gold_keeps_the_tokenizer_that_was_chosen_for_it(run_jobs, monkeypatch):
    text = Source("gold.txt", "今日は天気が良いので、公園へ散歩に行きましょう。\n".encode())
    with monkeypatch.context() as patch:
        patch.setattr("evalsite.scoring.technologies.translation.tokenizers.find_spec", lambda name: None)
        task = make_task(text=TASK.replace("classification", "translation"), files={"gold.csv": text})
    gold = task.tracks.get().golds.get()
    assert gold.options_in_force["tokenize"] == "char"
    assert "|tokenize:char|" in gold.signatures["bleu"]
