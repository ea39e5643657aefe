"""How guesses at a password are counted."""

from typing import Any

from allauth.account.adapter import DefaultAccountAdapter
from allauth.core import ratelimit
from django.contrib.auth.models import User
from django.db.models import Q
from django.http import HttpRequest

from tasks.services.common.errors import QuotaExceeded


def limit_password_guesses(request: HttpRequest) -> None:
    """Where someone who is signed in must type their password again."""
    if not ratelimit.consume(request, action="reauthenticate", user=request.user):
        raise QuotaExceeded("That is too many tries. Wait a minute.")


class AccountAdapter(DefaultAccountAdapter):
    def _get_login_attempts_cache_key(self, request: HttpRequest, **credentials: Any) -> str:
        """Guesses count against one password, so a new one ends a lock-out, whichever process sets it."""
        key = super()._get_login_attempts_cache_key(request, **credentials)
        login = credentials.get("email") or credentials.get("username")
        if not login:
            return key
        named = Q(username__iexact=login) | Q(email__iexact=login) | Q(emailaddress__email__iexact=login)
        hashes = User.objects.filter(named).order_by("pk").values_list("password", flat=True)
        return " ".join([key, *dict.fromkeys(hashes)])
