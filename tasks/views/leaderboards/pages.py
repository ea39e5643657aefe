"""The leaderboard page, and the page that explains one row."""

from django.contrib.messages import get_messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import path
from django.utils.safestring import mark_safe

from tasks.disclosure import Viewer
from tasks.page_cache import cached
from tasks.services.common.errors import NotFound
from tasks.views.leaderboards.audience import OWN_PAGE, Choice, Drawing
from tasks.views.leaderboards.drawing import draw_leaderboard, whole_leaderboard
from tasks.views.leaderboards.frames import in_frame
from tasks.views.leaderboards.scores import score_card
from tasks.views.live import from_script, has_seen, nothing_new
from tasks.views.requests import task_page


def leaderboard(request: HttpRequest, slug: str) -> HttpResponse:
    viewer = Viewer.of(request.user, slug)
    choice = Choice.of(request)
    if choice.page == OWN_PAGE:
        return redirect(request.path + choice.to_own_row(viewer, whole_leaderboard(viewer, choice)))

    def table() -> Drawing:
        return cached(viewer, choice, lambda: draw_leaderboard(viewer, choice))

    def page() -> HttpResponse:
        return task_page(request, viewer, "leaderboard/page.html", table=mark_safe(table().seen_by(viewer)))

    if from_script(request):
        current = table()
        return nothing_new() if has_seen(request, current.mark) else HttpResponse(current.seen_by(viewer))
    if get_messages(request):
        return page()
    if request.user.is_authenticated:
        return in_frame(request, viewer, "leaderboard/page.html", table().seen_by(viewer))
    # Only a visitor's page is kept whole: it holds no name and no CSRF token.
    return HttpResponse(cached(viewer, request.get_full_path(), lambda: page().content))


def entry(request: HttpRequest, slug: str, submission_id: int) -> HttpResponse:
    """It is read from the leaderboard, so it shows no more than the leaderboard may."""
    viewer = Viewer.of(request.user, slug)
    choice = Choice.of(request)
    standings = whole_leaderboard(viewer, choice)
    rows = [*standings.rows, *standings.contrastive]
    row = next((row for row in rows if row.submission_id == submission_id), None)
    if row is None:
        raise NotFound("That entry is not on this leaderboard. Its team may have sent a newer one.")
    method = row.metrics[standings.sort]["method"]
    return task_page(
        request,
        viewer,
        "leaderboard/entry.html",
        standings=standings,
        row=row,
        card=score_card(standings.columns, row.metrics, standings.sort),
        public=row.public_metrics and score_card(standings.columns, row.public_metrics, standings.sort),
        whole=row.whole_metrics and score_card(standings.columns, row.whole_metrics, standings.sort),
        method=method,
        why=standings.why_method(standings.sort, method),
        model=standings.models.get(standings.sort),
        back=choice.query(),
        own=viewer.is_organiser or (viewer.team is not None and viewer.team.pk == row.team_id),
    )


urlpatterns = [
    path("tasks/<slug:slug>/leaderboard/", leaderboard, name="leaderboard"),
    path("tasks/<slug:slug>/leaderboard/<int:submission_id>/", entry, name="entry"),
]
