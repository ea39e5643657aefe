"""The matrix of a phase: every team's score in every track, and who could be first in each."""

from collections.abc import Sequence
from typing import ClassVar

import msgspec
import numpy as np

from evalsite.reports.scores import Score
from tasks.disclosure import Viewer
from tasks.models import Leaderboard
from tasks.services.common.validation import values_of
from tasks.services.leaderboards.live_ranges import live_told_apart
from tasks.services.leaderboards.paging import Page
from tasks.services.leaderboards.standings import Column
from tasks.services.overall.covered_tracks import CoveredTracks
from tasks.services.overall.entrants import Entrant
from tasks.services.overall.ranked_entrants import RankedEntrants


class MatrixRow(msgspec.Struct, kw_only=True):
    # In the overall ranking. None, like the overall score, for a row that has no place in it.
    rank: int | None = None
    overall: float | None = None
    team: str
    name: str
    baseline: bool
    by_organiser: bool
    # None for a baseline, and for a team that is anonymous to this viewer.
    team_id: int | None
    # By the slug of each track that it entered, on that track's ranking metric.
    scores: dict[str, Score] = {}
    # The tracks in which no row is clearly better, and those in which it has the best score.
    could_be_first: list[str] = []
    first: list[str] = []

    @property
    def label(self) -> str:
        return self.name if self.baseline else self.team


class Matrix(msgspec.Struct, kw_only=True):
    """Nothing in it is hidden from its viewer."""

    ROW_LISTS: ClassVar[tuple[str, ...]] = ("rows",)

    task: str
    phase: str
    phase_title: str
    subset: str | None
    # None in a task without an overall ranking.
    overall: Column | None
    # One for each track. Its key is the track's slug.
    columns: list[Column]
    rows: list[MatrixRow] = []
    # Where `rows` holds only one page of them.
    page: Page | None = None
    # Why only organisers see the scores. Anyone else then gets no rows.
    hidden: str | None
    notes: list[str] = []


def matrix(viewer: Viewer, *, phase: str | None = None, track: str | None = None) -> Matrix:
    """`track` may be `overall:NAME` for a subset. The result may be kept under the viewer's `cache_key`."""
    return matrix_of(RankedEntrants(CoveredTracks.of(viewer, phase, track)))


def matrix_of(entrants: RankedEntrants) -> Matrix:
    covered = entrants.covered
    found = Matrix(
        task=covered.viewer.task.slug,
        phase=covered.phase.slug,
        phase_title=covered.phase.title,
        subset=covered.subset,
        overall=covered.overall if covered.counted else None,
        columns=list(covered.columns.values()),
        hidden=covered.hidden,
    )
    if not entrants.entered:
        return found
    rows = {entrant.evaluation.pk: _row(covered, entrant) for entrant in entrants.entered}
    for leaderboard in covered.leaderboards:
        entered = [each for each in entrants.entered if leaderboard.track.slug in each.results]
        if entered:
            _mark_leaders(entrants, leaderboard, entered, [rows[each.evaluation.pk] for each in entered])
    found.rows = sorted(rows.values(), key=lambda row: (-len(row.first), -len(row.scores)))
    found.notes = covered.notes()
    if covered.counted:
        _give_ranks(entrants, [rows[each.evaluation.pk] for each in entrants.ranked])
        found.rows.sort(key=lambda row: row.rank or len(rows) + 1)
        found.notes.append(covered.rule())
    return found


def _row(covered: CoveredTracks, entrant: Entrant) -> MatrixRow:
    row = covered.row_by_track(entrant, covered.leaderboards)
    who = values_of(row, ("team", "name", "baseline", "by_organiser", "team_id"))
    return MatrixRow(scores=row.metrics, **who)


def _mark_leaders(
    entrants: RankedEntrants, leaderboard: Leaderboard, entered: Sequence[Entrant], rows: list[MatrixRow]
) -> None:
    """As the track's own leaderboard has it: a row could be first if its range of ranks starts at 1."""
    slug = leaderboard.track.slug
    metric = entrants.covered.metrics[slug]
    results = [each.results[slug] for each in entered]
    scores = [row.scores[slug] for row in rows]
    merits = np.array([metric.scale.merit(score["value"]) for score in scores])
    is_placed = all(each.best_rank for each in results)
    if is_placed and entrants.covered.viewer.sees_paired(leaderboard, [each.evaluation for each in entered]):
        is_unbeaten = [each.best_rank == 1 for each in results]
    else:
        kept = entrants.told_apart.get(leaderboard.fit_id or 0, {})
        apart = live_told_apart(metric, scores, [each.sha256 for each in results], kept)
        is_unbeaten = [not beaten.any() for beaten in apart & (merits > merits[:, None])]
    best = merits.max()
    for row, merit, unbeaten in zip(rows, merits.tolist(), is_unbeaten, strict=True):
        if merit == -np.inf:
            continue
        if merit == best:
            row.first.append(slug)
        if unbeaten or merit == best:
            row.could_be_first.append(slug)


def _give_ranks(entrants: RankedEntrants, rows: list[MatrixRow]) -> None:
    """The rows are those of the ranked entrants. Means alone need no influences, which are slow to read."""
    scale = entrants.covered.overall.scale
    values = np.array([[score["value"] for score in own] for own in entrants.scores], float)
    means = entrants.covered.weights @ values.T if rows else np.empty(0)
    for row, mean in zip(rows, means.tolist(), strict=True):
        row.overall = None if np.isnan(mean) else scale.rounded(mean)
    merits = np.array([scale.merit(row.overall) for row in rows])
    for row, merit in zip(rows, merits, strict=True):
        row.rank = 1 + int((merits > merit).sum())
