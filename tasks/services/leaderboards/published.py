"""Tells the readers of published results what the organisers have changed in them."""

from tasks.models import ChangeNote, Leaderboard
from tasks.services.leaderboards.change_notes import add_note


def note_if_published(board: Leaderboard, change: str) -> None:
    """Anyone may read `change`. The caller holds the task's lock."""
    if board.phase.results_published_at:
        add_note(board, ChangeNote.Kind.RESULTS, change)
