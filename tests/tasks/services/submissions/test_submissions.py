import gzip
import threading
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta

import pytest
from django.core.files.storage import default_storage
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection

from evalsite.common.errors import InputError
from evalsite.scoring.files.sources import Source
from tasks.disclosure import Viewer
from tasks.jobs.leases import claim_next
from tasks.jobs.queue import retry_failed
from tasks.jobs.running import attempt
from tasks.models import Submission
from tasks.models.jobs import Job
from tasks.services.common.errors import Conflict, Forbidden, QuotaExceeded
from tasks.services.golds import inputs
from tasks.services.setup import phases
from tasks.services.submissions import accepting, entries, history, scoring
from tests.tasks.builders import (
    SECRET_TYPE,
    THREE_PHASES,
    make_task,
    make_user,
    ranked,
    report,
    send,
    system_file,
)

CUT_SHORT = Source("cut.conll", system_file().data[:2000])


def submit(task, upload, username="team-a", **options):
    return accepting.submit(Viewer.of(make_user(username), task), upload, **options)


def in_parallel(calls):
    """Each call's result or exception, from threads that start together."""
    barrier = threading.Barrier(len(calls))

    def run(call):
        barrier.wait()
        try:
            return call()
        finally:
            connection.close()

    with ThreadPoolExecutor(len(calls)) as pool:
        futures = [pool.submit(run, call) for call in calls]
    return [future.exception() or future.result() for future in futures]


def test_a_submission_is_queued_run_and_scored(task, run_jobs):
    first, second = send(task), send(task, "team-b")
    assert [(report(s).status, report(s).place_in_queue) for s in (first, second)] == [
        ("queued", 1),
        ("queued", 2),
    ]
    lease = claim_next("score", "tests")
    assert (report(first).status, report(second).place_in_queue) == ("running", 1)
    scoring.score_evaluation(lease.job.target, lease)
    assert report(first).status == "scored"
    assert list(report(first).metrics) == ["f1", "precision", "recall", "macro_f1"]


def test_a_packed_upload_scores_as_the_plain_one_and_is_kept_as_sent(task, run_jobs):
    packed = gzip.compress(system_file().data)
    plain, sent = send(task), submit(task, SimpleUploadedFile("run.conll.gz", packed), "team-b").submission
    run_jobs()
    assert report(sent).metrics == report(plain).metrics
    assert sent.name == "run"
    assert "run" not in sent.file.content.name
    with history.submission_file(make_user("team-b"), sent.pk) as file:
        assert file.read() == packed


@pytest.mark.parametrize(
    "options", [{"link": "javascript:alert(1)"}, {"name": "x" * 101}, {"description": "x" * 2001}]
)
def test_bad_details_are_refused(task, options):
    with pytest.raises(InputError):
        send(task, **options)
    assert not Submission.objects.exists()


def test_a_visitor_cannot_submit(task, visitor):
    with pytest.raises(Forbidden, match="Sign in"):
        accepting.submit(Viewer.of(visitor, task), system_file())


def test_the_smallest_task_takes_ten_a_day(task):
    noon = datetime(2027, 5, 1, 12, tzinfo=UTC)
    for seed in range(10):
        send(task, seed=seed, arrived_at=noon)
    with pytest.raises(QuotaExceeded, match="10 submissions for today") as caught:
        send(task, seed=10, arrived_at=noon)
    assert caught.value.retry_at == datetime(2027, 5, 2, tzinfo=UTC)
    send(task, "team-b", arrived_at=noon)
    send(task, seed=10, arrived_at=caught.value.retry_at)


def test_the_day_is_that_of_the_tasks_zone_and_the_total_outlasts_it(db):
    task = make_task(extra="time_zone: AoE\ndaily_quota: 1\ntotal_quota: 2\n")
    midnight = datetime(2027, 5, 1, 12, tzinfo=UTC)
    send(task, seed=0, arrived_at=midnight - timedelta(hours=13))
    with pytest.raises(QuotaExceeded, match="today"):
        send(task, seed=1, arrived_at=midnight - timedelta(seconds=1))
    send(task, seed=1, arrived_at=midnight)
    with pytest.raises(QuotaExceeded, match="for this phase"):
        send(task, seed=2, arrived_at=midnight + timedelta(days=3))


def test_invalid_files_and_format_checks_cost_nothing_but_withdrawing_refunds_nothing(run_jobs):
    task = make_task(extra="total_quota: 1\n")
    invalid = submit(task, CUT_SHORT).submission
    run_jobs()
    assert report(invalid).status == "invalid"
    assert (
        report(invalid).problems
        == inputs.check_format(Viewer.of(make_user("team-a"), task), CUT_SHORT).problems
    )
    assert inputs.check_format(Viewer.of(make_user("team-a"), task), system_file()).valid
    entries.withdraw(make_user("team-a"), send(task).pk)
    with pytest.raises(QuotaExceeded):
        send(task, seed=1)


def test_a_crash_shows_none_of_its_text_costs_nothing_and_can_be_retried(run_jobs, monkeypatch):
    task = make_task(extra="total_quota: 1\n")
    failed = send(task)
    with monkeypatch.context() as patch:
        patch.setattr(scoring, "count_system", lambda *_: {}[SECRET_TYPE])
        patch.setattr("tasks.jobs.running.close_old_connections", lambda: None)
        for _ in range(3):
            Job.objects.update(not_before=None)
            attempt(claim_next("score", "tests"))
    assert report(failed).status == "failed"
    assert SECRET_TYPE not in repr(report(failed))
    assert inputs.openings(Viewer.of(make_user("team-a"), task))[0].quota.remaining == 1
    assert retry_failed() == 1
    run_jobs()
    assert (report(failed).status, report(failed).problems) == ("scored", [])


