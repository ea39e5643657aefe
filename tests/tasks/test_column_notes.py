"""What a participant is told of the column that was read."""

from evalsite.scoring.sources import Source
from tasks.disclosure import Viewer
from tasks.services.golds import inputs
from tasks.services.submissions import accepting
from tests.tasks.builders import SECRET_TYPE, make_task, make_user, report, system_file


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
