"""Tells a team when contrastive entries are all that it has on a leaderboard."""

from collections.abc import Sequence

from django.db.models import QuerySet

from tasks.models import Entry, Evaluation, Submission

UNRANKED = (
    "Your team is now unranked in this track, since its only entries here are contrastive. "
    "To undo that while the phase is open, unmark one on its page, send it `contrastive: false` in the API, "
    "or run `evalsite primary` with its number. A new file that is not contrastive is ranked too."
)
_SCORED_OR_QUEUED = (Evaluation.Status.SCORED, Evaluation.Status.QUEUED)


def would_unrank(submission: Submission) -> bool:
    """Whether its team would have no rank in its track, were it marked contrastive."""
    own = _rankable().filter(
        submission__leaderboard=submission.leaderboard_id, submission__team=submission.team_id
    )
    return submission.entry.primary and not own.exclude(pk=submission.pk).exists()


def without_ranked_entry(submissions: Sequence[Submission]) -> set[int]:
    """The ids of the contrastive ones whose team has nothing to rank beside them."""
    marked = [each for each in submissions if _is_standing_contrastive(each.entry)]
    if not marked:
        return set()
    entries = _rankable().filter(
        submission__leaderboard__in={each.leaderboard_id for each in marked},
        submission__team__in={each.team_id for each in marked},
    )
    ranked = set(entries.values_list("submission__leaderboard", "submission__team"))
    return {each.pk for each in marked if (each.leaderboard_id, each.team_id) not in ranked}


def _is_standing_contrastive(entry: Entry) -> bool:
    is_standing = not entry.withdrawn and not entry.moderation
    return entry.contrastive and is_standing and entry.evaluation.status in _SCORED_OR_QUEUED


def _rankable() -> QuerySet[Entry]:
    entries = Entry.objects.filter(contrastive=False, withdrawn=False)
    return entries.filter(evaluation__status__in=_SCORED_OR_QUEUED).exclude(
        moderation=Entry.Moderation.HIDDEN
    )
