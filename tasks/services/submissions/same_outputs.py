"""Finds the outputs that several teams have sent.

Two outputs are the same where the scorer counts the same in each sentence, however their files were saved.
"""

from collections.abc import Iterator

import msgspec

from evalsite.common.errors import counted
from tasks.disclosure import Viewer
from tasks.models import Evaluation
from tasks.services.common.access import require_organiser

_MOST_NAMED = 5


class SameOutput(msgspec.Struct, frozen=True):
    phase: str
    track: str
    teams: list[str]
    # Their ids, in order of arrival.
    submissions: list[int]


def same_outputs(viewer: Viewer) -> list[SameOutput]:
    """The outputs that teams share, for organisers. The sample and the baselines are anyone's to send."""
    require_organiser(viewer)
    leaderboards = {leaderboard.gold_id: leaderboard for leaderboard in viewer.leaderboards}
    scored = Evaluation.objects.filter(
        gold__phase__task=viewer.task, status=Evaluation.Status.SCORED, entry__isnull=False
    ).exclude(output_digest="")
    fields = ("gold", "output_digest", "submission", "submission__team__name")
    # For each output, the team that sent each submission of it. A baseline has no team.
    senders: dict[tuple[int, str], dict[int, str | None]] = {}
    for gold, digest, submission, team in scored.order_by("submission").values_list(*fields):
        senders.setdefault((gold, digest), {})[submission] = team
    found = []
    for (gold, _), sent in senders.items():
        teams = list(dict.fromkeys(sent.values()))
        if len(teams) > 1 and None not in teams and gold in leaderboards:
            leaderboard = leaderboards[gold]
            found.append(
                SameOutput(leaderboard.phase.slug, leaderboard.track.slug, list(map(str, teams)), list(sent))
            )
    return found


def same_output_notices(viewer: Viewer) -> Iterator[str]:
    """A notice for each set of teams that share an output."""
    by_teams: dict[tuple[str, ...], list[SameOutput]] = {}
    for same in same_outputs(viewer):
        by_teams.setdefault(tuple(sorted(same.teams)), []).append(same)
    for teams, outputs in by_teams.items():
        places = [
            f"{same.track}, {same.phase}: submissions {', '.join(map(str, same.submissions))}"
            for same in outputs[:_MOST_NAMED]
        ]
        more = len(outputs) - _MOST_NAMED
        if more > 0:
            places.append(f"and {counted(more, 'more output')}")
        yield f"The teams {' and '.join(teams)} sent the same output ({'; '.join(places)})."
