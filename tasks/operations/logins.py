"""Accounts that are made on the server."""

from dataclasses import dataclass

from django.contrib.auth.models import User

from tasks.services.people import accounts


@dataclass(frozen=True)
class Login:
    user: User
    password: str
    token: str


def create_login(
    name: str, password: str | None = None, *, organiser: bool = False, operator: bool = False
) -> Login:
    password = accounts.random_password() if password is None else password
    user = accounts.create_user(name, password=password, organiser=organiser, operator=operator)
    return Login(user, password, accounts.create_token(user, "Made on the server")[1])
