from argparse import ArgumentParser
from typing import Any

from django.core.management.base import CommandError

from tasks.jobs.processes.supervisor import Supervisor
from tasks.management.base import ServiceCommand
from tasks.operations import health
from tasks.operations.serving.process import stop_signal
from tasks.operations.stores import schema


class Command(ServiceCommand):
    help = "Queue again the jobs that a fault left behind. Every worker also does this."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--check", action="store_true")

    def handle(self, *, check: bool, **options: Any) -> None:
        if check:
            if not health.leases_are_swept():
                raise CommandError("A lease has ended and nothing has swept it.")
            return
        schema.migrate()
        stop = stop_signal()
        self.say("Sweeper ready")
        Supervisor(kinds=[]).run(stop)
