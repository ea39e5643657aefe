import pytest
from django.db import transaction

from evalsite.scoring.files.sources import Source
from evalsite.scoring.technologies.ner.technology import Ner
from tasks.disclosure import Viewer
from tasks.services.files import apart, stored_files, zips
from tasks.services.golds import gold_versions, parsing
from tasks.services.golds.parsing import GoldFiles
from tasks.services.setup import content, phases, tasks, tracks
from tasks.services.submissions import accepting
from tests.tasks.builders import gold_file, make_task, send, system_file


@pytest.mark.parametrize("parse", [stored_files.unpacked, zips.open_upload])
def test_parsing_within_a_transaction_is_refused(db, parse):
    with transaction.atomic(), pytest.raises(RuntimeError, match="within a transaction"):
        parse(gold_file())


def test_running_a_task_parses_nothing_within_a_transaction(organiser, run_jobs, monkeypatch):
    within = []

    def noting(method):
        return lambda *arguments: within.append(stored_files.in_transaction()) or method(*arguments)

    for name in ("read_gold", "count"):
        monkeypatch.setattr(Ner, name, noting(getattr(Ner, name)))
    task = make_task(extra="closes: 2999-01-01\n")
    accepting.add_baseline(Viewer.of(organiser, task), system_file())
    content.add_download(Viewer.of(organiser, task), gold_file(corpus=1, name="train.conll"))
    tasks.change_task(Viewer.of(organiser, task), summary="Find the entities.")
    send(task)
    run_jobs()
    mended = Source("gold.conll", gold_file().data.replace(b"B-PER", b"B-LOC", 1))
    gold_versions.set_gold(Viewer.of(organiser, task), GoldFiles(mended), reason="A typo.")
    tracks.update_track(Viewer.of(organiser, task), "main", ranking_metric="recall")
    run_jobs()
    phases.close_phase(Viewer.of(organiser, task))
    parsing._cache.clear()
    phases.publish_results(Viewer.of(organiser, task))
    assert within and not any(within)


def test_a_task_of_many_tracks_is_made_in_a_few_rounds(db, monkeypatch):
    monkeypatch.setattr(apart, "MAX_ROUNDS", 4)
    named = {f"{number}.conll": gold_file(corpus=number, documents=6) for number in range(8)}
    listed = "".join(f"  - {{{{slug: t{name[0]}, technology: ner, gold: {name}}}}}\n" for name in named)
    task = make_task(text="slug: {slug}\ntitle: Many\ncloses: 2999-01-01\ntracks:\n" + listed, files=named)
    assert task.phases.get().leaderboards.filter(gold__part="public").count() == 8
