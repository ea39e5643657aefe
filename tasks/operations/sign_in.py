"""How allauth compares user names, and counts guesses at a password."""

from collections.abc import Sequence
from typing import Any

from allauth.account.adapter import DefaultAccountAdapter
from allauth.core import ratelimit
from django.contrib.auth.backends import ModelBackend
from django.contrib.auth.models import User
from django.core.exceptions import PermissionDenied
from django.db.models import Q
from django.http import HttpRequest

from tasks.services.common.errors import QuotaExceeded
from tasks.services.common.same_names import closest_namesakes, name_key
from tasks.services.common.validation import one_line
from tasks.services.people import accounts


def limit_password_guesses(request: HttpRequest) -> None:
    """Where someone who is signed in must type their password again."""
    if not ratelimit.consume(request, action="reauthenticate", user=request.user):
        raise QuotaExceeded("That is too many tries. Wait a minute.")


class SameNameBackend(ModelBackend):
    """Tries the password on the accounts that `AccountAdapter` found by name."""

    def authenticate(  # type: ignore[override]
        self, request: HttpRequest | None, *, password: str, named: Sequence[User], **credentials: Any
    ) -> User | None:
        for user in named:
            # A locked account too: allauth then says that it is locked, and does not sign it in.
            if user.check_password(password):
                return user
        if named and "email" not in credentials:
            # Ends the search, so that the next backend does not hash the password again.
            raise PermissionDenied
        return None


class AccountAdapter(DefaultAccountAdapter):
    def clean_username(self, username: str, shallow: bool = False) -> str:
        username = super().clean_username(User.normalize_username(username), shallow=True)
        if not shallow and accounts.is_name_taken(username):
            raise self.validation_error("username_taken")
        # Normalising can make a name longer.
        User._meta.get_field("username").run_validators(username)
        return username

    def save_user(self, request: HttpRequest, user: Any, form: Any, commit: bool = True) -> Any:
        user = super().save_user(request, user, form, commit=False)
        if commit:
            accounts.save_new_user(user)
        return user

    def authenticate(self, request: HttpRequest, **credentials: Any) -> Any:
        named: list[User] = []
        if username := credentials.get("username"):
            named = closest_namesakes(User.objects.order_by("pk"), "username", username)
        return super().authenticate(request, named=named, **credentials)

    def pre_authenticate(self, request: HttpRequest, **credentials: Any) -> None:
        """Guesses count against one password, so a new one ends a lock-out, whichever process sets it."""
        email = credentials.get("email")
        login = email or credentials.get("username", "")
        users = set(credentials.get("named", ()))
        if email:
            users.update(User.objects.filter(Q(email__iexact=email) | Q(emailaddress__email__iexact=email)))
        hashes = sorted(user.password for user in users)
        # allauth counts the guesses under the user name that it is given.
        super().pre_authenticate(request, username=" ".join([name_key(one_line(login)), *hashes]))
