"""The gold's own warnings reach its organisers as the task is made, and stay on the dashboard."""

from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse

from tests.tasks.builders import make_user

TASK = b"slug: moods\ntitle: Moods\ntechnology: classification\ngold: gold.csv\n"
WARNING = "participants can guess labels from the ids"


def sent(label_of):
    rows = "".join(f"{row},text {row},{label_of(row)}\n" for row in range(200))
    gold = SimpleUploadedFile("gold.csv", f"id,text,label\n{rows}".encode())
    return {"task_file": SimpleUploadedFile("task.yaml", TASK), "files": [gold]}


def test_ids_that_reveal_labels_are_a_notice_until_the_gold_is_mended(api, client):
    organiser = api("organiser", organiser=True)
    client.force_login(make_user("organiser"))
    dashboard = reverse("organise", args=["moods"])

    created = organiser.post("task-files/", sent(lambda row: "ab"[row // 100]), format="multipart")
    assert WARNING in " ".join(created.json()["notices"])
    assert WARNING in client.get(dashboard).text
    assert "notices" not in api("team-a").get("tasks/moods/").json()

    updated = organiser.put("tasks/moods/task-file/", sent(lambda row: "ab"[row % 2]), format="multipart")
    assert WARNING not in " ".join(updated.json()["notices"])
    assert WARNING not in client.get(dashboard).text
