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
    board.change(shared=False)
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


def test_one_corpus_name_in_two_languages_is_two_corpora(board):
    board.add("reported", **REPORTED, corpus="Wiki", language="en")
    found = board.add("reported", **REPORTED | {"system": "other", "score": 60}, corpus="Wiki", language="yo")
    assert found.json()["league"]["pairs"][0]["verdict"] == "cannot tell"


def test_a_board_has_a_size_limit(board):
    rows = "".join(f"s{n},50,100\n" for n in range(boards.MAX_ITEMS + 1))
    assert (
        board.upload("tables", f"system,score,targets\n{rows}".encode(), technology="ner").status_code == 409
    )
    assert boards.list_boards(make_user("organiser")).get().size == 0


def edit(board, item, **fields):
    return board.client.patch(f"{board.path}items/{item}/", fields)


def league_names(found, part="systems"):
    return [each["name"] for each in found["league"][part]]


def test_a_papers_table_gives_the_league_of_the_command_and_its_files(api, board, tmp_path):
    table = tmp_path / "paper.csv"
    table.write_text("Model,A,B,C\none,91.2,80.5,\ntwo,90,78,70.1\n")
    found = board.upload("tables", table.read_bytes(), technology="ner").json()
    (local,) = evalsite.rank(table, technology="ner").to_dict()["pairs"]
    assert found["league"]["pairs"][0]["probability"] == round(local["probability"], 4)
    assert (found["next_evaluation"]["system"], found["next_evaluation"]["corpus"]) == ("one", "C")
    assert not any(pair["a"][:3] == pair["b"][:3] for pair in found["pairs"])
    assert b'"one",0.912,0.805,""' in api().get(f"{board.share()}files/scores.csv").getvalue()
    assert board.client.get(f"{board.path}files/plot.exe").status_code == 404


def test_the_owner_joins_systems_and_corpora_and_undoes_it(board, task, run_jobs):
    submission = send(task, "team-a", 0.9)
    run_jobs()
    board.add("results", submissions=[submission.pk])
    board.add("reported", system="BERT", corpus="Newswire", score=92)
    found = board.add("reported", system="CRF", corpus="The demo set", score=70).json()
    hosted, bert, crf = (score["item"] for score in found["systems"])
    edit(board, hosted, same_system=bert)
    joined = edit(board, crf, same_corpus=hosted).json()
    assert league_names(joined) == ["BERT", "CRF"]
    assert league_names(joined, "corpora") == ["Synthetic entities", "Newswire"]
    assert joined["league"]["pairs"][0]["shared_corpora"] == 1
    edit(board, hosted, same_system=None)
    assert edit(board, crf, same_corpus=None).json()["league"] == found["league"]
    assert league_names(edit(board, bert, system="System").json()) == ["system", "CRF"]


def test_a_score_is_edited_unless_its_figures_are_not_the_owners(board):
    board.upload("cards", card())
    mine, paper = (score["item"] for score in board.add("reported", **REPORTED).json()["systems"])
    edited = edit(board, paper, score=88, documents=231).json()["systems"][1]
    assert (edited["value"], edited["variables"]) == (0.88, {"targets": 5648, "documents": 231})
    assert edit(board, mine, system="renamed").json()["systems"][0]["name"] == "renamed"
    refused = (
        edit(board, mine, score=99),
        edit(board, paper, score=188),
        edit(board, paper, same_system=10**6),
    )
    assert [response.status_code for response in refused] == [400, 400, 404]


def test_a_public_result_stays_and_the_newer_one_is_offered(api, task, organiser, run_jobs):
    first = send(task, "team-a", 0.7)
    run_jobs()
    board = Board(api("team-b"))
    board.add("results", submissions=[first.pk])
    unseen, newer = send(task, "team-a", 0.8), send(task, "team-a", 0.9)
    run_jobs()
    (kept,) = api().get(board.share()).json()["systems"]
    assert kept["newer_submission"] == newer.pk
    assert edit(board, kept["item"], submission=unseen.pk).status_code == 404
    (replaced,) = edit(board, kept["item"], submission=newer.pk).json()["systems"]
    assert replaced["value"] > kept["value"] and replaced["newer_submission"] is None
    entries.hide_entry(organiser, newer.pk, "Broke the rules.")
    assert board.client.get(board.path).json()["systems"] == []


def test_a_shared_board_shows_its_owner_what_readers_see(api, board, task, run_jobs):
    sent = [
        send(task, team, quality).pk for team, quality in (("team-a", 0.9), ("team-a", 0.8), ("team-b", 0.7))
    ]
    run_jobs()
    private = board.add("results", submissions=sent).json()
    assert private["league"]["pairs"][0]["on_one_corpus"]["paired"]
    public = api().get(board.share()).json()
    assert board.client.get(board.path).json() == public
    # The gold is live, and the first result was never on the leaderboard for the board to keep.
    assert len(public["left_out"]) == 1 and not public["league"]["pairs"][0]["on_one_corpus"]["paired"]


def test_the_advice_is_to_submit_while_the_task_is_open(api, task, organiser, run_jobs):
    rival = send(task, "team-a", 0.7)
    run_jobs()
    board = Board(api("team-b"))
    board.add("results", submissions=[rival.pk])
    advice = board.upload("cards", card(1)).json()["next_evaluation"]
    assert (advice["system"], advice["task"]) == ("mine", task.slug)
    assert api().get(board.share()).json()["next_evaluation"] is None
    phases.close_phase(Viewer.of(organiser, task), task.phases.get().slug)
    assert board.client.get(board.path).json()["next_evaluation"]["corpus"] is None


def test_a_board_keeps_the_tasks_tolerance_and_outlives_its_metrics(board, run_jobs):
    task = make_task(extra="tolerance: 0.002\n")
    submission = send(task, "team-a")
    run_jobs()
    board.add("results", submissions=[submission.pk])
    found = board.add("reported", **REPORTED).json()
    assert boards.view_board(make_user("organiser"), found["id"]).league.tolerance == 0.002
    gold = submission.leaderboard.gold
    type(gold).objects.filter(pk=gold.pk).update(metrics=["recall"], ranking_metric="recall")
    found = board.client.get(board.path).json()
    assert league_names(found) == ["paper"] and "does not show f1" in found["problem"]
