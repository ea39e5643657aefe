"""The operator's locking of accounts and replacing of passwords."""

from django.contrib.auth.models import User
from django.db import transaction

from evalsite.common.errors import quote
from tasks.disclosure import Actor, Viewer
from tasks.models import Task
from tasks.services.common import audit
from tasks.services.common.errors import Conflict
from tasks.services.people.accounts import find_account, random_password, require_operator, revoke_all_tokens


def set_locked(operator: Actor, username: str, locked: bool) -> None:
    """A locked account can neither sign in nor use its tokens. Nothing of it is lost."""
    user = _other_account(operator, username)
    user.is_active = not locked
    user.save(update_fields=["is_active"])


def password_mark(user: User) -> str:
    """It changes with the password, and tells nothing of it."""
    return user.get_session_auth_hash()[:12]


@transaction.atomic
def reset_password(
    operator: Actor, username: str, *, revoke_tokens: bool = False, seen: str | None = None
) -> str:
    """Gives the new password. `seen` is the `password_mark` on the page, so that a reload resets nothing."""
    user = _other_account(operator, username)
    if seen and seen != password_mark(user):
        raise Conflict(f"The password of {quote(user)} was replaced after you opened the page, and stays.")
    password = random_password()
    user.set_password(password)
    user.save(update_fields=["password"])
    if revoke_tokens:
        revoke_all_tokens(user)
    # The new password opens these tasks' golds, so their organisers can see who had it.
    for task in Task.objects.filter(organisers=user):
        audit.record(Viewer(operator, task, is_organiser=False), "organiser's password reset", user.username)
    return password


def _other_account(operator: Actor, username: str) -> User:
    require_operator(operator)
    user = find_account(username)
    if user.pk == operator.pk:
        raise Conflict("That is your own account. Change its password on your account page.")
    return user
