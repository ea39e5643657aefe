"""One worker's hold on one job. Only the holder of the current lease can write the job's result."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import partial
from pkgutil import resolve_name
from typing import Any
from uuid import uuid4

from django.conf import settings
from django.db import IntegrityError, OperationalError, transaction
from django.db.models import F, Q, QuerySet
from django.utils import timezone

from tasks.jobs import wake_ups
from tasks.jobs.kinds import KINDS
from tasks.jobs.queue import due, waiting
from tasks.models.jobs import Job

logger = logging.getLogger(__name__)


class LeaseLostError(Exception):
    """The job has passed to another worker, or has ended."""


@dataclass
class Lease:
    job: Job
    # Whether a result or a failure has been written.
    committed: bool = False

    @contextmanager
    def commit(self) -> Iterator[None]:
        """One transaction that writes the results and finishes the job."""
        with transaction.atomic():
            if not self._end(Job.State.DONE, finished_at=timezone.now(), error=""):
                raise LeaseLostError
            yield
        self.committed = True

    def renew(self) -> bool:
        return bool(self._held().update(lease_ends_at=_lease_end()))

    def hand_back(self) -> None:
        """Put the job back in the queue, for a worker that is told to stop. The attempt does not count."""
        self._end(Job.State.WAITING, attempts=F("attempts") - 1)

    @transaction.atomic
    def fail(self, reason: str, *, final: bool = False) -> None:
        """Queue the job again, or give it up after its last attempt. Participants may read `reason`."""
        job = self.job
        self.committed = True
        # The pause before the last attempt is long enough for a store to restart.
        pauses = KINDS[job.kind].pauses or (1, settings.LEASE_SECONDS)
        if final or job.attempts > len(pauses):
            if self._end(Job.State.FAILED, error=reason, finished_at=timezone.now()):
                logger.error("Job given up", extra=self.facts() | {"reason": reason})
                self._give_up(reason)
            return
        pause = pauses[job.attempts - 1]
        if self._end(Job.State.WAITING, error=reason, not_before=timezone.now() + timedelta(seconds=pause)):
            logger.warning("Job will be tried again", extra=self.facts() | {"reason": reason})
            transaction.on_commit(partial(wake_ups.publish, job.kind, pause))

    def facts(self) -> dict[str, object]:
        job = self.job
        return {"job": job.pk, "kind": job.kind, "target": job.target, "attempt": job.attempts}

    def _give_up(self, reason: str) -> None:
        handler = KINDS[self.job.kind].give_up
        try:
            with transaction.atomic():
                if handler:
                    resolve_name(handler)(self.job.target, reason)
        except OperationalError:
            raise
        except Exception:
            # One target that cannot be marked must not stop the sweeper for all others.
            logger.exception("The job's target could not be marked as failed", extra=self.facts())

    def _end(self, state: str, **changes: Any) -> bool:
        return bool(self._held().update(state=state, lease=None, lease_ends_at=None, **changes))

    def _held(self) -> QuerySet[Job]:
        return Job.objects.filter(pk=self.job.pk, state=Job.State.RUNNING, lease=self.job.lease)


def claim_next(kind: str, worker: str, among: QuerySet[Any] | None = None) -> Lease | None:
    """Take the job whose turn it is. Of workers that race for a job, one conditional UPDATE succeeds."""
    wanted = Q() if among is None else Q(target__in=among)
    while job := due(kind).filter(wanted).first():
        if _claim(job, worker):
            return Lease(job)
    return None


def _claim(job: Job, worker: str) -> bool:
    taken = {
        "state": Job.State.RUNNING,
        "worker": worker,
        "attempts": job.attempts + 1,
        "lease": uuid4(),
        "lease_ends_at": _lease_end(),
        "started_at": timezone.now(),
    }
    try:
        with transaction.atomic():
            if not waiting(job.kind).filter(pk=job.pk, attempts=job.attempts).update(**taken):
                return False
            # This run will see all that its waiting twins were queued for.
            twins = waiting(job.kind).filter(target=job.target).select_for_update(skip_locked=True)
            Job.objects.filter(pk__in=[twin.pk for twin in twins]).delete()
    except IntegrityError:
        # Another worker has just started a twin.
        return False
    for field, value in taken.items():
        setattr(job, field, value)
    return True


def _lease_end() -> datetime:
    return timezone.now() + timedelta(seconds=settings.LEASE_SECONDS)
