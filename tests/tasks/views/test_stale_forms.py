"""A form that was opened before someone else's change does not revert it."""

import pytest
from django.urls import reverse

from tasks.disclosure import Viewer
from tasks.models import GoldVersion, Team
from tasks.services.golds import gold_versions
from tasks.services.golds.parsing import GoldFiles
from tasks.services.people import registration, teams
from tasks.services.setup import content, phases, tasks, tracks
from tasks.services.submissions import entries
from tests.tasks.builders import gold_file, make_user, send
from tests.tasks.views.pages import client_of, post, upload, words


class OpenForm:
    """Sends back what the page showed, as a browser does."""

    def __init__(self, user, name, *arguments):
        self.client = client_of(user)
        self.address = reverse(name, args=["demo", *arguments])
        self.read(self.client.get(self.address))

    def read(self, response):
        shown = {field.name: field.value() for field in response.context["form"]}
        self.values = {
            name: value.replace("\n", "\r\n") if isinstance(value, str) else value
            for name, value in shown.items()
            if value is not None and value is not False
        }

    def send(self, **typed):
        response = self.client.post(self.address, self.values | typed)
        if response.status_code == 200:
            self.read(response)
        return response


def test_settings_keep_anothers_terms_and_registration(task, organiser):
    tasks.update_task(Viewer.of(organiser, task), terms="One.\nTwo.\n")
    form = OpenForm("organiser", "task-settings")
    tasks.update_task(Viewer.of(organiser, task), terms="Research only.", registration="approved")
    assert form.send(title="Mine").status_code == 302
    task.refresh_from_db()
    assert (task.title, task.terms, task.registration) == ("Mine", "Research only.", "approved")


def test_the_same_field_is_refused_once_and_keeps_what_was_typed(task, organiser):
    form = OpenForm("organiser", "task-settings")
    tasks.update_task(Viewer.of(organiser, task), title="Theirs", registration="approved")
    assert "It is now 'Theirs'" in words(form.send(title="Mine", summary="Typed."))
    task.refresh_from_db()
    assert (task.title, task.summary) == ("Theirs", "")
    assert form.send().status_code == 302
    task.refresh_from_db()
    assert (task.title, task.summary, task.registration) == ("Mine", "Typed.", "approved")


def test_the_same_change_by_both_is_no_conflict(task, organiser):
    form = OpenForm("organiser", "task-settings")
    tasks.update_task(Viewer.of(organiser, task), title="Ours")
    assert form.send(title="Ours").status_code == 302


def test_a_closed_phase_stays_closed(task, organiser):
    form = OpenForm("organiser", "edit-phase", "main")
    closed_at = phases.close_phase(Viewer.of(organiser, task)).closes_at
    form.send(daily_quota=3)
    assert task.phases.values_list("closes_at", "daily_quota").get() == (closed_at, 3)


def test_a_track_keeps_anothers_settings(task, organiser):
    form = OpenForm("organiser", "edit-track", "main")
    tracks.update_track(
        Viewer.of(organiser, task), "main", ranking_metric="recall", labels=["LOC", "ORG", "PER"]
    )
    assert form.send(language="en").status_code == 302
    assert task.tracks.values_list("ranking_metric", "labels", "language").get() == (
        "recall",
        ["LOC", "ORG", "PER"],
        "en",
    )


def test_a_page_keeps_anothers_text(task, organiser):
    content.save_page(Viewer.of(organiser, task), "call", title="Call", text="Old.")
    form = OpenForm("organiser", "edit-page", "call")
    content.save_page(Viewer.of(organiser, task), "call", text="New.")
    form.send(title="Call for systems")
    assert task.pages.values_list("title", "text").get() == ("Call for systems", "New.")


@pytest.mark.parametrize("anonymous", [True, False])
def test_a_team_keeps_its_anonymity(task, anonymous):
    send(task)
    teams.update_team(Viewer.of(make_user("team-a"), task), anonymous=not anonymous)
    form = OpenForm("team-a", "team")
    teams.update_team(Viewer.of(make_user("team-a"), task), anonymous=anonymous)
    form.send(name="Renamed")
    assert Team.objects.values_list("name", "anonymous").get() == ("Renamed", anonymous)


def test_a_correction_does_not_replace_one_that_came_meanwhile(task, organiser):
    form = OpenForm("organiser", "gold", "main", "main")
    gold_versions.set_gold(Viewer.of(organiser, task), GoldFiles(gold_file(corpus=2)))
    assert "It is now 'version 2'" in words(form.send(gold=upload(gold_file(corpus=3))))
    assert GoldVersion.objects.count() == 2
    assert form.send(gold=upload(gold_file(corpus=3))).status_code == 302
    assert GoldVersion.objects.count() == 3


def test_an_extension_does_not_replace_one_that_came_meanwhile(task, organiser):
    team_id = send(task).team_id
    phases.close_phase(Viewer.of(organiser, task))
    form = OpenForm("organiser", "extend", team_id)
    granted = phases.grant_extension(Viewer.of(organiser, task), team_id, "2099-06-01").closes_at
    assert "Someone changed this" in words(form.send(phase="main", closes_at="2099-01-01T12:00"))
    assert phases.list_extensions(Viewer.of(organiser, task)).get().closes_at == granted


def test_a_ruling_does_not_replace_one_that_came_meanwhile(task, organiser, run_jobs):
    sent = send(task)
    run_jobs()
    host = client_of("organiser")
    page = reverse("submission", args=[sent.pk])
    opened = host.get(page).context["form"]["opened_with"].value()
    entries.disqualify_entry(organiser, sent.pk, "Theirs.")
    said = post(host, page, ruling="hide", reason="Mine.", opened_with=opened)
    assert "as disqualified: Theirs." in said
    assert "Someone changed this" in said


def test_an_old_page_does_not_approve_someone_declined_since(task, organiser):
    tasks.update_task(Viewer.of(organiser, task), registration="approved")
    registration.enter_task(Viewer.of(make_user("guest"), task))
    host = client_of("organiser")
    page = reverse("participants", args=["demo"])
    assert 'name="seen" value="pending"' in host.get(page).text
    registration.review_participant(Viewer.of(organiser, task), "guest", approve=False, reason="No.")
    assert "after you opened the page" in post(host, page, approve="guest", seen="pending")
    assert task.participants.get().status == "rejected"


def test_a_disqualification_does_not_replace_a_colleagues_reason(task, organiser):
    team_id = send(task).team_id
    form = OpenForm("organiser", "disqualify-team", team_id)
    teams.disqualify_team(Viewer.of(organiser, task), team_id, "Theirs.")
    assert "It is now 'Theirs.'" in words(form.send(reason="Mine."))
    assert Team.objects.get().disqualified_for == "Theirs."
    assert form.send(reason="Mine.").status_code == 302
    assert Team.objects.get().disqualified_for == "Mine."


def test_undoing_a_change_after_back_says_that_it_stays(task):
    send(task)
    form = OpenForm("team-a", "team")
    form.send(anonymous="on")
    assert "keeps that newer value" not in words(form.client.get(form.address))
    form.send()
    assert "published” was changed after you opened the form" in words(form.client.get(form.address))
    assert Team.objects.get().anonymous


def test_an_old_form_disqualifies_a_team_that_was_reinstated_since(task, organiser):
    team_id = send(task).team_id
    teams.disqualify_team(Viewer.of(organiser, task), team_id, "Two accounts.")
    form = OpenForm("organiser", "disqualify-team", team_id)
    teams.reinstate_team(Viewer.of(organiser, task), team_id)
    form.send()
    assert Team.objects.get().disqualified_for == "Two accounts."
