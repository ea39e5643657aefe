"""An organiser's rarer jobs on PostgreSQL, with Redis and a separate worker."""

import signal
from types import SimpleNamespace

import pytest

import evalsite

# As if a worker had died in each of the job's three attempts.
LOSE_JOB = """
UPDATE tasks_job SET state = 'running', attempts = 3, lease = gen_random_uuid(), lease_ends_at = now()
WHERE kind = 'score' AND state = 'waiting'
"""


@pytest.fixture(scope="module")
def hosted(postgres_service, open_task, corpus):
    """The task `rare`, with one scored entry for each of two teams."""
    service = postgres_service
    token, *teams = open_task(service, "rare")
    outputs = [corpus.system(rate, 0) for rate in (0.1, 0.4)]
    for team, output in zip(teams, outputs, strict=True):
        service.submit("rare", team, output)
    service.wait_until_idle()
    organiser = evalsite.Client(service.url, token)
    return SimpleNamespace(service=service, organiser=organiser, teams=teams, outputs=outputs)


def scores(hosted, slug="rare"):
    return [(row["rank"], row["team"], row["metrics"]) for row in hosted.service.leaderboard(slug)]


def test_a_corrected_gold_rescores_every_entry(hosted, tmp_path):
    # The weaker team's output becomes the gold, so its F1 must be 1 and the ranks must swap.
    (tmp_path / "gold.txt").write_bytes(hosted.outputs[1])
    assert [team for _, team, _ in scores(hosted)] == ["rare-a", "rare-b"]
    before = scores(hosted)
    hosted.organiser.correct_gold("rare", tmp_path / "gold.txt", reason="Other answers.")
    hosted.service.wait_until_idle()
    _, team, metrics = scores(hosted)[0]
    assert (team, metrics["f1"]["value"]) == ("rare-b", 1)

    hosted.organiser.correct_gold("rare", hosted.service.folder / "gold.txt", reason="As it was.")
    hosted.service.wait_until_idle()
    assert [each["f1"]["value"] for *_, each in scores(hosted)] == [
        each["f1"]["value"] for *_, each in before
    ]


def test_a_submission_that_was_given_up_is_retried(hosted):
    service = hosted.service
    team = hosted.teams[0]
    worker = service.workers[0]
    service.wait_until_idle()
    worker.signal(signal.SIGSTOP)
    try:
        lost = service.submit("rare", team, hosted.outputs[0], "again")
        service.sql(LOSE_JOB)
    finally:
        worker.signal(signal.SIGCONT)
    assert service.result(lost, team)["status"] == "failed"
    phase = hosted.organiser.leaderboard("rare")["phase"]
    assert hosted.organiser.retry_failed("rare", phase)["queued"] == [lost]
    assert hosted.organiser.retry_failed("rare", phase)["queued"] == []
    service.wait_until_idle()
    assert service.leaderboard("rare")[0]["submission_id"] == lost


def test_an_archive_is_imported_with_the_same_leaderboard(hosted, tmp_path):
    hosted.organiser.export_task("rare", tmp_path / "rare.zip")
    hosted.organiser.import_task(tmp_path / "rare.zip", "rare-copy")
    hosted.service.wait_until_idle()
    assert scores(hosted, "rare-copy") == scores(hosted) != []


def test_a_board_compares_hosted_results_with_a_reported_score(hosted):
    call = hosted.organiser.call
    board = f"boards/{call('POST', 'boards/', json={'title': 'Entities'})['id']}/"
    rows = hosted.service.leaderboard("rare")
    call("POST", f"{board}results/", json={"submissions": [row["submission_id"] for row in rows]})
    found = call("POST", f"{board}reported/", json={"system": "paper", "score": "91.2", "targets": "5k"})
    expected = [0.912, *(row["metrics"]["f1"]["value"] for row in rows)]
    assert sorted(system["value"] for system in found["systems"]) == pytest.approx(sorted(expected), abs=1e-4)
    assert len(found["pairs"]) == 3


def test_a_worker_runs_a_study(hosted):
    started = hosted.organiser.call("POST", "tasks/rare/studies/", json={})
    hosted.service.wait_until_idle()
    study = hosted.organiser.call("GET", f"tasks/rare/studies/{started['id']}/")
    assert (study["status"], study["entries_changed"]) == ("done", False)
    (shown,) = hosted.service.api("GET", "tasks/rare/reliability/").json()["studies"]
    assert (shown["summary"]["systems"], shown["summary"]["pairs_told_apart"]) == (2, 1)
