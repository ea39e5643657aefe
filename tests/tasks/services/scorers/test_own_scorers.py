"""A track that its organisers score on their own machine."""

import io
import zipfile
from datetime import timedelta

import pytest
from django.utils import timezone

from evalsite.scoring.files.sources import Source
from evalsite.scoring.scorers.description import StatedMetric
from evalsite.scoring.scorers.figures import Failed, MetricFigures, Scored
from tasks.disclosure import Viewer
from tasks.jobs.sweeper import sweep
from tasks.models import Evaluation, GoldVersion, ScorerContact, Submission
from tasks.models.jobs import Job
from tasks.operations import health
from tasks.services import archives
from tasks.services.common.errors import Conflict, Forbidden, QuotaExceeded
from tasks.services.golds import gold_versions, inputs
from tasks.services.golds.leaks import copies
from tasks.services.golds.parsing import GoldFiles
from tasks.services.paper import exports
from tasks.services.scorers import claiming, logs, status
from tasks.services.setup import notices, phases
from tasks.services.setup.from_file import task_files
from tasks.services.studies import task_studies
from tasks.services.submissions import accepting, entries, retries
from tasks.services.submissions.limits import allowances, quotas
from tests.scorers.hosted import COMMAND, VERSION, accuracy, as_organiser, claim, post, run, serve, tags
from tests.tasks.builders import gold_file, make_task, make_user, report, send, standings, system_file

ESCAPED = COMMAND.replace("{", "{{").replace("}", "}}")
BARE = f"slug: {{slug}}\ntitle: Synthetic\ngold: gold.conll\nscorer: {ESCAPED}\n"
STATED = BARE.replace("scorer: ", "scorer:\n  metrics: {{accuracy: proportion}}\n  command: ")
NEWER = "b" * 12


@pytest.fixture
def task(db):
    return make_task(text=STATED)


def true_accuracy(quality):
    gold, system = (
        [line for line in file.data.splitlines() if b"\t" in line]
        for file in (gold_file(), system_file(quality))
    )
    return sum(map(bytes.__eq__, gold, system)) / len(gold)


def value(submission):
    return report(submission).metrics["accuracy"]["value"]


def update(task, text, version):
    source = Source("task.yaml", text.format(slug=task.slug).encode())
    named = {"gold.conll": gold_file()}
    return task_files.update_task_from_file(as_organiser(task), source, named, {"main": version})


def quota_used(task, username="team-a"):
    viewer = Viewer.of(make_user(username), task)
    return quotas.quota_of(viewer, viewer.leaderboards[0]).used_in_total


def expire_leases():
    Job.objects.filter(state="running").update(lease_ends_at=timezone.now() - timedelta(seconds=1))
    sweep()


def zipped(members):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        for name, data in members.items():
            archive.writestr(name, data)
    return Source("output.zip", file.getvalue())


def test_submissions_wait_for_days_and_everyone_sees_for_what(task, run_jobs):
    first, second = send(task), send(task, "team-b")
    assert (report(first).status, report(second).place_in_queue) == ("queued", 2)
    run_jobs()
    Job.objects.update(created_at=timezone.now() - timedelta(days=9))
    sweep()
    assert health.queue_moves()
    assert health.leases_are_swept()
    assert (report(second).place_in_queue, report(second).waiting_for) == (2, status.NOT_RUNNING)
    assert "2 submissions waiting" in notices.task_notices(as_organiser(task))[0]

    job = claim(task).job
    ScorerContact.objects.update(at=timezone.now() - timedelta(hours=1))
    Job.objects.filter(state="running").update(started_at=timezone.now() - timedelta(hours=1))
    assert report(first).status == "running"
    assert (report(second).place_in_queue, report(second).waiting_for) == (1, None)
    post(task, job, run(task, job))
    score = report(first).metrics["accuracy"]
    assert score["low"] < score["value"] < score["high"]
    assert score["value"] == pytest.approx(true_accuracy(0.8), abs=5e-5)


