"""Accounts, approval to organise, and API tokens."""

import secrets

from django.contrib.auth.models import Permission, User
from django.contrib.auth.password_validation import validate_password
from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import Exists, OuterRef, QuerySet
from knox.models import AuthToken

from evalsite.common.errors import InputError, quote
from tasks.disclosure import Actor
from tasks.models import ScorerToken, TokenName
from tasks.services.common.errors import Conflict, Forbidden, NotFound, first_or_not_found
from tasks.services.common.same_names import find_named, namesakes, search_names
from tasks.services.common.validation import check

MAX_TOKENS = 50


def signed_in(user: Actor) -> User:
    if not isinstance(user, User) or not user.is_active:
        raise Forbidden("Sign in first.")
    return user


def create_user(
    username: str,
    *,
    password: str | None = None,
    email: str = "",
    organiser: bool = False,
    operator: bool = False,
) -> User:
    """For commands on the server, so it checks no permission. Without a password, only tokens work."""
    user = User(username=User.normalize_username(username), email=email, is_staff=operator)
    user.set_password(password)
    check(user)
    try:
        if password is not None:
            validate_password(password, user)
    except ValidationError as error:
        raise InputError(" ".join(error.messages), "Choose another password.") from None
    with transaction.atomic():
        save_new_user(user)
        if organiser:
            user.user_permissions.add(_permission_to_organise())
    return user


@transaction.atomic
def save_new_user(user: User) -> None:
    # No constraint knows which names are the same, so new accounts take turns by locking one row.
    Permission.objects.select_for_update(no_key=True).get(pk=_permission_to_organise().pk)
    if is_name_taken(user.username):
        raise Conflict(f"There is already a user {quote(user.username)}.")
    user.save()


def is_name_taken(username: str) -> bool:
    return namesakes(User.objects.all(), "username", username).exists()


def random_password() -> str:
    return secrets.token_hex(10)


def find_account(username: str) -> User:
    """Locked or not."""
    user = find_named(User.objects.all(), "username", username)
    if user is None:
        raise NotFound(f"There is no user {quote(username)}. They need to sign up first.")
    return user


def find_user(username: str) -> User:
    user = find_account(username)
    if not user.is_active:
        raise NotFound(f"The account {quote(username)} is locked. This site's operator can unlock it.")
    return user


def may_organise(user: Actor) -> bool:
    """Whether this user may create tasks."""
    return user.is_active and (user.is_staff or user.has_perm("tasks.organise"))


def require_approved_organiser(user: Actor) -> User:
    account = signed_in(user)
    if not may_organise(account):
        raise Forbidden("Only approved users create tasks. Ask this site's operator to approve you.")
    return account


def list_users(operator: Actor, search: str = "") -> QuerySet[User]:
    """Newest first, each with `is_organiser`."""
    require_operator(operator)
    approval = _permission_to_organise().user_set.filter(pk=OuterRef("pk"))
    users = search_names(User.objects.all(), "username", search)
    return users.annotate(is_organiser=Exists(approval)).order_by("-id")


def set_organiser(operator: Actor, username: str, approved: bool = True) -> User:
    """Let a user create tasks, or stop them. Tasks that they already organise stay theirs."""
    require_operator(operator)
    user = find_account(username)
    if approved:
        user.user_permissions.add(_permission_to_organise())
    else:
        user.user_permissions.remove(_permission_to_organise())
    return user


@transaction.atomic
def create_token(user: Actor, name: str) -> tuple[TokenName, str]:
    """The token's row, and the token itself, which cannot be shown again. It lasts until it is revoked."""
    label = TokenName(name=name)
    check(label)
    if list_tokens(user).count() >= MAX_TOKENS:
        raise Conflict(f"You have {MAX_TOKENS} tokens. Revoke one first.")
    label.token, secret = AuthToken.objects.create(user=user, expiry=None)
    label.save()
    return label, secret


def list_tokens(user: Actor) -> QuerySet[TokenName]:
    """Each has `id`, `name` and `token.created`."""
    return TokenName.objects.filter(token__user=signed_in(user)).select_related("token").order_by("-id")


def revoke_token(user: Actor, token_id: int) -> None:
    label = first_or_not_found(list_tokens(user).filter(pk=token_id), "You have no such token.")
    label.token.delete()


def revoke_all_tokens(user: User) -> None:
    AuthToken.objects.filter(user=user).delete()
    ScorerToken.objects.filter(maker=user).delete()


def require_operator(user: Actor) -> None:
    if not signed_in(user).is_staff:
        raise Forbidden("Only this site's operator may do that.")


def _permission_to_organise() -> Permission:
    return Permission.objects.get(content_type__app_label="tasks", codename="organise")
