from datetime import timedelta

import pytest
from django.utils import timezone

from evalsite.scoring.files.sources import Source
from tasks.disclosure import Viewer
from tasks.jobs.leases import claim_next
from tasks.jobs.queue import retry_failed
from tasks.jobs.sweeper import sweep
from tasks.models import ChangeNote
from tasks.services.common.errors import Conflict, QuotaExceeded
from tasks.services.golds import gold_versions
from tasks.services.golds.parsing import GoldFiles
from tasks.services.leaderboards import refits
from tasks.services.people import teams
from tasks.services.setup import phases
from tasks.services.submissions import accepting, entries, retries
from tests.tasks.builders import gold_file, make_task, make_user, ranked, report, send, standings, system_file


def failing(task, team="team-a", quality=0.95, **options):
    submission = send(task, team, quality, **options)
    claim_next("score", "tests").fail("The worker stopped.", final=True)
    return submission


def statuses(submissions):
    return [report(each).status for each in submissions]


def notes():
    return list(ChangeNote.objects.filter(kind="results").order_by("id").values_list("reason", flat=True))


def leaders(task):
    return [team for team, _ in ranked(task)]


@pytest.fixture
def lost(task, organiser, run_jobs):
    """The best submission of a closed phase, which failed."""
    send(task, "team-b", 0.7)
    run_jobs()
    submission = failing(task, name="best")
    phases.close_phase(Viewer.of(organiser, task))
    return submission


def test_publishing_names_failed_submissions_and_waits_for_their_retry(task, organiser, lost, run_jobs):
    with pytest.raises(Conflict, match=rf"Submission {lost.pk} \(team-a, best"):
        phases.publish_results(Viewer.of(organiser, task))
    assert retries.retry_submissions(Viewer.of(organiser, task)).queued == [lost.pk]
    assert retries.retry_submissions(Viewer.of(organiser, task)).queued == []
    with pytest.raises(Conflict, match="has not finished"):
        phases.publish_results(Viewer.of(organiser, task))
    run_jobs()
    phases.publish_results(Viewer.of(organiser, task))
    assert (leaders(task), notes(), retry_failed()) == (["team-a", "team-b"], [], 0)


def test_only_an_organiser_brings_back_what_was_left_out(task, organiser, lost, run_jobs):
    phases.publish_results(Viewer.of(organiser, task), leave_out_failed=True)
    published = standings(task)
    assert notes() == ["The organisers left out 1 submission that could not be scored."]
    assert "published the results without it" in report(lost).reason
    assert retry_failed() == 0
    sweep()
    run_jobs()
    assert standings(task) == published

    retries.retry_submissions(Viewer.of(organiser, task))
    run_jobs()
    assert leaders(task) == ["team-a", "team-b"]
    assert notes()[1:] == ["The organisers had a failed submission of team-a scored again."]
    assert task.events.filter(action="submission retried", actor="organiser").count() == 1


def test_a_corrected_gold_does_not_bring_back_what_was_left_out(task, organiser, lost, run_jobs):
    phases.publish_results(Viewer.of(organiser, task), leave_out_failed=True)
    corrected = Source("gold.conll", gold_file().data.replace(b"B-PER", b"B-LOC", 1))
    gold_versions.set_gold(Viewer.of(organiser, task), GoldFiles(corrected), reason="One tag")
    run_jobs()
    assert (standings(task).gold_version, leaders(task)) == (2, ["team-b"])


def test_publishing_makes_up_for_a_refit_that_failed(task, organiser, run_jobs):
    send(task)
    run_jobs("score")
    claim_next("refit", "tests").fail("The worker stopped.", final=True)
    phases.close_phase(Viewer.of(organiser, task))
    phases.publish_results(Viewer.of(organiser, task))
    published = standings(task)
    assert retry_failed() == 1
    run_jobs()
    assert standings(task) == published


def test_a_refit_that_began_before_publishing_writes_nothing(task, organiser, run_jobs, monkeypatch):
    best = send(task, "team-a", 0.95)
    send(task, "team-b", 0.6)
    run_jobs("score")
    fit, published = refits._fit, []

    def overtaken(*arguments):
        monkeypatch.undo()
        found = fit(*arguments)
        entries.hide_entry(organiser, best.pk, "Used the test data.")
        phases.close_phase(Viewer.of(organiser, task))
        phases.publish_results(Viewer.of(organiser, task))
        published.append(standings(task))
        return found

    monkeypatch.setattr(refits, "_fit", overtaken)
    run_jobs()
    assert [standings(task)] == published


