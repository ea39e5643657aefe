import pytest

from tasks.disclosure import Viewer
from tasks.services.common.errors import Conflict
from tasks.services.people import teams
from tasks.services.setup import phases
from tests.tasks.builders import make_user, send, standings


def test_a_name_in_published_results_changes_once_and_with_a_note(task, organiser, run_jobs):
    def rename(name):
        teams.update_team(Viewer.of(make_user("team-a"), task), name=name)

    send(task)
    run_jobs()
    rename("Before")
    phases.close_phase(Viewer.of(organiser, task))
    phases.publish_results(Viewer.of(organiser, task))
    rename("After")
    with pytest.raises(Conflict, match="since its results were published"):
        rename("Again")
    board = standings(task)
    assert board.rows[0].team == "After"
    assert [change.reason for change in board.changes] == ["The team Before is now called After."]
