"""Writes the dated notes that a leaderboard keeps of changes to its results."""

from itertools import pairwise

from tasks.models import ChangeNote, GoldVersion, Leaderboard
from tasks.services.common.validation import check


def add_note(board: Leaderboard, kind: str, reason: str, earlier_version: int | None = None) -> None:
    """The reason is public. The caller holds the task's lock."""
    note = ChangeNote(leaderboard=board, kind=kind, reason=reason, earlier_version=earlier_version)
    check(note)
    note.save()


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
    if file_digests(earlier) == file_digests(later):
        return ChangeNote.Kind.SETTINGS
    return ChangeNote.Kind.CORRECTION


def file_digests(gold: GoldVersion) -> dict[str, list[str]]:
    """By role. Only references come several to a role."""
    digests: dict[str, list[str]] = {}
    for role, digest in gold.files.values_list("role", "file__sha256"):
        digests.setdefault(role, []).append(digest)
    return digests


def note_if_published(board: Leaderboard, change: str) -> None:
    """Anyone may read `change`. The caller holds the task's lock."""
    if board.phase.results_published_at:
        add_note(board, ChangeNote.Kind.RESULTS, change)
