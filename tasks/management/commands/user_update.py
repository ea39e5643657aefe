from argparse import ArgumentParser, BooleanOptionalAction
from typing import Any

from django.contrib.auth.models import User

from evalsite.common.errors import InputError, quote
from tasks.management.base import ServiceCommand
from tasks.operations.stores import schema
from tasks.services.common.same_names import find_named
from tasks.services.people import accounts


class Command(ServiceCommand):
    help = "Change what an account may do, or replace a forgotten password."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("name")
        for flag in ("--organiser", "--operator", "--active"):
            parser.add_argument(flag, action=BooleanOptionalAction)
        parser.add_argument("--new-password", action="store_true")
        parser.add_argument("--revoke-tokens", action="store_true")

    def handle(self, *, name: str, new_password: bool, revoke_tokens: bool, **flags: Any) -> None:
        schema.migrate()
        user = find_named(User.objects.all(), "username", name)
        if user is None:
            raise InputError(f"There is no user {quote(name)}.", "Make one with `evalsite user create`.")
        for flag, field in (("operator", "is_staff"), ("active", "is_active")):
            if flags[flag] is not None:
                setattr(user, field, flags[flag])
        password = accounts.random_password()
        if new_password:
            user.set_password(password)
        user.save()
        if flags["organiser"] is not None:
            # Whoever has a shell on the server is its operator.
            accounts.set_organiser(User(is_staff=True), user.username, flags["organiser"])
        if revoke_tokens:
            accounts.revoke_all_tokens(user)
            self.stderr.write("Their tokens are revoked.", style_func=str)
        elif new_password:
            self.stderr.write("Their tokens are kept. --revoke-tokens ends them.", style_func=str)
        self.say(f"New password: {password}" if new_password else f"Updated {user.username}")
