"""Joining, leaving and being moved: what becomes of entries, quota and anonymity."""

import pytest

from evalsite.common.errors import InputError
from tasks.disclosure import Viewer
from tasks.models import Team
from tasks.services.common.errors import Conflict, Forbidden, NotFound, QuotaExceeded
from tasks.services.people import placements, registration, teams
from tasks.services.submissions import history
from tests.tasks.builders import make_task, make_user, ranked, report, send, team_up
from tests.tasks.views.pages import bearer, client_of, post, words

TEAM = "/tasks/demo/team/"


def viewer(name):
    return Viewer.of(make_user(name), "demo")


def sent_by(name):
    return [each.name for each in history.list_submissions(viewer(name))]


def test_someone_declined_and_then_approved_has_their_team_back(task, run_jobs):
    send(task, name="one")
    for approve in (False, False, True, True):
        registration.review_participant(viewer("organiser"), "team-a", approve=approve, reason="Unknown.")
        assert (viewer("team-a").team is not None) == approve
    send(task, name="two")
    run_jobs()
    assert ranked(task) == [("team-a", "two")]
    assert sent_by("team-a") == ["two", "one"]


def test_approval_does_not_undo_a_removal(task):
    team_up(task, "host", "guest")
    teams.remove_member(viewer("host"), "guest")
    for approve in (False, True):
        registration.review_participant(viewer("organiser"), "guest", approve=approve, reason="Unknown.")
    assert viewer("guest").team is None


def test_entries_come_along_and_both_people_are_told_first(run_jobs):
    task = make_task(extra="total_quota: 2\n")
    send(task, "guest", name="one")
    run_jobs()
    send(task, "guest", name="two")
    invitation = teams.invite(viewer("host"), make_user("guest").username)
    for name in ("host", "guest"):
        page = words(client_of(name).get(TEAM))
        assert "2 submissions will come along" in page
        assert "allows 0 submissions in the rest of the phase" in page
    (listed,) = client_of("guest").get("/api/v1/invitations/", headers=bearer("guest")).json()["results"]
    assert "2 submissions will come along" in listed["outcome"][0]
    teams.accept_invitation(make_user("guest"), invitation.pk)
    run_jobs()
    assert ranked(task) == [("host", "two")]
    assert sent_by("host") == ["two", "one"]
    teams.leave_team(viewer("guest"))
    for name in ("host", "guest"):
        with pytest.raises(QuotaExceeded):
            send(task, name, name="three")


def test_a_spent_daily_quota_is_said_to_be_for_today(db):
    send(make_task(extra="daily_quota: 1\ntotal_quota: 2\n"), "guest")
    invitation = teams.invite(viewer("host"), "guest")
    assert teams.invitation_outcome(make_user("guest"), invitation)[0].endswith("allows 0 submissions today.")


def test_entries_past_the_quota_are_withdrawn_only_by_agreement(run_jobs):
    task = make_task(extra="total_quota: 1\n")
    send(task, "host", name="own")
    send(task, "guest", name="brought")
    run_jobs()
    with pytest.raises(Conflict, match="withdraws"):
        team_up(task, "host", "guest")
    assert "1 submission cannot come along" in words(client_of("guest").get(TEAM))
    team_up(task, "host", "guest", withdraw_entries=True)
    assert ranked(task) == [("host", "own")]


def test_moving_entries_gives_no_earlier_member_a_fresh_quota(db):
    task = make_task(extra="total_quota: 1\n")
    team_up(task, "first", "second")
    send(task, "first")
    teams.leave_team(viewer("second"))
    team_up(task, "host", "first", withdraw_entries=True)
    with pytest.raises(QuotaExceeded):
        send(task, "second")


def test_an_invitation_tells_its_sender_nothing_of_an_anonymous_guest(task):
    registration.enter_task(viewer("guest"), anonymous=True)
    send(task, "guest")
    invitation = teams.invite(viewer("host"), "guest")
    assert teams.invitation_outcome(make_user("host"), invitation) == []
    assert "not anonymous" in teams.invitation_outcome(make_user("guest"), invitation)[-1]


