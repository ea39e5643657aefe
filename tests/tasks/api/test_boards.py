import json

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

import evalsite
from tasks.disclosure import Viewer
from tasks.services.comparisons import boards
from tasks.services.setup import phases
from tasks.services.submissions import entries
from tests.tasks.builders import SECRET_TYPE, THREE_PHASES, gold_file, make_task, make_user, send, system_file

REPORTED = {"system": "paper", "score": 91.2, "targets": 5648, "technology": "ner"}


class Board:
    def __init__(self, client):
        self.client = client
        self.path = f"boards/{client.post('boards/', {'title': 'Entities'}).json()['id']}/"

    def add(self, part, **fields):
        return self.client.post(f"{self.path}{part}/", fields)

    def upload(self, part, data, **fields):
        file = SimpleUploadedFile("mine.json", data if isinstance(data, bytes) else json.dumps(data).encode())
        return self.client.post(f"{self.path}{part}/", {"file": file, **fields}, format="multipart")

    def change(self, **fields):
        return self.client.patch(self.path, fields)

    def share(self):
        return f"shared-boards/{self.change(shared=True).json()['link_key']}/"


@pytest.fixture
def board(api):
    return Board(api("organiser", organiser=True))


def card(corpus=0, quality=0.6):
    return evalsite.card(
        gold_file(corpus), system_file(quality, corpus=corpus), technology="ner", name="mine"
    ).to_dict()


def test_a_board_says_what_the_command_says(board):
    board.upload("cards", card())
    found = board.add("reported", **REPORTED).json()
    (local,) = evalsite.compare([card(), REPORTED]).to_dict()["pairs"]
    assert found["pairs"][0]["explanation"] == local["explanation"]
    assert [(s["name"], s["self_reported"], s["method"]) for s in found["systems"]] == [
        ("mine", True, "jackknife"),
        ("paper", True, "borrowed"),
    ]
    assert board.change(same_population=True).json()["pairs"][0]["rule"] == "same population"


def test_it_is_private_until_shared_and_an_old_link_stays_dead(api, board):
    assert api().get(board.path).status_code == 401
    assert api("team-a").get(board.path).status_code == 404
    link = board.share()
    assert api().get(link).json()["title"] == "Entities"
    rival = api("team-a")
    refused = (
        rival.patch(board.path, {"title": "x"}),
        rival.delete(board.path),
        rival.post(f"{board.path}reported/", REPORTED),
    )
    assert [response.status_code for response in refused] == [404] * 3
    board.change(shared=False)
    assert board.share() != link
    assert api().get(link).status_code == 404


def test_each_viewer_gets_what_the_task_shows_them_now(api, board, organiser, run_jobs):
    task = make_task(text=THREE_PHASES)
    ids = [
        send(task, team, quality, phase="test", track="ner").pk
        for team, quality in (("team-a", 0.9), ("team-b", 0.7))
    ]
    run_jobs()
    own, link = board.add("results", submissions=ids).json(), board.share()
    assert own["systems"][0]["variables"]["answers"] > 0 and own["pairs"][0]["rule"] == "paired"
    for viewer in (None, "team-a"):
        blind = api(viewer).get(link)
        assert (blind.json()["systems"], len(blind.json()["left_out"])) == ([], 2)
        assert b"team-" not in blind.content and b"Synthetic" not in blind.content

    phases.close_phase(Viewer.of(organiser, task), "test")
    phases.publish_results(Viewer.of(organiser, task), "test")
    public = api().get(link).json()
    # The next phase still uses this gold, so its counts stay hidden.
    assert [system["variables"] for system in public["systems"]] == [{"tokens": 1200}] * 2
    assert public["pairs"] == own["pairs"]
    assert all(
        round(public["pairs"][0][end], 4) == public["pairs"][0][end] for end in ("difference", "low", "high")
    )

    entries.hide_entry(organiser, ids[0], "Broke the rules.")
    assert [system["name"] for system in api().get(link).json()["systems"]] == ["system (team-b)"]


def test_a_result_that_its_adder_cannot_see_is_refused(api, task, run_jobs):
    earlier, _ = send(task, "team-a", 0.9), send(task, "team-a", 0.7)
    run_jobs()
    board = Board(api("team-b"))
    assert [board.add("results", submissions=[pk]).status_code for pk in (earlier.pk, 999)] == [404, 404]


def test_a_made_up_card_learns_nothing_of_a_live_gold(api, task, run_jobs):
    submission = send(task, "team-a", 0.9)
    run_jobs()
    board = Board(api("team-a"))
    board.add("results", submissions=[submission.pk])
    exact_guess, forged = card(), card(corpus=1)
    forged["groups"]["digest"] = str(submission.leaderboard.gold_id)
    for each in (exact_guess, forged):
        found = board.upload("cards", each)
    assert [pair["rule"] for pair in found.json()["pairs"][:2]] == ["spread", "spread"]
    assert SECRET_TYPE.encode() not in found.content


def test_a_task_that_turns_draft_leaves_the_board_working(api, board, task, run_jobs):
    submission = send(task, "team-a")
    run_jobs()
    board.add("results", submissions=[submission.pk])
    board.add("reported", **REPORTED)
    link = board.share()
    type(task).objects.update(draft=True)
    assert [system["name"] for system in api().get(link).json()["systems"]] == ["paper"]
    assert len(board.client.get(board.path).json()["systems"]) == 2


def test_bad_additions_are_refused_and_change_nothing(board):
    board.upload("cards", card())
    impossible = card(1)
    impossible["groups"]["counts"]["correct"][0] = 10**6
    table = b"system,score,targets\nfine,50,100\nbad,500,100\n"
    for response, status, message in [
        (board.upload("cards", impossible), 400, "impossible"),
        (board.upload("cards", card()), 409, "already on the board"),
        (board.upload("cards", b" " * 2**20 + b"{}"), 400, "up to 1 MB"),
        (board.upload("tables", table), 400, "line 3"),
        (board.add("reported", **REPORTED, metric="recall"), 400, "differ in 'metric'"),
        (board.add("reported", **REPORTED, borrow="/etc/hostname"), 404, "library has no model"),
        (board.change(metric="bleu"), 400, "no metric 'bleu'"),
    ]:
        assert (response.status_code, message in response.content.decode()) == (status, True), (
            response.content
        )
    assert len(board.client.get(board.path).json()["systems"]) == 1


def test_the_metric_follows_the_first_score_and_can_change_with_cards(board):
    found = board.upload("tables", b"System;Score;N\na;50,5;100\n", technology="translation").json()
    assert (found["metric"], found["systems"][0]["value"]) == ("chrf", 0.505)
    assert board.change(metric="bleu").status_code == 400
    assert board.client.delete(f"{board.path}items/{found['systems'][0]['item']}/").status_code == 204
    assert board.upload("cards", card()).json()["metric"] == "f1"
    assert board.change(metric="recall").json()["systems"][0]["value"] == card()["scores"]["recall"]["value"]


def test_a_board_has_a_size_limit(board):
    rows = "".join(f"s{n},50,100\n" for n in range(boards.MAX_ITEMS + 1))
    assert (
        board.upload("tables", f"system,score,targets\n{rows}".encode(), technology="ner").status_code == 409
    )
    assert boards.list_boards(make_user("organiser")).get().size == 0
