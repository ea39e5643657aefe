"""Writes the dated notes that a leaderboard keeps of changes to its results."""

from itertools import pairwise

from tasks.models import ChangeNote, GoldVersion, Leaderboard
from tasks.services.common.validation import save_checked


def add_note(leaderboard: Leaderboard, kind: str, reason: str, earlier_version: int | None = None) -> None:
    """The reason is public. The caller holds the task's lock."""
    save_checked(
        ChangeNote(leaderboard=leaderboard, kind=kind, reason=reason, earlier_version=earlier_version)
    )


def note_takeover(leaderboard: Leaderboard, gold: GoldVersion) -> None:
    """Note each version from the leaderboard's present gold up to the one that takes over."""
    if leaderboard.phase.task.draft and not leaderboard.submissions.exclude(team=None).exists():
        return
    versions = leaderboard.gold_versions().filter(number__range=(leaderboard.gold.number, gold.number))
    for earlier, later in pairwise(versions):
        add_note(leaderboard, kind_of_change(earlier, later), later.reason, leaderboard.gold.number)


def kind_of_change(earlier: GoldVersion, later: GoldVersion) -> ChangeNote.Kind:
    no_input: dict[str, list[str]] = {"input": []}
    if earlier.file_digests() | no_input == later.file_digests() | no_input:
        return ChangeNote.Kind.SETTINGS
    return ChangeNote.Kind.CORRECTION


def note_if_published(leaderboard: Leaderboard, change: str) -> None:
    """Anyone may read `change`. The caller holds the task's lock."""
    if leaderboard.phase.results_published_at:
        add_note(leaderboard, ChangeNote.Kind.RESULTS, change)
