"""Makes the rows and columns of a leaderboard, for a track and for the overall ranking alike."""

from collections.abc import Iterable, Mapping
from typing import Any

from evalsite.common.errors import quote
from evalsite.reports.scores import Score
from tasks.disclosure import Viewer, rounded
from tasks.models import Entry, Evaluation, GoldVersion, Leaderboard
from tasks.services.common.validation import FieldError
from tasks.services.golds.parsing import tolerance_of
from tasks.services.leaderboards.standings import Column, Row


def row_of(viewer: Viewer, leaderboard: Leaderboard, evaluation: Evaluation) -> Row:
    """A row without scores: who sent it, as far as this viewer may know. A reason marks it disqualified."""
    submission = evaluation.submission
    team = submission.team
    entry = submission.entry
    row = Row(
        team=viewer.team_name(team, leaderboard.phase) if team else "Baseline",
        name="Anonymous system",
        metrics={},
        baseline=team is None,
        submission_id=submission.pk,
        submitted_at=submission.received_at,
        by_organiser=submission.by_organiser and team is not None,
        anonymous=team is not None and team.anonymous and not leaderboard.phase.results_published_at,
    )
    own_reason = entry.reason if entry.moderation == Entry.Moderation.DISQUALIFIED else ""
    row.reason = own_reason or (team.disqualified_for if team else "")
    if team is None or viewer.sees_name(team, leaderboard.phase):
        row.team_id = submission.team_id
        row.name = submission.name
        row.description = submission.description
        row.link = submission.link
    elif row.reason:
        row.reason = "The reason shows once the results are published."
    return row


def rounded_scores(estimates: Mapping[str, Any], columns: Iterable[Column]) -> dict[str, Score]:
    """The scores as shown, in the columns' order, since PostgreSQL keeps no order of keys."""
    return {column.key: rounded(estimates[column.key], column.scale) for column in columns}


def columns_of(gold: GoldVersion) -> list[Column]:
    technology = gold.load_technology()
    ranking = technology.metric(gold.ranking_metric)
    columns = []
    for metric in map(technology.metric, gold.metrics):
        tolerance = tolerance_of(gold, metric, ranking)
        signature = gold.signatures[metric.key]
        columns.append(
            Column(metric.key, metric.title, metric.scale, tolerance, signature, technology.size_noun)
        )
    return columns


def ranking_column(gold: GoldVersion) -> Column:
    return next(column for column in columns_of(gold) if column.key == gold.ranking_metric)


def sort_key(sort: str, columns: list[Column]) -> str:
    keys = [column.key for column in columns]
    if sort not in keys:
        raise FieldError("sort", f"There is no column {quote(sort)}.", f"Choose from: {', '.join(keys)}.")
    return sort
