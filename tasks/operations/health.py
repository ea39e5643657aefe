"""Whether each part of the service is working."""

import logging
import shutil
from collections.abc import Callable
from datetime import timedelta
from typing import Any

from django.conf import settings
from django.core.files.storage import default_storage
from django.db.models import Q
from django.utils import timezone
from redis import Redis

from evalsite.celery import app
from tasks.jobs.kinds import KINDS
from tasks.jobs.processes.supervisor import running_here
from tasks.jobs.processes.worker_names import HOST
from tasks.jobs.queue import due
from tasks.models.jobs import Job

logger = logging.getLogger(__name__)

PATIENCE = timedelta(seconds=30)


def database_answers() -> bool:
    Job.objects.exists()
    return True


def storage_has_room() -> bool:
    if bucket := getattr(default_storage, "bucket", None):
        _read_from(bucket)
    return shutil.disk_usage(settings.DATA_FOLDER).free > settings.MAX_UPLOAD_BYTES


def _read_from(bucket: Any) -> None:
    """Raises for a missing bucket or wrong keys. Unlike HEAD, GET says what is missing."""
    from botocore.exceptions import ClientError

    try:
        bucket.Object("probe").get()
    except ClientError as error:
        # Without the right to list the bucket, a missing file is AccessDenied.
        if error.response["Error"]["Code"] not in ("NoSuchKey", "AccessDenied"):
            raise


def broker_answers() -> bool:
    if settings.EMBEDDED:
        return True
    seconds = settings.REDIS_SECONDS
    with Redis.from_url(settings.REDIS_URL, socket_timeout=seconds, socket_connect_timeout=seconds) as redis:
        return bool(redis.ping())


def queue_moves() -> bool:
    """False when a job has waited while no worker did any job of its kind."""
    now = timezone.now()
    since = now - PATIENCE
    active = Job.objects.filter(Q(state=Job.State.RUNNING, lease_ends_at__gt=now) | Q(finished_at__gt=since))
    return all(
        not due(kind).filter(created_at__lt=since).exists() or active.filter(kind=kind).exists()
        for kind in KINDS
    )


def leases_are_swept() -> bool:
    overdue = timezone.now() - PATIENCE
    return not Job.objects.filter(state=Job.State.RUNNING, lease_ends_at__lt=overdue).exists()


def workers_here_consume() -> bool:
    """A busy worker shows it by renewing its lease, and an idle one by answering through the broker."""
    if running_here().filter(lease_ends_at__gt=timezone.now()).exists():
        return True
    if settings.EMBEDDED:
        return queue_moves()
    return passes(broker_answers) and any(
        name.endswith(f"@{HOST}") for reply in app.control.ping(timeout=2) for name in reply
    )


def passes(check: Callable[[], bool]) -> bool:
    try:
        return check()
    except Exception as error:
        logger.warning("A health check failed", extra={"check": check.__name__, "error": str(error)})
        return False


def readiness() -> dict[str, bool]:
    return {
        "database": passes(database_answers),
        "storage": passes(storage_has_room),
        "broker": passes(broker_answers),
        "workers": passes(queue_moves),
    }
