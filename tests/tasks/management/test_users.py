import pytest
from django.contrib.auth import authenticate
from django.contrib.auth.models import User
from django.core.management import CommandError, call_command

from tasks.services.people.accounts import may_organise

pytestmark = pytest.mark.django_db(transaction=True)


def test_an_account_is_made_changed_and_locked(client, capsys):
    call_command("user_create", "team-a")
    printed = capsys.readouterr()
    headers = {"Authorization": f"Bearer {printed.out.strip()}"}
    password = printed.err.partition("Password: ")[2].split()[0]
    assert client.get("/api/v1/me/", headers=headers).json()["username"] == "team-a"
    assert not may_organise(authenticate(username="team-a", password=password))

    call_command("user_update", "team-a", "--organiser", "--new-password")
    assert authenticate(username="team-a", password=password) is None
    assert may_organise(authenticate(username="team-a", password=capsys.readouterr().out.split()[-1]))

    call_command("user_update", "team-a", "--no-active")
    assert client.get("/api/v1/me/", headers=headers).status_code == 401
    with pytest.raises(CommandError, match="already a user"):
        call_command("user_create", "TEAM-A")


def test_a_new_password_keeps_tokens_and_says_how_to_revoke_them(client, capsys):
    call_command("user_create", "team-a")
    headers = {"Authorization": f"Bearer {capsys.readouterr().out.strip()}"}
    call_command("user_update", "team-a", "--new-password")
    assert "--revoke-tokens" in capsys.readouterr().err
    assert client.get("/api/v1/me/", headers=headers).status_code == 200
    call_command("user_update", "team-a", "--new-password", "--revoke-tokens")
    assert client.get("/api/v1/me/", headers=headers).status_code == 401


def test_the_demo_refuses_a_real_instance():
    with pytest.raises(CommandError, match="real instance"):
        call_command("demo")
    assert not User.objects.exists()
