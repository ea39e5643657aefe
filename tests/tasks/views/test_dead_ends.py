"""Ordinary clicks at an awkward moment end on a page that says what happened."""

import re
from datetime import timedelta

import pytest
from django.utils import timezone

from tasks.disclosure import Viewer
from tasks.models import Leaderboard
from tasks.services.people import teams
from tasks.services.setup import phases, tasks
from tasks.services.submissions import entries
from tasks.services.submissions.unranking import UNRANKED
from tests.tasks import builders, several_tracks
from tests.tasks.builders import THREE_PHASES, make_task, make_user, send, standings, system_file
from tests.tasks.views.pages import bearer, client_of, post, row_names, upload, words

pytestmark = pytest.mark.django_db


def close(task):
    task.phases.update(closes_at=timezone.now() - timedelta(minutes=1))


@pytest.mark.parametrize("has_tracks", [False, True])
def test_a_missed_deadline_is_told_on_the_submit_page(has_tracks):
    close(several_tracks.make_task() if has_tracks else make_task())
    file = several_tracks.zipped(several_tracks.outputs()) if has_tracks else system_file()
    client = client_of("late")
    page = post(client, "/tasks/demo/submit/", place="main/", file=upload(file))
    assert "Nothing was submitted. The phase 'Main phase' closed at" in page
    assert "For an extension, ask the organisers" in page
    answer = client.post("/api/v1/tasks/demo/submissions/", {"file": upload(file)}, headers=bearer("late"))
    assert answer.status_code == 403


def test_a_choice_after_the_deadline_is_told_on_the_submission(task, run_jobs):
    sent = send(task)
    run_jobs()
    close(task)
    page = post(client_of("team-a"), f"/submissions/{sent.pk}/change/", change="withdraw")
    assert "The phase has closed, so its entries stand." in page
    assert "See the leaderboard" in page


def test_a_join_before_approval_is_told_on_the_team_page(task, organiser):
    invitation = teams.invite(Viewer.of(organiser, task), make_user("guest").username)
    tasks.update_task(Viewer.of(organiser, task), registration="approved")
    page = post(client_of("guest"), f"/tasks/demo/team/invitations/{invitation.pk}/", accept="")
    assert "once the organisers have approved you" in page
    assert "invites you to join it" in page


@pytest.mark.parametrize(
    "page", ["leaderboard", "submissions", "organise/submissions", "organise/studies", "organise/plan"]
)
def test_a_track_that_a_phase_lacks_leads_to_the_phase(page):
    make_task(text=THREE_PHASES)
    Leaderboard.objects.filter(phase__slug="dev", track__slug="tags").delete()
    answer = client_of("organiser").get(f"/tasks/demo/{page}/?phase=dev&track=tags", follow=True)
    assert answer.redirect_chain == [(f"/tasks/demo/{page}/?phase=dev", 302)]
    assert "The phase 'Development' has no track 'Chunks'. It has: ner." in words(answer)


def test_the_input_of_a_track_that_a_phase_lacks_is_refused_without_other_advice():
    make_task(text=THREE_PHASES)
    Leaderboard.objects.filter(phase__slug="dev", track__slug="tags").delete()
    answer = client_of("team-a").get("/tasks/demo/input/?phase=dev&track=tags")
    assert answer.status_code == 404
    assert "It has: ner. Back to the task" in words(answer)


def test_published_results_are_the_default_until_a_later_phase_has_a_score(organiser, run_jobs):
    task = make_task(text=THREE_PHASES)
    send(task, phase="test", track="ner")
    run_jobs()
    phases.close_phase(Viewer.of(organiser, task), "test")
    phases.publish_results(Viewer.of(organiser, task), "test")
    run_jobs()
    assert [standings(task, track=track).phase for track in (None, "tags", "overall")] == ["test"] * 3
    assert "team-a leads" in words(client_of("reader").get("/tasks/demo/leaderboard/"))

    assert send(task, track="ner").leaderboard.phase.slug == "post"
    run_jobs()
    assert [standings(task, track=track).phase for track in (None, "tags", "overall")] == ["post"] * 3


def test_a_team_is_warned_before_and_after_it_marks_its_last_ranked_entry(task, run_jobs):
    client = client_of("team-a")
    first = send(task)
    second = send(task, seed=1)
    run_jobs()
    assert "would lose its rank" not in client.get(f"/submissions/{second.pk}/").text
    assert UNRANKED not in post(client, f"/submissions/{second.pk}/change/", change="contrastive")

    assert "would lose its rank" in client.get(f"/submissions/{first.pk}/").text
    assert UNRANKED in post(client, f"/submissions/{first.pk}/change/", change="contrastive")
    assert UNRANKED in builders.report(second).warnings

    entries.choose_primary(make_user("team-a"), first.pk)
    assert UNRANKED not in builders.report(second).warnings


def test_the_api_says_that_a_team_is_unranked_and_its_advice_undoes_that(client, task, run_jobs):
    address = f"/api/v1/submissions/{send(task).pk}/"
    run_jobs()

    def mark(contrastive):
        body = {"contrastive": contrastive}
        return client.patch(address, body, "application/json", headers=bearer("team-a")).json()

    (warning,) = mark(True)["warnings"]
    assert "now unranked" in warning
    assert "`contrastive: false`" in warning
    undone = mark(False)
    assert (undone["primary"], undone["warnings"]) == (True, [])


def test_a_contrastive_upload_warns_in_each_track_that_it_leaves_without_a_rank(run_jobs):
    task = several_tracks.make_task()
    send(task, corpus=2, track="en")
    receipt = several_tracks.send(task, several_tracks.outputs(seed=1), contrastive=True)
    run_jobs()
    lines = several_tracks.report(receipt).tracks
    assert [UNRANKED in line.submission.warnings for line in lines] == [False, True, True]


def test_the_headline_names_the_same_rivals_under_any_sort(task, run_jobs):
    for seed in range(6):
        send(task, f"team-{seed}", seed=seed)
    run_jobs()
    client = client_of("reader")
    headlines = set()
    orders = set()
    for sort in ("f1", "precision", "recall"):
        answer = client.get(f"/tasks/demo/leaderboard/?sort={sort}")
        headlines.add(re.search(r'class="verdict">.*could also be first', answer.text)[0])
        orders.add(tuple(row_names(answer)))
    assert len(orders) > 1
    assert len(headlines) == 1