def test_a_job_outlives_any_number_of_scorers_and_is_scored_once(task, run_jobs):
    sent = send(task)
    run_jobs()
    for _ in range(5):
        lost = claim(task).job
        outcome = run(task, lost)
        expire_leases()
    assert (report(sent).status, Job.objects.get(kind="scorer").attempts) == ("queued", 0)
    job = claim(task).job
    assert claim(task).job is None
    with pytest.raises(claiming.JobPassedOn):
        post(task, lost, Failed("Too late."))
    assert post(task, job, outcome).status == "scored"
    with pytest.raises(claiming.JobPassedOn):
        post(task, job, Failed("Again."))
    assert report(sent).status == "scored"


def test_a_file_that_brings_the_machine_down_holds_up_no_other(task, run_jobs):
    first, second = send(task), send(task, "team-b")
    run_jobs()
    assert claim(task).job.submission == first.pk
    expire_leases()
    assert claim(task).job.submission == second.pk


def test_a_job_is_not_reached_through_another_task(task, run_jobs):
    other = make_task("other", text=STATED)
    send(task)
    run_jobs()
    assert claim(other).job is None
    with pytest.raises(claiming.JobPassedOn):
        claiming.held_job(as_organiser(other), claim(task).job.lease)


def test_a_failure_is_free_and_only_organisers_read_why_until_it_is_retried(task, run_jobs):
    def broken(gold, system):
        raise ValueError("SECRETTYPE\0")

    sent = send(task)
    serve(task, run_jobs, broken)
    assert (report(sent).status, quota_used(task)) == ("failed", 0)
    assert "SECRETTYPE" not in repr(report(sent))
    assert "SECRETTYPE" in logs.read_log(as_organiser(task), sent)
    with pytest.raises(Forbidden):
        logs.read_log(Viewer.of(make_user("team-a"), task), sent)
    assert any("failed on 1 submission" in each for each in notices.task_notices(as_organiser(task)))
    retries.retry_submissions(as_organiser(task))
    serve(task, run_jobs)
    assert (report(sent).status, quota_used(task)) == ("scored", 1)


def test_the_scorer_can_call_a_file_invalid(task, run_jobs):
    sent = accepting.submit(Viewer.of(make_user("team-a"), task), system_file(documents=3)).submission
    serve(task, run_jobs)
    assert (report(sent).status, quota_used(task)) == ("invalid", 0)
    assert report(sent).problems[0].cause == "It has another number of tokens than the input."


def test_files_with_no_score_are_bounded_each_day(task, run_jobs, monkeypatch):
    monkeypatch.setattr(allowances, "WASTED_BYTES_A_DAY", 1)
    accepting.submit(Viewer.of(make_user("team-a"), task), system_file(documents=3))
    send(task)
    serve(task, run_jobs)
    with pytest.raises(QuotaExceeded, match="got no score"):
        send(task, quality=0.5)
    Submission.objects.update(received_at=timezone.now() - timedelta(hours=25))
    assert report(send(task, quality=0.5)).status == "queued"


@pytest.mark.parametrize(
    ("metrics", "cause"),
    [
        ({"accuracy": MetricFigures(7, reason="refused")}, "outside its scale"),
        ({"accuracy": MetricFigures(0.5, cuts=[0.5])}, "one for each cut"),
        ({"accuracy": MetricFigures(0.9, items=[0.5] * 150)}, "not the mean"),
        ({"other": MetricFigures(0.5, reason="refused")}, "did not report"),
    ],
)
def test_impossible_figures_fail_the_submission(task, run_jobs, metrics, cause):
    sent = send(task)
    run_jobs()
    assert cause in post(task, claim(task).job, Scored(metrics)).message
    assert (report(sent).status, quota_used(task)) == ("failed", 0)


def test_a_zip_that_leaves_its_folder_is_invalid_with_no_scorer(task, run_jobs):
    viewer = Viewer.of(make_user("team-a"), task)
    unsafe = zipped({"../a.txt": "a", "b.txt": "b"})
    assert not inputs.check_format(viewer, unsafe).valid
    checked = inputs.check_format(viewer, zipped({"a.txt": "a", "b.txt": "b"}))
    assert checked.valid
    assert "Only the packing" in checked.warnings[0]
    sent = accepting.submit(viewer, unsafe).submission
    run_jobs()
    assert report(sent).status == "invalid"
    assert claim(task).job is None


