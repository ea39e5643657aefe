"""A task's tracks and phases."""

from functools import partial
from typing import Any

from django.http import HttpRequest, HttpResponse
from django.urls import path, reverse

from evalsite.scoring.files.option_files import PARENTS
from tasks.disclosure import Viewer
from tasks.forms.structure import PARENTS_FILE, EditPhaseForm, NewPhaseForm, NewTrackForm, TrackForm
from tasks.services.common.access import find_phase, find_track
from tasks.services.setup import phases, tracks
from tasks.services.setup.schedule import leaderboard_state, phase_state
from tasks.services.setup.track_options import read_parents_file
from tasks.views.buttons import task_button
from tasks.views.organise.editing import form_page
from tasks.views.requests import as_organiser, bind, task_page


def gold_grid(viewer: Viewer) -> dict[str, Any]:
    """Each phase with its state and, for each track, the leaderboard or None where the gold is missing."""
    leaderboards = {(each.phase_id, each.track_id): each for each in viewer.leaderboards}
    states = {each.phase_id: leaderboard_state(viewer, each) for each in viewer.leaderboards}
    every_track = list(viewer.task.tracks.all())
    grid = []
    for phase in viewer.phases:
        state = states.get(phase.pk) or phase_state(phase, viewer.now)
        cells = [(track, leaderboards.get((phase.pk, track.pk))) for track in every_track]
        grid.append((phase, state, cells))
    return {
        "tracks": every_track,
        "grid": grid,
        "missing_golds": len(grid) * len(every_track) - len(leaderboards),
    }


def structure(request: HttpRequest, slug: str) -> HttpResponse:
    viewer = as_organiser(request, slug)
    return task_page(request, viewer, "organise/structure.html", **gold_grid(viewer))


def add_track(request: HttpRequest, slug: str) -> HttpResponse:
    viewer = as_organiser(request, slug)
    return form_page(
        request,
        viewer,
        bind(NewTrackForm, request),
        partial(tracks.add_track, viewer),
        back="structure",
        done="The track is added. Give it a gold in each phase.",
        heading="Add a track",
        lead="A track has its own metrics, gold and ranking. You can set its metrics and options afterwards.",
    )


def edit_track(request: HttpRequest, slug: str, track: str) -> HttpResponse:
    viewer = as_organiser(request, slug)
    found = find_track(viewer, track)
    form = bind(TrackForm, request, track=found)

    def save(**_: object) -> None:
        settings = form.settings()
        if upload := settings.pop(PARENTS_FILE, None):
            settings["options"] = form.options() | {PARENTS: read_parents_file(viewer, upload)}
        tracks.update_track(viewer, track, **settings)

    return form_page(
        request,
        viewer,
        form,
        save,
        back="structure",
        heading=f"Track: {found}",
        lead="After a change that bears on scores or intervals, all submissions are scored again.",
        remove=reverse("remove-track", args=[slug, track]),
    )


def add_phase(request: HttpRequest, slug: str) -> HttpResponse:
    viewer = as_organiser(request, slug)
    return form_page(
        request,
        viewer,
        bind(NewPhaseForm, request, task=viewer.task),
        partial(phases.add_phase, viewer),
        back="structure",
        done="The phase is added. Give it a gold for each track.",
        heading="Add a phase",
        lead="Most tasks have three: development, a blind test, and post-evaluation.",
    )


def edit_phase(request: HttpRequest, slug: str, phase: str) -> HttpResponse:
    viewer = as_organiser(request, slug)
    found = find_phase(viewer, phase)
    form = bind(EditPhaseForm, request, task=viewer.task, phase=found)
    save = partial(phases.update_phase, viewer, phase)
    remove = reverse("remove-phase", args=[slug, phase])
    return form_page(request, viewer, form, save, back="structure", heading=f"Phase: {found}", remove=remove)


remove_track = task_button(tracks.remove_track, "The track is removed.", back="structure")
remove_phase = task_button(phases.remove_phase, "The phase is removed.", back="structure")

urlpatterns = [
    path("structure/", structure, name="structure"),
    path("structure/add-track/", add_track, name="add-track"),
    path("structure/tracks/<slug:track>/", edit_track, name="edit-track"),
    path("structure/tracks/<slug:track>/remove/", remove_track, name="remove-track"),
    path("structure/add-phase/", add_phase, name="add-phase"),
    path("structure/phases/<slug:phase>/", edit_phase, name="edit-phase"),
    path("structure/phases/<slug:phase>/remove/", remove_phase, name="remove-phase"),
]
