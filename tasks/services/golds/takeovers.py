"""Keeps a broken scorer, or a gold that it cannot use, from taking over and emptying a leaderboard.

A built-in technology is tried on a scored file before a correction is accepted. An organiser's own scorer
runs elsewhere, so only the rescoring shows whether it works.
"""

from collections.abc import Iterable, Iterator

from django.db.models import QuerySet

from evalsite.common.errors import counted
from tasks.models import Evaluation, Leaderboard
from tasks.services.leaderboards.shown_entries import DISQUALIFIED, eligible

Status = Evaluation.Status
MOST_NAMED = 10


def in_the_way(board: Leaderboard) -> QuerySet[Evaluation]:
    """Rescorings that would cost a submission its score: failed ones, or invalid ones if all are lost."""
    if board.next_gold is None or not board.next_gold.has_own_scorer:
        return Evaluation.objects.none()
    scored = eligible(board.gold_id).exclude(DISQUALIFIED).values("submission")
    rescored = Evaluation.objects.filter(gold=board.next_gold, submission__in=scored)
    if rescored.filter(status__in=(Status.SCORED, Status.QUEUED)).exists():
        return rescored.filter(status=Status.FAILED)
    return rescored


def why_held_back(boards: Iterable[Leaderboard]) -> Iterator[str]:
    """A sentence for the organisers about each such leaderboard."""
    for board in boards:
        ids = sorted(in_the_way(board).values_list("submission", flat=True))
        if ids:
            named = ", ".join(map(str, ids[:MOST_NAMED])) + (" and more" if len(ids) > MOST_NAMED else "")
            yield (
                f"{board} keeps its earlier scores, because the rescoring gave none to "
                f"{counted(len(ids), 'submission')} ({named}). `evalsite task scorer-log ID` shows why. "
                "Mend the scorer or the gold and update the task, retry the failed submissions, "
                "or hide those entries."
            )
