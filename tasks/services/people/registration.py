"""Entering a task, and the organisers' approval of those who do."""

from itertools import count

from django.db.models import OuterRef, QuerySet, Subquery
from django.utils import timezone

from evalsite.common.errors import quote
from tasks.disclosure import Viewer
from tasks.models import Membership, Participant, Task, Team
from tasks.services import audit
from tasks.services.access import changing, organising, require_organiser
from tasks.services.errors import Conflict, Forbidden, NotFound
from tasks.services.people.accounts import find_user, signed_in
from tasks.services.validation import FieldError, about, check, required_reason

Status = Participant.Status


def enter_task(
    viewer: Viewer, *, accept_terms: bool = False, team_name: str = "", anonymous: bool = False
) -> Participant:
    """Register, as a team of one. Entering again only accepts terms that were added since."""
    with changing(viewer) as viewer:
        participant = register(viewer, accept_terms=accept_terms)
        if viewer.team is None and participant.status != Status.REJECTED:
            form_team(viewer, team_name, anonymous=anonymous)
        return participant


def list_participants(viewer: Viewer) -> QuerySet[Participant]:
    """For organisers. Each has `team_name`."""
    found = require_organiser(viewer).task
    teams = Membership.objects.filter(task=found, user=OuterRef("user"), left_at=None)
    return found.participants.select_related("user").annotate(team_name=Subquery(teams.values("team__name")))


def review_participant(
    viewer: Viewer, username: str, *, approve: bool, reason: str = "", seen: str | None = None
) -> Participant:
    """Approve someone, or decline with a reason. Whoever is declined leaves their team.

    `seen` is the status that the organiser was shown, so that a colleague's later decision is not undone.
    """
    with organising(viewer) as viewer:
        person = find_user(username)
        participant = viewer.task.participants.filter(user=person).first()
        if participant is None:
            raise NotFound(f"{quote(username)} has not entered this task.")
        if seen and seen != participant.status:
            raise Conflict(
                f"{quote(username)} was {participant.status} after you opened the page. Look again."
            )
        participant.status = Status.APPROVED if approve else Status.REJECTED
        participant.reason = "" if approve else required_reason(reason)
        participant.save()
        if not approve:
            Membership.objects.filter(task=viewer.task, user=person, left_at=None).update(
                left_at=timezone.now()
            )
        audit.record(viewer, f"participant {participant.status}", f"{person}. {participant.reason}".strip())
        return participant


def require_admitted(viewer: Viewer) -> None:
    signed_in(viewer.user)
    if reason := viewer.why_not_admitted():
        raise Forbidden(reason)
    if viewer.team and viewer.team.disqualified_for:
        raise Forbidden(f"Your team is disqualified: {viewer.team.disqualified_for}")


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


def form_team(viewer: Viewer, name: str = "", *, anonymous: bool = False) -> Team:
    user = signed_in(viewer.user)
    if not name.strip():
        names = (user.username if number == 1 else f"{user.username}-{number}" for number in count(1))
        name = next(name for name in names if not viewer.task.teams.filter(name__iexact=name).exists())
    team = Team(task=viewer.task, name=name, anonymous=anonymous)
    with about("team_name"):
        save_team(team)
    Membership.objects.create(task=viewer.task, team=team, user=user)
    viewer.team = team
    return team


def save_team(team: Team) -> None:
    check(team)
    if Team.objects.filter(task=team.task_id, name__iexact=team.name).exclude(pk=team.pk).exists():
        raise FieldError("name", f"There is already a team {quote(team.name)}.", "Choose another name.")
    team.save()