def test_each_ruling_on_published_results_is_shown(task, organiser, run_jobs):
    sent = send(task)
    run_jobs()
    entries.hide_entry(organiser, sent.pk, "Before publishing")
    entries.restore_entry(organiser, sent.pk)
    phases.close_phase(Viewer.of(organiser, task))
    phases.publish_results(Viewer.of(organiser, task))
    entries.hide_entry(organiser, sent.pk, "For the team alone")
    entries.restore_entry(organiser, sent.pk)
    teams.disqualify_team(Viewer.of(organiser, task), sent.team_id, "Two accounts")
    teams.reinstate_team(Viewer.of(organiser, task), sent.team_id)
    baseline = accepting.add_baseline(Viewer.of(organiser, task), system_file(0.5), name="crf")
    entries.withdraw(organiser, baseline.pk)
    assert notes() == [
        "An entry of team-a was hidden.",
        "An entry of team-a was restored.",
        "The team team-a was disqualified.",
        "The team team-a was reinstated.",
        "The baseline crf was added.",
        "The baseline crf was withdrawn.",
    ]


@pytest.mark.parametrize("quota", ["daily_quota", "total_quota"])
@pytest.mark.parametrize("who", ["operator", "organiser"])
def test_a_retry_fills_the_quota_in_order_of_arrival(organiser, run_jobs, quota, who):
    task = make_task(extra=f"{quota}: 2\n")
    sent = [failing(task, seed=seed) for seed in range(3)]
    sent.append(send(task, seed=3))
    run_jobs()
    if who == "operator":
        assert retry_failed() == 1
    else:
        assert retries.retry_submissions(Viewer.of(organiser, task)).over_quota == [sent[1].pk, sent[2].pk]
    run_jobs()
    assert statuses(sent) == ["scored", "failed", "failed", "scored"]
    assert "does not count, because other files have used your team's 2" in report(sent[1]).problems[0].cause


def test_a_retry_counts_against_the_day_of_arrival(organiser, run_jobs):
    task = make_task(extra="daily_quota: 1\n")
    yesterday = failing(task, arrived_at=timezone.now() - timedelta(days=1))
    today = send(task, seed=1)
    retry_failed()
    run_jobs()
    assert statuses([yesterday, today]) == ["scored", "scored"]


def rows(count, changed=0):
    lines = (f"{row},{'ab'[(row + (row < changed)) % 2]}\n" for row in range(count))
    return Source("rows.csv", ("id,label\n" + "".join(lines)).encode())


@pytest.mark.parametrize("quota", ["daily_quota", "total_quota"])
def test_a_corrected_gold_fills_the_quota_in_order_of_arrival(organiser, run_jobs, quota):
    text = f"slug: demo\ntitle: Rows\ntechnology: classification\ngold: rows.csv\n{quota}: 2\n"
    task = make_task(text=text, files={"rows.csv": rows(40)})

    def send_rows(changed):
        submission = accepting.submit(Viewer.of(make_user("team-a"), task), rows(41, changed)).submission
        run_jobs("score")
        return submission

    sent = [send_rows(changed) for changed in range(4)]
    gold_versions.set_gold(Viewer.of(organiser, task), GoldFiles(rows(41)), reason="A row was missing")
    # It fits only the gold that is still to take over.
    sent.append(send_rows(4))
    assert set(statuses(sent)) == {"invalid"}
    run_jobs()
    assert statuses(sent) == ["scored", "scored", "invalid", "invalid", "invalid"]
    assert "does not count" in report(sent[2]).problems[0].cause
    assert [row.submission_id for row in standings(task).rows] == [sent[1].pk]


def test_a_corrected_gold_takes_away_no_score_that_stood(task, organiser, run_jobs):
    sent = [failing(task), send(task, seed=1), send(task, seed=2)]
    run_jobs()
    phases.update_phase(Viewer.of(organiser, task), "main", total_quota=1)
    corrected = Source("gold.conll", gold_file().data.replace(b"B-PER", b"B-LOC", 1))
    gold_versions.set_gold(Viewer.of(organiser, task), GoldFiles(corrected), reason="One tag")
    run_jobs()
    assert statuses(sent) == ["invalid", "scored", "scored"]


def test_a_score_whose_rescoring_failed_keeps_its_place_in_the_quota(organiser, run_jobs):
    task = make_task(extra="total_quota: 1\n")
    sent = send(task)
    run_jobs()
    corrected = Source("gold.conll", gold_file().data.replace(b"B-PER", b"B-LOC", 1))
    gold_versions.set_gold(Viewer.of(organiser, task), GoldFiles(corrected), reason="One tag")
    claim_next("rescore", "tests").fail("The worker stopped.", final=True)
    run_jobs()
    assert report(sent).status == "failed"
    with pytest.raises(QuotaExceeded):
        send(task, seed=1)
    retries.retry_submissions(Viewer.of(organiser, task))
    run_jobs()
    assert report(sent).status == "scored"


def test_the_page_lists_failed_submissions_and_offers_both_ways(client, task, organiser, lost):
    client.force_login(organiser)
    page = client.get("/tasks/demo/organise/results/").content.decode()
    assert all(text in page for text in ("best</a> of team-a", "Retry them", "Publish without them"))
    publish = "/tasks/demo/organise/results/main/publish/"
    assert b"could not be scored: Submission" in client.post(publish, follow=True).content
    client.post(publish, {"leave_out_failed": "yes"})
    assert standings(task).state == "published"
    client.post("/tasks/demo/organise/results/main/retry/")
    assert report(lost).status == "queued"
