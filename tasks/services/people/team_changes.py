"""What becomes of a person's entries and quota when they change teams: told first, then done."""

from dataclasses import dataclass
from itertools import groupby
from typing import Literal

from django.db.models import QuerySet

from evalsite.common.errors import counted, quote
from tasks.disclosure import Viewer
from tasks.models import Entry, Leaderboard, Membership, Phase, Submission, Team
from tasks.services.common.errors import Conflict
from tasks.services.leaderboards.shown_entries import settle
from tasks.services.people.accounts import signed_in
from tasks.services.people.memberships import end_membership, members
from tasks.services.setup.schedule import deadline, phase_state
from tasks.services.submissions.entries import MAX_CONTRASTIVE
from tasks.services.submissions.limits.quotas import Quota, quota_of

Fate = Literal["stay", "come", "withdrawn"]


@dataclass(frozen=True)
class PhaseOutcome:
    """One fate for all of a phase's tracks, so that an upload stays whole."""

    phase: Phase
    leaderboards: list[Leaderboard]
    # Of the team that is left, without those that it has withdrawn.
    entries: int
    fate: Fate
    # What the new team may still send in its fullest track. None without a new team or a limit.
    remaining: int | None
    # Whether it is the daily limit that allows no more than that.
    more_tomorrow: bool

    def describe(self) -> str:
        sentences = []
        if self.entries:
            sentences.append(_FATES[self.fate].format(entries=counted(self.entries, "submission")))
        if self.remaining is not None:
            where = " in its fullest track" if len(self.leaderboards) > 1 else ""
            when = " today" if self.more_tomorrow else " in the rest of the phase"
            left = counted(self.remaining, "submission")
            sentences.append(f"The joined team's quota then allows {left}{where}{when}.")
        return f"{self.phase.title}: {' '.join(sentences)}"


_FATES = {
    "stay": "The old team keeps its {entries}.",
    "come": "{entries} will come along. The latest of all is ranked, unless one was made primary.",
    "withdrawn": "{entries} cannot come along, and will be withdrawn for good.",
}


def outcomes(mover: Viewer, new_team: Team | None) -> list[PhaseOutcome]:
    """For each phase that is not over, and in which the change would make a difference."""
    their_teams = Membership.objects.filter(task=mover.task, user=mover.user.pk).values("team")
    used = set(Submission.objects.filter(team__in=their_teams).values_list("leaderboard", flat=True))
    leaderboards = sorted(
        (leaderboard for leaderboard in mover.leaderboards if leaderboard.pk in used),
        key=lambda leaderboard: leaderboard.phase_id,
    )
    found = []
    for phase, own in groupby(leaderboards, lambda leaderboard: leaderboard.phase):
        if _is_running(mover, phase, mover.team) or _is_running(mover, phase, new_team):
            found.append(_outcome(mover, new_team, phase, list(own)))
    return [each for each in found if each.entries or each.remaining is not None]


def loses_entries(mover: Viewer, new_team: Team | None) -> bool:
    return any(each.fate == "withdrawn" for each in outcomes(mover, new_team))


def tell_mover(mover: Viewer, new_team: Team, *, by_organiser: bool = False) -> list[str]:
    """All that the change does, for the person who joins or for the organiser who moves them."""
    found = outcomes(mover, new_team)
    sentences = [each.describe() for each in found]
    lost_time = "Your extension does not come along. Ask the organisers first."
    if by_organiser:
        lost_time = "Their extension does not come along. You can grant one to the joined team."
    for phase in mover.phases:
        if _loses_time(mover, new_team, phase):
            sentences.append(f"{phase.title}: {lost_time}")
    was_anonymous = mover.team.anonymous if mover.team else mover.was_anonymous
    if was_anonymous and not new_team.anonymous:
        sentences.append("That team is not anonymous, so its name shows beside all its entries.")
    if new_team.anonymous and not was_anonymous and any(each.fate == "come" for each in found):
        sentences.append("That team is anonymous, but rivals may recognise the scores that come along.")
    return sentences


def tell_host(host: Viewer, guest: Viewer) -> list[str]:
    """Anyone can invite anyone, so this tells nothing of an anonymous guest, nor of a blind phase."""
    if guest.was_anonymous or (guest.team and guest.team.anonymous):
        return []
    return [each.describe() for each in outcomes(guest, host.team) if host.sees_scores(each.leaderboards[0])]


