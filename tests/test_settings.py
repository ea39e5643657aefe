import os
import subprocess
import sys

import pytest
from django.contrib.auth.models import User

from evalsite.instance import forget_settings
from tasks.services.people import accounts
from tests.processes.running import free_port
from tests.tasks.builders import PASSWORD, make_user


def test_importing_the_settings_writes_nothing(tmp_path):
    environment = dict(os.environ)
    forget_settings(environment)
    subprocess.run(
        [sys.executable, "-c", "import evalsite.settings"], cwd=tmp_path, env=environment, check=True
    )
    assert list(tmp_path.iterdir()) == []


@pytest.mark.django_db
def test_a_class_behind_one_address_can_sign_up_but_a_flood_cannot(client):
    def sign_up(number):
        client.cookies.clear()
        fields = {"username": f"student-{number}", "password1": PASSWORD, "password2": PASSWORD}
        return client.post("/accounts/signup/", fields).status_code

    assert [sign_up(number) for number in range(121)] == [302] * 120 + [429]
    assert User.objects.count() == 120


@pytest.mark.django_db
def test_guessing_a_password_locks_that_account_alone(client):
    def signs_in(name, password):
        return client.post("/accounts/login/", {"login": name, "password": password}).status_code == 302

    make_user("team-a"), make_user("team-b")
    assert not any(signs_in("team-a", f"guess {number}") for number in range(10))
    assert not signs_in("team-a", PASSWORD)
    assert signs_in("team-b", PASSWORD)


@pytest.mark.django_db
def test_pages_allow_no_inline_code_and_no_other_host(client):
    policy = client.get("/").headers["Content-Security-Policy"]
    sources = {source for directive in policy.split(";") for source in directive.split()[1:]}
    assert sources == {"'none'", "'self'", "data:"}
    assert "default-src 'none'" in policy and "script-src 'self';" in policy + ";"


@pytest.mark.django_db
def test_signing_up_works_while_the_mail_server_is_down(client, settings, caplog, run_jobs):
    settings.EMAIL_BACKEND = "tasks.operations.mail.QueueBackend"
    settings.EMAIL_HOST, settings.EMAIL_PORT = "127.0.0.1", free_port()
    settings.ACCOUNT_SIGNUP_FIELDS = ["username*", "email*", "password1*"]
    settings.ACCOUNT_EMAIL_VERIFICATION = "optional"
    fields = {"username": "team-a", "email": "team-a@example.org", "password1": PASSWORD}
    assert client.post("/accounts/signup/", fields).status_code == 302
    run_jobs("mail")
    assert "Mail could not be sent" in caplog.text


@pytest.mark.django_db
def test_json_of_several_megabytes_is_read(client):
    _, token = accounts.create_token(make_user("organiser", organiser=True), "tests")
    body = '{"slug": "wide", "title": "Wide"' + " " * 4_000_000 + "}"
    headers = {"Authorization": f"Bearer {token}"}
    assert client.post("/api/v1/tasks/", body, "application/json", headers=headers).status_code == 201
