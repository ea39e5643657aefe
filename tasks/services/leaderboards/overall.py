"""The overall ranking of a phase: the mean of each track's ranking metric, with its interval."""

from collections.abc import Sequence
from itertools import combinations
from typing import Any

import msgspec
import numpy as np
from msgspec.structs import replace

from evalsite.common.errors import counted
from evalsite.common.scales import RELATIVE_TOLERANCE
from evalsite.reports.scores import Score
from tasks.disclosure import Viewer, rounded
from tasks.models import Evaluation, GoldVersion, Leaderboard
from tasks.services.access import find_board
from tasks.services.errors import NotFound
from tasks.services.leaderboards.part_scores import add_part_scores, part_note
from tasks.services.leaderboards.rows import columns_of, row_of, sort_key
from tasks.services.leaderboards.shown_changes import BoardChanges
from tasks.services.leaderboards.shown_entries import DISQUALIFIED, shown
from tasks.services.leaderboards.standings import Column, Row, Standings
from tasks.services.overall.rules import OVERALL
from tasks.services.setup.schedule import board_state


def overall_ranking(viewer: Viewer, *, phase: str | None = None, sort: str | None = None) -> Standings:
    """Its columns are `overall` and each track's slug. It ranks those who have a row in every track."""
    if not viewer.task.overall_ranking:
        raise NotFound("This task has no overall ranking.")
    current = find_board(viewer, phase).phase
    boards = [board for board in viewer.boards if board.phase_id == current.pk]
    columns = [_track_column(board) for board in boards]
    tolerances = [column.tolerance for column in columns if column.tolerance]
    overall = Column(OVERALL, "Overall", columns[0].scale, min(tolerances, default=None))
    overall.scale = msgspec.structs.replace(overall.scale, relative_to="the score")
    standings = Standings(
        task=viewer.task.slug,
        phase=current.slug,
        phase_title=current.title,
        track=None,
        track_title=overall.title,
        state=board_state(viewer, boards[0]),
        columns=[overall, *columns],
        ranking_metric=OVERALL,
        sort=sort_key(sort or OVERALL, [overall, *columns]),
        hidden=next(filter(None, map(viewer.why_hidden, boards)), None),
    )
    for board in boards:
        for change in BoardChanges(viewer, board).of_board():
            standings.changes.append(replace(change, title=f"{change.title} in {board.track}"))
    standings.changes.sort(key=lambda change: change.at)
    if not all(map(viewer.sees_scores, boards)):
        return standings
    entrants = [_by_entrant(board) for board in boards]
    complete = [entrant for entrant in entrants[0] if all(entrant in track for track in entrants)]
    standings.rows = [
        _row(viewer, boards, [track[each] for track in entrants], standings.columns) for each in complete
    ]
    standings.rank_rows()
    standings.notes = list(dict.fromkeys(note for board in boards for note in board.gold.notes))
    # A track whose gold is too small to split is scored whole.
    split = next((board.gold for board in boards if board.gold.hidden_sentences), boards[0].gold)
    standings.part = split.part
    standings.notes = [*part_note(split), *standings.notes]
    if left_out := len(set().union(*entrants)) - len(complete):
        standings.notes.append(
            f"Left out for lack of an entry in every track: {counted(left_out, 'entrant')}."
        )
    standings.rescoring = any(board.next_gold_id for board in boards)
    return standings


def combine(estimates: Sequence[dict[str, Any]], correlations: np.ndarray, tolerance: float | None) -> Score:
    """The mean of several scores. Each arm of its interval adds up theirs as errors add up (MOVER)."""
    for each in estimates:
        if each["low"] is None:
            return _without_interval(estimates, each["reason"])
    values, lows, highs = (np.array([each[key] for each in estimates]) for key in ("value", "low", "high"))
    below, above = (
        float(np.sqrt(arms @ correlations @ arms)) / len(values) for arms in (values - lows, highs - values)
    )
    mean = float(values.mean())
    reliable = (below + above) / 2 <= (tolerance or RELATIVE_TOLERANCE * abs(mean))
    return {
        "value": mean,
        "low": mean - below,
        "high": mean + above,
        "reliable": reliable,
        "method": "combined",
    }


