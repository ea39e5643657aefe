"""Entering a task, and the organisers' approval of those who do."""

from collections.abc import Mapping
from typing import Any

from django.db.models import OuterRef, QuerySet, Subquery

from evalsite.common.errors import quote
from tasks.admission import team_obstacle
from tasks.disclosure import Viewer
from tasks.models import Membership, Participant, Task, Team
from tasks.services.common import audit
from tasks.services.common.access import changing, organising, require_organiser
from tasks.services.common.errors import Barred, Conflict, first_or_not_found
from tasks.services.common.validation import FieldError, about, required_reason
from tasks.services.people.accounts import find_account, signed_in
from tasks.services.people.memberships import end_membership, resume_membership
from tasks.services.people.team_names import change_team, free_name, take_name

Status = Participant.Status


def enter_task(
    viewer: Viewer, *, accept_terms: bool = False, team_name: str = "", anonymous: bool | None = None
) -> Participant:
    """Register, as a team of one. Entering again accepts new terms, and applies what is asked for.

    It never ends a team's anonymity, since a caller may send False only as its default.
    """
    with changing(viewer) as viewer:
        participant = register(viewer, accept_terms=accept_terms)
        if participant.status == Status.REJECTED:
            return participant
        if viewer.team is None:
            form_team(viewer, team_name, anonymous=anonymous)
        elif team_name.strip() or anonymous:
            if obstacle := team_obstacle(viewer.team):
                raise Barred(obstacle.reason)
            with about("team_name"):
                change_team(viewer, viewer.team, team_name.strip() or None, anonymous or None)
        return participant


def list_participants(viewer: Viewer) -> QuerySet[Participant]:
    """For organisers. Each has `team_name`."""
    found = require_organiser(viewer).task
    teams = Membership.objects.filter(task=found, user=OuterRef("user"), left_at=None)
    return found.participants.select_related("user").annotate(team_name=Subquery(teams.values("team__name")))


def review_participant(
    viewer: Viewer, username: str, *, approve: bool, reason: str = "", seen: str | None = None
) -> Participant:
    """Approve someone, or decline with a reason. Whoever is declined leaves their team until approved.

    `seen` is the status that the organiser was shown, so that a colleague's later decision is not undone.
    """
    with organising(viewer) as viewer:
        person = find_account(username)
        participant = first_or_not_found(
            viewer.task.participants.filter(user=person), f"{quote(username)} has not entered this task."
        )
        if seen and seen != participant.status:
            raise Conflict(
                f"{quote(username)} was {participant.status} after you opened the page. Look again."
            )
        participant.status = Status.APPROVED if approve else Status.REJECTED
        participant.reason = "" if approve else required_reason(reason)
        participant.save()
        if approve:
            resume_membership(viewer.task, person)
        elif team := viewer.as_person(person).team:
            end_membership(team, person.pk, suspended=True)
        audit.record(viewer, f"participant {participant.status}", f"{person}. {participant.reason}".strip())
        return participant


def follow_task_changes(viewer: Viewer, before: Mapping[str, Any]) -> None:
    """Put changed terms to everyone again, and let in those who wait at a door that is now open."""
    task = viewer.task
    if task.terms.split() != before["terms"].split():
        task.participants.update(terms_accepted_at=None)
    if task.registration == Task.Registration.OPEN:
        task.participants.filter(status=Status.PENDING).update(status=Status.APPROVED)


def require_admitted(viewer: Viewer) -> None:
    signed_in(viewer.user)
    if obstacle := viewer.obstacle:
        raise Barred(obstacle.reason)


def admitted_team(viewer: Viewer) -> Team:
    """The viewer's team, entering them if the task asks for nothing. The caller holds the task's lock."""
    require_admitted(viewer)
    register(viewer)
    return viewer.team or form_team(viewer)


def register(viewer: Viewer, *, accept_terms: bool = False) -> Participant:
    participant = viewer.participant
    if participant is None:
        at_once = viewer.is_organiser or viewer.task.registration == Task.Registration.OPEN
        status = Status.APPROVED if at_once else Status.PENDING
        participant = Participant(task=viewer.task, user=signed_in(viewer.user), status=status)
    elif participant.status == Status.PENDING and viewer.task.registration == Task.Registration.OPEN:
        participant.status = Status.APPROVED
        participant.save()
    if viewer.task.terms and not participant.terms_accepted_at:
        if not accept_terms:
            raise FieldError("accept_terms", "This task has terms.", "Read and accept them to enter.")
        participant.terms_accepted_at = viewer.now
        participant.save()
        audit.record(viewer, "terms accepted")
    elif participant.pk is None:
        participant.save()
    viewer.participant = participant
    return participant


def form_team(viewer: Viewer, name: str = "", *, anonymous: bool | None = None) -> Team:
    """Unless they say otherwise, someone who has left an anonymous team stays anonymous."""
    user = signed_in(viewer.user)
    if anonymous is None:
        anonymous = viewer.was_anonymous
    team = Team(
        task=viewer.task, name=name.strip() or free_name(viewer.task, user.username), anonymous=anonymous
    )
    with about("team_name"):
        take_name(viewer, team)
    Membership.objects.create(task=viewer.task, team=team, user=user)
    viewer.team = team
    return team
