"""Whether a track's scorer is running, and what waits for it."""

from collections.abc import Iterator
from datetime import datetime, timedelta
from itertools import chain

import msgspec
from django.db.models import Q, QuerySet
from django.utils import timezone

from evalsite.common.errors import counted, quote
from tasks.disclosure import Viewer
from tasks.jobs.kinds import OWN_SCORER
from tasks.jobs.own_scorers import wanted_evaluations
from tasks.models import Evaluation, ScorerContact, Track
from tasks.models.jobs import Job
from tasks.services.common.access import require_organiser

# A scorer that has been silent for this long is taken to have stopped.
SILENCE = timedelta(seconds=20)
NOT_RUNNING = (
    "The organisers' scorer is not running just now. "
    "Your file counts from when it arrived, and is scored once the scorer is back."
)


class ScorerStatus(msgspec.Struct, frozen=True):
    track: str
    title: str
    # Empty until a scorer has told it.
    version: str
    running: bool
    last_seen_at: datetime | None
    # Submissions.
    waiting: int
    failed: int
    # Why scorers that are asking for work get none.
    refusals: list[str]


def scorer_statuses(viewer: Viewer) -> list[ScorerStatus]:
    """A status for each track that has its own scorer."""
    tracks = require_organiser(viewer).task.tracks.all()
    return [_status(track) for track in tracks if track.has_own_scorer]


def scorer_notices(viewer: Viewer) -> Iterator[str]:
    statuses = scorer_statuses(viewer)
    stopped = [status for status in statuses if not status.running]
    if waiting := sum(status.waiting for status in stopped):
        names = ", ".join(quote(status.title) for status in stopped if status.waiting)
        yield (
            f"No scorer is running for {names}, with {counted(waiting, 'submission')} waiting. "
            "Run `evalsite scorer task.yaml` on your machine."
        )
    elif any(status.last_seen_at is None for status in stopped):
        yield "Submissions will wait until you run `evalsite scorer task.yaml` on your machine."
    for refusal in dict.fromkeys(chain.from_iterable(status.refusals for status in statuses)):
        yield f"A scorer is asking for work and gets none. {refusal}"
    if failed := sum(status.failed for status in statuses):
        yield (
            f"The scorer failed on {counted(failed, 'submission')}, whose page shows what it printed. "
            "Once the cause is mended, retry the failed submissions (`evalsite task retry`)."
        )


def is_running(track: Track) -> bool:
    now = timezone.now()
    if _own_contacts(track).filter(at__gt=now - SILENCE).exists():
        return True
    # A scorer that is at work asks for nothing, whichever of the task's tracks it is busy with.
    evaluations = Evaluation.objects.filter(gold__phase__task=track.task_id)
    jobs = Job.objects.filter(kind=OWN_SCORER, state=Job.State.RUNNING, lease_ends_at__gt=now)
    for job in jobs.filter(target__in=evaluations.values("pk")):
        if job.started_at and _own_contacts(track).filter(at__gt=job.started_at - SILENCE).exists():
            return True
    return False


def places_in_queue(track: Track) -> dict[int, int]:
    """Each evaluation's place, from 1. A file that the service is still passing on has its place already."""
    queued = Evaluation.objects.filter(gold__track=track, status=Evaluation.Status.QUEUED)
    being_passed_on = Q(state=Job.State.RUNNING) & ~Q(kind=OWN_SCORER)
    jobs = Job.objects.filter(Q(state=Job.State.WAITING) | being_passed_on, target__in=queued.values("pk"))
    targets: list[int] = []
    for kinds in ([OWN_SCORER], ["score", "rescore"]):
        targets += jobs.filter(kind__in=kinds).order_by("turn", "id").values_list("target", flat=True)
    return {target: place for place, target in enumerate(dict.fromkeys(targets), 1)}


def _own_contacts(track: Track) -> QuerySet[ScorerContact]:
    return ScorerContact.objects.filter(track=track, version=track.options["scorer"], refusal="")


def _status(track: Track) -> ScorerStatus:
    refused = ScorerContact.objects.filter(track=track, at__gt=timezone.now() - SILENCE).exclude(refusal="")
    failed = Evaluation.objects.filter(
        gold__track=track,
        gold__phase__results_published_at=None,
        status=Evaluation.Status.FAILED,
        entry__withdrawn=False,
    )
    return ScorerStatus(
        track=track.slug,
        title=track.title,
        version=track.options["scorer"],
        running=is_running(track),
        last_seen_at=_own_contacts(track).values_list("at", flat=True).first(),
        waiting=wanted_evaluations().filter(gold__track=track).values("submission").distinct().count(),
        failed=failed.count(),
        refusals=list(refused.values_list("refusal", flat=True)),
    )
