import io
import re
import zipfile

import pytest
from django.core.files.storage import default_storage

from evalsite.common.errors import InputError
from evalsite.scoring.files.sources import Source
from tasks.disclosure import Viewer
from tasks.models import StoredFile, Task
from tasks.services.common import audit
from tasks.services.common.errors import Conflict, Forbidden
from tasks.services.golds import inputs
from tasks.services.golds.parsing import GoldFiles
from tasks.services.setup import content, phases, tasks
from tasks.services.setup.from_file import task_files
from tests.scoring.files.test_archives import tar_of
from tests.shared_data import ROOT
from tests.tasks.builders import (
    SMALLEST,
    THREE_PHASES,
    gold_file,
    make_task,
    make_user,
    ranked,
    send,
    system_file,
)

CONTENT = """\
terms: terms.md
organisers: [colleague]
pages:
  - {title: Data format, file: terms.md}
downloads:
  - {file: data/train.zip, description: Training data}
baselines:
  - {file: crf.conll, name: CRF}
"""
FILES = {
    "terms.md": Source("terms.md", b"# Terms\r\n"),
    "data/train.zip": Source("data/train.zip", b"PK\x03\x04 stays packed"),
    "crf.conll": system_file(),
}


def update(task, text, files=None):
    named = {"gold.conll": gold_file(), "dev.conll": gold_file(corpus=1), **(files or {})}
    return task_files.update_task_from_file(
        Viewer.of(make_user("organiser"), task), Source("task.yaml", text.encode()), named
    )


def zipped(members):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        for name, data in members.items():
            archive.writestr(name, data)
    return Source("task.zip", file.getvalue())


def test_the_smallest_file_gives_a_published_task_with_one_open_phase(task):
    phase = task.phases.get()
    assert (task.draft, task.registration, task.tracks.get().technology) == (False, "open", "ner")
    assert (phase.opens_at, phase.closes_at, phase.blind) == (None, None, False)
    assert (phase.daily_quota, phase.total_quota) == (10, None)


def test_a_tar_of_the_folder_is_sorted_as_a_zip_is(organiser):
    members = {"./demo/task.yaml": b"slug: demo", "./demo/._task.yaml": b"x", "./demo/data/gold": b"a O"}
    task_file, named = task_files.sort_uploads(organiser, [Source("demo.tar.gz", tar_of(members, "gz"))])
    assert (task_file.data, named["data/gold"].data) == (b"slug: demo", b"a O")


def test_listed_phases_have_a_total_quota_by_default(db):
    assert set(make_task(text=THREE_PHASES).phases.values_list("daily_quota", "total_quota")) == {(10, 100)}


def test_pages_downloads_baselines_and_organisers(visitor, run_jobs):
    colleague = make_user("colleague")
    task = make_task(extra=CONTENT, files=FILES)
    run_jobs()
    assert task.terms == content.get_page(Viewer.of(visitor, task), "data-format").text == "# Terms\n"
    with content.open_download(
        Viewer.of(visitor, task), content.list_downloads(Viewer.of(visitor, task)).get().pk
    ) as file:
        assert (file.name, file.read()) == ("train.zip", FILES["data/train.zip"].data)
    assert ranked(task) == [("Baseline", "CRF")]

    def state():
        return audit.audit_log(Viewer.of(colleague, task)).count(), StoredFile.objects.count()

    before = state()
    update(task, SMALLEST.format(slug="demo") + CONTENT, FILES)
    assert (state(), run_jobs()) == (before, 0)


@pytest.mark.parametrize(
    ("extra", "words"),
    [
        ("closes: 03/04/2027", "day and the month"),
        ("time_zone: Atlantis", "no time zone"),
        ("metrics: [f2]", "no metric 'f2'"),
        ("options: {colour: red}", "Bad option"),
        ("tolerance: 1", "one point is 0.01"),
        ("daily_quota: 0", "daily quota"),
        ("registration: closed", "Choose from: open, approved"),
        ("validation: none", "Choose from: rotate, holdout"),
        ("organisers: [nobody]", "no user 'nobody'"),
        ("input: /etc/passwd", "was not sent"),
        ("downloads: [../../manage.py]", "was not sent"),
    ],
)
def test_a_bad_setting_is_named_with_its_line_and_leaves_nothing_behind(db, extra, words, monkeypatch):
    saved, save = [], default_storage.save
    monkeypatch.setattr(default_storage, "save", lambda *file: saved.append(save(*file)) or saved[-1])
    with pytest.raises(InputError, match=f"task.yaml, line 5: .*{words}"):
        make_task(extra=extra)
    assert not Task.objects.exists()
    assert not any(map(default_storage.exists, saved))


def test_a_bad_gold_is_named_by_its_own_file(db):
    with pytest.raises(InputError, match=r"gold\.conll, line 2"):
        make_task(files={"gold.conll": Source("gold.conll", b"a\tO\nb\tNOUN\n")})


