import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from tests.tasks import builders


def upload(source):
    return SimpleUploadedFile(source.name, source.data)


def send(client, path, source, field="file", headers=None, **fields):
    return client.post(path, {field: upload(source), **fields}, format="multipart", headers=headers)


def submit(client, quality=0.8, **fields):
    return send(client, "tasks/demo/submissions/", builders.system_file(quality), **fields)


def names(client, part="rows"):
    return [row["name"] for row in client.get("tasks/demo/leaderboard/").json()[part]]


def test_a_task_is_built_field_by_field_and_is_invisible_until_published(api, run_jobs):
    organiser, visitor = api("organiser", organiser=True), api()
    assert api("team-a").post("tasks/", {"slug": "demo", "title": "T"}).status_code == 403
    assert organiser.post("tasks/", {"slug": "demo", "title": "T", "time_zone": "AoE"}).status_code == 201
    assert (
        organiser.post("tasks/demo/tracks/", {"slug": "ner", "technology": "ner"}).json()["ranking_metric"]
        == "f1"
    )
    phase = organiser.post("tasks/demo/phases/", {"slug": "dev", "closes_at": "31 March 2099"}).json()
    assert phase["closes_at"].startswith("2099-04-01T11:59:59")
    assert (
        send(organiser, "tasks/demo/golds/", builders.gold_file(), "gold").json()["profile"]["tokens"] == 1200
    )
    assert (
        send(organiser, "tasks/demo/baselines/", builders.system_file(0.5), name="floor").status_code == 202
    )
    assert (
        organiser.put("tasks/demo/pages/rules/", {"title": "Rules", "text": "*Be fair.*"}).status_code == 200
    )
    download = send(organiser, "tasks/demo/downloads/", builders.gold_file(1, name="train.html")).json()
    assert (visitor.get("tasks/").json()["count"], visitor.get("tasks/demo/").status_code) == (0, 404)

    assert organiser.patch("tasks/demo/", {"draft": False, "title": "Entities"}).json()["title"] == "Entities"
    run_jobs()
    assert names(visitor) == ["floor"]
    assert visitor.get("tasks/demo/pages/").json()["results"][0]["text"] == "*Be fair.*"
    file = visitor.get(f"tasks/demo/downloads/{download['id']}/")
    assert file.getvalue() == builders.gold_file(1).data
    assert (file["Content-Type"], file["Content-Disposition"][:10]) == (
        "application/octet-stream",
        "attachment",
    )
    assert organiser.get("tasks/demo/audit/").json()["results"][0]["action"] == "task published"


def test_a_submission_is_accepted_once_and_shown_only_to_its_team_and_the_organisers(api, task, run_jobs):
    team = api("team-a")
    first = submit(team, name="one", headers={"Idempotency-Key": "k"})
    assert (first.status_code, first.json()["status"], first.json()["place_in_queue"]) == (202, "queued", 1)
    assert submit(team, name="one", headers={"Idempotency-Key": "k"}).json()["id"] == first.json()["id"]
    assert submit(team, name="two", headers={"Idempotency-Key": "k"}).status_code == 409
    run_jobs()
    path = first["Location"].removeprefix("/api/v1/")
    assert team.get(path).json()["metrics"].keys() == {"f1", "precision", "recall", "macro_f1"}
    assert team.get(f"{path}file/").getvalue() == builders.system_file().data
    statuses = [client.get(path).status_code for client in (api(), api("team-b"), api("organiser"))]
    assert statuses == [401, 404, 200]
    assert team.get(f"{path}diagnosis/").status_code == 403
    assert api("organiser").get(f"{path}diagnosis/").json()["breakdowns"]["domain"].keys() == {"news", "web"}


def test_the_leaderboard_follows_choices_and_rulings(api, task, run_jobs):
    team, organiser = api("team-a"), api("organiser")
    old, new = (
        submit(team, quality, name=name).json()["id"] for name, quality in (("old", 0.9), ("new", 0.7))
    )
    run_jobs()
    assert names(team) == ["new"]
    assert team.patch(f"submissions/{old}/", {"primary": True}).json()["primary"]
    team.patch(f"submissions/{new}/", {"contrastive": True})
    assert (names(team), names(team, "contrastive")) == (["old"], ["new"])
    assert team.delete(f"submissions/{new}/").status_code == 204
    ruling = {"moderation": "disqualified", "reason": "Trained on the test text."}
    assert team.put(f"submissions/{old}/ruling/", ruling).status_code == 403
    organiser.put(f"submissions/{old}/ruling/", ruling)
    assert [names(team, part) for part in ("rows", "contrastive", "disqualified")] == [[], [], ["old"]]
    organiser.delete(f"submissions/{old}/ruling/")
    assert names(team) == ["old"]


