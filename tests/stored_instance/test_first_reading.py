"""Golds that release 0.1.0 accepted keep its reading, even where a new gold is refused or read otherwise."""

import re

import pytest

from evalsite.common.errors import InputError
from evalsite.scoring.files.sources import Source
from evalsite.scoring.technologies.registry import load_technology
from evalsite.scoring.technology import SideFiles
from tasks.disclosure import Viewer
from tasks.models import GoldVersion
from tasks.services.archives.exporting import export_task
from tasks.services.archives.importing import import_task
from tasks.services.golds.parsing import load_gold
from tasks.services.setup.notices import task_notices
from tasks.services.setup.tracks import update_track
from tests.tasks.builders import TYPES, gold_file, make_task, make_user

WIDE = "1\tCats\tcat\tfeline\tNNS\t_\n2\tran\trun\tmove\tVBD\t_\n"
# A technology, a gold, and the rows and labels that release 0.1.0 found in it.
GOLDS = [
    ("ner", "Ann\tB-PER\tO\nLee\tI-PER\tB-LOC\nwon\tO\tO\n", 1, ("LOC",)),
    ("pos", WIDE, 1, ("feline", "move")),
    ("classification", "sentiment\n" + "a\nb\n" * 3, 7, ("sentiment", "a", "b")),
    ("classification", "id\tlabel\n1\t2,0\n2\t1,4\n", 2, ("2", "1,4")),
    ("classification", "id,label,gold\n1,a,x\n2,b,y\n", 2, ("a", "b")),
    ("classification", 'id\tlabel\ttext\n1\ta\t"One\nb\tc\td"\n', 2, ("a", "c")),
    ("translation", "<refset>\n<seg id=1>A cat.</seg>\n</refset>\n", 3, ()),
    ("grammar", "S A cat\nA 0 1|||UNK|||The|||REQUIRED|||-NONE-|||0\n" * 3, 3, ("UNK",)),
]


def read(key, text, *, first_release):
    technology = load_technology(key)
    technology.reads_as_first_release = first_release
    try:
        corpus = technology.read_gold(Source("gold", text.encode()), SideFiles()).corpus
    except InputError:
        return None
    return corpus.sentences, corpus.labels


@pytest.mark.parametrize(("key", "text", "rows", "labels"), GOLDS, ids=range(len(GOLDS)))
def test_the_first_reading_is_kept_and_is_not_that_of_a_new_gold(key, text, rows, labels):
    assert read(key, text, first_release=True) == (rows, labels)
    assert read(key, text, first_release=False) != (rows, labels)


def test_a_hosted_gold_keeps_its_reading_in_archives_until_an_option_names_its_column(db, run_jobs):
    # A second level of tags, with entities of its own, follows the first.
    levels = re.sub(r"(?m)^(w\d+\t.*)$", r"\1\tO", gold_file().text()).replace("\tO\tO\n", "\tO\tB-X\n", 9)
    gold = Source("gold.conll", levels.encode())
    with pytest.raises(InputError, match="gold_column"):
        make_task("fresh", files={"gold.conll": gold})
    task = make_task(extra="options: {gold_column: 3}\n", files={"gold.conll": gold})
    organiser = Viewer.of(make_user("organiser"), task)
    assert any("read from column 3" in notice for notice in task_notices(organiser))
    # As release 0.1.0 stored it: with no option, and read from its last column.
    task.tracks.update(options={})
    GoldVersion.objects.update(options={}, settled_options={}, first_reading=True, digest="first")

    def labels(task):
        return load_gold(GoldVersion.objects.filter(phase__task=task).last()).gold.corpus.labels

    archive = Source("task.zip", export_task(Viewer.of(organiser.user, task.slug)).read())
    assert labels(task) == labels(import_task(organiser.user, archive, slug="copy")) == ("X",)
    track = task.tracks.get().slug
    update_track(Viewer.of(organiser.user, task.slug), track, independent=True)
    run_jobs()
    assert labels(task) == ("X",)
    update_track(Viewer.of(organiser.user, task.slug), track, options={"gold_column": 2})
    run_jobs()
    assert "X" not in labels(task)
    assert set(labels(task)) >= set(TYPES)
