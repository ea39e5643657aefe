"""Putting jobs in the queue, and looking at it."""

from collections.abc import Iterable
from datetime import timedelta
from functools import partial
from pkgutil import resolve_name

from django.db import transaction
from django.db.models import Exists, Max, Min, OuterRef, Q, QuerySet
from django.utils import timezone

from tasks.jobs import wake_ups
from tasks.jobs.kinds import KINDS
from tasks.models.jobs import Job

# A team with a submission that has been running for this long gets no further scorer until it ends.
SLOW_SECONDS = 1


@transaction.atomic(savepoint=False)
def enqueue(kind: str, target: int, *, owner: str = "", delay: float = 0) -> None:
    """Add a job within the caller's transaction, unless the same job is already waiting."""
    not_before = timezone.now() + timedelta(seconds=delay) if delay else None
    # The lock keeps a worker from starting the twin before the caller's changes can be seen. A twin that
    # someone else has locked is not waited for: the worker that claims either job drops the other.
    twin = waiting(kind).filter(target=target).select_for_update(skip_locked=True).first()
    if twin is None:
        turn = _next_turn(kind, owner)
        Job.objects.create(kind=kind, target=target, owner=owner, turn=turn, not_before=not_before)
    elif twin.not_before and (not_before is None or not_before < twin.not_before):
        Job.objects.filter(pk=twin.pk).update(not_before=not_before)
    else:
        return
    transaction.on_commit(partial(wake_ups.publish, kind, delay))


def enqueue_many(kind: str, targets: Iterable[int], *, owner: str = "") -> None:
    """Add jobs for targets that are new, and so have no job yet."""
    turns = enumerate(targets, _next_turn(kind, owner))
    if Job.objects.bulk_create(
        Job(kind=kind, target=target, owner=owner, turn=turn) for turn, target in turns
    ):
        transaction.on_commit(partial(wake_ups.publish, kind))


def _next_turn(kind: str, owner: str) -> int:
    turns = waiting(kind).aggregate(now=Min("turn", default=0), last=Max("turn", filter=Q(owner=owner)))
    return turns["now"] if turns["last"] is None else turns["last"] + 1


@transaction.atomic
def retry_failed(job_id: int | None = None) -> int:
    """Give one job that was given up, or all of them, a fresh start. Returns how many were queued."""
    failed = Job.objects.filter(state=Job.State.FAILED).select_for_update().order_by("id")
    jobs = list(failed if job_id is None else failed.filter(pk=job_id))
    allowed = _allowed_to_retry(jobs)
    for job in allowed:
        enqueue(job.kind, job.target, owner=job.owner)
    for job in jobs:
        job.delete()
    return len(allowed)


def _allowed_to_retry(jobs: list[Job]) -> list[Job]:
    """Kinds that share a `requeue` are put to it together, since their targets may compete."""
    by_handler: dict[str | None, list[Job]] = {}
    for job in jobs:
        by_handler.setdefault(KINDS[job.kind].requeue, []).append(job)
    allowed = by_handler.pop(None, [])
    for handler, asked in by_handler.items():
        targets = set(resolve_name(str(handler))([job.target for job in asked]))
        allowed += [job for job in asked if job.target in targets]
    return allowed


def forget_failed(kinds: Iterable[str], target: int) -> None:
    """Delete the failed jobs of a target that is queued anew. One that is being retried is passed over."""
    failed = Job.objects.filter(state=Job.State.FAILED, kind__in=kinds, target=target)
    for job in failed.select_for_update(skip_locked=True):
        job.delete()


def give_up_waiting(kind: str, owner: str, reason: str) -> list[int]:
    """End an owner's waiting jobs unrun, within the caller's transaction. Returns their targets."""
    jobs = list(waiting(kind).filter(owner=owner).select_for_update(skip_locked=True))
    given_up = Job.objects.filter(pk__in=[job.pk for job in jobs])
    given_up.update(state=Job.State.FAILED, error=reason, started_at=None, finished_at=timezone.now())
    return [job.target for job in jobs]


def unfinished() -> QuerySet[Job]:
    """The jobs of the service's own workers."""
    return Job.objects.filter(state__in=[Job.State.RUNNING, Job.State.WAITING], kind__in=KINDS)


def in_a_rush() -> bool:
    """Whether submissions are coming several to the second, or piling up."""
    scoring = Job.objects.filter(kind="score")
    just_done = scoring.filter(finished_at__gt=timezone.now() - timedelta(seconds=2))
    return just_done.count() + waiting("score").count() >= 10


def waiting(kind: str) -> QuerySet[Job]:
    return Job.objects.filter(state=Job.State.WAITING, kind=kind).order_by("turn", "id")


def due(kind: str) -> QuerySet[Job]:
    """The jobs that a worker may start now, in order."""
    running_twin = Job.objects.filter(state=Job.State.RUNNING, kind=kind, target=OuterRef("target"))
    jobs = waiting(kind).filter(Q(not_before=None) | Q(not_before__lte=timezone.now()), ~Exists(running_twin))
    if kind == "score":
        return jobs.exclude(owner__in=slow_scoring().exclude(owner="").values("owner"))
    return jobs


def slow_scoring() -> QuerySet[Job]:
    began_before = timezone.now() - timedelta(seconds=SLOW_SECONDS)
    return Job.objects.filter(state=Job.State.RUNNING, kind="score", started_at__lt=began_before)


def queue_places(kind: str) -> dict[int, int]:
    """Each waiting job's place in the queue, by its target. The next has 1."""
    return {target: place for place, target in enumerate(waiting(kind).values_list("target", flat=True), 1)}


def job_state(kind: str, target: int) -> str | None:
    """The state of the target's latest job. Jobs that are done are forgotten after a day."""
    return Job.objects.filter(kind=kind, target=target).values_list("state", flat=True).order_by("id").last()
