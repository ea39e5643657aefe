"""The organisers' ways to put a person in a team."""

import msgspec

from evalsite.common.errors import quote
from tasks.disclosure import Viewer
from tasks.models import Participant, Team
from tasks.services.common import audit
from tasks.services.common.access import organising, require_organiser
from tasks.services.common.errors import Conflict
from tasks.services.people.accounts import find_user, signed_in
from tasks.services.people.memberships import require_room
from tasks.services.people.registration import form_team
from tasks.services.people.team_changes import change_teams, loses_entries, tell_mover
from tasks.services.people.teams import find_team


class Move(msgspec.Struct, frozen=True):
    """What moving a person to a team would do."""

    outcome: list[str]
    # Whether it takes `withdraw_entries`.
    withdraws_entries: bool = False
    already_member: bool = False


def preview_move(viewer: Viewer, team_id: int, username: str) -> Move:
    """It changes nothing, and refuses what `move_person` would."""
    team = find_team(require_organiser(viewer), team_id)
    person = _not_declined(viewer, username)
    if person.team == team:
        return Move([f"{person.user} is already in {team}."], already_member=True)
    require_room(viewer.task, team)
    leaving = f"leaves {person.team} and " if person.team else ""
    outcome = [f"{person.user} {leaving}joins {team}.", *tell_mover(person, team, by_organiser=True)]
    if team.disqualified_for:
        outcome.append("That team is disqualified, so they can no longer submit.")
    elif person.team and person.team.disqualified_for:
        outcome.append("They leave a disqualified team, so they can submit again.")
    return Move(outcome, loses_entries(person, team))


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
    person = _not_declined(viewer, username)
    if person.participant is None:
        user = signed_in(person.user)
        person.participant = viewer.task.participants.create(user=user, status=Participant.Status.APPROVED)
    return person


def _not_declined(viewer: Viewer, username: str) -> Viewer:
    person = viewer.as_person(find_user(username))
    if person.participant and person.participant.status == Participant.Status.REJECTED:
        raise Conflict(f"{quote(person.user)} was declined. Approve them first.")
    return person
