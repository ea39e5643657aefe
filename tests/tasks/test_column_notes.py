"""What a participant and an organiser are told of the column that was read."""

from django.urls import reverse

from evalsite.scoring.files.sources import Source
from tasks.disclosure import Viewer
from tasks.services.golds import inputs
from tasks.services.submissions import accepting
from tests.tasks.builders import SECRET_TYPE, SMALLEST, make_task, make_user, report, system_file
from tests.tasks.views.pages import client_of, words
from tests.tasks.views.test_organising import ORGANISE, resave


def test_a_participant_sees_the_column_and_the_first_items_of_their_own_file(db, run_jobs):
    viewer = Viewer.of(make_user("team-a"), make_task())
    text = "token\tpos\tprediction\n" + system_file().text().replace("\t", "\tNN\t")
    upload = Source("run.tsv", text.replace(SECRET_TYPE, "PER").encode())
    (note,) = inputs.check_format(viewer, upload).warnings
    word, _, tag = next(line for line in upload.text().splitlines() if "B-" in line).split("\t")
    assert note.startswith(f"The tags are read from column 'prediction': '{word} {tag}', ")
    submission = accepting.submit(viewer, upload).submission
    run_jobs()
    assert report(submission).warnings == [note]


def test_the_pages_show_the_columns_that_the_task_file_and_the_form_choose(db, run_jobs):
    header = "key,first,second\n"
    gold = header + "".join(
        f"r{n},{'cold' if n % 2 else 'hot'},{'hot' if n % 3 else 'cold'}\n" for n in range(60)
    )
    task = make_task(
        text=SMALLEST.replace("ner", "classification").replace("gold.conll", "gold.csv"),
        extra="options: {id_column: key, gold_column: second, system_column: first}\n",
        files={"gold.csv": Source("gold.csv", gold.encode())},
    )
    host = client_of("organiser")
    gold_page = ORGANISE + "structure/golds/main/main/"
    assert "read from column 'second': 'cold', 'hot', 'hot'" in words(host.get(gold_page))

    upload = Source("run.csv", (header + "".join(f"r{n},hot,cold\n" for n in range(60))).encode())
    submission = accepting.submit(Viewer.of(make_user("team-a"), task), upload).submission
    run_jobs()
    address = reverse("submission", args=[submission.pk])
    page = words(client_of("team-a").get(address))
    assert "read from column 'first': 'hot', 'hot', 'hot'" in page
    assert "column 'second'" not in page

    resave(host, ORGANISE + "structure/tracks/main/", option_gold_column="first")
    run_jobs()
    assert "read from column 'first': 'hot', 'cold', 'hot'" in words(host.get(gold_page))
    options = task.tracks.get().options
    assert (options["id_column"], options["system_column"]) == ("key", "first")
