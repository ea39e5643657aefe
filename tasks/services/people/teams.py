"""Teams and invitations. A person is in one team in a task."""

from django.db.models import Count, Prefetch, QuerySet

from evalsite.common.errors import quote
from tasks.disclosure import Actor, Viewer
from tasks.models import Invitation, Membership, Participant, Task, Team
from tasks.services.common import audit
from tasks.services.common.access import changing, organising, require_organiser
from tasks.services.common.errors import Barred, Conflict, Forbidden, NotFound, first_or_not_found
from tasks.services.common.same_names import find_named
from tasks.services.common.validation import required_reason
from tasks.services.leaderboards.change_notes import note_if_published
from tasks.services.leaderboards.shown_entries import schedule_refit
from tasks.services.people.accounts import find_user, signed_in
from tasks.services.people.memberships import end_membership, members, require_room
from tasks.services.people.registration import admitted_team, register, require_admitted
from tasks.services.people.team_changes import change_teams, tell_host, tell_mover
from tasks.services.people.team_names import change_team

MAX_INVITATIONS = 50


def my_team(viewer: Viewer) -> Team | None:
    """With `members`, its present memberships, and with its invitations."""
    team = viewer.team
    return team and _with_members().prefetch_related("invitations__user").get(pk=team.pk)


def teams_by_task(user: Actor) -> dict[int, Team]:
    """The user's team in each task, by the task's id."""
    if not user.pk:
        return {}
    own = Team.objects.filter(memberships__user=user.pk, memberships__left_at=None)
    return {team.task_id: team for team in own}


def list_teams(viewer: Viewer) -> QuerySet[Team]:
    """For organisers. Each has `members` and `submission_count`."""
    teams = _with_members().filter(task=require_organiser(viewer).task)
    return teams.annotate(submission_count=Count("submissions")).order_by("id")


def update_team(viewer: Viewer, *, name: str | None = None, anonymous: bool | None = None) -> Team:
    with changing(viewer) as viewer:
        team = viewer.team if viewer.team and not viewer.team.disqualified_for else admitted_team(viewer)
        change_team(viewer, team, name, anonymous)
        return team


def invite(viewer: Viewer, username: str) -> Invitation:
    with changing(viewer) as viewer:
        team = admitted_team(viewer)
        guest = find_user(username)
        if members(team).filter(user=guest).exists():
            raise Conflict(f"{quote(guest)} is in your team already.")
        require_room(viewer.task, team)
        if team.invitations.count() >= MAX_INVITATIONS:
            raise Conflict(f"Your team has {MAX_INVITATIONS} open invitations. Cancel one first.")
        return team.invitations.get_or_create(user=guest)[0]


def my_invitations(user: Actor, task: Task | None = None) -> QuerySet[Invitation]:
    """Those sent to this user, in one task or in all."""
    invitations = Invitation.objects.filter(user=signed_in(user), team__task__draft=False)
    if task is not None:
        invitations = invitations.filter(team__task=task)
    return invitations.select_related("team__task")


def invitation_outcome(user: Actor, invitation: Invitation) -> list[str]:
    """What accepting would do to entries and quota, for its guest or for a member of its team."""
    viewer = Viewer.of(user, invitation.team.task)
    if invitation.user_id == user.pk:
        return tell_mover(viewer, invitation.team)
    return tell_host(viewer, viewer.as_person(invitation.user))


def may_join(viewer: Viewer) -> bool:
    """Whether nothing but terms, which are accepted with it, stands before an invitation."""
    needs_approval = viewer.task.registration == Task.Registration.APPROVED and not viewer.is_organiser
    is_approved = viewer.participant and viewer.participant.status == Participant.Status.APPROVED
    if needs_approval and not is_approved:
        return False
    return viewer.obstacle is None or viewer.obstacle.kind in ("not_entered", "new_terms")


def accept_invitation(
    user: Actor, invitation_id: int, *, accept_terms: bool = False, withdraw_entries: bool = False
) -> Team:
    """Join the team, leaving one's own. `withdraw_entries` agrees to lose those that cannot come along."""
    task = _invitation(user, invitation_id, my_invitations(user)).team.task
    with changing(Viewer.of(user, task)) as viewer:
        team = _invitation(user, invitation_id, my_invitations(user)).team
        if team.disqualified_for:
            raise Barred("That team is disqualified.")
        if register(viewer, accept_terms=accept_terms).status == Participant.Status.PENDING:
            raise Barred("Enter the task, and accept the invitation once the organisers have approved you.")
        require_admitted(viewer)
        require_room(viewer.task, team)
        if viewer.team:
            audit.record(viewer, "team left", viewer.team.name)
        change_teams(viewer, team, withdraw_entries=withdraw_entries)
        audit.record(viewer, "team joined", team.name)
        return team


