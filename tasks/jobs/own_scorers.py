"""The jobs that organisers' own scorers claim. They wait for as long as it takes, and are never given up."""

from django.db.models import F, Max, Q, QuerySet

from tasks.jobs.kinds import OWN_SCORER
from tasks.jobs.leases import Lease
from tasks.jobs.queue import waiting
from tasks.models import Evaluation
from tasks.models.jobs import Job


def wanted_evaluations() -> QuerySet[Evaluation]:
    """The evaluations that have no result yet, against a gold that is in use or about to be."""
    in_use = Q(gold=F("submission__leaderboard__gold"))
    coming = Q(gold=F("submission__leaderboard__next_gold"))
    return Evaluation.objects.filter(in_use | coming, status=Evaluation.Status.QUEUED)


def put_last(job: Job) -> None:
    """Queue last a job whose scorer fell silent, so that a file that stops the machine holds up no other."""
    last = waiting(OWN_SCORER).aggregate(last=Max("turn", default=0))["last"]
    Job.objects.filter(pk=job.pk).update(turn=last + 1)
    Lease(job).hand_back()


def recall_unwanted() -> None:
    """No scorer would claim a job whose gold was replaced, so the service's own workers end it."""
    jobs = waiting(OWN_SCORER)
    if not jobs.exists():
        return
    wanted = wanted_evaluations().filter(pk__in=jobs.values("target"))
    unwanted = jobs.exclude(target__in=wanted.values("pk"))
    if unwanted.exists():
        unwanted.update(kind="rescore")
