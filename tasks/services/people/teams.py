"""Teams and invitations. A person is in one team in a task, and scores stay with the team that made them."""

from django.db.models import Count, Prefetch, QuerySet
from django.utils import timezone

from evalsite.common.errors import counted, quote
from tasks.disclosure import Actor, Viewer
from tasks.models import ChangeNote, Entry, Invitation, Membership, Participant, Task, Team
from tasks.services import audit
from tasks.services.access import changing, organising, require_organiser
from tasks.services.errors import Conflict, Forbidden, NotFound
from tasks.services.leaderboards.published import note_if_published
from tasks.services.leaderboards.shown_entries import schedule_refit, settle
from tasks.services.people.accounts import find_user, signed_in
from tasks.services.people.registration import admitted_team, register, require_admitted, save_team
from tasks.services.setup.schedule import phase_state
from tasks.services.validation import required_reason, values_of

MAX_INVITATIONS = 50


def my_team(viewer: Viewer) -> Team | None:
    """With `members`, its present memberships, and with its invitations."""
    team = viewer.team
    return team and _with_members().prefetch_related("invitations__user").get(pk=team.pk)


def list_teams(viewer: Viewer) -> QuerySet[Team]:
    """For organisers. Each has `members` and `submission_count`."""
    teams = _with_members().filter(task=require_organiser(viewer).task)
    return teams.annotate(submission_count=Count("submissions")).order_by("id")


def update_team(viewer: Viewer, *, name: str | None = None, anonymous: bool | None = None) -> Team:
    with changing(viewer) as viewer:
        team = viewer.team if viewer.team and not viewer.team.disqualified_for else admitted_team(viewer)
        before = values_of(team, ("name", "anonymous"))
        team.name = team.name if name is None else name
        team.anonymous = team.anonymous if anonymous is None else anonymous
        save_team(team)
        if team.name != before["name"]:
            _note_new_name(viewer, team, before["name"])
        audit.record_changes(viewer, "team changed", team, before)
        return team


def invite(viewer: Viewer, username: str) -> Invitation:
    with changing(viewer) as viewer:
        team, guest = admitted_team(viewer), find_user(username)
        if _members(team).filter(user=guest).exists():
            raise Conflict(f"{quote(guest)} is in your team already.")
        _require_room(viewer, team)
        if team.invitations.count() >= MAX_INVITATIONS:
            raise Conflict(f"Your team has {MAX_INVITATIONS} open invitations. Cancel one first.")
        return team.invitations.get_or_create(user=guest)[0]


def my_invitations(user: Actor, task: Task | None = None) -> QuerySet[Invitation]:
    """Those sent to this user, in one task or in all."""
    invitations = Invitation.objects.filter(user=signed_in(user), team__task__draft=False)
    if task is not None:
        invitations = invitations.filter(team__task=task)
    return invitations.select_related("team__task")


def accept_invitation(
    user: Actor, invitation_id: int, *, accept_terms: bool = False, withdraw_entries: bool = False
) -> Team:
    """Join the team, leaving one's own. `withdraw_entries` is as for `leave_team`."""
    with changing(Viewer.of(user, _invitation(my_invitations(user), invitation_id).team.task)) as viewer:
        invitation = _invitation(my_invitations(user), invitation_id)
        team = invitation.team
        if team.disqualified_for:
            raise Forbidden("That team is disqualified.")
        if register(viewer, accept_terms=accept_terms).status == Participant.Status.PENDING:
            raise Forbidden(
                "Enter the task, and accept the invitation once the organisers have approved you."
            )
        require_admitted(viewer)
        _require_room(viewer, team)
        if viewer.team:
            _leave(viewer, viewer.team, withdraw_entries)
        Membership.objects.create(task=viewer.task, team=team, user=invitation.user)
        invitation.delete()
        audit.record(viewer, "team joined", team.name)
        return team


def drop_invitation(user: Actor, invitation_id: int) -> None:
    """Decline one that was sent to this user, or cancel one that their team sent."""
    teams = Membership.objects.filter(user=signed_in(user), left_at=None, task__draft=False).values("team")
    _invitation(my_invitations(user) | Invitation.objects.filter(team__in=teams), invitation_id).delete()


