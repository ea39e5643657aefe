"""`task update` applies what changed in the file, and undoes nothing unasked."""

import pytest
from django.core.files.storage import default_storage
from rest_framework.test import APIClient

from evalsite.scoring.files.sources import Source
from tasks.disclosure import Viewer
from tasks.models import AppliedFile, GoldVersion, Submission
from tasks.services.common.errors import Conflict
from tasks.services.golds import gold_versions
from tasks.services.golds.parsing import GoldFiles
from tasks.services.setup import content, phases, tasks
from tasks.services.setup.from_file import task_files
from tasks.services.setup.from_file.snapshots import take_snapshot
from tasks.services.submissions import entries
from tests.tasks.builders import SMALLEST, THREE_PHASES, gold_file, make_task, make_user, send
from tests.tasks.services.setup.from_file.test_task_files import CONTENT, FILES
from tests.tasks.views.pages import client_of, post, upload

OPEN = "closes: 2099-01-31\n"


def mended(times=1):
    return Source("gold.conll", gold_file().data.replace(b"B-PER", b"B-LOC", times))


def update(task, extra="", *, text=SMALLEST, files=None, **options):
    named = {"gold.conll": gold_file(), "dev.conll": gold_file(corpus=1), **FILES, **(files or {})}
    source = Source("task.yaml", (text.format(slug="demo") + extra).encode())
    return task_files.update_task_from_file(Viewer.of(make_user("organiser"), task), source, named, **options)


def settings_of(changes):
    return [change.setting for change in changes]


@pytest.fixture
def closed(organiser):
    """A task whose gold was corrected, and whose phase was closed, on the site."""
    task = make_task(extra=OPEN)
    gold_versions.set_gold(Viewer.of(organiser, task), GoldFiles(mended()))
    phases.close_phase(Viewer.of(organiser, task))
    return task


def test_the_old_file_keeps_a_correction_and_a_closed_phase(closed):
    before = take_snapshot(closed)
    outcome = update(closed, OPEN + "summary: New.\n")
    assert take_snapshot(closed) == before | {("task", "summary"): "New."}
    assert [str(change) for change in outcome.changes] == ["summary: from '' to 'New.'"]
    assert settings_of(outcome.kept) == ["phase main, closes_at", "phase main, track main, gold"]


def test_a_conflict_is_refused_however_many_updates_came_between(closed):
    update(closed, OPEN + "summary: New.\n")
    before = take_snapshot(closed)
    with pytest.raises(Conflict, match=r"(?s)closes_at.*main, gold.*--prefer file"):
        update(closed, "closes: 2099-02-28\nsummary: Newer.\n", files={"gold.conll": mended(2)})
    assert take_snapshot(closed) == before


@pytest.mark.parametrize(("prefer", "reopened"), [("file", True), ("task", False)])
def test_either_side_can_win_and_the_conflict_is_then_settled(closed, prefer, reopened):
    extra = "closes: 2099-02-28\ndaily_quota: 3\n"
    update(closed, extra, prefer=prefer)
    phase = closed.phases.get()
    assert (phase.closes_at.year == 2099, phase.daily_quota) == (reopened, 3)
    assert update(closed, extra).changes == []


def test_a_file_that_catches_up_with_the_site_is_no_conflict(closed):
    assert update(closed, OPEN, files={"gold.conll": mended()}).changes == []
    assert len(update(closed, OPEN, files={"gold.conll": mended(2)}).changes) == 1


def test_an_old_copy_of_the_folder_does_not_bring_back_its_gold(task):
    update(task, files={"gold.conll": mended()})
    with pytest.raises(Conflict, match="earlier gold"):
        update(task)
    assert update(task, prefer="task").changes == []
    assert GoldVersion.objects.count() == 2


def test_an_old_copy_of_the_file_does_not_bring_back_its_settings(db):
    task = make_task(extra=OPEN + "daily_quota: 5\n")
    update(task, "closes: 2099-02-28\ndaily_quota: 3\n")
    edited_old_copy = OPEN + "daily_quota: 5\nsummary: New.\n"
    with pytest.raises(Conflict, match=r"(?s)closes_at.*daily_quota: from 3 to 5"):
        update(task, edited_old_copy)
    assert settings_of(update(task, edited_old_copy, prefer="task").changes) == ["summary"]
    update(task, "daily_quota: 4\n")
    update(task, "daily_quota: 3\n", prefer="file")
    assert task.phases.get().daily_quota == 3


def test_an_old_copy_of_the_file_does_not_remove_a_later_phase(db):
    two_phases = THREE_PHASES.rpartition("  - {{slug: post")[0]
    task = make_task(text=two_phases)
    update(task, text=THREE_PHASES)
    with pytest.raises(Conflict, match="phase post: from present to absent"):
        update(task, text=two_phases)
    assert update(task, text=two_phases, prefer="task").changes == []


