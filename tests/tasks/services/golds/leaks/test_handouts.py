"""No place that participants can see takes a live gold, whichever of the two came first."""

import io
import json
import random
import zipfile

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from evalsite.common.errors import InputError
from evalsite.scoring.files.sources import Source
from tasks.disclosure import Viewer
from tasks.models import Download, GoldVersion
from tasks.services import archives
from tasks.services.common.errors import Conflict
from tasks.services.files import stored_files
from tasks.services.golds import gold_versions
from tasks.services.golds.parsing import GoldFiles
from tasks.services.setup import content, notices, tasks, tracks
from tests.tasks.builders import THREE_PHASES, gold_file, make_task, standings

BESIDE = """\
slug: {slug}
title: Two phases
technology: ner
phases:
  - {{slug: open, gold: dev.conll}}
  - {{slug: test, gold: gold.conll, blind: true}}
"""
MOODS = "slug: {slug}\ntitle: Moods\ntechnology: classification\ngold: gold.csv\n"
SENTENCES = gold_file().text().strip().split("\n\n")
PARTS = {
    "shuffled": random.Random(0).sample(SENTENCES, len(SENTENCES)),
    "recased": [*SENTENCES[:-1], SENTENCES[-1].replace("w", "W", 1)],
    "less one": SENTENCES[:-1],
    "half": SENTENCES[:75],
    "within another": SENTENCES[:75] + gold_file(5).text().strip().split("\n\n"),
}


def conll(sentences):
    return Source("dev.conll", "\n\n".join(sentences).encode())


def moods(header, seed=0):
    rng = random.Random(seed)
    rows = [(row, f"text {rng.random()}", rng.choice(["joy", "anger", "fear"])) for row in range(100)]
    width = header.count(",") + 1
    lines = [header, *(",".join(map(str, row[:width])) for row in rows)]
    return Source(f"moods{seed}.csv", "\n".join(lines).encode())


@pytest.mark.parametrize("part", PARTS)
def test_no_part_of_a_blind_gold_is_scored_in_the_open(organiser, part):
    with pytest.raises(InputError, match="gold of the blind phase"):
        make_task(text=BESIDE, files={"dev.conll": conll(PARTS[part])})
    task = make_task(text=BESIDE)
    with pytest.raises(InputError, match="gold of the blind phase"):
        gold_versions.set_gold(Viewer.of(organiser, task), GoldFiles(conll(PARTS[part])), phase="open")
    assert standings(task, phase="open").hidden is None


def test_a_later_phase_on_half_of_a_blind_gold_waits_at_a_fixed_cost(organiser, visitor):
    task = make_task(text=THREE_PHASES)

    def queries():
        with CaptureQueriesContext(connection) as made:
            viewer = Viewer.of(visitor, task)
            assert [board.phase.slug for board in viewer.leaderboards if viewer.waits_for(board)] == [
                "post"
            ] * 2
        return len(made)

    before = queries()
    for track in ("ner", "tags"):
        half = GoldFiles(conll(PARTS["half"]))
        gold_versions.set_gold(Viewer.of(organiser, task), half, phase="post", track=track, everywhere=False)
    assert queries() == before


@pytest.mark.parametrize("heading", ["gold_label", "emotion"])
def test_an_input_with_the_answers_is_refused_under_any_heading(db, heading):
    named = {"gold.csv": moods("id,text,label"), "input.csv": moods(f"id,text,{heading}")}
    with pytest.raises(InputError, match="holds the answers"):
        make_task(text=MOODS, extra="input: input.csv\n", files=named)
    assert make_task(text=MOODS, extra="input: input.csv\n", files=named | {"input.csv": moods("id,text")})


@pytest.mark.parametrize("first", [0, 1])
def test_one_phase_s_input_may_not_hold_another_s_gold(db, first):
    phases = ["  - {{slug: dev, gold: dev.csv, input: in.csv}}\n", "  - {{slug: test, gold: gold.csv}}\n"]
    text = MOODS.replace("gold: gold.csv", "phases:") + phases[first] + phases[1 - first]
    gold = moods("id,text,label")
    with pytest.raises(InputError, match=r"the input 'moods0\.csv'"):
        make_task(text=text, files={"gold.csv": gold, "in.csv": gold, "dev.csv": moods("id,text,label", 1)})


def test_a_documents_file_may_not_name_each_row_s_label(db):
    gold = moods("id,text,label")
    rows = [line.split(",") for line in gold.text().splitlines()[1:]]
    documents = Source("docs.tsv", "".join(f"{label}\td{row}\n" for row, _, label in rows).encode())
    with pytest.raises(InputError, match="documents file"):
        make_task(text=MOODS, extra="documents: docs.tsv\n", files={"gold.csv": gold, "docs.tsv": documents})


@pytest.mark.parametrize(
    "publish",
    [
        lambda user, task, text: content.save_page(Viewer.of(user, task), "data", text=text),
        lambda user, task, text: tasks.update_task(Viewer.of(user, task), terms=text),
    ],
    ids=["page", "terms"],
)
def test_pages_and_terms_may_quote_an_example_but_not_the_gold(task, organiser, publish):
    publish(organiser, task, f"# Format\n\n```\n{SENTENCES[1]}\n```")
    with pytest.raises(InputError, match="holds the gold"):
        publish(organiser, task, f"# Data\n\n```\n{gold_file().text()}```")
    publish(organiser, task, gold_file(2).text())
    with pytest.raises(InputError, match="public already"):
        gold_versions.set_gold(Viewer.of(organiser, task), GoldFiles(gold_file(2)))
    assert GoldVersion.objects.count() == 1


def test_a_refusal_names_the_file_in_the_archive_and_the_share(task, organiser):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        archive.writestr("train.conll", gold_file(1).data)
        archive.writestr("extra/rest.txt", conll(PARTS["half"]).data)
        archive.writestr("about.json", json.dumps({"version": 1}))
    with pytest.raises(InputError, match=r"about 50% of the answers .* in 'extra/rest\.txt'"):
        content.add_download(Viewer.of(organiser, task), Source("kit.zip", packed.getvalue()))


def hand_out_unchecked(task):
    """As a release that did not recognise this copy would have stored it."""
    return Download.objects.create(task=task, file=stored_files.store(conll(PARTS["half"])))


def test_a_stored_task_with_such_a_download_can_still_be_changed(task, organiser):
    hand_out_unchecked(task)
    tracks.update_track(Viewer.of(organiser, task), "main", ranking_metric="recall")
    content.add_download(Viewer.of(organiser, task), conll(PARTS["half"]), "Half of the data")
    assert standings(task).ranking_metric == "recall"


def test_an_archive_that_hands_out_its_gold_opens_as_a_draft_until_that_is_mended(task, organiser):
    hand_out_unchecked(task)
    with archives.export_task(Viewer.of(organiser, task)) as archive:
        imported = archives.import_task(organiser, archive, slug="imported")
    assert imported.draft
    assert "is in the download 'dev.conll'" in notices.task_notices(Viewer.of(organiser, imported))[0]
    with pytest.raises(Conflict, match="is in the download"):
        tasks.publish_task(Viewer.of(organiser, imported))
    content.remove_download(Viewer.of(organiser, imported), imported.downloads.get().pk)
    assert not tasks.publish_task(Viewer.of(organiser, imported)).draft
