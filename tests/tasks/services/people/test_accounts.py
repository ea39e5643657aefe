import pytest
from django.contrib.auth.models import User
from knox.auth import TokenAuthentication
from rest_framework.exceptions import AuthenticationFailed

from evalsite.common.errors import InputError
from tasks.services.common.errors import Conflict, Forbidden, NotFound
from tasks.services.people import accounts
from tasks.services.setup import tasks
from tests.tasks.builders import make_user

pytestmark = pytest.mark.django_db


def test_only_an_operator_approves_organisers():
    user, operator = make_user("team-a"), make_user("operator", operator=True)
    with pytest.raises(Forbidden):
        tasks.create_task(user, "demo", "Demo")
    with pytest.raises(Forbidden):
        accounts.set_organiser(make_user("organiser", organiser=True), "team-a")
    accounts.set_organiser(operator, "team-a")
    assert accounts.list_users(operator, "team").get().is_organiser
    assert tasks.create_task(User.objects.get(pk=user.pk), "demo", "Demo").draft
    accounts.set_organiser(operator, "team-a", False)
    assert not accounts.may_organise(User.objects.get(pk=user.pk))


def test_user_names_are_checked():
    make_user("team-a")
    with pytest.raises(Conflict):
        accounts.create_user("Team-A")
    with pytest.raises(InputError, match="username"):
        accounts.create_user("a/b")


def test_a_token_is_stored_hashed_and_lasts_until_its_owner_revokes_it():
    user = make_user("team-a")
    label, secret = accounts.create_token(user, "laptop")
    assert label.token.expiry is None
    assert secret not in str(vars(label.token))
    assert TokenAuthentication().authenticate_credentials(secret.encode())[0] == user
    with pytest.raises(NotFound):
        accounts.revoke_token(make_user("team-b"), label.pk)
    accounts.revoke_token(user, label.pk)
    assert not accounts.list_tokens(user)
    with pytest.raises(AuthenticationFailed):
        TokenAuthentication().authenticate_credentials(secret.encode())
