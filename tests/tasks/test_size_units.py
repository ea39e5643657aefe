"""Where a technology counts rows, nothing that people read calls them tokens."""

import random
import re

import pytest

from evalsite.scoring.files.sources import Source
from tasks.disclosure import Viewer
from tasks.services.studies import task_studies
from tasks.services.submissions import accepting
from tests.command import run
from tests.tasks.builders import make_task, make_user
from tests.tasks.views.pages import client_of, words

TASK = "slug: {slug}\ntitle: Topics\ntechnology: classification\ngold: gold.tsv\n"
TOKENS = re.compile(r"(?i)\btokens\b")


def rows(wrong):
    rng = random.Random(wrong)
    lines = [f"r{at}\t{'abc'[(at + (rng.random() < wrong)) % 3]}\n" for at in range(1500)]
    return "".join(["id\tlabel\n", *lines]).encode()


@pytest.mark.parametrize("method", ["default", "classic"])
def test_a_studys_pages_count_rows(organiser, run_jobs, method):
    task = make_task(text=TASK, files={"gold.tsv": Source("gold.tsv", rows(0))})
    accepting.submit(Viewer.of(make_user("team-a"), task), Source("mine.tsv", rows(0.2)))
    run_jobs()
    study = task_studies.start_study(Viewer.of(organiser, task), method=method)
    run_jobs()
    client = client_of("organiser")
    for page in ("reliability/", "organise/plan/", "organise/structure/", f"organise/studies/{study.id}/"):
        text = words(client.get(f"/tasks/demo/{page}"))
        assert "rows" in text, page
        assert not TOKENS.findall(text), page


def test_a_card_and_a_plan_count_rows(tmp_path):
    files = [tmp_path / "gold.tsv", tmp_path / "mine.tsv"]
    files[0].write_bytes(rows(0))
    files[1].write_bytes(rows(0.2))
    card = run("card", "-t", "classification", *files, "--out", tmp_path / "card.json")
    assert re.search(r"Rows +1,500", card.stdout)
    plan = run("plan", "-t", "classification", *files, "--tokens", "20k", "--tolerance", "2%")
    assert "20,000 rows" in plan.stdout
    assert not TOKENS.findall(card.stdout + plan.stdout)
