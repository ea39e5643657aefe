import unicodedata

import pytest
from django.contrib.auth import get_user
from django.contrib.auth.models import User
from django.core.management import CommandError, call_command
from django.test import Client

from tasks.disclosure import Viewer
from tasks.models import Team
from tasks.services import archives
from tasks.services.common.errors import Conflict
from tasks.services.common.validation import FieldError
from tasks.services.people import accounts, team_names, teams
from tasks.services.setup import tasks
from tests.tasks.builders import PASSWORD, make_user, send
from tests.tasks.services.archives.test_archives import exported
from tests.tasks.views.pages import client_of, post

pytestmark = pytest.mark.django_db
DECOMPOSED = unicodedata.normalize("NFD", "Émile")
SPELLINGS = ["émile", "ÉMILE", DECOMPOSED, DECOMPOSED.lower()]


def sign_up(name):
    return post(Client(), "/accounts/signup/", username=name, password1=PASSWORD, password2=PASSWORD)


def signed_in_as(name, password=PASSWORD):
    client = Client()
    client.post("/accounts/login/", {"login": name, "password": password})
    return get_user(client).get_username()


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_every_spelling_is_the_one_account(spelling, task, organiser):
    user = make_user("Émile")
    assert "already exists" in sign_up(spelling)
    with pytest.raises(Conflict, match="already a user"):
        accounts.create_user(spelling)
    assert signed_in_as(spelling) == "Émile"
    assert signed_in_as(spelling, "another password") == ""
    assert list(accounts.list_users(make_user("operator", operator=True), spelling[:3])) == [user]
    tasks.add_organiser(Viewer.of(organiser, task), spelling)
    assert task.organisers.contains(user)
    tasks.remove_organiser(Viewer.of(organiser, task), spelling)
    assert not task.organisers.contains(user)


def test_an_accent_makes_another_name_and_is_stored_composed():
    make_user("Emile")
    sign_up(DECOMPOSED)
    assert set(User.objects.values_list("username", flat=True)) == {"Emile", "Émile"}


def test_two_accounts_that_were_stored_with_one_name_both_sign_in():
    User.objects.create_user("Émile", password="first password")
    User.objects.create_user("émile", password="second password")
    assert signed_in_as("Émile", "first password") == "Émile"
    assert signed_in_as("émile", "second password") == "émile"
    assert signed_in_as("ÉMILE", "second password") == "émile"
    assert signed_in_as("Émile", "second password") == ""
    assert accounts.find_user("émile").username == "émile"
    with pytest.raises(Conflict, match="Write the name exactly"):
        accounts.find_user("ÉMILE")


def test_the_command_updates_the_account_that_is_meant(monkeypatch):
    monkeypatch.setattr("tasks.operations.stores.schema.migrate", lambda: None)
    User.objects.bulk_create(User(username=name) for name in ("Émile", "émile", "Zoë"))
    for name in ("émile", "ZOË"):
        call_command("user_update", name, active=False)
    assert User.objects.get(is_active=True).username == "Émile"
    with pytest.raises(CommandError, match="Write the name exactly"):
        call_command("user_update", "ÉMILE", active=False)


def test_guesses_under_other_spellings_count_against_one_limit():
    make_user("Émile")
    for number in range(10):
        signed_in_as(SPELLINGS[number % len(SPELLINGS)], "a guess")
    assert signed_in_as("Émile") == ""


def test_teams_follow_the_same_rule(task):
    send(task, "team-a")
    send(task, "team-b")
    teams.update_team(Viewer.of(make_user("team-a"), task), name="Émile")
    for spelling in SPELLINGS:
        with pytest.raises(FieldError, match="already a team"):
            teams.update_team(Viewer.of(make_user("team-b"), task), name=spelling)
    assert team_names.free_name(task, "émile") == "émile-2"
    page = client_of("organiser").get("/tasks/demo/organise/teams/", {"search": "éMI"})
    assert [team.name for team in page.context["page"]] == ["Émile"]


def test_an_archive_with_two_teams_of_one_name_opens(task, organiser):
    Team.objects.bulk_create(Team(task=task, name=name) for name in ("Émile", "émile"))
    copy = archives.import_task(organiser, exported(task), slug="copy")
    assert [team.name for team in copy.teams.all()] == ["Émile", "émile"]


def test_a_session_of_the_first_release_stays_signed_in(client):
    client.force_login(make_user("Émile"), "allauth.account.auth_backends.AuthenticationBackend")
    assert client.get("/account/").status_code == 200


def test_every_spelling_shares_one_count_of_guesses(settings):
    settings.ACCOUNT_RATE_LIMITS = {"login_failed": "3/5m/key"}
    make_user("Émile")
    for spelling in SPELLINGS[:2]:
        assert signed_in_as(spelling, "wrong") == ""
    # A right password is not counted.
    assert signed_in_as("Émile") == signed_in_as("Émile") == "Émile"
    assert signed_in_as(DECOMPOSED, "wrong") == ""
    assert signed_in_as("Émile") == ""


def test_an_address_signs_in_and_a_locked_account_is_told_so(settings, client):
    settings.ACCOUNT_LOGIN_METHODS = {"username", "email"}
    User.objects.create_user("Émile", "emile@example.org", PASSWORD)
    assert signed_in_as("Emile@example.org") == "Émile"
    assert signed_in_as("emile@example.org", "wrong") == ""
    User.objects.update(is_active=False)
    answer = client.post("/accounts/login/", {"login": "émile", "password": PASSWORD})
    assert answer.url == "/accounts/inactive/"
    assert "_auth_user_id" not in client.session


def test_an_exact_name_signs_in_without_reading_the_others(monkeypatch):
    make_user("Émile")
    monkeypatch.delattr("tasks.services.common.same_names.namesakes")
    assert signed_in_as("Émile") == "Émile"
