"""Keeps worker processes alive, and holds their jobs to the limits on time and memory."""

import logging
import threading
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from datetime import timedelta

import psutil
from django.conf import settings
from django.db import Error as DatabaseFault
from django.db import connection
from django.db.models import QuerySet
from django.utils import timezone

from evalsite.common.limits import MEGABYTE
from tasks.jobs.kinds import KINDS
from tasks.jobs.leases import Lease
from tasks.jobs.processes import entry_points
from tasks.jobs.processes.child_process import ChildProcess
from tasks.jobs.processes.worker_names import HOST, worker_name
from tasks.jobs.queue import due, slow_scoring
from tasks.jobs.sweeper import SWEEP_SECONDS, WORKER_STOPPED, sweep
from tasks.models.jobs import Job
from tasks.operations.stores import loose_files

logger = logging.getLogger(__name__)

TICK_SECONDS = 0.25
# An idle worker that leaves a job untouched for this long has lost the broker, and is replaced.
DEAF_SECONDS = 10
# While slow jobs hold every scoring worker, up to so many more are started for the other teams.
MAX_SPARE_WORKERS = 3


class Worker(ChildProcess):
    def __init__(self, kind: str) -> None:
        super().__init__(entry_points.run_worker, kind)
        self.kind = kind
        self.name = worker_name(self.pid)
        self._ignored: tuple[int | None, float] = (None, 0.0)

    def seconds_ignoring(self, job: int | None) -> float:
        """How long this same job has headed the queue with the worker idle."""
        if job is None or job != self._ignored[0]:
            self._ignored = (job, time.monotonic())
        return time.monotonic() - self._ignored[1]


class Supervisor:
    """Runs one worker for each entry of `kinds`, and the sweeper."""

    def __init__(self, kinds: Sequence[str]) -> None:
        self._workers = [Worker(kind) for kind in kinds]
        self._regular_workers = len(kinds)
        self._broken_limits: dict[str, str] = {}

    def run(self, stop: threading.Event) -> None:
        loose_files.keep_sweeping()
        try:
            self.watch(stop)
        finally:
            _dismiss(self._workers)

    def watch(self, stop: threading.Event, until: Callable[[], bool] = lambda: False) -> None:
        next_sweep = 0.0
        while not (stop.wait(TICK_SECONDS) or until()):
            self._limit_memory()
            if self._replace_dead() or time.monotonic() >= next_sweep:
                self._check_jobs()
                next_sweep = time.monotonic() + SWEEP_SECONDS

    def _limit_memory(self) -> None:
        limit = settings.JOB_MEMORY_BYTES
        for worker in self._workers:
            if worker.memory() > limit:
                self._end(
                    worker, f"The job needed more than its limit of {limit // MEGABYTE:,} MB of memory."
                )

    def _end(self, worker: Worker, broken_limit: str) -> None:
        self._broken_limits[worker.name] = broken_limit
        worker.kill()

    def _replace_dead(self) -> bool:
        dead = [index for index, worker in enumerate(self._workers) if not worker.alive()]
        for index in dead:
            worker = self._workers[index]
            logger.warning("Replacing a worker", extra={"worker": worker.name, "kind": worker.kind})
            worker.kill()
            try:
                self._workers[index] = Worker(worker.kind)
            except (OSError, EOFError, psutil.Error):
                logger.exception("A worker could not be started, and will be tried again")
        return bool(dead)

    def _check_jobs(self) -> None:
        try:
            running = {job.worker: job for job in running_here()}
            for worker in self._workers:
                self._check_worker(worker, running.get(worker.name))
            for name, job in running.items():
                if _gone(name):
                    # A job that broke a limit would break it again.
                    limit = self._broken_limits.get(name)
                    Lease(job).fail(limit or WORKER_STOPPED, final=bool(limit))
            self._broken_limits.clear()
            self._adjust_spares(running)
            sweep()
        except DatabaseFault as error:
            logger.warning("The database cannot be used", extra={"error": str(error)})
            connection.close()

    def _check_worker(self, worker: Worker, job: Job | None) -> None:
        limit = KINDS[worker.kind].seconds
        if job and job.started_at and timezone.now() - job.started_at > timedelta(seconds=limit):
            self._end(worker, f"The job took longer than its limit of {limit:,} seconds.")
        first_due = None if job else due(worker.kind).values_list("pk", flat=True).first()
        if worker.seconds_ignoring(first_due) > DEAF_SECONDS:
            logger.warning("A worker is not taking jobs", extra={"worker": worker.name})
            worker.kill()

    def _adjust_spares(self, running: dict[str, Job]) -> None:
        """Keep one scoring worker free of slow jobs, so that no team waits for another's."""
        scoring = {worker.name for worker in self._workers if worker.kind == "score"}
        free = len(scoring) - slow_scoring().filter(worker__in=scoring).count()
        spares = self._workers[self._regular_workers :]
        idle_spares = [spare for spare in spares if spare.name not in running]
        if scoring and not free and len(spares) < MAX_SPARE_WORKERS:
            try:
                self._workers.append(Worker("score"))
            except (OSError, EOFError, psutil.Error):
                logger.exception("A spare scorer could not be started")
        elif free > 1 and idle_spares:
            self._workers.remove(idle_spares[0])
            _dismiss(idle_spares[:1])


def _dismiss(workers: list[Worker]) -> None:
    """A job writes its result in one transaction, so it can be cut off at any point and run again."""
    for worker in workers:
        worker.kill()
    with suppress(DatabaseFault):
        for job in running_here().filter(worker__in=[worker.name for worker in workers]):
            Lease(job).hand_back()


def running_here() -> QuerySet[Job]:
    return Job.objects.filter(state=Job.State.RUNNING, worker__endswith=f"@{HOST}")


def _gone(name: str) -> bool:
    """On this host there is no need to wait for a dead worker's lease to end."""
    try:
        return psutil.Process(int(name.partition("@")[0])).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def worker_kinds(scorers: int, only: Sequence[str] = ()) -> list[str]:
    kinds = []
    for kind in only or KINDS:
        kinds += [kind] * (scorers if kind == "score" else 1)
    return kinds