def test_an_organiser_hands_over_an_imported_team_and_moves_a_person(task, run_jobs):
    imported = Team.objects.create(task=task, name="Lab", imported_members=["someone"])
    address = f"/tasks/demo/organise/teams/{imported.pk}/members/"
    host = client_of("organiser")
    assert "its members were someone" in words(host.get(address))
    make_user("newcomer")
    send(task)
    for name in ("newcomer", "team-a", "team-a"):
        assert "They are now in Lab" in post(host, address, username=name)
    run_jobs()
    assert ranked(task) == [("Lab", "system")]
    assert sent_by("newcomer") == ["system"]
    with pytest.raises(Forbidden):
        placements.move_person(viewer("team-a"), imported.pk, "organiser")


def test_an_organiser_sees_the_outcome_of_a_move_first_and_again_if_it_changes(run_jobs):
    task = make_task(extra="total_quota: 2\n")
    address = f"/tasks/demo/organise/teams/{send(task, 'host').team_id}/members/"
    registration.enter_task(viewer("guest"), anonymous=True)
    send(task, "guest")
    organiser = client_of("organiser")
    preview = organiser.get(address, {"username": "guest"})
    for said in ("guest leaves guest and joins host", "1 submission will come", "allows 0", "not anonymous"):
        assert said in words(preview)

    send(task, "guest", seed=1)
    changed = organiser.post(address, {"username": "guest", "shown": preview.context["move"].outcome})
    for said in ("Nobody was moved", "2 submissions cannot come along", "Withdraw the entries"):
        assert said in words(changed)
    assert viewer("guest").team.name == "guest"
    agreed = {"shown": changed.context["move"].outcome, "withdraw_entries": "on"}
    for _ in range(2):
        assert "They are now in host" in post(organiser, address, username="guest", **agreed)
    afterwards = words(organiser.get(address, {"username": "guest"}))
    assert "guest is already in host" in afterwards
    assert "Add guest" not in afterwards


def test_the_preview_of_a_move_enters_nobody(task):
    team_id = send(task).team_id
    move = placements.preview_move(viewer("organiser"), team_id, make_user("newcomer").username)
    assert move.outcome == ["newcomer joins team-a."]
    assert viewer("newcomer").participant is None


def test_a_removed_member_sees_only_what_they_sent(task):
    team_up(task, "host", "guest")
    own = send(task, "guest", name="own")
    other = send(task, "host", name="other")
    with pytest.raises(Forbidden, match="joined after you"):
        teams.remove_member(viewer("guest"), "host")
    host = client_of("host")
    assert "no longer in your team" in post(host, TEAM + "remove/", username="guest")
    assert "is not in your team" in post(host, TEAM + "remove/", username="guest")
    assert (report(own).name, sent_by("guest")) == ("own", ["own"])
    with pytest.raises(NotFound):
        history.submission_report(make_user("guest"), other.pk)


@pytest.mark.parametrize("name", ["Baseline", " BASELINES", "The organisers", "Anonymous 0a1b2c"])
def test_no_team_takes_the_name_of_the_sites_own_rows(task, name):
    with pytest.raises(InputError, match="site's own rows"):
        registration.enter_task(viewer("team-a"), team_name=name)
    assert send(task, "baseline").team.name == "baseline-2"


def test_entering_again_names_and_hides_the_team_and_never_unmasks_it(task):
    send(task)
    registration.enter_task(viewer("team-a"), team_name="Lab", anonymous=True)
    registration.enter_task(viewer("team-a"), anonymous=False)
    team = viewer("team-a").team
    assert (team.name, team.anonymous) == ("Lab", True)


def test_someone_who_leaves_an_anonymous_team_stays_anonymous(task):
    registration.enter_task(viewer("team-a"), anonymous=True)
    teams.leave_team(viewer("team-a"))
    assert client_of("team-a").get("/tasks/demo/enter/").context["form"]["anonymous"].value()
    assert send(task).team.anonymous


def test_renaming_confirms_no_anonymous_name(task):
    registration.enter_task(viewer("shy"), team_name="Shy lab", anonymous=True)
    assert teams.update_team(viewer("rival"), name="Shy lab").name == "Shy lab"
    assert viewer("shy").team.name == "Shy lab-2"
    assert "Another team has taken the name" in words(client_of("shy").get(TEAM))
