"""A correction reaches every phase and track that has the gold."""

import pytest

from evalsite.scoring.files.sources import Source
from tasks.disclosure import Viewer
from tasks.models import Leaderboard
from tasks.services.golds import gold_versions
from tasks.services.golds.parsing import GoldFiles
from tests.tasks.builders import THREE_PHASES, gold_file, make_task
from tests.tasks.views.pages import client_of, post, upload

RELABELLED = Source("gold.conll", gold_file().data.replace(b"B-PER", b"B-LOC", 3))
SHORTER = Source("gold.conll", gold_file().data.rsplit(b"\n\n", 2)[0] + b"\n\n")
ALL = {("test", "ner"), ("test", "tags"), ("post", "ner"), ("post", "tags")}


def corrected():
    return set(Leaderboard.objects.filter(gold__number=2).values_list("phase__slug", "track__slug"))


@pytest.mark.parametrize(
    ("gold", "everywhere", "expected"),
    [
        (RELABELLED, None, ALL),
        (SHORTER, None, ALL),
        (RELABELLED, False, {("test", "ner")}),
        (gold_file(corpus=5), None, {("test", "ner")}),
        (gold_file(corpus=5), True, ALL),
    ],
)
def test_a_correction_mends_all_and_another_test_set_replaces_one(organiser, gold, everywhere, expected):
    task = make_task(text=THREE_PHASES)
    gold_versions.set_gold(
        Viewer.of(organiser, task), GoldFiles(gold), phase="test", track="ner", everywhere=everywhere
    )
    assert corrected() == expected


def test_the_page_says_who_shares_the_gold(db):
    make_task(text=THREE_PHASES)
    page = "/tasks/demo/organise/structure/golds/test/ner/"
    said = post(client_of("organiser"), page, gold=upload(RELABELLED), everywhere="")
    assert "same file now: Chunks, Test; Entities, Post-evaluation; Chunks, Post-evaluation." in said
    said = post(client_of("organiser"), page, gold=upload(SHORTER), everywhere="false")
    assert "These keep the earlier file: Chunks, Test;" in said
