"""What keeps a corrected gold from taking over: a failed refit, or a rescoring that would lose scores.

A built-in technology is tried on a scored file before a correction is accepted. An organiser's own scorer
runs elsewhere, so only the rescoring shows whether it works.
"""

from collections.abc import Iterable, Iterator

from django.db.models import Max, QuerySet

from evalsite.common.errors import counted
from tasks.models import Evaluation, Leaderboard
from tasks.models.jobs import Job
from tasks.services.leaderboards.shown_entries import DISQUALIFIED, eligible

Status = Evaluation.Status
MOST_NAMED = 10


def in_the_way(leaderboard: Leaderboard) -> QuerySet[Evaluation]:
    """Rescorings that would cost a submission its score: failed ones, or invalid ones if all are lost."""
    if leaderboard.next_gold is None or not leaderboard.next_gold.has_own_scorer:
        return Evaluation.objects.none()
    scored = eligible(leaderboard.gold_id).exclude(DISQUALIFIED).values("submission")
    rescored = Evaluation.objects.filter(gold=leaderboard.next_gold, submission__in=scored)
    if rescored.filter(status__in=(Status.SCORED, Status.QUEUED)).exists():
        return rescored.filter(status=Status.FAILED)
    return rescored


def _why_held_back(leaderboards: Iterable[Leaderboard]) -> Iterator[str]:
    """A sentence for the organisers about each such leaderboard."""
    for leaderboard in leaderboards:
        ids = sorted(in_the_way(leaderboard).values_list("submission", flat=True))
        if ids:
            named = ", ".join(map(str, ids[:MOST_NAMED])) + (" and more" if len(ids) > MOST_NAMED else "")
            yield (
                f"{leaderboard} keeps its earlier scores, because the rescoring gave none to "
                f"{counted(len(ids), 'submission')} ({named}). `evalsite task scorer-log ID` shows why. "
                "Mend the scorer or the gold and update the task, retry the failed submissions, "
                "or hide those entries."
            )


def why_not_refitted(leaderboards: Iterable[Leaderboard]) -> Iterator[str]:
    """A sentence for the organisers about each such leaderboard."""
    by_id = {leaderboard.pk: leaderboard for leaderboard in leaderboards}
    yield from _why_held_back(by_id.values())
    refits = Job.objects.filter(kind="refit", target__in=by_id)
    last_of_each = refits.values("target").annotate(last=Max("pk")).values("last")
    for job in Job.objects.filter(pk__in=last_of_each, state=Job.State.FAILED):
        yield (
            f"The intervals and rank ranges of {by_id[job.target]} could not be brought up to date. "
            f"{job.error} Ask the operator to retry the job, or hide the entry after which this began."
        )
