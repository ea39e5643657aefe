"""The gold and the baselines of one track in one phase."""

from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import path

from tasks.forms.golds import CorrectionForm, GoldForm, InputForm
from tasks.forms.submissions import SystemForm
from tasks.services.common.access import exact_leaderboard, find_phase, find_track
from tasks.services.golds import gold_versions, own_inputs, recutting
from tasks.services.golds.parsing import GoldFiles
from tasks.services.golds.shared_golds import leaderboards_sharing, sharing_in_words
from tasks.services.submissions import accepting, history
from tasks.views.buttons import task_button
from tasks.views.errors import errors_on
from tasks.views.requests import as_organiser, bind, task_page


def gold(request: HttpRequest, slug: str, phase: str, track: str) -> HttpResponse:
    viewer = as_organiser(request, slug)
    found_phase = find_phase(viewer, phase)
    found_track = find_track(viewer, track)
    by_place = {(each.phase, each.track): each for each in viewer.leaderboards}
    leaderboard = by_place.get((found_phase, found_track))
    place: dict[str, Any] = {"phase": phase, "track": track}
    form: GoldForm
    if leaderboard:
        latest = leaderboard.latest_gold
        sharing = leaderboards_sharing(latest)
        form = bind(CorrectionForm, request, track=found_track, latest=latest, sharing=sharing)
    else:
        form = bind(GoldForm, request, track=found_track)
    if form.is_valid():
        settings = form.cleaned_data.copy()
        uploads = GoldFiles(**{name: settings.pop(name) for name in GoldForm.base_fields if name in settings})
        with errors_on(form):
            version = gold_versions.set_gold(viewer, uploads, **place, **settings)
            stored = f"The gold is checked and stored as {version}."
            messages.success(request, " ".join([stored, *sharing_in_words(version)]))
            return redirect("gold", slug, phase, track)
    return task_page(
        request,
        viewer,
        "organise/gold.html",
        phase=found_phase,
        track=found_track,
        technology=found_track.load_technology(),
        leaderboard=leaderboard,
        can_be_sharper=leaderboard and recutting.can_be_sharper(leaderboard),
        versions=list(gold_versions.gold_versions(viewer, **place))[::-1] if leaderboard else [],
        baselines=list(history.list_submissions(viewer, baselines=True, **place)) if leaderboard else [],
        form=form,
    )


def set_input(request: HttpRequest, slug: str, phase: str, track: str) -> HttpResponse:
    viewer = as_organiser(request, slug)
    leaderboard = exact_leaderboard(viewer, phase, track)
    form = bind(InputForm, request, sharing=leaderboards_sharing(leaderboard.latest_gold))
    if form.is_valid():
        options = form.cleaned_data.copy()
        with errors_on(form):
            handed = own_inputs.set_input(viewer, options.pop("input"), phase=phase, track=track, **options)
            messages.success(request, f"{handed.name} is the input of {'; '.join(handed.leaderboards)}.")
            for warning in handed.warnings:
                messages.warning(request, warning)
            return redirect("gold", slug, phase, track)
    return task_page(
        request,
        viewer,
        "organise/form.html",
        form=form,
        back="structure",
        heading=f"Input for {leaderboard}",
        lead="Participants download it once the phase opens. No score changes.",
        label="Save the input",
    )


def add_baseline(request: HttpRequest, slug: str, phase: str, track: str) -> HttpResponse:
    viewer = as_organiser(request, slug)
    form = bind(SystemForm, request)
    if form.is_valid():
        details = form.cleaned_data.copy()
        with errors_on(form):
            added = accepting.add_baseline(viewer, details.pop("file"), phase=phase, track=track, **details)
            return redirect("submission", added.pk)
    return task_page(
        request,
        viewer,
        "organise/form.html",
        form=form,
        back="structure",
        heading=f"Add a baseline to {find_track(viewer, track)}, {find_phase(viewer, phase)}",
        lead="It gets a row of its own and helps to fit the model. It replaces a baseline of the same name.",
        label="Add baseline",
    )


rescore = task_button(recutting.rescore_blocks, "Submissions are being scored again.", back="structure")

urlpatterns = [
    path("structure/rescore/", rescore, name="rescore"),
    path("structure/golds/<slug:phase>/<slug:track>/", gold, name="gold"),
    path("structure/golds/<slug:phase>/<slug:track>/input/", set_input, name="set-input"),
    path("structure/golds/<slug:phase>/<slug:track>/baseline/", add_baseline, name="add-baseline"),
]
