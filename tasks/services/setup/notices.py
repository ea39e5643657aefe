"""What a task's organisers should know of how it is set up. Notices may quote the gold."""

from collections.abc import Iterator

from tasks.disclosure import Viewer
from tasks.models import Leaderboard
from tasks.services.common.access import require_organiser
from tasks.services.golds.leaks.copies import exposed_golds
from tasks.services.golds.takeovers import why_not_refitted
from tasks.services.scorers.status import scorer_notices
from tasks.services.setup.hidden_shares import share_notices
from tasks.services.submissions.same_outputs import same_output_notices


def task_notices(viewer: Viewer) -> list[str]:
    """The notices in whole sentences. They come from what is stored, so each goes away with its cause."""
    require_organiser(viewer)
    return [
        *exposed_golds(viewer.task),
        *scorer_notices(viewer),
        *why_not_refitted(viewer.leaderboards),
        *_gold_warnings(viewer),
        *share_notices(viewer),
        *same_output_notices(viewer),
    ]


def _gold_warnings(viewer: Viewer) -> Iterator[str]:
    """A warning that holds for every gold is given once. Any other names its leaderboards."""
    leaderboards = Leaderboard.objects.filter(phase__task=viewer.task)
    places: dict[str, list[str]] = {}
    for leaderboard in leaderboards.select_related("phase", "track", "gold", "next_gold"):
        for warning in leaderboard.latest_gold.profile.get("advice", []):
            places.setdefault(warning, []).append(str(leaderboard))
    for warning, names in places.items():
        if len(names) == len(viewer.leaderboards):
            yield warning
        else:
            yield f"{'; '.join(names)}: {warning}"
