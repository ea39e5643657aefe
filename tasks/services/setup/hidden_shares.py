"""A phase's hidden share: its default, when it may change, and what its organisers are told of it."""

from collections.abc import Iterable, Iterator

from evalsite.common.errors import quote
from tasks.disclosure import Viewer
from tasks.models import Phase
from tasks.services.common.errors import Conflict
from tasks.services.common.validation import FieldError
from tasks.services.files.apart import for_each
from tasks.services.golds.gold_versions import reinstall_gold

DEFAULT_SHARE = 0.7


def default_share(phase: Phase, others: Iterable[Phase]) -> float:
    """A phase with a deadline that shows scores decides the ranking, unless the task has a blind phase."""
    if phase.closes_at is None or any(each.blind for each in (phase, *others)):
        return 0.0
    return DEFAULT_SHARE


def check_share(share: float) -> None:
    if not 0 <= share < 1:
        cause = "The hidden share must be at least 0 and less than 1."
        raise FieldError("hidden_share", cause, "Write 0.7 to hide 70%. To hide all, make the phase blind.")


def apply_share(viewer: Viewer, phase: Phase) -> None:
    """After a change of the share: each gold gets a new version, and its submissions are scored again."""
    if phase.results_published_at:
        raise Conflict(f"The results of {quote(phase)} are published, so its hidden share stays.")
    if phase.hidden_share and phase.has_team_submissions():
        raise Conflict(
            f"Teams have submitted to {quote(phase)}, so its hidden share can only be set to 0. "
            "To rank on documents that they have had no scores on, add a phase with a new gold."
        )

    leaderboards = phase.leaderboards.select_related("track")
    for_each(
        leaderboards, lambda leaderboard: reinstall_gold(viewer, leaderboard, "The hidden share changed.")
    )


def share_notices(viewer: Viewer) -> Iterator[str]:
    for phase in viewer.phases:
        if not phase.hidden_share or phase.results_published_at:
            continue
        yield (
            f"The phase {quote(phase)} hides {100 * phase.hidden_share:g}% of its gold's documents. Its "
            "leaderboard uses the rest until you publish the results, which rank on the hidden part. "
            "To score on the whole gold, set its `hidden_share` to 0."
        )
    for leaderboard in viewer.leaderboards:
        phase = leaderboard.phase
        if phase.hidden_share and not leaderboard.latest_gold.hidden_sentences:
            yield f"{leaderboard}: the gold is too small to split, so none of it is hidden."
        awaited = viewer.waits_for(leaderboard)
        if awaited and (awaited.hidden_share or phase.hidden_share):
            notice = (
                f"{leaderboard} has the gold of {quote(awaited)}, "
                "so it begins once those results are published."
            )
            if phase.hidden_share:
                notice += " Teams will then have had scores on its hidden part."
            yield notice