def test_a_dry_run_lists_all_and_leaves_nothing(closed, run_jobs, monkeypatch):
    saved, save = [], default_storage.save
    monkeypatch.setattr(default_storage, "save", lambda *file: saved.append(save(*file)) or saved[-1])
    make_user("colleague")
    before = take_snapshot(closed), AppliedFile.objects.get().settings, closed.events.count()
    outcome = update(closed, "closes: 2099-02-28\n" + CONTENT, dry_run=True)
    assert settings_of(outcome.conflicts) == ["phase main, closes_at"]
    assert {"terms", "page data-format", "download train.zip"} < set(settings_of(outcome.changes))
    assert (take_snapshot(closed), AppliedFile.objects.get().settings, closed.events.count()) == before
    assert saved
    assert not any(map(default_storage.exists, saved))
    assert run_jobs() == 0


def test_what_was_removed_or_added_on_the_site_stays_so(organiser, run_jobs):
    make_user("colleague")
    task = make_task(extra=CONTENT, files=FILES)
    run_jobs()
    tasks.remove_organiser(Viewer.of(organiser, task), "colleague")
    content.remove_page(Viewer.of(organiser, task), "data-format")
    content.remove_download(Viewer.of(organiser, task), task.downloads.get().pk)
    entries.withdraw(organiser, Submission.objects.get().pk)
    phases.add_phase(Viewer.of(organiser, task), "later")
    before = take_snapshot(task)
    assert len(update(task, CONTENT).kept) == 4
    assert take_snapshot(task) == before


def test_a_phase_removed_on_the_site_comes_back_only_when_asked(organiser):
    task = make_task(text=THREE_PHASES)
    phases.remove_phase(Viewer.of(organiser, task), "dev")
    assert update(task, text=THREE_PHASES).changes == []
    edited = THREE_PHASES.replace("Development", "Practice")
    with pytest.raises(Conflict, match="phase dev: from absent to present"):
        update(task, text=edited)
    update(task, text=edited, prefer="file")
    assert task.phases.get(slug="dev").leaderboards.count() == 2


def test_a_new_time_zone_in_the_file_moves_its_deadlines(db):
    task = make_task(extra=OPEN)
    assert "phase main, closes_at" in settings_of(update(task, OPEN + "time_zone: AoE\n").changes)


@pytest.mark.parametrize("prefer", ["file", "task"])
def test_without_a_last_file_every_difference_needs_a_choice(closed, prefer):
    AppliedFile.objects.all().delete()
    with pytest.raises(Conflict, match=r"(?s)No earlier file.*closes_at"):
        update(closed, OPEN)
    assert len(update(closed, OPEN, prefer=prefer).changes) == {"file": 2, "task": 0}[prefer]
    assert settings_of(update(closed, OPEN + "summary: New.\n").changes) == ["summary"]


def test_without_a_last_file_one_that_agrees_is_taken(task):
    AppliedFile.objects.all().delete()
    send(task)
    assert update(task).changes == []
    assert settings_of(update(task, "daily_quota: 3\n").changes) == ["phase main, daily_quota"]


def test_the_page_and_the_api_list_changes(closed):
    def sent():
        text = SMALLEST.format(slug="demo") + "closes: 2099-02-28\n"
        return upload(Source("task.yaml", text.encode())), upload(gold_file())

    host = client_of("organiser")
    page = "/tasks/demo/organise/settings/from-file/"
    assert "Conflict" in post(host, page, uploads=sent(), dry_run="1")
    assert "Nothing was changed" in post(host, page, uploads=sent())
    api = APIClient()
    api.force_authenticate(make_user("organiser"))

    def put(**options):
        task_file, gold = sent()
        fields = {"task_file": task_file, "files": [gold], **options}
        return api.put("/api/v1/tasks/demo/task-file/", fields, format="multipart")

    assert [each["setting"] for each in put(dry_run=True).json()["conflicts"]] == ["phase main, closes_at"]
    assert put().status_code == 409
    assert "Changed phase main, closes_at" in post(host, page, uploads=sent(), prefer="file")
    assert put().json()["changes"] == []


@pytest.mark.parametrize(
    ("earlier", "later"), [("hidden_share: 0.7", "hidden_share: 0"), ("blind: true", "blind: false")]
)
def test_two_phases_on_one_gold_change_together(db, earlier, later):
    text = SMALLEST + "phases: [{{slug: one}}, {{slug: two}}]\n"
    task = make_task(extra=earlier, text=text)
    changes = update(task, later, text=text).changes
    setting = later.partition(":")[0]
    assert settings_of(changes) == [f"phase one, {setting}", f"phase two, {setting}"]
