import errno

import pytest
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.db import OperationalError

from tasks.disclosure import Viewer


@pytest.mark.parametrize("path", ["/tasks/demo/submit/", "/api/v1/tasks/demo/submissions/"])
def test_a_large_or_malformed_upload_gets_a_clear_answer(client, settings, path):
    settings.MAX_UPLOAD_BYTES = 2**20
    large = client.post(path, {"file": ContentFile(b"x" * 2**20, "large.txt")})
    assert large.status_code == 413 and "limit of 1 MB" in large.text
    malformed = client.generic("POST", path, b"x", "multipart/form-data; boundary=")
    assert malformed.status_code == 400 and "malformed" in malformed.text


def test_an_upload_has_room_for_the_files_of_100_tracks(client, db):
    def send(count):
        files = [ContentFile(b"x", f"{number}.txt") for number in range(count)]
        return client.post("/api/v1/tasks/", {"files": files})

    assert send(201).status_code == 401
    assert "may have 400 files" in send(401).text


@pytest.mark.parametrize("path", ["/tasks/demo/", "/api/v1/tasks/demo/"])
def test_a_database_that_is_down_gives_503(client, monkeypatch, path):
    def down(*arguments):
        raise OperationalError("the server's own words")

    monkeypatch.setattr(Viewer, "of", down)
    response = client.get(path)
    assert response.status_code == 503 and response["Retry-After"]
    assert "own words" not in response.text


def test_a_file_that_does_not_fit_leaves_nothing_behind(settings, tmp_path):
    class TooMuch(ContentFile):
        def chunks(self, chunk_size=None):
            yield b"the first half"
            raise OSError(errno.ENOSPC, "No space left on device")

    settings.MEDIA_ROOT = tmp_path
    with pytest.raises(OSError):
        default_storage.save("half", TooMuch(b""))
    assert list(tmp_path.iterdir()) == []