def test_a_changed_scorer_rescores_and_the_earlier_one_claims_nothing(task, run_jobs):
    scored = send(task)
    serve(task, run_jobs)
    waiting = send(task, "team-b")
    run_jobs()
    answer = claim(task, NEWER)
    assert answer.job is None
    assert "task update" in answer.refusals["main"]
    assert any(NEWER in each for each in notices.task_notices(as_organiser(task)))

    assert update(task, STATED, NEWER).conflicts == []
    run_jobs()
    assert claim(task).job is None
    assert value(scored) == pytest.approx(true_accuracy(0.8), abs=5e-5)
    assert serve(task, run_jobs, lambda gold, system: {"accuracy": 0.25}, version=NEWER) == 2
    assert (value(scored), value(waiting), report(scored).gold_version) == (0.25, 0.25, 2)
    # The job for the earlier version must not keep the results from being published.
    sweep()
    run_jobs()
    assert not Evaluation.objects.filter(status="queued").exists()
    assert quota_used(task, "team-b") == 1


def failing_below(least):
    def scorer(gold, system):
        if accuracy(gold, system)["accuracy"] < least:
            raise ValueError("Broken.")
        return {"accuracy": 0.25}

    return scorer


@pytest.mark.parametrize("broken", [failing_below(1), lambda gold, system: {"invalid": "No."}])
def test_a_broken_scorer_does_not_take_over_until_it_is_mended(task, run_jobs, broken):
    sent = send(task)
    serve(task, run_jobs)
    update(task, STATED, NEWER)
    serve(task, run_jobs, broken, version=NEWER)
    assert [row.best_rank for row in standings(task).rows] == [1]
    assert value(sent) == pytest.approx(true_accuracy(0.8), abs=5e-5)
    assert any("keeps its earlier scores" in each for each in notices.task_notices(as_organiser(task)))
    update(task, STATED, "c" * 12)
    serve(task, run_jobs, failing_below(0), version="c" * 12)
    assert (value(sent), report(sent).gold_version) == (0.25, 3)


@pytest.mark.parametrize("way_out", ["retry", "hide"])
def test_one_failed_rescoring_holds_the_takeover_and_the_results_back(task, run_jobs, way_out):
    good, poor = send(task, quality=0.9), send(task, "team-b", 0.2)
    serve(task, run_jobs)
    update(task, STATED, NEWER)
    serve(task, run_jobs, failing_below(true_accuracy(0.6)), version=NEWER)
    phases.close_phase(as_organiser(task), "main")
    with pytest.raises(Conflict, match=rf"none to 1 submission \({poor.pk}\)"):
        phases.publish_results(as_organiser(task))
    assert report(good).gold_version == 1
    if way_out == "retry":
        assert retries.retry_submissions(as_organiser(task)).queued == [poor.pk]
    else:
        entries.hide_entry(make_user("organiser"), poor.pk, "It cannot be read.")
    serve(task, run_jobs, failing_below(0), version=NEWER)
    assert value(good) == 0.25
    assert len(standings(task).rows) == (2 if way_out == "retry" else 1)


def test_a_corrected_gold_is_rescored(task, run_jobs):
    sent = send(task)
    serve(task, run_jobs)
    before = value(sent)
    mended = Source("gold.conll", gold_file().data.replace(b"B-PER", b"B-LOC", 30))
    gold_versions.set_gold(as_organiser(task), GoldFiles(mended))
    assert serve(task, run_jobs) == 1
    assert value(sent) < before


