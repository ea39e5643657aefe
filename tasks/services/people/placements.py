"""The organisers' ways to put a person in a team."""

from evalsite.common.errors import quote
from tasks.disclosure import Viewer
from tasks.models import Participant, Team
from tasks.services.common import audit
from tasks.services.common.access import organising
from tasks.services.common.errors import Conflict
from tasks.services.people.accounts import find_user
from tasks.services.people.memberships import require_room
from tasks.services.people.registration import form_team
from tasks.services.people.team_changes import change_teams
from tasks.services.people.teams import find_team


def move_person(viewer: Viewer, team_id: int, username: str, *, withdraw_entries: bool = False) -> None:
    """Their entries fare as if they had accepted an invitation. This also hands over an imported team."""
    with organising(viewer) as viewer:
        team = find_team(viewer, team_id)
        person = _enrolled(viewer, username)
        if person.team == team:
            return
        require_room(viewer.task, team)
        change_teams(person, team, withdraw_entries=withdraw_entries, by_organiser=True)
        audit.record(viewer, "person moved", f"{person.user} to {team}")


def team_for(viewer: Viewer, username: str) -> Team:
    """A person's team, formed if they have none, so that it can be given an extension."""
    with organising(viewer) as viewer:
        person = _enrolled(viewer, username)
        if person.team:
            return person.team
        team = form_team(person)
        audit.record(viewer, "team formed", f"{team}, for {person.user}")
        return team


def _enrolled(viewer: Viewer, username: str) -> Viewer:
    """Someone who has not entered counts as approved. Any terms are still theirs to accept."""
    user = find_user(username)
    approved = {"status": Participant.Status.APPROVED}
    participant, _ = viewer.task.participants.get_or_create(user=user, defaults=approved)
    if participant.status == Participant.Status.REJECTED:
        raise Conflict(f"{quote(user)} was declined. Approve them first.")
    return viewer.as_person(user)
