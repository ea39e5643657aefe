"""The golds of a task file are added, and compared, in one pass."""

import random

import pytest

from evalsite.common.errors import InputError
from evalsite.scoring.files.sources import Source
from tasks.models import GoldVersion
from tasks.services.golds.leaks import overlaps
from tasks.services.golds.leaks.copies import are_same_gold
from tests.tasks import builders

pytestmark = pytest.mark.django_db
TASK = "slug: {slug}\ntitle: Parallel\ntechnology: classification\nphases:\n"
DEV = "  - slug: dev\n    gold: dev/{{track}}.tsv\n"
TEST = "  - slug: test\n    blind: true\n    gold: test/{{track}}.tsv\n"


def table(seed, rows=range(150), separator="\t"):
    """All have the same ids and the same texts, with answers of their own."""
    labels = random.Random(seed).choices("abc", k=150)
    lines = [("id", "text", "label"), *((str(row), f"the text of row {row}", labels[row]) for row in rows)]
    return Source("gold.tsv", "".join(separator.join(line) + "\n" for line in lines).encode())


def golds(tracks):
    return {f"{phase}/t{n}.tsv": table(f"{phase}{n}") for phase in ("dev", "test") for n in range(tracks)}


def test_tracks_on_one_text_stay_apart_and_are_compared_in_one_call(monkeypatch):
    calls = []
    shared_pairs = overlaps.ManyGolds.shared_pairs
    monkeypatch.setattr(
        overlaps.ManyGolds, "shared_pairs", lambda *all: calls.append(1) or shared_pairs(*all)
    )
    builders.make_task(text=TASK + DEV + TEST, files=golds(4))
    first, *others = GoldVersion.objects.all()
    assert (len(others), len(calls)) == (7, 1)
    assert not any(are_same_gold(first, other) for other in others)


def test_a_part_of_another_tracks_blind_gold_is_still_found():
    files = golds(4) | {"dev/t0.tsv": table("test3", range(140, 80, -1))}
    with pytest.raises(InputError, match="would show scores on the gold of the blind phase"):
        builders.make_task(text=TASK + DEV + TEST, files=files)


def test_an_input_that_holds_another_tracks_gold_is_refused():
    inputs = {"in/t0.csv": table("dev1", separator=","), "in/t1.csv": Source("in.csv", b"nothing here\n")}
    with pytest.raises(InputError, match="answers of 't1, dev'"):
        builders.make_task(text=TASK + DEV + "input: in/{{track}}.csv\n", files=golds(2) | inputs)
