"""Holds files that cost nothing at first, and may get a score after all, to their team's quota.

A retry or a corrected gold revives them. They take what room is left in their order of arrival.
"""

from dataclasses import asdict

from django.contrib.auth.models import AnonymousUser
from django.utils import timezone

from evalsite.common.errors import Problem, counted
from tasks.disclosure import Viewer
from tasks.models import Evaluation, GoldVersion
from tasks.services.submissions.limits.quotas import SPENDING, quota_of

Status = Evaluation.Status
BY_ARRIVAL = ("submission__received_at", "submission_id")


def why_no_room(evaluation: Evaluation) -> Problem | None:
    """Why the quotas of its phase, and of the day on which its file arrived, have no room for it."""
    submission = evaluation.submission
    if submission.team is None:
        return None
    leaderboard = submission.leaderboard
    sender = Viewer(AnonymousUser(), leaderboard.phase.task, is_organiser=False, now=submission.received_at)
    sender.team = submission.team
    quota = quota_of(sender, leaderboard, beside=evaluation)
    if quota.total is not None and quota.used_in_total >= quota.total:
        limit = f"{counted(quota.total, 'submission')} for this phase"
    elif quota.daily is not None and quota.used_today >= quota.daily:
        limit = f"{counted(quota.daily, 'submission')} for the day on which it arrived"
    else:
        return None
    return Problem(
        f"This file does not count, because other files have used your team's {limit}.",
        "It cost none of your quota. Send it again if the phase is open and you have a submission left.",
    )


def hold_to_quotas(gold: GoldVersion) -> None:
    """Before a corrected gold takes over. The caller holds the task's lock."""
    revived = gold.evaluations.filter(status__in=SPENDING).exclude(
        submission__entry__evaluation__status__in=SPENDING
    )
    in_order = list(revived.order_by(*BY_ARRIVAL).defer("counts"))
    # None of them spends quota until its turn.
    Evaluation.objects.filter(pk__in=[each.pk for each in in_order]).update(status=Status.INVALID)
    for evaluation in in_order:
        stored = Evaluation.objects.filter(pk=evaluation.pk)
        if problem := why_no_room(evaluation):
            stored.update(problems=[asdict(problem)], finished_at=timezone.now(), estimates={}, counts=b"")
        else:
            stored.update(status=evaluation.status)
