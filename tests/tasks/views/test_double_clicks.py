"""A form that arrives twice acts once."""

import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from django.contrib.auth.models import AnonymousUser
from django.contrib.messages.storage import default_storage
from django.contrib.sessions.backends.signed_cookies import SessionStore
from django.shortcuts import redirect

from tasks.disclosure import Viewer
from tasks.models.boards import Board
from tasks.services.people import teams
from tasks.views.double_clicks import act_once
from tests.tasks.builders import make_user
from tests.tasks.views.pages import bearer, client_of, post, words


def click_twice(client, address, *, keeps_first_answer=False, **fields):
    """The page that it ends on. A browser mostly drops the first answer, with its cookies."""
    fields["csrfmiddlewaretoken"] = "of one page"
    client.post(address, fields)
    if not keeps_first_answer:
        client.cookies.pop("messages", None)
    return post(client, address, **fields)


@pytest.mark.parametrize("keeps_first_answer", [False, True])
def test_join_says_once_that_it_worked(task, keeps_first_answer):
    invitation = teams.invite(Viewer.of(make_user("host"), task), make_user("guest").username)
    address = f"/tasks/demo/team/invitations/{invitation.pk}/"
    page = click_twice(client_of("guest"), address, keeps_first_answer=keeps_first_answer, accept="")
    assert page.count("You have joined the team.") == 1
    assert "no such invitation" not in page


def test_create_makes_one_board_and_a_new_page_makes_another(db):
    client = client_of("reader")
    click_twice(client, "/boards/", title="Mine")
    assert Board.objects.count() == 1
    post(client, "/boards/", title="Mine", csrfmiddlewaretoken="of another page")
    assert Board.objects.count() == 2


def test_add_makes_one_track_and_shows_no_failure(task):
    address = "/tasks/demo/organise/structure/add-track/"
    page = click_twice(client_of("organiser"), address, slug="more", title="More", technology="ner")
    assert "The track is added." in page
    assert task.tracks.count() == 2


@pytest.mark.parametrize("undone_in", ["tab", "browser", "api"])
def test_a_form_that_was_undone_acts_again(client, db, undone_in):
    operator = client_of("operator", operator=True)
    make_user("team-a")
    lock = {"lock": "team-a", "csrfmiddlewaretoken": "of one page"}
    post(operator, "/users/", **lock)
    if undone_in == "api":
        client.put("/api/v1/users/team-a/", {"active": True}, "application/json", headers=bearer("operator"))
    else:
        other = operator if undone_in == "tab" else client_of("operator")
        post(other, "/users/", unlock="team-a", csrfmiddlewaretoken="of another page")
    assert make_user("team-a").is_active
    assert "team-a is locked" in post(operator, "/users/", **lock)
    assert not make_user("team-a").is_active


def test_a_repeat_waits_for_the_first_request(rf):
    acted = []

    def create(request):
        acted.append(request)
        time.sleep(0.2)
        return redirect(f"/boards/{len(acted)}/")

    def click(_):
        request = rf.post("/boards/", {"csrfmiddlewaretoken": "of a slow page"})
        request.session = SessionStore()
        request.user = AnonymousUser()
        request._messages = default_storage(request)
        return act_once(create)(request).url

    with ThreadPoolExecutor(3) as pool:
        assert list(pool.map(click, range(3))) == ["/boards/1/"] * 3


def test_reloading_the_scorer_page_makes_no_second_token(task):
    client = client_of("organiser")
    first = client.post("/tasks/demo/organise/scorer/", {"name": "cluster"})
    assert "Copy the token now" in words(first)
    assert "no new one was made" in post(client, "/tasks/demo/organise/scorer/", name="cluster")
    assert task.scorer_tokens.count() == 1
