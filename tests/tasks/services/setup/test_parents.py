"""A multi-label task whose task file gives the labels' parents."""

from evalsite.scoring.sources import Source
from tasks.disclosure import Viewer
from tasks.services.submissions import accepting
from tests.tasks.builders import make_task, make_user
from tests.tasks.views.pages import client_of

TASK = "slug: demo\ntitle: Pets\ntechnology: multilabel\ngold: gold.csv\n"
PARENTS = "options:\n  parents: {dog: mammal, cat: mammal}\n"
FILES = {
    "gold.csv": b"id,labels\n1,dog\n2,cat\n",
}


def test_the_parents_give_hierarchical_f1(db, run_jobs):
    task = make_task(
        "demo", PARENTS, text=TASK, files={name: Source(name, data) for name, data in FILES.items()}
    )
    accepting.submit(Viewer.of(make_user("team-a"), task), Source("run.csv", b"id,labels\n1,cat\n2,dog\n"))
    run_jobs()
    (row,) = client_of("organiser").get("/api/v1/tasks/demo/leaderboard/").json()["rows"]
    # Each row has one of its two labels right, which is the parent.
    assert (row["metrics"]["micro_f1"]["value"], row["metrics"]["hierarchical_f1"]["value"]) == (0, 0.5)
