from datetime import timedelta
from pathlib import Path

import pytest
from django.conf import settings
from django.db.models import F
from django.utils import timezone

from evalsite.common.errors import InputError
from evalsite.scoring.files.sources import Source
from tasks.disclosure import Viewer
from tasks.jobs.leases import claim_next
from tasks.models.jobs import Job
from tasks.services.people import teams
from tasks.services.submissions import accepting
from tasks.services.submissions.limits import allowances
from tests.tasks.builders import make_user, report, send, team_up


def send_invalid(task, username="team-a", number=0):
    upload = Source("wrong.txt", b"%d\n" % number * 20_000)
    return accepting.submit(Viewer.of(make_user(username), task), upload).submission


def on_disk():
    return {path for path in Path(settings.MEDIA_ROOT).rglob("*") if path.is_file()}


def time_out_next_job():
    lease = claim_next("score", "tests")
    began = timezone.now() - timedelta(seconds=settings.JOB_SECONDS + 1)
    Job.objects.filter(pk=lease.job.pk).update(started_at=began)
    lease.fail("Too slow.", final=True)


@pytest.fixture
def full(task, run_jobs, monkeypatch):
    """team-a has two invalid files of 40,000 bytes, and no room for a third."""
    monkeypatch.setattr(allowances, "UNSCORED_BYTES", 100_000)
    send_invalid(task, number=1)
    send_invalid(task, number=2)
    run_jobs("score")
    return task


def test_past_the_bound_an_invalid_file_is_explained_and_not_kept(transactional_db, full):
    before = on_disk()
    with pytest.raises(InputError, match=r"was not kept.*at once") as caught:
        send_invalid(full)
    assert caught.value.problems[1].file == "wrong.txt"
    assert on_disk() == before


def test_past_the_bound_a_valid_file_is_scored_and_other_teams_are_as_before(full, run_jobs, monkeypatch):
    monkeypatch.setattr(allowances, "UNSCORED_BYTES", 80_000)
    before = on_disk()
    sent = [send(full), send_invalid(full, "team-b")]
    run_jobs("score")
    assert [report(each).status for each in sent] == ["scored", "invalid"]
    assert len(on_disk() - before) == 2


def test_a_burst_is_bounded_before_any_of_it_is_found_invalid(task, monkeypatch):
    monkeypatch.setattr(allowances, "UNSCORED_BYTES", 100_000)
    send_invalid(task, number=1)
    send_invalid(task, number=2)
    with pytest.raises(InputError, match="was not kept"):
        send_invalid(task, number=3)


def test_leaving_and_changing_team_reset_nothing(full):
    teams.leave_team(Viewer.of(make_user("team-a"), full), withdraw_entries=True)
    with pytest.raises(InputError, match="was not kept"):
        send_invalid(full)
    send(full, "team-b")
    team_up(full, "team-b", "team-a")
    with pytest.raises(InputError, match="was not kept"):
        send_invalid(full, "team-b")


def test_after_three_timeouts_a_teams_files_reach_a_scorer_only_if_valid(task, run_jobs):
    sent = [send(task, seed=seed) for seed in range(5)]
    for _ in range(2):
        time_out_next_job()
    assert [report(each).status for each in sent[2:]] == ["queued"] * 3
    time_out_next_job()
    assert run_jobs("score") == 0
    (problem,) = report(sent[4]).problems
    assert report(sent[4]).status == "failed"
    assert "used up its 900 seconds" in problem.cause and "send it again now" in problem.fix

    teams.leave_team(Viewer.of(make_user("team-a"), task), withdraw_entries=True)
    with pytest.raises(InputError, match="used up its 900 seconds"):
        send_invalid(task)
    again = send(task, seed=4)
    run_jobs("score")
    assert report(again).status == "scored"

    day = timedelta(days=1)
    Job.objects.update(started_at=F("started_at") - day, finished_at=F("finished_at") - day)
    assert report(send_invalid(task)).status == "queued"


def test_a_team_with_a_slow_job_gets_no_second_scorer(task):
    for seed in range(2):
        send(task, seed=seed)
    claim_next("score", "first")
    Job.objects.filter(worker="first").update(started_at=timezone.now() - timedelta(seconds=2))
    assert claim_next("score", "second") is None
    other = send(task, "team-b")
    assert claim_next("score", "second").job.target == other.entry.evaluation_id
