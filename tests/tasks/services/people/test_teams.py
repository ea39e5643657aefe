import pytest

from evalsite.common.errors import InputError
from tasks.disclosure import Viewer
from tasks.services.common.errors import Conflict, Forbidden, NotFound, QuotaExceeded
from tasks.services.golds import inputs
from tasks.services.people import registration, teams
from tasks.services.setup import phases, tasks
from tasks.services.submissions import history
from tests.tasks.builders import make_task, make_user, ranked, send, team_up


def test_teammates_share_a_row_a_history_and_a_quota(run_jobs):
    task = make_task(extra="total_quota: 2\n")
    team_up(task, "host", "guest")
    teams.update_team(Viewer.of(make_user("guest"), task), name="Pair")
    send(task, "host", name="one")
    send(task, "guest", name="two")
    run_jobs()
    assert ranked(task) == [("Pair", "two")]
    assert [each.sender for each in history.list_submissions(Viewer.of(make_user("host"), task))] == [
        "guest",
        "host",
    ]
    with pytest.raises(QuotaExceeded):
        send(task, "host", name="three")


def test_a_leaver_takes_the_spent_quota_and_leaves_the_scores(run_jobs):
    task = make_task(extra="total_quota: 2\n")
    team_up(task, "host", "guest")
    before = send(task, "host", name="shared")
    teams.leave_team(Viewer.of(make_user("guest"), task))
    send(task, "host", name="later")
    assert inputs.openings(Viewer.of(make_user("guest"), task))[0].quota.remaining == 1
    send(task, "guest", 0.6, name="own")
    with pytest.raises(QuotaExceeded):
        send(task, "guest", name="more")
    with pytest.raises(NotFound):
        history.submission_report(make_user("guest"), before.pk)
    run_jobs()
    assert ranked(task) == [("host", "later"), ("guest", "own")]


def test_forming_a_team_anew_gives_neither_a_fresh_quota_nor_a_second_row(run_jobs):
    task, user = make_task(extra="total_quota: 2\n"), make_user("team-a")
    for name in ("one", "two"):
        send(task, name=name)
        run_jobs()
        with pytest.raises(Conflict, match="withdraws"):
            teams.leave_team(Viewer.of(user, task))
        assert [system for _, system in ranked(task)] == [name]
        teams.leave_team(Viewer.of(user, task), withdraw_entries=True)
    assert ranked(task) == []
    team_up(task, "fresh", "team-a")
    with pytest.raises(QuotaExceeded):
        send(task, "fresh")


def test_a_closed_phases_row_outlives_its_team(task, organiser, run_jobs):
    send(task)
    run_jobs()
    phases.close_phase(Viewer.of(organiser, task))
    team_up(task, "host", "team-a")
    assert ranked(task) == [("team-a", "system")]


def test_an_invitation_is_for_its_guest_alone_and_can_be_dropped_by_either_side(task):
    host, guest, other = map(make_user, ("host", "guest", "other"))
    for dropper in (host, guest):
        invitation = teams.invite(Viewer.of(host, task), "GUEST")
        for act in (teams.accept_invitation, teams.drop_invitation):
            with pytest.raises(NotFound):
                act(other, invitation.pk)
        teams.drop_invitation(dropper, invitation.pk)
        assert not teams.my_invitations(guest)


def test_the_size_of_a_team_is_checked_again_on_joining(db):
    task = make_task(extra="max_team_size: 2\n")
    late = teams.invite(Viewer.of(make_user("host"), task), make_user("late").username)
    team_up(task, "host", "guest")
    with pytest.raises(Conflict, match="at most 2 members"):
        teams.accept_invitation(make_user("late"), late.pk)
    assert [each.user.username for each in teams.my_team(Viewer.of(make_user("host"), task)).members] == [
        "host",
        "guest",
    ]


def test_team_names_differ_in_more_than_case_and_invisible_signs(task):
    registration.enter_task(Viewer.of(make_user("one"), task), team_name="team-a")
    with pytest.raises(InputError, match="already a team"):
        registration.enter_task(Viewer.of(make_user("two"), task), team_name="TEAM-\u200ba\u202e")
    assert send(task, "team-a").team.name == "team-a-2"


def test_terms_come_before_the_input_and_before_submitting(db):
    task, user = make_task(extra="terms: Do not share the data.\n"), make_user("team-a")
    for act in (lambda: send(task), lambda: inputs.input_file(Viewer.of(user, task))):
        with pytest.raises(Forbidden, match="terms"):
            act()
    with pytest.raises(InputError, match="terms"):
        registration.enter_task(Viewer.of(user, task))
    registration.enter_task(Viewer.of(user, task), accept_terms=True)
    send(task)
    with pytest.raises(InputError, match="terms"):
        team_up(task, "team-a", "guest")


def test_terms_added_later_bind_those_who_have_entered(task, organiser):
    send(task)
    tasks.update_task(Viewer.of(organiser, task), terms="New terms.")
    with pytest.raises(Forbidden, match="terms"):
        send(task, seed=1)


def test_approved_registration_cannot_be_passed_by(organiser):
    task, user = make_task(extra="registration: approved\n"), make_user("team-a")
    assert registration.enter_task(Viewer.of(user, task)).status == "pending"
    for act in (lambda: send(task), lambda: inputs.sample_submission(Viewer.of(user, task))):
        with pytest.raises(Forbidden, match="not approved"):
            act()
    registration.review_participant(Viewer.of(organiser, task), "team-a", approve=True)
    send(task)
    with pytest.raises(Forbidden, match="approved you"):
        team_up(task, "team-a", "guest")
    registration.review_participant(Viewer.of(organiser, task), "team-a", approve=False, reason="No licence")
    assert registration.enter_task(Viewer.of(user, task)).status == "rejected"
    with pytest.raises(Forbidden, match="No licence"):
        send(task, seed=1)
