import json
import math

import pytest
from django.contrib.auth.models import User

from tasks.disclosure import Viewer
from tasks.models import Submission
from tasks.operations.backups.restoring import restore_backup
from tasks.services.comparisons import boards
from tasks.services.files import stored_files
from tasks.services.studies import task_studies
from tasks.services.submissions import accepting
from tests.stored_instance import FOLDER


@pytest.mark.parametrize("version", sorted(path.stem for path in FOLDER.glob("*.json")))
def test_a_stored_instance_opens_and_carries_on(version, transactional_db, client, run_jobs):
    restore_backup(FOLDER / f"{version}.zip")
    stored = json.loads((FOLDER / f"{version}.json").read_text())

    def rows():
        return client.get("/api/v1/tasks/stored/leaderboard/").json()["rows"]

    for row in stored:
        for score in row["metrics"].values():
            if needed := score.get("tokens_needed"):
                # It is shown to two digits, rounded up. The first release showed three.
                step = 10 ** (len(str(needed)) - 2)
                score["tokens_needed"] = math.ceil(needed / step) * step
    assert [{key: row[key] for key in stored[0]} for row in rows()] == stored

    organiser = User.objects.get(username="organiser")
    client.force_login(organiser)
    (study,), (board,) = (
        task_studies.list_studies(Viewer.of(organiser, "stored")),
        boards.list_boards(organiser),
    )
    assert task_studies.read_study(Viewer.of(organiser, "stored"), study.id).model is not None
    assert "synthetic 2" in client.get(f"/boards/{board.pk}/").text

    # The stored gold scores a stored upload as it did, and the refit reads the stored counts.
    best = Submission.objects.get(name=stored[0]["name"])
    accepting.submit(Viewer.of(organiser, "stored"), stored_files.read(best.file), name="again")
    run_jobs()
    values = [row["metrics"]["f1"]["value"] for row in (stored[0], *stored)]
    assert [row["metrics"]["f1"]["value"] for row in rows()] == values
