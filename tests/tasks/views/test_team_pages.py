"""The team pages from a tab that was opened earlier, and what they say of extensions."""

from tasks.disclosure import Viewer
from tasks.models import Invitation, Membership, Phase
from tasks.services.people import placements, teams
from tasks.services.setup import phases, tasks
from tests.tasks.builders import make_task, make_user
from tests.tasks.views.pages import bearer, client_of, post, words

TEAM = "/tasks/demo/team/"


def invitation_to_guest(task):
    post(client_of("host"), "/tasks/demo/enter/", accept_terms="on")
    invitation = teams.invite(Viewer.of(make_user("host"), task), "guest")
    return f"{TEAM}invitations/{invitation.pk}/"


def test_an_old_tab_does_not_leave_a_team_that_was_joined_since(task):
    guest = client_of("guest")
    post(guest, "/tasks/demo/enter/")
    old_tab = guest.get(TEAM)
    old_team = old_tab.context["team"].pk
    assert f'name="seen" value="{old_team}"' in old_tab.text
    post(guest, invitation_to_guest(task), accept="")
    assert "are still in it" in post(guest, TEAM + "leave/", seen=old_team)
    new_team = Viewer.of(make_user("guest"), task).team
    assert "You have left" in post(guest, TEAM + "leave/", seen=new_team.pk)


def test_joining_from_an_old_tab_does_not_accept_new_terms(organiser):
    task = make_task(extra="terms: Old terms.\n")
    guest = client_of("guest")
    invitation = invitation_to_guest(task)
    old_tab = guest.get(TEAM)
    old_terms = old_tab.context["terms_digest"]
    assert f'name="terms_shown" value="{old_terms}"' in old_tab.text
    tasks.update_task(Viewer.of(organiser, task), terms="New terms.")
    join = {"accept": "", "accept_terms": "on"}
    assert "The terms changed" in post(guest, invitation, terms_shown=old_terms, **join)
    new_terms = guest.get(TEAM).context["terms_digest"]
    assert "You have joined" in post(guest, invitation, terms_shown=new_terms, **join)


def test_a_guest_is_told_that_their_extension_stays_behind(task, organiser):
    guest = client_of("guest")
    invitation_to_guest(task)
    Phase.objects.update(closes_at="2098-01-01T00:00Z")
    organising = Viewer.of(organiser, task)
    phases.grant_extension(organising, placements.team_for(organising, "guest").pk, "2099-01-01")
    assert "Your extension does not come along" in words(guest.get(TEAM))
    phases.grant_extension(organising, placements.team_for(organising, "host").pk, "2099-01-01")
    assert "Your extension does not come along" not in words(guest.get(TEAM))


def test_without_a_deadline_there_is_no_form_to_extend_one(task):
    make_user("guest")
    page = post(client_of("organiser"), "/tasks/demo/organise/teams/extend/", username="guest")
    assert "There is nothing to extend" in page
    assert not task.teams.exists()


def test_imported_names_do_not_pass_for_members(task):
    task.teams.create(name="Lab", imported_members=["guest"])
    page = words(client_of("organiser").get("/tasks/demo/organise/teams/"))
    assert "No members here yet (imported with guest)" in page


def test_an_invitation_that_was_accepted_says_so_to_its_team_alone(client, task):
    guest = client_of("guest")
    invitation = invitation_to_guest(task)
    assert "invites you to join" in words(guest.get(invitation, follow=True))
    post(guest, invitation, accept="")
    already = "You are already in the team 'host'."
    assert already in post(guest, invitation, accept="")
    assert already in post(guest, invitation)
    assert already in words(guest.get(invitation, follow=True))
    by_rest = client.post(invitation.replace(TEAM, "/api/v1/"), headers=bearer("guest"))
    assert (by_rest.status_code, by_rest.json()["detail"]) == (409, already)
    assert "'guest' is already in the team" in post(client_of("host"), invitation)
    assert "no such invitation" in post(client_of("stranger"), invitation, accept="")
    post(guest, TEAM + "leave/")
    assert "no such invitation" in post(guest, invitation, accept="")


def test_an_invitation_may_have_the_number_of_a_used_one_after_a_restore(task):
    post(client_of("guest"), invitation_to_guest(task), accept="")
    used = Membership.objects.get(user__username="guest")
    waiting = teams.invite(Viewer.of(make_user("host"), task), make_user("third").username)
    Invitation.objects.filter(pk=waiting.pk).update(id=used.invitation_number)
    assert "The invitation is gone" in post(client_of("host"), f"{TEAM}invitations/{used.invitation_number}/")
    assert not Invitation.objects.exists()
