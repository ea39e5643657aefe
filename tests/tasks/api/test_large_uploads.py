"""Django keeps an upload of over 2.5 MB in a temporary file, which a service may need more than once."""

from django.core.files.uploadedfile import SimpleUploadedFile

from tasks.models import GoldFile
from tasks.services.files import stored_files
from tests.tasks import builders


def test_a_gold_on_the_disk_serves_several_tracks_and_phases(api, settings):
    settings.FILE_UPLOAD_MAX_MEMORY_SIZE = 0
    golds = [builders.gold_file(), builders.gold_file(corpus=1, name="dev.conll")]
    form = {
        "task_file": SimpleUploadedFile("task.yaml", builders.THREE_PHASES.format(slug="large").encode()),
        "files": [SimpleUploadedFile(gold.name, gold.data) for gold in golds],
    }
    created = api("organiser", organiser=True).post("task-files/", form, format="multipart")
    assert created.status_code == 201
    stored = {stored_files.read(each.file).data for each in GoldFile.objects.all()}
    assert stored == {gold.data for gold in golds}