def _without_interval(estimates: Sequence[dict[str, Any]], reason: str) -> Score:
    values = [each["value"] for each in estimates]
    mean = None if None in values else float(np.mean(values))
    return {"value": mean, "low": None, "high": None, "reliable": False, "method": "none", "reason": reason}


def correlation(one: GoldVersion, other: GoldVersion, influences: tuple[list[float], list[float]]) -> float:
    """Of one team's scores in two tracks. Golds with as many sentences are taken to annotate one text."""
    if one.sentences != other.sentences:
        return 0.0
    paired = one.layout == other.layout and len(influences[0]) == len(influences[1])
    if not paired or not all(map(any, influences)):
        # Their documents cannot be paired, so the worst is assumed.
        return 1.0
    return float(np.clip(np.dot(*influences), 0, 1))


def _track_column(board: Leaderboard) -> Column:
    ranking = next(column for column in columns_of(board.gold) if column.key == board.gold.ranking_metric)
    title = f"{board.track.title} ({ranking.title})"
    return msgspec.structs.replace(ranking, key=board.track.slug, title=title)


def _by_entrant(board: Leaderboard) -> dict[int | str, Evaluation]:
    """A baseline is known across tracks by its name."""
    ranked = shown(board).filter(submission__entry__primary=True).exclude(DISQUALIFIED)
    evaluations = ranked.select_related("submission__team", "submission__entry").defer("counts")
    return {
        each.submission.team_id or each.submission.name: each
        for each in evaluations.order_by("submission_id")
    }


def _row(
    viewer: Viewer, boards: list[Leaderboard], evaluations: list[Evaluation], columns: list[Column]
) -> Row:
    """The first column is the overall one. All are on scales that are rounded alike."""
    overall = columns[0]
    estimates = [
        each.estimates[board.gold.ranking_metric] for board, each in zip(boards, evaluations, strict=True)
    ]
    effects = [each.influence for each in evaluations]
    if not all(viewer.sees_paired(board, [each]) for board, each in zip(boards, evaluations, strict=True)):
        # A team can combine its entries at will, so the row rests on their shown scores alone.
        estimates = [rounded(each, overall.scale) for each in estimates]
        effects = [[] for _ in evaluations]
    correlations = np.eye(len(boards))
    for i, j in combinations(range(len(boards)), 2):
        influences = effects[i], effects[j]
        correlations[i, j] = correlations[j, i] = correlation(boards[i].gold, boards[j].gold, influences)
    rows = [row_of(viewer, board, each) for board, each in zip(boards, evaluations, strict=True)]
    by_track = {
        board.track.slug: rounded(each, overall.scale) for board, each in zip(boards, estimates, strict=True)
    }
    row = Row(
        team=rows[0].team,
        name=", ".join(dict.fromkeys(row.name for row in rows)),
        metrics={
            OVERALL: rounded(combine(estimates, correlations, overall.tolerance), overall.scale),
            **by_track,
        },
        baseline=rows[0].baseline,
        by_organiser=any(row.by_organiser for row in rows),
        anonymous=rows[0].anonymous,
        team_id=rows[0].team_id,
        submitted_at=max(each.submission.received_at for each in evaluations),
    )
    if any(board.gold.part == GoldVersion.Part.HIDDEN for board in boards):
        parts = {}
        for part in GoldVersion.Part.values:
            scores = {
                board.track.slug: each.part_scores.get(part, each.estimates)[board.gold.ranking_metric]
                for board, each in zip(boards, evaluations, strict=True)
            }
            if part == GoldVersion.Part.PUBLIC:
                # As it was shown while the gold was live.
                scores = {track: rounded(score, overall.scale) for track, score in scores.items()}
            parts[part] = {OVERALL: combine(list(scores.values()), correlations, overall.tolerance), **scores}
        add_part_scores(row, parts, dict(row.metrics), columns, overall)
    return row
