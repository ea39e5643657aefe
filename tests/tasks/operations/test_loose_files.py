import os
import time
from contextlib import suppress
from datetime import timedelta

import pytest
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.core.management.color import no_style
from django.db import connection, transaction
from django.db.migrations.recorder import MigrationRecorder
from django.db.models import F

from evalsite.scoring.files.sources import Source
from tasks.disclosure import Viewer
from tasks.models import StoredFile
from tasks.operations.stores import loose_files
from tasks.services import archives
from tasks.services.files import stored_files
from tasks.services.setup import content
from tests.tasks.builders import make_task, send
from tests.tasks.services.archives.test_archives import exported

pytestmark = pytest.mark.django_db
UPLOAD = Source("notes.txt", b"some bytes")


@pytest.fixture(autouse=True)
def _own_folders(settings, tmp_path):
    settings.DATA_FOLDER = tmp_path
    settings.MEDIA_ROOT = tmp_path / "files"


def notes(settings):
    return list(settings.DATA_FOLDER.glob("loose-files/*/*"))


def sweep_after(days, settings):
    then = time.time() - days * 24 * 3600
    for path in settings.DATA_FOLDER.rglob("*"):
        os.utime(path, (then, then))
    loose_files.sweep()


def written_before_a_crash():
    file = stored_files.describe(UPLOAD)
    stored_files.write(file, UPLOAD)
    return file.content.name


def test_a_file_with_no_row_goes_after_a_week_and_nothing_else_does(settings):
    loose = written_before_a_crash()
    # A test's transaction never commits, so this note stays as after a crash just past the commit.
    named = stored_files.store(UPLOAD).content.name
    foreign = default_storage.save(f"ab/{'c' * 30}", ContentFile(b"Another instance's file."))
    sweep_after(6, settings)
    assert default_storage.exists(loose)
    assert len(notes(settings)) == 1
    sweep_after(8, settings)
    assert [default_storage.exists(key) for key in (loose, named, foreign)] == [False, True, True]
    assert not notes(settings)


def test_a_deletion_that_was_cut_short_is_finished_and_one_that_was_undone_is_not(settings):
    deleted = stored_files.store(UPLOAD)
    kept = stored_files.store(UPLOAD)
    loose_files.sweep()
    stored_files.discard(deleted)
    with suppress(ZeroDivisionError), transaction.atomic():
        stored_files.discard(kept)
        raise ZeroDivisionError
    sweep_after(8, settings)
    assert not default_storage.exists(deleted.content.name)
    assert default_storage.exists(kept.content.name)


def test_an_older_database_loses_none_of_the_later_files(
    settings, organiser, run_jobs, django_capture_on_commit_callbacks
):
    with django_capture_on_commit_callbacks(execute=True):
        task = make_task()
        send(task)
        content.add_download(Viewer.of(organiser, task), UPLOAD, "")
        run_jobs()
        archives.import_task(organiser, exported(task), slug="copy")
    assert not notes(settings)
    keys = list(StoredFile.objects.values_list("content", flat=True))
    StoredFile.objects.update(content="gone")
    sweep_after(100, settings)
    assert len(keys) == 6
    assert all(map(default_storage.exists, keys))


def test_another_database_does_not_act_on_the_notes(settings):
    key = written_before_a_crash()
    MigrationRecorder.Migration.objects.update(applied=F("applied") + timedelta(seconds=1))
    sweep_after(100, settings)
    assert default_storage.exists(key)


def test_an_older_copy_of_the_database_does_not_act_on_the_notes(settings):
    stored_files.store(UPLOAD)
    loose_files.sweep()
    # The crash comes just past the commit, and the copy that is put back is from before both files.
    key = stored_files.store(UPLOAD).content.name
    StoredFile.objects.all().delete()
    sequence = {"table": StoredFile._meta.db_table, "column": "id"}
    with connection.cursor() as cursor:
        for statement in connection.ops.sequence_reset_by_name_sql(no_style(), [sequence]):
            cursor.execute(statement)
    loose_files.sweep()
    stored_files.store(UPLOAD)
    loose = written_before_a_crash()
    sweep_after(100, settings)
    assert default_storage.exists(key)
    assert not default_storage.exists(loose)
