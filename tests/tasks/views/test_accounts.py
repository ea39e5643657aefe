"""Deleting an account, locking one, passwords and tokens."""

import io
import json
import re
import zipfile

from allauth.account.forms import default_token_generator
from allauth.account.utils import user_pk_to_url_str
from django.contrib.auth.models import User
from django.core.management import call_command
from django.test import Client

from tasks.disclosure import Viewer
from tasks.services.people import accounts
from tasks.services.setup import phases
from tests.tasks.builders import PASSWORD, make_task, make_user, ranked, send, standings, system_file, team_up
from tests.tasks.views.pages import bearer, client_of, post, words

DELETE = "/account/delete/"


def sign_in(name, password):
    return post(Client(), "/accounts/login/", login=name, password=password)


def test_the_download_has_own_files_and_no_blind_score(run_jobs):
    task = make_task()
    task.phases.update(blind=True)
    team_up(task, "team-a", "mate")
    send(task, name="own")
    send(task, "mate", 0.6, name="other")
    run_jobs()
    data = zipfile.ZipFile(io.BytesIO(client_of("team-a").get("/account/data/").getvalue()))
    file, details = data.namelist()
    (submission,) = json.loads(data.read(details))["tasks"][0]["submissions"]
    assert (submission["name"], submission["status"], submission["metrics"]) == ("own", "scored", None)
    assert data.read(file) == system_file(0.8, 0, 0).data


def test_published_results_outlive_a_deleted_account(task, organiser, run_jobs):
    sent = send(task)
    run_jobs()
    phases.close_phase(Viewer.of(organiser, task))
    phases.publish_results(Viewer.of(organiser, task))
    before = standings(task).rows
    leaver = client_of("team-a")
    assert "not your password" in post(leaver, DELETE, password="wrong")
    assert "Your account is deleted" in post(leaver, DELETE, password=PASSWORD)
    assert not User.objects.filter(username="team-a").exists()
    assert standings(task).rows == before
    assert client_of("team-a").get(f"/submissions/{sent.pk}/").status_code == 404


def test_a_deleted_account_leaves_a_row_in_an_open_phase_only_to_teammates(client, task, run_jobs):
    team_up(task, "team-a", "mate")
    send(task)
    run_jobs()
    for name, rows in (("team-a", [("team-a", "system")]), ("mate", [])):
        body = {"password": PASSWORD}
        assert client.post("/api/v1/me/deletion/", body, headers=bearer(name)).status_code == 204
        assert ranked(task) == rows


def test_the_only_organiser_and_the_only_operator_stay(task):
    assert "only organiser" in post(client_of("organiser"), DELETE, password=PASSWORD)
    assert "only operator" in post(client_of("operator", operator=True), DELETE, password=PASSWORD)
    assert User.objects.count() == 2


def test_the_operator_locks_and_unlocks_an_account(client, db):
    operator, token = client_of("operator", operator=True), bearer("team-a")
    assert "team-a Locked" in post(operator, "/users/", lock="team-a")
    assert client.get("/api/v1/me/", headers=token).status_code == 401
    assert "may now create tasks" in post(operator, "/users/", approve="team-a")
    assert "Locked" not in post(operator, "/users/", unlock="team-a")
    assert client.get("/api/v1/me/", headers=token).status_code == 200
    assert "your own account" in post(operator, "/users/", lock="operator")


def test_a_reset_ends_a_lock_out_and_a_reload_resets_nothing(db, settings):
    settings.ACCOUNT_RATE_LIMITS = {"login_failed": "2/5m/key"}
    operator = client_of("operator", operator=True)
    make_user("forgetful")
    for _ in range(2):
        sign_in("forgetful", "wrong")
    assert "Too many failed" in sign_in("forgetful", PASSWORD)
    seen = re.search(r'name="seen" value="(\w+)"', operator.get("/users/").text)[1]
    form = {"reset": "forgetful", "seen": seen}
    password = operator.post("/users/", form).context["password"]
    assert "was replaced after you opened" in post(operator, "/users/", **form)
    assert "Sign out" in sign_in("forgetful", password)


def test_a_reset_offers_to_revoke_tokens_and_says_what_became_of_them(client, db):
    operator, token = client_of("operator", operator=True), bearer("team-a")
    assert "Also revoke all their tokens" in words(operator.get("/users/"))
    assert "Their tokens are kept" in post(operator, "/users/", reset="team-a")
    assert client.get("/api/v1/me/", headers=token).status_code == 200
    assert "Their tokens are revoked" in post(operator, "/users/", reset="team-a", revoke_tokens="on")
    assert client.get("/api/v1/me/", headers=token).status_code == 401


def test_a_reset_by_mail_can_revoke_tokens(client, db):
    token = bearer("team-a")
    user = make_user("team-a")
    link = (
        f"/accounts/password/reset/key/{user_pk_to_url_str(user)}-{default_token_generator.make_token(user)}/"
    )
    address = client.get(link).url
    assert "Also revoke all my tokens" in words(client.get(address))
    post(client, address, password1=PASSWORD, password2=PASSWORD, revoke_tokens="on")
    assert client.get("/api/v1/me/", headers=token).status_code == 401


def test_a_reload_makes_no_second_token_and_a_new_password_can_revoke_it(db):
    owner = client_of("team-a")
    for _ in range(2):
        post(owner, "/account/", name="laptop")
    tokens = accounts.list_tokens(make_user("team-a"))
    assert "Also revoke all my tokens" in words(owner.get("/accounts/password/change/"))
    new = PASSWORD + "-2"
    post(owner, "/accounts/password/change/", oldpassword=PASSWORD, password1=new, password2=new)
    assert tokens.count() == 1
    again = {"password1": PASSWORD, "password2": PASSWORD, "revoke_tokens": "on"}
    post(owner, "/accounts/password/change/", oldpassword=new, **again)
    assert tokens.count() == 0


def test_the_fresh_front_pages_advice_makes_an_operator(transactional_db):
    owner = client_of("owner")
    call_command("user_update", *re.search(r"evalsite user update (.*?)<", owner.get("/").text)[1].split())
    assert owner.get("/users/").status_code == owner.get("/new/").status_code == 200


def test_a_locked_user_is_told_whom_to_ask(client, db):
    make_user("team-a")
    post(client_of("operator", operator=True), "/users/", lock="team-a")
    assert "operator to unlock it" in post(client, "/accounts/login/", login="team-a", password=PASSWORD)
