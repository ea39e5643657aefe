"""The list of tasks, and what a task offers to read and to download."""

from itertools import groupby

from django.http import FileResponse, HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import path
from django.utils import timezone

from tasks.admission import team_obstacle
from tasks.attachments import attachment
from tasks.disclosure import Viewer
from tasks.services.golds import inputs
from tasks.services.golds.all_tracks import all_inputs
from tasks.services.people import accounts, teams
from tasks.services.setup import content, tasks
from tasks.services.setup.schedule import open_phases
from tasks.views.requests import chosen_place, limit_rate, page_of, task_page


def home(request: HttpRequest) -> HttpResponse:
    found = tasks.list_tasks(request.user, request.GET.get("search", ""))
    page = page_of(found.prefetch_related("tracks", "phases"), request)
    now = timezone.now()
    own_teams = teams.teams_by_task(request.user)
    cards = []
    for task in page:
        team = own_teams.get(task.pk)
        cards.append((task, open_phases(task, now, team), team_obstacle(team)))
    context = {
        "page": page,
        "cards": cards,
        "may_organise": accounts.may_organise(request.user),
        "invitations": teams.my_invitations(request.user) if request.user.is_authenticated else [],
    }
    return render(request, "home.html", context)


def overview(request: HttpRequest, slug: str, page: str | None = None) -> HttpResponse:
    viewer = Viewer.of(request.user, slug)
    pages = list(content.list_pages(viewer))
    openings = inputs.openings(viewer)
    tracks = []
    for track in viewer.task.tracks.all():
        technology = track.load_technology()
        labels = dict.fromkeys(track.declared_labels)
        for opening in openings:
            if opening.track == track:
                labels |= dict.fromkeys(opening.labels)
        tracks.append((track, technology, technology.metric(track.ranking_metric), list(labels)))
    return task_page(
        request,
        viewer,
        "tasks/overview.html",
        pages=pages,
        page=content.get_page(viewer, page) if page else next(iter(pages), None),
        tracks=tracks,
        phases=[list(each) for _, each in groupby(openings, lambda opening: opening.phase)],
        is_open=any(opening.state == "open" for opening in openings),
        has_input=_has_input(openings),
        downloads=content.list_downloads(viewer),
    )


def _has_input(openings: list[inputs.Opening]) -> bool:
    """Whether an open phase has an input or, while none is open, any phase."""
    present = [opening for opening in openings if opening.state == "open"] or openings
    return any(opening.has_input for opening in present)


def terms(request: HttpRequest, slug: str) -> HttpResponse:
    return task_page(request, Viewer.of(request.user, slug), "tasks/terms.html")


def download(request: HttpRequest, slug: str, download_id: int) -> FileResponse:
    return attachment(content.open_download(Viewer.of(request.user, slug), download_id))


def input_file(request: HttpRequest, slug: str) -> FileResponse:
    return attachment(inputs.input_file(Viewer.of(request.user, slug), **chosen_place(request)))


def inputs_of_all_tracks(request: HttpRequest, slug: str) -> FileResponse:
    viewer = Viewer.of(request.user, slug)
    limit_rate("format_check", request)
    return attachment(all_inputs(viewer, phase=request.GET.get("phase"), sample="sample" in request.GET))


def sample(request: HttpRequest, slug: str) -> FileResponse:
    return attachment(inputs.sample_submission(Viewer.of(request.user, slug), **chosen_place(request)))


urlpatterns = [
    path("", home, name="home"),
    path("tasks/<slug:slug>/", overview, name="task"),
    path("tasks/<slug:slug>/pages/<slug:page>/", overview, name="task-page"),
    path("tasks/<slug:slug>/terms/", terms, name="terms"),
    path("tasks/<slug:slug>/downloads/<int:download_id>/", download, name="download"),
    path("tasks/<slug:slug>/input/", input_file, name="input"),
    path("tasks/<slug:slug>/inputs/", inputs_of_all_tracks, name="inputs"),
    path("tasks/<slug:slug>/sample/", sample, name="sample"),
]