def test_a_spent_quota_says_when_to_come_back(api, task):
    api("organiser").patch("tasks/demo/phases/main/", {"daily_quota": 1})
    team = api("team-a")
    submit(team)
    refused = submit(team, 0.7)
    assert (refused.status_code, refused.json()["code"]) == (429, "quota_exceeded")
    assert 0 < int(refused["Retry-After"]) <= 24 * 3600
    assert team.get("tasks/demo/openings/").json()["results"][0]["quota"]["remaining"] == 0
    assert send(team, "tasks/demo/format-checks/", builders.system_file()).json()["valid"]


def test_a_revoked_token_stops_working(api):
    owner, other = api("team-a"), api()
    made = owner.post("tokens/", {"name": "cluster"}).json()
    other.credentials(HTTP_AUTHORIZATION=f"Bearer {made['token']}")
    assert other.get("me/").json() == {"username": "team-a", "organiser": False, "operator": False}
    api("operator", operator=True).put("users/team-a/", {"organiser": True})
    assert other.get("me/").json()["organiser"]
    assert made["token"] not in owner.get("tokens/").text
    owner.delete(f"tokens/{made['id']}/")
    assert other.get("me/").status_code == 401


def test_lists_are_paged(api):
    for number in range(3):
        builders.make_task(f"task-{number}")
    page = api().get("tasks/", {"page_size": 2, "page": 2}).json()
    assert (page["count"], page["next"], [task["slug"] for task in page["results"]]) == (3, None, ["task-0"])


@pytest.mark.parametrize(
    ("method", "path", "content", "status", "words"),
    [
        ("PATCH", "tasks/demo/phases/main/", '{"deadline": "2030-01-01"}', 400, "no field 'deadline'"),
        ("PATCH", "tasks/demo/phases/main/", '{"closes_at": "03/04/2030"}', 400, "03/04/2030"),
        ("PATCH", "tasks/demo/", '{"max_team_size": "many"}', 400, "max_team_size"),
        ("PATCH", "tasks/demo/", "[]", 400, "dictionary"),
        ("PATCH", "tasks/demo/", "[" * 5000, 400, "nests"),
        ("PATCH", "tasks/demo/", "{", 400, "JSON"),
        ("POST", "tasks/demo/submissions/", "{}", 400, "file"),
        ("GET", "tasks/absent/leaderboard/", "", 404, "no task 'absent'"),
        ("GET", "tasks/demo/leaderboard", "", 404, "end in a slash"),
        ("GET", "tasks/?page=9", "", 404, "page"),
        ("PUT", "tasks/", "{}", 405, "PUT"),
        ("POST", "tasks/", '{"slug": "demo", "title": "Again"}', 409, "taken"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_errors_have_one_shape(api, task, method, path, content, status, words):
    response = api("organiser").generic(method, path, content, "application/json")
    assert (response.status_code, list(response.json())) == (status, ["code", "detail", "problems"])
    assert words in response.json()["detail"]


def test_an_unexpected_error_shows_none_of_its_text(api, task, monkeypatch):
    monkeypatch.setattr("tasks.services.golds.inputs.load_gold", lambda gold: {}[builders.SECRET_TYPE])
    client = api("team-a")
    response = client.get("tasks/demo/input/")
    assert (response.status_code, response.json()["code"]) == (500, "server_error")
    assert builders.SECRET_TYPE not in response.text


def test_format_checks_are_rate_limited(api, task, settings, monkeypatch):
    settings.RATE_LIMITS = settings.RATE_LIMITS | {"format_check": 2}
    monkeypatch.setattr("tasks.operations.requests.rate_limits.WINDOW_SECONDS", 10**9)
    team = api("team-a")
    responses = [send(team, "tasks/demo/format-checks/", builders.system_file()) for _ in range(3)]
    assert [response.status_code for response in responses] == [200, 200, 429]
    assert submit(team).status_code == 202
