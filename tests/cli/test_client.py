"""A shared task from its call to its overview paper, through the client alone."""

import csv
import http.server
import io
import json
import threading
import zipfile

import pytest

import evalsite
from tests.command import run
from tests.processes.running import free_port, wait_for
from tests.tasks import builders

TASK = """\
slug: by-client
title: Synthetic entities & tags
time_zone: AoE
draft: true
terms: Use the data for research only.
registration: approved
overall_ranking: true
tracks:
  - {slug: entities, technology: ner}
  - {slug: tags, technology: pos}
phases:
  - slug: dev
    tracks: {entities: {gold: dev/gold.conll}, tags: {gold: dev/gold.tsv}}
  - slug: test
    blind: true
    opens: 1 June 2098
    tracks: {entities: {gold: test/gold.conll}, tags: {gold: test/gold.tsv}}
  - slug: post
    opens: 1 July 2098
    tracks: {entities: {gold: test/gold.conll}, tags: {gold: test/gold.tsv}}
"""
QUALITY = {"R&D_1": 0.95, "=second": 0.8, "third": 0.6}


def write(path, source, track):
    path.parent.mkdir(exist_ok=True)
    path.write_bytes(source.data.replace(b"\tB-", b"\t") if track == "tags" else source.data)
    return path


def ranking(client, **place):
    return [(row["rank"], row["team"]) for row in client.leaderboard("by-client", **place)["rows"]]


