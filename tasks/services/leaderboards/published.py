"""Records what the organisers have changed in published results."""

from tasks.models import AuditEvent, Leaderboard


def note_if_published(board: Leaderboard, change: str) -> None:
    """The caller holds the task's lock."""
    if board.phase.results_published_at:
        AuditEvent.objects.create(task_id=board.phase.task_id, action="results changed", detail=change)
