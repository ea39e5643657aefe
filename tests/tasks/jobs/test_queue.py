from datetime import timedelta

import pytest
from django.db import transaction
from django.utils import timezone

from tasks.jobs.leases import claim_next
from tasks.jobs.queue import enqueue, job_state, queue_places
from tasks.jobs.running import drain
from tasks.models.jobs import Job


def test_a_job_is_part_of_the_callers_transaction(handlers):
    with pytest.raises(ZeroDivisionError), transaction.atomic():
        enqueue("score", 1)
        raise ZeroDivisionError
    assert job_state("score", 1) is None


def test_a_flood_from_one_team_does_not_hold_up_another(handlers):
    for target in range(100, 120):
        enqueue("score", target, owner="flood")
    for _ in range(5):
        with claim_next("score", "w").commit():
            pass
    for target in (1, 2):
        enqueue("score", target, owner="team-b")
    assert [queue_places("score").get(target) for target in (105, 1, 106, 2, 104)] == [1, 2, 3, 4, None]
    drain("score", "w")
    assert handlers.ran == [105, 1, 106, 2, *range(107, 120)]


def test_kinds_have_separate_queues(handlers):
    enqueue("study", 1)
    enqueue("rescore", 1)
    enqueue("score", 2)
    assert queue_places("score").get(2) == 1
    assert claim_next("score", "w").job.target == 2


def test_waiting_twins_become_one_job_at_the_earlier_time(handlers):
    enqueue("score", 1, delay=60)
    enqueue("score", 1, delay=600)
    assert Job.objects.get().not_before < timezone.now() + timedelta(seconds=61)
    assert claim_next("score", "w") is None
    enqueue("score", 1)
    drain("score", "w")
    assert handlers.ran == [1]


def test_twins_that_were_queued_at_the_same_moment_run_once(handlers):
    Job.objects.bulk_create(Job(kind="score", target=1) for _ in range(3))
    drain("score", "w")
    assert handlers.ran == [1]


def test_a_job_queued_while_its_twin_runs_waits_for_it_and_then_runs(handlers):
    enqueue("score", 1)
    first = claim_next("score", "a")
    enqueue("score", 1)
    assert claim_next("score", "b") is None
    with first.commit():
        pass
    assert job_state("score", 1) == "waiting"
    drain("score", "b")
    assert (handlers.ran, job_state("score", 1)) == ([1], "done")
