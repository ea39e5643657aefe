import io
import re
import zipfile
from datetime import UTC, datetime

import pytest
from django.urls import reverse

from evalsite.scoring.files.sources import Source
from evalsite.scoring.technologies.registry import technology_keys
from tasks.disclosure import Viewer
from tasks.forms.structure import TrackForm
from tasks.models import Task
from tasks.services.setup import phases, tracks
from tasks.views.organise import urls
from tests.tasks.builders import SECRET_TYPE, SMALLEST, gold_file, make_task, send, system_file
from tests.tasks.views.pages import client_of, post, row_names, upload, words

ORGANISE = "/tasks/demo/organise/"
GOLD = ORGANISE + "structure/golds/main/main/"
BOARD = "/tasks/demo/leaderboard/"


@pytest.fixture
def host(organiser):
    return client_of("organiser")


def task_file(extra=""):
    return Source("task.yaml", (SMALLEST.format(slug="demo") + extra).encode())


def resave(client, address, **changes):
    """Send a form back as the page filled it in, but for these changes."""
    shown = {field.name: field.value() for field in client.get(address).context["form"]}
    return post(
        client, address, **{k: v for k, v in (shown | changes).items() if v is not None and v is not False}
    )


def test_a_title_and_a_gold_make_a_draft_that_can_be_published(client, host):
    fields = {"title": "Entities", "slug": "demo", "technology": "ner"}
    assert "Get the task ready" in post(host, "/new/", **fields, gold=upload(gold_file()))
    assert client.get(BOARD).status_code == 404
    assert "Send participants to http://testserver/tasks/demo/" in post(host, ORGANISE + "publish/")
    assert client.get(BOARD).status_code == 200
    assert "is taken" in post(host, "/new/", **fields)


def test_a_bad_gold_names_its_line_and_leaves_no_task(host):
    bad = Source("gold.conll", b"one\tB-PER\ntwo\tnonsense\n")
    assert "gold.conll, line 2" in post(
        host, "/new/", title="T", slug="demo", technology="ner", gold=upload(bad)
    )
    assert not Task.objects.exists()


def test_every_page_of_a_bare_draft_opens(host):
    post(host, "/new/", title="Entities", slug="demo")
    menu = re.findall(r'href="(/tasks/demo/[^"]*)"', host.get(ORGANISE).text)
    assert len(menu) > 15
    assert [address for address in menu if host.get(address).status_code != 200] == []


def test_a_task_file_comes_with_its_files_or_in_a_zip(host):
    assert "'gold.conll' was not sent" in post(host, "/new/from-file/", uploads=upload(task_file()))
    assert "task is created" in post(
        host, "/new/from-file/", uploads=[upload(task_file()), upload(gold_file())]
    )
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for source in (task_file("summary: From a zip.\n"), gold_file()):
            archive.writestr(f"folder/{source.name}", source.data)
    post(host, ORGANISE + "settings/from-file/", uploads=upload(Source("task.zip", packed.getvalue())))
    assert Task.objects.get().summary == "From a zip."


def test_only_organisers_reach_any_of_these_pages(task):
    sent, member = send(task), client_of("team-a")
    values = {"phase": "main", "track": "main", "page": "call", "team_id": sent.team_id, "download_id": 1}
    values |= {"announcement_id": 1, "token_id": 1}
    for pattern in urls.urlpatterns[-1].url_patterns:
        address = reverse(
            pattern.name,
            kwargs={"slug": "demo"} | {name: values[name] for name in pattern.pattern.converters},
        )
        assert member.get(address).status_code in (403, 405), address
        assert member.post(address).status_code == 403, address


def test_a_services_refusal_is_marked_on_its_field(host, task):
    text = resave(host, ORGANISE + "settings/", time_zone="Mars")
    assert re.search("Time zone There is no time zone 'Mars'", text)


def test_a_deadline_is_read_in_the_tasks_zone_and_left_alone_otherwise(host, organiser):
    task, address = make_task(extra="time_zone: AoE\n"), ORGANISE + "structure/phases/main/"
    assert "15 Mar 2099, 23:59 AoE" in resave(host, address, closes_at="2099-03-15T23:59")
    assert task.phases.get().closes_at.replace(microsecond=0) == datetime(2099, 3, 16, 11, 59, 59, tzinfo=UTC)
    closed_at = phases.close_phase(Viewer.of(organiser, task)).closes_at
    resave(host, address, daily_quota="")
    assert (task.phases.get().closes_at, task.phases.get().daily_quota) == (closed_at, None)


@pytest.mark.parametrize("technology", technology_keys())
def test_a_tracks_form_gives_its_options_back_unchanged(host, organiser, task, technology):
    before = tracks.add_track(Viewer.of(organiser, task), "second", technology, labels=["B", "A"])
    address = ORGANISE + "structure/tracks/second/"
    assert "Saved" in resave(host, address, labels="A\r\n\r\nB")
    after = task.tracks.get(slug="second")
    assert (after.options, after.metrics, after.labels) == (before.options, before.metrics, ["A", "B"])
    form = TrackForm({field.name: field.value() for field in TrackForm(track=after)}, track=after)
    assert form.is_valid()
    assert (
        tracks.update_track(Viewer.of(organiser, task), "second", options=form.options()).options
        == before.options
    )


