"""The page of all teams by all tracks."""

from django.http import HttpRequest, HttpResponse
from django.template.loader import render_to_string
from django.urls import path, reverse
from django.utils.safestring import mark_safe

from evalsite.reports import templating
from tasks.disclosure import Viewer
from tasks.page_cache import cached
from tasks.services.overall.matrix import matrix
from tasks.services.overall.rules import overall_key, subsets_in
from tasks.views.leaderboards.drawing import Choice, Drawing, Link
from tasks.views.requests import chosen_place, task_page


def matrix_page(request: HttpRequest, slug: str) -> HttpResponse:
    viewer = Viewer.of(request.user, slug)
    place = chosen_place(request)
    table = cached(viewer, ("matrix", place), lambda: Drawing(_draw(viewer, **place), mark=""))
    return task_page(request, viewer, "leaderboard/matrix_page.html", table=mark_safe(table.seen_by(viewer)))


def _draw(viewer: Viewer, phase: str | None, track: str | None) -> str:
    """It is rendered without the request, so nothing of one user can enter the cache."""
    found = matrix(viewer, phase=phase, track=track)
    titles = {board.phase.slug: board.phase.title for board in viewer.boards}
    phases: list[Link] = [(title, _query(slug, None), slug == found.phase) for slug, title in titles.items()]
    names = subsets_in(viewer.task, (board for board in viewer.boards if board.phase.slug == found.phase))
    subsets: list[Link] = [
        (name or "All", _query(found.phase, name), name == found.subset) for name in (None, *names)
    ]
    leaderboard = reverse("leaderboard", args=[viewer.task.slug])
    grid = templating.render(
        "leaderboard/matrix.jinja",
        matrix=found,
        displays=[(column.key, column.scale.display_score) for column in found.columns],
        overall_key=overall_key(found.subset),
        leaderboard=lambda track: leaderboard + Choice(found.phase, track).query(),
    )
    context = {
        "task": viewer.task,
        "is_organiser": viewer.is_organiser,
        "matrix": found,
        "grid": mark_safe(grid),
        "filters": [(name, links) for name, links in (("Phase", phases), ("Tracks", subsets)) if links[1:]],
        "query": _query(found.phase, found.subset),
    }
    return render_to_string("leaderboard/matrix.html", context)


def _query(phase: str, subset: str | None) -> str:
    return Choice(phase, subset and overall_key(subset)).query()


urlpatterns = [path("tasks/<slug:slug>/leaderboard/matrix/", matrix_page, name="matrix")]