def test_the_quota_holds_under_parallel_uploads(transactional_db):
    task, user = make_task(extra="total_quota: 3\n"), make_user("team-a")

    def stored():
        return sum(len(default_storage.listdir(folder)[1]) for folder in default_storage.listdir("")[0])

    before = stored()
    results = in_parallel(
        [lambda n=n: accepting.submit(Viewer.of(user, task), system_file(seed=n)) for n in range(12)]
    )
    assert sorted(type(result).__name__ for result in results) == ["QuotaExceeded"] * 9 + ["Receipt"] * 3
    assert (task.teams.count(), stored() - before) == (1, 3)


def test_parallel_repeats_make_one_submission(transactional_db):
    task, user = make_task(), make_user("team-a")
    receipts = in_parallel([lambda: accepting.submit(Viewer.of(user, task), system_file())] * 8)
    assert {receipt.submission.pk for receipt in receipts} == {Submission.objects.get().pk}
    assert sum(not receipt.repeated for receipt in receipts) == 1


def test_the_same_file_and_name_is_a_repeat_only_while_it_is_the_latest(task):
    first = send(task)
    assert send(task) == first
    assert send(task, "team-b") != first
    assert send(task, name="renamed") != first
    assert send(task) != first


def test_a_key_gives_its_submission_back_even_after_the_deadline(task, organiser):
    first = send(task, idempotency_key="k")
    send(task, seed=1)
    phases.close_phase(Viewer.of(organiser, task))
    assert send(task, idempotency_key="k") == first
    with pytest.raises(Conflict, match="Idempotency-Key"):
        send(task, seed=2, idempotency_key="k")


def test_a_deadline_goes_by_arrival_not_by_scoring(run_jobs):
    task = make_task(extra="time_zone: AoE\nopens: 2020-03-01\ncloses: 15 March 2020\n")
    end = datetime(2020, 3, 16, 12, tzinfo=UTC)
    send(task, arrived_at=end - timedelta(milliseconds=1))
    with pytest.raises(Forbidden, match="closed at 2020-03-15 23:59 AoE"):
        send(task, "team-b", arrived_at=end)
    with pytest.raises(Forbidden, match="opens at 2020-03-01 00:00 AoE"):
        send(task, "team-b", arrived_at=datetime(2020, 3, 1, 11, 59, tzinfo=UTC))
    run_jobs()
    assert ranked(task) == [("team-a", "system")]


def test_an_extension_is_for_one_team_and_holds_back_the_results(task, organiser):
    team = send(task).team
    phases.close_phase(Viewer.of(organiser, task))
    phases.grant_extension(Viewer.of(organiser, task), team.pk, "2999-01-01", reason="Outage")
    send(task, seed=1)
    with pytest.raises(Forbidden, match="closed"):
        send(task, "team-b")
    with pytest.raises(Conflict, match="can still submit"):
        phases.publish_results(Viewer.of(organiser, task))
    phases.revoke_extension(Viewer.of(organiser, task), team.pk)
    with pytest.raises(Forbidden, match="closed"):
        send(task, seed=2)


def test_the_track_is_never_guessed_and_each_has_its_own_quota(db):
    task = make_task(text=THREE_PHASES, extra="total_quota: 1\n")
    with pytest.raises(InputError, match="which track"):
        send(task)
    assert [report(send(task, track=track)).phase for track in ("ner", "tags")] == ["test", "test"]


def test_unknown_labels_are_reported_against_the_declared_ones_alone(run_jobs):
    upload = Source("s.conll", system_file().data.replace(b"B-ORG", b"B-SECRETTYP"))
    declared = submit(make_task(extra="labels: [PER, LOC, ORG]\n"), upload).submission
    undeclared = submit(make_task("other", "labels: withheld\n"), upload).submission
    run_jobs()
    assert any("'SECRETTYP'" in warning for warning in report(declared).warnings)
    assert SECRET_TYPE not in str(report(declared).warnings)
    assert report(undeclared).warnings == []


def test_the_sample_is_valid_and_neither_it_nor_the_input_has_answers(task):
    user = make_user("team-a")
    sample = inputs.sample_submission(Viewer.of(user, task))
    assert inputs.check_format(Viewer.of(user, task), sample).valid
    assert b"B-" not in sample.data + inputs.input_file(Viewer.of(user, task)).data
    assert inputs.input_file(Viewer.of(user, task)).data.split() == system_file().data.split()[::2]


def test_a_baseline_is_checked_at_once_and_replaces_its_namesake(task, organiser, run_jobs):
    with pytest.raises(InputError):
        accepting.add_baseline(Viewer.of(organiser, task), CUT_SHORT)
    for name, quality in (("crf", 0.9), ("majority", 0.7), ("crf", 0.5)):
        accepting.add_baseline(Viewer.of(organiser, task), system_file(quality), name=name)
        run_jobs()
    assert ranked(task) == [("Baseline", "majority"), ("Baseline", "crf")]


@pytest.mark.parametrize(
    "more", [{"description": "With a CRF."}, {"link": "https://team-a.example/"}, {"contrastive": True}]
)
def test_the_same_file_with_other_details_is_no_repeat(task, more):
    first = send(task)
    second = send(task, **more)
    assert second != first
    assert send(task, **more) == second
