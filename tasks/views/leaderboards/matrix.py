"""The page of all teams by all tracks."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.template.loader import render_to_string
from django.urls import path, reverse
from django.utils.safestring import mark_safe

from evalsite.reports import templating
from tasks.disclosure import Viewer
from tasks.page_cache import cached
from tasks.services.overall.matrix import Matrix, matrix
from tasks.services.overall.rules import overall_key, subsets_in
from tasks.views.leaderboards.audience import OWN_PAGE, Choice, Drawing, Link, paging_of
from tasks.views.requests import task_page


def matrix_page(request: HttpRequest, slug: str) -> HttpResponse:
    viewer = Viewer.of(request.user, slug)
    choice = Choice.of(request)
    if choice.page == OWN_PAGE:
        return redirect(request.path + choice.to_own_row(viewer, _whole_matrix(viewer, choice)))
    table = cached(viewer, ("matrix page", choice), lambda: _draw(viewer, choice))
    return task_page(request, viewer, "leaderboard/matrix_page.html", table=mark_safe(table.seen_by(viewer)))


def _whole_matrix(viewer: Viewer, choice: Choice) -> Matrix:
    place = {"phase": choice.phase, "track": choice.track}
    return cached(viewer, ("matrix", place), lambda: matrix(viewer, **place))


def _draw(viewer: Viewer, choice: Choice) -> Drawing:
    """It is rendered without the request, so nothing of one user can enter the cache."""
    found = _whole_matrix(viewer, choice)
    part = choice.part_of(found)
    titles = {leaderboard.phase.slug: leaderboard.phase.title for leaderboard in viewer.leaderboards}
    phases: list[Link] = [(title, _query(slug, None), slug == found.phase) for slug, title in titles.items()]
    names = subsets_in(viewer.task, viewer.leaderboards_in(found.phase))
    subsets: list[Link] = [
        (name or "All", _query(found.phase, name), name == found.subset) for name in (None, *names)
    ]
    leaderboard = reverse("leaderboard", args=[viewer.task.slug])
    grid = templating.render(
        "leaderboard/matrix.jinja",
        matrix=part,
        displays=[(column.key, column.scale.display_score) for column in found.columns],
        overall_key=overall_key(found.subset),
        leaderboard=lambda track: leaderboard + Choice(found.phase, track).query(),
    )
    context = {
        "task": viewer.task,
        "is_organiser": viewer.is_organiser,
        "matrix": found,
        "paging": paging_of(part, choice),
        "grid": mark_safe(grid),
        "filters": [
            (name, links) for name, links in (("Phase", phases), ("Tracks", subsets)) if len(links) > 1
        ],
        "query": _query(found.phase, found.subset),
    }
    return Drawing.of(render_to_string("leaderboard/matrix.html", context), choice, found)


def _query(phase: str, subset: str | None) -> str:
    return Choice(phase, subset and overall_key(subset)).query()


urlpatterns = [path("tasks/<slug:slug>/leaderboard/matrix/", matrix_page, name="matrix")]
