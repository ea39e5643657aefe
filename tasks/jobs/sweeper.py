"""Finds the jobs that a fault left behind. Any number of sweepers may run at once."""

from datetime import timedelta

from django.db import transaction
from django.utils import timezone

from tasks.jobs import own_scorers, wake_ups
from tasks.jobs.kinds import KINDS, OWN_SCORER
from tasks.jobs.leases import Lease
from tasks.jobs.queue import due
from tasks.models.jobs import Job
from tasks.operations.mail import expire_failed_mail

SWEEP_SECONDS = 2
KEEP_DONE = timedelta(days=1)
WORKER_STOPPED = "The worker stopped while it was running this job."


def sweep() -> None:
    now = timezone.now()
    expired = Job.objects.filter(state=Job.State.RUNNING, lease_ends_at__lt=now)
    for pk in expired.values_list("pk", flat=True):
        with transaction.atomic():
            if job := expired.filter(pk=pk).select_for_update(skip_locked=True).first():
                _release(job)
    own_scorers.recall_unwanted()
    expire_failed_mail()
    for kind in KINDS:
        if due(kind).exists():
            wake_ups.publish(kind)
    # Looked for first, because on SQLite even an empty DELETE waits for the write lock.
    old = Job.objects.filter(state=Job.State.DONE, finished_at__lt=now - KEEP_DONE)
    if old.exists():
        old.delete()


def _release(job: Job) -> None:
    if job.kind == OWN_SCORER:
        own_scorers.put_last(job)
    else:
        Lease(job).fail(WORKER_STOPPED)
