"""Phases in which a team may have several ranked runs. A run is known by its system's name."""

from django.db.models import Q

from evalsite.common.errors import counted
from tasks.models import Entry, Phase, Submission
from tasks.services.common.errors import Conflict
from tasks.services.leaderboards.change_notes import note_if_published
from tasks.services.leaderboards.shown_entries import mark_primaries, schedule_refit


def apply_ranked_runs(phase: Phase) -> None:
    """After the organisers have changed their number. The caller holds the task's lock."""
    for leaderboard in phase.leaderboards.select_related("phase", "gold", "fit"):
        mark_primaries(leaderboard, Q())
        schedule_refit(leaderboard)
        note_if_published(leaderboard, f"Each team now has up to {counted(phase.ranked_runs, 'ranked run')}.")


def make_room_for_choice(submission: Submission) -> None:
    """Release the choice that this one replaces: the team's only one, or that of the same run."""
    leaderboard = submission.leaderboard
    most = leaderboard.phase.ranked_runs
    chosen = Entry.objects.filter(
        submission__leaderboard=leaderboard, submission__team=submission.team_id, chosen=True
    )
    if most == 1:
        chosen.update(chosen=False)
        return
    if chosen.exclude(submission__name=submission.name).count() >= most:
        raise Conflict(
            f"Your team has chosen its {most} ranked runs in {leaderboard.track}. Release one first."
        )
    chosen.filter(submission__name=submission.name).update(chosen=False)