def test_two_tracks_and_three_phases_from_creation_to_the_latex_table(
    embedded_service, postgres_service, tmp_path
):
    service, slug = embedded_service, "by-client"
    organiser_token = service.create_user("client-organiser", "--organiser")
    organiser, visitor = evalsite.Client(service.url, organiser_token), evalsite.Client(service.url, "")
    usernames = [f"client-{number}" for number in range(4)]
    *leaders, colleague = (evalsite.Client(service.url, token) for token in service.create_users(usernames))
    teams = dict(zip(QUALITY, leaders, strict=True))
    for corpus, phase in enumerate(("dev", "test")):
        for track, name in (("entities", "gold.conll"), ("tags", "gold.tsv")):
            write(tmp_path / phase / name, builders.gold_file(corpus), track)
    (tmp_path / "task.yaml").write_text(TASK)

    def submit(team, corpus, track):
        file = write(tmp_path / "output.txt", builders.system_file(QUALITY[team], corpus=corpus), track)
        return teams[team].submit(slug, file, track=track, name=f"{track} 100%", wait=True)

    def organise(*arguments):
        return service.run("task", *arguments, token=organiser_token).stdout

    organiser.create_task(tmp_path / "task.yaml")
    assert slug not in [task["slug"] for task in visitor.tasks()]
    organiser.edit_task(slug, draft=False, summary="From the site.")
    edited = tmp_path / "task.yaml"
    edited.write_text(TASK + "summary: From the file.\n")
    listed = organise("update", edited, "--dry-run")
    assert "Would change summary: from 'From the site.' to 'From the file.' (conflict)." in listed
    assert "Kept the change to draft" in listed
    with pytest.raises(evalsite.InputError, match="--prefer file"):
        organiser.update_task(edited)
    assert "Changed summary" in organise("update", edited, "--prefer", "file")
    for name, client in teams.items():
        assert client.enter(slug, accept_terms=True, team_name=name)["status"] == "pending"
    with pytest.raises(evalsite.InputError, match="not approved"):
        submit("third", 0, "tags")
    colleague.enter(slug, accept_terms=True)
    organise("approve", slug, *usernames)
    teams["third"].invite(slug, usernames[-1])
    colleague.accept_invitation(colleague.invitations()[0]["id"])

    # Development: scores show at once.
    colleague.sample(slug, tmp_path / "sample.conll", track="entities")
    assert colleague.check(slug, tmp_path / "sample.conll", track="entities")["valid"]
    assert all(submit(team, 0, track)["metrics"] for team in teams for track in ("entities", "tags"))
    in_order = list(enumerate(QUALITY, 1))
    assert ranking(visitor, track="entities") == ranking(visitor, track="overall") == in_order
    assert len(colleague.submissions(slug)) == 2
    organise("close", slug, "dev")

    # Test: blind, and one team needs an extension.
    organiser.edit_phase(slug, "test", opens_at="2020-01-01")
    organiser.edit_phase(slug, "post", opens_at="2020-02-01")
    for team in list(teams)[:2]:
        for track in ("entities", "tags"):
            sent = submit(team, 1, track)
            assert (sent["status"], sent["phase"], sent["metrics"]) == ("scored", "test", None)
    organise("close", slug, "test")
    with pytest.raises(evalsite.InputError, match="closed") as late:
        submit("third", 1, "entities")
    assert late.value.status == 403
    organise("extend", slug, "test", "Third", "31 December 2097")
    assert submit("third", 1, "entities")["status"] == "scored"
    assert ranking(visitor, phase="test", track="entities") == []
    with pytest.raises(evalsite.InputError, match="blind"):
        visitor.export_results(slug, "csv", phase="test")

    # A correction, which takes away the one entity that no system finds, raises every recall.
    def recalls():
        return [
            row["metrics"]["recall"]["value"] for row in organiser.leaderboard(slug, phase="test")["rows"]
        ]

    before, corrected = recalls(), tmp_path / "corrected.conll"
    corrected.write_bytes(builders.gold_file(1).data.replace(f"B-{builders.SECRET_TYPE}".encode(), b"O"))
    place = ("--phase", "test", "--track", "entities")
    assert "share this gold" in organise("correct-gold", slug, corrected, *place, "--reason", "A slip.")
    wait_for(lambda: organiser.leaderboard(slug, phase="test")["gold_version"] == 2, "the rescoring")
    assert all(new > old for new, old in zip(recalls(), before, strict=True))
    wait_for(
        lambda: not organiser.leaderboard(slug, phase="test", track="tags")["rescoring"], "the other track"
    )
    own_input = tmp_path / "raw.txt"
    own_input.write_text("Running text.\n")
    assert "raw.txt is the input of" in organise("set-input", slug, own_input, *place)
    assert organiser.input(slug, phase="post", track="entities") == own_input.read_bytes()
    assert organiser.leaderboard(slug, phase="test")["gold_version"] == 2
    organise("close", slug, "test")
    organise("publish-results", slug, "test")
    assert ranking(visitor, phase="test", track="entities") == in_order
    shown = service.run("leaderboard", slug, *place, token=organiser_token)
    assert "Earlier" in shown.stdout
    assert "A slip." in shown.stderr

    # Post-evaluation, and the overview paper.
    assert submit("third", 1, "tags")["phase"] == "post"
    table = organise("results", slug, "--phase", "test", "--track", "entities", "--format", "tex")
    assert r"R\&D\_1" in table
    assert r"entities 100\%" in table
    rows = list(
        csv.DictReader(io.StringIO(visitor.export_results(slug, "csv", phase="test").decode("utf-8-sig")))
    )
    assert [row["team"].removeprefix("'") for row in rows] == list(QUALITY)
    assert not rows[1]["team"].startswith("=")
    organise("submissions", slug, "--out", tmp_path / "submissions.zip")
    assert (
        sum(name.endswith("output.txt") for name in zipfile.ZipFile(tmp_path / "submissions.zip").namelist())
        == 12
    )

    # The archive gives the same leaderboard on another instance.
    board = organiser.leaderboard(slug, phase="test")
    organise("export", slug, "--out", tmp_path / "task.zip")
    other_token = postgres_service.create_user("client-organiser", "--organiser")
    postgres_service.run("task", "import", tmp_path / "task.zip", token=other_token)
    moved = evalsite.Client(postgres_service.url, "").leaderboard(slug, phase="test")
    shown = ("rank", "team", "name", "metrics", "best_rank", "worst_rank", "group")
    assert [[row[key] for key in shown] for row in moved["rows"]] == [
        [row[key] for key in shown] for row in board["rows"]
    ]


def test_a_submission_whose_answer_is_lost_is_sent_again_with_the_same_key(tmp_path, monkeypatch):
    keys = []

    class Flaky(http.server.BaseHTTPRequestHandler):
        def do_POST(self):
            self.rfile.read(int(self.headers["Content-Length"]))
            keys.append(self.headers["Idempotency-Key"])
            if len(keys) > 1:
                self.send_response(503 if len(keys) == 2 else 202)
                self.send_header("Content-Type", "application/json")
                self.end_headers()
                self.wfile.write(json.dumps({"id": 7}).encode())

    monkeypatch.setattr("evalsite.client.connection.RETRY_PAUSES", (0, 0))
    (tmp_path / "output").write_text("x")
    with http.server.HTTPServer(("127.0.0.1", 0), Flaky) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        sent = evalsite.Client(f"http://127.0.0.1:{server.server_port}", "").submit(
            "task", tmp_path / "output"
        )
        server.shutdown()
    assert (sent, len(keys), len(set(keys))) == ({"id": 7}, 3, 1)


def test_a_service_that_is_not_there_is_named(monkeypatch):
    monkeypatch.setenv("EVALSITE_URL", url := f"http://127.0.0.1:{free_port()}")
    done = run("leaderboard", "task")
    assert (done.returncode, done.stdout) == (1, "")
    assert done.stderr.startswith(f"Error: Cannot reach {url}")
