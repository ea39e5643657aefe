"""Leaderboards whose last refit or rescoring failed, so that a correction cannot take over."""

from collections.abc import Iterable, Iterator

from django.db.models import Max

from tasks.models import Leaderboard
from tasks.models.jobs import Job
from tasks.services.golds.takeovers import why_held_back


def why_not_refitted(boards: Iterable[Leaderboard]) -> Iterator[str]:
    """A sentence for the organisers about each such leaderboard."""
    by_id = {board.pk: board for board in boards}
    yield from why_held_back(by_id.values())
    refits = Job.objects.filter(kind="refit", target__in=by_id)
    last_of_each = refits.values("target").annotate(last=Max("pk")).values("last")
    for job in Job.objects.filter(pk__in=last_of_each, state=Job.State.FAILED):
        yield (
            f"The intervals and rank ranges of {by_id[job.target]} could not be brought up to date. "
            f"{job.error} Ask the operator to retry the job, or hide the entry after which this began."
        )
