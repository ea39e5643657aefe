from unittest import mock

import pytest

from evalsite.reliability.sampling import documents
from evalsite.scoring.files.sources import Source
from tasks.disclosure import Viewer
from tasks.models import GoldVersion, Leaderboard
from tasks.services.golds import first_golds, gold_versions, parsing, recutting
from tasks.services.golds.parsing import GoldFiles
from tasks.services.setup import phases
from tasks.services.submissions import accepting
from tests.reliability.sampling.test_unmarked import sentences
from tests.tasks.builders import make_task, standings
from tests.tasks.views.pages import client_of

TEXTS = sentences()


def table(wrong_every=10_000):
    rows = (
        f"{at},{text},{'ab'[(at % 3 == 0) != (at % wrong_every == 1)]}\n" for at, text in enumerate(TEXTS)
    )
    return Source("gold.csv", ("id,text,label\n" + "".join(rows)).encode())


def make(organiser, run_jobs, extra=""):
    text = "slug: demo\ntitle: Demo\ntechnology: classification\ngold: gold.csv\n"
    task = make_task(extra=extra, text=text, files={"gold.csv": table()})
    accepting.add_baseline(Viewer.of(organiser, task), table(7), name="baseline")
    run_jobs()
    return task


@pytest.fixture
def older(organiser, run_jobs):
    """A task that is cut as release 0.1.0 cut it."""
    with mock.patch.object(first_golds, "NEW_CUTTING", "blocks"):
        return make(organiser, run_jobs)


def grouping():
    return Leaderboard.objects.get().gold.profile["grouping"]


@pytest.mark.parametrize("extra", ["", "phases:\n- {slug: main, title: Main, hidden_share: 0.5}\n"])
def test_a_worker_uses_the_stored_passages_and_looks_for_none(organiser, run_jobs, extra):
    make(organiser, run_jobs, extra)
    gold = GoldVersion.objects.get()
    parsing._cache.clear()
    with mock.patch.object(documents, "find_passages", side_effect=AssertionError):
        parsed = parsing.load_gold(gold)
        assert parsed.design.scored_documents == gold.profile["scored_documents"]
        for part in gold.passage_starts:
            assert parsed.split(part, parsed.hidden_sentences).design.grouping == "passages"
    assert len(gold.passage_starts) == (3 if extra else 1)


def test_only_organisers_learn_how_many_passages_were_found(organiser, run_jobs):
    task = make(organiser, run_jobs)
    assert standings(task, organiser).models["macro_f1"].documents > 20
    assert standings(task).models["macro_f1"].documents is None


def test_an_older_task_keeps_its_blocks_until_it_is_rescored(older, organiser, run_jobs):
    viewer = Viewer.of(organiser, older)
    before = standings(older).rows[0].metrics["accuracy"]
    assert gold_versions.set_gold(viewer, GoldFiles(table())).number == 1
    assert grouping() == "blocks"

    assert len(recutting.rescore_blocks(viewer)) == 1
    run_jobs()
    after = standings(older)
    assert grouping() == "passages"
    assert after.rows[0].metrics["accuracy"]["value"] == before["value"]
    assert after.rows[0].metrics["accuracy"]["low"] != before["low"]
    assert recutting.rescore_blocks(viewer) == []


def test_published_results_keep_their_blocks(older, organiser, run_jobs):
    phases.close_phase(Viewer.of(organiser, older), "main")
    phases.publish_results(Viewer.of(organiser, older), "main")
    assert recutting.rescore_blocks(Viewer.of(organiser, older)) == []
    gold_versions.set_gold(Viewer.of(organiser, older), GoldFiles(table(500)), reason="Two labels.")
    run_jobs()
    assert (Leaderboard.objects.get().gold.number, grouping()) == (2, "blocks")


def test_the_golds_page_offers_to_rescore_until_that_is_done(older, organiser):
    client = client_of(organiser)
    page = "/tasks/demo/organise/structure/golds/main/main/"
    assert "Rescore the task" in client.get(page).text
    client.post("/tasks/demo/organise/structure/rescore/")
    text = client.get(page).text
    assert "Rescore the task" not in text and "passages found from the vocabulary" in text
