"""Sending a file, to be scored or only to have its format checked."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import path

from evalsite.scoring.registry import load_technology
from tasks.disclosure import Viewer
from tasks.forms.submissions import SubmitForm
from tasks.operations.requests.upload_turns import arrived_at
from tasks.services.golds import inputs
from tasks.services.people.accounts import signed_in
from tasks.services.submissions import accepting
from tasks.views.errors import errors_on
from tasks.views.requests import bind, limit_rate, task_page


def submit(request: HttpRequest, slug: str) -> HttpResponse:
    viewer = Viewer.of(request.user, slug)
    signed_in(request.user)
    openings = inputs.openings(viewer)
    available = [opening for opening in openings if not opening.closed]
    form, check = bind(SubmitForm, request, openings=available), None
    if form.is_valid():
        details = form.cleaned_data.copy()
        upload = details.pop("file")
        with errors_on(form):
            if "check" in request.POST:
                limit_rate("format_check", request)
                check = inputs.check_format(viewer, upload, phase=details["phase"], track=details["track"])
            else:
                limit_rate("upload", request)
                receipt = accepting.submit(viewer, upload, arrived_at=arrived_at(request), **details)
                if receipt.repeated:
                    messages.info(request, "You had sent this file already, so it cost no quota. Here it is.")
                return redirect("submission", receipt.submission.pk)
    return task_page(
        request,
        viewer,
        "submissions/submit.html",
        form=form,
        check=check,
        available=[(each, load_technology(each.track.technology, each.track.options)) for each in available],
        reasons=list(dict.fromkeys(opening.closed for opening in openings if opening.closed)),
        must_enter=viewer.why_not_admitted(),
    )


urlpatterns = [path("tasks/<slug:slug>/submit/", submit, name="submit")]