def test_changing_an_option_and_the_ranking(host, organiser, task):
    tracks.add_track(Viewer.of(organiser, task), "tags", "pos")
    resave(host, ORGANISE + "structure/tracks/tags/", option_tagset="xpos", ranking_metric="macro_f1")
    track = task.tracks.get(slug="tags")
    assert (track.options["tagset"], track.ranking_metric) == ("xpos", "macro_f1")
    assert "track is removed" in post(host, ORGANISE + "structure/tracks/tags/remove/")


def test_a_gold_is_profiled_and_corrected(host, task, run_jobs):
    sent = send(task)
    run_jobs()
    assert "Tokens 1,200 Sentences 150 Scored documents 30" in words(host.get(GOLD))
    corrected = Source("fixed.conll", gold_file().data.replace(SECRET_TYPE.encode(), b"PER"))
    assert "being scored against version 2" in post(
        host, GOLD, gold=upload(corrected), reason="A stray type."
    )
    run_jobs()
    assert "Version 2 In use" in words(host.get(GOLD))
    assert re.search(
        "Version 1 F1 .* Version 2 F1", words(client_of("team-a").get(f"/submissions/{sent.pk}/"))
    )


def test_a_baseline_gets_a_row_and_a_diagnosis(client, host, task, run_jobs):
    address = host.post(GOLD + "baseline/", {"file": upload(system_file()), "name": "Majority"}).url
    run_jobs()
    assert "Majority Baseline" in words(client.get(BOARD))
    assert re.search(
        "By domain.*news.*By type.*LOC.*Confusion matrix", words(host.get(address + "diagnosis/"))
    )
    post(host, address + "change/", change="withdraw")
    assert row_names(client.get(BOARD)) == []


def test_pages_and_downloads(client, host, task):
    post(host, ORGANISE + "content/add-page/", title="Call", slug="call", text="# Welcome")
    resave(host, ORGANISE + "content/pages/call/", text="# Hello")
    post(
        host,
        ORGANISE + "content/",
        file=upload(Source("train.html", b"<script>")),
        description="Training data",
    )
    overview = client.get("/tasks/demo/").text
    assert "<h2>Hello</h2>" in overview
    download = client.get(re.search(r'href="(.*?/downloads/.*?)"', overview)[1])
    assert (download.getvalue(), download["Content-Disposition"]) == (
        b"<script>",
        'attachment; filename="train.html"',
    )
    post(host, ORGANISE + "content/pages/call/remove/")
    post(host, f"{ORGANISE}content/downloads/{task.downloads.get().pk}/remove/")
    assert not re.search("Hello|train.html", client.get("/tasks/demo/").text)


def test_rulings_on_entries_and_teams_reach_the_leaderboard_and_the_log(client, host, task, run_jobs):
    sent = send(task)
    run_jobs()
    entry, team = f"/submissions/{sent.pk}/", f"{ORGANISE}teams/{sent.team_id}/"
    for address, fields, shown in [
        (entry, {"ruling": "hide", "reason": "A duplicate."}, []),
        (entry + "change/", {"change": "restore"}, ["team-a"]),
        (team + "disqualify/", {"reason": "Two accounts."}, []),
        (team + "reinstate/", {}, ["team-a"]),
    ]:
        post(host, address, **fields)
        assert row_names(client.get(BOARD)) == shown
    assert re.search("Two accounts.*A duplicate", words(host.get(ORGANISE + "log/")))


def test_an_extension_reopens_the_form_for_one_team(host, task):
    team = f"{ORGANISE}teams/{send(task).team_id}/"
    post(host, ORGANISE + "results/main/close/")
    post(host, team + "extend/", phase="main", closes_at="2099-01-01T12:00")
    assert "1 Jan 2099, 12:00 UTC" in words(client_of("team-a").get("/tasks/demo/submit/"))
    assert "No phase is open" in words(client_of("team-b").get("/tasks/demo/submit/"))
    post(host, team + "revoke-extension/", phase="main")
    assert "No phase is open" in words(client_of("team-a").get("/tasks/demo/submit/"))


def test_co_organisers(host, task):
    colleague = client_of("colleague")
    post(host, ORGANISE + "organisers/", username="colleague")
    assert colleague.get(ORGANISE).status_code == 200
    assert colleague.post(ORGANISE + "organisers/", {"remove": "colleague"}).url == "/"
    assert colleague.get(ORGANISE).status_code == 403


def test_an_exported_task_is_imported_with_its_leaderboard(client, host, task, run_jobs):
    send(task)
    run_jobs()
    assert b"index.csv" in host.get(ORGANISE + "submissions.zip").getvalue()
    archive = Source("demo.zip", host.get(ORGANISE + "archive.zip").getvalue())
    assert "task is created" in post(host, "/new/from-archive/", archive=upload(archive), slug="copy")
    run_jobs()
    assert row_names(host.get("/tasks/copy/leaderboard/")) == ["team-a"]


def test_a_task_is_deleted_only_while_no_team_has_submitted(host, task):
    send(make_task("used"))
    assert "cannot be removed" in post(host, "/tasks/used/organise/delete/")
    post(host, ORGANISE + "delete/")
    assert [each.slug for each in Task.objects.all()] == ["used"]
