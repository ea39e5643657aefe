"""Who is in a team. Callers that change this hold the task's lock."""

from django.contrib.auth.models import User
from django.db.models import QuerySet
from django.utils import timezone

from evalsite.common.errors import counted
from tasks.models import Membership, Participant, Task, Team
from tasks.services.common.errors import Conflict


def members(team: Team) -> QuerySet[Membership]:
    return team.memberships.filter(left_at=None)


def has_room(task: Task, team: Team) -> bool:
    return not task.max_team_size or members(team).count() < task.max_team_size


def require_room(task: Task, team: Team) -> None:
    if task.max_team_size and not has_room(task, team):
        raise Conflict(f"A team in this task has at most {counted(task.max_team_size, 'member')}.")


def end_membership(team: Team, user_id: int | None, *, suspended: bool = False) -> None:
    members(team).filter(user=user_id).update(left_at=timezone.now(), suspended=suspended)
    Participant.objects.filter(task=team.task_id, user=user_id).update(was_anonymous=team.anonymous)


def resume_membership(task: Task, person: User) -> None:
    """Put someone who had been declined back in their team, unless their place has been filled."""
    membership = Membership.objects.filter(task=task, user=person, suspended=True).first()
    if membership is None:
        return
    membership.suspended = False
    if has_room(task, membership.team):
        membership.left_at = None
    membership.save()
