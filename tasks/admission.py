"""What stands between one person and taking part in a task. Pages, endpoints and services all ask this."""

from dataclasses import dataclass
from typing import Literal

from tasks.models import Participant, Task, Team

Kind = Literal["visitor", "declined", "disqualified", "not_entered", "new_terms", "pending"]


@dataclass(frozen=True)
class Obstacle:
    kind: Kind
    # Fit to show to the person.
    reason: str


VISITOR = Obstacle("visitor", "Sign in first.")


def registration_obstacle(task: Task, participant: Participant | None) -> Obstacle | None:
    """An open task without terms asks for nothing."""
    needs_approval = task.registration == Task.Registration.APPROVED
    if participant is None:
        if task.terms:
            return Obstacle("not_entered", "Enter the task and accept its terms first.")
        if needs_approval:
            return Obstacle("not_entered", "Enter the task first. Its organisers approve each participant.")
        return None
    if participant.status == Participant.Status.REJECTED:
        return Obstacle("declined", f"The organisers declined your registration: {participant.reason}")
    if task.terms and not participant.terms_accepted_at:
        reason = "This task has terms that you have not accepted yet. Enter it again to accept them."
        return Obstacle("new_terms", reason)
    if needs_approval and participant.status == Participant.Status.PENDING:
        return Obstacle("pending", "The organisers have not approved your registration yet.")
    return None


def team_obstacle(team: Team | None) -> Obstacle | None:
    if team and team.disqualified_for:
        return Obstacle("disqualified", f"Your team is disqualified: {team.disqualified_for}")
    return None
