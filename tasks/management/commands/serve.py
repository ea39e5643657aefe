from argparse import ArgumentParser
from typing import Any

from django.conf import settings

from tasks.jobs.processes.launcher import launcher
from tasks.management.base import ServiceCommand
from tasks.operations.serving.embedded import serve_embedded
from tasks.operations.serving.process import default_processes, listen
from tasks.operations.serving.production import serve_gunicorn
from tasks.operations.stores import schema


class Command(ServiceCommand):
    help = "Migrate, then serve. Without REDIS_URL the service runs its own workers."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--host", default="127.0.0.1")
        parser.add_argument("--port", type=int, default=8000)
        parser.add_argument("--processes", type=int)

    def handle(self, *, host: str, port: int, processes: int | None, **options: Any) -> None:
        listener = listen(host, port)
        if settings.EMBEDDED:
            launcher()
        schema.migrate()
        address = settings.PUBLIC_URL or f"http://{host}:{port}"
        workers = "" if settings.EMBEDDED else "\nSubmissions are scored by `evalsite worker`."
        greeting = f"Serving at {address}\nData folder: {settings.DATA_FOLDER}{workers}"
        serve = serve_embedded if settings.EMBEDDED else serve_gunicorn
        serve(listener, processes or default_processes(), lambda: self.say(greeting))
