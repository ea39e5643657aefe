import threading
from argparse import ArgumentParser
from typing import Any

from django.conf import settings
from django.urls import reverse

from evalsite.common.errors import InputError
from evalsite.instance import DEMO_FOLDER_PREFIX
from tasks.jobs.processes.launcher import launcher
from tasks.management.base import ServiceCommand
from tasks.operations.logins import Login
from tasks.operations.serving.embedded import serve_embedded
from tasks.operations.serving.process import default_processes, listen
from tasks.operations.stores import schema


class Command(ServiceCommand):
    help = "What `evalsite demo` runs, once it has made a temporary instance."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--port", type=int, default=8000)

    def handle(self, *, port: int, **options: Any) -> None:
        if not settings.DATA_FOLDER.name.startswith(DEMO_FOLDER_PREFIX):
            raise InputError("The demo's logins do not belong in a real instance.", "Run `evalsite demo`.")
        listener = listen("127.0.0.1", port)
        self.stderr.write("Making synthetic tasks and scoring their submissions…", style_func=str)
        launcher()
        # Imported now, while the workers' libraries load.
        from tasks.demo.filling import DEMO_TASKS, fill, study_and_publish

        schema.migrate()
        logins = fill()

        def when_ready() -> None:
            self.say(_greeting(logins, reverse("leaderboard", args=[DEMO_TASKS[0].slug])))
            threading.Thread(target=study_and_publish, args=[logins[0].user], daemon=True).start()

        serve_embedded(listener, default_processes(), when_ready, drained=True)


def _greeting(logins: list[Login], leaderboard: str) -> str:
    accounts = "\n".join(
        f"  {login.user.username:<10} password {login.password}\n{'':<13}API token {login.token}"
        for login in logins
    )
    return (
        f"\nThe demo is at {settings.PUBLIC_URL}\nA leaderboard: {settings.PUBLIC_URL}{leaderboard}\n\n"
        f"Logins:\n{accounts}\n\n"
        "All of its data is synthetic, and is deleted when you stop it with Ctrl-C."
    )
