"""Sending a file, to be scored or only to have its format checked."""

from itertools import groupby
from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import path

from tasks.disclosure import Viewer
from tasks.forms.submissions import SubmitForm
from tasks.operations.requests.upload_turns import arrived_at
from tasks.services.common.errors import Barred
from tasks.services.golds import all_tracks, inputs
from tasks.services.people.accounts import signed_in
from tasks.services.submissions import accepting
from tasks.services.submissions.uploads import uploading
from tasks.views.errors import errors_on
from tasks.views.requests import bind, limit_rate, task_page


def submit(request: HttpRequest, slug: str) -> HttpResponse:
    viewer = Viewer.of(request.user, slug)
    signed_in(request.user)
    openings = inputs.openings(viewer)
    available = [opening for opening in openings if not opening.closed]
    form = bind(SubmitForm, request, openings=available)
    checks: dict[str, object] = {}
    if form.is_valid():
        with errors_on(form):
            try:
                if "check" not in request.POST:
                    return _send(request, viewer, **form.cleaned_data)
                checks = _check(request, viewer, **form.cleaned_data)
            except Barred as error:
                # Not back to this form, which still names the phase that has closed.
                messages.error(request, f"Nothing was submitted. {error}")
                return redirect("submit", slug)
    return task_page(
        request,
        viewer,
        "submissions/submit.html",
        form=form,
        **checks,
        phases=[list(each) for _, each in groupby(available, lambda opening: opening.phase)],
        available=[(each, each.track.load_technology()) for each in available],
        reasons=list(dict.fromkeys(opening.closed for opening in openings if opening.closed)),
    )


def _send(request: HttpRequest, viewer: Viewer, file: Any, track: str, **details: Any) -> HttpResponse:
    is_for_several = uploading.has_several_tracks(viewer, details["phase"], track)
    limit_rate("upload", request)
    details["arrived_at"] = arrived_at(request)
    if is_for_several:
        receipt = uploading.submit_upload(viewer, file, **details)
    else:
        receipt = accepting.submit(viewer, uploading.only_file(file), track=track, **details)
    if receipt.repeated:
        messages.info(request, "You had sent this file already, so it cost no quota. Here it is.")
    return redirect("upload" if is_for_several else "submission", receipt.submission.pk)


def _check(
    request: HttpRequest, viewer: Viewer, file: Any, phase: str, track: str, **_: Any
) -> dict[str, object]:
    limit_rate("format_check", request)
    if uploading.has_several_tracks(viewer, phase, track):
        return {"upload_check": all_tracks.check_upload(viewer, file, phase=phase)}
    return {"check": inputs.check_format(viewer, uploading.only_file(file), phase=phase, track=track)}


urlpatterns = [path("tasks/<slug:slug>/submit/", submit, name="submit")]
