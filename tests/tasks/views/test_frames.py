"""Signed-in readers share the drawing of a leaderboard, and nothing of their own."""

import re
from datetime import timedelta

from django.contrib.auth.models import User
from django.contrib.sessions.backends.db import SessionStore
from django.contrib.sessions.models import Session
from django.test import Client
from django.utils import timezone
from knox.models import AuthToken

from tests.tasks.builders import make_user
from tests.tasks.views.pages import bearer, client_of

BOARD = "/tasks/demo/leaderboard/"


def test_each_reader_gets_their_own_name_and_links(task):
    readers = {"operator": client_of("operator", operator=True)}
    readers |= {name: client_of(name) for name in ("organiser", "ann", "bo")}
    for name, client in [*readers.items()] * 2:
        page = client.get(BOARD).text
        assert re.findall(r'class="who">(.*?)<', page) == [name]
        assert (">Operator<" in page) == (name == "operator")
        assert (">Organise<" in page) == (name == "organiser")
        assert "<!--" not in page


def test_the_shared_frame_is_the_page_as_it_is_drawn_for_one_reader(task, monkeypatch):
    def page():
        return re.sub(r'value="\w{64}"', "", client_of("ann").get(BOARD).text)

    shared = page()
    monkeypatch.setattr("tasks.views.leaderboards.pages.get_messages", lambda request: True)
    assert shared == page()


def test_a_later_reader_can_sign_out_with_the_token_of_their_page(task):
    client_of("ann").get(BOARD)
    client = Client(enforce_csrf_checks=True)
    client.force_login(make_user("bo"))
    token = re.search(r'csrfmiddlewaretoken" value="(\w+)', client.get(BOARD).text)[1]
    assert client.post("/accounts/logout/", {"csrfmiddlewaretoken": token}).status_code == 302


def test_an_ended_session_stops_at_once(task):
    endings = {
        "ann": lambda: Session.objects.all().delete(),
        "bo": lambda: Session.objects.update(expire_date=timezone.now() - timedelta(seconds=1)),
        "cy": lambda: User.objects.filter(username="cy").update(is_active=False),
        "di": lambda: User.objects.filter(username="di").update(password="another"),
    }
    for name, end in endings.items():
        client = client_of(name)
        assert "Sign out" in client.get(BOARD).text
        end()
        assert "Sign out" not in client.get(BOARD).text


def test_a_session_that_django_stored_still_opens(task):
    client = client_of("ann")
    stored = SessionStore()
    stored.update(dict(client.session))
    stored.create()
    client.cookies["sessionid"] = stored.session_key
    assert "Sign out" in client.get(BOARD).text


def test_a_revoked_token_stops_at_once(client, task):
    headers = bearer("ann")
    assert client.get(f"/api/v1{BOARD}", headers=headers).status_code == 200
    AuthToken.objects.all().delete()
    assert client.get(f"/api/v1{BOARD}", headers=headers).status_code == 401
