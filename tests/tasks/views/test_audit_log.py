from datetime import UTC, datetime

from tasks.disclosure import Viewer
from tasks.services.setup import phases, tasks
from tests.tasks.builders import make_task
from tests.tasks.views.pages import client_of, words


def test_the_log_names_settings_as_the_pages_do_and_gives_times_in_the_tasks_zone(organiser):
    task = make_task(extra="time_zone: Asia/Tokyo\n")
    viewer = Viewer.of(organiser, task)
    phases.update_phase(viewer, task.phases.get().slug, closes_at="2099-03-01 09:00", daily_quota=None)
    tasks.update_task(viewer, max_team_size=4, summary="A long summary. " * 10)
    tasks.update_task(viewer, summary="A long summary. " * 11)
    task.events.update(at=datetime(2030, 1, 1, 20, tzinfo=UTC))
    page = words(client_of("organiser").get("/tasks/demo/organise/log/"))
    assert "deadline from none to 2099-03-01 09:00 Asia/Tokyo; submissions a day from 10 to none" in page
    assert "largest team from none to 4" in page
    assert "summary edited" in page
    assert "2 Jan 2030, 05:00 Asia/Tokyo" in page
