from datetime import timedelta

from django.contrib.auth.models import AnonymousUser
from django.utils import timezone

from tasks.disclosure import RUSH_SECONDS, Viewer
from tasks.jobs.leases import claim_next
from tasks.jobs.queue import job_state
from tasks.jobs.running import run
from tasks.models import Fit, Leaderboard
from tasks.models.jobs import Job
from tasks.services.submissions import scoring
from tests.tasks.builders import send


def cache_key(task, now):
    viewer = Viewer.of(AnonymousUser(), task)
    viewer.now = now
    return viewer.cache_key


def test_a_long_leaderboard_lags_only_briefly_and_only_while_more_results_are_coming(
    task, run_jobs, monkeypatch
):
    monkeypatch.setattr(scoring, "LONG_LEADERBOARD_ROWS", 1)
    send(task, "team-a")
    run_jobs()
    for team in ("team-b", "team-c", "team-d"):
        send(task, team)
    run(claim_next("score", "w"))
    now = timezone.now()
    drawn = cache_key(task, now)
    run(claim_next("score", "w"))
    assert cache_key(task, now) == drawn != cache_key(task, now + timedelta(seconds=RUSH_SECONDS))
    run(claim_next("score", "w"))
    assert cache_key(task, now) != drawn


def test_a_refit_waits_for_a_rush_but_not_for_ever(task, run_jobs):
    send(task, "team-a")
    run_jobs()
    send(task, "team-b", 0.6)
    run_jobs("score")
    Job.objects.bulk_create(Job(kind="score", target=-number) for number in range(10))

    def systems_after_a_refit():
        Job.objects.update(not_before=None)
        run(claim_next("refit", "w"))
        return Leaderboard.objects.get().fit.systems

    Fit.objects.update(seconds=5)
    assert systems_after_a_refit() == 1
    assert job_state("refit", Leaderboard.objects.get().pk) == "waiting"
    Fit.objects.update(created_at=timezone.now() - timedelta(seconds=31))
    assert systems_after_a_refit() == 2
