import json
import stat
from zipfile import ZipFile

import pytest
from django.contrib.auth.models import User
from django.core.files.storage import default_storage
from django.core.management import call_command
from knox.models import AuthToken

from evalsite.common.errors import InputError
from tasks.models import StoredFile, Submission
from tasks.operations.backups.restoring import restore_backup
from tasks.operations.backups.writing import write_backup
from tasks.services.people.accounts import create_token
from tasks.services.scorers import logs, tokens
from tests.scorers import hosted
from tests.tasks.builders import PASSWORD, make_task, make_user, report, send
from tests.tasks.services.scorers.test_own_scorers import STATED, expire_leases


@pytest.fixture
def archive(transactional_db, run_jobs, settings, tmp_path):
    settings.MEDIA_ROOT = tmp_path / "old"
    task = make_task()
    send(task, "team-a", 0.9)
    run_jobs()
    send(task, "team-b", 0.7)
    return tmp_path / "backup.zip"


@pytest.fixture
def empty_instance(settings, tmp_path):
    def empty():
        call_command("flush", interactive=False)
        settings.MEDIA_ROOT = tmp_path / "new" / "files"

    return empty


def rewrite(archive, change):
    with ZipFile(archive) as old:
        entries = {name: old.read(name) for name in old.namelist()}
    change(entries)
    with ZipFile(archive, "w") as new:
        for name, content in entries.items():
            new.writestr(name, content)


def test_a_restore_keeps_rows_logins_and_waiting_jobs(archive, empty_instance, run_jobs, client):
    token = create_token(make_user("team-a"), "laptop")[1]
    before = [list(model.objects.order_by("pk").values()) for model in (Submission, AuthToken, User)]
    assert write_backup(archive) == []
    assert stat.S_IMODE(archive.stat().st_mode) == 0o600
    empty_instance()
    restore_backup(archive)
    assert [list(model.objects.order_by("pk").values()) for model in (Submission, AuthToken, User)] == before
    assert make_user("team-a").check_password(PASSWORD)
    assert make_user("organiser").has_perm("tasks.organise")
    run_jobs()
    board = client.get("/api/v1/tasks/demo/leaderboard/", headers={"Authorization": f"Bearer {token}"})
    assert [row["team"] for row in board.json()["rows"]] == ["team-a", "team-b"]


def test_a_restore_keeps_a_scorers_token_its_log_and_the_job_that_it_held(archive, empty_instance, run_jobs):
    task = make_task("own", text=STATED)
    secret = tokens.create_token(hosted.as_organiser(task), "gpu")[1]
    sent = send(task)
    run_jobs()
    assert hosted.claim(task).job
    logs.save_log(sent.pk, "", "Printed.")
    write_backup(archive)
    empty_instance()
    restore_backup(archive)
    assert tokens.find_token(secret).task == task
    assert logs.read_log(hosted.as_organiser(task), sent) == "Printed."
    expire_leases()
    assert hosted.serve(task, run_jobs) == 1
    assert report(sent).status == "scored"


def test_a_restore_never_replaces_data(archive):
    write_backup(archive)
    make_user("newcomer")
    with pytest.raises(InputError, match="already holds data"):
        restore_backup(archive)
    assert User.objects.filter(username="newcomer").exists()


def test_a_missing_file_is_named_and_the_rest_is_saved(archive, empty_instance):
    name = Submission.objects.first().file.content.name
    default_storage.delete(name)
    assert write_backup(archive) == [name]
    empty_instance()
    restore_backup(archive)
    assert Submission.objects.count() == 2


def from_a_later_version(entries):
    manifest = json.loads(entries["manifest.json"])
    manifest["migrations"].append(["tasks", "9999_later"])
    entries["manifest.json"] = json.dumps(manifest)


def without_a_file(entries):
    del entries[next(name for name in entries if name.startswith("files/"))]


def with_a_file_outside_its_folder(entries):
    rows = [json.loads(line) for line in entries["tables/tasks.storedfile.jsonl"].splitlines()]
    rows[0]["content"] = "../escaped"
    entries["tables/tasks.storedfile.jsonl"] = "\n".join(map(json.dumps, rows))
    entries["files/../escaped"] = b"text"


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (from_a_later_version, "later evalsite"),
        (without_a_file, "damaged"),
        (with_a_file_outside_its_folder, "damaged"),
        (lambda entries: entries.update({"tables/auth.user.jsonl": b""}), "damaged"),
        (lambda entries: entries.update({"tables/auth.user.jsonl": b"[1]"}), "damaged"),
        (lambda entries: entries.pop("manifest.json"), "not a backup"),
    ],
)
def test_a_bad_archive_is_refused_and_leaves_the_instance_empty(archive, empty_instance, change, message):
    write_backup(archive)
    rewrite(archive, change)
    empty_instance()
    with pytest.raises(InputError, match=message):
        restore_backup(archive)
    assert not StoredFile.objects.exists() and not User.objects.exists()
    assert not list(archive.parent.rglob("escaped"))


def test_paths_that_cannot_be_used(archive):
    with pytest.raises(InputError, match="cannot be written: No such file"):
        write_backup(archive / "in" / "no" / "folder")
    with pytest.raises(InputError, match="No such file"):
        restore_backup(archive)
    write_backup(archive)
    archive.write_bytes(archive.read_bytes()[:-200])
    with pytest.raises(InputError, match="damaged"):
        restore_backup(archive)
