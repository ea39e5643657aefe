from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client

import evalsite
from tasks.models.boards import Board
from tests.tasks.builders import SECRET_TYPE, THREE_PHASES, gold_file, make_task, make_user, send, system_file


def test_from_an_empty_board_to_a_shared_one(client, db, run_jobs):
    submission = send(make_task(extra="labels: withheld\n"), "team-a", 0.9)
    run_jobs()
    assert "Sign in to start a board" in client.get("/boards/").text
    assert "/accounts/login/" in client.post("/boards/", {"title": "x"}).url
    client.force_login(make_user("organiser"))
    board = client.post("/boards/", {"title": "<b>Mine</b>"}).url
    assert "This board is empty" in client.get(board).text

    gold = gold_file(1)
    gold = type(gold)(gold.name, gold.data.replace(SECRET_TYPE.encode(), b"PER"))
    card = evalsite.card(
        gold, system_file(0.5, corpus=1), technology="ner", name="<i>card</i>"
    ).card.to_json()
    steps = {
        "add/results/?task=demo": {"submissions": [submission.pk]},
        "add/card/": {"file": SimpleUploadedFile("card.json", card)},
        "add/reported/": {"system": "paper", "score": "41,9", "targets": "1,079"},
        "add/table/": {"file": SimpleUploadedFile("t.csv", b"system,score,targets\nlisted,60,900\n")},
        "settings/": {"title": "<b>Mine</b>", "metric": "f1"},
    }
    assert "Synthetic entities" in client.get(f"{board}add/results/").text
    for step, data in steps.items():
        assert client.get(board + step).status_code == 200
        assert client.post(board + step, data).url == board
    assert (
        "F1 cannot be"
        in client.post(f"{board}add/reported/", {"system": "x", "score": "419", "targets": "9"}).text
    )

    assert SECRET_TYPE in client.get(board).text
    listed = f"{board}items/{Board.objects.get().items.last().pk}/"
    form = client.get(listed).context["form"]
    assert [name for _, name in form.fields["same_system"].choices][2:] == ["paper", "system (team-a)"]
    typed = {field.name: field.value() or "" for field in form}
    assert client.post(listed, typed | {"score": "61,5"}).url == board
    assert "61.50" in client.get(board).text
    assert b"&lt;i&gt;card" in client.get(f"{board}files/plot.svg").getvalue()

    client.post(f"{board}share/", {"shared": "yes"})
    shared = Client().get(f"/shared-boards/{Board.objects.get().link_key}/")
    assert all(
        text in shared.text
        for text in ("self-reported card", "scored here", "On further corpora like these", "41.90")
    )
    assert not any(
        text in shared.text for text in (SECRET_TYPE, "<b>Mine", "<i>card", "/items/", "Add a card")
    )
    assert "no-store" in shared["Cache-Control"]

    client.post(f"{board}items/{Board.objects.get().items.last().pk}/remove/")
    assert "listed" not in client.get(board).text
    client.post(f"{board}delete/")
    assert not Board.objects.exists()


def test_head_to_head_opens_on_the_two_leaders(client, task, organiser, run_jobs):
    page = "/tasks/demo/head-to-head/"
    assert "It takes two results" in client.get(page).text
    last, *_ = (
        send(task, team, quality) for team, quality in (("team-c", 0.5), ("team-b", 0.7), ("team-a", 0.95))
    )
    run_jobs()
    public = client.get(page).text
    assert "system (team-a) is better than system (team-b)" in public and ">news" not in public
    assert "system (team-c) is worse than system (team-a)" in client.get(page, {"a": last.pk}).text
    assert client.get(page, {"a": "x"}).status_code == 400
    client.force_login(organiser)
    assert ">news" in client.get(page).text


def test_head_to_head_in_a_blind_phase(client, db, run_jobs):
    task = make_task(text=THREE_PHASES)
    a, b = (send(task, team, phase="test", track="ner").pk for team in ("team-a", "team-b"))
    run_jobs()
    client.force_login(make_user("team-a"))
    page = client.get("/tasks/demo/head-to-head/", {"a": a, "b": b}).text
    assert "This phase is blind" in page and "team-b" not in page
