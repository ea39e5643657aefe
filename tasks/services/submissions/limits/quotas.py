"""How many submissions a team has left. Invalid and failed ones cost nothing; withdrawn ones still count."""

from dataclasses import dataclass
from datetime import datetime, time, timedelta
from typing import Any

from django.db.models import Count, Exists, OuterRef, Q

from evalsite.common.errors import counted
from evalsite.task_file.dates import show_moment
from tasks.disclosure import Viewer
from tasks.models import Evaluation, Leaderboard, Membership, Team
from tasks.services.common.errors import QuotaExceeded
from tasks.services.submissions.limits.allowances import require_room_for_own_scorer

SPENDING = (Evaluation.Status.QUEUED, Evaluation.Status.SCORED)


@dataclass(frozen=True)
class Quota:
    # None is no limit.
    daily: int | None
    total: int | None
    used_today: int
    used_in_total: int
    # The next midnight in the task's time zone.
    resets_at: datetime

    @property
    def remaining(self) -> int | None:
        return min((max(limit - used, 0) for limit, used in self._limits), default=None)

    @property
    def is_exceeded(self) -> bool:
        """Only the joining of two teams, or a lowered limit, leads to that."""
        return any(used > limit for limit, used in self._limits)

    @property
    def _limits(self) -> list[tuple[int, int]]:
        limits = ((self.daily, self.used_today), (self.total, self.used_in_total))
        return [(limit, used) for limit, used in limits if limit is not None]


def quota_of(
    viewer: Viewer, leaderboard: Leaderboard, beside: Evaluation | None = None, joining: Team | None = None
) -> Quota:
    """With `beside`, what the other submissions spend under that evaluation's version of the gold.

    With `joining`, the quota that this team would have with the viewer in it.
    """
    zone = viewer.task.zone
    midnight = datetime.combine(viewer.now.astimezone(zone).date(), time.min, zone)
    resets_at = midnight + timedelta(days=1)
    # The leaderboard is read again, since a corrected gold may have taken over before the task was locked.
    gold_id = beside.gold_id if beside else OuterRef("leaderboard__gold")
    charged = _charged_to(viewer, viewer.team)
    if joining:
        charged = _charged_to(viewer, joining) | _charged_to(viewer, None)
        if viewer.team:
            charged |= Q(team=viewer.team)
    spent = leaderboard.submissions.filter(charged, _spends(gold_id))
    if beside:
        spent = spent.exclude(pk=beside.submission_id)
    today = Q(received_at__gte=midnight, received_at__lt=resets_at)
    used = spent.aggregate(today=Count("pk", filter=today), total=Count("pk"))
    phase = leaderboard.phase
    return Quota(phase.daily_quota, phase.total_quota, used["today"], used["total"], resets_at)


def require_quota(viewer: Viewer, leaderboard: Leaderboard) -> None:
    if leaderboard.track.has_own_scorer and viewer.team:
        require_room_for_own_scorer(viewer.team)
    quota = quota_of(viewer, leaderboard)
    if quota.total is not None and quota.used_in_total >= quota.total:
        raise QuotaExceeded(f"Your team has used its {counted(quota.total, 'submission')} for this phase.")
    if quota.daily is not None and quota.used_today >= quota.daily:
        raise QuotaExceeded(
            f"Your team has used its {counted(quota.daily, 'submission')} for today. "
            f"The next day starts at {show_moment(quota.resets_at, viewer.task.zone)}.",
            quota.resets_at,
        )


def _spends(gold_id: Any) -> Q:
    """A score that stood keeps its place if its rescoring fails, so that a retry can bring it back."""
    evaluations = Evaluation.objects.filter(submission=OuterRef("pk"))
    spending = Exists(evaluations.filter(gold=gold_id, status__in=SPENDING))
    failed = Exists(evaluations.filter(gold=gold_id, status=Evaluation.Status.FAILED))
    stood = Exists(evaluations.filter(gold__lt=gold_id, status=Evaluation.Status.SCORED))
    return Q(spending) | Q(failed, stood)


def _charged_to(viewer: Viewer, team: Team | None) -> Q:
    """The team's own submissions, and those that its people's earlier teams had made when they left."""
    charged = Q(team=team) if team else Q(pk__in=[])
    memberships = Membership.objects.filter(task=viewer.task)
    if team:
        joined = dict(memberships.filter(team=team).values_list("user", "joined_at"))
    else:
        joined = {viewer.user.pk or 0: viewer.now}
    for earlier in memberships.filter(user__in=joined, left_at__isnull=False):
        if earlier.joined_at <= joined[earlier.user_id]:
            charged |= Q(team=earlier.team_id, received_at__lte=earlier.left_at)
    return charged