def test_a_bare_command_gets_its_metrics_from_the_first_result(db, run_jobs):
    task = make_task(text=BARE)
    sent = [send(task, quality=0.9), send(task, "team-b", 0.6)]
    run_jobs()
    jobs = [claim(task).job for _ in sent]
    for job, outcome in [(job, run(task, job)) for job in jobs]:
        post(task, job, outcome)
    run_jobs()
    assert [value(each) for each in sent] == pytest.approx([true_accuracy(0.9), true_accuracy(0.6)], abs=5e-5)
    assert [(row.best_rank, row.worst_rank) for row in standings(task).rows] == [(1, 1), (2, 2)]
    assert VERSION in GoldVersion.objects.get().signatures["accuracy"]
    assert update(task, BARE, NEWER).conflicts == []
    assert serve(task, run_jobs, version=NEWER) == 2
    assert report(sent[0]).gold_version == 2


def test_a_task_from_the_form_takes_all_from_its_first_scorer(organiser, run_jobs):
    task = task_files.start_task(organiser, "formed", "Formed", "scorer", GoldFiles(gold_file()))
    for quality in (0.9, 0.6):
        accepting.add_baseline(as_organiser(task), system_file(quality), name=str(quality))
    serve(task, run_jobs, metrics=(StatedMetric("accuracy", direction="lower"),))
    assert [row.name for row in standings(task, organiser).rows] == ["0.6", "0.9"]
    assert claim(task, NEWER).refusals


def test_tracks_still_share_a_gold_once_one_has_its_version(db):
    task = make_task(text=STATED + "tracks: [{{slug: main}}, {{slug: other}}]\n")
    claim(task)
    one, other = GoldVersion.objects.all()
    assert one.digest != other.digest
    assert copies.are_same_gold(one, other)


def test_a_hidden_part_is_published_exported_and_archived_with_no_scorer(organiser, run_jobs):
    task = make_task(text=STATED, extra="closes: 2998-01-01\nhidden_share: 0.5\n")
    sent = [send(task, quality=0.9), send(task, "team-b", 0.6)]
    serve(task, run_jobs)
    public = value(sent[0])
    late = send(task, "team-c", 0.7)
    phases.close_phase(as_organiser(task), "main")
    run_jobs()
    with pytest.raises(Conflict, match="not finished"):
        phases.publish_results(as_organiser(task))
    logs.save_log(sent[0].pk, "", "Printed.")
    with archives.export_task(as_organiser(task)) as archive:
        copy = archives.import_task(organiser, Source("task.zip", archive.read()), slug="copy")
    assert logs.read_log(as_organiser(copy), Submission.objects.filter(leaderboard__phase__task=copy).last())

    rows = []
    for each in (task, copy):
        assert serve(each, run_jobs) == 1
        phases.publish_results(as_organiser(each))
        rows.append([(row.metrics, row.best_rank, row.worst_rank) for row in standings(each).rows])
    assert rows[0] == rows[1]
    assert rows[0][0][1:] == (1, 1)
    hidden = report(sent[0]).metrics["accuracy"]
    assert hidden["low"] < hidden["value"] < hidden["high"]
    assert min(public, hidden["value"]) < true_accuracy(0.9) < max(public, hidden["value"])
    assert report(late).part == "hidden"
    for kind in exports.FORMATS:
        assert b"team-c" in exports.export_results(as_organiser(task), kind).data


def test_a_scorer_that_refuses_the_parts_of_a_gold_fails_and_says_what_to_set(db, run_jobs):
    def only_whole(gold, system):
        return {"accuracy": 0.5} if len(tags(gold)) == 1200 else {"invalid": "Too short."}

    task = make_task(text=STATED, extra="closes: 2998-01-01\nhidden_share: 0.5\n")
    sent = send(task)
    serve(task, run_jobs, only_whole)
    assert report(sent).status == "failed"
    assert "`hidden_share` to 0" in logs.read_log(as_organiser(task), sent)


def test_a_study_of_totals_has_no_model(task, run_jobs):
    for number, quality in enumerate((0.9, 0.7, 0.5)):
        send(task, f"team-{number}", quality)
    serve(task, run_jobs)
    started = task_studies.start_study(as_organiser(task))
    run_jobs()
    study = task_studies.find_study(as_organiser(task), started.id)
    assert (study.status, study.has_model) == ("done", False)
