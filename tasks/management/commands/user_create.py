from argparse import ArgumentParser
from typing import Any

from django.conf import settings

from tasks.management.base import ServiceCommand
from tasks.operations.logins import create_login
from tasks.operations.stores import schema


class Command(ServiceCommand):
    help = "Make an account. The last line printed is an API token."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("name")
        parser.add_argument("--organiser", action="store_true")
        parser.add_argument("--operator", action="store_true")
        parser.add_argument("--password")

    def handle(self, *, name: str, password: str | None, organiser: bool, operator: bool, **_: Any) -> None:
        schema.migrate()
        login = create_login(name, password, organiser=organiser, operator=operator)
        # On standard error, so that $(evalsite user create NAME) is the token alone.
        place = "PostgreSQL" if settings.DATABASES["default"].get("HOST") else settings.DATA_FOLDER
        shown = "" if password else f"\nPassword: {login.password}"
        self.stderr.write(f"Created {login.user.username} in {place}{shown}\nAPI token:", style_func=str)
        self.say(login.token)
