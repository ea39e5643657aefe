"""Lists of submissions: a team's own with its progress, and everyone's for the organisers."""

from collections import Counter
from collections.abc import Iterable
from itertools import pairwise
from typing import Any

from django.http import HttpRequest, HttpResponse
from django.urls import path

from tasks.disclosure import Viewer
from tasks.services.common.access import require_organiser
from tasks.services.leaderboards.rows_and_columns import columns_of
from tasks.services.leaderboards.shown_changes import BoardChanges
from tasks.services.leaderboards.standings import Column
from tasks.services.overall.progress import progress
from tasks.services.submissions.history import Report, list_submissions
from tasks.views.leaderboards.scores import Ruler
from tasks.views.requests import chosen_board, page_of, task_page


def own_history(request: HttpRequest, slug: str) -> HttpResponse:
    viewer = Viewer.of(request.user, slug)
    page = page_of(list_submissions(viewer, **chosen_board(request)), request)
    lines = _lines(viewer, page)
    charts = [_progress([line for line in lines if line["board"] == board]) for board in viewer.boards]
    charts = [*_overall_progress(viewer, **chosen_board(request)), *charts]
    changed = dict.fromkeys(line["board"] for line in lines if line["report"].changes)
    return task_page(
        request,
        viewer,
        "submissions/history.html",
        page=page,
        lines=lines,
        charts=list(filter(None, charts)),
        changes=[(board, BoardChanges(viewer, board).of_board()) for board in changed],
    )


def all_submissions(request: HttpRequest, slug: str) -> HttpResponse:
    viewer = require_organiser(Viewer.of(request.user, slug))
    team = request.GET.get("team", "")
    team_id = int(team) if team.isdecimal() and len(team) < 19 else None
    page = page_of(list_submissions(viewer, everyone=True, team_id=team_id, **chosen_board(request)), request)
    return task_page(
        request, viewer, "organise/submissions.html", page=page, lines=_lines(viewer, page), everyone=True
    )


def _lines(viewer: Viewer, reports: Iterable[Report]) -> list[dict[str, Any]]:
    boards = {(board.phase.slug, board.track.slug): board for board in viewer.boards}
    rankings = {
        place: next(column for column in columns_of(board.gold) if column.key == board.gold.ranking_metric)
        for place, board in boards.items()
    }
    lines = []
    for report in reports:
        place = report.phase, report.track
        estimate = (report.metrics or {}).get(rankings[place].key)
        score = estimate and rankings[place].show(estimate)
        lines.append(
            {
                "report": report,
                "board": boards[place],
                "column": rankings[place],
                "estimate": estimate,
                "score": score,
            }
        )
    return lines


def _overall_progress(viewer: Viewer, phase: str | None, track: str | None) -> list[dict[str, Any] | None]:
    """A chart for each phase. It takes in all uploads, which one page of the list may not."""
    if track or not viewer.task.overall_ranking:
        return []
    charts = []
    for slug, tracks in Counter(board.phase.slug for board in viewer.boards).items():
        if tracks < 2 or phase not in (None, slug):
            continue
        found = progress(viewer, phase=slug)
        place = {"board": found.phase_title, "column": found.overall}
        lines = [
            {"report": step, "estimate": step.overall, "score": found.overall.show(step.overall), **place}
            for step in reversed(found.steps)
            if found.overall and step.overall
        ]
        charts.append(_progress(lines))
    return charts


def _progress(newest_first: list[dict[str, Any]]) -> dict[str, Any] | None:
    """A chart of one leaderboard's scores in the order that they were sent."""
    scored = [line for line in reversed(newest_first) if line["score"] and not line["score"].reason]
    if len(scored) < 2:
        return None
    column: Column = scored[0]["column"]
    ruler = Ruler.spanning(column, (line["estimate"] for line in scored)).upward()
    points = [
        {"x": f"{100 * (index + 0.5) / len(scored):.1f}%", "y": ruler.bar(line["estimate"]), **line}
        for index, line in enumerate(scored)
    ]
    return {
        "ruler": ruler,
        "points": points,
        "segments": list(pairwise(points)),
        "first": points[0],
        "last": points[-1],
    }


urlpatterns = [
    path("tasks/<slug:slug>/submissions/", own_history, name="history"),
    path("tasks/<slug:slug>/organise/submissions/", all_submissions, name="organise-submissions"),
]
