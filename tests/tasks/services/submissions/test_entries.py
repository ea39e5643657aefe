import pytest

from evalsite.common.errors import InputError
from tasks.disclosure import Viewer
from tasks.services.common import audit
from tasks.services.common.errors import Conflict, Forbidden, NotFound
from tasks.services.people import teams
from tasks.services.setup import phases
from tasks.services.submissions import entries, history
from tests.tasks.builders import make_user, ranked, report, send, standings


@pytest.fixture
def runs(task, run_jobs):
    """Two of team-a's, the better first, with team-b's between them in score."""
    sent = [send(task, quality=0.9, name="first"), send(task, quality=0.6, name="second")]
    send(task, "team-b", 0.75)
    run_jobs()
    return sent


def test_the_latest_is_primary_until_the_team_chooses(task, runs, run_jobs):
    assert ranked(task) == [("team-b", "system"), ("team-a", "second")]
    entries.choose_primary(make_user("team-a"), runs[0].pk)
    send(task, quality=0.5, name="third")
    run_jobs()
    assert ranked(task) == [("team-a", "first"), ("team-b", "system")]
    entries.choose_primary(make_user("team-a"), runs[0].pk, False)
    assert ranked(task)[1] == ("team-a", "third")


def test_a_contrastive_entry_shows_without_a_rank(task, runs):
    entries.mark_contrastive(make_user("team-a"), runs[1].pk)
    assert ranked(task)[0] == ("team-a", "first")
    assert [(row.name, row.rank) for row in standings(task).contrastive] == [("second", None)]


def test_contrastive_entries_are_limited(task):
    for seed in range(entries.MAX_CONTRASTIVE):
        send(task, seed=seed, contrastive=True)
    with pytest.raises(Conflict, match="at most 5"):
        send(task, seed=9, contrastive=True)


def test_withdrawing_is_for_good_and_keeps_the_history(task, runs):
    user = make_user("team-a")
    entries.withdraw(user, runs[1].pk)
    assert ranked(task)[0] == ("team-a", "first")
    with pytest.raises(Conflict, match="withdrawn"):
        entries.choose_primary(user, runs[1].pk)
    listed = history.list_submissions(Viewer.of(user, task))
    assert [(each.name, each.withdrawn) for each in listed] == [("second", True), ("first", False)]


@pytest.mark.parametrize("change", [entries.choose_primary, entries.mark_contrastive, entries.withdraw])
def test_only_the_team_chooses_and_only_until_the_deadline(task, runs, organiser, change):
    with pytest.raises(NotFound):
        change(make_user("team-b"), runs[0].pk)
    with pytest.raises(Forbidden, match="own choice"):
        change(organiser, runs[0].pk)
    phases.close_phase(Viewer.of(organiser, task))
    with pytest.raises(Forbidden, match="closed"):
        change(make_user("team-a"), runs[0].pk)


def test_a_hidden_entry_gives_way_and_its_team_learns_why(task, runs, organiser):
    with pytest.raises(InputError, match="reason"):
        entries.hide_entry(organiser, runs[1].pk, " ")
    entries.hide_entry(organiser, runs[1].pk, "Sent by mistake")
    assert ranked(task)[0] == ("team-a", "first")
    assert "mistake" not in repr(standings(task))
    assert report(runs[1]).reason == "Sent by mistake"
    event = audit.audit_log(Viewer.of(organiser, task))[0]
    assert (event.actor, event.action, "Sent by mistake" in event.detail) == (
        "organiser",
        "entry hidden",
        True,
    )
    entries.restore_entry(organiser, runs[1].pk)
    assert ranked(task)[1] == ("team-a", "second")


def test_a_disqualified_entry_is_listed_without_a_score_and_its_team_cannot_undo_that(task, runs, organiser):
    entries.disqualify_entry(organiser, runs[1].pk, "Trained on the test set")
    assert ranked(task) == [("team-b", "system")]
    assert [(row.reason, row.metrics) for row in standings(task).disqualified] == [
        ("Trained on the test set", {})
    ]
    with pytest.raises(Conflict):
        entries.withdraw(make_user("team-a"), runs[1].pk)
    with pytest.raises(Forbidden):
        entries.restore_entry(make_user("team-a"), runs[1].pk)


def test_a_disqualified_team_leaves_the_ranking_and_the_model(task, runs, organiser, run_jobs):
    teams.disqualify_team(Viewer.of(organiser, task), runs[0].team_id, "Several accounts")
    run_jobs()
    assert ranked(task) == [("team-b", "system")]
    assert standings(task).models["f1"].systems == 1
    with pytest.raises(Forbidden, match="Several accounts"):
        send(task, seed=5)
    with pytest.raises(Forbidden):
        teams.leave_team(Viewer.of(make_user("team-a"), task), withdraw_entries=True)
    teams.reinstate_team(Viewer.of(organiser, task), runs[0].team_id)
    assert len(ranked(task)) == 2


def test_a_disqualified_team_cannot_take_its_row_off_the_list(task, organiser, run_jobs):
    sent = send(task)
    run_jobs()
    teams.disqualify_team(Viewer.of(organiser, task), sent.team_id, "Trained on the test set.")
    for change in (entries.withdraw, entries.mark_contrastive):
        with pytest.raises(Forbidden, match="disqualified"):
            change(make_user("team-a"), sent.pk)
    assert [row.team for row in standings(task).disqualified] == ["team-a"]
