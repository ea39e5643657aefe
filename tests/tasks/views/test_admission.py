"""Every page tells a person the same about what they may do."""

import csv
import io
import zipfile

import pytest
from django.urls import reverse

from evalsite.common.errors import InputError
from tasks.disclosure import Viewer
from tasks.services.people import registration, teams
from tasks.services.setup import phases, tasks
from tests.tasks.builders import make_task, make_user, report, send
from tests.tasks.views.pages import bearer, client_of, post, words

TASK = "/tasks/demo/"


def test_a_disqualified_team_is_told_everywhere_and_offered_no_form(task, organiser, run_jobs):
    sent = send(task)
    run_jobs()
    teams.disqualify_team(Viewer.of(organiser, task), sent.team_id, "Copied work.")
    member, host = client_of("team-a"), client_of("organiser")
    pages = [TASK + tab for tab in ("", "submit/", "submissions/", "team/", "enter/")]
    for address in [*pages, f"/submissions/{sent.pk}/"]:
        page = member.get(address)
        assert "Copied work." in words(page), address
        assert "Primary" not in words(page), address
        assert "<form" not in page.text.partition("<main")[2], address
    home = member.get("/")
    assert ("Copied work." in words(home), TASK + "submit/" in home.text) == (True, False)
    listed = words(host.get(TASK + "organise/submissions/"))
    assert ("Disqualified" in listed, "Primary" in listed) == (True, False)
    assert "Copied work." in member.get("/api/v1/tasks/demo/openings/", headers=bearer("team-a")).text
    files = zipfile.ZipFile(io.BytesIO(host.get(reverse("export-submissions", args=["demo"])).getvalue()))
    (row,) = csv.DictReader(io.StringIO(files.read("index.csv").decode("utf-8-sig")))
    assert (row["primary"].lower(), row["moderation"]) == ("false", "disqualified")

    teams.reinstate_team(Viewer.of(organiser, task), sent.team_id)
    assert (report(sent).primary, report(sent).moderation) == (True, "")


def test_changed_terms_are_put_to_those_who_accepted_the_old_ones(organiser):
    task, member = make_task(extra="terms: Old terms.\n"), client_of("team-a")
    old_form = member.get(TASK + "enter/").context["form"]
    post(member, TASK + "enter/", accept_terms="on")
    tasks.update_task(Viewer.of(organiser, task), title="Renamed", terms="Old  terms.\n")
    assert "Read the terms" not in words(member.get(TASK + "submit/"))
    tasks.update_task(Viewer.of(organiser, task), terms="New terms.")
    assert "Read the terms" in words(member.get(TASK + "submit/"))
    stale = post(member, TASK + "enter/", accept_terms="on", terms_shown=old_form["terms_shown"].value())
    assert "The terms changed after you opened" in stale
    post(member, TASK + "enter/", accept_terms="on")
    assert send(task).team.name == "team-a"


def test_opening_registration_lets_in_those_who_wait_but_not_the_declined(organiser):
    task = make_task(extra="registration: approved\n")
    for name in ("waiting", "declined"):
        registration.enter_task(Viewer.of(make_user(name), task))
    registration.review_participant(Viewer.of(organiser, task), "declined", approve=False, reason="No.")
    tasks.update_task(Viewer.of(organiser, task), registration="open")
    assert list(task.participants.values_list("status", flat=True)) == ["approved", "rejected"]
    send(task, "waiting")


def test_someone_who_has_not_submitted_gets_an_extension_and_sees_it(task, organiser):
    task.phases.update(closes_at="2020-01-01T00:00Z")
    host, late = client_of("organiser"), client_of("late")
    assert "Not open" in words(late.get("/"))
    form = host.post(TASK + "organise/teams/extend/", {"username": "late"})["Location"]
    assert "is granted" in post(host, form, phase="main", closes_at="2099-01-01T12:00")
    card = words(late.get("/"))
    assert ("Not open" in card, "Extended for you" in card) == (False, True)
    team = send(task, "late").team
    with pytest.raises(InputError, match="has passed"):
        phases.grant_extension(Viewer.of(organiser, task), team.pk, "2021-01-01")
