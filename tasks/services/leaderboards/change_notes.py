"""Writes the dated notes that a leaderboard keeps of changes to its results."""

from itertools import pairwise

from tasks.models import ChangeNote, GoldVersion, Leaderboard
from tasks.services.common.validation import save_checked


def add_note(board: Leaderboard, kind: str, reason: str, earlier_version: int | None = None) -> None:
    """The reason is public. The caller holds the task's lock."""
    save_checked(ChangeNote(leaderboard=board, kind=kind, reason=reason, earlier_version=earlier_version))


def note_takeover(board: Leaderboard, gold: GoldVersion) -> None:
    """Note each version from the leaderboard's present gold up to the one that takes over."""
    if board.phase.task.draft and not board.submissions.exclude(team=None).exists():
        return
    versions = GoldVersion.objects.filter(
        phase=board.phase, track=board.track, number__range=(board.gold.number, gold.number)
    )
    for earlier, later in pairwise(versions):
        add_note(board, kind_of_change(earlier, later), later.reason, board.gold.number)


def kind_of_change(earlier: GoldVersion, later: GoldVersion) -> ChangeNote.Kind:
    no_input: dict[str, list[str]] = {"input": []}
    if earlier.file_digests() | no_input == later.file_digests() | no_input:
        return ChangeNote.Kind.SETTINGS
    return ChangeNote.Kind.CORRECTION


def note_if_published(board: Leaderboard, change: str) -> None:
    """Anyone may read `change`. The caller holds the task's lock."""
    if board.phase.results_published_at:
        add_note(board, ChangeNote.Kind.RESULTS, change)
