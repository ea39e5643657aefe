"""Lists of submissions: a team's own with its progress, and everyone's for the organisers."""

from collections import Counter
from collections.abc import Iterable
from itertools import pairwise
from typing import Any

from django.http import HttpRequest, HttpResponse
from django.urls import path

from evalsite.reports.scores import Score
from tasks.disclosure import Viewer
from tasks.services.leaderboards.rows_and_columns import ranking_column
from tasks.services.leaderboards.shown_changes import ShownChanges
from tasks.services.leaderboards.standings import Column
from tasks.services.overall.progress import progress
from tasks.services.submissions.history import Report, list_submissions
from tasks.views.leaderboards.scores import Ruler
from tasks.views.requests import as_organiser, chosen_place, page_of, task_page


def own_history(request: HttpRequest, slug: str) -> HttpResponse:
    viewer = Viewer.of(request.user, slug)
    page = page_of(list_submissions(viewer, **chosen_place(request)), request)
    lines = _lines(viewer, page)
    charts = _overall_progress(viewer, **chosen_place(request))
    for leaderboard in viewer.leaderboards:
        charts.append(_progress([line for line in lines if line["leaderboard"] == leaderboard]))
    changed = dict.fromkeys(line["leaderboard"] for line in lines if line["report"].changes)
    return task_page(
        request,
        viewer,
        "submissions/history.html",
        page=page,
        lines=lines,
        charts=list(filter(None, charts)),
        changes=[
            (leaderboard, ShownChanges(viewer, leaderboard).of_leaderboard()) for leaderboard in changed
        ],
    )


def all_submissions(request: HttpRequest, slug: str) -> HttpResponse:
    viewer = as_organiser(request, slug)
    team = request.GET.get("team", "")
    team_id = int(team) if team.isdecimal() and len(team) < 19 else None
    page = page_of(list_submissions(viewer, everyone=True, team_id=team_id, **chosen_place(request)), request)
    return task_page(
        request, viewer, "organise/submissions.html", page=page, lines=_lines(viewer, page), everyone=True
    )


def _lines(viewer: Viewer, reports: Iterable[Report]) -> list[dict[str, Any]]:
    places = {}
    for leaderboard in viewer.leaderboards:
        column = ranking_column(leaderboard.gold)
        places[leaderboard.phase.slug, leaderboard.track.slug] = (leaderboard, column)
    lines = []
    for report in reports:
        leaderboard, column = places[report.phase, report.track]
        lines.append(_line(report, leaderboard, column, (report.metrics or {}).get(column.key)))
    return lines


def _line(report: object, leaderboard: object, column: Column, estimate: Score | None) -> dict[str, Any]:
    score = estimate and column.show(estimate)
    return {
        "report": report,
        "leaderboard": leaderboard,
        "column": column,
        "estimate": estimate,
        "score": score,
    }


def _overall_progress(viewer: Viewer, phase: str | None, track: str | None) -> list[dict[str, Any] | None]:
    """A chart for each phase. It takes in all uploads, which one page of the list may not."""
    if track or not viewer.task.overall_ranking:
        return []
    charts = []
    for slug, tracks in Counter(leaderboard.phase.slug for leaderboard in viewer.leaderboards).items():
        if tracks < 2 or phase not in (None, slug):
            continue
        found = progress(viewer, phase=slug)
        if column := found.overall:
            lines = [_line(step, found.phase_title, column, step.overall) for step in reversed(found.steps)]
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
