"""The overall ranking of a phase: the weighted mean of each track's ranking metric, with rank ranges."""

from collections.abc import Sequence

from msgspec.structs import replace

from evalsite.reports.scores import Score
from tasks.disclosure import Viewer, rounded
from tasks.models import GoldVersion
from tasks.services.common.errors import NoLeaderboard, NotFound
from tasks.services.leaderboards.part_scores import add_part_scores
from tasks.services.leaderboards.rows_and_columns import sort_key
from tasks.services.leaderboards.shown_changes import ShownChanges
from tasks.services.leaderboards.standings import Column, Row, Standings
from tasks.services.overall.covered_tracks import CoveredTracks
from tasks.services.overall.entrants import read_field
from tasks.services.overall.ranked_entrants import RankedEntrants
from tasks.services.overall.rules import OVERALL
from tasks.services.setup.schedule import leaderboard_state


def ranked_overall(viewer: Viewer, phase: str | None, track: str | None) -> RankedEntrants:
    """`track` is `overall`, or `overall:NAME` for a subset."""
    if not viewer.task.overall_ranking:
        raise NotFound("This task has no overall ranking.")
    covered = CoveredTracks.of(viewer, phase, track)
    if not covered.counted:
        raise NoLeaderboard("No track of this phase counts towards the overall ranking.")
    return RankedEntrants(covered)


def overall_ranking(entrants: RankedEntrants, sort: str | None = None) -> Standings:
    """The overall ranking as a leaderboard. Its columns are `overall` and each track that counts."""
    covered = entrants.covered
    viewer = covered.viewer
    columns = [covered.overall, *(covered.columns[slug] for slug in covered.counted_slugs)]
    standings = Standings(
        task=viewer.task.slug,
        phase=covered.phase.slug,
        phase_title=covered.phase.title,
        track=None,
        subset=covered.subset,
        track_title=covered.overall.title,
        state=leaderboard_state(viewer, covered.leaderboards[0]),
        columns=columns,
        ranking_metric=OVERALL,
        sort=sort_key(sort or OVERALL, columns),
        hidden=covered.hidden,
        rule=covered.rule(),
    )
    for leaderboard in covered.phase_leaderboards:
        for change in ShownChanges(viewer, leaderboard).of_leaderboard():
            standings.changes.append(replace(change, title=f"{change.title} in {leaderboard.track}"))
    standings.changes.sort(key=lambda change: change.at)
    if not covered.is_seen:
        return standings
    if entrants.ranked:
        standings.rows = ranked_rows(entrants)
        for row, standing in zip(standings.rows, entrants.compare().standings, strict=True):
            row.take_range(standing)
        if any(leaderboard.gold.part == GoldVersion.Part.HIDDEN for leaderboard in covered.counted):
            _add_parts(entrants, standings.rows, columns)
    standings.unranked = _unranked_rows(entrants)
    standings.rank_rows()
    standings.paired = entrants.is_paired
    standings.part = covered.split_gold.part
    standings.notes = covered.notes()
    standings.rescoring = any(leaderboard.next_gold_id for leaderboard in covered.counted)
    return standings


def ranked_rows(entrants: RankedEntrants) -> list[Row]:
    """The ranked entrants' rows in their order, with their scores and without ranks."""
    covered = entrants.covered
    rows = []
    for entrant, scores, overall in zip(
        entrants.ranked, entrants.scores, entrants.overall_scores, strict=True
    ):
        row = entrant.row(covered.viewer, covered.counted)
        for key, score in _by_column(covered, overall, scores).items():
            row.metrics[key] = rounded(score, covered.overall.scale)
        for slug in row.missing:
            row.metrics[slug]["method"] = "missing"
        rows.append(row)
    return rows


def _unranked_rows(entrants: RankedEntrants) -> list[Row]:
    """The rows that lack a track. Those that lack the fewest come first."""
    covered = entrants.covered
    ranked = {each.evaluation.pk for each in entrants.ranked}
    rows = []
    for entrant in entrants.entered:
        if entrant.evaluation.pk not in ranked and entrant.results.keys() & covered.counted_slugs:
            rows.append(covered.row_by_track(entrant, covered.counted))
    return sorted(rows, key=lambda row: len(row.missing))


def _by_column(covered: CoveredTracks, overall: Score, scores: Sequence[Score]) -> dict[str, Score]:
    return {OVERALL: overall} | dict(zip(covered.counted_slugs, scores, strict=True))


def _add_parts(entrants: RankedEntrants, rows: list[Row], columns: list[Column]) -> None:
    covered = entrants.covered
    stored = read_field(covered.counted, "part_scores")

    def scores_on(part: str) -> list[list[Score]]:
        found = []
        for results in entrants.results:
            own = []
            for leaderboard, result in zip(covered.counted, results, strict=True):
                if result is None:
                    own.append(entrants.or_worst(None))
                elif by_metric := stored.get(result.evaluation_id, {}).get(part):
                    own.append(by_metric[leaderboard.gold.ranking_metric])
                else:
                    # Its gold was too small to split.
                    own.append(result.estimate)
            found.append(own)
        return found

    # As they were shown while the gold was live.
    public = [[rounded(each, covered.overall.scale) for each in own] for own in scores_on("public")]
    public_overall = covered.overall_scores(public, covered.track_scores(public))
    whole = scores_on("whole")
    whole_overall = covered.overall_scores(whole, covered.track_scores(whole, entrants.influences))
    for at, row in enumerate(rows):
        parts = {
            "public": _by_column(covered, public_overall[at], public[at]),
            "whole": _by_column(covered, whole_overall[at], whole[at]),
        }
        add_part_scores(row, parts, dict(row.metrics), columns, covered.overall)
