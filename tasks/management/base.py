"""What the server's commands share."""

from typing import Any

from django.core.management.base import BaseCommand, CommandError

from evalsite.common.errors import InputError
from tasks.services.common.errors import Refusal


class ServiceCommand(BaseCommand):
    # They would load every view before the command can start; `manage.py check` runs them.
    requires_system_checks: list[str] = []

    def execute(self, *args: Any, **options: Any) -> str | None:
        try:
            return super().execute(*args, **options)
        except (InputError, Refusal) as error:
            raise CommandError(str(error), returncode=2) from error

    def say(self, text: str) -> None:
        self.stdout.write(text)
        self.stdout.flush()