def test_a_slug_is_taken_once_and_only_its_organisers_update_it(task):
    with pytest.raises(Conflict, match="taken"):
        make_task("DEMO")
    source = Source("task.yaml", SMALLEST.format(slug="demo").encode())
    with pytest.raises(Forbidden):
        task_files.update_task_from_file(Viewer.of(make_user("other", organiser=True), task), source, {})
    with pytest.raises(InputError, match="slug cannot change"):
        update(task, SMALLEST.format(slug="renamed"))


def test_an_update_keeps_what_the_file_leaves_out(organiser):
    task = make_task(extra="draft: true\n")
    phases.update_phase(Viewer.of(organiser, task), "main", blind=True)
    update(task, SMALLEST.format(slug="demo") + "daily_quota: 3\n")
    task.refresh_from_db()
    assert (task.draft, task.phases.get().blind, task.phases.get().daily_quota) == (True, True, 3)


def test_an_update_may_restructure_a_task_but_never_drops_submissions(task):
    update(task, THREE_PHASES.format(slug="demo"))
    assert [phase.slug for phase in task.phases.all()] == ["dev", "test", "post"]
    assert StoredFile.objects.count() == 6
    send(task, track="ner")
    with pytest.raises(Conflict, match="Teams have submitted"):
        update(task, THREE_PHASES.format(slug="demo").replace("slug: test", "slug: final"))


def test_a_task_is_deleted_with_its_files_unless_teams_have_submitted(task, organiser, run_jobs):
    send(task)
    with pytest.raises(Conflict):
        tasks.delete_task(Viewer.of(organiser, task))
    make_user("colleague")
    other = make_task("other", CONTENT, files=FILES)
    run_jobs()
    tasks.delete_task(Viewer.of(organiser, other))
    assert (Task.objects.get(), StoredFile.objects.count()) == (task, 2)


def test_a_task_keeps_an_organiser(task, organiser):
    with pytest.raises(Conflict, match="at least one"):
        tasks.remove_organiser(Viewer.of(organiser, task), "organiser")
    tasks.add_organiser(Viewer.of(organiser, task), make_user("colleague").username)
    tasks.remove_organiser(Viewer.of(make_user("colleague"), task), "organiser")
    with pytest.raises(Forbidden):
        audit.audit_log(Viewer.of(organiser, task))


def test_the_quick_form_gives_a_draft_that_can_be_published(organiser):
    task = task_files.start_task(organiser, "quick", "Quick", "ner", GoldFiles(gold_file()))
    assert task.draft
    assert not tasks.publish_task(Viewer.of(organiser, task)).draft
    with pytest.raises(Conflict, match="gold"):
        tasks.publish_task(Viewer.of(organiser, tasks.create_task(organiser, "empty", "Empty")))


@pytest.mark.parametrize("pack", [True, False])
def test_a_browser_sends_loose_files_or_a_zip_of_the_folder(organiser, pack):
    text = SMALLEST.format(slug="demo").replace("gold.conll", "./data/gold.conll").encode()
    members = {"mine/task.yaml": text, "mine/data/gold.conll": gold_file().data}
    packed = zipped(members | {"__MACOSX/mine/._task.yaml": b""})
    uploads = [packed] if pack else [Source(name, data) for name, data in members.items()]
    assert (
        task_files.create_task_from_file(organiser, *task_files.sort_uploads(organiser, uploads)).slug
        == "demo"
    )


@pytest.mark.parametrize(
    ("upload", "words"),
    [
        (zipped({"gold.conll": b"x"}), "no task.yaml"),
        (zipped({"a/task.yaml": b"x", "b/task.yaml": b"x"}), "2 task files"),
        (zipped({str(number): b"" for number in range(20_001)}), "more than 20,000 files"),
        (Source("task.zip", b"PK\x03\x04"), "damaged"),
    ],
)
def test_a_doubtful_zip_is_refused(organiser, upload, words):
    with pytest.raises(InputError, match=words):
        task_files.sort_uploads(organiser, [upload])


def test_the_manuals_task_files_work(organiser):
    blocks = re.findall(r"```yaml\n(.*?)```", (ROOT / "docs/organising.md").read_text(), re.DOTALL)
    named = {name: Source(name, b"Text.") for name in ("terms.md", "data.md", "train.zip")}
    for name, corpus in (("gold", 0), ("dev", 1), ("test", 2)):
        named[f"{name}.conll"] = gold = gold_file(corpus)
        named[f"{name}.conllu"] = Source(name, gold.data.replace(b"B-", b""))
    named["crf.conll"] = system_file(corpus=1)
    created = [
        task_files.create_task_from_file(organiser, Source("task.yaml", b.encode()), named) for b in blocks
    ]
    assert [len(inputs.openings(Viewer.of(organiser, task))) for task in created] == [1, 6]
