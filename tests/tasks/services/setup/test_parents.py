"""A multi-label task with the labels' parents, from its task file or its form."""

import pytest

from evalsite.common.errors import InputError
from evalsite.scoring.files.sources import Source
from evalsite.task_file.reader import read_task_file
from tasks.disclosure import Viewer
from tasks.forms.structure import TrackForm
from tasks.services.submissions import accepting
from tests.tasks.builders import make_task, make_user
from tests.tasks.views.pages import client_of, upload, words

TASK = "slug: demo\ntitle: Pets\ntechnology: multilabel\ngold: gold.csv\n"
IN_A_FILE = "options:\n  parents: parents.csv\n"
GOLD = Source("gold.csv", b"id,labels\n1,dog\n2,cat\n")
PARENTS = Source("parents.csv", b"label,parent\ndog,mammal\ncat,mammal\n")


def scores(task, run_jobs):
    accepting.submit(Viewer.of(make_user("team-a"), task), Source("run.csv", b"id,labels\n1,cat\n2,dog\n"))
    run_jobs()
    (row,) = client_of("organiser").get("/api/v1/tasks/demo/leaderboard/").json()["rows"]
    return row["metrics"]["micro_f1"]["value"], row["metrics"]["hierarchical_f1"]["value"]


@pytest.mark.parametrize("options", ["options:\n  parents: {dog: mammal, cat: mammal}\n", IN_A_FILE])
def test_the_parents_give_hierarchical_f1(db, run_jobs, options):
    task = make_task("demo", options, text=TASK, files={"gold.csv": GOLD, "parents.csv": PARENTS})
    # Each row has one of its two labels right, which is the parent.
    assert scores(task, run_jobs) == (0, 0.5)


def test_the_file_of_parents_is_sent_with_the_task_file(db):
    assert "parents.csv" in read_task_file(Source("task.yaml", (TASK + IN_A_FILE).encode())).files
    with pytest.raises(InputError, match="was not sent"):
        make_task("demo", IN_A_FILE, text=TASK, files={"gold.csv": GOLD})


def test_the_form_takes_a_file_of_parents(db, run_jobs):
    task = make_task("demo", text=TASK, files={"gold.csv": GOLD})

    def send(parents):
        shown = {field.name: field.value() for field in TrackForm(track=task.tracks.get())}
        fields = {name: value for name, value in shown.items() if value not in (None, False, "")}
        fields |= {"position": 0, "parents_file": upload(parents)}
        return client_of("organiser").post("/tasks/demo/organise/structure/tracks/main/", fields)

    assert "own ancestor" in words(send(Source("cycle.csv", b"label,parent\ndog,cat\ncat,dog\n")))
    assert send(PARENTS).status_code == 302
    assert scores(task, run_jobs) == (0, 0.5)
