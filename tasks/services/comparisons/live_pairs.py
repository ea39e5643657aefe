"""Head to head for two results that a team could vary at will, while their gold is live."""

import math

from evalsite.reliability.comparison.paired import Pair
from evalsite.reliability.test_set import ScoredSystems
from tasks.disclosure import coarse_narrowing, rounded
from tasks.models import Evaluation, Leaderboard
from tasks.services.comparisons.shown_scores import compare_shown
from tasks.services.submissions.limits.quotas import SPENDING

FROM_SCORES = (
    "While the gold is live, this interval comes from the two scores as they are shown, so it is cautious. "
    "On the ranking metric it is sharper for a team's successive submissions, and for two rows "
    "that were both ranked after the last submission."
)
FROM_NARROWED_SCORES = (
    "While the gold is live, this interval comes from the two scores as they are shown, "
    "narrowed in coarse steps by how far the two go together over the documents."
)
SAME_FILE = "The two files are the same."


def compare_live(
    leaderboard: Leaderboard, a: Evaluation, b: Evaluation, scored: ScoredSystems
) -> tuple[Pair, str]:
    """The difference a minus b, and a sentence on what it rests on. `scored` holds their counts."""
    narrowing = 1.0
    grounds = FROM_SCORES
    one_team = a.submission.team_id == b.submission.team_id
    if one_team and a.submission.file.sha256 == b.submission.file.sha256:
        narrowing = 0.0
        grounds = SAME_FILE
    elif scored.metric.key == leaderboard.gold.ranking_metric:
        paid_for = _are_successive(a, b) if one_team else _were_fitted_together(leaderboard, a, b)
        if paid_for:
            narrowing = coarse_narrowing(_narrowing(scored))
            grounds = FROM_NARROWED_SCORES
    scores = [rounded(each.estimates[scored.metric.key], scored.metric.scale) for each in (a, b)]
    return compare_shown(scored.metric, scores, scored.tolerance, narrowing).pair(0, 1), grounds


def _are_successive(a: Evaluation, b: Evaluation) -> bool:
    """Withdrawn submissions keep their place, so each submission pays for one such pair and no more."""
    first, last = sorted((a.submission_id, b.submission_id))
    return not Evaluation.objects.filter(
        gold=a.gold_id,
        status__in=SPENDING,
        submission__team=a.submission.team_id,
        submission__gt=first,
        submission__lt=last,
    ).exists()


def _were_fitted_together(leaderboard: Leaderboard, a: Evaluation, b: Evaluation) -> bool:
    """Only a new submission makes a new fit, so each pays for one set of ranked rows and no more."""
    fitted = leaderboard.fit.told_apart if leaderboard.fit else {}
    return a.submission.file.sha256 in fitted and b.submission.file.sha256 in fitted


def _narrowing(scored: ScoredSystems) -> float:
    """The paired interval's width over the independent one's. It takes no model, so no refit moves it."""
    paired = scored.comparison.pair(0, 1)
    alone = [scored.test_set.estimate(scored.metric, sums, None, scored.tolerance) for sums in scored.sums]
    independent = math.hypot(*(each.half_width for each in alone))
    return (paired.high - paired.low) / 2 / independent if independent else 1.0
