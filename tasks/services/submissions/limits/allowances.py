"""Bounds the disk and the scorers' time that a team takes with files that get no score, and so cost no quota.

A team that is past a bound is never locked out. Its uploads are read first, and only a valid one is kept.
Only an organiser's own scorer cannot be asked first, so there the bound holds for each day.
"""

from datetime import timedelta

from django.conf import settings
from django.db.models import F, QuerySet, Sum
from django.db.models.functions import Greatest
from django.utils import timezone

from evalsite.common.limits import MEGABYTE
from tasks.models import Evaluation, Membership, Submission, Team
from tasks.models.jobs import Job
from tasks.services.common.errors import QuotaExceeded

UNSCORED_BYTES = 128 * MEGABYTE
WASTED_BYTES_A_DAY = 1_024 * MEGABYTE
# What even an empty file takes, with its rows and its messages.
SMALLEST_CHARGE_BYTES = 32 * 1024
# The time allowed in one period, as a number of jobs that run up to their limit.
TIMEOUTS = 3
PERIOD = timedelta(days=1)


def why_read_first(team: Team, upload_bytes: int) -> str | None:
    """Why an upload must prove valid before it is kept. None where the team is within its bounds."""
    # Queued files count too, or a burst would pass before any of it is found invalid.
    stored = _charge(_unscored(team))
    if stored + upload_bytes > UNSCORED_BYTES:
        return f"A team may keep {UNSCORED_BYTES // MEGABYTE:,} MB of files that have no score."
    if stored:
        return why_out_of_time(team)
    return None


def require_room_for_own_scorer(team: Team) -> None:
    """Refuse a team that sent too much in invalid or failed files. One that still waits does not count."""
    recent = _unscored(team).filter(received_at__gt=timezone.now() - PERIOD)
    wasted = recent.exclude(entry__evaluation__status=Evaluation.Status.QUEUED)
    if _charge(wasted) > WASTED_BYTES_A_DAY:
        raise QuotaExceeded(
            f"In the last 24 hours, your team sent over {WASTED_BYTES_A_DAY // MEGABYTE:,} MB of files "
            "that got no score. Send this one later.",
            wasted.earliest("received_at").received_at + PERIOD,
        )


def why_out_of_time(team: Team) -> str | None:
    wasted = Evaluation.objects.filter(
        submission__in=_unscored(team), status__in=(Evaluation.Status.INVALID, Evaluation.Status.FAILED)
    )
    jobs = Job.objects.filter(
        kind="score", target__in=wasted.values("pk"), finished_at__gt=timezone.now() - PERIOD
    )
    spent = jobs.aggregate(total=Sum(F("finished_at") - F("started_at")))["total"]
    allowed = TIMEOUTS * settings.JOB_SECONDS
    if spent is None or spent.total_seconds() < allowed:
        return None
    return f"In the last 24 hours, your team's invalid and failed files used up its {allowed:,} seconds."


def _charge(submissions: QuerySet[Submission]) -> int:
    charge = Greatest("file__size", SMALLEST_CHARGE_BYTES)
    return submissions.aggregate(total=Sum(charge, default=0))["total"]


def _unscored(team: Team) -> QuerySet[Submission]:
    """Those of every team that any of its people has been in, so that changing team resets nothing."""
    people = Membership.objects.filter(team=team).values("user")
    teams = Membership.objects.filter(task=team.task_id, user__in=people).values("team")
    statuses = (Evaluation.Status.QUEUED, Evaluation.Status.INVALID, Evaluation.Status.FAILED)
    return Submission.objects.filter(team__in=teams, entry__evaluation__status__in=statuses)
