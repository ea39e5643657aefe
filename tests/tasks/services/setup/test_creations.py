import io
import zipfile

import pytest

from evalsite.scoring.files.sources import Source
from tasks.disclosure import Viewer
from tasks.models import AuditEvent, Creation, StoredFile, Task
from tasks.services import archives
from tasks.services.common.errors import Conflict
from tasks.services.setup import creations, tasks
from tasks.services.setup.from_file import task_files
from tests.tasks.builders import SMALLEST, gold_file, make_task, make_user
from tests.tasks.services.archives.test_archives import exported
from tests.tasks.views.pages import client_of, post, upload

TASK_FILE = Source("task.yaml", SMALLEST.format(slug="demo").encode())


def counts():
    return [model.objects.count() for model in (Task, StoredFile, AuditEvent)]


def test_the_same_files_give_the_same_task_however_they_are_sent(task):
    before = counts()
    assert make_task() == task
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        archive.writestr("folder/task.yaml", TASK_FILE.data)
        archive.writestr("folder/gold.conll", gold_file().data)
    for sources in ([TASK_FILE, gold_file()], [Source("folder.zip", packed.getvalue())]):
        page = post(client_of("organiser"), "/new/from-file/", uploads=[upload(each) for each in sources])
        assert "The task is created." in page
    assert counts() == before


@pytest.mark.parametrize("with_gold", [False, True])
def test_a_form_that_is_sent_twice_makes_one_task(organiser, with_gold):
    def create(title):
        gold = {"technology": "ner", "gold": upload(gold_file())} if with_gold else {}
        return post(client_of("organiser"), "/new/", title=title, slug="demo", **gold)

    assert "The task is created." in create("Entities")
    before = counts()
    assert "The task is created." in create("Entities")
    assert "is taken by a task of yours" in create("Another")
    assert counts() == before


def test_an_archive_that_is_sent_twice_makes_one_task(task, organiser):
    archive = exported(task)
    copy = archives.import_task(organiser, archive, slug="copy")
    before = counts()
    assert archives.import_task(organiser, archive, slug="copy") == copy
    assert counts() == before
    assert archives.import_task(organiser, archive, slug="second") != copy


@pytest.mark.parametrize("change", [{"extra": "summary: New\n"}, {"files": {"gold.conll": gold_file(1)}}])
def test_another_task_under_the_slug_is_refused(task, change):
    with pytest.raises(Conflict, match="is taken by a task of yours that differs"):
        make_task(**change)


def test_another_organiser_does_not_get_the_task(task):
    other = make_user("other", organiser=True)
    with pytest.raises(Conflict, match=r"is taken\. Choose"):
        task_files.create_task_from_file(other, TASK_FILE, {"gold.conll": gold_file()})


def test_a_task_that_has_changed_since_is_not_passed_off_as_the_one_asked_for(task, organiser):
    tasks.update_task(Viewer.of(organiser, task), title="Renamed")
    with pytest.raises(Conflict, match="is taken"):
        make_task()


def test_a_deleted_task_is_made_anew(task, organiser):
    tasks.delete_task(Viewer.of(organiser, task))
    assert make_task().tracks.exists()


def test_a_twin_that_commits_first_in_another_process_gives_its_task(organiser):
    def overtaken(request):
        request.record(tasks.create_task(organiser, "demo", "Twin"))
        return tasks.create_task(organiser, "demo", "Twin")

    assert creations.create_once(organiser, "twin", overtaken) == Creation.objects.get().task