def leave_team(viewer: Viewer, *, withdraw_entries: bool = False) -> None:
    """The team keeps its scores, and what it had spent of its quota counts against the leaver's next team.

    The last member must agree to `withdraw_entries` in open phases, or one person could hold several rows.
    """
    with changing(viewer) as viewer:
        if viewer.team is None:
            raise NotFound("You are in no team in this task.")
        if viewer.team.disqualified_for:
            raise Forbidden("A disqualified team's members stay in it.")
        _leave(viewer, viewer.team, withdraw_entries)


def disqualify_team(viewer: Viewer, team_id: int, reason: str) -> None:
    """It can no longer submit, and its rows are listed with the reason, without scores."""
    _set_standing(viewer, team_id, required_reason(reason))


def reinstate_team(viewer: Viewer, team_id: int) -> None:
    _set_standing(viewer, team_id, "")


def find_team(viewer: Viewer, team_id: int) -> Team:
    team = viewer.task.teams.filter(pk=team_id).first()
    if team is None:
        raise NotFound("This task has no such team.")
    return team


def _note_new_name(viewer: Viewer, team: Team, old_name: str) -> None:
    """A name in published results changes once at most, so that no team can fill them with notes."""
    for board in viewer.boards:
        if not board.phase.results_published_at or not board.submissions.filter(team=team).exists():
            continue
        renamings = ChangeNote.objects.filter(leaderboard=board, kind=ChangeNote.Kind.RESULTS)
        if renamings.filter(reason__endswith=f" is now called {old_name}.").exists():
            raise Conflict("Your team has changed its name since its results were published, so it stays.")
        note_if_published(board, f"The team {old_name} is now called {team.name}.")


def _set_standing(viewer: Viewer, team_id: int, reason: str) -> None:
    with organising(viewer) as viewer:
        team = find_team(viewer, team_id)
        changed = team.disqualified_for != reason
        team.disqualified_for = reason
        team.save()
        for board in viewer.boards:
            schedule_refit(board)
            if changed and board.submissions.filter(team=team).exists():
                note_if_published(board, f"The team {team} was {'disqualified' if reason else 'reinstated'}.")
        audit.record(
            viewer, "team disqualified" if reason else "team reinstated", f"{team}. {reason}".strip()
        )


def _leave(viewer: Viewer, team: Team, withdraw_entries: bool) -> None:
    _members(team).filter(user=viewer.user.pk).update(left_at=timezone.now())
    audit.record(viewer, "team left", team.name)
    if _members(team).exists():
        return
    team.invitations.all().delete()
    if not team.submissions.exists():
        team.delete()
        return
    for board in viewer.boards:
        entries = Entry.objects.filter(submission__team=team, submission__leaderboard=board, withdrawn=False)
        if phase_state(board.phase, viewer.now, team) in ("open", "upcoming") and entries.exists():
            if not withdraw_entries:
                raise Conflict(
                    f"You are the last member of {quote(team)}, so leaving withdraws its entries in open "
                    "phases. Confirm that, or invite the others to your team instead."
                )
            entries.update(withdrawn=True, chosen=False)
            settle(board, team.pk)


def _members(team: Team) -> QuerySet[Membership]:
    return team.memberships.filter(left_at=None)


def _with_members() -> QuerySet[Team]:
    present = Membership.objects.filter(left_at=None).select_related("user")
    return Team.objects.prefetch_related(Prefetch("memberships", present, to_attr="members"))


def _require_room(viewer: Viewer, team: Team) -> None:
    if (limit := viewer.task.max_team_size) and _members(team).count() >= limit:
        raise Conflict(f"A team in this task has at most {counted(limit, 'member')}.")


def _invitation(among: QuerySet[Invitation], invitation_id: int) -> Invitation:
    invitation = among.filter(pk=invitation_id).first()
    if invitation is None:
        raise NotFound("You have no such invitation.")
    return invitation
