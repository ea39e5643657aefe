"""A phase that shows scores must not open on a blind phase's gold, however the copy was made."""

import random

import pytest

from evalsite.common.errors import InputError
from evalsite.scoring.files.sources import Source
from tasks.disclosure import Viewer
from tasks.services import archives
from tasks.services.files.zips import write_zip
from tasks.services.golds import gold_versions
from tasks.services.golds.parsing import GoldFiles
from tasks.services.setup import content, phases, tracks
from tests.tasks.builders import THREE_PHASES, gold_file, make_task, standings

LABELS = """\
slug: {slug}
title: Labels
technology: classification
phases:
  - {{slug: dev, gold: dev.csv}}
  - {{slug: test, gold: test.csv, blind: true, opens: 2020-01-01}}
  - {{slug: post, gold: post.csv, opens: 2020-02-01}}
"""


def labelled(seed):
    """So lopsided that two unrelated golds agree on most rows."""
    return list(enumerate(random.Random(seed).choices(["no", "yes", "maybe"], (16, 2, 2), k=200)))


def table(rows):
    return Source("gold.csv", ("id,label\n" + "".join(f"{key},{label}\n" for key, label in rows)).encode())


def labels_task(dev, post):
    files = {"dev.csv": table(dev), "test.csv": table(labelled(0)), "post.csv": table(post)}
    return make_task(text=LABELS, files=files)


@pytest.mark.parametrize(
    "copy", [labelled(0)[::-1], [(0, "other"), (1, "yes"), *labelled(0)[2:]]], ids=["reordered", "edited"]
)
def test_a_copy_of_a_gold_without_text_is_the_same_gold(organiser, copy):
    with pytest.raises(InputError, match="gold of the blind phase"):
        labels_task(dev=copy, post=labelled(1))
    task = labels_task(dev=labelled(1), post=copy)
    with archives.export_task(Viewer.of(organiser, task)) as archive:
        imported = archives.import_task(organiser, archive, slug="imported")
    for each in (task, imported):
        assert "begins once the results" in standings(each, phase="post").hidden
        assert standings(each, phase="dev").hidden is None


def test_a_correction_that_drops_a_sentence_does_not_open_the_phase_that_waits(organiser):
    task = make_task(text=THREE_PHASES)
    shorter = Source("gold.conll", gold_file().data.rstrip().rpartition(b"\n\n")[0])
    gold_versions.set_gold(Viewer.of(organiser, task), GoldFiles(shorter), phase="post", track="ner")
    assert "begins once the results" in standings(task, phase="post", track="ner").hidden


def starting_kit():
    with write_zip("kit.zip", [("README", b"Good luck."), ("data/test.conll", gold_file(2).data)]) as packed:
        return Source("kit.zip", packed.read())


def saved_another_way():
    return Source("test.txt", gold_file(2).data.replace(b"\n", b"\r\n"))


@pytest.mark.parametrize("download", [starting_kit, saved_another_way])
def test_a_live_gold_is_not_among_the_downloads_whichever_came_first(task, organiser, download):
    added = content.add_download(Viewer.of(organiser, task), download())
    with pytest.raises(InputError, match="public already"):
        gold_versions.set_gold(Viewer.of(organiser, task), GoldFiles(gold_file(2)))
    content.remove_download(Viewer.of(organiser, task), added.pk)
    gold_versions.set_gold(Viewer.of(organiser, task), GoldFiles(gold_file(2)))
    with pytest.raises(InputError, match="gold of a phase"):
        content.add_download(Viewer.of(organiser, task), download())


def test_a_gold_that_was_handed_out_after_its_results_does_not_freeze_its_track(task, organiser):
    phases.close_phase(Viewer.of(organiser, task))
    phases.publish_results(Viewer.of(organiser, task))
    content.add_download(Viewer.of(organiser, task), gold_file())
    tracks.update_track(Viewer.of(organiser, task), "main", ranking_metric="recall")
    assert standings(task).ranking_metric == "recall"
