"""An input is added or replaced without a correction of the gold."""

import random

import pytest

from evalsite.common.errors import InputError
from evalsite.scoring.files.sources import Source
from tasks.disclosure import Viewer
from tasks.models import ChangeNote, Entry, Evaluation, GoldVersion, Task
from tasks.services import archives
from tasks.services.golds import input_swaps, inputs
from tasks.services.golds.own_inputs import set_input
from tasks.services.setup.from_file import task_files
from tasks.services.submissions import accepting
from tests.tasks import builders
from tests.tasks.builders import make_user, standings
from tests.tasks.views.pages import bearer, client_of, post, upload, words

TASK = "slug: {slug}\ntitle: Synthetic labels\ntechnology: classification\ngold: gold.csv\n"
LABELS = random.Random(0).choices(["yes", "no", "maybe"], k=300)
GOLD = Source(
    "gold.csv", "".join(["id,label\n", *(f"{at},{each}\n" for at, each in enumerate(LABELS))]).encode()
)
PAGE = "/tasks/demo/organise/structure/golds/main/main/input/"


def texts(word="text", order=range(300)):
    return Source("texts.csv", "".join(["id,text\n", *(f"{at},{word} {at}\n" for at in order)]).encode())


def handed_out(task, **place):
    return inputs.input_file(Viewer.of(make_user("organiser"), task), **place).data


@pytest.fixture
def labelled(db, run_jobs):
    """A task whose gold has no text, with one scored file that has no ids."""
    task = builders.make_task(text=TASK, files={"gold.csv": GOLD})
    lines = Source("run.txt", "\n".join(["no"] * 60 + LABELS[60:]).encode())
    accepting.submit(Viewer.of(make_user("team-a"), task), lines)
    run_jobs()
    return task


def by_service(task, file):
    set_input(Viewer.of(make_user("organiser"), task), file)


def by_page(task, file):
    assert "is the input of Main track" in post(client_of("organiser"), PAGE, input=upload(file))


def by_api(task, file):
    headers = bearer("organiser")
    replaces_another = GoldVersion.objects.get().has_input and handed_out(task) != file.data
    answer = client_of("organiser").post(
        "/api/v1/tasks/demo/input/", {"input": upload(file)}, headers=headers
    )
    reminder = "Participants may have the earlier input. Announce that there is a new one."
    assert answer.json() == {
        "name": file.name,
        "leaderboards": ["Main track, Main phase"],
        "warnings": [reminder] if replaces_another else [],
    }


def by_task_file(task, file):
    source = Source("task.yaml", f"{TASK.format(slug='demo')}input: texts.csv\n".encode())
    viewer = Viewer.of(make_user("organiser"), task)
    task_files.update_task_from_file(viewer, source, {"gold.csv": GOLD, "texts.csv": file})


@pytest.mark.parametrize("send", [by_page, by_api, by_task_file])
def test_an_input_is_added_and_replaced_with_no_rescoring(labelled, send):
    before = standings(labelled)
    assert len(before.rows) == 1
    for file in (texts(), texts("mended"), texts("mended")):
        send(labelled, file)
        assert handed_out(labelled) == file.data
    assert standings(labelled) == before
    assert [model.objects.count() for model in (GoldVersion, Evaluation, ChangeNote)] == [1, 1, 0]
    assert labelled.events.filter(action="input changed").count() == 2


def test_the_pages_say_whether_there_is_an_input(labelled, organiser):
    client = client_of("organiser")

    def pages():
        Task.objects.update(draft=True)
        return words(client.get("/tasks/demo/")) + words(client.get("/tasks/demo/organise/"))

    assert "Download the test input" not in pages()
    assert "run their systems on 1 missing" in pages()
    set_input(Viewer.of(organiser, labelled), texts())
    assert "Download the test input" in pages()
    assert "1 missing" not in pages()
    assert "no input to download" not in pages()


@pytest.mark.parametrize("send", [by_service, by_task_file])
def test_an_input_that_holds_the_gold_is_refused(labelled, send):
    send(labelled, texts())
    with pytest.raises(InputError, match="it holds the answers"):
        send(labelled, Source("texts.csv", GOLD.data))
    assert handed_out(labelled) == texts().data


def test_an_input_in_another_order_is_refused_where_it_would_change_a_score(labelled, organiser):
    with pytest.raises(InputError, match="would be scored differently"):
        set_input(Viewer.of(organiser, labelled), texts(order=range(299, -1, -1)))
    assert GoldVersion.objects.get().has_input is False


def test_another_order_is_tried_on_every_file(labelled, organiser, run_jobs, monkeypatch):
    monkeypatch.setattr(input_swaps, "FILES_TRIED", 1)
    accepting.submit(Viewer.of(make_user("team-a"), labelled), Source("run.csv", GOLD.data))
    run_jobs()
    assert Entry.objects.get(primary=True).submission.file.name == "run.csv"
    with pytest.raises(InputError, match="would be scored differently"):
        set_input(Viewer.of(organiser, labelled), texts(order=range(299, -1, -1)))


def test_a_doubtful_input_is_warned_of_and_an_empty_one_refused(organiser):
    viewer = Viewer.of(organiser, builders.make_task(text=TASK, files={"gold.csv": GOLD}))
    by_label = texts(order=sorted(range(300), key=LABELS.__getitem__))
    assert "sorted by label" in " ".join(set_input(viewer, by_label).warnings)
    replaced = " ".join(set_input(viewer, texts(order=range(100))).warnings)
    assert "not have the same ids" in replaced
    assert "Announce that there is a new one" in replaced
    with pytest.raises(InputError, match="is empty"):
        set_input(viewer, Source("texts.csv", b""))


def test_the_input_travels_in_an_archive_with_the_same_scores(labelled, organiser, run_jobs):
    set_input(Viewer.of(organiser, labelled), texts())
    with archives.export_task(Viewer.of(organiser, labelled)) as archive:
        copy = archives.import_task(organiser, Source("task.zip", archive.read()), slug="copy")
    run_jobs()
    assert handed_out(copy) == texts().data
    assert standings(copy, organiser).rows[0].metrics == standings(labelled, organiser).rows[0].metrics


@pytest.mark.parametrize("everywhere", [True, False])
def test_a_phase_that_shares_a_blind_gold_still_waits_for_it(organiser, everywhere):
    task = builders.make_task(text=builders.THREE_PHASES)
    own = Source("raw.txt", b"Running text.\n")
    handed = set_input(Viewer.of(organiser, task), own, phase="test", track="ner", everywhere=everywhere)
    assert len(handed.leaderboards) == (4 if everywhere else 1)
    assert (handed_out(task, phase="post", track="ner") == own.data) == everywhere
    assert "begins once the results of 'Test'" in standings(task, phase="post", track="ner").hidden