def drop_invitation(user: Actor, invitation_id: int) -> None:
    """Decline one that was sent to this user, or cancel one that their team sent."""
    sent = Invitation.objects.filter(team__in=_own_teams(user))
    _invitation(user, invitation_id, my_invitations(user) | sent).delete()


def already_joined(user: Actor, invitation_id: int) -> str | None:
    """What to tell a team's member of an invitation that has brought someone into it."""
    present = Membership.objects.filter(team__in=_own_teams(user), left_at=None)
    joined = present.filter(invitation_number=invitation_id).first()
    # After a restore, a new invitation may get the id of one that was used up.
    if joined is None or Invitation.objects.filter(pk=invitation_id).exists():
        return None
    who = "You are" if joined.user_id == user.pk else f"{quote(joined.user)} is"
    return f"{who} already in the team {quote(joined.team)}."


def leave_team(viewer: Viewer, *, withdraw_entries: bool = False, seen: str | None = None) -> None:
    """The team keeps its scores, and what it had spent of its quota counts against the leaver's next team.

    The last member must agree to `withdraw_entries` in open phases, or one person could hold several rows.
    `seen` is the id of the team on the page, so that an old tab does not leave a team joined since.
    """
    with changing(viewer) as viewer:
        if viewer.team is None:
            raise NotFound("You are in no team in this task.")
        if seen and seen != str(viewer.team.pk):
            raise Conflict(f"You joined {quote(viewer.team)} after you opened the page, and are still in it.")
        if viewer.team.disqualified_for:
            raise Barred("A disqualified team's members stay in it.")
        audit.record(viewer, "team left", viewer.team.name)
        change_teams(viewer, None, withdraw_entries=withdraw_entries)


def remove_member(viewer: Viewer, username: str) -> None:
    """Only someone who joined later, so that no newcomer can take a team from its founder."""
    with changing(viewer) as viewer:
        team = admitted_team(viewer)
        member = find_named(members(team), "user__username", username)
        if member is None:
            raise NotFound(f"{quote(username)} is not in your team.")
        if member not in removable_members(viewer):
            raise Forbidden("You can remove only those who joined after you. Ask the organisers, or leave.")
        end_membership(team, member.user_id)
        audit.record(viewer, "member removed", f"{member.user} from {team}")


def removable_members(viewer: Viewer) -> list[Membership]:
    if viewer.team is None or viewer.obstacle:
        return []
    present = members(viewer.team)
    return list(present.filter(pk__gt=present.get(user=viewer.user.pk).pk))


def disqualify_team(viewer: Viewer, team_id: int, reason: str) -> None:
    """It can no longer submit, and its rows are listed with the reason, without scores."""
    _set_standing(viewer, team_id, required_reason(reason))


def reinstate_team(viewer: Viewer, team_id: int) -> None:
    _set_standing(viewer, team_id, "")


def find_team(viewer: Viewer, team_id: int) -> Team:
    return first_or_not_found(viewer.task.teams.filter(pk=team_id), "This task has no such team.")


def _set_standing(viewer: Viewer, team_id: int, reason: str) -> None:
    with organising(viewer) as viewer:
        team = find_team(viewer, team_id)
        changed = team.disqualified_for != reason
        team.disqualified_for = reason
        team.save()
        for leaderboard in viewer.leaderboards:
            schedule_refit(leaderboard)
            if changed and leaderboard.submissions.filter(team=team).exists():
                note_if_published(
                    leaderboard, f"The team {team} was {'disqualified' if reason else 'reinstated'}."
                )
        audit.record(
            viewer, "team disqualified" if reason else "team reinstated", f"{team}. {reason}".strip()
        )


def _with_members() -> QuerySet[Team]:
    present = Membership.objects.filter(left_at=None).select_related("user")
    return Team.objects.prefetch_related(Prefetch("memberships", present, to_attr="members"))


def _own_teams(user: Actor) -> QuerySet[Team]:
    return Team.objects.filter(
        memberships__user=signed_in(user), memberships__left_at=None, task__draft=False
    )


def _invitation(user: Actor, invitation_id: int, among: QuerySet[Invitation]) -> Invitation:
    if invitation := among.filter(pk=invitation_id).first():
        return invitation
    if news := already_joined(user, invitation_id):
        raise Conflict(news)
    raise NotFound("You have no such invitation. It may have been answered or cancelled.")