def change_teams(
    mover: Viewer, new_team: Team | None, *, withdraw_entries: bool, by_organiser: bool = False
) -> None:
    """Leave the present team, if any, and join the new one, if any. The caller holds the task's lock.

    A team's last member leaves no entry ranked in an open phase, or one person could hold several rows.
    """
    if mover.team:
        found = outcomes(mover, new_team)
        lost = [quote(each.phase.title) for each in found if each.fate == "withdrawn"]
        if lost and not withdraw_entries:
            who = f"{quote(mover.user)} is" if by_organiser else "You are"
            raise Conflict(
                f"{who} the last member of {quote(mover.team)}, so leaving withdraws its entries in "
                f"{', '.join(lost)}. Confirm that to go on."
            )
        _leave(mover, mover.team, new_team, found)
    if new_team:
        user = signed_in(mover.user)
        invitation = new_team.invitations.filter(user=user)
        number = invitation.values_list("pk", flat=True).first()
        Membership.objects.create(task=mover.task, team=new_team, user=user, invitation_number=number)
        invitation.delete()


def _leave(mover: Viewer, team: Team, new_team: Team | None, found: list[PhaseOutcome]) -> None:
    for outcome in found:
        for leaderboard in outcome.leaderboards:
            if outcome.fate == "withdrawn":
                _entries(leaderboard, team).update(withdrawn=True, chosen=False)
                settle(leaderboard, team.pk)
            elif outcome.fate == "come" and new_team:
                _bring_along(leaderboard, team, new_team)
    end_membership(team, mover.user.pk)
    if not members(team).exists():
        team.invitations.all().delete()
        if not team.submissions.exists():
            team.delete()


def _outcome(
    mover: Viewer, new_team: Team | None, phase: Phase, leaderboards: list[Leaderboard]
) -> PhaseOutcome:
    quotas = []
    if new_team and _is_running(mover, phase, new_team):
        quotas = [quota_of(mover, leaderboard, joining=new_team) for leaderboard in leaderboards]
    remaining = min((quota.remaining for quota in quotas if quota.remaining is not None), default=None)
    in_all = [max(quota.total - quota.used_in_total, 0) for quota in quotas if quota.total is not None]
    more_tomorrow = remaining not in in_all
    team = mover.team
    entries = sum(_entries(leaderboard, team).count() for leaderboard in leaderboards) if team else 0
    fate: Fate = "stay"
    if team and entries and _is_abandoned(mover, team, phase):
        fate = "withdrawn"
        if new_team and quotas and _may_merge(team, new_team, leaderboards, quotas):
            fate = "come"
    return PhaseOutcome(phase, leaderboards, entries, fate, remaining, more_tomorrow)


def _loses_time(mover: Viewer, new_team: Team, phase: Phase) -> bool:
    present = deadline(phase, mover.team)
    afterwards = deadline(phase, new_team)
    if present is None or afterwards is None:
        return False
    return afterwards < present and _is_running(mover, phase, mover.team)


def _is_abandoned(mover: Viewer, team: Team, phase: Phase) -> bool:
    """A disqualified team's entries stand, whoever is in it."""
    return members(team).count() == 1 and not team.disqualified_for and _is_running(mover, phase, team)


def _may_merge(team: Team, new_team: Team, leaderboards: list[Leaderboard], quotas: list[Quota]) -> bool:
    # These entries also count against the quota of each earlier member, for as long as they stay.
    elsewhere = team.memberships.exclude(left_at=None).exclude(user__in=members(team).values("user"))
    if elsewhere.exclude(user__in=members(new_team).values("user")).exists():
        return False
    for leaderboard in leaderboards:
        both = _entries(leaderboard, team) | _entries(leaderboard, new_team)
        if both.filter(contrastive=True).count() > MAX_CONTRASTIVE:
            return False
    return not any(quota.is_exceeded for quota in quotas)


def _bring_along(leaderboard: Leaderboard, team: Team, new_team: Team) -> None:
    if _entries(leaderboard, new_team).filter(chosen=True).exists():
        _entries(leaderboard, team).update(chosen=False)
    brought = leaderboard.submissions.filter(team=team)
    brought.filter(idempotency_key__in=new_team.submissions.values("idempotency_key")).update(
        idempotency_key=""
    )
    brought.update(team=new_team)
    settle(leaderboard, new_team.pk)


def _entries(leaderboard: Leaderboard, team: Team) -> QuerySet[Entry]:
    return Entry.objects.filter(submission__team=team, submission__leaderboard=leaderboard, withdrawn=False)


def _is_running(mover: Viewer, phase: Phase, team: Team | None) -> bool:
    return phase_state(phase, mover.now, team) in ("open", "upcoming")
