"""When a phase is open, and for whom."""

from datetime import datetime
from typing import Literal

from django.db.models import Max

from evalsite.common.errors import quote
from evalsite.task_file.dates import show_moment
from tasks.disclosure import Viewer
from tasks.models import Leaderboard, Phase, Task, Team
from tasks.services.common.access import matching_leaderboards, only_leaderboard
from tasks.services.common.errors import Barred

State = Literal["upcoming", "open", "closed", "published"]


def deadline(phase: Phase, team: Team | None) -> datetime | None:
    """The phase's own deadline, or the team's extension."""
    if phase.closes_at is None or team is None:
        return phase.closes_at
    return max([phase.closes_at, *phase.extensions.filter(team=team).values_list("closes_at", flat=True)])


def phase_state(phase: Phase, at: datetime, team: Team | None = None) -> State:
    if phase.results_published_at:
        return "published"
    if phase.is_upcoming(at):
        return "upcoming"
    closes_at = deadline(phase, team)
    return "closed" if closes_at and at > closes_at else "open"


def open_phases(task: Task, at: datetime, team: Team | None) -> list[tuple[Phase, datetime | None]]:
    """The phases that are open to this team, each with its deadline for the team."""
    found = [phase for phase in task.phases.all() if phase_state(phase, at, team) == "open"]
    return [(phase, deadline(phase, team)) for phase in found]


def leaderboard_state(viewer: Viewer, leaderboard: Leaderboard, team: Team | None = None) -> State:
    """A phase that waits for a blind phase's results has not begun, whatever its dates say."""
    state = phase_state(leaderboard.phase, viewer.now, team)
    return "upcoming" if state == "open" and viewer.waits_for(leaderboard) else state


def is_over(phase: Phase, at: datetime) -> bool:
    """Whether the last team's deadline has passed."""
    if phase.results_published_at:
        return True
    if phase.closes_at is None or at <= phase.closes_at:
        return False
    return at > phase.extensions.aggregate(last=Max("closes_at", default=phase.closes_at))["last"]


def why_closed(viewer: Viewer, leaderboard: Leaderboard) -> str | None:
    """Why the viewer's team cannot submit to this leaderboard at `viewer.now`."""
    phase = leaderboard.phase
    zone = viewer.task.zone
    state = phase_state(phase, viewer.now, viewer.team)
    if state == "upcoming" and phase.opens_at:
        return f"The phase {quote(phase.title)} opens at {show_moment(phase.opens_at, zone)}."
    if state != "open":
        closed_at = deadline(phase, viewer.team) or viewer.now
        return f"The phase {quote(phase.title)} closed at {show_moment(closed_at, zone)}."
    return viewer.why_hidden(leaderboard) if viewer.waits_for(leaderboard) else None


def open_leaderboard(viewer: Viewer, phase: str | None, track: str | None) -> Leaderboard:
    """Where a submission goes. It never guesses between two tracks, or between two open phases."""
    return only_leaderboard(open_leaderboards(viewer, phase, track))


def open_leaderboards(viewer: Viewer, phase: str | None, track: str | None) -> list[Leaderboard]:
    """The leaderboards that take the team's files now. Where there are none, it raises `Barred`."""
    leaderboards = matching_leaderboards(viewer, phase, track)
    reasons = [why_closed(viewer, leaderboard) for leaderboard in leaderboards]
    if all(reasons):
        raise Barred(" ".join(dict.fromkeys(filter(None, reasons))))
    return [leaderboard for leaderboard, reason in zip(leaderboards, reasons, strict=True) if not reason]
