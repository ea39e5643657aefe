"""Leads a head to head to the overall ranking or to a track's leaderboard, whichever was asked for."""

from dataclasses import dataclass

from tasks.disclosure import Viewer
from tasks.services.comparisons.head_to_head import HeadToHead, head_to_head, leaderboard_of, result_choices
from tasks.services.overall.head_to_head import overall_choices, overall_head_to_head
from tasks.services.overall.ranking import ranked_overall
from tasks.services.overall.rules import is_overall


@dataclass(frozen=True)
class Offer:
    """The results of one ranking that a viewer may set side by side."""

    title: str
    # Submissions' ids with their labels. There are none while `hidden` says why.
    choices: list[tuple[int, str]]
    hidden: str | None
    # The slugs that name an overall ranking. In a track, a submission's id tells its leaderboard.
    overall_place: dict[str, str | None] | None = None


class Matchups:
    """The head to heads that a viewer can ask for, under a phase and a track that may each be left out."""

    def __init__(self, viewer: Viewer, phase: str | None = None, track: str | None = None) -> None:
        self._viewer = viewer
        self._phase = phase
        self._track = track
        self._entrants = ranked_overall(viewer, phase, track) if is_overall(track) else None

    def compare(self, a: int, b: int, metric: str | None = None) -> HeadToHead:
        """The difference a minus b, for two submissions by their ids."""
        if self._entrants:
            return overall_head_to_head(self._entrants, a, b, metric)
        return head_to_head(self._viewer, a, b, metric)

    def offer(self, chosen: int | None) -> Offer:
        """`chosen` is a submission that the viewer has named already."""
        if self._entrants:
            covered = self._entrants.covered
            title = f"{covered.overall.title}, {covered.phase}"
            hidden = None if covered.is_seen else covered.hidden
            place = {"phase": covered.phase.slug, "track": self._track}
            return Offer(title, overall_choices(self._entrants), hidden, place)
        viewer = self._viewer
        leaderboard = leaderboard_of(viewer, chosen, self._phase, self._track)
        return Offer(str(leaderboard), result_choices(viewer, leaderboard), viewer.why_no_scores(leaderboard))
