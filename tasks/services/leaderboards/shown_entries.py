"""Works out which submissions a leaderboard shows."""

from collections import defaultdict
from itertools import chain

from django.db.models import Q, QuerySet
from django.utils import timezone

from tasks.jobs.queue import enqueue
from tasks.models import Entry, Evaluation, Fit, Leaderboard
from tasks.services.setup.schedule import is_over
from tasks.services.submissions.estimates import reestimate

# A refit waits this many times as long as the last one took, so that a rush leaves workers to score.
REFIT_PATIENCE = 3
REFIT_SECONDS = (1, 15)

STANDING = Q(submission__entry__withdrawn=False) & ~Q(submission__entry__moderation=Entry.Moderation.HIDDEN)
_ENTRY_DISQUALIFIED = Q(submission__entry__moderation=Entry.Moderation.DISQUALIFIED)
DISQUALIFIED = _ENTRY_DISQUALIFIED | Q(submission__team__disqualified_for__gt="")
# Of the entries that stand, these have a row.
HAS_ROW = Q(submission__entry__primary=True) | Q(submission__entry__contrastive=True)


def eligible(*gold_ids: int) -> QuerySet[Evaluation]:
    return Evaluation.objects.filter(STANDING, gold__in=gold_ids, status=Evaluation.Status.SCORED)


def ranked_under(gold_id: int) -> QuerySet[Evaluation]:
    """The rows that a model is fitted on. A disqualified entry keeps its team's place, and has no rank."""
    return eligible(gold_id).exclude(DISQUALIFIED).filter(pk__in=primaries(eligible(gold_id)))


def primaries(evaluations: QuerySet[Evaluation]) -> list[int]:
    """Of `eligible` evaluations: every baseline's, and one for each run that a team may have ranked.

    Chosen entries come first, then the latest. Of those with one name, only the first is a run.
    """
    candidates = evaluations.filter(submission__entry__contrastive=False).order_by(
        "-submission__entry__chosen", "-submission__received_at", "-submission_id"
    )
    runs: dict[int, dict[str, int]] = defaultdict(dict)
    fields = ("pk", "submission__team", "submission__name", "gold__phase__ranked_runs")
    for pk, team, name, most in candidates.values_list(*fields):
        own = runs[team or -pk]
        if len(own) < most:
            own.setdefault(name, pk)
    return sorted(chain.from_iterable(own.values() for own in runs.values()))


def shown(leaderboard: Leaderboard) -> QuerySet[Evaluation]:
    """The primary and the contrastive entries' evaluations, disqualified ones included."""
    return eligible(leaderboard.gold_id).filter(HAS_ROW)


def settle(leaderboard: Leaderboard, team_id: int | None) -> None:
    """Rank anew after a change to a team's entries, or to the baselines. The caller holds the lock."""
    mark_primaries(leaderboard, Q(submission__team=team_id))
    schedule_refit(leaderboard)


def mark_primaries(leaderboard: Leaderboard, whose: Q) -> None:
    primary = primaries(eligible(leaderboard.gold_id).filter(whose))
    entries = Entry.objects.filter(whose, submission__leaderboard=leaderboard)
    unranked = {"best_rank": None, "worst_rank": None, "group": None}
    entries.filter(primary=True).exclude(evaluation__in=primary).update(primary=False, **unranked)
    Entry.objects.filter(primary=False, evaluation__in=primary).update(primary=True)
    if leaderboard.fit:
        owed = owed_an_interval(leaderboard, shown(leaderboard).filter(whose), leaderboard.fit)
        reestimate(owed, leaderboard.gold, leaderboard.fit)


def owed_an_interval(
    leaderboard: Leaderboard, evaluations: QuerySet[Evaluation], fit: Fit
) -> QuerySet[Evaluation]:
    """The evaluations whose intervals may move to this version of the models, which may be unsaved.

    While teams can choose, an earlier entry that comes back keeps its interval: a new one would be free.
    """
    others = evaluations.exclude(fit=fit.pk) if fit.pk else evaluations
    if is_over(leaderboard.phase, timezone.now()):
        return others
    return others.filter(Q(fit=None) | Q(finished_at__gt=fit.created_at))


def schedule_refit(leaderboard: Leaderboard) -> None:
    shortest, longest = REFIT_SECONDS
    delay = min(max(REFIT_PATIENCE * leaderboard.fit.seconds, shortest), longest) if leaderboard.fit else 0
    enqueue("refit", leaderboard.pk, delay=delay)
