"""Hands a task's waiting files to its organisers' scorers, under the queue's leases."""

from datetime import timedelta
from uuid import UUID

from django.conf import settings
from django.db import transaction
from django.utils import timezone

from evalsite.common.errors import InputError, quote
from evalsite.scoring.scorers.messages import Claim, ClaimAnswer, Offer, ScorerJob
from tasks.disclosure import Viewer
from tasks.jobs.kinds import OWN_SCORER
from tasks.jobs.leases import Lease, claim_next
from tasks.jobs.own_scorers import wanted_evaluations
from tasks.models import Evaluation, GoldVersion, ScorerContact, Track
from tasks.models.jobs import Job
from tasks.services.common.access import require_organiser
from tasks.services.common.errors import Conflict
from tasks.services.scorers.settling import settle_scorer

# A scorer asks every second or so, and not each time is worth a write.
NOTE_CONTACT_EVERY = timedelta(seconds=5)
KEEP_CONTACTS = timedelta(days=1)
_UPDATE = "If this one is right, run `evalsite task update` on its task file, which rescores the track."


class JobPassedOn(Conflict):
    code = "lease_lost"

    def __init__(self) -> None:
        super().__init__("This job has ended, or has passed to another scorer.")


def claim_job(viewer: Viewer, claim: Claim) -> ClaimAnswer:
    """The job whose turn it is, among the tracks whose scorer is the one on offer."""
    tracks = {track.slug: track for track in require_organiser(viewer).task.tracks.all()}
    served = {}
    refusals = {}
    for slug, offer in claim.tracks.items():
        track = tracks.get(slug)
        if track is None or not track.has_own_scorer:
            refusals[slug] = f"The task has no track {quote(slug)} with a scorer of its own."
            continue
        refusal = _settle(track, offer) or _why_refused(track, offer)
        _note_contact(track, offer.version, refusal)
        if refusal:
            refusals[slug] = refusal
        else:
            served[track.pk] = track
    # A gold with earlier options is on its way out, and its files are scored against the next one.
    versions = GoldVersion.objects.filter(track__in=served).values_list("pk", "track", "options")
    golds = [pk for pk, track_id, options in versions if options == served[track_id].options]
    among = wanted_evaluations().filter(gold__in=golds).values("pk")
    lease = claim_next(OWN_SCORER, f"a scorer of {viewer.task.slug}", among)
    return ClaimAnswer(_describe(lease) if lease else None, refusals)


def held_job(viewer: Viewer, lease: UUID) -> tuple[Lease, Evaluation]:
    require_organiser(viewer)
    job = Job.objects.filter(state=Job.State.RUNNING, kind=OWN_SCORER, lease=lease).first()
    evaluation = None
    if job:
        evaluation = _evaluation(job)
    if job is None or evaluation is None or evaluation.gold.phase.task_id != viewer.task.pk:
        raise JobPassedOn
    return Lease(job), evaluation


def renew_job(viewer: Viewer, lease: UUID) -> None:
    if not held_job(viewer, lease)[0].renew():
        raise JobPassedOn


def hand_back_job(viewer: Viewer, lease: UUID) -> None:
    held_job(viewer, lease)[0].hand_back()


def _evaluation(job: Job) -> Evaluation | None:
    related = ("gold__phase", "gold__track", "submission__file", "submission__leaderboard__fit")
    return Evaluation.objects.select_related(*related).filter(pk=job.target).first()


def _settle(track: Track, offer: Offer) -> str:
    """A form or a browser sends no script, so the first scorer tells the version. Gives any refusal."""
    if track.options["scorer"] not in ("", offer.digest) or not _cuts_alike(track, offer):
        return ""
    if track.options["scorer"] == offer.version:
        return ""
    try:
        with transaction.atomic():
            settle_scorer(track, offer.version, offer.metrics)
    except InputError as error:
        return str(error)
    return ""


def _why_refused(track: Track, offer: Offer) -> str:
    if not _cuts_alike(track, offer):
        return f"This scorer has other `items` or another `id_column` than the track. {_UPDATE}"
    if track.options["scorer"] != offer.version:
        versions = f"This scorer is version {offer.version}, and the track's is {track.options['scorer']}"
        return f"{versions}: the command or a script differs. {_UPDATE}"
    stated = {metric.key.casefold() for metric in offer.metrics}
    if stated and track.options["metrics"] and track.ranking_metric.casefold() not in stated:
        return f"The track ranks by {quote(track.ranking_metric)}, which this scorer lacks. {_UPDATE}"
    return ""


def _cuts_alike(track: Track, offer: Offer) -> bool:
    return (track.options["items"], track.options["id_column"]) == (offer.items, offer.id_column)


def _note_contact(track: Track, version: str, refusal: str) -> None:
    now = timezone.now()
    contacts = ScorerContact.objects.filter(track=track)
    if contacts.filter(version=version, refusal=refusal, at__gt=now - NOTE_CONTACT_EVERY).exists():
        return
    contacts.filter(at__lt=now - KEEP_CONTACTS).delete()
    contacts.update_or_create(track=track, version=version, defaults={"at": now, "refusal": refusal})


def _describe(lease: Lease) -> ScorerJob | None:
    evaluation = _evaluation(lease.job)
    if evaluation is None:
        return None
    gold = evaluation.gold.gold_file()
    return ScorerJob(
        lease=str(lease.job.lease),
        lease_seconds=settings.LEASE_SECONDS,
        submission=evaluation.submission_id,
        track=evaluation.gold.track.slug,
        gold_name=gold.name,
        gold_sha256=gold.sha256,
        output_name=evaluation.submission.file.name,
    )
