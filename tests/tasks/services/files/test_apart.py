from pathlib import Path

import pytest
from django.conf import settings
from django.core.files.uploadedfile import SimpleUploadedFile, TemporaryUploadedFile
from django.db import transaction

from evalsite.common.errors import InputError
from evalsite.scoring.files.sources import Source
from tasks.models import StoredFile, Task
from tasks.services.common.errors import Conflict
from tasks.services.common.validation import FieldError
from tasks.services.files import stored_files
from tasks.services.files.apart import for_each, read_apart, reads_files

reads = []


def content_of(upload):
    reads.append(stored_files.in_transaction())
    return (
        stored_files.read(upload) if isinstance(upload, StoredFile) else stored_files.unpacked(upload)
    ).data


def refuse():
    error = FieldError("input", "Wrong.", "Mend it.")
    error.problems *= 2
    raise error


def query():
    return Task.objects.count()


def on_disk():
    return {path for path in Path(settings.MEDIA_ROOT).rglob("*") if path.is_file()}


@reads_files
def within_transaction(user, step):
    with transaction.atomic(), stored_files.undoing_writes():
        return step()


@pytest.fixture(autouse=True)
def _no_reads_yet():
    reads.clear()


def test_a_read_within_a_transaction_is_done_outside_it_and_the_change_is_made_once(organiser):
    before = on_disk()

    def step():
        return read_apart(content_of, stored_files.store(Source("a.txt", b"text")))

    assert within_transaction(organiser, step) == b"text"
    assert reads == [False]
    assert StoredFile.objects.count() == len(on_disk() - before) == 1


def test_eighty_reads_in_a_loop_share_one_rollback(organiser):
    sources = [Source("a.txt", b"%d" % number) for number in range(80)]
    rounds = []

    def step():
        found = []
        rounds.append(found)
        for_each(sources, lambda source: found.append(read_apart(content_of, source)))

    within_transaction(organiser, step)
    assert rounds == [[], [source.data for source in sources]]


def test_an_answer_is_not_used_for_a_file_that_has_changed_meanwhile(organiser):
    versions = iter([b"old", b"new", b"new"])
    assert (
        within_transaction(organiser, lambda: read_apart(content_of, Source("a", next(versions)))) == b"new"
    )


def test_a_change_that_never_settles_is_refused(organiser):
    numbers = iter(range(1_000))
    with pytest.raises(Conflict, match="kept changing"):
        within_transaction(organiser, lambda: read_apart(str, next(numbers)))


def test_a_refusal_comes_back_whole(organiser):
    with pytest.raises(InputError) as caught:
        within_transaction(organiser, lambda: read_apart(refuse))
    assert (type(caught.value), caught.value.field) == (FieldError, "input")
    assert str(caught.value) == "Wrong. Mend it.\nWrong. Mend it."


def test_a_reader_cannot_use_the_database(organiser, caplog):
    with pytest.raises(RuntimeError):
        within_transaction(organiser, lambda: read_apart(query))
    assert "A reader has no database" in caplog.text


def test_uploads_reach_the_reader_from_memory_and_from_disk(organiser):
    with TemporaryUploadedFile("a.txt", "text/plain", 4, None) as spooled:
        spooled.write(b"disk")
        spooled.flush()
        assert within_transaction(organiser, lambda: read_apart(content_of, spooled)) == b"disk"
    small = SimpleUploadedFile("a.txt", b"memory")
    assert within_transaction(organiser, lambda: read_apart(content_of, small)) == b"memory"
