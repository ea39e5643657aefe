"""Submissions that failed through no fault of their team: they are scored again, or left out."""

from collections.abc import Sequence
from dataclasses import asdict

import msgspec
from django.db.models import Q, QuerySet

from evalsite.common.errors import counted
from tasks.disclosure import Viewer
from tasks.jobs.queue import enqueue, forget_failed
from tasks.models import Entry, Evaluation, Phase
from tasks.services.common import audit
from tasks.services.common.access import find_phase, lock_task, organising
from tasks.services.common.errors import Conflict
from tasks.services.golds.takeovers import in_the_way
from tasks.services.leaderboards.change_notes import note_if_published
from tasks.services.submissions.limits.revivals import BY_ARRIVAL, why_no_room

Status = Evaluation.Status
LEFT_OUT = "It could not be scored, and the organisers published the results without it."
MOST_NAMED = 20


class Retried(msgspec.Struct, frozen=True):
    """The ids of submissions. Those over quota stay failed."""

    queued: list[int]
    over_quota: list[int]


def failed_evaluations(phase: Phase) -> QuerySet[Evaluation]:
    """A phase's failed evaluations, in order of arrival. All met their deadline: no late file is stored."""
    standing = Q(entry__moderation="") | Q(entry__reason=LEFT_OUT)
    wanted = standing & Q(entry__withdrawn=False)
    for leaderboard in phase.leaderboards.exclude(next_gold=None):
        wanted |= Q(pk__in=in_the_way(leaderboard).values("pk"))
    failed = Evaluation.objects.filter(wanted, gold__phase=phase, status=Status.FAILED)
    return failed.select_related("submission__team", "submission__leaderboard__track").order_by(*BY_ARRIVAL)


def retry_submissions(
    viewer: Viewer, phase: str | None = None, *, among: Sequence[int] | None = None
) -> Retried:
    """Score a phase's failed submissions again, as far as their teams' quotas have room.

    `among` narrows them to the submissions with these ids.
    """
    with organising(viewer) as viewer:
        retried = Retried([], [])
        failed = failed_evaluations(find_phase(viewer, phase))
        for evaluation in failed if among is None else failed.filter(submission__in=among):
            submission = evaluation.submission
            if not _requeue(evaluation):
                retried.over_quota.append(submission.pk)
                continue
            Entry.objects.filter(pk=submission.pk).update(moderation="", reason="")
            forget_failed(("score", "rescore"), evaluation.pk)
            enqueue("score", evaluation.pk, owner=f"leaderboard {submission.leaderboard_id}")
            retried.queued.append(submission.pk)
            audit.record(viewer, "submission retried", _named(evaluation))
            change = f"The organisers had a failed submission of {submission.team or 'theirs'} scored again."
            note_if_published(submission.leaderboard, change)
        return retried


def requeue_evaluations(targets: Sequence[int]) -> list[int]:
    """The evaluations that the operator's retry may score again. Only organisers change published ones."""
    evaluations = Evaluation.objects.filter(pk__in=targets)
    for task_id in sorted(set(evaluations.values_list("gold__phase__task", flat=True))):
        lock_task(task_id)
    # A job whose evaluation is gone ends by itself.
    queued = list(set(targets) - set(evaluations.values_list("pk", flat=True)))
    for evaluation in evaluations.filter(gold__phase__results_published_at=None).order_by(*BY_ARRIVAL):
        has_failed = evaluation.status == Status.FAILED
        if evaluation.status == Status.QUEUED or (has_failed and _requeue(evaluation)):
            queued.append(evaluation.pk)
    return queued


def refuse_failed(phase: Phase) -> None:
    failed = list(failed_evaluations(phase))
    if not failed:
        return
    names = [_named(evaluation) for evaluation in failed[:MOST_NAMED]]
    if len(failed) > MOST_NAMED:
        names.append(f"and {len(failed) - MOST_NAMED} more")
    raise Conflict(
        f"{counted(len(failed), 'submission')} met the deadline and could not be scored: {'; '.join(names)}. "
        "Retry the failed submissions (`evalsite task retry`), or leave them out (`--leave-out-failed`)."
    )


def leave_out(viewer: Viewer, phase: Phase) -> None:
    """Hide a phase's failed submissions as it is published, so that no corrected gold brings them back."""
    failed = list(failed_evaluations(phase))
    for evaluation in failed:
        entry = Entry.objects.filter(evaluation=evaluation)
        entry.update(moderation=Entry.Moderation.HIDDEN, reason=LEFT_OUT)
        audit.record(viewer, "submission left out", _named(evaluation))
    for leaderboard in phase.leaderboards.all():
        if count := sum(each.submission.leaderboard_id == leaderboard.pk for each in failed):
            note_if_published(
                leaderboard,
                f"The organisers left out {counted(count, 'submission')} that could not be scored.",
            )


def _requeue(evaluation: Evaluation) -> bool:
    """A queued evaluation spends quota, so the next one finds that much less room."""
    # One for a gold that is still to take over is held to the quota when that gold does.
    in_use = evaluation.gold_id == evaluation.submission.leaderboard.gold_id
    stored = Evaluation.objects.filter(pk=evaluation.pk)
    if in_use and (problem := why_no_room(evaluation)):
        stored.update(problems=[asdict(problem)])
        return False
    stored.update(status=Status.QUEUED, problems=[], finished_at=None)
    return True


def _named(evaluation: Evaluation) -> str:
    submission = evaluation.submission
    whose = submission.team or "baseline"
    return f"Submission {submission.pk} ({whose}, {submission.name}, {submission.leaderboard.track})"
