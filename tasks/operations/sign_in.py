"""How allauth compares user names, and counts guesses at a password."""

from typing import Any

from allauth.account.adapter import DefaultAccountAdapter
from allauth.account.auth_backends import AuthenticationBackend
from allauth.core import ratelimit
from django.contrib.auth.models import User
from django.db.models import Q
from django.http import HttpRequest

from tasks.services.common.errors import QuotaExceeded
from tasks.services.common.same_names import closest_namesakes, name_key, namesakes
from tasks.services.common.validation import one_line
from tasks.services.people import accounts


def limit_password_guesses(request: HttpRequest) -> None:
    """Where someone who is signed in must type their password again."""
    if not ratelimit.consume(request, action="reauthenticate", user=request.user):
        raise QuotaExceeded("That is too many tries. Wait a minute.")


class SameNameBackend(AuthenticationBackend):
    def _authenticate_by_username(self, username: str, password: str) -> Any:
        for candidate in closest_namesakes(User.objects.order_by("pk"), "username", username):
            if user := self._check_password(candidate, password):
                return user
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

    def _get_login_attempts_cache_key(self, request: HttpRequest, **credentials: Any) -> str:
        """Guesses count against one password, so a new one ends a lock-out, whichever process sets it."""
        login = credentials.get("email") or credentials.get("username")
        if not login:
            return super()._get_login_attempts_cache_key(request, **credentials)
        key = super()._get_login_attempts_cache_key(request, username=name_key(one_line(login)))
        by_name = Q(pk__in=namesakes(User.objects.all(), "username", login))
        named = by_name | Q(email__iexact=login) | Q(emailaddress__email__iexact=login)
        hashes = User.objects.filter(named).order_by("pk").values_list("password", flat=True)
        return " ".join([key, *dict.fromkeys(hashes)])
