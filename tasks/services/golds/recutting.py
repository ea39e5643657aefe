"""Moves the golds that rest on ten blocks, as release 0.1.0 cut them, to the present cut."""

from tasks.disclosure import Viewer
from tasks.models import GoldVersion, Leaderboard
from tasks.services.common.access import organising
from tasks.services.files.apart import for_each, reads_files
from tasks.services.golds.gold_versions import reinstall_gold

REASON = "Intervals now follow the test set's own structure, in place of ten blocks."


@reads_files
def rescore_blocks(viewer: Viewer) -> list[Leaderboard]:
    """The leaderboards that are scored again. Published results stay as they are."""
    with organising(viewer) as viewer:
        leaderboards = Leaderboard.objects.filter(phase__task=viewer.task).select_related("phase", "track")
        chosen = [leaderboard for leaderboard in leaderboards if can_be_sharper(leaderboard)]

        for_each(chosen, lambda leaderboard: reinstall_gold(viewer, leaderboard, REASON, cut_anew=True))
        return chosen


def can_be_sharper(leaderboard: Leaderboard) -> bool:
    gold = leaderboard.latest_gold
    has_blocks = gold.cutting == GoldVersion.Cutting.BLOCKS and "blocks" in gold.profile["grouping"]
    return has_blocks and not leaderboard.phase.results_published_at
