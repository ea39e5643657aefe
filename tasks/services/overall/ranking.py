"""The overall ranking of a phase: the weighted mean of each track's ranking metric, with rank ranges."""

from collections.abc import Sequence

from msgspec.structs import replace

from evalsite.reports.scores import Score
from tasks.disclosure import Viewer, rounded
from tasks.models import GoldVersion
from tasks.services.common.errors import NotFound
from tasks.services.leaderboards.part_scores import add_part_scores
from tasks.services.leaderboards.rows_and_columns import sort_key
from tasks.services.leaderboards.shown_changes import BoardChanges
from tasks.services.leaderboards.standings import Column, Row, Standings
from tasks.services.overall.entrants import read_field
from tasks.services.overall.lineup import Lineup
from tasks.services.overall.rules import OVERALL
from tasks.services.overall.scope import Scope
from tasks.services.setup.schedule import board_state


def overall_lineup(viewer: Viewer, phase: str | None, track: str | None) -> Lineup:
    """`track` is `overall`, or `overall:NAME` for a subset."""
    if not viewer.task.overall_ranking:
        raise NotFound("This task has no overall ranking.")
    scope = Scope.of(viewer, phase, track)
    if not scope.counted:
        raise NotFound("No track of this phase counts towards the overall ranking.")
    return Lineup(scope)


def overall_ranking(lineup: Lineup, sort: str | None = None) -> Standings:
    """Its columns are `overall` and the slug of each track that counts."""
    scope = lineup.scope
    viewer = scope.viewer
    columns = [scope.overall, *(scope.columns[slug] for slug in scope.counted_slugs)]
    standings = Standings(
        task=viewer.task.slug,
        phase=scope.phase.slug,
        phase_title=scope.phase.title,
        track=None,
        subset=scope.subset,
        track_title=scope.overall.title,
        state=board_state(viewer, scope.boards[0]),
        columns=columns,
        ranking_metric=OVERALL,
        sort=sort_key(sort or OVERALL, columns),
        hidden=scope.hidden,
        rule=scope.rule(),
    )
    for board in scope.phase_boards:
        for change in BoardChanges(viewer, board).of_board():
            standings.changes.append(replace(change, title=f"{change.title} in {board.track}"))
    standings.changes.sort(key=lambda change: change.at)
    if not scope.is_seen:
        return standings
    if lineup.ranked:
        standings.rows = ranked_rows(lineup)
        for row, standing in zip(standings.rows, lineup.compare().standings, strict=True):
            row.take_range(standing)
        if any(board.gold.part == GoldVersion.Part.HIDDEN for board in scope.counted):
            _add_parts(lineup, standings.rows, columns)
    standings.unranked = _unranked_rows(lineup)
    standings.rank_rows()
    standings.paired = lineup.is_paired
    standings.part = scope.split_gold.part
    standings.notes = scope.notes()
    standings.rescoring = any(board.next_gold_id for board in scope.counted)
    return standings


def ranked_rows(lineup: Lineup) -> list[Row]:
    """In the lineup's order, with their scores and without ranks."""
    scope = lineup.scope
    rows = []
    for entrant, scores, overall in zip(lineup.ranked, lineup.scores, lineup.overall_scores, strict=True):
        row = entrant.row(scope.viewer, scope.counted)
        for key, score in _by_column(scope, overall, scores).items():
            row.metrics[key] = rounded(score, scope.overall.scale)
        for slug in row.missing:
            row.metrics[slug]["method"] = "missing"
        rows.append(row)
    return rows


def _unranked_rows(lineup: Lineup) -> list[Row]:
    """Those that lack the fewest tracks come first."""
    scope = lineup.scope
    ranked = {each.evaluation.pk for each in lineup.ranked}
    rows = []
    for entrant in lineup.entrants:
        if entrant.evaluation.pk not in ranked and entrant.results.keys() & scope.counted_slugs:
            rows.append(scope.row_by_track(entrant, scope.counted))
    return sorted(rows, key=lambda row: len(row.missing))


def _by_column(scope: Scope, overall: Score, scores: Sequence[Score]) -> dict[str, Score]:
    return {OVERALL: overall} | dict(zip(scope.counted_slugs, scores, strict=True))


def _add_parts(lineup: Lineup, rows: list[Row], columns: list[Column]) -> None:
    scope = lineup.scope
    stored = read_field(scope.counted, "part_scores")

    def scores_on(part: str) -> list[list[Score]]:
        found = []
        for results in lineup.results:
            own = []
            for board, result in zip(scope.counted, results, strict=True):
                if result is None:
                    own.append(lineup.or_worst(None))
                elif by_metric := stored.get(result.evaluation_id, {}).get(part):
                    own.append(by_metric[board.gold.ranking_metric])
                else:
                    # Its gold was too small to split.
                    own.append(result.estimate)
            found.append(own)
        return found

    # As they were shown while the gold was live.
    public = [[rounded(each, scope.overall.scale) for each in own] for own in scores_on("public")]
    public_overall = scope.overall_scores(public, scope.track_scores(public))
    whole = scores_on("whole")
    whole_overall = scope.overall_scores(whole, scope.track_scores(whole, lineup.influences))
    for at, row in enumerate(rows):
        parts = {
            "public": _by_column(scope, public_overall[at], public[at]),
            "whole": _by_column(scope, whole_overall[at], whole[at]),
        }
        add_part_scores(row, parts, dict(row.metrics), columns, scope.overall)
