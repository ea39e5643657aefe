from argparse import ArgumentParser
from typing import Any

from django.core.management.base import CommandError

from evalsite.common.errors import InputError, quote
from tasks.jobs.kinds import KINDS
from tasks.jobs.processes.launcher import launcher
from tasks.jobs.processes.supervisor import Supervisor, worker_kinds
from tasks.management.base import ServiceCommand
from tasks.operations import health
from tasks.operations.serving.process import default_processes, stop_signal
from tasks.operations.stores import schema


class Command(ServiceCommand):
    help = "Run jobs from the queue."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--processes", type=int)
        parser.add_argument("--kind", action="append", dest="kinds")
        parser.add_argument("--check", action="store_true")

    def handle(self, *, processes: int | None, kinds: list[str] | None, check: bool, **options: Any) -> None:
        if check:
            if not health.workers_here_consume():
                raise CommandError("No worker on this host is taking jobs.")
            return
        for kind in kinds or ():
            if kind not in KINDS:
                raise InputError(
                    f"There is no kind of job {quote(kind)}.", f"Choose from: {', '.join(KINDS)}."
                )
        launcher()
        schema.migrate()
        stop = stop_signal()
        supervisor = Supervisor(worker_kinds(processes or default_processes(), kinds or ()))
        self.say(f"Worker ready for: {', '.join(kinds or KINDS)}")
        supervisor.run(stop)
